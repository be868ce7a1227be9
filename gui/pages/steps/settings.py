"""What the user has chosen on the Steps page, and what its views share."""

from dataclasses import dataclass, field
from typing import Literal

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from engine.core.text import tr
from engine.teach.steps.scratch import Gaussian
from engine.teach.steps.shown import Shown, show
from engine.teach.steps.walk import Walk
from gui.history import Step
from gui.state import Aspect
from gui.workspace import Workspace

Mode = Literal["walk", "find", "scratch"]


@dataclass(frozen=True)
class StepsSettings:
    mode: Mode = "walk"
    step: str = "data"
    # The number whose arithmetic is on show: a key of Walk.tables, then a row and a column from 0.
    cell: tuple[str, int, int] | None = None
    # The column ids of the variables in the picture, and how many it shows. Empty and None are automatic.
    variables: tuple[int, ...] = ()
    dimensions: int | None = None
    # Of the line, in degrees.
    angle: float = 0.0
    # Whether the walk and the line work on the scratch copy instead of the open table.
    on_scratch: bool = False
    gaussian: Gaussian = field(default_factory=Gaussian)
    # The scratch copy, as the name and the values of each variable.
    scratch: tuple[tuple[str, tuple[float, ...]], ...] = ()


class Subject(QObject):
    """A workspace as the page sees it: its walk, and the variables in the picture."""

    variables_changed = Signal()

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self.workspace = workspace
        self.variables: tuple[int, ...] = ()
        self.dimensions: int | None = None
        self._walk: Walk | None = None
        workspace.changed.connect(self._forget)

    def _forget(self, aspects: Aspect) -> None:
        if Aspect.RESULT in aspects:
            self._walk = None
        if Aspect.OPENED in aspects:
            self.variables, self.dimensions = (), None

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

    def show_variables(self, variables: tuple[int, ...], dimensions: int | None) -> None:
        self.variables, self.dimensions = variables, dimensions
        self.variables_changed.emit()

    def choose_variables(self, variables: tuple[int, ...], dimensions: int | None) -> None:
        """As show_variables, but as a step that can be undone."""
        if (after := (variables, dimensions)) != (before := (self.variables, self.dimensions)):
            step = Step(tr("variables shown"), lambda shown: self.show_variables(*shown), before, after)
            self.workspace.history.push(step)
