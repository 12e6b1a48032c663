"""What the heuristics and the verifier cost."""

from functools import partial

from experiments.benchmark import SECONDS, Lines, benchmark, tabulate
from experiments.isolation import expect, peak_megabytes
from experiments.lab import Lab, study
from experiments.tables import Table
from experiments.timing import COMMAND, process, timed
from satreduct.base.clock import Clock
from satreduct.baselines.heuristics import METHODS, run_heuristic
from satreduct.verify.verdicts import Verdict, Verifier


def one_heuristic(table: Table, method: str) -> Lines:
    subject = table.subject()
    [answer], seconds = timed(partial(run_heuristic, Verifier(*subject), method, Clock()), runs=1)
    verdict = Verifier(*subject).verdict(answer.mask).verdict
    expect(verdict != "insufficient", "The set is insufficient.")
    yield {"Size": len(answer.attributes), "Verdict": verdict, "Seconds": seconds, "Peak memory (MB)": peak_megabytes()}


@study("heuristic-cost", "The time and memory of each heuristic", SECONDS, one_core=False)
def heuristic_cost(lab: Lab) -> None:
    tables, methods = lab.tables(["mushroom", "letter"]), lab.methods(dict.fromkeys(METHODS))
    cases = {f"{table.name}, {name}": partial(one_heuristic, table, name) for table in tables for name in methods}
    tabulate(lab, "Results", cases)


@benchmark("verifier", "Verifying one candidate beside reading the table", ["kddcup99-10pct"])
def verifier(table: Table) -> Lines:
    def judge(mask: int) -> Verdict:
        return Verifier(*subject).verdict(mask)

    subject, reading = timed(table.subject)
    reduct = run_heuristic(Verifier(*subject), "matrix-core", Clock())[0].mask
    for mask in reduct, reduct & reduct - 1, (1 << len(subject[0].names)) - 1:
        verdict, seconds = timed(partial(judge, mask))
        times = {"Verifying (s)": seconds, "Reading (s)": reading, "Ratio": seconds / reading}
        yield {"Attributes": mask.bit_count(), "Verdict": verdict.verdict} | times


@benchmark("long-list", "Verifying all reducts beside listing them, whole process", ["dermatology"])
def long_list(table: Table) -> Lines:
    listing = process(
        [*COMMAND, "enumerate", *table.arguments, "--engine", "sat", "--jobs", 1, "-o", "reducts"]
    ).seconds
    verifying = process([*COMMAND, "verify", *table.arguments, "--candidates", "reducts"]).seconds
    yield {"Listing with `sat` (s)": listing, "Verifying (s)": verifying, "Ratio": verifying / listing}
