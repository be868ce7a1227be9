"""What a lesson can set on the pages, and what its tasks can read back from them."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import numpy as np

from engine.core.notices import InputError
from engine.core.recipe import Recipe, Role
from engine.core.table import Table
from engine.core.text import Text
from engine.stats.methods.catalogue import METHODS
from engine.stats.methods.parameters import DIMENSIONS, KERNEL, WIDTH
from engine.stats.prepare.scaling import SCALINGS
from engine.teach.conventions.presets import PRESETS
from engine.teach.lessons.descent import FASTEST, SLOWEST, regression_of
from engine.teach.lessons.distances import MOST_DIMENSIONS
from engine.teach.lessons.format import Formula, Show
from engine.teach.lessons.formulas import Value, is_true, numbers, whole
from engine.teach.lessons.functions import find_column, find_columns, one_of
from engine.teach.lessons.names import Names
from engine.teach.lessons.overfitting import MOST_NOISE
from engine.teach.lessons.reading import at
from engine.teach.matrices.cells import cells_of
from engine.teach.matrices.expressions import evaluate_matrix
from engine.teach.matrices.settings import LAYERS, VECTOR_NAMES
from engine.teach.steps.story import STEPS

# The value of every control, by name.
Setup = dict[str, Value]
Reader = Callable[[Formula, Names], Value]

# Each with the views that it has, the first being the usual one.
VIEWS = {
    "data": ("raw", "scaled", "scores"),
    "scaling": ("compare", "distributions", "conventions"),
    "pca": ("overview", "variables", "pairs", "trust", "outliers", "groups", "figures"),
    "steps": ("walk", "find", "scratch"),
    "matrix": ("direct", "svd", "eigen"),
    "methods": (),
    "descent": (),
    "distances": (),
    "overfitting": (),
}
WITHOUT_TABLE = ("matrix", "distances")


@dataclass(frozen=True)
class Control:
    usual: Value
    read: Reader


def _word(options: Collection[str] | None = None, usual: str = "") -> Control:
    def read(given: Formula, names: Names) -> str:
        if not isinstance(given, str):
            raise InputError(Text("A word in quotes is needed here."))
        return given if options is None else one_of(given, options)

    return Control(usual, read)


def _words(options: Collection[str] | None = None, usual: tuple[str, ...] = ()) -> Control:
    def read(given: Formula, names: Names) -> Value:
        if not isinstance(given, list):
            raise InputError(Text("A list of words in quotes is needed here."))
        return tuple(str(_word(options).read(word, names)) for word in given)

    return Control(usual, read)


def _number(usual: float, low: float, high: float) -> Control:
    """A control whose usual value is an int takes only whole numbers."""

    def read(given: Formula, names: Names) -> Value:
        value = numbers(names.value(given))
        if value.ndim or not low <= (whole(value) if isinstance(usual, int) else value) <= high:
            raise InputError(Text("A number from {low:g} to {high:g} is needed here.", low=low, high=high))
        return value

    return Control(np.array(float(usual)), read)


def _flag(usual: bool) -> Control:
    return Control(np.array(float(usual)), lambda given, names: np.array(float(is_true(names.value(given)))))


def _array(usual: object) -> Control:
    return Control(np.array(usual, float), lambda given, names: numbers(names.value(given)))


CONTROLS = {
    "page": _word(VIEWS),
    "view": _word(),
    # The table and its analysis. Empty or 0 leaves a choice to Eigenlab.
    "table": _word(),
    "variables": _words(),
    "scaling": _word(SCALINGS, "zscore"),
    "ddof": _number(1, 0, 1),
    "covariance_ddof": _number(1, 0, 1),
    "tool": _word(PRESETS),
    "components": _number(0, 0, 1000),
    "colour": _word(),
    "dimensions": _number(0, 0, MOST_DIMENSIONS),
    "variable": _word(),
    "step": _word(STEPS, "data"),
    "angle": _number(0.0, 0, 180),
    "matrix": _array([[1, 0], [0, 1]]),
    "second": _array([]),
    "expression": _word(usual="A"),
    "layers": _words(LAYERS, ("still", "grid", "basis")),
    "probe": _array([1, 0]),
    "vectors": _array([]),
    "facts": _flag(False),
    "play": _flag(False),
    "loop": _flag(False),
    "method": _word(METHODS, "kernel-pca"),
    "target": _word(),
    "kernel": _word(KERNEL.choices, KERNEL.default),
    "width": _number(WIDTH.default, WIDTH.low, WIDTH.high),
    "k": _number(DIMENSIONS.default, DIMENSIONS.low, DIMENSIONS.high),
    "rate": _number(0.0001, SLOWEST, FASTEST),
    "draw": _number(0, 0, 1e9),
    "noise": _number(0, 0, MOST_NOISE),
    "own_table": _flag(False),
}
USUAL: Setup = {name: control.usual for name, control in CONTROLS.items()}


def changes_of(show: Show, names: Names) -> Setup:
    changes = {}
    for name, given in show.items():
        with at(name):
            changes[name] = CONTROLS[one_of(name, CONTROLS)].read(given, names)
    return changes


def changed(setup: Setup, changes: Setup) -> Setup:
    """What names a view of one page, or a column of one table, does not carry over to another."""
    kept = dict(setup)
    for owner, owned in (("page", ["view"]), ("table", ["variables", "colour", "variable", "target"])):
        if changes.get(owner, setup[owner]) != setup[owner]:
            kept |= {name: USUAL[name] for name in owned}
    if tool := PRESETS.get(str(changes.get("tool"))):
        kept |= _divisors(tool.applied_to(Recipe()))
    return kept | changes


def completed(setup: Setup, tables: Mapping[str, Table]) -> Setup:
    """Check that the controls fit each other, and spell out the view and the variables as a page would."""
    with at("page"):
        page = one_of(setup["page"], VIEWS)
    setup = dict(setup)
    if VIEWS[page]:
        with at("view"):
            setup["view"] = one_of(setup["view"] or VIEWS[page][0], VIEWS[page])
    if page == "matrix":
        _check_matrices(setup)
    if page in WITHOUT_TABLE and not setup["table"]:
        return setup
    with at("table"):
        table = tables[one_of(setup["table"], tables)]
    for name in ("variables", "colour", "variable", "target"):
        with at(name):
            if value := setup[name]:
                find_columns(table, [*filter(None, value)] if isinstance(value, tuple) else [value])
    setup["variables"] = setup["variables"] or tuple(c.name for c in table.with_role(Recipe(), Role.VARIABLE))
    if page in ("descent", "overfitting"):
        with at("target"):
            target = find_column(table, setup["target"])
            if page == "descent":
                regression_of(table, recipe_of(setup, table), target).bowl("center")
    return setup


def _check_matrices(setup: Setup) -> None:
    matrix, second, vectors = (numbers(setup[name]) for name in ("matrix", "second", "vectors"))
    with at("matrix"):
        size = len(cells_of(matrix))
    if second.size and second.shape != matrix.shape:
        with at("second"):
            raise InputError(Text("This must have the same size as the first matrix."))
    with at("expression"):
        evaluate_matrix(str(setup["expression"]), {"A": matrix} | ({"B": second} if second.size else {}))
    with at("probe"):
        if numbers(setup["probe"]).shape not in ((2,), (size,)):
            raise InputError(Text("A vector of {n} numbers is needed here.", n=size))
    if vectors.size and (vectors.shape[1:] != (size,) or len(vectors) > len(VECTOR_NAMES)):
        with at("vectors"):
            raise InputError(Text("Up to four vectors of {n} numbers are needed here.", n=size))


def column_id(setup: Setup, name: str, table: Table) -> int | None:
    return find_column(table, setup[name]).id if setup[name] else None


def recipe_of(setup: Setup, table: Table) -> Recipe:
    usual = {column.id for column in table.with_role(Recipe(), Role.VARIABLE)}
    names = setup["variables"]
    assert isinstance(names, tuple)
    wanted = {column.id for column in find_columns(table, names)} or usual
    # A tool settles the signs and the loadings. Its divisors are controls of their own.
    tool = PRESETS.get(str(setup["tool"]))
    recipe = (tool.applied_to(Recipe()) if tool else Recipe()).changed(
        roles=dict.fromkeys(usual - wanted, Role.SUPPLEMENTARY)
        | dict.fromkeys(wanted - usual, Role.VARIABLE),
        scaling=str(setup["scaling"]),
        ddof=whole(setup["ddof"]),
        covariance_ddof=None
        if setup["covariance_ddof"] == setup["ddof"]
        else whole(setup["covariance_ddof"]),
        components=whole(setup["components"]) or None,
    )
    method = recipe.method.changed(
        name=setup["method"],
        target=column_id(setup, "target", table),
        kernel=setup["kernel"],
        width=float(numbers(setup["width"])),
        components=whole(setup["k"]),
    )
    return recipe.changed(method=method)


def setup_of(recipe: Recipe, table: Table) -> Setup:
    """The reverse of recipe_of."""
    method = recipe.method
    figures = {
        "components": recipe.components or 0,
        "width": method.width,
        "k": method.components,
    }
    return {
        "variables": tuple(column.name for column in table.with_role(recipe, Role.VARIABLE)),
        "scaling": recipe.scaling,
        "method": method.name,
        "target": column_name(table, method.target),
        "kernel": method.kernel,
        "tool": next((key for key, tool in PRESETS.items() if tool.is_followed_by(recipe)), ""),
        **_divisors(recipe),
        **{name: np.array(float(value)) for name, value in figures.items()},
    }


def _divisors(recipe: Recipe) -> Setup:
    return {"ddof": np.array(float(recipe.ddof)), "covariance_ddof": np.array(float(recipe.eigenvalue_ddof))}


def column_name(table: Table, key: object) -> str:
    return table.by_id[key].name if isinstance(key, int) and key in table.by_id else ""
