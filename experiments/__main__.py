"""The command: `python -m experiments STUDY [FOLDER]`."""

import argparse
import math
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from experiments import studies
from experiments.enumerators import METHODS
from experiments.isolation import DISPUTED
from experiments.lab import STUDIES, Lab, Settings
from experiments.tables import option
from satreduct import InputError, SatreductError
from satreduct.base.names import quoted, split, unknown
from satreduct.compare.isolation import FAILED, WRONG
from satreduct.compare.plugins import Selector, by_name, marked_in


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}.")


def at_least(least: float, kind: type) -> Callable[[str], Any]:
    def number(text: str) -> Any:
        if not least <= kind(text) < math.inf:
            raise argparse.ArgumentTypeError(f"must be at least {least}, not {text}")
        return kind(text)

    return number


def parser() -> Parser:
    command = Parser(
        prog="python -m experiments",
        usage="%(prog)s STUDY[,STUDY] [FOLDER] [options]",
        description="Runs a study, and writes its CSV, Markdown and plot. A second call resumes it.",
        epilog=studies.listing(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = command.add_argument
    add("studies", nargs="?", type=split, metavar="STUDY", help="one or more of the studies below")
    add("folder", nargs="?", type=Path, metavar="FOLDER", help="of tables (default: $SATREDUCT_DATA)")
    add(
        "--out",
        type=Path,
        default=Path(__file__).with_name("results"),
        metavar="DIR",
        help="default: experiments/results",
    )
    add("--quick", action="store_true", help="small generated tables, and no repeats")
    add("--time-limit", type=at_least(0.01, float), metavar="S", help="for each run (default: the study's own)")
    add("--memory", type=at_least(1, int), default=4000, metavar="MB", help="for each run (default: 4000)")
    add("--repeats", type=at_least(1, int), metavar="N", help="of each run that finishes (default: the study's own)")
    add("--seed", type=at_least(0, int), default=0, metavar="N", help="of generated tables and of the first repeat")
    add("--tables", type=split, metavar="A,B", help="only these, by file name without the ending")
    add("--methods", type=split, metavar="A,B", help="only these")
    add("--read", type=option, action="append", default=[], metavar="OPTION=VALUE", help="such as decision=class")
    add("--plugin", type=Path, action="append", default=[], metavar="FILE", help="with more methods or heuristics")
    return command


def load_plugin(path: Path) -> list[Selector]:
    """Its heuristics. Its methods and studies add themselves."""
    before = {**METHODS}, {**STUDIES}
    heuristics = marked_in(path)
    if not heuristics and before == (METHODS, STUDIES):
        raise InputError(f"The plug-in {quoted(str(path))} adds nothing; put @heuristic or @method above its function.")
    return list(heuristics.values())


def run(arguments: list[str]) -> int:
    asked = vars(parser().parse_intermixed_args(arguments))
    names, plugins = asked.pop("studies"), asked.pop("plugin")
    if not names:
        parser().print_help()
        return 0
    if sys.platform != "linux":
        raise InputError("The studies fork their runs and read /proc, so they need Linux; satreduct compare does not.")
    for name in set(names) - STUDIES.keys():
        raise unknown(name, list(STUDIES), "study")
    asked["heuristics"] = by_name(function for path in plugins for function in load_plugin(path))
    data = None if asked["quick"] else os.environ.get("SATREDUCT_DATA")
    folder = asked["folder"] or (Path(data) if data else None)
    if folder and not folder.is_dir():
        raise InputError(f"There is no folder {quoted(str(folder))}.")
    settings = Settings(**asked | {"folder": folder, "out": asked["out"].resolve(), "read": dict(asked["read"])})
    sound = True
    for name in names:
        lab = Lab(STUDIES[name], settings)
        lab.study.conduct(lab)
        page = lab.page.write(lab.runs, lab.caps, lab.seed, lab.repeats)
        print(page.read_text(encoding="utf-8"), flush=True)
        print(f"{name}: written to {page}, with its runs in {page.stem}.csv", file=sys.stderr)
        sound &= not any(run.status in (WRONG, DISPUTED, FAILED) for run in lab.runs)
    return 0 if sound else 1


def main() -> int:
    for stop in signal.SIGTERM, signal.SIGHUP:  # so that the run under way is ended too
        signal.signal(stop, signal.default_int_handler)
    try:
        return run(sys.argv[1:])
    except KeyboardInterrupt:
        print("experiments: Interrupted; the same command resumes.", file=sys.stderr)
        return 130
    except (SatreductError, OSError) as error:
        print(f"experiments: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
