"""Attribute reducts of decision tables. Start from `load` or `Problem`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from satreduct.base.clock import Progress
from satreduct.errors import InputError, LimitError, SatreductError, TimeLimitError, WriteError

if TYPE_CHECKING:
    from satreduct.problem import Problem, load
    from satreduct.verify.manifest import certificate_options

__version__ = "0.2.0"
__all__ = [
    "InputError",
    "LimitError",
    "Problem",
    "Progress",
    "SatreductError",
    "TimeLimitError",
    "WriteError",
    "certificate_options",
    "load",
]

_HOMES = {
    "Problem": "satreduct.problem",
    "load": "satreduct.problem",
    "certificate_options": "satreduct.verify.manifest",
}


def __getattr__(name: str) -> Any:
    # Late, so that the command can set up NumPy before it is imported, and `--help` need not import it.
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'satreduct' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
