"""The commands that judge sets of attributes."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from typer import Option

from satreduct import errors
from satreduct.base import names
from satreduct.base.clock import Clock, now
from satreduct.base.figures import counted
from satreduct.base.tunables import tuned
from satreduct.cli import CHECK_FAILED, DONE, OUT_OF_TIME
from satreduct.cli.commands.rules import verify_rules
from satreduct.cli.options import Costs, DefaultCost, Jobs, Json, TimeLimit
from satreduct.cli.terminal import Ending, put, put_json, say, show
from satreduct.errors import InputError, TimeLimitError
lazy from satreduct.analysis.audit import Verification
lazy from satreduct.problem import Problem
lazy from satreduct.verify.manifest import certificate_options
lazy from satreduct.verify.relations import RELATION_OPTIONS
lazy from satreduct.verify.verdicts import Verdict

_METHODS = "matrix-greedy, matrix-tiebreak, matrix-core, scan-vector, quickreduct, greedy or neighbourhood."
_WAYS = {  # the ways to say what to verify, each with the further options that apply to it
    "candidate": {"complete", "faults", "optimal", "costs", "default_cost", "certificate"},
    "candidates": {"complete", "faults", "optimal", "costs", "default_cost", "certificate", "candidates_format"},
    "check": set(),
    "rules": {"min_confidence", "faults"},
}


def heuristic(
    problem: "Problem",
    method: Annotated[str, Option(help=_METHODS)],
    trace: Annotated[bool, Option("--trace", help="Show each step's figures and choice.")] = False,
    all_ties: Annotated[bool, Option("--all-ties", help="List every outcome over all tie choices.")] = False,
    time_limit: TimeLimit = None,
    json: Json = False,
) -> Ending:
    """Run one heuristic and give the verdict on its answer."""
    answer = problem.heuristic(method, all_ties=all_ties, time_limit=time_limit)
    if json:
        put_json(answer.to_dict(), problem)
    else:
        put("\n".join(map(str, [*(answer.steps if trace else ()), answer])))
    return Ending(CHECK_FAILED if answer.verdict == "insufficient" else DONE)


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
    check: Annotated[str | None, Option(metavar="DIR", help="Check such a proof; it records the options.")] = None,
    rules: Annotated[str | None, Option(metavar="FILE", help="Check IF-THEN rules, ours or another tool's.")] = None,
    min_confidence: Annotated[
        str | None, Option(metavar="SHARE", help="With --rules: what a rule must reach. [default: 1]")
    ] = None,
    time_limit: TimeLimit = None,
    jobs: Jobs = None,
    json: Json = False,
) -> Ending:
    """Check sets or rules against the table, with evidence."""
    if rules is not None:
        return verify_rules(problem, rules, min_confidence, faults, json, time_limit)
    if check is not None:
        checked = problem.check_certificate(check, time_limit=time_limit)
        put_json(checked.to_dict(), problem) if json else put(checked.text(errors.Option.as_flag))
        return Ending(DONE if checked else CHECK_FAILED)

    given, clock = candidate or candidates or (), Clock(time_limit)
    with _format_as_candidates_format():
        if not (complete or optimal or json or costs or default_cost or certificate is not None):
            tally = _put_verdicts(problem.verdicts(given, format=candidates_format, time_limit=time_limit), faults)
            return Ending(DONE if tally.keys() <= {"reduct"} else CHECK_FAILED, *_tallied(tally, candidates))
        found = problem.verify_all(
            given,
            format=candidates_format,
            complete=complete,
            optimal=optimal,
            costs=costs,
            default_cost=default_cost,
            certificate=certificate,
            time_limit=time_limit,
            jobs=jobs,
        )
    put_json(found.to_dict(), problem) if json else _put_all(found.lines(faults))
    hints = []
    if found.completeness is not None and not found.completeness:
        hints.append(_put_missing(problem, found, clock, jobs) if faults else _MORE_MISSING)
    if certificate is not None:
        hints.append(_HAND_OVER if found.certificate else _NOT_CERTIFIED)
    status = DONE if found else OUT_OF_TIME if found.undecided else CHECK_FAILED
    return Ending(status, *hints, *_tallied(Counter(verdict.verdict for verdict in found.verdicts), candidates))


_MORE_MISSING = "More may be missing; --faults lists them all, and hides the sets that are right."
_HAND_OVER = "Hand it over with the table; verify TABLE --check DIR checks it."
_NOT_CERTIFIED = "No certificate was written, since the list is incomplete; enumerate -o FILE writes a full one."


def _completed(values: dict[str, Any]) -> dict[str, Any]:
    """Before the table is read: refuses options that do not go together, and adds those that a certificate records."""
    given = {name for name, value in values.items() if value not in (None, False, [], ())}
    if len(ways := given & _WAYS.keys()) != 1:
        *others, last = (errors.Option(way).as_flag() for way in _WAYS)
        raise InputError(f"Give one of {', '.join(others)} and {last}.")
    [way] = ways
    for name in sorted(given & set().union(*_WAYS.values()) - _WAYS[way]):
        raise InputError(errors.Option(name), " does not go with ", errors.Option(way), ".")
    if {"faults", "json"} <= given:
        raise InputError("--json gives every verdict, so it takes no --faults.")
    return values | _recorded(values) if way == "check" else values


verify.completed = _completed  # type: ignore[attr-defined]


def _recorded(values: dict[str, Any]) -> dict[str, Any]:
    """What the user typed has its way, and the check then says whether it still is the certificate's question."""
    typed = {name for name, value in values.items() if value is not None and (value or name == "header")}
    for name in typed & RELATION_OPTIONS.keys():  # one relation rules out the others
        typed |= RELATION_OPTIONS.keys() - RELATION_OPTIONS[name]
    if "discretize" in typed:
        typed.add("cuts")
    recorded = certificate_options(values["check"], labels=values["labels"])
    taken = {name: value for name, value in recorded.items() if name not in typed}
    if unusual := [name for name in taken if name not in ("criterion", "missing")]:
        say(f"Taken from the certificate: {', '.join(errors.Option(name).as_flag() for name in unusual)}.")
    return taken


