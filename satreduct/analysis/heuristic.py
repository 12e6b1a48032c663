"""A heuristic's answer, with the verdict on it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from satreduct.base import names
from satreduct.base.clock import Clock
from satreduct.base.frames import Tabular, frame
from satreduct.base.sets import from_masks, words_for
from satreduct.baselines.heuristics import run_heuristic
from satreduct.baselines.steps import Step
from satreduct.verify.verdicts import Verdict, Verifier

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Heuristic(Tabular):
    """A heuristic's answer with its verdict, true for a reduct. `ties` has every outcome, if those were asked for."""

    method: str
    checked: Verdict
    steps: tuple[Step, ...]
    ties: tuple[Verdict, ...] | None
    terms: dict[str, Any] = field(repr=False)

    @property
    def attributes(self) -> tuple[str, ...]:
        return self.checked.attributes

    @property
    def verdict(self) -> str:
        return self.checked.verdict

    def __bool__(self) -> bool:
        return bool(self.checked)

    def to_dict(self, trace: bool = True) -> dict[str, Any]:
        steps = {"steps": [step.to_dict() for step in self.steps]} if trace else {}
        ties = {"outcomes": [verdict.to_dict() for verdict in self.ties]} if self.ties else {}
        return {"method": self.method} | self.checked.to_dict() | steps | ties | self.terms

    def to_frame(self) -> "DataFrame":
        """A row an outcome."""
        return frame([{"method": self.method} | verdict.row() for verdict in self.ties or [self.checked]])

    def __str__(self) -> str:
        return "\n".join(map(str, self.ties or [self.checked]))

    def __repr__(self) -> str:
        return f"<Heuristic {self.method}: {names.braced(self.attributes)}, {self.verdict}>"


def heuristic(verifier: Verifier, method: str, all_ties: bool, clock: Clock) -> Heuristic:
    answers = run_heuristic(verifier, method, clock, all_ties=all_ties)
    outcomes = from_masks((answer.mask for answer in answers), words_for(len(verifier.data.names)))
    verdicts = tuple(verifier.verdicts(outcomes, clock))
    return Heuristic(method, verdicts[0], answers[0].steps, verdicts if all_ties else None, verifier.meaning.to_dict())
