import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.teach.conventions.pasted import HEAD, read_blocks

MATRIX = [[0.521, -0.377], [-0.269, -0.923], [0.58, -0.024]]


def values(text):
    return [block.values.tolist() for block in read_blocks(text)]


@pytest.mark.parametrize(
    "text",
    [
        "2.158 0.096",
        "2.158 and 0.096.",
        "2.158,0.096",
        "2,158; 0,096",
        "2,158, 0,096",
        "2,158\t0,096\r\n",
        "array([2.158e+00, 9.6e-02], dtype=float32)",
        "[np.float64(2.158), np.float64(0.096)]",
        "[2.158\n 0.096]",
        "[1] 2.158\n[2] 0.096",
        "PC1 = 2.158, PC2 = 0.096",
        "PC 1: 2.158, PC 2: 0.096",
        "Comp.1 Comp.2\n2.158 0.096",
        "λ1=2.158 λ2=0.096",
        "[2.158+0.j 0.096 +0.j]",
        "c(2.158, 0.096)",
        "2.158% 0.096%",
        "Out[7]: array([2.158, 0.096])",
    ],
)
def test_a_list_is_read_however_it_is_printed(text):
    assert values(text) == [[[2.158, 0.096]]]


@pytest.mark.parametrize(
    "text",
    [
        str(np.array(MATRIX)),
        repr(np.array(MATRIX)),
        str(MATRIX),
        str(pd.DataFrame(MATRIX)),
        pd.DataFrame(MATRIX).to_csv(),
        pd.DataFrame(MATRIX, ["a 1", "400m", "x.3"], ["PC1", "PC2"]).to_string(),
        pd.DataFrame(MATRIX).to_csv(sep=";", decimal=","),
        "       [,1]   [,2]\n[1,]  0.521 -0.377\n[2,] -0.269 -0.923\n[3,]  0.580 -0.024",
        "Component Matrix\n\tComponent\n\t1\t2\nlength\t,521\t-,377\nwidth\t-,269\t-,923\n"
        "depth\t,580\t-,024\n"
        "a. 2 components extracted.",
        "a .521 −.377\n\nb −.269 −.923\n\nc .580 −.024",
        "[0.521 -0.377; -0.269 -0.923; 0.58 -0.024]",
        "| a | 0.521 | -0.377 |\n| b | -0.269 | -0.923 |\n| c | 0.58 | -0.024 |",
        "crime 2010 0.521 -0.377\nb -0.269 -0.923\nc 0.58 -0.024",
    ],
)
def test_a_matrix_is_read_without_its_headings_and_row_names(text):
    assert values(text) == [MATRIX]


def test_a_zero_at_the_start_of_a_row_is_a_number():
    assert values("0\t0.6\t0.8\n0.6\t0.64\t-0.48") == [[[0, 0.6, 0.8], [0.6, 0.64, -0.48]]]
    assert values("1 0\n0 1") == [[[1, 0], [0, 1]]]


def test_thousands_may_be_grouped():
    assert values("7,011.11\t201.99") == [[[7011.11, 201.99]]]


def test_each_number_keeps_its_precision():
    np.testing.assert_allclose(read_blocks("2.158 0.10 9.6e-03")[0].units, [[1e-3, 1e-2, 1e-4]])


def test_a_table_that_r_continues_below_is_joined():
    assert values("  PC1 PC2\na 0.1 0.2\nb 0.3 0.4\n  PC3\na 0.5\nb 0.6") == [
        [[0.1, 0.2, 0.5], [0.3, 0.4, 0.6]]
    ]


@pytest.mark.parametrize("printed", [str, repr, lambda table: str(pd.DataFrame(table))])
def test_only_what_comes_before_an_ellipsis_is_taken(printed):
    table = np.random.default_rng(0).normal(size=(400, 40))
    (block,) = read_blocks(printed(table))
    height, width = block.values.shape
    assert height >= 3 and width >= 2
    np.testing.assert_allclose(block.values, table[:height, :width], atol=1e-6)


def test_a_long_paste_is_cut_between_numbers():
    assert values("1.23456 " * 100_000) == [[[1.23456] * HEAD]]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.text("0123456789.,-e[] \n;a%…²", max_size=40))
def test_any_text_gives_finite_rectangles(text):
    for block in read_blocks(text):
        assert block.values.size and np.isfinite(block.values).all() and (block.units > 0).all()
