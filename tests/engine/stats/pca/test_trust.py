"""The verdicts, and their calibration by simulation."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.core.recipe import Recipe
from engine.present.pca.verdicts import in_brief, method, suggestion, verdicts
from engine.stats.pca.analysis import analyse
from engine.stats.pca.rules import broken_stick, rules
from engine.stats.validation import replicates
from engine.stats.validation.replicates import matched_cosines, replicator_for
from engine.stats.validation.stability import assess, look_further, parallel_analysis
from tests.support import correlated, table_of, with_gaps


def judge(values, **choices):
    recipe = Recipe(**choices)
    result = analyse(table_of(values), recipe)
    trust = assess(result, recipe)
    return trust, verdicts(result.model, trust)


def suggested(values, seed, **choices):
    recipe, random = Recipe(seed=seed, **choices), np.random.default_rng([seed, 1])
    result = analyse(table_of(values), recipe)
    replicator = replicator_for(result, recipe, random)
    first = parallel_analysis(replicator, result.model.rank, random)
    return look_further(replicator, result.model, *first, random)[1]


def blocks_of(sizes, rows, random):
    """Each block of variables shares one factor, so each gives one component."""
    factors = np.repeat(random.normal(size=(rows, len(sizes))), sizes, axis=1)
    return factors + 0.6 * random.normal(size=factors.shape)


@pytest.mark.parametrize(("missing", "repeats"), [(0, 99), (0.2, 19)])
def test_pure_noise_seldom_beats_noise(missing, repeats, monkeypatch):
    # Noise passes once in twenty with either number of shuffles, and filling each shuffle is slow.
    monkeypatch.setattr(replicates.Replicator, "repeats", repeats)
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


def test_replicates_keep_the_gaps_and_the_values():
    random = np.random.default_rng(0)
    values = with_gaps(blocks_of([3, 3], 50, random), 0.2, random)
    replicator = replicator_for(analyse(table_of(values), Recipe()), Recipe(), random)
    shuffled = replicator.shuffled(random)
    assert (np.isnan(shuffled) == np.isnan(values)).all()
    assert_allclose(np.sort(shuffled, axis=0), np.sort(values, axis=0))
    assert_allclose(replicator.centred(shuffled).std(axis=0, ddof=1), 1)


def test_replicates_are_aligned_in_order_and_sign():
    assert_allclose(matched_cosines(np.eye(3)[:, [1, 2, 0]] * [-1, 1, -1], np.eye(3)), 1)


def test_the_swing_covers_the_true_direction():
    covered, truth = 0, np.repeat([1, 0], [5, 2]) / np.sqrt(5)
    for seed in range(40):
        result = analyse(table_of(blocks_of([5, 2], 100, np.random.default_rng(seed + 1))), Recipe())
        angle = np.degrees(np.arccos(abs(truth @ result.model.weights[:, 0])))
        covered += angle <= assess(result, Recipe()).swing[0] < 30
    assert covered >= 35


def test_each_component_gets_the_sentence_that_fits_it():
    trust, found = judge(blocks_of([9, 4, 4], 300, np.random.default_rng(3)))
    assert [verdict.kind for verdict in found[:4]] == ["sound", "tied", "tied", "noise"]
    assert str(found[1].sentence) == "PC2 and PC3 are nearly tied: read their plane, not their directions."
    assert str(suggestion(trust)) == "3 components beat noise"


def test_a_perfectly_round_cloud_has_an_arbitrary_first_component():
    trust, found = judge([[1, 0], [-1, 0], [0, 1], [0, -1]])
    assert str(found[0].sentence).startswith("PC1 is arbitrary")
    assert str(suggestion(trust)) == "No component beats noise"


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
    assert [rule.count for rule in rules(model, None, 0.9)] == [None, 2, 2, 3]


def test_a_sample_finds_what_only_all_the_rows_show_and_invents_nothing(monkeypatch):
    monkeypatch.setattr(replicates, "MOST_ROWS", 150)
    found = []
    for seed in range(40):
        random = np.random.default_rng(seed + 1)
        noise = random.exponential(size=(6000, 6))
        found.append([judge(noise + weak * random.normal(size=(6000, 1)))[0].suggested for weak in (0, 0.25)])
    invented, planted = np.array(found).T
    assert np.count_nonzero(invented) <= 4 and (planted == 1).all()


def test_a_large_table_is_judged_on_a_seeded_sample_and_says_so():
    values = blocks_of([3, 2], 6000, np.random.default_rng(0))
    trust, again, other = (judge(values, seed=seed)[0] for seed in (4, 4, 5))
    assert trust.suggested == 2
    assert "a sample of 5,000 rows (seed 4)" in str(method(trust))
    assert trust.noise.tolist() == again.noise.tolist() != other.noise.tolist()


def fading(rows, columns, rank, random):
    """Components that fall off steeply, in noise of unequal variances."""
    signal = (random.normal(size=(rows, rank)) * np.geomspace(5, 1, rank)) @ random.normal(
        size=(rank, columns)
    )
    return signal + random.normal(size=signal.shape) * random.uniform(0.3, 1.4, columns)


@pytest.mark.parametrize("shape", [(600, 20, 4), (40, 30, 3), (24, 400, 4)])
@pytest.mark.parametrize(("scaling", "missing"), [("zscore", 0), ("center", 0), ("zscore", 0.2)])
def test_components_behind_a_dominant_one_are_found_and_no_more(shape, scaling, missing):
    counts = []
    for seed in range(20):
        random = np.random.default_rng(seed + 1)
        counts.append(
            suggested(
                with_gaps(fading(*shape, random), missing, random), seed, scaling=scaling, missing="mean"
            )
        )
    assert counts.count(shape[2]) >= 16 and sum(count > shape[2] for count in counts) <= 2


def test_one_wild_sample_hides_no_component_and_the_noise_line_agrees():
    random = np.random.default_rng(1)
    values = fading(24, 400, 3, random)
    values[12] += 15 * random.normal(size=400)
    result = analyse(table_of(values), Recipe())
    trust = assess(result, Recipe())
    assert trust.suggested == 4
    assert (result.model.explained > trust.noise)[:5].tolist() == [True] * 4 + [False]


def test_a_component_of_library_size_says_so_until_the_rows_are_scaled():
    random = np.random.default_rng(0)
    counts = random.poisson(np.outer(random.uniform(1, 4, 24), random.uniform(2, 200, 300)))
    first = judge(counts, log=True, plus_one=True)[1][0]
    assert first.kind == "size" and "SNV" in str(first.sentence)
    assert "size" not in [each.kind for each in judge(counts, log=True, plus_one=True, scaling="snv")[1]]


def test_in_a_wide_table_noise_is_not_blamed_on_slightly_noisier_rows():
    random = np.random.default_rng(0)
    values = correlated(30, 2000, noise=0, seed=1) + random.normal(size=(30, 2000)) * random.lognormal(
        0, 0.15, (30, 1)
    )
    trust, found = judge(values)
    assert trust.heaviest_share[2:].max() > 0.5 and {each.kind for each in found[2:]} == {"noise"}


def test_a_tie_and_a_run_of_noise_are_each_said_once():
    found = judge(blocks_of([9, 4, 4], 300, np.random.default_rng(3)))[1]
    assert [str(verdict.sentence) for verdict in in_brief(found)[1:]] == [
        "PC2 and PC3 are nearly tied: read their plane, not their directions.",
        "PC4 to PC17 are no larger than noise: do not interpret them.",
    ]


@pytest.mark.parametrize(("shape", "mean"), [((40, 5), "1"), ((11, 200), "20")])
def test_kaisers_rule_states_the_mean_that_it_uses(shape, mean):
    model = analyse(table_of(np.random.default_rng(0).normal(size=shape)), Recipe()).model
    kaiser = rules(model, None, 0.8)[1]
    assert f"here {mean}." in str(kaiser.explanation)
    assert kaiser.count == np.count_nonzero(model.eigenvalues > int(mean))
