"""A user's own function in place of a table. One memory of its answers serves the engines and the verifier."""

from collections.abc import Callable, Iterable, Iterator

from satreduct.base import names, sets
from satreduct.base.clock import Clock
from satreduct.base.setindex import SetIndex
from satreduct.base.tunables import tuned
from satreduct.errors import InputError


class Oracle:
    """Asks the function once about each set, and compares every answer with the earlier ones."""

    def __init__(self, attributes: Iterable[str], is_sufficient: Callable[[frozenset[str]], object]) -> None:
        if isinstance(attributes, str) or not isinstance(attributes, Iterable):
            raise InputError('The names of the attributes are a list, such as ["a", "b"].')
        self.names = tuple(sorted(attributes, key=str) if isinstance(attributes, set | frozenset) else attributes)
        if not all(isinstance(name, str) for name in self.names):
            raise InputError("The name of each attribute must be a string.")
        if len(set(self.names)) < len(self.names):
            twice = next(name for name in self.names if self.names.count(name) > 1)
            raise InputError(f"Two attributes are named {names.quoted(twice)}.")
        if not callable(is_sufficient):
            raise InputError("The test must be a function that takes a frozenset of names and returns True or False.")
        self.numbers = tuple(range(1, len(self.names) + 1))
        self.work = 0  # the same whether or not an answer was remembered
        self._function = is_sufficient
        self._answers: dict[int, bool] = {}
        self._everything = (1 << len(self.names)) - 1
        self._sufficient = SetIndex()
        self._missed = SetIndex()  # the complements of the insufficient sets
        self._fault: str | None = None

    def suffices(self, mask: int) -> bool:
        if self._fault:
            raise InputError(self._fault)
        self.work += tuned.function_call_work
        if mask not in self._answers:
            self._answers[mask] = self._ask(mask)
            self._compare(mask)
        return self._answers[mask]

    def spot_check(self, clock: Clock) -> None:
        """Ask about some nested sets. A search avoids those, and so might never see that a function is not monotone."""
        count = len(self.names)
        for mask in 0, self._everything:
            self.suffices(mask)
        for attribute in range(0, count, count // tuned.spot_checks + 1):
            for mask in 1 << attribute, (1 << attribute) - 1:
                clock.check()
                self.suffices(mask)
                self.suffices(self._everything ^ mask)

    def _ask(self, mask: int) -> bool:
        answer = self._function(frozenset(self._names_of(mask)))
        if getattr(answer, "ndim", 0) or answer not in (True, False):
            raise InputError(f"The test must return True or False, but gave {answer!r} for {self._shown(mask)}.")
        return bool(answer)

    def _compare(self, mask: int) -> None:
        others = self._everything ^ mask
        smaller, missed = self._sufficient.avoiding(others), self._missed.avoiding(mask)
        if self._answers[mask] and missed is not None:
            self._stop(mask, self._everything ^ missed)
        elif not self._answers[mask] and smaller is not None:
            self._stop(smaller, mask)
        elif self._answers[mask] and smaller is None:
            self._sufficient.add(mask)
        elif not self._answers[mask] and missed is None:
            self._missed.add(others)

    def _stop(self, sufficient: int, insufficient: int) -> None:
        self._fault = (
            f"The test is not monotone: it calls {self._shown(sufficient)} sufficient, "
            f"but not the larger set {self._shown(insufficient)}."
        )
        raise InputError(self._fault)

    def _names_of(self, mask: int) -> Iterator[str]:
        return (self.names[attribute] for attribute in sets.members(mask))

    def _shown(self, mask: int) -> str:
        return names.braced(tuple(self._names_of(mask)))
