"""What all the pages of a window share: the workspace, the runner, and the ways to open a table."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoGroup

from engine.core.notices import InputError, Notice, Remedy
from engine.core.progress import Progress, portion
from engine.core.recipe import Recipe
from engine.core.table import Table
from engine.core.text import shorten, tr
from engine.io.atomic import require_not_input
from engine.io.origin import Origin, stamp_of
from engine.io.project import is_project
from engine.io.remap import excluding_only, recipe_for, same_rows, with_ids_of
from engine.io.samples import SAMPLES, load_sample
from engine.stats.pca.result import PcaResult
from engine.stats.prepare.steps.defaults import with_default_steps
from engine.stats.suggestions import suggestions_for_source
from gui import preferences
from gui.runner import Runner
from gui.state import Aspect, State
from gui.workspace import FittedTable, Workspace, fitted

# A button of an alert: its text, and what it does.
AlertAction = tuple[str, Callable[[], object]]
# Reading a file takes longer than fitting it, so it gets this much of the progress bar.
READING_SHARE = 0.7


@dataclass(frozen=True)
class AnalysisSummary:
    """The header line and notices of an analysis other than the PCA, shown in place of the PCA's."""

    headline: str
    conventions: Sequence[str]
    notices: Sequence[Notice]


def reread(state: State, origin: Origin, progress: Progress) -> State:
    """Read a table's file again, and carry the recipe over to the new rows and columns."""
    edited, (table, read) = state.source, origin.read(progress)
    table = with_ids_of(origin.table or edited, table, edited)
    excluded = state.recipe.excluded.mask(edited.row_ids)
    # The same file read in another way has the same rows, whatever has become of their numbers.
    is_same = read.stamps == origin.stamps and edited is origin.table and len(table) == len(edited)
    rows = table.row_ids[excluded if is_same else same_rows(edited, excluded, table)]
    recipe = with_default_steps(table, excluding_only(state.recipe, rows), origin.table or edited)
    return State.fresh(table, recipe_for(recipe, table), replace(read, table=table))


