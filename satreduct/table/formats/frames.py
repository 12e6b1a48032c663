"""Tables that are already typed: pandas, Polars and Arrow frames, Parquet files and arrays.

Each distinct value is spelled out exactly, so that one set of rules reads files and frames alike. Numbers are
spelled only on demand.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy import pyarrow as pa
lazy from pyarrow import parquet, types

from satreduct.base.names import quoted
from satreduct.base.sets import Integers
from satreduct.errors import InputError
from satreduct.table import limits
from satreduct.table.formats.body import arrow_indices
from satreduct.table.grid import Column, Grid, Heading, Kind, Spelled, default_names, narrowed, tidy
from satreduct.table.source import reason


class Typed(NamedTuple):
    column: Column
    kind: Kind
    order: tuple[str, ...] = ()  # of an ordered categorical, ascending


_NULL_TYPES = {"NoneType", "NAType", "NaTType", "MaskedConstant"}


def read_frame(frame: Any) -> Grid:
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        return _read_pandas(frame)
    if not hasattr(frame, "__arrow_c_stream__"):
        raise InputError(f"A {type(frame).__name__} cannot be loaded; give a path, or a pandas, Polars or Arrow frame.")

    try:
        table = pa.table(frame)
    except (pa.ArrowInvalid, pa.ArrowTypeError) as error:
        raise InputError(f"The frame is not a table of columns: {reason(error)}.") from None
    return _from_arrow("frame", table)


def _read_pandas(frame: Any) -> Grid:
    """Not through Arrow, which refuses a column of mixed types and makes a column of the index."""
    limits.check_shape(*frame.shape)
    if frame.shape[1] > len(frame) and len(dtypes := set(frame.dtypes)) == 1 and _is_numeric(dtypes.pop()):
        # A series for each column of a wide frame costs more than its cells.
        columns = list(map(_from_numpy, frame.to_numpy().T))
    else:
        columns = [_from_pandas(series) for _, series in frame.items()]
    index = frame.index
    default = index.dtype.kind == "i" and index.name is None and np.array_equal(index, np.arange(len(index)))
    return replace(_grid("frame", frame.columns, columns), row_labels=None if default else Spelled(index, _label))


def read_mapping(mapping: Any) -> Grid:
    """One column of the values of a dictionary or a Series, with its keys as the row labels."""
    column = _from_pandas(mapping) if hasattr(mapping, "iloc") else _from_objects(list(mapping.values()))
    name = getattr(mapping, "name", None)
    labels = [_label(key) for key, _ in mapping.items()]
    return replace(_grid("frame", ["" if name is None else name], [column]), row_labels=labels)


def _label(value: Any) -> str:
    return " ".join(map(_spelled, value)) if isinstance(value, tuple) else _spelled(value)


def read_parquet(data: bytes) -> Grid:
    try:
        metadata = parquet.read_metadata(pa.py_buffer(data))
        limits.check_shape(metadata.num_rows, metadata.num_columns)
        limits.BYTES.check(sum(metadata.row_group(at).total_byte_size for at in range(metadata.num_row_groups)))
        schema = metadata.schema.to_arrow_schema()
        # As dictionaries, or one long string in every row would be unpacked as often.
        texts = [field.name for field in schema if field.type in (pa.string(), pa.large_string(), pa.binary())]
        table = parquet.ParquetFile(pa.py_buffer(data), read_dictionary=texts).read()
        index = (schema.pandas_metadata or {}).get("index_columns", [])
        grid = _from_arrow("parquet", table)
    except InputError, MemoryError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"The Parquet file cannot be read: {reason(error)}.") from None
    headings, levels = [], []
    for name, heading, column in zip(table.column_names, grid.headings, grid.columns, strict=False):
        if name in texts:
            heading = replace(heading, kind="undeclared", domain=())
        if name in index:
            heading = replace(heading, role="ignored")
            levels.append(column)
        headings.append(heading)
    labels = Spelled(levels[0].indices, levels[0].spellings.__getitem__) if len(levels) == 1 else None
    return replace(grid, headings=headings, row_labels=labels)


def read_arrays(X: Any, y: Any, names: Sequence[str] | None) -> Grid:
    if hasattr(X, "columns"):
        frame = read_frame(X)
        columns = [
            Typed(column, heading.kind, heading.domain if heading.ordered else ())
            for column, heading in zip(frame.columns, frame.headings, strict=True)
        ]
        names, rows, row_labels = frame.names if names is None else names, frame.rows, frame.row_labels
    else:
        matrix = _array(X)
        if matrix.ndim != 2:
            raise InputError("X must have two dimensions, with the same number of cells in every row.")
        limits.check_shape(*matrix.shape)
        columns, rows, row_labels = list(map(_from_numpy, matrix.T)), len(matrix), None
    names = default_names(len(columns)) if names is None else list(names)
    if len(names) != len(columns):
        raise InputError(f"There are {len(names)} names for {len(columns)} columns.")
    grid = replace(_grid("arrays", names, columns), row_labels=row_labels)
    if y is None:
        return grid
    decisions = _array(y)
    if decisions.ndim not in (1, 2) or len(decisions) != rows or 0 in decisions.shape[1:]:
        raise InputError(f"y must have one decision, or one row of decisions, for each of the {rows} rows of X.")
    stem = decision_name(grid.names)
    parts = [decisions] if decisions.ndim == 1 else list(decisions.T)
    labels = [stem] if len(parts) == 1 else [f"{stem}{number}" for number in range(1, len(parts) + 1)]
    ordered = getattr(getattr(y, "dtype", None), "ordered", False)
    extra = _grid("arrays", labels, [_from_pandas(y)] if ordered else list(map(_from_numpy, parts)))
    headings = [*grid.headings, *(replace(heading, role="decision") for heading in extra.headings)]
    return replace(grid, columns=grid.columns + extra.columns, headings=headings)


def decision_name(names: Sequence[str]) -> str:
    """What y is called beside columns of these names."""
    name = "decision"
    while any(each.startswith(name) for each in names):
        name = "_" + name
    return name


def _array(values: Any) -> NDArray[Any]:
    # Lists become objects: NumPy would round large integers that stand beside a float.
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.array(None), values.astype(object))
    if hasattr(values, "toarray"):
        limits.check_shape(*values.shape)
        return values.toarray(order="F")
    if isinstance(values, np.ndarray):
        return np.asarray(values)
    return np.array(values.to_list() if hasattr(values, "to_list") else values, object)


def _grid(form: str, names: Iterable[object], columns: Sequence[Typed]) -> Grid:
    headings = []
    for number, (name, (column, kind, order)) in enumerate(zip(names, columns, strict=True), 1):
        header = Heading.in_header(tidy(str(name)), number)
        domain = order or (tuple(column.spellings) if kind == "nominal" else ())
        headings.append(Heading(header.name, kind, domain=domain, ordered=bool(order), unnamed=header.unnamed))
    return Grid([each.column for each in columns], headings=headings, facts={"format": form})


def _spelled(value: Any) -> str:
    if isinstance(value, str):
        return tidy(value)
    if isinstance(value, dict):  # scikit-learn requires that of an estimator that takes strings
        return str(sorted(value.items(), key=str))
    if isinstance(value, list | set | np.ndarray):
        raise InputError(f"A cell holds a {type(value).__name__}; give each column one plain value a row.")
    if type(value).__name__ in _NULL_TYPES or value != value:  # NaN and NaT differ from themselves
        return ""
    return tidy(value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value))


def _is_numeric(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf"


def _from_numpy(array: NDArray[Any]) -> Typed:
    if array.dtype.kind in "OT":
        return _from_objects(array.tolist())
    distinct, indices = np.unique(array, return_inverse=True)
    if _is_numeric(array.dtype):
        return Typed(Column(Spelled(distinct, _spelled), narrowed(indices, len(distinct))), "numeric")
    return Typed(_column(distinct, indices), "undeclared")


def _from_numbers(numbers: NDArray[Any], indices: Integers) -> Typed:
    """The column whose rows hold `numbers[indices]`."""
    column, kind, _ = _from_numpy(numbers)
    return Typed(replace(column, indices=column.indices.take(indices)), kind)


def _from_objects(cells: list[Any]) -> Typed:
    types = set(map(type, cells))
    if types == {float}:
        return _from_numpy(np.array(cells))
    # Cells can be their own keys only where no two types have equal values, as 1, 1.0 and True are.
    if types <= {str, int, type(None)} or types <= {str, float, type(None)}:
        return Typed(Column.of(cells, _spelled), "undeclared")
    return Typed(Column.of(list(map(_spelled, cells)), str), "undeclared")


def _column(distinct: Iterable[Any], indices: Integers) -> Column:
    spellings = list(map(_spelled, distinct))
    return Column(spellings, narrowed(indices, len(spellings)))


def _from_pandas(series: Any) -> Typed:
    if series.dtype == object:
        return _from_numpy(series.to_numpy())
    indices, distinct = series.factorize(use_na_sentinel=False)
    if series.dtype.name == "category":
        order = series.dtype.categories if series.dtype.ordered else ()
        return Typed(_column(distinct, indices), "nominal", tuple(map(_spelled, order)))
    whole = series.dtype.kind in "iu"
    # NumPy would round large integers that stand beside a gap.
    if not (whole and distinct.hasnans) and _is_numeric((numbers := distinct.to_numpy()).dtype):
        return _from_numbers(numbers, indices)
    return Typed(_column(distinct, indices), "numeric" if whole or series.dtype.kind == "f" else "undeclared")


def _from_arrow(form: str, table: Any) -> Grid:
    limits.check_shape(*table.shape)
    if not table.num_rows:
        return Grid([])
    columns = []
    for name, column in zip(table.column_names, table.columns, strict=True):
        try:
            columns.append(_from_arrow_array(column.combine_chunks()))
        except pa.ArrowNotImplementedError:
            raise InputError(
                f"Column {quoted(name)} has the type {quoted(str(column.type))}; cast or drop it."
            ) from None
    return _grid(form, table.column_names, columns)


def _from_arrow_array(array: Any) -> Typed:
    if types.is_null(array.type):
        return Typed(Column([""], np.zeros(len(array), np.uint8)), "undeclared")
    if types.is_dictionary(array.type):
        encoded, categories = array.indices.dictionary_encode(null_encoding="encode"), array.dictionary.to_pylist()
        values = [None if at is None else categories[at] for at in encoded.dictionary.to_pylist()]
        order = categories if array.type.ordered else ()
        return Typed(_column(values, arrow_indices([encoded])), "nominal", tuple(map(_spelled, order)))
    encoded = array.dictionary_encode(null_encoding="encode")
    if types.is_floating(array.type) or (types.is_integer(array.type) and not array.null_count):
        numbers = np.array(encoded.dictionary.to_pylist(), array.type.to_pandas_dtype())
        return _from_numbers(numbers, arrow_indices([encoded]))
    numeric = types.is_integer(array.type) or types.is_decimal(array.type)
    # Arrow's own spelling keeps nanoseconds.
    distinct = encoded.dictionary.cast(pa.string()) if numeric or types.is_temporal(array.type) else encoded.dictionary
    return Typed(_column(distinct.to_pylist(), arrow_indices([encoded])), "numeric" if numeric else "undeclared")
