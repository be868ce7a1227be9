"""A learner's work is never hidden or lost."""

import csv
from pathlib import Path

import pytest

from tests.gui.learner import LessonDriver
from tests.support import crops_lesson


def after_one_answer(app):
    learner = LessonDriver(app).open("linear-maps")
    learner.answer_rightly()
    app.click(learner.panel.leave)
    return learner


def has_work(learner):
    return learner.catalogue.tiles["linear-maps"].restart.isVisible() and learner.catalogue.save.isEnabled()


def saved_rows(app, path):
    app.press("Save my answers…")
    app.pick_file(path)
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_answers_given_with_no_name_go_to_the_name_typed_afterwards_and_to_no_other(app):
    learner = after_one_answer(app)
    catalogue = learner.catalogue
    assert app.window.focusWidget() is catalogue.tiles["linear-maps"]
    for name in ("Kmi", "Kim"):
        app.type(catalogue.name, name)
        assert has_work(learner) and name in catalogue.whose.text() and not catalogue.switch.isVisible()
    assert learner.open("linear-maps").panel.why
    app.click(learner.panel.leave)
    for box, text in ((catalogue.name, "Lee"), (catalogue.seed, "spring")):
        app.type(box, text)
        assert not has_work(learner) and text in catalogue.whose.text()
        assert catalogue.elsewhere.text().endswith("Kim.")
        app.click(catalogue.switch)
        assert has_work(learner) and (catalogue.name.text(), catalogue.seed.text()) == ("Kim", "")


def test_with_a_seed_the_name_comes_before_the_work(app):
    learner = LessonDriver(app)
    app.type(learner.catalogue.seed, "spring")
    learner.open("curse")
    assert "name first" in app.alert and app.window.focusWidget() is learner.catalogue.name
    app.type(learner.catalogue.name, "Kim")
    assert not app.alert and learner.open("curse").panel.isVisible()


def test_saving_inside_a_lesson_gives_the_same_sheet_as_on_the_list(app, tmp_path):
    learner = after_one_answer(app).open("eigenvectors", "globe")
    learner.answer_rightly()
    inside = saved_rows(app, tmp_path / "inside.csv")
    app.click(learner.panel.leave)
    assert inside == saved_rows(app, tmp_path / "list.csv")
    assert [row["Lesson"] for row in inside if row["Outcome"] == "right"] == ["linear-maps", "eigenvectors"]


@pytest.mark.parametrize("fault", [("format = 1", "format = "), ("(rain[row] -", "(rian[row] -")])
def test_the_refusal_of_a_lesson_goes_with_the_list(app, tmp_path, fault):
    learner = LessonDriver(app)
    for leave in (lambda: app.go("matrix"), lambda: learner.open("eigenvectors")):
        app.go("lessons")
        app.click(learner.catalogue.open)
        app.pick_file(crops_lesson(tmp_path, *fault))
        assert "Cannot open the lesson" in app.alert
        leave()
        assert not app.alert


def test_exports_inside_a_lesson_are_those_of_the_page_beside_it(app, tmp_path):
    LessonDriver(app).open("pca-fails", "kernel")
    app.keys("Ctrl+Shift+R")
    app.pick_file(tmp_path / "report.html")
    assert "Kernel PCA" in (tmp_path / "report.html").read_text("utf-8")


def test_a_tool_that_was_matched_is_still_matched_on_coming_back(app):
    learner = LessonDriver(app).open("pca-by-hand", "scikit-learn")
    learner.answer_rightly()
    learner.answer_rightly()
    app.click(learner.panel.leave)
    assert learner.open("pca-by-hand").page.tools.heading.text() == "As in scikit-learn"


def test_typing_a_name_reads_no_record_again(app, monkeypatch):
    learner = after_one_answer(app)
    monkeypatch.delattr(Path, "read_bytes")
    app.type(learner.catalogue.name, "Kim")
    assert has_work(learner) and learner.catalogue.whose.text() == "Showing the progress of Kim."


def test_the_last_step_leads_back_to_those_that_were_skipped(app):
    learner = LessonDriver(app).open("linear-maps")
    learner.answer_rightly()
    app.click(learner.panel.step_buttons[-1])
    assert not learner.panel.skipped.isVisible()
    learner.answer_rightly()
    app.press("4 steps are not finished")
    assert learner.question.key == "sums/1"
