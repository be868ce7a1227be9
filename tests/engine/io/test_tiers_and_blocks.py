"""Headers of several rows as KOSIS writes them, a header that returns in another order, and second blocks."""

import pytest
import xlsxwriter

from engine.io.options import ReadOptions
from engine.io.reader import read_table
from engine.io.text import source as text_source
from tests.engine.io.support import BODY, CLEAN, HEADER, cells, said
from tests.support import read_text

DISTRICTS = ["강남구,12,30,7,41", "종로구,25,11,19,8", "마포구,3,46,22,15", "송파구,31,9,14,27"]
SUMS = "71,96,62,91"


@pytest.fixture(params=["text", "workbook"])
def read(request, tmp_path):
    def through_a_workbook(text, **options):
        with xlsxwriter.Workbook(path := tmp_path / "b.xlsx", {"strings_to_numbers": True}) as book:
            sheet = book.add_worksheet()
            for row, line in enumerate(text.splitlines()):
                sheet.write_row(row, 0, line.split(","))
        return read_table(path, ReadOptions(**options))

    return read_text if request.param == "text" else through_a_workbook


@pytest.mark.parametrize(
    ("tiers", "last_name"),
    [
        ("구,2020,2020,2021,2021/구,인구,인구,인구,인구/구,남,여,남,여", "2021 인구 여"),
        ("구,2020,2020,2020,2020/구,인구,인구,전입,전입/구,소계,여,소계,여", "전입 여"),
        ("구,2023,2023,2024 p),2024 p)/구,인구,인구,인구,인구/구,남,여,남,여", "2024 p) 인구 여"),
        ("구,2020,,2021,/,인구,,인구,/,남,여,남,여", "2021 인구 여"),
        ("구,2020,2020,2021,2021/구,계,계,계,계/구,인구,인구,인구,인구/구,남,여,남,여", "2021 계 인구 여"),
    ],
)
@pytest.mark.parametrize(("total", "place"), [("전국", 0), ("소계", 0), ("합계", 4), ("계", 4)])
def test_every_row_of_a_header_is_a_name_and_the_total_is_no_row(read, tiers, last_name, total, place):
    rows = [*DISTRICTS[:place], f"{total},{SUMS}", *DISTRICTS[place:]]
    table = read("\n".join([*tiers.split("/"), *rows]))
    assert table.columns[-1].name.endswith(last_name)
    assert table.columns[-1].values.tolist() == [41, 8, 15, 27]


@pytest.mark.parametrize(("whole", "rows"), [(SUMS, 4), ("5,70,1,3", 5)])
def test_a_total_beside_a_column_of_totals_is_dropped_only_if_it_adds_up(whole, rows):
    header = "구(1),구(2),2020,2020,2021,2021\n구(1),구(2),인구,인구,인구,인구\n구(1),구(2),남,여,남,여\n"
    assert len(read_text(header + "".join(f"합계,{row}\n" for row in [f"소계,{whole}", *DISTRICTS]))) == rows


def in_order(text, order):
    return "".join(",".join(line.split(",")[column] for column in order) + "\n" for line in text.split())


@pytest.mark.parametrize("order", [(0, 3, 1, 2), (2, 0, 3, 1), (1, 0, 2, 3)])
@pytest.mark.parametrize("gap", ["", "\n"])
def test_cells_follow_a_header_that_returns_in_another_order(read, order, gap):
    table = read(CLEAN + gap + in_order(CLEAN, order) + gap + CLEAN)
    assert cells(table) == cells(read_text(HEADER + BODY * 3))
    assert "Columns are matched by name" in said(table)


@pytest.mark.parametrize("middle", [in_order(CLEAN, (0, 3, 1, 2)), "name,x,y,z\n" + BODY])
def test_another_header_is_found_far_from_either_end(monkeypatch, middle):
    monkeypatch.setattr(text_source, "SEARCHED_BYTES", 500)
    more = middle.partition("\n")[2] * 39
    expected = HEADER + BODY * (40 if "x" in middle else 80)
    assert cells(read_text(HEADER + BODY * 40 + middle + more)) == cells(read_text(expected))


@pytest.mark.parametrize(
    "block", ["name,Fe,Mn,Zn\n" + BODY, "END\nSTANDARDS\nstandard,level\nlow,1.5\nhigh,2.5\n"]
)
def test_a_second_block_needs_no_blank_line(read, block):
    table = read(CLEAN + block)
    assert cells(table) == cells(read_text(CLEAN))
    other = next(notice.remedy.reading for notice in table.notices if "another table" in str(notice))
    assert list(cells(read(CLEAN + block, **other)))[1] in ("Fe", "level")
    assert len(read(CLEAN + block, transpose=True).columns) == 6


@pytest.mark.parametrize("row", ["s6,lost,broken,dry", "Peru,lost,broken,", "Peru,ND,ND,ND"])
def test_a_row_of_words_starts_no_second_block(read, row):
    assert len(read(f"{CLEAN}{row}\n{BODY}")) == 11