class Session(QObject):
    """What the pages of one window share. They ask the window for things through its signals."""

    summary_changed = Signal()
    row_notices_changed = Signal()
    # A sentence about something that went wrong, and a list of AlertActions.
    alerted = Signal(str, object)
    # With the sentence of an alert that no longer applies.
    alert_withdrawn = Signal(str)
    # With the key of a page.
    page_wanted = Signal(str)
    file_wanted = Signal()
    # With the Origin whose import options to show.
    options_wanted = Signal(object)
    project_wanted = Signal(object)
    # A few words on something that went well, such as a file that was saved.
    confirmed = Signal(str)
    # With a matrix to show on the Matrix page: its text, or a MatrixRequest.
    matrix_wanted = Signal(object)
    # With the key of a topic of the help.
    help_wanted = Signal(str)
    # With the Aspect in which the session on show has changed.
    shown_changed = Signal(object)

    def __init__(self, parent: QObject | None = None, outer: "Session | None" = None) -> None:
        """A lesson's session has a workspace of its own, and shares the rest with `outer`, the window's."""
        super().__init__(parent)
        self.outer = outer
        # The session whose pages are on show: this one, or one within it.
        self.shown: Session = self
        self.runner: Runner = outer.runner if outer else Runner(self)
        self.workspace = Workspace(self.runner, self)
        # Undo works on the active stack. A page with a history of its own makes it active while it is shown.
        self.histories: QUndoGroup = outer.histories if outer else QUndoGroup(self)
        self.histories.addStack(self.workspace.history)
        # Called with any action that would discard the table. It may ask the user before running it.
        self.guard: Callable[[Callable[[], object]], object] = lambda discard: discard()
        # Whether the user went to a page while the table was being read, and should stay there.
        self.page_was_chosen = False
        self.summary: AnalysisSummary | None = None
        # What the tests of the PCA, which finish after it, found about copies or an undated series.
        self.row_notices: Sequence[Notice] = ()
        # The file whose rows were last placed on the model.
        self.new_rows_files: list[Path] = []
        self.workspace.changed.connect(self._announce)
        self.summary_changed.connect(lambda: self._announce(Aspect.RESULT))
        if outer:
            self.alerted.connect(outer.alerted)
            self.confirmed.connect(outer.confirmed)
            self.file_wanted.connect(outer.file_wanted)
            self.options_wanted.connect(outer.options_wanted)
            self.help_wanted.connect(outer.help_wanted)
        else:
            self.histories.setActiveStack(self.workspace.history)
            self.runner.failed.connect(lambda error: self.alert(str(error)))

    def show_session(self, session: "Session") -> None:
        """Have the header, the menus and Undo follow another session."""
        if session is self or self.histories.activeStack() is self.workspace.history:
            self.histories.setActiveStack(session.workspace.history)
        self.shown = session
        self.shown_changed.emit(Aspect.ALL)

    def _announce(self, aspects: Aspect) -> None:
        if (outer := self.outer or self).shown is self:
            outer.shown_changed.emit(aspects)

    def alert(self, message: str, *offers: AlertAction) -> None:
        self.alerted.emit(message, list(offers))

    def set_summary(self, summary: AnalysisSummary | None) -> None:
        if summary != self.summary:
            self.summary = summary
            self.summary_changed.emit()

    def show_row_notices(self, notices: Sequence[Notice]) -> None:
        self.row_notices = notices
        self.row_notices_changed.emit()

    def confirm(self, message: str) -> None:
        self.confirmed.emit(message)

    @property
    def inputs(self) -> list[Path]:
        """The files that the open table and its new rows came from, which no export may overwrite."""
        files = self.outer.inputs if self.outer else []
        if self.workspace.is_open:
            state = self.workspace.state
            files += state.origin.files if state.origin else []
            files += self.new_rows_files if state.new_rows is not None else []
        return files

    def export_file(self, path: Path, write: Callable[[Path, Progress], object], *inputs: Path) -> None:
        """Write a file that the user chose in a save dialog, unless it is an input."""
        inputs = (*inputs, *self.inputs)

        def work(progress: Progress) -> None:
            require_not_input(path, inputs)
            write(path, progress)

        self.write_file(path, work)

    def write_file(
        self,
        path: Path,
        write: Callable[[Progress], object],
        then: Callable[[], object] | None = None,
        key: Hashable = None,
        failed: Callable[[InputError], object] | None = None,
    ) -> None:
        """Run `write` off the UI thread, in place of a job on the same path or key, and confirm it."""
        name = shorten(path.name)

        def written(_: object) -> None:
            self.confirm(tr("Saved in {name}", name=name) if path.is_dir() else tr("Saved {name}", name=name))
            if then:
                then()

        self.runner.submit(
            key or ("write", path),
            write,
            written,
            label=tr("Saving {name}", name=name),
            failed=failed,
            effect="file",
        )

    def open_file(self, path: Path) -> None:
        self.page_was_chosen = False
        if is_project(path):
            self.project_wanted.emit(path)
        else:
            self.open_origin(Origin(path))

    def open_origin(self, origin: Origin) -> None:
        """Open a file with chosen options, or pasted text."""
        offers = [(tr("Import options…"), partial(self.options_wanted.emit, origin))]
        is_absent = origin.path is not None and stamp_of(origin.path) is None
        self._open(origin.name, origin.read, Recipe(), *([] if is_absent else offers))

    def open_sample(self, key: str) -> None:
        sample = SAMPLES[key]
        self._open(
            str(sample.title), lambda progress: (load_sample(key), None), Recipe(scaling=sample.scaling)
        )

    def open_table(self, table: Table) -> None:
        """Open a small table that was made here, whether or not it has a PCA yet."""
        self.runner.drop("open")
        self._adopt(fitted(State.fresh(table, Recipe())))

    def read_again(self, origin: Origin, despite_edits: bool = False) -> None:
        """Read the open file again, as one step that can be undone, keeping the choices that still apply."""
        workspace, edited = self.workspace, self.workspace.state.source
        if edited is not origin.table and not despite_edits:
            self.alert(
                tr(
                    "Reading {name} again replaces the table that you have edited.", name=shorten(origin.name)
                ),
                (tr("Read it again anyway"), lambda: self.read_again(origin, despite_edits=True)),
            )
            return

        def finish(new: State) -> None:
            if workspace.is_open and workspace.state.source is edited:
                # The recipe may have changed during the reading.
                recipe = workspace.state.recipe.changed(excluded=new.recipe.excluded, steps=new.recipe.steps)
                label = tr("read the file again")
                workspace.replace_table(
                    label,
                    new.source,
                    origin=new.origin,
                    recipe=recipe,
                    selection=np.zeros_like(workspace.state.selection),
                )

        work = partial(reread, workspace.state, origin)
        self.runner.submit("open", work, finish, label=tr("Reading the file again"))

    def apply_remedy(self, remedy: Remedy) -> None:
        state = self.workspace.state
        if not remedy.reading:
            self.workspace.change(str(remedy.label).lower(), recipe=remedy.applied_to(state.recipe))
        elif state.origin and remedy.asks:
            self.options_wanted.emit(state.origin)
        elif state.origin:
            self.read_again(state.origin.with_options(**remedy.reading))

    def _open(
        self,
        name: str,
        read: Callable[[Progress], tuple[Table, Origin | None]],
        recipe: Recipe,
        *offers: AlertAction,
    ) -> None:
        """The current work is replaced only once the new table has been read and fitted."""

        def work(progress: Progress) -> FittedTable:
            table, origin = read(portion(progress, 0, READING_SHARE))
            state = State.fresh(table, with_default_steps(table, recipe), origin)
            return fitted(state, portion(progress, READING_SHARE, 1))

        def finish(opened: FittedTable) -> None:
            # An answer to the open question may be what gives the table a PCA.
            if isinstance(opened.outcome, PcaResult) or any(
                each.is_doubt for each in suggestions_for_source(opened.state.table, opened.state.recipe)
            ):
                self._adopt(opened)
            else:
                show = tr("Show the table anyway"), partial(self._adopt, opened)
                self.refuse(name, opened.outcome, show, *offers)

        label = tr("Opening {name}", name=shorten(name))
        self.runner.submit(
            "open", work, finish, label=label, failed=lambda why: self.refuse(name, why, *offers)
        )

    def refuse(self, name: str, error: InputError, *offers: AlertAction) -> None:
        self.alert(tr("Cannot open {name}. {cause}", name=shorten(name, 60), cause=error), *offers)

    def close_table(self) -> None:
        self.guard(self.workspace.close_table)

    def _adopt(self, opened: FittedTable) -> None:
        def adopt() -> None:
            if (origin := opened.state.origin) and origin.path:
                preferences.remember_file(origin.path)
            self.workspace.adopt(opened)

        self.guard(adopt)
