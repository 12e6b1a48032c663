"""How parameters name the columns of `X`: by label or 0-based position, where `Problem` wants its own tidy names."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from satreduct.errors import InputError
from satreduct.table.grid import Heading, tidy


class Columns:
    """An integer is a position, unless the frame has integers for labels."""

    def __init__(self, X: Any, feature_names: Sequence[str]) -> None:
        self.names = [Heading.in_header(tidy(str(name)), number).name for number, name in enumerate(feature_names, 1)]
        labels = list(X.columns) if hasattr(X, "iloc") else feature_names
        self._known: dict[Any, str] = dict(zip(feature_names, self.names, strict=True))
        if not any(isinstance(label, Integral) for label in labels):
            self._known |= dict(enumerate(self.names))
        self._known |= dict(zip(labels, self.names, strict=True))

    def name(self, parameter: str, key: Any, decision: str | None = None) -> str:
        """With `decision`, "y" names that, unless a column is called so."""
        if isinstance(key, bool | np.bool_ | list | dict | set):
            raise InputError(f"{parameter} takes names or positions of columns, not {key!r}.")
        if key in self._known:
            return self._known[key]
        if decision and key in ("y", decision):
            return decision
        raise InputError(f"{parameter} names {key!r}, which is no column of X.")

    def listed(self, parameter: str, keys: Any, decision: str | None = None) -> list[str]:
        if keys is None:
            return []
        several = isinstance(keys, Iterable) and not isinstance(keys, str)
        return [self.name(parameter, key, decision) for key in (keys if several else [keys])]

    def mapped(self, parameter: str, given: Any, decision: str | None = None) -> Any:
        """A mapping with our names for its keys. Anything else stays as it is."""
        if not hasattr(given, "items"):
            return given
        return {self.name(parameter, key, decision): value for key, value in given.items()}

    def costs(self, costs: Any) -> dict[str, Any]:
        if costs is None or hasattr(costs, "items"):
            return dict(self.mapped("costs", costs) or {})
        if np.shape(costs) != (len(self.names),):
            raise InputError(f"costs must be a mapping, or hold one cost for each of the {len(self.names)} columns.")
        return dict(zip(self.names, costs, strict=True))
