"""Which runs a comparison makes, and in what order."""

import os
import platform
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from satreduct.base.clock import Clock
from satreduct.compare import trials
from satreduct.compare.accuracy import CLASSIFIERS, NEAREST, Testing, has_classes, posed
from satreduct.compare.entries import identity
from satreduct.compare.isolation import REFUSED, Caps, Figures, Work, in_fresh_python, uncapped
from satreduct.compare.journal import Attempt, Journal, fingerprint, versions
from satreduct.compare.methods import EVERYTHING, MINIMUM, Method
from satreduct.errors import InputError, Option, needing_extra
from satreduct.problem import Problem
from satreduct.solve.request import one_of
from satreduct.table.loaded import Loaded
from satreduct.table.meaning import Meaning

PACKAGES = ("numpy", "scipy", "scikit-learn", "numba", "python-sat")
MOST_SEED = 2**32 - 1


@dataclass(frozen=True)
class Protocol:
    """How every method is run."""

    repeats: int
    folds: int
    classifier: str
    seed: int
    time_limit: float
    memory: int

    def __post_init__(self) -> None:
        wholes = ("repeats", 1), ("folds", 0), ("seed", 0), ("memory", 1)
        for name, least in wholes:
            if not hasattr(given := getattr(self, name), "__index__") or given < least:
                raise InputError(f"The {name} must be a whole number, {least} or more, not {given!r}.")
            object.__setattr__(self, name, int(given))
        if self.folds == 1:
            raise InputError("The folds must be 2 or more, or 0 to measure no accuracy.")
        if one_of(self.classifier, list(CLASSIFIERS), "classifier") != NEAREST:
            if not self.folds:
                raise InputError(Option("classifier"), " has nothing to classify with ", Option("folds", 0), ".")
            with needing_extra("compare", f"The classifier {self.classifier} needs scikit-learn"):
                import sklearn  # noqa: F401
        if self.seeds[-1] > MOST_SEED:
            raise InputError(f"The seed of the last repeat must be at most {MOST_SEED:,}.")
        Clock(0 if self.time_limit is None else self.time_limit)  # refuses a bad limit

    @property
    def seeds(self) -> range:
        return range(self.seed, self.seed + self.repeats)


def machine() -> str:
    return f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores"


@dataclass(frozen=True)
class Contest:
    protocol: Protocol
    journal: Journal
    on_run: Callable[[Attempt], None] | None

    def hold(
        self, problems: Mapping[str, Problem], methods: Mapping[str, Method]
    ) -> tuple[list[Attempt], list[Attempt]]:
        """All runs that count, and the refusals for which an optional method was left out."""
        made: list[Attempt] = []
        refusals: dict[str, Attempt] = {}
        for table, problem in problems.items():
            made += self._on_table(table, problem, {name: methods[name] for name in methods if name not in refusals})
            for trial in made:
                if trial.status == REFUSED and trial.method in methods and methods[trial.method].optional:
                    refusals.setdefault(trial.method, trial)
        return [trial for trial in made if trial.method not in refusals], list(refusals.values())

    def _on_table(self, table: str, problem: Problem, methods: dict[str, Method]) -> list[Attempt]:
        """The methods take turns, so that a busy moment does not fall on one alone. A stopped one is not repeated."""
        protocol, content = self.protocol, identity(problem)
        testing = Testing(protocol.folds, protocol.classifier) if protocol.folds and has_classes(problem) else None
        source = problem._loaded, problem._subject.meaning

        def once(name: str, work: Work, seed: int, *details: object) -> Attempt:
            caps = Caps(float(protocol.time_limit), protocol.memory)
            key = fingerprint(content, name, seed, details, caps, versions(*PACKAGES), machine(), platform.node())
            outcome, fresh = self.journal.outcome(key, partial(in_fresh_python, work, caps, seed))
            trial = Attempt(table, name, seed, *outcome)
            if fresh and self.on_run:
                self.on_run(trial)
            return trial

        made = [once(MINIMUM, partial(_minimum, *source, protocol.time_limit), 0)]
        for seed in protocol.seeds:
            if testing:
                made.append(once(EVERYTHING, partial(_everything, *source, seed, testing), seed, testing))
            for name, method in list(methods.items()):
                work = partial(_answer, *source, method, seed, testing)
                made.append(once(name, work, seed, method.identity, testing))
                if "size" not in made[-1].figures:
                    del methods[name]
        return made


def _minimum(loaded: Loaded, meaning: Meaning, seconds: float) -> Figures:
    return trials.smallest(posed(loaded, meaning), seconds)


def _everything(loaded: Loaded, meaning: Meaning, seed: int, testing: Testing) -> Figures:
    return trials.with_everything(posed(loaded, meaning), seed, testing)


def _answer(loaded: Loaded, meaning: Meaning, method: Method, seed: int, testing: Testing | None) -> Figures:
    return trials.answer(posed(loaded, meaning), uncapped(method.load), seed, testing)
