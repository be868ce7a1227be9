"""The numeric steps: their numbers, gaps, refusals, new rows and scripts."""

import json
import runpy

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import signal, stats

from engine.core.notices import InputError
from engine.core.recipe import Recipe
from engine.present.formula import parse, plain
from engine.present.report.data import preparation, references
from engine.stats.pca.analysis import analyse, apply
from engine.stats.prepare.steps import STEPS, step_texts
from engine.stats.prepare.steps.base import NumericStep
from engine.stats.prepare.steps.spectra import wavelengths
from engine.teach.steps.arithmetic import explain
from engine.teach.steps.calculation import Cell, PcaCalculation
from tests.support import analyze, steps, table_of, with_gaps

NUMERIC = [name for name, step in STEPS.items() if issubclass(step, NumericStep)]
NAMES = [f"{900 + 2 * index} nm" for index in range(24)]
RANDOM = np.random.default_rng(0)
COUNTS = 1.0 + RANDOM.negative_binomial(
    5, 5 / (5 + np.outer(RANDOM.uniform(0.5, 2, 30), np.geomspace(3, 900, 24)))
)
SPARSE = np.where(COUNTS < 6, 0, COUNTS)
LISTS = [
    (COUNTS, "sqrt"),
    (COUNTS - 20, "yeo-johnson"),
    (COUNTS, "yeo-johnson=902 nm,930 nm"),
    (SPARSE, "size-factors vst top=9"),
    (SPARSE, "size-factors=poscounts"),
    (SPARSE, "cpm log1p"),
    (SPARSE, "zeros-missing present=70 log median-level"),
    (SPARSE, "replace-zeros clr"),
    (SPARSE, "hellinger"),
    (COUNTS, "snv range=905,935"),
    (COUNTS, "msc savgol=7,2,1"),
]


def prepared(values, *texts, names=None, **recipe):
    return analyse(table_of(values, names), Recipe(steps=steps(*texts), **recipe))


def texts_of(line):
    return line.split() if "nm" not in line else [line]


@pytest.mark.parametrize("name", NUMERIC)
def test_each_step_explains_itself_and_cites_what_it_names(name):
    step = STEPS[name]()
    assert parse(step.shown_formula()) and str(step.explanation)
    assert bool(step.source) == (name not in ("log", "log1p", "range"))
    assert step.source.split(",")[0] in str(step.sentence())


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(1, 20), st.integers(0, 5), st.integers(0, 3), st.integers(41, 200))
def test_savgol_is_scipys_whatever_the_order_of_the_columns(half, order, derivative, points):
    window, order = 2 * half + 1, min(order, 2 * half)
    derivative, random = min(derivative, order), np.random.default_rng(points)
    x, shuffle = random.normal(size=(4, points)), random.permutation(points)
    names = [str(1000 + index) for index in shuffle]
    found = prepared(x[:, shuffle], f"savgol={window},{order},{derivative}", names=names).values
    assert_allclose(found, signal.savgol_filter(x, window, order, derivative)[:, shuffle], atol=1e-8)


def test_yeo_johnson_is_scipys():
    random = np.random.default_rng(1)
    x = np.column_stack(
        [
            random.lognormal(8, 1, 200),
            3 - random.gamma(2, 1, 200),
            random.poisson(2, 200),
            random.normal(size=200),
        ]
    )
    expected = np.column_stack([stats.yeojohnson(column)[0] for column in x.T])
    assert_allclose(prepared(x, "yeo-johnson").values, expected, rtol=1e-4, atol=1e-5)


def test_the_snv_step_is_the_snv_scaling():
    assert_allclose(prepared(COUNTS, "snv").inputs, prepared(COUNTS, scaling="snv").inputs)
    assert_allclose(prepared(COUNTS, "snv").inputs, stats.zscore(COUNTS, axis=1, ddof=1))


