"""QuickReduct (Chouchoulas and Shen, 2001), the heuristic that most rough-set tools offer.

Start empty and add the attribute that gives the largest positive region, until the region is that of all attributes.
A row is in the positive region of a set when every row that the set cannot tell from it has the same decision.
Repeated rows all count. Where no single attribute helps, all tie and the lowest is taken, so the result can be far
from minimal.
"""

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.sets import from_masks, members, words_for
from satreduct.baselines.matrix import PairMatrix, column_sums, matrix_of
from satreduct.baselines.steps import Ranking, Strategy, highest
from satreduct.errors import InputError
from satreduct.verify.criteria import Positive
from satreduct.verify.partitions import Indices, rivals
from satreduct.verify.verdicts import Verifier


def quickreduct(verifier: Verifier, clock: Clock) -> Strategy:
    matrix = matrix_of(verifier, clock)
    if not isinstance(matrix, PairMatrix):
        raise InputError("The method quickreduct needs a table: a family of sets has no positive region.")
    if not isinstance(matrix.criterion, Positive):
        raise InputError('The method quickreduct is defined for the criterion "positive" only.')
    in_groups = matrix.criterion.relation.partitions

    def rank(chosen: int) -> Ranking:
        regions = (_regions if in_groups else _regions_from_pairs)(matrix, chosen, clock)
        scores = {attribute: int(regions[attribute]) for attribute in members(verifier.everything & ~chosen)}
        return Ranking(scores, highest(scores))

    return Strategy("rows in the positive region", rank)


def _regions(matrix: PairMatrix, chosen: int, clock: Clock) -> Indices:
    """For each attribute, the size of the positive region once it is added: the rows left without a rival."""
    rows = matrix.criterion.rows
    blocks = rows.blocks(chosen, clock)
    outside = rivals(blocks, rows.decisions) > 0
    rivals_left = matrix.rivals_left(np.flatnonzero(outside), blocks[outside], rows.decisions[outside])
    return rows.repeats[~outside].sum() + np.concatenate([(left == 0) @ rows.repeats[outside] for left in rivals_left])


def _regions_from_pairs(matrix: PairMatrix, chosen: int, clock: Clock) -> Indices:
    """The same where missing cells match anything: an attribute brings a row in if it is in all its clauses."""
    criterion, rows = matrix.criterion, matrix.criterion.rows
    attributes = len(rows.codes)
    deciding = from_masks([rows.everything], words_for(attributes)).repeat(len(rows), axis=0)
    for xs, ys in criterion.untold(chosen, clock):
        for word, clauses in zip(deciding.T, criterion.relation.clauses(xs, ys).T, strict=True):
            np.bitwise_and.at(word, xs, clauses)
            np.bitwise_and.at(word, ys, clauses)
    return column_sums(deciding[criterion.certain], attributes, rows.repeats[criterion.certain])
