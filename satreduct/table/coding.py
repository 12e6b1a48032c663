"""From a grid to a table: which columns count, what their cells mean, and which are binned."""

from collections.abc import Iterable, Sequence

import numpy as np

from satreduct.base.names import quoted, resolved, shown
from satreduct.base.sets import Integers
from satreduct.errors import InputError
from satreduct.table import limits
from satreduct.table.discretize import CutRule, Cuts, binned, load_cuts
from satreduct.table.domain import Domain, joined, looked_up
from satreduct.table.grid import Grid
from satreduct.table.loaded import Loaded, SourceColumn
from satreduct.table.model import Table
from satreduct.table.options import ReadOptions, position
from satreduct.table.values import Interpreter, Values

_NEARLY_ALL = 0.9
_MANY_VALUES = 20
_MOST_LISTED = 5


def code(grid: Grid, options: ReadOptions) -> Loaded:
    _check(grid)
    names = grid.names
    conditions, decision = _roles(grid, options)
    interpreter = Interpreter(grid, options)
    original = {at: interpreter.values(at) for at in sorted(conditions + decision)}
    cuts = _saved_cuts(grid, original, options) | _found_cuts(grid, original, decision, options)
    values = original | {at: binned(original[at], each) for at, each in cuts.items()}
    decision_domain, decisions = _decision(grid, values, decision)
    table = Table(
        names=tuple(names[at] for at in conditions),
        numbers=tuple(at + 1 for at in conditions),
        codes=_codes(grid, values, conditions),
        decision_names=tuple(names[at] for at in decision),
        decisions=decisions,
        row_numbers=np.arange(1, grid.rows + 1),
        lines=grid.lines,
        domains=tuple(values[at].domain for at in conditions),
        decision_domain=decision_domain,
    )
    identifiers = [at for at in conditions if values[at].count >= max(3, _NEARLY_ALL * grid.rows)]
    many_valued = [at for at in conditions if at not in cuts and _many_valued(values[at], grid.rows)]
    many_valued = sorted(set(many_valued).difference(identifiers))
    facts = grid.facts | {
        "decision": list(table.decision_names),
        "ignored": [name for at, name in enumerate(names) if at not in values],
        "missing_marks": interpreter.marks,
        "missing_among_numbers": _words_missing(values),
        "numeric": [names[at] for at, each in original.items() if each.domain.numeric],
        "decimal_comma": [names[at] for at, each in original.items() if each.decimal_comma],
        "identifiers": [names[at] for at in identifiers],
        "many_valued": [names[at] for at in many_valued],
        "cuts": {names[at]: list(map(float, each)) for at, each in cuts.items()},
    }
    notes = [*grid.notes, *_value_notes(grid, values, identifiers, many_valued), *_cut_notes(names, cuts, options)]
    columns = {names[at]: SourceColumn(grid.columns[at].indices, original[at].texts, values[at].texts) for at in values}
    return Loaded(table, facts, notes, columns, {names[at]: each for at, each in cuts.items()})


def _check(grid: Grid) -> None:
    if not grid.rows:
        raise InputError("The table is empty: it has no rows of data.")
    limits.check_shape(grid.rows, len(grid.columns))
    numbers: dict[str, int] = {}
    for number, name in enumerate(grid.names, 1):
        if (first := numbers.setdefault(name, number)) != number:
            where = f" on line {line}" if (line := grid.facts.get("header_line")) else ""
            raise InputError(f"Columns {first} and {number} are both named {quoted(name)}{where}; rename one.")


def _roles(grid: Grid, options: ReadOptions) -> tuple[list[int], list[int]]:
    """The positions of the conditions and of the decisions."""
    names = grid.names
    decision = list(dict.fromkeys(position(wanted, names) for wanted in options.decision))
    ignored = {position(wanted, names) for wanted in resolved(options.ignore, names)}
    if not options.keys and (both := ignored.intersection(decision)):
        raise InputError(f"Column {quoted(names[min(both)])} is named by both --decision and --ignore.")
    aside = ignored.union(decision)
    rest = [at for at, heading in enumerate(grid.headings) if at not in aside and heading.role != "ignored"]
    if options.keys:
        decision = []
    elif not decision:
        declared = [at for at, heading in enumerate(grid.headings) if heading.role == "decision"]
        decision = [at for at in declared if at not in ignored] if declared else rest[-1:]
        if declared and not decision:
            raise InputError("--ignore removes the decision that the file declares; name another with --decision.")
    conditions = sorted(set(rest).difference(decision))
    if not conditions:
        hint = "; if it should have more, pass --delimiter" if "delimiter" in grid.facts else ""
        raise InputError(f"The table has only one column{hint}." if len(names) == 1 else "No condition column is left.")
    return conditions, decision


def _codes(grid: Grid, values: dict[int, Values], chosen: Sequence[int]) -> Integers:
    codes = np.empty((len(chosen), grid.rows), np.min_scalar_type(max((values[at].count for at in chosen), default=1)))
    for row, at in zip(codes, chosen, strict=True):
        lookup, indices = values[at].codes, grid.columns[at].indices
        if np.array_equal(lookup, np.arange(1, len(lookup) + 1)):  # the usual column, in a tenth of the time
            np.add(indices, 1, out=row, dtype=row.dtype)
        else:
            row[:] = looked_up(lookup, indices)
    return codes


