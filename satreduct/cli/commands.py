"""The commands. Each calls one method of `Problem`, prints the result, and returns an exit status."""

import os
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

from typer import Context, Option

from satreduct.base import names
from satreduct.base.clock import Clock, now
from satreduct.base.figures import counted
from satreduct.cli import CHECK_FAILED, DONE, INTERRUPTED, OUT_OF_TIME
from satreduct.cli.options import Checkpoint, Costs, Jobs, Json, Output, Scheduler, TimeLimit, format_for
from satreduct.cli.terminal import destination, progress_bar, put, put_json, say, show, summarise
from satreduct.errors import InputError, TimeLimitError

if TYPE_CHECKING:
    from satreduct.problem import Problem
    from satreduct.solve.optimum import Minimum

STOPPED = {"time limit": OUT_OF_TIME, "interrupted": INTERRUPTED}


def enumerate_reducts(
    problem: "Problem",
    asking: dict[str, Any],
    output: Output = None,
    format: Annotated[str | None, Option(help="text, jsonl, csv or dat. [default: the ending of -o, or text]")] = None,
    limit: Annotated[int | None, Option(metavar="N", help="Stop after N reducts.")] = None,
    by_size: Annotated[bool, Option("--by-size", help="Smallest first.")] = False,
    checkpoint: Checkpoint = None,
    scheduler: Scheduler = None,
) -> int:
    """List all reducts."""
    from satreduct.output.formats import FORMATS

    format = format_for(output, format, FORMATS)
    with progress_bar(results_stream=output is None) as progress:
        run = problem.reducts(limit=limit, by_size=by_size, scheduler=scheduler, progress=progress, **asking)
        try:
            run.write(destination(output), format, checkpoint)
        except KeyboardInterrupt:
            run.status = "interrupted"
    endings = {"complete": "complete", "limit": "stopped at the limit, so there may be more"}
    ending = endings.get(run.status, f"INCOMPLETE ({run.status})")
    if output and run.status in STOPPED and os.path.exists(f"{output}.partial"):
        ending += f"; what was found is in {names.quoted(f'{output}.partial')}"
    summarise(problem, f"{counted(run.count, 'reduct')}, {ending}; {_engine(run.engine, run.statistics)}")
    return STOPPED.get(run.status, DONE)


def _engine(name: str, statistics: dict[str, int]) -> str:
    return ", ".join([f"engine {name}", *(f"{key.replace('_', ' ')} {value:,}" for key, value in statistics.items())])


def count(
    problem: "Problem",
    asking: dict[str, Any],
    by_attribute: Annotated[bool, Option("--by-attribute", help="Also how many hold each attribute.")] = False,
    estimate: Annotated[bool, Option("--estimate", help="Only estimate, in a few seconds.")] = False,
    seed: Annotated[int, Option(help="Of the estimate's random probes.")] = 0,
    checkpoint: Checkpoint = None,
    scheduler: Scheduler = None,
    json: Json = False,
) -> int:
    """Count the reducts, by size."""
    if estimate:
        if by_attribute or checkpoint or scheduler:
            raise InputError("--estimate takes none of --by-attribute, --checkpoint and --scheduler.")
        with progress_bar() as progress:
            estimated = problem.estimate(seed=seed, progress=progress, **asking)
        show(estimated, problem, json)
        summarise(problem)
        return DONE
    with progress_bar() as progress:
        found = problem.count(
            by_attribute=by_attribute, checkpoint=checkpoint, scheduler=scheduler, progress=progress, **asking
        )
    show(found, problem, json)
    ending = "complete" if found.complete else "INCOMPLETE (time limit)"
    summarise(problem, f"{counted(found.count, 'reduct')}, {ending}; {_engine(found.engine, found.statistics)}")
    return DONE if found.complete else OUT_OF_TIME


def minimum(
    problem: "Problem",
    asking: dict[str, Any],
    every: Annotated[bool, Option("--all", help="Every optimal reduct.")] = False,
    json: Json = False,
) -> int:
    """Find and prove a smallest or cheapest reduct.

    To cut the table down to it, pass the line that is printed to export --keep.
    """
    told_cost, told_at = None, now()

    def improved(best: "Minimum") -> None:
        nonlocal told_cost, told_at
        if not best.optimal and (best.cost != told_cost or now() > told_at + 0.2):
            told_cost, told_at = best.cost, now()
            reduct = f"{names.braced(best.reducts[0])} ({best.cost})" if best.reducts else "none"
            say(f"best so far {reduct}, lower bound {best.lower_bound}")

    with progress_bar(results_stream=not json) as progress:
        output = None if json else destination(None)
        found = problem.minimum(all=every, output=output, improved=improved, progress=progress, **asking)
    if json:
        show(found, problem, json)
    summarise(problem, f"{counted(found.count, 'reduct')}: {found.verdict}")
    return STOPPED.get(found.status, DONE)


