"""How a lesson's controls map onto the settings of each page, and back."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar, get_args

import numpy as np

from engine.core.table import Table
from engine.present.pca.cells import Mode as DataMode
from engine.teach.conventions.presets import followed_tool
from engine.teach.lessons.controls import VIEWS, Setup, column_id, column_name
from engine.teach.lessons.formulas import Value, is_true, numbers, whole
from engine.teach.lessons.functions import find_columns
from engine.teach.matrices.cells import cells_of
from engine.teach.matrices.settings import MatrixSettings, NamedMatrix
from engine.teach.matrices.settings import Mode as MatrixMode
from gui.pages.settings import (
    DataSettings,
    DescentSettings,
    DistancesSettings,
    OverfittingSettings,
    PcaSettings,
    ScalingMode,
    ScalingSettings,
    StepsMode,
    StepsSettings,
)
from gui.state import ViewSettings
from gui.workspace import Workspace

T = TypeVar("T")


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


def with_controls(settings: object, setup: Setup, workspace: Workspace) -> object:
    """Return a page's settings, with the lesson's controls applied."""
    match settings:
        case DataSettings():
            return replace(settings, mode=_tab(setup, get_args(DataMode)), plot=False)
        case ScalingSettings():
            variable = column_id(setup, "variable", workspace.state.table)
            mode = _tab(setup, get_args(ScalingMode))
            return replace(settings, mode=mode, variable=variable, tool=str(setup["tool"]))
        case PcaSettings():
            return replace(settings, view=_tab(setup, VIEWS["pca"]))
        case StepsSettings():
            return replace(
                settings,
                mode=_tab(setup, get_args(StepsMode)),
                step=str(setup["step"]),
                angle=float(numbers(setup["angle"])),
                dimensions=_dimensions(setup),
            )
        case MatrixSettings():
            given = {"A": numbers(setup["matrix"]), "B": numbers(setup["second"])}
            size = len(given["A"])
            return replace(
                settings,
                matrices=tuple(NamedMatrix(name, cells_of(m)) for name, m in given.items() if len(m) == size),
                expression=str(setup["expression"]),
                mode=_tab(setup, get_args(MatrixMode)),
                layers=setup["layers"] if isinstance(setup["layers"], tuple) else (),
                probe=tuple(numbers(setup["probe"]).tolist()),
                vectors=tuple(map(tuple, numbers(setup["vectors"]).tolist())),
                loop=is_true(setup["loop"]),
            )
        case DescentSettings():
            return DescentSettings(float(numbers(setup["rate"])))
        case DistancesSettings():
            return DistancesSettings(max(whole(setup["dimensions"]), 1), whole(setup["draw"]))
        case OverfittingSettings():
            return OverfittingSettings(whole(setup["noise"]), is_true(setup["own_table"]))
    return settings


def controls_of(settings: object, workspace: Workspace) -> Setup:
    """Return the lesson's controls that a page's settings stand for."""
    match settings:
        case DataSettings():
            return {"view": settings.mode}
        case ScalingSettings():
            return {
                "view": settings.mode,
                "variable": column_name(workspace.state.table, settings.variable),
                "tool": followed_tool(workspace.state.recipe, settings.tool) or "",
            }
        case PcaSettings():
            return {"view": settings.view, "dimensions": _numeric(workspace.view.dimensions)}
        case StepsSettings():
            return {
                "view": settings.mode,
                "step": settings.step,
                "angle": _numeric(settings.angle),
                "dimensions": _numeric(settings.dimensions or 0),
            }
        case MatrixSettings():
            first, *others = settings.values.values()
            return {
                "matrix": first,
                "second": others[0] if others else _numeric([]),
                "expression": settings.expression,
                "view": settings.mode,
                "layers": settings.layers,
                "probe": _numeric(settings.probe),
                "vectors": _numeric(settings.vectors),
                "loop": _numeric(settings.loop),
            }
        case DescentSettings():
            return {"rate": _numeric(settings.rate)}
        case DistancesSettings():
            return {"dimensions": _numeric(settings.dimensions)}
        case OverfittingSettings():
            return {"noise": _numeric(settings.noise), "own_table": _numeric(settings.own_table)}
    return {}


def _numeric(value: object) -> Value:
    return np.array(value, float)


def _tab(setup: Setup, tabs: Sequence[T]) -> T:
    wanted = str(setup["view"] or VIEWS[str(setup["page"])][0])
    return next((tab for tab in tabs if tab == wanted), tabs[0])


def _dimensions(setup: Setup) -> int | None:
    return count if (count := whole(setup["dimensions"])) in (2, 3) else None
