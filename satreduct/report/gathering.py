"""Finds what a report says, part by part. The listing goes early, since it leaves the clauses to the others."""

from dataclasses import replace

import numpy as np

from satreduct.analysis import approximations, info
from satreduct.analysis.heuristic import heuristic
from satreduct.analysis.importance import importance
from satreduct.analysis.stability import quick_stability
from satreduct.base import sets
from satreduct.base.clock import Clock
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.baselines.heuristics import EVERY_METHOD, METHODS
from satreduct.discern.criteria import has_clauses
from satreduct.errors import InputError, LimitError
from satreduct.hitting.minimum import Bounds
from satreduct.hitting.simplify import core_of, twins_of
from satreduct.report import glances, swaps
from satreduct.report.census import census
from satreduct.report.findings import LEADERS, Findings
from satreduct.report.parts import Parts, raise_if_stopped
from satreduct.solve import account
from satreduct.solve.counting import count
from satreduct.solve.listing import Run
from satreduct.solve.optimum import minimum
from satreduct.solve.request import Request, mask_named, pose
from satreduct.solve.source import source_for
from satreduct.solve.subject import Subject
from satreduct.table.loaded import Loaded
from satreduct.table.meaning import Radius
from satreduct.table.model import Table
from satreduct.table.oracle import Oracle
from satreduct.verify.verdicts import Verifier

TIME_LIMIT = 30.0
BEST_SHOWN, ROWS_SHOWN = 10, 20


