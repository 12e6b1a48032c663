"""Lays out clauses and memory for `kernels.branching` and `kernels.weighting`, which explain their methods.

The branching heeds only the filters that admit every subset of what they admit, and the local search only the cost. So
the bounds hold, but the sets are proposals.
"""

import math

import numpy as np

from satreduct import kernels
from satreduct.base import sets
from satreduct.base.sets import Family, Flags
from satreduct.base.tunables import tuned
from satreduct.hitting.bounds import Bounds
from satreduct.hitting.engine import Quota
from satreduct.hitting.simplify import Part
from satreduct.hitting.turns import Turn, Turns
from satreduct.kernels import program as fields
from satreduct.kernels.arguments import LANES, Int64s
from satreduct.kernels.program import UPPER, WORK, Floats, Lists, Program, Tree, Walk


class Branching:
    def __init__(self, part: Part, bounds: Bounds) -> None:
        """It only reads the bounds, and at each turn seeks what is cheaper than their best."""
        self._forced, self._bounds, self._paid = part.forced, bounds, bounds.cost(part.forced)
        prices = np.array(bounds.costs, np.int64)
        affordable = sets.to_masks(sets.pack(prices[None] < bounds.too_dear - self._paid))[0]
        clauses = sets.within(part.clauses[~sets.meets(part.clauses, part.forced)], affordable)
        columns = sets.transposed(clauses, len(prices))
        degrees = sets.sizes(columns)
        order = np.lexsort((-degrees, prices))
        self._attributes = order[degrees[order] > 0]
        self._unit = math.gcd(*prices[self._attributes].tolist()) or 1
        self._costs = prices[self._attributes] // self._unit
        literals = int(degrees.sum())
        self._clauses = Lists(np.append(sets.sizes(clauses).cumsum(), literals), np.empty(literals, np.uint32))
        self._holders = Lists(np.zeros(len(self._attributes) + 1, np.int64), np.empty(literals, np.uint32))
        kernels.call("weighting.list_out", columns[self._attributes], self._clauses, self._holders)
        self._sizes = np.diff(self._clauses.starts)

    def walk(self) -> Turns:
        count, attributes = len(self._sizes), len(self._attributes)
        if not count or not self._sizes.all():
            return
        walk = Walk(
            chosen=np.empty(attributes, np.uint32),
            scores=np.diff(self._holders.starts),
            moved=np.full(attributes, -10, np.int64),
            unhit=np.arange(count, dtype=np.uint32),
            clauses=np.zeros((count, fields.UNHIT_AT + 1), np.int64),
            best=np.zeros(attributes, np.bool_),
            totals=_totals(),
        )
        walk.clauses[:, fields.WEIGHT], walk.clauses[:, fields.UNHIT_AT] = 1, walk.unhit
        walk.totals[fields.UNHIT] = count
        while walk.totals[UPPER] > 0:
            before, upper, budget = self._begin_turn(walk.totals)
            kernels.call("weighting.wander", self._costs, self._clauses, self._holders, walk, budget)
            yield Turn(0, self._proposal(walk.best, walk.totals, upper), int(walk.totals[WORK]) - before)

    def branch_and_cut(self) -> Turns:
        program = self._program()
        tree, outcome = _tree(program), fields.SEARCHING
        while outcome == fields.SEARCHING:
            before, upper, budget = self._begin_turn(tree.totals)
            outcome = kernels.call("branching.descend", program, tree, budget)
            lower = int(tree.totals[UPPER])
            if outcome != fields.FINISHED:
                lower = min(lower, int(tree.levels[0, fields.BOUND]))
            proposal = self._proposal(tree.best, tree.totals, upper)
            yield Turn(self._paid + self._unit * lower, proposal, int(tree.totals[WORK]) - before)

    def _begin_turn(self, totals: Int64s) -> tuple[int, int, int]:
        """The work so far, the cost to undercut, and the work at which to stop. Turns lengthen as the work grows."""
        work = int(totals[WORK])
        upper = totals[UPPER] = min(int(totals[UPPER]), -((self._paid - self._bounds.too_dear) // self._unit))
        least = tuned.shortest_turn_work + tuned.turn_literal_work * len(self._clauses.members)
        return work, upper, work + min(max(least, work // 4), tuned.strand_work)

    def _proposal(self, best: Flags, totals: Int64s, upper: int) -> int | None:
        return self._forced | sets.mask_of(self._attributes[best].tolist()) if totals[UPPER] < upper else None

    def _program(self) -> Program:
        starts, members, needs = self._clauses.starts.tolist()[-1:], [self._clauses.members], []
        for quota in self._quotas():
            members.append(np.flatnonzero(np.array(quota.weights)[self._attributes]).astype(np.uint32))
            starts.append(starts[-1] + len(members[-1]))
            needs.append(quota.weigh(self._forced) - quota.capacity)
        clauses, attributes = len(self._sizes), len(self._attributes)
        cuts = tuned.cuts_an_attribute * attributes
        program = Program(
            costs=self._costs,
            starts=np.concatenate([self._clauses.starts[:-1], starts, np.empty(cuts, np.int64)]),
            members=np.empty(starts[-1] + tuned.cut_literals * cuts, np.uint32),
            factors=np.empty(starts[-1] + tuned.cut_literals * cuts, np.int32),
            needs=np.ones(clauses + len(needs) + cuts, np.int64),
            clauses=clauses,
            quotas=len(needs),
            neighbours=self._neighbours(),
        )
        np.concatenate(members, out=program.members[: starts[-1]])
        program.factors[: starts[0]], program.factors[starts[0] : starts[-1]] = 1, -1
        program.needs[clauses : clauses + len(needs)] = needs
        return program

    def _quotas(self) -> list[Quota]:
        """Those that count attributes. A limit on the cost is in `Bounds.too_dear`."""
        quotas = [quota for quota in self._bounds.filters.downward.quotas if max(quota.weights) == 1]
        if self._bounds.filters.max_size < self._forced.bit_count() + len(self._attributes):
            width = max(self._forced.bit_length(), int(self._attributes.max(initial=0)) + 1)
            quotas.append(Quota((1,) * width, self._bounds.filters.max_size))
        return quotas

    def _neighbours(self) -> Family:
        firsts, attributes = self._clauses.starts[:-1][self._sizes == 2], len(self._attributes)
        if len(firsts) < 3 or attributes > tuned.clique_attributes:
            return sets.empty(1)
        ends = self._clauses.members[np.stack([firsts, firsts + 1])]
        neighbours = np.zeros((attributes, sets.words_for(attributes)), np.uint64)
        np.bitwise_or.at(neighbours, (ends, ends[::-1] >> 6), np.uint64(1) << (ends[::-1] & 63))
        return neighbours


def _totals() -> Int64s:
    totals = np.zeros(fields.SPENT + 1, np.int64)
    totals[UPPER] = np.iinfo(np.int64).max
    return totals


def _tree(program: Program) -> Tree:
    attributes = len(program.costs)
    levels, rows = min(attributes + 1, tuned.branching_levels), 3 * min(attributes, 2 * program.clauses) + 100
    stride, fractions = (attributes + LANES) & -LANES, min(attributes, tuned.cut_fractions)
    words = max(2 * sets.words_for(fractions + 1), program.neighbours.shape[1])
    tree = Tree(
        levels=np.zeros((levels, fields.BRANCH + 1), np.int64),
        cells=_aligned(max(stride, min(levels * rows * stride, tuned.tableau_cells))),
        basic=np.empty((levels, rows), np.int32),
        nonbasic=np.empty((levels, attributes + 1), np.int32),
        lengths=np.empty(rows),
        open=np.arange(program.clauses, dtype=np.uint32),
        surplus=np.empty(program.clauses),
        fixed=np.empty(attributes, np.uint32),
        states=np.full(attributes, fields.FREE, np.uint8),
        reals=np.zeros((fields.UNCUT + 1, attributes + 1)),
        counts=np.zeros((fields.SOURCE + 1, attributes + 1), np.int64),
        parities=np.empty((fractions + 2, words), np.uint64),
        best=np.zeros(attributes, np.bool_),
        totals=_totals(),
    )
    root = tree.levels[0]
    root[fields.ROUNDS] = fields.NEW
    root[fields.OPEN], root[fields.CONSTRAINTS] = program.clauses, program.clauses + program.quotas
    return tree


def _aligned(count: int) -> Floats:
    """So that no vector straddles two lines of the cache."""
    floats = np.empty(count + LANES)
    return floats[-floats.ctypes.data // floats.itemsize % LANES :][:count]
