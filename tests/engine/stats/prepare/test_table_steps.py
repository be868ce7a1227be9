"""The table steps against pandas, and through the command line, its project and its script."""

import json
import runpy
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from engine.core.notices import InputError
from engine.core.recipe import Recipe, Role, RowSet
from engine.stats.pca.analysis import analyse, apply
from engine.stats.prepare.steps import apply_table_steps, parse_step, step_texts
from engine.stats.prepare.steps.defaults import default_steps
from engine.stats.prepare.steps.formula_syntax import Condition, conditions_of, conditions_text
from engine.stats.prepare.steps.formulas import Evaluation, completions, count_rows
from engine.stats.suggestions import suggestions_for_source
from tests.support import analyze, read_text, steps


def people(count=60):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "name": [f"{'ab'[n % 2]}_day{n % 3}_{n // 6}" for n in range(count)],
            "region": random.choice(["Asia", "Europe", 'The "Rest"'], count),
            "seen": random.permutation(pd.date_range("2020-01-01", periods=count, freq="9D").astype(str)),
            "gdp": random.lognormal(3, 1, count),
            "pop size": random.lognormal(1, 1, count),
            "Sepal.Length": random.uniform(1, 5, count),
        }
    )
    frame.loc[[3, 7], "gdp"] = frame.loc[[5, 7], "region"] = np.nan
    return frame


def long(**dimensions):
    dimensions = dimensions or {"country": list("PQRSTUV"), "indicator": ["rent", "wage", "air"]}
    frame = pd.MultiIndex.from_product(dimensions.values(), names=list(dimensions)).to_frame(index=False)
    return frame.assign(value=np.random.default_rng(0).normal(50, 9, len(frame)))


def prices(walks=True):
    changes = np.random.default_rng(0).normal(0, 0.05, (2, 120, 3))
    values = 100 * np.exp(changes.cumsum(axis=1) if walks else changes)
    days = pd.date_range("2020-01-01", periods=120).astype(str)
    frame = pd.DataFrame(values.reshape(-1, 3), columns=["oil", "gas", "coal"])
    return frame.assign(date=[*days, *days], market=np.repeat(["east", "west"], 120))


def read(frame):
    return read_text(frame.to_csv(index=False))


def stepped(frame, *texts, **fields):
    table = apply_table_steps(read(frame), Recipe(steps=steps(*texts), **fields))
    return pd.DataFrame({c.name: getattr(c, "values", c.texts(slice(None))) for c in table.columns})


PEOPLE = people()
TABLE = read(PEOPLE)
CONDITIONS = {
    'region == "Asia" and gdp > 1e1': lambda d: (d.region == "Asia") & (d.gdp > 10),
    "region = 'Asia' | `pop size` >= 3": lambda d: (d.region == "Asia") | (d["pop size"] >= 3),
    "NOT gdp > 20": lambda d: d.gdp <= 20,
    'region != "Asia"': lambda d: d.region.notna() & (d.region != "Asia"),
    "gdp > 20 or missing(gdp)": lambda d: ~(d.gdp <= 20),
    'region not in ["Asia", "The ""Rest"""]': lambda d: d.region == "Europe",
    "round(Sepal.Length) in (2, 3)": lambda d: d["Sepal.Length"].round().isin([2, 3]),
    "2 < sepal.length ^ 2 <= 16": lambda d: d["Sepal.Length"].between(2**0.5, 4),
    'seen >= "2020-06-01" and month(seen) % 2 == 0': lambda d: (
        (d.seen >= "2020-06-01") & (pd.to_datetime(d.seen).dt.month % 2 == 0)
    ),
    'contains(name, "day1") or name < "b"': lambda d: d.name.str.contains("day1") | (d.name < "b"),
    "log(gdp - 10) > -9": lambda d: d.gdp > 10,
}
FORMULAS = {
    "gdp / `pop size`": lambda d: d.gdp / d["pop size"],
    "-2^2 * log10(gdp) + mean(gdp, 1, 2)": lambda d: -4 * np.log10(d.gdp) + (d.gdp + 3) / 3,
    "where(gdp > 20, 1, max(Sepal.Length, 3))": lambda d: (
        d["Sepal.Length"].clip(3).mask(d.gdp > 20, 1).mask(d.gdp.isna())
    ),
    "where(not gdp > 20, 1, 2)": lambda d: (1.0 + (d.gdp > 20)).mask(d.gdp.isna()),
    "1 / (gdp > 20)": lambda d: np.where(d.gdp > 20, 1, np.nan),
}


