"""The commands that say which attributes matter, and whether a reduct is more than chance."""

from typing import Annotated

from typer import Option

from satreduct.cli import DONE, OUT_OF_TIME
from satreduct.cli.options import Jobs, Json, TimeLimit
from satreduct.cli.terminal import Ending, progress_bar, show
lazy from satreduct.problem import Problem


def importance(
    problem: "Problem",
    top: Annotated[int | None, Option(metavar="N", help="Show only the first N.")] = None,
    orders: Annotated[
        int | None,
        Option(metavar="N", help="Random orders of the attributes to try. [default: until the top ten settle]"),
    ] = None,
    seed: Annotated[int, Option(help="Of the random orders.")] = 0,
    time_limit: TimeLimit = None,
    jobs: Jobs = None,
    json: Json = False,
) -> Ending:
    """Rank the attributes by what they tell of the decision."""
    with progress_bar() as progress:
        found = problem.importance(
            top=top, orders=orders, seed=seed, time_limit=time_limit, jobs=jobs, progress=progress
        )
    show(found, problem, json)
    return _ending(found.complete, f"importance {found.verdict}")


def stability(
    problem: "Problem",
    folds: Annotated[int | None, Option(metavar="K", help="Parts to hold out in turn. [default: 10]")] = None,
    shuffles: Annotated[int, Option(metavar="N", help="Shuffles of the decision, for the p-value.")] = 100,
    seed: Annotated[int, Option(help="Of the folds and the shuffles.")] = 0,
    time_limit: Annotated[
        float | None, Option(metavar="SECONDS", help="For all the searches together. [default: 120]")
    ] = None,
    jobs: Jobs = None,
    json: Json = False,
) -> Ending:
    """Test a smallest reduct against resampling and shuffled labels."""
    with progress_bar() as progress:
        found = problem.stability(
            folds=folds, shuffles=shuffles, seed=seed, time_limit=time_limit, jobs=jobs, progress=progress
        )
    show(found, problem, json)
    return _ending(found.complete)


def _ending(complete: bool, *lines: str) -> Ending:
    return Ending(DONE, *lines) if complete else Ending(OUT_OF_TIME, *lines, "INCOMPLETE (time limit)")
