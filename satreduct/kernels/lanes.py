"""What kernels need and Numba lacks: a vector of words, bit counts, and rows without index checks.

All of it is portable LLVM, which splits a vector to fit SSE, AVX2, AVX-512 or NEON. Only `store_where`
knows a processor, because LLVM expands a compress into scalar code everywhere but on AVX-512.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from satreduct.kernels.arguments import LANES
from satreduct.kernels.processors import processor

Pointer = Any
Lanes = Any
Word = np.uint64

NONE, ONE, ALL = Word(0), Word(1), ~Word(0)

_INDEX, _WORD = ir.IntType(32), ir.IntType(64)
_FEATURES = processor()[1].split(",")


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Inlined, so that `Fixed` arguments reach every loop; with no reference counts and no exceptions."""
    return njit(forceinline=True, _nrt=False, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)(
        function
    )


def _vector_of(word: Any) -> Any:
    return ir.VectorType(word, 64 * LANES // word.width)


class _Lanes(types.Type):  # type: ignore[misc]
    """Some words, or twice as many half words. A word to the right of an operator fills every lane."""

    def __init__(self, bits: int, words: int = LANES) -> None:
        super().__init__(f"lanes{bits}x{words}")
        self.vector = ir.VectorType(ir.IntType(bits), 64 * words // bits)


register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))


