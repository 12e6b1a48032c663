"""What was run and with what, so that stopped work resumes and no stale run is taken for a fresh one."""

import hashlib
import inspect
import json
import platform
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, is_dataclass
from functools import cache, partial
from importlib import metadata
from pathlib import Path
from typing import Any

import satreduct
from satreduct.base.files import write_together
from satreduct.compare.isolation import FAILED, OK, Ended, Figures


@dataclass
class Attempt:
    """One run of a method on a table."""

    table: str
    method: str
    seed: int
    status: str
    note: str = ""
    figures: Figures = field(default_factory=dict)

    @property
    def ok(self) -> bool:
        return self.status == OK

    def __getitem__(self, figure: str) -> Any:
        return self.figures[figure]

    def record(self, figures: Figures | None = None) -> dict[str, Any]:
        """A flat line, with its own figures unless others are given."""
        head = {name: value for name, value in vars(self).items() if name != "figures"}
        return head | (self.figures if figures is None else figures)

    def shown(self, figure: str) -> Any:
        """The figure, or why there is none."""
        return self.figures.get(figure, "") if self.ok else self.status


@dataclass(frozen=True)
class Journal:
    """Outcomes by the fingerprint of all that went into them, a file each. Without a folder it keeps nothing."""

    folder: Path | None

    def outcome(self, key: str, run: Callable[[], Ended]) -> tuple[Ended, bool]:
        """The outcome, and whether it took a run just now."""
        if self.folder is None:
            return run(), True
        with suppress(OSError, ValueError, TypeError):  # absent or damaged
            return Ended(*json.loads((self.folder / f"{key}.json").read_bytes())), False
        outcome = run()
        if outcome.status != FAILED:  # the cause may lie outside all that the key covers
            write_together(self.folder, {f"{key}.json": [json.dumps(outcome, default=str).encode()]})
        return outcome, True


def fingerprint(*things: Any) -> str:
    """Files count by content, and functions by their file. A script may import its neighbours, so they count too."""
    return hashlib.sha256(repr(list(map(_essence, things))).encode()).hexdigest()[:24]


def source_fingerprint(paths: Iterable[Path]) -> str:
    return fingerprint(*sorted(paths))[:8]


def _essence(thing: Any) -> Any:
    if isinstance(thing, Path):
        return _content(thing)
    if isinstance(thing, partial):
        return _essence([thing.func, thing.args, thing.keywords])
    if callable(thing):
        defined = inspect.unwrap(thing)
        if not inspect.isfunction(defined):
            return type(defined).__qualname__
        source, is_script = Path(inspect.getfile(defined)), not defined.__globals__.get("__package__")
        return defined.__qualname__, _content(source), is_script and source_fingerprint(source.parent.glob("*.py"))
    if is_dataclass(thing):
        return _essence(vars(thing))
    if isinstance(thing, dict):
        return _essence(list(thing.items()))
    return list(map(_essence, thing)) if isinstance(thing, list | tuple) else thing


def _content(path: Path) -> str:
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return "unreadable"


@cache
def versions(*packages: str) -> dict[str, str]:
    """Of satreduct, Python and those of the packages that are installed."""
    source = source_fingerprint(Path(satreduct.__file__).parent.rglob("*.py"))
    found = {"satreduct": f"{satreduct.__version__} (source {source})", "Python": platform.python_version()}
    for package in packages:
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found
