import gc
import weakref

import msgspec
import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.core.recipe import Recipe
from engine.teach.matrices.animation import scene_of
from engine.teach.steps.explanations import STEPS
from engine.teach.steps.scratch import Gaussian, points_of
from gui.state import State
from gui.workspace import fitted
from tests.gui.driver import cell, pixel
from tests.support import FIVE_BY_THREE, correlated, table_of


@pytest.fixture
def page(app):
    app.open_sample("five-by-three")
    return app.go("steps")


def click_number(app, page, table, row, column):
    view = page.view.tables.visible[table]
    app.click(view, cell(view, row, column))


def subspace_of(app, page, **settings):
    page.restore(page.Settings(**settings))
    app.settle()
    return page.view


def enter(app, box, text):
    app.type(box, text)
    app.keys("Return", box)


def test_next_and_back_walk_through_every_step(app, page):
    view, seen = page.view, ["data"]
    while view.next.isEnabled():
        app.click(view.next)
        seen.append(page.settings.step)
        assert view.explanation.title.text() == str(STEPS[seen[-1]].title)
        assert view.code.code.toPlainText() and "=" in view.explanation.formula.text
    assert seen == [step for step in STEPS if step != "transform"]
    app.keys("Alt+Left")
    assert page.settings.step == "keep"


def test_a_clicker_moves_on_even_after_a_number_was_clicked(app, page):
    table = page.view.tables.visible["data"]
    app.keys("PgDown", table)
    assert page.settings.step == "centre"
    app.keys("PgUp", table)
    assert page.settings.step == "data"


def test_the_cloud_slides_to_the_origin_and_the_slider_moves_it_by_hand(app, page, qtbot, monkeypatch):
    monkeypatch.setattr("gui.pages.steps.cloud.STEP_TIME", 60)
    view = page.view
    with qtbot.waitSignal(view.plot.animation.finished):
        QTest.mouseClick(view.next, Qt.MouseButton.LeftButton)
    np.testing.assert_allclose(view.plot.chart.points.mean(axis=1), 0, atol=1e-12)
    app.keys("Right", view.slider)
    assert (view.plot.position, page.settings.step) == (1.05, "scale")


def test_clicking_a_number_shows_its_arithmetic_and_marks_its_sources(app, page):
    view = page.view
    app.click(view.steps.buttons["scale"])
    click_number(app, page, "scaled", 1, 2)
    assert view.arithmetic.formula.text == "z = (2.4 − 2.042) / 1.0112 = 0.358 / 1.0112 = 0.354"
    assert page.settings.cell == ("scaled", 1, 2)
    table = view.tables.visible["centred"]
    assert [(i, j) for i in range(5) for j in range(3) if table.appearance(table.cells.index(i, j))[2]] == [
        (1, 2)
    ]
    app.keys("Down", view.tables.visible["scaled"])
    assert view.arithmetic.title.text() == "Z-score of x3 in row C"
    click_number(app, page, "centred", 0, 0)
    assert page.settings.step == "centre"
    app.click(view.arithmetic.copy)
    assert QApplication.clipboard().text() == "d = 0.2 − 0.458 = −0.258"


def test_the_walk_follows_the_recipe(app, page):
    view = subspace_of(app, page, step="eigen")
    app.choose(view.scaling, "Centre only")
    assert view.arithmetic.formula.text.endswith("= 2.1585")
    app.choose(view.scaling, "SNV")
    assert view.steps.buttons["transform"].isVisible()
    app.choose(view.scaling, "Z-score")
    view = subspace_of(app, page, step="reconstruct", cell=("rebuilt", 0, 2))
    enter(app, view.kept, "3")
    assert view.arithmetic.formula.text.endswith("= 3.56") and app.result.model.kept == 3


def test_with_more_variables_the_picture_can_be_chosen_and_made_exact(app):
    app.open_sample("iris")
    view = app.go("steps").view
    assert "2 of 4" in view.caption.description.text()
    app.choose(view.picker.axes[1], app.result.model.features[1])
    app.click(view.picker.dimensions.buttons[3])
    assert view.plot.is_3d and view.plot.chart.axis_titles[1] == app.result.model.features[1]
    app.click(view.caption.only)
    assert "exact" in view.caption.description.text() and len(app.result.model.features) == 3


