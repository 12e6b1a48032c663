"""What a report says."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from satreduct.analysis.heuristic import Heuristic
from satreduct.analysis.importance import Importance
from satreduct.analysis.stability import Stability
from satreduct.report.swaps import StandIns
from satreduct.rules.listing import Rule
from satreduct.solve.optimum import Minimum
from satreduct.solve.tradeoff import Tradeoff
from satreduct.verify.verdicts import Verdict

LEADERS = 24  # the most frequent attributes, whose stand-ins are sought


@dataclass(repr=False, eq=False)
class Findings:
    """A part that is named in `stopped` or `omitted` left its figures as they stand here, or as lower bounds."""

    time_limit: float
    costs: dict[str, Decimal] | None  # None where every attribute costs 1
    stopped: dict[str, str] = field(default_factory=dict)  # why, by part
    omitted: dict[str, str] = field(default_factory=dict)  # why, by part; a longer time limit would not help
    withheld: str | None = None  # why there is nothing on reducts: those of the default criterion would mislead

    inconsistent_rows: int | None = None
    first_inconsistent: list[str] = field(default_factory=list)  # by label, or else by number
    dependency: float | None = None
    classes: list[dict[str, Any]] = field(default_factory=list)  # each one's approximations, as `info` gives them
    importance: Importance | None = None
    stability: Stability | None = None
    tradeoff: Tradeoff | None = None
    rules: list[Rule] = field(default_factory=list)  # the best supported of each class
    rules_complete: bool = False  # whether no rule of their length is stronger

    core: tuple[str, ...] | None = None
    count: int = 0
    sizes: dict[int, int] = field(default_factory=dict)
    exact: bool = False  # whether those two cover every reduct
    by_attribute: dict[str, int] = field(default_factory=dict)  # most frequent first; empty unless exact
    minimum: Minimum | None = None
    best: list[Verdict] = field(default_factory=list)  # the first optimal reducts, or the best one found
    best_count: int = 0
    best_complete: bool = False  # whether that counts every optimal reduct
    twins: list[tuple[str, ...]] | None = None
    stand_ins: dict[str, StandIns] = field(default_factory=dict)
    examined: int = 0  # the reducts in which stand-ins were sought
    heuristics: dict[str, Heuristic] = field(default_factory=dict)
    declined: dict[str, str] = field(default_factory=dict)  # why a heuristic does not take this input

    @property
    def complete(self) -> bool:
        return not self.stopped
