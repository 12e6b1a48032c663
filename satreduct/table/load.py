"""The way in: a file, a frame, arrays or sets become a `Loaded`.

    bytes -> formats -> Grid of spellings -> coding (roles, values) -> Table -> binning -> Table

Arrow, chardet and Calamine are imported on need, since a small job's time goes mostly to imports.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from satreduct.base.names import quoted
from satreduct.errors import InputError, LimitError, Option
from satreduct.table.coding import code
from satreduct.table.formats import families, read_file
from satreduct.table.formats.arrange import arranged
from satreduct.table.grid import Grid, tidy
from satreduct.table.loaded import Loaded, PandasSource
from satreduct.table.model import MISSING, Table
from satreduct.table.options import ReadOptions
lazy from satreduct.table.formats.frames import read_arrays, read_frame
lazy from satreduct.table.recoding import recoded

__all__ = ["Loaded", "ReadOptions", "encoded", "from_arrays", "from_sets", "load"]

_DEFAULTS = ReadOptions()
_OF_FILES = ("header", "delimiter", "encoding", "skip_rows", "sheet")


def load(source: Any, options: ReadOptions = _DEFAULTS, y: Any = None) -> Loaded:
    """Read a path, "-" for standard input, or a pandas, Polars or Arrow frame; or an array or frame with its `y`."""
    if _is_path(source):
        if y is not None:
            raise InputError("y goes with a frame or an array; for a file, pass ", Option("decision"), ".")
        with _within_memory():
            content = read_file(source, options)
            return code(arranged(content, options), options) if isinstance(content, Grid) else content
    if y is not None or _is_array(source):
        return from_arrays(source, y, None, options)

    _refuse_file_options(options)
    with _within_memory():
        return _coded(read_frame(source), source, options)


def from_arrays(X: Any, y: Any, names: Sequence[str] | None = None, options: ReadOptions = _DEFAULTS) -> Loaded:
    """`X` has a row for each table row; `y` has a decision, or a row of several, for each."""
    _refuse_file_options(options)
    if isinstance(y, str):
        raise InputError("y holds a decision for each row; to name a column, pass ", Option("decision", y), ".")
    if isinstance(names, str) or not isinstance(names, Iterable | None):
        raise InputError("names takes a list with one name for each column.")
    if options.keys:
        y = None
    elif y is not None:
        options.refuse(["decision", "labels", "transpose"], "does not go with y, which holds the rows' decisions")
        _refuse_another_row_order(X, y)
    elif options.labels is None and not options.decision:
        raise InputError("y is needed unless the criterion is keys or ", Option("decision"), " names a column.")
    with _within_memory():
        loaded = _coded(read_arrays(X, y, names), X, options)
    if y is not None:
        _refuse_y_among_conditions(loaded, y)
    return loaded


def from_sets(sets: Iterable[Iterable[str | int]]) -> Loaded:
    with _within_memory():
        return families.from_sets(sets)


def encoded(table: Table, source: Any, options: ReadOptions = _DEFAULTS, *, by_position: bool = False) -> Table:
    """The rows of a file, a frame or an array in the codes and bins of `table`, whose domains it shares.

    A value that a domain lacks gets its code `unseen`. The decisions are `MISSING` unless the source has them by name.
    Columns are found by name, unless the source is an array or `by_position` is set.

    >>> table = from_arrays([["red", 10], ["blue", 30]], ["n", "y"]).data
    >>> encoded(table, [["blue", 10.0], ["green", None]]).codes.T.tolist()
    [[2, 1], [3, 0]]
    """
    options = replace(options, labels=None)
    with _within_memory():
        if _is_path(source):
            grid = read_file(source, options)
        else:
            grid = read_arrays(source, None, None) if _is_array(source) else read_frame(source)
        if not isinstance(grid, Grid):
            raise InputError("The new rows must be a table, and not a family of sets.")
        return recoded(table, arranged(grid, options), options, by_position or _is_array(source))


def _is_path(source: Any) -> bool:
    return isinstance(source, str | PathLike)


def _is_array(source: Any) -> bool:
    return isinstance(source, np.ndarray | list | tuple) or hasattr(source, "toarray")


def _refuse_file_options(options: ReadOptions) -> None:
    options.refuse(["sets"], "reads a file; give sets that are in memory to from_sets")
    options.refuse(_OF_FILES, "applies to files, and not to a frame or an array")


def _coded(grid: Grid, source: Any, options: ReadOptions) -> Loaded:
    loaded = code(arranged(grid, options), options)
    if not hasattr(source, "iloc") or options.transpose:
        return loaded
    positions = {name: at for at, name in enumerate(grid.names[: source.shape[1]])}
    return replace(loaded, pandas_source=PandasSource(source.copy(deep=False), positions))


def _refuse_another_row_order(X: Any, y: Any) -> None:
    """pandas would pair such rows by label and scikit-learn by position, so neither is safe to assume."""
    if not (hasattr(X, "iloc") and hasattr(y, "iloc")) or len(X) != len(y):
        return
    if not X.index.equals(y.index) and set(X.index) == set(y.index):
        raise InputError(
            "X and y have the same row labels in different orders; "
            "pass y.loc[X.index], or y.to_numpy() to pair them by position."
        )


def _refuse_y_among_conditions(loaded: Loaded, y: Any) -> None:
    """`load(frame, frame["class"])` would find the class to be a reduct."""
    table = loaded.unbinned
    assert table is not None
    labels = y.columns if hasattr(y, "columns") else [getattr(y, "name", None)]
    for label, (_, _, decisions) in zip(labels, table.decision_parts(table.decisions), strict=False):
        if isinstance(label, str) and (name := tidy(label)) in table.names:
            column = table.codes[table.names.index(name)]
            pairs = np.unique(np.stack([column, decisions])[:, decisions != MISSING], axis=1)
            if len(set(pairs[0])) == len(set(pairs[1])) == pairs.shape[1]:  # each value goes with one of the other
                raise InputError(f"Column {quoted(name)} of X is y itself; leave it out of X.")


@contextmanager
def _within_memory() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise LimitError("The input does not fit in memory; read a sample of the rows, or fewer columns.") from None
