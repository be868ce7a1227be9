import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from engine.core.notices import InputError
from engine.core.recipe import Recipe
from engine.io.samples import load_sample
from engine.stats.pca.analysis import analyse
from engine.stats.pca.solver import LEADING
from engine.teach.conventions.candidates import CandidateCache
from engine.teach.conventions.diagnosis import diagnose
from tests.support import FIVE_BY_THREE, correlated, reference, shared, table_of

VALUES = correlated(30, 4) * [1, 10, 3, 0.5] + 40
Z = (VALUES - VALUES.mean(axis=0)) / VALUES.std(axis=0, ddof=1)
OWN = analyse(table_of(VALUES), Recipe(components=4))
W, EIGENVALUES = OWN.model.weights, OWN.model.eigenvalues


def ask(pasted, table=VALUES, **recipe):
    table = table_of(table) if isinstance(table, np.ndarray) else table
    return diagnose(str(pasted), CandidateCache(table, Recipe(**recipe)))


def said(found):
    return " ".join([found.headline, *found.reasons])


def test_the_worked_example_was_not_scaled():
    found = ask("2.15851707 and 0.09625196", FIVE_BY_THREE)
    assert len(found.reasons) == 1 and found.reasons[0].startswith("The data were not scaled")
    assert found.recipe == Recipe(scaling="center")
    np.testing.assert_allclose(found.sheet.columns[3][1], [2.75962684, 0.1618075], atol=1e-8)


def test_the_worked_example_from_scikit_learn_has_mixed_divisors():
    found = ask("[3.44953356 0.20225937]", FIVE_BY_THREE)
    assert found.reasons == [
        "Standard deviations divide by n there.",
        "Tools with these conventions: scikit-learn.",
    ]
    assert (found.recipe.ddof, found.recipe.eigenvalue_ddof) == (0, 1)


@pytest.mark.parametrize("figures", [EIGENVALUES, W, OWN.scores(), W[:, 0], 100 * OWN.model.cumulative])
def test_our_own_numbers_show_no_difference(figures):
    found = ask(figures)
    assert (found.verdict, found.reasons, found.recipe) == ("same", [], None)


@pytest.mark.parametrize(
    ("figures", "words"),
    [
        (np.sqrt(EIGENVALUES), "Standard deviations were given for variances"),
        (np.linalg.svd(Z)[1], "singular values"),
        (np.linalg.eigvalsh(Z.T @ Z)[::-1], "never divided"),
        (np.linalg.eigvalsh(np.corrcoef(VALUES.T)), "another order: PC4, PC3, PC2, PC1"),
        (np.linalg.eigh(np.corrcoef(VALUES.T))[1], "another order: PC4, PC3, PC2, PC1"),
        (W * [1, -1, 1, 1], "The sign of PC2 is flipped"),
        (-OWN.scores()[:5, :2], "The signs of PC1, PC2 are flipped"),
        (W[:, 1], "This is PC2"),
        (W[0], "read by row instead of by column"),
        (W[:2], "read by row instead of by column"),
        (W.T, "read by row instead of by column"),
        (Z @ (W * [1, -1, -1, 1])[:2].T, "multiplied by the transpose"),
        (W * np.sqrt(EIGENVALUES), "times the square root of the eigenvalue"),
        (W / np.sqrt(EIGENVALUES), "Score coefficients"),
        (PCA(2, whiten=True).fit_transform(Z), "divided by their standard deviation"),
        (np.linalg.svd(Z, full_matrices=False)[0], "U of an SVD"),
        (np.linalg.eigvalsh(np.cov(VALUES.T, bias=True))[::-1], "Covariances divide by n there"),
        (PCA().fit(np.log(VALUES)).explained_variance_, "logarithms were taken"),
        (PCA().fit(MinMaxScaler().fit_transform(VALUES)).explained_variance_ratio_, "Min-max"),
        (TruncatedSVD(2, algorithm="arpack").fit(VALUES).components_, "neither centred nor scaled"),
    ],
)
def test_each_common_cause_is_named(figures, words):
    found = ask(figures)
    assert found.verdict == "explained" and words in said(found)


@pytest.mark.parametrize("scaler", [StandardScaler(), StandardScaler(with_std=False), RobustScaler()])
def test_the_offered_recipe_gives_the_pasted_scores(scaler):
    scores = PCA(4, svd_solver="full").fit_transform(scaler.fit_transform(VALUES))
    for theirs in (scores, -scores):
        recipe = ask(theirs, components=4, flipped=(1,)).recipe
        np.testing.assert_allclose(analyse(table_of(VALUES), recipe).scores(), theirs, atol=1e-9)
        assert diagnose(str(theirs), CandidateCache(table_of(VALUES), recipe)).verdict == "same"


def test_wrong_scores_are_not_offered_for_adoption():
    assert ask((VALUES - VALUES.mean(axis=0)) @ PCA().fit(VALUES).components_).recipe is None


