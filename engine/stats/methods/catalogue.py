"""The methods. To add one, write its module and add an entry here: the page and the command follow."""

from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Literal

from engine.core.text import Text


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
    # The fields of MethodSettings that it reads: the common ones, then those for experts.
    settings: tuple[str, ...]
    expert: tuple[str, ...] = ()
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
        ("kernel", "width", "components"),
        ("gamma", "degree", "offset", "centre"),
    ),
    "pls": Method(
        Text("PLS"),
        Text("Components that predict a number (PLS) or a group (PLS-DA)"),
        "pls",
        "extract",
        "needs",
        ("pls_components",),
        ("target_kind", "folds", "permutations", "simplest"),
        supervised=True,
    ),
    "autoencoder": Method(
        Text("Auto-encoder"),
        Text("A neural network that squeezes each row through a few units"),
        "autoencoder",
        "extract",
        "ignores",
        ("components", "units", "rounds"),
        ("hidden",),
        stoppable=True,
    ),
    "variance": Method(
        Text("Variance"),
        Text("Keep the variables that vary most, and drop those that hardly vary"),
        "variance",
        "select",
        "takes",
        ("keep",),
        ("components", "target_kind", "folds"),
    ),
    "correlation": Method(
        Text("Correlation"),
        Text("Keep the variables closest to the target, and drop their repeats"),
        "correlation",
        "select",
        "takes",
        ("correlation_limit", "keep"),
        ("components", "target_kind", "folds"),
        supervised=True,
    ),
    "lasso": Method(
        Text("LASSO"),
        Text("A regression whose penalty drops the variables that it does not need"),
        "lasso",
        "select",
        "needs",
        ("penalty",),
        ("components", "target_kind", "folds", "simplest"),
        supervised=True,
    ),
    "genetic": Method(
        Text("Genetic"),
        Text("Breed subsets of the variables until one predicts well"),
        "genetic",
        "select",
        "needs",
        ("size_penalty", "generations"),
        ("population", "components", "target_kind", "folds"),
        supervised=True,
        stoppable=True,
    ),
    "compare": Method(
        Text("Compare"),
        Text("Score every method on the same folds, beside a shuffled target"),
        "compare",
        "compare",
        "needs",
        ("components",),
        ("target_kind", "folds", "controls"),
    ),
}


# In a comparison k takes the place of these, and its own shuffles that of the permutation test.
NOT_COMPARED = {"pls_components", "permutations", "simplest", "keep", "penalty", "size_penalty"}


def read_by(name: str) -> set[str]:
    """Return the settings that a method takes. The comparison runs each of the others as it is set up."""
    readers = METHODS.values() if METHODS[name].family == "compare" else [METHODS[name]]
    return {setting for reader in readers for setting in (*reader.settings, *reader.expert)}
