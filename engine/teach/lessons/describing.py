"""The state of a page in the words of the interface, for whoever marks a sheet."""

import numpy as np

from engine.core.text import Text, tr
from engine.stats.methods.catalogue import METHODS
from engine.stats.prepare.scaling import SCALINGS
from engine.teach.conventions.presets import PRESETS
from engine.teach.lessons.controls import Setup
from engine.teach.lessons.formulas import Value
from engine.teach.lessons.wording import written
from engine.teach.steps.story import STEPS

# A control that is not here goes by its own name.
LABELS = {
    "view": Text("View"),
    "variables": Text("Variables"),
    "scaling": Text("Scaling"),
    "ddof": Text("What standard deviations divide by"),
    "covariance_ddof": Text("What covariances, and so eigenvalues, divide by"),
    "tool": Text("Match another tool"),
    "components": Text("Components"),
    "colour": Text("Colour by"),
    "dimensions": Text("Dimensions"),
    "step": Text("Step"),
    "angle": Text("Angle"),
    "matrix": Text("Matrix"),
    "probe": Text("Input x"),
    "vectors": Text("Vectors"),
    "method": Text("Method"),
    "target": Text("Target"),
    "kernel": Text("Kernel"),
    "width": Text("Width"),
    "k": Text("Dimensions"),
    "rate": Text("Learning rate"),
    "noise": Text("Noise columns"),
    "own_table": Text("Another table"),
}
TITLES: dict[str, dict[str, Text]] = {
    "scaling": {key: scaling.title for key, scaling in SCALINGS.items()},
    "tool": {key: tool.title for key, tool in PRESETS.items()},
    "step": {key: step.name for key, step in STEPS.items()},
    "method": {key: method.title for key, method in METHODS.items()},
    "view": {"scaled": Text("Scaled"), "scores": Text("Scores")},
}


def in_words(setup: Setup) -> str:
    # Playing is something that happens, not a state that the learner leaves.
    return "; ".join(
        f"{LABELS.get(name, name.capitalize())}: {value_in_words(name, value)}"
        for name, value in setup.items()
        if name != "play"
    )


def value_in_words(name: str, value: Value) -> str:
    if isinstance(value, tuple):
        return ", ".join(value)
    if not isinstance(value, np.ndarray):
        return str(TITLES.get(name, {}).get(str(value), value or tr("None")))
    if name in ("own_table", "facts", "loop"):
        return tr("yes") if value else tr("no")
    if name.endswith("ddof"):
        return "n − 1" if value else "n"
    if name == "vectors":
        return ", ".join(map(written, value))
    return written(value) + "°" * (name == "angle")
