"""Ordinary tables of the kinds that tempt a reader come out as pandas reads them, and text stays text."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from engine.core.recipe import Role
from engine.core.table import TextColumn
from tests.engine.io.support import cells, said
from tests.support import read_text

LETTERS = list("abcde")


def numbered(stem):
    return [f"{stem}{n}" for n in range(1, 6)]


def capped(rng, shape):
    return np.where(
        rng.random(shape) < 0.2, rng.choice([40, 64, 255, 300, 999]), rng.uniform(1, 9, shape).round(1)
    )


def ratings(rng, shape):
    return rng.integers(1, 6, shape)


def counts(rng, shape):
    return rng.poisson(rng.choice([3, 20, 500]), shape)


def amounts(rng, shape):
    return rng.lognormal(5, 1, shape).astype(int)


def curves(rng, shape):
    return 5 + rng.integers(1, 40, shape).cumsum(axis=1)


KINDS = {
    "ceilings": (LETTERS, capped),
    "a cover scale": (LETTERS, lambda rng, shape: rng.choice([0, 0, 0, 1, 2, 3, 4, 8, 18], shape)),
    "differences": (LETTERS, lambda rng, shape: rng.normal(0, 60, shape).round()),
    "items": (numbered("item"), ratings),
    "samples": (numbered("sample_"), amounts),
    "trials": (numbered("trial"), counts),
    "stations": (numbered("Station"), counts),
    "groups": (numbered("group "), ratings),
    "species": (["TRO", "CAR", "REP", "EEL", "RUN"], counts),
    "states": (["IA", "ID", "IL", "MO", "NO"], lambda rng, shape: rng.poisson(6, shape)),
    "rated aspects": (["price", "treatment", "condition", "product", "status"], ratings),
    "amounts": (["iPhone", "day", "night", "IncomeTaxCode", "car"], amounts),
    "minutes": (["0", "30", "60", "90", "120"], curves),
    "uneven minutes": (["0", "15", "30", "60", "120"], curves),
    "years": (["1999", "2000", "2005"], lambda rng, shape: rng.integers(0, 4000, shape)),
}


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=12, derandomize=True, deadline=None)
@given(
    seed=st.integers(0, 1 << 30),
    length=st.integers(12, 150),
    corner=st.sampled_from(["patient", "firm"]),
    last=st.sampled_from(["Pz", "Average", "Total", "Count", "Max", "Median"]),
)
def test_an_ordinary_table_is_read_as_pandas_reads_it(kind, seed, length, corner, last):
    names, draw = KINDS[kind]
    frame = pd.DataFrame(draw(np.random.default_rng(seed), (length, len(names))), columns=names)
    frame.insert(0, corner, [*(f"P{n}" for n in range(1, length)), last])
    text = frame.to_csv(index=False)
    table, plain = read_text(text), pd.read_csv(io.StringIO(text))
    assert [column.name for column in table.columns if column.guess.role is Role.VARIABLE] == names
    assert_allclose([column.values for column in table.columns[1:]], plain[names].T)


@pytest.mark.parametrize("names", ["0,30,60", "0,15,30,60,120", "0.1,1,10,100", "0,1,2,6,24", "2019,2020"])
def test_chosen_numbers_beside_any_word_are_a_header_and_others_a_row(names):
    values = np.random.default_rng(0).integers(0, 3000, (6, names.count(",") + 1)).tolist()
    labels = ["Aspirin", "Codeine", "Digoxin", "Heparin", "Insulin", "Lithium"]
    body = "".join(f"{label},{','.join(map(str, row))}\n" for label, row in zip(labels, values, strict=True))
    assert list(cells(read_text(f"Drug,{names}\n{body}"))) == ["Drug", *names.split(",")]
    assert len(read_text(body)) == 6


def table_of(cells, separator=",", **options):
    rows = [f"r{n}{separator}{cell}{separator}{n * n % 11}\n" for n, cell in enumerate(cells)]
    return read_text(separator.join(["name", "x", "y\n"]) + "".join(rows), **options)


@pytest.mark.parametrize(
    "written",
    [
        ["1935-", "1940-", "1945-"],
        ["1", "2-", "3", "1-"],
        ["4D5", "9E10", "1E2", "6E10", "2E3", "7E1"],
        ["$12.50", "€11.00", "$9.00"],
        ["0.45", "0.52", "61%"],
        ["850000", "1.2m", "2.4m"],
    ],
)
@pytest.mark.parametrize("repeats", [2, 60])
def test_text_that_only_looks_like_amounts_stays_text(written, repeats):
    column = table_of(written * repeats).columns[1]
    assert isinstance(column, TextColumn) and column.texts(slice(None)) == written * repeats


@pytest.mark.usefixtures("piece_size")
@pytest.mark.parametrize(("early", "late"), [("${}.50", "€11.00"), ("0.{}", "61%")])
def test_another_scale_is_noticed_however_late(early, late):
    table = table_of([*map(early.format, range(1, 200)), late])
    assert isinstance(table.columns[1], TextColumn) and late in said(table)


@pytest.mark.parametrize(
    ("written", "values"),
    [
        (["$12.50", "USD 3", "4"], [12.5, 3, 4]),
        (["45", "61%", "0"], [45, 61, 0]),
        (["1E3", "1E6"], [1e3, 1e6]),
    ],
)
def test_one_scale_may_be_spelled_in_several_ways(written, values):
    assert table_of(written).columns[1].values.tolist() == values


@pytest.mark.usefixtures("piece_size")
@pytest.mark.parametrize("separator", [";", "\t"])
@pytest.mark.parametrize(
    ("early", "late", "values"),
    [
        ("{}", ["1.250", "8.828"], [1250, 8828]),
        ("{}", ["1,250", "8,828"], [1250, 8828]),
        ("{}", ["1.250", "2.500.000"], [1250, 2500000]),
        ("{}", ["1.250", "0.5"], [1.25, 0.5]),
        ("{}", ["1,250", "0,5"], [1.25, 0.5]),
        ("{}.5", ["1,250", "2,500.5"], [1250, 2500.5]),
        ("1.{}", ["5,575", "4,74", "8,6"], [5.575, 4.74, 8.6]),
    ],
)
def test_the_whole_column_shows_what_a_late_mark_means(separator, early, late, values):
    first = list(map(early.format, range(100, 300)))
    read = table_of(first + late, separator).columns[1].values
    assert read.tolist() == [*map(float, first), *values]


def test_a_dash_among_numbers_leaves_a_group_of_signs_alone():
    table = read_text("gram,a,b\n+,1.5,2\n-,-,3\n+,2.5,7\n-,3.5,1\n")
    assert cells(table)["gram"] == ["+", "-", "+", "-"] and table.columns[1].missing == 1


@pytest.mark.parametrize("kinds", [["H", "h"], ["Co", "CO"], ["F1", "f1"]])
def test_case_tells_short_names_apart(kinds):
    assert cells(table_of(kinds * 4))["x"] == kinds * 4


@pytest.mark.parametrize("length", [9, 400])
@pytest.mark.parametrize(
    ("name", "statistic"), [("Total", np.sum), ("Average", np.mean), ("Median", np.median), ("Count", len)]
)
def test_a_last_row_is_dropped_if_its_values_are_what_it_is_called(length, name, statistic):
    values = np.random.default_rng(0).lognormal(3, 1, (length, 3)).round(1)
    frame = pd.DataFrame(values, [f"r{n}" for n in range(length)], ["a", "b", "c"])
    frame.loc[name] = [round(statistic(column), 1) for column in values.T]
    assert len(read_text(frame.to_csv())) == length


def test_a_total_of_more_than_is_listed_is_asked_about():
    table = read_text("firm,a,b\nShell,5,9\nBP,3,7\nEni,6,2\nTotal,31,45\n")
    assert len(table) == 4 and table.suggestions[0].remedy.recipe["excluded"].ids.tolist() == [3]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("car", np.repeat([1, 2, 3, 4], 6)),
        ("day", np.tile([0, 2, 6, 11], 6)),
        ("product code", np.random.default_rng(0).integers(100_000, 999_999, 24)),
        ("item", np.random.default_rng(0).permutation(24) + 1),
        ("status", np.random.default_rng(0).integers(0, 2, 24)),
    ],
)
def test_a_doubtful_name_is_set_aside_where_the_values_bear_it_out(name, values):
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(24, 3)), columns=["a", "b", "c"])
    frame.insert(1, name, values)
    assert read_text(frame.to_csv(index=False)).columns[1].guess.role is not Role.VARIABLE


@pytest.mark.parametrize("name", ["Ozone", "Years"])
def test_a_rounded_measurement_that_orders_the_others_is_no_subject_and_no_time(name):
    rng = np.random.default_rng(0)
    level = rng.gamma(2, 5, 300).astype(int) + 1
    frame = pd.DataFrame({name: level, **{c: level + rng.normal(0, 4, 300) for c in "abc"}})
    assert read_text(frame.to_csv(index=False)).columns[0].guess.role is Role.VARIABLE


def test_one_of_many_totals_is_not_dropped_for_being_near_a_mean():
    values = [3, 5, 9, 20, 30, 21, 7, 8, 2, 61, 50, 70, 14, 16, 15]
    places = ["North", "South", "Union - Total"] * 5
    lines = [f"{place},k{row // 3},{values[row]}" for row, place in enumerate(places)]
    assert len(read_text("\n".join(["place,kind,value", *lines]))) == 15


@pytest.mark.parametrize(
    ("name", "first", "step", "is_fitted"),
    [
        ("CASEID", 1040, 7, False),
        ("respid", 512, 3, False),
        ("LIPID", 140, 7, True),
        ("시점", 1995, 1, False),
        ("시점", 202301, 1, False),
        ("period", 1995, 1, False),
        ("period", 365, 7, True),
    ],
)
def test_glued_identifiers_and_periods_stay_out(name, first, step, is_fitted):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(12, 3)), columns=list("abc"))
    frame.insert(1, name, first + step * random.permutation(12))
    assert (read_text(frame.to_csv(index=False)).columns[1].guess.role is Role.VARIABLE) == is_fitted
