"""The questions about all reducts, and about the best."""

from collections.abc import Callable
from typing import Any

from satreduct.base.files import Destination
from satreduct.output.formats import FORMATS, format_named
from satreduct.problem.choices import Choices, refuse_mixed_choices
from satreduct.solve import counting, optimum
from satreduct.solve.listing import Run
from satreduct.solve.request import Costs, Groups, Listener, Names, Number, one_of, whole_number
from satreduct.table.source import FilePath
lazy from satreduct.solve.estimate import Estimate, estimate
lazy from satreduct.solve.tradeoff import Tradeoff, tradeoff


class Reducts(Choices):
    def reducts(
        self,
        *,
        limit: int | None = None,
        by_size: bool = False,
        diverse: int | None = None,
        max_overlap: int | None = None,
        sample: int | None = None,
        seed: int | None = None,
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
        scheduler: Any = None,
        progress: Listener | None = None,
    ) -> Run:
        """The minimal sets of attributes that are sufficient, as a lazy stream.

        Parameters
        ----------
        limit
            Stop after this many.
        by_size
            Smallest first.
        diverse, max_overlap
            Only so many short reducts that overlap little, as `Problem.diverse` gives them.
        sample, seed
            Only so many, drawn at random, as `Problem.sample` gives them.
        max_size, include, exclude
            Only reducts of at most this many attributes, with all of these, and with none of those.
        at_most, at_least
            Pairs such as `(1, ["a", "b"])`: only reducts with at most, or at least, so many of these.
        costs, default_cost, max_cost
            A mapping or a price list, the cost of what it leaves out, and the most that a reduct may cost.
        engine, solver
            "auto", "sat", "search" or a paper's method; and the PySAT solver behind "sat".
        time_limit, jobs, scheduler, progress
            Seconds; cores, by default all; a Dask client or address; a function that hears each `Progress`.

        Examples
        --------
        >>> run = Problem.from_sets([{"a", "b"}, {"b", "c"}]).reducts()
        >>> list(run), run.complete
        ([('b',), ('a', 'c')], True)
        """
        refuse_mixed_choices(locals())
        if diverse is not None:
            return self._diverse(diverse, locals())
        if sample is not None:
            return self._sample(sample, locals())
        limit = None if limit is None else whole_number(limit, "The limit")
        return Run(self._subject, self._request(locals()), limit, by_size)

    def count(
        self,
        *,
        by_attribute: bool = False,
        checkpoint: FilePath | None = None,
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
        scheduler: Any = None,
        progress: Listener | None = None,
    ) -> counting.Count:
        """How many reducts there are, exactly and by size, without listing them.

        `by_attribute` adds how many hold each attribute. With a `checkpoint` file, the same call resumes a stopped
        count. The other options are those of `reducts`.

        >>> Problem.from_sets([{"a", "b"}, {"b", "c"}]).count().sizes
        {1: 1, 2: 1}
        """
        return counting.count(self._source(locals()), by_attribute, checkpoint, self._read_seconds)

    def estimate(
        self,
        *,
        by_attribute: bool = False,
        seed: int = 0,
        format: str = "text",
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
        scheduler: Any = None,
        progress: Listener | None = None,
    ) -> Estimate:
        """About how many reducts there are, in all and by size, and what listing them in a format would take.

        `by_attribute` adds about how many hold each attribute. The other options are those of `reducts`.

        >>> Problem.from_sets([[2 * n, 2 * n + 1] for n in range(30)]).estimate().estimate
        1073741824
        """
        source, data = self._source(locals() | {"engine": "auto"}), self._subject.data

        line_bytes = format_named(one_of(format, FORMATS, "format"), data.names, data.numbers).line_bytes
        return estimate(source, whole_number(seed, "The seed"), line_bytes, by_attribute)

    def minimum(
        self,
        *,
        all: bool = False,
        output: Destination | None = None,
        improved: Callable[[optimum.Minimum], None] | None = None,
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
        scheduler: Any = None,
        progress: Listener | None = None,
    ) -> optimum.Minimum:
        """A smallest reduct, or with `costs` a cheapest, and the proof that it is; with `all`, every such reduct.

        Stopped by the time limit or Ctrl-C, it gives the best so far and a lower bound. `improved` hears each better
        reduct or bound. With `output`, the reducts are written there as text, and the result holds only one of them.
        The other options are those of `reducts`.

        >>> Problem.from_sets([{"a", "b"}, {"b", "c"}]).minimum(costs={"b": 5}).reducts
        [('a', 'c')]
        """
        try:
            return optimum.minimum(self._source(locals()), all, improved, output)
        except optimum.Interrupted as stop:
            return stop.best

    def tradeoff(
        self,
        *,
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
    ) -> Tradeoff:
        """The best quality for each number of attributes, and the epsilon that it needs.

        Stopped by the time limit or Ctrl-C, it marks the sizes that are not proved. The options are those of `reducts`.

        >>> curve = Problem.from_arrays([[0, 0], [0, 1], [1, 0], [1, 1]], list("nnny"), criterion="majority").tradeoff()
        >>> [best.quality for best in curve.sizes]
        [0.75, 0.75, 1.0]
        """
        request = self._request(locals())

        return tradeoff(self._subject, request)
