"""The tables of a comparison: files, folders, and TOML files that give each table its own options."""

import glob
import hashlib
import inspect
import os
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from satreduct.base.names import quoted, unknown
from satreduct.compare.journal import fingerprint
from satreduct.errors import InputError, Option, SatreductError
from satreduct.problem import Problem, load
from satreduct.table.model import SetFamily, Table
from satreduct.table.source import FilePath

Tables = FilePath | Iterable[FilePath] | Mapping[str, Problem]

NOT_TABLES = ("*.md", "*.py", "*.toml", "*.hdr", "*.names", ".*", "README*", "LICENSE*", "SOURCES.*", "expected.tsv")
PATH_OPTIONS = ("labels", "cuts")


class _Entry(NamedTuple):
    path: Path
    options: dict[str, Any]
    name: str | None = None


def in_folder(folder: Path) -> dict[str, Path]:
    paths = [path for path in sorted(folder.glob("*")) if path.is_file() and not any(map(path.match, NOT_TABLES))]
    return dict(zip(_names(paths), paths, strict=True))


def _names(paths: Sequence[Path]) -> list[str]:
    """Each file's name without the ending, or as much more of its path as tells it from the others."""
    stems = [Path(path.name.removesuffix(".gz")).stem for path in paths]
    by_stem, by_name = Counter(stems), Counter(path.name for path in paths)
    return [
        stem if by_stem[stem] == 1 else path.name if by_name[path.name] == 1 else path.as_posix()
        for stem, path in zip(stems, paths, strict=True)
    ]


def problems(tables: Tables, options: Mapping[str, Any], output: FilePath | None) -> dict[str, Problem]:
    """Every table is read before any method runs, so that a mistake shows at once."""
    if isinstance(tables, Mapping):
        if options:
            raise InputError(Option("options"), " says how to read files, and these problems are read already.")
        loaded = {str(name): problem for name, problem in tables.items()}
    else:
        given = list(tables) if isinstance(tables, list | tuple | Iterator) else [tables]
        folders = [Path(each).resolve() for each in given if isinstance(each, str | os.PathLike)]
        if output is not None and Path(output).resolve() in folders:
            raise InputError("The results would be taken for tables next time; choose another ", Option("output"), ".")
        loaded = _read([entry for each in given for entry in _entries(each, _checked(options))])
    if not loaded:
        raise InputError("There are no tables to compare on.")
    for name, problem in loaded.items():
        if not (isinstance(problem, Problem) and isinstance(problem._subject.data, Table | SetFamily)):
            raise InputError(f"{quoted(name)} must be a table or a set family, as satreduct.load gives it.")
        try:
            problem._refuse_a_misleading_default()
        except InputError as error:
            raise InputError(f"Table {quoted(name)}: ", error.message) from None
    return loaded


def _read(entries: list[_Entry]) -> dict[str, Problem]:
    unnamed = iter(_names([entry.path for entry in entries if entry.name is None]))
    loaded: dict[str, Problem] = {}
    for entry in entries:
        name = next(unnamed) if entry.name is None else entry.name
        if name in loaded:
            raise InputError(f"Two tables are called {quoted(name)}; leave one out, or name them in a TOML file.")
        try:
            loaded[name] = load(entry.path, **entry.options)
        except SatreductError as error:
            raise type(error)(f"Table {quoted(name)}: ", error.message) from None
    return loaded


def _entries(given: object, options: dict[str, Any]) -> list[_Entry]:
    if not isinstance(given, str | os.PathLike):
        raise InputError('The tables are paths, or a mapping such as {"zoo": satreduct.load(frame)}.')
    if given == "-":
        raise InputError("A comparison reads files, and not standard input.")
    path = Path(given)
    if path.is_dir():
        if not (found := in_folder(path)):
            raise InputError(f"There are no tables in {quoted(str(path))}.")
        return [_Entry(each, options) for each in found.values()]
    if not path.exists() and (matches := sorted(glob.glob(str(path)))):  # Windows' shells leave patterns as they are
        return [entry for match in matches for entry in _entries(match, options)]
    return _listed(path, options) if path.suffix.lower() == ".toml" else [_Entry(path, options)]


def _listed(path: Path, options: dict[str, Any]) -> list[_Entry]:
    """A table's own options come first, then the caller's, and then those at the top of the file."""

    def beside(listed: dict[str, Any]) -> dict[str, Any]:
        known = _checked(listed)
        return known | {name: path.parent / known[name] for name in PATH_OPTIONS if isinstance(known.get(name), str)}

    shape = f'{quoted(str(path))} must list each table under [[table]], with a line such as file = "zoo.csv".'
    try:
        shared = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {quoted(str(path))}: {getattr(error, 'strerror', error)}.") from None
    if not (isinstance(tables := shared.pop("table", None), list) and tables):
        raise InputError(shape)
    entries = []
    for own in tables:
        if not (isinstance(own, dict) and isinstance(file := own.pop("file", None), str)):
            raise InputError(shape)
        name = str(own.pop("name")) if "name" in own else None
        entries.append(_Entry(path.parent / file, beside(shared) | options | beside(own), name))
    return entries


def _checked(options: Mapping[str, Any]) -> dict[str, Any]:
    """Keywords of `load`, from those or from the command line's names."""
    known = [name for name, each in inspect.signature(load).parameters.items() if each.kind == each.KEYWORD_ONLY]
    checked = {}
    for typed, value in options.items():
        name = typed.replace("-", "_")
        name = "discretize_columns" if name == "discretize_column" else name
        if name not in known:
            raise unknown(typed, known, "option for a table named")
        checked[name] = value
    return checked


def identity(problem: Problem) -> str:
    """Of all that a method can see of a problem."""
    loaded, data, content = problem._loaded, problem._subject.data, hashlib.sha256()
    if isinstance(data, SetFamily):
        content.update(data.sets.tobytes())
    else:
        assert isinstance(data, Table)
        table = loaded.unbinned or data
        for cells in table.codes, table.decisions, data.row_numbers:
            content.update(cells.tobytes())
        for domain in *table.domains, table.decision_domain:
            content.update(repr((list(domain.texts), domain.numeric, domain.declared_order)).encode())
    binning = loaded.binning
    cutting = dict(loaded.cuts), repr(binning.rule), sorted(binning.only), binning.max_categories, list(binning.given)
    return fingerprint(content.hexdigest(), data.names, repr(problem._subject.meaning), cutting)
