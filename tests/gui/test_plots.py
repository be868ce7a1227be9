"""Plots stay legible, and the window responsive."""

from dataclasses import replace
from threading import current_thread, main_thread

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from PySide6.QtGui import QPainter

from engine.present.charts.colouring import likeliest_colour
from engine.present.charts.labels import Box
from engine.present.charts.variables import HeatMap
from engine.present.pca.biplot import BiplotOptions, SupplementaryChoice, biplot
from engine.present.pca.marks import Marks
from engine.stats.pca.solver import Weights
from gui.export.figures import Figure
from gui.plots import cloud_view, lines, paint
from gui.plots.cloud_view import CloudView
from gui.plots.heat_map import HeatMapPlot
from tests.support import correlated, table_of


def test_a_late_component_is_never_worked_out_on_the_ui_thread(app, monkeypatch):
    threads, whole = [], Weights.whole
    monkeypatch.setattr(Weights, "whole", lambda self: threads.append(current_thread()) or whole(self))
    app.window.session.open_table(table_of(correlated(500, 400)))
    app.settle()
    for key in app.pca.tabs.buttons:
        app.pca.show_view(key)
        app.settle()
    app.click(app.pca.tabs.buttons["variables"])
    app.press("Correlations")
    assert_allclose(app.pca.view("variables").correlations.chart.values, np.corrcoef(app.result.values.T))
    assert not threads
    app.click(app.pca.tabs.buttons["overview"])
    app.choose(app.pca.controls.axes[1], "PC40")
    assert threads and main_thread() not in threads
    assert [column.heading for column in app.pca.weights.plot.chart.columns] == ["PC1", "PC40"]


def test_a_plot_shows_that_it_has_the_keyboard(app):
    app.open_sample("iris")
    plot = app.pca.weights.plot
    plain = app.picture_of(plot)
    app.click(plot)
    assert plot.hasFocus() and app.picture_of(plot) == plain
    app.keys("Tab")
    app.keys("Shift+Tab")
    assert plot.hasFocus() and app.picture_of(plot) != plain


def test_a_few_more_arrows_than_usual_are_all_labelled_unless_the_user_says(app):
    app.window.session.open_table(table_of(correlated(40, 7)))
    app.settle()
    assert app.pca.scores.chart.arrows.labelled == app.pca.controls.arrows.value() == 7
    app.workspace.set_view("arrows", arrows=6)
    app.settle()
    assert app.pca.scores.chart.arrows.labelled == 6


def test_many_small_groups_are_not_the_automatic_colour(app, tmp_path):
    frame = pd.DataFrame(correlated(200, 3), columns=list("abc"))
    frame["language"] = [f"L{row % 77}" for row in range(200)]
    frame.to_csv(tmp_path / "world.csv", index=False)
    app.open(tmp_path / "world.csv")
    assert likeliest_colour(app.result, app.workspace.state.recipe) is None


def test_a_small_figure_wraps_its_legend_and_moves_the_note_into_it(app):
    app.open_sample("iris")
    cloud = biplot(
        app.result,
        app.workspace.state.recipe,
        BiplotOptions((0, 1), Marks(), None, "weights", True, SupplementaryChoice()),
    )
    view = CloudView("Scores")
    view.setParent(app.window)
    view.show()
    view.show_chart(cloud)
    drawn = []
    view.overlays.append(lambda *_: drawn.append([entry[2] for entry in view.legend._keys.entries]))
    Figure(view, width=50, height=75).image()
    assert len(drawn[-1]) > 2
    assert " ".join(drawn[-1]) == f"{cloud.keys[0][1]} {cloud.arrows.caption}"
    assert cloud.arrows.caption not in [entry[2] for entry in view.legend._keys.entries]


def test_a_long_name_is_wrapped_whole_and_no_label_covers_an_arrow_head(app, monkeypatch):
    placed, place = [], paint.place_labels
    monkeypatch.setattr(
        paint, "place_labels", lambda *given, **more: placed.append(place(*given, **more)) or placed[-1]
    )
    names = ["Cation exchange capacity (cmol/kg)", *"bcdefg"]
    app.session.open_table(table_of(correlated(40, 7, rank=1), names))
    app.settle()
    plot = app.pca.scores
    boxes = dict(zip(plot.chart.arrows.names, placed[-1], strict=True))
    assert boxes[names[0]].height > 1.5 * boxes["b"].height
    heads = zip(*plot.frame.to_pixels(*0.98 * plot.chart.arrows.tips), strict=True)
    assert not any(box.meets(Box(*head, 0, 0)) for head in heads for box in boxes.values())


def test_an_arrows_label_steps_aside_for_a_point(app):
    app.open_sample("iris")
    cloud, view = app.pca.scores.chart, CloudView("Scores")
    view.resize(700, 500)
    view.show_chart(cloud)
    view.grab()
    first = view.arrow_labels[0]
    points = cloud.points.copy()
    points[:, 0] = view.frame.to_data(first.left + first.width / 2, first.top + first.height / 2)
    view.show_chart(replace(cloud, points=points), keep_view=True)
    view.grab()
    assert not view.arrow_labels[0].hides(np.array(view.frame.to_pixels(*points)))


def test_the_labels_of_two_close_arrows_do_not_change_sides_to_clear_the_points(app):
    app.open_sample("penguins")
    plot = app.pca.scores
    plot.grab()
    places = dict(zip(plot.chart.arrows.names, plot.arrow_labels, strict=True))
    assert places["body_mass_g"].top < places["flipper_length_mm"].top


def test_the_handle_of_the_penalty_covers_no_name(app):
    app.open_sample("wine")
    app.click((page := app.go("methods")).picker.buttons["lasso"])
    path = page.charts.cards[0].plot
    path.grab()
    assert path.names and min(name.top for name in path.names) >= paint.HANDLE


def test_a_small_heat_map_keeps_its_names_level_and_its_caption_whole(qapp, monkeypatch):
    names, caption = ["Arable", "Floodplain", "Forest"], "Rows: observed · Columns: predicted"
    plot, written, draw = HeatMapPlot(""), {}, QPainter.drawText

    def record(painter, *arguments):
        written[arguments[-1]] = painter.transform().isRotating()
        draw(painter, *arguments)

    monkeypatch.setattr(QPainter, "drawText", record)
    plot.resize(240, 175)
    plot.show_chart(HeatMap(names, names, 30 * np.eye(3, dtype=int), 30, caption, signed=False))
    plot.grab()
    assert {caption, "30", "Forest"} <= set(written) and not any(written.values())


def test_the_note_on_the_arrows_takes_the_corner_that_has_no_point(app, monkeypatch):
    app.open_sample("iris")
    cloud, view, places = app.pca.scores.chart, CloudView("Scores"), []
    monkeypatch.setattr(cloud_view, "draw_text", lambda painter, area, *rest: places.append(area))
    view.resize(700, 500)
    view.show_chart(cloud)
    view.grab()
    points = cloud.points.copy()
    points[:, 0] = view.frame.to_data(*places[0].center().toTuple())
    view.show_chart(replace(cloud, points=points), keep_view=True)
    view.grab()
    assert places[-1].right() < places[0].left()


def test_a_wide_figure_of_the_coefficient_path_has_its_names_whole(app, monkeypatch):
    app.open_sample("iris")
    app.click((page := app.go("methods")).picker.buttons["lasso"])
    names = []
    monkeypatch.setattr(lines, "draw_labels", lambda painter, frame, ends, taken: names.extend(ends))
    Figure(page.charts.cards[0].plot, width=160, height=120).image()
    assert "petal length (cm)" in [name for name, *_ in names]
