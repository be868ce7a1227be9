"""Notices follow the edits that are made to a table, into a project and out again."""

import numpy as np
import pytest

from engine.core.reshaping import with_blank_rows, without_columns
from engine.core.table import NumberColumn
from engine.io import editing
from engine.io.project.file import Project, open_project, save_project
from engine.io.remap import with_ids_of
from engine.io.text import source as text_source
from tests.support import read_text


def table_with(*cells):
    """Thirty rows, with these texts in column b from row 20 on."""
    b = [f"{n * 7 % 31}.5" for n in range(30)]
    b[20 : 20 + len(cells)] = cells
    return read_text("name,a,b\n" + "".join(f"n{n},{n * n % 17}.25,{b[n]}\n" for n in range(30)))


def typed(table, row, column, text):
    return editing.with_block(table, np.array([row]), column, [[text]])


def said(table):
    return [str(notice.what) for notice in table.notices]


@pytest.mark.parametrize("cell", ["12.3o", "inf", "-9999"])
def test_a_notice_ends_with_the_cell_that_it_is_about(cell, monkeypatch):
    monkeypatch.setattr(text_source, "PIECE_BYTES", 20)
    monkeypatch.setattr(text_source, "PIECE_BYTES_PER_COLUMN", 0)
    table = table_with(cell)
    [found] = said(table)
    assert said(typed(table, 20, 2, "12.3")) == ["1 cell was edited by hand"]
    assert said(typed(with_blank_rows(table, 0), 21, 2, "12.3")) == ["1 cell was edited by hand"]
    assert said(typed(table, 19, 2, "12.3")) == [found, "1 cell was edited by hand"]
    assert said(editing.without_rows(table, np.array([20]))) == ["1 row was deleted by hand"]
    assert said(without_columns(table, {3})) == ["1 column was deleted by hand"]


def test_a_notice_says_how_many_of_its_cells_were_edited():
    table = typed(table_with("x", "y"), 20, 2, "1")
    assert said(table)[0] == "2 stray words count as missing (1 cell since edited)"
    assert said(typed(table, 21, 2, "1")) == ["2 cells were edited by hand"]


def test_a_short_row_is_settled_by_filling_it():
    table = read_text("a,b,c\n1,2,3\n4,5\n7,8,2\n3,1,9\n")
    assert said(table) == ["1 row is short of cells"]
    assert said(typed(table, 1, 2, "6")) == ["1 cell was edited by hand"]


def test_deleting_the_rows_with_words_leaves_a_column_of_numbers():
    table = table_with(*["spilt"] * 8)
    assert said(table) == ["b is read as text"]
    table = editing.without_rows(table, np.arange(20, 28))
    assert said(table) == ["8 rows were deleted by hand"] and isinstance(table.columns[2], NumberColumn)


def test_a_corrected_column_keeps_its_decimal_commas():
    table = read_text("a;b\n1;1,234\n2;low\n3;2,5\n4;low\n")
    assert typed(typed(table, 1, 1, "1"), 3, 1, "2").columns[1].values.tolist() == [1.234, 1, 2.5, 2]


def test_only_what_differs_from_the_source_is_counted():
    table = typed(typed(table_with(), 0, 1, "5"), 0, 1, "6")
    table = editing.with_block(table, np.arange(1, 30), 1, [["1.25", "8"]])
    table = editing.without_rows(with_blank_rows(table, 0), np.array([0]))
    assert list(map(str, table.notices)) == [
        "2 cells were edited by hand: the table differs from its source in a, b."
    ]
    assert not typed(editing.empty_table(), 0, 0, "1").notices


def test_notices_follow_their_columns_through_a_reload():
    old = read_text("b,a\n1,2\n3,4\n")
    table = with_ids_of(old, table_with("x"), old)
    assert said(typed(table, 20, 2, "1")) == ["1 cell was edited by hand"]


def test_a_project_keeps_the_edits_and_what_the_notices_are_about(tmp_path):
    table = editing.without_rows(typed(table_with("x", "y", "-9999"), 20, 2, "1"), np.array([29]))
    table = without_columns(typed(table, 0, 0, "first"), {2})
    save_project(Project(table), tmp_path / "p.eigenlab")
    opened = open_project(tmp_path / "p.eigenlab").table
    assert list(map(str, opened.notices)) == list(map(str, table.notices)) and len(table.notices) == 5
    assert opened.read_notices[1].remedy.reading == {"real_values": (-9999,)}
    assert said(typed(opened, 21, 1, "2"))[:2] == ["-9999 counts as missing", "3 cells were edited by hand"]
