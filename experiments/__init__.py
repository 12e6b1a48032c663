"""Studies that compare methods. Run `python -m experiments`; docs/experiments.md explains the rest."""

import os

lazy from experiments.enumerators import method
lazy from satreduct.compare import heuristic

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # before NumPy loads; its threads would share a run's one core

__all__ = ["heuristic", "method"]
