"""Tests candidate sets under a radius, and turns the pairs that they fail on into clauses.

A set's squared distances over some pairs are a product of its flags and their terms, so many candidates are tested in
one product of matrices. A candidate that fails on a pair is grown by the pair's smallest terms for as long as it still
fails; what it then lacks is a clause.

Few pairs matter. Take a pair's attributes that do not tell it apart alone: if all of them together fail on a closer
pair, then so does every set that fails on this one. A small table's pairs are sifted that way at the start. A large
table's are found as candidates fail on them, until searching has cost as much as sifting them all would.
"""

import math

import numpy as np

from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family, Flags, Integers
from satreduct.base.tunables import tuned
from satreduct.discern.neighbours import Neighbours
from satreduct.discern.refute import Budgeted
from satreduct.discern.relations import Distances, Floats
from satreduct.discern.rows import Rows


class RadiusRefuter(Budgeted):
    def __init__(self, rows: Rows, clock: Clock, budget: float = math.inf, jobs: int = 1) -> None:
        super().__init__(clock, budget)
        assert isinstance(rows.relation, Distances)
        self.rows, self.relation, self._neighbours = rows, rows.relation, Neighbours(rows, clock, jobs)
        self._inside, self._outside = self.relation.limits(np.float32)
        self._hold(np.zeros((2, 0), np.int64))
        self._complete = False  # whether a set that tells the held pairs apart tells all that it must
        self._sifting_work: float = 0 if rows.is_small else rows.rival_count * (len(rows.codes) + 8) * 20

    def suffices(self, mask: int) -> bool:
        return bool(self._verdicts(sets.from_masks([mask], sets.words_for(len(self.rows.codes))), 1)[0][0])

    def test(self, candidates: Family, enough: float = math.inf) -> tuple[Flags, Family]:
        """Which candidates are sufficient, and clauses of which each of the others misses one, until `enough` pass."""
        sufficient, failed, terms = self._verdicts(candidates, enough)
        return sufficient, self._clauses(candidates[failed], terms[failed])

    def decisive_pairs(self, most_work: int) -> Integers | None:
        """Left and right rows such that a set suffices if it tells them apart, unless they cost too much to find."""
        if not self._complete and self._sifting_work <= most_work:
            self._sift_all()
        return self._pairs if self._complete else None

    def greedy(self, usable: int, costs: tuple[int, ...]) -> int:
        """Adds the attribute that makes up most, for its cost, of what the held pairs lack, while that helps."""
        chosen, prices = 0, np.array(costs, float).clip(min=0.5)
        while (others := list(sets.members(usable & ~chosen))) and not self.suffices(chosen):
            self.spend(50_000 + self._terms.size)
            lacking = self._outside - self._terms[:, list(sets.members(chosen))].sum(axis=1)
            gains = np.minimum(self._terms[lacking > 0], lacking[lacking > 0, None]).sum(axis=0) / prices
            if not gains[others].any():
                break
            chosen |= 1 << others[gains[others].argmax()]
        return chosen

    def _verdicts(self, candidates: Family, enough: float) -> tuple[Flags, Flags, Floats]:
        """Which are sufficient, which are not, and for each of the latter the terms of a pair that it fails on."""
        self._begin(enough)
        terms = np.zeros((len(candidates), len(self.rows.codes)), np.float32)
        (sufficient, failed), waiting = np.zeros((2, len(candidates)), np.bool_), np.arange(len(candidates))
        while len(waiting) and not self._has_enough:
            if not self._complete and self._neighbours.work >= self._sifting_work:
                self._sift_all()
            pairs = self._failed_pairs(candidates[waiting])
            refuted, waiting = waiting[pairs >= 0], waiting[pairs < 0]
            failed[refuted], terms[refuted] = True, self._terms[pairs[pairs >= 0]]
            if self._complete:
                sufficient[waiting] = True
                break
            while len(waiting) and not self._find_pairs(sets.to_masks(candidates[waiting[:1]])[0]):
                sufficient[waiting[0]], waiting = True, waiting[1:]
                self._lacking -= 1
                if self._has_enough or self._neighbours.work >= self._sifting_work:
                    break
        return sufficient, failed, terms

    def _failed_pairs(self, candidates: Family) -> Integers:
        """For each candidate, the held pair that is closest on it if that is within the radius, and else -1."""
        closest = np.full(len(candidates), -1)
        step = tuned.summed_cells // max(len(self._terms), len(self.rows.codes)) + 1
        for at in range(0, len(candidates) * bool(len(self._terms)), step):
            some = candidates[at : at + step]
            self.spend(15_000 + len(some) * len(self._terms) * (len(self.rows.codes) + 16) // 32)
            sums = sets.unpack(some, len(self.rows.codes)).astype(np.float32) @ self._terms.T
            nearest = sums.argmin(axis=1)
            least = sums[np.arange(len(some)), nearest]
            nearest[least > self._inside] = -1
            for doubtful in np.flatnonzero((least > self._inside) & (least <= self._outside)).tolist():
                self.spend(200_000)
                near = np.flatnonzero(sums[doubtful] <= self._outside)
                mask = sets.to_masks(some[doubtful : doubtful + 1])[0]
                left, right = self._pairs[:, near]
                nearest[doubtful] = near[self.relation.alike(left, right, mask)].max(initial=-1)
            closest[at : at + step] = nearest
        return closest

    def _clauses(self, candidates: Family, terms: Floats) -> Family:
        self.spend(50_000 + 30 * terms.size)
        chosen = sets.unpack(candidates, len(self.rows.codes))
        order = np.argsort(np.where(chosen, -1, terms), axis=1)
        beyond = np.take_along_axis(terms, order, axis=1).cumsum(axis=1) > self._inside
        lacking = np.empty_like(chosen)
        np.put_along_axis(lacking, order, beyond, axis=1)
        return sets.pack(lacking & ~chosen & (terms > 0))

    def _find_pairs(self, mask: int) -> bool:
        """Hold some pairs of the table that the set fails on. Are there any?"""
        neighbours, counted = self._neighbours, self._neighbours.work
        for left, right in neighbours.witnesses(self.rows.split(self.rows.everyone, mask, self.clock), mask):
            self.spend(neighbours.work - counted)
            counted = neighbours.work
            if len(left):
                found = self._closest_first(np.stack([left, right]))[0][:, : tuned.clauses_a_failure]
                self._hold(np.concatenate([found, self._pairs], axis=1)[:, : self._most_held])
                return True
        return False

    def _sift_all(self) -> None:
        """Each batch is sifted while that removes much, and what is left of them all more thoroughly."""
        kept = self._pairs
        for left, right in self.rows.pairs(self.rows.everyone, self._most_held):
            kept = np.concatenate([kept, np.stack([left, right])[:, self.rows.needed(left, right)]], axis=1)
            kept = self._sifted(kept, tuned.sifted_share)
            if kept.shape[1] > self._most_held and (kept := self._sifted(kept)).shape[1] > self._most_held:
                self._sifting_work = math.inf
                return
        self._hold(self._sifted(kept))
        self._complete = True

    def _sifted(self, pairs: Integers, least_share: float = 0) -> Integers:
        """Less those that a closer pair answers for. It ends with a round that removes under that share of the rest."""
        pairs, terms = self._closest_first(pairs)
        weak, kept, step = (terms <= self._outside).astype(np.float32), list[Integers](), 16
        rest = np.arange(len(terms))
        self.spend(50 * terms.size)
        while len(rest) and len(kept) < tuned.sifting_rounds:
            self.spend(50_000 + weak.size * (4 + step // 64))
            kept.append(rest[:step])
            unanswered = step + np.flatnonzero(_least_sums(terms[rest[:step]], weak[step:]) > self._inside)
            is_slowing = len(unanswered) > (1 - least_share) * len(rest)
            rest, weak, step = rest[unanswered], weak.take(unanswered, axis=0), min(2 * step, 256)
            if is_slowing:
                break
        return pairs[:, np.concatenate([*kept, rest])]

    def _closest_first(self, pairs: Integers) -> tuple[Integers, Floats]:
        """With their terms."""
        terms = self.relation.terms(*pairs).astype(np.float32)
        order = np.argsort(terms.clip(max=self._outside).sum(axis=1), kind="stable")
        return pairs[:, order], terms[order]

    @property
    def _most_held(self) -> int:
        return tuned.pair_cells // len(self.rows.codes) + 1

    def _hold(self, pairs: Integers) -> None:
        self._pairs, self._terms = pairs, self.relation.terms(*pairs).astype(np.float32)


def _least_sums(terms: Floats, flags: Floats) -> Floats:
    """For each set of flags, its sum on the closest pair."""
    least, step = np.empty(len(flags), np.float32), tuned.summed_cells // len(terms) + 1
    for at in range(0, len(flags), step):
        (terms @ flags[at : at + step].T).min(axis=0, out=least[at : at + step])
    return least
