"""Converting the window's state to a project and back. It is imported on first use, as msgspec is."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from engine.core.progress import Progress, portion
from engine.io.project.archive import DamageError, require
from engine.io.project.file import Project, damaged, save_project
from engine.stats.prepare.steps.lineage import from_source
from engine.stats.project import load_project
from gui.state import State, ViewSettings
from gui.workspace import FittedTable, fitted


@dataclass(frozen=True)
class SavedUiState:
    """The part of a project that only the window understands."""

    page: str = "pca"
    view: ViewSettings = field(default_factory=ViewSettings)
    pages: dict[str, Any] = field(default_factory=dict)


def save(state: State | None, ui: SavedUiState, path: Path, progress: Progress) -> None:
    """The path of the source file is left out: it would tell whoever gets the project about this machine."""
    window = msgspec.to_builtins(ui, str_keys=True)
    project = (
        Project(state.source, state.recipe, state.selection_in(state.source), window, state.new_rows)
        if state
        else Project(None, window=window)
    )
    save_project(project, path, progress)


def load(path: Path, progress: Progress) -> tuple[FittedTable | None, SavedUiState]:
    project = load_project(path, portion(progress, 0, 0.6))
    try:
        ui = msgspec.convert(project.window, SavedUiState, str_keys=True)
        view = ui.view
        require(
            1 <= view.dimensions <= 3 == len(view.axes) and min(view.axes) >= 0, "its axes are out of range"
        )
        require(0 < view.threshold <= 1, "its threshold is out of range")
    except (msgspec.ValidationError, DamageError) as error:
        raise damaged(error) from None
    if project.table is None:
        return None, ui
    assert project.selection is not None
    state = replace(State.fresh(project.table, project.recipe), new_rows=project.new_rows)
    opened = fitted(state, portion(progress, 0.6, 1))
    state = replace(opened.state, selection=from_source(opened.state.table, project.selection))
    return replace(opened, state=state, view=ui.view), ui
