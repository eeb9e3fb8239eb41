"""The package's map holds: no import, even inside a function, runs upwards or in a circle."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import nbss_teach as nb

ROOT = Path(nb.__file__).parent
MODULES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in ROOT.rglob("*.py")
}
LAYERS = [
    "arrays progress rank evidence measures metrics geometry methods.ism_qp methods.deds",
    "baselines methods.auto",
    "signals inputs verdict plotting separation runners dispatch",
]


def imports(module):
    """The package's modules that a module names in any import statement."""
    path = MODULES[module]
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    found = set()
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            names = (f"{base}.{alias.name}" for alias in node.names)
            found |= {name if name in MODULES else base for name in names}
    return found & MODULES.keys()


def layer(module):
    name = module.removeprefix("nbss_teach.") + "."
    holds = [any(name.startswith(f"{part}.") for part in parts.split()) for parts in LAYERS]
    return [*holds, True].index(True)


def test_no_import_runs_in_a_circle():
    order = list(TopologicalSorter({name: imports(name) for name in MODULES}).static_order())
    assert order.index("nbss_teach.methods.deds") < order.index("nbss_teach.dispatch")


def test_no_import_runs_upwards():
    assert [(a, b) for a in MODULES for b in imports(a) if layer(b) > layer(a)] == []


def test_the_result_and_its_verdict_import_no_method():
    for name in "separation", "verdict", "rank", "evidence":
        assert not [m for m in imports(f"nbss_teach.{name}") if ".methods" in m or ".basel" in m]


@pytest.mark.parametrize("method", [nb.ism_qp, nb.deds])
def test_sources_are_counted_only_when_the_count_is_wanted(method):
    A, S = nb.simulate.running_example()
    result = method(A @ S, 3)
    assert "source_count" not in vars(result.mixtures)
    assert result.source_count.estimate == 3
    assert "source_count" in vars(result.mixtures)
