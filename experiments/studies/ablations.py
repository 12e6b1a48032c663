"""What cubes, twins, components and vector instructions are worth. Each is taken away inside the run's process."""

import os
from collections.abc import Callable
from functools import partial
from unittest import mock

from experiments.enumerators import Method, engine
from experiments.isolation import TIME_OUT
from experiments.lab import Lab, study
from experiments.record import Run, processor_flags
from experiments.studies.engines import reducts, seconds
from experiments.tables import Table, random_sets, random_table
from satreduct import Problem
from satreduct.base.tunables import tuned

SAT_LIMITS = ("sat_cube_reducts", "sat_cube_blocks", "sat_cube_work", "sat_cube_clauses")


def counting(problem: Problem) -> int:
    return problem.count(engine="search", jobs=1).count


TASKS: dict[str, Method] = {
    "list with sat": partial(engine, engine="sat"),
    "list": partial(engine, engine="search"),
    "count": counting,
}


def no_cubes() -> None:
    tuned.change(**dict.fromkeys(SAT_LIMITS, 1 << 60), sat_call_conflicts=1 << 30)


def no_twins() -> None:
    mock.patch("satreduct.hitting.simplify.twins_of", return_value=()).start()


def no_components() -> None:
    mock.patch("satreduct.hitting.simplify._plainly_connected", return_value=True).start()


def compile_for(processor: str, features: str) -> None:
    os.environ.update(NUMBA_CPU_NAME=processor, NUMBA_CPU_FEATURES=features)


# What is taken away, how, and the processor flag without which there is nothing to take.
ABLATIONS: dict[str, tuple[Callable[[], None], str | None]] = {
    "cubes": (no_cubes, None),
    "twins": (no_twins, None),
    "components": (no_components, None),
    "avx512": (partial(compile_for, "x86-64-v3", "+avx2"), "avx512f"),
    "avx": (partial(compile_for, "x86-64-v2", ""), "avx2"),
}


def _cases(lab: Lab, ablation: str) -> tuple[list[str], list[Table]]:
    """The tasks, and tables that have what is taken away."""
    random, small = partial(random_table, lab.inputs, lab.seed), lab.quick
    if ablation == "cubes":
        tasks, named, made = ["list with sat"], ["cylinder-bands", "dermatology"], random(60, 12 if small else 24, 3)
    elif ablation == "twins":
        tasks, named, made = ["list", "count"], ["audiology"], random(40, 8 if small else 21, 3, copies=3)
    elif ablation == "components":
        made = random_sets(lab.inputs, lab.seed, 12, 3, 10, components=2 if small else 5)
        tasks, named = ["list", "count"], ["matching32"]
    else:
        tasks, named, made = ["count"], ["student-por", "promoters"], random(100, 12 if small else 36, 3)
    return tasks, [made] * (not lab.settings.tables) + (lab.tables(named) if lab.settings.folder else [])


@study("ablations", "What cubes, twins, components and vector instructions are worth", seconds=10, repeats=3)
def ablations(lab: Lab) -> None:
    rows = []
    for name, (remove, flag) in lab.methods(ABLATIONS).items():
        if flag and flag not in processor_flags():
            lab.page.say(f"This processor has no {name} to take away.")
            continue
        tasks, tables = _cases(lab, name)
        for table in tables:
            for task in tasks:
                set_up = {task: None, f"{task} without {name}": remove}
                if runs := lab.race(table, dict.fromkeys(set_up, TASKS[task]), task != "count", set_up):
                    times = *map(seconds, runs.values()), _gain(lab, *runs.values())
                    rows.append([name, table.name, task, reducts(runs), *times])
    lab.page.table("Seconds", ["Taken away", "Table", "Task", "Reducts", "With", "Without", "Ratio"], rows)
    lab.page.say(
        "Times are from the clauses on one core, with `search` unless `sat` is named. Without cubes, one solver holds "
        "every blocking clause. Without avx512 the kernels are compiled for AVX2, and without avx for SSE 4.2."
    )


def _gain(lab: Lab, whole: Run, ablated: Run) -> object:
    if whole.ok and ablated.status == TIME_OUT:
        return f"over {lab.caps.seconds / whole['seconds']:,.0f}"
    return ablated["seconds"] / whole["seconds"] if whole.ok and ablated.ok else ""
