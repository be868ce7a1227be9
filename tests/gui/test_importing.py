import pytest
import xlsxwriter
from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog

from engine.core.recipe import Role
from engine.io.options import ReadOptions
from engine.io.origin import Origin
from engine.io.reader import read_table
from gui.importing import actions
from gui.importing.join_dialog import start_join
from gui.widgets.column_list import set_role
from tests.gui.driver import cell
from tests.gui.test_editing import TEXT, cells, type_on

DETAILS = "sample;site;depth\nN3;bay;2,5\nn1;bay;1\nn2;sea;7\nn9;sea;3\n"


def dialog(app):
    return next(found for found in app.window.findChildren(QDialog) if found.isVisible())


def previewed(shown):
    return {column.name: column.texts(slice(None)) for column in shown.table.view.cells.source.table.columns}


def close(app, button):
    app.click(button)
    app.window.activateWindow()
    app.settle()


@pytest.fixture(autouse=True)
def quick_watcher(monkeypatch):
    monkeypatch.setattr(actions, "SETTLING_MS", 5)


def test_the_preview_follows_each_option_and_is_what_is_then_read(app, write):
    app.open(write("name\ta\tb\nn1\t1,500\t7\nn2\t2,250\t3\nn3\t4,125\t5\nn4\t3,000\t77\n"))
    app.keys("Ctrl+Shift+O")
    shown = dialog(app)
    assert shown.form.separator.currentText() == "Automatic (tab)" and previewed(shown)["a"][0] == "1.5"
    app.choose(shown.form.decimal, "point")
    app.type(shown.form.missing, "77, n4")
    expected = previewed(shown)
    assert (expected["a"][0], expected["b"][3], expected["name"][3]) == ("1500", "", "")
    assert cells(app)["a"][0] == "1.5"
    close(app, shown.read)
    assert cells(app) == expected
    app.keys("Ctrl+Z")
    assert cells(app)["a"][0] == "1.5"


def test_a_missing_code_for_one_column_leaves_the_others_alone(app, write):
    app.open(write("name,a,b\nn1,7,7\nn2,2,3\nn3,4,5\nn4,3,1\n"))
    app.keys("Ctrl+Shift+O")
    shown = dialog(app)
    app.choose(shown.form.missing_in, "b")
    app.type(shown.form.missing, "7")
    assert shown.form.missing_in.currentText() == "b (7)"
    app.choose(shown.form.missing_in, "Every column")
    assert shown.form.missing.text() == ""
    close(app, shown.read)
    assert (cells(app)["a"][0], cells(app)["b"][0]) == ("7", "")


def test_the_header_and_the_turning_can_be_chosen(app, write):
    app.open(write(TEXT))
    app.go("data")
    app.press("Import options…")
    shown = dialog(app)
    assert shown.lines.currentRow() == 0
    app.choose(shown.form.header, "None")
    assert shown.lines.currentRow() == -1
    assert previewed(shown)["Column 1"][0] == "name"
    shown.lines.setCurrentRow(1)
    shown.lines.activated.emit(shown.lines.currentIndex())
    app.settle()
    assert next(iter(previewed(shown))) == "n1" and shown.form.line.value() == 2
    app.choose(shown.form.header, "Automatic")
    app.click(shown.form.transpose, QPoint(6, 8))
    assert previewed(shown)["sample"] == ["a", "b"]


def test_a_file_that_is_refused_can_be_opened_with_options(app, write):
    app.open(write("name:a:b\n東京:1:2\n大阪:3:5\n京都:4:1\n".encode("cp932")))
    app.press("Import options…")
    shown = dialog(app)
    app.choose(shown.form.encoding, "UTF-8")
    assert "not valid UTF-8" in shown.table.problem.text() and not shown.read.isEnabled()
    app.choose(shown.form.encoding, "Japanese, Shift JIS")
    app.choose(shown.form.separator, "colon")
    close(app, shown.read)
    assert cells(app)["name"] == ["東京", "大阪", "京都"]


