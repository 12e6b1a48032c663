"""Studies that compare methods. Run `python -m experiments`; docs/experiments.md explains the rest."""

from experiments.enumerators import method
from satreduct.compare import heuristic

__all__ = ["heuristic", "method"]
