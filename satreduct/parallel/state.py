"""Where a run stands."""

from dataclasses import dataclass, field
from typing import Literal

from satreduct.base.files import Mark
from satreduct.hitting.engine import Cubes
from satreduct.hitting.simplify import Twins
from satreduct.hitting.tally import Tally

Status = Literal["not started", "unfinished", "complete", "limit", "time limit", "interrupted"]


@dataclass(eq=False)
class Remainder:
    """What is left of one independent part of the clauses."""

    attributes: int
    twins: Twins
    cubes: Cubes
    tally: Tally = field(default_factory=Tally)  # of what is done, in a count


@dataclass(eq=False)
class State:
    parts: list[Remainder]
    size: int | None = None  # being listed, under `by_size`
    order: str = ""  # names the plan, which fixes the order of a listing
    written: int = 0
    output: Mark | None = None
