"""The commands that judge sets of attributes."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Annotated

from typer import Option

from satreduct.base import names
from satreduct.base.clock import Clock
from satreduct.base.figures import counted
from satreduct.cli import CHECK_FAILED, DONE, OUT_OF_TIME
from satreduct.cli.options import Costs, DefaultCost, Jobs, Json, TimeLimit
from satreduct.cli.terminal import Ending, put, put_json, show
from satreduct.errors import InputError, TimeLimitError

if TYPE_CHECKING:
    from satreduct.problem import Problem


def heuristic(
    problem: "Problem",
    method: Annotated[str, Option(help="matrix-greedy, matrix-tiebreak, matrix-core, scan-vector or quickreduct.")],
    trace: Annotated[bool, Option("--trace", help="Show each step's figures and choice.")] = False,
    all_ties: Annotated[bool, Option("--all-ties", help="List every outcome over all tie choices.")] = False,
    time_limit: TimeLimit = None,
    json: Json = False,
) -> Ending:
    """Run one heuristic and give the verdict on its answer."""
    answer = problem.heuristic(method, all_ties=all_ties, time_limit=time_limit)
    if json:
        put_json(answer.to_dict(trace), problem)
    else:
        put("\n".join(map(str, [*(answer.steps if trace else ()), answer])))
    return Ending(DONE)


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
    default_cost: DefaultCost = None,
    certificate: Annotated[str | None, Option(metavar="DIR", help="Write a proof that the list is complete.")] = None,
    check: Annotated[
        str | None, Option(metavar="DIR", help="Check such a proof, with the reading options that made it.")
    ] = None,
    time_limit: TimeLimit = None,
    jobs: Jobs = None,
    json: Json = False,
) -> Ending:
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
        return Ending(DONE if checked.valid else CHECK_FAILED, *([] if checked.valid else [hint]))
    hints, clock = [], Clock(time_limit)
    if complete or optimal or json or certificate is not None:
        found = problem.verify_all(
            given[0],
            format=candidates_format,
            complete=complete,
            optimal=optimal,
            costs=costs,
            default_cost=default_cost,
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
    return Ending(status, *hints, counted(tally.total(), "candidate") + kinds)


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
) -> Ending:
    """Run every engine and heuristic, and compare them."""
    found = problem.crosscheck(time_limit=time_limit, jobs=jobs)
    show(found, problem, json)
    return Ending(
        DONE if found.passed else CHECK_FAILED if found.disagreed else OUT_OF_TIME,
        "passed" if found.passed else "FAILED" if found.disagreed else "fewer than two engines finished",
    )
