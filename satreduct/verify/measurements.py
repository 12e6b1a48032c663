"""Exact comparisons of numbers at the speed of floats: a float decides unless it is too close to call."""

from bisect import bisect_right
from decimal import ROUND_FLOOR, Context, Decimal
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from satreduct.base.clock import Clock
from satreduct.base.sets import Integers
from satreduct.table.domain import Domain
from satreduct.table.meaning import as_decimal
from satreduct.verify.partitions import Indices, checked

Floats = NDArray[np.float64]

_WIDE = Context(prec=2000, rounding=ROUND_FLOOR)  # digits; exact for the sum of any two floats


def reach(domain: Domain, amount: Fraction, clock: Clock) -> tuple[Indices, Indices]:
    """For each code, the lowest and the highest whose numbers differ from its own by at most `amount`."""
    floats, codes = domain.floats[1:], np.arange(1, domain.count + 1)
    step = float(min(amount, Fraction(2**1023)))
    with np.errstate(over="ignore", invalid="ignore"):
        ends, slack = floats + step, (np.abs(floats) + step) * 2**-50 + 1e-300
        unsure = ~np.isfinite(ends + slack) | (amount > 2**1023)
        highest = np.where(unsure, codes, np.maximum(codes, np.searchsorted(floats, ends - slack, "left")))
        at_most = np.where(unsure, domain.count, np.searchsorted(floats, ends + slack, "right"))
    doubtful = np.flatnonzero(highest < at_most)
    numbers, exact = domain.numbers, as_decimal(amount)
    for at, low, high in checked(
        zip(doubtful.tolist(), highest[doubtful].tolist(), at_most[doubtful].tolist(), strict=True), clock
    ):
        highest[at] = bisect_right(numbers, _WIDE.add(Decimal(numbers[at]), exact), low, high, key=Decimal)
    lowest = np.searchsorted(highest, codes) + 1
    return np.insert(lowest, 0, 0), np.insert(highest, 0, 0)


def scaled(domain: Domain, codes: Integers, extent: Fraction, clock: Clock) -> Floats:
    """Each cell's distance above the lowest, as a share of `extent`, to about 12 places. A missing cell gives 0."""
    present = np.flatnonzero(np.bincount(codes)[1:]) + 1
    shares = np.zeros(domain.count + 1)
    floats = domain.floats[present]
    if 1e-290 < extent < 1e290 and np.abs(floats).max(initial=0) < 1000 * float(extent):
        shares[present] = (floats - floats[:1]) / float(extent)
    else:  # the floats would lose the differences
        numbers = [Fraction(domain.number(code)) for code in checked(present.tolist(), clock)]
        shares[present] = [float((number - numbers[0]) / extent) for number in checked(numbers, clock)]
    return shares[codes]
