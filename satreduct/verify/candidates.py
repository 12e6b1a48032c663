"""Reading candidate sets, in any of our output formats, typed one a line, or as R and Weka print them.

The format is not guessed from a suffix or a first line. The file is read in every format, which costs nothing since
a wrong one fails at once. If two of them succeed and disagree, as when attributes are named by digits, the user is
asked.
"""

import ast
import csv
import io
import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import compress

from satreduct.base.clock import Clock
from satreduct.base.names import quoted, shown, split, unknown
from satreduct.base.sets import Family, from_masks, words_for
from satreduct.errors import InputError, Option
from satreduct.table.cells import unguarded
from satreduct.table.grid import tidy
from satreduct.table.source import read_text

FORMATS = ("text", "jsonl", "csv", "dat", "r", "weka")

_SEPARATORS = ",;\t"  # a spreadsheet saves with any of them, and pads short and empty rows with it
_BITS = {"0": False, "1": True, "0.0": False, "1.0": True}
_AMONG_FIGURES = re.compile(r"[\d\s.,;:()]*(\{.*\})[\d\s.,;:()%]*")  # such as a set's number, support and size
_R_LABEL = re.compile(r"\$|\[\[\d+\]\]|attr\(,|>")
_R_REDUCT = re.compile(r"(?:\$decision\.reduct|\$reducts?\d*|\[\[\d+\]\])+|>.*")  # and not $core, say
_R_VECTOR = re.compile(r'\[(\d+)\]((?:\s+"[^"]*")+)')
_R_SUBSET = re.compile(r"A feature subset consisting of\s+(\d+)\s+attributes:")
_WEKA = re.compile(r"Selected attributes:\s*([\d,]*)\s*:\s*\d+")


def read_candidates(
    path: str | os.PathLike[str],
    names: Sequence[str],
    numbers: Sequence[int],
    format: str | None = None,
    clock: Clock | None = None,
) -> Family:
    """The sets in the file, in order and with their repeats."""
    if format is not None and format not in FORMATS:
        raise unknown(format, FORMATS, "format")
    text = read_text(path)
    if format is None and text.isspace():
        format = "dat"  # the only one in which a blank line can mean something
    reader = _Reader(text, names, numbers, clock or Clock())
    readings: dict[str, list[int]] = {}
    faults: dict[str, InputError] = {}
    for attempt in [format] if format else FORMATS:
        try:
            readings[attempt] = reader.read(attempt)
        except InputError as fault:
            faults[attempt] = fault
    if not readings:
        raise faults[format or _apparent_format(text)]
    (one, masks), *others = readings.items()
    for other, other_masks in others:
        if other_masks != masks:
            raise InputError(
                f"The candidates read both as {one} and as {other}; say which with ", Option("format"), "."
            )
    return from_masks(masks, words_for(len(names)))


def _apparent_format(text: str) -> str:
    """Only decides whose complaint is shown when no format can read the file."""
    if re.search(rf"(?m)^\s*(?:{_R_VECTOR.pattern}|{_R_SUBSET.pattern})", text):
        return "r"
    if _WEKA.search(text):
        return "weka"
    shapes = {"jsonl": r"\s*\[", "dat": r"\s*\d[\d \t]*\r?$", "csv": r"\s*[^{\s](.*\n){1,9}[01]([,;\t].*)?\r?$"}
    return next((format for format, shape in shapes.items() if re.match(shape, text, re.MULTILINE)), "text")


