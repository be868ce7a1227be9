import json
import os
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QMessageBox

from engine.core.notices import InputError
from engine.core.text import Text, set_language
from engine.io.project.file import open_project
from gui import preferences
from gui.app import switch_language
from gui.project import recovery
from gui.widgets.matrix_editor import MatrixEditor
from tests.gui.driver import LEFT, App, cell, loop_round, new_window
from tests.support import SAMPLE_FILES

WINE, IRIS = SAMPLE_FILES / "wine.csv", SAMPLE_FILES / "iris.csv"


@pytest.fixture
def app(app):
    """Unlike that of the other tests, this window asks before it discards anything."""
    app.session.guard = app.window.project.guard_table
    return app


@pytest.fixture
def other(app, qtbot):
    """Opens a second window on the same preferences, as after a restart."""
    opened = []
    yield lambda: opened.append(new_window(qtbot)) or opened[-1]
    for window in opened:
        window.close()


def is_asking(app):
    return any(box.isVisible() for box in app.window.findChildren(QMessageBox))


def change_wine(app):
    app.open(WINE)
    app.choose(app.pca.controls.scaling, "Min-max")


def test_a_reopened_project_gives_the_same_numbers_and_the_same_picture(app, other, tmp_path, write):
    source = write(WINE.read_bytes(), "와인.csv")
    app.open(source)
    app.choose(app.pca.controls.scaling, "Min-max")
    app.workspace.select(np.arange(178) < 5)
    app.keys("Ctrl+E")
    app.workspace.set_view("axes", axes=(0, 2, 1), outline="hull")
    app.settle()
    app.drag(app.pca.scores, loop_round(app.pca.scores, app.pca.scores.chart.points[:, :20]))
    app.window.show_matrix("2 1; 1 -3")
    app.go("pca")
    app.keys("Ctrl+S")
    app.pick_file(tmp_path / "work")
    assert app.window.windowTitle().startswith("work.eigenlab") and not app.window.isWindowModified()
    assert str(tmp_path).encode() not in (tmp_path / "work.eigenlab").read_bytes()
    source.unlink()

    again = other()
    again.open(tmp_path / "work.eigenlab")
    assert_allclose(again.result.scores(), app.result.scores(), atol=1e-14)
    assert again.selected_rows() == app.selected_rows() != []
    assert again.window.current == "pca"
    assert again.picture_of(again.pca.scores) == app.picture_of(app.pca.scores)
    assert again.go("matrix").settings == app.go("matrix").settings
    assert not again.window.project.unsaved()


def test_every_page_comes_back_as_it_was_left(app, other, tmp_path):
    app.open(IRIS)
    steps = app.go("steps")
    steps.restore(replace(steps.settings, step="covariance"))
    left = {key: app.go(key).settings for key in ("matrix", "pca", "steps")}
    app.window.project.save_to(tmp_path / "a.eigenlab")
    app.settle()
    again = other()
    again.open(tmp_path / "a.eigenlab")
    assert again.window.current == "steps"
    # Pages that were not visited are saved again, too.
    again.window.project.save_to(tmp_path / "b.eigenlab")
    again.settle()
    assert open_project(tmp_path / "b.eigenlab").window == open_project(tmp_path / "a.eigenlab").window
    assert {key: again.go(key).settings for key in left} == left


def test_matrices_alone_make_a_project(app, other, tmp_path):
    app.go("matrix")
    app.window.show_matrix("0 1; -1 0")
    app.window.close()
    app.press("Save")
    app.pick_file(tmp_path / "turn.eigenlab")
    assert not app.window.isVisible()
    again = other()
    again.open(tmp_path / "turn.eigenlab")
    assert again.window.current == "matrix"
    assert_array_equal(again.window.page("matrix").store.scene.matrix, [[0, 1], [-1, 0]])


def test_unchanged_work_is_not_asked_about(app):
    app.open(WINE)
    app.workspace.select(np.arange(178) < 5)
    app.choose(app.pca.controls.scaling, "Min-max")
    app.keys("Ctrl+Z")
    app.open(IRIS)
    assert app.result.table.name == "iris.csv"


