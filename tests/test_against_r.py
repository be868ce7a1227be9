"""`eigenlab analyze` on the bundled samples, against the results of tests/reference/samples.R."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from tests.support import ROOT, SAMPLE_FILES, aligned, analyze

R = json.loads((ROOT / "tests" / "reference" / "samples.json").read_text("utf-8"))
ELEVEN_WINE_VARIABLES = ["--columns", ",".join(map(str, range(1, 12))), "--components", 3]


def fields(file, *options):
    return json.loads(analyze(SAMPLE_FILES / file, *options, "--json"))


def exported(folder, table, prefix):
    """The columns of an exported table that hold one quantity, component by component."""
    return pd.read_csv(folder / f"{table}.csv").filter(regex=rf"^{prefix}\d+$").to_numpy()


def assert_equal_but_for_signs(ours, theirs, atol=1e-9):
    """R's values may cover only the first rows."""
    assert_allclose(aligned(ours[: len(theirs)], np.array(theirs)), theirs, atol=atol)


@pytest.mark.parametrize("file", R["prcomp"])
def test_each_sample_matches_prcomp(file, tmp_path):
    r = R["prcomp"][file]
    found = fields(file, "--scale", r["scale"], "--components", 2, "--out", tmp_path)
    assert_allclose(found["eigenvalues"][:10], r["eigenvalues"], rtol=1e-10)
    assert_equal_but_for_signs(exported(tmp_path, "weights", "PC"), r["weights"])
    scores = exported(tmp_path, "scores", "PC")
    assert_equal_but_for_signs(scores[~np.isnan(scores).any(axis=1)], r["scores"])


def test_quality_and_supplementary_columns_match_factominer(tmp_path):
    tables = dict(R["factominer"])
    found = fields("wine.csv", *ELEVEN_WINE_VARIABLES, "--convention", "factominer", "--out", tmp_path)
    assert_allclose(found["eigenvalues"], tables.pop("eigenvalues"))
    for table, quantities in tables.items():
        for prefix, expected in quantities.items():
            ours = exported(tmp_path, table, f"{prefix}PC")[: len(expected)]
            assert_allclose(ours, expected, atol=1e-9, err_msg=f"{table} {prefix}")


def test_loadings_varimax_kmo_and_bartlett_match_psych(tmp_path):
    r = R["psych"]
    fields("wine.csv", *ELEVEN_WINE_VARIABLES, "--varimax", "--out", tmp_path)
    assert_allclose(exported(tmp_path, "loadings", "PC"), r["loadings"], atol=1e-9)
    assert_equal_but_for_signs(exported(tmp_path, "varimax_loadings", "RC"), r["varimax"], atol=1e-6)
    assert_allclose(np.sort(pd.read_csv(tmp_path / "adequacy.csv")["value"]), np.sort(r["adequacy"]))


def test_oblimin_matches_gparotation_and_its_tables_agree(tmp_path):
    fields("wine.csv", *ELEVEN_WINE_VARIABLES, "--rotate", "oblimin", "--out", tmp_path)
    pattern = exported(tmp_path, "oblimin_loadings", "RC")
    assert_equal_but_for_signs(pattern, R["psych"]["oblimin"], atol=1e-5)
    correlations = np.corrcoef(exported(tmp_path, "oblimin_scores", "RC").T)
    assert_allclose(exported(tmp_path, "rotated_variance", "correlation_RC"), correlations, atol=1e-9)
    assert_allclose(exported(tmp_path, "oblimin_structure", "RC"), pattern @ correlations, atol=1e-9)


def test_pls_matches_plsr():
    r, options = R["pls"], ["--components", 3, "--folds", "loo", "--permutations", 19]
    found = fields("wine.csv", "--method", "pls", "--target", "alcohol", *options)
    assert_allclose(found["rmsep"][:4], r["rmsep"])
    assert_allclose(found["coefficients"][0], r["coefficients"])
    assert_allclose(found["explained_ratio"], r["explained_ratio"])


@pytest.mark.parametrize("r", R["glmnet"], ids=lambda r: str(r["penalty"]))
def test_the_lasso_matches_glmnet(r):
    options = ["--penalty", r["penalty"], "--divisor", "n"]
    found = fields("wine.csv", "--method", "lasso", "--target", "alcohol", *options)
    assert_allclose(found["coefficients"][0], r["coefficients"], atol=1e-6)
    assert_allclose(found["intercept"], r["intercept"], atol=1e-5)


def test_kernel_pca_matches_kernlab(tmp_path):
    """kernlab divides the kernel matrix by n."""
    r, found = R["kernlab"], fields("iris.csv", "--method", "kernel-pca", "--gamma", 0.2, "--out", tmp_path)
    assert_allclose(np.divide(found["eigenvalues"][:4], 150), r["eigenvalues"])
    assert_equal_but_for_signs(exported(tmp_path, "scores", r"\w*PC") * np.sqrt(150), r["projections"])
