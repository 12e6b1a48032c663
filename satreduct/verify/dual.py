"""The largest sets that contain no listed reduct, with a proof that there are no others.

Such a set leaves out a *minimal transversal* of the list: attributes that meet every listed reduct, none of them in
vain. The walk finds them depth first. At a node it has taken some attributes, picks a reduct that they do not meet,
and tries each of its attributes in turn, barring it from the branches that follow. A branch ends when all reducts are
met, or when a taken attribute is no longer the only one to meet some reduct, since then it can never be so again.

Leaving a node, the walk has shown that no transversal but those reported lies at or below it. That is its `Lemma`, and
the lemmas in order are a DRAT proof (see `proofs`). A table has far fewer minimal clauses than reducts, and the walk's
size follows the clauses, so the proof is short where a solver's is long.

Sets of reducts are bits of Python integers. Deep down few reducts still matter, and they are numbered afresh.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.sets import Family, from_masks, members, to_masks, transposed, union, unpack, words_for
from satreduct.base.tunables import tuned

_FEW_UNMET = 32  # reducts; so few are compared one by one


class Lemma(NamedTuple):
    """No minimal transversal holds all these attributes, except those that were reported."""

    mask: int
    idle: int | None = None  # an attribute of the mask that meets no reduct alone, if that ended the branch
    transversal: bool = False


class _View:
    """The reducts that matter below some node, as bits."""

    def __init__(self, reducts: Family, attributes: int) -> None:
        self.reducts, self._attributes = reducts, attributes
        self.masks = to_masks(reducts)
        self.holding = to_masks(transposed(reducts, attributes))
        self.all = (1 << len(reducts)) - 1
        self.lacking = [self.all ^ column for column in self.holding]

    def shortest(self, unmet: int, allowed: int) -> int:
        """The allowed attributes of the unmet reduct that has fewest of them."""
        if unmet.bit_count() <= _FEW_UNMET:
            return min([self.masks[at] & allowed for at in members(unmet)], key=int.bit_count)
        digits = [0] * allowed.bit_count().bit_length()  # every reduct's count at once: one integer a binary digit
        for attribute in members(allowed):
            carry, place = self.holding[attribute] & unmet, 0
            while carry:
                digits[place], carry = digits[place] ^ carry, digits[place] & carry
                place += 1
        for digit in reversed(digits):
            unmet = unmet ^ unmet & digit or unmet
        return self.masks[unmet.bit_length() - 1] & allowed

    def narrowed(self, kept: int) -> "_View":
        flags = unpack(from_masks([kept], words_for(len(self.masks))), len(self.masks))[0]
        return _View(np.compress(flags, self.reducts, axis=0), self._attributes)


class _Node(NamedTuple):
    taken: tuple[int, ...]
    mask: int
    allowed: int
    view: _View
    unmet: int
    alone: list[int]  # for each taken attribute, the reducts that no other of them meets


def lemmas(reducts: Family, attributes: int, clock: Clock) -> Iterator[Lemma]:
    """Children come before their parent, so the last is the empty one."""
    view = _View(reducts, attributes)
    stack: list[_Node | Lemma] = [_Node((), 0, union(reducts), view, view.all, [])]
    while stack:
        node = stack.pop()
        if isinstance(node, Lemma):
            yield node
        elif not node.unmet:
            yield Lemma(node.mask, transversal=True)
        else:
            clock.check()
            stack.append(Lemma(node.mask))
            stack += reversed(_branches(_narrowed(node)))


def _branches(node: _Node) -> list[_Node | Lemma]:
    """Those that end at once come first, so that their attributes are barred from all the others."""
    taken, mask, allowed, view, unmet, alone = node
    branches: list[_Node | Lemma] = []
    going = []
    for attribute in members(view.shortest(unmet, allowed)):
        lacking = view.lacking[attribute]
        still_alone = [reducts & lacking for reducts in alone]
        if 0 in still_alone:
            branches.append(Lemma(mask | 1 << attribute, idle=taken[still_alone.index(0)]))
            allowed ^= 1 << attribute
        else:
            going.append((attribute, unmet & lacking, still_alone))
    for attribute, left, still_alone in going:
        allowed ^= 1 << attribute
        still_alone.append(unmet ^ left)
        branches.append(_Node((*taken, attribute), mask | 1 << attribute, allowed, view, left, still_alone))
    return branches


def _narrowed(node: _Node) -> _Node:
    if len(node.view.masks) <= tuned.narrow_view_reducts:
        return node
    kept = node.unmet
    for reducts in node.alone:
        kept |= reducts
    if 4 * kept.bit_count() > len(node.view.masks):
        return node
    view = node.view.narrowed(kept)
    unmet = view.all
    for attribute in node.taken:
        unmet &= view.lacking[attribute]
    return node._replace(view=view, unmet=unmet, alone=[view.holding[attribute] for attribute in node.taken])
