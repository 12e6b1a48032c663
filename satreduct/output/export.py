"""The minimal discernibility set in the formats of other solvers."""

from collections.abc import Iterator, Sequence

from satreduct.base import names
from satreduct.base.files import Octets
from satreduct.base.sets import Family
from satreduct.base.tunables import tuned
from satreduct.output.formats import Lines, format_named

EXPORTS = ("cnf", "wcnf", "dat", "hgr")


def exported(clauses: Family, format: str, attributes: Sequence[str], numbers: Sequence[int]) -> Iterator[Octets]:
    """`dat` keeps the source's numbers. The others number attributes from 1, and name them in comments."""
    count = len(attributes)
    variables = tuple(b"%d" % variable for variable in range(1, count + 1))
    legend = "".join(f"c {variable} {names.shown(name)}\n" for variable, name in enumerate(attributes, 1))
    render, header = {
        "cnf": (Lines(variables, closing=b" 0\n"), f"{legend}p cnf {count} {len(clauses)}\n"),
        "wcnf": (Lines(variables, b"h ", closing=b" 0\n"), legend),
        "hgr": (Lines(variables), f"{legend}p hs {count} {len(clauses)}\n"),
        "dat": (format_named("dat", attributes, numbers), ""),
    }[format]
    yield header.encode()
    step = max(1, tuned.export_batch_words // clauses.shape[1])
    for at in range(0, len(clauses), step):
        yield render(clauses[at : at + step])
    if format == "wcnf":
        yield b"".join(b"1 -%s 0\n" % variable for variable in variables)
