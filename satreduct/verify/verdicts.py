"""Is this set a reduct? The answer comes with what a reader needs to confirm it.

A set is *sufficient* when it misses no clause, and a *reduct* when it is sufficient and would miss one without any
of its attributes. So a verdict on k attributes asks `misses` k + 1 questions, and the clauses that come back are its
witness. In a list of candidates the same few clauses answer most of those questions, so the ones seen lately are
tried before the table. That a set misses nothing is never taken from them, and nor is a quality.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from satreduct.base.clock import Clock
from satreduct.base.frames import Tabular, frame
from satreduct.base.names import braced
from satreduct.base.sets import Family, mask_of, members, to_masks
from satreduct.base.tunables import tuned
from satreduct.errors import InputError
from satreduct.table.meaning import Meaning
from satreduct.table.model import SetFamily, Table
from satreduct.table.oracle import Oracle
from satreduct.verify.criteria import Criterion, criterion_of
from satreduct.verify.misses import FamilyMisses, Misses, OracleMisses, PairMisses, QualityMisses
from satreduct.verify.partitions import checked
from satreduct.verify.quality import Quality, Yardstick
from satreduct.verify.witnesses import Miss, Surplus, names_of

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Verdict(Tabular):
    """What a candidate is, and why. It is true for a reduct.

    The witness of an insufficient set is a `Miss`, and that of a redundant set is its `Surplus`. That of a reduct maps
    each of its attributes to what the others miss without it.
    """

    attributes: tuple[str, ...]
    verdict: Literal["reduct", "redundant", "insufficient"]
    witness: Miss | Surplus | dict[str, Miss] = field(hash=False, repr=False)
    mask: int = field(repr=False)
    quality: Quality | None = field(default=None, repr=False, compare=False)  # where the verdict rests on one

    def __bool__(self) -> bool:
        return self.verdict == "reduct"

    def __str__(self) -> str:
        lines = [f"{braced(self.attributes)}: {self.verdict}"]
        if self.quality is not None and self.verdict != "insufficient":  # whose witness is its quality
            lines.append(self.quality.against_need())
        if isinstance(self.witness, dict):
            lines += [miss.need(name) for name, miss in self.witness.items()]
        else:
            lines.append(str(self.witness))
        return "\n  ".join(lines if len(lines) > 1 else [*lines, "no attribute is needed"])

    def to_dict(self) -> dict[str, Any]:
        if isinstance(self.witness, dict):
            witness = {name: miss.origin() for name, miss in self.witness.items()}
        else:
            witness = self.witness.to_dict()
        quality = {} if self.quality is None else {"quality": self.quality.to_dict()}
        return {"attributes": list(self.attributes), "verdict": self.verdict, "witness": witness} | quality

    def row(self) -> dict[str, Any]:
        """For a frame."""
        share = {} if self.quality is None else {"quality": self.quality.share}
        witness = "; ".join(str(self).split("\n  ")[1:])
        return {
            "attributes": self.attributes,
            "size": len(self.attributes),
            "verdict": self.verdict,
            **share,
            "witness": witness,
        }

    def to_frame(self) -> "DataFrame":
        return frame([self.row()])


class _Needs(NamedTuple):
    """A sufficient set, and for each of its attributes what the others miss without it, if anything."""

    mask: int
    attributes: list[int]
    needed: list[Miss | None]


class _Memory:
    """Clauses seen lately, as one bit column an attribute."""

    def __init__(self, attributes: int) -> None:
        self.clauses: list[Miss | None] = [None]  # bit i stands for entry i + 1, so `bit_length` is the index
        self._columns = [0] * attributes
        self._masks: set[int] = set()

    def add(self, clause: Miss) -> None:
        if clause.mask not in self._masks:
            self._masks.add(clause.mask)
            bit = 1 << len(self.clauses) - 1
            self.clauses.append(clause)
            for attribute in members(clause.mask):
                self._columns[attribute] |= bit

    def private(self, attributes: Sequence[int]) -> list[Miss | None]:
        """For each attribute, a clause that holds it and none of the others, if one is known."""
        columns = [self._columns[attribute] for attribute in attributes]
        once = twice = 0
        for column in columns:
            twice |= once & column
            once |= column
        once ^= twice
        return [self.clauses[(column & once).bit_length()] for column in columns]


class Verifier:
    """Verdicts on sets of attributes. A table must hold only the rows that count: see `Table.under`.

    What takes a pass over the data is prepared on first use, since it belongs under a clock.
    """

    def __init__(self, data: Table | SetFamily | Oracle, meaning: Meaning) -> None:
        self.data, self.meaning = data, meaning
        self.everything = (1 << len(data.names)) - 1
        self._criterion: Criterion | None = None
        self._yardstick: Yardstick | None = None
        self._misses: Misses | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Verifier, (self.data, self.meaning)

    def criterion(self, clock: Clock) -> Criterion:
        if not isinstance(self.data, Table):
            raise InputError("Only a table's sets of attributes have a quality.")
        if self._criterion is None:
            self._criterion = criterion_of(self.data, self.meaning, clock)
        return self._criterion

    def yardstick(self, clock: Clock) -> Yardstick:
        if self._yardstick is None:
            criterion = self.criterion(clock)
            [best] = criterion.qualities([self.everything], clock)
            self._yardstick = Yardstick(criterion.phrase, criterion.unit, criterion.whole, best, self.meaning.epsilon)
        return self._yardstick

    def qualities(self, masks: Sequence[int], clock: Clock) -> list[Quality]:
        """Under any criterion, relation and epsilon."""
        yardstick = self.yardstick(clock)
        return [Quality(value, yardstick) for value in self.criterion(clock).qualities(masks, clock)]

    def misses(self, clock: Clock) -> Misses:
        if self._misses is None:
            if isinstance(self.data, SetFamily):
                self._misses = FamilyMisses(self.data)
            elif isinstance(self.data, Oracle):
                self._misses = OracleMisses(self.data)
            elif self.meaning.epsilon or not self.criterion(clock).of_pairs:
                self._misses = QualityMisses(self.criterion(clock), self.yardstick(clock))
            else:
                self._misses = PairMisses(self.criterion(clock), clock)
        return self._misses

    def names_of(self, mask: int) -> tuple[str, ...]:
        return names_of(self.data.names, mask)

    def missed(self, masks: Sequence[int], clock: Clock) -> list[Miss | None]:
        """For each set, what shows that it is insufficient, or None if it suffices."""
        return self.misses(clock).find(masks, clock)

    def suffices(self, mask: int, clock: Clock) -> bool:
        return self.missed([mask], clock)[0] is None

    def core(self, clock: Clock) -> int:
        """The attributes that all the others together cannot replace."""
        [(_, attributes, needed)] = self._needs([self.everything], _Memory(len(self.data.names)), clock)
        return mask_of(attribute for attribute, miss in zip(attributes, needed, strict=True) if miss)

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
        misses, names = self.misses(clock), self.data.names
        found = dict(zip(masks, misses.find(masks, clock), strict=True))
        qualities = {mask: misses.quality(mask, clock) for mask in found}
        verdicts: dict[int, Verdict] = {}
        for mask, miss in checked(found.items(), clock):
            if miss:
                miss = misses.explained(miss, mask) if misses.explains else miss
                verdicts[mask] = Verdict(self.names_of(mask), "insufficient", miss, mask, qualities[mask])

        removable: dict[int, list[int]] = {}
        needs = self._needs([mask for mask in found if mask not in verdicts], memory, clock)
        for mask, attributes, needed in checked(needs, clock):
            if not all(needed):
                removable[mask] = [attribute for attribute, miss in zip(attributes, needed, strict=True) if not miss]
                continue
            if misses.explains:
                needed = [miss and misses.explained(miss, mask, a) for a, miss in zip(attributes, needed, strict=True)]
            witness = {names[a]: miss for a, miss in zip(attributes, needed, strict=True) if miss}
            verdicts[mask] = Verdict(tuple(witness), "reduct", witness, mask, qualities[mask])
        for mask, reduct in misses.reducts_inside(removable, clock).items():
            surplus = Surplus(self.names_of(mask_of(removable[mask])), self.names_of(reduct))
            verdicts[mask] = Verdict(self.names_of(mask), "redundant", surplus, mask, qualities[mask])
        return [verdicts[mask] for mask in masks]

    def _needs(self, masks: Sequence[int], memory: _Memory, clock: Clock) -> list[_Needs]:
        needs = []
        for mask in checked(masks, clock):
            attributes = list(members(mask))
            needs.append(_Needs(mask, attributes, memory.private(attributes)))
        questions = [
            (mask ^ 1 << attributes[at], needed, at)
            for mask, attributes, needed in needs
            if not all(needed)
            for at in self._in_doubt(mask, attributes, [at for at, miss in enumerate(needed) if not miss], clock)
        ]
        answers = self.missed([rest for rest, _, _ in questions], clock)
        reusable = self.misses(clock).reusable
        for (_, needed, at), miss in zip(questions, answers, strict=True):
            needed[at] = miss
            if miss and reusable:
                clock.check()
                memory.add(miss)
        return needs

    def _in_doubt(self, mask: int, attributes: list[int], places: list[int], clock: Clock) -> list[int]:
        """The places, less long runs of them that the set can do without all at once."""
        runs = [places]
        while runs and len(runs[0]) > tuned.removable_run:
            runs = [half for run in runs for half in (run[: len(run) // 2], run[len(run) // 2 :])]
            rests = [mask ^ mask_of(attributes[at] for at in run) for run in checked(runs, clock)]
            runs = list(compress(runs, self.missed(rests, clock)))
        return [at for run in runs for at in run]
