"""The studies. Every module here is imported, which adds its own to `STUDIES`."""

from importlib import import_module
from pkgutil import iter_modules

from experiments.lab import STUDIES

ON_ANY_TABLES = ("binary-tree", "engines", "sweeps", "ablations", "auto", "heuristics")

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")


def listing() -> str:
    groups = {
        "studies, on any folder of tables": ON_ANY_TABLES,
        "benchmarks, on named public tables": sorted(STUDIES.keys() - ON_ANY_TABLES),
    }
    return "\n\n".join(
        "\n".join([f"{group}:", *(f"  {name:21}{STUDIES[name].summary.replace('`', '')}" for name in names)])
        for group, names in groups.items()
    )
