"""Random walks of a whole population down the hitting-set tree: Rubinstein's stochastic enumeration, with a guide.

A walk keeps so many nodes of each level. It draws the next level from all their children, and a child's weight is its
parent's divided by its chance. The weights of the reducts that it meets then add up to an unbiased estimate of their
number, whatever the chances were.

The estimate varies least where a child's chance follows its weight times the size of its subtree. Subtrees of one level
differ by many powers of ten, so a guide predicts their size from a few facts about the parent. It is fitted to a trial
walk, from the last level up: the size below a node is what it finishes, and its children times their predicted size.
"""

from math import log
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from satreduct import kernels
from satreduct.base import sets, threads
from satreduct.base.clock import Clock
from satreduct.base.sets import Family, Integers
from satreduct.base.tunables import tuned
from satreduct.hitting.engine import Cubes, Filters
from satreduct.hitting.weighted import Floats, Weighted, log_sum, select
from satreduct.kernels.arguments import LANES
from satreduct.kernels.descent_arguments import (
    ALLOWED,
    CHILDREN,
    FACTS,
    FINISHERS,
    FORCED,
    REDUCT,
    Incidence,
    Lists,
    Nodes,
)

UNGUIDED = 0.25  # nodes drawn by their weights alone, for each that is drawn by the guide
RIDGE = 4.0  # nodes' worth of belief that a fact says nothing


class Level(NamedTuple):
    """The nodes that a walk kept, with all numbers as logarithms."""

    cubes: Cubes
    weights: Floats
    parents: Integers  # among the fertile nodes of the level above
    finished: Floats  # reducts
    fertile: Integers  # the nodes that have children
    children: Floats  # of each of those
    traits: Floats  # likewise, for the guide


class Model(NamedTuple):
    """The logarithm of the mean size of a node's children's subtrees, within the range that was seen."""

    slopes: Floats
    intercept: float
    least: float
    most: float

    def __call__(self, traits: Floats) -> Floats:
        return (np.einsum("ij,j", traits, self.slopes) + self.intercept).clip(self.least, self.most)


