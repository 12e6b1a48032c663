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


class Lemma(NamedTuple):
    """No minimal transversal holds all these attributes, except those that were reported."""

    mask: int
    idle: int | None = None  # an attribute of the mask that meets no reduct alone, if that ended the branch
    transversal: bool = False


class _View:
    """The reducts that matter below some node, as bits."""

    def __init__(self, reducts: Family, attributes: int) -> None:
        self.reducts, self._attributes = reducts, attributes
        self.holding = to_masks(transposed(reducts, attributes))
        self.all = (1 << len(reducts)) - 1
        self.lacking = [self.all ^ column for column in self.holding]

    def shortest(self, unmet: int, allowed: int) -> int:
        """The allowed attributes of the unmet reduct that has fewest of them."""
        digits = [0] * allowed.bit_count().bit_length()  # every reduct's count at once: one integer a binary digit
        for attribute in members(allowed):
            carry, place = self.holding[attribute] & unmet, 0
            while carry:
                digits[place], carry = digits[place] ^ carry, digits[place] & carry
                place += 1
        for digit in reversed(digits):
            unmet = unmet ^ unmet & digit or unmet
        return to_masks(self.reducts[[unmet.bit_length() - 1]])[0] & allowed

    def among(self, bits: int) -> Family:
        flags = unpack(from_masks([bits], words_for(len(self.reducts))), len(self.reducts))[0]
        return np.compress(flags, self.reducts, axis=0)

    def narrowed(self, kept: int) -> _View:
        return _View(self.among(kept), self._attributes)


class _Node(NamedTuple):
    taken: tuple[int, ...]
    mask: int
    allowed: int
    view: _View
    unmet: int
    alone: list[int]  # for each taken attribute, the reducts that no other of them meets
    few: list[int] | None  # the parent's unmet reducts themselves, once they are few


def lemmas(reducts: Family, attributes: int, clock: Clock) -> Iterator[Lemma]:
    """Children come before their parent, so the last is the empty one."""
    view = _View(reducts, attributes)
    stack: list[_Node | Lemma] = [_Node((), 0, union(reducts), view, view.all, [], None)]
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
    """What comes early is barred from the rest: first the branches that end at once, then those that meet most."""
    taken, mask, allowed, view, unmet, alone, few = node
    if few is not None:
        few = [reduct for reduct in few if not reduct & mask]
    elif unmet.bit_count() <= tuned.few_unmet_reducts:
        few = to_masks(view.among(unmet))
    if few is None:
        options = view.shortest(unmet, allowed)
    else:
        choices = [reduct & allowed for reduct in few]
        options = min(choices, key=int.bit_count)
        if options.bit_count() == 1:
            return _forced(node, sum({choice for choice in choices if choice.bit_count() == 1}), few)

    branches: list[_Node | Lemma] = []
    going = []
    for attribute in members(options):
        lacking = view.lacking[attribute]
        still_alone = [reducts & lacking for reducts in alone]
        if all(still_alone):
            left = unmet & lacking
            going.append((left.bit_count(), attribute, left, [*still_alone, unmet ^ left]))
        else:
            branches.append(Lemma(mask | 1 << attribute, idle=taken[still_alone.index(0)]))
            allowed ^= 1 << attribute
    for _, attribute, left, still_alone in sorted(going):
        allowed ^= 1 << attribute
        branches.append(_Node((*taken, attribute), mask | 1 << attribute, allowed, view, left, still_alone, few))
    return branches


def _forced(node: _Node, forced: int, few: list[int]) -> list[_Node | Lemma]:
    """Takes at once each attribute that is the last chance of some reduct. Most nodes are of this kind."""
    taken, mask, allowed, view, unmet, alone, _ = node
    added = list(members(forced))
    passed: list[_Node | Lemma] = []
    once = twice = 0
    for attribute in added:
        mask |= 1 << attribute
        passed.append(Lemma(mask))
        twice |= once & view.holding[attribute]
        once |= view.holding[attribute]
    lacking = view.all ^ once
    still_alone = [reducts & lacking for reducts in alone]
    if all(still_alone):
        single = unmet & (once ^ twice)
        still_alone += [single & view.holding[attribute] for attribute in added]
        passed[-1] = _Node((*taken, *added), mask, allowed ^ forced, view, unmet & lacking, still_alone, few)
    else:
        passed[-1] = Lemma(mask, idle=taken[still_alone.index(0)])
    return passed[::-1]


def _narrowed(node: _Node) -> _Node:
    if node.few is not None or len(node.view.reducts) <= tuned.narrow_view_reducts:
        return node
    kept = node.unmet
    for reducts in node.alone:
        kept |= reducts
    if 4 * kept.bit_count() > len(node.view.reducts):
        return node
    view = node.view.narrowed(kept)
    unmet = view.all
    for attribute in node.taken:
        unmet &= view.lacking[attribute]
    return node._replace(view=view, unmet=unmet, alone=[view.holding[attribute] for attribute in node.taken])
