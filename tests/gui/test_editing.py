import weakref

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication, QInputMethodEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.io.reader import read_table
from gui.pages.data import edits
from tests.gui.driver import LEFT, PLAIN, cell

TEXT = "name,kind,a,b\nn1,x,3,1.5\nn2,y,1,2\nn3,x,2,0.5\nn4,y,6,4\n"
KEYS = {"\t": Qt.Key.Key_Tab, "\n": Qt.Key.Key_Return}


@pytest.fixture
def page(app, write):
    app.open(write(TEXT))
    return app.go("data")


def type_on(app, text):
    """Type into whatever has the focus, key by key, without waiting for any refit."""
    for character in text:
        QTest.keyClick(app.window.focusWidget(), KEYS.get(character, character))
    app.settle()


def cells(app):
    return {column.name: column.texts(slice(None)) for column in app.workspace.state.table.columns}


def paste(app, text):
    QGuiApplication.clipboard().setText(text)
    app.keys("Ctrl+V")


def test_a_table_typed_from_nothing_has_a_live_pca(app):
    app.press("Type a new table")
    assert app.window.current == "data" and app.result is None
    type_on(app, "a\t1\t2\nb\t2\t1\nc\t3\t5,5\n")
    assert cells(app) == {
        "x1": ["a", "b", "c", "", ""],
        "x2": ["1", "2", "3", "", ""],
        "x3": ["2", "1", "5.5", "", ""],
    }
    r = np.corrcoef([1, 2, 3], [2, 1, 5.5])[0, 1]
    assert app.result.model.eigenvalues == pytest.approx([1 + r, 1 - r])
    type_on(app, "d\t0\t1\ne\t4\t4\nf\t7\t2\n")
    assert cells(app)["x3"][3:] == ["1", "4", "2"]
    assert app.data.plot.isVisible() and len(app.data.plot.chart) == 6


def test_typing_is_one_step_to_undo_and_leaves_the_file_alone(app, page):
    before = app.result.model.eigenvalues
    app.click(page.table, cell(page.table, 1, 2))
    type_on(app, "40\n")
    assert cells(app)["a"] == ["3", "40", "2", "6"] and page.table.currentIndex().row() == 2
    assert app.result.model.eigenvalues != pytest.approx(before)
    assert app.workspace.state.origin.path.read_text() == TEXT
    app.keys("Ctrl+Z")
    assert cells(app)["a"][1] == "1" and app.result.model.eigenvalues == pytest.approx(before)


def test_escape_drops_the_typing_and_a_click_elsewhere_keeps_it(app, page):
    app.click(page.table, cell(page.table, 0, 2))
    type_on(app, "9")
    app.keys("Esc")
    app.keys("F2")
    assert page.table.box.text() == "3"
    type_on(app, "7")
    app.click(page.table, cell(page.table, 2, 0))
    assert cells(app)["a"][0] == "7" and page.table.box is None and app.selected_rows() == [2]


def test_an_input_method_starts_the_typing(app, page):
    app.click(page.table, cell(page.table, 0, 0))
    (event := QInputMethodEvent()).setCommitString("서울")
    QApplication.sendEvent(page.table, event)
    type_on(app, "\n")
    assert cells(app)["name"][0] == "서울"


def test_a_word_among_numbers_is_refused_unless_the_column_becomes_text(app, page):
    app.click(page.table, cell(page.table, 0, 2))
    type_on(app, "3o\n")
    assert "“3o” is not a number" in app.alert and cells(app)["a"][0] == "3"
    app.press("Make a a column of text")
    assert cells(app)["a"][0] == "3o" and app.result.model.features == ("b",)
    app.click(page.table, cell(page.table, 0, 2))
    type_on(app, "30\n")
    assert app.result.model.features == ("a", "b")


def test_an_edit_lands_in_the_row_that_is_shown_when_the_table_is_sorted_or_scaled(app, page):
    app.click(page.table.horizontalHeader(), QPoint(page.table.columnViewportPosition(2) + 20, 10))
    app.click(page.mode.buttons["scaled"])
    app.click(page.table, cell(page.table, 0, 3))
    type_on(app, "8\n")
    assert cells(app)["b"] == ["1.5", "8", "0.5", "4"] and page.mode.value == "raw"


@pytest.mark.parametrize("quick_cells", [0, edits.QUICK_CELLS])
def test_rows_come_and_go_and_an_exclusion_stays_with_its_row(app, page, monkeypatch, quick_cells):
    monkeypatch.setattr(edits, "QUICK_CELLS", quick_cells)
    app.click(page.table, cell(page.table, 3))
    app.keys("Ctrl+E")
    app.click(page.table, cell(page.table, 0))
    app.keys("Ctrl+Del")
    app.keys("Ctrl+Return")
    assert cells(app)["name"] == ["", "n2", "n3", "n4"] and app.result.rows.tolist() == [1, 2]
    app.press("Add a row")
    type_on(app, "n5\t")
    assert cells(app)["name"][-1] == "n5" and page.table.currentIndex().column() == 1
    for _ in range(3):
        app.keys("Ctrl+Z")
    assert cells(app)["name"] == ["n1", "n2", "n3", "n4"]


