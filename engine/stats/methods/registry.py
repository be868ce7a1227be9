"""The methods. To add one, write a module that defines METHOD and list it here; variance.py is the shortest.

The window, the command line, the comparison and saved projects follow. A module is loaded on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

from engine.core.parameters import Parameter
from engine.core.recipe import Recipe

if TYPE_CHECKING:
    from engine.stats.methods.base import Method

METHODS = {
    "kernel-pca": "engine.stats.methods.kernel_pca",
    "pls": "engine.stats.methods.pls",
    "autoencoder": "engine.stats.methods.autoencoder",
    "variance": "engine.stats.methods.variance",
    "correlation": "engine.stats.methods.correlation",
    "lasso": "engine.stats.methods.lasso",
    "genetic": "engine.stats.methods.genetic",
    "compare": "engine.stats.methods.compare",
}


def method_named(name: str) -> "Method":
    return cast("Method", import_module(METHODS[name]).METHOD)


def all_methods() -> dict[str, "Method"]:
    return {name: method_named(name) for name in METHODS}


def parameters_of(name: str) -> list[Parameter[Any]]:
    """Return the parameters that a method takes. The comparison runs each of the others as it is set up."""
    method = method_named(name)
    by_option: dict[str, Parameter[Any]] = {}
    for reader in (method, *all_methods().values()) if method.family == "compare" else (method,):
        for parameter in reader.parameters:
            by_option.setdefault(parameter.option, parameter)
    return list(by_option.values())


def check_methods(recipe: Recipe) -> None:
    """Raise ValueError if a saved recipe names an unknown method, or asks for endless work."""
    values = recipe.method.values
    if not {recipe.method.name, *(each.method for each in recipe.selections)} <= METHODS.keys():
        raise ValueError("there is no such method")
    for name, value in values.items():
        declared = [
            each for method in all_methods().values() for each in method.parameters if each.name == name
        ]
        if not (declared and all(each.accepts(value) for each in declared)):
            raise ValueError(f"{name} is out of range")
