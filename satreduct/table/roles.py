"""What each column is for: a condition, a decision, the rows' labels, or nothing."""

from collections.abc import Iterable
from typing import NamedTuple

from satreduct.base.names import listed, quoted, resolved
from satreduct.errors import InputError, Option
from satreduct.table.grid import Grid
from satreduct.table.options import ReadOptions, given_as_rows, position
from satreduct.table.row_labels import names_the_rows


class Roles(NamedTuple):
    """Positions of columns."""

    conditions: list[int]
    decision: list[int]
    labels: list[int]  # would be conditions, if they did not only name the rows
    declared_aside: list[int]  # by the file


def positions(wanted: Iterable[str | int], names: list[str]) -> set[int]:
    return {position(each, names) for each in resolved(wanted, names)}


def roles_of(grid: Grid, options: ReadOptions) -> Roles:
    names = grid.names
    decision = _named_decision(grid, options)
    ignored, used = positions(options.ignore, names), positions(options.use, names)
    for option, named in ("decision", () if options.keys else decision), ("use", used):
        if both := ignored.intersection(named):
            column = quoted(names[min(both)])
            raise InputError(f"Column {column} is named by both ", Option(option), " and ", Option("ignore"), ".")
    aside = ignored.union(decision)
    free = [at for at in range(len(names)) if at not in aside]
    declared_aside = [at for at in free if grid.headings[at].role == "ignored" and at not in used]
    rest = sorted(set(free).difference(declared_aside))
    decision = [] if options.keys else decision or _default_decision(grid, ignored, rest)
    rest = [at for at in rest if at not in decision]
    labels = [] if options.keys else [at for at in rest if at not in used and names_the_rows(grid, at)]
    conditions = sorted(set(rest).difference(labels))
    if not conditions:
        raise _no_condition(grid, labels)
    return Roles(conditions, decision, labels, declared_aside)


def _named_decision(grid: Grid, options: ReadOptions) -> list[int]:
    wanted, names = options.decision, grid.names
    one_a_row = len(wanted) == grid.rows > 1 and len(set(wanted).intersection(names)) < len(wanted)
    if one_a_row or len(wanted) > 2 * len(names):
        raise given_as_rows()
    return list(dict.fromkeys(position(each, names) for each in wanted))


def _default_decision(grid: Grid, ignored: set[int], rest: list[int]) -> list[int]:
    declared = [at for at, heading in enumerate(grid.headings) if heading.role == "decision"]
    if declared and ignored.issuperset(declared):
        name = quoted(grid.names[declared[0]])
        raise InputError(
            Option("ignore"), f" removes the decision, {name}; name another with ", Option("decision"), "."
        )
    return [at for at in declared if at not in ignored] or rest[-1:]


def _no_condition(grid: Grid, labels: list[int]) -> InputError:
    names = grid.names
    if labels:
        found = f"No condition column is left but row labels: {listed([names[at] for at in labels])}. "
        return InputError(found, "To keep them, pass ", Option("use", names[labels[0]]), ".")
    if len(names) > 1:
        return InputError("No condition column is left.")
    hint = ("; if it should have more, pass ", Option("delimiter")) if "delimiter" in grid.facts else ()
    return InputError("The table has only one column", *hint, ".")