def _instruction(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Makes a function that kernels can call from one that emits LLVM.

    A parameter is a Numba type or a class of them. The result is a type, or a function of the first argument's.
    """

    def signature(a: Any, b: Any = None, c: Any = None, d: Any = None) -> Any:
        kinds = [
            given if isinstance(wanted, type) else wanted
            for wanted, given in zip(parameters, (a, b, c, d), strict=False)
        ]
        return (result if isinstance(result, types.Type) else result(a))(*kinds)

    def define(emit: Callable[..., Any]) -> Callable[..., Any]:
        type_callable(emit)(lambda _: signature)
        lower_builtin(emit, *parameters)(lambda _, builder, __, values: emit(builder, *values))
        return emit

    return define


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _address(builder: Any, words: Any, at: Any, vector: Any = None) -> Any:
    return builder.bitcast(builder.gep(words, [at]), (vector or _vector_of(words.type.pointee)).as_pointer())


def _as(builder: Any, value: Any, vector: Any) -> Any:
    if value.type == vector:
        return value
    first = builder.insert_element(vector(None), builder.trunc(value, vector.element), _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, vector.count)(None))


def _operator(symbol: Any, instruction: str) -> None:
    type_callable(symbol)(lambda _: lambda a, b: a if isinstance(a, _Lanes) and b in (a, types.uint64) else None)
    lower_builtin(symbol, _Lanes, types.Any)(
        lambda _, builder, __, pair: getattr(builder, instruction)(pair[0], _as(builder, pair[1], pair[0].type))
    )


_operator(operator.and_, "and_")
_operator(operator.or_, "or_")
_operator(operator.xor, "xor")
_operator(operator.lshift, "shl")
_operator(operator.rshift, "lshr")
_operator(operator.add, "add")
_operator(operator.sub, "sub")


@_instruction(_Lanes(64), types.uint64)
def spread(builder: Any, word: Any) -> Any:
    return _as(builder, word, _vector_of(_WORD))


@_instruction(types.int64, types.CPointer)
def lanes_of(builder: Any, words: Any) -> Any:
    """How many of them one `load` takes."""
    return _WORD(_vector_of(words.type.pointee).count)


@_instruction(lambda words: _Lanes(words.dtype.bitwidth), types.CPointer, types.int64)
def load(builder: Any, words: Any, at: Any) -> Any:
    return builder.load(_address(builder, words, at), align=4)


@_instruction(types.int64, types.CPointer, types.int64, types.Type)
def store(builder: Any, words: Any, at: Any, lanes: Any) -> Any:
    builder.store(_as(builder, lanes, _vector_of(words.type.pointee)), _address(builder, words, at), align=4)
    return builder.add(at, lanes_of(builder, words))


@_instruction(lambda lanes: lanes, _Lanes, types.Type)
def equal(builder: Any, lanes: Any, word: Any) -> Any:
    """All ones in the lanes that are equal, zero in the others."""
    return builder.sext(builder.icmp_unsigned("==", lanes, _as(builder, word, lanes.type)), lanes.type)


@_instruction(lambda lanes: lanes, _Lanes, types.int64)
def first_lanes(builder: Any, lanes: Any, count: Any) -> Any:
    """With zero in the others."""
    kept = builder.icmp_signed("<", lanes.type(list(range(lanes.type.count))), _as(builder, count, lanes.type))
    return builder.select(kept, lanes, lanes.type(None))


@_instruction(_Lanes(32), types.CPointer, types.int64)
def load_halves(builder: Any, words: Any, at: Any) -> Any:
    """The low half of each of twice `LANES` words."""
    whole = builder.load(_address(builder, words, at, ir.VectorType(_WORD, 2 * LANES)), align=8)
    return builder.trunc(whole, _vector_of(_INDEX))


@_instruction(lambda lanes: lanes, _Lanes, types.uint64)
def squeeze(builder: Any, lanes: Any, mask: Any) -> Any:
    """In each lane, the bits at the places of `mask`, moved down next to each other.

    Each bit must move by the number of gaps below it, and a round moves those for which one binary digit of that number
    is set. What depends on the mask alone is worked out once for a loop. BMI2's `pext` is very slow before Zen 3.
    """
    word = lanes.type.element
    steps = [word(1 << power) for power in range(word.width.bit_length() - 1)]
    mask = builder.trunc(mask, word)
    gaps, lanes = builder.shl(builder.not_(mask), word(1)), builder.and_(lanes, _as(builder, mask, lanes.type))
    for step in steps:
        odd = gaps  # the places with an odd number of gaps at or below them
        for reach in steps:
            odd = builder.xor(odd, builder.shl(odd, reach))
        movers = builder.and_(odd, mask)
        mask = builder.or_(builder.xor(mask, movers), builder.lshr(movers, step))
        gaps = builder.and_(gaps, builder.not_(odd))
        moving = builder.and_(lanes, _as(builder, movers, lanes.type))
        lanes = builder.or_(builder.xor(lanes, moving), builder.lshr(moving, _as(builder, step, lanes.type)))
    return lanes


@_instruction(_Lanes(32, LANES // 2), types.CPointer, types.int64)
def load_short(builder: Any, halves: Any, at: Any) -> Any:
    """A shorter vector, of `LANES` half words."""
    return builder.load(_address(builder, halves, at, ir.VectorType(_INDEX, LANES)), align=4)


@_instruction(_Lanes(32, LANES // 2), types.CPointer, types.int64)
def load_spread(builder: Any, halves: Any, at: Any) -> Any:
    """One half word in each lane of a shorter vector. As a float it goes there from memory in one instruction."""
    half = builder.load(builder.bitcast(builder.gep(halves, [at]), ir.FloatType().as_pointer()))
    first = builder.insert_element(ir.VectorType(half.type, LANES)(None), half, _INDEX(0))
    zeros = ir.VectorType(_INDEX, LANES)(None)
    return builder.bitcast(builder.shuffle_vector(first, first, zeros), zeros.type)


@_instruction(lambda lanes: lanes, _Lanes, _Lanes)
def smaller(builder: Any, lanes: Any, others: Any) -> Any:
    return builder.select(builder.icmp_unsigned("<", lanes, others), lanes, others)


@_instruction(lambda lanes: lanes, _Lanes, types.int64)
def add_places(builder: Any, lanes: Any, first: Any) -> Any:
    """Each lane plus its number, counted from `first`."""
    return builder.add(builder.add(lanes, lanes.type(list(range(lanes.type.count)))), _as(builder, first, lanes.type))


@_instruction(lambda lanes: lanes, _Lanes)
def popcounts(builder: Any, lanes: Any) -> Any:
    return _call(builder, f"llvm.ctpop.v{lanes.type.count}{lanes.type.element}", lanes.type, lanes)


def _reduction(operation: str, result: Any) -> Callable[..., Any]:
    @_instruction(result, _Lanes)
    def over_lanes(builder: Any, lanes: Any) -> Any:
        word = lanes.type.element
        name = f"llvm.vector.reduce.{operation}.v{lanes.type.count}{word}"
        return builder.zext(_call(builder, name, word, lanes), _WORD)

    return over_lanes


common, either = _reduction("and", types.uint64), _reduction("or", types.uint64)
least, total = _reduction("umin", types.int64), _reduction("add", types.int64)


@_instruction(types.uint64, _Lanes)
def flagged(builder: Any, flags: Any) -> Any:
    """One bit for each lane of a comparison."""
    signs = builder.icmp_signed("<", flags, flags.type(None))
    return builder.zext(builder.bitcast(signs, ir.IntType(flags.type.count)), _WORD)


@_instruction(types.int64, types.CPointer, types.int64, _Lanes, _Lanes)
def store_where(builder: Any, words: Any, at: Any, lanes: Any, flags: Any) -> Any:
    """Write the flagged lanes side by side and return where they end. May spoil a whole vector from `at`."""
    vector, word = lanes.type, lanes.type.element
    if "+avx2" not in _FEATURES or "+avx512f" in _FEATURES:
        signs = builder.icmp_signed("<", flags, vector(None))
        packed = _call(
            builder, f"llvm.experimental.vector.compress.v{vector.count}{word}", vector, lanes, signs, vector(None)
        )
        builder.store(packed, _address(builder, words, at, vector), align=4)
        return builder.add(at, builder.ctpop(flagged(builder, flags)))
    # AVX2 can permute the eight half words of a register, in an order looked up by the flags.
    halves, together = ir.VectorType(_INDEX, 8), 256 // word.width
    kept = [[half for half in range(8) if bits >> half * together // 8 & 1] for bits in range(1 << together)]
    orders = ir.ArrayType(halves, len(kept))([halves((order + [0] * 8)[:8]) for order in kept])
    table = builder.module.globals.get(f"orders.{word}") or cgutils.global_constant(builder, f"orders.{word}", orders)
    for first in range(0, vector.count, together):
        part = ir.VectorType(_INDEX, together)(list(range(first, first + together)))
        bits = flagged(builder, builder.shuffle_vector(flags, flags, part))
        some = builder.bitcast(builder.shuffle_vector(lanes, lanes, part), halves)
        packed = _call(builder, "llvm.x86.avx2.permd", halves, some, builder.load(builder.gep(table, [_WORD(0), bits])))
        builder.store(packed, _address(builder, words, at, halves), align=4)
        at = builder.add(at, builder.ctpop(bits))
    return at


@_instruction(types.int64, types.CPointer, types.int64, types.CPointer, types.int64)
def copy_pair(builder: Any, octets: Any, to: Any, words: Any, at: Any) -> Any:
    """Copy two words to any byte address."""
    pair = ir.VectorType(_WORD, 2)
    builder.store(
        builder.load(_address(builder, words, at, pair), align=8), _address(builder, octets, to, pair), align=1
    )
    return to


@_instruction(types.int64, types.uint64)
def popcount(builder: Any, word: Any) -> Any:
    return builder.ctpop(word)


@_instruction(types.int64, types.uint64)
def lowest(builder: Any, word: Any) -> Any:
    """The position of the lowest set bit of a word that is not zero."""
    return builder.cttz(word, cgutils.true_bit)


@intrinsic  # type: ignore[untyped-decorator]
def row(typing: Any, array: Any, index: Any) -> Any:
    """A pointer to `array[index]`. Unlike an array, it does not test each index for being negative."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        view = context.make_array(array)(context, builder, values[0])
        items = builder.sdiv(builder.extract_value(view.strides, 0), view.itemsize, flags=["exact"])
        return builder.gep(view.data, [builder.mul(values[1], items)])

    return types.CPointer(array.dtype)(array, types.int64), emit


@compiled
def bit(attribute: int) -> Word:
    return ONE << Word(attribute & 63)
