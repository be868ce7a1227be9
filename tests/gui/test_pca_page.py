import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPoint, Qt

from tests.benchmarks.tools import signal_and_noise
from tests.gui.driver import cell, loop_round, pixel

SHIFT, CTRL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
SETOSA = list(range(50))


@pytest.fixture
def iris(app):
    app.open_sample("iris")
    return app.pca


def lasso(app, rows, modifier=Qt.KeyboardModifier.NoModifier):
    app.drag(app.pca.scores, loop_round(app.pca.scores, app.pca.scores.flat[:, rows]), modifier)


def test_a_table_opens_into_a_pca_coloured_by_the_likeliest_group(app):
    app.open_sample("penguins")
    plot = app.pca.scores
    assert plot.isVisible()
    assert [name for _, name, _ in plot.legend.entries] == ["Adelie", "Chinstrap", "Gentoo"]
    assert plot.chart.axis_titles == ["PC1 (68.8%)", "PC2 (19.3%)"]
    assert plot.frame.x_scale == pytest.approx(plot.frame.y_scale)
    assert app.window.header.summary.text() == "342 of 344 rows · 4 variables · z-score (n-1)"


def test_a_lasso_selects_the_same_rows_in_the_table(app, iris):
    lasso(app, SETOSA)
    assert app.selected_rows() == iris.table.cells.rows.tolist() == SETOSA
    assert iris.selection.count.text() == "50 rows selected"


def test_shift_adds_and_control_takes_away(app, iris):
    lasso(app, SETOSA)
    lasso(app, slice(50, None), SHIFT)
    assert len(app.selected_rows()) == 150
    lasso(app, SETOSA, CTRL)
    assert app.selected_rows() == list(range(50, 150))


def test_a_rectangle_a_click_and_the_legend_select(app, iris):
    plot = iris.scores
    app.click(plot.tools.buttons["rectangle"])
    app.drag(plot, [pixel(plot, -3, 2.8), pixel(plot, -2, 0), pixel(plot, -1.2, -2.8)])
    assert app.selected_rows() == SETOSA
    app.click(plot, pixel(plot, *plot.flat[:, 60]))
    assert app.selected_rows() == [60]
    app.click(plot, (plot.legend.entries[2][2].center() + plot.legend_origin + plot.origin).toPoint())
    assert app.selected_rows() == list(range(100, 150))
    app.keys("Esc", plot)
    assert app.selected_rows() == []


def test_rows_clicked_in_the_table_light_up_in_the_plot(app, iris):
    before = iris.scores.grab().toImage()
    app.click(iris.table, cell(iris.table, 0))
    app.click(iris.table, cell(iris.table, 2), SHIFT)
    assert app.selected_rows() == [0, 1, 2]
    assert iris.scores.grab().toImage() != before


def test_selection_skips_rows_that_were_left_out(app):
    app.open_sample("penguins")
    plot = app.pca.scores
    lone = int(plot.flat[0].argmax())
    app.hover(plot, pixel(plot, *plot.flat[:, lone]))
    assert plot.hovered_point == lone
    app.click(plot, pixel(plot, *plot.flat[:, lone]))
    assert app.selected_rows() == [lone + 1]  # the fourth row has no scores
    assert ("species", "Gentoo") in plot.describe_row(lone + 1)


def test_excluding_refits_and_undo_brings_everything_back(app, iris):
    first = app.result.model.eigenvalues
    lasso(app, SETOSA)
    app.press("Exclude and refit")
    assert iris.scores.chart.rows.tolist() == list(range(50, 150))
    app.keys("Ctrl+Z")
    assert_allclose(app.result.model.eigenvalues, first)
    assert app.selected_rows() == SETOSA
    app.keys("Ctrl+Y")
    app.press("Bring them back")
    assert len(iris.scores.chart) == 150


def test_the_cut_and_the_spin_box_always_agree(app, iris):
    scree, spin = iris.scree, iris.controls.components
    app.drag(scree, [pixel(scree, x, 0.5) for x in (2.5, 3.4, 4.4, 9)])
    assert scree.chart.reference.x == spin.value() == app.result.model.kept == 4
    app.keys("Down", spin)
    assert scree.chart.reference.x == spin.value() == 3
    app.keys("Ctrl+Z", scree)
    app.keys("Ctrl+Z", scree)  # the whole drag is one step
    assert scree.chart.reference.x == spin.value() == app.result.model.kept == 2


def test_axes_arrows_and_weights_follow_the_chosen_components(app, iris):
    app.choose(iris.controls.axes[0], "PC4")
    cloud, model = iris.scores.chart, app.result.model
    assert_allclose(cloud.points.T, app.result.scores([3, 1]))
    assert [column.heading for column in iris.weights.plot.chart.columns] == ["PC4", "PC2"]
    stretch = (
        cloud.arrows.tips.T / model.weights[[model.features.index(n) for n in cloud.arrows.names]][:, [3, 1]]
    )
    assert_allclose(stretch, stretch[0, 0])


def test_every_choice_can_be_undone(app, iris):
    controls, first = iris.controls, app.workspace.state
    app.choose(controls.scaling, "Min-max")
    app.choose(controls.colour, "petal width (cm)")
    assert iris.scores.chart.colouring.limits == ("0.1", "2.5")
    app.click(controls.more.toggle)
    app.choose(controls.divisor, "n")
    app.click(controls.dimensions.buttons[3])
    assert iris.scores.is_3d
    app.click(controls.variables.list, QPoint(12, 10))
    assert app.window.header.summary.text() == "150 rows · 3 variables · min-max (n)"
    for _ in range(5):
        app.keys("Ctrl+Z")
    assert app.workspace.state is first
    assert (controls.scaling.currentText(), iris.scores.chart.colouring.title) == ("Z-score", "species")


def test_with_no_variable_the_page_says_so_and_recovers(app, iris):
    app.click(iris.controls.variables.none)
    assert "tick at least one" in iris.scores.message
    app.type(iris.controls.variables.search, "petal w")
    app.click(iris.controls.variables.all)
    assert iris.scores.chart.axis_titles == ["PC1 (100.0%)", ""]


def test_dragging_turns_a_3d_plot(app, iris):
    app.click(iris.controls.dimensions.buttons[3])
    before = iris.scores.flat
    app.drag(iris.scores, [QPoint(200, 200), QPoint(260, 210)])
    assert not np.allclose(iris.scores.flat, before)
    assert app.selected_rows() == []


def test_a_large_cloud_is_a_density_that_turns_into_markers_and_selects_exactly(app, write):
    values, groups = signal_and_noise(30_000, 3)
    app.open(
        write(
            "a,b,c,kind\n"
            + "".join(f"{a},{b},{c},g{g}\n" for (a, b, c), g in zip(values, groups, strict=True))
        )
    )
    plot = app.pca.scores
    assert plot.points.as_density
    app.click(plot.tools.buttons["rectangle"])
    corners = [pixel(plot, -1, 1), pixel(plot, 1, -0.5)]
    app.drag(plot, corners)
    x, y = plot.frame.to_pixels(*plot.flat) + np.array([plot.origin.toTuple()]).T
    inside = (x >= corners[0].x()) & (x <= corners[1].x()) & (y >= corners[0].y()) & (y <= corners[1].y())
    assert app.selected_rows() == np.flatnonzero(inside).tolist()
    app.wheel(plot, pixel(plot, 0, 0), 14)
    assert not plot.points.as_density
    app.keys("Home", plot)
    assert plot.points.as_density
