"""Hidden cells, percentages, durations, errors and uncalculated formulas in .xlsx files."""

import json
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from engine.core.notices import InputError
from engine.core.recipe import Recipe
from engine.io.formats import xlsx
from engine.io.options import ReadOptions
from engine.io.project.file import Project, open_project, save_project
from engine.io.reader import read_table
from engine.stats.pca.analysis import analyse
from engine.stats.pca.new_rows import place
from tests.engine.io.support import CLEAN, cells, said
from tests.support import analyze, read_text

ROWS = [line.split(",") for line in CLEAN.split()]
SHARES = [["name", "share", "size"], ["p", 0.564, 3], ["q", 0.57, 8], ["r", 0.071, 4], ["s", 1.25, 6.5]]
FIXTURE = Path(__file__).parents[2] / "fixtures" / "format-1-percentages.eigenlab"


def workbook(path, rows, formats=None, change=None):
    with xlsxwriter.Workbook(path, {"strings_to_numbers": True}) as book:
        sheet = book.add_worksheet()
        styles = {column: book.add_format({"num_format": code}) for column, code in (formats or {}).items()}
        for row, values in enumerate(rows):
            for column, value in enumerate(values):
                sheet.write(row, column, value, styles.get(column))
        if change:
            change(sheet)
    return path