def test_what_r_prints_for_iris_is_understood():
    iris = load_sample("iris")
    printed = """Standard deviations (1, .., p=4):
[1] 1.7083611 0.9560494 0.3830886 0.1439265

Rotation (n x k) = (4 x 4):
                    PC1         PC2        PC3        PC4
Sepal.Length  0.5210659 -0.37741762  0.7195664  0.2612863
Sepal.Width  -0.2693474 -0.92329566 -0.2443818 -0.1235096
Petal.Length  0.5804131 -0.02449161 -0.1421264 -0.8014492
Petal.Width   0.5648565 -0.06694199 -0.6342727  0.5235971"""
    found = ask(printed, iris)
    assert found.verdict == "explained" and "standard deviations, weights" in found.headline
    assert "PC2" in found.reasons[0]
    summary = """Importance of components:
                          PC1    PC2     PC3     PC4
Standard deviation     1.7084 0.9560 0.38309 0.14393
Proportion of Variance 0.7296 0.2285 0.03669 0.00518
Cumulative Proportion  0.7296 0.9581 0.99482 1.00000"""
    assert ask(summary, iris).verdict == "explained"
    assert ask(summary.replace("0.2285", "0.4285"), iris).verdict == "partly"


def test_factominer_and_its_divisor_are_recognised():
    r = reference("decathlon_factominer")
    values = pd.read_csv(shared("reference/decathlon.csv")).iloc[:, 1:11].to_numpy(float)
    assert "FactoMineR" in said(ask(pd.DataFrame(r["ind"]["coord"], r["row_names"]).iloc[:, :5], values))
    assert "contributions" in ask(np.array(r["var"]["contrib"]), values).headline
    table = pd.DataFrame(r["eig"], [f"comp {index}" for index in range(1, 11)])
    assert ask(table.to_string(), values).verdict == "same"


def test_rows_that_bear_names_may_be_sorted():
    assert ask(pd.DataFrame(W, OWN.model.features).iloc[[2, 0, 3, 1]]).verdict == "same"


def test_an_extra_column_and_another_filling_are_found():
    penguins = load_sample("penguins")
    numbers = pd.DataFrame({c.name: c.values for c in penguins.columns if hasattr(c, "values")})
    assert "year was used as a variable" in said(
        ask(np.linalg.eigvalsh(numbers.dropna().corr())[::-1], penguins)
    )
    gappy = VALUES.copy()
    gappy[3, 1] = np.nan
    filled = np.where(np.isnan(gappy), np.nanmean(gappy, axis=0), gappy)
    assert ask(np.linalg.eigvalsh(np.corrcoef(filled.T))[::-1], gappy).recipe == Recipe(missing="mean")


def test_another_choice_of_variables_is_found_from_their_names_or_by_leaving_one_out():
    found = ask(pd.DataFrame(PCA().fit(VALUES[:, [3, 1]]).components_.T, ["x4", "x2"]))
    assert "x1, x3 were not among the variables" in said(found) and "not scaled" in said(found)
    assert analyse(table_of(VALUES), found.recipe).model.features == ("x2", "x4")
    assert "x2 was not among" in said(ask(np.linalg.eigvalsh(np.corrcoef(VALUES[:, [0, 2, 3]].T))[::-1]))


def test_components_of_no_variance_are_no_obstacle():
    wide = correlated(3, 5, noise=1)
    eigenvalues, axes = np.linalg.eigh(np.corrcoef(wide.T))
    assert ask(eigenvalues[::-1], wide).verdict == "same"
    assert ask(axes[:, ::-1], wide).verdict in ("same", "explained")


def test_a_large_table_is_explained_from_its_leading_components():
    values = correlated(450, 400) + 1
    candidates = CandidateCache(table_of(values), Recipe())
    rows = np.linalg.svd(values, full_matrices=False)[2]
    found = diagnose(pd.DataFrame(rows[:2, :9].T).to_csv(), candidates)
    assert "neither centred nor scaled" in said(found)
    assert all(fit.weights.shape[1] == LEADING for _, fit in candidates._known)


def test_numbers_of_other_data_are_not_explained():
    for seed in range(1, 6):
        other = analyse(table_of(correlated(30, 4, seed=seed)), Recipe()).model
        for figures in (other.eigenvalues.round(3), other.weights[:, :2].round(2)):
            assert ask(figures).verdict == "none"


def test_a_near_miss_and_a_wrong_count_of_variables_get_a_hint():
    assert "within" in said(found := ask(EIGENVALUES * [1, 1.004, 1, 1])) and found.verdict == "none"
    assert "add up to 5" in said(ask(np.linalg.eigvalsh(np.corrcoef(correlated(30, 5, seed=3).T))))


def test_too_little_is_refused_and_a_little_is_doubted():
    for text, words in (("hello", "no numbers"), ("0.9", "few digits")):
        with pytest.raises(InputError, match=words):
            ask(text)
    assert "by chance" in said(ask("2.76", FIVE_BY_THREE))