def test_levelled_rows_share_their_median():
    medians = np.median(prepared(COUNTS, "log", "median-level").values, axis=1)
    assert_allclose(medians, np.median(np.log(COUNTS), axis=1).mean())


@pytest.mark.parametrize("text", ["clr", "cpm", "hellinger", "msc"])
def test_a_missing_main_part_does_not_shift_the_rest_of_its_row(text):
    parts = np.outer(np.linspace(1, 1.02, 40), [900, 50, 30, 15, 5]) * RANDOM.lognormal(0, 0.002, (40, 5))
    holed = parts.copy()
    holed[0, 0] = np.nan
    whole, filled = (prepared(x, text, missing="mean").values[0, 1:] for x in (parts, holed))
    assert_allclose(filled, whole, rtol=0.02, atol=0.01)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["octane", *["900", "902", "904", "906"]], [np.nan, 900, 902, 904, 906]),
        (["NIR.900.nm", "NIR.902.nm"], [900, 902]),
        (["4000,5 cm-1", "3998 cm-1"], [4000.5, 3998]),
        (["-0.5", "0.5"], [-0.5, 0.5]),
        (["wl-2", "wl-1"], [2, 1]),
        (["CO2", "NO3", "SO4"], None),
    ],
)
def test_wavelengths_are_read_from_the_names(names, expected):
    np.testing.assert_equal(wavelengths(names), expected)


def test_a_response_is_not_smoothed_into_the_spectrum():
    result = prepared(COUNTS, "savgol=5,2,0", names=["octane", *NAMES[1:]])
    assert_allclose(result.values, signal.savgol_filter(COUNTS[:, 1:], 5, 2))
    assert "octane is left out" in str(result.notices[0])


def test_rows_are_judged_by_the_gaps_that_the_first_steps_leave():
    x = COUNTS.copy()
    x[:20, :14], x[0, 14:21] = 0, 0
    result = prepared(x, "zeros-missing", "present=70", "log")
    assert result.values.shape == (29, 10) and result.gaps is None
    assert len(apply(result.model, table_of(x)).rows) == 29
    x[x == 0] = np.nan
    assert len(prepared(x, "range=942,946", names=NAMES, missing="drop").rows) == 30


@pytest.mark.parametrize("gaps", [0, 0.04])
@pytest.mark.parametrize(("values", "line"), LISTS)
def test_new_rows_projects_and_the_script_go_through_the_steps(tmp_path, monkeypatch, values, line, gaps):
    monkeypatch.chdir(tmp_path)
    values, texts = with_gaps(values, gaps, np.random.default_rng(0))[:, ::-1], texts_of(line)
    result = prepared(values, *texts, names=NAMES[::-1])
    alone = apply(result.model, table_of(values[result.rows[:1]], NAMES[::-1]))
    assert_allclose(alone.inputs, result.inputs[:1], atol=1e-9)

    pd.DataFrame(values, columns=NAMES[::-1]).to_csv("x.csv", index=False)
    options = [word for text in texts for word in ("--step", text)]
    fields = json.loads(analyze("x.csv", *options, "--scale", "center", "--out", "out", "--json"))
    again = json.loads(analyze("out/project.eigenlab", "--json"))
    assert (again["steps"], again["eigenvalues"]) == (texts, fields["eigenvalues"])
    runpy.run_path("out/analysis.py")
    theirs, ours = pd.read_csv("scores.csv"), pd.read_csv("out/scores.csv")
    assert_allclose(theirs, ours, atol=1e-5 * np.nanmax(np.abs(ours)))


