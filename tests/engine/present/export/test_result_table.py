import io
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from python_calamine import CalamineWorkbook

from engine.core.notices import InputError
from engine.core.progress import CancelledError
from engine.present.export.workbook import write_workbook
from engine.present.result_table import ResultTable, delimited, words, write_csv

LABELS = ["=1+1", "+x", "-y", "@z", "가나다", 'a "b",\nc']
NUMBERS = np.array([-1.5, 0.1 + 0.2, 1e-300, np.nan, 2007, 1 / 3])
SHEET = ResultTable("scores", [("=name", words(LABELS)), ("값", NUMBERS)])


@given(st.lists(st.floats(allow_infinity=False), min_size=1), st.sampled_from(",\t"))
def test_every_number_reads_back_exactly_in_its_own_row(values, separator):
    sheet = ResultTable(
        "s", [("n", words(["x"] * len(values))), ("a", np.array(values)), ("b", -np.array(values))]
    )
    frame = pd.read_csv(io.StringIO("".join(delimited(sheet, separator))), sep=separator, dtype=str)
    assert_array_equal(frame[["a", "b"]].map(float).to_numpy().T, [values, -np.array(values)])


def test_a_csv_keeps_labels_from_becoming_formulas_and_negative_numbers_numbers(tmp_path):
    write_csv(SHEET, tmp_path / "a.csv")
    frame = pd.read_csv(tmp_path / "a.csv")
    assert frame["'=name"].tolist() == ["'=1+1", "'+x", "'-y", "'@z", *LABELS[4:]]
    assert_array_equal(frame["값"], NUMBERS)


def test_a_workbook_holds_text_as_text_and_every_digit(tmp_path):
    write_workbook([SHEET, ResultTable("more", [("n", np.arange(3.0))])], ["a note"], tmp_path / "a.xlsx")
    with CalamineWorkbook.from_path(tmp_path / "a.xlsx") as book:
        assert book.sheet_names == ["scores", "more", "notes"]
        names, values = zip(*book.get_sheet_by_index(0, load_merged_cells=False).to_python(), strict=True)
    assert list(names) == ["=name", *LABELS]
    assert_array_equal([value or np.nan for value in values[1:]], NUMBERS)
    with ZipFile(tmp_path / "a.xlsx") as archive:
        assert b"<f>" not in archive.read("xl/worksheets/sheet1.xml")


def test_a_sheet_too_large_for_excel_is_refused_before_any_work(tmp_path):
    with pytest.raises(InputError, match="use CSV"):
        write_workbook([ResultTable("s", [("n", np.zeros(1 << 20))])], [], tmp_path / "a.xlsx")


@pytest.mark.parametrize("write", [write_csv, lambda sheet, *rest: write_workbook([sheet], [], *rest)])
def test_a_cancelled_export_leaves_the_old_file_and_nothing_else(tmp_path, write):
    def cancel(done):
        raise CancelledError

    (tmp_path / "old").write_text("kept")
    with pytest.raises(CancelledError):
        write(SHEET, tmp_path / "old", cancel)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old", "kept")]


def test_whole_numbers_lose_their_point_and_nothing_else_changes():
    values = np.array([1.0, -0.0, 10.05, np.nan, 1e15, 9999999999999998.0, 1e16, 1e22, np.inf, 1e-7, 100.0])
    lines = "".join(delimited(ResultTable("", [("a", values), ("b", values)]), "\t", False)).splitlines()
    texts = ["1", "-0", "10.05", "", "1" + "0" * 15, "9999999999999998", "1e+16", "1e+22", "", "1e-7", "100"]
    assert lines == [f"{text}\t{text}" for text in texts]
