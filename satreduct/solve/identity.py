"""What decides a request's answer, so that a checkpoint resumes only the run that wrote it.

Stored checkpoints hold a digest of this, so for what format 1 could ask it must never change.
"""

import hashlib
import os

import numpy as np

from satreduct.base import sets
from satreduct.errors import InputError, Option
from satreduct.parallel.checkpoint import Checkpoint
from satreduct.solve.source import Source
from satreduct.table.model import MISSING, SetFamily, Table
from satreduct.table.oracle import Oracle


def checkpoint_of(source: Source, path: str | os.PathLike[str], *details: object) -> Checkpoint:
    """`details` are the parts of the question that the source does not know."""
    data, meaning, filters = source.subject.data, source.subject.meaning, source.request.filters
    if isinstance(data, Oracle):
        raise InputError(
            Option("checkpoint"), " cannot be used with a function, which may have changed by the next run."
        )
    problem = _content(data), data.names, data.numbers, meaning.criterion, meaning.missing
    asked = min(filters.max_size, len(data.names)), hex(filters.include), hex(filters.exclude), sorted(filters.quotas)
    return Checkpoint(path, len(data.names), [problem, asked, details, *meaning.fingerprint(data)])


def _content(data: Table | SetFamily) -> str:
    """Of which cells are equal, and not of how this version happens to code them."""
    content = hashlib.sha256()
    if isinstance(data, SetFamily):
        content.update(repr(sorted(map(hex, set(sets.to_masks(data.sets))))).encode())
        return content.hexdigest()
    rows = np.arange(data.rows)
    for column in (*data.codes, data.decisions):
        first_rows = np.full(int(column.max(initial=0)) + 1, len(rows), "<i8")
        np.minimum.at(first_rows, column, rows)
        first_rows[MISSING] = -1
        content.update(first_rows[column].data)
    return content.hexdigest()
