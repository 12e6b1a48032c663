"""Loops over rows of floats, a vector at a time. Rows are padded with zeros to whole vectors.

The order of the operations is fixed and none is fused, so every processor rounds alike and takes the same path.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from satreduct.kernels.arguments import LANES

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_ROW = types.CPointer(types.float64)


def _vectors(builder: Any, count: Any) -> Any:
    return cgutils.for_range_slice(builder, count.type(0), count, count.type(LANES))


def _address(builder: Any, floats: Any, at: Any) -> Any:
    return builder.bitcast(builder.gep(floats, [at]), _VECTOR.as_pointer())


def _load(builder: Any, floats: Any, at: Any) -> Any:
    return builder.load(_address(builder, floats, at), align=8)


@intrinsic  # type: ignore[untyped-decorator]
def combine(typing: Any, target: Any, first: Any, second: Any, factor: Any, count: Any) -> Any:
    """`target = first + factor * second`"""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        target, first, second, factor, count = values
        factors = _VECTOR(None)
        for lane in range(LANES):
            factors = builder.insert_element(factors, factor, count.type(lane))
        with _vectors(builder, count) as (at, _):
            total = builder.fadd(_load(builder, first, at), builder.fmul(factors, _load(builder, second, at)))
            builder.store(total, _address(builder, target, at), align=8)

    return types.void(_ROW, _ROW, _ROW, types.float64, types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def sum_of_squares(typing: Any, floats: Any, count: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        floats, count = values
        totals = cgutils.alloca_once_value(builder, _VECTOR(None))
        with _vectors(builder, count) as (at, _):
            vector = _load(builder, floats, at)
            builder.store(builder.fadd(builder.load(totals), builder.fmul(vector, vector)), totals)
        sums = [builder.extract_element(builder.load(totals), count.type(lane)) for lane in range(LANES)]
        while half := len(sums) // 2:
            sums = list(map(builder.fadd, sums[:half], sums[half:], strict=False))
        return sums[0]

    return types.float64(_ROW, types.int64), emit
