"""Running out of memory, on any thread, gives a message and keeps the open work."""

import sys
from functools import partial

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QImage

from gui.app import _report
from tests.gui.driver import cell

TEXT = "name,a,b\nn1,3,1.5\nn2,1,2\nn3,2,0.5\nn4,6,4\n"


@pytest.fixture
def page(app, write, monkeypatch):
    app.open(write(TEXT))
    page = app.go("data")
    app.click(page.table, cell(page.table, 1, 1))
    monkeypatch.setattr(sys, "excepthook", partial(_report, app.window))
    return page


def run_out(*arguments, **options):
    raise MemoryError


def sort(app):
    header = app.data.table.horizontalHeader()
    app.click(header, QPoint(header.sectionViewportPosition(1) + 20, 10))


def transpose(app):
    app.session.read_again(app.workspace.state.origin.with_options(transpose=True))
    app.settle()


@pytest.mark.qt_no_exception_capture
@pytest.mark.parametrize(
    ("failing", "act"),
    [
        ("engine.io.reader.read_columns", lambda app: app.open(app.workspace.state.origin.path)),
        ("engine.io.reader.transposed", transpose),
        ("engine.io.editing.with_rows", lambda app: app.keys("Ctrl+Del")),
        ("gui.widgets.sortable_table.sorted_rows", sort),
    ],
)
def test_the_table_and_its_result_stay(app, page, monkeypatch, failing, act):
    table, result = app.workspace.state.table, app.result
    monkeypatch.setattr(failing, run_out)
    act(app)
    assert "not enough memory" in app.alert
    assert app.workspace.state.table is table and app.result is result


def test_an_edit_outlives_a_refit_that_fails(app, page, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("gui.workspace.analyse", run_out)
        app.keys("Ctrl+Del")
    assert "not enough memory" in str(app.window.notices.notices[0]) and len(app.workspace.state.table) == 3
    app.keys("Ctrl+Z")
    assert len(app.result.rows) == 4


@pytest.mark.qt_no_exception_capture
def test_a_figure_that_qt_cannot_make_is_not_copied_blank(app, page, monkeypatch):
    app.go("pca")
    monkeypatch.setattr(QImage, "isNull", lambda image: True)
    app.keys("Ctrl+Shift+C")
    assert "not enough memory" in app.alert


@pytest.mark.qt_no_exception_capture
@pytest.mark.parametrize(
    "failing",
    [
        "gui.widgets.controls.QSize",  # in a size hint
        "gui.widgets.controls.QPainter",  # in painting
        "gui.widgets.notice_strip.NoticeStrip._fit",  # in an event
    ],
)
def test_running_out_inside_a_call_from_qt_does_not_crash(app, page, monkeypatch, failing):
    result = app.result
    with monkeypatch.context() as patch:
        patch.setattr(failing, run_out)
        app.window.header.title.updateGeometry()
        app.window.resize(1300, 700)
        app.window.grab()
    app.settle()
    assert "not enough memory" in app.alert and app.result is result
