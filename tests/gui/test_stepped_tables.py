"""The window with steps that change the rows."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtTest import QTest

from engine.stats.pca.new_rows import place
from tests.engine.stats.prepare.test_table_steps import long, people
from tests.gui.driver import cell
from tests.support import steps


@pytest.fixture
def pivoted(app, write):
    countries = [f"c{n}" for n in range(12)]
    app.open(write(long(country=countries, indicator=["rent", "wage", "air"]).to_csv(index=False)))
    return app


def fitted_countries(app):
    return app.result.table.columns[0].texts(app.result.rows)


def test_a_long_table_opens_pivoted_and_its_notice_reverses_that(pivoted):
    app = pivoted
    assert app.result.model.features == ("rent", "wage", "air")
    app.workspace.select(np.arange(12) == 1)
    app.workspace.set_view("colour", colour_by=app.result.table.columns[2].id)
    app.press("Keep it long")
    assert app.result.values.shape == (36, 1) and app.workspace.state.table is app.workspace.state.source
    app.keys("Ctrl+Z")
    assert app.result.values.shape == (12, 3) and app.selected_rows() == [1]
    app.keys("Ctrl+Shift+Z")
    assert len(app.result.rows) == 36


def test_an_edit_of_the_source_flows_through_and_keeps_the_choices(pivoted):
    app = pivoted
    wage = app.result.table.columns[2].id
    app.workspace.set_view("colour", colour_by=wage)
    app.workspace.select(np.arange(12) < 8)
    app.press("Invert")
    app.press("Keep only these")
    page = app.go("data")
    assert len(page.table.grid) == 36
    app.click(page.table.viewport(), cell(page.table, 1, 2))
    assert app.selected_rows() == [0]
    app.keys("Ctrl+Del", page.table)
    assert len(app.workspace.state.source) == 35 and fitted_countries(app) == ["c8", "c9", "c10", "c11"]
    page.table.scrollToBottom()
    app.click(page.table.viewport(), cell(page.table, 34, 2))
    QTest.keyClick(page.table, "7")
    app.keys("Return")
    assert app.result.values[-1, app.result.model.features.index("air")] == 7
    app.press("Prepared")
    assert len(page.table.grid) == 12 and app.workspace.view.colour_by == wage
    assert app.workspace.state.table.by_id[wage].name == "wage"


def test_every_page_works_and_a_project_comes_back(pivoted, tmp_path):
    app = pivoted
    app.workspace.select(np.arange(12) == 3)
    app.keys("Ctrl+E")
    app.workspace.select(np.arange(12) == 5)
    for key in app.window.rail.buttons:
        app.go(key)
    assert len(app.go("methods").view.data.rows) == 11
    values = app.result.values
    app.window.project.save_to(tmp_path / "a.eigenlab")
    app.settle()
    app.open(tmp_path / "a.eigenlab")
    assert_allclose(app.result.values, values)
    assert app.selected_rows() == [5] and len(app.workspace.state.source) == 36


def test_a_group_saved_among_merged_rows_colours_them(pivoted):
    app = pivoted
    app.workspace.select(np.arange(12) < 4)
    app.press("Groups")
    app.press("Save selection")
    app.press("Overview")
    colouring = app.pca.scores.chart.colouring
    assert colouring.title == "saved groups" and colouring.classes.tolist() == [0] * 4 + [1] * 8


def test_new_rows_are_pivoted_too(pivoted, write):
    app = pivoted
    app.press("Place new rows…")
    app.pick_file(write(long().to_csv(index=False), "new.csv"))
    new = place(app.result, app.workspace.state.recipe, app.workspace.state.new_rows)
    assert_allclose(new.values, app.result.values[:7])


def test_a_filter_keeps_the_selection_and_one_that_fails_has_a_way_out(app, write):
    app.open(write(people().to_csv(index=False)))
    app.workspace.select(np.arange(60) < 4)
    app.workspace.set_recipe("filter", steps=steps('filter=startswith(name, "b")'))
    app.settle()
    assert len(app.result.table) == 30 and app.selected_rows() == [0, 1]
    app.workspace.set_recipe("filter", steps=steps("filter=gpd > 1"))
    app.settle()
    assert "nearest is gdp" in str(app.workspace.problem)
    app.press("Remove the step")
    assert len(app.result.table) == 60 and app.selected_rows() == [1, 3]
