import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication

from engine.present.result_table import ResultTable, words
from gui.widgets.sortable_table import ResultTableView


def test_a_sheet_sorts_and_copies_with_every_digit(app, qtbot):
    table = ResultTableView("Test", app.session.runner)
    qtbot.addWidget(table)
    table.show_table(
        ResultTable("s", [("name", words(["=a", "b", "c"])), ("x", np.array([1 / 3, np.nan, -2]))])
    )
    table.show()
    assert [table.cells.index(row, 1).data() for row in range(3)] == ["0.3333", "", "−2.0000"]
    header = table.horizontalHeader()
    app.click(header, QPoint(header.sectionPosition(1) + 20, 8))
    app.keys("Ctrl+C", table)
    assert QGuiApplication.clipboard().text() == f"name\tx\nc\t-2\n'=a\t{1 / 3}\nb\t\n"
    table.setCurrentIndex(table.cells.index(0, 1))
    for expected in ([0, 2, 1], [0, 1, 2]):
        app.keys("Space", table)
        assert table.cells.rows.tolist() == expected
