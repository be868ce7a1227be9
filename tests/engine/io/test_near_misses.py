"""Plain tables that look a little like something that the reader would tidy away."""

import numpy as np
import pytest

from engine.core.recipe import Role
from engine.core.table import TextColumn
from engine.io.text import source as text_source
from tests.engine.io.support import BODY, CLEAN, HEADER, cells, said
from tests.support import read_text

NAMES = ["Ann", "Bo", "Cy", "Di", "Ed", "Fay", "Gus", "Hal"]
NUMBERS = list(map(str, range(8)))
DATES = [f"{n} Jan 2020" for n in range(1, 9)]


def lines(labels):
    return [f"{label},{n % 7}.5,{n * n % 31},1.{n % 9}\n" for n, label in enumerate(labels)]


def samples(count):
    return "".join(lines(f"s{n}" for n in range(count)))


def variables(table):
    return [column.name for column in table.columns if column.guess.role is Role.VARIABLE]


@pytest.mark.usefixtures("piece_size")
@pytest.mark.parametrize(
    ("labels", "added"),
    [
        (NAMES, {4: "Monaco"}),
        (NAMES, {4: "\nMonaco,,,"}),
        (NAMES, {0: "Andorra,,,"}),
        (NUMBERS, {4: "Blank,,,"}),
        (NUMBERS, {0: "Blank,NA,NA,NA", 4: "Control,NA,NA,NA"}),
        (NUMBERS, {0: "A,1,2,3", 1: "B,2,3,4", 2: "C,x,y,4", 3: "D,x,z,3", 4: "Blank,,,"}),
        (DATES, {0: "1 Dec 2019,,,", 4: "3 Feb 2020,,,"}),
        ([""] * 8, {4: "absent,,,"}),
        (NAMES, {0: "LOD,4,20,1.5"}),
        (NAMES, {4: "Mean Girls,3.125,9.75,1.9"}),
    ],
)
def test_a_row_with_few_values_or_an_odd_name_is_a_row(labels, added):
    rows = lines(labels)
    for place, row in added.items():
        rows.insert(place, row + "\n")
    table = read_text("id,a,b,c\n" + "".join(rows))
    assert (len(table), list(cells(table))) == (len(rows), ["id", "a", "b", "c"])


@pytest.mark.usefixtures("piece_size")
@pytest.mark.parametrize(("separator", "padding"), [(",", ",,,"), (" ", "")])
def test_headings_of_several_words_are_found_all_through_a_table(separator, padding):
    titles = ["Control group", "Low dose", "Treated with the whole dose"]
    text = HEADER + "".join(f"{title}{padding}\n{BODY}" for title in titles)
    table = read_text(text.replace(",", separator))
    assert cells(table)["section"] == np.repeat(titles, 5).tolist()
    assert cells(table)["b"] == cells(read_text(CLEAN))["b"] * 3


def test_dashes_under_the_header_are_units():
    assert cells(read_text(f"{HEADER}-,-,-,-\n{BODY}")) == cells(read_text(CLEAN))


@pytest.mark.parametrize(("name", "last"), [("comment", ["", ""]), ("weather", [""])])
def test_remarks_in_the_first_column_are_not_filled_down(name, last):
    remarks = ["dry", "", "", "rain", *last]
    assert cells(read_text(f"{name},a,b,c\n" + "".join(lines(remarks))))[name] == remarks


@pytest.mark.parametrize(
    "written",
    [
        ["North", "", "South", ""],
        ["12k", "7k", "3.5k", "1k"],
        ["0.5M", "0", "1.5M", "2M"],
        ["1 - Never", "2", "3", "5 - Always"],
    ],
)
def test_what_was_made_of_text_can_be_taken_back(written):
    text = "x,a,b,c\n" + "".join(lines(written))
    table = read_text(text)
    assert cells(table)["x"] != written
    assert cells(read_text(text, **table.notices[0].remedy.reading))["x"] == written


@pytest.mark.parametrize(
    "written",
    [
        ["12K", "13K", "14K", "15K"],
        ["1K", "2M", "3B", "4K"],
        ["4K", "77K", "150K", "295"],
        ["11 - Lab", "12 - Office", "13", "14 - Store"],
        ['"1,50 S"', '"2,50 S"', '"3,25 S"', '"4,75 S"'],
    ],
)
def test_codes_are_no_amounts(written):
    assert isinstance(read_text("x,a,b,c\n" + "".join(lines(written))).columns[0], TextColumn)


@pytest.mark.parametrize("odd", ["1.7M", "10K", "3 d", "4 (thousand)"])
def test_one_odd_cell_is_a_stray_word(odd):
    table = read_text("x,a,b,c\n" + "".join(lines([*range(160, 170), odd])))
    assert table.columns[0].missing == 1 and f"“{odd}”" in said(table)


