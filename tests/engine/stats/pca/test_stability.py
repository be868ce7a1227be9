"""The verdicts, and their calibration by simulation."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.core.recipe import Recipe
from engine.io.reader import read_table
from engine.present.pca.verdicts import finding, in_brief, method, retention_rules, verdicts
from engine.stats.pca import resampling
from engine.stats.pca.analysis import analyse
from engine.stats.pca.resampling import resampler_for
from engine.stats.pca.retention import broken_stick, leading_run
from engine.stats.pca.stability import assess, matched_cosines, parallel_analysis
from engine.stats.validation.dependence import Dependence
from tests.support import analyze, correlated, shared, steps, table_of, with_gaps


def judge(values, **choices):
    recipe = Recipe(**choices)
    result = analyse(table_of(values), recipe)
    stability = assess(result, recipe)
    return stability, verdicts(result, recipe, stability)


def suggested(values, seed, **choices):
    recipe, random = Recipe(seed=seed, **choices), np.random.default_rng([seed, 1])
    result = analyse(table_of(values), recipe)
    resampler = resampler_for(result, recipe, Dependence(len(result.rows)), random)
    observed, noise = parallel_analysis(resampler, random)
    return leading_run(observed > noise)


def blocks_of(sizes, rows, random):
    """Each block of variables shares one factor, so each gives one component."""
    factors = np.repeat(random.normal(size=(rows, len(sizes))), sizes, axis=1)
    return factors + 0.6 * random.normal(size=factors.shape)


@pytest.mark.parametrize(("missing", "repeats"), [(0, 99), (0.2, 19)])
def test_pure_noise_seldom_beats_noise(missing, repeats, monkeypatch):
    # Noise passes once in twenty with either number of shuffles, and filling each shuffle is slow.
    monkeypatch.setattr(resampling.Resampler, "repeats", repeats)
    found = 0
    for seed in range(200):
        random = np.random.default_rng(seed)
        found += suggested(with_gaps(random.normal(size=(40, 5)), missing, random), seed) > 0
    assert found <= 20


@pytest.mark.parametrize("missing", [0, 0.2])
def test_planted_components_are_found(missing):
    for seed in range(5):
        random = np.random.default_rng(seed)
        assert suggested(with_gaps(blocks_of([6, 4, 3], 120, random), missing, random), seed) == 3


def test_random_versions_keep_the_gaps_and_the_values():
    random = np.random.default_rng(0)
    values = with_gaps(blocks_of([3, 3], 50, random), 0.2, random)
    result = analyse(table_of(values), Recipe())
    values = values[result.rows]
    resampler = resampler_for(result, Recipe(), Dependence(len(values)), random)
    shuffled = resampler.permuted(random)
    assert (np.isnan(shuffled) == np.isnan(values)).all()
    assert_allclose(np.sort(shuffled, axis=0), np.sort(values, axis=0))
    assert_allclose(resampler.centred(shuffled).std(axis=0, ddof=1), 1)


def test_random_versions_are_aligned_in_order_and_sign():
    assert_allclose(matched_cosines(np.eye(3)[:, [1, 2, 0]] * [-1, 1, -1], np.eye(3)), 1)


def test_the_bootstrap_angle_covers_the_true_direction():
    covered, truth = 0, np.repeat([1, 0], [5, 2]) / np.sqrt(5)
    for seed in range(40):
        result = analyse(table_of(blocks_of([5, 2], 100, np.random.default_rng(seed + 1))), Recipe())
        angle = np.degrees(np.arccos(abs(truth @ result.model.weights[:, 0])))
        covered += angle <= assess(result, Recipe()).bootstrap_angle[0] < 30
    assert covered >= 35


def test_each_component_gets_the_sentence_that_fits_it():
    stability, found = judge(blocks_of([9, 4, 4], 300, np.random.default_rng(3)))
    assert [verdict.kind for verdict in found[:4]] == ["sound", "tied", "tied", "noise"]
    assert str(found[1].sentence) == "PC2 and PC3 are nearly tied: read their plane, not their directions."
    assert str(finding(stability)) == "3 components beat noise"


def test_a_perfectly_round_cloud_has_an_arbitrary_first_component():
    stability, found = judge([[1, 0], [-1, 0], [0, 1], [0, -1]])
    assert str(found[0].sentence).startswith("PC1 is arbitrary")
    assert str(finding(stability)) == "No component beats noise"


def test_a_component_made_by_one_row_names_it():
    values = np.random.default_rng(1).normal(size=(50, 6))
    values[[2, 30]] = [[np.nan] * 6, [15] * 6]
    first = judge(values)[1][0]
    assert (first.kind, first.row) == ("pulled", 30)
    assert "row 31" in str(first.sentence)


def test_the_other_rules_follow_their_definitions():
    # Orthogonal columns whose variances are 50, 27, 13, 6 and 4 percent of the whole.
    basis = np.linalg.qr(np.c_[np.ones(30), np.random.default_rng(0).normal(size=(30, 5))])[0][:, 1:]
    model = analyse(table_of(basis * np.sqrt([50, 27, 13, 6, 4])), Recipe(scaling="center")).model
    assert_allclose(broken_stick(model), np.array([137, 77, 47, 27, 12]) / 300)
    assert [rule.count for rule in retention_rules(model, None, 0.9)] == [None, 2, 2, 3]


def test_a_sample_finds_what_only_all_the_rows_show_and_invents_nothing(monkeypatch):
    monkeypatch.setattr(resampling, "MOST_ROWS", 150)
    found = []
    for seed in range(40):
        random = np.random.default_rng(seed + 1)
        noise = random.exponential(size=(6000, 6))
        found.append([judge(noise + weak * random.normal(size=(6000, 1)))[0].suggested for weak in (0, 0.25)])
    invented, planted = np.array(found).T
    assert np.count_nonzero(invented) <= 4 and (planted == 1).all()


def test_a_large_table_is_judged_on_a_seeded_sample_and_says_so():
    values = blocks_of([3, 2], 6000, np.random.default_rng(0))
    stability, again, other = (judge(values, seed=seed)[0] for seed in (4, 4, 5))
    assert stability.suggested == 2
    assert "(seed 4)" in method(stability) and "a sample of 5,000 rows" in method(stability)
    assert stability.noise.tolist() == again.noise.tolist() != other.noise.tolist()


def test_a_dominant_component_hides_a_weak_one_as_in_horns_test():
    random = np.random.default_rng(0)
    values = 3 * random.normal(size=(200, 1)) + blocks_of([5, 5], 200, random) * 0.5
    stability = judge(values)[0]
    assert stability.suggested == 1 and stability.tested[1] > 3 * stability.tested[2]


def sequenced(rows, random, depths=4, genes=2000):
    """Negative binomial counts, of which a treatment in every other row changes a tenth."""
    means = np.outer(random.permutation(np.geomspace(1, depths, rows)), random.lognormal(2, 1.8, genes))
    means[::2, : genes // 10] *= random.choice([1 / 3, 3], genes // 10)
    return random.poisson(means * random.gamma(20, 1 / 20, means.shape))


def kinds(values, **choices):
    return [verdict.kind for verdict in judge(values, **choices)[1]]


@pytest.mark.parametrize("rows", [6, 24])
@pytest.mark.parametrize("choices", [{}, {"scaling": "center"}, {"steps": steps("log1p")}])
def test_library_size_is_named_and_its_remedy_removes_it(rows, choices):
    counts = sequenced(rows, np.random.default_rng(0))
    first = judge(counts, **choices)[1][0]
    assert first.kind == "size"
    mended = analyse(table_of(counts), first.remedy.applied_to(Recipe(**choices))).scores([0])[:, 0]
    assert abs(np.corrcoef(mended, np.arange(rows) % 2)[0, 1]) > 0.8
    assert "size" not in kinds(counts, **first.remedy.recipe)


def test_library_size_that_survives_log_and_snv_is_still_named():
    counts = sequenced(24, np.random.default_rng(0), depths=30) // 20
    first = judge(counts, steps=steps("log1p"), scaling="snv")[1][0]
    assert first.kind == "size" and first.remedy.recipe["steps"][1].name == "vst"


def test_the_remedy_for_intensities_leaves_no_trace_of_the_rows_sizes():
    random = np.random.default_rng(0)
    true = random.lognormal(10, 2, 200) * random.lognormal(0, 0.2, (12, 200))
    measured = true * random.uniform(1, 4, (12, 1))
    recipe = judge(measured)[1][0].remedy.applied_to(Recipe())
    assert_allclose(*(analyse(table_of(x), recipe).scores([0, 1]) for x in (measured, true)))


def test_a_treatment_that_raises_the_totals_is_not_library_size():
    random = np.random.default_rng(0)
    means = np.tile(random.lognormal(4, 1, 500), (6, 1))
    means[:3, :100] *= 4
    assert kinds(random.poisson(means))[0] != "size"


@pytest.mark.parametrize("table", ["rates", "sums of money", "ratings", "right answers"])
def test_other_tables_whose_first_component_is_the_total_are_not_libraries(table):
    random = np.random.default_rng(0)
    level, walk = random.normal(size=(150, 1)), random.normal(size=(150, 60)).cumsum(axis=1) / 30
    values = {
        "rates": np.exp(level / 2 + walk) * np.linspace(5.5, 2.7, 60),
        "sums of money": (np.exp(level + walk) * np.geomspace(1e6, 1e8, 60)).round(),
        "ratings": (np.linspace(0, 3, 60) + level + random.normal(size=(150, 60))).round().clip(0, 4),
        "right answers": level + random.normal(size=(150, 60)) > np.linspace(-1.5, 1.5, 60),
    }[table]
    assert abs(np.corrcoef(analyse(table_of(values), Recipe()).scores([0]).T, values.sum(axis=1))[0, 1]) > 0.9
    assert "size" not in kinds(values)


def test_in_a_wide_table_noise_is_not_blamed_on_slightly_noisier_rows():
    random = np.random.default_rng(0)
    values = correlated(30, 2000, noise=0, seed=1) + random.normal(size=(30, 2000)) * random.lognormal(
        0, 0.15, (30, 1)
    )
    stability, found = judge(values)
    assert stability.top_share[2:].max() > 0.5 and {each.kind for each in found[2:]} == {"noise"}


def test_a_tie_and_a_run_of_noise_are_each_said_once():
    found = judge(blocks_of([9, 4, 4], 300, np.random.default_rng(3)))[1]
    assert [str(verdict.sentence) for verdict in in_brief(found)[1:]] == [
        "PC2 and PC3 are nearly tied: read their plane, not their directions.",
        "PC4 to PC17 are no larger than noise: do not interpret them.",
    ]


@pytest.mark.parametrize(("shape", "mean"), [((40, 5), "1"), ((11, 200), "20")])
def test_kaisers_rule_states_the_mean_that_it_uses(shape, mean):
    model = analyse(table_of(np.random.default_rng(0).normal(size=shape)), Recipe()).model
    kaiser = retention_rules(model, None, 0.8)[1]
    assert f"here {mean}." in str(kaiser.explanation)
    assert kaiser.count == np.count_nonzero(model.eigenvalues > int(mean))


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("API_SP.DYN.TFRT.IN_DS2_en_csv_v2.csv", 2),
        ("wine.data", 3),
        ("wdbc_data.csv", 5),
        ("USArrests.csv", 1),
    ],
)
def test_parallel_analysis_keeps_as_many_as_r(name, count):
    """The counts are those of psych::fa.parallel(x, fa = "pc")."""
    result = analyse(read_table(shared(f"real/{name}")), Recipe())
    stability = assess(result, Recipe())
    assert stability.suggested == count and not stability.library_size.any()


def test_the_summary_and_the_export_name_the_rule_and_the_assumption(tmp_path):
    path = tmp_path / "blocks.csv"
    np.savetxt(path, blocks_of([4, 3], 80, np.random.default_rng(0)), delimiter=",")
    assert "kept by the default rule: 80% of the variance" in analyze(path)
    assert "4 kept, by your choice." in analyze(path, "--components", 4, "--out", tmp_path / "out")
    assert "assumes that the rows are independent" in (tmp_path / "out" / "verdicts.csv").read_text("utf-8")
