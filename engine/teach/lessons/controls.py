"""The controls that a lesson can set on the pages and read back, and their descriptions for answer sheets."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from engine.core.notices import InputError
from engine.core.recipe import MethodSettings, Recipe, Role
from engine.core.table import Table
from engine.core.text import Text, tr
from engine.stats.methods.base import DIMENSIONS
from engine.stats.methods.kernel_pca import KERNEL, WIDTH
from engine.stats.methods.registry import METHODS, all_methods
from engine.stats.prepare.scaling import SCALINGS
from engine.teach.conventions.presets import PRESETS
from engine.teach.lessons.descent import MAX_RATE, MIN_RATE, regression_of
from engine.teach.lessons.distances import MOST_DIMENSIONS
from engine.teach.lessons.formulas import Value, as_array, as_int, find_column, find_columns, is_true, one_of
from engine.teach.lessons.lesson_file import ControlSpecs, Formula, error_location
from engine.teach.lessons.namespace import Namespace
from engine.teach.lessons.overfitting import MOST_NOISE
from engine.teach.lessons.text import format_array
from engine.teach.matrices.cells import cells_of
from engine.teach.matrices.expressions import evaluate_matrix
from engine.teach.matrices.settings import LAYERS, VECTOR_NAMES
from engine.teach.steps.explanations import STEPS

# The value of every control, by name.
PageSetup = dict[str, Value]
Reader = Callable[[Formula, Namespace], Value]

# Each page's views, the default first.
VIEWS = {
    "data": ("raw", "scaled", "scores"),
    "scaling": ("compare", "distributions", "conventions"),
    "pca": ("overview", "variables", "pairs", "trust", "outliers", "time", "groups", "figures"),
    "steps": ("walk", "find", "scratch"),
    "matrix": ("direct", "svd", "eigen"),
    "methods": (),
    "descent": (),
    "distances": (),
    "overfitting": (),
}
WITHOUT_TABLE = ("matrix", "distances")
TITLES: dict[str, dict[str, Text]] = {
    "scaling": {key: scaling.title for key, scaling in SCALINGS.items()},
    "tool": {key: tool.title for key, tool in PRESETS.items()},
    "step": {key: step.name for key, step in STEPS.items()},
    "method": {key: method.title for key, method in all_methods().items()},
    "view": {"scaled": Text("Scaled"), "scores": Text("Scores")},
}


@dataclass(frozen=True)
class Control:
    """A control's default value, and the function that reads and checks a lesson's value for it."""

    default: Value
    read: Reader
    # What the interface calls it, where that differs from its key or is translated.
    label: Text | None = None

    def labelled(self, label: Text) -> "Control":
        return replace(self, label=label)


def _word(options: Collection[str] | None = None, default: str = "") -> Control:
    def read(given: Formula, names: Namespace) -> str:
        if not isinstance(given, str):
            raise InputError(Text("A word in quotes is needed here."))
        return given if options is None else one_of(given, options)

    return Control(default, read)


def _words(options: Collection[str] | None = None, default: tuple[str, ...] = ()) -> Control:
    def read(given: Formula, names: Namespace) -> Value:
        if not isinstance(given, list) or not all(isinstance(word, str) for word in given):
            raise InputError(Text("A list of words in quotes is needed here."))
        return tuple(str(word) if options is None else one_of(word, options) for word in given)

    return Control(default, read)


def _number(default: float, low: float, high: float) -> Control:
    """Declare a numeric control. With an int for its default, it takes only integers."""

    def read(given: Formula, names: Namespace) -> Value:
        value = as_array(names.value(given))
        if value.ndim or not low <= (as_int(value) if isinstance(default, int) else value) <= high:
            raise InputError(Text("A number from {low:g} to {high:g} is needed here.", low=low, high=high))
        return value

    return Control(as_value(default), read)


def as_value(numbers: object) -> Value:
    return np.array(numbers, float)


def _flag(default: bool) -> Control:
    return Control(as_value(default), lambda given, names: as_value(is_true(names.value(given))))


def _array(default: object) -> Control:
    return Control(as_value(default), lambda given, names: as_array(names.value(given)))


CONTROLS = {
    "page": _word(VIEWS),
    "view": _word().labelled(Text("View")),
    # The table and its analysis. Empty or 0 leaves a choice to Eigenlab.
    "table": _word(),
    "variables": _words().labelled(Text("Variables")),
    "scaling": _word(SCALINGS, "zscore").labelled(Text("Scaling")),
    "ddof": _number(1, 0, 1).labelled(Text("What standard deviations divide by")),
    "covariance_ddof": _number(1, 0, 1).labelled(Text("What covariances, and so eigenvalues, divide by")),
    "tool": _word(PRESETS).labelled(Text("Match another tool")),
    "components": _number(0, 0, 1000).labelled(Text("Components")),
    "colour": _word().labelled(Text("Colour by")),
    "dimensions": _number(0, 0, MOST_DIMENSIONS).labelled(Text("Dimensions")),
    "variable": _word(),
    "step": _word(STEPS, "data").labelled(Text("Step")),
    "angle": _number(0.0, 0, 180).labelled(Text("Angle")),
    "matrix": _array([[1, 0], [0, 1]]).labelled(Text("Matrix")),
    "second": _array([]),
    "expression": _word(default="A"),
    "layers": _words(LAYERS, ("still", "grid", "basis")),
    "probe": _array([1, 0]).labelled(Text("Input x")),
    "vectors": _array([]).labelled(Text("Vectors")),
    "facts": _flag(False),
    "play": _flag(False),
    "loop": _flag(False),
    "method": _word(METHODS, "kernel-pca").labelled(Text("Method")),
    "target": _word().labelled(Text("Target")),
    "kernel": _word(KERNEL.choices, KERNEL.default).labelled(Text("Kernel")),
    "width": _number(WIDTH.default, WIDTH.low, WIDTH.high).labelled(Text("Width")),
    "k": _number(DIMENSIONS.default, DIMENSIONS.low, DIMENSIONS.high).labelled(Text("Dimensions")),
    "rate": _number(0.0001, MIN_RATE, MAX_RATE).labelled(Text("Learning rate")),
    "draw": _number(0, 0, 1e9),
    "noise": _number(0, 0, MOST_NOISE).labelled(Text("Noise columns")),
    "own_table": _flag(False).labelled(Text("Another table")),
}
DEFAULTS: PageSetup = {name: control.default for name, control in CONTROLS.items()}


def read_controls(show: ControlSpecs, names: Namespace) -> PageSetup:
    changes = {}
    for name, given in show.items():
        with error_location(name):
            changes[name] = CONTROLS[one_of(name, CONTROLS)].read(given, names)
    return changes


def with_changes(setup: PageSetup, changes: PageSetup) -> PageSetup:
    """Apply changes. A new page resets the view, and a new table the controls that name columns."""
    carried = dict(setup)
    for owner, owned in (("page", ["view"]), ("table", ["variables", "colour", "variable", "target"])):
        if changes.get(owner, setup[owner]) != setup[owner]:
            carried |= {name: DEFAULTS[name] for name in owned}
    if tool := PRESETS.get(str(changes.get("tool"))):
        carried |= _divisors(tool.applied_to(Recipe()))
    return carried | changes


def validated(setup: PageSetup, tables: Mapping[str, Table]) -> PageSetup:
    """Check that the controls fit each other, and fill in the default view and variables."""
    with error_location("page"):
        page = one_of(setup["page"], VIEWS)
    setup = dict(setup)
    if VIEWS[page]:
        with error_location("view"):
            setup["view"] = one_of(setup["view"] or VIEWS[page][0], VIEWS[page])
    if page == "matrix":
        _check_matrices(setup)
    if page in WITHOUT_TABLE and not setup["table"]:
        return setup
    with error_location("table"):
        table = tables[one_of(setup["table"], tables)]
    for name in ("variables", "colour", "variable", "target"):
        with error_location(name):
            if value := setup[name]:
                find_columns(table, [*filter(None, value)] if isinstance(value, tuple) else [value])
    setup["variables"] = setup["variables"] or tuple(c.name for c in table.with_role(Recipe(), Role.VARIABLE))
    if page in ("descent", "overfitting"):
        with error_location("target"):
            target = find_column(table, setup["target"])
            if page == "descent":
                regression_of(table, recipe_of(setup, table), target).loss("center")
    return setup


def _check_matrices(setup: PageSetup) -> None:
    matrix, second, vectors = (as_array(setup[name]) for name in ("matrix", "second", "vectors"))
    with error_location("matrix"):
        size = len(cells_of(matrix))
    if second.size and second.shape != matrix.shape:
        with error_location("second"):
            raise InputError(Text("This must have the same size as the first matrix."))
    with error_location("expression"):
        evaluate_matrix(str(setup["expression"]), {"A": matrix} | ({"B": second} if second.size else {}))
    with error_location("probe"):
        if as_array(setup["probe"]).shape not in ((2,), (size,)):
            raise InputError(Text("A vector of {n} numbers is needed here.", n=size))
    if vectors.size and (vectors.shape[1:] != (size,) or len(vectors) > len(VECTOR_NAMES)):
        with error_location("vectors"):
            raise InputError(Text("Up to four vectors of {n} numbers are needed here.", n=size))


def column_id(setup: PageSetup, name: str, table: Table) -> int | None:
    return find_column(table, setup[name]).id if setup[name] else None


def recipe_of(setup: PageSetup, table: Table) -> Recipe:
    default = {column.id for column in table.with_role(Recipe(), Role.VARIABLE)}
    names = setup["variables"]
    assert isinstance(names, tuple)
    wanted = {column.id for column in find_columns(table, names)} or default
    ddof, covariance_ddof = as_int(setup["ddof"]), as_int(setup["covariance_ddof"])
    # A tool sets the signs and the loadings. Its divisors are controls of their own.
    tool = PRESETS.get(str(setup["tool"]))
    recipe = (tool.applied_to(Recipe()) if tool else Recipe()).changed(
        roles=dict.fromkeys(default - wanted, Role.SUPPLEMENTARY)
        | dict.fromkeys(wanted - default, Role.VARIABLE),
        scaling=str(setup["scaling"]),
        ddof=ddof,
        covariance_ddof=None if covariance_ddof == ddof else covariance_ddof,
        components=as_int(setup["components"]) or None,
    )
    values = {
        KERNEL.name: setup["kernel"],
        WIDTH.name: float(as_array(setup["width"])),
        DIMENSIONS.name: as_int(setup["k"]),
    }
    method = MethodSettings(
        str(setup["method"]), column_id(setup, "target", table), {**recipe.method.values, **values}
    )
    return recipe.changed(method=method)


def setup_of(recipe: Recipe, table: Table) -> PageSetup:
    """Return the controls that a recipe stands for: the inverse of recipe_of."""
    method = recipe.method
    return {
        "variables": tuple(column.name for column in table.with_role(recipe, Role.VARIABLE)),
        "scaling": recipe.scaling,
        "method": method.name,
        "target": column_name(table, method.target),
        "kernel": KERNEL.of(method.values),
        "tool": next((key for key, tool in PRESETS.items() if tool.is_followed_by(recipe)), ""),
        **_divisors(recipe),
        "components": as_value(recipe.components or 0),
        "width": as_value(WIDTH.of(method.values)),
        "k": as_value(DIMENSIONS.of(method.values)),
    }


def _divisors(recipe: Recipe) -> PageSetup:
    return {"ddof": as_value(recipe.ddof), "covariance_ddof": as_value(recipe.eigenvalue_ddof)}


def column_name(table: Table, key: object) -> str:
    return table.by_id[key].name if isinstance(key, int) and key in table.by_id else ""


def describe_setup(setup: PageSetup) -> str:
    """Describe controls in the words of the interface, such as "Scaling: Z-score"."""
    # Playing is something that happens, not a state that the learner leaves.
    return "; ".join(
        f"{CONTROLS[name].label or name.capitalize()}: {describe_value(name, value)}"
        for name, value in setup.items()
        if name != "play"
    )


def describe_value(name: str, value: Value) -> str:
    if isinstance(value, tuple):
        return ", ".join(value)
    if not isinstance(value, np.ndarray):
        return str(TITLES.get(name, {}).get(str(value), value or tr("None")))
    if name in ("own_table", "facts", "loop"):
        return tr("yes") if value else tr("no")
    if name.endswith("ddof"):
        return "n − 1" if value else "n"
    if name == "vectors":
        return ", ".join(map(format_array, value))
    return format_array(value) + "°" * (name == "angle")
