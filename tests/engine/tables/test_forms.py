"""A table as people save or type it gives what the clean one gives."""

import gzip
import zipfile

import numpy as np
import pytest
import xlsxwriter
from numpy.testing import assert_array_equal

from engine.notices import InputError
from engine.recipe import Role
from engine.tables import body, limits
from engine.tables.options import NO_HEADER, Join, ReadOptions
from engine.tables.reader import read_source, read_table
from engine.tables.source import from_text
from engine.tables.table import NumberColumn
from tests.support import read_text

HEADER = "name,a,b,c\n"
BODY = "s1,1.5,20,-3.25\ns2,2.5,35,4\ns3,0.5,10,1.75\ns4,4,55,-2\ns5,3.5,15,0.25\n"
CLEAN = HEADER + BODY


@pytest.fixture(autouse=True, params=["whole", "in pieces"])
def piece_size(request, monkeypatch):
    if request.param == "in pieces":
        monkeypatch.setattr(body, "PIECE_BYTES", 20)
        monkeypatch.setattr(body, "PIECE_BYTES_PER_COLUMN", 0)


def cells(table):
    return {column.name: column.texts(slice(None)) for column in table.columns}


def said(table):
    return " ".join(map(str, table.notices))


def european(text):
    return text.replace(",", ";").replace(".", ",")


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
    ("encoding", "word"),
    [(code, "서울 강남구") for code in ("utf-8", "utf-8-sig", "utf-16", "cp949")]
    + [(code, word) for code in ("utf-8", "cp1252") for word in ("Montréal à côté", "Beë Süsâ-Liçmîdî")]
    + [("utf-16", "上海"), ("utf-16-le", "plain"), ("utf-8", "°C"), ("utf-8", "é")],
)
def test_encodings(write, encoding, word):
    table = read_table(write(CLEAN.replace("s3", word).encode(encoding), "나의 표.CSV"))
    assert cells(table)["name"][2] == word


def test_the_only_accent_may_come_late_and_any_encoding_can_be_named(write):
    late = HEADER + BODY * 2500 + "Montréal à côté,1,2,3\n"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(body, "PIECE_BYTES", 50_000)
        assert read_table(write(late.encode("cp1252"))).columns[0].text(12_500) == "Montréal à côté"
    path = write(CLEAN.replace("s1", "東京").encode("shift_jis"))
    assert read_table(path, ReadOptions(encoding="Shift-JIS")).columns[0].text(0) == "東京"


def test_the_content_tells_the_kind_of_file(write):
    for path in (write(gzip.compress(CLEAN.encode()), "t.CSV.GZ"), write(CLEAN.replace(",", "\t"), "t.xls")):
        assert cells(read_table(path)) == cells(read_text(CLEAN))


def test_a_workbook_opens_at_its_first_table_and_any_sheet_can_be_chosen(tmp_path):
    path = tmp_path / "book.XLSX"
    with xlsxwriter.Workbook(path, {"strings_to_numbers": True}) as book:
        for name, text in {"Cover": "Version,2\nYear,2024", "Data": CLEAN, "Other": "x,y\n1,2\n3,5"}.items():
            sheet = book.add_worksheet(name)
            for row, line in enumerate(text.splitlines()):
                sheet.write_row(row + 1, 1, line.split(","))
    assert cells(read_table(path)) == cells(read_text(CLEAN))
    assert "Cover, Other" in said(read_table(path))
    assert cells(read_table(path, ReadOptions(sheet="Other"))) == {"x": ["1", "3"], "y": ["2", "5"]}
    with pytest.raises(InputError, match="Cover, Data, Other"):
        read_table(path, ReadOptions(sheet="None"))


