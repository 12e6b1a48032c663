"""The rules of the LEM2 baseline, as a set of rules like any other."""

from typing import Any

import numpy as np

from satreduct.base.clock import Clock
from satreduct.baselines.lem2 import lem2
from satreduct.errors import InputError, Option
from satreduct.kernels.rule_arguments import CONDITIONS
from satreduct.rules import records
from satreduct.rules.layout import Layout
from satreduct.rules.listing import RuleSet


def by_lem2(layout: Layout, terms: dict[str, Any], clock: Clock) -> RuleSet:
    batches = []
    for aim in layout.aims:
        if aim.stronger is not None:
            raise InputError(Option("lem2"), " is not defined under dominance.")
        # A row's place among the others breaks no tie, so the sorted table gives the same rules.
        slices, concept = aim.side.slices, np.zeros(aim.side.slices.rows, np.bool_)
        concept[aim.goal.first : aim.goal.last] = True
        for pairs, rows in lem2(aim.side.codes, concept, bool(slices.wild), clock):
            batches.append(rule := records.blank(1, len(pairs)))
            rule[0, :CONDITIONS] = aim.goal.conclusion, rows.bit_count(), rows.bit_count(), len(pairs)
            rule[0, CONDITIONS:] = [slices.offsets[attribute] + code for attribute, code in pairs]
    return RuleSet(layout.vocabulary, records.strongest_first(records.joined(batches)), terms)
