"""The methods. To add one, write its module and add an entry here: the page and the command follow."""

from dataclasses import dataclass, replace
from importlib import import_module
from types import ModuleType
from typing import Any, Literal

from engine.core.parameters import Parameter
from engine.core.text import Text
from engine.stats.methods import parameters as p


@dataclass(frozen=True)
class Method:
    """Its module holds the rest; variance.py is the shortest to copy.

    run(task) -> Outcome                          the final fit, its charts and its score
    describe(outcome, recipe) -> Iterator[str]    its sentences in a report
    script(outcome, recipe) -> Fit                its lines in analysis.py
    reduce(task, fold, labels) -> Reduced         its turn in the comparison, which has neither of these two
    """

    title: Text
    purpose: Text
    module_name: str
    family: Literal["extract", "select", "compare"]
    # Whether it "needs" a target, "takes" one to be scored on, or only "ignores" that column.
    target: Literal["needs", "takes", "ignores"]
    parameters: tuple[Parameter[Any], ...]
    # Whether `reduce` looks at the labels, so that it must be repeated for each shuffle of them.
    supervised: bool = False
    # Whether its outcomes so far have an `ending`, at which the user can stop it.
    stoppable: bool = False

    @property
    def module(self) -> ModuleType:
        return import_module(f"engine.stats.methods.{self.module_name}")


METHODS = {
    "kernel-pca": Method(
        Text("Kernel PCA"),
        Text("PCA of the likeness between rows, which can follow curves and rings"),
        "kernel_pca",
        "extract",
        "ignores",
        (
            p.KERNEL,
            p.WIDTH,
            replace(p.DIMENSIONS, title=Text("Components")),
            p.GAMMA,
            p.DEGREE,
            p.OFFSET,
            p.CENTRE,
        ),
    ),
    "pls": Method(
        Text("PLS"),
        Text("Components that predict a number (PLS) or a group (PLS-DA)"),
        "pls",
        "extract",
        "needs",
        (
            p.PLS_COMPONENTS,
            p.TARGET_KIND,
            p.FOLDS,
            p.PERMUTATIONS,
            replace(p.ONE_STANDARD_ERROR, applies=lambda values: p.PLS_COMPONENTS.of(values) is None),
        ),
        supervised=True,
    ),
    "autoencoder": Method(
        Text("Auto-encoder"),
        Text("A neural network that squeezes each row through a few units"),
        "autoencoder",
        "extract",
        "ignores",
        (p.DIMENSIONS, p.UNITS, p.ROUNDS, p.HIDDEN),
        stoppable=True,
    ),
    "variance": Method(
        Text("Variance"),
        Text("Keep the variables that vary most, and drop those that hardly vary"),
        "variance",
        "select",
        "takes",
        (p.KEEP, p.SHOWN_DIMENSIONS, p.TARGET_KIND, p.FOLDS),
    ),
    "correlation": Method(
        Text("Correlation"),
        Text("Keep the variables closest to the target, and drop their repeats"),
        "correlation",
        "select",
        "takes",
        (p.CORRELATION_LIMIT, p.KEEP, p.SHOWN_DIMENSIONS, p.TARGET_KIND, p.FOLDS),
        supervised=True,
    ),
    "lasso": Method(
        Text("LASSO"),
        Text("A regression whose penalty drops the variables that it does not need"),
        "lasso",
        "select",
        "needs",
        (
            p.PENALTY,
            p.SHOWN_DIMENSIONS,
            p.TARGET_KIND,
            p.FOLDS,
            replace(p.ONE_STANDARD_ERROR, applies=lambda values: p.PENALTY.of(values) is None),
        ),
        supervised=True,
    ),
    "genetic": Method(
        Text("Genetic"),
        Text("Breed subsets of the variables until one predicts well"),
        "genetic",
        "select",
        "needs",
        (p.SIZE_PENALTY, p.GENERATIONS, p.POPULATION, p.SHOWN_DIMENSIONS, p.TARGET_KIND, p.FOLDS),
        supervised=True,
        stoppable=True,
    ),
    "compare": Method(
        Text("Compare"),
        Text("Score every method on the same folds, beside a shuffled target"),
        "compare",
        "compare",
        "needs",
        (p.DIMENSIONS, p.TARGET_KIND, p.FOLDS, p.CONTROLS),
    ),
}


# In a comparison k takes the place of these, and its own shuffles that of the permutation test.
NOT_COMPARED = {"pls_components", "permutations", "simplest", "keep", "penalty", "size_penalty"}


def parameters_of(name: str) -> list[Parameter[Any]]:
    """Return the parameters that a method takes. The comparison runs each of the others as it is set up."""
    method = METHODS[name]
    by_option: dict[str, Parameter[Any]] = {}
    for reader in (method, *METHODS.values()) if method.family == "compare" else (method,):
        for parameter in reader.parameters:
            by_option.setdefault(parameter.option, parameter)
    return list(by_option.values())