@pytest.mark.parametrize("names", ["Chr,Length,Start,End", "ResponseID,Progress,b,c", "id,Mo,Dy,La"])
def test_one_name_does_not_make_others_bookkeeping(names):
    table = read_text(names + "\n" + "".join(f"r{n},{n * n + 7},{900 - n**3},{n}.5\n" for n in range(9)))
    assert variables(table) == names.split(",")[1:]


@pytest.mark.parametrize("names", ["x,y", "x,y,z", "v,x,y,z"])
@pytest.mark.parametrize("length", [12, 400])
def test_two_tables_are_told_apart_however_far_from_the_end(monkeypatch, names, length):
    monkeypatch.setattr(text_source, "SEARCHED_BYTES", 1000)
    monkeypatch.setattr(text_source, "PIECE_BYTES", 1000)
    second = "".join(f"g{n}" + f",{n % 5}.25" * (names.count(",") + 1) + "\n" for n in range(length))
    text = f"{HEADER}{samples(length)}\ngroup,{names}\n{second}"
    one = read_text(text)
    other = read_text(text, **one.notices[0].remedy.reading)
    assert (len(one), len(other)) == (length, length)
    assert sorted([variables(one), variables(other)]) == [["a", "b", "c"], names.split(",")]
    assert f"{length + 1} lines" in str(one.notices[0])


def test_a_row_of_words_that_was_taken_for_a_header_can_be_a_row():
    text = f"{HEADER}Ann,1,2,3\nBo,2,3,5\n\nZed,low,high,bad\n{samples(20)}"
    assert (len(read_text(text)), len(read_text(text, keep_footer=True))) == (20, 23)


def test_columns_that_change_places_are_pointed_out():
    assert "matched by name" in said(read_text(f"{CLEAN}name,b,a,c\n{BODY}"))
    assert "order of the columns" in said(read_text(f"{CLEAN}name,b,a,c\n{BODY}", keep_footer=True))
    assert "order of the columns" not in said(read_text(CLEAN + CLEAN))


def test_a_column_that_transposing_skips_can_be_a_sample():
    text = "gene,p1,p2,p3\n" + "".join(f"g{n},{n}.5,BDL,{n * n}\n" for n in range(6))
    turned = read_text(text, transpose=True)
    assert turned.notices[0].remedy.asks and len(turned) == 2
    assert len(read_text(text, transpose=True, samples=("2:",))) == 3


@pytest.mark.parametrize("first", ["Blank,,,", "Std,BDL,BDL,BDL"])
def test_a_line_under_the_header_can_be_taken_back_as_a_row(first):
    text = f"id,a,b,c\n{first}\n" + "".join(lines(NUMBERS))
    assert len(read_text(text, **read_text(text).notices[0].remedy.reading)) == 9


def test_odd_rows_below_a_blank_line_are_still_rows():
    assert len(read_text("id,a,b,c\n" + "".join(lines(NUMBERS)) + "\nAnn,1,2,\nBo,2,3,\n")) == 10
    colours = "Ann,red,1.5\nBo,blue,2.5\nCy,red,4\n"
    assert len(read_text(f"name,colour,size\n{colours}\nZed,blue,big\n{colours}")) == 7
    assert cells(read_text(f"{CLEAN}\n,mg,kg,cm\n{BODY}"))["name"].count("s1") == 2


def test_the_header_may_come_again_in_capitals():
    assert cells(read_text(CLEAN + HEADER.upper() + BODY)) == cells(read_text(CLEAN + BODY))


def test_stars_may_be_a_rating():
    table = read_text("stars,a,b\n*,1.5,2\n***,2.5,***\n**,4,3\n***,3,7\n")
    assert (table.columns[0].missing, table.columns[2].missing) == (0, 1)


def test_a_short_row_of_two_words_keeps_its_cells():
    rows = "Ann red 1.5\nBo blue 2.5\n" * 20_000
    assert cells(read_text(f"name colour size\n{rows}Zed blue\n{rows}"))["colour"][40_000] == "blue"


@pytest.mark.usefixtures("piece_size")
@pytest.mark.parametrize("separator", [" ", "\t", ","])
@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ([r"a 3\" pipe", r"the \"big\" one", r"\"x\""], ['a 3" pipe', 'the "big" one', '"x"']),
        (["C:\\data\\", "D:\\"], ["C:\\data\\", "D:\\"]),
    ],
)
def test_r_escapes_a_quotation_mark_but_a_folder_only_ends_in_a_backslash(separator, written, meant):
    rows = [
        [f'"{label}"', f"{n}.5", f"{n * n % 31}", '"k"'] for n, label in enumerate([*NAMES, *written] * 3)
    ]
    table = read_text("\n".join(map(separator.join, [['"name"', '"a"', '"b"', '"kind"'], *rows])))
    assert table.columns[0].texts(slice(None)) == [*NAMES, *meant] * 3
    assert variables(table) == ["a", "b"]
