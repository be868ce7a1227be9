"""Encodings, archives and workbooks."""

import gzip
import zipfile

import pytest
import xlsxwriter

from engine.core.notices import InputError
from engine.io.options import ReadOptions
from engine.io.reader import read_table
from engine.io.text import source as text_source
from tests.engine.io.support import BODY, CLEAN, HEADER, cells, said
from tests.support import read_text


@pytest.mark.parametrize(
    ("encoding", "word"),
    [(code, "서울 강남구") for code in ("utf-8", "utf-8-sig", "utf-16", "cp949")]
    + [(code, word) for code in ("utf-8", "cp1252") for word in ("Montréal à côté", "Beë Süsâ-Liçmîdî")]
    + [("utf-16", "上海"), ("utf-16-le", "plain"), ("utf-8", "°C"), ("utf-8", "é")],
)
def test_encodings(write, encoding, word):
    table = read_table(write(CLEAN.replace("s3", word).encode(encoding), "나의 표.CSV"))
    assert cells(table)["name"][2] == word


def test_utf8_is_believed_however_little_it_looks_like_prose(write):
    assert read_table(write(("name,a,b\n" + "é,1,2\n" * 30).encode())).columns[0].text(0) == "é"


def test_the_only_accent_may_come_late_and_any_encoding_can_be_named(write):
    late = HEADER + BODY * 2500 + "Montréal à côté,1,2,3\n"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text_source, "PIECE_BYTES", 50_000)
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
    ("encoding", "name"),
    [("cp1252", name) for name in ("Temp °C", "µg/L", "±SD", "Öl", "£m")]
    + [("cp949", name) for name in ("남", "이름", "온도(℃)", "A반", "똠얌꿍 가격", "지역")],
)
def test_a_few_letters_are_enough_to_tell_the_encoding(write, encoding, name):
    assert read_table(write(f"id,{name}\n0,0.52\n1,0.25\n".encode(encoding))).columns[1].name == name


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", "T (°C),size (µm),c"),
        ("cp1252", "area m²,flow m³/s,±SD"),
        ("cp949", "몸무게,b,c"),
        ("cp949", "커피샾,기온(℃),습도"),
        ("cp932", "気温,湿度,サンプル"),
        ("gb18030", "温度,湿度,销售额"),
        ("cp1251", "Рост,Вес,Цена"),
        ("cp1250", "wysokość,długość,płeć"),
    ],
)
@pytest.mark.parametrize("repeats", [1, 400])
def test_a_code_page_is_found_and_named(write, encoding, names, repeats):
    table = read_table(write(f"name,{names}\n{BODY * repeats}".encode(encoding)))
    assert list(cells(table))[1:] == names.split(",")
    assert [n.remedy.reading for n in table.notices if "is read as" in str(n)] == [{"encoding": encoding}]


def test_unicode_and_a_chosen_encoding_need_no_notice(write):
    text = CLEAN.replace("s1", "Århus")
    assert "is read as" not in said(read_table(write(text.encode())))
    assert "is read as" not in said(read_table(write(text.encode("cp1252")), ReadOptions(encoding="cp1252")))
