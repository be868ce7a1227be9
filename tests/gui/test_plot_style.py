"""The first picture of a table, and styling it for a journal."""

import base64
import re

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QColorDialog

from engine.present.charts.lines import LineChart
from engine.present.charts.style import PlotStyle
from gui.export.figure_dialog import FigureDialog
from gui.plots import heat_map
from gui.plots.points import class_colour
from gui.plots.style_editor import StyleDialog
from tests.support import correlated

SAMPLES = [f"{dose}_{n}" for dose in ("high", "control", "low") for n in (1, 2, 3)]


def write(path, frame):
    frame.to_csv(path, index=False)
    return path


@pytest.fixture
def doses(app, tmp_path):
    frame = pd.DataFrame(correlated(9, 60).round(3), columns=[f"gene{n}" for n in range(60)])
    frame.insert(0, "sample", SAMPLES)
    frame.insert(1, "dose", [name[:-2] for name in SAMPLES])
    app.open(write(tmp_path / "doses.csv", frame))
    return app


def shown(app, kind):
    return next(dialog for dialog in app.window.findChildren(kind) if dialog.isVisible())


def enter(app, box, text):
    app.type(box, text)
    QTest.keyClick(box, Qt.Key.Key_Return)
    app.settle()


def legend(plot):
    return [name for _, name, _ in plot.legend.entries]


def colours(plot):
    return {name: class_colour(plot.chart, which) for which, name, _ in plot.legend.entries}


def magenta_pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    return np.count_nonzero(np.frombuffer(image.constBits(), np.uint32) == 0xFFFF00FF)


def right_click_in_legend(app, name):
    plot = app.pca.scores
    area = next(area for _, text, area in plot.legend.entries if text == name)
    at = (area.center() + plot.legend_origin + plot.origin).toPoint()
    QTest.mouseClick(plot.viewport(), Qt.MouseButton.RightButton, pos=at)
    app.settle()
    return shown(app, StyleDialog).editor


def test_counts_become_an_85_mm_figure_in_the_users_colours_and_order_which_the_project_keeps(app, tmp_path):
    random = np.random.default_rng(0)
    means = np.exp(random.normal(4, 1.5, (700, 1)) + np.repeat(random.normal(0, 0.5, (700, 3)), 3, axis=1))
    counts = pd.DataFrame(random.poisson(means * random.uniform(0.5, 2, 9)), columns=SAMPLES)
    counts.insert(0, "gene_id", [f"G{n:04}" for n in range(700)])
    app.open(write(tmp_path / "counts.csv", counts))
    app.press("Yes")  # The samples are in the columns.
    app.press("Yes")  # Normalise them as counts.
    plot = app.pca.scores
    app.picture_of(plot)
    assert legend(plot) == ["control", "low", "high"]
    assert sorted(text for text, _ in plot.point_labels.placed) == sorted(SAMPLES)

    editor = right_click_in_legend(app, "high")
    enter(app, editor.colour, "#ff00ff")
    app.choose(editor.shape, "Star")
    app.click(editor.up)
    app.click(editor.up)
    app.press("Close")
    app.keys("Ctrl+Shift+F")
    dialog = shown(app, FigureDialog)
    editor, before = dialog.editors[plot], dialog.picture.pixmap().toImage()
    enter(app, editor.opacity, "100")
    enter(app, editor.title, "<b>Dose</b> & time")
    enter(app, editor.axis_titles[0], "<i>Dose")
    enter(app, editor.limits[0]["low"], "-40")
    enter(app, editor.limits[0]["high"], "40")
    assert dialog.picture.pixmap().toImage() != before
    app.choose(dialog.usual, "Journal, one column")
    app.press("Save…")
    app.pick_file(tmp_path / "figure.png")
    image = QImage(str(tmp_path / "figure.png"))
    assert image.width() == round(85 / 25.4 * 300)
    assert magenta_pixels(image) > 300

    app.keys("Ctrl+S")
    app.pick_file(tmp_path / "study.eigenlab")
    app.open_sample("iris")
    assert app.workspace.view.style == PlotStyle()
    app.open(tmp_path / "study.eigenlab")
    plot = app.pca.scores
    assert legend(plot) == ["high", "control", "low"] and colours(plot)["high"] == "#ff00ff"
    assert (plot.chart.heading, plot.x_axis.label.toPlainText().strip()) == ("<b>Dose</b> & time", "<i>Dose")
    assert (plot.frame.left, plot.frame.right) == pytest.approx((-40, 40))

    app.keys("Ctrl+Shift+R")
    app.pick_file(tmp_path / "report.html")
    pictures = re.findall(r"base64,([^\"]+)", (tmp_path / "report.html").read_text("utf-8"))
    assert magenta_pixels(QImage.fromData(base64.b64decode(pictures[0]))) > 50


