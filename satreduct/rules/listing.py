"""Lists of rules as users get them: a lazy stream that knows whether it ended, or a set that is held."""

import logging
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from satreduct.base.figures import counted
from satreduct.base.files import Destination, Target, refuse_overwriting
from satreduct.base.frames import SHOWN_ROWS, Tabular, frame
from satreduct.base.tunables import tuned
from satreduct.errors import TimeLimitError
from satreduct.kernels.rule_arguments import CONDITIONS, SIZE, Records
from satreduct.parallel.state import Status
from satreduct.rules.finding import Finder
from satreduct.rules.formats import FORMATS, NO_CONDITION, Sentences, closing_words
from satreduct.rules.layout import Layout
from satreduct.rules.vocabulary import Vocabulary
from satreduct.solve.request import Request, one_of
from satreduct.table.domain import Condition

if TYPE_CHECKING:
    import pandas as pd


class Rule(NamedTuple):
    """`then` is the class, a list of them for several decisions, or under dominance `[decision, operator, class]`."""

    conditions: tuple[Condition, ...]
    then: Any
    support: int
    confidence: float
    coverage: float
    size: int  # attributes; a bin with two ends gives two conditions
    premise: str  # the conditions in words
    conclusion: str

    def to_dict(self) -> dict[str, Any]:
        figures = {name: getattr(self, name) for name in ("then", "support", "confidence", "coverage")}
        return {"if": list(map(list, self.conditions)), **figures}

    def __str__(self) -> str:
        return f"IF {self.premise}" + closing_words(self.conclusion, self.support, self.confidence, self.coverage)

    def __repr__(self) -> str:
        return f"<Rule: {self}>"


@dataclass(frozen=True)
class RuleCount(Tabular):
    """Unless `complete`, the figures are only what was found in time."""

    count: int
    sizes: dict[int, int]
    complete: bool
    terms: dict[str, Any] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        sizes = {str(size): count for size, count in self.sizes.items()}
        return {"count": self.count, "sizes": sizes, "complete": self.complete} | self.terms

    def to_frame(self) -> "pd.DataFrame":
        return frame(list(self.sizes.items()), columns=["size", "rules"])

    def __str__(self) -> str:
        total = counted(self.count, "rule")
        lines = [total if self.complete else f"at least {total} (incomplete)"]
        return "\n".join([*lines, *(f"size {size}: {count:,}" for size, count in self.sizes.items())])


class Rules(Tabular, ABC):
    """After a pass, `count` is how many rules it gave, `complete` whether those were all, and `status` why not."""

    status: Status
    count: int
    inputs: tuple[str, ...] = ()  # files that must not be written over

    def __init__(self, vocabulary: Vocabulary, terms: dict[str, Any]) -> None:
        self.vocabulary, self._terms = vocabulary, terms

    @abstractmethod
    def _batches[Product](self, make: Callable[[Records], Product]) -> Generator[Product]:
        """What `make` gives for each batch."""

    @property
    def complete(self) -> bool:
        return self.status == "complete"

    def __iter__(self) -> Iterator[Rule]:
        rule = rule_maker(self.vocabulary)
        for rules in self._batches(lambda rules: rules):
            yield from map(rule, rules.tolist())

    def write(self, destination: Destination, format: str = "text") -> None:
        """Write to a binary stream, or to a path, which is replaced only if the list is complete."""
        spell = FORMATS[one_of(format, list(FORMATS), "format")](self.vocabulary)
        refuse_overwriting(destination, self.inputs)
        with Target(destination) as target, closing(self._batches(spell)) as texts:
            target.write(spell.header)
            for text in texts:
                target.write(text)
            if self.complete:
                target.finish()

    def tally(self) -> RuleCount:
        """How many rules there are of each size, without spelling any."""
        sizes: Counter[int] = Counter()
        for counts in self._batches(lambda rules: np.bincount(rules[:, SIZE]).tolist()):
            sizes.update(dict(enumerate(counts)))
        count = RuleCount(sizes.total(), dict(sorted((+sizes).items())), self.complete, self._terms)
        vars(count)["_account"] = self._account
        return count

    def to_dict(self) -> dict[str, Any]:
        rules = [rule.to_dict() for rule in self]
        return {"rules": rules, "count": len(rules), "complete": self.complete} | self._terms

    def to_frame(self) -> "pd.DataFrame":
        """A row for each rule: its conditions and conclusion in words, and its figures."""
        rules = _framed(self)
        self._warn_if_cut()
        return rules

    def _shown(self) -> tuple[str, "pd.DataFrame"]:
        head = list(islice(self, SHOWN_ROWS + 1))
        return "The first rules" if len(head) > SHOWN_ROWS else counted(len(head), "rule"), _framed(head[:SHOWN_ROWS])

    def __str__(self) -> str:
        text = b"".join(self._batches(Sentences(self.vocabulary))).decode().removesuffix("\n")
        self._warn_if_cut()
        return text

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {counted(self.count, 'rule')}, {self.status}>"

    def _warn_if_cut(self) -> None:
        if not self.complete:
            logging.getLogger("satreduct").warning("The search for rules is incomplete (%s).", self.status)


