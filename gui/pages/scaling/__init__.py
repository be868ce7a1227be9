"""The Scaling page: what each scaling does to the table, and why another tool's numbers differ."""

from typing import get_args

from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.text import tr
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
from gui.widgets.controls import label
from gui.widgets.layouts import column, holding, row
from gui.widgets.preparation import log_box, scaling_choice

PANEL_FROM = 1120


class ScalingPage(QWidget):
    Settings = ScalingSettings

    def __init__(self, session: Session) -> None:
        super().__init__()
        workspace = session.workspace
        self.compare, self.distributions = CompareView(workspace), DistributionsView(workspace)
        self.tools, self.diagnosis = ToolsView(workspace), DiagnosisCard(workspace)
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
            self.show_mode,
        )
        self._stack = QStackedWidget()
        for view in (self.compare, self.distributions, evenly([self.diagnosis, self.tools])):
            self._stack.addWidget(view)
        choice = scaling_choice(workspace)
        choice.setMinimumContentsLength(12)
        # Stands in for the panel where the page is too narrow for it.
        self._brief = holding(row(label(tr("Scaling"), "muted"), choice, log_box(workspace)))
        self.setLayout(
            column(
                row(self.modes, (QWidget(), 1), self._brief),
                (row((self._stack, 1), self.controls), 1),
                gap=TIGHT + 2,
            )
        )
        workspace.changed.connect(self._follow_table)

    @property
    def settings(self) -> ScalingSettings:
        return ScalingSettings(
            self.modes.value, self.distributions.variable, self.tools.tool, self.diagnosis.box.toPlainText()
        )

    def restore(self, settings: ScalingSettings) -> None:
        self.distributions.show_variable(settings.variable)
        self.tools.show_tool(settings.tool)
        self.diagnosis.box.show_text(settings.pasted)
        self.show_mode(settings.mode if settings.mode in get_args(Mode) else "compare")

    def show_mode(self, mode: Mode) -> None:
        self.modes.show_value(mode)
        self._stack.setCurrentIndex(get_args(Mode).index(mode))

    def resizeEvent(self, event: object) -> None:
        self.controls.setVisible(self.width() >= PANEL_FROM)
        self._brief.setVisible(self.width() < PANEL_FROM)

    def _follow_table(self, aspects: Aspect) -> None:
        if Aspect.OPENED in aspects:
            self.restore(ScalingSettings(self.modes.value))
