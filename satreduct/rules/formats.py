"""The formats for lists of rules. A line is a token for each condition, and one for the rest of the rule."""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from satreduct import kernels
from satreduct.base.files import Octets
from satreduct.base.sets import Integers
from satreduct.base.tunables import tuned
from satreduct.kernels.rule_arguments import CONCLUSION, CONDITIONS, MATCHED, SUPPORT, Records
from satreduct.rules.vocabulary import Vocabulary
from satreduct.table.cells import csv_cell

NO_CONDITION = "TRUE"


class Sentences:
    """`IF a = 1 AND b = 2 THEN class = x  (support 3, confidence 1.00, coverage 0.50)`"""

    header = b""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        remembered = lru_cache(tuned.remembered_tokens)
        self._first, self._later = remembered(self.first), remembered(self.later)
        self._ending = remembered(self.ending)

    def first(self, condition: int) -> str:
        return f"IF {self.vocabulary.worded(condition) if condition else NO_CONDITION}"

    def later(self, condition: int) -> str:
        return f" AND {self.vocabulary.worded(condition)}" if condition else ""

    def ending(self, conclusion: int, support: int, matched: int) -> str:
        then, rows = self.vocabulary.conclusion_worded(conclusion), self.vocabulary.conclusions[conclusion].rows
        return closing_words(then, support, support / matched, support / rows) + "\n"

    def __call__(self, rules: Records) -> Octets:
        conditions = rules[:, CONDITIONS:] if rules.shape[1] > CONDITIONS else np.zeros((len(rules), 1), np.int32)
        sequence = np.empty((len(rules), conditions.shape[1] + 1), np.int32)
        tokens: list[str] = []
        sequence[:, :1] = _numbered(conditions[:, :1], self._first, tokens)
        sequence[:, 1:-1] = _numbered(conditions[:, 1:], self._later, tokens)
        figures = rules[:, CONCLUSION], rules[:, SUPPORT], rules[:, MATCHED] - rules[:, SUPPORT]
        shape = [int(column.max(initial=0)) + 1 for column in figures]
        endings, places = np.unique(np.ravel_multi_index(figures, shape), return_inverse=True)
        sequence[:, -1] = places + len(tokens)
        for conclusion, support, against in np.column_stack(np.unravel_index(endings, shape)).tolist():
            tokens.append(self._ending(conclusion, support, support + against))
        return _joined(sequence.ravel(), [token.encode(errors="replace") for token in tokens])


class Jsonl(Sentences):
    def first(self, condition: int) -> str:
        return '{"if": [' + self.later(condition).removeprefix(", ")

    def later(self, condition: int) -> str:
        return "".join(f", {json.dumps(part)}" for part in self.vocabulary.conditions(condition)) if condition else ""

    def ending(self, conclusion: int, support: int, matched: int) -> str:
        rest = {"then": self.vocabulary.conclusion_value(conclusion), "support": support}
        rest |= {"confidence": support / matched, "coverage": support / self.vocabulary.conclusions[conclusion].rows}
        return f"], {json.dumps(rest)[1:]}\n"


class Csv(Sentences):
    """A wording starts with a name, which is quoted where a spreadsheet could take it for a formula."""

    header = b"if,then,support,confidence,coverage\n"

    def first(self, condition: int) -> str:
        return '"' + super().first(condition).removeprefix("IF ").replace('"', '""')

    def later(self, condition: int) -> str:
        return super().later(condition).replace('"', '""')

    def ending(self, conclusion: int, support: int, matched: int) -> str:
        then, rows = self.vocabulary.conclusion_worded(conclusion), self.vocabulary.conclusions[conclusion].rows
        return f'",{csv_cell(then)},{support},{support / matched:.6g},{support / rows:.6g}\n'


FORMATS: dict[str, type[Sentences]] = {"text": Sentences, "jsonl": Jsonl, "csv": Csv}


def closing_words(conclusion: str, support: int, confidence: float, coverage: float) -> str:
    return f" THEN {conclusion}  (support {support}, confidence {_share(confidence)}, coverage {_share(coverage)})"


def _share(share: float) -> str:
    """To two places, but 1.00 only if it is so."""
    return "1.00" if share == 1 else f"{min(share, 0.99):.2f}"


def _numbered(conditions: Integers, token: Callable[[int], str], tokens: list[str]) -> Integers:
    """Add a token for each distinct condition, and give the place of each."""
    used = np.flatnonzero(np.bincount(conditions.ravel()))
    places = np.zeros(used.max(initial=0) + 1, np.int32)
    places[used] = np.arange(len(tokens), len(tokens) + len(used))
    tokens += map(token, used.tolist())
    return places[conditions]


def _joined(sequence: Integers, tokens: Sequence[bytes]) -> Octets:
    if len(sequence) < tuned.joining_kernel_tokens:
        return b"".join(map(tokens.__getitem__, sequence.tolist()))
    lengths = np.array(list(map(len, tokens)), np.int64)
    words = lengths // 16 * 2 + 2
    padded = np.frombuffer(b"".join(map(bytes.ljust, tokens, (8 * words).tolist(), strict=True)), np.uint64)
    out = np.empty(int(lengths[sequence].sum()) + 16, np.uint8)
    return out[: kernels.call("tokens.join", sequence, padded, np.cumsum(words) - words, lengths, out)].data
