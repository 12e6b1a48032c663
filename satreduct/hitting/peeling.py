"""Short clauses with long reducts go to `kernels.peeling` before an engine sees them. That explains the method.

An engine copies its open clauses at each level, which is too dear in two cases. Where short clauses are dense, a level
hits few of them, and peeling does the whole search. Where they lie on very many attributes, the tree is thousands of
levels deep. Peeling then goes down it, and hands the engine cubes that are small, unless even those are too wide.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from satreduct import kernels
from satreduct.base import sets
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.hitting.engine import ALLOWED, Cubes, Engine, Filters, Step
from satreduct.kernels.link_arguments import END, FIRST, OWNER, Linked, Links, Nodes
from satreduct.kernels.tree import LISTED, OPENED, SPLIT_CHILDREN, WORK, Results


def with_peeling(clauses: Family, filters: Filters, engine: Callable[[], Engine], may_replace: bool) -> Engine:
    """The engine, or peeling before it, or peeling alone if it `may_replace` the engine."""
    small = tuned.peeled_attributes
    if len(clauses) <= 2 * small or filters.quotas:
        return engine()
    attributes, sizes = sets.union(clauses).bit_count(), sets.sizes(clauses)
    is_unbounded = filters.max_size >= min(attributes, len(clauses))  # an engine prunes far better by a bound
    is_deep = is_unbounded and attributes > 2 * small and small * sizes.mean() <= attributes
    may_be_dense = may_replace and len(clauses) >= tuned.peeled_clauses and sizes.mean() <= tuned.peeled_size
    if not (is_deep or may_be_dense):
        return engine()
    graph = linked(clauses, filters.max_size)
    is_dense = may_be_dense and sizes.sum() >= tuned.peeled_tips * len(graph.skips)
    if is_dense or (may_replace and is_deep and attributes >= tuned.peeled_width):
        return Peeling(graph, None)
    return Peeling(graph._replace(handed=small), engine()) if is_deep else engine()


@dataclass(frozen=True, eq=False)
class Peeling:
    graph: Linked
    engine: Engine | None  # takes the cubes that are handed over

    @property
    def holds_gil(self) -> bool:
        return getattr(self.engine, "holds_gil", False)

    def advance(self, cubes: Cubes, budget: int, rows: int) -> Step:
        if self.engine is None:
            return self._peel(cubes, budget, rows)
        is_large = sets.sizes(cubes[:, ALLOWED] & self.graph.present) > self.graph.handed
        small = int(np.append(is_large, True).argmax())
        step = self.engine.advance(cubes[:small], budget, rows) if small else self._peel(cubes[:1], budget, rows)
        return step._replace(rest=np.concatenate([step.rest, cubes[small or 1 :]]))

    def _peel(self, cubes: Cubes, budget: int, rows: int) -> Step:
        words, levels = cubes.shape[2], tuned.stack_levels + 1
        nodes = Nodes(*np.empty((len(Nodes._fields), levels, words), np.uint64))
        results = Results.empty(words, rows, cubes=levels + SPLIT_CHILDREN)
        begun = kernels.call("peeling.peel", self.graph, np.ascontiguousarray(cubes), budget, nodes, results)
        totals = results.totals.tolist()
        rest = np.concatenate([results.cubes[: totals[OPENED]], cubes[begun:]])
        return Step(results.listed[: totals[LISTED]], results.by_size.tolist(), rest, totals[WORK])


def linked(clauses: Family, max_size: int) -> Linked:
    sizes, words = sets.sizes(clauses), clauses.shape[1]
    most = int(sizes.sum())  # of this room, only the pages that get used are ever allocated
    records, tips, stems = room = Links(
        np.empty((most, END + 1), np.int32), np.empty(most, np.uint64), np.empty(most, np.int32)
    )
    slots = np.zeros(1 << (3 * most // 2).bit_length(), np.int32)
    records = records[: kernels.call("linking.link", np.ascontiguousarray(clauses), slots, room)]

    leads = np.where(records[:, FIRST] < records[:, END], stems[records[:, FIRST]] + 1, 0)
    keys = records[:, OWNER].astype(np.int64) << 32 | leads
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    present, units = sets.from_masks([sets.union(clauses), sets.union(clauses[sizes == 1])], words)
    return Linked(
        links=Links(records.take(order, axis=0), tips[order], stems[: records[:, END].max(initial=0)].copy()),
        starts=keys.searchsorted(np.arange(64 * words + 1) << 32),
        skips=keys.searchsorted(keys, "right").astype(np.int32),
        present=present,
        units=units,
        max_size=max_size,
        handed=0,
        looks=tuned.pivot_links,
    )
