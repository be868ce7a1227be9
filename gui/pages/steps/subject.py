"""What the views of the Steps page share."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from engine.core.text import tr
from engine.teach.steps.shown import Shown, show
from engine.teach.steps.walk import Walk
from gui.history import SettingsStore
from gui.pages.settings import StepsSettings
from gui.state import Aspect
from gui.workspace import Workspace


class Subject(QObject):
    """A workspace as the page sees it: its walk, and the variables in the picture."""

    variables_changed = Signal()

    def __init__(self, workspace: Workspace, store: SettingsStore[StepsSettings], parent: QWidget) -> None:
        super().__init__(parent)
        self.workspace, self._store = workspace, store
        self._walk: Walk | None = None
        workspace.changed.connect(self._forget)
        store.changed.connect(self._announce)

    @property
    def variables(self) -> tuple[int, ...]:
        return self._store.settings.variables

    @property
    def dimensions(self) -> int | None:
        return self._store.settings.dimensions

    def _announce(self, before: StepsSettings) -> None:
        if (before.variables, before.dimensions) != (self.variables, self.dimensions):
            self.variables_changed.emit()

    def _forget(self, aspects: Aspect) -> None:
        if Aspect.RESULT in aspects:
            self._walk = None
        if Aspect.OPENED in aspects:
            self._store.navigate(variables=(), dimensions=None)

    @property
    def walk(self) -> Walk | None:
        result = self.workspace.result
        if self._walk is None and result is not None:
            self._walk = Walk(result, self.workspace.fitted_recipe)
        return self._walk

    def shown(self, dimensions: int | None = None) -> Shown | None:
        walk = self.walk
        return show(walk, self.variables, dimensions or self.dimensions) if walk and walk.width > 1 else None

    def whole(self) -> Shown | None:
        """Every variable of a scratch copy, in the order of its table."""
        walk = self.walk
        return show(walk, (), 3) if walk and walk.width > 1 else None

    def why_nothing(self) -> str:
        if self.walk is None:
            return str(self.workspace.problem or " ")
        return tr("A picture needs at least two variables.")

    def choose_variables(self, variables: tuple[int, ...], dimensions: int | None) -> None:
        self._store.set(tr("variables shown"), variables=variables, dimensions=dimensions)
