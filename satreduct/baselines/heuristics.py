"""Running a heuristic: once, taking the lowest column on each tie, or over every way to settle its ties.

What a method does next depends only on the set chosen so far, so all its runs together form a graph of sets, each
ranked once. Only the final deletions of some methods depend on the order of the choices. They go from the last added
to the first, so they are followed by walking that graph backwards.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from satreduct.base.clock import Clock
from satreduct.base.names import unknown
from satreduct.base.sets import members
from satreduct.base.tunables import tuned
from satreduct.baselines.boolean_matrix import algorithm_1, algorithm_2, algorithm_3
from satreduct.baselines.forward import greedy, neighbourhood, quickreduct
from satreduct.baselines.scan_vector import scan_vector
from satreduct.baselines.steps import Answer, Choice, CoreStep, Deletion, Halt, Step, Strategy
from satreduct.errors import LimitError
from satreduct.verify.verdicts import Verifier

_HEURISTICS: dict[str, Callable[[Verifier, Clock], Strategy]] = {
    "matrix-greedy": algorithm_1,
    "matrix-tiebreak": algorithm_2,
    "matrix-core": algorithm_3,
    "scan-vector": scan_vector,
    "quickreduct": quickreduct,
    "greedy": greedy,
    "neighbourhood": neighbourhood,
}
EVERY_METHOD = tuple(_HEURISTICS)
METHODS = tuple(method for method in EVERY_METHOD if method != "neighbourhood")  # their answers are sufficient
PRUNING_METHODS = ("matrix-core", "greedy")  # their answers are reducts


def run_heuristic(verifier: Verifier, method: str, clock: Clock, *, all_ties: bool = False) -> list[Answer]:
    """The method's answer and, with `all_ties`, after it every other set that some choice of ties leads to."""
    if method not in EVERY_METHOD:
        raise unknown(str(method), EVERY_METHOD, "method")
    runs = _Runs(_HEURISTICS[method](verifier, clock), verifier, clock)
    first = runs.answer(runs.lowest_order())
    if not all_ties:
        return [first]
    others = [runs.answer(order) for mask, order in runs.every_outcome().items() if mask != first.mask]
    return [first, *sorted(others, key=lambda answer: (len(answer.attributes), answer.mask))]


class _Runs:
    """The runs of one method on one table. A run is given by its order: the attributes that it adds."""

    def __init__(self, strategy: Strategy, verifier: Verifier, clock: Clock) -> None:
        self._strategy, self._verifier, self._clock = strategy, verifier, clock
        self._start = strategy.core or 0
        self._rank = cache(strategy.rank)
        self._suffices = cache(lambda mask: verifier.suffices(mask, clock))
        self._figures = cache(self._named_figures)

    def lowest_order(self) -> list[int]:
        chosen, order = self._start, []
        while not self._ends(chosen):
            order.append(self._rank(chosen).tied[0])
            chosen |= 1 << order[-1]
        return order

    def answer(self, order: Sequence[int]) -> Answer:
        self._clock.check()
        names, chosen = self._verifier.data.names, self._start
        steps: list[Step] = [] if self._strategy.core is None else [CoreStep(self._verifier.names_of(chosen))]
        for attribute in order:
            steps.append(self._figures(chosen)(chosen=names[attribute]))
            chosen |= 1 << attribute
        if not self._suffices(chosen):
            steps.append(Halt())
        if self._strategy.deletes:
            for attribute in reversed(order):
                before, chosen = chosen, self._after_deletion(chosen, attribute)
                steps.append(Deletion(names[attribute], chosen != before, self._strategy.covering))
        return Answer(self._verifier.names_of(chosen), chosen, tuple(steps))

    def every_outcome(self) -> dict[int, tuple[int, ...]]:
        """Each set that some run ends with, and the order of one such run."""
        last_added: dict[int, list[int]] = {self._start: []}
        queue, ends = deque(last_added), []
        while queue:
            chosen = queue.popleft()
            self._clock.check()
            if self._ends(chosen):
                ends.append(chosen)
                continue
            for attribute in self._rank(chosen).tied:
                if (larger := chosen | 1 << attribute) not in last_added:
                    queue.append(larger)
                last_added.setdefault(larger, []).append(attribute)
            _check_ties(len(last_added))
        return dict(self._walk_back(ends, last_added))

    def _walk_back(self, ends: list[int], last_added: dict[int, list[int]]) -> Iterator[tuple[int, tuple[int, ...]]]:
        """From each end to the start, carrying the set that the deletions so far have kept."""
        stack: list[tuple[int, int, tuple[int, ...]]] = [(end, end, ()) for end in ends]
        forks: set[tuple[int, int]] = set()
        while stack:
            self._clock.check()
            chosen, kept, order = stack.pop()
            if chosen == self._start:
                yield kept, order
            ways = last_added[chosen]
            if len(ways) < 2 or not self._order_matters(kept):
                ways = ways[:1]
            elif (chosen, kept) in forks:
                continue
            else:
                forks.add((chosen, kept))
                _check_ties(len(forks))
            stack += [(chosen ^ 1 << way, self._after_deletion(kept, way), (way, *order)) for way in ways]

    def _ends(self, chosen: int) -> bool:
        return self._suffices(chosen) or not self._rank(chosen).tied

    def _order_matters(self, kept: int) -> bool:
        return any(self._after_deletion(kept, attribute) != kept for attribute in members(kept & ~self._start))

    def _after_deletion(self, kept: int, attribute: int) -> int:
        rest = kept ^ 1 << attribute
        return rest if self._strategy.deletes and self._suffices(rest) else kept

    def _named_figures(self, chosen: int) -> Callable[..., Choice]:
        """A step but for its choice, so that thousands of traces can share the figures."""
        names, ranking = self._verifier.data.names, self._rank(chosen)
        return partial(
            Choice,
            measure=self._strategy.measure,
            scores={names[attribute]: score for attribute, score in ranking.scores.items()},
            tiebreak={names[attribute]: count for attribute, count in ranking.tiebreak.items()},
            passed_over=tuple(names[attribute] for attribute in ranking.passed_over),
            tied=tuple(names[attribute] for attribute in ranking.tied),
        )


def _check_ties(reached: int) -> None:
    if reached > tuned.max_tie_sets:
        raise LimitError(f"Following every tie reaches over {tuned.max_tie_sets:,} sets; ask for one answer instead.")
