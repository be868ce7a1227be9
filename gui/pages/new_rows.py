"""Choosing another file, whose rows are placed on the model."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from engine.core.notices import InputError
from engine.core.progress import Progress
from engine.core.recipe import Recipe
from engine.core.table import Table
from engine.core.text import shorten, tr, trn
from engine.io.options import ReadOptions
from engine.stats.pca.new_rows import appended, place
from engine.stats.pca.result import PcaResult
from engine.stats.prepare.pipeline import Pipeline
from engine.stats.prepare.variables import matching_columns
from gui.binding import bind_result
from gui.importing.actions import table_patterns
from gui.session import Session
from gui.state import Aspect
from gui.theme import TIGHT
from gui.widgets.controls import ElidedLabel, button, described, styled
from gui.widgets.file_dialogs import ask_to_open
from gui.widgets.layouts import row


class NewRowsBar(QWidget):
    """Opens another file, whose rows are projected on the model, and says how many were."""

    # The user has placed a file.
    placed = Signal()

    def __init__(self, session: Session, pipeline: Callable[[], Pipeline | None]) -> None:
        """`pipeline` gives that of the model, while there is one that can place rows."""
        super().__init__()
        self._session, self._workspace = session, (workspace := session.workspace)
        self._pipeline = pipeline
        self._warned: Sequence[str] = []
        self.status = ElidedLabel(look="muted")
        self.choose = button(
            tr("Place new rows…"),
            tr("Draw another file's rows on this model without changing it. Columns are matched by name."),
            self._ask_for_file,
            "link",
        )
        self.remove = button(
            tr("Remove"),
            tr("Take the new rows away"),
            lambda: workspace.change(tr("remove the new rows"), new_rows=None),
            "link",
        )
        self.setLayout(row(self.status, self.choose, self.remove, gap=TIGHT))
        workspace.watch(self, Aspect.VIEW | Aspect.RESULT, lambda aspects: self.refresh())

    def refresh(self) -> None:
        has_rows = self._workspace.state.new_rows is not None
        self.choose.setText(tr("Add a file…") if has_rows else tr("Place new rows…"))
        self.choose.setEnabled(self._pipeline() is not None)
        self.remove.setVisible(has_rows)
        self.status.setVisible(has_rows)

    def show_report(self, report: tuple[list[str], list[str]]) -> None:
        lines, warnings = report
        self._say(lines, "error" if warnings else "muted")
        self.warn(warnings)

    def warn(self, warnings: Sequence[str]) -> None:
        """Raise each warning once, where there is room to read it."""
        if fresh := [warning for warning in warnings if warning not in self._warned]:
            self._session.alert(" ".join(fresh))
        self._warned = warnings

    def _say(self, lines: list[str], look: str = "muted") -> None:
        self.status.setText(lines[0])
        described(styled(self.status, look), tr("New rows"), "\n".join(lines))

    def refuse(self, reason: str) -> None:
        self._say([reason], "error")

    def _ask_for_file(self) -> None:
        ask_to_open(self, tr("Place new rows"), tr("Tables"), table_patterns(), self.place)

    def place(self, path: Path) -> None:
        """Put a file's rows after any new ones. It is read with the open one's codes and orientation."""
        workspace = self._workspace
        if (pipeline := self._pipeline()) is None:
            return
        known = workspace.state.origin.options if workspace.state.origin else ReadOptions()
        row_ids = workspace.state.table.row_ids
        options, earlier = known.for_new_rows(), workspace.state.new_rows

        def read(progress: Progress) -> Table:
            from engine.io.reader import read_table

            table = read_table(path, options, progress)
            turn = next((each.remedy for each in table.suggestions if each.id == "transpose"), None)
            # A project does not say how its file was read.
            if turn and {c.name for c in table.columns}.isdisjoint(c.name for c in pipeline.variables):
                table = read_table(path, options.changed(**turn.reading), progress)
            matching_columns(pipeline, pipeline.stepped(table))
            return table if earlier is None else appended(earlier, table)

        def adopt(table: Table) -> None:
            if workspace.is_open and workspace.state.table.row_ids is row_ids:
                self._session.new_rows_files.append(path)
                workspace.change(tr("place new rows"), new_rows=table)
                self.placed.emit()

        def refuse(error: InputError) -> None:
            self._session.alert(tr("Cannot place {name}. {cause}", name=shorten(path.name, 60), cause=error))

        label = tr("Reading {name}", name=shorten(path.name))
        workspace.runner.submit((self, "read"), read, adopt, label=label, failed=refuse)


def pca_new_rows_bar(session: Session) -> NewRowsBar:
    workspace = session.workspace
    bar = NewRowsBar(
        session, lambda: result.model.pipeline if (result := workspace.result_with_rows) else None
    )
    bind_result(workspace, bar, lambda: workspace.state.new_rows, _report, bar.show_report, bar.refuse)
    return bar


def _report(
    result: PcaResult, recipe: Recipe, table: Table | None, progress: Progress
) -> tuple[list[str], list[str]]:
    """How many rows were placed, and then what was decided about the others; and the urgent notices."""
    if table is None:
        return [""], []
    new = place(result, recipe, table, progress)
    if len(new.rows) == len(table):
        count = trn("{n:,} new row placed", "{n:,} new rows placed", len(table))
    else:
        count = tr("{n:,} of {all:,} new rows placed", n=len(new.rows), all=len(table))
    return [count, table.name, *(str(notice) for notice in new.notices if not notice.routine)], [
        str(notice) for notice in new.notices if notice.urgent
    ]