def info(
    problem: "Problem",
    attributes: Annotated[str | None, Option(metavar="a,b", help="Measure this subset too.")] = None,
    clauses: Annotated[bool, Option("--clauses", help="Add the minimal discernibility set and twins.")] = False,
    matrix: Annotated[bool, Option("--matrix", help="Add a small table's matrix, pair by pair.")] = False,
    time_limit: TimeLimit = None,
    jobs: Jobs = None,
    json: Json = False,
) -> int:
    """Show how the file was read, its consistency and its core."""
    with progress_bar() as progress:
        facts = problem.info(
            attributes=attributes, clauses=clauses, matrix=matrix, time_limit=time_limit, jobs=jobs, progress=progress
        )
    show(facts, problem, json)
    summarise(problem)
    return DONE


def export(
    problem: "Problem",
    format: Annotated[str | None, Option(help="cnf, wcnf, dat or hgr. [default: the ending of -o, or cnf]")] = None,
    keep: Annotated[str | None, Option(metavar="a,b", help="Write the table cut down to these, as CSV.")] = None,
    bins: Annotated[bool, Option("--bins", help="With --keep, write bins and not the original values.")] = False,
    output: Output = None,
    time_limit: TimeLimit = None,
    jobs: Jobs = None,
) -> int:
    """Write a reduced table, or clauses for other solvers.

    With --keep it writes those columns and the decision, and without it the minimal discernibility set.
    """
    from satreduct.output.export import EXPORTS

    if keep is not None:
        if format not in (None, "csv"):
            raise InputError("--keep writes the table as CSV, so it takes no --format.")
        problem.export_table(destination(output), keep, bins=bins)
        summarise(problem)
        return DONE
    format = format_for(output, format, [*EXPORTS, "csv"])
    if bins or format == "csv":
        raise InputError("To write a table, name its columns with --keep a,b; satreduct minimum finds the fewest.")
    with progress_bar(results_stream=output is None) as progress:
        problem.export(destination(output), format, time_limit=time_limit, jobs=jobs, progress=progress)
    summarise(problem, counted(len(problem.clauses()), "clause"))
    return DONE


def heuristic(
    problem: "Problem",
    method: Annotated[str, Option(help="matrix-greedy, matrix-tiebreak, matrix-core, scan-vector or quickreduct.")],
    trace: Annotated[bool, Option("--trace", help="Show each step's figures and choice.")] = False,
    all_ties: Annotated[bool, Option("--all-ties", help="List every outcome over all tie choices.")] = False,
    time_limit: TimeLimit = None,
    json: Json = False,
) -> int:
    """Run one heuristic and give the verdict on its answer."""
    answer = problem.heuristic(method, all_ties=all_ties, time_limit=time_limit)
    if json:
        put_json(answer.to_dict(trace), problem)
    else:
        put("\n".join(map(str, [*(answer.steps if trace else ()), answer])))
    summarise(problem)
    return DONE


