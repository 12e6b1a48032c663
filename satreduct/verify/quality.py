"""The quality of a set of attributes, beside that of all attributes and the least that suffices."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from satreduct.base.frames import frame
from satreduct.table.meaning import ROUNDING

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, eq=False)
class Yardstick:
    """What the qualities of one table's sets are held against. Whole-number qualities are `int`s."""

    phrase: str  # says what a set does, with {} for its share
    unit: str  # of a quality
    whole: float  # the quality that would be 100%
    best: float  # that of all attributes
    epsilon: Fraction

    @cached_property
    def needed(self) -> float:
        if isinstance(self.best, int):
            return math.ceil((1 - self.epsilon) * self.best)
        return float(1 - self.epsilon) * self.best

    @cached_property
    def least(self) -> float:
        """The least sufficient quality. A real one may fall short of what is needed by its rounding."""
        return self.needed if isinstance(self.best, int) else self.needed - ROUNDING

    def share(self, quality: float) -> float:
        return quality / self.whole if self.whole else 1.0


class Quality(NamedTuple):
    """The quality of one set. It is true when it is enough."""

    value: float
    yardstick: Yardstick

    @property
    def share(self) -> float:
        return self.yardstick.share(self.value)

    @property
    def percent(self) -> str:
        return _wordings(self).percent

    def __bool__(self) -> bool:
        return self.value >= self.yardstick.least

    def __str__(self) -> str:
        return _wordings(self).sentence

    def __repr__(self) -> str:
        return f"<Quality: {self}>"

    def against_need(self) -> str:
        return _wordings(self).against_need

    def to_frame(self) -> "DataFrame":
        return frame([self.to_dict()])

    def to_dict(self) -> dict[str, Any]:
        stick = self.yardstick
        return {
            "unit": stick.unit,
            "quality": self.value,
            "share": self.share,
            "needed": stick.needed,
            "needed_share": stick.share(stick.needed),
            "all_attributes": stick.best,
            "all_attributes_share": stick.share(stick.best),
        }


class _Wordings(NamedTuple):
    percent: str
    sentence: str
    against_need: str


@lru_cache(maxsize=1 << 12)  # a long list words the same few qualities again and again
def _wordings(quality: Quality) -> _Wordings:
    stick = quality.yardstick
    own, needed, best = _percents([stick.share(value) for value in (quality.value, stick.needed, stick.best)])
    does = stick.phrase.format(own)
    return _Wordings(own, f"{does}; all attributes {best}", f"{does}; {needed} is needed, all attributes {best}")


def _percents(shares: list[float]) -> list[str]:
    """With one decimal, or as many as it takes to keep them apart from each other and from 0% and 100%."""
    for decimals in range(1, 11):
        spelled = [f"{share:.{decimals}%}" for share in [*shares, 0, 1]]
        if len(set(spelled)) >= len({round(share, 12) for share in [*shares, 0, 1]}):
            break
    return spelled[: len(shares)]
