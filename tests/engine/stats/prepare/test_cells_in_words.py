"""Limits, dashes and answers in words, from the file to the fit."""

import json

import numpy as np
import pytest

from engine.core.recipe import Recipe
from engine.io.cells.answers import usual_order
from engine.present.result_table import table_as_read, write_csv
from engine.stats.pca.analysis import analyse
from engine.stats.pca.new_rows import place
from engine.stats.prepare.steps import apply_table_steps, parse_step, step_texts
from engine.stats.prepare.steps.defaults import default_steps, with_default_steps
from engine.stats.suggestions import suggestions_for_source
from tests.support import analyze, read_text, steps

AGREE = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


def csv_of(**columns):
    """These columns after two of measurements."""
    count = len(next(iter(columns.values())))
    numbers = np.random.default_rng(0).normal(10, 1, (2, count)).round(2)
    columns = {"u": numbers[0], "v": numbers[1], **columns}
    return (
        "\n".join(",".join(map(str, row)) for row in [columns, *zip(*columns.values(), strict=True)]) + "\n"
    )


def opened(**columns):
    table = read_text(csv_of(**columns))
    return table, with_default_steps(table, Recipe())


def cells(table, recipe, name):
    return next(c for c in apply_table_steps(table, recipe).columns if c.name == name).texts(slice(None))


def asked(table, recipe):
    return [
        each for each in suggestions_for_source(table, recipe) if each.id in ("not-detected", "dash-is-zero")
    ]


@pytest.mark.parametrize("cell", ["<0.5", "< 0.5", "≤0.5", "<.5", "ND(<0.5)", "<0.5 mg/L", "0.5미만"])
def test_a_value_below_one_limit_is_half_of_it_until_that_is_reversed(cell):
    table, recipe = opened(Pb=[cell, 0.9, cell, 1.4, cell, 2.2])
    assert cells(table, recipe, "Pb") == ["0.25", "0.9", "0.25", "1.4", "0.25", "2.2"]
    notice = analyse(table, recipe).notices[0]
    assert "3 cells" in str(notice) and "0.25" in str(notice) and not asked(table, recipe)
    undone = notice.remedy.applied_to(recipe)
    assert cells(table, undone, "Pb")[0] == "" and not asked(table, undone)


def test_a_value_above_one_limit_is_that_limit():
    table, recipe = opened(MIC=[">100", 20.5, 70, 35, ">100", 12])
    assert cells(table, recipe, "MIC")[::4] == ["100", "100"]


@pytest.mark.parametrize(
    ("column", "taken", "evidence"),
    [
        (["<0.2", 0.3, "<1", 1.4, 2.5, 2.2], [0.1, 0.3, 0.1, 1.4, 2.5, 2.2], "several limits"),
        (["<1", "<1", "<1", "<1", 2.5, 2.2], [0.5, 0.5, 0.5, 0.5, 2.5, 2.2], "67%"),
        (["ND", 0.8, "<LOD", 1.4, "bdl", 2.2], [0.4, 0.8, 0.4, 1.4, 0.4, 2.2], "not detected"),
        (["불검출", 0.8, "n.d.", 1.4, 3.3, 2.2], [0.4, 0.8, 0.4, 1.4, 3.3, 2.2], "not detected"),
        (["ND", 0.8, "<0.6", 1.4, 3.3, 2.2], [0.3, 0.8, 0.3, 1.4, 3.3, 2.2], "not detected"),
        ([">8", 0.8, ">16", 1.4, 3.3, 2.2], [8, 0.8, 16, 1.4, 3.3, 2.2], "several limits"),
    ],
)
def test_other_limits_wait_for_a_yes(column, taken, evidence):
    table, recipe = opened(Pb=column)
    (question,) = asked(table, recipe)
    assert cells(table, recipe, "Pb")[0] == "" and evidence in str(question.why)
    recipe = question.remedy.applied_to(recipe)
    assert list(map(float, cells(table, recipe, "Pb"))) == taken and not asked(table, recipe)


def test_classes_written_with_limits_stay_groups():
    table, recipe = opened(age=["<40", ">=40"] * 4, income=["<=50K", ">50K"] * 4, state=["ND", "SD"] * 4)
    assert not recipe.steps and not asked(table, recipe)
    assert [cells(table, recipe, name)[0] for name in ("age", "income", "state")] == ["<40", "<=50K", "ND"]


