"""A preparation step needs nothing but its class and its line in STEPS."""

import json
import runpy
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from engine.core.notices import InputError
from engine.core.parameters import IntegerParameter
from engine.core.progress import no_progress
from engine.core.recipe import Recipe, Role, StepSettings
from engine.core.reshaping import with_rows
from engine.core.text import Text
from engine.present.report.data import preparation
from engine.stats.pca.analysis import analyse, apply
from engine.stats.pca.resampling import resampler_for, row_dependence
from engine.stats.pca.stability import assess
from engine.stats.prepare.steps import STEPS, parse_step, step_texts
from engine.stats.prepare.steps.base import COLUMNS, NumericStep, TableStep
from engine.stats.prepare.variables import for_export
from tests.engine.stats.methods.cases import plan_of, planted, run, with_target
from tests.support import analyze, correlated, steps, table_of, with_gaps

COUNT = IntegerParameter("count", Text("Count"), Text("How many."), 3, 1, 100)


class Widest(NumericStep):
    """It learns, and drops columns."""

    title, parameters = "widest", (COUNT,)

    def fit(self, x, names):
        return replace(self, kept=np.sort(np.argsort(-np.nanvar(x, axis=0))[: COUNT.of(self.values)]))

    def apply(self, x):
        return x[:, self.kept]

    def code(self):
        return f"$x.loc[:, $known.var(ddof=0).rank(ascending=False) <= {COUNT.of(self.values)}]"

    def sentence(self):
        return Text("The {n} widest variables were kept.", n=COUNT.of(self.values))


@dataclass(frozen=True, eq=False)
class Capped(NumericStep):
    """It learns a constant for each of some columns."""

    title, parameters = "capped", (COLUMNS,)
    medians: np.ndarray = None

    def fit(self, x, names):
        return replace(self, medians=np.nanmedian(x, axis=0))

    def apply(self, x):
        return np.minimum(x, self.medians)

    def code(self):
        return "$x.clip(upper=$known.median(), axis=1)"

    def sentence(self):
        return Text("Values were capped at the median.")


class Skip(TableStep):
    title, parameters = "skip", (COUNT,)

    def apply(self, table, recipe):
        return with_rows(table, np.arange(COUNT.of(self.values), len(table)))

    def sentence(self):
        return Text("The first rows were skipped.")


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    for step in Widest, Capped, Skip:
        monkeypatch.setitem(STEPS, step.title, step)


VALUES = 50 + correlated(60, 6) * [1, 0.01, 3, 0.01, 5, 4]
TEXTS = ["skip=5", "capped=x1,x3", "widest=4", "log=x5"]


def by_hand(x, known):
    x = x[:, [0, 2, 4, 5]]
    x[:, :2] = np.minimum(x[:, :2], np.median(known[:, [0, 2]], axis=0))
    x[:, 2] = np.log(x[:, 2])
    return x


def test_new_rows_go_through_the_fitted_steps():
    result = analyse(table_of(VALUES[:40]), Recipe(steps=steps(*TEXTS)))
    assert result.model.features == ("x1", "x3", "x5", "x6")
    assert_allclose(result.inputs, by_hand(VALUES[5:40], VALUES[5:40]))
    assert_allclose(apply(result.model, table_of(VALUES[40:])).inputs, by_hand(VALUES[45:], VALUES[5:40]))


@pytest.mark.parametrize("method", [[], ["--method", "autoencoder", "--components", 2]])
@pytest.mark.parametrize("gaps", [0, 0.1])
def test_the_command_its_project_and_its_script_agree(tmp_path, monkeypatch, gaps, method):
    monkeypatch.chdir(tmp_path)
    values = with_gaps(VALUES, gaps, np.random.default_rng(0))
    pd.DataFrame(values, columns=[f"x{n}" for n in range(1, 7)]).to_csv("x.csv", index=False)
    options = [word for text in TEXTS for word in ("--step", text)]
    fields = json.loads(analyze("x.csv", *options, *method, "--out", "out", "--json"))
    assert (fields["steps"], fields["rows"], len(fields["features"])) == (TEXTS, 55, 4)
    again = json.loads(analyze("out/project.eigenlab", *method, "--json"))
    assert all(again[key] == fields[key] for key in fields.keys() - {"notices"})
    runpy.run_path("out/analysis.py")
    assert_allclose(pd.read_csv("scores.csv"), pd.read_csv("out/scores.csv"), atol=1e-6)


