import numpy as np
from PySide6.QtCore import QPoint

from gui.plots.canvas import Canvas
from tests.gui.learner import LessonDriver


def test_divergence_is_shown_and_playing_ends_by_itself(app, qtbot):
    learner = LessonDriver(app).open("gradient-descent")
    page = learner.page
    learner.set_rate(np.array(0.5))
    qtbot.waitUntil(lambda: page.step == 5 and not page._timer.isActive())
    assert (page.raw.verdict.value.text(), page.scaled.verdict.value.text()) == ("Never: it diverges", "1")
    learner.set_rate(np.array(8.0))
    learner.slide(page.time, page.time.maximum())
    assert page.scaled.verdict.value.text() == "Never: it diverges"
    assert all(not plot.grab().isNull() for plot in page.findChildren(Canvas))


def test_descent_is_drawn_under_the_scaling_that_tasks_read_or_says_why_not(app):
    learner = LessonDriver(app).open("gradient-descent")
    raw, scaled = learner.page.raw, learner.page.scaled
    learner.set_scaling("snv")
    assert "collinear" in scaled.plot.message and not raw.plot.message
    learner.set_scaling("center")
    assert scaled.condition.value.text() == raw.condition.value.text() == "11,347"


def test_the_cube_turns(app):
    learner = LessonDriver(app).open("curse")
    learner.set_dimensions(3)
    before = app.picture_of(learner.page.points)
    app.drag(learner.page.points, [QPoint(100, 100), QPoint(130, 100), QPoint(180, 120)])
    assert app.picture_of(learner.page.points) != before


def test_noise_can_be_added_to_the_open_table_and_an_unfit_one_says_why(app):
    learner = LessonDriver(app).open("curse", "own")
    learner.answer_rightly()
    app.choose(learner.page.source, "Iris")
    assert learner.page.target.currentText() == "species" and learner.page.settings.own_table
    app.open_sample("five-by-three")
    app.go("lessons")
    app.choose(learner.page.source, "Five by three")
    assert "needs 20 complete rows" in learner.page.plot.message
    app.open_sample("wine")
    app.go("lessons")
    learner.set_noise(60)
    errors = learner.page.errors
    assert (learner.page.target.currentText(), errors.training_rows) == ("cultivar", 89)
    assert learner.page.held_out.value.text() == f"{errors.held_out[60]:.3f}"
