import subprocess
import sys
from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace

import msgspec
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QScrollArea,
    QSlider,
)

from engine.core.recipe import FeatureSelection
from engine.core.reshaping import with_rows
from engine.present.charts.lines import LineChart, Scale, Series
from engine.stats.methods.analysis import run_method
from engine.stats.methods.registry import all_methods
from gui.export.figures import Figure
from gui.plots import heat_map
from gui.plots.canvas import Canvas
from gui.plots.lines import LinePlot
from tests.engine.stats.methods.cases import PLANTED, planted, shown
from tests.gui.driver import LEFT, cell, loop_round, pixel
from tests.support import ROOT


@pytest.fixture
def page(app):
    app.open_sample("iris")
    return app.go("methods")


@pytest.fixture
def open_frame(app, tmp_path):
    def show(x, y):
        frame = pd.DataFrame(x, columns=[f"x{index + 1}" for index in range(x.shape[1])]).assign(y=y)
        frame.to_csv(tmp_path / "table.csv", index=False)
        app.open(tmp_path / "table.csv")
        return app.go("methods")

    return show


def settings(app):
    method = app.workspace.state.recipe.method
    values = {each.name: each.of(method.values) for one in all_methods().values() for each in one.parameters}
    return SimpleNamespace(name=method.name, target=method.target, **values)


def preset(app, **fields):
    method = app.workspace.state.recipe.method
    chosen = {key: fields.pop(key) for key in ("name", "target") if key in fields}
    app.workspace.set_recipe("test", method=replace(method.with_values(fields), **chosen))
    app.settle()


def enter(app, page, key, text):
    widget = page.controls.fields[key].widget
    app.type(widget, text)
    app.keys("Return", widget)


def notices(app):
    return " | ".join(map(str, app.window.notices.notices))


def test_every_method_shows_the_engines_numbers_and_draws_as_a_figure(app, page):
    preset(app, rounds=5)
    for name, method in all_methods().items():
        app.click(page.picker.buttons[name])
        state, view = app.workspace.state, page.view
        expected = shown(state.table, state.recipe)
        if expected.embedding:
            assert_allclose(page.scores.chart.points, expected.embedding.scores.T[:2], atol=1e-9)
            assert page.scores.chart.colouring.title == "species"
        assert page.statistics.cards[1].value.text() == str(expected.statistics[1].value)
        assert app.window.header.summary.text().startswith(str(method.title))
        assert [card.heading.text() for card in page.charts.cards] == [str(c.title) for c in view.charts]
        for plot in filter(Canvas.isVisible, page.findChildren(Canvas)):
            assert not plot.message and plot.accessibleName() and str(method.title) in plot.subject
            image = Figure(plot).image(40)
            assert len(set(bytes(image.constBits()))) > 20
        for kind in (QAbstractButton, QComboBox, QAbstractSpinBox, QSlider):
            named = [w for w in page.controls.findChildren(kind) if w.isVisible()]
            named = [w for w in named if not isinstance(w.parent(), QLineEdit)]
            assert all(w.accessibleName() and w.toolTip() for w in named)
        assert not page.controls.findChild(QScrollArea).verticalScrollBar().isVisible()
        assert page.minimumSizeHint().width() <= 940 and page.minimumSizeHint().height() <= 600
    app.go("pca")
    assert app.window.header.summary.text().startswith("150 rows")


def test_the_width_slider_updates_while_it_is_held_and_is_one_undo_step(app, page):
    slider, pictures = page.controls.fields["width"].widget.slider, [page.scores.chart.points]
    grip = slider.rect().center()
    QTest.mousePress(slider, LEFT, pos=grip)
    for step in (8, 16, 24):
        QTest.mouseMove(slider, grip + QPoint(step, 0))
        app.settle()
        assert not np.allclose(page.scores.chart.points, pictures[-1])
        assert np.corrcoef(page.scores.chart.points[0], pictures[-1][0])[0, 1] > 0.9
        pictures.append(page.scores.chart.points)
    QTest.mouseRelease(slider, LEFT, pos=grip + QPoint(24, 0))
    app.keys("Ctrl+Z")
    assert settings(app).width == 1 and slider.value() == 0
    assert_allclose(page.scores.chart.points, pictures[0])


def test_quick_changes_end_on_the_last_one(app, page):
    for _ in range(12):
        QTest.keyClick(page.controls.fields["width"].widget.slider, Qt.Key.Key_Right)
    app.settle()
    assert page.view.parameters["gamma"] == pytest.approx(1 / (4 * 8))


