"""The ready-made lists: when each is suggested, their numbers against R, and saving one."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from engine.core.notices import InputError
from engine.core.recipe import Recipe, Role
from engine.core.table import as_matrix
from engine.io.samples import SAMPLES, load_sample
from engine.stats.pca.analysis import analyse
from engine.stats.prepare.step_lists import STEP_LISTS, load_list
from engine.stats.prepare.steps import step_texts
from engine.stats.suggestions import find_suggestions
from engine.stats.suggestions.preparation import fitting_list
from tests.reference.simulate_samples import flour_spectra, read_counts
from tests.support import (
    ROOT,
    SAMPLE_FILES,
    analyze,
    correlated,
    read_text,
    reference,
    shared,
    steps,
    table_of,
)

R = json.loads((ROOT / "tests" / "reference" / "steps.json").read_text("utf-8"))
RANDOM = np.random.default_rng(0)
PEAKS = RANDOM.lognormal(13, 2, 300) * RANDOM.lognormal(0, 0.3, (10, 300))
PARTS = 100 * RANDOM.dirichlet([9, 4, 2, 1, 0.5], 40)
SPECTRA = flour_spectra(30, np.arange(1100, 2500, 20))[0]


def asked(table, recipe=None):
    return [each.id for each in find_suggestions(table, recipe or Recipe())]


def scores_of(tmp_path, *arguments):
    analyze(*arguments, "--components", 2, "--out", tmp_path / "out")
    return pd.read_csv(tmp_path / "out" / "scores.csv")[["PC1", "PC2"]].to_numpy()


def least_correlation(ours, theirs):
    return np.abs(np.corrcoef(ours.T, np.transpose(theirs))[[0, 1], [2, 3]]).min()


@pytest.mark.parametrize("kind", R["size_factors"])
def test_size_factors_are_deseq2s(kind):
    pipeline = analyse(load_sample("counts"), Recipe(steps=steps(f"size-factors={kind}"))).model.pipeline
    found = pipeline.steps[0].step.factors(as_matrix(pipeline.variables))
    assert_allclose(found, R["size_factors"][kind], rtol=1e-9)


def test_a_gene_with_one_count_in_every_sample_has_its_part_in_the_size_factors():
    counts = np.column_stack([read_counts(200, 2) + 1, np.ones(6)])
    table = read_text(pd.DataFrame(counts).add_prefix("G").to_csv(index=False))
    result = analyse(table, STEP_LISTS["counts"].remedy(table, Recipe()).applied_to(Recipe()))
    logs, pipeline = np.log(counts), result.model.pipeline
    found = pipeline.steps[0].step.factors(as_matrix(pipeline.variables))
    assert_allclose(found, np.exp(np.median(logs - logs.mean(axis=0), axis=1)))
    assert not result.notices


def test_the_counts_list_gives_deseq2s_pca(tmp_path):
    ours = scores_of(tmp_path, SAMPLE_FILES / "counts.csv.gz", "--accept", "counts")
    assert least_correlation(ours, R["vst_scores"]) > 0.998


def test_so_it_does_with_the_samples_in_columns(tmp_path):
    file, theirs = shared("reference/counts.csv"), reference("counts_deseq2")
    assert [each["id"] for each in json.loads(analyze(file, "--json"))["suggestions"]] == ["transpose"]
    ours = scores_of(tmp_path, file, "--accept", "transpose,counts")
    assert least_correlation(ours, np.transpose([theirs["PC1"], theirs["PC2"]])) > 0.998


@pytest.mark.parametrize(
    ("file", "step"), [(file, step) for file in R["corners"] for step in R["corners"][file]]
)
def test_steps_match_vegan_and_pls(file, step):
    table = load_sample(file.split(".")[0])
    roles = {column.id: Role.SUPPLEMENTARY for column in table.columns if column.name == "protein"}
    assert_allclose(analyse(table, Recipe(roles, steps=steps(step))).values[:3, :4], R["corners"][file][step])


def test_one_yes_gives_the_log_scale_pca_of_concentrations():
    file = shared("cases/human_cachexia.csv")
    accepted, logged = (
        json.loads(analyze(file, *how, "--json")) for how in (["--accept", "skew"], ["--log"])
    )
    assert (accepted["eigenvalues"], accepted["suggestions"]) == (logged["eigenvalues"], [])


def test_of_the_samples_only_the_simulated_counts_and_spectra_get_a_question():
    found = {key: asked(load_sample(key)) for key in SAMPLES}
    assert {key: ids for key, ids in found.items() if ids} == {"counts": ["counts"], "spectra": ["spectra"]}


@pytest.mark.parametrize(
    ("values", "key", "texts"),
    [
        (read_counts(400, 2), "counts", "size-factors vst top=500"),
        (
            read_counts(1500, 9) * (RANDOM.random((27, 1500)) < 0.5),
            "counts",
            "size-factors=poscounts vst top=500",
        ),
        (PEAKS.round(), "intensities", "log median-level"),
        (
            PEAKS * (RANDOM.random(PEAKS.shape) < 0.8),
            "intensities",
            "zeros-missing present=70 log median-level",
        ),
        (PARTS, "composition", "clr"),
        (np.column_stack([PARTS.round(), RANDOM.normal(50, 9, 40)]), "composition", "replace-zeros clr"),
        (SPECTRA, "spectra", ""),
        (np.exp(correlated(200, 4)), "skew", "log"),
    ],
)
def test_the_fitting_list_is_suggested_and_yes_settles_it(values, key, texts):
    table = table_of(values)
    (suggestion,) = find_suggestions(table, Recipe())
    recipe = suggestion.remedy.applied_to(Recipe())
    assert (suggestion.id, step_texts(recipe.steps), asked(table, recipe)) == (key, texts.split(), [])
    assert len(analyse(table, recipe).rows) == len(values)


@pytest.mark.parametrize(
    ("values", "names"),
    [
        (RANDOM.integers(1, 6, (200, 60)), None),
        (RANDOM.random((100, 300)) < 0.2, None),
        (RANDOM.normal(25, 0.3, (50, 4)), None),
        (np.eye(4)[RANDOM.integers(4, size=50)], None),
        (np.log2(PEAKS), None),
        (np.vstack([correlated(99, 4), [900] * 4]), None),
        (SPECTRA, [str(key) for key in np.sort(RANDOM.choice(9000, 70, replace=False))]),
        (SPECTRA, [str(year) for year in range(1950, 2020)]),
        (RANDOM.normal(size=(30, 70)), [str(place) for place in range(400, 470)]),
    ],
)
def test_lookalikes_get_no_question(values, names):
    assert not {*asked(table_of(values, names))} - {"rows"}


def test_spectra_keep_the_users_steps_and_set_the_response_aside():
    table, recipe = load_sample("spectra"), Recipe(steps=steps("savgol=9,2,1"))
    accepted = find_suggestions(table, recipe)[0].remedy.applied_to(recipe)
    assert (accepted.steps, accepted.scaling) == (recipe.steps, "center")
    assert [column.name for column in table.with_role(accepted, Role.SUPPLEMENTARY)] == ["protein"]


def test_mild_skew_waits_on_the_page_and_only_skewed_columns_change():
    tail = RANDOM.lognormal(size=300)
    table = table_of(np.column_stack([tail, -tail[::-1], tail > 4, correlated(300, 4)]))
    assert (asked(table), fitting_list(table, Recipe())) == ([], "skewed")
    assert step_texts(STEP_LISTS["skewed"].remedy(table, Recipe()).recipe["steps"]) == [
        "log=x1",
        "yeo-johnson=x2",
    ]


def test_a_survey_of_species_waits_on_the_page():
    table = table_of(RANDOM.negative_binomial(0.3, 0.3 / (0.3 + np.geomspace(0.5, 9, 30)), (25, 30)))
    assert (asked(table), fitting_list(table, Recipe())) == ([], "species")


def test_the_list_for_trends_takes_the_changes_once():
    walks = np.random.default_rng(0).normal(size=(200, 4)).cumsum(axis=0)
    table, recipe = table_of(np.column_stack([np.arange(200), walks])), Recipe({1: Role.TIME})
    assert fitting_list(table, recipe) == "trends"
    for _ in range(2):
        recipe = STEP_LISTS["trends"].remedy(analyse(table, recipe).table, recipe).applied_to(recipe)
    assert_allclose(analyse(table, recipe).values, np.diff(walks, axis=0))


def test_a_saved_list_prepares_another_table(tmp_path):
    saved, spectra = tmp_path / "mine.steps.json", SAMPLE_FILES / "spectra.csv.gz"
    analyze(SAMPLE_FILES / "wine.csv", "--prepare", "species", "--save-steps", saved)
    options = ["--step", "hellinger", "--scale", "center"]
    found, typed = (
        json.loads(analyze(spectra, *how, "--json")) for how in (["--steps-from", saved], options)
    )
    assert (found["steps"], found["eigenvalues"]) == (["hellinger"], typed["eigenvalues"])
    with pytest.raises(InputError, match="input"):
        analyze(spectra, "--steps-from", saved, "--save-steps", saved)


@pytest.mark.parametrize(
    "content",
    [b"a,b\n1,2", b"\xff", b'{"steps": [{"name": "later"}], "scaling": "center", "missing": "auto"}'],
)
def test_a_file_that_is_no_list_is_named(tmp_path, content):
    (path := tmp_path / "other.json").write_bytes(content)
    with pytest.raises(InputError, match=r"other\.json"):
        load_list(path)