def test_each_change_of_style_is_one_undo_step(doses):
    editor, styles = right_click_in_legend(doses, "low"), [PlotStyle()]

    def pick():
        doses.click(editor.pick)
        (picker := shown(doses, QColorDialog)).setCurrentColor(QColor("teal"))
        picker.accept()
        doses.settle()

    for change in [
        lambda: doses.choose(editor.palettes, "Greys"),
        pick,
        lambda: doses.click(editor.down),
        lambda: enter(doses, editor.point_size, "14"),
    ]:
        change()
        styles.append(doses.workspace.view.style)
    assert colours(doses.pca.scores) == {"control": "#bdbdbd", "high": "#737373", "low": "#008080"}
    assert doses.pca.scores.chart.point_size == 14
    doses.press("Close")
    for style in styles[-2::-1]:
        doses.keys("Ctrl+Z", doses.pca.scores)
        assert doses.workspace.view.style == style
    assert legend(doses.pca.scores) == ["control", "low", "high"]


def test_a_bad_colour_or_limit_is_refused_with_the_reason(doses):
    doses.click(doses.pca.scores.styling)
    editor = shown(doses, StyleDialog).editor
    enter(doses, editor.limits[1]["high"], "1")
    style = doses.workspace.view.style
    for box, text, reason in [
        (editor.colour, "reddish", "Write a colour"),
        (editor.limits[0]["low"], "left", "is a number"),
        (editor.limits[1]["low"], "2", "must start below"),
    ]:
        enter(doses, box, text)
        assert reason in editor.problem.text() and doses.workspace.view.style == style


def test_a_click_opens_the_list_of_a_wide_table_and_a_second_chooses(doses):
    doses.press("Marks and limits")
    box = doses.pca.controls.marks.shape
    doses.click(box.lineEdit())
    popup = box.completer().popup()
    assert popup.isVisible() and popup.model().rowCount() == box.count() > 60
    doses.click(popup, popup.visualRect(popup.model().index(1, 0)).topLeft() + QPoint(5, 5))
    assert doses.pca.scores.chart.shapes.title == "dose"


def test_years_show_their_weights_as_curves_and_get_no_arrows(app, tmp_path):
    app.open(write(tmp_path / "years.csv", pd.DataFrame(correlated(30, 20), columns=range(1990, 2010))))
    chart = app.pca.weights.plot.chart
    assert isinstance(chart, LineChart) and chart.x.title == "Year"
    assert not app.pca.scores.chart.arrows.names


def test_the_heat_map_names_every_one_of_28_variables(app, tmp_path, monkeypatch):
    names = [f"measure {a}{b}" for a in "abcd" for b in "stuvwxy"]
    app.open(write(tmp_path / "wide.csv", pd.DataFrame(correlated(80, 28), columns=names)))
    enter(app, app.pca.controls.components, "10")
    app.press("Variables")
    written = set()
    monkeypatch.setattr(heat_map, "draw_name", lambda painter, area, name, *_: written.add(name))
    app.picture_of(app.pca.view("variables").drawing.plot)
    assert written >= set(names) and app.window.height() == 768


def test_the_groups_keep_their_colours_on_the_methods_page(doses):
    enter(doses, right_click_in_legend(doses, "low").colour, "navy")
    doses.press("Close")
    assert colours(doses.go("methods").scores)["low"] == "#000080"
