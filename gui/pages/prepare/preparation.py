"""The list of stages, the data before and after the chosen one, and the PCA that they lead to."""

from functools import cached_property, partial
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QStackedWidget, QWidget

from engine.core.notices import Remedy
from engine.core.text import tr
from engine.present.preparation import (
    BeforeAndAfter,
    Stage,
    before_and_after,
    is_incomplete,
    kept_range,
)
from engine.stats.prepare.steps.spectra import END, START
from gui.binding import AsyncBinding, Request
from gui.history import SettingsStore
from gui.pages.pca.controls import column_titles
from gui.pages.prepare.before_and_after import BeforeAndAfterView
from gui.pages.prepare.editing import StepEditing
from gui.pages.prepare.editor import LEAST_HEIGHT, StageEditor
from gui.pages.prepare.lists import ListGallery, ListsHeading
from gui.pages.prepare.step_list import StepList, StepMenu
from gui.pages.settings import PrepareSettings
from gui.plots.scores import ScorePlot
from gui.session import Session
from gui.state import Aspect
from gui.theme import GAP, PAD, TIGHT
from gui.widgets.choices import DropDown
from gui.widgets.column_list import ColumnList
from gui.widgets.controls import ElidedLabel, button, label, styled
from gui.widgets.layouts import card, column, form, row, split
from gui.workspace import Workspace

LIST_WIDTH = 240