def scripted(text):
    """Take the frame through a step's own lines."""
    table = apply_table_steps(TABLE, recipe := Recipe(steps=steps(text)))
    [step] = analyse(table, recipe).model.pipeline.table_steps
    Path("step.py").write_text("\n".join(step.script(TABLE, repr).lines))
    with np.errstate(invalid="ignore"):
        return runpy.run_path("step.py", {"data": PEOPLE.copy(), "np": np, "pd": pd})["data"]


def assert_script_gives_the_scores():
    runpy.run_path("out/analysis.py")
    theirs, ours = (pd.read_csv(path).dropna(subset="PC1") for path in ("scores.csv", "out/scores.csv"))
    pd.testing.assert_frame_equal(theirs, ours, atol=1e-6)


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("text", CONDITIONS)
def test_a_filter_and_its_script_keep_the_rows_that_pandas_keeps(text):
    expected = PEOPLE.name[CONDITIONS[text](PEOPLE)].tolist()
    assert stepped(PEOPLE, f"filter={text}").name.tolist() == expected
    assert scripted(f"filter={text}").name.tolist() == expected
    assert 0 < count_rows(TABLE, text) == len(expected) < len(PEOPLE)


@pytest.mark.parametrize("text", FORMULAS)
def test_a_derived_column_and_its_script_equal_pandas(text):
    assert_allclose(stepped(PEOPLE, f"derive=new={text}").new, FORMULAS[text](PEOPLE))
    assert_allclose(scripted(f"derive=new={text}").new, FORMULAS[text](PEOPLE))


@pytest.mark.parametrize(
    ("text", "part", "advice"),
    [
        ("gdp > 1 and regoin == 'Asia'", "regoin", "nearest is region"),
        ("region == Asia", "Asia", "in quotes"),
        ("pop size > 3", "pop size", "backticks"),
        ("popsise > 3", "popsise", "`pop size`"),
        ("gdp > * 3", "*", "character 7"),
        ("gdp >", ">", "incomplete"),
        ("region > 3", "3", "not text"),
        ("region * 2 > 3", "region", "is text"),
        ("gdp + 1", "gdp + 1", "not a condition"),
        ("sqr(gdp) > 1", "sqr", "nearest is sqrt"),
        ("region == 'Asia", "'", "not closed"),
        ("seen > 'June'", "'June'", "not a date"),
        ("gdp[0] > 1", "gdp[0]", "no meaning"),
        ("__import__('os') > 1", "__import__", "no function"),
    ],
)
def test_a_mistake_is_placed_and_explained(text, part, advice):
    with pytest.raises(InputError, match=advice) as raised:
        Evaluation(text, TABLE).condition()
    assert text[raised.value.start : raised.value.end] == part


PIECES = """gdp region seen 1 0 2.5 1e999 "Asia" "2020-06-01" ( ) [ ] , + - / ^ % < == != and or not in
log( round( where( max( missing( contains( year( ` . ٣"""


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split()), max_size=7).map(" ".join))
def test_any_formula_gives_a_column_or_a_message(text):
    with suppress(InputError):
        table = apply_table_steps(TABLE, Recipe(steps=steps(f"derive=new={text}")))
        assert len(table.columns[-1].texts(slice(None))) == len(TABLE)


def test_simple_conditions_become_text_and_come_back():
    conditions = [
        Condition("pop `size`", ">=", (-1.5e-9,)),
        Condition("in", "not in", ('a "b"', "it's")),
        Condition("국가", "contains", ("한",)),
        Condition("gdp", "not missing"),
    ]
    assert conditions_of(conditions_text(conditions)) == conditions
    assert conditions_of("a > 1 or b > 2") is conditions_of("a > b") is None


def test_names_are_completed_but_not_within_text():
    assert completions(TABLE, "gdp > po", 8) == (6, ["`pop size`"])
    assert completions(TABLE, "`pop s", 6) == (0, ["`pop size`"])
    assert completions(TABLE, "sq", 2) == (0, ["sqrt("])
    assert completions(TABLE, "region == 'gd", 13)[1] == []


@pytest.mark.parametrize(
    "text", ['pivot=a,"b, c",d+e,f', "derive=r=max(a, b) == 1", "filter=a in [1, 2]", "diff"]
)
def test_a_step_is_written_as_it_is_typed(text):
    assert step_texts([parse_step(text)]) == [text]


def test_a_pivot_equals_pandas_in_the_order_of_the_file_and_keeps_constant_columns():
    frame = long(country=list("ZYX"), year=[2001, 2000], indicator=["wage", "air"]).drop(index=4)
    frame = frame.assign(area=frame.country.map({"Z": "n", "Y": "s", "X": "n"}), unit=frame.indicator + "s")
    wide = stepped(frame, "pivot=country,year,indicator,value")
    assert list(wide) == ["country", "year", "area", "wage", "air"]
    assert "".join(wide.country) == "ZZYYXX"
    expected = frame.pivot(index=["country", "year"], columns="indicator", values="value")
    assert_allclose(wide[["air", "wage"]], expected.loc[list(zip(wide.country, wide.year, strict=True))])


