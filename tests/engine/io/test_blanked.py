"""Saving a table loses no cell that counts as missing, and invents none."""

import csv

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from engine.core.recipe import Recipe
from engine.core.reshaping import with_blank_rows
from engine.io import editing
from engine.io.joining import join
from engine.io.project.file import Project, open_project, save_project
from engine.io.reader import read_table
from engine.io.remap import with_ids_of
from engine.present.export.workbook import write_workbook
from engine.present.result_table import delimited, table_as_read
from engine.stats.pca.analysis import analyse
from tests.support import read_text

GAPS = ["", "NA", "n/a", "-", "NaN", "-9999", "<0.5", "lost, sorry", "Inf", "-inf", "1e999", "#DIV/0!"]


def grid(gaps=GAPS, width=3, length=24):
    rows = [[f"s{i}", *(f"{(7 * i + i * j) % 23}.5" for j in range(width))] for i in range(length)]
    for place, gap in enumerate(gaps):
        rows[1 + place][1 + place % width] = gap
    return [["name", *(f"v{j}" for j in range(width))], *rows]


def text_of(rows, separator=",", end="\n"):
    return end.join(separator.join(f'"{c}"' if " " in c else c for c in row) for row in rows)


def saved(table):
    return list(csv.reader("".join(delimited(table_as_read(table, "Data"))).splitlines()))


@pytest.mark.parametrize("width", [3, 120])
@pytest.mark.parametrize(
    ("separator", "end"), [(",", "\n"), (";", "\r\n"), (", ", "\n"), ("\t", "\n\n"), (" ", "\n")]
)
def test_every_kind_of_blanked_cell_is_saved_as_it_was_read(piece_size, tmp_path, separator, end, width):
    gaps = GAPS[separator == " " :]
    (path := tmp_path / "a.txt").write_bytes(text_of(rows := grid(gaps, width), separator, end).encode())
    table = read_table(path)
    assert sum(column.missing for column in table.columns) == len(gaps)
    assert saved(table) == rows


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(GAPS[:6]), max_size=12), st.sampled_from([3, 120]))
def test_only_cells_that_held_something_are_listed(gaps, width):
    table = read_text(text_of(rows := grid(gaps, width)))
    assert saved(table) == rows and len(table.blanked) == len(list(filter(None, gaps)))


@pytest.mark.parametrize("change", [{5: -1}, {5: -1, 9: 1}])
def test_a_wide_table_with_uneven_rows_is_not_shifted(change):
    rows = grid([], 120)
    for row, more in change.items():
        rows[row] = rows[row][:-1] if more < 0 else [*rows[row], ""]
    assert saved(read_text(text_of(rows))) == [[*row, ""][:121] for row in rows]


def test_filled_values_are_not_saved():
    table = read_text(text_of(rows := grid()))
    assert len(analyse(table, Recipe()).rows) == 24 and saved(table) == rows


def test_a_word_for_missing_in_a_text_column_is_saved_too():
    rows = grid(["NA"])
    rows[5][0] = "NA"
    table = read_text(text_of(rows))
    assert table.columns[0].missing == 1 and saved(table) == rows


def test_they_follow_their_cells_through_edits_and_a_project(tmp_path):
    rows = grid()
    table = editing.with_cells(read_text(text_of(rows)), np.array([2, 5, 20]), {3: ["8", "", "n.d."]})
    rows[3][2], rows[6][2], rows[21][2] = "8", "", "n.d."
    table = editing.with_new_columns(with_blank_rows(editing.without_rows(table, np.array([0, 3])), 0), 1)
    rows = [rows[0], [""] * 4, *rows[2:4], *rows[5:]]
    save_project(Project(table), tmp_path / "a.eigenlab")
    for kept in (table, open_project(tmp_path / "a.eigenlab").table):
        assert [[row[0], *row[2:]] for row in saved(kept)] == rows
        assert not any(row[1] for row in saved(kept)[1:])


def test_clearing_a_blanked_cell_is_an_edit():
    table = editing.with_cells(read_text(text_of(grid(["<0.5"]))), np.array([1]), {2: [""]})
    assert saved(table) == grid([""]) and len(table.edit_log.cells[2]) == 1


def test_a_column_that_becomes_numeric_keeps_its_words_for_missing():
    table = read_text("a,b,c\n1,2,x\n2,1,y\n3,5,n.d.\n4,4,7\n")
    table = editing.with_cells(editing.without_rows(table, np.array([0])), np.array([0]), {3: ["6"]})
    assert table.columns[2].missing == 1 and [row[2] for row in saved(table)] == ["c", "6", "n.d.", "7"]


def test_a_transposed_table_keeps_them():
    rows = grid()
    rows[0][0] = "sample"
    assert saved(read_text(text_of(zip(*rows, strict=True)), transpose=True)) == rows


def test_joined_details_and_renumbered_columns_keep_them():
    header, *body = grid()
    table = read_text(text_of([row[:3] for row in (header, *body)]))
    details = read_text(text_of([[row[0], row[3]] for row in (header, *body[::-1])]))
    joined = join(table, details).table
    assert saved(joined) == grid() == saved(with_ids_of(details, joined, details))


def test_a_workbook_has_codes_as_numbers_and_reads_back_the_same(tmp_path):
    write_workbook([table_as_read(read_text(text_of(grid())), "Data")], [], path := tmp_path / "a.xlsx")
    rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert (rows[7][3], rows[8][1], rows[9][1]) == (-9999, "<0.5", float(grid()[9][1]))
    assert saved(read_table(path)) == grid()


def test_a_stray_formula_is_saved_as_text_however_often():
    once = saved(read_text(text_of(grid(["=A1"]))))
    assert once == grid(["'=A1"]) == saved(read_text(text_of(once)))


@pytest.mark.parametrize("mark", ".,")
def test_a_wide_table_with_a_few_words_has_the_numbers_of_a_narrow_one(mark):
    rows = [
        [cell.replace(".", mark) for cell in row] for row in grid(["$1.25", "oops", "", "7.5%"], 120, 300)
    ]
    rows[290][3] = "n/a"
    wide, narrow = (read_text(text_of([row[:width] for row in rows], ";")) for width in (121, 6))
    assert [row[:6] for row in saved(wide)] == saved(narrow) and wide.columns[1].values[1] == 1.25


@pytest.mark.parametrize("gaps", [["NA", "NA"], ["NA", ""], ["NA", "Inf"]])
def test_a_blank_cell_is_not_taken_for_an_na_among_the_labels(gaps):
    rows = grid(gaps)
    rows[9][0] = "NATO"
    assert saved(read_text(text_of(rows))) == rows
