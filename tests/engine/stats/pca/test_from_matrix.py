"""A table that is a correlation or covariance matrix."""

import json
import runpy

import numpy as np
import pandas as pd
import pytest

from engine.core.notices import InputError
from engine.core.recipe import Recipe
from engine.stats.pca.analysis import analyse
from engine.stats.pca.factors import adequacy
from engine.stats.pca.rotation import varimax
from engine.stats.pca.stability import assess
from engine.stats.prepare.steps.defaults import default_steps, with_default_steps
from tests.support import analyze, correlated, read_text, steps, table_of

R = np.array([[1, 0.45, -0.3, 0.12], [0.45, 1, -0.52, -0.41], [-0.3, -0.52, 1, 0.38], [0.12, -0.41, 0.38, 1]])
FORMS = {
    "ragged": ",a,b,c,d\na,1\nb,.45,1\nc,-.3,-.52,1\nd,.12,-.41,.38,1",
    "no diagonal": ",a,b,c,d\na,,,,\nb,.45,,,\nc,-.3,-.52,,\nd,.12,-.41,.38,",
    "no first row": ",a,b,c\nb,.45\nc,-.3,-.52\nd,.12,-.41,.38",
    "upper": ",b,c,d\na,.45,-.3,.12\nb,,-.52,-.41\nc,,,.38",
    "zeros above": ",a,b,c,d\na,1,0,0,0\nb,.45,1,0,0\nc,-.3,-.52,1,0\nd,.12,-.41,.38,1",
    "a paper's": "Variable,M,SD,1,2,3,4\n1. a,34.2,0.8,—,,,\n2. b,3.1,0.7,.45**,—,,\n3. c,6.8,0.9,"
    "−.30*,−.52***,—,\n"
    "4. d,2.2,0.5,.12,−.41**,.38**,—\nNote. *p < .05.",
    "means below": "Variable,1,2,3,4\n1. a,1,.45**,-.3,.12\n2. b,,1,-.52,-.41\n3. c,,,1,.38\n4. d,,,"
    ",1\nM,34,3,6,2\n"
    "SD,.8,.7,.9,.5",
    "reliabilities": "No,Scale,1,2,3,4\n1,a,(.81),,,\n2,b,.45,(.9),,\n3,c,-.3,-.52,(.77),\n4,d,.12,"
    "-.41,.38,(.7)",
    "a constant": ",a,b,k,c,d\na,1,.45,,-.3,.12\nb,.45,1,,-.52,-.41\nk,,,,,\nc,-.3,-.52,,1,.38\nd,"
    ".12,-.41,,.38,1",
    "SPSS": ",,a,b,c,d\n"
    + "\n".join(
        f"{name},Pearson Correlation,{','.join(map(str, row))}\n,Sig. (2-tailed),0,0,0,0\n,N,50,50,50,50"
        for name, row in zip("abcd", R, strict=True)
    ),
    "no labels": "a,b,c,d\n1,,,\n.45,1,,\n-.3,-.52,1,\n.12,-.41,.38,1",
    "bare": "1\n.45 1\n-.3 -.52 1\n.12 -.41 .38 1",
}


def fitted(text, **fields):
    table = read_text(text)
    return analyse(table, recipe := with_default_steps(table, Recipe(**fields))), recipe


def text_of(matrix):
    names = [f"x{index + 1}" for index in range(len(matrix))]
    return pd.DataFrame(matrix, names, names).to_csv()


@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_printing_a_matrix_gives_its_eigenvalues(form):
    result, recipe = fitted(FORMS[form] + "\n")
    assert result.model.eigenvalues == pytest.approx(np.linalg.eigvalsh(R)[::-1])
    assert form == "bare" or result.model.features == tuple("abcd")
    assert result.notices[0].remedy.applied_to(recipe).steps == ()


