"""The model of the Matrix page: its settings, their scene, and that scene at one time."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from PySide6.QtCore import Signal

from engine.core.arrays import Matrix, Vector
from engine.core.notices import InputError
from engine.core.text import fixed, number
from engine.teach.matrices.animation import MatrixScene, scene_of
from engine.teach.matrices.settings import MatrixSettings
from engine.teach.matrices.spectrum import Eigenspace
from engine.teach.matrices.vectors import eigenspace_of
from gui.history import History, SettingsStore


class SceneStore(SettingsStore[MatrixSettings]):
    """The Matrix page's settings and their scene. It has its own undo history, which outlives any table."""

    # Sent before other listeners get `changed`, when the scene is a new one.
    scene_changed = Signal()

    def __init__(self) -> None:
        super().__init__(MatrixSettings(), History())
        self.history.setParent(self)
        # The last valid scene, and why the expression does not give a newer one.
        self.scene: MatrixScene = scene_of(self.settings)
        self.problem: InputError | None = None
        self.changed.connect(self._update_scene)

    def _update_scene(self, before: MatrixSettings) -> None:
        if _scene_inputs(before) == _scene_inputs(self.settings):
            return
        try:
            scene, self.problem = scene_of(self.settings), None
        except InputError as error:
            self.problem = error.with_traceback(None)
            if self.scene.size == self.settings.size:
                return
            scene = scene_of(replace(self.settings, expression=self.settings.editing))
        if scene.key != self.scene.key:
            self.scene = scene
            self.scene_changed.emit()


def _scene_inputs(settings: MatrixSettings) -> object:
    return settings.matrices, settings.expression, settings.mode


def format_animated(value: float) -> str:
    """Format a number that changes during the animation, at a steady width."""
    return fixed(value) if abs(value) < 1000 else number(value, 3)


class Handle(NamedTuple):
    """A point that can be dragged: its layer, and its index there."""

    kind: Literal["probe", "vectors", "basis"]
    place: int = 0


@dataclass(frozen=True, eq=False)
class MapState:
    """The scene at one time of the animation."""

    scene: MatrixScene
    settings: MatrixSettings
    time: float

    @cached_property
    def matrix(self) -> Matrix:
        return self.scene.path.at(self.time)

    @cached_property
    def determinant(self) -> float:
        return self.scene.determinant_at(self.time)

    @property
    def determinant_text(self) -> str:
        return number(self.determinant, 4) if self.time >= 1 else format_animated(self.determinant)

    @cached_property
    def probe_space(self) -> Eigenspace | None:
        return eigenspace_of(self.scene.spectrum, np.array(self.settings.probe))

    def shows(self, layer: str) -> bool:
        return layer in self.settings.layers

    @property
    def handles(self) -> dict[Handle, Vector]:
        """The columns of a product or an inverse are results, so only a plain matrix has tips to drag."""
        settings = self.settings
        found = {Handle("vectors", index): np.array(vector) for index, vector in enumerate(settings.vectors)}
        if self.scene.name in settings.names:
            found |= {Handle("basis", index): tip for index, tip in enumerate(self.matrix.T)}
        found = {handle: point for handle, point in found.items() if self.shows(handle.kind)}
        if self.shows("probe") or self.shows("repeat"):
            return {Handle("probe"): np.array(settings.probe), **found}
        return found