def test_a_sigmoid_kernel_says_what_it_dropped_and_gamma_can_be_typed(app, page):
    app.choose(page.controls.fields["kernel"].widget, "Sigmoid")
    assert "non-positive eigenvalues dropped" in notices(app)
    app.click(page.controls.more.toggle)
    for typed, gamma in [("0,2", 0.2), ("much", 0.2), ("nan", 0.2)]:
        enter(app, page, "gamma", typed)
        assert page.view.parameters["gamma"] == gamma
        assert page.controls.fields["gamma"].widget.text() == "0.2"
    app.type(page.controls.fields["gamma"].widget, "")
    app.keys("Delete")
    assert settings(app).gamma is None


def test_more_dimensions_bring_axes_and_3d_which_are_saved_and_restored(app, page):
    assert not page.controls.dimensions.isVisible()
    spectrum = page.charts.cards[0].plot
    app.click(spectrum, pixel(spectrum, 4, 1))
    app.choose(page.controls.axes[0], "KPC4")
    app.click(page.controls.dimensions.buttons[3])
    assert_allclose(page.scores.chart.points, page.view.embedding.scores.T[[3, 1, 0]])
    saved = msgspec.json.encode(page.settings)
    for odd in [(), (7,), (-3, -3, 99, 1, 2), (1, 1)]:
        page.restore(page.Settings(odd, "nonsense", "nothing"))
        app.settle()
        assert len(set(page.scores.chart.axis_titles)) == len(page.scores.chart.points) >= 2
    page.restore(msgspec.json.decode(saved, type=page.Settings))
    app.settle()
    assert [title[:4] for title in page.scores.chart.axis_titles] == ["KPC4", "KPC2", "KPC1"]


def test_a_zoom_outlasts_a_look_at_the_tables(app, page):
    whole = page.scores.frame.top
    app.wheel(page.scores, page.scores.rect().center(), 8)
    app.click(page.views.buttons["tables"])
    app.click(page.views.buttons["plots"])
    assert page.scores.frame.top < 0.7 * whole


def test_a_lasso_selects_in_the_tables_and_on_the_pca_page_and_can_be_excluded(app, page):
    app.drag(page.scores, loop_round(page.scores, page.scores.chart.points[:, :50]))
    assert app.selected_rows() == list(range(50))
    app.click(page.selection.copy)
    assert len(QApplication.clipboard().text().splitlines()) == 51
    app.click(page.views.buttons["tables"])
    table = page.tables.table
    assert [name for name, _ in table.shown.columns] == ["Row", "species", "KPC1", "KPC2"]
    assert len(table.shown) == 50
    app.click(table, cell(table, 3))
    assert app.selected_rows() == [3]
    app.click(page.selection.exclude)
    assert len(page.scores.chart) == 149
    app.click(page.tables.sheets.buttons["variance"])
    assert_allclose(table.shown.columns[1][1], page.view.numbers["eigenvalues"])


def test_pls_da_on_noise_gives_one_verdict_beside_its_picture(app, open_frame):
    random = np.random.default_rng(0)
    page = open_frame(random.normal(size=(20, 500)), random.permutation(list("ab" * 10)))
    app.click(page.picker.buttons["pls"])
    assert page.scores.chart is not None
    assert page.statistics.cards[0].remark.text() == "No better than chance"
    assert page.statistics.cards[0].aside.text().startswith("accuracy ")
    assert page.statistics.verdict.text().startswith("No better than chance. ")
    assert page.statistics.verdict.text().endswith("the rows are independent.")
    assert "Held-out balanced accuracy" in page.scores.subject


def test_the_table_of_confusion_counts_rows_in_whole_numbers(app, page, monkeypatch):
    app.click(page.picker.buttons["pls"])
    written = []
    monkeypatch.setattr(heat_map, "draw_text", lambda painter, area, text, *rest: written.append(text))
    page.charts.cards[1].plot.grab()
    assert {str(count) for count in page.view.charts[1].values.flat} <= set(written)


def test_a_missing_target_and_a_small_group_are_explained_and_mended(app, open_frame):
    page = open_frame(*planted(30, 12))
    app.click(page.picker.buttons["pls"])
    assert "Choose a target" in page.scores.message and page.view is None
    app.choose(page.controls.target, "y")
    assert "y is the target" in notices(app) and page.charts.cards[1].plot.chart.points.shape == (2, 30)
    listed = page.controls.variables.list.model()
    assert [listed.index(line).data(Qt.ItemDataRole.CheckStateRole) for line in (11, 12)] == [
        Qt.CheckState.Checked,
        None,
    ]
    open_frame(planted(23, 12)[0], list("ab" * 10 + "ccc"))
    app.click(page.picker.buttons["lasso"])
    assert "only 3 rows" in page.scores.message and not page.statistics.isVisible()
    app.press("Use 3 folds")
    assert len(page.view.score.by_fold) == 3


