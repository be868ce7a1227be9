"""The list of stages, the data before and after the chosen one, and the PCA that they lead to."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QStackedWidget, QWidget

from engine.core.notices import Remedy
from engine.core.text import tr
from engine.present.charts.lines import Range
from engine.present.charts.variables import BoxChart, SpectraChart
from engine.present.preparation import BeforeAndAfter, Stage, StageData, before_and_after, is_incomplete
from engine.stats.prepare.steps.spectra import END, START
from gui.binding import AsyncBinding, Request
from gui.history import SettingsStore
from gui.pages.pca.controls import column_titles
from gui.pages.prepare.editing import StepEditing
from gui.pages.prepare.editor import LEAST_HEIGHT, StageEditor
from gui.pages.prepare.lists import ListGallery, ListsHeading
from gui.pages.prepare.step_list import StepList, StepMenu
from gui.pages.settings import PrepareSettings
from gui.plots.boxes import BoxPlot
from gui.plots.registry import ChartView
from gui.plots.scores import ScorePlot
from gui.plots.spectra import SpectraPlot
from gui.session import Session
from gui.state import Aspect
from gui.theme import GAP, PAD, TIGHT
from gui.widgets.choices import DropDown, SegmentedControl
from gui.widgets.column_list import ColumnList
from gui.widgets.controls import ElidedLabel, button, label, styled
from gui.widgets.layouts import card, column, container, form, row, split
from gui.widgets.sortable_table import ResultTableView
from gui.workspace import Workspace

LIST_WIDTH = 240


class StageDataView(QFrame):
    """One side of a stage, as a chart or a table."""

    def __init__(self, workspace: Workspace, title: str, *tools: QWidget) -> None:
        super().__init__()
        styled(self, "card")
        self.caption = ElidedLabel(look="muted")
        self.spectra, self.boxes = SpectraPlot(title), BoxPlot(title)
        self.chart = ChartView(
            title, {SpectraChart: lambda name: self.spectra, BoxChart: lambda name: self.boxes}
        )
        self.table = ResultTableView(title, workspace.runner)
        self._stack = QStackedWidget()
        for part in (self.chart, self.table):
            self._stack.addWidget(part)
        # They join the chart view when it first needs them.
        for plot in (self.spectra, self.boxes):
            plot.setParent(self.chart)
            plot.hide()
        heading = row(label(title, "heading"), (self.caption, 1), *tools)
        heading.setContentsMargins(TIGHT, 0, 0, 0)
        self.caption.setMinimumHeight(24)
        self.setLayout(column(heading, (self._stack, 1), gap=2, margin=GAP))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def show_data(self, data: StageData | str, as_table: bool = False) -> None:
        """A string says why there is nothing."""
        self.caption.setText("" if isinstance(data, str) else data.caption)
        self.table.show_table(None)
        self._stack.setCurrentWidget(self.chart)
        if isinstance(data, str):
            self.chart.show_nothing(data)
        elif data.chart and not as_table:
            self.chart.show_chart(data.chart)
        else:
            self.table.show_table(data.table)
            if data.marked is not None:
                self.table.highlight(data.marked)
            self._stack.setCurrentWidget(self.table)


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
            self.label.offer({None: tr("Nothing"), "row": tr("Row number")} | titles)
        self.colour.show_value(workspace.view.colour_by)
        self.label.show_value(workspace.view.label_by)
        is_stale = workspace.problem is not None and self.plot.chart is not None
        self.caption.setText(tr("Out of date") if is_stale else "")
        self.plot.setEnabled(not is_stale)


class PreparationView(QWidget):
    """The page's first view."""

    def __init__(self, session: Session, store: SettingsStore[PrepareSettings]) -> None:
        super().__init__()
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
        self.forms = SegmentedControl[bool](
            tr("View"),
            {
                False: (tr("Chart"), tr("Show box plots, or the spectra")),
                True: (tr("Table"), tr("Show the numbers")),
            },
            lambda as_table: store.navigate(as_table=as_table),
        )
        self.before = StageDataView(workspace, tr("Before"), self.forms)
        self.after = StageDataView(workspace, tr("After"))
        self.columns = ColumnList(workspace, tr("Columns"))
        self._middle = QStackedWidget()
        self._sides = container(column((self.before, 1), (self.after, 1)))
        self._roles = card((self.columns, 1), margin=PAD)
        for middle in (self.gallery, self._sides, self._roles):
            self._middle.addWidget(middle)
        self.pca = LivePca(workspace)
        self._middle.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        below = split(Qt.Orientation.Horizontal, (self._middle, 11), (self.pca, 9))
        top = row(self.editor, self.heading, gap=0)
        top.addStrut(LEAST_HEIGHT)
        self.setLayout(row(panel, (column(top, (below, 1)), 1)))

        for source in (self.gallery, self.heading):
            source.used.connect(self._use_list)
        self.menu.chosen.connect(self._add)
        for side, other in ((self.before, self.after), (self.after, self.before)):
            side.spectra.range_dragged.connect(self._keep_range)
            side.boxes.scrolled.connect(other.boxes.scroll_to)
        self._binding: AsyncBinding[tuple[Stage, BeforeAndAfter]] = AsyncBinding(
            workspace, self, self._request, self._show, self._clear, ~Aspect.SELECTION
        )
        watcher = workspace.watch(self, ~Aspect.SELECTION, lambda aspects: self._refresh())
        editing.changed.connect(watcher.invalidate)
        editing.changed.connect(self._binding.refresh)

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
        self._found = None
        for side in (self.before, self.after):
            side.show_data(reason)

    def _show(self, found: tuple[Stage, BeforeAndAfter]) -> None:
        self._found, (stage, sides), as_table = found, found, self._store.settings.as_table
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
        self.before.show_data(sides.before or why, as_table)
        self.after.show_data(sides.after or why, as_table)
        if sides.before and isinstance(sides.before.chart, SpectraChart) and not as_table:
            self.before.caption.setText(tr("{size}; drag to keep a range", size=sides.before.caption))
        self.forms.setVisible(bool(sides.before and sides.before.chart))
        self.forms.show_value(as_table)
        self._refresh()

    def _refresh(self) -> None:
        editing, workspace, stage = self.editing, self._workspace, self.editing.stage
        problem = None if workspace.fit_lags else workspace.problem
        failed = self._found[1].failed if self._found and problem else None
        self.list.show_stages(failed)
        self.lists.setChecked(stage is None)
        self.heading.setVisible(stage is None)
        self.editor.setVisible(stage is not None)
        middle = self.gallery if stage is None else self._roles if stage == "variables" else self._sides
        self._middle.setCurrentWidget(middle)
        if stage is None:
            return
        self.editor.show_stage(stage, editing.mistake or (problem if failed == stage else None))
        if self._found and self._found[0] == stage:
            self.editor.offer_columns(self._found[1].table)
        step = editing.steps[stage] if isinstance(stage, int) else None
        kept: Range | None = (
            (START.of(step.values), END.of(step.values)) if step and step.name == "range" else None
        )
        self.before.spectra.show_range_kept(kept)
        self.after.spectra.show_range_kept(None)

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
