"""What a user asks of a problem, checked and turned from names into masks."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation, localcontext
from fractions import Fraction
from functools import lru_cache
from math import floor, lcm
from os import PathLike
from typing import Any

from satreduct.base import names, sets, threads
from satreduct.base.clock import Clock, Progress
from satreduct.errors import InputError, LimitError, Option
from satreduct.hitting.choice import Engines
from satreduct.hitting.engine import UNBOUNDED, Filters, Quota
from satreduct.hitting.sat import SOLVERS

BASELINES = ("tree", "tree-unguided", "expansion")
ENGINES = ("auto", "sat", "search", *BASELINES)

Names = str | int | Iterable[str | int]
Number = str | int | float | Decimal
Costs = Mapping[str, Number] | str | PathLike[str]
Groups = Iterable[tuple[int, Names]]
Listener = Callable[[Progress], None]


@dataclass(frozen=True)
class Request:
    filters: Filters
    costs: tuple[int, ...]  # in units of 1 / scale
    scale: int
    engines: Engines
    jobs: int
    scheduler: Any
    time_limit: float | None
    progress: Listener | None
    inputs: tuple[object, ...] = ()  # the files that were read, which no output may replace

    def start(self) -> Clock:
        return Clock(self.time_limit, self.progress)

    def in_decimal(self, cost: int) -> Decimal:
        with localcontext(prec=200):
            return Decimal(cost) / self.scale

    def cost_of(self, mask: int) -> Decimal:
        return self.in_decimal(sum(self.costs[attribute] for attribute in sets.members(mask)))


def pose(known: Sequence[str], options: Mapping[str, Any], inputs: tuple[object, ...] = ()) -> Request:
    """The request that some keywords make. Any that are not about filters, costs, engines or running are left alone."""
    given = {option: value for option, value in options.items() if value is not None}
    costs, scale = _scaled_costs(known, given.get("costs", {}), given.get("default_cost", 1))
    quotas = [_group_quota(known, 1, group) for group in given.get("at_most", ())]
    quotas += [_group_quota(known, -1, group) for group in given.get("at_least", ())]
    for option in sorted({"max_cost", "default_cost"} & given.keys()):
        if "costs" not in given:
            raise InputError(Option(option), " needs ", Option("costs"), ".")
    if "max_cost" in given:
        quotas.append(Quota(costs, min(sum(costs), floor(_exact(given["max_cost"], "The largest cost") * scale))))
    filters = Filters(
        max_size=min(whole_number(given.get("max_size", UNBOUNDED), "The largest size"), UNBOUNDED),
        include=mask_named(known, given.get("include", ())),
        exclude=mask_named(known, given.get("exclude", ())),
        quotas=tuple(quotas),
    )
    engines = Engines(
        one_of(given.get("engine", "auto"), ENGINES, "engine"),
        one_of(given.get("solver", SOLVERS[0]), SOLVERS, "solver"),
    )
    jobs = threads.job_count(given.get("jobs"))
    request = Request(
        filters,
        costs,
        scale,
        engines,
        jobs,
        given.get("scheduler"),
        given.get("time_limit"),
        given.get("progress"),
        inputs,
    )
    request.start()  # refuses a bad time limit now, and not when a lazy run begins
    return request


def one_of(choice: str, choices: Sequence[str], kind: str) -> Any:
    if choice not in choices:
        raise InputError(f"There is no {kind} {names.quoted(str(choice))}; choose from {', '.join(choices)}.")
    return choice


def whole_number(value: Any, what: str) -> int:
    if not hasattr(value, "__index__") or value < 0:
        raise InputError(f"{what} must be a whole number, zero or more, not {value!r}.")
    return int(value)


def mask_named(known: Sequence[str], wanted: Names) -> int:
    columns = _columns(tuple(known))
    if isinstance(wanted, str) or not isinstance(wanted, Iterable):
        wanted = [wanted]
    spelled = names.resolved(wanted, columns)
    for name in spelled:
        if name not in columns:
            raise names.unknown(name, known)
    return sets.mask_of(columns[name] for name in spelled)


@lru_cache(maxsize=1)
def _columns(known: tuple[str, ...]) -> dict[str, int]:
    return {name: column for column, name in enumerate(known)}


def _group_quota(known: Sequence[str], sign: int, limit: tuple[int, Names]) -> Quota:
    if not isinstance(limit, tuple | list) or len(limit) != 2:
        raise InputError('Group limits are a list of pairs, such as [(1, ["a", "b"])].')
    bound, group = limit
    mask = mask_named(known, group)
    if not mask:
        raise InputError("A group limit needs at least one attribute.")
    weights = tuple(sign * (mask >> attribute & 1) for attribute in range(len(known)))
    return Quota(weights, sign * min(whole_number(bound, "A group's bound"), len(known) + 1))


def _exact(number: Any, what: str) -> Fraction:
    try:
        value = Decimal(str(number))
    except InvalidOperation:
        value = Decimal("NaN")
    if not value.is_finite() or value < 0 or abs(value.adjusted()) > 100:
        raise InputError(f"{what} must be a decimal number, zero or more, not {names.quoted(str(number))}.")
    return Fraction(value)


def _exact_cost(name: str, cost: Any) -> Fraction | int:
    is_plain = type(cost) is int and 0 <= cost < 1 << 61  # and so spared a Decimal, a Fraction and a message
    return cost if is_plain else _exact(cost, f"The cost of {names.quoted(name)}")


def _scaled_costs(known: Sequence[str], costs: Mapping[str, Number], default: Number) -> tuple[tuple[int, ...], int]:
    """Whole numbers, so that sums are exact. An attribute that is not named has the default cost."""
    if not hasattr(costs, "items"):
        raise InputError("Costs are a mapping from names to numbers, or the path of a file.")
    exact = {str(name): _exact_cost(str(name), cost) for name, cost in costs.items()}
    columns = _columns(tuple(known))
    for name in exact.keys() - columns.keys():
        raise names.unknown(name, known)
    unnamed = _exact(default, "The default cost")
    scale = lcm(unnamed.denominator, *(cost.denominator for cost in exact.values()))
    scaled_default = int(unnamed * scale)
    scaled = tuple(int(exact[name] * scale) if name in exact else scaled_default for name in known)
    if sum(scaled) >> 61:
        raise LimitError("The costs have too many digits to add exactly; round them to 15 digits in all.")
    return scaled, scale