@pytest.mark.parametrize(
    "discard", [lambda a: a.open(IRIS), lambda a: a.keys("Ctrl+W"), lambda a: a.window.close()]
)
def test_changed_work_is_discarded_only_with_leave(app, discard):
    change_wine(app)
    state = app.workspace.state
    assert app.window.isWindowModified()
    discard(app)
    app.press("Cancel")
    assert app.workspace.state is state and app.window.isVisible()
    discard(app)
    app.press("Don't save")
    assert not (app.window.isVisible() and app.workspace.is_open and app.workspace.state is state)


def test_a_failed_save_keeps_the_window_open_and_the_work_unsaved(app, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    change_wine(app)
    monkeypatch.setattr(os, "fsync", full)
    app.window.close()
    app.press("Save")
    app.pick_file(tmp_path / "work")
    assert "No space left" in app.alert
    assert app.window.isVisible() and app.window.project.unsaved()


def test_a_project_never_takes_the_name_of_a_table(app, write):
    source = write(WINE.read_bytes(), "wine.csv")
    app.open(source)
    app.keys("Ctrl+S")
    app.pick_file(source.with_name("other.csv"))
    assert source.with_name("other.csv.eigenlab").exists() and not source.with_name("other.csv").exists()


def test_a_damaged_project_is_refused_and_the_work_stays(app, write):
    change_wine(app)
    app.open(write("not a zip", "broken.eigenlab"))
    assert "damaged" in app.alert and not is_asking(app)
    assert app.result.table.name == "wine.csv"


def open_with_view(app, folder, view):
    app.open(IRIS)
    app.window.project.save_to(folder / "a.eigenlab")
    app.settle()
    with ZipFile(folder / "a.eigenlab") as good, ZipFile(folder / "b.eigenlab", "w") as bad:
        manifest = json.loads(good.read("project.json"))
        manifest["window"] |= {"view": view, "page": "nowhere", "pages": {"matrix": {"speed": "fast"}}}
        for name in good.namelist():
            bad.writestr(name, json.dumps(manifest) if name == "project.json" else good.read(name))
    app.open(folder / "b.eigenlab")


@pytest.mark.parametrize("view", [{"axes": [], "dimensions": 0}, {"axes": [-5, 10**6, 3], "dimensions": 9}])
def test_impossible_axes_are_refused(app, tmp_path, view):
    open_with_view(app, tmp_path, view)
    assert "damaged" in app.alert and app.window.project.name == "a.eigenlab"


def test_other_absurd_settings_are_survived(app, tmp_path):
    open_with_view(
        app, tmp_path, {"colour_by": 999, "shape_by": -1, "label_by": 999, "level": 7, "arrows": -1}
    )
    assert app.window.project.name == "b.eigenlab" and app.pca.scores.chart is not None
    app.window.grab()
    app.go("matrix")
    assert "settings of the Matrix page are damaged" in app.alert


def crash(app):
    """Leave the copy as a killed process would: there, and no longer locked."""
    app.window.project.copy_for_recovery()
    app.settle()
    app.window.project.recovery._lock.unlock()


def test_work_lost_in_a_crash_is_offered_back(app, other):
    change_wine(app)
    crash(app)
    again = other()
    again.session.open_file(IRIS)
    again.window.project.offer_recovery_at_start()
    again.settle()
    assert "work on wine.csv" in again.alert
    again.press("Recover it")
    assert_allclose(again.result.scores(), app.result.scores(), atol=1e-14)
    assert again.window.project.unsaved() and again.window.project.path is None
    assert all(path.suffix != ".eigenlab" for path in preferences.recent_files())


def test_the_copy_of_a_living_window_is_left_alone_and_goes_when_it_closes(app, other):
    change_wine(app)
    app.window.project.copy_for_recovery()
    app.settle()
    folder = Path(preferences.settings().fileName()).parent
    assert len(list(folder.rglob("*.eigenlab"))) == 1
    assert other().window.project.recovery.orphans() == {}
    app.window.close()
    app.press("Don't save")
    assert list(folder.rglob("*.eigenlab")) == []


def test_lost_matrices_are_offered_back_in_the_language_of_the_next_start(app, other):
    app.go("matrix")
    app.window.show_matrix("0 1; -1 0")
    crash(app)
    again = other()
    set_language("ko")
    try:
        again.window.project.offer_recovery()
    finally:
        set_language("en")
    assert "행렬" in again.alert


def test_a_copy_can_be_discarded(app, other):
    change_wine(app)
    crash(app)
    again = other()
    again.window.project.offer_recovery()
    again.press("Discard it")
    assert (again.alert, again.window.project.recovery.orphans()) == ("", {})


def from_another_computer(app, silent_for):
    """Leave the copy under the lock of a process elsewhere, whose last heartbeat was so many seconds ago."""
    app.window.project.copy_for_recovery()
    app.settle()
    (lock,) = Path(preferences.settings().fileName()).parent.rglob("*.lock")
    lock.unlink()
    lock.write_text("4321\npython\nlab-17\n0123456789abcdef\n")
    os.utime(lock, (time.time() - silent_for,) * 2)
    return lock


def test_a_copy_from_another_computer_is_offered_once_its_heartbeat_has_stopped(app, other):
    change_wine(app)
    lock = from_another_computer(app, silent_for=2 * recovery.STALE_SECONDS)
    again = other()
    app.window.project.recovery.renew_lock()
    again.window.project.offer_recovery()
    assert again.alert == ""
    os.utime(lock, (time.time() - 2 * recovery.STALE_SECONDS,) * 2)
    again.window.project.offer_recovery()
    again.press("Recover it")
    assert again.workspace.state.recipe.scaling == "minmax"
    assert again.window.project.recovery.has_copy and not lock.parent.exists()

    # Had the first computer only been asleep, it now makes a copy of its own again.
    app.window.project.recovery.renew_lock()
    app.window.project.copy_for_recovery()
    app.settle()
    assert app.window.project.recovery.has_copy and other().window.project.recovery.orphans() == {}


def test_a_copy_is_not_discarded_if_its_window_has_woken_since_the_offer(app, other):
    change_wine(app)
    from_another_computer(app, silent_for=2 * recovery.STALE_SECONDS)
    again = other()
    again.window.project.offer_recovery()
    app.window.project.recovery.renew_lock()
    again.press("Discard it")
    assert app.window.project.recovery.has_copy


def test_a_window_that_holds_its_lock_keeps_its_copy_however_long_it_is_silent(app, other):
    change_wine(app)
    app.window.project.copy_for_recovery()
    app.settle()
    (lock,) = Path(preferences.settings().fileName()).parent.rglob("*.lock")
    os.utime(lock, (0, 0))
    assert other().window.project.recovery.orphans() == {}


@pytest.mark.parametrize(
    ("answer", "scalings"),
    [("Cancel", ["robust"]), ("Replace", ["minmax"]), ("Save as…", ["robust", "minmax"])],
)
def test_a_project_that_another_window_has_saved_is_not_replaced_unasked(
    app, other, tmp_path, answer, scalings
):
    app.open(WINE)
    app.keys("Ctrl+S")
    app.pick_file(tmp_path / "a.eigenlab")
    second = other()
    second.open(tmp_path / "a.eigenlab")
    for scaling in ("Pareto", "Robust"):
        second.choose(second.pca.controls.scaling, scaling)
        second.keys("Ctrl+S")
        assert not is_asking(second)

    app.choose(app.pca.controls.scaling, "Min-max")
    app.keys("Ctrl+S")
    app.press(answer)
    if answer == "Save as…":
        app.pick_file(tmp_path / "b.eigenlab")
    assert [open_project(path).recipe.scaling for path in sorted(tmp_path.glob("*.eigenlab"))] == scalings
    assert app.window.project.unsaved() == (answer == "Cancel")


def test_reopening_a_project_and_saving_first_shows_what_was_saved(app, tmp_path):
    app.open(WINE)
    app.window.project.save_to(tmp_path / "a.eigenlab")
    app.settle()
    app.choose(app.pca.controls.scaling, "Min-max")
    app.open(tmp_path / "a.eigenlab")
    app.press("Save")
    assert app.workspace.state.recipe.scaling == "minmax" and not is_asking(app)


@pytest.fixture
def slow_disk(monkeypatch):
    """Every file waits to be written until this event is set."""
    ready, fsync = threading.Event(), os.fsync
    monkeypatch.setattr(os, "fsync", lambda descriptor: ready.wait(30) and fsync(descriptor))
    yield ready
    ready.set()


def press_now(app, text):
    buttons = app.window.findChildren(QAbstractButton)
    QTest.mouseClick(next(each for each in buttons if each.isVisible() and each.text() == text), LEFT)


@pytest.mark.parametrize("stays", [False, True])
def test_closing_waits_for_an_export_through_all_its_stages(app, tmp_path, slow_disk, stays):
    app.open(SAMPLE_FILES / "five_by_three.csv")
    app.window.exports.results().save_report(tmp_path / "report.html")
    assert not app.window.close() and is_asking(app)
    if stays:
        press_now(app, "Don't close")
    slow_disk.set()
    app.settle()
    assert (tmp_path / "report.html").exists()
    assert app.window.isVisible() == stays and not is_asking(app)


def test_an_export_can_be_stopped_to_close(app, tmp_path):
    def endless(progress):
        while True:
            progress(0)
            time.sleep(0.001)

    app.session.write_file(tmp_path / "out.csv", endless)
    app.window.close()
    press_now(app, "Stop and close")
    assert not app.window.isVisible()


def test_the_window_stays_to_say_that_the_awaited_export_failed(app, tmp_path):
    def fail(progress):
        raise InputError(Text("There is no such file."))

    app.session.write_file(tmp_path / "out.csv", fail)
    app.window.close()
    app.settle()
    assert app.window.isVisible() and app.alert and not is_asking(app)


def test_opening_another_table_waits_for_a_save(app, tmp_path, slow_disk, qtbot):
    change_wine(app)
    app.window.project.save_to(tmp_path / "a.eigenlab")
    app.session.open_file(IRIS)
    qtbot.waitUntil(lambda: not app.session.runner.is_running("open"))
    assert app.workspace.state.table.name == "wine.csv"
    slow_disk.set()
    app.settle()
    assert open_project(tmp_path / "a.eigenlab").recipe.scaling == "minmax"
    assert (app.window.project.name, app.window.project.path) == ("iris.csv", None)


def type_in_a_cell(app, text="77"):
    table = app.go("data").table
    app.click(table, cell(table, 0))
    QTest.keyClicks(table, text[0])
    QTest.keyClicks(table.box, text[1:])
    return lambda: app.workspace.state.table.columns[0].values[0] == 77


def type_a_name(app):
    table = app.go("data").table
    table.rename()
    QTest.keyClicks(table.box, "size")
    return lambda: app.workspace.state.table.columns[0].name == "size"


def type_in_the_matrix(app, text="77"):
    editor = app.go("matrix").findChild(MatrixEditor)
    app.type(editor.boxes[0, 0], text)
    return lambda: editor.matrix[0, 0] == 77


@pytest.mark.parametrize("start_typing", [type_in_a_cell, type_a_name, type_in_the_matrix])
@pytest.mark.parametrize("is_active", [True, False])
def test_half_typed_text_is_entered_and_asked_about_on_closing(app, other, start_typing, is_active):
    app.open(IRIS)
    is_entered = start_typing(app)
    if not is_active:
        other()
    assert not app.window.close()
    assert is_entered() and is_asking(app)


def test_a_half_typed_cell_is_asked_about_on_opening_another_table(app):
    app.open(IRIS)
    is_entered = type_in_a_cell(app)
    app.open(WINE)
    assert is_entered() and is_asking(app)


def test_a_half_typed_matrix_is_saved(app, tmp_path):
    type_in_the_matrix(app)
    app.window.project.save_to(tmp_path / "a.eigenlab")
    app.settle()
    assert (
        open_project(tmp_path / "a.eigenlab").window["pages"]["matrix"]["matrices"][0]["cells"][0][0] == "77"
    )


@pytest.mark.parametrize("start_typing", [type_in_a_cell, type_in_the_matrix])
def test_refused_text_stops_the_first_attempt_to_close(app, start_typing):
    app.open(IRIS)
    start_typing(app, "seven(")
    assert not app.window.close()
    QApplication.processEvents()
    assert app.window.close()


def test_a_change_of_language_keeps_half_typed_text_and_the_project_file(app, qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    before = new_window(qtbot)
    before.window.project.save_to(tmp_path / "a.eigenlab")
    before.settle()
    type_in_the_matrix(before)
    after = App(switch_language(before.window, "en"))
    after.keys("Ctrl+S")
    assert not is_asking(after)
    assert (
        open_project(tmp_path / "a.eigenlab").window["pages"]["matrix"]["matrices"][0]["cells"][0][0] == "77"
    )
    after.close()
