"""The runs, gathered by table and method."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any, NamedTuple

from satreduct.compare.isolation import WRONG
from satreduct.compare.journal import Attempt
from satreduct.compare.methods import EVERYTHING, MINIMUM

VERDICTS = ("reduct", "redundant", "insufficient")
FIGURES = ("size", "quality", "accuracy", "seconds")


class Spread(NamedTuple):
    mean: float
    deviation: float | None  # the sample's standard deviation; None for one run


@dataclass(frozen=True)
class Score:
    """All repeats of one method on one table."""

    trials: Sequence[Attempt]

    def spread(self, figure: str) -> Spread | None:
        """None unless every repeat gave the figure, since those that finished are no fair sample."""
        if not self.trials or any(figure not in trial.figures for trial in self.trials):
            return None
        values = [trial[figure] for trial in self.trials]
        return Spread(fmean(values), stdev(values) if len(values) > 1 else None)

    def mean(self, figure: str) -> float:
        return fmean(trial[figure] for trial in self.trials)

    @property
    def status(self) -> str:
        return next((trial.status for trial in self.trials if not trial.ok), "ok" if self.trials else "")

    @property
    def verdicts(self) -> Counter[str]:
        return Counter(trial["verdict"] for trial in self.trials if "verdict" in trial.figures)

    def sufficient_sizes(self) -> list[int]:
        return [trial["size"] for trial in self.trials if trial.figures.get("verdict") in VERDICTS[:2]]

    def charged_size(self, attributes: int) -> float:
        """Leaving out what is needed must not win, so an insufficient set counts as one more than all attributes."""
        return fmean(attributes + 1 if trial["verdict"] == "insufficient" else trial["size"] for trial in self.trials)

    def to_dict(self) -> dict[str, Any]:
        facts: dict[str, Any] = {"status": self.status, "runs": len(self.trials)}
        for figure in FIGURES:
            facts[figure], facts[f"{figure}_sd"] = self.spread(figure) or (None, None)
        return facts | {verdict: self.verdicts[verdict] for verdict in VERDICTS}


class Optimum(NamedTuple):
    """The smallest size lies between these."""

    lower: int
    upper: int | None

    @property
    def proved(self) -> bool:
        return self.lower == self.upper

    def __str__(self) -> str:
        return str(self.lower) if self.proved else f"{self.lower} to {'?' if self.upper is None else self.upper}"


class Board:
    def __init__(self, trials: Iterable[Attempt], methods: Iterable[str]) -> None:
        self.trials, self.methods = list(trials), list(methods)
        self.tables = list(dict.fromkeys(trial.table for trial in self.trials))
        self._by_cell: dict[tuple[str, str], list[Attempt]] = {}
        for trial in self.trials:
            self._by_cell.setdefault((trial.table, trial.method), []).append(trial)
        for table in self.tables:
            [search] = self.score(table, MINIMUM).trials
            if any(size < search.figures.get("lower_bound", 0) for size in self._sizes_found(table)):
                search.status, search.note = WRONG, "A sufficient set is smaller than the lower bound."

    def score(self, table: str, method: str) -> Score:
        return Score(self._by_cell.get((table, method), []))

    def baseline(self, table: str) -> Spread | None:
        return self.score(table, EVERYTHING).spread("accuracy")

    def optimum(self, table: str) -> Optimum:
        """Any method's sufficient set is an upper bound too."""
        [search] = self.score(table, MINIMUM).trials
        return Optimum(search["lower_bound"] if search.ok else 0, min(self._sizes_found(table), default=None))

    def _sizes_found(self, table: str) -> list[int]:
        return [size for method in (MINIMUM, *self.methods) for size in self.score(table, method).sufficient_sizes()]

    def answered(self, method: str, figure: str = "size") -> list[str]:
        return [table for table in self.tables if self.score(table, method).spread(figure)]

    def entrants(self, figure: str = "size") -> list[str]:
        """The methods that gave the figure on some table. One that never did would leave no table in common."""
        return [method for method in self.methods if self.answered(method, figure)]

    def common(self, figure: str = "size") -> list[str]:
        """The tables on which every entrant gave the figure."""
        answered = [set(self.answered(method, figure)) for method in self.entrants(figure)]
        return [table for table in self.tables if answered and all(table in each for each in answered)]
