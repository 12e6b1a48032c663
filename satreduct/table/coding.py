"""From a grid to a table, with an account of all that was decided on the way."""

from collections.abc import Sequence
from os import PathLike

import numpy as np

from satreduct.base.names import quoted
from satreduct.base.sets import Integers
from satreduct.errors import InputError, Option
from satreduct.table import limits
from satreduct.table.account import ReadingAccount
from satreduct.table.binning import Binning, binned
from satreduct.table.cuts import given_cuts
from satreduct.table.discretize import CutRule
from satreduct.table.domain import Cuts, Picked, joined, looked_up
from satreduct.table.grid import Grid
from satreduct.table.loaded import Loaded
from satreduct.table.model import Table
from satreduct.table.options import ReadOptions, position
from satreduct.table.reduced import SourceColumn
from satreduct.table.roles import Roles, positions, roles_of
from satreduct.table.row_labels import names_the_rows
from satreduct.table.values import Interpreter, Values, as_spelled


def code(grid: Grid, options: ReadOptions) -> Loaded:
    check(grid)
    names, roles, interpreter = grid.names, roles_of(grid, options), Interpreter(grid, options)
    values = {at: interpreter.values(at) for at in sorted(roles.conditions + roles.decision)}
    decisions = [(values[at].domain, _codes(grid, values, [at])[0]) for at in roles.decision]
    decision_domain, decision_codes = joined(decisions, grid.rows)
    unbinned = Table(
        names=tuple(names[at] for at in roles.conditions),
        numbers=tuple(at + 1 for at in roles.conditions),
        codes=_codes(grid, values, roles.conditions),
        decision_names=tuple(names[at] for at in roles.decision),
        decisions=decision_codes,
        row_numbers=np.arange(1, grid.rows + 1),
        lines=grid.lines,
        domains=tuple(values[at].domain for at in roles.conditions),
        decision_domain=decision_domain,
        row_labels=row_labels(grid, roles.labels + [at for at in roles.declared_aside if names_the_rows(grid, at)]),
    )
    binning = _binning(grid, values, roles, options)
    account = ReadingAccount(grid, roles, values, interpreter.marks, options)
    if binning.rule and not binning.only:
        account.refuse_text_among_numbers(spared=binning.given)
    cuts = binning.cuts(unbinned)
    labels = {at: as_spelled(grid.columns[at].spellings) for at in roles.labels}
    columns = {
        names[at]: SourceColumn(names[at], grid.columns[at].indices, each, cuts.get(names[at]))
        for at, each in sorted((values | labels).items())
    }
    return Loaded(
        binned(unbinned, cuts),
        account.facts(cuts),
        account.notes(cuts),
        columns=columns,
        cuts=cuts,
        unbinned=unbinned,
        binning=binning,
        options=options,
        label_names=tuple(names[at] for at in roles.labels),
        doubtful_mark=account.doubtful_mark(),
        doubtful_text=account.doubtful_text(),
    )


def check(grid: Grid) -> None:
    if not grid.rows:
        raise InputError("The table is empty: it has no rows of data.")
    limits.check_shape(grid.rows, len(grid.columns))
    numbers: dict[str, int] = {}
    for number, name in enumerate(grid.names, 1):
        if (first := numbers.setdefault(name, number)) != number:
            where = f" on line {line}" if (line := grid.facts.get("header_line")) else ""
            raise InputError(f"Columns {first} and {number} are both named {quoted(name)}{where}; rename one.")


def row_labels(grid: Grid, candidates: Sequence[int]) -> Picked | None:
    """From the first of these columns that has a name, or else the first of all, or else the source's own index."""
    if candidates:
        column = grid.columns[min(candidates, key=lambda at: grid.headings[at].unnamed)]
        return Picked(column.spellings, column.indices)
    return None if grid.row_labels is None else Picked(grid.row_labels, np.arange(grid.rows))


def _codes(grid: Grid, values: dict[int, Values], chosen: Sequence[int]) -> Integers:
    codes = np.empty((len(chosen), grid.rows), np.min_scalar_type(max(values[at].count for at in chosen)))
    for row, at in zip(codes, chosen, strict=True):
        row[:] = looked_up(values[at].codes, grid.columns[at].indices)
    return codes


def _binning(grid: Grid, values: dict[int, Values], roles: Roles, options: ReadOptions) -> Binning:
    names = grid.names
    given = _given_cuts(grid, values, roles, options)
    if options.discretize is None:
        return Binning(given)
    rule, only = CutRule.parse(options.discretize), positions(options.discretize_columns, names)
    for at in sorted(only):
        _check_numeric(grid, values, roles, at, "discretize_columns")
        if names[at] in given:
            column = f"Column {quoted(names[at])} is named by both "
            raise InputError(column, Option("cuts"), " and ", Option("discretize_columns"), ".")
    if rule.name == "mdl" and only.intersection(roles.decision):
        raise InputError(Option("discretize", "mdl"), " cannot bin the decision; use quantile:K or uniform:K.")
    return Binning(given, rule, frozenset(names[at] for at in only), options.max_categories)


def _given_cuts(grid: Grid, values: dict[int, Values], roles: Roles, options: ReadOptions) -> dict[str, Cuts | None]:
    if options.cuts is None:
        return {}
    names, given = grid.names, {}
    known = {name: at for at, name in enumerate(names)}
    for name, cuts in given_cuts(options.cuts).items():
        if name not in known and isinstance(options.cuts, str | PathLike):
            raise InputError(Option("cuts"), f" has cuts for column {quoted(name)}, which this table lacks.")
        at = known[name] if name in known else position(name, names)
        if cuts is not None and (at in values or at in roles.labels):
            _check_numeric(grid, values, roles, at, "cuts")
        if at in values:
            given[at] = cuts
    return {names[at]: given[at] for at in sorted(given)}


def _check_numeric(grid: Grid, values: dict[int, Values], roles: Roles, at: int, option: str) -> None:
    name = grid.headings[at].name
    named = Option(option), f" names column {quoted(name)}, which "
    if at in roles.labels:
        raise InputError(*named, "is set aside as row labels; to bin it, pass ", Option("use", name), ".")
    if at not in values:
        raise InputError(*named, "is ignored.")
    if values[at].count and not values[at].domain.numeric:
        example = f": it holds {quoted(stray[:20])}" if (stray := values[at].stray) else ""
        raise InputError(*named, f"is not numeric{example}.")
