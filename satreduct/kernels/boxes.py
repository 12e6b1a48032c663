"""For each query, the points of a tree that pass its bounds by no more than the reach.

How far a point passes is the sum, over the axes, of the square of what it has above the bound. No point of a box passes
by less than the box's least corner does, so one test serves both: it takes the corners of all a node's children, which
at the last level are the points themselves, in the lanes of a few vectors.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from satreduct.kernels.arguments import Int64s
from satreduct.kernels.lanes import Word, compiled, lowest, row
from satreduct.kernels.nearness import FAN, FOUND, TESTED, BoxTree, Queries


@compiled
def near(tree: BoxTree, queries: Queries, waiting: Int64s, pairs: Int64s, totals: Int64s, room: int, tests: int) -> int:
    """Write (query, point) pairs. Returns how many queries are done.

    It stops after the query that takes it past `room` pairs or `tests` nodes.
    """
    children, nodes, last_level = row(waiting, 0), row(waiting, 1), len(tree.starts) - 1
    axes, count, reach = row(queries.axes, 0), len(queries.axes), queries.reach[0]
    query, found, tested = 0, 0, 0
    while query < len(queries.bounds) and found < room and tested < tests:
        bounds, enough = row(queries.bounds, query), found + queries.most
        level, nodes[0], children[0] = 0, 0, _within(row(tree.corners, 0), bounds, axes, count, reach)
        tested += 1
        while level >= 0 and found < enough:
            if not children[level]:
                level -= 1
                continue
            child = FAN * nodes[level] + lowest(Word(children[level]))
            children[level] &= children[level] - 1
            if level == last_level:
                row(pairs, 0)[found], row(pairs, 1)[found] = query, child
                found += 1
            else:
                level += 1
                corners = row(tree.corners, row(tree.starts, 0)[level] + child)
                nodes[level], children[level] = child, _within(corners, bounds, axes, count, reach)
                tested += 1
        query += 1
    totals[FOUND], totals[TESTED] = found, tested
    return query


@intrinsic  # type: ignore[untyped-decorator]
def _within(typing: Any, corners: Any, bounds: Any, axes: Any, count: Any, reach: Any) -> Any:
    """A bit for each of a node's children whose corner is within reach."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        corners, bounds, axes, count, reach = values
        vector, index = ir.VectorType(ir.FloatType(), FAN), ir.IntType(32)

        def spread(number: Any) -> Any:
            one = builder.insert_element(vector(None), number, index(0))
            return builder.shuffle_vector(one, one, ir.VectorType(index, FAN)(None))

        sums = cgutils.alloca_once_value(builder, vector(None))
        with cgutils.for_range(builder, count) as loop:
            axis = builder.load(builder.gep(axes, [loop.index]))
            start = builder.gep(corners, [builder.mul(axis, axis.type(FAN))])
            lanes = builder.load(builder.bitcast(start, vector.as_pointer()), align=4)
            above = builder.fsub(lanes, spread(builder.load(builder.gep(bounds, [axis]))))
            above = builder.select(builder.fcmp_ordered(">", above, vector(None)), above, vector(None))
            square = builder.fmul(above, above, flags=["contract"])
            builder.store(builder.fadd(builder.load(sums), square, flags=["contract"]), sums)
        within = builder.fcmp_ordered("<=", builder.load(sums), spread(reach))
        return builder.zext(builder.bitcast(within, ir.IntType(FAN)), ir.IntType(64))

    return types.int64(corners, bounds, axes, types.int64, types.float32), emit