class RuleRun(Rules):
    """Nothing is searched until the rules are asked for, and each pass starts afresh."""

    def __init__(self, layout: Layout, request: Request, top: int | None, terms: dict[str, Any]) -> None:
        super().__init__(layout.vocabulary, terms)
        self._layout, self._request, self._top = layout, request, top
        self.status, self.count = "not started", 0

    def _batches[Product](self, make: Callable[[Records], Product]) -> Generator[Product]:
        clock = self._request.start()
        clock.enter("rules")
        finder = Finder(self._layout, self._request.engines, clock, self._request.jobs)
        self.status, self.count, count = "unfinished", 0, 0
        try:
            for rules, product in finder.all(make) if self._top is None else _made(finder.strongest(self._top), make):
                self.count = count = count + len(rules)
                yield product
            self.status = "complete"
            clock.report(count, 1.0, last=True)
        except TimeLimitError:
            self.status, self.count = "time limit", count + len(finder.best)
            yield from (product for _, product in _made(finder.best, make))
        except KeyboardInterrupt:
            self.status = "interrupted"
            raise


class RuleSet(Rules):
    """Rules that are held, strongest first. It has a length, and takes an index or a slice."""

    def __init__(self, vocabulary: Vocabulary, rules: Records, terms: dict[str, Any]) -> None:
        super().__init__(vocabulary, terms)
        self.records, self.status, self.count = rules, "complete", len(rules)

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, at: int | slice) -> Any:
        if isinstance(at, slice):
            return RuleSet(self.vocabulary, self.records[at], self._terms)
        return rule_maker(self.vocabulary)(self.records[at].tolist())

    def _batches[Product](self, make: Callable[[Records], Product]) -> Generator[Product]:
        return (product for _, product in _made(self.records, make))


def _framed(rules: Iterable[Rule]) -> "pd.DataFrame":
    rows = [(one.premise, one.conclusion, one.size, one.support, one.confidence, one.coverage) for one in rules]
    return frame(rows, columns=["if", "then", "size", "support", "confidence", "coverage"])


def _made[Product](rules: Records, make: Callable[[Records], Product]) -> Iterator[tuple[Records, Product]]:
    batches = (rules[at : at + tuned.rule_batch] for at in range(0, len(rules), tuned.rule_batch))
    return ((batch, make(batch)) for batch in batches)


def rule_maker(vocabulary: Vocabulary) -> Callable[[list[int]], Rule]:
    """From a rule's record to the rule."""
    remembered = lru_cache(tuned.remembered_tokens)
    conditions, worded = remembered(vocabulary.conditions), remembered(vocabulary.worded)
    value, concluded = remembered(vocabulary.conclusion_value), remembered(vocabulary.conclusion_worded)

    def rule(record: list[int]) -> Rule:
        conclusion, support, matched, size = record[:CONDITIONS]
        numbers = record[CONDITIONS : CONDITIONS + size]
        parts = tuple(chain.from_iterable(map(conditions, numbers)))
        shares = support / matched, support / vocabulary.conclusions[conclusion].rows
        premise = " AND ".join(map(worded, numbers)) or NO_CONDITION
        return Rule(parts, value(conclusion), support, *shares, size, premise, concluded(conclusion))

    return rule
