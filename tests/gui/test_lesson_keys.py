"""Taking a lesson with the keyboard alone."""

import pytest
from PySide6.QtTest import QTest

from tests.gui.learner import LessonDriver


def press(app, keys):
    for key in keys.split():
        app.keys(key)


def enter(app, text):
    QTest.keyClicks(app.window.focusWidget(), text)
    app.keys("Return")


def test_a_name_and_a_lesson_can_be_chosen(app):
    learner = LessonDriver(app)
    enter(app, "Kim")
    press(app, "Return Up Down Down Down Right Return")
    assert learner.panel.attempt.variant.file.key == "pca-by-hand"
    assert learner.panel.attempt.variant.learner.name == "Kim"


def test_the_lesson_by_hand_can_be_done_to_its_end(app, qtbot):
    learner = LessonDriver(app).open("pca-by-hand")

    def task(keys):
        asked = learner.question
        press(app, f"F6 {keys}")
        qtbot.waitUntil(lambda: learner.question is not asked)
        app.settle()

    for answer, keys, then in [
        ("(-1.19, -1.03, 1.5)", "Right Right", ""),
        ("0.84", "Right", ""),
        ("0.078", "Right", "0.57; 0.58; -0.59"),
        ("97.4", "Down", ""),
        ("-2.15, -0.06", "Right Right", ""),
        ("3.45", "Down Return", ""),
    ]:
        enter(app, answer)
        task(keys)
        if then:
            enter(app, then)
        app.keys("Ctrl+PgDown")
    press(app, "Down Return")
    outcomes = learner.panel.attempt.record.answers.values()
    assert [(each.outcome, len(each.tries)) for each in outcomes] == [("right", 1)] * 14
    app.keys("Return")
    assert learner.catalogue.tiles["pca-by-hand"].hasFocus()


def test_the_probe_is_turned_on_the_plot(app, qtbot):
    learner = LessonDriver(app).open("eigenvectors")
    press(app, "Tab Tab Return F6" + " [" * 15)
    qtbot.waitUntil(lambda: learner.panel.why is not None)
    press(app, "F6 Return")
    assert learner.panel.card.boxes[0].hasFocus() and learner.question.key == "eigenvalue/1"


@pytest.mark.parametrize(
    ("lesson", "step", "control"),
    [
        ("normalise", "outlier", "Scaling"),
        ("linear-maps", "sums", "Vector w"),
        ("linear-maps", "matrix", "A, row 1, column 1"),
        ("eigenvectors", "globe", "Input x"),
        ("curse", "own", "Table"),
        ("pca-fails", "roll", "3D"),
    ],
)
def test_f6_goes_to_the_control_that_the_task_needs_and_back(app, lesson, step, control):
    learner = LessonDriver(app).open(lesson, step)
    learner.answer_rightly()
    app.keys("F6")
    assert app.window.focusWidget().accessibleName() == control
    app.keys("F6")
    assert learner.panel.card.check.hasFocus()


def test_a_second_try_replaces_a_wrong_answer(app):
    learner = LessonDriver(app).open("eigenvectors", "eigenvalue")
    for text in ("6", "6", "-6"):
        enter(app, text)
    assert learner.panel.attempt.record.answers["eigenvalue/1"].tries == ["(6, 6)", "(6, −6)"]


def test_a_vector_with_spaces_in_the_first_box_fills_every_box(app):
    learner = LessonDriver(app).open("eigenvectors", "eigenvalue")
    enter(app, "10 -9")
    assert learner.panel.attempt.record.answers["eigenvalue/1"].tries == ["(10, −9)"]


def test_the_cursor_waits_at_the_question_when_the_page_stays_and_its_table_changes(app):
    panel = LessonDriver(app).open("normalise", "z-score").panel
    assert panel.card.boxes[0].hasFocus()


def test_the_cursor_is_never_left_in_a_hidden_card_which_an_inactive_window_would_forget(app):
    panel = LessonDriver(app).open("eigenvectors").panel
    panel.go_to(2)
    assert panel.card.options[0].hasFocus() and panel.card.options[0].isVisible()
