"""Is this set a reduct? The answer comes with what a reader needs to confirm it.

A set is *sufficient* when it misses no clause, and a *reduct* when it is sufficient and would miss one without any
of its attributes. So a verdict on k attributes asks `misses` k + 1 questions, and the clauses that come back are its
witness. In a list of candidates the same few clauses answer most of those questions, so the ones seen lately are
tried before the table. That a set misses nothing is never taken from memory.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from satreduct.base.clock import Clock
from satreduct.base.names import braced, shown
from satreduct.base.sets import Family, mask_of, members, to_masks
from satreduct.base.tunables import tuned
from satreduct.errors import InputError
from satreduct.table.meaning import Meaning
from satreduct.table.model import SetFamily, Table
from satreduct.verify.criteria import Criterion, criterion_of
from satreduct.verify.misses import FamilyMisses, TableMisses
from satreduct.verify.witnesses import Clause, Surplus, names_of


@dataclass(frozen=True)
class Verdict:
    """What a candidate is, and why.

    The witness of an insufficient set is a clause that it misses, and that of a redundant set is its `Surplus`. That
    of a reduct maps each of its attributes to a clause that no other of them hits.
    """

    attributes: tuple[str, ...]
    verdict: Literal["reduct", "redundant", "insufficient"]
    witness: Clause | Surplus | dict[str, Clause] = field(hash=False, repr=False)
    mask: int = field(repr=False)

    def __str__(self) -> str:
        if not isinstance(self.witness, dict):
            reasons = [str(self.witness)]
        elif self.witness:
            reasons = [f"only {shown(name)} {clause.service}" for name, clause in self.witness.items()]
        else:
            reasons = ["nothing has to be told apart"]
        return "\n  ".join([f"{braced(self.attributes)}: {self.verdict}", *reasons])

    def to_dict(self) -> dict[str, Any]:
        if isinstance(self.witness, dict):
            witness = {name: clause.origin() for name, clause in self.witness.items()}
        else:
            witness = self.witness.to_dict()
        return {"attributes": list(self.attributes), "verdict": self.verdict, "witness": witness}


class _Memory:
    """Clauses seen lately, as one bit column an attribute."""

    def __init__(self, attributes: int) -> None:
        self.clauses: list[Clause | None] = [None]  # bit i stands for entry i + 1, so `bit_length` is the index
        self._columns = [0] * attributes
        self._masks: set[int] = set()

    def add(self, clause: Clause) -> None:
        if clause.mask not in self._masks:
            self._masks.add(clause.mask)
            bit = 1 << len(self.clauses) - 1
            self.clauses.append(clause)
            for attribute in members(clause.mask):
                self._columns[attribute] |= bit

    def private(self, attributes: Sequence[int]) -> list[Clause | None]:
        """For each attribute, a clause that holds it and none of the others, if one is known."""
        columns = [self._columns[attribute] for attribute in attributes]
        once = twice = 0
        for column in columns:
            twice |= once & column
            once |= column
        once ^= twice
        return [self.clauses[(column & once).bit_length()] for column in columns]


class Verifier:
    """Verdicts on sets of attributes. A table must hold only the rows that count: see `Table.under`."""

    def __init__(self, data: Table | SetFamily, meaning: Meaning) -> None:
        self.data, self.meaning = data, meaning
        self.everything = (1 << len(data.names)) - 1
        self._criterion: Criterion | None = None
        self._misses: TableMisses | FamilyMisses | None = None

    def criterion(self, clock: Clock) -> Criterion:
        """Prepared on first use, since that takes a pass over the table and so belongs under a clock."""
        if not isinstance(self.data, Table):
            raise InputError("This needs a table.")
        if self._criterion is None:
            self._criterion = criterion_of(self.data, self.meaning, clock)
        return self._criterion

    def misses(self, clock: Clock) -> TableMisses | FamilyMisses:
        if self._misses is None:
            if isinstance(self.data, Table):
                self._misses = TableMisses(self.criterion(clock), clock)
            else:
                self._misses = FamilyMisses(self.data)
        return self._misses

    def names_of(self, mask: int) -> tuple[str, ...]:
        return names_of(self.data.names, mask)

    def missed(self, masks: Sequence[int], clock: Clock) -> list[Clause | None]:
        """For each set, a clause that it misses, or None if it is sufficient."""
        return self.misses(clock).find(masks, clock)

    def suffices(self, mask: int, clock: Clock) -> bool:
        return self.missed([mask], clock)[0] is None

    def core(self, clock: Clock) -> int:
        """The attributes that all the others together cannot replace."""
        clauses = self.missed([self.everything ^ 1 << attribute for attribute in members(self.everything)], clock)
        return mask_of(attribute for attribute, clause in enumerate(clauses) if clause)

    def verdict(self, mask: int, clock: Clock | None = None) -> Verdict:
        return self._judge([mask], _Memory(len(self.data.names)), clock or Clock())[0]

    def verdicts(self, candidates: Family, clock: Clock) -> Iterator[Verdict]:
        memory, done = _Memory(len(self.data.names)), 0
        while done < len(candidates):
            if len(memory.clauses) > tuned.remembered_clauses:
                memory = _Memory(len(self.data.names))
            # Batches grow with the memory: a large one would put the same question to the table many times.
            batch = candidates[done : done + min(len(memory.clauses) + done // 16, tuned.verdict_batch)]
            yield from self._judge(to_masks(batch), memory, clock)
            done += len(batch)

    def _judge(self, masks: Sequence[int], memory: _Memory, clock: Clock) -> list[Verdict]:
        verdicts: dict[int, Verdict] = {}
        needs: dict[int, tuple[list[int], list[Clause | None]]] = {}  # the attributes, and the clause that needs each
        for mask, clause in zip(masks, self.missed(masks, clock), strict=True):
            if clause:
                verdicts[mask] = Verdict(self.names_of(mask), "insufficient", clause, mask)
            else:
                attributes = list(members(mask))
                needs[mask] = attributes, memory.private(attributes)

        questions = [
            (mask ^ 1 << attributes[at], clauses, at)
            for mask, (attributes, clauses) in needs.items()
            for at, clause in enumerate(clauses)
            if clause is None
        ]
        answers = self.missed([rest for rest, _, _ in questions], clock)
        for (_, clauses, at), clause in zip(questions, answers, strict=True):
            if clause:
                clauses[at] = clause
                memory.add(clause)

        removable: dict[int, list[int]] = {}
        names = self.data.names
        for mask, (attributes, clauses) in needs.items():
            witness = {names[a]: clause for a, clause in zip(attributes, clauses, strict=True) if clause}
            if len(witness) == len(attributes):
                verdicts[mask] = Verdict(tuple(witness), "reduct", witness, mask)
            else:
                removable[mask] = [attribute for attribute in attributes if names[attribute] not in witness]
        for mask, reduct in self.reducts_inside(removable, clock).items():
            surplus = Surplus(self.names_of(mask_of(removable[mask])), self.names_of(reduct))
            verdicts[mask] = Verdict(self.names_of(mask), "redundant", surplus, mask)
        return [verdicts[mask] for mask in masks]

    def reducts_inside(self, removable: dict[int, list[int]], clock: Clock) -> dict[int, int]:
        """What is left of each sufficient set when its removable attributes go, last first, while they still can.

        A run of attributes is tried at once and halved if it cannot go, so thousands cost few questions.
        """
        left = {mask: mask for mask in removable}
        runs = {mask: [attributes] for mask, attributes in removable.items()}
        while trials := [(mask, stack.pop()) for mask, stack in runs.items() if stack]:
            rests = [left[mask] & ~mask_of(run) for mask, run in trials]
            for (mask, run), rest, clause in zip(trials, rests, self.missed(rests, clock), strict=True):
                if clause is None:
                    left[mask] = rest
                elif len(run) > 1:
                    runs[mask] += [run[: len(run) // 2], run[len(run) // 2 :]]
        return left