def test_columns_are_added_renamed_and_deleted(app, page):
    app.workspace.set_view("colour", colour_by=2)
    app.press("Add a column")
    type_on(app, "c\n")
    paste(app, "5\r\n3\r\n\r\n1\r\n")
    assert cells(app)["c"] == ["5", "3", "", "1"] and "c" in app.result.model.features
    header, at = (
        page.table.horizontalHeader().viewport(),
        QPoint(page.table.columnViewportPosition(2) + 20, 10),
    )
    QTest.mouseClick(header, LEFT, PLAIN, at)
    QTest.mouseDClick(header, LEFT, PLAIN, at)
    type_on(app, "b\n")
    assert "already a column called b" in app.alert
    app.keys("Shift+F2")
    type_on(app, "mass\n")
    assert app.result.model.features[0] == "mass"
    app.click(page.table, cell(page.table, 0, 1))
    app.keys("Ctrl+Shift+Del")
    assert list(cells(app)) == ["name", "mass", "b", "c"] and app.workspace.view.colour_by == "auto"


def test_pasting_grows_the_table_and_one_value_fills_a_selection(app, page):
    app.click(page.table, cell(page.table, 3, 3))
    paste(app, "7\t1,5\n8\t2,5\n")
    assert (cells(app)["b"][3:], cells(app)["x5"][3:]) == (["7", "8"], ["1.5", "2.5"])
    app.drag(page.table, [cell(page.table, 0, 2), cell(page.table, 1, 3)])
    paste(app, "9")
    assert cells(app)["a"][:3] == ["9", "9", "2"] and cells(app)["b"][:3] == ["9", "9", "0.5"]
    app.keys("Del")
    assert cells(app)["a"][:3] == ["", "", "2"]


def test_a_whole_table_pasted_into_an_empty_one_is_read_as_a_file_would_be(app):
    app.keys("Ctrl+N")
    paste(app, "Trial 4\n\n" + TEXT.replace(",", "\t"))
    assert list(cells(app)) == ["name", "kind", "a", "b"] and app.result is not None


def test_names_that_were_typed_survive_a_paste_and_a_command_finds_the_typing(app):
    app.keys("Ctrl+N")
    app.keys("Shift+F2")
    type_on(app, "mass\n")
    paste(app, "1\t2\n3\t5\n4\t1")
    type_on(app, "9")
    app.keys("Ctrl+I")
    assert cells(app)["mass"] == ["9", "3", "4", "", ""]


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_a_saved_table_reads_back_the_same(app, page, tmp_path, name):
    app.click(page.table, cell(page.table, 0, 0))
    type_on(app, "=1+1\t\t0.1234567890123\n")
    app.window.menus.tables.save_to(tmp_path / name)
    app.settle()
    assert {c.name: c.texts(slice(None)) for c in read_table(tmp_path / name).columns} == cells(app)


def test_correcting_a_typo_ends_its_notice_until_it_is_undone(app, write):
    app.open(write(TEXT.replace("0.5", "0.5o") + "n5,x,4,3\nn6,y,5,1\n"))
    page = app.go("data")
    app.click(page.table, cell(page.table, 2, 3))
    type_on(app, "0.5\n")
    said = " ".join(map(str, app.window.notices.notices))
    assert "stray" not in said and "1 cell was edited by hand" in said
    app.keys("Ctrl+Z")
    said = " ".join(map(str, app.window.notices.notices))
    assert "0.5o" in said and "by hand" not in said


def test_the_history_forgets_its_oldest_tables_to_stay_within_its_memory(app, write, monkeypatch):
    app.open(write("a,b,c\n" + "".join(f"{n % 7}.5,{n % 11},{n % 13}\n" for n in range(5000))))
    page, history = app.go("data"), app.workspace.history
    # A table takes 165,000 bytes, with its row ids and the selection.
    monkeypatch.setattr("gui.history.MOST_BYTES", 600_000)
    app.click(page.table, cell(page.table, 1, 1))
    first = weakref.ref(app.workspace.state.selection)
    for _ in range(6):
        app.keys("Ctrl+Del")
    assert len(app.result.table) == 4994 and history.count() == 3 and first() is None
    for _ in range(4):
        app.keys("Ctrl+Z")
    assert len(app.result.table) == 4997
    while history.canRedo():
        history.redo()
    assert len(app.workspace.state.table) == 4994


def test_pasting_and_copying_past_their_limits_are_refused(app, page, monkeypatch):
    monkeypatch.setattr("engine.io.editing.MOST_PASTED_CELLS", 3)
    monkeypatch.setattr("gui.widgets.sortable_table.MOST_COPIED_CELLS", 3)
    table = app.workspace.state.table
    app.click(page.table, cell(page.table, 1, 2))
    paste(app, "1\t2\n3\t4\n")
    assert "At most 3 cells can be pasted" in app.alert and app.workspace.state.table is table
    app.keys("Ctrl+A")
    app.keys("Ctrl+C")
    assert "At most 3 cells can be copied" in app.alert


@pytest.mark.parametrize("start", [None, 2])
def test_ctrl_shift_end_selects_to_the_last_row_of_data(app, page, start):
    if start:
        app.click(page.table, cell(page.table, start))
    app.keys("Ctrl+Shift+End", page.table)
    assert app.selected_rows() == list(range(start or 0, 4))
    assert (page.table.currentIndex().row(), page.table.currentIndex().column()) == (3, 3)


def test_rows_keep_their_labels_when_that_column_scrolls_away(app, write):
    rows = [
        ",".join([f"n{row}", *(str((row * column) % 7 + 0.5) for column in range(1, 40))]) for row in range(5)
    ]
    app.open(write("\n".join([",".join(["name", *(f"v{column}" for column in range(1, 40))]), *rows])))
    table = app.go("data").table
    for keys, heading in (("End", ["n1", "·", "2"]), ("Home", ["2"])):
        app.keys(keys, table)
        assert table.model().headerData(1, Qt.Orientation.Vertical).split() == heading
        assert table.viewport().x() >= table.verticalHeader().width()
        assert table.viewport().rect().contains(table.visualRect(table.currentIndex()).center())
