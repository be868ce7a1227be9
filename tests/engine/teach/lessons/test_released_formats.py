"""Lesson files, progress files and answer sheets that version 0.2.0 wrote.

The progress has a mixture of right, wrong and shown answers to every question of the course.
"""

import csv
import json

import pytest

from engine.present.result_table import write_csv
from engine.teach.lessons import lesson_file
from engine.teach.lessons.answers import Attempt, ProgressStore, answer_sheet
from engine.teach.lessons.controls import CONTROLS, VIEWS
from engine.teach.lessons.lesson_file import course, read_lesson
from engine.teach.lessons.namespace import Learner
from engine.teach.lessons.variant import make_variant
from tests.support import ROOT

RELEASED = ROOT / "tests" / "fixtures" / "lessons-0.2.0"
LEARNERS = {"default": Learner(), "seeded": Learner("Kim Min-su", "spring")}


def rows_without_wording(path):
    return [row | {"Asked": ""} for row in csv.DictReader(path.read_text("utf-8-sig").splitlines())]


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("lessons", ["current", "released"])
def test_every_saved_answer_stays_with_its_question(lessons, learner, tmp_path, monkeypatch):
    files, folder = list(course().values()), RELEASED / "progress"
    if lessons == "released":
        monkeypatch.setattr(lesson_file, "COURSE", RELEASED / "course")
        files = [read_lesson(RELEASED / "course" / file.path.name) for file in files]
    attempts = [Attempt(make_variant(file, LEARNERS[learner]), folder) for file in files]
    for file, attempt in zip(files, attempts, strict=True):
        saved = json.loads(ProgressStore(folder).own_path(file, LEARNERS[learner]).read_bytes())
        assert attempt.record.answers.keys() == saved["answers"].keys()
        assert (len(saved["answers"]), attempt.position) == (file.lesson.question_count, 2)
    write_csv(answer_sheet(attempts), tmp_path / "answers.csv")
    released = rows_without_wording(RELEASED / f"answers-{learner}.csv")
    assert rows_without_wording(tmp_path / "answers.csv") == released


@pytest.mark.parametrize(
    ("control", "words"),
    [
        ("page", "data scaling pca steps matrix methods descent distances overfitting"),
        ("scaling", "zscore center minmax robust pareto unit snv"),
        ("tool", "eigenlab scikit-learn prcomp factominer spss"),
        ("step", "data centre scale covariance eigen rotate keep reconstruct"),
        ("layers", "still grid basis square circle figure eigen probe repeat vectors"),
        ("method", "kernel-pca pls autoencoder variance correlation lasso genetic compare"),
    ],
)
def test_every_documented_value_of_a_control_is_accepted(control, words):
    for word in words.split():
        assert word in CONTROLS[control].read([word] if control == "layers" else word, None)


def test_every_documented_view_exists():
    views = "raw scaled scores compare distributions conventions overview variables pairs trust outliers"
    views += " groups figures walk find scratch direct svd eigen"
    assert set(views.split()) <= {view for page in VIEWS.values() for view in page}
