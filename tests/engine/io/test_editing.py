import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.core.notices import InputError
from engine.core.recipe import Recipe, Role
from engine.core.reshaping import with_blank_rows
from engine.io import editing
from engine.io.joining import join
from engine.io.remap import same_rows, with_ids_of
from engine.stats.pca.analysis import analyse
from tests.support import read_text

TEXT = "name,a,b\nn1,3,1.5\nn2,1,2\nn3,2,0.5\n"


def rows_of(table):
    return [list(row) for row in zip(*(column.texts(slice(None)) for column in table.columns), strict=True)]


def pasted(table, text, top=0, left=0):
    return editing.with_block(table, np.arange(top, len(table)), left, editing.block_of(text))


@pytest.mark.parametrize(
    ("text", "block"),
    [
        ("1,5", [["1,5"]]),
        ("1,5\n2,25\n", [["1,5"], ["2,25"]]),
        ("Site 3\nNew York\n", [["Site 3"], ["New York"]]),
        ("Smith, J\nDoe, A", [["Smith, J"], ["Doe, A"]]),
        ("1.5, 2\n3, 4", [["1.5", "2"], ["3", "4"]]),
        ("1 2 3", [["1", "2", "3"]]),
        ('a\t"b\nc"\r\n\r\n1\r\n', [["a", "b\nc"], ["", ""], ["1", ""]]),
        ("\t1\n2\t\n", [["", "1"], ["2", ""]]),
    ],
)
def test_the_clipboard_is_cut_into_cells(text, block):
    assert editing.block_of(text) == block


def test_pasted_names_name_new_columns_and_are_not_pasted_into_their_own():
    table = pasted(read_text(TEXT), "a\tc\n7\t4\n8\t5\n9\t6", left=3)
    assert [column.name for column in table.columns] == ["name", "a", "b", "a (2)", "c"]
    assert rows_of(pasted(read_text(TEXT), "name\ta\tb\nn4\t5\t6", top=3))[3:] == [["n4", "5", "6"]]


def test_an_edit_shares_the_other_columns_and_leaves_the_old_table_as_it_was():
    table = read_text(TEXT)
    edited = editing.with_cells(table, np.array([1]), {2: ["−7"]})
    assert edited.columns[2] is table.columns[2] and table.columns[1].text(1) == "1"
    assert (edited.columns[1].low, edited.columns[1].high) == (-7, 3)
    assert editing.with_cells(table, np.array([1]), {1: ["n2"], 2: ["1.0"]}) is table
    with pytest.raises(InputError, match="too large"):
        editing.with_cells(table, np.array([1]), {2: ["1e999"]})


def test_roles_follow_the_values_but_an_identifier_stays_one():
    table = read_text("id,a,b\n007,1,5\n008,2,5\n009,4,5\n")
    edited = editing.with_cells(table, np.array([0]), {1: ["010"], 3: ["6"]})
    assert [column.guess.role for column in edited.columns] == [Role.LABEL, Role.VARIABLE, Role.VARIABLE]
    assert edited.columns[0].texts(slice(None)) == ["010", "008", "009"]


STEPS = st.tuples(
    st.sampled_from(["type", "insert", "delete"]),
    st.integers(0, 9),
    st.integers(0, 3),
    st.sampled_from(["", "1", "2.5", "-3", "x", "y"]),
)


@given(st.lists(STEPS, max_size=25))
def test_any_run_of_edits_agrees_with_the_same_edits_on_lists(steps):
    table, expected = editing.empty_table(2, 4), [[""] * 4, [""] * 4]
    for step, row, column, text in steps:
        row %= len(table) + (step != "delete")
        if step == "insert":
            table = with_blank_rows(table, row)
            expected.insert(row, [""] * 4)
        elif step == "delete":
            table = editing.without_rows(table, np.array([row]))
            expected = expected[:row] + expected[row + 1 :] or [[""] * 4]
        else:
            with contextlib.suppress(editing.NotNumberError):
                table = editing.with_block(table, np.arange(len(table))[row : row + 1], column, [[text]])
                expected += [[""] * 4] * (row == len(expected))
                expected[row][column] = text
        assert rows_of(table) == expected and len(set(table.row_ids)) == len(table)


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        (TEXT, "name,a,b\nn2,9,9\nn0,1,2\nn1,3,1.5\n", [0]),
        (TEXT, "name,a,b\nn1,3,1.5\nn3,2,0.5\n", []),
        ("a,b\n3,1\n1,2\n2,5\n", "a,b\n3,1\n1,7\n2,5\n4,4\n", [1]),
        ("a,b\n3,1\n1,2\n2,5\n", "a,b\n4,4\n2,5\n3,1\n1,2\n", [3]),
        ("a,b\n3,1\n1,2\n2,5\n", "a,b\n3,1\n2,5\n", []),
        ("a,b\n3,1\n1,2\n2,5\n", "a,b\n9,8\n7,7\n6,4\n", []),
    ],
)
def test_the_second_row_is_found_again_in_a_changed_file(old, new, found):
    old = read_text(old)
    new = with_ids_of(old, read_text(new), old)
    assert np.flatnonzero(same_rows(old, np.arange(3) == 1, new)).tolist() == found


def test_details_are_joined_by_identifier_whatever_their_order_case_or_zeros():
    joined = join(
        read_text("id,a\n7,1.5\n8,2.5\n9,1\n"), read_text("lot,code,w\nx,009,1.5\ny,007,2\nx,005,4\n")
    )
    assert rows_of(joined.table) == [["7", "1.5", "y", "2"], ["8", "2.5", "", ""], ["9", "1", "x", "1.5"]]
    assert (joined.without_details, joined.unused_details) == (["8"], ["005"])
    assert joined.table.columns[3].guess.role is Role.LABEL


def test_the_first_typed_row_is_too_few_and_not_constant():
    table = editing.with_block(editing.empty_table(), np.array([0]), 0, [["1", "2"]])
    with pytest.raises(InputError, match="at least two rows"):
        analyse(table, Recipe())
