"""The commands that describe a table, or write it in another form."""

from typing import Annotated

from typer import Option

from satreduct.base.figures import counted
from satreduct.cli import DONE
from satreduct.cli.options import Jobs, Json, Output, TimeLimit, format_for
from satreduct.cli.terminal import Ending, destination, progress_bar, show
from satreduct.errors import InputError
lazy from satreduct.output.export import EXPORTS
lazy from satreduct.problem import Problem


def info(
    problem: "Problem",
    attributes: Annotated[str | None, Option(metavar="a,b", help="Measure this subset too.")] = None,
    clauses: Annotated[bool, Option("--clauses", help="Add the minimal discernibility set and twins.")] = False,
    matrix: Annotated[bool, Option("--matrix", help="Add a small table's matrix, pair by pair.")] = False,
    classes: Annotated[bool, Option("--classes", help="Add each class's lower and upper approximation.")] = False,
    time_limit: TimeLimit = None,
    jobs: Jobs = None,
    json: Json = False,
) -> Ending:
    """Show how the file was read, its consistency and its core."""
    with progress_bar() as progress:
        facts = problem.info(
            attributes=attributes,
            clauses=clauses,
            matrix=matrix,
            classes=classes,
            time_limit=time_limit,
            jobs=jobs,
            progress=progress,
        )
    show(facts, problem, json)
    return Ending(DONE)


def export(
    problem: "Problem",
    format: Annotated[str | None, Option(help="cnf, wcnf, dat or hgr. [default: the ending of -o, or cnf]")] = None,
    keep: Annotated[str | None, Option(metavar="a,b", help="Write the table cut down to these, as CSV.")] = None,
    bins: Annotated[bool, Option("--bins", help="With --keep, write bins and not the original values.")] = False,
    output: Output = None,
    time_limit: TimeLimit = None,
    jobs: Jobs = None,
) -> Ending:
    """Write a reduced table, or clauses for other solvers.

    With --keep it writes those columns and the decision, and without it the minimal discernibility set.
    """
    if keep is not None:
        if format not in (None, "csv"):
            raise InputError("--keep writes the table as CSV, so it takes no --format.")
        problem.export_table(destination(output), keep, bins=bins)
        return Ending(DONE)
    format = format_for(output, format, [*EXPORTS, "csv"])
    if bins or format == "csv":
        raise InputError("To write a table, name its columns with --keep a,b; satreduct minimum finds the fewest.")
    with progress_bar(results_stream=output is None) as progress:
        problem.export(destination(output), format, time_limit=time_limit, jobs=jobs, progress=progress)
    return Ending(DONE, counted(len(problem.clauses()), "clause"))
