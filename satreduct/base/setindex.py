"""A growing list of masks that says quickly whether one of them avoids a given set."""

from collections import defaultdict

from satreduct.base import sets


class SetIndex:
    """Each attribute has a column, with a bit for every mask that holds it."""

    def __init__(self) -> None:
        self.masks: list[int] = []
        self._columns: defaultdict[int, int] = defaultdict(int)
        self._used = 0

    def add(self, mask: int) -> None:
        place = 1 << len(self.masks)
        self.masks.append(mask)
        self._used |= mask
        for attribute in sets.members(mask):
            self._columns[attribute] |= place

    def avoiding(self, mask: int) -> int | None:
        """The first that holds no attribute of the mask, which may be a complement."""
        meeting = 0
        for attribute in sets.members(mask & self._used):
            meeting |= self._columns[attribute]
        first = (~meeting & meeting + 1).bit_length() - 1
        return self.masks[first] if first < len(self.masks) else None