class LivePca(QFrame):
    """The score plot, which keeps its last picture while a step fails."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        styled(self, "card")
        self._workspace = workspace
        self.plot = ScorePlot(workspace, arrows=False)
        self.plot.keeps_last = True
        self.caption = ElidedLabel(look="caution")
        self.colour = DropDown[object](
            tr("Colour by"),
            tr("The column that colours the points. Automatic takes the best separated group."),
            lambda choice: workspace.set_view(tr("colour"), colour_by=choice),
        )
        self.label = DropDown[object](
            tr("Label by"),
            tr("The column written beside the selected points, or else beside the outermost in view"),
            lambda choice: workspace.set_view(tr("Label by").lower(), label_by=choice),
        )
        heading = row(label(tr("PCA"), "heading"), (self.caption, 1), self.plot.toolbar)
        marks = form(self.colour, self.label)
        for part in (heading, marks):
            part.setContentsMargins(TIGHT, 0, 0, 0)
        self.setLayout(column(heading, (self.plot, 1), marks, gap=TIGHT, margin=GAP))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        workspace.watch(self, ~Aspect.SELECTION, self._refresh)

    def _refresh(self, aspects: Aspect) -> None:
        workspace = self._workspace
        if aspects & (Aspect.TABLE | Aspect.IGNORED):
            titles = column_titles(workspace.state)
            self.colour.offer({"auto": tr("Automatic"), None: tr("Nothing")} | titles)
            self.label.offer({"auto": tr("Automatic"), None: tr("Nothing"), "row": tr("Row number")} | titles)
        self.colour.show_value(workspace.view.colour_by)
        self.label.show_value(workspace.view.label_by)
        is_stale = workspace.problem is not None and self.plot.chart is not None
        self.caption.setText(tr("Out of date") if is_stale else "")
        self.plot.setEnabled(not is_stale)


class PreparationView(QWidget):
    """The page's first view."""

    def __init__(self, session: Session, store: SettingsStore[PrepareSettings], parent: QWidget) -> None:
        # With its parent from the start, since a change of parent restyles every widget within.
        super().__init__(parent)
        self._session, self._workspace = session, (workspace := session.workspace)
        self._store, self.editing = store, (editing := StepEditing(workspace, store, self))
        # The latest pictures, with the stage that they are of.
        self._found: tuple[Stage, BeforeAndAfter] | None = None
        self.list = StepList(workspace, editing)
        self.add = button(
            tr("Add a step"),
            tr("Filter, derive, transform or normalise (Insert)"),
            lambda: self.menu.open(),
            "primary",
        )
        self.menu: StepMenu = StepMenu(self.add)
        self.add.setShortcut(Qt.Key.Key_Insert)
        tip = tr("The usual steps for counts, spectra, compositions and other kinds of table")
        self.lists = button(tr("Ready-made lists"), tip, partial(editing.choose, None))
        self.lists.setCheckable(True)
        self.gallery = ListGallery(session, self)
        panel = card(
            column(self.add, self.lists, gap=TIGHT + 2), (self.list, 1), self.gallery.reminder, gap=GAP
        )
        panel.setFixedWidth(LIST_WIDTH)

        self.editor, self.heading = StageEditor(session, editing), ListsHeading(session)
        self._middle, self.pca = QStackedWidget(), LivePca(workspace)
        self._middle.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        below = split(Qt.Orientation.Horizontal, (self._middle, 11), (self.pca, 9))
        top = row(self.editor, self.heading, gap=0)
        top.addStrut(LEAST_HEIGHT)
        self.setLayout(row(panel, (column(top, (below, 1)), 1)))
        self._middle.addWidget(self.gallery)

        for source in (self.gallery, self.heading):
            source.used.connect(self._use_list)
        self.menu.chosen.connect(self._add)
        self._binding: AsyncBinding[tuple[Stage, BeforeAndAfter]] = AsyncBinding(
            workspace, self, self._request, self._show, self._clear, ~Aspect.SELECTION
        )
        watcher = workspace.watch(self, ~Aspect.SELECTION, lambda aspects: self._refresh())
        editing.changed.connect(watcher.invalidate)
        editing.changed.connect(self._binding.refresh)

    # These are built on first use: with the rest, they would stall the window.

    @cached_property
    def sides(self) -> BeforeAndAfterView:
        view = BeforeAndAfterView(self._workspace, self._store, self._keep_range)
        self._middle.addWidget(view)
        return view

    @cached_property
    def columns(self) -> ColumnList:
        self._middle.addWidget(card((columns := ColumnList(self._workspace, tr("Columns")), 1), margin=PAD))
        return columns

    def _request(self) -> Request[tuple[Stage, BeforeAndAfter]] | None:
        workspace, stage = self._workspace, self.editing.stage
        # Without pictures to draw, it is still worth finding the stage that fails.
        if workspace.fit_lags or (stage in (None, "variables") and not workspace.problem):
            self._binding.drop()
            return None
        shown: Stage = "variables" if stage is None else stage
        asked = workspace.state.source, self.editing.recipe, workspace.result, shown, workspace.view.colour_by
        return Request(
            (*asked, self._store.settings.as_table),
            lambda progress: (shown, before_and_after(*asked, progress)),
        )

    def _clear(self, reason: str) -> None:
        if self._found or reason:
            self.sides.show_sides(reason, reason)
        self._found = None

    def _show(self, found: tuple[Stage, BeforeAndAfter]) -> None:
        stage, sides = self._found = found
        if stage == sides.failed:
            why = tr("This step cannot be taken.")
        elif sides.before is None:
            why = tr("An earlier step cannot be taken.")
        elif self.editing.is_new:
            why = tr("Fill in the step above to see what it gives.")
        elif isinstance(stage, int):
            why = tr("This step is switched off.")
        else:
            why = str(self._workspace.problem or "")
        self.sides.show_sides(sides.before or why, sides.after or why)
        self._refresh()

    def _refresh(self) -> None:
        editing, workspace, stage = self.editing, self._workspace, self.editing.stage
        problem = None if workspace.fit_lags else workspace.problem
        failed = self._found[1].failed if self._found and problem else None
        self.list.show_stages(failed)
        self.lists.setChecked(stage is None)
        self.heading.setVisible(stage is None)
        self.editor.setVisible(stage is not None)
        middle = (
            self.gallery if stage is None else self.columns.parent() if stage == "variables" else self.sides
        )
        self._middle.setCurrentWidget(cast(QWidget, middle))
        if stage is None:
            return
        self.editor.show_stage(stage, editing.mistake or (problem if failed == stage else None))
        if self._found and self._found[0] == stage:
            self.editor.offer_columns(self._found[1].table)
        if stage != "variables":
            step = editing.steps[stage] if isinstance(stage, int) else None
            self.sides.show_range(kept_range(step) if step else None)

    def _add(self, name: str) -> None:
        self.editing.add(name)
        self.list.setFocus()
        if is_incomplete(self.editing.steps[-1]):
            self.editor.focus_controls()

    def _use_list(self, remedy: Remedy) -> None:
        self._session.apply_remedy(remedy)
        self._store.navigate(stage="")

    def _keep_range(self, low: float, high: float) -> None:
        """A drag on the spectra sets the chosen range, or else the first, or else adds one."""
        editing, values = self.editing, {START.name: low, END.name: high}
        ranges = [at for at, step in enumerate(editing.steps) if step.name == "range"]
        if ranges:
            editing.edit(next((at for at in ranges if at == editing.stage), ranges[0]), values)
        else:
            editing.add("range", values)
