from collections import deque
from threading import Event

import pytest
from PySide6.QtWidgets import QWidget

from gui.binding import AsyncBinding, Request


@pytest.fixture
def view(app):
    app.open_sample("five-by-three")
    (view := QWidget(app.window)).show()
    return view


def test_a_hidden_view_asks_for_nothing_until_it_shows(app, view):
    asked, shown = [], []

    def request():
        asked.append(scaling := app.workspace.state.recipe.scaling)
        return Request(scaling, lambda progress: scaling)

    view.hide()
    AsyncBinding(app.workspace, view, request, shown.append, shown.append)
    for scaling in ("center", "minmax"):
        app.workspace.set_recipe("", scaling=scaling)
        app.settle()
    assert asked == []
    view.show()
    app.settle()
    app.workspace.set_view("", arrows=1)
    app.settle()
    assert shown == ["minmax"]


def test_partial_results_show_but_never_for_the_next_table(app, view, qtbot):
    shown, release = [], Event()

    def request():
        rows, partials = len(app.workspace.state.table), deque(maxlen=1)

        def work(progress):
            partials.append(f"part of {rows}")
            release.wait(30)
            return f"all of {rows}"

        return Request(rows, work, partials=partials)

    AsyncBinding(app.workspace, view, request, shown.append, shown.append).refresh()
    qtbot.waitUntil(lambda: shown == ["part of 5"])
    app.session.open_sample("iris")
    qtbot.waitUntil(lambda: "part of 150" in shown)
    release.set()
    app.settle()
    assert shown == ["part of 5", "", "part of 150", "all of 150"]


def test_idle_work_waits_for_the_foreground(app, view, qtbot):
    order, release = [], Event()
    app.session.runner.submit("busy", lambda progress: release.wait(30), lambda _: order.append("foreground"))
    request = Request("key", lambda progress: order.append("idle"))
    AsyncBinding(app.workspace, view, lambda: request, id, id, when_idle=True).refresh()
    qtbot.wait(100)
    release.set()
    app.settle()
    assert order == ["foreground", "idle"]