def test_a_workbook_offers_its_sheets(app, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        for name in ("Spring", "Autumn"):
            sheet = book.add_worksheet(name)
            for row, values in enumerate([[name, "y"], [1, 2], [3, 5], [4, 1]]):
                sheet.write_row(row, 0, values)
    app.open(tmp_path / "book.xlsx")
    app.press("Choose a sheet…")
    shown = dialog(app)
    assert shown.form.sheet.isVisible() and not shown.form.encoding.isVisible()
    app.choose(shown.form.sheet, "Autumn")
    close(app, shown.read)
    assert list(cells(app)) == ["Autumn", "y"]


def test_the_clipboard_opens_as_a_table_whose_guesses_can_be_changed(app):
    QGuiApplication.clipboard().setText("")
    app.press("Paste a table")
    assert "holds no table" in app.alert
    QGuiApplication.clipboard().setText("1\t2\r\n3\t5\r\n4\t1\r\n7\t7\r\n")
    app.keys("Ctrl+V")
    assert app.window.current == "pca" and len(app.result.rows) == 4
    app.press("Use it as the header")
    assert list(cells(app)) == ["1", "2"]


def test_a_join_lists_what_did_not_match_and_outlives_a_reload(app, write):
    app.open(write(TEXT))
    start_join(app.window, app.session, write(DETAILS, "details.csv"))
    app.settle()
    shown = dialog(app)
    assert shown.verdict.text() == "3 of 4 rows are matched"
    assert shown.unmatched.toPlainText() == "Only in the table (1):\nn4\n\nOnly in the details (1):\nn9"
    app.choose(shown.details_key, "site")
    assert "more than one row" in shown.table.problem.text() and not shown.join.isEnabled()
    app.choose(shown.details_key, "sample")
    close(app, shown.join)
    assert cells(app)["site"] == ["bay", "sea", "bay", ""] and app.result.model.features == ("a", "b")
    write(DETAILS.replace("n9", "n4"), "details.csv")
    app.keys("Ctrl+R")
    assert cells(app)["depth"] == ["1", "7", "2.5", "3"]


def test_a_changed_file_is_offered_and_the_choices_follow_their_rows_and_columns(app, write, qtbot):
    app.open(path := write(TEXT))
    page = app.go("data")
    app.click(page.table, cell(page.table, 1))
    app.keys("Ctrl+E")
    app.workspace.set_view("colour", colour_by=2)
    set_role(app.workspace, [app.workspace.state.table.by_id[3]], Role.IGNORED)
    app.settle()
    # As editors save: another file takes its place.
    new = "c,name,b,a,kind\n1,n0,1,1,x\n5,n1,1.5,3,x\n2,n2,2,1,y\n8,n3,0.5,2,x\n3,n4,4,6,y\n"
    write(new, "draft").replace(path)
    qtbot.waitUntil(lambda: app.alert == "table.csv has changed on disk.")
    assert "c" not in cells(app)
    app.press("Reload it")
    state = app.workspace.state
    assert app.result.model.features == ("c", "b") and app.result.rows.tolist() == [0, 1, 3, 4]
    assert state.table.by_id[app.workspace.view.colour_by].name == "kind"
    write(TEXT)
    qtbot.waitUntil(lambda: "has changed" in app.alert)


def test_reading_again_asks_before_it_replaces_edits(app, write):
    app.open(write(TEXT))
    page = app.go("data")
    app.click(page.table, cell(page.table, 0, 2))
    type_on(app, "40\n")
    app.keys("Ctrl+R")
    assert "you have edited" in app.alert and cells(app)["a"][0] == "40"
    app.press("Read it again anyway")
    assert cells(app)["a"][0] == "3"
    app.keys("Ctrl+Z")
    assert cells(app)["a"][0] == "40"


def test_a_table_saved_over_its_file_reloads_as_it_was_saved(app, write):
    path = write("gene,p1,p2,p3\ng1,1,2,4\ng2,5,3,1\n")
    app.session.open_origin(Origin(path, ReadOptions(transpose=True)))
    app.settle()
    turned = cells(app)
    app.window.menus.tables.save_to(path)
    app.settle()
    app.keys("Ctrl+R")
    assert path.read_text().startswith("sample,g1,g2") and cells(app) == turned
    assert "changed on disk" not in app.alert


def test_saving_over_the_source_keeps_its_missing_codes_and_a_copy_of_all_else(app, write):
    rows = "a,b,c\n1,2,<0.5\n2,77,4\n3,5,NA\n4,1,8\n5,9,2\n6,3,3\n"
    path = write(original := f"Survey of 2024\n{rows}Source: the laboratory\n")
    app.session.open_origin(Origin(path, ReadOptions(missing_codes=("77",))))
    app.settle()
    before = cells(app)
    for _ in range(2):
        app.window.menus.tables.save_to(path)
        app.settle()
    [copy] = path.parent.glob("*original*")
    assert path.read_text() == rows and copy.read_text() == original and copy.name in app.alert
    app.keys("Ctrl+R")
    assert cells(app) == before


def test_saving_a_projects_table_over_its_workbook_keeps_the_other_sheets(app, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        for sheet in (book.add_worksheet(), book.add_worksheet()):
            for place, row in enumerate([["a", "b"], [1, 2], [3, 7], [4, 5]]):
                sheet.write_row(place, 0, row)
    original = path.read_bytes()
    app.session.open_table(read_table(path))
    app.window.menus.tables.save_to(path)
    app.settle()
    assert (tmp_path / "book original.xlsx").read_bytes() == original != path.read_bytes()
