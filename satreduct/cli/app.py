"""Puts the commands together for Typer."""

import logging
import os
from importlib import import_module
from typing import Annotated

import typer

import satreduct
from satreduct.cli import BAD_INPUT, DONE
from satreduct.cli.help import HeadedCommand
from satreduct.cli.options import with_groups
from satreduct.cli.terminal import Notices
from satreduct.errors import InputError

COMMANDS = {  # each is a function in a module of `commands`
    "enumerate": "reducts.enumerate_reducts",
    "count": "reducts.count",
    "minimum": "reducts.minimum",
    "info": "facts.info",
    "export": "facts.export",
    "heuristic": "checks.heuristic",
    "verify": "checks.verify",
    "crosscheck": "checks.crosscheck",
    "importance": "analysis.importance",
    "stability": "analysis.stability",
    "rules": "rules.rules",
    "classify": "rules.classify",
    "report": "report.report",
    "compare": "compare.compare",
}


def _show_version(asked: bool) -> None:
    if asked:
        print(f"satreduct {satreduct.__version__}")
        raise typer.Exit


def _satreduct(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find the attribute reducts of a decision table."""


def run(arguments: list[str]) -> int:
    # Building a command or the completion takes milliseconds, so a call builds only its own command.
    called = [name for name in arguments[:1] if name in COMMANDS]
    app = typer.Typer(
        add_completion=not called, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]}
    )
    app.callback()(_satreduct)
    for name in called or COMMANDS:
        module, function = COMMANDS[name].split(".")
        work = getattr(import_module(f"satreduct.cli.commands.{module}"), function)
        app.command(name, cls=HeadedCommand)(with_groups(work))
    logging.getLogger("satreduct").addHandler(Notices())
    command = typer.main.get_command(app)
    if not arguments and os.environ.get("_SATREDUCT_COMPLETE"):
        return command.main([], "satreduct")  # a shell asks for completions
    try:
        # A copy, because the parser empties the list that it is given.
        with command.make_context("satreduct", [*arguments] or ["--help"]) as context:
            return command.invoke(context)
    except typer.Exit as stop:
        return DONE if arguments and not stop.exit_code else BAD_INPUT
    except typer.TyperException as error:
        raise InputError(" ".join(error.format_message().split())) from None
    except OSError as error:
        if "--install-completion" not in arguments:
            raise
        raise InputError(f"Cannot write {error.filename}: {error.strerror}; see --show-completion.") from None