def test_the_number_of_pls_components_is_dragged_and_given_back(app, page):
    app.click(page.picker.buttons["pls"])
    curve, automatic = page.charts.cards[0].plot, page.view.parameters["components"]
    middle = (curve.frame.top + curve.frame.bottom) / 2
    app.drag(curve, [pixel(curve, count, middle) for count in (3, 1, 0)])
    assert page.view.parameters["components"] == 1
    app.keys("Right", curve)
    assert page.controls.fields["pls_components"].widget.value() == 2
    app.press("Choose automatically")
    assert settings(app).pls_components is None and page.view.parameters["components"] == automatic


def test_the_penalty_is_dragged_and_one_click_runs_the_pca_on_what_is_left(app, open_frame):
    page = open_frame(*planted())
    app.choose(page.controls.target, "y")
    app.click(page.picker.buttons["lasso"])
    path, steps = page.charts.cards[0].plot, app.workspace.history.count()
    app.drag(path, [pixel(path, power, 0) for power in (-2, -1, 0, 5)])
    assert page.view.selected == [] and not page.controls.to_pca.isEnabled()
    assert "No variable is selected" in page.charts.cards[2].plot.message
    assert app.workspace.history.count() == steps + 1
    app.click(path, pixel(path, np.log10(0.6), 0))
    assert page.view.selected == PLANTED and settings(app).penalty == pytest.approx(0.6, rel=0.05)
    picture, score = page.scores.chart.points, page.view.score.value
    app.click(page.controls.to_pca)
    assert app.window.current == "pca" and list(app.result.model.features) == PLANTED
    assert_allclose(app.pca.scores.chart.points, picture, atol=1e-9)
    app.go("methods")
    assert "27 unselected variables are used here" in notices(app) and page.view.score.value == score
    app.keys("Ctrl+Z")
    assert len(app.result.model.features) == 31


def test_a_selection_is_owned_up_to_and_the_ticks_are_the_variables_in_use(app, open_frame, tmp_path):
    page = open_frame(planted(24, 40)[0], list("ab" * 12))
    app.click(page.picker.buttons["lasso"])
    app.click(page.picker.buttons["correlation"])
    app.click(page.controls.to_pca)
    assert "Selecting for y biases this result" in notices(app)
    assert "It was made for y" in app.window.exports.caption(app.pca.scores)
    recipe = app.workspace.state.recipe
    assert (
        msgspec.convert(msgspec.to_builtins(recipe.selections[0]), FeatureSelection) == recipe.selections[0]
    )

    app.go("methods")
    listed = page.controls.variables.list

    def ticked():
        lines = (listed.model().index(line) for line in range(40))
        return tuple(
            i.data() for i in lines if i.data(Qt.ItemDataRole.CheckStateRole) == Qt.CheckState.Checked
        )

    for name, count in [("kernel-pca", 10), ("pls", 40)]:
        app.click(page.picker.buttons[name])
        assert ticked() == page.view.data.features and len(ticked()) == count
    page.controls.variables.highlight(app.workspace.state.table.by_id[recipe.selections[0].left_out[0]])
    app.keys("Space", listed)
    assert ticked() == page.view.data.features and len(ticked()) == 39
    app.go("pca")
    app.press("Restore 29 variables")
    assert len(app.result.model.features) == 39 and "biases" not in " ".join(notices(app))


@pytest.mark.parametrize("width", [220, 300, 900])
@pytest.mark.parametrize(
    ("kind", "low", "high"), [("log", 9e-4, 0.12), ("log", 2e-5, 0.02), ("count", 1, 2000)]
)
def test_the_labels_of_an_axis_stand_apart_at_any_width(qtbot, width, kind, low, high):
    qtbot.addWidget(plot := LinePlot(""))
    line = Series(np.array([high, low]), np.array([0, 1.0]), "a", 0)
    plot.show_chart(LineChart(Scale("x", kind), Scale("y"), [line], name_ends=kind == "log"))
    plot.resize(width, 200)
    plot.show()
    picture = plot.grab()
    with QPainter(picture) as painter:
        painter.setFont(plot.x_axis.style["tickFont"])
        boxes = [
            (box, painter.fontMetrics().horizontalAdvance(text))
            for box, _, text in plot.x_axis.generateDrawSpecs(painter)[2]
        ]
    gaps = [b.center().x() - a.center().x() - (one + other) / 2 for (a, one), (b, other) in pairwise(boxes)]
    assert gaps and min(gaps) > 10


