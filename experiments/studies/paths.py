"""Every kind of question through the command, Python and scikit-learn, at a usual size and at ten times it.

Paths are ranked by their distance from the least that any program must do: read the input and write the output. Times
are those of the processor, on one core.
"""

import resource
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import satreduct
from experiments.benchmark import SECONDS, Lines, tabulate, within_scratch
from experiments.isolation import Figures, forked
from experiments.lab import Lab, study
from experiments.realistic import KINDS, realistic_table
from experiments.tables import Table, flags, random_table
from experiments.timing import COMMAND, process, timed
from satreduct.base.clock import now

HELD_OUT = 2000  # added to the seed, so that no other study draws these tables
TIME_LIMIT = 4
OTHER_DOORS = 2.5  # seconds in Python; on a longer path, start-up and conversion hardly count
OUT = Path("out")
QUICK_SHAPE = 60, 8

Options = dict[str, Any]

RELATIONS: list[Options] = [{"tolerance": 0.05}, {"radius": 0.1}]
DOMINANCE, MDL, TERCILES = {"dominance": True}, {"discretize": "mdl"}, {"discretize": "quantile:3"}
MAJORITY = {"criterion": "majority", "epsilon": 0.05}
# The command for a method of `Problem`, where it has another name.
VERBS = {"reducts": ["enumerate"], "estimate": ["count", "--estimate"], "tally": ["rules", "--count"]}
VERBS |= {"tradeoff": ["minimum", "--tradeoff"]}


class Question(NamedTuple):
    kind: str  # of table
    method: str  # of `Problem`; or "tally", "compare" or "from_test"
    reading: Options
    asking: Options

    @property
    def words(self) -> list[str]:
        return [*VERBS.get(self.method, [self.method]), *flags(self.reading | self.asking)]


def questions() -> Iterator[Question]:
    def ask(kind: str, method: str, reading: Options | None = None, **asking: Any) -> Question:
        return Question(kind, method, reading or {}, asking)

    for kind, reading in ("survey", {}), ("records", {}), ("genes", TERCILES), ("words", {}):
        yield ask(kind, "info", reading, classes=True)
        yield ask(kind, "minimum", reading)
        yield ask(kind, "importance", reading, top=10)
        yield ask(kind, "stability", reading, folds=5, shuffles=20)
        yield ask(kind, "reducts", reading, diverse=5)
        yield ask(kind, "rules", reading, top=20)
        yield ask(kind, "classify", reading, folds=3)
        yield ask(kind, "report", reading)

    yield ask("survey", "count")
    yield ask("survey", "count", {"missing": "any"})
    yield ask("survey", "reducts", sample=100)
    for criterion in "positive", "generalized", "distribution", "pairwise", "majority", "gini", "keys":
        yield ask("survey", "minimum", {"criterion": criterion, "epsilon": 0.05})
    yield ask("survey", "count", MAJORITY, max_size=5)
    yield ask("survey", "minimum", {"missing": "any", "epsilon": 0.05})
    yield ask("survey", "tradeoff", {"criterion": "majority"}, max_size=4)
    yield ask("survey", "tally", max_size=4)
    for form in "text", "jsonl", "csv":
        yield ask("survey", "rules", max_size=4, format=form)
    yield ask("survey", "rules", min_support=50)
    yield ask("survey", "rules", min_support=50, min_confidence=0.9)
    yield ask("survey", "rules", cover=True, max_size=4)
    yield ask("survey", "rules", lem2=True)
    yield ask("survey", "compare", methods="greedy", folds=3)
    yield ask("survey", "from_test")

    for kind, relation in *(("measurements", relation) for relation in RELATIONS), ("ratings", DOMINANCE):
        yield ask(kind, "info", relation, classes=True)
        yield ask(kind, "minimum", relation)
        yield ask(kind, "count", relation)
        yield ask(kind, "minimum", relation | {"epsilon": 0.05})
        yield ask(kind, "importance", relation, top=10)
    yield ask("measurements", "stability", RELATIONS[0], folds=5, shuffles=20)
    yield ask("measurements", "report", RELATIONS[0])
    yield ask("measurements", "minimum", MDL)
    yield ask("measurements", "classify", folds=3)
    yield ask("ratings", "tally", DOMINANCE)
    yield ask("ratings", "rules", DOMINANCE, top=20)
    yield ask("ratings", "rules", DOMINANCE, min_support=200)

    yield ask("records", "minimum", MAJORITY)
    yield ask("records", "minimum", RELATIONS[0])
    yield ask("records", "rules", min_support=1000)
    yield ask("genes", "minimum", MDL)
    yield ask("genes", "minimum", {"tolerance": 0.2})
    yield ask("genes", "estimate", TERCILES)
    yield ask("words", "reducts", sample=100)


def cpu_seconds(work: Callable[[], object]) -> float:
    """With those of its child processes."""

    def so_far() -> float:
        return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))

    began = so_far()
    work()
    return so_far() - began


def warm_seconds(work: Callable[[], object]) -> float:
    """A first call also pays for imports and for linking, which matters if it is short."""
    seconds = cpu_seconds(work)
    return min(seconds, cpu_seconds(work)) if seconds < 1 else seconds


def answer(question: Question, table: Table) -> bool:
    """Reads, asks and writes in Python. False if the time limit cut the answer short."""
    problem, asking = table.load(), question.asking | {"time_limit": _time_limit(question)}
    form = [asking.pop("format")] if "format" in asking else []
    deadline = now() + asking["time_limit"]
    try:
        result = _result(problem, question.method, asking)
        if hasattr(result, "write") and question.method != "compare":
            result.write(OUT, *form)
        else:
            OUT.write_text(str(result), encoding="utf-8")
    except satreduct.TimeLimitError:
        return False
    if now() >= deadline:  # an unproved cover, or a ranking from fewer orders, calls itself complete
        return False
    return bool(getattr(result, "complete", True)) or getattr(result, "status", None) == "limit"


