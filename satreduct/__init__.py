"""Attribute reducts of decision tables. Start from `load` or `Problem`."""

from satreduct.base.clock import Progress
from satreduct.errors import InputError, LimitError, SatreductError, TimeLimitError, WriteError

# Lazy, so that the command can set up NumPy before it is imported.
lazy from satreduct.problem import Problem, load
lazy from satreduct.verify.manifest import certificate_options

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
