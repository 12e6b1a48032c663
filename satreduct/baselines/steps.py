"""What a heuristic is, what it answers, and the steps of its trace."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from satreduct.base.names import braced, shown

Score = float | Fraction


class Ranking(NamedTuple):
    """One step's view of the attributes, by column, before a tie is settled."""

    scores: Mapping[int, Score]
    tied: Sequence[int]  # those that the method may take, lowest first; with none, it gives up
    tiebreak: Mapping[int, int] = {}
    passed_over: Sequence[int] = ()


@dataclass(frozen=True)
class Strategy:
    """A heuristic, set up for one table. It adds one attribute at a time until its set is sufficient."""

    measure: str  # what its scores are
    rank: Callable[[int], Ranking]  # given the insufficient set chosen so far
    core: int | None = None  # where it starts, if from the core
    deletes: bool = False  # whether it ends by deleting what it can, last added first
    covering: bool = False  # whether it then words that by the rows of a matrix


def highest(scores: Mapping[int, Score]) -> list[int]:
    best = max(scores.values())
    return sorted(attribute for attribute, score in scores.items() if score == best)


@dataclass(frozen=True)
class CoreStep:
    """The start of a method that takes the core first."""

    attributes: tuple[str, ...]

    def __str__(self) -> str:
        return f"start from the core, {braced(self.attributes)}"

    def to_dict(self) -> dict[str, Any]:
        return {"step": "core", "attributes": list(self.attributes)}


@dataclass(frozen=True)
class Choice:
    """One attribute added, and the figures that led to it."""

    measure: str
    scores: Mapping[str, Score] = field(hash=False)
    tiebreak: Mapping[str, int] = field(hash=False)  # how often each best attribute occurs in the shortest rows
    passed_over: tuple[str, ...]  # as frequent as the choice or more, but in no uncovered minimal clause
    tied: tuple[str, ...]  # all that the method could have taken
    chosen: str

    def __str__(self) -> str:
        parts = [f"{self.measure}: {_listed(self.scores)}"]
        if self.tiebreak:
            parts.append(f"in the shortest rows: {_listed(self.tiebreak)}")
        if self.passed_over:
            parts.append(f"in no minimal clause: {braced(self.passed_over)}")
        if len(self.tied) > 1:
            parts.append(f"tied: {braced(self.tied)}")
        return "; ".join([*parts, f"take {shown(self.chosen)}"])

    def to_dict(self) -> dict[str, Any]:
        return {
            "step": "choice",
            "measure": self.measure,
            "scores": {name: score if isinstance(score, int) else float(score) for name, score in self.scores.items()},
            "tiebreak": dict(self.tiebreak),
            "passed_over": list(self.passed_over),
            "tied": list(self.tied),
            "chosen": self.chosen,
        }


@dataclass(frozen=True)
class Deletion:
    """One attribute looked at again on the way back."""

    attribute: str
    deleted: bool
    covering: bool  # whether sufficient means that every row of a matrix is covered

    def __str__(self) -> str:
        name = shown(self.attribute)
        if self.covering:
            return f"delete {name}: every row stays covered" if self.deleted else f"keep {name}: a row needs it"
        return f"delete {name}: the rest suffices" if self.deleted else f"keep {name}: the rest falls short"

    def to_dict(self) -> dict[str, Any]:
        return {"step": "deletion", "attribute": self.attribute, "deleted": self.deleted}


@dataclass(frozen=True)
class Halt:
    """The end of a method that gives up before its set is sufficient."""

    def __str__(self) -> str:
        return "stop: no attribute adds anything"

    def to_dict(self) -> dict[str, Any]:
        return {"step": "halt"}


Step = CoreStep | Choice | Deletion | Halt


@dataclass(frozen=True)
class Answer:
    """A heuristic's set, and how it got there."""

    attributes: tuple[str, ...]
    mask: int = field(repr=False)
    steps: tuple[Step, ...] = field(repr=False)


def _listed(scores: Mapping[str, Score]) -> str:
    return ", ".join(f"{shown(name)} {_figure(score)}" for name, score in scores.items())


def _figure(score: Score) -> str:
    """A fraction stays one while a reader could still check it."""
    return str(score) if isinstance(score, int | Fraction) and score.denominator <= 1000 else f"{float(score):.4f}"
