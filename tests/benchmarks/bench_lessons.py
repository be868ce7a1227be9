"""Frames of the simulations, the pauses of a learner's actions, and the key for a large class."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from engine.teach.lessons.answers import answer_key
from engine.teach.lessons.distances import DIMENSIONS
from engine.teach.lessons.lesson_file import course
from engine.teach.lessons.namespace import Learner
from tests.benchmarks.bench_matrix import typical
from tests.benchmarks.tools import Figure, compare, table_file
from tests.benchmarks.window import FRAME, launch, worst_pause
from tests.gui.learner import LessonDriver


def frames(app, learner):
    page = learner.open("gradient-descent").page
    page.restore(page.Settings(0.001))
    yield Figure("a frame of gradient descent", typical(page._show_step, range(1, 40_000, 997)), FRAME, 1)
    app.click(learner.panel.leave)
    page = learner.open("curse", "plane").page
    time = typical(lambda count: page.restore(page.Settings(count, 1)), DIMENSIONS[19:] * 3)
    yield Figure("a notch of the dimensions slider, with 190 plots", time, FRAME, 1)
    app.click(learner.panel.leave)


def actions(app, learner):
    for key, file in course().items():
        yield f"open {key}", lambda key=key: app.click(learner.catalogue.tiles[key])
        for step in file.lesson.steps:
            yield f"leave {key}/{step.id}", learner.go_on


def measure():
    with TemporaryDirectory() as folder, patch("gui.lessons.storage.progress_folder", lambda: Path(folder)):
        app = launch()
        yield worst_pause(app, "opening the list of lessons", {"list": partial(app.go, "lessons")})
        learner = LessonDriver(app)
        yield worst_pause(app, "every step of the course", dict(actions(app, learner)))
        yield from frames(app, learner)
        page = learner.open("curse", "own").page
        own = {name: partial(page.open_file, table_file(name)) for name in ("tall", "wide")}
        yield worst_pause(app, "noise columns on a large table", own)
        helping = {
            "open": partial(app.keys, "F1"),
            "search": lambda: app.window.help.window.query.setText("scal"),
        }
        yield worst_pause(app, "help", helping)
    files, members = list(course().values()), [Learner(str(index), "spring") for index in range(40)]
    small, large = (partial(answer_key, files, members[:count]) for count in (4, 40))
    yield compare("the course's key for 40 learners, against 4", large, small, 11, repeats=1)
