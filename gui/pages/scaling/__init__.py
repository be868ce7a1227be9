"""The Scaling page: what each scaling does to the table, and why another tool's numbers differ."""

from functools import cached_property

from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.core.text import tr
from gui.pages.chosen import Chosen
from gui.pages.scaling.compare import CompareView
from gui.pages.scaling.controls import ScalingControls
from gui.pages.scaling.diagnosis import DiagnosisCard
from gui.pages.scaling.distributions import DistributionsView
from gui.pages.scaling.layout import evenly
from gui.pages.scaling.settings import Mode, ScalingSettings
from gui.pages.scaling.tools import ToolsView
from gui.session import Session
from gui.state import Aspect
from gui.theme import TIGHT
from gui.widgets.choices import Segments
from gui.widgets.controls import W, label
from gui.widgets.layouts import column, holding, row
from gui.widgets.preparation import logarithm_choice, scaling_choice
from gui.workspace import Workspace

PANEL_FROM = 1120


class ConventionsView(QWidget):
    def __init__(self, workspace: Workspace, chosen: Chosen[ScalingSettings]) -> None:
        super().__init__()
        self.diagnosis, self.tools = DiagnosisCard(workspace, chosen), ToolsView(workspace, chosen)
        self.setLayout(column(evenly([self.diagnosis, self.tools])))


class ScalingPage(QWidget):
    """Each view is built when it is first wanted: all their plots at once would stall the window."""

    Settings = ScalingSettings

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._workspace = workspace = session.workspace
        self._chosen = Chosen(ScalingSettings(), self)
        self.controls = ScalingControls(workspace)
        self.modes = Segments[Mode](
            tr("View"),
            {
                "compare": (tr("Side by side"), tr("The PCA under centring, z-scores and min-max")),
                "distributions": (tr("Before and after"), tr("What the scaling does to each variable")),
                "conventions": (
                    tr("Why do my numbers differ?"),
                    tr("Reproduce another tool's conventions, or paste its numbers to find the cause"),
                ),
            },
            lambda mode: self._chosen.set(mode=mode),
        )
        self._stack = QStackedWidget()
        # Stands in for the panel where the page is too narrow for it.
        self._brief = holding(brief := row())
        for choice, letters in ((scaling_choice(workspace), 12), (logarithm_choice(workspace), 7)):
            choice.setMinimumContentsLength(letters)
            brief.addLayout(row(label(choice.accessibleName(), "muted"), choice))
        self.setLayout(
            column(
                row(self.modes, (QWidget(), 1), self._brief),
                (row((self._stack, 1), self.controls), 1),
                gap=TIGHT + 2,
            )
        )
        self._chosen.changed.connect(self._follow)
        workspace.changed.connect(self._follow_table)

    @cached_property
    def compare(self) -> CompareView:
        return self._stacked(CompareView(self._workspace))

    @cached_property
    def distributions(self) -> DistributionsView:
        return self._stacked(DistributionsView(self._workspace, self._chosen))

    @cached_property
    def conventions(self) -> ConventionsView:
        return self._stacked(ConventionsView(self._workspace, self._chosen))

    @property
    def tools(self) -> ToolsView:
        return self.conventions.tools

    @property
    def settings(self) -> ScalingSettings:
        return self._chosen.settings

    def restore(self, settings: ScalingSettings) -> None:
        self._chosen.adopt(settings.mended())

    def showEvent(self, event: object) -> None:
        self._follow()

    def resizeEvent(self, event: object) -> None:
        self.controls.setVisible(self.width() >= PANEL_FROM)
        self._brief.setVisible(self.width() < PANEL_FROM)

    def _stacked(self, view: W) -> W:
        self._stack.addWidget(view)
        return view

    def _follow(self) -> None:
        if self.isVisible():
            self.modes.show_value(self.settings.mode)
            self._stack.setCurrentWidget(getattr(self, self.settings.mode))

    def _follow_table(self, aspects: Aspect) -> None:
        if Aspect.OPENED in aspects:
            self.restore(ScalingSettings(self.settings.mode))
