"""Files with more in them than one table of rows, and numbers with something after them."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from engine.core.recipe import Role
from engine.core.table import TextColumn
from tests.support import read_text

SETTINGS = (
    "TITLE\tfilm\nORIGIN\tJASCO\nOWNER\t\nSYSTEM\tJASCO Corp., J-815, Rev. 1.00\nDELTAX\t-0.5\n"
    "XUNITS\tNANOMETERS\nYUNITS\tCD [mdeg]\nFIRSTX\t  700.0000\nNPOINTS\t     201\nMINY\t  -1.2\nXYDATA\n"
)
DETAILS = (
    "\n##### Extended Information\n[Comments]\nSample name\tfilm\nUser\tkim\n\n[Detailed Information]\n"
    "Creation date\t3/4/2021 10:11\nStart\t700 nm\nData points\t201\nSerial No.\tA123\nAccumulations\t3\n"
)


def rows(first, last, form="s{n},{n}.5,{square},1.{n}"):
    return "".join(form.format(n=n, square=n * n) + "\n" for n in range(first, last + 1))


@pytest.mark.parametrize("separator", "\t,")
@pytest.mark.parametrize("shape", [(8, 2), (8, 3), (201, 2), (201, 3)])
def test_a_spectrum_is_read_from_between_its_settings(shape, separator):
    values = np.random.default_rng(0).normal(size=shape).round(5)
    values[:, 0] = 700 - 0.5 * np.arange(len(values))
    body = "".join("\t".join(map(str, row)) + "\n" for row in values.tolist())
    table = read_text((SETTINGS + body + DETAILS).replace("\t", separator))
    assert_array_equal(np.array([column.values for column in table.columns]).T, values)


def test_each_of_two_tables_offers_the_other():
    text = "id,a,b,c\n" + rows(1, 9) + "\nBy group\ngroup,n,mean\nA,4,5.1\nB,5,5.2\n"
    first = read_text(text)
    second = read_text(text, **first.notices[0].remedy.reading)
    assert (len(first), second.columns[2].name, second.columns[2].values.tolist()) == (9, "mean", [5.1, 5.2])
    text = "group,n,x,y\nA,4,5.1,6\nB,5,5.2,7\n\nid,a,b,c\n" + rows(1, 20)
    longer = read_text(text)
    assert (len(longer), len(read_text(text, **longer.notices[0].remedy.reading))) == (20, 2)


@pytest.mark.parametrize(
    "more",
    [
        "\n" + rows(6, 8, "QC{n},1,2,3"),
        "\n" + rows(6, 8, "QC{n},<1,<2,3"),
        "\nID,A,B,C\n6,1,2,3\n7,1,2,3\n8,1,2,3\n",
        "\n6,low,high,bad\n7,1,2,3\n8,1,2,3\n",
    ],
)
def test_a_blank_line_alone_does_not_end_the_table(more):
    assert len(read_text("id,a,b,c\n" + rows(1, 5, "{n},{n}.5,{square},1.{n}") + more)) == 8


@pytest.mark.parametrize(
    "text",
    [
        f"id,a,b,c\nControl\n{rows(1, 3)}Treated\n{rows(4, 7)}",
        f"id,a,b,c\nControl:,,,\n{rows(1, 3)}Treated:,,,\n{rows(4, 7)}",
        f"Control\nid,a,b,c\n{rows(1, 3)}\nTreated\nid,a,b,c\n{rows(4, 7)}",
        f"id,a,b,c\nControl\n{rows(1, 3)}Treated\n{rows(4, 7)}".replace("\ns", "\n"),
        "id,a,b,c\nControl,,,\nAnn,1.5,1,1\nBo,2.5,4,2\nCy,3.5,9,3\n,,,\nTreated,,,\n"
        "Di,4.5,16,4\nEd,5.5,25,5\nFay,6.5,36,6\nGus,7.5,49,7\n",
    ],
)
def test_headings_between_blocks_of_rows_become_a_group(text):
    table = read_text(text)
    assert [column.name for column in table.columns] == ["id", "a", "b", "c", "section"]
    assert table.columns[2].values.tolist() == [1, 4, 9, 16, 25, 36, 49]
    assert table.columns[-1].texts(slice(None)) == ["Control"] * 3 + ["Treated"] * 4
    assert table.columns[-1].guess.role is Role.GROUP
    assert "short" not in " ".join(map(str, table.notices))
    assert len(read_text(text, **table.notices[-1].remedy.reading)) > 7


@pytest.mark.parametrize("header", ["land,2020,2021,2022", "sample,400,410,420", ",1,2,3"])
def test_a_header_of_numbers_that_comes_again_is_no_row(header):
    table = read_text(f"First\n{header}\n{rows(11, 14)}\nSecond\n{header}\n{rows(15, 18)}")
    assert [column.name for column in table.columns[1:4]] == header.split(",")[1:]
    assert table.columns[2].values.tolist() == [n * n for n in range(11, 19)]
    assert table.columns[-1].texts(slice(None)) == ["First"] * 4 + ["Second"] * 4


def test_a_row_that_equals_numbered_names_is_still_a_row():
    assert len(read_text("0,1,2\n3,1,4\n0,1,2\n5,9,2\n", header_line=1)) == 3


def test_headings_in_two_columns_and_beside_a_margin():
    text = "x,y\nRun 1\n" + rows(1, 4, "{n}.5,{square}") + "Run 2\n" + rows(5, 8, "{n}.5,{square}")
    for margin in ("", ","):
        table = read_text("".join(f"{margin}{line}\n" for line in text.splitlines()))
        assert table.columns[-1].texts(slice(None)) == ["Run 1"] * 4 + ["Run 2"] * 4


def test_a_margin_does_not_hide_the_row_numbers():
    assert read_text(",Pt,a,b\n" + rows(1, 12, ",{n},{square}.5,1.{n}")).columns[0].guess.role is Role.LABEL


def test_countries_without_values_are_no_headings():
    table = read_text("land,a,b\nAndorra,,\nBrazil,1,2\nChile,3,5\nMonaco,,\nPeru,4,4\nSpain,2,7\n")
    assert (len(table), len(table.columns), table.notices) == (6, 3, ())


def test_merged_cells_are_filled_down_but_remarks_are_not():
    def first_column(*cells):
        body = "".join(f"{cell},p{n},{n}.5,{n * n}\n" for n, cell in enumerate(cells))
        return read_text("site,plot,a,b\n" + body).columns[0].texts(slice(None))

    assert first_column("North", "", "", "South", "") == ["North"] * 3 + ["South"] * 2
    for remarks in (["", "wet", "", "", "dry", ""], ["wet", "", "", "wet", "", ""]):
        assert first_column(*remarks) == remarks


def column_of(cells):
    return read_text("k\tx\ty\n" + "".join(f"r\t{cell}\t{n}.5\n" for n, cell in enumerate(cells))).columns[1]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["4.1M", "12k", "950", "1.2B"], [4.1e6, 12e3, 950, 1.2e9]),
        (["950", "1.2K", "477", "3K"], [950, 1200, 477, 3000]),
        (["$2.5M", "$12M", "-$1.1M"], [2.5e6, 12e6, -1.1e6]),
        (["12k", "7k", "3.5k"], [12e3, 7e3, 3.5e3]),
        (["3.5만", "1.2억", "800"], [35e3, 1.2e8, 800]),
        (["0.5M", "1.25M", "2M"], [0.5, 1.25, 2]),
        (["273 K", "298 K", "310 K"], [273, 298, 310]),
        ([f"{n}.5M" for n in range(200, 0, -1)] + ["900K"], [*np.arange(200.5e6, 1e6, -1e6), 9e5]),
        (["1 - Never", "2", "3", "5 (Always)"], [1, 2, 3, 5]),
        (["261 p", "250", ": c", "12 be"], [261, 250, np.nan, 12]),
    ],
)
def test_what_follows_the_numbers_of_a_column(cells, values):
    assert_array_equal(column_of(cells).values, values)


@pytest.mark.parametrize(
    "cells",
    [["1T", "1M", "1B", "2T"], ["5K", "10K"] * 3, ["1 = North", "2 = South", "3 = East"], ["5 mM", "1.2 M"]],
)
def test_codes_and_mixed_units_stay_text(cells):
    assert isinstance(column_of(cells), TextColumn)
