"""A table to look at, with a line for each notice below it."""

from collections.abc import Sequence

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from engine.core.notices import InputError, Notice
from engine.core.recipe import Recipe
from engine.core.table import Table
from engine.core.text import tr
from engine.present.pca.cells import make_grid
from gui.theme import GAP
from gui.widgets.controls import described, label
from gui.widgets.fast_table import FastTable
from gui.widgets.layouts import column


class TablePreview(QWidget):
    """A read-only table with its notices, or the reason why there is none."""

    def __init__(self) -> None:
        super().__init__()
        self.view = FastTable()
        self.view.setAccessibleName(tr("Preview"))
        self.problem = label(look="error", wrap=True)
        self.problem.setMargin(GAP)
        self.problem.hide()
        self.notices = described(
            QPlainTextEdit(readOnly=True), tr("Notices"), tr("What was decided for you, and why")
        )
        self.notices.setFixedHeight(5 * self.fontMetrics().lineSpacing() + 2 * GAP)
        self.notices.hide()
        self.setLayout(column((self.view, 1), (self.problem, 1), self.notices))

    def show_table(self, table: Table, notices: Sequence[Notice]) -> None:
        self.view.show_rows(make_grid(table, Recipe(), None, "raw"))
        self.view.fit_columns()
        self.notices.setPlainText("\n".join(map(str, notices)))
        self.notices.setVisible(bool(notices))
        self.problem.hide()
        self.view.show()

    def show_problem(self, problem: InputError) -> None:
        self.problem.setText(str(problem))
        self.view.hide()
        self.notices.hide()
        self.problem.show()
