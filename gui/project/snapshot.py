"""Converting the window's state to a project and back. It is imported on first use, as msgspec is."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from engine.core.progress import Progress, portion
from engine.io.project.archive import DamageError, require
from engine.io.project.file import Project, damaged, open_project, save_project
from engine.stats.pca.upgrade import with_upgrade_notice
from gui.state import State, ViewSettings
from gui.workspace import Opened, fitted


@dataclass(frozen=True)
class SavedUiState:
    """The part of a project that only the window understands."""

    page: str = "pca"
    view: ViewSettings = field(default_factory=ViewSettings)
    pages: dict[str, Any] = field(default_factory=dict)


def project_of(state: State | None, page: str = "pca", pages: dict[str, Any] | None = None) -> Project:
    """The path of the source file is left out: it would tell whoever gets the project about this machine."""
    ui = msgspec.to_builtins(
        SavedUiState(page, state.view if state else ViewSettings(), pages or {}), str_keys=True
    )
    if state is None:
        return Project(None, window=ui)
    return Project(state.table, state.recipe, state.selection, ui, state.new_rows)


def save(state: State | None, page: str, pages: dict[str, Any], path: Path, progress: Progress) -> None:
    save_project(project_of(state, page, pages), path, progress)


def load(path: Path, progress: Progress) -> tuple[Opened | None, SavedUiState]:
    project = with_upgrade_notice(open_project(path, portion(progress, 0, 0.6)))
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
    state = State(project.table, project.recipe, project.selection, ui.view, new_rows=project.new_rows)
    return fitted(state, portion(progress, 0.6, 1)), ui
