"""Which columns only name the rows. docs/tables.md states the rule.

It looks at spellings and not at values, so a column of a million names is never interpreted, and no doubt about
how one of them is spelled stops a run.
"""

import re
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from satreduct.table.grid import Column, Grid, Spelled
from satreduct.table.notation import FINITE_NUMBER, number_readings
from satreduct.table.values import NO_NUMBER

_NEARLY_ALL = 0.95
_LEAST_ROWS = 20  # in fewer, any column may differ in every row
_SAMPLE = 50

_ROW = (
    "row|record|index|idx|serial|object|obj|case|instance|example|observation|obs|sample|patient"
    "|subject|participant|respondent|person|student|customer|user|objekt|obiekt|объект|对象|样本"
)
_IF_NUMBERED = "day|line|entry|item|label|key"  # these are attributes as often, unless they run like D1, D2, D3
_NUMBER = "no|nr|num|number|nummer|numer|#|№|n°|nº|номер|编号|序号"
_NAME = "id|ids|identifier|uid|uuid|guid|name|names|nazwa|nombre|nom|имя|姓名|名称"
# As texts, since most tables never need these compiled.
_FORMER_INDEX = "unnamed 0(?: [0-9]+)?|level 0"  # what pandas calls an index that a later one has pushed aside
_LABEL = (
    rf"{_FORMER_INDEX}|u|u ?[/\\] ?(?:a|at|c)|universe|论域|lp|l p|(?:s|sl|sr) ?no|(?:{_ROW})s?|{_NUMBER}"
    rf"|(?:{_ROW}|{_IF_NUMBERED}) ?(?:{_NUMBER}|{_NAME}|code|index|label)"
    rf"|(?:.* )?(?:{_NAME})|id .*"
)
_BETWEEN_WORDS = r"[\s_.:-]+|(?<=[a-z])(?=[A-Z])"
_AROUND_A_NUMBER = r"\A[<>≤≥~$€£¥₹ ]+|(?<=\d)(?: ?[%$€£]| ?[a-zµ°]{1,2}| [^\d\s]{1,6})\Z"


def names_the_rows(grid: Grid, at: int) -> bool:
    column, least = grid.columns[at], _NEARLY_ALL * grid.rows
    return len(column.spellings) >= least and _looks_like_labels(grid, at) and _distinct(column, grid) >= least


def _looks_like_labels(grid: Grid, at: int) -> bool:
    column, heading, rows = grid.columns[at], grid.headings[at], grid.rows
    if at == 0 and heading.unnamed:
        return True
    name = re.sub(_BETWEEN_WORDS, " ", heading.name).strip().casefold()
    if name in _IF_NUMBERED.split("|") and all(_ends_in(column.cell(row), row + 1) for row in range(rows)):
        return True
    if re.fullmatch(_LABEL, name):
        return not _holds_numbers(column) or not (_numbers(column) % 1 > 0).any()
    return rows >= _LEAST_ROWS and (not _holds_numbers(column) or _counts_up(column))


def _ends_in(text: str, number: int) -> bool:
    return re.sub(r"\A\D*0*", "", text) == str(number)


def _distinct(column: Column, grid: Grid) -> int:
    if isinstance(column.spellings, Spelled):
        return len(column.spellings) - (column.spellings[-1] in grid.marks)
    return len(column.spellings) - sum(mark in column.spellings for mark in grid.marks)


def _holds_numbers(column: Column) -> bool:
    """Whether most cells are numbers. Measurements stay so beside a unit or a few cells such as <0.1."""
    spellings = column.spellings
    if isinstance(spellings, Spelled) or all(map(FINITE_NUMBER.fullmatch, spellings[:3])):
        return True
    sample = [text for text in spellings[:: 1 + len(spellings) // _SAMPLE] if text not in NO_NUMBER]
    return 2 * sum(bool(number_readings(re.sub(_AROUND_A_NUMBER, "", text))) for text in sample) > len(sample)


def _counts_up(column: Column) -> bool:
    """A few rows may have been deleted since they were numbered."""
    cells = column.spellings.array if isinstance(column.spellings, Spelled) else column.spellings
    if _number(cells[0]) % 1 > 0:
        return False
    rows = min(_SAMPLE, 2 + len(column.indices) // _LEAST_ROWS)  # the first few spare most columns the full pass
    probes = (_number(cells[at]) for at in column.indices[:rows].tolist())
    if not any(after - before == 1 for before, after in pairwise(probes)):
        return False
    numbers = _numbers(column)[column.indices]
    with np.errstate(invalid="ignore"):
        steps = (np.diff(numbers) == 1) & (numbers[1:] % 1 == 0)
    return bool(steps.mean() >= _NEARLY_ALL)


def _numbers(column: Column) -> NDArray[np.float64]:
    """One a spelling, and NaN for any that is no finite number."""
    if isinstance(column.spellings, Spelled):
        numbers = column.spellings.array.astype(np.float64)
    else:
        numbers = np.fromiter(map(_number, column.spellings), np.float64)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _number(cell: Any) -> float:
    try:
        return float(cell)
    except ValueError:
        readings = number_readings(cell)
        return float(readings.get(".") or readings.get(",") or "nan")