class Gathering:
    def __init__(self, loaded: Loaded, subject: Subject, verifier: Verifier, request: Request, spent: float) -> None:
        """`spent` is the seconds of the time limit that are gone already."""
        self.loaded, self.subject, self.verifier, self.request = loaded, subject, verifier, request
        self.names = subject.data.names
        self.table = subject.data if isinstance(subject.data, Table) else None
        self.unfiltered = pose(self.names, {"jobs": request.jobs, "progress": request.progress})
        limit = request.time_limit or TIME_LIMIT
        costs = {name: request.in_decimal(cost) for name, cost in zip(self.names, request.costs, strict=True)}
        self.found = Findings(limit, None if set(costs.values()) <= {1} else costs)
        self.parts = Parts(self.found, Clock(max(limit - spent - tuned.drawing_seconds, limit / 2)))
        self.nothing = sets.empty(sets.words_for(len(self.names)))
        self.sample = self.nothing

    def run(self, chosen: bool) -> Findings:
        """`chosen` says that the user named the criterion or the relation."""
        source_for(self.subject, self.request)  # refuses an engine that cannot serve, before any time is spent
        found, labelled = self.found, bool(self.table and self.table.decision_names)
        if self.table:
            self._consistency(self.table, chosen)
        if labelled:
            self._attributes_and_classes()
        if found.withheld:
            self._other_criterion()
        elif found.dependency is None and labelled and not chosen:
            found.withheld = "The time limit passed before it was known whether the default criterion suits the table."
        else:
            self._all_reducts()
            self._best_reducts()
            self._glances(labelled)
            self._stand_ins()
            self._heuristics()
        return found

    def _consistency(self, table: Table, chosen: bool) -> None:
        found = self.found
        with self.parts.part("consistency", self.request, 1 / 3) as request:
            region = info.region(self.subject, self.subject.everything, request.start(), request.jobs)
            outside = np.flatnonzero(~region)
            found.inconsistent_rows, found.dependency = len(outside), info.degree(region)
            found.first_inconsistent = list(map(table.row_name, outside[:ROWS_SHOWN].tolist()))
            try:
                if not chosen:
                    account.refuse_small_region(self.subject)
            except InputError as error:
                found.withheld = error.message

    def _attributes_and_classes(self) -> None:
        with self.parts.part("importance", self.unfiltered, 1 / 4) as request:
            self.found.importance = importance(self.subject, request, quick=True)
        with self.parts.glance("classes", self.request, 1 / 6, tuned.glance_seconds) as request:
            everything = self.subject.everything
            self.found.classes = approximations.counted(self.subject, everything, request.start(), request.jobs)

    def _other_criterion(self) -> None:
        """In place of the reducts, what a criterion that heeds every row makes of the table."""
        criterion = "majority" if self.subject.comparison.relation.partitions else "pairwise"
        subject = Subject(self.subject.data, replace(self.subject.meaning, criterion=criterion))
        self._tradeoff(subject)
        if ranking := self.found.importance:
            bare = [replace(one, significance=None, core=None, share_of_smallest=None) for one in ranking.attributes]
            self.found.importance = replace(ranking, attributes=bare, smallest_size=None, smallest_count=None)

    def _all_reducts(self) -> None:
        found = self.found
        with self.parts.part("listing", self.request, 1 / 2) as request:
            run = Run(self.subject, request, limit=None, by_size=False)
            taken = census(run.batches(), len(self.names))
            found.count, found.sizes = sum(taken.sizes.values()), taken.sizes
            raise_if_stopped(run.status)
            self.sample = taken.sample
            self._note_counts(taken.sizes, dict(zip(self.names, taken.occurrences, strict=True)))
        if found.count and not found.exact:  # twins and components can make a count quick where a listing is endless
            counted = count(source_for(self.subject, self.parts.share(self.request, 1 / 16)), by_attribute=True)
            if counted.complete and counted.by_attribute:
                self._note_counts(counted.sizes, counted.by_attribute)
        with self.parts.part("core", self.request, 1 / 3) as request:
            found.core = self.subject.names_of(source_for(self.subject, request).core())

    def _note_counts(self, sizes: dict[int, int], by_attribute: dict[str, int]) -> None:
        found = self.found
        found.count, found.sizes, found.exact = sum(sizes.values()), sizes, True
        found.by_attribute = dict(sorted(by_attribute.items(), key=lambda entry: -entry[1]))

    def _best_reducts(self) -> None:
        found = self.found
        with self.parts.part("minimum", self.request, 1 / 2) as request:
            found.minimum = minimum(source_for(self.subject, request))
            raise_if_stopped(found.minimum.status)
        if not (found.minimum and found.minimum.reducts):
            return
        reduct = mask_named(self.names, found.minimum.reducts[0])
        best = sets.from_masks([reduct], self.nothing.shape[1])
        if found.minimum.optimal:
            with self.parts.part("ties", self.request, 1 / 4) as request:
                bounds = Bounds(request.filters, request.costs)
                filters = bounds.tightly_within(bounds.cost(reduct))
                run = Run(self.subject, replace(request, filters=filters), tuned.counted_optima, by_size=False)
                ties = np.concatenate([self.nothing, *run.batches()])
                best, found.best_complete = sets.in_reading_order(ties) if len(ties) else best, run.complete
                raise_if_stopped(run.status)
        found.best_count = len(best)
        if found.exact and not found.costs and found.minimum.optimal:
            found.best_count, found.best_complete = found.sizes[reduct.bit_count()], True
        with self.parts.part("witnesses", self.request, 1 / 3) as request:
            for verdict in self.verifier.verdicts(self._worth_showing(best), request.start()):
                found.best.append(verdict)

    def _worth_showing(self, reducts: Family) -> Family:
        """Where there are too many, those whose attributes have most importance."""
        if len(reducts) <= BEST_SHOWN or not self.found.importance:
            return reducts[:BEST_SHOWN]
        by_name = {one.name: one.importance for one in self.found.importance.attributes}
        totals = [sum(map(by_name.__getitem__, reduct)) for reduct in sets.spelled(reducts, self.names)]
        return reducts[np.argsort(np.negative(totals), kind="stable")[:BEST_SHOWN]]

    def _glances(self, labelled: bool) -> None:
        found = self.found
        if labelled:
            with self.parts.glance("stability", self.unfiltered, 1 / 2, 2 * tuned.glance_seconds) as request:
                found.stability = quick_stability(self.subject, self.loaded, request)
        if self.table:
            self._tradeoff(self.subject)
        if labelled:
            with self.parts.glance("rules", self.unfiltered, 1 / 3, tuned.glance_seconds) as request:
                found.rules, found.rules_complete = glances.strongest_rules(self.subject, request)

    def _tradeoff(self, subject: Subject) -> None:
        by_size = replace(self.unfiltered, filters=self.request.filters)
        with self.parts.glance("trade-off", by_size, 1 / 3, tuned.glance_seconds) as request:
            self.found.tradeoff = glances.curve(subject, request, self.found.minimum)

    def _stand_ins(self) -> None:
        found, filters = self.found, self.request.filters
        fixed = {*(found.core or ()), *self.subject.names_of(filters.include)}
        listed = "listing" not in found.stopped
        if not listed:
            found.omitted["stand-ins"] = "They need the list of all reducts, whose first ones resemble each other."
        with self.parts.part("stand-ins", self.request, 1 / 3) as request:
            if has_clauses(self.subject.meaning) and not isinstance(self.subject.data, Oracle):
                if not (listed or found.count):
                    return  # the clauses had more time than this, and did not finish
                source = source_for(self.subject, request)
                clauses = source.clauses()
                found.twins = list(map(self.subject.names_of, twins_of(clauses)))
                if listed:
                    leaders = self._leaders(fixed.union(self.subject.names_of(core_of(clauses))))
                    examined = swaps.affordable(self.sample, clauses)
                    found.stand_ins = swaps.by_clauses(examined, leaders, clauses, filters, self.names, source.clock)
                    found.examined = len(examined)
            elif listed and len(self.sample) == found.count:
                found.stand_ins = swaps.among(self.sample, self._leaders(fixed), self.names)
                found.examined = found.count
            elif listed:
                most = f"{tuned.swap_sample:,}"
                found.omitted["stand-ins"] = f"For reducts of this kind they are found among up to {most} reducts."

    def _leaders(self, fixed: set[str]) -> list[int]:
        used = [name for name, reducts in self.found.by_attribute.items() if reducts and name not in fixed]
        return list(map(self.names.index, used[:LEADERS]))

    def _heuristics(self) -> None:
        found = self.found
        for method in EVERY_METHOD if isinstance(self.subject.meaning.relation, Radius) else METHODS:
            if method == "scan-vector" and self.table and self.table.rows > tuned.scan_vector_rows:
                found.declined[method] = "It compares every pair of rows, which would take too long here."
                continue
            with self.parts.part(method, self.request, 1 / 4) as request:
                try:
                    found.heuristics[method] = heuristic(self.verifier, method, False, request.start())
                except (InputError, LimitError) as error:
                    found.declined[method] = error.message