@pytest.mark.parametrize(("known", "cause", "rows"), [(True, "differ in sex", 8), (False, "no single", 4)])
def test_repeated_pairs_are_explained_and_have_a_way_out(known, cause, rows):
    frame = long(country=list("PQRS"), sex=["f", "m"], indicator=["rent", "air"])
    table = read(frame if known else frame.drop(columns="sex"))
    recipe = Recipe(steps=steps("pivot=country,indicator,value"))
    with pytest.raises(InputError, match=cause) as raised:
        analyse(table, recipe)
    assert analyse(table, raised.value.remedy.applied_to(recipe)).values.shape == (rows, 2)
    assert raised.value.remedy.otherwise.applied_to(recipe).steps == ()


def test_an_average_equals_pandas_and_leaves_out_what_was_excluded_before():
    means = stepped(PEOPLE, "average=region", excluded=RowSet(np.array([10])))
    expected = PEOPLE.drop(index=10).groupby("region", sort=False, as_index=False).mean(numeric_only=True)
    pd.testing.assert_frame_equal(means, expected, check_dtype=False)


def test_made_rows_and_columns_keep_their_ids_when_an_earlier_step_changes():
    table, pivot = read(long()), "pivot=country,indicator,value"
    whole, part = (
        apply_table_steps(table, Recipe(steps=steps(*first, pivot)))
        for first in ([], ['filter=country != "P" and indicator != "rent"'])
    )
    assert part.row_ids.tolist() == whole.row_ids[1:].tolist()
    assert [whole.by_id[column.id].name for column in part.columns] == ["country", "wage", "air"]


def test_steps_are_not_redone_for_another_scaling_or_a_later_step():
    recipe = Recipe(steps=steps("filter=gdp > 10"))
    first = analyse(TABLE, recipe)
    other = recipe.changed(
        scaling="center", steps=(*recipe.steps, *steps("log")), roles={4: Role.SUPPLEMENTARY}
    )
    assert analyse(TABLE, other).table is analyse(first.table, recipe).table is first.table


def test_names_split_into_groups():
    parts = stepped(PEOPLE, "split=name")
    assert parts[["name 1", "name 2", "name 3"]].values.tolist() == PEOPLE.name.str.split("_").tolist()
    uneven = PEOPLE[:4].assign(name=["wild_type_1", "wild_type_2", "ko_1", "ko_2"])
    assert stepped(uneven, "split")["name 1"].tolist() == ["wild_type", "wild_type", "ko", "ko"]


@pytest.mark.parametrize("step", ["diff", "log-returns"])
def test_changes_follow_the_time_within_each_subject(step):
    frame, columns = prices(), ["oil", "gas", "coal"]
    levels = frame[columns] if step == "diff" else np.log(frame[columns])
    shuffled = frame.sample(frac=1, random_state=0)
    expected = levels.groupby(frame.market).diff().loc[shuffled.index].dropna()
    assert_allclose(stepped(shuffled, step)[columns], expected)


def test_new_rows_take_the_steps_by_name():
    frame = prices().assign(order=np.tile(np.arange(120)[::-1] ** 2, 2)).drop(columns="date")
    recipe = Recipe({4: Role.SUBJECT, 5: Role.TIME}, steps=steps("derive=gap=oil-gas", "diff"))
    result = analyse(read(frame), recipe)
    assert_allclose(apply(result.model, read(frame[frame.columns[::-1]])).values, result.values)


@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (PEOPLE, ["--step", "filter=gdp > 5", "--step", "derive=r=gdp/`pop size`", "--step", "split=name"]),
        (PEOPLE, ["--step", "derive=size=where(gdp > 20, 'big', '-small')", "--exclude", "1,9"]),
        (PEOPLE, ["--step", "split=name", "--step", "average=name 1,name 2"]),
        (long(), ["--exclude", "Q"]),
        (long(country=list("PQRST"), year=[2000, 2001, 2002]), []),
        (prices().sample(frac=1, random_state=0), ["--step", "log-returns"]),
    ],
)
def test_the_command_its_project_and_its_script_agree(frame, options):
    frame.to_csv("x.csv", index=False)
    fields = json.loads(analyze("x.csv", *options, "--out", "out", "--json"))
    again = json.loads(analyze("out/project.eigenlab", "--json"))
    assert fields["steps"] and all(again[key] == fields[key] for key in fields.keys() - {"notices"})
    assert len(pd.read_csv("out/data.csv")) == len(frame)
    assert_script_gives_the_scores()


