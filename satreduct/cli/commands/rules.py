"""The commands that find rules and let them vote."""

from typing import Annotated

from typer import Option

from satreduct.base import names
from satreduct.base.figures import counted
from satreduct.cli import CHECK_FAILED, DONE, STOPPED
from satreduct.cli.options import Jobs, Json, Output, TimeLimit, format_for
from satreduct.cli.terminal import Ending, destination, kept_aside, progress_bar, show
from satreduct.errors import InputError
lazy from satreduct.problem import Problem
lazy from satreduct.rules.cover import Cover
lazy from satreduct.rules.formats import FORMATS
lazy from satreduct.rules.predictions import Predictions

MinSupport = Annotated[int, Option(metavar="N", help="Only rules that at least N rows support.")]
MaxSize = Annotated[int | None, Option("--max-size", metavar="K", help="Only rules of at most K conditions.")]
Attributes = Annotated[list[str] | None, Option(metavar="a,b", help="Only conditions on these, such as a reduct.")]
CONFIDENCE_HELP = "The share of the rows it fits for which a rule must hold."


def rules(
    problem: "Problem",
    output: Output = None,
    format: Annotated[str | None, Option(help="text, jsonl or csv. [default: the ending of -o, or text]")] = None,
    min_support: MinSupport = 1,
    min_confidence: Annotated[str, Option(metavar="SHARE", help=CONFIDENCE_HELP)] = "1",
    conditions: MaxSize = None,
    attributes: Attributes = None,
    class_: Annotated[list[str] | None, Option("--class", metavar="CLASS", help="Only its rules; repeatable.")] = None,
    top: Annotated[int | None, Option(metavar="N", help="Only the N best supported, best first.")] = None,
    cover: Annotated[bool, Option("--cover", help="Only the fewest that explain every explainable row.")] = False,
    lem2: Annotated[bool, Option("--lem2", help="Only the greedy cover that LEM2 picks.")] = False,
    count: Annotated[bool, Option("--count", help="Only count them, by size.")] = False,
    json: Annotated[bool, Option("--json", help="Print one JSON object; not for a stream.")] = False,
    engine: Annotated[str, Option(help="auto, search or sat.")] = "auto",
    solver: Annotated[str | None, Option(help="The PySAT solver of the sat engine. [default: minisat-gh]")] = None,
    time_limit: TimeLimit = None,
    jobs: Jobs = None,
) -> Ending:
    """List the minimal IF-THEN rules."""
    _refuse_unused_meaning(problem)
    if (count or json) and (output or format):
        raise InputError("--count and --json print their answer, and take neither -o nor --format.")
    if json and not (count or cover or lem2 or top is not None):
        raise InputError("--json goes with --count, --top, --cover or --lem2; to stream rules, pass --format jsonl.")
    with progress_bar(results_stream=not (output or count or cover)) as progress:
        found = problem.rules(
            min_support=min_support,
            min_confidence=min_confidence,
            max_size=conditions,
            attributes=attributes,
            class_=class_,
            top=top,
            cover=cover,
            lem2=lem2,
            engine=engine,
            solver=solver,
            time_limit=time_limit,
            jobs=jobs,
            progress=progress,
        )
        tally, interrupted = found.tally() if count else None, False
        if not (count or json):
            try:
                found.write(destination(output), format_for(output, format, list(FORMATS)))
            except KeyboardInterrupt:
                interrupted = True
    if count or json:
        show(tally or found, problem, json)
    status = "interrupted" if interrupted else found.status
    if isinstance(found, Cover) and not interrupted:
        return Ending(STOPPED.get(found.proof, DONE), found.verdict)
    ending = "complete" if status == "complete" else f"INCOMPLETE ({status})"
    if status in STOPPED:
        ending += kept_aside(output)
    return Ending(STOPPED.get(status, DONE), f"{counted(found.count, 'rule')}, {ending}")


def classify(
    problem: "Problem",
    folds: Annotated[int | None, Option(metavar="K", help="Cross-validate in K folds. [default: 10]")] = None,
    apply: Annotated[str | None, Option(metavar="FILE", help="Classify these new rows, and write CSV.")] = None,
    output: Output = None,
    min_support: MinSupport = 1,
    min_confidence: Annotated[str | None, Option(metavar="SHARE", help=CONFIDENCE_HELP)] = None,
    conditions: MaxSize = None,
    attributes: Attributes = None,
    draws: Annotated[str | None, Option(metavar="N", help="Times that a rule is drawn, or 'all' rules.")] = None,
    seed: Annotated[int, Option(help="Of the draws and the folds.")] = 0,
    json: Json = False,
    time_limit: TimeLimit = None,
    jobs: Jobs = None,
) -> Ending:
    """Let rules vote: cross-validate them, or classify new rows."""
    _refuse_unused_meaning(problem)
    if output and (json or apply is None):
        raise InputError("-o takes the CSV of --apply; everything else is printed.")
    with progress_bar() as progress:
        found = problem.classify(
            folds=folds,
            apply=apply,
            min_support=min_support,
            min_confidence=min_confidence,
            max_size=conditions,
            attributes=attributes,
            draws=draws,
            seed=seed,
            time_limit=time_limit,
            jobs=jobs,
            progress=progress,
        )
    if isinstance(found, Predictions) and not json:
        found.write(destination(output))
    else:
        show(found, problem, json)
    lines = [found.summary] if isinstance(found, Predictions) else []
    if continuous := problem._binned_by_default():
        lines.append(f"For the rules, {names.listed(continuous)} went into bins by MDL; --discretize chooses others.")
    return Ending(DONE, *lines)


def verify_rules(
    problem: Problem, path: str, min_confidence: str | None, faults: bool, json: bool, time_limit: float | None
) -> Ending:
    """What `verify --rules` does."""
    _refuse_unused_meaning(problem)
    found = problem.verify_rules(path, min_confidence=min_confidence or 1, time_limit=time_limit)
    show(found if json else found.text(faults), problem, json)
    return Ending(DONE if found else CHECK_FAILED, found.summary)


def _refuse_unused_meaning(problem: Problem) -> None:
    """In Python one problem serves many questions; a command asks only this one."""
    meaning = problem._subject.meaning
    if meaning.epsilon:
        raise InputError("Rules take no --epsilon; to allow exceptions, pass --min-confidence.")
    if meaning.criterion not in ("positive", "keys"):
        raise InputError("Rules are the same under every criterion; leave out --criterion.")