def test_the_auto_encoder_moves_as_it_trains_and_stops_where_it_is(app, page, qtbot):
    preset(app, rounds=2000)
    QTest.mouseClick(page.picker.buttons["autoencoder"], LEFT)
    qtbot.waitUntil(lambda: page.controls.stop.isEnabled() and page.scores.chart is not None, timeout=30_000)
    early, loss = page.scores.chart, page.charts.cards[0].plot
    rounds = len(loss.chart.series[0].x)
    qtbot.waitUntil(lambda: len(loss.chart.series[0].x) > rounds, timeout=30_000)
    assert not np.allclose(early.points, page.scores.chart.points)
    app.click(page.controls.stop)
    assert rounds < settings(app).rounds == len(loss.chart.series[0].x) < 2000
    state = app.workspace.state
    assert_allclose(page.scores.chart.points.T, run_method(state.table, state.recipe).embedding.scores)


def test_the_genetic_search_is_shown_live_and_can_be_stopped(app, open_frame, qtbot):
    random = np.random.default_rng(0)
    page = open_frame(random.normal(size=(80, 400)), random.normal(size=80))
    preset(app, target=401, population=500, generations=1000, size_penalty=0, folds=2)
    QTest.mouseClick(page.picker.buttons["genetic"], LEFT)
    qtbot.waitUntil(lambda: page.controls.stop.isEnabled() and page.statistics.isVisible(), timeout=30_000)
    assert page.statistics.cards[0].value.text() == "…"
    assert [str(line.name) for line in page.charts.cards[0].plot.chart.series] == ["Best", "Mean"]
    app.click(page.controls.stop)
    assert page.view.parameters["generations"] == settings(app).generations < 1000


def test_a_comparison_can_be_cancelled_and_continued_and_its_plots_are_linked(app, page, qtbot):
    preset(app, rounds=100, controls=2)
    QTest.mouseClick(page.picker.buttons["compare"], LEFT)
    qtbot.waitUntil(lambda: page.gallery is not None, timeout=30_000)
    app.session.runner.cancel()
    app.settle()
    assert page.view is None and page.statistics.cards[0].remark.text() == "The scores are provisional"
    app.click(page.controls.resume)
    assert len(page.charts.cards[0].plot.entries) == 9 and not page.controls.resume.isVisible()
    tile = page.gallery.tiles["pca"]
    app.drag(tile, loop_round(tile, tile.chart.points[:, :50], margin=2))
    assert app.selected_rows() == list(range(50))
    app.click(page.controls.held_out, QPoint(8, 8))
    assert {len(tile.chart) for tile in page.gallery.tiles.values()} == {30}
    app.click(page.views.buttons["tables"])
    assert page.tables.table.shown.name == "comparison"


def test_a_hidden_page_computes_nothing_until_it_is_shown(app, page):
    preset(app, rounds=2000)
    QTest.mouseClick(page.picker.buttons["autoencoder"], LEFT)
    QTest.mouseClick(app.window.rail.buttons["pca"], LEFT)
    assert not any(job.key is page.run for job in app.session.runner.jobs)
    preset(app, rounds=2)
    assert page.view is None
    app.go("methods")
    assert page.view.parameters["rounds"] == 2


def test_it_follows_a_table_that_loses_rows_and_its_target(app, page):
    app.click(page.picker.buttons["pls"])
    app.click(page.views.buttons["tables"])
    table = app.workspace.state.table
    app.workspace.replace_table("edit", with_rows(table, np.arange(0, 150, 2)))
    app.settle()
    assert len(page.scores.chart) == len(page.tables.table.shown) == 75
    app.workspace.replace_table("edit", replace(table, columns=table.columns[:4]))
    app.settle()
    assert "Choose a target" in page.scores.message


@pytest.mark.parametrize("name", ["pls", "compare"])
def test_its_tables_script_and_report_are_handed_over(app, page, name):
    from gui.export.report import draw

    preset(app, rounds=2)
    app.click(page.picker.buttons[name])
    bundle = page.export_bundle()
    sheets = bundle.tables(bundle.names)[0]
    assert len(sheets[0]) == 150 and len(sheets) == {"pls": 4, "compare": 2}[name]
    assert not bundle.has_script if name == "compare" else "PLSRegression" in bundle.script().code
    pictures = bundle.report(lambda done: None).pictures
    assert len(pictures) == {"pls": 5, "compare": 9}[name]
    assert all(draw(picture).height() > 150 for picture in pictures[:5])


def test_the_page_itself_loads_neither_scikit_learn_nor_scipy():
    code = "import sys, gui.pages.methods; sys.exit(bool({'sklearn', 'scipy'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0
