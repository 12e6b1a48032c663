"""Is this list all of the reducts?

Take one variable an attribute. Each clause of the table says that one of its attributes is chosen, and each verified
reduct says that one of its attributes is not. A model is then a sufficient set that contains no listed reduct, so any
reduct inside it is missing from the list; and a missing reduct is itself a model. The list is complete exactly when
the formula has none.

Nothing handed in is trusted. A candidate that is no reduct blocks nothing, since it could hide one that is. A clause
is used only once the verifier has found the rows behind it, and a model that the verifier finds insufficient adds the
clause that it missed.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from satreduct.base.clock import Clock
from satreduct.base.names import braced
from satreduct.base.sets import Family, mask_of, members, to_masks
from satreduct.base.tunables import tuned
from satreduct.errors import InputError
from satreduct.verify.verdicts import Verdict, Verifier
from satreduct.verify.witnesses import Clause


@dataclass(frozen=True)
class Completeness:
    """Whether a list holds every reduct."""

    complete: bool
    missing: tuple[str, ...] | None  # one reduct that is not listed
    reducts: int  # how many different reducts are listed
    repeats: tuple[tuple[str, ...], ...]  # the candidates that are listed more than once

    def __str__(self) -> str:
        if self.missing is None:
            answer = f"complete: there is no reduct besides the {self.reducts:,} listed"
        else:
            answer = f"incomplete: the reduct {braced(self.missing)} is missing"
        return "\n".join([answer, *(f"listed more than once: {braced(names)}" for names in self.repeats)])

    def to_dict(self) -> dict[str, Any]:
        return {
            "complete": self.complete,
            "missing_reduct": None if self.missing is None else list(self.missing),
            "reducts": self.reducts,
            "repeats": [list(names) for names in self.repeats],
        }


@dataclass(frozen=True)
class Refutation:
    """The clauses that leave room for no further reduct and, if one was asked for, the DRUP proof."""

    clauses: list[Clause]
    proof: list[str]


def completeness(verifier: Verifier, clauses: Family, verdicts: Sequence[Verdict], clock: Clock) -> Completeness:
    reducts = verified_reducts(verdicts)
    found = find_unlisted(verifier, clauses, reducts, clock)
    missing = None if isinstance(found, Refutation) else verifier.names_of(found)
    repeats = tuple(names for names, count in Counter(verdict.attributes for verdict in verdicts).items() if count > 1)
    return Completeness(missing is None, missing, len(reducts), repeats)


def verified_reducts(verdicts: Sequence[Verdict]) -> list[int]:
    return list(dict.fromkeys(verdict.mask for verdict in verdicts if verdict.verdict == "reduct"))


def encode(clauses: Sequence[Clause], reducts: Sequence[int]) -> list[list[int]]:
    """The formula in DIMACS literals, where attribute `a` is variable `a + 1`."""
    hit = [[attribute + 1 for attribute in members(clause.mask)] for clause in clauses]
    return hit + [[-attribute - 1 for attribute in members(reduct)] for reduct in reducts]


def find_unlisted(
    verifier: Verifier, claimed: Family, reducts: Sequence[int], clock: Clock, *, prove: bool = False
) -> int | Refutation:
    """A reduct that is not among `reducts`, or the reason why there is none."""
    from pysat.solvers import Glucose4, Minisat22

    clauses = _confirmed(verifier, claimed, clock)
    # MiniSat writes no proofs, but it keeps to its budget; Glucose looks at that only when it restarts.
    with (Glucose4 if prove else Minisat22)(bootstrap_with=encode(clauses, reducts), with_proof=prove) as solver:
        while True:
            clock.check()
            solver.conf_budget(tuned.completeness_conflicts)
            satisfiable = solver.solve_limited(expect_interrupt=True)
            if satisfiable is None:
                continue
            if not satisfiable:
                return Refutation(clauses, solver.get_proof() if prove else [])
            model = mask_of(literal - 1 for literal in solver.get_model() if literal > 0)
            [clause] = verifier.missed([model], clock)
            if clause is None:
                return verifier.reducts_inside({model: list(members(model))}, clock)[model]
            clauses.append(clause)
            solver.append_formula(encode([clause], []))


def _confirmed(verifier: Verifier, claimed: Family, clock: Clock) -> list[Clause]:
    """The rows behind each claimed clause: they are what all the other attributes miss."""
    masks = to_masks(claimed)
    clauses = []
    for mask, clause in zip(masks, verifier.missed([verifier.everything ^ mask for mask in masks], clock), strict=True):
        if clause is None:
            raise InputError(f"Nothing in the data requires one of {braced(verifier.names_of(mask))}.")
        clauses.append(clause)
    return clauses
