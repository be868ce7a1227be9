"""A table as people save or type it gives what the clean one gives."""

import gzip

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from engine.core.notices import InputError
from engine.core.recipe import Recipe, Role
from engine.core.table import NumberColumn
from engine.io import limits
from engine.io.options import NO_HEADER, ReadOptions
from engine.io.reader import read_source, read_table
from engine.io.text.pieces import TextPiece
from engine.io.text.source import from_text
from engine.stats.suggestions import find_suggestions
from tests.engine.io.support import BODY, CLEAN, HEADER, cells, european, said
from tests.support import read_text

pytestmark = pytest.mark.usefixtures("piece_size")


FORMS = {
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": european(CLEAN),
    "decimal commas and tabs": european(CLEAN).replace(";", "\t"),
    "decimal commas and spaces": european(CLEAN).replace(";", " "),
    "bars": CLEAN.replace(",", " | "),
    "runs of spaces": "  " + CLEAN.replace(",", "   ").replace("\n", " \n  "),
    "a commented header": "# " + CLEAN.replace(",", " "),
    "a sep line": "sep=:\n" + CLEAN.replace(",", ":"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "an end-of-file mark": CLEAN + "\x1a",
    "padding": CLEAN.replace(",", " ,  "),
    "a Unicode minus": CLEAN.replace("-", "−"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separators on the rows": HEADER + BODY.replace("\n", ",\n"),
    "a trailing separator on one row": CLEAN.replace("4\ns3", "4,\ns3"),
    "an empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "blank rows": "\n\n" + CLEAN.replace("\ns3", "\n\n,,,\n , , , \n  \ns3") + ",,,\n\n",
    "a title": "Results of the trial, second year\n\n" + CLEAN,
    "a padded title": "Results,,,\n,,,\n" + CLEAN,
    "a title of many words": "# one, two, three, four, five, six\n" + CLEAN,
    "export details": "Instrument,XR-2\nSamples,5\nDate,2024-01-31\n" + CLEAN,
    "a long preamble": "".join(f"Setting{n},{n}\n" for n in range(300)) + CLEAN,
    "a long preamble of prose": "Measured by the night shift\n" * 40 + CLEAN,
    "units": HEADER + ",mm,kg,°C\n" + BODY,
    "unusual units": HEADER + "text,furlongs,stones,knots\n" + BODY,
    "a group row": ",size,size,colour\n" + CLEAN,
    "a source": CLEAN + "\nSource: the laboratory, 2024\n",
    "notes": CLEAN + "* estimated,,,\nNote: all in spring,,,\n",
    "a count of rows": CLEAN + "\nRows,5\n",
    "totals": CLEAN + "Total,12,135,0.75\n",
    "statistics": CLEAN + "\nMean,2.4,27,0.15\nSD,1.4,18,2.9\nMax,4,55,4\n",
    "the header again": CLEAN.replace("s4", HEADER + "s4"),
    "Markdown": "".join(
        f"| {line.replace(',', ' | ')} |\n" for line in (HEADER + "---,---:,---,---\n" + BODY).splitlines()
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_form_gives_the_clean_table(write, form):
    assert cells(read_table(write(FORMS[form]))) == cells(read_text(CLEAN))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a,b,c\n" + BODY, ["Column 1", "a", "b", "c"]),
        ("a,b,c,\n" + BODY.replace("\n", ",\n"), ["Column 1", "a", "b", "c"]),
        (BODY, ["Column 1", "Column 2", "Column 3", "Column 4"]),
        ("Title\n" + BODY, ["Column 1", "Column 2", "Column 3", "Column 4"]),
        (" x ,x,,x\n" + BODY, ["x", "x (2)", "Column 3", "x (3)"]),
        ("where,2019,2020,2021\n" + BODY, ["where", "2019", "2020", "2021"]),
        ("sample,400.5,912,612.5\n" + BODY, ["sample", "400.5", "912", "612.5"]),
        (",0,1,2\n" + BODY, ["Column 1", "0", "1", "2"]),
        ('name,"two\nlines",b,c\n' + BODY, ["name", "two lines", "b", "c"]),
        ("name   leaf size   b   c\n" + BODY.replace(",", "   "), ["name", "leaf size", "b", "c"]),
        (
            "x,2019,2020,2021\n" + "a,1500,2500,1800\nb,2400,900,3000\n" * 2 + "c,1,2,9",
            ["x", "2019", "2020", "2021"],
        ),
        ("Rows,5\nOperator,Kim\nx,y\n1,2\n3,5\n4,4\n6,1\n7,7", ["x", "y"]),
        ("1 2 3\n4 5 6\n7 8 10\n20 30 45\n2 1 1", ["Column 1", "Column 2", "Column 3"]),
        ("height\n1,5\n2,25\n3\n4,5\n5,5", ["height"]),
    ],
)
def test_headers(text, names):
    table = read_text(text)
    assert ([column.name for column in table.columns], len(table)) == (names, 5)


@pytest.mark.parametrize(
    "row", ["s6,,,", "s6,NA,NA,NA", "s6,1,,", "s6,<0.1,<0.1,<0.1", "St. Kitts.,,,", "Max,1,20,2"]
)
def test_a_first_or_last_row_with_little_in_it_is_still_a_row(row):
    assert cells(read_text(CLEAN + row))["name"][-1] == row.partition(",")[0]
    assert cells(read_text(HEADER + row + "\n" + BODY))["name"][0] == row.partition(",")[0]


def test_a_company_called_total_is_a_row_and_any_footer_can_be_kept():
    assert len(read_text("firm,a,b\nShell,5,9\nBP,3,7\nEni,6,2\nTotal,4,8\n")) == 4
    remedy = read_text(FORMS["totals"]).notices[0].remedy
    assert len(read_text(FORMS["totals"], **remedy.reading)) == 6


def test_an_unnamed_total_is_kept_and_pointed_out():
    table = read_text(CLEAN + ",12,135,0.75\n")
    assert "looks like a total" in str(*find_suggestions(table, Recipe()))
    assert find_suggestions(table, Recipe())[0].remedy.recipe["excluded"].ids.tolist() == [5]


@pytest.mark.parametrize("repeats", [1, 30])
@pytest.mark.parametrize(
    ("written", "values"),
    [
        (["1,395", "477", "12,000,100"], [1395, 477, 12000100]),
        (["1.000,92", "28,7", "-3"], [1000.92, 28.7, -3]),
        (["1 234,5", "12\u00a0000", "0,25"], [1234.5, 12000, 0.25]),
        (["$1,234.50 ", "-$3.00", "($7.25)"], [1234.5, -3, -7.25]),
        (["82.60%", "0.00 %", "−4%"], [82.6, 0, -4]),
        (["12,50 €", "3,00 €", "1.200,00 €"], [12.5, 3, 1200]),
        (["1'234.5", "5.00-", "１２"], [1234.5, -5, 12]),
        (["1.0D3", "2.5e−2", "1,23,456"], [1000, 0.025, 123456]),
        (["2.345", "1,5", "n/a"], [2.345, 1.5, np.nan]),
        (["?", "#DIV/0!", "7"], [np.nan, np.nan, 7]),
        (["..", "None", "123456789012345678901234"], [np.nan, np.nan, 123456789012345678901234.0]),
    ],
)
def test_spellings_of_numbers(written, values, repeats):
    rows = "".join(f"r\t{cell}\t0.5\n" for cell in written * repeats)
    if written[0] == "2.345":
        rows = rows + "r\t2.345\t0.5\n" * 12 * repeats
    assert_array_equal(read_text("k\tx\ty\n" + rows).columns[1].values[:3], values)


def test_a_mark_that_reads_either_way_is_reported_and_can_be_changed():
    text = 'a,b\n"1,234",5\n"2,500",7\n"3,100",6\n'
    table = read_text(text)
    assert table.columns[0].values.tolist() == [1234, 2500, 3100]
    assert "1,234 is read as 1234" in said(table)
    assert read_text(text, **table.notices[0].remedy.reading).columns[0].values.tolist() == [1.234, 2.5, 3.1]
    assert "1,234 is read as" in said(read_text("a;b;c\n" + "1;2;3\n4;5;7\n" * 100 + "1,234;5;6\n"))


@pytest.mark.parametrize(
    "date",
    ["2024-01-{}", "{}.01.2024", "1/{}/24", "{} Jan 2024", "10:{}:00", "2024-01-31T10:{}:00Z", "202401{}"],
)
def test_dates_are_labels(date):
    table = read_text("when,a,b\n" + "".join(f"{date.format(n)},{n}.5,{n % 3}.5\n" for n in range(10, 20)))
    assert table.columns[0].guess.role is Role.LABEL and "dates" in str(table.columns[0].guess.why)


def test_stray_words_become_missing_however_late():
    table = read_text(HEADER + BODY * 60 + "s6,1.2.3,TRUE,4\n")
    assert [column.missing for column in table.columns] == [0, 1, 1, 0]
    assert "“1.2.3”" in said(table) and "“TRUE”" in said(table)


def test_a_column_of_many_words_and_numbers_is_text_with_a_way_back():
    text = "a,b,c\n" + "".join(f"{n}.5,{n if n % 3 else 'spilt'},{n * n}\n" for n in range(1, 13))
    table = read_text(text)
    assert "b is read as text" in said(table)
    assert read_text(text, **table.notices[0].remedy.reading).columns[1].missing == 4


def test_a_column_may_turn_out_otherwise_than_it_began():
    table = read_text("a,b,c,d\n" + "1.5,2.5,,x\n" * 130 + "2.5,3.5,word,4\n" * 900)
    assert [isinstance(column, NumberColumn) for column in table.columns] == [True, True, False, True]


def test_na_is_a_group_unless_the_numbers_use_it():
    text = "land,a,b\n" + "NA,1.5,2\nNone,2.5,\nZA,3.5,None\nZA,1.5,4\n" * 70
    assert read_text(text).columns[0].levels.names == ["NA", "None", "ZA"]
    assert read_text(text + "ZA,NA,1\n").columns[0].levels.names == ["None", "ZA"]


def test_quoted_cells_hold_separators_line_breaks_and_quotation_marks():
    table = read_text(CLEAN.replace("s2", '"one, ""two""\n\nthree"').replace("s4", '5" nail'))
    assert cells(table)["name"] == ["s1", 'one, "two"\n\nthree', "s3", '5" nail', "s5"]


def test_identifiers_keep_their_zeros_and_letters():
    table = read_text("a,zip code,id\n1.5,01234,1\n2.5,10115,2\n3.5,01234,3\n1.5,20095,3b\n")
    assert (cells(table)["zip code"][0], cells(table)["id"][3]) == ("01234", "3b")


@pytest.mark.parametrize("transpose", [False, True])
def test_uneven_rows_are_named(transpose):
    assert "(line 4)" in said(read_text(CLEAN.replace(",1.75", ""), transpose=transpose))
    assert "(line 7)" in said(read_text(CLEAN + "s6,1.5", transpose=transpose))
    for line, row in enumerate(BODY.split(), 2):
        with pytest.raises(InputError, match=f"Line {line} has 5 cells, not 4"):
            read_text(CLEAN.replace(row, row + ",9"), transpose=transpose)


def test_open_quotation_marks_are_named():
    with pytest.raises(InputError, match="line 4 is never closed"):
        read_text(CLEAN.replace("s3", '"s3'))
    assert "whole rows" in said(read_text(CLEAN.replace("s3", '"s3').replace("s4", '"s4')))


def test_every_guess_can_be_overruled():
    assert len(read_text(CLEAN, header_line=NO_HEADER)) == 6
    assert read_text(CLEAN, header_line=2).columns[1].name == "1.5"
    assert len(read_text(CLEAN, separator=";").columns) == 1
    table = read_text(CLEAN.replace("35", "lost"), missing_codes=("lost", "10", "s1"))
    assert ([column.missing for column in table.columns], table.notices) == ([1, 0, 2, 0], ())
    with pytest.raises(InputError, match="no line 9"):
        read_text(CLEAN, header_line=9)


def test_a_preview_is_the_beginning_of_the_same_table(monkeypatch):
    monkeypatch.setattr("engine.io.reader.PREVIEW_BYTES", 30)
    preview = read_source(from_text(european(CLEAN)), "t", ReadOptions(), preview=True)
    assert cells(preview.table) == {name: column[:3] for name, column in cells(read_text(CLEAN)).items()}
    assert (preview.is_whole, preview.options.separator, preview.options.decimal) == (False, ";", ",")


def test_what_is_past_a_limit_is_refused_before_its_rows_are_parsed(write, monkeypatch):
    monkeypatch.delattr(TextPiece, "parse")
    with write("", "huge.csv").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit of 8 GB"):
        read_table(write("").with_name("huge.csv"))
    monkeypatch.setattr(limits, "usable_memory", lambda: 100_000)
    for content in (CLEAN + BODY * 1000, gzip.compress((BODY * 1000).encode())):
        with pytest.raises(InputError, match="GB of memory"):
            read_table(write(content))


def with_kinds(*kinds):
    return "kind,a,b\n" + "".join(f"{kind},{n}.5,{n * n}\n" for n, kind in enumerate(kinds))


def test_groups_that_differ_only_in_case_or_spacing_are_one():
    text = with_kinds("süd ", "Süd", "Süd", "New York", "New York", "new  york")
    table = read_text(text)
    assert cells(table)["kind"] == ["Süd"] * 3 + ["New York"] * 3 and "“süd” → “Süd”" in said(table)
    assert len(read_text(text, **table.notices[0].remedy.reading).columns[0].levels.names) == 4


@pytest.mark.parametrize("kinds", [("AA", "Aa", "aa") * 3, ("AABB", "Aabb", "aabb") * 3, "aAbcdefg"])
def test_letter_case_that_means_something_is_kept(kinds):
    assert cells(read_text(with_kinds(*kinds)))["kind"] == list(kinds)
