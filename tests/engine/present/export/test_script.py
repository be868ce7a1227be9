"""The exported script is run, and its scores compared with Eigenlab's."""

import runpy
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from engine.core.recipe import Recipe, Role, RowSet
from engine.present.export.destination import Destination
from engine.present.script import pca_script
from engine.stats.pca.analysis import analyse
from engine.stats.prepare.prepared import MISSING_RULES
from engine.stats.prepare.scaling import SCALINGS
from tests.support import correlated, read_text, steps, table_of


def holed(rows=60, columns=6, share=0.08):
    values = correlated(rows, columns) + 20
    values[np.random.default_rng(3).random(values.shape) < share] = np.nan
    values[4] = np.nan
    return values


@pytest.fixture
def check(tmp_path, monkeypatch):
    """Export into one folder, run the script from another, and return the scores that it wrote."""
    (tmp_path / "export").mkdir()
    monkeypatch.chdir(tmp_path)

    def run(table, recipe):
        result = analyse(table, recipe)
        Destination(tmp_path / "export").write(pca_script(result, recipe).writers(tmp_path / "export"))
        runpy.run_path(str(tmp_path / "export" / "analysis.py"))
        scores = pd.read_csv(tmp_path / "scores.csv", skip_blank_lines=False)
        expected = np.array([result.aligned(column) for column in result.scores().T]).T
        assert_allclose(scores.iloc[:, -result.model.kept :], expected, atol=1e-6, rtol=0)
        return scores

    return run


@pytest.mark.parametrize("missing", MISSING_RULES)
@pytest.mark.parametrize("scaling", SCALINGS)
def test_every_scaling_and_missing_rule(check, scaling, missing):
    check(table_of(holed()), Recipe(scaling=scaling, missing=missing, components=3))


@pytest.mark.parametrize(
    "recipe",
    [
        Recipe(steps=steps("log"), missing="iterative"),
        Recipe(steps=steps("log"), missing="mean"),
        Recipe(steps=steps("log1p"), missing="iterative"),
        Recipe(ddof=0, covariance_ddof=1, sign_rule="largest", components=5),
        Recipe(excluded=RowSet(np.arange(10, 25))),
        Recipe(roles={2: Role.IGNORED, 3: Role.LABEL}).flipping(1),
    ],
)
def test_the_other_choices(check, recipe):
    check(table_of(holed()), recipe)


@pytest.mark.parametrize("shape", [(6000, 8), (25, 400), (12, 2)])
def test_filling_from_a_sample_a_wide_table_and_a_tiny_one(check, shape):
    check(table_of(holed(*shape)), Recipe(missing="iterative"))


def test_names_with_quotes_line_breaks_and_code(check):
    header = '"it\'s ""a""","two\nlines",""""""";raise SystemExit #",=1+1,-c,{size}\\,키,excluded\n'
    rows = [f"{a},{b},{c},NA{a},{a * b},{b * c},{a - c},0.1\n" for a, b, c in correlated(9, 3).round(3)]
    recipe = Recipe(roles={8: Role.VARIABLE}, excluded=RowSet(np.array([2])))
    assert check(read_text(header + "".join(rows)), recipe).iloc[0, 0].startswith("NA")


def test_it_really_computes_from_data_csv_and_needs_nothing_of_eigenlab(check, tmp_path):
    before = check(table_of(holed()), Recipe())
    data = pd.read_csv(tmp_path / "export" / "data.csv")
    data.loc[0, "x1"] = 40
    data.to_csv(tmp_path / "export" / "data.csv", index=False)
    subprocess.run(
        [sys.executable, "-I", "export/analysis.py"], cwd=tmp_path, check=True, capture_output=True
    )
    assert (pd.read_csv(tmp_path / "scores.csv", skip_blank_lines=False).PC1 - before.PC1).abs().max() > 0.5
