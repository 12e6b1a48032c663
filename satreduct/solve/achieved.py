"""The quality of an answer, for people to read."""

from dataclasses import dataclass
from typing import Self

from satreduct.discern.criteria import Criterion
lazy from satreduct.monotone.quality import Quality


@dataclass(frozen=True)
class Achieved:
    """Shares of the most that any attributes could reach, such as all the rows."""

    share: float
    full_share: float  # of all attributes
    achieves: str  # the criterion's words around a share

    @classmethod
    def of(cls, test: Quality, criterion: Criterion, quality: float) -> Self:
        shares = (quality / test.total, test.full / test.total) if test.total else (1.0, 1.0)
        return cls(*shares, criterion.achieves)

    def to_dict(self) -> dict[str, float | str]:
        return {"share": self.share, "all_attributes": self.full_share, "words": str(self)}

    def __str__(self) -> str:
        return f"{self.achieves.format(percent(self.share))}; all attributes {percent(self.full_share)}"


def percent(share: float) -> str:
    """With one decimal, or as many more as it takes not to pass for all."""
    shown = (f"{share:.{digits}%}" for digits in range(1, 10))
    return next((text for text in shown if not text.startswith("100")), "100%")