@pytest.mark.parametrize(("values", "line"), LISTS)
def test_the_steps_page_works_each_step_out_from_the_raw_cell(values, line):
    result = prepared(values, *texts_of(line), names=NAMES)
    pipeline, column = result.model.pipeline, min(3, result.values.shape[1] - 1)
    calc = PcaCalculation(result, pipeline.recipe)
    row = next(row for row in range(30) if not calc.is_filled(row, column))
    lines = explain(calc, Cell("data", row, column)).formula.split(r"\newline")
    assert all(map(parse, lines))
    own = [fitted for fitted in pipeline.steps if pipeline.remaining[column] in fitted.own_variables]
    for fitted, worked in zip(own, lines, strict=bool(own)):
        title, arithmetic = worked.split(r"\quad", 1)
        assert str(fitted.step.title) in title
        if "=" in arithmetic and "dots" not in arithmetic:
            left, right = map(value_of, arithmetic.split("="))
            assert left == pytest.approx(right, rel=2e-3, abs=1e-3)
    if own:
        last = lines[-1].split(r"\quad")[1].split("=")[-1]
        assert value_of(last) == pytest.approx(result.values[row, column], rel=1e-3)


def value_of(formula):
    """Do the arithmetic of a worked formula, as its reader would."""
    text = plain(parse(formula.replace(r"\text{log}_2", r"\text{lb}")))
    for shown, typed in {"−": "-", "×": "*", "^": "**", "√": "sqrt", ",": "", "2lb": "2*lb"}.items():
        text = text.replace(shown, typed)
    return eval(text, {"sqrt": np.sqrt, "ln": np.log, "lb": np.log2})  # noqa: S307


def test_the_report_cites_the_steps_and_counts_the_zeros_that_were_filled():
    result = prepared(SPARSE, "zeros-missing", "sqrt", missing="mean")
    recipe, pipeline = result.model.pipeline.recipe, result.model.pipeline
    text = preparation(result.table, recipe, result.rows, pipeline.remaining, pipeline.imputer, result.gaps)
    assert f"Missing values ({np.count_nonzero(SPARSE == 0)}," in " ".join(text)
    assert [block.text.split(",")[0] for block in references(recipe, None)] == ["Bartlett", "Karpievitch"]


def changed(index, value):
    x = COUNTS.copy()
    x[index] = value
    return x


@pytest.mark.parametrize(
    ("values", "text", "cause", "then"),
    [
        (changed((2, 1), -1), "sqrt", "902 nm in row 3", ["yeo-johnson"]),
        (changed((slice(5), 0), 0), "clr", "900 nm in row 3 and 2 more", ["replace-zeros", "clr"]),
        (changed((2, 1), -1), "vst", "902 nm in row 3", ["vst"]),
        (changed(3, 0), "size-factors", "row of zeros .row 4", ["size-factors"]),
        (changed(3, 0), "hellinger", "row of zeros .row 4", ["hellinger"]),
        (changed((range(24), range(24)), 0), "size-factors", "no zero", ["size-factors=poscounts"]),
        (changed(3, 7), "snv", "all equal .row 4", ["snv"]),
        (changed(3, -COUNTS[3]), "msc", "mean spectrum .row 4", ["msc"]),
        (COUNTS, "savgol=31,2,1", "24 points", ["savgol=23,2,1"]),
        (COUNTS, "savgol=10,2,1", "odd", ["savgol=11,2,1"]),
        (COUNTS, "savgol=7,1,2", "order 1", ["savgol=7,2,2"]),
        (COUNTS, "range=100,200", "from 900 to 946", []),
        (changed((range(24), range(24)), np.nan), "present=100", "100% of the rows", []),
    ],
)
def test_a_refusal_names_the_cause_and_its_remedy_works(values, text, cause, then):
    table, recipe = table_of(values, NAMES), Recipe(steps=steps(text))
    with pytest.raises(InputError, match=cause) as raised:
        analyse(table, recipe)
    recipe = raised.value.remedy.applied_to(recipe)
    assert step_texts(recipe.steps) == then
    assert np.isfinite(analyse(table, recipe).inputs).all()


def test_new_rows_are_refused_by_their_own_numbers():
    with pytest.raises(InputError, match="x2 in row 3"):
        apply(prepared(COUNTS, "clr").model, table_of(changed((2, 1), 0)))
