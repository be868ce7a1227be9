"""The Matrix page's settings, and the scene that follows from them."""

from dataclasses import replace

from PySide6.QtCore import Signal

from engine.core.notices import InputError
from engine.teach.matrices.scene import Scene, scene_of
from engine.teach.matrices.settings import MatrixSettings
from gui.history import History, SettingsStore


class SceneStore(SettingsStore[MatrixSettings]):
    """The Matrix page's settings and their scene. The history is its own, since it outlives any table."""

    # Sent before other listeners get `changed`, when the scene is a new one.
    scene_changed = Signal()

    def __init__(self) -> None:
        super().__init__(MatrixSettings(), History())
        self.history.setParent(self)
        # The last valid scene, and why the expression does not give a newer one.
        self.scene: Scene = scene_of(self.settings)
        self.problem: InputError | None = None
        self.changed.connect(self._update_scene)

    def _update_scene(self, before: MatrixSettings) -> None:
        if _subject(before) == _subject(self.settings):
            return
        try:
            scene, self.problem = scene_of(self.settings), None
        except InputError as error:
            self.problem = error.with_traceback(None)
            if self.scene.size == self.settings.size:
                return
            scene = scene_of(replace(self.settings, expression=self.settings.editing))
        if not scene.is_like(self.scene):
            self.scene = scene
            self.scene_changed.emit()


def _subject(settings: MatrixSettings) -> object:
    return settings.matrices, settings.expression, settings.mode