def verify(
    problem: "Problem",
    candidate: Annotated[list[str] | None, Option(metavar="a,b", help="A set to check; repeatable.")] = None,
    candidates: Annotated[
        str | None, Option(metavar="FILE", help="Sets by name or column number, one a line, or output of R or Weka.")
    ] = None,
    candidates_format: Annotated[
        str | None, Option(help="text, jsonl, csv, dat, r or weka, if that is in doubt.")
    ] = None,
    complete: Annotated[bool, Option("--complete", help="Are these all of the reducts?")] = False,
    faults: Annotated[
        bool, Option("--faults", help="Show only what is wrong; with --complete, every missing reduct too.")
    ] = False,
    optimal: Annotated[bool, Option("--optimal", help="How far is each from the smallest or cheapest?")] = False,
    costs: Costs = None,
    certificate: Annotated[str | None, Option(metavar="DIR", help="Write a proof that the list is complete.")] = None,
    check: Annotated[
        str | None, Option(metavar="DIR", help="Check such a proof, with the reading options that made it.")
    ] = None,
    time_limit: TimeLimit = None,
    jobs: Jobs = None,
    json: Json = False,
) -> int:
    """Check sets against the table, with evidence."""
    given = [option for option in (candidate or None, candidates, check) if option is not None]
    if len(given) != 1 or (check is not None and (complete or optimal or certificate or faults)):
        raise InputError("Give one of --candidate a,b, --candidates FILE and, on its own, --check DIR.")
    if costs is not None and not optimal:
        raise InputError("--costs goes with --optimal.")
    if faults and json:
        raise InputError("--json gives every verdict, so it takes no --faults.")
    if check is not None:
        checked = problem.check_certificate(check, time_limit=time_limit)
        show(checked, problem, json)
        hint = "Was it made with other reading options, such as --ignore or --discretize?"
        summarise(problem, *([] if checked.valid else [hint]))
        return DONE if checked.valid else CHECK_FAILED
    hints, clock = [], Clock(time_limit)
    if complete or optimal or json or certificate is not None:
        found = problem.verify_all(
            given[0],
            format=candidates_format,
            complete=complete,
            optimal=optimal,
            costs=costs,
            certificate=certificate,
            time_limit=time_limit,
            jobs=jobs,
        )
        put_json(found.to_dict(), problem) if json else put(found.text(faults))
        if found.completeness and not found.completeness.complete:
            if faults:
                listed = [verdict.attributes for verdict in found.verdicts]
                hints.append(_put_missing(problem.unlisted(listed, time_limit=clock.seconds_left, jobs=jobs)))
            else:
                hints.append("More may be missing; --faults lists them all, and hides the sets that are right.")
        if certificate is not None:
            hints.append(
                "Hand it over with the table and these reading options; verify --check DIR checks it."
                if found.certificate
                else "No certificate was written, since the list is incomplete; enumerate -o FILE writes a full one."
            )
        tally = Counter(verdict.verdict for verdict in found.verdicts)
        status = DONE if found.passed else OUT_OF_TIME if found.undecided else CHECK_FAILED
    else:
        tally, verdicts = Counter(), problem.verdicts(given[0], format=candidates_format, time_limit=time_limit)
        while batch := list(islice(verdicts, 1024)):
            put("\n".join(str(verdict) for verdict in batch if not faults or verdict.verdict != "reduct"))
            tally.update(verdict.verdict for verdict in batch)
        status = DONE if tally.keys() <= {"reduct"} else CHECK_FAILED
    kinds = "".join(f"; {kind}: {number:,}" for kind, number in sorted(tally.items()))
    if candidates is not None and tally.keys() - {"reduct"}:
        hints.append("If another tool made the list, check that --criterion and --missing are those that it used.")
    summarise(problem, *hints, counted(tally.total(), "candidate") + kinds)
    return status


def _put_missing(reducts: Iterator[tuple[str, ...]]) -> str:
    count = 0
    try:
        for reduct in reducts:
            put(f"{names.braced(reduct)}: missing")
            count += 1
    except TimeLimitError:
        return f"At least {counted(count, 'reduct')} missing; their list is INCOMPLETE (time limit)."
    return f"{counted(count, 'reduct')} missing."


def crosscheck(
    problem: "Problem",
    time_limit: Annotated[float, Option(metavar="SECONDS", help="For each method.")] = 60,
    jobs: Annotated[int, Option(metavar="N", help="Cores for sat and search; one keeps the times comparable.")] = 1,
    json: Json = False,
) -> int:
    """Run every engine and heuristic, and compare them."""
    found = problem.crosscheck(time_limit=time_limit, jobs=jobs)
    show(found, problem, json)
    summarise(problem, "passed" if found.passed else "FAILED" if found.disagreed else "fewer than two engines finished")
    return DONE if found.passed else CHECK_FAILED if found.disagreed else OUT_OF_TIME


def report(
    problem: "Problem",
    asking: dict[str, Any],
    context: Context,
    output: Annotated[str, Option("--output", "-o", metavar="FILE", help="The HTML page; - is standard output.")],
    title: Annotated[str | None, Option(help="The page's heading. [default: the input's name]")] = None,
) -> int:
    """Write one page to read and share.

    The time limit is 30 seconds unless given. The page is written even if the limit stops a part of it.
    """
    from satreduct.base.files import writing

    with writing(output):  # a mistyped folder should not wait for the search
        os.stat(os.path.dirname(output) or ".")
    file = context.params["file"]
    with progress_bar() as progress:
        found = problem.report(
            title=title or (None if file == "-" else os.path.basename(file)), progress=progress, **asking
        )
    found.write(destination(output))
    summarise(problem, str(found))
    return DONE if found.complete else OUT_OF_TIME
