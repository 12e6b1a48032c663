"""Imports point one way, as in the table of docs/architecture.md. Imports inside functions and for typing count too."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import networkx as nx
import pytest

import satreduct

PACKAGE = Path(satreduct.__file__).parent
LAYERS = [
    *("errors", "base", "kernels", "table", "discern", "hitting", "monotone", "verify", "baselines"),
    *("output", "parallel", "solve", "rules", "analysis", "report"),
    *("problem", "__init__", "sklearn", "compare", "cli", "__main__"),
]
LAZY = {"load": "problem", "Problem": "problem"}  # what the package's own namespace imports on first use


def imported(node, package):
    """The full names that a statement imports, or that an expression takes from the package."""
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        return [f"{node.value.id}.{node.attr}"]
    if isinstance(node, ast.ImportFrom):
        module = resolve_name("." * node.level + (node.module or ""), package)
        return [f"{module}.{alias.name}" for alias in node.names]
    return [alias.name for alias in node.names] if isinstance(node, ast.Import) else []


@pytest.fixture(scope="module")
def uses():
    """An edge from each part of the package to each other part that it imports, with a place where it does."""
    graph = nx.DiGraph()
    for path in PACKAGE.rglob("*.py"):
        place = path.relative_to(PACKAGE.parent)
        graph.add_node(part := place.parts[1].removesuffix(".py"))
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            for name in imported(node, ".".join(place.parent.parts)):
                top, used, *_ = *name.split("."), None
                if top == "satreduct" and (used := LAZY.get(used, used)) in LAYERS and used != part:
                    graph.add_edge(part, used, place=f"{place}:{node.lineno}")
    return graph


def test_every_part_has_a_place(uses):
    assert set(uses) <= set(LAYERS)


def test_imports_point_one_way(uses):
    edges = uses.edges(data="place")
    assert not [f"{place} imports {used}" for part, used, place in edges if LAYERS.index(used) > LAYERS.index(part)]


@pytest.mark.parametrize("part", ["verify", "baselines"])
def test_the_checkers_share_no_code_with_the_engines(uses, part):
    reached = nx.descendants(uses, part)
    assert "table" in reached
    assert not reached & {"kernels", "discern", "hitting"}
