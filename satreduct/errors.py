"""The exceptions, and the messages that errors and notes are made of.

A message holds the options that it names as data, so that each front door can word them in its own terms:

>>> message = Message("Pass ", Option("skip_rows", 2), " or ", Option("header", False), ".")
>>> print(message)
Pass skip_rows=2 or header=False.
>>> worded(message, Option.as_flag)
'Pass --skip-rows 2 or --no-header.'
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, Self


class Option(NamedTuple):
    """An option by its Python name and, where the message suggests one, its value."""

    name: str
    value: str | float | None = None

    def as_keyword(self) -> str:
        if self.value is None:
            return self.name
        return f'{self.name}="{self.value}"' if isinstance(self.value, str) else f"{self.name}={self.value}"

    def as_flag(self) -> str:
        flag = self.name.replace("_", "-")
        if self.value is None or isinstance(self.value, bool):
            return f"--no-{flag}" if self.value is False else f"--{flag}"
        plain = re.fullmatch(r"\w[\w.,:=-]*", str(self.value))
        return f"--{flag} {self.value}" if plain else f'--{flag} "{self.value}"'


class Message(str):
    """Text in Python's terms that remembers its options. To keep them, pass it on as a part, not in an f-string."""

    parts: tuple[str | Option, ...]

    def __new__(cls, *parts: str | Option) -> Self:
        message = super().__new__(cls, "".join(worded(part, Option.as_keyword) for part in parts))
        message.parts = parts
        return message


def worded(text: str | Option, wording: Callable[[Option], str]) -> str:
    if isinstance(text, Message):
        return "".join(worded(part, wording) for part in text.parts)
    return wording(text) if isinstance(text, Option) else text


class SatreductError(Exception):
    """The base of everything that satreduct raises on purpose. It takes the parts of a `Message`."""

    def __init__(self, *parts: str | Option) -> None:
        self.message = Message(*parts)
        super().__init__(self.message)


class InputError(SatreductError, ValueError):
    """A file, a name or an option is wrong or ambiguous."""


class UnknownNameError(InputError):
    """A name is none of those that it could be."""

    name = ""


class UnknownOptionError(InputError, TypeError):
    """A function was given a keyword that it does not take."""


class WriteError(SatreductError, OSError):
    """A file could not be written. An earlier file of that name is as it was."""


class LimitError(SatreductError):
    """The job is past a limit stated in docs/limits.md."""


class TimeLimitError(SatreductError):
    """The time limit passed before there was any answer to give."""


class MissingExtraError(SatreductError, ImportError):
    """An optional dependency is not installed."""


@contextmanager
def needing_extra(extra: str, need: str) -> Iterator[None]:
    """Around the imports of an extra: if they fail, the error states the need and gives the install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(f'{need}: run pip install ".[{extra}]" in the satreduct folder.') from error
