"""Joining a file of details to the open table, with a preview of what matches and what does not."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from engine.core.notices import InputError
from engine.core.progress import Progress
from engine.core.table import Column, Table
from engine.core.text import shorten, tr, trn
from engine.io.joining import Joined, join, likeliest_keys
from engine.io.options import Join
from engine.io.origin import Origin
from gui.importing.table_preview import TablePreview
from gui.session import Session
from gui.theme import GAP, PAD
from gui.widgets.choices import DropDown
from gui.widgets.controls import button, described, label
from gui.widgets.layouts import column, container, form, row, titled

LISTED = 2000


def start_join(parent: QWidget, session: Session, path: Path) -> None:
    workspace = session.workspace
    table = workspace.state.source

    def read(progress: Progress) -> tuple[Table, Origin, tuple[Column, Column]]:
        details, origin = Origin(path).read(progress)
        return details, origin, likeliest_keys(table, details)

    def show(answer: tuple[Table, Origin, tuple[Column, Column]]) -> None:
        if workspace.is_open and workspace.state.source is table:
            JoinDialog(parent, session, *answer).open()

    label = tr("Opening {name}", name=shorten(path.name))
    session.runner.submit("join", read, show, label=label, failed=lambda why: session.refuse(path.name, why))


class JoinDialog(QDialog):
    """Lets the user choose the two key columns, and shows the result before it is applied."""

    def __init__(
        self, parent: QWidget, session: Session, details: Table, origin: Origin, keys: tuple[Column, Column]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Join {name}", name=shorten(details.name, 60)))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._workspace, self._details, self._origin = session.workspace, details, origin
        self._table = session.workspace.state.source
        self._joined: Joined | None = None
        self.key = self._keys(
            self._table, keys[0], tr("In the table"), tr("The column that identifies a row")
        )
        self.details_key = self._keys(
            details, keys[1], tr("In the details"), tr("The column with the same identifiers")
        )
        self.verdict = label(look="heading", wrap=True)
        self.unmatched = described(
            QPlainTextEdit(readOnly=True), tr("Not matched"), tr("The identifiers that only one side has")
        )
        self.table = TablePreview()
        self.join = button(tr("Join"), tr("Add the details as new columns"), self._accept, "primary")
        buttons = row(None, button(tr("Cancel"), tr("Change nothing"), self.reject), self.join)
        fields = form(self.key, self.details_key)
        heading = label(tr("Match the rows by"), "heading")
        controls = container(column(heading, fields, self.verdict, (self.unmatched, 1), buttons, gap=PAD))
        controls.setFixedWidth(310)
        shown = titled(
            tr("The columns that are added"), tr("Each row's identifier, and its details"), self.table
        )
        self.setLayout(row((shown, 1), controls, gap=PAD + GAP, margin=PAD + 4))
        self.resize(900, 520)
        self.finished.connect(lambda: self._workspace.runner.drop(self))
        self._match()

    def _keys(self, table: Table, chosen: Column, name: str, tip: str) -> DropDown[str]:
        titles = {entry.name: shorten(entry.name, 80) for entry in table.columns}
        choice = DropDown[str](name, tip, lambda key: self._match(), titles)
        choice.show_value(chosen.name)
        return choice

    def _match(self) -> None:
        asked = self._table, self._details, self.key.value, self.details_key.value
        self.join.setEnabled(False)
        self._workspace.runner.submit(self, lambda progress: join(*asked), self._show, failed=self._refuse)

    def _show(self, joined: Joined) -> None:
        self._joined, table = joined, joined.table
        self.table.show_table(
            replace(table, columns=(joined.key, *table.columns[len(self._table.columns) :])), []
        )
        self.verdict.setText(
            trn(
                "{matched:,} of {n:,} row is matched",
                "{matched:,} of {n:,} rows are matched",
                len(table),
                matched=joined.matched_rows,
            )
        )
        sides = [
            (tr("Only in the table ({n:,}):", n=len(joined.without_details)), joined.without_details),
            (tr("Only in the details ({n:,}):", n=len(joined.unused_details)), joined.unused_details),
        ]
        lists = [
            "\n".join([title, *map(shorten, names[:LISTED]), *["…"] * (len(names) > LISTED)])
            for title, names in sides
            if names
        ]
        self.unmatched.setPlainText("\n\n".join(lists) or tr("Every identifier is on both sides."))
        self.join.setEnabled(True)

    def _refuse(self, problem: InputError) -> None:
        self.table.show_problem(problem)
        self.verdict.clear()
        self.unmatched.clear()

    def _accept(self) -> None:
        assert self._joined is not None and self._origin.path is not None
        self.accept()
        table, origin = self._joined.table, self._workspace.state.origin
        # If the table is still as it was read, the join becomes part of reading it, and outlives a reload.
        if origin and origin.table is self._table:
            joins = (*origin.options.joins, Join(self._origin.path, self.key.value, self.details_key.value))
            origin = replace(
                origin.with_options(joins=joins), table=table, stamps=origin.stamps | self._origin.stamps
            )
        self._workspace.replace_table(tr("join"), table, origin=origin)