def test_the_walk_follows_the_variables_of_the_picture_until_another_is_picked(app):
    app.open_sample("penguins")
    page, titles = app.go("steps"), []
    for step in ("scale", "covariance", "reconstruct"):
        app.click(page.view.steps.buttons[step])
        titles.append(page.view.arithmetic.title.text())
    assert all("flipper_length_mm" in title for title in titles) and "body_mass_g" in titles[1]
    click_number(app, page, "rebuilt", 0, 1)
    for step in ("covariance", "scale"):
        app.click(page.view.steps.buttons[step])
    assert page.view.arithmetic.title.text() == "Z-score of bill_depth_mm in row 1"


def test_a_large_table_has_every_eigenvector_found_behind_the_window(app, page):
    app.workspace.adopt(fitted(State.fresh(table_of(correlated(450, 400)), Recipe())))
    app.settle()
    view = page.view
    assert view.plot.chart is not None and not app.result.model.eigenvectors.is_whole
    QTest.mouseClick(view.steps.buttons["eigen"], Qt.MouseButton.LeftButton)
    assert view.waiting.isVisible() and not view.tables.isVisible() and not view.arithmetic.formula.text
    app.settle()
    assert view.tables.visible["weights"].isVisible() and view.arithmetic.title.text() == "Eigenvalue of PC1"


def test_the_number_that_is_worked_out_is_scrolled_into_sight(app):
    app.open_sample("digits")
    view = subspace_of(app, app.go("steps"), step="covariance", cell=("covariance", 40, 50))
    table = view.tables.visible["covariance"]
    assert table.viewport().rect().contains(cell(table, 40, 50))


def test_dragging_the_line_finds_pc1(app, page):
    app.press("Find it yourself")
    view = page.view
    app.drag(view.plot, [pixel(view.plot, 1, 0), pixel(view.plot, 0.5, 1), pixel(view.plot, 0, 1.5)])
    assert page.settings.angle == pytest.approx(90, abs=1) and "50.0%" in view.verdict.text()
    app.click(view.curves, pixel(view.curves, 130, 1))
    for _ in range(5):
        app.keys("Right", view.plot)
    assert view.verdict.text().startswith("Found it: PC1′ lies at 135.0°")


def test_arrows_follow_points_that_are_dragged_added_and_deleted(app, page):
    table, points = app.workspace.state.table, (("x", (-2.0, 0.0, 2.0, 0.0)), ("y", (0.0, 1.0, 0.0, -1.0)))
    plot = subspace_of(app, page, mode="scratch", scratch=points).plot

    def arrows_are_right():
        return np.allclose(plot.subspace.covariance, np.cov(points_of(page.scratch.state.table)))

    start = pixel(plot, 2, 0)
    QTest.mousePress(plot.viewport(), Qt.MouseButton.LeftButton, pos=start)
    for rise in (40, 120):
        app.hover(plot, start - QPoint(0, rise))
        assert plot.subspace.covariance[0, 1] > 0 and arrows_are_right()
    QTest.mouseRelease(plot.viewport(), Qt.MouseButton.LeftButton, pos=start - QPoint(0, 120))
    app.click(plot, pixel(plot, -1, 0.7))
    assert len(plot.chart) == 5 and arrows_are_right()
    app.click(plot, pixel(plot, 0, -1), Qt.KeyboardModifier.ControlModifier)
    assert len(plot.chart) == 4 and arrows_are_right()
    assert page.work == page.settings.scratch
    for _ in range(3):
        app.keys("Ctrl+Z")
    assert not page.work
    assert page.settings.scratch == points and app.workspace.state.table is table


def test_a_gaussian_cloud_is_generated_and_a_false_covariance_refused(app, page):
    app.press("Scratch copy")
    form = page.view.gaussian
    enter(app, form.mean[0], "10")
    app.click(form.generate)
    before = page.scratch.state.table
    assert len(before) == 200 and points_of(before)[0].mean() == pytest.approx(10, abs=0.3)
    QApplication.clipboard().setText("[[1,2],[2,1]]")
    form.covariance.paste()
    app.click(form.generate)
    assert "eigenvalue −1" in form.message.text() and page.scratch.state.table is before
    app.press("Walk through")
    app.click(page.on_scratch)
    assert page.view.tables.visible["data"].cells.rowCount() == 200


