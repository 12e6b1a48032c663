"""The three algorithms of the Boolean-matrix paper.

Feng Weibing and Zhang Mei, 2016, doi:10.3969/j.issn.1000-386x.2016.05.063. The matrix has a 0/1 row for each pair of
distinct table rows that must be told apart. It is not absorbed, and equal matrix rows all count. Each algorithm takes
a column and deletes the rows that it covers, until none is left.

Two readings are ours. The last step of algorithm 2, "R = R - {a}", is a misprint: it would uncover rows again. And
the rows of all ones that algorithm 3 drops stay in our sums: they add the same to every column and are never the
shortest unless all rows are, so they change no choice, and finding them would take a pass over all pairs.
"""

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.sets import mask_of, meets, sizes
from satreduct.baselines.matrix import Matrix, column_sums, matrix_of
from satreduct.baselines.steps import Ranking, Strategy, highest
from satreduct.verify.verdicts import Verifier

MEASURE = "column sums"


def algorithm_1(verifier: Verifier, clock: Clock) -> Strategy:
    """Take the largest column sum, the paper's d(a, R)."""
    matrix = matrix_of(verifier, clock)
    return Strategy(MEASURE, lambda chosen: _by_sum(matrix, chosen))


def algorithm_2(verifier: Verifier, clock: Clock) -> Strategy:
    """Settle a tie by the rows that have the fewest ways to be covered."""
    matrix = matrix_of(verifier, clock)
    return Strategy(MEASURE, lambda chosen: _by_sum_then_shortest_rows(matrix, chosen))


def algorithm_3(verifier: Verifier, clock: Clock) -> Strategy:
    """Start from the core, go on as algorithm 2, and delete in reverse. Only this one always gives a reduct."""
    rank = algorithm_2(verifier, clock).rank
    return Strategy(MEASURE, rank, core=verifier.core(clock), deletes=True, covering=not verifier.meaning.epsilon)


def _by_sum(matrix: Matrix, chosen: int) -> Ranking:
    sums = {attribute: total for attribute, total in enumerate(matrix.sums(chosen).tolist()) if total}
    return Ranking(sums, highest(sums))


def _by_sum_then_shortest_rows(matrix: Matrix, chosen: int) -> Ranking:
    ranking = _by_sum(matrix, chosen)
    if len(ranking.tied) == 1:
        return ranking
    tied, width = mask_of(ranking.tied), ranking.tied[-1] + 1
    shortest, counts = np.inf, np.zeros(width, np.int64)
    for rows, _ in matrix.rows(chosen):
        rows = np.compress(meets(rows, tied), rows, axis=0)
        lengths = sizes(rows)
        if len(rows) and lengths.min() < shortest:
            shortest, counts = int(lengths.min()), np.zeros_like(counts)
        counts += column_sums(rows[lengths == shortest], width)
    tiebreak = {attribute: int(counts[attribute]) for attribute in ranking.tied}
    return Ranking(ranking.scores, highest(tiebreak), tiebreak)
