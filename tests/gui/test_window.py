import threading

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QFileDialog,
    QLabel,
    QLineEdit,
)

import gui.workspace
from engine.io.formats import FORMATS
from engine.io.samples import FOLDER
from gui.pages import PAGES
from tests.engine.io import toy_format
from tests.gui.driver import LEFT, PLAIN
from tests.support import ROOT

WINE = FOLDER / "wine.csv"


@pytest.fixture
def endless_fit(monkeypatch):
    """Makes refits with min-max go on until they are cancelled."""
    real, started, ended = gui.workspace.analyse, threading.Event(), threading.Event()

    def analyse(table, recipe, progress, stages):
        if recipe.scaling != "minmax":
            return real(table, recipe, progress, stages)
        try:
            while not ended.wait(0.002):
                started.set()
                progress(0.5)
        finally:
            ended.set()
        return real(table, recipe, progress, stages)

    monkeypatch.setattr(gui.workspace, "analyse", analyse)
    return started, ended


def test_a_file_opens_from_the_dialog_and_again_from_the_recent_list(app):
    app.click(app.window.page("home").open)
    dialog = app.window.findChild(QFileDialog)
    name = dialog.findChild(QLineEdit, "fileNameEdit")
    name.setText(str(WINE))
    app.keys("Return", name)
    assert app.window.current == "pca"
    app.keys("Ctrl+W")
    assert not app.workspace.is_open
    app.press("wine.csv")
    assert len(app.pca.scores.chart) == 178


def test_a_new_format_is_offered_by_the_file_dialog(app, monkeypatch, tmp_path):
    monkeypatch.setitem(FORMATS, "toy", toy_format.FORMAT)
    app.keys("Ctrl+O")
    assert "*.toy" in app.window.findChild(QFileDialog).nameFilters()[0]
    app.pick_file(toy_format.write(tmp_path / "a.toy"))
    assert app.result.model.features == ("2019", "mass")


@pytest.mark.parametrize("name", ["wine.csv", "a.toy"])
def test_a_dropped_file_opens(app, monkeypatch, tmp_path, name):
    monkeypatch.setitem(FORMATS, "toy", toy_format.FORMAT)
    files = QMimeData()
    files.setUrls([QUrl.fromLocalFile(WINE if name == "wine.csv" else toy_format.write(tmp_path / name))])
    where, copy = QPointF(400, 300), Qt.DropAction.CopyAction
    QApplication.sendEvent(app.window, QDragEnterEvent(where, copy, files, LEFT, PLAIN))
    QApplication.sendEvent(app.window, QDropEvent(where, copy, files, LEFT, PLAIN))
    app.settle()
    assert app.workspace.state.table.name == name


@pytest.mark.parametrize(
    ("content", "cause"), [("", "empty"), ("a,b\nx,y\nz,w\n", "No column holds numbers")]
)
def test_a_failed_open_leaves_the_work_as_it_was(app, write, content, cause):
    app.open(WINE)
    app.choose(app.pca.controls.scaling, "Centre only")
    state, result = app.workspace.state, app.result
    app.open(write(content))
    assert cause in app.alert
    assert (app.workspace.state, app.result) == (state, result)
    assert app.workspace.history.canUndo()


def test_a_table_with_no_pca_can_still_be_looked_at(app, write):
    app.open(write("a,b\nx,y\nz,w\n"))
    app.press("Show the table anyway")
    assert (app.window.current, len(app.data.table.cells.rows), app.alert) == ("data", 2, "")
    assert "No column holds numbers" in app.go("pca").scores.message


def test_long_work_shows_progress_and_cancelling_it_restores_the_choice(app, qtbot, endless_fit):
    app.open(WINE)
    app.workspace.set_recipe("scaling", scaling="minmax")
    activity = app.window.header.activity
    qtbot.waitUntil(lambda: activity.isVisible() and activity.bar.value() == 50)
    app.click(activity.cancel)
    assert endless_fit[1].wait(10)
    assert app.pca.controls.scaling.currentText() == "Z-score"
    assert not activity.isVisible()


def test_closing_in_mid_work_stops_it(app, endless_fit):
    app.open(WINE)
    app.workspace.set_recipe("scaling", scaling="minmax")
    assert endless_fit[0].wait(10)
    app.window.close()
    app.press("Don't save")
    assert endless_fit[1].is_set()


def test_only_the_newest_answer_is_delivered(app):
    answers, release = [], threading.Event()
    app.session.runner.submit("job", lambda progress: release.wait(10) and "old", answers.append)
    app.session.runner.submit("job", lambda progress: release.set() or "new", answers.append)
    app.settle()
    assert answers == ["new"]


def test_a_hidden_page_waits_until_it_is_shown(app):
    app.open(WINE)
    cloud = app.pca.scores.chart
    app.go("data")
    app.workspace.set_recipe("scaling", scaling="center")
    app.settle()
    assert app.pca.scores.chart is cloud
    assert app.go("pca").scores.chart.axis_titles[0] == "PC1 (99.8%)"


def test_the_theme_switch_reaches_the_plots(app):
    app.open(WINE)
    app.keys("Ctrl+Shift+D")
    assert app.pca.scree.grab().toImage().pixelColor(3, 3).lightness() < 60


def test_names_that_look_like_markup_stay_text(app, write):
    app.open(write("<b>x</b>,<i>y,<h1>kind\n1,2.5,<u>a\n2,1,<u>a\n4,5,b\n3,3,b\n"))
    app.go("data")
    labels = [label for label in app.window.findChildren(QLabel) if "<" in label.text()]
    assert labels
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in labels)


@pytest.mark.parametrize("key", PAGES)
def test_every_page_fits_a_small_screen_and_names_its_controls(app, key):
    app.open(WINE)
    page = app.go(key)
    assert app.window.size().toTuple() == (1366, 768)
    kinds = (QAbstractButton, QComboBox, QAbstractSpinBox, QLineEdit)
    controls = [control for kind in kinds for control in page.findChildren(kind) if control.isVisible()]
    own = [c for c in controls if not isinstance(c.parent(), kinds) and type(c) is not QAbstractButton]
    assert own
    assert [control for control in own if not (control.accessibleName() and control.toolTip())] == []


def test_enter_presses_the_button_that_has_the_focus(app):
    app.keys("Return", app.window.page("home").samples["iris"])
    assert len(app.result.rows) == 150


def test_new_window_starts_another_and_two_fit_side_by_side(app, monkeypatch):
    started = []
    monkeypatch.setattr(
        "gui.menus.QProcess.startDetached", lambda *command: (started.append(command) or True, 1)
    )
    app.open_sample("wine")
    app.keys("Ctrl+Shift+N")
    assert [words[0] for _, words in started] == [str(ROOT / "main.py")]
    app.window.resize(720, 800)
    app.settle()
    assert app.window.width() == 720 and app.pca.width() >= app.pca.minimumSizeHint().width()