def test_new_rows_get_the_values_of_the_fitted_table():
    table, recipe = opened(
        Pb=["ND", 0.8, 1.1, 1.4, 3.3, 2.2], Cd=["<2", 3, 4.5, 6, 5, 7], Zn=[1.5, 2, 3, 5, 8, 9]
    )
    recipe = asked(table, recipe)[0].remedy.applied_to(recipe)
    new = read_text("u,v,Pb,Cd,Zn\n9,9,ND,<2,<1\n10,11,50,3,ND\n10,10,ND,4,2\n")
    assert place(analyse(table, recipe), recipe, new).values[:, 2:].tolist() == [[0.4, 1, 0.5], [0.4, 4, 2]]


def test_a_project_takes_a_yes_and_saves_the_table_as_it_was_read(tmp_path):
    text = csv_of(Pb=["ND", 0.8, 1.1, 1.4, 3.3, 2.2], Cd=["<2", 3, 4.5, 6, 5, 7], q=[*AGREE, "Agree"])
    (path := tmp_path / "wells.csv").write_text(text)
    analyze(path, "--out", tmp_path / "out")
    direct, saved = (
        json.loads(analyze(source, "--accept", "not-detected", "--json"))
        for source in (path, tmp_path / "out" / "project.eigenlab")
    )
    assert saved["rows_used"] == 6 and saved["eigenvalues"] == direct["eigenvalues"]
    assert json.loads(analyze(path, "--no-default-steps", "--json"))["steps"] == []
    write_csv(table_as_read(read_text(text), "wells"), tmp_path / "again.csv")
    assert "ND,<2,Strongly disagree" in (tmp_path / "again.csv").read_text("utf-8-sig")


def test_dashes_are_zeros_where_a_total_proves_it():
    table, recipe = opened(
        all=[5, 4, "-", 9, 3], pear=[2, "-", "-", 4, 1], fig=[3, 4, "-", 5, 2], rate=[1.5, 2, "-", 3, 4]
    )
    assert [cells(table, recipe, name)[2] for name in ("all", "pear", "fig", "rate")] == ["0", "0", "0", ""]


def test_other_dashes_among_counts_are_a_question_but_not_among_measurements():
    table, recipe = opened(all=[5, 7, 8, 9, 3], pear=[2, "-", 6, 4, 1], fig=[3, 4, 2, 5, 2])
    (question,) = asked(table, recipe)
    assert not recipe.steps and cells(table, question.remedy.applied_to(recipe), "pear")[1] == "0"
    assert not asked(*opened(grams=[3750, "-", 4100, 3300, 5200], length=[1.5, 2.5, "-", 0.1, 3]))


@pytest.mark.parametrize(
    "scale",
    [
        "Strongly Disagree,Disagree,Agree,Strongly Agree",
        "STRONGLY DISAGREE,DISAGREE,SOMEWHAT DISAGREE,NEITHER AGREE NOR DISAGREE,SOMEWHAT AGREE,"
        "AGREE,STRONGLY AGREE",
        "Disagree strongly,Disagree a little,Neutral,Agree a little,Agree strongly",
        "1 - Very dissatisfied,2 - Dissatisfied,3 - Neutral,4 - Satisfied,5 - Very satisfied",
        "Extremely unlikely,Moderately unlikely,Slightly unlikely,Slightly likely,Moderately likely,"
        "Extremely likely",
        "Very unclearly,Somewhat unclearly,Neither clearly nor unclearly (neutral),Somewhat clearly,"
        "Very clearly",
        "Not important,Slightly important,Moderately important,Important,Very important",
        "Not at all important,Not very important,Rather important,Very important",
        "Not sure of it at all,Slightly sure of it,Somewhat sure of it,Fairly sure of it,"
        "Completely sure of it",
        "Never,Rarely,Sometimes,Often,Always",
        "Never,Almost never,Sometimes,Fairly often,Very often",
        "Never,Monthly,Weekly,Daily",
        "Poor,Fair,Good,Very good,Excellent",
        "Very poor,Poor,Average,Good,Excellent",
        "전혀 그렇지 않다,그렇지 않다,보통이다,그렇다,매우 그렇다",
        "① 전혀 아니다,② 별로 아니다,③ 약간 그렇다,④ 매우 그렇다",
        "매우불만족,불만족,약간 불만족,보통,약간 만족,만족,매우만족",
        "전혀 없다,거의 없다,가끔,자주,항상",
    ],
)
def test_the_usual_scales_are_scored_in_their_order(scale):
    words = scale.split(",")
    assert usual_order(set(words)) == words
    table, recipe = opened(a=words * 2, b=words[::-1] * 2, c=sorted(words) * 2)
    assert cells(table, recipe, "a") == [str(point + 1) for point in range(len(words))] * 2
    assert recipe.steps == steps(*step_texts(recipe.steps))


