import csv
import re

import numpy as np
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from engine.teach.lessons.controls import VIEWS
from engine.teach.lessons.lesson_file import course
from engine.teach.lessons.questions import TaskQuestion
from gui.app import install_language, switch_language
from gui.lessons import storage
from tests.gui.driver import LEFT, PLAIN, App, new_window, pixel
from tests.gui.learner import LessonDriver
from tests.support import crops_lesson, eigenlab


@pytest.fixture(params=["en", "ko"])
def language(request, qapp):
    install_language(request.param)
    yield request.param
    install_language("en")


def words_in(widget):
    return " ".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())


@pytest.mark.parametrize("lesson", course())
def test_each_lesson_can_be_played_to_its_end_with_wrong_answers_and_right_ones(language, app, lesson):
    learner = LessonDriver(app)
    # The Korean class has a seed, so that both sets of numbers are played.
    if language == "ko":
        app.type(learner.catalogue.name, "Kim")
        app.type(learner.catalogue.seed, "spring")
    panel = learner.open(lesson).panel
    for step in panel.attempt.variant.steps:
        for question in step.questions:
            assert learner.question is question and panel.why is None
            assert isinstance(question, TaskQuestion) or panel.card.isAncestorOf(app.window.focusWidget())
            learner.answer_wrongly()
            assert learner.question is question and learner.hint
            learner.answer_rightly()
        assert learner.question is None, learner.hint
        assert bool(re.search("[가-힣]", words_in(panel.why))) == (language == "ko")
        assert learner.lessons.isAncestorOf(app.window.focusWidget())
        assert not app.alert and app.window.size().toTuple() == (1366, 768)
        learner.go_on()
    assert {answers.outcome for answers in panel.attempt.record.answers.values()} == {"right"}
    bar = learner.catalogue.tiles[lesson].findChild(type(app.window.header.activity.bar))
    assert bar.isVisible() and bar.value() == bar.maximum() == course()[lesson].lesson.question_count


def test_a_lesson_leaves_the_open_work_as_it_was(app):
    app.open_sample("wine")
    app.workspace.select(np.arange(178) < 5)
    before, matrix = app.workspace.state, app.go("matrix").settings
    learner = LessonDriver(app).open("normalise", "equal-say")
    learner.type(4)
    learner.set_scaling("minmax")
    assert app.window.header.title.text() == "Penguins" and "min-max" in app.window.header.summary.text()
    assert "Penguins" in app.window.exports.caption(learner.page.scores)
    for keys in ("Ctrl+Z", "Ctrl+Z", "Ctrl+E", "Ctrl+W", "Ctrl+I"):
        app.keys(keys)
    assert (
        learner.stage.read()["scaling"] == "center" and learner.stage.session.workspace.state.selection.all()
    )
    app.click(learner.panel.leave)
    learner.open("eigenvectors")
    assert app.go("matrix").settings == matrix
    app.go("pca")
    assert app.workspace.state is before and app.window.header.title.text() == "Wine"
    app.keys("Ctrl+Z")
    assert app.selected_rows() == []


def test_a_task_is_ticked_off_by_itself_once_the_drag_ends(app, qtbot):
    learner = LessonDriver(app).open("eigenvectors")
    learner.answer_rightly()
    view, task = learner.page.view, learner.question
    QTest.mousePress(view.viewport(), LEFT, PLAIN, pixel(view, 1, 0))
    for point in ((1, -0.5), (1.5, -1.48)):
        QTest.mouseMove(view.viewport(), pixel(view, *point))
    learner.panel._notice_task()
    assert learner.question is task and task.is_done(learner.stage.read())
    QTest.mouseRelease(view.viewport(), LEFT, PLAIN, pixel(view, 1.5, -1.48))
    qtbot.waitUntil(lambda: learner.panel.why is not None)


def test_show_me_does_the_task_and_reset_undoes_what_the_learner_did(app):
    learner = LessonDriver(app).open("eigenvectors", "other")
    learner.answer_rightly()
    assert not learner.panel.card.give_up.isVisible()
    app.click(learner.page.controls.dimensions.buttons[3])
    learner.answer_wrongly()
    app.click(learner.panel.reset)
    learner.answer_wrongly()
    assert "still the first line" in learner.hint
    app.click(learner.panel.card.give_up)
    assert learner.page.settings.probe == (1, 1)
    assert learner.panel.attempt.record.answers["other/2"].outcome == "shown"


def test_the_theme_can_change_after_a_step_with_a_table_has_given_way_to_one_without(app):
    learner = LessonDriver(app).open("normalise", "equal-say")
    app.click(learner.panel.leave)
    before = app.picture_of(learner.open("eigenvectors").page.view)
    app.keys("Ctrl+Shift+D")
    assert app.picture_of(learner.page.view) != before and not app.alert


