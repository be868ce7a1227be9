"""A lecturer's lesson, which is the manual's example: its faults, progress, sheets and key."""

import csv
import re
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.core.notices import InputError
from engine.present.result_table import write_csv
from engine.teach.lessons.answers import (
    AnswerRecord,
    Attempt,
    LessonProgress,
    ProgressStore,
    answer_key,
    answer_sheet,
    learners_of,
)
from engine.teach.lessons.controls import CONTROLS, VIEWS
from engine.teach.lessons.formulas import FUNCTIONS, evaluate, random_functions
from engine.teach.lessons.lesson_file import read_lesson
from engine.teach.lessons.namespace import Learner
from engine.teach.lessons.text import LessonText
from engine.teach.lessons.variant import make_variant
from main import main
from tests.support import CROPS, ROOT, crops_lesson

RAIN = np.array([410, 520, 380, 700, 655])


def opened(path, name="", seed=""):
    return make_variant(read_lesson(path), Learner(name, seed))


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_the_example_of_the_manual_works_on_the_lecturers_table(tmp_path):
    question = opened(crops_lesson(tmp_path)).steps[0].questions[0]
    assert str(question.ask) == "What is the z-score of 410 mm?"
    assert question.expected == pytest.approx((410 - RAIN.mean()) / RAIN.std(ddof=1))


def test_the_manual_lists_every_function_control_and_view():
    quoted = set(re.findall(r"`(\w+)`", (ROOT / "docs" / "writing-lessons.md").read_text("utf-8")))
    assert {
        *FUNCTIONS,
        *random_functions(),
        *CONTROLS,
        *VIEWS,
        *(view for views in VIEWS.values() for view in views),
    } <= quoted


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('id = "crops"', "id = crops", r"not valid TOML.*line 2"),
        ("format = 1", "format = 2", "newer version"),
        ('summary = "A', 'sumary = "A', "top of the file: “sumary” is not a key"),
        ('kind = "number"', 'kind = "essay"', "step 1, question 1, kind"),
        ('answer = "(', 'hint = "(', "step 1, question 1: The key “answer” is missing"),
        ("(rain[row] - m", "(rian[row] - m", "step 1, question 1, answer: “rian” is not a known name"),
        ("(rain[row] - m", "(rain[9] - m", "question 1, answer: The sizes"),
        ("(rain[row] - m", "(rain[0] - m", "count from 1"),
        ("(rain[row] - m", "(rain - m", "answer: The answer must be of the question's kind"),
        ("(rain[row] - m", "(rain.mean() - m", "has no meaning in a formula"),
        ("(rain[row] - m", "(median(rain) - m", "no function “median”"),
        ("(rain[row] - m", "(1 / 0 - m", "finite"),
        ("rain[row] / sd(rain)", "rain[row] / sd(rain", "question 1, mistake 1: .* not a complete formula"),
        ("`mean(rain):2`", "`mean(rain, 1, 2)`", "step 1, say: “mean” has too many"),
        ("'rain')", "'snow')", "values, rain: There is no column “snow”; the table has rain, "),
        ("column(fields, 'rain')", "rain + 1", "in terms of itself"),
        ("column(fields, 'rain')", "normal(0, 1, 1e9)", "20 million"),
        ("crops.csv", "lost.csv", "tables, fields: Cannot open lost.csv"),
        ("crops.csv", "../crops.csv", "lesson's own folder"),
        ('page = "pca"', 'page = "pcb"', "step 1, show, page: “pcb” is not one of"),
        ('page = "pca"', 'page = "pca", view = "walk"', "show, view: “walk” is not one of"),
        ('page = "pca"', 'page = "pca", zoom = 2', "show, zoom: "),
        ('page = "pca"', 'page = "descent", target = "field"', "target: Gradient descent needs"),
        ('page = "pca"', 'page = "matrix", matrix = [1, 2]', "show, matrix: Give a 2×2"),
        ('table = "fields", ', "", "show, table: "),
        ('scaling = "center"', 'scaling = "zscore"', "question 2, done: The task is done before"),
        ('{ scaling = "zscore" }', '{ scaling = "minmax" }', "The solution does not meet"),
        ("now.scaling", "now.scale", "“now.scale” is not a known name"),
        ('"standardisation"', '"scaling up"', "step 1, terms"),
        ("why = ", "formula = '\\frac{1'\nwhy = ", "step 1, formula: .*unclosed"),
        ("why = ", "formula = '\\alpha x'\nwhy = ", r"step 1, formula: .*no command \\alpha"),
        ("why = ", "formula = '\\mark{9}{x}'\nwhy = ", "step 1, formula: .*0, 1, 2 or 3"),
        *[
            ("why = ", f'formula = "{formula}"\nwhy = ', "step 1, formula: .*single quotes")
            for formula in (r"\frac{a}{b}", r"\bar{x}", r"\text{a}", r"a \newline b")
        ],
        ('id = "crops"', 'id = "curse"', "At id: “curse” is the id of a lesson of the course"),
    ],
)
def test_a_faulty_lesson_is_refused_with_its_place_and_cause(tmp_path, old, new, message):
    with pytest.raises(InputError, match=f"Cannot open the lesson crops.toml. .*{message}"):
        opened(crops_lesson(tmp_path, old, new))


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("[[Scaling]]", "[[Scalling]]", "“Scalling”. Did you mean “Scaling”"),
        ("A first PCA", "A first [[Zzzz]]", "crops.toml: No control is called “Zzzz”"),
        ("`mean(rain):2`", "`[[1, 2]]`", ""),
    ],
)
def test_checking_a_lesson_warns_of_a_label_that_the_interface_lacks(tmp_path, capsys, old, new, warning):
    assert main(["lessons", str(crops_lesson(tmp_path, old, new))]) == 0
    printed = capsys.readouterr().err
    assert warning in printed and bool(printed) == bool(warning)


