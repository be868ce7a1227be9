"""Tables as other programs print and export them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from engine.core.notices import InputError
from engine.core.recipe import Recipe, Role
from engine.io.cells import to_number
from engine.io.cells.convert import spelled_numbers
from engine.io.reader import read_table
from tests.support import read_text

VALUES = (np.random.default_rng(1).normal(size=(8, 3)) * [1, 8, 0.3] + [5, 60, 1.5]).round(2)
FRAME = pd.DataFrame(VALUES, columns=list("abc"))
SUMS = "{:.2f},{:.2f},{:.2f}\n".format(*VALUES.sum(axis=0))
SUBTOTAL = "{:.2f},{:.2f},{:.2f}\n".format(*VALUES[:4].sum(axis=0))
MEANS = "{:.1f},{:.0f},{:.2f}\n".format(*VALUES[:4].mean(axis=0))
BARS, RULE = "| s{n} | {a} | {b} | {c} |", "+----+---+---+---+\n"


def rows(form="s{n},{a},{b},{c}", part=slice(None)):
    lines = [form.format(n=n, a=a, b=b, c=c) + "\n" for n, (a, b, c) in enumerate(VALUES.tolist(), 1)]
    return "".join(lines[part])


def variables(table):
    return {column.name: column.values for column in table.with_role(Recipe(), Role.VARIABLE)}


EXPORTS = {
    "Markdown": "# Results\n\nWords, and more.\n\n| id | a | b | c |\n|:-|-:|-|--|\n"
    + rows(BARS)
    + "\nDone.\n",
    "Markdown in bold": "|**id**|**a**|b|c|\n|-|-|-|-|\n" + rows("| s\\|{n} | **{a}** | `{b}` | {c} |"),
    "Markdown with an index": "|   | a | b | c |\n|--:|--:|--:|--:|\n" + rows(BARS.replace("s", "")),
    "a grid": RULE + "| id | a | b | c |\n" + RULE + rows(BARS + "\n" + RULE[:-1]) + "8 rows in set\n",
    "Polars": "┌──┬──┐\n│ a ┆ b ┆ c │\n│ f64 ┆ f64 ┆ f64 │\n╞══╪══╡\n" + rows("│ {a} ┆ {b} ┆ {c} │"),
    "LaTeX": "\\toprule\nid & a & b & c \\\\\n\\midrule\n" + rows("s{n} & {a} & {b} & {c} \\\\"),
    "reStructuredText": "id a b c\n=== === === ===\n" + rows("s{n} {a} {b} {c}") + "=== === === ===\n",
    "Stata": "  +-------+\n  | a  b  c |\n  |-------|\n" + rows("{n}. | {a}  {b}  {c} |"),
    "a tibble": "# A tibble: 8 x 3\n  a b c\n  <dbl> <dbl> <dbl>\n" + rows("{n} {a} {b} {c}"),
    "NumPy": "# a,b,c\n" + rows("{a:.18e},{b:.18e},{c:.18e}"),
    "pandas, shuffled": FRAME.set_axis([9, 3, 40, 7, 22, 1, 5, 80]).to_csv(),
    "pandas, concatenated": FRAME.set_axis([0, 1, 2, 3, 0, 1, 2, 3]).to_csv(),
    "pandas, reset": FRAME.set_axis([9, 3, 40, 7, 22, 1, 5, 80]).reset_index().to_csv(),
    "pandas, printed": FRAME.to_string() + "\n\n[8 rows x 3 columns]\n",
    "pandas, named index": FRAME.set_axis(pd.Index(list("stuvwxyz"), name="sample")).to_string(),
    "pandas, two levels": "Price,a,b,c\nTicker,X,X,X\nDate,,,\n" + rows("2024-01-0{n},{a},{b},{c}"),
    "a web page": FRAME.to_html().replace("<tbody>", "<![odd]><tbody>"),
    "Excel's XML": '<?xml version="1.0"?><Table><Row><Cell>a</Cell><Cell>b</Cell><Cell>c</Cell></Row>'
    + rows('<Row><Cell><Data>{a}</Data></Cell><Cell>{b}</Cell><Cell ss:Index="3">{c}</Cell></Row>'),
    "a log": rows("10:15:0{n}.123 -> a={a}, b={b}, c: {c}"),
    "single quotation marks": "'id','a','b','c'\n" + rows("'s{n}','{a}','{b}','{c}'"),
    "text formulas": "id,a,b,c\n" + rows('="00{n}",="{a}",="{b}",{c}'),
    "GEO": "!Sample_title,x,y,z\n!table_begin\nID_REF,a,b,c\n" + rows() + "!table_end\n",
    "parts of a date": "MM,DD,hh,a,b,c\n" + rows("{n},2{n},1{n},{a},{b},{c}"),
    "a bank": "Date,Account Number,a,b,c\n" + rows("0{n} Jan 2024,1234{n}67{n},{a},{b},{c}"),
    "a pivot table": "Row Labels,a,b,c,Grand Total\n" + rows("s{n},{a},{b},{c},7{n}.5"),
    "statistics below": "id,a,b,c\n" + rows() + "Mean,5,60,1.5\nSEM,.2,2,.1\nCV (%),20,13,20\nn,8,8,8\n",
    "a total above": "id,a,b,c\n전국," + SUMS + rows(),
    "a spaced total": "id,a,b,c\n" + rows() + "합 계," + SUMS,
    "a mean of each block": f"id,a,b,c\n{rows(part=slice(4))}Mean,{MEANS}SD,1,8,.3\n{rows(part=slice(4, 8))}",
    "a ledger": f"id,a,b,c\n{rows(part=slice(4))}Total for Ann,{SUBTOTAL}{rows(part=slice(4, 8))}",
    "a grade book": "Student,a,b,c\n  Points Possible,10,100,3\n" + rows(),
    "detection limits": "Sample,a,b,c\n,mg/kg,mg/kg,mg/kg\nLOD,0.5,1,0.05\nLOQ,1,3,0.1\n" + rows(),
    "HTSeq": "gene,a,b,c\n" + rows() + "__no_feature,9000,8000,8500\n__ambiguous,90,80,85\n",
    "featureCounts": "Geneid,Chr,Start,End,Strand,Length,a,b,c\n"
    + rows("g{n},chr1,{n}70{n},{n}90{n},+,{n}5{n},{a},{b},{c}"),
    "a test machine": ",a,b,c\n"
    + rows("{n},{a},{b},{c}")
    + "Mean,5,60,1.5\nCoefficient of variation,20,13,20\n",
    "Qualtrics": "Duration (in seconds),ResponseId,a,b,c\n" + rows("{n}3{n},R_{n}x,{a},{b},{c}"),
    "NASA's weather": "YEAR,MO,DY,a,b,c\n" + rows("2023,{n},1{n},{a},{b},{c}"),
    "ARFF": "@attribute a real\n@ATTRIBUTE 'b' real\n@attribute c real\n@attribute k {x,y}\n@data\n"
    + rows("{a},{b},{c},x"),
    "a well log": "~Well\nNULL. -999.25 : NULL\n~A  a   b   c\n" + rows(" {a}  {b}  {c}"),
    "a plate with its wavelength": "\ta\tb\tc\n" + rows("s{n}\t{a}\t{b}\t{c}\t450"),
    "LabVIEW": "Version,2\nSeparator,Comma\nChannels,3,,\nSamples,8,8,8\nUnit,V,V,V\nX0,0,0,0\n***End***\n"
    + "a,b,c,Comment\n"
    + rows("{a},{b},{c}"),
    "a mark at the end": "a\tb\tc\n" + rows("{a}\t{b}\t{c}") + ">>>>>End Spectral Data<<<<<\n",
    "settings below": "a,b,c\n" + rows("{a},{b},{c}") + "\nTime: 10:00\nCary 60\n<Wavelength>,200.1\n",
    "a summary below": "id,a,b,c\n" + rows() + "\nSummary\ngroup,n,mean a,mean b\nA,4,5.1,60\nB,4,5.2,61\n",
    "a summary above": "group,n,mean a,mean b\nA,8,5.1,60\n\nid,a,b,c\n" + rows(),
    "a note among the rows": "a,b,c\n"
    + rows("{a},{b},{c}", slice(4))
    + "Lamp changed\n"
    + rows("{a},{b},{c}", slice(4, 8)),
    "a subtotal": f"id,a,b,c\n{rows(part=slice(4))}North Total,{SUBTOTAL}{rows(part=slice(4, 8))}",
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_the_same_variables_as_the_clean_table(write, name):
    found = variables(read_table(write(EXPORTS[name])))
    assert list(found) == ["a", "b", "c"]
    assert_allclose(np.array(list(found.values())).T, VALUES)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (",x,x,y\n,mean,max,mean\nid,,,\n", ["id", "x mean", "x max", "y mean"]),
        (",x,x,y\nyear,2020,2021,2020\nid,,,\n", ["id", "x 2020", "x 2021", "y 2020"]),
        ("지역,2022,2022,2023\n지역,남,여,남\n", ["지역", "2022 남", "2022 여", "2023 남"]),
        ("이름,중간,,기말\n,국어,수학,국어\n", ["이름", "중간 국어", "중간 수학", "기말 국어"]),
        ("Trial,,2024,\nid,a,a,c\n", ["id", "a", "a (2)", "c"]),
        ("id,2021,2022,2023\n,USD,USD,USD\n", ["id", "2021", "2022", "2023"]),
    ],
)
def test_a_header_of_several_lines_names_each_column_once(header, names):
    table = read_text(header + rows())
    assert [column.name for column in table.columns] == names
    assert_allclose(table.columns[1].values, VALUES[:, 0])


def test_merged_cells_of_a_web_page_keep_the_others_in_place(write):
    head = "<tr><th rowspan=2>이름<th colspan=2>중간<th>기말<tr><th>국어<th>수학<th>국어"
    page = (
        f"<html><table><tr><td>조회</table><table>{head}{rows('<tr><td>s{n}<td>{a}<td>{b}<td>{c}')}</table>"
    )
    found = variables(read_table(write(page.encode("cp949"), "bank.xls")))
    assert list(found) == ["중간 국어", "중간 수학", "기말 국어"]
    assert_allclose(found["기말 국어"], VALUES[:, 2])


def test_a_row_is_skipped_as_a_total_only_if_it_is_one():
    assert len(read_text(EXPORTS["a subtotal"].replace(SUBTOTAL, "5,60,1\n"))) == 9
    remedy = read_text(EXPORTS["a subtotal"]).notices[0].remedy
    assert len(read_text(EXPORTS["a subtotal"], **remedy.reading)) == 9
    assert len(read_text("code,a,b,c\n" + rows() + "SD,5,60,1.5\nSE,4,55,1.2\n")) == 10
    assert len(read_text(EXPORTS["a total above"].replace("s4", "SD"))) == 8


def test_average_may_be_a_rating():
    rated = f"id,a,b,c\n{rows(part=slice(4))}Average,{MEANS}{rows(part=slice(4, 8))}"
    assert (len(read_text(rated)), len(read_text(rated.replace("s7", "Average")))) == (8, 9)
    assert len(read_text("town,a,b,c\nLod,5,60,1.5\n" + rows())) == 9


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("2.5×10^-3", 0.0025),
        ("2.5 x 10⁻³", 0.0025),
        ("82,147[12]", 82147),
        ("\u200e-3.5", -3.5),
        ("66.5 p", 66.5),
        (" $ -   ", 0),
        ("12.50 DR", -12.5),
        ("12,50 S", None),
        ("-\\1,234", -1234),
        ("237.7#", 237.7),
        ("3#", None),
        ('="007"', None),
        ("3 b", None),
        ("5x10", None),
    ],
)
def test_what_stands_round_a_number_is_understood(cell, value):
    assert to_number(cell) == value
    assert_allclose(
        spelled_numbers(np.array([cell] * 60, object), ".")[0], np.nan if value is None else value
    )


@pytest.mark.parametrize(("text", "cause"), [(FRAME.to_json(), "JSON"), ("<html>Sign in", "no table")])
def test_what_is_no_table_is_called_by_its_name(write, text, cause):
    with pytest.raises(InputError, match=cause):
        read_table(write(text))