@pytest.mark.parametrize("folds", [3, 0])
def test_a_fold_fits_them_on_its_training_rows_alone(folds):
    x, y = planted(20, 12)
    outcome, chosen = run(with_target(x, y), "pls", Recipe(steps=steps("widest", "capped"))), set()
    for fold, _ in plan_of(outcome, folds).folds(no_progress):
        widest = np.sort(np.argsort(-x[fold.train].var(axis=0))[:3])
        own = x[:, widest]
        assert_allclose(fold.training.x.inputs, np.minimum(own, np.median(own[fold.train], axis=0)))
        chosen.add(tuple(widest))
    assert len(chosen) > 1


def test_where_changes_are_judged_later_rows_have_no_say_in_a_fold():
    walks = np.random.default_rng(0).normal(size=(120, 5)).cumsum(axis=0)
    recipe, found = Recipe(steps=steps("capped"), roles={1: Role.TIME}), []
    for shift in 0, 3:
        x = np.column_stack([np.arange(120), walks[:, :4] + shift * (np.arange(120) >= 40)[:, None]])
        plan = plan_of(run(with_target(x, walks[:, 4]), "pls", recipe))
        assert plan.dependence.on_changes
        found.append(next(plan.folds(no_progress))[0].training.x.matrix)
    assert_allclose(*found)


def test_a_shared_project_forgets_the_ignored_columns_that_its_steps_name():
    recipe = Recipe(steps=steps("log=x1,x2", "capped=x1", "log1p"), roles={1: Role.IGNORED})
    table, shared = for_export(table_of(VALUES), recipe)
    assert step_texts(shared.steps) == ["log=x2", "log1p"]
    assert_allclose(analyse(table, shared).inputs, analyse(table_of(VALUES), recipe).inputs)


def test_a_resampled_table_fits_them_afresh_and_the_variables_stay_lined_up():
    recipe = Recipe(steps=steps("widest=4"))
    result = analyse(table_of(VALUES), recipe)
    resampler = resampler_for(result, recipe, row_dependence(result, recipe), np.random.default_rng(0))
    assert resampler.observed.any(axis=0).tolist() == [True, False, True, False, True, True]
    assert resampler.centred(VALUES * [1, 1e4, 1, 1e4, 1, 1])[:, [1, 3]].all()
    found = assess(result, recipe)
    assert found.suggested >= 1 and found.bootstrap_angle[0] < 30


def test_the_methods_paragraph_names_them_in_order():
    recipe = Recipe(steps=steps(*TEXTS))
    result = analyse(table_of(VALUES), recipe)
    text = " ".join(
        preparation(result.table, recipe, result.rows, result.model.pipeline.remaining, None, None)
    )
    assert (
        "skipped. Values were capped at the median. The 4 widest variables were kept. The values of x5"
        in text
    )


def test_a_step_that_is_switched_off_does_nothing():
    off = (StepSettings("widest", enabled=False), StepSettings("skip", enabled=False))
    assert analyse(table_of(VALUES), Recipe(steps=off)).values.shape == VALUES.shape
    assert step_texts(off) == []


@pytest.mark.parametrize("text", ["log", 'log1p=a,"b, c"', "widest", "widest=7"])
def test_a_step_is_written_as_it_is_typed(text):
    assert step_texts([parse_step(text)]) == [text]


@pytest.mark.parametrize(("text", "cause"), [("lg", "log, log1p"), ("widest=0", "from 1 to 100")])
def test_a_mistyped_step_is_told_what_would_do(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_step(text)


@pytest.mark.parametrize(
    "step",
    [
        StepSettings("later"),
        StepSettings("widest", {"count": "many"}),
        StepSettings("log", {"columns": ["y"]}),
    ],
)
def test_a_saved_step_that_cannot_run_is_named_and_can_be_removed(step):
    recipe = Recipe(steps=(*steps("log1p"), step))
    with pytest.raises(InputError, match=step.name) as raised:
        analyse(table_of(VALUES), recipe)
    assert raised.value.remedy.applied_to(recipe).steps == steps("log1p")
