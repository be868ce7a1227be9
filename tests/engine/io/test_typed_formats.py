"""Parquet, SPSS and Stata files, and the formats that are refused by name."""

import datetime
import decimal
import gzip
import io
import json
import lzma
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
from PIL import Image
from scipy.io import savemat

from engine.core.notices import InputError
from engine.core.recipe import Recipe, Role
from engine.io.options import ReadOptions
from engine.io.reader import read_table
from tests.engine.io.support import CLEAN, cells, said
from tests.support import read_text

FRAME = pd.read_csv(io.StringIO(CLEAN))
WRITERS = {
    "parquet": lambda path: pl.read_csv(CLEAN.encode()).write_parquet(path),
    "sav": lambda path: pyreadstat.write_sav(FRAME, path),
    "zsav": lambda path: pyreadstat.write_sav(FRAME, path, compress=True),
    "dta": lambda path: FRAME.to_stata(path, write_index=False, version=118),
    "old.dta": lambda path: FRAME.to_stata(path, write_index=False, version=114),
}


def having(table, role):
    return [column.name for column in table.with_role(Recipe(), role)]


@pytest.mark.parametrize("kind", WRITERS)
def test_each_format_gives_the_table_of_the_csv_under_any_name(tmp_path, kind):
    WRITERS[kind](path := tmp_path / "표 [1].csv")
    assert cells(read_table(path)) == cells(read_text(CLEAN))
    assert cells(read_table(path, ReadOptions(transpose=True)))["s2"] == ["2.5", "35", "4"]


@pytest.mark.parametrize("kind", WRITERS)
def test_a_file_that_was_cut_short_is_called_damaged(tmp_path, kind):
    WRITERS[kind](path := tmp_path / f"table.{kind}")
    path.write_bytes(path.read_bytes()[:-60])
    with pytest.raises(InputError, match=r"(Parquet|SPSS|Stata) file cannot be read; it is damaged"):
        read_table(path)


def test_parquet_types_and_the_index_that_pandas_saved(tmp_path):
    frame = pl.DataFrame(
        {
            "price": [decimal.Decimal("1.25"), None, decimal.Decimal("2.50")],
            "count": [3, 8, None],
            "lap": [datetime.timedelta(minutes=1.5), None, datetime.timedelta(hours=1)],
            "at": [datetime.datetime(2024, 1, 31, 9, 30), datetime.datetime(2024, 2, 1), None],
            "vector": [[1.5, 2.5], [3.5, 0.5], [2.5, 7.5]],
            "tags": [["a"], [], ["b", "c"]],
            "note": ["fine", None, "Source: the last row"],
            "depth": [0.5, 1.5, 4.5],
            "__index_level_1__": ["p", "q", "r"],
        }
    )
    index = json.dumps({"index_columns": ["depth", "__index_level_1__"]})
    frame.write_parquet(path := tmp_path / "t.parquet", metadata={"pandas": index})
    table = read_table(path)
    assert having(table, Role.VARIABLE) == ["price", "count", "lap", "vector 1", "vector 2"]
    assert having(table, Role.LABEL)[:2] == ["depth", "Column 2"]
    assert cells(table)["price"] == ["1.25", "", "2.5"]
    assert cells(table)["lap"] == ["90", "", "3600"]
    assert cells(table)["at"] == ["2024-01-31 09:30:00", "2024-02-01", ""]
    assert "the cells of tags are lists" in said(table)


def survey():
    random = np.random.default_rng(0)
    answers = {name: random.integers(1, 5, 40).astype(float) for name in ("q1", "q2", "q3", "pain", "area")}
    frame = pd.DataFrame(answers | {"age": random.integers(20, 91, 40).astype(float)})
    often = {1: "yearly", 2: "monthly", 3: "weekly", 4: "daily"}
    labels = dict.fromkeys(("q1", "q2", "q3"), often) | {"age": {90: "90 or older"}}
    labels["pain"] = {1: "none", 2: "mild", 3: "bad", 4: "very bad"}
    labels["area"] = {1: "North", 2: "East", 3: "South", 4: "West"}
    return frame, labels


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_labelled_scales_are_measurements_and_labelled_categories_groups(tmp_path, write):
    frame, labels = survey()
    write(frame, path := tmp_path / "survey", variable_value_labels=labels)
    table = read_table(path)
    assert having(table, Role.VARIABLE) == ["q1", "q2", "q3", "pain", "age"]
    assert having(table, Role.GROUP) == ["area"]
    assert cells(table)["area"] == frame["area"].map(labels["area"]).tolist()
    assert table.columns[0].values.tolist() == frame["q1"].tolist()


