"""The import options, beside the file's first lines and the table that they give."""

from dataclasses import dataclass, replace
from itertools import islice
from operator import attrgetter

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialog, QListWidget, QWidget

from engine.core.notices import InputError, Notice
from engine.core.progress import Progress, no_progress
from engine.core.recipe import Recipe, Role
from engine.core.table import unique_names
from engine.core.text import Text, shorten, tr, trn
from engine.io.options import ReadOptions
from engine.io.origin import Origin
from engine.io.reader import Reading, read_source, source_of
from engine.io.source import RowSource
from engine.stats.prepare.variables import choose_variables
from gui.importing.options_form import OptionsForm
from gui.importing.table_preview import TablePreview
from gui.session import Session
from gui.theme import GAP, PAD
from gui.widgets.controls import button, described, label
from gui.widgets.layouts import column, container, row, split, titled

SHOWN_LINES, SHOWN_CHARACTERS = 200, 400


@dataclass(frozen=True)
class Preview:
    """The beginning of a file, and what the reader makes of it."""

    asked: ReadOptions
    # None if the file could not even be opened.
    source: RowSource | None
    lines: list[str]
    outcome: Reading | InputError
    notices: list[Notice]


class OptionsDialog(QDialog):
    """The import options with a preview, which follows each change."""

    def __init__(self, parent: QWidget, session: Session, origin: Origin) -> None:
        """The origin of the open table is read again in place. Any other is opened."""
        super().__init__(parent)
        self.setWindowTitle(tr("Import options for {name}", name=shorten(origin.name, 60)))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._origin, self._runner = session, origin, session.runner
        self._latest: Preview | None = None
        workspace = session.workspace
        self._is_open = workspace.is_open and workspace.state.origin is origin
        is_edited = self._is_open and workspace.state.source is not origin.table

        self.form = OptionsForm(origin.options, self._refresh)
        tip = tr("The first lines as they are written. Double-click one to make it the header.")
        self.lines = described(QListWidget(), tr("The file"), tip)
        self.lines.setStyleSheet(f'font-family: "{_fixed_family()}"; font-size: 12px')
        self.lines.activated.connect(lambda index: self.form.choose_line(index.row() + 1))
        self.table, self.summary = TablePreview(), label(look="muted")
        self.read = button(
            tr("Read it again") if self._is_open else tr("Open"),
            tr("Read the whole file in this way"),
            self._read,
            "primary",
        )
        warning = label(
            tr("This replaces the table that you have edited. Undo brings it back."), "error", True
        )
        buttons = row(None, button(tr("Cancel"), tr("Change nothing"), self.reject), self.read)
        controls = container(column((self.form, 1), *[warning] * is_edited, buttons))
        controls.setFixedWidth(310)
        result = titled(tr("The table"), tr("The table as read with these options"), self.table, self.summary)
        views = split(Qt.Orientation.Vertical, (titled(tr("The file"), tip, self.lines), 1), (result, 2))
        self.setLayout(row((views, 1), controls, gap=PAD + GAP, margin=PAD + 4))
        self.resize(parent.size().boundedTo(QSize(1260, 780)) * 0.92)
        self.finished.connect(lambda: self._runner.drop(self))
        self._refresh()

    def _refresh(self) -> None:
        origin, earlier = replace(self._origin, options=self.form.options), self._latest
        self.summary.setText(tr("Reading…"))
        self._runner.submit(
            self,
            lambda progress: preview(origin, earlier, progress),
            self._show,
            failed=self.table.show_problem,
        )

    def _show(self, shown: Preview) -> None:
        if self._latest is None or shown.lines is not self._latest.lines:
            self.lines.clear()
            self.lines.addItems(
                [f"{n:>3}  {line.replace(chr(9), ' → ')}" for n, line in enumerate(shown.lines, 1)]
            )
        self._latest = shown
        if isinstance(shown.outcome, Reading):
            self.form.show_guesses(shown.source, shown.outcome.options, unique_names(shown.outcome.header))
        else:
            self.form.show_guesses(shown.source, None)
        self.read.setEnabled(isinstance(shown.outcome, Reading))
        if isinstance(shown.outcome, Reading):
            # The header may lie far down, below the settings of an instrument.
            self.lines.setCurrentRow((shown.outcome.options.header_line or 0) - 1)
            self.form.show_columns([column.name for column in shown.outcome.table.columns])
            self.table.show_table(shown.outcome.table, shown.notices)
            self.summary.setText(_summary(shown.outcome))
        else:
            self.table.show_problem(shown.outcome)
            self.summary.clear()

    def _read(self) -> None:
        origin = replace(self._origin, options=self.form.options)
        self.accept()
        if self._is_open:
            self._session.read_again(origin, despite_edits=True)
        else:
            self._session.open_origin(origin)


def _fixed_family() -> str:
    return QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()


def _summary(reading: Reading) -> str:
    table = reading.table
    parts = [
        trn("{n:,} row", "{n:,} rows", len(table)),
        trn("{n:,} column", "{n:,} columns", len(table.columns)),
        trn("{n:,} variable", "{n:,} variables", len(table.with_role(Recipe(), Role.VARIABLE))),
    ]
    return " · ".join(parts if reading.is_whole else [tr("the beginning only"), *parts])


def preview(origin: Origin, earlier: Preview | None = None, progress: Progress = no_progress) -> Preview:
    """Unpacking or decoding is slow, so the text of an earlier preview is used where it still holds."""
    options, opening = origin.options, attrgetter("encoding", "sheet", "keep_hidden")
    is_same = earlier and opening(earlier.asked) == opening(options)
    source, lines = (earlier.source, earlier.lines) if earlier and is_same else (None, [])
    try:
        if source is None:
            source = source_of(origin.path or origin.pasted, options)
            lines = [
                line[:SHOWN_CHARACTERS].decode("utf-8-sig", "replace").rstrip("\r\n")
                for line in islice(source.lines(), SHOWN_LINES)
            ]
        reading = read_source(source, origin.name, options, progress, preview=True)
    except InputError as error:
        return Preview(options, source, lines, error.with_traceback(None), [])
    notices = list(reading.table.notices)
    try:
        notices += choose_variables(reading.table, Recipe())[1]
    except InputError as error:
        notices.insert(0, Notice(Text("No PCA"), error.message))
    return Preview(options, source, lines, reading, sorted(notices, key=lambda notice: notice.routine))
