"""Each way of changing the table, as one step that can be undone."""

from collections.abc import Callable, Hashable, Sequence

from engine.core.arrays import Indices
from engine.core.notices import InputError
from engine.core.reshaping import with_blank_rows, without_columns
from engine.core.table import Column, Table, TextColumn
from engine.core.text import shorten, tr
from engine.io import editing
from engine.io.origin import Origin
from gui.session import Session

Change = Callable[[Table], Table]
Then = Callable[[], object]
# A change that touches more cells, or reads more text, than this is made off the UI thread.
QUICK_CELLS, QUICK_TEXT = 3_000_000, 50_000
# Each column costs as much again as so many cells, however short it is.
CELLS_PER_COLUMN = 2000


class Edits:
    """Rows and columns are positions in the table. `then` follows a change that went through."""

    def __init__(self, session: Session) -> None:
        self._session, self._workspace = session, session.workspace
        # A change shares it with the move of the cursor that follows, which makes one step of the two.
        self.gesture: Hashable = None

    @property
    def _table(self) -> Table:
        return self._workspace.state.source

    def type(self, rows: Indices, column: int, text: str, then: Then) -> None:
        """With no rows, the text goes into a new one at the end."""
        if not len(rows) and not text.strip():
            return
        entry = self._table.columns[column]
        slow = not len(rows) or (isinstance(entry, TextColumn) and len(entry.levels.names) > QUICK_TEXT)
        self._make(tr("typing"), lambda table: editing.with_block(table, rows, column, [[text]]), then, slow)

    def clear(self, rows: Indices, columns: Sequence[Column]) -> None:
        cells: dict[int, Sequence[str]] = {column.id: [""] for column in columns}
        self._make(
            tr("clear cells"), lambda table: editing.with_cells(table, rows, cells), slow=len(columns) > 1
        )

    def paste(self, text: str, onward: Indices, left: int, rows: Indices, columns: Sequence[Column]) -> None:
        """Paste into the `onward` rows from the column at `left`. One value fills `rows` and `columns`."""
        if left == 0 and len(onward) == len(self._table) and editing.takes_whole(self._table, text):
            # A whole table, which may have a title or a header, and deserves its import options.
            self._session.read_again(Origin(None, pasted=text), despite_edits=True)
            return

        def change(table: Table) -> Table:
            block = editing.block_of(text)
            if len(block) == len(block[0]) == 1 and len(rows) * len(columns) > 1:
                return editing.with_cells(table, rows, {column.id: block[0] for column in columns})
            return editing.with_block(table, onward, left, block)

        self._make(tr("paste"), change, slow=True, always=len(text) > QUICK_TEXT)

    def insert_rows(self, before: int, count: int, then: Then) -> None:
        self._make(tr("insert rows"), lambda table: with_blank_rows(table, before, count), then, slow=True)

    def delete_rows(self, rows: Indices, then: Then) -> None:
        self._make(tr("delete rows"), lambda table: editing.without_rows(table, rows), then, slow=True)

    def insert_column(self, before: int, then: Then) -> None:
        self._make(tr("insert a column"), lambda table: editing.with_new_columns(table, before), then)

    def delete_columns(self, columns: Sequence[Column], then: Then) -> None:
        self._make(tr("delete columns"), lambda table: without_columns(table, {c.id for c in columns}), then)

    def rename(self, column: int, name: str, then: Then) -> None:
        self._make(
            tr("rename a column"), lambda table: editing.renamed(table, table.columns[column], name), then
        )

    def _make(
        self, label: str, change: Change, then: Then = lambda: None, slow: bool = False, always: bool = False
    ) -> None:
        """`slow` says that the work grows with the whole table, and `always` that it is long in any case."""
        before, session = self._table, self._session

        def finish(table: Table) -> None:
            if not self._workspace.is_open or self._table is not before:
                session.alert(tr("The table changed meanwhile, so this edit was not made."))
                return
            self.gesture = object()
            if table is not before:
                self._workspace.replace_table(label, table, self.gesture)
            then()

        def refuse(error: InputError) -> None:
            if not isinstance(error, editing.NotNumberError):
                session.alert(str(error))
                return
            column = error.column

            def as_text() -> None:
                self._make(label, lambda table: change(editing.as_text(table, column)), then, slow=True)

            session.alert(
                str(error), (tr("Make {name} a column of text", name=shorten(column.name)), as_text)
            )

        if always or (slow and (len(before) + CELLS_PER_COLUMN) * len(before.columns) > QUICK_CELLS):
            # A key of its own: a later edit must not take the place of this one.
            session.runner.submit(
                object(), lambda _: change(before), finish, label=tr("Editing"), failed=refuse, effect="edit"
            )
            return
        try:
            changed = change(before)
        except InputError as error:
            refuse(error)
        else:
            finish(changed)
