"""What every kind of question needs of a problem: its data, its account of them, and the way to a request."""

import inspect
import os
from collections.abc import Callable, Mapping
from functools import cached_property, wraps
from typing import Any

from satreduct.base import names
from satreduct.base.clock import Clock
from satreduct.base.frames import Tabular
from satreduct.base.tunables import tuned
from satreduct.errors import InputError, Option, UnknownNameError, UnknownOptionError
from satreduct.solve import account
from satreduct.solve.request import Request, pose
from satreduct.solve.source import Source, source_for
from satreduct.solve.subject import Subject
from satreduct.table.loaded import Loaded
lazy from satreduct.table.prices import read_costs
lazy from satreduct.verify.verdicts import Verifier


class Core:
    _inputs: tuple[str, ...] = ()  # the files that it was read from

    def __init__(self, loaded: Loaded, subject: Subject, chosen: bool, read_seconds: float) -> None:
        """`chosen` says that the user named the criterion or the relation."""
        self._loaded, self._subject, self._chosen, self._read_seconds = loaded, subject, chosen, read_seconds
        self.attributes: tuple[str, ...] = subject.data.names
        self.criterion, self.missing = subject.meaning.criterion, subject.meaning.missing

    def __init_subclass__(cls) -> None:
        """Gives every public method of every topic the same manners."""
        for name, member in list(vars(cls).items()):
            if isinstance(member, classmethod):
                setattr(cls, name, classmethod(with_known_options(member.__func__)))
            elif inspect.isfunction(member) and not name.startswith("_"):
                setattr(cls, name, _with_notes(with_known_options(member)))

    def __repr__(self) -> str:
        return f"<Problem: {self.summary}>"

    @property
    def summary(self) -> str:
        """The size of the input, and what sufficient means for it."""
        return account.summary(self._subject)

    @property
    def notes(self) -> list[str]:
        """What a reader of the results should know about the input."""
        return self._notes(Clock())

    def _notes(self, clock: Clock) -> list[str]:
        """Less those that the clock leaves no time for."""
        return account.notes(self._loaded, self._subject, clock)

    def _account(self) -> list[str]:
        return [self.summary, *self._notes(Clock(tuned.closing_seconds))]

    def _source(self, options: Mapping[str, Any]) -> Source:
        return source_for(self._subject, self._request(options))

    def _request(self, options: Mapping[str, Any]) -> Request:
        """From a method's `locals()`. It refuses to go on under a default that would mislead."""
        request = self._pose(options)
        self._refuse_a_misleading_default()
        return request

    def _pose(self, options: Mapping[str, Any]) -> Request:
        if isinstance(path := options.get("costs"), str | os.PathLike):
            aside = self._loaded.facts.get("ignored", ())
            options = {**options, "costs": read_costs(path, self.attributes, aside, options.get("default_cost"))}
        return pose(self.attributes, options, (*self._inputs, path))

    def _refuse_a_misleading_default(self, clock: Clock | None = None) -> None:
        if not self._chosen:
            account.refuse_small_region(self._subject, clock)

    @cached_property
    def _verifier(self) -> Verifier:
        return Verifier(self._subject.data, self._subject.meaning)


def with_known_options(function: Callable[..., Any]) -> Any:
    """The function, with an error that names its options where Python would only say that one is unexpected."""

    @wraps(function)
    def checked(*arguments: Any, **options: Any) -> Any:
        code = function.__code__
        known = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        for option in sorted(options.keys() - known):
            takes = [name for name in known if name not in ("self", "cls")]
            kind = f"option of {function.__name__}() named"
            raise UnknownOptionError(names.unknown(option, takes, kind).message)
        return function(*arguments, **options)

    return checked


def _with_notes(method: Callable[..., Any]) -> Any:
    """The method, with what reading decided told by its result, or by its error where that is the cause."""

    @wraps(method)
    def noted(self: Core, *arguments: Any, **options: Any) -> Any:
        try:
            result = method(self, *arguments, **options)
        except InputError as error:
            label = _unknown_name(error)
            if label is None or label not in self._loaded.label_names:
                raise
            told = f"{names.quoted(label)} only labels the rows, so it is no attribute; to make it one, pass "
            raise InputError(told, Option("use", label), ".") from None
        if isinstance(result, Tabular):
            vars(result)["_account"] = self._account
        return result

    return noted


def _unknown_name(error: BaseException | None) -> str | None:
    while error and not isinstance(error, UnknownNameError):
        error = error.__context__
    return error.name if isinstance(error, UnknownNameError) else None
