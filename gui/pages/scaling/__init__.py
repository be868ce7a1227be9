"""The Scaling page: what each scaling does to the table, and why another tool's numbers differ."""

from dataclasses import replace
from functools import cached_property

from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.core.text import tr
from engine.teach.conventions.pasted import beginning
from engine.teach.conventions.presets import PRESETS
from gui.history import SettingsStore
from gui.pages.base import Page
from gui.pages.scaling.compare import CompareView
from gui.pages.scaling.controls import ScalingControls
from gui.pages.scaling.diagnosis import DiagnosisCard
from gui.pages.scaling.distributions import DistributionsView
from gui.pages.scaling.tools import ToolsView
from gui.pages.settings import ScalingMode, ScalingSettings
from gui.session import Session
from gui.state import Aspect
from gui.theme import TIGHT
from gui.widgets.choices import SegmentedControl
from gui.widgets.controls import W, label
from gui.widgets.layouts import column, container, evenly, row
from gui.widgets.preparation import logarithm_choice, scaling_choice
from gui.workspace import Workspace

PANEL_FROM = 1120


class ConventionsView(QWidget):
    def __init__(self, workspace: Workspace, store: SettingsStore[ScalingSettings]) -> None:
        super().__init__()
        self.diagnosis, self.tools = DiagnosisCard(workspace, store), ToolsView(workspace, store)
        self.setLayout(column(evenly([self.diagnosis, self.tools])))


class ScalingPage(Page[ScalingSettings]):
    """Three views of scaling. Each is built on first use: all their plots at once would stall the window."""

    Settings = ScalingSettings

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        workspace = session.workspace
        self.controls = ScalingControls(workspace)
        self.modes = SegmentedControl[ScalingMode](
            tr("View"),
            {
                "compare": (tr("Side by side"), tr("The PCA under centring, z-scores and min-max")),
                "distributions": (tr("Before and after"), tr("What the scaling does to each variable")),
                "conventions": (
                    tr("Why do my numbers differ?"),
                    tr("Reproduce another tool's conventions, or paste its numbers to find the cause"),
                ),
            },
            lambda mode: self.store.navigate(mode=mode),
        )
        self._stack = QStackedWidget()
        # Stands in for the panel where the page is too narrow for it.
        self._brief = container(brief := row())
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
        workspace.changed.connect(self._follow_table)

    @cached_property
    def compare(self) -> CompareView:
        return self._stacked(CompareView(self.workspace))

    @cached_property
    def distributions(self) -> DistributionsView:
        return self._stacked(DistributionsView(self.workspace, self.store))

    @cached_property
    def conventions(self) -> ConventionsView:
        return self._stacked(ConventionsView(self.workspace, self.store))

    @property
    def tools(self) -> ToolsView:
        return self.conventions.tools

    def restore(self, settings: ScalingSettings) -> None:
        tool = settings.tool if settings.tool in PRESETS else "eigenlab"
        super().restore(replace(settings, tool=tool, pasted=beginning(settings.pasted)))

    def resizeEvent(self, event: object) -> None:
        self.controls.setVisible(self.width() >= PANEL_FROM)
        self._brief.setVisible(self.width() < PANEL_FROM)

    def _stacked(self, view: W) -> W:
        self._stack.addWidget(view)
        return view

    def show_settings(self) -> None:
        self.modes.show_value(mode := self.settings.mode)
        self._stack.setCurrentWidget(
            self.compare
            if mode == "compare"
            else self.conventions
            if mode == "conventions"
            else self.distributions
        )

    def _follow_table(self, aspects: Aspect) -> None:
        if Aspect.OPENED in aspects:
            self.restore(ScalingSettings(self.settings.mode))