def rewritten(path, change):
    """Write the sheet's XML as another program would."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, change(xml) if "worksheets/" in name else xml)
    return path


def hide(sheet):
    sheet.set_row(2, options={"hidden": True})
    sheet.set_column(2, 2, options={"hidden": True})
    sheet.set_column(9, 16383, options={"hidden": True})


DIALECTS = {
    "Excel": str,
    "LibreOffice": lambda xml: re.sub(
        '<row (r="1")', r'<row \1 hidden="false"', xml.replace('n="1"', 'n="true"')
    ),
    "no addresses": lambda xml: re.sub(r' r="\w+"', "", xml),
    "style first": lambda xml: re.sub(r'( r="\w+")( s="\d+")', r"\2\1", xml),
    "prefixed": lambda xml: re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x="),
}


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("chunk", [700, xlsx._CHUNK])
def test_hidden_cells_stay_out_until_the_notice_brings_them_back(tmp_path, monkeypatch, dialect, chunk):
    monkeypatch.setattr(xlsx, "_CHUNK", chunk)
    path = rewritten(workbook(tmp_path / "b.xlsx", ROWS, {3: "0%"}, hide), DIALECTS[dialect])
    table = read_table(path)
    assert list(cells(table)) == ["name", "a", "c"]
    assert cells(table)["c"] == ["-325", "175", "-200", "25"]
    rows, columns = (notice for notice in table.notices if "hidden" in str(notice))
    assert (str(rows.why)[-6:], str(columns.why)[-9:]) == ("row 3.", "column C.")
    assert cells(read_table(path, ReadOptions(**rows.remedy.reading)))["b"] == cells(read_text(CLEAN))["b"]


def test_the_command_line_brings_hidden_cells_back(tmp_path):
    path = workbook(tmp_path / "b.xlsx", ROWS, change=hide)
    used = [json.loads(analyze(path, "--json", *more))["rows_used"] for more in ([], ["--keep-hidden"])]
    assert used == [4, 5]


def test_a_hidden_sheet_is_not_chosen(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "b.xlsx", {"strings_to_numbers": True}) as book:
        for rows in (SHARES, ROWS):
            sheet = book.add_worksheet()
            for row, values in enumerate(rows):
                sheet.write_row(row, 0, values)
        sheet.activate()
        book.worksheets()[0].hide()
    assert cells(read_table(path)) == cells(read_text(CLEAN))


@pytest.mark.parametrize(
    "change", [None, lambda sheet: sheet.write_string(2, 1, "57%"), lambda sheet: sheet.write(2, 1, 0.57)]
)
@pytest.mark.parametrize("code", ["0%", "0.0%;[Red]-0.0%"])
def test_a_percentage_has_the_value_that_it_has_in_a_csv(tmp_path, change, code):
    table = read_table(workbook(tmp_path / "b.xlsx", SHARES, {1: code, 2: '0.0"%"'}, change))
    assert cells(table)["share"] == ["56.4", "57", "7.1", "125"]
    assert cells(table)["size"] == ["3", "8", "4", "6.5"]


def test_durations_are_seconds_and_times_of_day_are_not(tmp_path):
    rows = [["long", "lap", "at"], *([days, days / 1440, days / 4] for days in (0.5, 1.25, 2))]
    found = cells(read_table(workbook(tmp_path / "b.xlsx", rows, {0: "[h]:mm", 1: "mm:ss.0", 2: "h:mm"})))
    assert (found["long"], found["lap"]) == (["43200", "108000", "172800"], ["30", "75", "120"])
    assert found["at"][0] == "03:00:00"


def test_an_error_is_named_and_a_calculated_zero_is_a_value(tmp_path):
    def calculate(sheet):
        sheet.write_formula("B2", "=1/0", value="#DIV/0!")
        sheet.write_formula("B3", "=1-1", value=0)

    table = read_table(workbook(tmp_path / "b.xlsx", ROWS, change=calculate))
    assert cells(table)["a"][:2] == ["", "0"]
    assert "B2 #DIV/0!" in said(table)
    assert "uncalculated" not in said(table)


@pytest.mark.parametrize("saved", ["<v>0</v>", "<v></v>", "<v />", ""])
def test_an_uncalculated_formula_is_named_and_is_no_zero(tmp_path, saved):
    def unsaved(path):
        return rewritten(path, lambda xml: xml.replace("</f><v>0</v>", f"</f>{saved}"))

    path = workbook(tmp_path / "b.xlsx", ROWS, change=lambda sheet: sheet.write("C3", "=B3*2"))
    table = read_table(unsaved(path))
    assert cells(table)["b"][:3] == ["20", "", "10"]
    assert "1 uncalculated formula is missing: no result is saved in C3" in said(table)
    with pytest.raises(InputError, match="never calculated"):
        read_table(unsaved(workbook(path, [["a", "b"], *[["=RAND()"] * 2] * 4])))


def test_a_workbook_that_was_cut_short_is_called_damaged(tmp_path):
    path = workbook(tmp_path / "b.xlsx", ROWS)
    path.write_bytes(path.read_bytes()[:-300])
    with pytest.raises(InputError, match="damaged"):
        read_table(path)


def shares_as(form, path, rows):
    if form == "workbook":
        return read_table(workbook(path.with_suffix(".xlsx"), [SHARES[0], *rows], {1: "0.0%"}))
    written = {"signs": "{:.1%}".format, "fractions": str, "bare": lambda share: f"{100 * share:.1f}"}[form]
    frame = pd.DataFrame([[name, written(share), size] for name, share, size in rows], columns=SHARES[0])
    frame.to_csv(path, index=False)
    return read_table(path)


@pytest.mark.parametrize(
    ("fitted", "new"),
    [
        (fitted, new)
        for fitted in ("workbook", "signs", "fractions", "bare", "format 1")
        for new in ("workbook", "signs")
    ]
    + [("workbook", "fractions"), ("signs", "fractions"), ("workbook", "bare"), ("format 1", "fractions")],
)
@pytest.mark.parametrize("rows", [slice(1, None), slice(3, 4)])
def test_new_rows_are_read_in_the_units_of_the_fit(tmp_path, fitted, new, rows):
    if (path := FIXTURE if fitted == "format 1" else tmp_path / "p.eigenlab") != FIXTURE:
        save_project(Project(shares_as(fitted, tmp_path / "fit.csv", SHARES[1:])), path)
    result = analyse(open_project(path).table, Recipe())
    placed = place(result, Recipe(), shares_as(new, tmp_path / "new.csv", SHARES[rows]))
    np.testing.assert_allclose(
        placed.scores(), result.scores()[rows.start - 1 :][: len(SHARES[rows])], atol=1e-9
    )


def test_a_sheet_that_shows_nothing_says_so(tmp_path):
    path = workbook(tmp_path / "b.xlsx", ROWS, change=lambda s: s.set_column("A:D", options={"hidden": True}))
    with pytest.raises(InputError, match="Every cell of the sheet is hidden"):
        read_table(path)
