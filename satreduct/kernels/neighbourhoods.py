"""What each attribute adds to the information on the decision, where rows have neighbourhoods and form no groups.

A centre meets every row once. The pair's terms for all attributes, as they are and with the cells shuffled, lie side by
side. The pair then follows the order for as long as it stays alike, and at each level that has a weight it is counted
for every attribute that would leave it so.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from satreduct.kernels.gain_arguments import FLOATS, Centres, Stretches, Tallies
from satreduct.kernels.lanes import Pointer, compiled, row

STEP_WORK, VECTOR_WORK = 14, 2  # of a pair at one level, and more for each vector of its terms

_FLOATS, _COUNTS = ir.VectorType(ir.FloatType(), FLOATS), ir.VectorType(ir.IntType(32), FLOATS)


@compiled
def count(stretches: Stretches, centres: Centres, tallies: Tallies) -> int:
    """Add to the counts of each centre's neighbours. Returns the work."""
    rows, attributes = stretches.places.shape
    terms, shuffle, labels = row(tallies.terms, 0), row(centres.shuffle, 0), row(stretches.labels, 0)
    steps = 0
    for at in range(len(centres.rows)):
        centre = row(centres.rows, at)[0]
        for other in range(rows):
            left, right = (other, centre) if centres.reversed else (centre, other)
            _measure(stretches, left, right, terms, 0)
            _measure(stretches, shuffle[left], shuffle[right], terms, attributes)
            agree = labels[left] >= labels[right] if stretches.directed else labels[left] == labels[right]
            room, done = stretches.reach[0], 0
            for level in range(len(centres.levels)):
                while done < row(centres.levels, level)[0] and room >= 0:
                    room -= terms[row(centres.order, done)[0]]
                    done += 1
                if room < 0:
                    break
                counts = row(tallies.counts, 2 * (at * len(centres.levels) + level) + agree)
                for term in range(0, 2 * attributes, FLOATS):
                    _count_within(counts, terms, term, room)
                steps += 1
    return (steps + 2 * rows * len(centres.rows)) * (STEP_WORK + VECTOR_WORK * attributes // FLOATS)


@compiled
def _measure(stretches: Stretches, left: int, right: int, terms: Pointer, first: int) -> None:
    places, lows, highs = row(stretches.places, right), row(stretches.lows, left), row(stretches.highs, left)
    for attribute in range(0, stretches.places.shape[1], FLOATS):
        _square_outside(terms, first + attribute, places, lows, highs, attribute)


def _at(builder: Any, numbers: Any, at: Any, vector: Any) -> Any:
    return builder.bitcast(builder.gep(numbers, [at]), vector.as_pointer())


@intrinsic  # type: ignore[untyped-decorator]
def _square_outside(typing: Any, out: Any, to: Any, places: Any, lows: Any, highs: Any, at: Any) -> Any:
    """For a vector of attributes. A cell that matches anything is NaN, which lies outside nothing."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        place, low, high = (builder.load(_at(builder, each, values[5], _FLOATS), align=4) for each in values[2:5])
        outside = _FLOATS(None)
        for gap in builder.fsub(place, high), builder.fsub(low, place):
            outside = builder.select(builder.fcmp_ordered(">", gap, outside), gap, outside)
        builder.store(builder.fmul(outside, outside), _at(builder, values[0], values[1], _FLOATS), align=4)

    return types.void(out, types.int64, places, lows, highs, types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def _count_within(typing: Any, counts: Any, terms: Any, at: Any, room: Any) -> Any:
    """For a vector of terms, add 1 to the count of each that is no more than the room."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        counts, terms, at, room = values
        first = builder.insert_element(_FLOATS(None), room, _COUNTS.element(0))
        rooms, address = builder.shuffle_vector(first, first, _COUNTS(None)), _at(builder, counts, at, _COUNTS)
        within = builder.fcmp_ordered("<=", builder.load(_at(builder, terms, at, _FLOATS), align=4), rooms)
        builder.store(builder.add(builder.load(address, align=4), builder.zext(within, _COUNTS)), address, align=4)

    return types.void(counts, terms, types.int64, types.float32), emit
