import pytest

import satreduct
from satreduct.base.clock import Clock
from satreduct.base.sets import meets, sizes, to_masks
from satreduct.baselines.expansion import expansion
from satreduct.baselines.heuristics import METHODS, run_heuristic
from satreduct.baselines.tree import red_hbs
from satreduct.table.load import load
from satreduct.table.meaning import Meaning
from satreduct.verify.verdicts import Verifier


@pytest.mark.parametrize(
    ("name", "absorbed", "paths", "peak", "reducts"),
    [
        ("zoo", (14, 50), (33, 95), 33, 33),
        ("monks-1", (3, 3), (1, 1), 1, 1),
        ("tic-tac-toe", (36, 72), (9, 9), 9, 9),
        ("kr-vs-kp", (29, 31), (4, 4), 4, 4),
        ("soybean-small", (99, 947), (949, 11_298), 772, 765),
        ("mushroom", (30, 198), (345, 4_283), 294, 292),
    ],
)
def test_the_six_tables_of_the_binary_tree_paper(data, name, absorbed, paths, peak, reducts):
    clauses = satreduct.load(data / "tables" / f"{name}.csv").clauses()
    guided, unguided, expanded = (
        red_hbs(clauses, Clock()),
        red_hbs(clauses, Clock(), False),
        expansion(clauses, Clock()),
    )
    assert (len(clauses), sizes(clauses).sum()) == absorbed
    assert (guided.paths, unguided.paths) == paths
    assert (guided.peak_storage, expanded.peak_storage) == (peak, guided.paths)
    assert len(guided.reducts) == reducts
    assert to_masks(guided.reducts) == to_masks(unguided.reducts) == to_masks(expanded.reducts)


@pytest.mark.parametrize("name", ["mushroom.csv", "dbworld-bodies.csv.gz"])
def test_heuristics_hit_every_clause(data, name):
    path = data / "tables" / name
    table, clauses = load(path).data, satreduct.load(path).clauses()
    for method in METHODS:
        [answer] = run_heuristic(Verifier(table, Meaning()), method, Clock())
        assert meets(clauses, answer.mask).all()
