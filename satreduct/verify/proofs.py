"""Checking that a DRAT proof refutes "hit every clause, and contain no listed reduct".

A checker that others wrote takes this step wherever it can in good time: drat-trim if it is installed, and else
dratify. Both look through the formula for every step. The proofs that `dual` writes need no such search, since all
their steps are clauses of positive literals, each of one of three kinds:

- It is a clause of the formula.
- Every listed reduct with its first attribute has another of its attributes. It is then *blocked*: a model that lacks
  all its attributes stays one when the first is added.
- With its attributes left out, some earlier steps have one attribute left each, and those contain a listed reduct.

Each kind is a case of what DRAT allows, and `_replay` confirms it with a few operations on bit columns.
"""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

lazy import dratify

from satreduct.base.clock import Clock
from satreduct.base.files import write_whole
from satreduct.base.sets import from_masks, mask_of, members, to_masks, transposed, union, words_for
from satreduct.base.tunables import tuned
from satreduct.verify.dual import Lemma
from satreduct.verify.partitions import checked


class ProofError(Exception):
    """Why a proof does not hold."""


class Formula:
    """Attribute `a` is variable `a + 1`."""

    def __init__(self, attributes: int, clauses: Sequence[int], reducts: Sequence[int]) -> None:
        self.attributes, self.clauses, self.reducts = attributes, clauses, reducts

    def __len__(self) -> int:
        return len(self.clauses) + len(self.reducts)

    def lines(self) -> Iterator[str]:
        yield f"p cnf {self.attributes} {len(self)}"
        for sign, masks in ("", self.clauses), ("-", self.reducts):
            literals = [f"{sign}{attribute + 1} " for attribute in range(self.attributes)]
            yield from ("".join([literals[attribute] for attribute in members(mask)]) + "0" for mask in masks)


def proof_line(lemma: Lemma) -> str:
    attributes = members(lemma.mask) if lemma.idle is None else [lemma.idle, *members(lemma.mask ^ 1 << lemma.idle)]
    return "".join([f"{attribute + 1} " for attribute in attributes]) + "0"


def checker_for(formula: Formula, steps: int, replayable: bool) -> str:
    """`replayable` says that the proof claims to be one of `dual`'s."""
    installed = shutil.which("drat-trim") is not None
    affordable = tuned.drat_trim_work if installed else tuned.dratify_work
    if replayable and steps * len(formula) > affordable:
        return "satreduct"
    return "drat-trim" if installed else "dratify"


def check_proof(checker: str, formula: Formula, proof: Sequence[str], clock: Clock) -> None:
    steps = _steps(proof, formula.attributes, clock)
    {"satreduct": _replay, "dratify": _dratify, "drat-trim": _drat_trim}[checker](formula, steps, clock)


Steps = Iterator[tuple[bool, list[int]]]  # whether each is a deletion, and its literals


def _steps(proof: Sequence[str], variables: int, clock: Clock) -> Steps:
    for number, line in enumerate(checked(proof, clock), 1):
        try:
            *literals, end = map(int, line.removeprefix("d").split())
        except ValueError:
            raise ProofError(f"line {number} is not a proof step") from None
        if end or 0 in literals:
            raise ProofError(f"line {number} is not a proof step")
        if max(map(abs, literals), default=0) > variables:  # a checker sizes its arrays by the largest
            raise ProofError(f"line {number} names a variable that the formula lacks")
        yield line.startswith("d"), literals


class _Listed:
    """For each attribute, one bit a listed reduct."""

    def __init__(self, formula: Formula) -> None:
        reducts = from_masks(formula.reducts, words_for(formula.attributes))
        self._holding = to_masks(transposed(reducts, formula.attributes))
        self._occurring, self._all = union(reducts), (1 << len(reducts)) - 1

    def blocks(self, first: int, mask: int) -> bool:
        return self._holding[first] & self._met(mask ^ 1 << first) == self._holding[first]

    def any_inside(self, mask: int) -> bool:
        return self._met(self._occurring & ~mask) != self._all

    def _met(self, mask: int) -> int:
        reducts = 0
        for attribute in members(mask):
            reducts |= self._holding[attribute]
        return reducts


def _replay(formula: Formula, steps: Steps, clock: Clock) -> None:
    listed, clauses = _Listed(formula), set(formula.clauses)
    known: list[int] = []  # the steps so far, less those that a later one implies
    for number, (deletion, literals) in enumerate(steps, 1):
        if deletion or min(literals, default=1) < 0:
            raise ProofError(f"line {number} is not a clause of positive literals")
        mask = mask_of(literal - 1 for literal in literals)
        if not (mask in clauses or (mask and listed.blocks(literals[0] - 1, mask))):
            rests = [earlier & ~mask for earlier in known]
            if not listed.any_inside(sum({rest for rest in rests if rest.bit_count() == 1})):
                raise ProofError(f"line {number} does not follow from the lines above")
        if not mask:
            return
        while known and known[-1] & mask == mask:
            known.pop()
        known.append(mask)
    raise ProofError("it never derives the empty clause")


def _dratify(formula: Formula, steps: Steps, clock: Clock) -> None:
    class Watched(list[tuple[int, ...]]):
        """The checker takes seconds to load a long formula, and looks at no clock."""

        def __iter__(self) -> Iterator[tuple[int, ...]]:
            return checked(super().__iter__(), clock)

    loaded = dratify.CNF(formula.attributes)
    lines = islice(checked(formula.lines(), clock), 1, None)
    loaded.clauses = Watched(
        tuple(dratify.from_dimacs(int(literal)) for literal in line.split()[:-1]) for line in lines
    )
    checker = dratify.DRATChecker(loaded)
    inner = (("d" if deletion else "a", list(map(dratify.from_dimacs, literals))) for deletion, literals in steps)
    if not (result := checker.check(inner)).ok:
        raise ProofError(result.reason)


def _drat_trim(formula: Formula, steps: Steps, clock: Clock) -> None:
    """It gets copies of what was read here, so that both cannot understand a file differently."""
    proof = (f"{'d ' * deletion}{' '.join(map(str, [*literals, 0]))}" for deletion, literals in steps)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("formula.cnf", "proof.drat")]
        for path, lines in zip(paths, (checked(formula.lines(), clock), proof), strict=True):
            write_whole(path, ["".join(f"{line}\n" for line in lines).encode()])
        command = [shutil.which("drat-trim") or "drat-trim", *map(str, paths), "-I", "-w"]
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
            try:
                output = None
                while output is None:
                    clock.check()
                    with suppress(subprocess.TimeoutExpired):
                        output, _ = process.communicate(timeout=tuned.heartbeat_seconds)
            finally:
                process.kill()
    if b"s VERIFIED" not in output.splitlines():
        raise ProofError("it is not verified")
