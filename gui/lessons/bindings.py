"""How a lesson's controls map onto the settings of each page, and back."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.core.table import Table
from engine.teach.lessons.controls import VIEWS, Setup, column_id, column_name
from engine.teach.lessons.formulas import is_true, numbers, whole
from engine.teach.lessons.functions import find_columns
from engine.teach.matrices.cells import cells_of
from engine.teach.matrices.settings import NamedMatrix
from gui.state import ViewSettings


@dataclass(frozen=True)
class Binding:
    # Each is also given the table on the stage. `put` changes the settings that it is handed.
    put: Callable[[Any, Any, Setup, Any], None]
    read: Callable[[Any, Any], Setup] = lambda page, table: {}


def _figure(value: object) -> Any:
    return np.array(value, float)


def _view(setup: Setup) -> str:
    return str(setup["view"] or VIEWS[str(setup["page"])][0])


def _dimensions(setup: Setup) -> int | None:
    return count if (count := whole(setup["dimensions"])) in (2, 3) else None


def view_settings(view: ViewSettings, setup: Setup, table: Table) -> ViewSettings:
    """The pair grid shows the variables themselves, and enlarges the first of them."""
    names = setup["variables"][: _dimensions(setup) or 2] if isinstance(setup["variables"], tuple) else ()
    return replace(
        view,
        dimensions=_dimensions(setup) or 2,
        colour_by=column_id(setup, "colour", table) or "auto",
        pairs_of="variables",
        paired_variables=tuple(column.id for column in find_columns(table, names)),
    )


def _put_data(page: Any, settings: Any, setup: Setup, table: Table) -> None:
    page.restore(replace(settings, mode=_view(setup), plot=False))
    # Beside a lesson the table needs all the width.
    page.side.hide()


def _put_matrix(page: Any, settings: Any, setup: Setup, table: Table | None) -> None:
    matrices = {"A": numbers(setup["matrix"]), "B": numbers(setup["second"])}
    size = len(matrices["A"])
    page.restore(
        replace(
            settings,
            matrices=tuple(NamedMatrix(name, cells_of(m)) for name, m in matrices.items() if len(m) == size),
            expression=setup["expression"],
            mode=_view(setup),
            layers=setup["layers"],
            probe=tuple(numbers(setup["probe"]).tolist()),
            vectors=tuple(map(tuple, numbers(setup["vectors"]).tolist())),
            loop=is_true(setup["loop"]),
        )
    )
    # The facts and the sentence would give answers away.
    policy = page.sentence.sizePolicy()
    policy.setRetainSizeWhenHidden(True)
    page.sentence.setSizePolicy(policy)
    for part in (page.facts, page.sentence):
        part.setVisible(is_true(setup["facts"]))
    if is_true(setup["play"]):
        page.player.replay()


def _read_matrix(page: Any, table: Table | None) -> Setup:
    settings = page.settings
    first, *others = settings.values.values()
    return {
        "matrix": first,
        "second": others[0] if others else _figure([]),
        "expression": settings.expression,
        "view": settings.mode,
        "layers": settings.layers,
        "probe": _figure(settings.probe),
        "vectors": _figure(settings.vectors),
        "loop": _figure(settings.loop),
    }


def _put_steps(page: Any, settings: Any, setup: Setup, table: Table) -> None:
    angle = float(numbers(setup["angle"]))
    page.restore(
        replace(settings, mode=_view(setup), step=setup["step"], angle=angle, dimensions=_dimensions(setup))
    )


def _read_steps(page: Any, table: Table) -> Setup:
    settings = page.settings
    return {
        "view": settings.mode,
        "step": settings.step,
        "angle": _figure(settings.angle),
        "dimensions": _figure(settings.dimensions or 0),
    }


BINDINGS = {
    "data": Binding(_put_data, lambda page, table: {"view": page.settings.mode}),
    "scaling": Binding(
        lambda page, settings, setup, table: page.restore(
            replace(
                settings, mode=_view(setup), variable=column_id(setup, "variable", table), tool=setup["tool"]
            )
        ),
        lambda page, table: {
            "view": page.settings.mode,
            "variable": column_name(table, page.settings.variable),
            "tool": page.tools.followed() or "",
        },
    ),
    "pca": Binding(
        lambda page, settings, setup, table: page.restore(replace(settings, view=_view(setup))),
        lambda page, table: {"view": page.settings.view},
    ),
    "steps": Binding(_put_steps, _read_steps),
    "matrix": Binding(_put_matrix, _read_matrix),
    "methods": Binding(lambda page, settings, setup, table: page.restore(settings)),
    "descent": Binding(
        lambda page, settings, setup, table: page.show_rate(
            float(numbers(setup["rate"])), is_true(setup["play"])
        ),
        lambda page, table: {"rate": _figure(page.rate)},
    ),
    "distances": Binding(
        lambda page, settings, setup, table: page.show_points(
            whole(setup["dimensions"]), whole(setup["draw"])
        ),
        lambda page, table: {"dimensions": _figure(page.dimensions)},
    ),
    "overfitting": Binding(
        lambda page, settings, setup, table: page.show_noise(
            whole(setup["noise"]), is_true(setup["own_table"])
        ),
        lambda page, table: {"noise": _figure(page.noise), "own_table": _figure(page.on_own_table)},
    ),
}
