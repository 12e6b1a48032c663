"""Rules: finding all of them beside Rseslib and SHD, the large jobs, and the classifier beside a tree and RIPPER."""

import os
import shutil
import signal
import subprocess
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean
from time import perf_counter, process_time
from typing import Any

import numpy as np

from experiments.benchmark import Lines, benchmark
from experiments.isolation import Figures, expect
from experiments.lab import Lab, study
from experiments.tables import Table
from experiments.timing import COMMAND, process, timed
from satreduct.base import sets

LISTED = ["vote", "credit-g", "mushroom", "dermatology"]
LARGE = {"letter": [], "adult": [], "splice": ["--top", 20], "kr-vs-kp": ["--top", 20]}
RSESLIB = "rseslib-rules"  # prints a line once it has read an ARFF file, then its count of rules and their seconds
RSESLIB_SECONDS = 120
FOLDS = 10
RIPPER_SECONDS = 20  # of processor time on a table, after which no further fold is begun
CLASSIFIED = [
    *("anneal", "audiology", "breast-cancer", "credit-g", "dermatology", "hepatitis", "ionosphere", "iris"),
    *("kr-vs-kp", "lymphography", "mushroom", "primary-tumor", "promoters", "sonar", "soybean-large", "splice"),
    *("tic-tac-toe", "vote", "wine", "zoo"),
]


def all_rules(table: Table) -> tuple[int, float]:
    problem = table.load()
    return timed(lambda: problem.rules(jobs=1).tally().count, runs=7)


@benchmark("rseslib", "All minimal rules beside Rseslib, without reading", LISTED, ratio=True, needs=RSESLIB)
def rseslib(table: Table) -> Lines:
    """Java may use every core, for its compiler and its collector."""
    coded = table.subject()[0]
    columns = np.vstack([coded.codes, coded.decisions])
    header = [f"@attribute a{at} {{{','.join(map(str, np.unique(column)))}}}" for at, column in enumerate(columns)]
    np.savetxt("table.arff", columns.T, "%d", ",", header="\n".join(["@relation table", *header, "@data"]), comments="")
    count, ours = all_rules(table)
    with subprocess.Popen([RSESLIB, "table.arff"], stdout=subprocess.PIPE, text=True) as peer:
        peer.stdout.readline()
        try:
            peer.wait(RSESLIB_SECONDS)
        except subprocess.TimeoutExpired:
            peer.kill()
        theirs, seconds = peer.stdout.read().split() or (None, RSESLIB_SECONDS)
    expect(peer.returncode in (0, -signal.SIGKILL), "Rseslib failed.")
    expect(theirs in (None, str(count)), f"Rseslib has {theirs} rules and satreduct {count}.")
    line = {"Rules": count, "Rseslib": "finished" if theirs else "stopped"}
    yield line | {"Rseslib, at least (s)": float(seconds), "satreduct (s)": ours}


def clauses_by_row(table: Table) -> Iterator[tuple[int, list[int]]]:
    """For each distinct row of the positive region, how often it occurs and its minimal clauses."""
    coded = table.subject()[0]
    rows, repeats = np.unique(np.vstack([coded.codes, coded.decisions]).T, axis=0, return_counts=True)
    for row, count in zip(rows, repeats.tolist(), strict=True):
        left, minimal = sets.pack(rows[rows[:, -1] != row[-1], :-1] != row[:-1]), []
        while len(left):
            minimal.append(shortest := left[sets.sizes(left).argmin()])
            left = left[(shortest & ~left).any(axis=1)]
        if minimal and minimal[0].any():
            yield count, sets.to_masks(np.array(minimal))


