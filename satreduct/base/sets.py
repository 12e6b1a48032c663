"""Families of attribute sets, packed.

A family is a uint64 matrix with one set a row: attribute `a` is bit `a % 64` of word `a // 64`.
Python code that handles one set at a time uses an `int` with the same bits, called a mask.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial, reduce
from itertools import islice, pairwise, product
from operator import add
from typing import Any

import numpy as np
from numpy.typing import NDArray

Family = NDArray[np.uint64]
Flags = NDArray[np.bool_]
Integers = NDArray[np.integer[Any]]

LOW_BITS = np.uint64(0x0101_0101_0101_0101)
OCTET_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")


def words_for(attributes: int) -> int:
    return max(1, -(-attributes // 64))


def empty(words: int) -> Family:
    return np.zeros((0, words), np.uint64)


def pack(flags: Flags, lanes: int = 1) -> Family:
    """The family whose set `i` holds attribute `a` where `flags[i, a]`, in a multiple of `lanes` words."""
    count, attributes = flags.shape
    words = words_for(attributes)
    octets = np.zeros((count, 8 * (words + -words % lanes)), np.uint8)
    octets[:, : -(-attributes // 8)] = np.packbits(flags, axis=1, bitorder="little")
    return octets.view(np.uint64)


def unpack(family: Family, attributes: int) -> Flags:
    octets = np.ascontiguousarray(family).view(np.uint8)
    return np.unpackbits(octets, axis=1, count=attributes, bitorder="little").view(np.bool_)


def from_masks(masks: Iterable[int], words: int) -> Family:
    octets = bytearray().join(mask.to_bytes(8 * words, "little") for mask in masks)
    return np.frombuffer(octets, np.uint64).reshape(-1, words)


def to_masks(family: Family) -> list[int]:
    if family.shape[1] == 1:
        return family[:, 0].tolist()
    octets, step = family.tobytes(), 8 * family.shape[1]
    return [int.from_bytes(octets[at : at + step], "little") for at in range(0, len(octets), step)]


def mask_of(attributes: Iterable[int]) -> int:
    return sum(1 << int(attribute) for attribute in set(attributes))


def members(mask: int) -> Iterator[int]:
    """The attributes of a mask, lowest first."""
    if mask.bit_count() > 256:  # each step below copies the whole mask
        yield from np.flatnonzero(unpack(from_masks([mask], words_for(mask.bit_length())), mask.bit_length())).tolist()
        return
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def union(family: Family) -> int:
    words = family.shape[1]
    if len(family) > 1024 and 1 < words < 64:  # NumPy is slow along short rows, so 32 of them are read as one
        whole = len(family) & -32
        folded = np.bitwise_or.reduce(family[:whole].reshape(-1, 32 * words), axis=0)
        family = np.concatenate([folded.reshape(32, words), family[whole:]])
    return int.from_bytes(np.bitwise_or.reduce(family, axis=0).tobytes(), "little")


def sizes(family: Family) -> NDArray[np.int64]:
    # NumPy's own sum along a short axis is many times slower than either of these.
    if family.shape[1] > 4:
        return np.einsum("ij->i", np.bitwise_count(family), dtype=np.int64)
    return sum((np.bitwise_count(column) for column in family.T), np.zeros(len(family), np.int64))


def within(family: Family, mask: int) -> Family:
    """Each set cut down to the attributes of `mask`, which may be a complement."""
    words = family.shape[1]
    return family & from_masks([mask & ((1 << 64 * words) - 1)], words)


def meets(family: Family, mask: int) -> Flags:
    return sizes(within(family, mask)) > 0


def first_attributes(family: Family) -> Integers:
    """The lowest attribute of each set, or for an empty set one past the last that the words hold."""
    below = np.bitwise_count(~family & (family - np.uint64(1)))
    first = below[:, 0].astype(np.int64)
    for word in range(1, family.shape[1]):
        first += below[:, word] * (first == 64 * word)
    return first


def entries(family: Family) -> tuple[Integers, Integers]:
    """The row and the attribute of each member of each set. Only the words that hold any are read."""
    filled = np.flatnonzero(family != 0)
    words = family.ravel()[filled]
    counts = np.bitwise_count(words)
    if counts.max(initial=0) > 4:
        bits = np.flatnonzero(unpack(words[:, None], 64)) & 63
    else:  # a few rounds, each taking every word's lowest bit, are quicker than looking at all 64
        places = np.cumsum(counts, dtype=np.int64) - counts
        bits = np.empty(counts.sum(dtype=np.int64), np.int64)
        while len(words):
            below = words - np.uint64(1)
            bits[places] = np.bitwise_count(below & ~words)
            words &= below
            left = np.flatnonzero(words != 0)
            words, places = words[left], places[left] + 1
    filled = np.repeat(filled, counts)
    rows = filled // family.shape[1]
    return rows, (filled - rows * family.shape[1] << 6) + bits


def by_size(family: Family) -> Iterator[tuple[int, Family]]:
    """Each size that occurs, rising, with its sets in their order."""
    counts = sizes(family).astype(np.min_scalar_type(64 * family.shape[1]))  # narrow, for NumPy's radix sort
    order = np.argsort(counts, kind="stable")
    ends = np.searchsorted(counts.take(order), np.arange(int(counts.max(initial=0)) + 1, dtype=counts.dtype), "right")
    parts = np.split(family.take(order, axis=0), ends[:-1])
    return ((size, part) for size, part in enumerate(parts) if len(part))


def canonical(family: Family) -> Family:
    """The distinct sets, smallest first, in an order that depends on nothing but the sets: by their bytes."""
    if family.shape[1] == 1:
        family = np.sort(family, axis=0)
    elif are_short(family):
        keys = _short_keys(family)
        order = np.argsort(keys)
        return family.take(order[np.diff(keys[order], prepend=-1) > 0], axis=0)
    else:
        records = np.ascontiguousarray(family).view(f"S{8 * family.shape[1]}")
        family = np.sort(records, axis=0).view(np.uint64)
    distinct = np.ones(len(family), np.bool_)
    distinct[1:] = sizes(family[1:] ^ family[:-1]) > 0
    family = family.compress(distinct, axis=0)
    return family.take(np.argsort(sizes(family), kind="stable"), axis=0)


def are_short(family: Family) -> bool:
    """Whether there are many sets, and the members of each can be written as the digits of one integer."""
    most = 63 // (64 * family.shape[1]).bit_length()
    return len(family) > 512 and all(sizes(some).max() <= most for some in (family[-16:], family))


def _short_keys(family: Family) -> Integers:
    """Such integers. They sort by size and then by bytes, and far more quickly than the bytes do."""
    keys, digit = np.zeros(len(family), np.int64), (64 * family.shape[1]).bit_length()
    step = max(1, (1 << 16) // family.shape[1])  # to stay in the cache
    for start in range(0, len(family), step):
        rows, bits = entries(family[start : start + step, ::-1].byteswap())
        counts = np.bincount(rows)
        places = np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
        np.add.at(keys[start:], rows, bits + 1 << digit * places)
    return keys


def transposed(family: Family, attributes: int) -> Family:
    """For each attribute, the set of the family's rows that hold it."""
    columns = np.zeros((attributes, words_for(len(family))), np.uint64)
    if 16 * np.count_nonzero(family) < family.size:  # most words are empty, so only the members move
        rows, held = entries(family)
        rows, held = rows[held < attributes], held[held < attributes]
        np.bitwise_or.at(columns, (held, rows >> 6), np.uint64(1) << (rows & 63).astype(np.uint64))
        return columns
    # Tiles small enough to turn over in the cache.
    wide = 64 * min(words_for(attributes), max(8, 4096 // max(1, len(family))))
    tall = 64 * max(1, 4096 // wide)
    for top, left in product(range(0, len(family), tall), range(0, attributes, wide)):
        tile = unpack(family[top : top + tall, left // 64 : (left + wide) // 64], min(wide, attributes - left))
        turned = pack(np.ascontiguousarray(tile.T))
        columns[left : left + wide, top // 64 : (top + tall) // 64] = turned
    return columns


def disjoint(left: Family, right: Family) -> Flags:
    """The matrix that says whether `left[i]` and `right[j]` share no attribute."""
    shared = left[:, :1] & right[:, 0]
    for word in range(1, left.shape[1]):
        shared |= left[:, word, None] & right[:, word]
    return shared == 0


def degrees(family: Family) -> NDArray[np.int64]:
    """How many sets hold each attribute, for all that the words have room for."""
    if len(family) < 1024:
        return unpack(family, 64 * family.shape[1]).sum(axis=0, dtype=np.int64)
    # A word holds eight counters, and 255 sets cannot overflow one.
    blocks = np.pad(family, ((0, -len(family) % 255), (0, 0))).reshape(255, -1, family.shape[1])
    counters = [(blocks >> np.uint64(bit) & LOW_BITS).sum(axis=0) for bit in range(8)]
    return np.stack(counters, axis=1).view(np.uint8).sum(axis=0, dtype=np.int64).T.ravel()


def unions(left: Family, right: Family) -> Family:
    """Each set of `left` joined with each of `right`."""
    return (left[:, None] | right).reshape(-1, left.shape[1])


def in_reading_order(family: Family) -> Family:
    """Smallest first, then as in a dictionary of column numbers."""
    reversed_octets = np.packbits(OCTET_BITS, axis=1).ravel()
    filled = family if family.shape[1] <= 4 else family[:, family.any(axis=0)]  # each word is one more sort
    keys = (~reversed_octets)[np.ascontiguousarray(filled).view(np.uint8)].view(">u8")
    return family[np.lexsort((*keys.T[::-1], sizes(family)))]


def spelled[Token](family: Family, tokens: Sequence[Token]) -> list[tuple[Token, ...]]:
    """Each set as a tuple of its attributes' tokens."""
    width, set_sizes = max(1, len(tokens)), sizes(family)
    # `zip` builds tuples of one size twice as fast as a loop does, so they are made by size and put back.
    order = np.argsort(set_sizes, kind="stable")
    flat = iter(np.array(tokens, object).take(np.flatnonzero(unpack(family[order], width)) % width).tolist())
    grouped: list[tuple[Token, ...]] = []
    for size, count in zip(*np.unique(set_sizes, return_counts=True), strict=True):
        grouped += islice(zip(*[flat] * size, strict=False), count) if size else [()] * count
    return list(map(grouped.__getitem__, np.argsort(order).tolist()))


def spelling[Token](family: Family, tokens: Sequence[Token]) -> Iterable[tuple[Token, ...]]:
    """As `spelled`, but one at a time. For a narrow family, joining a few ready tuples is faster."""
    if len(family) < 2048 or not 0 < len(tokens) <= 80:
        return spelled(family, tokens)
    pieces = (
        table.take((family[:, first >> 6] >> np.uint64(first & 63)).view(np.int64) & len(table) - 1).tolist()
        for first, table in _ready_tuples(tuple(tokens))
    )
    return reduce(partial(map, add), pieces)


@lru_cache(maxsize=1)
def _ready_tuples(tokens: tuple[Any, ...]) -> list[tuple[int, NDArray[Any]]]:
    """For each fifth of a word, its first attribute and the tuple for each of its subsets."""
    firsts, tables = [first for first in range(len(tokens)) if first % 64 % 13 == 0], []
    for first, end in pairwise([*firsts, len(tokens)]):
        subsets: list[tuple[Any, ...]] = [()]
        for token in tokens[first:end]:
            subsets += [(*subset, token) for subset in subsets]
        tables.append((first, np.fromiter(subsets, object, len(subsets))))
    return tables
