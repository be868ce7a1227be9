"""Limits, answers in words, dates and correlation matrices, in the window."""

import numpy as np
import pandas as pd
import pytest

from engine.core.reshaping import without_columns
from engine.io import editing
from gui.pages.pca.views import VIEWS
from tests.engine.stats.pca.test_from_matrix import FORMS, R
from tests.engine.stats.prepare.test_cells_in_words import AGREE, csv_of
from tests.gui.driver import cell
from tests.gui.test_prepare_page import add, control, enter


def open_text(app, tmp_path, text):
    (path := tmp_path / "table.csv").write_text(text, "utf-8")
    app.open(path)


def test_a_limit_is_halved_until_the_notice_reverses_it_and_nd_waits_for_a_yes(app, tmp_path):
    open_text(app, tmp_path, csv_of(Pb=["<1", *range(2, 11)], Cd=[4, "ND", 1, 5, 9, 2, 6, 5, 3, 5]))
    assert len(app.result.rows) == 9
    app.press("Yes")
    assert app.result.values[:2, 2:].tolist() == [[0.5, 4], [2, 0.5]]
    app.press("Treat them as missing")
    assert app.result.rows[0] == 1


def test_a_matrix_opens_on_its_correlation_circle_and_every_page_copes(app, tmp_path):
    open_text(app, tmp_path, FORMS["a paper's"])
    assert app.result.model.eigenvalues == pytest.approx(np.linalg.eigvalsh(R)[::-1])
    assert app.pca.view("variables").circle.isVisible() and app.pca.view("variables").circle.chart is not None
    for view in VIEWS:
        app.pca.show_view(view)
        app.settle()
    assert app.pca.scores.chart is None
    for page in ("data", "prepare", "steps", "methods", "pca"):
        app.go(page)
    app.press("Treat it as rows of data")
    assert app.result.placed and "M" in app.result.model.features


def test_dates_colour_as_a_scale(app, tmp_path):
    open_text(app, tmp_path, csv_of(when=list(pd.date_range("2020-12-20", periods=30).strftime("%d/%m/%Y"))))
    app.choose(app.pca.controls.colour, "when")
    assert app.pca.scores.chart.colouring.limits == ("20/12/2020", "18/01/2021")


def test_the_data_page_shows_and_takes_limits_and_steps_follow_their_columns(app, tmp_path):
    open_text(app, tmp_path, csv_of(Pb=["<1", 2, 3.5, 4, 5], a=AGREE, b=AGREE[::-1]))
    assert app.go("data").table.grid.cell(0, 2)[0] == "<1"
    table = app.workspace.state.source
    table = editing.with_cells(editing.renamed(table, table.columns[3], "desk"), np.array([1]), {3: ["<4"]})
    app.workspace.replace_table("edit", without_columns(table, {5}))
    app.settle()
    assert app.result.model.features[2:] == ("Pb", "desk") and app.result.values[1, 2:].tolist() == [2, 2]


def test_the_order_of_answers_is_changed_and_ones_own_words_are_scored(app, tmp_path):
    open_text(app, tmp_path, csv_of(a=AGREE, size=["L", "S", "M", "S", "L"]))
    view = app.go("prepare").preparation
    app.click(view.list, cell(view.list, 0))
    order = control(view, "answers")
    app.click(order.list, cell(order.list, 0))
    app.keys("Alt+Right", order.list)
    assert app.result.values[:, 2].tolist() == [2, 1, 3, 4, 5]
    app.click(order.reverse)
    assert app.result.values[:, 2].tolist() == [4, 5, 3, 2, 1]
    add(app, view, "score")
    view.editing.edit(view.editing.stage, {"columns": ["size"]}, None)
    app.settle()
    order = control(view, "answers")
    assert order.list.words == ["L", "M", "S"]
    app.click(order.reverse)
    assert app.result.values[:, 3].tolist() == [3, 1, 2, 1, 3]


def test_the_number_of_observations_is_typed_on_the_prepare_page(app, tmp_path):
    open_text(app, tmp_path, FORMS["ragged"])
    view = app.go("prepare").preparation
    app.click(view.list, cell(view.list, 0))
    enter(app, control(view, "observations"), "212")
    assert app.result.model.count == 212