def test_a_workbook_keeps_its_numbers_beside_text_with_decimal_commas(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        for row, values in enumerate([["a", "b"], ["2,5", 1.234], ["3,5", 2.345], ["1,25", 3.125]]):
            sheet.write_row(row, 0, values)
    table = read_table(tmp_path / "book.xlsx")
    assert cells(table) == {"a": ["2.5", "3.5", "1.25"], "b": ["1.234", "2.345", "3.125"]}


def test_an_ods_workbook(tmp_path):
    def cell(text):
        kind = (
            'office:value-type="string"'
            if text[0].isalpha()
            else f'office:value-type="float" office:value="{text}"'
        )
        return f"<table:table-cell {kind}><text:p>{text}</text:p></table:table-cell>"

    rows = "".join(
        f"<table:table-row>{''.join(map(cell, line.split(',')))}</table:table-row>" for line in CLEAN.split()
    )
    with zipfile.ZipFile(path := tmp_path / "book.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", f'<document><table:table table:name="S">{rows}</table:table></document>')
    assert cells(read_table(path)) == cells(read_text(CLEAN))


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
    assert "Row 6 may be a total" in said(table)
    assert table.notices[0].remedy.recipe["excluded"].ids.tolist() == [5]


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
        (["1'234.5", "5-", "１２"], [1234.5, -5, 12]),
        (["1D3", "2.5e−2", "1,23,456"], [1000, 0.025, 123456]),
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
    text = "a,b,c\n" + "".join(f"{n}.5,{n if n % 3 else '<LOD'},{n * n}\n" for n in range(1, 13))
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


GENES = "gene,p1,p2,p3,p4\nstate,ill,ill,well,well\n" + "".join(
    f"g{n},{n}.5,2,{n * n},1.{n}\n" for n in range(8)
)


def test_transposing_is_suggested_and_makes_groups_of_annotation_rows():
    remedy = read_text(GENES).notices[-1].remedy
    table = read_text(GENES, **remedy.reading)
    assert list(cells(table))[:3] == ["sample", "state", "g0"]
    assert (cells(table)["g3"], table.columns[1].guess.role) == (["3.5", "2", "9", "1.3"], Role.GROUP)
    assert cells(read_text(european(GENES).replace("g7", '"g7"'), transpose=True)) == cells(table)
    assert "in columns" not in said(read_text(CLEAN))


def test_a_preview_is_the_beginning_of_the_same_table(monkeypatch):
    monkeypatch.setattr("engine.tables.reader.PREVIEW_BYTES", 30)
    preview = read_source(from_text(european(CLEAN)), "t", ReadOptions(), preview=True)
    assert cells(preview.table) == {name: column[:3] for name, column in cells(read_text(CLEAN)).items()}
    assert (preview.is_whole, preview.options.separator, preview.options.decimal) == (False, ";", ",")


def test_what_is_past_a_limit_is_refused_before_its_rows_are_parsed(write, monkeypatch):
    monkeypatch.delattr(body.Piece, "parse")
    with write("", "huge.csv").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit of 8 GB"):
        read_table(write("").with_name("huge.csv"))
    monkeypatch.setattr(limits, "usable_memory", lambda: 100_000)
    for content in (CLEAN + BODY * 1000, gzip.compress((BODY * 1000).encode())):
        with pytest.raises(InputError, match="GB of memory"):
            read_table(write(content))


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("cp1252", name) for name in ("Temp °C", "µg/L", "±SD", "Öl", "£m")]
    + [("cp949", name) for name in ("남", "이름", "온도(℃)", "A반", "똠얌꿍 가격", "지역")],
)
def test_a_few_letters_are_enough_to_tell_the_encoding(write, encoding, name):
    assert read_table(write(f"id,{name}\n0,0.52\n1,0.25\n".encode(encoding))).columns[1].name == name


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


@pytest.mark.parametrize(
    ("corner", "scale", "is_suggested"), [("gene", 1, True), ("Probe", 1, False), ("compound", 100, False)]
)
def test_a_name_alone_does_not_suggest_transposing(corner, scale, is_suggested):
    rows = "".join(f"r{n},{n}.5,{n % 7 + 5},{scale * (20 - n)},{n % 5 + 9}\n" for n in range(20))
    assert ("in columns" in said(read_text(f"{corner},a,b,c,d\n{rows}"))) == is_suggested


@pytest.mark.parametrize(
    ("corner", "name"), [("gene", "sample"), ("", "sample"), ("Patient ID", "Patient ID")]
)
def test_the_samples_of_a_turned_table_are_not_called_genes(write, corner, name):
    path, details = write(GENES.replace("gene", corner)), write("id,age\np2,30\np1,40\n", "details.csv")
    for key in {corner or name, name}:
        table = read_table(path, ReadOptions(transpose=True, joins=(Join(details, key, "id"),)))
        assert table.columns[0].name == name and cells(table)["age"] == ["40", "30", "", ""]


def test_what_describes_the_genes_is_no_sample_of_the_turned_table():
    counts = "".join(f"g{n},chr1,{1000 + n},{n},{n * n},7,k__Bacteria\n" for n in range(6))
    table = read_text("Geneid,Chr,Length,a,b,c,taxonomy\n" + counts, transpose=True)
    assert (cells(table)["sample"], cells(table)["g3"]) == (["a", "b", "c"], ["3", "9", "7"])
    assert "Chr, Length, taxonomy" in said(table)


def test_a_row_of_words_among_the_numbers_suggests_transposing():
    lines = [["", *"abcdefghijkl"], ["grade", *"123123123123"], ["study", *["old", "new"] * 6]]
    lines += [[f"g{row}", *(f"{row * n % 7}.5" for n in range(12))] for row in range(60)]
    assert "the row “study” sorts" in said(read_text("\n".join(map(",".join, lines))))
