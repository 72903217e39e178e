"""Compares the stand-ins with Isaac Sim's source, in the checkout that ISAAC_SOURCE names."""

import ast
import inspect
import os
from pathlib import Path

import pytest

pytest.importorskip("pxr")

from tests.sim_bridge.isaac_kit import Kit
from tests.sim_bridge.isaac_stand_ins import install

pytestmark = pytest.mark.skipif(
    "ISAAC_SOURCE" not in os.environ, reason="needs a checkout of isaac-sim/IsaacSim"
)


def definition(root, module, name):
    """In the extension that holds the module; a module within an extension is the file of its name."""
    extension, file = ("isaacsim.simulation_app" if module == "isaacsim" else module), "*"
    if not (root / "source/extensions" / extension).is_dir():
        extension, _, file = extension.rpartition(".")
    for path in sorted((root / "source/extensions" / extension).rglob(f"{file}.py*")):
        if path.suffix in (".py", ".pyi") and "tests" not in path.parts:
            for node in ast.parse(path.read_text()).body:
                if getattr(node, "name", None) == name:
                    return node
    pytest.fail(f"{module} has no {name}")


def check_parameters(stand_in, real):
    parameters = inspect.signature(getattr(stand_in, "__func__", stand_in)).parameters.values()
    positional = [parameter.name for parameter in parameters if parameter.kind != parameter.KEYWORD_ONLY]
    keywords = {parameter.name for parameter in parameters} - set(positional)
    names = [argument.arg for argument in real.args.args]
    assert names[: len(positional)] == positional, real.name
    assert len(names) - len(real.args.defaults) <= len(positional), real.name
    defaults = dict(
        zip((argument.arg for argument in real.args.kwonlyargs), real.args.kw_defaults, strict=True)
    )
    assert {name for name, default in defaults.items() if default is None} <= keywords <= set(defaults), (
        real.name
    )


def test_every_stand_in_is_in_the_source_with_the_same_parameters():
    root, modules, checked = Path(os.environ["ISAAC_SOURCE"]), {}, 0
    install((root / "VERSION").read_text().partition("-")[0].strip(), Kit(), modules)()
    for module in (name for name in modules if name.startswith("isaacsim")):
        for name, member in inspect.getmembers(modules[module], callable):
            real = definition(root, module, name) if not name.startswith("_") else None
            if inspect.isfunction(member):
                check_parameters(member, real)
                checked += 1
            elif real:
                methods = {node.name: node for node in real.body if isinstance(node, ast.FunctionDef)}
                for method in (key for key in vars(member) if inspect.isroutine(getattr(member, key))):
                    check_parameters(getattr(member, method), methods[method])
                    checked += 1
    assert checked >= 20
