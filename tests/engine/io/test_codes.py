import numpy as np
import pytest

from tests.support import read_text


def table_with(codes, base=None, **options):
    """`codes` maps (row, column) to what stands there instead of a value between 10 and 60."""
    values = np.random.default_rng(0).uniform(10, 60, (40, 3)).round(1) if base is None else base
    for place, code in codes.items():
        values[place] = code
    return read_text("a,b,c\n" + "\n".join(",".join(map(repr, row)) for row in values.tolist()), **options)


def gaps(table):
    return [column.missing for column in table.columns]


@pytest.mark.parametrize("code", [-999, -9999, 1e30, -3.4e38])
def test_a_conventional_code_is_missing_until_the_user_says_otherwise(code):
    codes = {(3, 0): code, (9, 0): code}
    table = table_with(codes)
    assert gaps(table) == [2, 0, 0]
    assert gaps(table_with(codes, **table.notices[0].remedy.reading)) == [0, 0, 0]


@pytest.mark.parametrize("code", [-200, 9999, -77.7])
def test_an_isolated_value_is_a_code_in_several_columns_and_a_suspect_in_one(code):
    assert gaps(table_with({(3, 0): code, (9, 0): code, (5, 1): code})) == [2, 1, 0]
    if code == round(code):
        alone = {(3, 0): code, (9, 0): code}
        table = table_with(alone)
        assert gaps(table) == [0, 0, 0]
        assert gaps(table_with(alone, **table.notices[0].remedy.reading)) == [2, 0, 0]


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
    assert table_with({(1, 0): 1, (2, 0): 1}, shares).notices == ()
    assert "may mean" in str(table_with({(1, 0): 9, (2, 0): 9}, shares).notices[0])
