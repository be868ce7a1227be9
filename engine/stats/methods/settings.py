"""The part of a recipe that chooses a method other than PCA, and sets it up."""

from collections.abc import Container
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from engine.core.parameters import Values
from engine.stats.methods.catalogue import METHODS


@dataclass(frozen=True)
class MethodSettings:
    # A key of METHODS.
    name: str = "kernel-pca"
    # The id of the column to predict, and whether it is read as a "number" or a "group".
    target: int | None = None
    target_kind: Literal["auto", "number", "group"] = "auto"
    # The k of kernel PCA, of the auto-encoder and of the comparison.
    components: int = 2

    folds: int = 5
    # Whether cross-validation takes the simplest model within one standard error of the best, or the best.
    simplest: bool = True
    # How often the target is shuffled for the test of PLS, and for the control of the comparison.
    permutations: int = 99
    controls: int = 5

    kernel: Literal["rbf", "poly", "sigmoid"] = "rbf"
    # As a multiple of the default width. A gamma of one's own takes its place.
    width: float = 1.0
    gamma: float | None = None
    degree: int = 3
    offset: float = 1.0
    centre: bool = True

    # None leaves these two to cross-validation.
    pls_components: int | None = None
    penalty: float | None = None

    units: Literal["tanh", "linear"] = "tanh"
    hidden: int = 32
    rounds: int = 300

    # How many variables a filter keeps; None leaves it to the filter.
    keep: int | None = None
    correlation_limit: float = 0.9

    population: int = 40
    generations: int = 60
    # What each variable costs a subset, in R².
    size_penalty: float = 0.01

    def __post_init__(self) -> None:
        """These come from project files too, which must not be able to ask for endless work."""
        _check_method(self.name)
        for method in METHODS.values():
            for parameter in method.parameters:
                if not parameter.accepts(parameter.of(self.values)):
                    raise ValueError(f"{parameter.name} is out of range")

    @property
    def values(self) -> Values:
        return vars(self)

    def changed(self, **fields: Any) -> Self:
        return replace(self, **fields)


@dataclass(frozen=True)
class Shortlist:
    """A selection of variables that the user has taken to the PCA."""

    method: str
    # The name of the column that it was made for, if the method looked at one.
    target: str
    kept: int
    offered: int
    # The ids of the others, less any whose role the user has set since.
    left_out: tuple[int, ...]
    # Whether the user wants the methods that are scored on a target to leave them out too.
    binding: bool = False

    def __post_init__(self) -> None:
        _check_method(self.method)

    def without(self, keys: Container[int]) -> Self:
        return replace(self, left_out=tuple(key for key in self.left_out if key not in keys))


def _check_method(name: str) -> None:
    if name not in METHODS:
        raise ValueError("there is no such method")