@contextmanager
def _format_as_candidates_format() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        renamed = {errors.Option("format"): errors.Option("candidates_format")}
        raise InputError(*(renamed.get(part, part) for part in error.message.parts)) from None  # type: ignore[arg-type]


def _put_all(lines: Iterable[str]) -> None:
    """Many lines to a write. None waits long, and none that is known is lost to the time limit."""
    held: list[str] = []
    due = now() + tuned.report_seconds
    try:
        for line in lines:
            held.append(line)
            if len(held) >= tuned.verdict_batch or now() > due:
                text, held, due = "\n".join(held), [], now() + tuned.report_seconds
                put(text)
    finally:
        put("\n".join(held))


def _put_verdicts(verdicts: Iterable[Verdict], only_faults: bool) -> Counter[str]:
    tally: Counter[str] = Counter()

    def lines() -> Iterator[str]:
        for verdict in verdicts:
            tally[verdict.verdict] += 1
            if not (only_faults and verdict):
                yield str(verdict)

    _put_all(lines())
    return tally


def _put_missing(problem: Problem, found: Verification, clock: Clock, jobs: int | None) -> str:
    listed, count = (verdict.attributes for verdict in found.verdicts), 0

    def lines() -> Iterator[str]:
        nonlocal count
        for reduct in problem.unlisted(listed, time_limit=clock.seconds_left, jobs=jobs):
            count += 1
            yield f"{names.braced(reduct)}: missing"

    try:
        _put_all(lines())
    except TimeLimitError:
        return f"At least {counted(max(count, 1), 'reduct')} missing; their list is INCOMPLETE (time limit)."
    return f"{counted(count, 'reduct')} missing."


def _tallied(tally: Counter[str], file: str | None) -> list[str]:
    kinds = "".join(f"; {kind}: {number:,}" for kind, number in sorted(tally.items()))
    hint = "If another tool made the list, check that --criterion, --epsilon and --missing are those that it used."
    return [*([hint] if file and tally.keys() - {"reduct"} else []), counted(tally.total(), "candidate") + kinds]


def crosscheck(
    problem: "Problem",
    time_limit: Annotated[float, Option(metavar="SECONDS", help="For each method.")] = 60,
    jobs: Annotated[int, Option(metavar="N", help="Cores for sat and search; one keeps the times comparable.")] = 1,
    json: Json = False,
) -> Ending:
    """Run every engine and heuristic, and compare them."""
    found = problem.crosscheck(time_limit=time_limit, jobs=jobs)
    show(found, problem, json)
    if found.disagreed:
        return Ending(CHECK_FAILED, "FAILED")
    return Ending(DONE, "passed") if found else Ending(OUT_OF_TIME, "fewer than two engines finished")