@pytest.mark.parametrize("scaling", ["zscore", "center", "pareto"])
def test_a_covariance_matrix_gives_what_its_rows_would(scaling):
    values = correlated(80, 5) * [1, 10, 0.1, 5, 2]
    rows = analyse(table_of(values), Recipe(scaling=scaling))
    matrix, recipe = fitted(text_of(np.cov(values.T)), scaling=scaling, steps=steps("matrix=80"))
    assert matrix.model.eigenvalues == pytest.approx(rows.model.eigenvalues)
    assert matrix.model.weights == pytest.approx(rows.model.weights)
    assert varimax(matrix.model.loadings([0, 1])) == pytest.approx(varimax(rows.model.loadings([0, 1])))
    own, theirs = adequacy(matrix, recipe), adequacy(rows, Recipe(scaling=scaling))
    assert (own.kmo, own.chi_square) == pytest.approx((theirs.kmo, theirs.chi_square))


def test_tests_need_the_number_of_observations():
    result, recipe = fitted(text_of(R))
    found = adequacy(result, recipe)
    assert assess(result, recipe).suggested is None and np.isnan(found.p_value) and 0 < found.kmo < 1
    noise = np.random.default_rng(1).normal(size=(200, 8))
    for values, count in ((noise, 0), (correlated(200, 8), 2)):
        stability = assess(*fitted(text_of(np.corrcoef(values.T)), steps=steps("matrix=200")))
        assert stability.suggested == count
    assert stability.noise[0] == pytest.approx(
        assess(analyse(table_of(noise), Recipe()), Recipe()).noise[0], 0.04
    )
    counted = pd.DataFrame(R, list("abcd"), [f"cov.{name}" for name in "abcd"]).assign(
        center=0, **{"n.obs": 145}
    )
    assert fitted(counted.to_csv())[0].model.count == 145


@pytest.mark.parametrize(
    "text",
    [
        text_of(correlated(5, 5)),
        text_of(1 - R),
        text_of(np.eye(4)),
        ",a,b,c\na,50,2,1\nb,3,45,4\nc,0,5,60\n",
        ",a,b,c\nb,120\nc,340,260\nd,510,400,150\n",
        "distance,a,b,c\nb,.1\nc,.3,.2\nd,.4,.3,.2\n",
        "x,y\n2,1\n1,2\n",
    ],
)
def test_data_distances_and_confusions_are_not_taken_for_one(text):
    assert not default_steps(read_text(text))


def test_a_matrix_that_no_data_could_have_is_named_as_such():
    result, _ = fitted(text_of(np.array([[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]])))
    assert "not positive semi-definite" in str(result.notices[0]) and result.model.rank == 2
    slipped = R.copy()
    slipped[0, 1] = 0.54
    with pytest.raises(InputError, match="two values for x1 and x2"):
        fitted(text_of(slipped))


def test_nothing_that_needs_rows_is_exported_and_the_script_and_project_agree(tmp_path, monkeypatch):
    (path := tmp_path / "r.csv").write_text(FORMS["a paper's"], "utf-8")
    printed = json.loads(
        analyze(path, "--columns", "a,b,c", "--flip", "2", "--json", "--out", out := tmp_path / "out")
    )
    assert printed["rows_used"] is None and printed["eigenvalues"] == pytest.approx(
        np.linalg.eigvalsh(R[:3, :3])[::-1]
    )
    assert not {"scores", "outliers", "outlier_limits", "row_quality"} & {file.stem for file in out.iterdir()}
    assert json.loads(analyze(out / "project.eigenlab", "--json"))["weights"] == printed["weights"]
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(out / "analysis.py"))
    assert pytest.approx(np.array(printed["weights"])) == pd.read_csv("weights.csv", index_col=0).to_numpy().T
    for options in (["--apply", path], ["--method", "kernel-pca"], ["--log"], ["--scale", "minmax"]):
        with pytest.raises(InputError, match="needs rows of data"):
            analyze(path, *options)