@pytest.mark.parametrize(
    ("frame", "options", "secret"),
    [
        (PEOPLE, ["--step", "filter=region != 'Asia'", "--ignore", "region"], "Europe"),
        (
            long().replace({"value": {long().value[0]: 77777}}),
            ["--ignore", "rent", "--exclude", "R"],
            "77777",
        ),
    ],
)
def test_a_step_that_needs_an_ignored_column_does_not_leak_it(frame, options, secret):
    frame.to_csv("x.csv", index=False)
    fields = json.loads(analyze("x.csv", *options, "--out", "out", "--json"))
    assert secret not in Path("out/data.csv").read_text()
    again = json.loads(analyze("out/project.eigenlab", "--json"))
    assert again["steps"] == [] and again["eigenvalues"] == pytest.approx(fields["eigenvalues"])
    assert_script_gives_the_scores()


GEO, YEARS = ["Austria", "Chile", "France", "Korea", "Spain"], [2019, 2020, 2021]


@pytest.mark.parametrize(
    ("frame", "step"),
    [
        (long(), "pivot=country,indicator,value"),
        (
            long(CountryName=GEO, IndicatorName=["a", "b"], Year=YEARS),
            "pivot=CountryName,Year,IndicatorName,value",
        ),
        (long(unit=["EUR", "PC"], cofog=["x", "y"], geo=GEO), "pivot=geo,unit+cofog,value"),
        (long(Area=GEO, Element=["x", "y"], Item=["p", "q"]), "pivot=Area,Element+Item,value"),
        (long(geo=GEO, TIME_PERIOD=YEARS), "pivot=geo,TIME_PERIOD,value"),
    ],
)
def test_a_long_table_with_one_column_of_values_is_pivoted(frame, step):
    assert step_texts(default_steps(read(frame))) == [step]


def test_a_pivot_can_be_declined_and_follows_a_filter_of_the_long_table():
    long().to_csv("x.csv", index=False)
    fields = json.loads(analyze("x.csv", "--decline", "pivot", "--json"))
    assert json.loads(analyze("x.csv", "--json"))["feature_columns"] == [None] * 3
    assert (fields["features"], fields["suggestions"]) == (["value"], [])
    for step, rows, features in (
        ("indicator != 'air'", 7, ["rent", "wage"]),
        ("air > 0", 7, ["rent", "wage", "air"]),
    ):
        fields = json.loads(analyze("x.csv", "--step", f"filter={step}", "--json"))
        assert (fields["rows"], fields["features"]) == (rows, features)


@pytest.mark.parametrize(
    "frame",
    [
        long(Country=[*GEO, "OECD - Total"], Indicator=list("abc"), Sex=["Total", "Men", "Women"]),
        long(Country=GEO, Indicator=list("abc")).eval("lower = value - 1"),
        long(sample=GEO, analyte=list("abc"), scan=[1, 2]).drop(columns="scan"),
    ],
)
def test_other_long_tables_are_right_after_one_yes(frame):
    table = read(frame)
    [suggestion] = suggestions_for_source(table, Recipe(steps=default_steps(table)))
    recipe = suggestion.remedy.applied_to(Recipe())
    assert (suggestion.id, analyse(table, recipe).values.shape) == ("pivot", (5, 3))
    assert suggestions_for_source(table, recipe) == []


def test_only_series_that_trend_are_offered_their_changes():
    [suggestion] = suggestions_for_source(table := read(prices()), Recipe())
    assert suggestion.id == "changes" and not suggestion.is_doubt
    assert suggestions_for_source(table, suggestion.remedy.applied_to(Recipe())) == []
    for ordinary in read(prices(walks=False)), TABLE:
        found = suggestions_for_source(ordinary, Recipe())
        assert default_steps(ordinary) == () and not {"pivot", "changes"} & {each.id for each in found}


@pytest.mark.parametrize("unit", ["ug/L", "mg/L", ""])
def test_a_pivot_names_the_columns_whose_units_are_mixed(tmp_path, unit):
    units = {"pH": "", "Cl": "mg/L", "Fe": "ug/L"}
    values = iter(np.random.default_rng(0).normal(9, 1, 24))
    lines = [f"s{site},{name},{own},{next(values)}" for site in range(8) for name, own in units.items()]
    lines[-1] = lines[-1].replace("ug/L", unit)
    (tmp_path / "long.csv").write_text("\n".join(["site,analyte,unit,value", *lines]))
    assert ("Units are mixed in Fe:" in analyze(tmp_path / "long.csv")) == (unit == "mg/L")
