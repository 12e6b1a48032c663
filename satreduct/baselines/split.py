"""The split that the binary-tree paper's two methods share (its property 4).

For a minimal discernibility set E and an attribute `a` outside its core,

    F(E) = (a and F(the clauses without a))  or  F(E with a removed from every clause, absorbed again)

so the reducts with `a` are on the left and those without it on the right. When only one-attribute clauses are left,
their union is a candidate. Every reduct is a candidate, but a candidate need not be minimal: `a` may turn out
needless once the attributes below it are chosen.
"""

from dataclasses import dataclass
from typing import NamedTuple

from satreduct.base.sets import Family, to_masks
from satreduct.base.tunables import tuned
from satreduct.errors import LimitError


@dataclass(frozen=True, eq=False)
class Outcome:
    """All reducts, and the two costs that the paper compares."""

    reducts: Family
    paths: int  # from the root to a leaf, one a candidate
    peak_storage: int  # the most candidates held at once


class Node(NamedTuple):
    """A minimal discernibility set, with its one-attribute clauses merged into `core`."""

    core: int
    clauses: list[int]


def roots(clauses: Family) -> list[Node]:
    """The root of the tree, or nothing if a clause is empty and so cannot be hit."""
    masks = to_masks(clauses)
    return [_node(0, masks)] if all(masks) else []


def split(node: Node, guided: bool) -> tuple[Node, Node]:
    bit = _most_frequent(node.clauses) if guided else min(clause & -clause for clause in node.clauses)
    without = [clause for clause in node.clauses if not clause & bit]
    shortened = [clause ^ bit for clause in node.clauses if clause & bit]
    # The node was absorbed, so now only a shortened clause can absorb, and only one that was not shortened.
    kept = without
    for short in shortened:
        kept = [clause for clause in kept if clause & short != short]
    return Node(node.core | bit, without), _node(node.core, shortened + kept)


def check_memory(octets: int, method: str) -> None:
    if octets > tuned.max_tree_bytes:
        raise LimitError(
            f"The {method} engine would hold over {tuned.max_tree_bytes >> 20:,} MB; use an engine that streams."
        )


def _node(core: int, clauses: list[int]) -> Node:
    core |= sum(clause for clause in clauses if clause.bit_count() == 1)
    return Node(core, [clause for clause in clauses if clause.bit_count() > 1])


def _most_frequent(clauses: list[int]) -> int:
    """The bit of the attribute in the most clauses (the paper's SIG), the lowest on a tie."""
    digits = [0] * len(clauses).bit_length()  # every attribute's count at once: one mask a binary digit
    for carry in clauses:
        place = 0
        while carry:
            digits[place], carry = digits[place] ^ carry, digits[place] & carry
            place += 1
    best = -1
    for digit in reversed(digits):
        best = best & digit or best
    return best & -best
