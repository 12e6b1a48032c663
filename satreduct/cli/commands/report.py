"""The command that writes the page."""

import os
from typing import Annotated, Any

from typer import Context, Option

from satreduct.cli import DONE, OUT_OF_TIME
from satreduct.cli.options import Json
from satreduct.cli.terminal import Ending, progress_bar, put_json
from satreduct.errors import InputError
lazy from satreduct.base.files import writing
lazy from satreduct.problem import Problem
lazy from satreduct.report.gathering import TIME_LIMIT


def report(
    problem: "Problem",
    request: dict[str, Any],
    context: Context,
    output: Annotated[str, Option("--output", "-o", metavar="FILE", help="The HTML page; - is standard output.")],
    title: Annotated[str | None, Option(help="The page's heading. [default: the input's name]")] = None,
    json: Json = False,
) -> Ending:
    """Write one page to read and share.

    The time limit is 30 seconds unless given. The page is written even if the limit stops a part of it.
    """
    if json and output == "-":
        raise InputError("The page and --json cannot both go to standard output; give -o a file.")
    with writing(output):  # a mistyped folder should not wait for the search
        os.stat(os.path.dirname(output) or ".")
    file = context.params["file"]
    with progress_bar() as progress:
        found = problem.report(
            title=title or (None if file == "-" else os.path.basename(file)), progress=progress, **request
        )
    found.write(output or "-", flags=True)
    if json:
        put_json(found.to_dict(), problem)
    return Ending(DONE if found.complete else OUT_OF_TIME, str(found))


def _completed(values: dict[str, Any]) -> dict[str, Any]:
    """The default limit binds the closing summary too."""
    return values | {"time_limit": TIME_LIMIT} if values["time_limit"] is None else values


report.completed = _completed  # type: ignore[attr-defined]
