"""The commands that find reducts."""

from contextlib import suppress
from typing import Annotated, Any

from typer import Option

from satreduct.base import names
from satreduct.base.clock import now
from satreduct.base.figures import counted
from satreduct.cli import DONE, OUT_OF_TIME, STOPPED
from satreduct.cli.options import Checkpoint, Json, Output, Scheduler, format_for
from satreduct.cli.terminal import Ending, destination, kept_aside, progress_bar, say, show
from satreduct.errors import InputError
lazy from satreduct.output.formats import FORMATS
lazy from satreduct.problem import Problem
lazy from satreduct.solve.optimum import Minimum


def enumerate_reducts(
    problem: "Problem",
    request: dict[str, Any],
    output: Output = None,
    format: Annotated[str | None, Option(help="text, jsonl, csv or dat. [default: the ending of -o, or text]")] = None,
    limit: Annotated[int | None, Option(metavar="N", help="Stop after N reducts.")] = None,
    by_size: Annotated[bool, Option("--by-size", help="Smallest first.")] = False,
    diverse: Annotated[int | None, Option(metavar="N", help="Only N short reducts that overlap little.")] = None,
    max_overlap: Annotated[
        int | None, Option(metavar="K", help="With --diverse, no two share over K attributes outside the core.")
    ] = None,
    sample: Annotated[int | None, Option(metavar="N", help="Only N reducts, drawn near uniformly.")] = None,
    seed: Annotated[int | None, Option(help="Of the sample. [default: 0]")] = None,
    checkpoint: Checkpoint = None,
    scheduler: Scheduler = None,
) -> Ending:
    """List all reducts, or a diverse or random few."""
    format = format_for(output, format, FORMATS)
    with progress_bar(results_stream=output is None) as progress:
        request = request | {"diverse": diverse, "max_overlap": max_overlap, "sample": sample, "seed": seed}
        run = problem.reducts(limit=limit, by_size=by_size, scheduler=scheduler, progress=progress, **request)
        with suppress(KeyboardInterrupt):  # the run's status tells of it
            run.write(destination(output), format, checkpoint)
    endings = {"complete": "complete", "limit": "stopped at the limit, so there may be more"}
    ending = endings.get(run.status, f"INCOMPLETE ({run.status})")
    if run.status in endings:
        ending = getattr(run, "verdict", ending)
    if run.status in STOPPED:
        ending += kept_aside(output)
    return Ending(
        STOPPED.get(run.status, DONE),
        f"{counted(run.count, 'reduct')}, {ending}; {_engine(run.engine, run.statistics)}",
    )


def _engine(name: str, statistics: dict[str, int]) -> str:
    return ", ".join([f"engine {name}", *(f"{key.replace('_', ' ')} {value:,}" for key, value in statistics.items())])


def count(
    problem: "Problem",
    request: dict[str, Any],
    by_attribute: Annotated[bool, Option("--by-attribute", help="Also how many hold each attribute.")] = False,
    estimate: Annotated[bool, Option("--estimate", help="Only estimate, in a few seconds.")] = False,
    seed: Annotated[int, Option(help="Of the estimate's random trials.")] = 0,
    checkpoint: Checkpoint = None,
    scheduler: Scheduler = None,
    json: Json = False,
) -> Ending:
    """Count the reducts, by size."""
    if estimate:
        if checkpoint or scheduler:
            raise InputError("--estimate takes neither --checkpoint nor --scheduler.")
        with progress_bar() as progress:
            estimated = problem.estimate(by_attribute=by_attribute, seed=seed, progress=progress, **request)
        show(estimated, problem, json)
        return Ending(DONE)
    with progress_bar() as progress:
        found = problem.count(
            by_attribute=by_attribute, checkpoint=checkpoint, scheduler=scheduler, progress=progress, **request
        )
    show(found, problem, json)
    ending = "complete" if found.complete else "INCOMPLETE (time limit)"
    return Ending(
        DONE if found.complete else OUT_OF_TIME,
        f"{counted(found.count, 'reduct')}, {ending}; {_engine(found.engine, found.statistics)}",
    )


def minimum(
    problem: "Problem",
    request: dict[str, Any],
    every: Annotated[bool, Option("--all", help="Every optimal reduct.")] = False,
    tradeoff: Annotated[
        bool, Option("--tradeoff", help="The best quality for each size, to choose --epsilon.")
    ] = False,
    json: Json = False,
) -> Ending:
    """Find and prove a smallest or cheapest reduct.

    To cut the table down to it, pass the line that is printed to export --keep.
    """
    if tradeoff:
        if every:
            raise InputError("--tradeoff gives one set for each size, so it does not take --all.")
        with progress_bar() as progress:
            curve = problem.tradeoff(progress=progress, **request)
        show(curve, problem, json)
        return Ending(STOPPED.get(curve.status, DONE), "complete" if curve.complete else f"INCOMPLETE ({curve.status})")
    told_cost, told_at = None, now()

    def improved(best: Minimum) -> None:
        nonlocal told_cost, told_at
        if not best.optimal and (best.cost != told_cost or now() > told_at + 0.2):
            told_cost, told_at = best.cost, now()
            reduct = f"{names.braced(best.reducts[0])} ({best.cost})" if best.reducts else "none"
            say(f"best so far {reduct}, lower bound {best.lower_bound}")

    with progress_bar(results_stream=not json) as progress:
        output = None if json else destination(None)
        found = problem.minimum(all=every, output=output, improved=improved, progress=progress, **request)
    if json:
        show(found, problem, json)
    return Ending(
        STOPPED.get(found.status, DONE), f"{counted(found.count, 'reduct')}: {found.verdict}", *found.closing_lines[1:]
    )