def _time_limit(question: Question) -> int:
    """A report gives each of its parts a share."""
    return TIME_LIMIT * (3 if question.method == "report" else 1)


def _result(problem: satreduct.Problem, method: str, asking: Options) -> Any:
    match method:
        case "tally":
            return problem.rules(**asking).tally()
        case "compare":
            from satreduct.compare import compare

            return compare({"table": problem}, **asking)
        case "from_test":
            most = 0.9 * problem.dependency()
            tested = satreduct.Problem.from_test(problem.attributes, lambda kept: problem.dependency(kept) >= most)
            return tested.reducts(limit=20, **asking)
    return getattr(problem, method)(**asking)


def estimator(question: Question, table: Table) -> Callable[[], object] | None:
    """The same work on a frame in memory, where scikit-learn has a door to it."""
    if question.method not in ("minimum", "classify"):
        return None
    from sklearn.model_selection import cross_val_predict

    from satreduct.sklearn import ReductSelector, RuleClassifier

    warnings.simplefilter("ignore")
    frame = table.load().to_frame()
    X, y = frame.iloc[:, :-1], frame.iloc[:, -1]
    if question.method == "classify":
        return partial(cross_val_predict, RuleClassifier(**question.reading), X, y, cv=question.asking["folds"])
    if question.reading.get("criterion") == "keys":
        X = frame
    return partial(ReductSelector(**{"discretize": None} | question.reading, time_limit=TIME_LIMIT).fit, X, y)


def measure(question: Question, usual: Table, tenfold: Table) -> Figures:
    """A path that its time limit stops at the usual size is not tried at the larger one."""
    figures: Figures = {}
    finished: list[bool] = []
    for size, plain in ("usual", usual), ("tenfold", tenfold):
        table = replace(plain, options=plain.options | question.reading)
        seconds = warm_seconds(lambda table=table: finished.append(answer(question, table)))
        written = OUT.read_bytes() if OUT.exists() else b""
        floor = cpu_seconds(plain.load) + cpu_seconds(partial(OUT.write_bytes, written))
        figures |= {size: seconds, "ratio": seconds / floor}
        if not finished[-1]:
            return figures | {"stopped": size}
    if seconds < OTHER_DOORS and question.method != "from_test":
        verb, *words = question.words
        words += ["-o", "out.html" if verb == "report" else OUT] * (question.method in ("reducts", "rules", "report"))
        arguments = [verb, *tenfold.arguments, *words, f"--time-limit={_time_limit(question)}"]
        whole = process([*COMMAND, *arguments], runs=1, statuses=(0, 3))
        figures |= {"command": whole.cpu_seconds, "megabytes": whole.megabytes}
        if fit := estimator(question, tenfold):
            figures["estimator"] = cpu_seconds(fit)
    return figures


def _generate(folder: Path, seed: int, kind: str, shape: tuple[int, int]) -> Figures:
    realistic_table(folder, seed, kind, shape)
    return {}


def _tables(lab: Lab, kind: str) -> Iterator[Table]:
    """They are made in a fork, so that the harness stays small."""
    for shape in [QUICK_SHAPE] * 2 if lab.quick else KINDS[kind][1:]:
        recipe = lab.inputs, lab.seed + HELD_OUT, kind, shape
        forked(partial(_generate, *recipe), lab.caps)
        yield realistic_table(*recipe)


@study("paths", "Every path, on generated tables of six kinds", 120)
def every_path(lab: Lab) -> None:
    """--tables chooses kinds of table, and --methods commands."""
    kinds = {kind: list(_tables(lab, kind)) for kind in KINDS if kind in (lab.settings.tables or KINDS)}
    verbs = lab.methods(dict.fromkeys(question.words[0] for question in questions()))
    runs = []
    for question in questions():
        if question.kind in kinds and question.words[0] in verbs:
            work = partial(within_scratch, partial(measure, question, *kinds[question.kind]))
            runs.append(lab.once(question.kind, " ".join(question.words), work))
    runs = sorted((run for run in runs if run.ok), key=lambda run: -run["ratio"])
    times = {"usual": "Usual (s)", "tenfold": "Tenfold (s)", "ratio": "Times reading and writing"}
    doors = {"command": "Command (s)", "megabytes": "Peak memory (MB)", "estimator": "Estimator (s)"}
    sections = ("usual", "Stopped at the usual size"), ("tenfold", "Stopped at ten times it"), (None, "Finished")
    for stopped, title in sections:
        shown = times if stopped else times | doors
        chosen = [run for run in runs if run.figures.get("stopped") == stopped]
        rows = [[run.method, run.table, *(run.figures.get(figure, "") for figure in shown)] for run in chosen]
        lab.page.table(title, ["Path", "Table", *shown.values()], rows)


def across_a_word(table: Table) -> Lines:
    problem = table.load()
    found, counting = timed(lambda: problem.count(jobs=1).count)
    works = {"Listing": lambda: problem.reducts(jobs=1).write(OUT), "Tuples": lambda: deque(problem.reducts(jobs=1), 0)}
    seconds = {"Counting": counting} | {name: timed(work)[1] for name, work in works.items()}
    yield {"Reducts": found} | {f"{name} (ns a reduct)": 1e9 * spent / found for name, spent in seconds.items()}


@study("widths", "The step from one word of attributes to two", SECONDS)
def widths(lab: Lab) -> None:
    tables = [random_table(lab.inputs, lab.seed, 10 if lab.quick else 80, width, 5) for width in (64, 65)]
    tabulate(lab, "Results", {table.name: partial(across_a_word, table) for table in tables})
