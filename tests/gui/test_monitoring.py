"""The Time view: from a file of hourly readings to the alarms of a month, with their causes."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint

from tests.designs import sensors
from tests.gui.driver import cell, pixel


def seconds(date):
    return pd.Timestamp(date).timestamp()


@pytest.fixture
def view(app, write):
    app.open(write(sensors().to_csv(index=False)))
    app.click(app.pca.tabs.buttons["time"])
    return app.pca.view("time")


def type_period(app, period, start, end):
    app.type(period.start, start)
    app.keys("Tab")
    app.type(period.end, end)
    app.keys("Return")


def test_fit_on_two_months_and_export_the_alarms_of_the_third_with_their_causes(app, view, tmp_path):
    type_period(app, view.reference, "2004-03", "2004-04")
    assert len(app.result.rows) == 61 * 6 and view.reference.end.text() == "2004-04-30"
    type_period(app, view.period, "01/05/2004", "31/05/2004")
    assert "in 186 rows" in view.summary.text() and "chance would give about 18" in view.summary.text()
    assert view.plots[2].frame.left == seconds("2004-05-01")

    shown = view.list.shown
    longest = int(shown.cells(1).argmax())
    assert shown.cell(longest, 3)[0] == "flow ↑"
    view.list.scrollTo(view.list.model().index(longest, 0))
    app.click(view.list, cell(view.list, longest))
    assert set(range(420, 432)) <= set(app.selected_rows())
    assert view.subject.text().startswith("2004-05-") and view.statistic.value == 1

    app.click(app.pca.tabs.buttons["overview"])
    marked = app.picture_of(app.pca.scores)
    app.workspace.select(np.arange(len(app.result.table)) == 600)
    assert app.picture_of(app.pca.scores) != marked
    app.click(app.pca.tabs.buttons["time"])

    app.click(view.export)
    app.pick_file(tmp_path / "may.csv")
    alarms = pd.read_csv(tmp_path / "may.csv")
    assert alarms["start"].str.startswith("2004-05").all() and len(alarms) == len(shown)
    assert alarms.loc[longest, ["cause_1", "direction_1"]].tolist() == ["flow", "high"]

    app.keys("Ctrl+Z", view.plots[0])
    app.keys("Ctrl+Z")
    app.keys("Ctrl+Z")
    assert app.workspace.view.alarm_period is None and app.workspace.state.recipe.reference
    app.keys("Ctrl+Z")
    assert app.workspace.state.recipe.reference is None


def test_a_dragged_reference_is_one_undo_step_and_the_plots_move_together(app, view):
    plot = view.plots[1]
    app.click(view.purpose.buttons["reference"])
    app.drag(plot, [pixel(plot, seconds(day), 3) for day in ("2004-03-10", "2004-03-20", "2004-04-10")])
    assert abs(len(app.result.rows) - 31 * 6) <= 3 and view.purpose.value == "select"
    app.wheel(plot, QPoint(300, 30), 3)
    assert len({(each.frame.left, each.frame.right) for each in view.plots}) == 1
    assert plot.frame.right - plot.frame.left < 70 * 86_400
    app.keys("Ctrl+Z", plot)
    assert len(app.result.rows) == len(app.result.table)

    app.click(view.purpose.buttons["reference"])
    app.keys("Return", plot)
    assert app.workspace.state.recipe.reference.start >= plot.frame.left > seconds("2004-03-02")


def test_a_wrong_date_is_refused_with_an_example(app, view):
    app.type(view.reference.start, "spring")
    app.keys("Return")
    assert "2004-03-01" in app.alert and app.workspace.state.recipe.reference is None


def test_new_files_continue_the_chart_and_an_empty_column_is_called_out(app, write):
    frame = sensors()
    app.open(write(frame[:366].to_csv(index=False)))
    app.click(app.pca.tabs.buttons["time"])
    view, june = app.pca.view("time"), frame[552:].copy()
    june.loc[june.index[10:], "level"] = np.nan
    for name, part in {"may.csv": frame[366:552], "june.csv": june}.items():
        app.click(app.pca.new_rows.choose)
        app.pick_file(write(part.to_csv(index=False), name))
    assert "level (94%) is mostly empty in june.csv" in app.alert
    plot = view.plots[2]
    assert plot.flat[0, -1] == seconds("2004-06-02 12:00") and "in 196 rows" in view.summary.text()
    app.click(plot, pixel(plot, *plot.flat[:, plot.flat[1].argmax()]))
    assert view.subject.text().startswith("2004-05-1") and app.selected_rows() == []


def test_without_times_the_chart_waits_to_be_asked_for(app):
    app.open_sample("iris")
    assert not app.pca.tabs.buttons["time"].isVisible()
    app.click(app.pca.tabs.buttons["outliers"])
    app.click(app.pca.view("outliers").in_order)
    plot = app.pca.view("time").plots[0]
    assert plot.chart.axis_titles == ["Row", "PC1"]
    app.drag(
        plot, [pixel(plot, 0.4, plot.frame.top), pixel(plot, 30, 0), pixel(plot, 50.5, plot.frame.bottom)]
    )
    assert app.selected_rows() == list(range(50))


def test_trajectories_and_a_component_against_a_column(app, view):
    app.click(app.pca.tabs.buttons["pairs"])
    pairs = app.pca.view("pairs")
    app.choose(pairs.axes[0], "date")
    assert pairs.plot.flat[0, 1] == seconds("2004-03-01 04:00") and pairs.plot.x_axis.units.dates
    app.click(app.pca.tabs.buttons["overview"])
    before = app.picture_of(app.pca.scores)
    app.press("Marks and limits")
    app.click(app.pca.controls.marks.joined, QPoint(8, 8))
    assert app.pca.scores.chart.following[:2].tolist() == [1, 2] and app.picture_of(app.pca.scores) != before
