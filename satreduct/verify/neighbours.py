"""The neighbours of a row: the rows on other sides that a set of attributes does not tell from it.

In a pair (x, y), x is on the lower side. There are three ways to the pairs, and each question is answered by all:

- A small table keeps, for each attribute, a square of bits that says which rows it does not tell apart.
- Attributes that compare by equality sort the rows into blocks. If few pairs are left in those, all are compared.
- Otherwise two spans meet when two inequalities hold, and `ranges` finds the pairs for which all of them do.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.sets import Family, Flags, members, pack, unpack, words_for
from satreduct.base.tunables import tuned
from satreduct.verify.partitions import Indices, RowPairs, checked, rival_pairs, rivals
from satreduct.verify.ranges import Inequality, Leaf, leaves
from satreduct.verify.relations import Relation
from satreduct.verify.tiles import Listed, Packed, Tile


class Neighbours:
    def __init__(self, relation: Relation, sides: Indices) -> None:
        self._relation, self._rows, self._sides = relation, relation.rows, sides
        attributes, rows = self._rows.codes.shape
        self._batch = max(1, tuned.pair_batch_words // words_for(attributes))
        square_words = rows * words_for(rows)
        self._small = not relation.partitions and 0 < square_words * max(attributes, 256) <= tuned.held_square_words
        self._squares: dict[tuple[int | None, bool], Family] = {}

    def pairs(self, attributes: int, clock: Clock) -> Iterator[RowPairs]:
        """Every pair once."""
        for tile in self._tiles(attributes, clock):
            xs, ys = tile.pairs()
            for at in checked(range(0, len(xs), self._batch), clock):
                yield xs[at : at + self._batch], ys[at : at + self._batch]

    def count(self, attributes: int, clock: Clock) -> int:
        """How many pairs there are, when repeated rows count."""
        return sum(tile.weight(self._rows.repeats) for tile in self._tiles(attributes, clock))

    def between(self, attributes: int, xs: Flags, ys: Flags, clock: Clock) -> Iterator[RowPairs]:
        """Some pairs of these xs and these ys, and at least one if there is any."""
        if xs.any() and ys.any():
            yield from (tile.one_each() for tile in self._tiles(attributes, clock, xs, ys))

    def of_each_side(self, attributes: int, clock: Clock) -> Iterator[RowPairs]:
        """Each row with at least one neighbour from each side on which it has any. The row comes first."""
        for backwards in False, True:
            for tile in self._tiles(attributes, clock, backwards=backwards):
                yield from tile.one_of_each_side(self._sides)

    def that_others_tell(self, attributes: int, clock: Clock) -> Iterator[RowPairs]:
        """Some pairs, among them at least one that all attributes together do tell apart, if there is any."""
        everything = self._rows.everything
        for tile in self._tiles(attributes, clock) if attributes != everything else ():
            if isinstance(tile, Packed):
                still = self._narrowed(everything, tile._replace(bits=tile.bits & tile.under(everything, tile.xs)))
                tile = tile._replace(bits=tile.bits ^ still.bits)
            yield tile.one_each()

    def having_any(self, attributes: int, clock: Clock) -> Flags:
        """Which rows have a neighbour. The search for a row ends at its first."""
        lower, higher = np.zeros((2, len(self._rows)), np.bool_)
        for tile in self._tiles(attributes, clock, settled=lower):
            xs, ys = tile.involved()
            lower[xs] = higher[ys] = True
        if lower.any() and not self._small:
            for tile in self._tiles(attributes, clock, ~(lower | higher), lower, backwards=True, settled=higher):
                higher[tile.involved()[0]] = True
        return lower | higher

    def _tiles(
        self,
        attributes: int,
        clock: Clock,
        seekers: Flags | None = None,
        targets: Flags | None = None,
        *,
        backwards: bool = False,
        settled: Flags | None = None,
    ) -> Iterator[Tile]:
        """The pairs of a seeker and a target. Seekers are the xs or, `backwards`, the ys, and come first in a tile."""
        clock.check()
        if self._small:
            everyone = np.arange(len(self._rows))
            xs = everyone if seekers is None else everyone[seekers]
            under = partial(self._square, backwards, clock)
            bits = under(attributes, xs) if targets is None else under(attributes, xs) & pack(targets[None])
            yield self._exact(attributes, Packed(xs, everyone, bits, under))
            return
        blocks = self._rows.blocks(attributes & ~self._relation.loose, clock)
        seekers, targets = (np.ones(len(blocks), np.bool_) if rows is None else rows for rows in (seekers, targets))
        counts = rivals(blocks, self._sides)
        if self._relation.partitions or counts.sum() <= tuned.listed_pairs_a_row * len(blocks):
            for xs, ys in rival_pairs(blocks, self._sides, self._batch, clock):
                wanted = np.flatnonzero(seekers[ys] & targets[xs] if backwards else seekers[xs] & targets[ys])
                wanted = wanted[self._relation.alike(attributes & self._relation.loose, xs[wanted], ys[wanted])]
                yield Listed(ys[wanted], xs[wanted]) if backwards else Listed(xs[wanted], ys[wanted])
        else:
            xs, ys = np.flatnonzero(seekers & (counts > 0)), np.flatnonzero(targets & (counts > 0))
            yield from self._searched(attributes, blocks, xs, ys, backwards, settled, clock)

    def _searched(
        self,
        attributes: int,
        blocks: Indices,
        xs: Indices,
        ys: Indices,
        backwards: bool,
        settled: Flags | None,
        clock: Clock,
    ) -> Iterator[Tile]:
        blocks = blocks.astype(np.min_scalar_type(blocks.max()))
        same_block = Inequality(blocks, blocks)
        inequalities = [self._lower_side(), same_block, same_block.reversed()]
        inequalities += self._inequalities(attributes & self._relation.loose, clock)
        if backwards:
            inequalities = [inequality.reversed() for inequality in checked(inequalities, clock)]
        stated: dict[int, list[Inequality]] = {}

        def under(leaf_ys: Indices, others: int, some_xs: Indices) -> Family:
            if others not in stated:
                stated[others] = self._inequalities(others & ~attributes, clock)
            return Leaf(stated[others], leaf_ys, len(some_xs), clock).reached(some_xs)

        for visitors, leaf_ys in leaves(inequalities, xs, ys, settled, clock):
            leaf = Leaf(inequalities, leaf_ys, len(visitors), clock)
            for at in range(0, len(visitors), tuned.leaf_visitors):
                some = visitors[at : at + tuned.leaf_visitors]
                bits = leaf.reached(some)
                if (met := bits.any(axis=1)).any():
                    yield self._exact(attributes, Packed(some[met], leaf_ys, bits[met], partial(under, leaf_ys)))

    def _lower_side(self) -> Inequality:
        sides = self._sides.astype(np.min_scalar_type(self._sides.max() + 1))
        return Inequality(sides + 1, sides)

    def _inequalities(self, attributes: int, clock: Clock) -> list[Inequality]:
        """Two spans meet when neither starts after the other's end. What always holds is left out."""
        (x_low, x_high), (y_low, y_high) = self._relation.of_x, self._relation.of_y
        both = (
            inequality
            for at in checked(members(attributes), clock)
            for inequality in (Inequality(x_low[at], y_high[at]), Inequality(y_low[at], x_high[at]).reversed())
        )
        return [inequality for inequality in both if inequality.left.max() > inequality.right.min()]

    def _square(self, backwards: bool, clock: Clock, attributes: int, xs: Indices) -> Family:
        bits = self._square_of(None, backwards, clock).copy()
        for attribute in members(attributes):
            bits &= self._square_of(attribute, backwards, clock)
        return bits if len(xs) == len(bits) else bits[xs]

    def _square_of(self, attribute: int | None, backwards: bool, clock: Clock) -> Family:
        """The pairs that one attribute does not tell apart or, for None, those whose sides are in order."""
        if (attribute, backwards) not in self._squares:
            flags = np.ones((len(self._rows),) * 2, np.bool_)
            for left, right in [self._lower_side()] if attribute is None else self._inequalities(1 << attribute, clock):
                flags &= left <= right[:, None] if backwards else left[:, None] <= right
            self._squares[attribute, backwards] = pack(flags)
        return self._squares[attribute, backwards]

    def _exact(self, attributes: int, tile: Packed) -> Tile:
        """Where spans that meet are not enough: the pairs that are alike."""
        if self._relation.gives_clauses:
            return tile
        if 32 * int(np.bitwise_count(tile.bits).sum()) > len(tile.xs) * len(tile.ys):
            return self._narrowed(attributes, tile)
        xs, ys = tile.pairs()
        near = self._relation.near(attributes, xs, ys)
        return Listed(xs[near], ys[near])

    def _narrowed(self, attributes: int, tile: Packed) -> Packed:
        if self._relation.gives_clauses:
            return tile
        flags = unpack(tile.bits, len(tile.ys))
        return tile._replace(bits=pack(self._relation.near_among(attributes, tile.xs, tile.ys, flags)))
