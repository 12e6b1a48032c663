"""Options that several commands share.

A group is a function whose parameters are options. A command asks for a group by having a parameter of the
same name, and gets what the function returns.
"""

import inspect
import math
import os
from collections.abc import Callable, Sequence
from typing import Annotated, Any

from typer import Argument, Option

import satreduct
from satreduct.base import names
from satreduct.base.clock import Clock, now
from satreduct.base.tunables import tuned
from satreduct.cli import INTERRUPTED
from satreduct.cli.terminal import Ending, summarise
from satreduct.discern.criteria import CRITERIA, POSITIVE
from satreduct.errors import InputError
lazy from satreduct.base.files import refuse_overwriting
lazy from satreduct.problem import Problem

Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Output = Annotated[
    str | None, Option("--output", "-o", metavar="FILE", help="Write here; it is FILE.partial until done.")
]
TimeLimit = Annotated[float | None, Option(metavar="SECONDS", help="Stop after this long, with exit status 3.")]
Jobs = Annotated[int | None, Option(metavar="N", help="Cores to use. [default: all]")]
Costs = Annotated[str | None, Option(metavar="FILE", help="A price list: a table of attributes and their costs.")]
DefaultCost = Annotated[str | None, Option(metavar="C", help="The cost of what the price list leaves out.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler, or 'local' to start one.")]
Checkpoint = Annotated[str | None, Option(metavar="FILE", help="Save progress here; the same command resumes.")]

INPUTS = ("file", "labels", "costs", "cuts", "candidates", "rules", "apply")
OUTPUTS = ("output", "save_cuts", "checkpoint")
UNWRITTEN = ("xlsx", "xls", "ods", "parquet", "arff", "pdf", "docx", "gz", "zip")


def problem(
    file: Annotated[str, Argument(help="A table or a set family; - is standard input.")],
    decision: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="By name or number; repeatable. [default: last]")
    ] = None,
    ignore: Annotated[
        list[str] | None, Option(metavar="a,b", help="Columns to leave out, such as identifiers and dates.")
    ] = None,
    use: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Keep a column that would be set aside as row labels.")
    ] = None,
    transpose: Annotated[bool, Option("--transpose", help="The rows of the file are attributes.")] = False,
    labels: Annotated[
        str | None, Option(metavar="FILE", help="Take the decisions from this file, matched by row label.")
    ] = None,
    criterion: Annotated[
        str | None, Option(metavar="NAME", help=f"One of {', '.join(CRITERIA)}. [default: {POSITIVE.name}]")
    ] = None,
    missing: Annotated[
        str | None,
        Option(
            metavar="value|any|drop",
            help="A missing cell is one more value (the default), matches any value, or drops its row.",
        ),
    ] = None,
    epsilon: Annotated[
        str | None,
        Option(metavar="E", help="Approximate reducts, which may lose this share of what the criterion keeps."),
    ] = None,
    tolerance: Annotated[
        list[str] | None,
        Option(metavar="SHARE|NAME=AMOUNT", help="Numbers this close are alike: a share of each range, or an amount."),
    ] = None,
    radius: Annotated[
        str | None, Option(metavar="R", help="Rows this close are alike, with numbers scaled to 0..1.")
    ] = None,
    dominance: Annotated[bool, Option("--dominance", help="The attributes and the decision are ordered.")] = False,
    lower: Annotated[list[str] | None, Option(metavar="a,b", help="With --dominance, lower is better here.")] = None,
    order: Annotated[
        list[str] | None, Option(metavar="NAME=low,mid,high", help="With --dominance, order some text; repeatable.")
    ] = None,
    header: Annotated[bool | None, Option("--header/--no-header", help="Whether the first row holds names.")] = None,
    sets: Annotated[bool, Option("--sets", help="The file holds a set of integers a line.")] = False,
    delimiter: Annotated[str | None, Option(metavar="SIGN", help="The separator of cells, such as ; or tab.")] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="The text encoding, such as cp1252.")] = None,
    skip_rows: Annotated[int | None, Option(metavar="N", help="Lines above the table.")] = None,
    sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook, by name or number.")] = None,
    na: Annotated[list[str] | None, Option(metavar="WORD", help="Another mark of a missing cell; repeatable.")] = None,
    spellings: Annotated[
        str | None, Option(metavar="HOW", help="Sunny and sunny, 01 and 1: 'merge' or 'distinct'.")
    ] = None,
    decimal: Annotated[str | None, Option(metavar="SIGN", help="The decimal mark, . or ,")] = None,
    dates: Annotated[str | None, Option(metavar="dmy|mdy", help="The order in 01/02/2024.")] = None,
    discretize: Annotated[
        str | None, Option(metavar="METHOD", help="Bin numbers: mdl, quantile:K or uniform:K.")
    ] = None,
    discretize_column: Annotated[list[str] | None, Option(metavar="a,b", help="Bin only these columns.")] = None,
    cuts: Annotated[
        str | None,
        Option(metavar="FILE", help='Bin at the cut-offs in this file: saved ones, or JSON such as {"age": [40, 65]}.'),
    ] = None,
    save_cuts: Annotated[str | None, Option(metavar="FILE", help="Save the cuts of --discretize.")] = None,
) -> "Problem":
    options = dict(locals())
    for consumed in ("file", "save_cuts", "discretize_column"):
        del options[consumed]
    options |= {"discretize_columns": discretize_column}
    loaded = satreduct.load(file, **options)
    if save_cuts is not None:
        loaded.save_cuts(save_cuts)
    return loaded


