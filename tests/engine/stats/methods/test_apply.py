"""A model places its own rows as the fit did, and new rows as scikit-learn does."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA, KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Lasso, LinearRegression
from sklearn.metrics import balanced_accuracy_score, precision_score
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler

from engine.core.progress import no_progress
from engine.core.recipe import Recipe
from engine.stats.methods import pls
from engine.stats.methods.base import apply, cross_validate
from engine.stats.methods.registry import all_methods
from main import main
from tests.engine.stats.methods.cases import QUICK, plan_of, planted, run, with_target
from tests.support import aligned, table_of

FITTED = [name for name, method in all_methods().items() if method.fit]
X, Y = planted(100, 12)
NEW = planted(15, 12, seed=1)[0]
SCALED, NEW_SCALED = map(StandardScaler().fit(X).transform, (X, NEW))


def applied(name, y=Y, **settings):
    view = run(with_target(X, y), name, Recipe(ddof=0), **QUICK | settings)
    return view, apply(view.result.model, table_of(NEW))


@pytest.mark.parametrize("scaling", ["zscore", "snv"])
@pytest.mark.parametrize("name", FITTED)
def test_applying_to_the_training_table_reproduces_the_fit(name, scaling):
    x = np.where(np.random.default_rng(2).random(X.shape) < 0.03, np.nan, X)
    view = run(table := with_target(x, Y), name, Recipe(scaling=scaling, missing="iterative"), **QUICK)
    again = apply(view.result.model, table)
    assert_allclose(again.embedding.scores, view.embedding.scores, atol=1e-8)
    assert (again.predicted is None) == (view.method.target == "ignores")


def test_pls_predicts_new_rows_as_scikit_learn_does():
    new, theirs = applied("pls", pls_components=3)[1], PLSRegression(3, scale=False).fit(SCALED, Y)
    assert_allclose(new.predicted, theirs.predict(NEW_SCALED))
    assert_allclose(aligned(theirs.transform(NEW_SCALED), new.embedding.scores), new.embedding.scores)


def test_pls_da_classifies_them_as_a_discriminant_with_equal_priors_does():
    groups = np.digitize(Y, [-1, 3])
    scores = PLSRegression(2, scale=False, tol=1e-14).fit(SCALED, np.eye(3)[groups]).transform
    theirs = LinearDiscriminantAnalysis(priors=np.full(3, 1 / 3)).fit(scores(SCALED), groups)
    assert (
        applied("pls", groups, pls_components=2)[1].predicted.tolist()
        == theirs.predict(scores(NEW_SCALED)).tolist()
    )


def test_the_lasso_predicts_them_as_scikit_learn_does():
    theirs = Lasso(0.1, tol=1e-12).fit(SCALED, Y)
    assert_allclose(applied("lasso", penalty=0.1)[1].predicted, theirs.predict(NEW_SCALED), atol=1e-7)


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_kernel_pca_places_them_as_scikit_learn_does(kernel):
    ours = applied("kernel-pca", kernel=kernel, gamma=0.05)[1].embedding.scores
    theirs = KernelPCA(2, kernel=kernel, gamma=0.05).fit(SCALED).transform(NEW_SCALED)
    assert_allclose(aligned(theirs, ours), ours, atol=1e-9)


def test_the_auto_encoder_places_them_as_the_first_half_of_its_perceptron_does():
    view, new = applied("autoencoder", units="linear")
    network, train = view.result.model.network, view.result.training.train
    encoder = MLPRegressor(hidden_layer_sizes=(), activation="identity").partial_fit(NEW, NEW[:, :2])
    encoder.coefs_, encoder.intercepts_ = ([part] for part in network.layers[0])
    theirs = encoder.predict(StandardScaler().fit(X[train]).transform(NEW) / network.size)
    assert_allclose(new.embedding.scores, theirs, atol=1e-6)


@pytest.mark.parametrize("name", ["variance", "correlation", "genetic"])
def test_a_selection_places_them_by_its_pca_and_predicts_by_its_regression(name):
    view, new = applied(name, keep=3)
    x, unseen = (rows[:, view.result.model.mask] for rows in (SCALED, NEW_SCALED))
    assert_allclose(aligned(PCA(2).fit(x).transform(unseen), new.embedding.scores), new.embedding.scores)
    if name != "variance":
        # With a strong signal the ridge penalty is slight.
        assert_allclose(new.predicted, LinearRegression().fit(x, Y).predict(unseen), atol=0.05)


@pytest.mark.parametrize("y", [Y, (Y > 0).astype(int)])
def test_the_batched_score_of_pls_is_that_of_fitting_each_fold(y):
    view = run(with_target(X, y), "pls", **QUICK)
    assert_allclose(cross_validate(pls.fit, plan_of(view), {}, no_progress).predicted, view.score.predicted)


def test_the_command_predicts_another_files_rows(tmp_path, capsys):
    names, labels = [f"v{index}" for index in range(12)], np.where(X[:, 0] > 0, "high", "low")
    pd.DataFrame(X, columns=names).assign(y=labels).to_csv(tmp_path / "old.csv", index=False)
    new = pd.DataFrame(np.outer([3, -3, np.nan], np.eye(12)[0]), columns=names).assign(id=list("abc"))
    new.iloc[:, ::-1].to_csv(tmp_path / "new.csv", index=False)
    words = ["analyze", str(tmp_path / "old.csv"), "--method", "lasso", "--target", "y"]
    words += ["--apply", str(tmp_path / "new.csv")]
    assert main([*words, "--json", "--out", str(tmp_path / "out")]) == 0
    found = json.loads(capsys.readouterr().out)["applied"]
    assert (found["predicted"], found["row_numbers"], found["rows"]) == (["high", "low"], [1, 2], 3)
    written = pd.read_csv(tmp_path / "out" / "applied.csv", keep_default_na=False)
    assert written[["id", "predicted"]].to_numpy().tolist() == [["a", "high"], ["b", "low"], ["c", ""]]
    assert main(words) == 0 and "new.csv: 2 of 3 rows placed" in capsys.readouterr().out


def analysed(tmp_path, capsys, old, new, *words, method="pls"):
    for name, frame in (("old", old), ("new", new)):
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    files = [str(tmp_path / "old.csv"), "--apply", str(tmp_path / "new.csv"), "--out", str(tmp_path / "out")]
    assert main(["analyze", *files, "--method", method, "--target", "y", "--json", *words]) == 0
    return json.loads(capsys.readouterr().out)


def frame_of(x, **columns):
    return pd.DataFrame(x).add_prefix("v").assign(**columns)


def test_ordinary_rows_are_inside_the_model_and_far_ones_outside(tmp_path, capsys):
    x, y = planted(600, 12)
    x[-5:] *= 6
    found = analysed(tmp_path, capsys, frame_of(x[:100], y=y[:100]), frame_of(x[100:]))["applied"]
    assert np.mean(found["outside_model"][:-5]) < 0.05 and all(found["outside_model"][-5:])
    assert 0.9 < np.mean(((found["lower"] < y[100:]) & (y[100:] < found["upper"]))[:-5]) < 0.99
    assert "test_set" not in found


@pytest.mark.filterwarnings("ignore:y_pred contains")
def test_groups_are_scored_by_name_and_an_unseen_one_is_missed(tmp_path, capsys):
    truth = ["odd", *np.where(NEW[1:, 0] > 0.5, "high", "low")]
    old = frame_of(X, y=np.where(X[:, 0] > 0, "high", "low"))
    found = analysed(tmp_path, capsys, old, frame_of(NEW, y=truth))["applied"]
    assert found["test_set"]["balanced_accuracy"] == pytest.approx(
        balanced_accuracy_score(truth, found["predicted"])
    )
    held_out = pd.read_csv(tmp_path / "out" / "predictions.csv")["held_out_prediction"]
    expected = precision_score(old["y"], held_out, pos_label=found["predicted"][0])
    assert found["held_out_precision"][0] == pytest.approx(expected)


def test_an_ignored_column_stays_out_but_a_supplementary_target_is_scored(tmp_path, capsys):
    old = frame_of(X, y=Y, patient=[f"Kim {index}" for index in range(100)])
    found = analysed(tmp_path, capsys, old, old[:15], "--ignore", "patient", "--supplementary", "y")
    written = "".join(path.read_text() for path in (tmp_path / "out").glob("*.csv")) + json.dumps(found)
    assert found["applied"]["test_set"]["rows"] == 15 and "Kim" not in written and "patient" not in written


def test_a_mostly_empty_column_is_called_out(tmp_path, capsys):
    new = frame_of(NEW).assign(v3=[1, 2, 3] + [np.nan] * 12)
    found = analysed(tmp_path, capsys, frame_of(X, y=Y), new, method="lasso")["applied"]
    assert "v3 (80%) is mostly empty in new.csv" in found["notices"][0]


def test_blank_rows_that_cannot_be_placed_leave_the_fit_alone(tmp_path, capsys):
    old = frame_of(X, y=Y)
    old.loc[:2, ["y", "v0"]] = np.nan
    found = analysed(tmp_path, capsys, old, frame_of(NEW))
    assert found["rows_used"] == 97 and found["blank_target"]["row_numbers"] == []
    assert "3 incomplete rows left out" in found["blank_target"]["notices"][0]
