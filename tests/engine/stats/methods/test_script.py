"""Each method's exported script is run, and its scores.csv compared with Eigenlab's."""

import runpy
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from engine.core.recipe import Recipe, Role, RowSet
from engine.io.samples import load_sample
from engine.present.export.destination import Destination
from engine.present.methods.report import scores_table
from engine.present.result_table import write_csv
from engine.stats.methods import kernel_pca
from engine.stats.methods.registry import METHODS
from engine.stats.prepare.scaling import SCALINGS
from tests.engine.stats.methods.cases import QUICK, noise, planted, recipe_for, shown, with_target
from tests.engine.stats.methods.designs import DESIGNS
from tests.support import correlated, read_text, steps

NAMES = [name for name in METHODS if name != "compare"]


def untidy(groups=0, rows=70, columns=14):
    """Related columns in several units, with gaps, an empty row and rows that lack the target."""
    x, y = planted(rows, columns, groups)
    x = (x + correlated(rows, columns) + 30) * np.linspace(1, 3, columns)
    x[np.random.default_rng(3).random(x.shape) < 0.02] = np.nan
    x[4], y[[6, 9]] = np.nan, -1 if groups else np.nan
    return with_target(x, y)


@pytest.fixture
def check(tmp_path, monkeypatch):
    """Export into one folder, run the script from another, and return its code and its scores."""
    (tmp_path / "export").mkdir()
    monkeypatch.chdir(tmp_path)

    def run(table, name, recipe=None, **settings):
        recipe = recipe_for(table, name, recipe, folds=2, **QUICK | settings)
        view = shown(table, recipe)
        script, names = view.script(), view.score_names
        Destination(tmp_path / "export").write(script.writers(tmp_path / "export"))
        write_csv(scores_table(view), tmp_path / "ours.csv")
        runpy.run_path(str(tmp_path / "export" / "analysis.py"))
        ours, theirs = (pd.read_csv(f"{file}.csv", skip_blank_lines=False) for file in ("ours", "scores"))
        assert list(theirs) == list(ours) and len(ours) == len(table)
        assert_allclose(theirs[names].to_numpy(float), ours[names].to_numpy(float), atol=1e-6, rtol=0)
        return script.code, theirs[names]

    return run


@pytest.mark.parametrize(("groups", "missing"), [(0, "drop"), (3, "mean"), (0, "iterative"), (2, "drop")])
@pytest.mark.parametrize("name", NAMES)
def test_every_method_target_and_missing_rule(check, name, groups, missing):
    assert check(untidy(groups), name, Recipe(missing=missing))[1].size


@pytest.mark.parametrize("scaling", SCALINGS)
@pytest.mark.parametrize(
    ("name", "settings"),
    [("autoencoder", {}), ("variance", {}), ("kernel-pca", {"centre": False, "kernel": "poly", "width": 16})],
)
def test_every_scaling_where_a_method_treats_it_in_its_own_way(check, name, settings, scaling):
    check(untidy(), name, Recipe(scaling=scaling, missing="mean"), **settings)


@pytest.mark.parametrize("name", NAMES)
def test_a_wide_table_with_logarithms_excluded_rows_and_the_other_sign_rule(check, name):
    recipe = Recipe(
        steps=steps("log"), ddof=0, sign_rule="largest", missing="mean", excluded=RowSet(np.arange(20, 26))
    )
    check(untidy(2, 50, 90), name, recipe.changed(seed=7), components=3, penalty=0.1)


@pytest.mark.parametrize("name", NAMES)
def test_names_with_quotes_line_breaks_and_code_and_a_constant(check, name):
    header = '"it\'s ""a""","two\nlines",""""""";raise SystemExit #",=1+1,{size}\\,키,flat,"-the\n\'y\'"\n'
    values = correlated(30, 5, rank=3).round(3)
    rows = [f"{a},{b},{c},NA{a},{d},{e},0.1,{'NA b' if a > 0 else '=c'}\n" for a, b, c, d, e in values]
    check(read_text(header + "".join(rows)), name, Recipe(roles={7: Role.VARIABLE}))


@pytest.mark.parametrize("units", ["tanh", "linear"])
def test_a_whole_training_ends_in_the_same_place(check, units):
    check(untidy(), "autoencoder", Recipe(missing="iterative"), units=units, rounds=300)


def test_a_training_that_magnifies_rounding_error_ends_in_the_same_place(check):
    check(load_sample("digits"), "autoencoder", rounds=300)


@pytest.mark.parametrize("kernel", ["rbf", "poly", "sigmoid"])
@pytest.mark.parametrize("rows", [80, 900])
def test_every_kernel_exact_and_approximated_from_a_sample(check, monkeypatch, kernel, rows):
    monkeypatch.setattr(kernel_pca, "EXACT_ROWS", 600)
    monkeypatch.setattr(kernel_pca, "FITTED_ROWS", 700)
    code, _ = check(untidy(rows=rows), "kernel-pca", Recipe(missing="mean"), kernel=kernel, components=4)
    assert ("Nystroem" in code) == (rows == 900)


@pytest.mark.parametrize("name", ["variance", "correlation"])
def test_the_filters_without_a_target(check, name):
    check(untidy(), name, target=None, correlation_limit=0.5)


@pytest.mark.parametrize(("design", "role"), [("unequal subjects", Role.SUBJECT), ("walks", Role.TIME)])
@pytest.mark.parametrize("name", ["autoencoder", "pls", "lasso"])
def test_rows_that_are_not_independent(check, name, design, role):
    check(DESIGNS[design](np.random.default_rng(0), 1), name, Recipe(roles={1: role}))


def test_a_lasso_among_copies(check):
    x, y = planted(60, 14)
    check(with_target(np.hstack([x, -x]), y), "lasso")


def test_a_lasso_that_selects_nothing(check):
    assert check(noise(40, 6), "lasso", penalty=50)[1].size == 0


@pytest.mark.parametrize("name", ["variance", "correlation", "lasso", "genetic"])
def test_only_the_genetic_search_embeds_its_subset_and_says_so(check, name):
    code, _ = check(with_target(*planted(columns=14)), name)
    assert ("selected = ['x" in code) == ("is not redone" in code) == (name == "genetic")


def test_it_selects_afresh_from_data_csv_and_needs_nothing_of_eigenlab(check, tmp_path):
    check(with_target(*planted(columns=14)), "lasso", penalty=0.5)
    data = pd.read_csv(tmp_path / "export" / "data.csv")
    data.assign(y=data.x1 * 3 - data.x2 * 3 + data.x5 * 3).to_csv("export/data.csv", index=False)
    done = subprocess.run([sys.executable, "-I", "export/analysis.py"], check=True, capture_output=True)
    assert b"Selected: ['x1', 'x2', 'x5']" in done.stdout


def test_a_comparison_has_no_final_fit_to_redo():
    table = noise(20, 3)
    recipe = recipe_for(table, "compare", **QUICK)
    assert not shown(table, recipe).has_script