def shd_once(mode: str, path: str) -> tuple[int, float]:
    with open("count", "w+b") as out:
        began = perf_counter()
        actions = [(os.POSIX_SPAWN_DUP2, out.fileno(), 1), (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
        os.waitpid(os.posix_spawn(shutil.which("shd"), ["shd", mode, path], {}, file_actions=actions), 0)
        seconds = perf_counter() - began
    return int(Path("count").read_text().split()[0]), seconds


@benchmark("local-shd", "All minimal rules beside SHD on each row's clauses", LISTED, ratio=True, needs="shd")
def local_shd(table: Table) -> Lines:
    """SHD is given minimal clauses and only counts: it neither merges the rows' rules nor finds their support."""
    Path("trivial").write_text("1\n")
    seconds, support, runs, starting = dict.fromkeys("0D", 0.0), 0, 0, []
    for repeats, clauses in clauses_by_row(table):
        Path("clauses").write_text("".join(" ".join(map(str, sets.members(one))) + "\n" for one in clauses))
        for mode in seconds:
            count, spent = shd_once(mode, "clauses")
            seconds[mode] += spent
        starting += [shd_once("0", "trivial")[1]] if runs % 10 == 0 else []
        support, runs = support + repeats * count, runs + 1
    ours = sum(rule.support for rule in table.load().rules())
    expect(ours == support, f"The supports add up to {support} by SHD and {ours} by satreduct.")
    line = {"Runs of SHD": runs, "Of that, starting it (s)": runs * float(np.median(starting))}
    yield line | {"SHD (s)": min(seconds.values()), "satreduct (s)": all_rules(table)[1]}


@benchmark("large-rules", "The rules of large tables, from the file to text", list(LARGE), one_core=True)
def large_rules(table: Table) -> Lines:
    options = LARGE.get(table.name, [])
    run = process([*COMMAND, "rules", *table.arguments, *options, "--jobs", 1, "-o", "rules.txt"], runs=1)
    with Path("rules.txt").open("rb") as lines:
        count = sum(1 for _ in lines)
    asked = " ".join(map(str, options)) or "all"
    yield {"Asked": asked, "Rules": count, "Seconds": run.seconds, "Peak memory (MB)": run.megabytes}


def frames(table: Table) -> tuple[Any, Any]:
    import pandas as pd

    frame = pd.read_csv(table.path, na_values="?", keep_default_na=False)
    return frame.iloc[:, :-1], frame.iloc[:, -1].astype(str)


@benchmark("predicting", "100,000 rows by 10,000 rules", ["letter", "connect-4", "splice"], one_core=True)
def predicting(table: Table) -> Lines:
    from satreduct.sklearn import RuleClassifier

    X, y = frames(table)
    model = RuleClassifier(draws=12_000).fit(X, y)
    while len(model.rules_) < 10_000 and model.draws < 100_000:
        model.set_params(draws=model.draws * 5 // 4).fit(X, y)
    rows = X.sample(100_000, replace=True, random_state=0)
    yield {"Rules": len(model.rules_), "Seconds, from a pandas frame": timed(lambda: model.predict(rows))[1]}


def by_rules(X: Any, y: Any, train: Any, test: Any) -> Any:
    from satreduct.sklearn import RuleClassifier

    return RuleClassifier().fit(X.iloc[train], y.iloc[train]).predict(X.iloc[test])


def by_tree(X: Any, y: Any, train: Any, test: Any) -> Any:
    """Text, and its missing cells, become columns of 0 and 1."""
    import pandas as pd
    from sklearn.tree import DecisionTreeClassifier

    cells = pd.get_dummies(X, dummy_na=True).to_numpy(float)
    return DecisionTreeClassifier(random_state=0).fit(cells[train], y.iloc[train]).predict(cells[test])


def by_ripper(X: Any, y: Any, train: Any, test: Any) -> Any:
    """It knows two classes. As in Cohen's paper, each class is told from the commoner ones, the rarest first."""
    from wittgenstein import RIPPER

    X = X.fillna({name: X[name].iloc[train].median() for name in X.select_dtypes("number")}).fillna("?")
    X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), object))
    *rarer, commonest = y.iloc[train].value_counts(ascending=True).index
    predicted, undecided = np.full(len(test), commonest, object), np.ones(len(test), np.bool_)
    for label in rarer:
        model, own = RIPPER(random_state=0), (y.iloc[train] == label).to_numpy()
        model.fit(X.iloc[train].reset_index(drop=True), own, pos_class=True)
        claimed = undecided & np.array(model.predict(X.iloc[test].reset_index(drop=True)), np.bool_)
        predicted[claimed], undecided, train = label, undecided & ~claimed, train[~own]
    return predicted


def accuracies(table: Table, methods: dict[str, Callable[..., Any]]) -> Figures:
    """All methods on the same folds."""
    from sklearn.model_selection import StratifiedKFold

    (X, y), right, spent, rows, folds = frames(table), dict.fromkeys(methods, 0), dict.fromkeys(methods, 0.0), 0, 0
    for train, test in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(X, y):
        for name, method in methods.items():
            began = process_time()
            with warnings.catch_warnings(record=True):  # RIPPER warns of each class that it finds no rule for
                right[name] += int((method(X, y, train, test) == y.iloc[test].to_numpy()).sum())
            spent[name] += process_time() - began
        rows, folds = rows + len(test), folds + 1
        if spent.get("RIPPER", 0) > RIPPER_SECONDS:
            break
    return {"Folds": folds} | {name: 100 * count / rows for name, count in right.items()}


@study("classifier", "Accuracy of the default classifier beside a decision tree and RIPPER", 1800, needs="sklearn")
def classifier(lab: Lab) -> None:
    methods = {"satreduct": by_rules, "Tree": by_tree} | ({"RIPPER": by_ripper} if find_spec("wittgenstein") else {})
    runs = [lab.once(table.name, "", partial(accuracies, table, methods)) for table in lab.tables(CLASSIFIED)]
    runs = [run for run in runs if run.ok]
    rows = [[run.table, run["Folds"], *(f"{run[name]:.1f}" for name in methods)] for run in runs]
    means = [f"{fmean(run[name] for run in runs):.1f}" for name in methods if runs]
    lab.page.table("Rows classified right (%)", ["Table", "Folds", *methods], [*rows, ["Mean", "", *means]])