def request(
    max_size: Annotated[int | None, Option(metavar="K", help="Only reducts of at most K attributes.")] = None,
    include: Annotated[list[str] | None, Option(metavar="a,b", help="Only reducts with all of these.")] = None,
    exclude: Annotated[list[str] | None, Option(metavar="a,b", help="Only reducts with none of these.")] = None,
    at_most: Annotated[
        list[str] | None, Option(metavar="K:a,b", help="Only with at most K of these; repeatable.")
    ] = None,
    at_least: Annotated[
        list[str] | None, Option(metavar="K:a,b", help="Only with at least K of these; repeatable.")
    ] = None,
    costs: Costs = None,
    default_cost: DefaultCost = None,
    max_cost: Annotated[str | None, Option(metavar="C", help="Only reducts that cost at most C.")] = None,
    engine: Annotated[
        str, Option(metavar="NAME", help="auto, sat, search, tree, tree-unguided or expansion.")
    ] = "auto",
    solver: Annotated[
        str | None, Option(metavar="NAME", help="The PySAT solver of the sat engine. [default: minisat-gh]")
    ] = None,
    time_limit: TimeLimit = None,
    jobs: Jobs = None,
) -> dict[str, Any]:
    options = dict(locals())
    groups = {"at_most": list(map(_group, at_most or ())), "at_least": list(map(_group, at_least or ()))}
    return options | groups


def format_for(output: str | None, asked: str | None, formats: Sequence[str]) -> str:
    """The format asked for, or else the one that the output's name ends in, or else the first."""
    ending = _ending(output)
    return asked or (ending if ending in formats else formats[0])


def _ending(path: str | None) -> str:
    return os.path.splitext(path or "")[1][1:].lower()


def _group(text: str) -> tuple[int, str]:
    bound, colon, members = text.partition(":")
    if not colon or not bound.strip().isdecimal():
        raise InputError(f"A group limit is written K:a,b,c, not {names.quoted(text)}.")
    return int(bound), members


def with_groups(command: Callable[..., Ending]) -> Callable[..., int]:
    """The command with each group spread out into its options. It quotes `Problem`, or the help would import that."""
    own = dict(inspect.signature(command).parameters)
    groups = {
        group: inspect.signature(group).parameters for group in (request, problem) if own.pop(group.__name__, None)
    }

    def run(**values: Any) -> int:
        values = getattr(command, "completed", dict)(values)  # a command may fill in options that were not given
        _refuse_clashes(values)
        made: dict[str, Any] = {
            group.__name__: group(**{name: values[name] for name in options}) for group, options in groups.items()
        }
        deadline = now() + (values.get("time_limit") or math.inf)
        ending = command(**{name: values[name] for name in own}, **made)
        seconds_left = 0 if ending.status == INTERRUPTED else deadline - now()
        summarise(made.get("problem"), ending, Clock(max(seconds_left, tuned.closing_seconds)))
        return ending.status

    parameters = [*own.values(), *(option for options in groups.values() for option in options.values())]
    run.__signature__ = inspect.Signature([one.replace(kind=one.KEYWORD_ONLY) for one in parameters])  # type: ignore[attr-defined]
    run.__annotations__ = {one.name: one.annotation for one in parameters}
    run.__doc__ = command.__doc__
    return run


def _refuse_clashes(values: dict[str, Any]) -> None:
    if sum(values.get(name) == "-" for name in INPUTS) > 1:
        raise InputError("Only one file can come from standard input.")
    if (ending := _ending(values.get("output"))) in UNWRITTEN:
        raise InputError(f"No .{ending} file can be written; tables are .csv, reports .html, and the rest is text.")

    inputs = [values.get(name) for name in INPUTS]
    for name in OUTPUTS:
        if values.get(name):
            refuse_overwriting(values[name], inputs)
