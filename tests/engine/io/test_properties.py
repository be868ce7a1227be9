"""Random tables in random forms come back as they were; random bytes do no harm."""

import contextlib
import csv
import gzip
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from engine.core.notices import InputError
from engine.io.cells import to_number
from engine.io.cells.convert import spelled_numbers
from engine.io.options import ReadOptions
from engine.io.reader import read_table
from engine.io.text import source as text_source

LABELS = {
    "utf-8": ["Zürich", "서울", 'the "old" one', "two\nlines", "a, b; c"],
    "utf-8-sig": ["north", "São Paulo"],
    "utf-16": ["東京", "New York"],
    "cp949": ["서울특별시", "부산광역시"],
    "cp1252": ["Montréal", "Besançon"],
}
SPELLINGS = ["{:.2f}", "{:,.2f}", "{:.2f}%", "${:,.2f}", " {:.2f} ", "{:.6e}"]
FORMS = st.fixed_dictionaries(
    {
        "separator": st.sampled_from(",;\t| "),
        "decimal": st.sampled_from(".,"),
        "minus": st.sampled_from("-−"),
        "missing": st.sampled_from(["", "NA", "n/a", "?", "-", "..", "#N/A", "#DIV/0!"]),
        "line_end": st.sampled_from(["\n", "\r\n", "\r"]),
        "encoding": st.sampled_from(list(LABELS)),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "header": st.sampled_from(["plain", "none", "short", "units", "years"]),
        "above": st.sampled_from([[], [["Field trial"], []], [["Instrument", "XR-2"], ["Runs", "12"], []]]),
        "below": st.sampled_from([[], [[], ["Source: the laboratory"]], [["# end"]]]),
        "trailing": st.booleans(),
        "blank_rows": st.booleans(),
        "packed": st.booleans(),
        "piece": st.sampled_from([64, 1 << 20]),
    }
)


def written(values, labels, form, random):
    """Return the bytes of a file that holds the table in this form, and the names of its numeric columns."""
    spaces, width = form["separator"] == " ", values.shape[1]
    marks = str.maketrans(".,", ",.") if form["decimal"] == "," else {}
    minus = form["minus"] if form["encoding"].startswith("utf") else "-"
    missing, spellings = form["missing"] or "NA" * spaces, random.choice(SPELLINGS, width)
    rows = [
        [label]
        + [
            missing if np.isnan(value) else spelling.format(value).translate(marks).replace("-", minus)
            for value, spelling in zip(row, spellings, strict=True)
        ]
        for label, row in zip(labels, values, strict=True)
    ]
    names = [str(2001 + n) if form["header"] == "years" else f"m{n}" for n in range(width)]
    top = {"none": [], "short": [names], "units": [["name", *names], ["-"] + ["mm"] * width]}
    rows = top.get(form["header"], [["name", *names]]) + rows
    rows = [row + [""] * (form["trailing"] and not spaces) for row in rows]
    if form["blank_rows"]:
        rows.insert(len(rows) - 2, [""] * len(rows[-1]) * (not spaces))
    text = io.StringIO()
    writer = csv.writer(text, delimiter=form["separator"], quoting=form["quoting"], lineterminator="\n")
    writer.writerows(form["above"] + rows + form["below"])
    content = text.getvalue().replace("\n", form["line_end"]).encode(form["encoding"])
    return gzip.compress(content) if form["packed"] else content, names


@settings(max_examples=300)
@given(FORMS, st.integers(6, 150), st.integers(3, 7), st.integers(0, 1000))
def test_a_table_in_any_combination_of_forms_reads_back(tmp_path_factory, form, length, width, seed):
    random = np.random.default_rng(seed)
    values = (random.normal(size=(length, width)) * random.choice([1, 30, 3000], width)).round(2)
    values[2:][random.random((length - 2, width)) < 0.1] = np.nan
    words = [word for word in LABELS[form["encoding"]] if "\n" not in word or form["separator"] != " "]
    labels = [f"{random.choice(words)}{row}" for row in range(length)]
    content, names = written(values, labels, form, random)
    (path := tmp_path_factory.getbasetemp() / "forms.txt").write_bytes(content)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text_source, "PIECE_BYTES", form["piece"] * (1 + length // 20))
        patch.setattr(text_source, "PIECE_BYTES_PER_COLUMN", 0)
        label, *numbers = read_table(path).columns
    assert [text.replace("\r", "") for text in label.texts(slice(None))] == labels
    assert_array_equal(np.array([column.values for column in numbers]).T, values)
    assert form["header"] == "none" or [column.name for column in numbers] == names


FRAGMENTS = [
    *',;\t |"\n\n\n\r\0.-#',
    "1",
    "2.5",
    "1,234",
    "1e999",
    "NA",
    "a",
    "é",
    "Total",
    "sep=",
    "\ufeff",
    "-999",
]
TABLE_LIKE = st.lists(st.sampled_from(FRAGMENTS), max_size=60).map(lambda parts: "".join(parts).encode())
STARTS = st.sampled_from([b"", b"", b"a,b\n1,2\n", b"a b\n1 2\n", b"\xff\xfe", b"\x1f\x8b", b"PK\x03\x04"])
OPTIONS = st.builds(
    ReadOptions,
    separator=st.sampled_from([None, None, ",", " "]),
    header_line=st.sampled_from([None, None, 0, 2]),
    keep_footer=st.booleans(),
    transpose=st.booleans(),
)


@settings(max_examples=600)
@given(STARTS, st.binary(max_size=200) | TABLE_LIKE, OPTIONS)
def test_any_bytes_give_a_table_or_a_clear_error(tmp_path_factory, start, content, options):
    (path := tmp_path_factory.getbasetemp() / "bytes.csv").write_bytes(start + content)
    with contextlib.suppress(InputError):
        table = read_table(path, options)
        assert len(table) and all(map(str, table.notices))
        assert {len(column.texts(slice(None))) for column in table.columns} == {len(table)}


@given(st.lists(st.text("0123456789.,-$% e()", max_size=8), min_size=1, max_size=30), st.sampled_from(".,"))
def test_reading_cells_by_their_shape_agrees_with_reading_each(texts, mark):
    texts = np.array(texts * 50, object)
    assert_array_equal(
        spelled_numbers(texts, mark)[0], np.array([to_number(text, mark) for text in texts], float)
    )


@settings(max_examples=300)
@given(st.text("0123456789.,' -", max_size=16), st.sampled_from(".,"))
def test_a_cell_of_digits_and_marks_is_a_number_with_those_digits_or_none(text, mark):
    value = to_number(text, mark)
    digits = "".join(filter(str.isdigit, text)).strip("0")
    assert (
        value is None or f"{abs(value):.14e}"[:16].replace(".", "").strip("0") == digits or len(digits) > 15
    )
    assert to_number("58,36,524,1", mark) is None
