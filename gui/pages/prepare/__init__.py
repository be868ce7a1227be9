"""The Prepare page: the steps, what each scaling does, and why another tool's numbers differ."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.core.text import tr
from engine.stats.prepare.scaling import SCALINGS
from engine.teach.conventions.distributions import scaling_formula
from engine.teach.conventions.pasted import truncated
from engine.teach.conventions.presets import PRESETS
from gui.history import SettingsStore
from gui.pages.base import Page
from gui.pages.prepare.compare import CompareView
from gui.pages.prepare.conventions import DiagnosisCard, ToolsView
from gui.pages.prepare.distributions import DistributionsView
from gui.pages.prepare.preparation import PreparationView
from gui.pages.settings import PrepareMode, PrepareSettings
from gui.session import Session
from gui.state import Aspect
from gui.theme import GAP, TIGHT
from gui.widgets.choices import SegmentedControl
from gui.widgets.controls import W, label
from gui.widgets.formula import Formula
from gui.widgets.layouts import column, container, evenly, form, row, side_panel
from gui.widgets.preparation import (
    divisor_choice,
    loadings_choice,
    logarithm_choice,
    missing_choice,
    scaling_choice,
    sign_choice,
)
from gui.workspace import Workspace

# The page width, in pixels, from which the side panel fits.
PANEL_FROM = 1120


class ScalingControls(QWidget):
    """The side panel: the scaling with its formula, and the conventions."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.scaling, self.logarithm = scaling_choice(workspace), logarithm_choice(workspace)
        self.formula = Formula(tr("Formula"), 17, fitting=True, centred=True)
        self.formula.setFixedHeight(100)
        self.explanation = label(wrap=True)
        self.missing, self.divisor = missing_choice(workspace), divisor_choice(workspace)
        self.signs, self.loadings = sign_choice(workspace), loadings_choice(workspace)
        conventions = label(tr("Conventions"), "heading")
        conventions.setContentsMargins(0, 2 * GAP, 0, 0)
        panel = side_panel(
            label(tr("Scaling"), "heading"),
            self.scaling,
            form(self.logarithm),
            self.formula,
            self.explanation,
            label(tr("Whatever the scaling, PCA then centres each column."), "muted", wrap=True),
            conventions,
            form(self.divisor, self.signs, self.loadings, self.missing),
            None,
        )
        self.setLayout(column(panel))
        workspace.watch(self, Aspect.RECIPE, self._refresh)

    def _refresh(self, aspects: Aspect) -> None:
        recipe = self._workspace.state.recipe
        self.formula.show_formula(scaling_formula(recipe))
        self.explanation.setText(str(SCALINGS[recipe.scaling].explanation))


class ConventionsView(QWidget):
    """The diagnosis of pasted numbers, beside the conventions of other tools."""

    def __init__(self, workspace: Workspace, store: SettingsStore[PrepareSettings]) -> None:
        super().__init__()
        self.diagnosis, self.tools = DiagnosisCard(workspace, store), ToolsView(workspace, store)
        self.setLayout(column(evenly([self.diagnosis, self.tools])))


class PreparePage(Page[PrepareSettings]):
    """The steps, and three views of the scaling. Each is built on first use, to spare the UI thread."""

    Settings = PrepareSettings

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        workspace = session.workspace
        self.controls = ScalingControls(workspace)
        self.modes = SegmentedControl[PrepareMode](
            tr("View"),
            {
                "steps": (tr("Preparation"), tr("The steps from the table as it was read to the PCA")),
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
    def preparation(self) -> PreparationView:
        return self._stacked(PreparationView(self.session, self.store, self._stack))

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

    def restore(self, settings: PrepareSettings) -> None:
        tool = settings.tool if settings.tool in PRESETS else "eigenlab"
        super().restore(replace(settings, tool=tool, pasted=truncated(settings.pasted)))

    def resizeEvent(self, event: object) -> None:
        self._place_controls()

    def _place_controls(self) -> None:
        wanted, fits = self.settings.mode != "steps", self.width() >= PANEL_FROM
        self.controls.setVisible(wanted and fits)
        self._brief.setVisible(wanted and not fits)

    def _stacked(self, view: W) -> W:
        self._stack.addWidget(view)
        return view

    def show_settings(self) -> None:
        self.modes.show_value(mode := self.settings.mode)
        self._place_controls()
        views: dict[PrepareMode, Callable[[], QWidget]] = {
            "steps": lambda: self.preparation,
            "compare": lambda: self.compare,
            "distributions": lambda: self.distributions,
            "conventions": lambda: self.conventions,
        }
        self._stack.setCurrentWidget(views[mode]())

    def _follow_table(self, aspects: Aspect) -> None:
        if Aspect.OPENED in aspects:
            self.restore(PrepareSettings(self.settings.mode))
