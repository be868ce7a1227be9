"""The real window for benchmarks, and a measure of how long its thread stalls."""

import atexit
import gc
import os
import sys
import time

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtTest import QTest

from gui.app import Launch, make_application, open_window
from tests.benchmarks.tools import FOLDER, Figure
from tests.gui.driver import App

LONGEST_PAUSE, FRAME = 0.1, 1 / 60


def launch():
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(FOLDER / "settings"))
    make_application(offscreen_will_do=True)
    app = App(open_window(Launch(size=(1366, 768), theme="light", language="en")))
    app.session.guard = lambda discard: discard()
    atexit.register(app.close)
    QTest.qWait(100)
    app.settle()
    return app


def longest_pause(app, action):
    """Do something, wait for its work, and return the longest time that the window could not respond."""
    gc.collect()
    beats = [time.perf_counter()]
    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: beats.append(time.perf_counter()))
    timer.start()
    action()
    app.settle()
    timer.stop()
    beats.append(time.perf_counter())
    return max(map(float.__sub__, beats[1:], beats))


def timed(app, action):
    """Return the seconds until the picture is drawn, and the longest pause until all work has ended."""
    waits = []

    def act():
        start = time.perf_counter()
        app.waits_for_background = False
        action()
        app.settle()
        app.waits_for_background = True
        waits.append(time.perf_counter() - start)

    pause = longest_pause(app, act)
    return waits[0], pause


def worst_pause(app, what, actions):
    """`actions` maps names to functions; the figure names the worst of them."""
    pauses = {name: longest_pause(app, action) for name, action in actions.items()}
    if os.environ.get("EIGENLAB_EVERY_ACTION"):
        print(what, {name: round(1000 * pause) for name, pause in pauses.items()}, file=sys.stderr)
    worst = max(pauses, key=pauses.get)
    return Figure(f"longest pause, {what} ({worst})", pauses[worst], LONGEST_PAUSE, 1)