def _decision(grid: Grid, values: dict[int, Values], chosen: Sequence[int]) -> tuple[Domain, Integers]:
    return joined([(values[at].domain, _codes(grid, values, [at])[0]) for at in chosen], grid.rows)


def _numeric_column(grid: Grid, values: dict[int, Values], at: int, flag: str) -> int:
    if at not in values or (values[at].count and not values[at].domain.numeric):
        raise InputError(f"{flag} names column {quoted(grid.names[at])}, which is ignored or not numeric.")
    return at


def _saved_cuts(grid: Grid, values: dict[int, Values], options: ReadOptions) -> dict[int, Cuts]:
    if options.cuts is None:
        return {}
    positions = {name: at for at, name in enumerate(grid.names)}
    saved = load_cuts(options.cuts)
    if absent := saved.keys() - positions.keys():
        raise InputError(f"--cuts has cuts for column {quoted(min(absent))}, which this table lacks.")
    in_use = {positions[name]: each for name, each in saved.items() if positions[name] in values}
    return {_numeric_column(grid, values, at, "--cuts"): each for at, each in in_use.items()}


def _found_cuts(grid: Grid, values: dict[int, Values], decision: list[int], options: ReadOptions) -> dict[int, Cuts]:
    if options.discretize is None:
        return {}
    method, names = CutRule.parse(options.discretize), grid.names
    named = {position(wanted, names) for wanted in resolved(options.discretize_columns, names)}
    chosen = [_numeric_column(grid, values, at, "--discretize-column") for at in sorted(named)] or [
        at for at, each in values.items() if at not in decision and _continuous(each.domain.numbers, method, options)
    ]
    if chosen and method.name == "mdl" and (not decision or named.intersection(decision)):
        raise InputError("--discretize mdl needs a decision and cannot bin it; use quantile:K or uniform:K.")
    _, decisions = _decision(grid, values, decision)
    return {at: method.cuts(values[at].domain.numbers, _codes(grid, values, [at])[0], decisions) for at in chosen}


def _continuous(numbers: Sequence[str], method: CutRule, options: ReadOptions) -> bool:
    categories = len(numbers) <= options.max_categories and all(float(number).is_integer() for number in numbers)
    return len(numbers) > method.bins and not categories


def _many_valued(values: Values, rows: int) -> bool:
    """Measurements, or dates and labels that few rows share."""
    return values.count > _MANY_VALUES and (values.domain.numeric or 5 * values.count > rows)


def _words_missing(values: dict[int, Values]) -> list[str]:
    return sorted({word for each in values.values() for word in each.words_missing})


def _value_notes(grid: Grid, values: dict[int, Values], distinct: list[int], many_valued: list[int]) -> Iterable[str]:
    names = grid.names
    if gaps := [shown(names[at]) for at, each in values.items() if each.words_missing]:
        yield f"Read as missing among numbers: {_listed(_words_missing(values))} in {_listed(gaps)}."
    if commas := [shown(names[at]) for at, each in values.items() if each.decimal_comma]:
        yield f"Read with decimal commas: {_listed(commas)}."
    if strays := [f"{quoted(each.stray[:20])} in {shown(names[at])}" for at, each in values.items() if each.stray]:
        yield f"Text among numbers, read as a value (--na marks it missing): {_listed(strays)}."
    if empty := [shown(names[at]) for at, each in values.items() if not each.count]:
        # Also what becomes of formulas in a workbook that no spreadsheet has computed yet.
        yield f"Every cell is missing in {_listed(empty)}."
    if declared := [
        shown(each.name) for at, each in enumerate(grid.headings) if each.role == "ignored" and at not in values
    ]:
        yield f"Set aside, as the file declares: {_listed(declared)}."
    if distinct:
        extent = "every row" if all(values[at].count == grid.rows for at in distinct) else "nearly every row"
        subject = _listed([shown(names[at]) for at in distinct]) + (" differs" if len(distinct) == 1 else " differ")
        yield f"{subject} in {extent}, which makes for tiny reducts; see --ignore and --discretize."
    if counts := [f"{shown(names[at])} ({values[at].count:,})" for at in many_valued]:
        yield f"Many values, which can tell rows apart by chance: {_listed(counts)}; see --ignore and --discretize."


def _cut_notes(names: list[str], cuts: dict[int, Cuts], options: ReadOptions) -> Iterable[str]:
    if cuts:
        yield f"Cuts: {_listed([f'{shown(names[at])} {_cut_list(each)}' for at, each in cuts.items()], '; ')}."
    elif options.discretize:
        yield "Nothing was binned: no numeric condition has more values than bins."


def _cut_list(cuts: Cuts) -> str:
    return "at " + _listed([f"{float(cut):.10g}" for cut in cuts]) if cuts else "in one bin"


def _listed(items: Sequence[str], separator: str = ", ") -> str:
    more = f" and {len(items) - _MOST_LISTED:,} more" if len(items) > _MOST_LISTED else ""
    return separator.join(items[:_MOST_LISTED]) + more
