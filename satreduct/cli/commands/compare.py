"""The command that compares heuristics over many tables."""

import inspect
from json import dumps
from typing import Annotated, Any

from typer import Argument, Option

from satreduct.base import names
from satreduct.cli import CHECK_FAILED, DONE, INTERRUPTED, options
from satreduct.cli.options import Json
from satreduct.cli.terminal import Ending, put, say
from satreduct.errors import InputError
lazy from satreduct.compare.journal import Attempt


def compare(
    tables: Annotated[
        list[str], Argument(help="Tables, folders of them, or a TOML file that lists them with their own options.")
    ],
    plugin: Annotated[
        list[str] | None, Option(metavar="FILE", help="Python with functions marked @heuristic; repeatable.")
    ] = None,
    methods: Annotated[
        list[str] | None,
        Option(metavar="a,b", help="Built-in heuristics to run, or 'exact'. [default: all heuristics that apply]"),
    ] = None,
    repeats: Annotated[int, Option(metavar="N", help="Runs of each method on each table, each with its seed.")] = 1,
    folds: Annotated[int, Option(metavar="K", help="Folds for the held-out accuracy; 0 measures none.")] = 5,
    classifier: Annotated[str, Option(help="Of the held-out rows: nearest, knn, tree or svm.")] = "nearest",
    seed: Annotated[int, Option(help="Of the first repeat.")] = 0,
    output: Annotated[
        str, Option("--output", "-o", metavar="FOLDER", help="Write here; the same command resumes.")
    ] = "comparison",
    json: Json = False,
    time_limit: Annotated[float, Option(metavar="SECONDS", help="For each call of a method, and each optimum.")] = 60,
    memory: Annotated[int, Option(metavar="MB", help="For each run.")] = 4000,
    **reading: Any,
) -> Ending:
    """Compare heuristics with the optimum over many tables.

    It writes Markdown, CSV, LaTeX and a plot. The options for reading apply to every table.
    """
    from satreduct.compare import compare

    if output == "-":
        raise InputError("-o names the folder for the files; the tables are printed anyway.")
    try:
        standings = compare(
            tables,
            plugin or (),
            methods=methods,
            options={name: value for name, value in reading.items() if value is not _READING[name].default},
            repeats=repeats,
            folds=folds,
            classifier=classifier,
            seed=seed,
            time_limit=time_limit,
            memory=memory,
            output=output,
            on_run=_tell,
        )
    except KeyboardInterrupt:
        return Ending(INTERRUPTED, "satreduct: Interrupted; the same command resumes.")
    put(dumps(standings.to_dict()) if json else str(standings))
    written = f"The tables are in {names.quoted(output)} as Markdown, CSV and LaTeX, with a plot."
    return Ending(DONE if standings else CHECK_FAILED, *standings.notes, written)


def _tell(trial: Attempt) -> None:
    figures, parts = trial.figures, list[str]()
    if "size" in figures:
        parts += f"size {figures['size']}", figures["verdict"] if figures.get("proved", True) else "not proved"
    if "accuracy" in figures:
        parts.append(f"accuracy {figures['accuracy']:.1%}")
    if not (trial.ok and parts):
        parts.append(names.printable(f"{trial.status}. {trial.note}" if trial.note else trial.status))
    say(f"{names.shown(trial.table)}, {names.shown(trial.method)}, seed {trial.seed}: {', '.join(parts)}")


# The options of the other commands' one table stand for `reading`, less those that name a file for that table alone.
_READING = dict(inspect.signature(options.problem).parameters)
del _READING["file"], _READING["save_cuts"]
*_OWN, _ = inspect.signature(compare).parameters.values()
compare.__signature__ = inspect.Signature([*_OWN, *_READING.values()])  # type: ignore[attr-defined]
