"""Methods across tables, as Demšar (2006) advises: mean ranks, Friedman's test, and Wilcoxon's for each pair.

A table is one observation, whatever its repeats. Ties share their ranks, and in a pair's test a tied table counts half
for each side, so that no table is dropped. Holm's correction covers the pairs of one figure.
"""

import warnings
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
lazy from scipy import stats

from satreduct.compare.scores import Board, Score

DIGITS = 12  # means that differ only by rounding are tied


class Pair(NamedTuple):
    first: str
    second: str
    wins: int  # tables on which the first is better
    ties: int
    losses: int
    p_value: float
    holm_p_value: float


@dataclass(frozen=True)
class MeanRanks:
    """Rank 1 is best. Friedman's test takes three methods and two tables."""

    tables: list[str]
    mean_ranks: dict[str, float]
    friedman: float | None
    p_value: float | None
    pairs: list[Pair]

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"pairs": [pair._asdict() for pair in self.pairs]}


def rankings(board: Board, widths: dict[str, int]) -> dict[str, MeanRanks]:
    """By each figure that two methods have on a common table. `widths` are the tables' numbers of attributes."""

    def loss(figure: str, table: str, score: Score) -> float:
        if figure == "size":
            return score.charged_size(widths[table])
        return -score.mean(figure) if figure == "accuracy" else score.mean(figure)

    found = {}
    for figure in "size", "accuracy", "seconds":
        methods, tables = board.entrants(figure), board.common(figure)
        if tables and len(methods) > 1:
            losses = [[loss(figure, table, board.score(table, method)) for method in methods] for table in tables]
            found[figure] = ranked(np.array(losses), methods, tables)
    return found


def ranked(losses: Any, methods: list[str], tables: list[str]) -> MeanRanks:
    """A row a table and a column a method, in which less is better."""
    losses = losses.round(DIGITS)
    ranks = stats.rankdata(losses, axis=1).mean(axis=0)
    statistic = p_value = None
    if len(methods) > 2 and len(tables) > 1:
        all_tied = (losses == losses[:, :1]).all()  # where the statistic is 0 / 0
        statistic, p_value = (0.0, 1.0) if all_tied else map(float, stats.friedmanchisquare(*losses.T))
    return MeanRanks(
        tables, dict(zip(methods, ranks.tolist(), strict=True)), statistic, p_value, _pairs(losses, methods)
    )


def _pairs(losses: Any, methods: list[str]) -> list[Pair]:
    columns = list(combinations(range(len(methods)), 2))
    gains = [(losses[:, second] - losses[:, first]).round(DIGITS - 2) for first, second in columns]
    p_values = list(map(_wilcoxon, gains))
    return [
        Pair(methods[first], methods[second], int((gain > 0).sum()), int((gain == 0).sum()), int((gain < 0).sum()), *p)
        for (first, second), gain, *p in zip(columns, gains, p_values, holm(p_values), strict=True)
    ]


def _wilcoxon(gains: Any) -> float:
    if len(gains) < 2 or not gains.any():
        return 1.0
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # older releases say which of their methods they chose
        return float(stats.wilcoxon(gains, zero_method="zsplit").pvalue)


def holm(p_values: list[float]) -> list[float]:
    """
    >>> holm([0.04, 0.01, 0.03])
    [0.06, 0.03, 0.06]
    """
    order, corrected = np.argsort(p_values), np.empty(len(p_values))
    corrected[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return corrected.clip(max=1).tolist()
