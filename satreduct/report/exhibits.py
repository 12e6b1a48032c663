"""A reduct's witnesses with the cells of their rows, so that a reader can check them on the page."""

from typing import NamedTuple

import numpy as np

from satreduct.base.names import printable
from satreduct.table.loaded import Loaded
from satreduct.table.meaning import Dominance, Meaning, Tolerance
from satreduct.table.model import Table
from satreduct.verify.verdicts import Verdict
from satreduct.verify.witnesses import RowPair

WIDEST = 14  # attributes; a longer reduct shows only each witness's own
LONGEST = 100  # witnesses


class Row(NamedTuple):
    name: str
    line: int | None
    cells: list[str]
    decision: str


class ShownPair(NamedTuple):
    attribute: str  # which the two rows need
    rows: list[Row]
    reason: str  # empty where equal cells speak for themselves


class Exhibit(NamedTuple):
    columns: tuple[str, ...] | None  # None where a pair has only its own attribute's cells
    pairs: list[ShownPair]


def exhibit(verdict: Verdict, loaded: Loaded, table: Table, meaning: Meaning) -> Exhibit:
    """It has no pairs unless the witnesses are pairs of rows."""
    columns = verdict.attributes if len(verdict.attributes) <= WIDEST else None
    witnesses = list(verdict.witness.items()) if isinstance(verdict.witness, dict) else []
    pairs = []
    for attribute, witness in witnesses[:LONGEST]:
        if isinstance(witness, RowPair):
            positions = np.searchsorted(table.row_numbers, witness.rows).tolist()
            rows = [_row(loaded, table, at, columns or (attribute,)) for at in positions]
            told = [witness.account.text] if witness.account else []
            if len(verdict.attributes) > 1:
                told += _otherwise(table, meaning, positions)
            pairs.append(ShownPair(attribute, rows, "; ".join(told)))
    return Exhibit(columns, pairs)


def _row(loaded: Loaded, table: Table, position: int, columns: tuple[str, ...]) -> Row:
    def cell(name: str) -> str:
        """The value that the search saw, which is the bin if the column was binned."""
        column = loaded.columns[name]
        return printable(column.bins[column.indices[table.row_numbers[position] - 1]]) or "(blank)"

    line = None if table.lines is None else int(table.lines[position])
    return Row(table.row_name(position), line, list(map(cell, columns)), ", ".join(map(cell, table.decision_names)))


def _otherwise(table: Table, meaning: Meaning, positions: list[int]) -> list[str]:
    """Why the reduct's other attributes do not tell the two rows apart."""
    match meaning.relation:
        case Dominance(decision=order):
            ranks = order.ranks(table.decision_domain)
            worse, better = map(table.row_name, sorted(positions, key=lambda at: ranks[table.decisions[at]]))
            return [f"on the others row {worse} dominates row {better}, yet has the worse decision"]
        case Tolerance():
            return ["the others are alike within their tolerances"]
    return []  # under a radius, the verifier gives the distance without the attribute
