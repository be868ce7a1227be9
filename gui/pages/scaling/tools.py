"""The conventions of other tools, and the open table's PCA as each would report it."""

from functools import partial

from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from engine.core.text import tr
from engine.teach.conventions.presets import PRESETS, followed_tool
from engine.teach.conventions.reported import Part, reported, traits
from gui.binding import bind_result
from gui.history import SettingsStore
from gui.pages.settings import ScalingSettings
from gui.state import Aspect
from gui.theme import GAP, PAD, TIGHT
from gui.widgets.choices import SegmentedControl
from gui.widgets.controls import ElidedLabel, button, described, label
from gui.widgets.layouts import card, column, row
from gui.widgets.sheet_table import SheetTable
from gui.workspace import Workspace


class ToolsView(QWidget):
    def __init__(self, workspace: Workspace, store: SettingsStore[ScalingSettings]) -> None:
        super().__init__()
        self._workspace, self._store = workspace, store
        grid = QGridLayout()
        grid.setHorizontalSpacing(GAP)
        headings = [
            (tr("SD"), tr("What standard deviations divide by")),
            (tr("Cov."), tr("What covariances, and so eigenvalues, divide by")),
            (tr("Positive"), tr("What the sign of each component makes positive")),
            (tr("“Loadings”"), tr("What the word means there: the unit eigenvectors w, or w times √λ")),
        ]
        for place, (title, tip) in enumerate(headings, 1):
            grid.addWidget(described(ElidedLabel(title, "muted"), title, tip), 0, place)
        self.buttons: dict[str, QPushButton] = {}
        for line, (key, preset) in enumerate(PRESETS.items(), 1):
            tip = tr("Use the divisors, signs and loadings of {tool} on every page", tool=preset.title)
            self.buttons[key] = made = button(str(preset.title), tip, partial(self._adopt, key), "option")
            made.setCheckable(True)
            grid.addWidget(made, line, 0)
            for place, trait in enumerate(traits(preset), 1):
                grid.addWidget(ElidedLabel(trait), line, place)
        grid.setVerticalSpacing(3)
        self.remark = label("", "muted", wrap=True)
        self.remark.setMinimumHeight(2 * self.remark.fontMetrics().height())

        self.heading = ElidedLabel("", "heading")
        self.parts = SegmentedControl[Part](
            tr("Numbers"),
            {
                "eigenvalues": (tr("Eigenvalues"), tr("The variance along each component")),
                "loadings": (tr("Loadings"), tr("What these conventions call loadings")),
                "scores": (tr("Scores"), tr("The rows on the kept components")),
            },
            lambda part: self._binding.refresh(),
        )
        self.table = SheetTable(tr("Reported figures"), workspace.runner)
        heading = row((self.heading, 1), self.parts)
        heading.setContentsMargins(TIGHT, 0, 0, 0)
        tools = card(label(tr("Match another tool"), "title"), grid, self.remark, gap=GAP, margin=PAD)
        self.setLayout(column(tools, (card(heading, (self.table, 1)), 1)))
        self._binding = bind_result(
            workspace,
            self,
            lambda: (self.parts.value, self.followed()),
            lambda result, recipe, asked, progress: reported(result, recipe, *asked, progress),
            self.table.show_sheet,
            lambda message: self.table.show_sheet(None),
        )
        store.changed.connect(
            workspace.watch(self, Aspect.RECIPE, lambda aspects: self._refresh()).invalidate
        )

    def followed(self) -> str | None:
        """The tool whose conventions are in force: the chosen one if it is among them."""
        return followed_tool(self._workspace.state.recipe, self._store.settings.tool)

    def _adopt(self, tool: str) -> None:
        self._store.set(tr("conventions"), click := object(), tool=tool)
        # A sign flipped by hand would hide the tool's own rule.
        recipe = PRESETS[tool].applied_to(self._workspace.state.recipe).changed(flipped=())
        self._workspace.change(tr("conventions"), click, recipe=recipe)
        self._refresh()

    def _refresh(self) -> None:
        followed = self.followed()
        for key, made in self.buttons.items():
            made.setChecked(key == followed)
        if followed:
            self.heading.setText(tr("As in {tool}", tool=PRESETS[followed].title))
            self.remark.setText(str(PRESETS[followed].remark))
        else:
            self.heading.setText(tr("Under your conventions"))
            self.remark.setText(tr("The conventions in force are those of none of these tools."))
        self._binding.refresh()
