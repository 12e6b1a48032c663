"""How well some attributes classify rows that are held out: the nearest known rows vote.

Rows that agree on all the attributes are nearest, so where there are any this is the reduct's own decision rule. An
attribute adds 1 to the distance where two values differ or, if the relation orders them, the share of the rows that lie
between the two. A tie goes to the decision that is commonest among the known rows.
"""

from dataclasses import replace

import numpy as np

from satreduct.base.clock import Clock
from satreduct.base.sets import Integers
from satreduct.base.tunables import tuned
from satreduct.discern.relations import Relation, relation_of
from satreduct.solve.subject import Subject
from satreduct.table.binning import Binning
from satreduct.table.loaded import Loaded
from satreduct.table.meaning import Meaning
from satreduct.table.model import MISSING, Table

MOST_ROWS = 2000  # held-out rows; a sample of so many gives the accuracy to a point or two


def fold_binning(loaded: Loaded, subject: Subject) -> Binning:
    """The decision keeps its bins, which are the classes, and a relation keeps the columns that it measures."""
    assert isinstance(subject.data, Table)
    kept = [*subject.data.decision_names]
    if subject.meaning.relation:
        kept += [name for name in subject.data.names if name not in loaded.cuts]
    return replace(loaded.binning, given={**loaded.binning.given, **{name: loaded.cuts.get(name) for name in kept}})


def held_out_accuracy(
    table: Table, meaning: Meaning, columns: list[int], known: Integers, held_out: Integers, seed: int, clock: Clock
) -> tuple[float, float, int]:
    """The accuracy, that of the commonest decision, and the number of rows that were classified."""
    held_out = np.random.default_rng(seed).permutation(held_out)[:MOST_ROWS]
    relation = relation_of(table, meaning, clock)
    relation = replace(
        relation, codes=relation.codes[columns], wild=relation.wild[columns], graded=relation.graded[columns]
    )
    truth, counts = table.decisions[held_out], np.bincount(table.decisions[known])
    priors = counts / (len(known) + 1)  # less than one vote

    kinds = _kinds(relation.codes)
    _, firsts, repeats = np.unique(kinds[known] * len(counts) + table.decisions[known], True, return_counts=True)
    voters, places = known[firsts], _places(relation)
    ballots, step = table.decisions[voters], max(1, tuned.nearest_cells // len(voters))
    given = np.empty_like(truth)

    # Voters are sorted by kind, so those at no distance are found by bisection.
    starts, ends = (np.searchsorted(kinds[voters], kinds[held_out], side) for side in ("left", "right"))
    matched = (starts < ends) & (not relation.wild.any())
    for at in np.flatnonzero(matched).tolist():
        same = slice(starts[at], ends[at])
        given[at] = (np.bincount(ballots[same], repeats[same], len(counts)) + priors).argmax()
    others, theirs = np.flatnonzero(~matched), places.take(voters, axis=1)
    for first in range(0, len(others), step):
        clock.check()
        batch = others[first : first + step]
        for at, distances in zip(batch, _distances(relation, places[:, held_out[batch]], theirs), strict=True):
            nearest = np.flatnonzero(distances == distances.min())
            given[at] = (np.bincount(ballots[nearest], repeats[nearest], len(counts)) + priors).argmax()
    return float(np.mean(given == truth)), float(np.mean(truth == counts.argmax())), len(held_out)


def _kinds(codes: Integers) -> Integers:
    """Equal for the rows that agree on every attribute."""
    kinds = np.zeros(codes.shape[1], np.int64)
    for cells in codes:
        if kinds.max() >> 30:
            kinds = np.unique(kinds, return_inverse=True)[1]
        kinds = kinds * (int(cells.max()) + 1) + cells
    return np.unique(kinds, return_inverse=True)[1]


def _places(relation: Relation) -> np.ndarray:
    """Codes, or middle ranks from 0 to 1 where the values are ordered. A missing cell is then at -1."""
    if not relation.graded.any():
        return relation.codes
    places = relation.codes.astype(np.float32)
    for attribute in np.flatnonzero(relation.graded):
        counts = np.bincount(relation.codes[attribute])
        places[attribute] = ((counts.cumsum() - counts / 2) / counts.sum())[relation.codes[attribute]]
    places[relation.codes == MISSING] = -1
    return places


def _distances(relation: Relation, ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Where no values are ordered they are counts, in the narrowest type."""
    ranked = relation.graded.any()
    distances = np.zeros((ours.shape[1], theirs.shape[1]), np.float32 if ranked else np.min_scalar_type(len(ours)))
    missing = -1 if ranked else MISSING
    for here, there, wild, graded in zip(ours[:, :, None], theirs, relation.wild, relation.graded, strict=True):
        apart = np.abs(here - there).clip(max=1) if graded else (here != there).view(np.uint8)
        distances += apart * ((here != missing) & (there != missing)) if wild else apart
    return distances