class _Reader:
    def __init__(self, text: str, names: Sequence[str], numbers: Sequence[int], clock: Clock) -> None:
        self._names, self._clock = names, clock
        self._all_lines = io.StringIO(text, newline="").readlines()
        self._by_name = {name: 1 << column for column, name in enumerate(names)}
        self._as_shown = {shown(name): bit for name, bit in self._by_name.items()}
        in_r = Counter(map(_as_r_spells, names))
        self._in_r = {_as_r_spells(name): bit for name, bit in self._by_name.items() if in_r[_as_r_spells(name)] == 1}
        self._by_number = {str(number): 1 << column for column, number in enumerate(numbers)}
        self._line = 0
        # Other ways to part a line count only where no name could be meant instead.
        self._unused = [sign for sign in ";\t " if not any(sign in name for name in names)]
        self._numbered_names = any(name.isdecimal() for name in names)

    def read(self, format: str) -> list[int]:
        readers: dict[str, Callable[[], Iterable[int]]] = {
            "text": lambda: map(self._typed, self._filled_lines()),
            "jsonl": lambda: (self._mask(_json_names(line)) for line in self._filled_lines()),
            "csv": self._csv,
            "dat": self._dat,
            "r": self._r,
            "weka": self._weka,
        }
        try:
            return list(readers[format]())
        except (InputError, csv.Error) as fault:
            raise InputError(f"Line {self._line} of the candidates, read as {format}: {fault}") from None

    def _lines(self) -> Iterator[str]:
        for number, line in enumerate(self._all_lines, 1):
            self._line = number
            self._clock.check()
            yield line

    def _filled_lines(self) -> Iterator[str]:
        # A name that starts with # is written in quotes, but may be typed without.
        comments = tuple(sign for sign in "#%" if not any(name.startswith(sign) for name in self._names))
        padding = ", \t" + ";" * (";" in self._unused)
        for line in self._lines():
            if (filled := line.strip().rstrip(padding)) and not filled.startswith(comments):
                yield filled

    def _mask(self, names: Iterable[str]) -> int:
        try:
            return sum({self._by_name.get(name) or self._in_r.get(name) or self._by_name[tidy(name)] for name in names})
        except KeyError as error:
            raise unknown(error.args[0], self._names) from None

    def _typed(self, line: str) -> int:
        if line.startswith("{") and line.endswith("}"):
            with suppress(KeyError):  # our own spelling needs no parser, which would take most of the time
                return sum({self._as_shown[item] for item in line[1:-1].split(", ")})
        if line not in self._by_name and (among := _AMONG_FIGURES.fullmatch(line)):
            line = among[1]
        items = split(line)
        if len(items) == 1 and '"' not in line and not line.replace(" ", "").replace("\t", "").isdecimal():
            sign = next((sign for sign in self._unused if sign in items[0]), None)
            items = list(filter(str.strip, items[0].split(sign))) if sign else items
        return self._mask(items)

    def _dat(self) -> Iterator[int]:
        if len(self._all_lines) == 1 and self._all_lines[0].isspace():
            yield 0
        for line in self._filled_lines():
            numbers = (line if self._numbered_names else line.replace(",", " ")).split()
            if "," in line and len(set(numbers)) < len(numbers):  # more likely a row of a 0/1 matrix
                raise InputError("A number is repeated.")
            yield self._numbered(numbers)

    def _numbered(self, numbers: Iterable[str]) -> int:
        try:
            return sum({self._by_number[number] for number in numbers})
        except KeyError as error:
            hint = "; columns count from 1, so add 1 to every number" if error.args[0] == "0" else ""
            raise InputError(f"No attribute has the number {quoted(error.args[0])}{hint}.") from None

    def _r(self) -> list[int]:
        """A printed list of character vectors, or of the subsets of the RoughSets package."""
        masks: list[int] = []
        wanted, lines = True, self._filled_lines()
        for line in lines:
            if _R_LABEL.match(line):
                wanted = bool(_R_REDUCT.fullmatch(line))
            elif not wanted:
                continue
            elif vector := _R_VECTOR.fullmatch(line):
                if vector[1] != "1" and not (masks and masks[-1].bit_count() == int(vector[1]) - 1):
                    raise InputError("This does not continue the line above.")
                masks.append((0 if vector[1] == "1" else masks.pop()) | self._mask(vector[2].split('"')[1::2]))
            elif subset := _R_SUBSET.fullmatch(line):
                masks.append(self._mask(split(next(lines, ""))) if int(subset[1]) else 0)
                if masks[-1].bit_count() != int(subset[1]):
                    raise InputError(f"These are not the {subset[1]} attributes that the line above announces.")
            elif line == "character(0)":
                masks.append(0)
            else:
                raise InputError("This is not a vector of names.")
        return _some(masks)

    def _weka(self) -> list[int]:
        """The line with which each run of attribute selection ends."""
        selections = filter(None, map(_WEKA.fullmatch, self._filled_lines()))
        return _some([self._numbered(re.findall(r"\d+", selection[1])) for selection in selections])

    def _csv(self) -> Iterator[int]:
        last = next((line for line in reversed(self._all_lines) if line.strip()), "")  # it has no names to mislead
        rows = csv.reader(self._lines(), delimiter=max(_SEPARATORS, key=last.count))
        filled = (row for row in rows if any(map(str.strip, row)))
        names = next(filled, [])
        if names and names[-1] == "" and "" not in self._by_name:
            names.pop()
        header = [self._mask([unguarded(cell)]) for cell in names]
        if len(set(header)) < len(header):
            raise InputError("The header names an attribute twice.")
        cells = None
        for cells in filled:
            bits = list(map(_BITS.get, map(str.strip, cells[: len(header)])))
            if len(bits) < len(header) or None in bits or any(map(str.strip, cells[len(header) :])):
                raise InputError(f"A row must have {len(header)} cells, each 0 or 1.")
            yield sum(compress(header, bits))
        if cells is None and names and set(map(unguarded, names)) != set(self._names):
            raise InputError("A header with no rows must name every attribute.")


def _some(masks: list[int]) -> list[int]:
    """Where other lines are passed over, a file without a set is of another format, and not an empty list."""
    if not masks:
        raise InputError("No set was found.")
    return masks


def _as_r_spells(name: str) -> str:
    """R's `read.csv` turns `tumor-size` into `tumor.size`."""
    return re.sub(r"[^\w.]", ".", name if re.match(r"[^\W\d_]|\.(?!\d)", name) else f"X{name}")


def _json_names(line: str) -> Iterable[str]:
    """A JSON array, or a list, tuple or set as Python prints it."""
    names = None
    for parse in json.loads, ast.literal_eval:
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            names = parse(line)
            break
    if not (isinstance(names, list | tuple | set) and set(map(type, names)) <= {str}):
        raise InputError("This is not a JSON array of names.")
    return names
