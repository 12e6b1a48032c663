"""The questions for a few reducts out of too many: some that differ, or some at random."""

from collections.abc import Mapping
from typing import Any

from satreduct.base.tunables import tuned
from satreduct.errors import InputError, LimitError, Option
from satreduct.problem.core import Core
from satreduct.solve.request import Costs, Groups, Listener, Names, Number, whole_number
lazy from satreduct.analysis.diverse import Diverse
lazy from satreduct.analysis.sample import Sample


class Choices(Core):
    def diverse(
        self,
        count: int,
        *,
        max_overlap: int | None = None,
        max_size: int | None = None,
        include: Names = (),
        exclude: Names = (),
        at_most: Groups = (),
        at_least: Groups = (),
        costs: Costs | None = None,
        default_cost: Number | None = None,
        max_cost: Number | None = None,
        engine: str = "auto",
        solver: str | None = None,
        time_limit: float | None = None,
        jobs: int | None = None,
        progress: Listener | None = None,
    ) -> Diverse:
        """So many short reducts, each of which shares as few attributes outside the core as it can with any before it.

        With `max_overlap`, no two share more. The run is `complete` if there is no other such reduct. With `costs`, the
        reducts are cheap and not short. The other options are those of `reducts`.

        >>> run = Problem.from_sets([{"a", "b"}, {"c", "d"}]).diverse(3, max_overlap=0)
        >>> list(run), run.complete
        ([('a', 'c'), ('b', 'd')], True)
        """
        return self._diverse(count, locals())

    def sample(
        self,
        count: int,
        *,
        seed: int = 0,
        max_size: int | None = None,
        include: Names = (),
        exclude: Names = (),
        at_most: Groups = (),
        at_least: Groups = (),
        costs: Costs | None = None,
        default_cost: Number | None = None,
        max_cost: Number | None = None,
        engine: str = "auto",
        solver: str | None = None,
        time_limit: float | None = None,
        jobs: int | None = None,
        progress: Listener | None = None,
    ) -> Sample:
        """So many distinct reducts, drawn at random: uniformly if all can be listed quickly, and else nearly so.

        After a pass, `effective_size` says how many uniform draws they are worth. The options are those of `reducts`.

        >>> run = Problem.from_sets([[2 * n, 2 * n + 1] for n in range(10)]).sample(5)
        >>> len(set(run)), run.effective_size
        (5, 5)
        """
        return self._sample(count, locals())

    def _diverse(self, count: int, options: Mapping[str, Any]) -> Diverse:
        most = options["max_overlap"]
        most = None if most is None else whole_number(most, "The largest overlap")
        return Diverse(self._subject, self._request(options), whole_number(count, "The number of reducts"), most)

    def _sample(self, count: int, options: Mapping[str, Any]) -> Sample:
        if whole_number(count, "The number of reducts") > tuned.max_sample:
            raise LimitError(f"A sample holds at most {tuned.max_sample:,} reducts.")
        return Sample(self._subject, self._request(options), int(count), whole_number(options["seed"] or 0, "The seed"))


def refuse_mixed_choices(options: Mapping[str, Any]) -> None:
    given = {name for name, value in options.items() if value is not None and value is not False}
    for option, needed in ("max_overlap", "diverse"), ("seed", "sample"):
        if option in given and not given & {needed, "diverse"}:  # any seed gives the same diverse reducts
            raise InputError(Option(option), " needs ", Option(needed), ".")
    for choice in sorted(given & {"diverse", "sample"}):
        for other in sorted(given & {"sample", "limit", "by_size", "scheduler"} - {choice}):
            raise InputError(Option(choice), " cannot be combined with ", Option(other), ".")