class Tree:
    def __init__(self, clauses: Family, root: Cubes, filters: Filters, clock: Clock, jobs: int) -> None:
        """The clauses need be neither distinct nor minimal."""
        self.filters, self.clock, self.jobs, self.work = filters, clock, jobs, 0
        self.words = clauses.shape[1]
        order = np.argsort(sets.sizes(clauses).astype(np.min_scalar_type(64 * self.words)), kind="stable")
        self.clauses = clauses.take(np.pad(order, (0, -len(order) % (64 * LANES)), "edge"), axis=0)
        clock.check()
        searched = sets.union(clauses)
        columns = sets.transposed(self.clauses, searched.bit_length())
        degrees = sets.sizes(columns)
        commonest = np.argsort(-degrees, kind="stable")[: searched.bit_count()].astype(np.int64)
        self._graph = Incidence(self.clauses, columns, sets.from_masks([searched], self.words), commonest)
        self._root = np.concatenate([root, root], axis=1)
        self._guide: list[Model | None] = []
        self._node_work = columns.shape[1] + len(columns)  # lately

    @property
    def least_population(self) -> int:
        """A smaller one would hardly make a walk quicker."""
        return tuned.walk_level_work // (self._node_work + tuned.walk_pick_work)

    def walk(self, population: int, random: Generator, trail: list[Level] | None = None) -> Weighted:
        """The reducts that one walk meets. Its levels are added to the `trail`."""
        nodes, picks, weights = self._root, np.array([[0, -1, random.integers(1 << 62)]], np.int64), np.zeros(1)
        found: list[Weighted] = []
        while len(picks):
            nodes, facts = self._descend(nodes, picks)
            slack = self._apply_filters(nodes, facts)
            finishing, fertile = np.flatnonzero(facts[:, FINISHERS]), np.flatnonzero(facts[:, CHILDREN])
            finished = np.log(facts[:, FINISHERS], where=facts[:, FINISHERS] > 0, out=np.full(len(facts), -np.inf))
            traits = np.hstack([np.log1p(facts[fertile]), facts[fertile, CHILDREN + 1 :], slack[fertile]])
            children, depth = facts[fertile, CHILDREN], len(found)
            found.append(Weighted(nodes[finishing, REDUCT], (weights + finished)[finishing]))
            if trail is not None:
                trail.append(Level(nodes[:, :2], weights, picks[:, 0], finished, fertile, np.log(children), traits))
            if not len(fertile):
                break
            nodes, weights = nodes[fertile], weights[fertile]
            parents, numbers, chances = select(
                self._scores(depth, weights, children, traits), children, population, random
            )
            picks = np.stack([parents, numbers, random.integers(1 << 62, size=len(parents))], axis=1).astype(np.int64)
            weights = weights[parents] - chances
        return Weighted.joined(found, self.words)

    def _scores(self, depth: int, weights: Floats, children: Floats, traits: Floats) -> Floats:
        """Of each node's children. Part of the population ignores the guide, which bounds the harm of a poor one."""
        model = self._guide[min(depth, len(self._guide) - 1)] if self._guide else None
        if model is None:
            return weights
        guided, plain = (one - log_sum(one + np.log(children)) for one in (weights + model(traits), weights))
        return np.logaddexp(guided, plain + log(UNGUIDED))

    def learn(self, trail: list[Level]) -> None:
        """Fit the guide to a walk."""
        sizes, guide = trail[-1].finished, []
        for level, below in zip(trail[-2::-1], trail[:0:-1], strict=True):
            self.clock.check()
            model = _fitted(level.traits[below.parents], sizes)
            sizes = level.finished.copy()
            if model:
                sizes[level.fertile] = np.logaddexp(sizes[level.fertile], level.children + model(level.traits))
            guide.append(model)
        self._guide = guide[::-1]

    def typical_cubes(self, trail: list[Level], reducts: int, count: int, random: Generator) -> Cubes:
        """Some cubes of the deepest level where each has about so many reducts below it, drawn by their weights."""
        level, below = trail[0], -np.inf
        for level in reversed(trail):
            below = np.logaddexp(below, log_sum(level.weights + level.finished))
            if below - log_sum(level.weights) >= log(reducts):
                break
        return level.cubes[select(level.weights, np.ones(len(level.weights)), count, random)[0]]

    def _descend(self, parents: Family, picks: Integers) -> Nodes:
        out = Nodes(np.empty((len(picks), 4, self.words), np.uint64), np.empty((len(picks), FACTS)))
        jobs = max(1, min(self.jobs, len(picks) * self._node_work // tuned.walk_shared_work))
        step = max(1, min(-(-len(picks) // jobs), tuned.task_work // self._node_work))

        def descend(at: int) -> int:
            self.clock.check()
            part = Nodes(out.sets[at : at + step], out.facts[at : at + step])
            return kernels.call("descents.descend", self._graph, parents, picks[at : at + step], self._room(), part)

        work = sum(threads.apply(descend, range(0, len(picks), step), self.jobs if jobs > 1 else 1))
        self._node_work = work // len(picks) + 1
        self.work += work + tuned.walk_level_work + tuned.walk_pick_work * len(picks)
        return out

    def _room(self) -> Lists:
        attributes, places = self._graph.columns.shape
        return Lists(
            chosen=np.empty(attributes, np.int64),
            places=np.empty((2, places + 1), np.int64),
            words=np.empty((2, places + 1), np.uint64),
            spare=np.empty((2, max(LANES, self.words)), np.uint64),
        )

    def _apply_filters(self, nodes: Family, facts: Floats) -> Floats:
        """Take away the reducts and children that the filters rule out. Returns each node's room under each quota."""
        quotas, size = self.filters.quotas, int(sets.sizes(nodes[:1, FORCED])[0])  # the same throughout a level
        if size + 2 > self.filters.max_size:
            facts[:, CHILDREN] = 0
        if quotas or size >= self.filters.max_size:
            facts[:, FINISHERS] *= Filters(self.filters.max_size, quotas=quotas).admits(nodes[:, REDUCT])
        slack = np.empty((len(nodes), len(quotas)))
        for room, quota in zip(slack.T, quotas, strict=True):
            weights = np.array(quota.weights, np.int64)
            taken, more = (sets.unpack(nodes[:, part], len(weights)) @ weights for part in (FORCED, ALLOWED))
            room[:] = quota.capacity - taken
            facts[:, CHILDREN] *= taken + np.minimum(more, 0) <= quota.capacity
        return slack


def _fitted(traits: Floats, sizes: Floats) -> Model | None:
    """Least squares on the logarithms, with a dead end just below the smallest size. The mean is then set right."""
    if (log_total := log_sum(sizes)) == -np.inf:
        return None
    spreads = traits.std(axis=0)
    spreads[spreads < 1e-6] = np.inf  # so that a constant gets no slope
    design = (traits - traits.mean(axis=0)) / spreads
    floored = np.maximum(sizes, sizes[sizes > -np.inf].min() - 1)
    normal = np.einsum("ij,ik", design, design) + RIDGE * np.eye(len(spreads))
    slopes = np.linalg.solve(normal, np.einsum("ij,i", design, floored)) / spreads
    predicted = np.einsum("ij,j", traits, slopes)
    intercept = log_sum(sizes - predicted) - log(len(sizes))
    return Model(slopes, intercept, predicted.min() + intercept, log_total)