def test_sibling_questions_share_a_scale_with_the_points_that_nobody_chose():
    first = ["agree", "Disagree", "Don't know", "Strongly agree", "N/A", "Disagree"]
    table, recipe = opened(a=first, b=["Neutral", "Agree", "Agree", "Neutral", "Agree", "Agree"])
    assert cells(table, recipe, "a") == ["4", "2", "", "5", "", "2"] and cells(table, recipe, "b")[:2] == [
        "3",
        "4",
    ]
    recipe = recipe.changed(missing="mean")
    new = read_text("u,v,a,b\n9,9,Strongly disagree,Neither agree nor disagree\n8,8,AGREE,Agree\n")
    assert place(analyse(table, recipe), recipe, new).values[:, 2:].tolist() == [[1, 3], [4, 4]]


def test_five_points_beside_seven_keep_their_own_scale_and_a_slip_is_a_gap():
    seven = [*AGREE[:2], "Somewhat disagree", "Neutral", "Somewhat agree", *AGREE[3:]]
    table, recipe = opened(a=AGREE * 21, b=["Agre", *(seven * 15)[1:]])
    assert cells(table, recipe, "a")[:5] == list("12345") and cells(table, recipe, "b")[:7] == ["", *"234567"]
    assert any("“Agre”" in str(notice) for notice in analyse(table, recipe).notices)


@pytest.mark.parametrize(
    "words", ["low,medium,high", "Poor,Fair,Good,Excellent", "yes,no", "never,former,current"]
)
def test_a_lone_group_among_measurements_stays_a_group(words):
    assert not default_steps(read_text(csv_of(kind=words.split(",") * 4)))


@pytest.mark.parametrize(
    ("step", "name", "scores"),
    [
        ("score=s,m,l", "size", "312312"),
        ("score=no,yes", "smokes", "101010"),
        ("score=smokes", "smokes", "101010"),
        ("score=yes,no@smokes", "smokes", "010101"),
    ],
)
def test_words_of_ones_own_are_scored_on_request(step, name, scores):
    table, _ = opened(size=["L", "S", "M"] * 2, smokes=["Yes", "No"] * 3)
    assert cells(table, Recipe(steps=(parse_step(step),)), name) == list(scores)


def test_what_was_reversed_stays_so_when_the_file_is_read_again():
    table, recipe = opened(Pb=["<1", 2, 3.5, 4, 5], q=AGREE)
    again, _ = opened(Pb=["<1", 2, 3.5, 4, 5], q=AGREE, r=AGREE)
    without_limits = recipe.changed(steps=recipe.steps[:1])
    assert step_texts(with_default_steps(again, without_limits, table).steps) == [
        f"score={','.join(AGREE)}@q,r"
    ]


def test_a_long_table_is_judged_by_the_limit_of_each_analyte(tmp_path):
    random, low = np.random.default_rng(0), {"Pb": "<0.5", "Cd": "<0.1", "Zn": "ND", "Cu": "<1"}
    lines = (
        f"s{n},{name},{low[name] if n == 3 else random.uniform(2, 6):.4}\n" for n in range(20) for name in low
    )
    (path := tmp_path / "long.csv").write_text(text := "Sample,Analyte,Value\n" + "".join(lines))
    recipe = with_default_steps(table := read_text(text), Recipe())
    assert [cells(table, recipe, name)[3] for name in low] == ["0.25", "0.05", "", "0.5"]
    analyze(path, "--ignore", "Sample", "--out", tmp_path / "out")
    saved = json.loads(analyze(tmp_path / "out" / "project.eigenlab", "--accept", "not-detected", "--json"))
    assert saved["rows_used"] == 20
    assert "Pb" in str(asked(table, Recipe(steps=steps("pivot=Sample,Analyte,Value")))[0])