def test_a_lesson_saved_by_notepad_opens_and_one_in_another_encoding_says_so(tmp_path):
    path = crops_lesson(tmp_path, "Rain and harvest", "비와 수확")
    text = path.read_text("utf-8")
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert str(opened(path).title) == "비와 수확"
    path.write_bytes(text.encode("cp949"))
    with pytest.raises(InputError, match="not UTF-8"):
        opened(path)


def test_a_lessons_text_stays_text(tmp_path):
    why = opened(crops_lesson(tmp_path, "Now no", "<i>Now</i> & {no}")).steps[0].why
    assert why.markup.startswith("&lt;i&gt;Now&lt;/i&gt; &amp; {no} column wins by its <b ")


def test_a_point_is_not_broken_across_lines():
    assert LessonText("v = (3, −0.5) or (a, b)").markup == "v = (3,&nbsp;−0.5) or (a, b)"


PARTS = st.sampled_from(["0", "2", "-1.5", "[1, 2]", "[[1, 2], [2, 1]]", "[]", "'zscore'", "x", "None"])
FORMULAS = st.recursive(
    PARTS,
    lambda inner: st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from([*"+-*/^@<", "==", "in", "and", "%"]), inner),
        st.builds("{}[{}]".format, inner, inner),
        st.builds(
            "{}({})".format, st.sampled_from(sorted(FUNCTIONS)), st.lists(inner, max_size=4).map(", ".join)
        ),
    ),
    max_leaves=6,
)


@given(st.lists(FORMULAS | st.text(max_size=12), min_size=10, max_size=10))
def test_any_formula_gives_finite_numbers_words_or_a_clear_error(formulas):
    for formula in formulas:
        with suppress(InputError):
            value = evaluate(formula, lambda name: np.arange(3.0), FUNCTIONS)
            assert isinstance(value, str) or np.isfinite(value).all()


def test_progress_is_kept_for_each_learner_until_the_question_changes(tmp_path):
    path, folder = crops_lesson(tmp_path), tmp_path / "progress"
    attempt = Attempt(opened(path, "Kim"), folder)
    attempt.answer(attempt.step.questions[0], ["-0.86"])
    attempt.save()

    def turn(name):
        again = Attempt(opened(path, name), folder)
        return again.current_index(again.step)

    assert (turn("KIM"), turn("Lee")) == (1, 0)
    crops_lesson(tmp_path, "What is the", "Work out the")
    assert turn("Kim") == 1
    crops_lesson(tmp_path, "usual = 1", "usual = 2")
    assert turn("Kim") == 0
    ProgressStore(folder).own_path(attempt.variant.file, Learner("Kim")).write_bytes(b'{"answers": \xff')
    assert turn("Kim") == 0


