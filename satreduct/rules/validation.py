"""How well rules classify rows that they were not learned from."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.figures import aligned, counted
from satreduct.base.frames import Tabular, frame
from satreduct.base.names import printable
from satreduct.base.sets import Integers
from satreduct.errors import InputError
from satreduct.rules.voting import NO_RULE, Training
from satreduct.table.binning import Binning, binned
from satreduct.table.meaning import Meaning
from satreduct.table.model import Table

if TYPE_CHECKING:
    import pandas as pd

FOLDS = 10


@dataclass(frozen=True)
class Validation(Tabular):
    """`confusion[i][j]` counts the rows of `classes[i]` that were given `classes[j]`."""

    classes: list[str]
    confusion: list[list[int]]
    unexplained: int  # rows that no rule fitted
    fold_accuracies: list[float]
    fold_rules: list[int]
    terms: dict[str, Any] = field(repr=False)

    @property
    def accuracy(self) -> float:
        return float(np.trace(self.confusion) / np.sum(self.confusion))

    @property
    def balanced_accuracy(self) -> float:
        """The mean, over the classes, of the share of their rows that were classified right."""
        return float(np.mean(np.diag(self.confusion) / np.sum(self.confusion, axis=1)))

    def to_dict(self) -> dict[str, Any]:
        figures = "accuracy", "balanced_accuracy", "classes", "confusion", "unexplained"
        folds = {"folds": len(self.fold_rules), "fold_accuracies": self.fold_accuracies, "fold_rules": self.fold_rules}
        return {name: getattr(self, name) for name in figures} | folds | self.terms

    def to_frame(self) -> "pd.DataFrame":
        """The confusion matrix."""
        matrix = frame(self.confusion, index=self.classes, columns=self.classes)
        return matrix.rename_axis(index="true", columns="predicted")

    def __str__(self) -> str:
        classes, rows = list(map(printable, self.classes)), int(np.sum(self.confusion))
        matrix = [[name, *map(str, counts)] for name, counts in zip(classes, self.confusion, strict=True)]
        folds, spread = len(self.fold_rules), np.std(self.fold_accuracies, ddof=1)
        lines = [
            f"accuracy {self.accuracy:.4f} ({np.trace(self.confusion):,} of {counted(rows, 'row')})",
            f"balanced accuracy {self.balanced_accuracy:.4f}",
            f"{folds} folds: standard deviation {spread:.4f}, {counted(sum(self.fold_rules) // folds, 'rule')} each",
            f"no rule fitted {counted(self.unexplained, 'row')}",
        ]
        return "\n".join([*lines, "", *aligned([["true \\ predicted", *classes], *matrix])])


def cross_validate(
    unbinned: Table, binning: Binning, meaning: Meaning, training: Training, folds: int | None, clock: Clock
) -> Validation:
    """Each fold finds its own cuts and rules. The binning must give those of the decision, which fix the classes."""
    whole = binned(unbinned, {name: cuts for name, cuts in binning.given.items() if cuts is not None})
    folds = min(FOLDS, whole.rows) if folds is None else folds
    if not hasattr(folds, "__index__") or not 2 <= folds <= whole.rows:
        raise InputError(f"The folds must be a whole number from 2 to the number of rows, {whole.rows:,}.")
    truth, fold_of = whole.decisions, stratified(whole.decisions, folds, training.seed)
    predicted, unexplained, rules = np.zeros_like(truth), 0, []
    for fold in range(folds):
        clock.report(share=fold / folds)
        tested, within = fold_of == fold, Clock(clock.seconds_left)
        table = binned(unbinned, binning.cuts(unbinned.select(~tested)))
        voter = training.voter(table.select(~tested), meaning, within)
        votes = voter.vote(table.select(tested), within)
        predicted[tested] = voter.classes[votes.winners]
        unexplained += int(np.count_nonzero(votes.reasons == NO_RULE))
        rules.append(len(voter.rules))
    codes = np.unique(truth)
    confusion = np.zeros((len(codes), len(codes)), np.int64)
    np.add.at(confusion, (np.searchsorted(codes, truth), np.searchsorted(codes, predicted)), 1)
    accuracies = np.bincount(fold_of, predicted == truth) / np.bincount(fold_of)
    classes = list(map(whole.decision_domain.text, codes.tolist()))
    return Validation(classes, confusion.tolist(), unexplained, accuracies.tolist(), rules, meaning.to_dict())


def stratified(classes: Integers, folds: int, seed: int) -> Integers:
    """A fold for each row: the rows of each class are shuffled, and dealt out in turn."""
    fold_of = np.empty(len(classes), np.int64)
    fold_of[np.lexsort((np.random.default_rng(seed).permutation(len(classes)), classes))] = np.arange(len(classes))
    return fold_of % folds
