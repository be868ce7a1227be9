import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication

from tests.gui.driver import cell

TEXT = "name,kind,a,b\nn10,x,3,1.5\nn2,y,1,\nn1,x,2,0.5\nn3,y,6,4\nn4,x,8,5\n"


@pytest.fixture
def page(app, write):
    app.open(write(TEXT))
    return app.go("data")


def shown(page, column):
    model = page.table.cells
    return [model.data(model.index(row, column)) for row in range(len(model.rows))]


def click_header(app, table, column):
    app.click(table.horizontalHeader(), QPoint(table.columnViewportPosition(column) + 20, 10))


def test_a_header_sorts_up_then_down_then_not_at_all_with_missing_cells_last(app, page):
    for expected in (
        ["0.5", "1.5", "4", "5", ""],
        ["5", "4", "1.5", "0.5", ""],
        ["1.5", "", "0.5", "4", "5"],
    ):
        click_header(app, page.table, 3)
        assert shown(page, 3) == expected
    click_header(app, page.table, 0)
    assert shown(page, 0) == ["n1", "n2", "n3", "n4", "n10"]
    app.click(page.table, cell(page.table, 0))
    assert app.selected_rows() == [2]


def test_raw_scaled_and_scores(app, page):
    app.click(page.mode.buttons["scaled"])
    assert shown(page, 2) == ["−0.6355", "", "−0.9986", "0.4539", "1.1802"]
    app.click(page.mode.buttons["scores"])
    assert page.table.grid.titles == ["name", "kind", "PC1", "PC2"]
    assert shown(page, 2)[3] == f"{app.result.scores()[2, 0]:.4f}"


def test_missing_and_filled_cells_are_marked(app, page):
    hole = page.table.cells.index(1, 3)
    assert page.table.cells.cell(hole) == ("", "missing")
    app.press("Fill them")
    text, mark = page.table.cells.cell(hole)
    assert mark == "filled"
    assert float(text.replace("−", "-")) == pytest.approx(app.result.values[1, 1], rel=1e-3)


def test_find_steps_through_the_matches(app, page):
    app.type(page.search, "X")
    assert (page.matches.text(), app.selected_rows()) == ("3 matches", [0])
    app.keys("Return", page.search)
    assert app.selected_rows() == [2]
    app.type(page.search, "0.5")
    assert (page.table.currentIndex().row(), page.table.currentIndex().column()) == (2, 3)


def test_copy_gives_the_chosen_cells_or_the_whole_table(app, page):
    app.click(page.selection.copy)
    assert QGuiApplication.clipboard().text() == TEXT.replace(",", "\t")
    app.click(page.table, cell(page.table, 2, 2))
    app.click(page.table, cell(page.table, 3, 3), Qt.KeyboardModifier.ShiftModifier)
    app.keys("Ctrl+C", page.table)
    assert QGuiApplication.clipboard().text() == "2\t0.5\n6\t4\n"


def test_a_column_shows_its_statistics_and_changes_its_role(app, page):
    app.click(page.columns.list, cell(page.columns.list, 3))
    assert [value.text() for _, value in page.inspector.statistics[:3]] == ["4", "1", "2.75"]
    assert page.inspector.histogram.chart.distribution.counts.sum() == 4
    app.choose(page.inspector.role, "Label")
    assert (app.result.model.features, len(app.result.rows)) == (("a",), 5)


def test_twenty_thousand_columns_can_be_searched_and_changed_in_bulk(app, write):
    names = [f"gene{index}" for index in range(20_000)]
    rows = np.random.default_rng(0).normal(size=(4, len(names))).round(3).astype(str)
    app.open(write("\n".join(",".join(row) for row in [names, *rows])))
    columns = app.go("data").columns
    app.type(columns.search, "gene19")
    app.click(columns.none)
    assert app.result.model.features == tuple(name for name in names if "gene19" not in name)


def test_a_blank_comment_is_not_marked_as_a_blank_group_is(app, write):
    app.open(write("a,b,kind,comment\n1,2,x,\n3,5,,wet\n4,4,y,\n6,1,x,\n2,7,y,\n"))
    cells = app.go("data").table.cells
    assert (cells.cell(cells.index(1, 2)), cells.cell(cells.index(0, 3))) == (("", "missing"), ("", ""))


def test_deleting_a_row_keeps_the_sort_and_inserting_one_ends_it(app, page):
    click_header(app, page.table, 2)
    app.click(page.table, cell(page.table, 1))
    app.keys("Ctrl+Del", page.table)
    assert shown(page, 2) == ["1", "3", "6", "8"]
    app.keys("Ctrl+Return", page.table)
    assert shown(page, 2) == ["", "3", "1", "6", "8"]


def test_the_list_of_columns_opens_below_a_long_run_of_ignored_ones(app, write):
    rows = [
        [f"g{n}" for n in range(90)],
        *([0] * 50 + [row * n + 0.5 for n in range(1, 41)] for row in range(4)),
    ]
    app.open(write("\n".join(",".join(map(str, row)) for row in rows)))
    assert app.go("data").columns.list.indexAt(QPoint(30, 8)).row() == 50


def test_a_narrow_column_never_cuts_off_a_minus_sign(app, write):
    app.open(write("a,b\n100000000.5,1.5\n-100000000.5,4.5\n2.5,2.5\n"))
    table = app.go("data").table
    table.setCurrentIndex(table.model().index(2, 1))
    for width in range(50, 120):
        table.setColumnWidth(0, width)
        areas = (table.visualRect(table.model().index(row, 0)) for row in (0, 1))
        positive, negative = (table.viewport().grab(area).toImage() for area in areas)
        assert positive != negative, width