def test_a_page_can_send_its_matrix_on_without_leaving_the_lesson(app):
    learner = LessonDriver(app).open("pca-2d")
    app.click(learner.page.send_covariance)
    assert app.window.current == "lessons" and learner.page.isVisible()
    assert learner.stage.read()["page"] == "matrix"
    learner.answer_rightly()
    app.click(learner.panel.reset)
    learner.answer_rightly()
    assert learner.panel.why


def test_every_view_that_a_lesson_can_name_exists(app, tmp_path):
    learner = LessonDriver(app).open("pca-by-hand")
    setup = learner.panel.attempt.step.setups[0]
    for page, view in [(page, view) for page, views in VIEWS.items() for view in views]:
        learner.stage.start(setup | {"page": page, "view": view})
        app.settle()
        assert (learner.stage.read()["view"], learner.page.isVisible()) == (view, True)


def test_progress_survives_a_restart_and_can_be_cleared_and_brought_back(app, qtbot):
    learner = LessonDriver(app)
    app.type(learner.catalogue.name, "Kim")
    learner.open("linear-maps", "multiples").type("six", 4)
    assert "not a known name" in learner.hint and not learner.panel.card.give_up.isVisible()
    learner.type(-6, 4)

    again = LessonDriver(new_window(qtbot))
    assert again.catalogue.name.text() == "Kim"
    again.app.click(again.catalogue.tiles["linear-maps"].restart)
    assert "1 of 10" in words_in(again.catalogue.tiles["linear-maps"])
    again.app.press("Clear them")
    assert "0 of 10" in words_in(again.catalogue.tiles["linear-maps"])
    again.app.close()

    again = LessonDriver(new_window(qtbot))
    again.app.press("Bring back answers")
    assert again.open("linear-maps").question.key == "multiples/2"
    assert len(again.page.settings.vectors) == 2
    again.app.close()


def test_a_lesson_goes_on_and_says_so_when_progress_cannot_be_written(app):
    learner = LessonDriver(app)
    storage.progress_folder().parent.mkdir(parents=True, exist_ok=True)
    storage.progress_folder().write_text("a file in the way")
    learner.open("linear-maps").type(10, -9)
    assert learner.panel.why and "progress is not being saved" in app.alert


def test_a_lesson_stays_open_across_a_change_of_language(app, qtbot):
    LessonDriver(app).open("curse", "cube").type(1000)
    other = new_window(qtbot)
    LessonDriver(other).open("curse")
    try:
        successor = App(switch_language(other.window, "ko"))
        successor.settle()
        panel = successor.window.page("lessons").panel
        assert panel.card.question.key == "cube/2" and "대부분은 빈 공간" in words_in(panel)
        successor.close()
    finally:
        install_language("en")


def test_a_lecturer_opens_a_lesson_and_the_key_fits_the_learners_sheet(app, tmp_path):
    learner = LessonDriver(app)
    catalogue = learner.catalogue
    app.type(catalogue.name, "Lee")
    app.type(catalogue.seed, "spring")
    app.click(catalogue.open)
    app.pick_file(crops_lesson(tmp_path, "(rain[row] -", "(rian[row] -"))
    assert "step 1, question 1, answer" in app.alert and catalogue.isVisible()
    app.click(catalogue.open)
    app.pick_file(crops_lesson(tmp_path))
    learner.answer_rightly()
    learner.answer_rightly()
    learner.go_on()
    assert "2 of 2" in words_in(catalogue.tiles["own/crops"])

    app.click(catalogue.save)
    app.pick_file(tmp_path / "answers.csv")
    app.click(catalogue.lecturers.toggle)
    app.click(catalogue.lecturers.key)
    assert "needs the class list" in app.alert
    catalogue.lecturers.class_list.setPlainText("Kim\nLee")
    app.click(catalogue.lecturers.key)
    app.pick_file(tmp_path / "key.csv")
    answers, key = (
        list(csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines()))
        for name in ("answers.csv", "key.csv")
    )
    assert [row["Outcome"] for row in answers] == ["right", "right"]
    assert (key[-2]["Learner"], key[-2]["Asked"]) == ("lee", answers[0]["Asked"])
    assert float(key[-2]["Answer"]) == pytest.approx(float(answers[0]["Last answer"]), abs=0.001)


def test_the_command_line_opens_a_lesson_or_names_its_fault(tmp_path):
    picture, faulty = tmp_path / "lesson.png", crops_lesson(tmp_path, "crops.csv", "lost.csv")
    environment = {"XDG_CONFIG_HOME": str(tmp_path), "QT_QPA_PLATFORM": "offscreen", "LANGUAGE": "en"}
    opened = eigenlab("--lesson", "curse", "--screenshot", picture, env=environment)
    assert (opened.returncode, opened.stderr) == (0, "")
    assert picture.exists() and list((tmp_path / "Eigenlab" / "lessons").glob("curse-*.json"))
    refused = eigenlab("--lesson", faulty, "--screenshot", picture, env=environment)
    assert refused.returncode == 2 and "At tables, fields" in refused.stderr
