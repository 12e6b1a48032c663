"""The front door: a table or a family of sets, and the questions that can be asked of it, a topic a module."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any, Self

from satreduct.base import sets
from satreduct.base.clock import now
from satreduct.discern.options import MeaningOptions, Number, Orders, Tolerances
from satreduct.problem.analysis import Analyses
from satreduct.problem.checks import Checks
from satreduct.problem.core import with_known_options
from satreduct.problem.facts import Facts
from satreduct.problem.reducts import Reducts
from satreduct.problem.report import Reporting
from satreduct.problem.rules import RuleQuestions
from satreduct.solve import account
from satreduct.solve.subject import Subject
from satreduct.table import load as reading
from satreduct.table.meaning import Meaning
from satreduct.table.model import MissingRule, SetFamily, Table
from satreduct.table.oracle import Oracle

Columns = str | int | Sequence[str | int]


class Problem(Reporting, Reducts, Facts, Checks, RuleQuestions, Analyses):
    """Made by `load`, `from_arrays`, `from_sets` or `from_test`. No question changes the answer to a later one.

    >>> problem = Problem.from_sets([{"a", "b"}, {"b", "c"}])
    >>> list(problem.reducts())
    [('b',), ('a', 'c')]
    """

    @classmethod
    def from_arrays(
        cls,
        X: Any,
        y: Any = None,
        *,
        names: Sequence[str] | None = None,
        decision: Columns = (),
        criterion: str | None = None,
        missing: MissingRule = "value",
        epsilon: Number | None = None,
        tolerance: Tolerances | None = None,
        radius: Number | None = None,
        dominance: bool = False,
        lower: str | Sequence[str] = (),
        order: Orders | None = None,
        ignore: Columns = (),
        use: Columns = (),
        na: str | Sequence[str] = (),
        spellings: str | None = None,
        decimal: str | None = None,
        dates: str | None = None,
        discretize: str | None = None,
        discretize_columns: Columns = (),
        max_categories: int | None = None,
        cuts: Any = None,
    ) -> Self:
        """`X` has a row for each table row, and `y` its decision. None and NaN are missing.

        The other options are those of `load`.

        >>> Problem.from_arrays([[0, 0], [0, 1], [1, 1]], ["n", "y", "y"], names=["a", "b"]).core
        ('b',)
        """
        return cls._read(lambda how: reading.from_arrays(X, y, names, how), locals())

    @classmethod
    def from_sets(cls, family: Iterable[Iterable[str | int]]) -> Self:
        """The reducts are the family's minimal hitting sets.

        >>> Problem.from_sets([[1, 2], [2, 3]]).count().count
        2
        """
        return cls._read(lambda _: reading.from_sets(family), {})

    @classmethod
    def from_test(cls, names: Iterable[str], is_sufficient: Callable[[frozenset[str]], object]) -> Self:
        """The reducts are the minimal sets of names for which a monotone function returns True.

        It is called in this process, and never twice on one set. If its answers show that it is not monotone, an
        `InputError` names the two sets.

        >>> list(Problem.from_test(["a", "b", "c"], lambda kept: "b" in kept or len(kept) > 1).reducts(by_size=True))
        [('b',), ('a', 'c')]
        """
        oracle = Oracle(names, is_sufficient)
        no_rows = reading.Loaded(SetFamily(oracle.names, oracle.numbers, sets.empty(1)), {}, [])
        return cls(no_rows, Subject(oracle, Meaning()), True, 0.0)

    @classmethod
    def _read(cls, read: Callable[[reading.ReadOptions], reading.Loaded], options: Mapping[str, Any]) -> Self:
        asked, began = MeaningOptions(**_filled(MeaningOptions, options)), now()
        loaded = read(reading.ReadOptions(keys=not asked.has_decision, **_filled(reading.ReadOptions, options)))
        data = loaded.data
        if isinstance(data, Table):
            counted = loaded.under(asked.missing, measured=asked.names_a_relation)
            assert isinstance(counted, Table)
            account.refuse_no_rows(data, counted)
            data = counted
        problem = cls(loaded, Subject(data, asked.resolve(data)), asked.chosen_for(data), now() - began)
        given = map(options.get, ("source", "labels", "cuts"))
        problem._inputs = tuple(os.path.abspath(path) for path in given if isinstance(path, str | os.PathLike))
        return problem


@with_known_options
def load(
    source: Any,
    y: Any = None,
    *,
    decision: Columns = (),
    labels: Any = None,
    transpose: bool = False,
    criterion: str | None = None,
    missing: MissingRule = "value",
    epsilon: Number | None = None,
    tolerance: Tolerances | None = None,
    radius: Number | None = None,
    dominance: bool = False,
    lower: str | Sequence[str] = (),
    order: Orders | None = None,
    ignore: Columns = (),
    use: Columns = (),
    na: str | Sequence[str] = (),
    spellings: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    discretize: str | None = None,
    discretize_columns: Columns = (),
    max_categories: int | None = None,
    cuts: Any = None,
    header: bool | None = None,
    sets: bool = False,
    delimiter: str | None = None,
    encoding: str | None = None,
    skip_rows: int | None = None,
    sheet: str | int | None = None,
) -> Problem:
    """Read a path, "-" for standard input, or a pandas, Polars or Arrow frame. With `y`, as `Problem.from_arrays`.

    Each option is the command line's of the same name.

    >>> load("examples/tic-tac-toe.csv").count().count
    9
    """
    return Problem._read(lambda how: reading.load(source, how, y), locals())


def _filled(record: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the options that are given and are fields of the record."""
    return {field.name: options[field.name] for field in fields(record) if options.get(field.name) is not None}
