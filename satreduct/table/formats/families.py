"""Set families: `.dat` with one set of integers a line, PACE `.hgr`, and sets in memory."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count
from numbers import Integral

import numpy as np

from satreduct.base import sets
from satreduct.base.names import quoted
from satreduct.base.sets import Family, Integers
from satreduct.base.tunables import tuned
from satreduct.errors import InputError
from satreduct.table import limits
from satreduct.table.grid import narrowed
from satreduct.table.loaded import Loaded
from satreduct.table.model import SetFamily
from satreduct.table.source import NEWLINE, Text

_ALLOWED = b"0123456789 \t,\n"
_MOST_DIGITS = 18
_DIGITS = re.compile("(?=[0-9])0*([0-9]*)")  # less their leading zeros


def holds_only_integers(text: Text) -> bool:
    return not text.data[text.start :].translate(None, _ALLOWED)


def read_dat(text: Text) -> Loaded:
    elements, sizes = _parse(text)
    if len(sizes) != 1:  # one blank line alone is the empty set
        sizes = sizes[sizes > 0]
    numbers, positions = _renumbered(elements)
    return _loaded("dat", numbers.tolist(), _packed(positions, sizes, len(numbers)))


def read_hgr(text: Text) -> Loaded:
    line, rest = next((line, rest) for line, rest in text.without_comments("c").lines() if line)
    if not (problem := re.fullmatch(r"p\s+hs\s+([0-9]{1,18})\s+([0-9]{1,18})", line)):
        raise InputError(f'Line {rest.line - 1} should read "p hs VERTICES SETS".')
    vertices, declared = map(int, problem.groups())
    elements, sizes = _parse(rest)
    if (outside := (elements < 1) | (elements > vertices)).any():
        at = outside.argmax()
        number = rest.line + np.searchsorted(np.cumsum(sizes), at, side="right")
        raise InputError(f"Line {number} has vertex {elements[at]}, but the vertices are 1 to {vertices}.")
    sizes = sizes[sizes > 0]
    if len(sizes) != declared:
        # Blank lines are empty sets only if that makes the declared number.
        blank = sum(not line for line, _ in text.skip(rest.line - text.line).lines())
        if len(sizes) + blank != declared:
            raise InputError(f"Line {rest.line - 1} declares {declared} sets, but {len(sizes)} follow.")
        sizes = np.pad(sizes, (0, blank))
    return _loaded("hgr", range(1, vertices + 1), _packed(elements.astype(np.intp) - 1, sizes, vertices))


def from_sets(family: Iterable[Iterable[str | int]]) -> Loaded:
    arrivals: defaultdict[str | int, int] = defaultdict(count().__next__)  # numbers the elements in one pass
    try:
        members = list(map(tuple, family))
        flat = np.frombuffer(array("I", list(map(arrivals.__getitem__, chain.from_iterable(members)))), np.uint32)
    except TypeError:
        raise InputError("A set family is an iterable of iterables of names or integers.") from None
    if strangers := [element for element in arrivals if not isinstance(element, str | Integral)]:
        raise InputError(f"The element {quoted(repr(strangers[0]))} is neither a name nor an integer.")
    ordered = sorted(arrivals, key=lambda element: _natural(str(element)))
    names = list(map(str, ordered))
    if len(set(names)) < len(names):
        raise InputError("An element is given both as an integer and as its digits; use one form.")
    positions = np.argsort([arrivals[element] for element in ordered])
    packed = _packed(positions.take(flat), np.fromiter(map(len, members), np.int64, len(members)), len(names))
    own_numbers = all(not isinstance(element, str) and element >= 0 for element in ordered)
    return _loaded("sets", list(map(int, ordered)) if own_numbers else range(1, len(names) + 1), packed, names)


def _natural(name: str) -> tuple[list[str | tuple[int, str]], str]:
    """A key that puts a2 before a10."""
    parts = _DIGITS.split(name)
    return [(len(part), part) if at % 2 else part for at, part in enumerate(parts)], name


def _loaded(form: str, numbers: Sequence[int], family: Family, names: Sequence[str] = ()) -> Loaded:
    return Loaded(SetFamily(tuple(names or map(str, numbers)), tuple(numbers), family), {"format": form}, [])


def _parse(text: Text) -> tuple[Integers, Integers]:
    """All the integers in order, and how many each line has."""
    limits.ROWS.check(text.count_lines())
    body = text.data[text.start :]
    if not holds_only_integers(text):
        raise _not_an_element(body, text.line)
    if body and not body.endswith(b"\n"):
        body += b"\n"
    elements, sizes, start = [np.zeros(0, np.uint8)], [np.zeros(0, np.intp)], 0
    while start < len(body):
        stop = body.find(b"\n", start + tuned.parsed_bytes) + 1 or len(body)
        octets = np.frombuffer(b"\n" + body[start:stop], np.uint8)
        digits = octets - np.uint8(ord("0"))
        in_number = digits < 10
        ends = np.flatnonzero(in_number[:-1] > in_number[1:])
        # Each pass gives every byte one more of the digits that run up to it.
        totals, running = digits, in_number.copy()
        for place in range(1, _MOST_DIGITS + 1):
            running[place:] &= in_number[:-place]
            if not running.any():
                break
            totals = totals.astype(np.min_scalar_type(10 ** (place + 1) - 1))
            totals[place:] += digits[:-place] * running[place:] * totals.dtype.type(10**place)
        else:
            raise _not_an_element(body, text.line)
        elements.append(totals.take(ends))
        sizes.append(np.diff(ends.searchsorted(np.flatnonzero(octets == NEWLINE))))
        start = stop
    joined = np.concatenate(elements)
    return narrowed(joined, int(joined.max(initial=0))), np.concatenate(sizes)


def _not_an_element(body: bytes, first_line: int) -> InputError:
    words = re.finditer(rb"[^ \t,\n]+", body)
    word = next(word for word in words if not word[0].isdigit() or len(word[0]) > _MOST_DIGITS)
    line = first_line + body.count(b"\n", 0, word.start())
    return InputError(f"Line {line} has {quoted(word[0].decode()[:30])}, but a set holds whole numbers from 0 up.")


def _renumbered(elements: Integers) -> tuple[Integers, Integers]:
    """The distinct elements in order, and the position of each element among them."""
    if elements.max(initial=0) > max(len(elements), 255):
        return np.unique(elements, return_inverse=True)
    if elements.dtype != np.uint8:
        is_present = np.bincount(elements.astype(np.intp)) > 0
        return np.flatnonzero(is_present), (np.cumsum(is_present) - 1).take(elements)
    # Bytes need no sorting, and `translate` maps them without the wide indices that NumPy would make.
    octets = elements.tobytes()
    absent = bytes(range(256)).translate(None, octets)
    present = bytes(range(256)).translate(None, absent)
    positions = octets.translate(bytes.maketrans(present, bytes(range(len(present)))))
    return np.frombuffer(present, np.uint8), np.frombuffer(positions, np.uint8)


def _packed(positions: Integers, sizes: Integers, elements: int) -> Family:
    """The family whose sets take `sizes` of the `positions` in turn."""
    limits.COLUMNS.check(elements)
    words = sets.words_for(elements)
    limits.FAMILY_BYTES.check(8 * words * len(sizes))
    family = np.zeros((len(sizes), words), np.uint64)
    if len(positions) < 3 * family.size:  # few members are quicker to set one by one
        places = np.repeat(np.arange(0, family.size, words), sizes) + (positions >> 6)
        np.bitwise_or.at(family.ravel(), places, np.uint64(1) << (positions & 63).astype(np.uint64))
        return family
    bounds = np.concatenate([[0], np.cumsum(sizes)])
    step = max(1, 4 * tuned.parsed_bytes // (64 * words))
    for start in range(0, len(sizes), step):
        block = sizes[start : start + step]
        flags = np.zeros(len(block) * 64 * words, np.bool_)
        offsets = np.repeat(np.arange(0, len(flags), 64 * words), block)
        flags[offsets + positions[bounds[start] : bounds[start + len(block)]]] = True
        family[start : start + step] = np.packbits(flags, bitorder="little").view(np.uint64).reshape(-1, words)
    return family
