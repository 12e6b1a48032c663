"""What a listing to a file pays for coming smallest first, and gains from a second job."""

from pathlib import Path

from experiments.benchmark import Lines, benchmark
from experiments.tables import Table
from experiments.timing import timed

OUT = Path("out")


@benchmark(
    "by-size",
    "A listing to a file: plain, by size, and on two jobs",
    ["dermatology", "audiology", "student-por", "lung-cancer", "promoters"],
)
def by_size(table: Table) -> Lines:
    def seconds(**how: int) -> float:
        def once() -> float:
            OUT.unlink(missing_ok=True)  # freeing the last run's pages is no part of this one
            return timed(lambda: problem.reducts(**how).write(OUT), runs=1)[1]

        return min(once() for _ in range(3))

    problem = table.load()
    problem.clauses()
    plain, ordered, shared = seconds(jobs=1), seconds(jobs=1, by_size=True), seconds(jobs=2)
    yield {
        "Plain (s)": plain,
        "By size (s)": ordered,
        "Times as long": ordered / plain,
        "Two jobs (s)": shared,
        "Times as fast": plain / shared,
    }
