"""The scan-vector algorithm.

Journal of University of Science and Technology Beijing, 2006(6), 604-608, doi:10.13374/j.issn1001-053x.2006.06.021.
One pass over the pairs of rows builds the scan vector S = (C, FD, R): the core, the absorbed clauses, and each
attribute's frequency, the sum of 1/|clause| over every pair whose clause holds it. From the core on, the attribute of
highest frequency is added until every clause is covered. Frequencies are never recomputed, and the result need not be
minimal.

Two readings are ours. Only an attribute that still occurs in an uncovered absorbed clause can be added: the paper's
example needs that, though its steps do not say it. And its stopping rule "I <= I0" is a misprint for reaching the
mutual information of all attributes, which under `distribution` is the same as covering every clause.

Absorbing millions of clauses takes quadratic time, and the method only asks whether a few attributes occur in the
result. So the scan absorbs by the shortest clauses alone, and each question finishes the part that it needs.
"""

import math
from collections import defaultdict
from fractions import Fraction
from functools import cache
from itertools import groupby

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.sets import Family, empty, meets, members, sizes, union, words_for
from satreduct.base.tunables import tuned
from satreduct.baselines.absorption import absorb, containing
from satreduct.baselines.matrix import Matrix, column_sums, matrix_of
from satreduct.baselines.steps import Ranking, Strategy
from satreduct.errors import LimitError
from satreduct.verify.partitions import Indices
from satreduct.verify.verdicts import Verifier


def scan_vector(verifier: Verifier, clock: Clock) -> Strategy:
    matrix, core = matrix_of(verifier, clock), verifier.core(clock)

    @cache  # no pair is visited when the core is enough
    def scanned() -> tuple[Family, list[Fraction]]:
        return _scan(matrix, core, len(verifier.data.names), clock)

    def rank(chosen: int) -> Ranking:
        clauses, frequencies = scanned()
        clauses = np.compress(~meets(clauses, chosen), clauses, axis=0)
        scores = {attribute: frequencies[attribute] for attribute in members(verifier.everything & ~chosen)}
        occurring = union(clauses)
        passed_over: list[int] = []
        # The floats only spare most comparisons of fractions, whose terms can have thousands of digits.
        ranked = sorted(scores, key=lambda a: (float(scores[a]), scores[a]), reverse=True)
        for _, group in groupby(ranked, scores.__getitem__):
            equals = list(group)
            tied = [a for a in equals if occurring >> a & 1 and _in_minimal_clause(a, clauses, clock)]
            passed_over += set(equals).difference(tied)
            if tied:
                break
        return Ranking(scores, tied, passed_over=sorted(passed_over))

    return Strategy("frequencies", rank, core=core)


def _scan(matrix: Matrix, core: int, attributes: int, clock: Clock) -> tuple[Family, list[Fraction]]:
    """FD without what the core covers, partly absorbed, and R."""
    counts: defaultdict[int, Indices] = defaultdict(lambda: np.zeros(attributes, np.int64))  # by clause length
    held, pending = [empty(words_for(attributes))], 0
    for clauses, weights in matrix.all_rows():
        lengths = sizes(clauses).astype(np.min_scalar_type(attributes))  # narrow, for NumPy's radix sort
        order = np.argsort(lengths, kind="stable")
        for run in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1):
            counts[int(lengths[run[0]])] += column_sums(clauses.take(run, axis=0), attributes, weights[run])

        held.append(np.compress(~meets(clauses, core), clauses, axis=0))
        pending += held[-1].nbytes
        if pending > max(tuned.scan_vector_pending_bytes, held[0].nbytes):
            held, pending = [absorb(np.concatenate(held), clock, tuned.scan_vector_absorbers)], 0
            if held[0].nbytes > tuned.max_scan_vector_bytes:
                raise LimitError(f"The scan vector would hold over {tuned.max_scan_vector_bytes >> 20} MB of clauses.")
    return absorb(np.concatenate(held), clock, tuned.scan_vector_absorbers), _frequencies(counts, attributes, clock)


def _frequencies(counts: dict[int, Indices], attributes: int, clock: Clock) -> list[Fraction]:
    """Exact, so that equal frequencies tie whatever the order of the pairs."""
    denominator = math.lcm(*counts)
    numerators = np.zeros(attributes, object)
    for length, count in counts.items():
        clock.check()
        numerators += count.astype(object) * (denominator // length)
    return [Fraction(numerator, denominator) for numerator in numerators]


def _in_minimal_clause(attribute: int, clauses: Family, clock: Clock) -> bool:
    """Whether some clause holds the attribute and contains no clause that lacks it. Quickest with short ones first."""
    holds = meets(clauses, 1 << attribute)
    holders, others = np.compress(holds, clauses, axis=0), np.compress(~holds, clauses, axis=0)
    while len(holders):
        clock.check()
        inside = sizes(others & ~holders[0]) == 0
        if not inside.any():
            return True
        holders = np.compress(~containing(holders, others[inside.argmax()]), holders, axis=0)
    return False