def test_one_click_sends_the_covariance_and_the_rows_to_the_matrix_page(app, page):
    app.click(page.send_covariance)
    settings = app.window.page("matrix").settings
    assert app.window.current == "matrix" and np.size(settings.figure) == 15
    np.testing.assert_allclose(scene_of(settings).matrix, np.corrcoef(FIVE_BY_THREE.T), atol=1e-4)


def test_settings_survive_a_file_and_nonsense_takes_defaults(app, page):
    subspace_of(app, page, mode="scratch", step="rotate", variables=(3, 1), dimensions=2, angle=30.0)
    kept = msgspec.json.decode(msgspec.json.encode(page.settings), type=page.Settings)
    for mode in ("walk", "find", "scratch"):
        odd = {"step": "?", "cell": ("data", -1, 99), "variables": (99, 99), "dimensions": 7, "angle": np.inf}
        subspace_of(app, page, mode=mode, scratch=(("x", (1.0,)),), gaussian=Gaussian((), ((1.0,),)), **odd)
        assert (page.settings.step, page.settings.gaussian) == ("data", Gaussian())
    page.restore(kept)
    app.settle()
    assert page.settings == kept


@pytest.mark.parametrize(
    "text", ["a\n1.5\n2.5\n4.1\n", "a,b\n1.5,3\n2.5,5\n", "a,b,c\n1.5,3,1e9\n2.5,5,3e9\n4.5,9,-1e9\n"]
)
def test_awkward_tables_go_through_every_view(app, page, tmp_path, text):
    (tmp_path / "t.csv").write_text(text)
    app.open(tmp_path / "t.csv")
    app.go("steps")
    for step in ("eigen", "keep", "reconstruct"):
        view = subspace_of(app, page, step=step)
        app.keys("End", view.slider)
        assert "=" in view.arithmetic.formula.text
    refusal = "" if "," in text else "A picture needs at least two variables."
    assert view.plot.message == subspace_of(app, page, mode="find").plot.message == refusal
    assert subspace_of(app, page, mode="scratch").plot.subspace.eigenvalues[0] > 0


def test_a_refused_scaling_is_explained_and_can_be_taken_back(app, page):
    app.open_sample("digits")
    view = app.go("steps").view
    app.choose(view.scaling, "Robust")
    assert "interquartile range" in view.plot.message and not view.next.isEnabled()
    app.choose(view.scaling, "Z-score")
    assert view.next.isEnabled() and view.plot.chart is not None


def test_the_data_that_the_script_reads_can_be_saved(app, tmp_path):
    app.open_sample("iris")
    view = app.go("steps").view
    app.click(view.code.save)
    app.pick_file(tmp_path / "X.csv")
    np.testing.assert_array_equal(
        np.loadtxt(tmp_path / "X.csv", delimiter=",", skiprows=1), app.result.values
    )


def test_hidden_views_let_go_of_a_table_that_has_been_replaced(app):
    app.open_sample("iris")
    page, values = app.go("steps"), weakref.ref(app.result.model.scaler)
    for mode in ("walk", "find", "scratch"):
        subspace_of(app, page, mode=mode)
    scaling = app.go("prepare")
    for mode in ("distributions", "conventions"):
        scaling.restore(scaling.Settings(mode, pasted="2.918 0.914"))
        app.settle()
    app.open_sample("wine")
    gc.collect()
    assert values() is None


def test_another_table_brings_a_fresh_scratch_copy_and_form(app, page):
    view = subspace_of(app, page, mode="scratch", gaussian=Gaussian(count=50))
    app.session.open_sample("wine")
    app.settle()
    assert view.gaussian.count.value() == 200 and view.title.text() == "178 points"


def test_undo_takes_back_choices_and_leaves_the_tab_alone(app, page):
    app.press("Find it yourself")
    app.press("Show me")
    assert page.settings.angle != 0
    app.keys("Ctrl+Z")
    assert (page.settings.mode, page.settings.angle, page.view.plot.angle) == ("find", 0, 0)

    app.press("Scratch copy")
    form = page.view.gaussian
    app.click(form.generate)
    before = page.settings
    app.keys("Up", form.seed)
    assert page.settings.gaussian != before.gaussian and page.settings.scratch != before.scratch
    app.keys("Ctrl+Z", page.view.plot)
    assert page.settings == before