def test_spss_declares_missing_values_and_levels_of_measurement(tmp_path):
    frame, labels = survey()
    frame.loc[0, ["q1", "area"]], frame.loc[1:2, "age"], frame.loc[3, "q2"] = 9, [97, 99], 9
    pyreadstat.write_sav(
        frame,
        path := tmp_path / "survey.sav",
        variable_value_labels=labels | {"q1": labels["q1"] | {9: "refused"}},
        missing_ranges={"q1": [9], "area": [9], "age": [{"lo": 97, "hi": 99}]},
        variable_measure={"area": "ordinal"},
    )
    table = read_table(path)
    assert {c.name: c.missing for c in table.columns if c.missing} == {"q1": 1, "area": 1, "age": 2}
    assert having(table, Role.VARIABLE) == list(frame)
    assert "4 cells count as missing: the file declares 9, 97, 99" in said(table)


def test_statas_lettered_missing_values_and_dates(tmp_path):
    days = [datetime.date(2024, 5, day) for day in (1, 2, 3)]
    frame = pd.DataFrame({"x": [1.5, "a", 2.5], "y": [4.0, 1.0, 3.0], "seen": days})
    labels = {"x": {"a": "refused"}}
    path = tmp_path / "t.dta"
    pyreadstat.write_dta(frame, path, missing_user_values={"x": ["a"]}, variable_value_labels=labels)
    found = cells(read_table(path))
    assert (found["x"], found["seen"][0]) == (["1.5", "", "2.5"], "2024-05-01")


def zipped(*names):
    def write(path):
        with zipfile.ZipFile(path, "w") as archive:
            for name in names:
                archive.writestr(name, CLEAN)

    return write


def database(path):
    with closing(sqlite3.connect(path)) as connection:
        FRAME.to_sql("t", connection)


def starting(content):
    return lambda path: path.write_bytes(content)


FOREIGN = {
    "SQLite": database,
    "SAS": lambda path: pyreadstat.write_xport(FRAME, path),
    "MATLAB MAT": lambda path: savemat(path, {"x": np.eye(3)}, appendmat=False),
    "Feather": lambda path: pl.read_csv(CLEAN.encode()).write_ipc(path),
    "PNG": lambda path: Image.new("L", (4, 4)).save(path, "png"),
    "JPEG": lambda path: Image.new("L", (4, 4)).save(path, "jpeg"),
    "RData": starting(gzip.compress(b"RDX3\nX\n\0\0\0\3")),
    "RDS": starting(gzip.compress(b"X\n\0\0\0\3\0\4")),
    "HDF5": starting(b"\x89HDF\r\n\x1a\n\0"),
    "PDF": starting(b"%PDF-1.7\n1 0 obj\n"),
    "xz": starting(lzma.compress(CLEAN.encode())),
    "zip": zipped("table.csv"),
    "Word": zipped("[Content_Types].xml", "word/document.xml"),
    "Apple Numbers": zipped("Index/Document.iwa"),
}


@pytest.mark.parametrize("name", FOREIGN)
def test_other_formats_are_refused_by_name(tmp_path, name):
    FOREIGN[name](path := tmp_path / "table.csv")
    with pytest.raises(InputError, match=f"cannot read this {name}.* file; .+"):
        read_table(path)


@pytest.mark.parametrize("name", ["PAR1", "BMI", "ORC", "FEA1", "CDF", "RDX2", "X", "ARROW1"])
def test_a_first_column_may_be_named_like_a_signature(write, name):
    assert read_table(write(CLEAN.replace("name", name))).columns[0].name == name


def test_an_spss_file_that_misnames_its_encoding_can_be_given_the_right_one(tmp_path):
    pyreadstat.write_sav(FRAME.replace("s3", "wxyz"), path := tmp_path / "t.sav")
    path.write_bytes(path.read_bytes().replace(b"wxyz", "서울".encode("cp949")))
    with pytest.raises(InputError, match="choose its encoding"):
        read_table(path)
    assert cells(read_table(path, ReadOptions(encoding="cp949")))["name"][2] == "서울"
