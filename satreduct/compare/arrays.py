"""A table as the arrays that a plug-in or a classifier gets."""

from typing import Any

import numpy as np

from satreduct.base.sets import Integers
from satreduct.errors import InputError
from satreduct.solve.subject import Subject
from satreduct.table.meaning import Dominance
from satreduct.table.model import MISSING, Table


def table_of(subject: Subject) -> Table:
    if not isinstance(subject.data, Table):
        raise InputError("A set family has no values or decisions; the heuristic can ask only for its problem.")
    return subject.data


def numeric(subject: Subject) -> Any:
    return np.array([domain.numeric for domain in table_of(subject).domains], np.bool_)


def values(subject: Subject) -> Any:
    """Numbers as they are, other values as codes from 0, and NaN where missing. Under dominance, more is better."""
    table, relation = table_of(subject), subject.meaning.relation
    orders = relation.orders if isinstance(relation, Dominance) else [None] * len(table.names)
    cells = np.empty(table.codes.shape)
    for column, codes, domain, order in zip(cells, table.codes, table.domains, orders, strict=True):
        if domain.numeric and not (order and order.values):
            column[:] = domain.floats[codes] * (-1 if order and order.lower else 1)
        else:
            ranks = order.ranks(domain)[codes] if order else codes
            column[:] = np.where(ranks == MISSING, np.nan, ranks - 1.0)
    return np.ascontiguousarray(cells.T)


def decisions(subject: Subject) -> Integers:
    table, relation = table_of(subject), subject.meaning.relation
    codes = relation.ranked(table)[1] if isinstance(relation, Dominance) else table.decisions
    return np.unique(codes, return_inverse=True)[1]
