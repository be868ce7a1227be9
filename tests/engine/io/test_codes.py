import numpy as np
import pytest

from engine.io.decisions.codes import read_like
from engine.io.project.file import Project, open_project, save_project
from tests.support import read_text


def table_with(codes, base=None, **options):
    """`codes` maps (row, column) to what stands there instead of a value between 10 and 60."""
    values = np.random.default_rng(0).uniform(10, 60, (40, 3)).round(1) if base is None else base
    for place, code in codes.items():
        values[place] = code
    return read_text("a,b,c\n" + "\n".join(",".join(map(repr, row)) for row in values.tolist()), **options)


def gaps(table):
    return [column.missing for column in table.columns]


@pytest.mark.parametrize("code", [-999, -9999, -200, -3.4e38])
def test_a_negative_code_far_below_all_else_is_missing_until_the_user_says_otherwise(code):
    codes = {(3, 0): code, (9, 0): code}
    table = table_with(codes)
    assert gaps(table) == [2, 0, 0]
    assert gaps(table_with(codes, **table.notices[0].remedy.reading)) == [0, 0, 0]


@pytest.mark.parametrize("code", [99, 999, 9999, 999.9, 9.96921e36, -1, -9])
def test_a_plausible_code_is_only_suggested_and_only_where_it_stands_apart(code):
    base = np.random.default_rng(0).uniform([10, 10, min(code, 0)], [60, 60, max(code, 50)], (40, 3)).round(1)
    codes = {(3, 0): code, (9, 0): code, (5, 1): code, (7, 2): code}
    table = table_with(codes, base)
    (question,) = table.suggestions
    assert (gaps(table), question.id) == ([0, 0, 0], "missing-code")
    accepted = table_with(codes, base, **question.remedy.reading)
    assert (gaps(accepted), accepted.suggestions) == ([2, 1, 0], ())


def test_the_codes_of_a_questionnaire_are_asked_about_together():
    answers = np.random.default_rng(0).integers(1, 6, (40, 3))
    (question,) = table_with({(1, 0): 8, (2, 0): 9, (3, 1): 9}, answers).suggestions
    assert question.remedy.reading == {"column_codes": (("a", "8"), ("a", "9"), ("b", "9"))}


@pytest.mark.parametrize("limit", [64, 255, 300, 999, 1e30, -120])
def test_a_ceiling_or_a_floor_is_never_blanked(limit):
    base = np.random.default_rng(0).uniform(1, 8, (40, 3)).round(1) - 60 * (limit < 0)
    assert gaps(table_with({(row, row % 3): limit for row in range(15)}, base)) == [0, 0, 0]


def test_a_code_for_one_column_is_a_value_in_the_others_and_holds_for_new_rows():
    text = "a,b,c,kind\n" + "7,7,1,x\nlost,2,lost,lost\n3,4,5,y\n4,1,2,y\n5,3,3,x\n"
    table = read_text(text, column_codes=(("a", "7"), ("a", "lost"), ("kind", "x")))
    assert gaps(table) == [2, 0, 1, 2] and [str(notice.why)[-5:] for notice in table.notices] == ["of c."]
    new = read_text("a,b\n7,7\n1,2\n").columns
    read = [read_like(column, table.by_id[column.id], table.missing_codes) for column in new]
    assert [column.missing for column in read] == [1, 0]
    assert "no column called z" in str(read_text(text, column_codes=(("z", "7"),)).notices[-1])


def test_one_code_does_not_hide_another():
    assert gaps(table_with({(1, 0): -9999, (2, 0): -9999, (3, 0): -999, (4, 0): -999})) == [4, 0, 0]


def test_real_values_stay():
    zeros = {(row, column): 0 for row in (1, 2) for column in (0, 1)}
    assert gaps(table_with(zeros, np.random.default_rng(0).uniform(100, 110, (40, 3)))) == [0, 0, 0]
    assert gaps(table_with({(1, 0): -999, (2, 0): -999}, np.linspace(-990, 500, 120).reshape(40, 3))) == [
        0,
        0,
        0,
    ]
    assert gaps(table_with({}, np.geomspace(1e29, 1e33, 120).reshape(40, 3))) == [0, 0, 0]
    assert gaps(read_text("a,b\n-5,1\n1,-5\n2,2\n3,4\n4,3\n")) == [0, 0]


def test_a_small_whole_number_is_no_suspect():
    shares = np.random.default_rng(0).uniform(0, 0.3, (40, 3))
    assert table_with({(1, 0): 1, (2, 0): 1}, shares).suggestions == ()
    assert table_with({(1, 0): 9, (2, 0): 9}, shares).suggestions


def test_a_project_keeps_the_codes_of_one_column(tmp_path):
    table = table_with({(3, 1): 99}, column_codes=(("b", "99"),))
    save_project(Project(table), tmp_path / "p.eigenlab")
    assert open_project(tmp_path / "p.eigenlab").table.missing_codes.by_column == ((2, 99),)