def test_no_answers_are_lost_by_starting_again_or_by_bringing_others_back():
    first, second = ({"step/1": AnswerRecord("", [typed])} for typed in "12")
    record = LessonProgress(answers=first).restarted()
    assert not record.is_begun
    record.answers = second
    assert record.restored().answers == first
    assert record.restored().restored() == record
    assert record.restarted().restarted().cleared == [LessonProgress("", first), LessonProgress("", second)]


def test_the_key_has_the_answers_to_each_learners_sheet(tmp_path, capsys):
    path, names = crops_lesson(tmp_path), ["김민수", "=Lee", "Park", "Choi"]
    (tmp_path / "class.txt").write_text("\n".join(names) + "\n\n", "utf-8")
    options = [
        "--seed",
        "spring",
        "--learners",
        str(tmp_path / "class.txt"),
        "--key",
        str(tmp_path / "key.csv"),
    ]
    assert main(["lessons", str(path), *options]) == 0
    assert capsys.readouterr().out == "crops  Rain and harvest\n"
    key = rows_of(tmp_path / "key.csv")
    assert [row["Name as typed"] for row in key[::2]] == ["김민수", "'=Lee", "Park", "Choi"]
    assert key[1]["Answer"] == "Scaling: Z-score"
    assert len({row["Answer"] for row in key[::2]}) > 1

    attempt = Attempt(opened(path, "김 민수", "Spring"), tmp_path)
    for typed in ("77", "77", key[0]["Answer"]):
        attempt.answer(attempt.step.questions[0], [typed])
    write_csv(answer_sheet([attempt]), tmp_path / "answers.csv")
    first, second = rows_of(tmp_path / "answers.csv")
    assert list(first.values())[:6] == list(key[0].values())[:6]
    assert list(first.values())[6:] == ["77", key[0]["Answer"], "2", "right", "김 민수"]
    assert second["Outcome"] == "not answered"
    assert (tmp_path / "crops.csv").read_text() == CROPS


def test_sheets_have_the_same_headings_and_outcomes_in_either_language(tmp_path, either_language):
    write_csv(answer_sheet([Attempt(opened(crops_lesson(tmp_path)), tmp_path)]), tmp_path / "answers.csv")
    row = rows_of(tmp_path / "answers.csv")[0]
    assert "".join(row).isascii() and row["Outcome"] == "not answered"


@pytest.mark.parametrize(("names", "cause"), [("", "needs the class list"), ("Kim Min\nkimmin", "twice")])
def test_a_class_list_that_would_give_a_wrong_key_is_refused(names, cause):
    with pytest.raises(InputError, match=cause):
        learners_of(names, "spring")


def test_the_key_reads_a_lessons_table_once_for_the_whole_class(tmp_path):
    def remove_it_after_the_first(share):
        if share >= 0.5:
            (tmp_path / "crops.csv").unlink(missing_ok=True)

    files, learners = [read_lesson(crops_lesson(tmp_path))], learners_of("Kim\nLee", "spring")
    write_csv(answer_key(files, learners, remove_it_after_the_first), tmp_path / "key.csv")
    assert len(rows_of(tmp_path / "key.csv")) == 4 and not (tmp_path / "crops.csv").exists()


def test_a_fault_that_only_some_numbers_bring_out_names_the_learner(tmp_path):
    file = read_lesson(crops_lesson(tmp_path, "whole(1, 4)", "whole(1, 9)"))
    with pytest.raises(InputError, match=r"With the numbers of [A-H]: .*step 1, question 1"):
        answer_key([file], learners_of("\n".join("ABCDEFGH"), "spring"))


def test_the_command_lists_the_course_and_names_an_unknown_lesson(capsys, either_language):
    main(["lessons", "--language", either_language])
    lines = capsys.readouterr().out.splitlines()
    title = {"en": "The curse of dimensionality", "ko": "차원의 저주"}[either_language]
    assert len(lines) == 9 and lines[4].split(maxsplit=1) == ["curse", title]
    with pytest.raises(SystemExit, match="2"):
        main(["lessons", "cursed"])
    assert "gradient-descent" in capsys.readouterr().err
