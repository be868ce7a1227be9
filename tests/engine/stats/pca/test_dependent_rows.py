"""The PCA's verdicts on replicates and series, on noise and on signal."""

import numpy as np
import pandas as pd
import pytest

from engine.core.recipe import Recipe
from engine.io.dependent_rows import with_subject_and_time
from engine.io.reader import read_table
from engine.present.pca.groups import association_map
from engine.present.pca.verdicts import conclusion, verdicts
from engine.stats.pca import factors, resampling
from engine.stats.pca.analysis import analyse
from engine.stats.pca.resampling import Correlogram, row_dependence
from engine.stats.pca.stability import assess
from engine.stats.pca.supplementary import associations
from tests.support import read_text, shared, with_gaps

ROWS, WIDTH = 120, 8


def autoregressive(shocks, memory):
    return pd.DataFrame(shocks).ewm(alpha=1 - memory).mean().to_numpy()


def simulated(design, random, signal=0):
    """A frame of that design. With `signal`, the variables share one factor."""

    def draw(rows=ROWS):
        return random.normal(size=(rows, WIDTH)) + signal * random.normal(size=(rows, 1))

    kind, _, gaps = design.partition(" with ")
    steps = np.arange(ROWS)[:, None]
    sizes = random.integers(1, 8, ROWS // 4) if kind == "unequal subjects" else np.full(ROWS // 3, 3)
    subjects = np.repeat(np.arange(len(sizes)), sizes)
    values = {
        "independent": draw,
        "triplicates": lambda: draw()[subjects] + 0.3 * random.normal(size=(len(subjects), WIDTH)),
        "unequal subjects": lambda: draw()[subjects] + 0.7 * random.normal(size=(len(subjects), WIDTH)),
        "duplicates": lambda: random.permutation(np.repeat(draw(ROWS // 2), 2, axis=0)),
        "walks": lambda: draw().cumsum(axis=0),
        "trends": lambda: draw() + steps * random.uniform(0.03, 0.1, WIDTH),
        "autoregressive": lambda: autoregressive(draw(ROWS + 30), 0.6)[30:],
        "seasons": lambda: draw() + 2 * np.sin(steps * np.pi / 6) * random.uniform(0.5, 1.5, WIDTH),
    }[kind]()
    frame = pd.DataFrame(with_gaps(values, 0.15 if gaps else 0, random)).add_prefix("v")
    if kind in ("triplicates", "unequal subjects"):
        frame["animal"] = [f"M{subject}" for subject in subjects]
    elif kind not in ("independent", "duplicates"):
        frame["date"] = pd.date_range("2010-01-01", periods=ROWS, freq="MS")
    return frame


def fitted(frame, seed=0):
    recipe = Recipe(seed=seed)
    return analyse(with_subject_and_time(read_text(frame.to_csv(index=False))), recipe), recipe


def assessed(frame, seed=0):
    result, recipe = fitted(frame, seed)
    stability = assess(result, recipe)
    return stability, [verdict.kind for verdict in verdicts(result, recipe, stability)]


@pytest.mark.parametrize(
    "design",
    ["triplicates", "unequal subjects", "duplicates", "walks", "trends", "autoregressive", "walks with gaps"],
)
def test_dependent_noise_seldom_passes_and_signal_does(design, monkeypatch):
    monkeypatch.setattr(resampling.Resampler, "repeats", 19)
    noise, signal = (
        [
            assessed(simulated(design, np.random.default_rng(seed + 1), strength), seed)[0]
            for seed in range(count)
        ]
        for strength, count in ((0, 20), (1.5, 5))
    )
    # At a true rate of 5%, four or more of twenty come up once in sixty.
    assert sum(bool(each.suggested) for each in noise) <= 3
    assert all(each.suggested for each in signal)


def test_a_trend_is_not_trusted_on_the_strength_of_another_direction_in_the_changes():
    random = np.random.default_rng(0)
    frame = simulated("trends", random)
    frame.iloc[:, :WIDTH] += random.normal(size=(ROWS, 1)) * np.resize([1, -1], WIDTH)
    stability, kinds = assessed(frame)
    assert stability.suggested == 1 and kinds[:2] == ["drift", "sound"]
    assert "1 component of the changes beats noise" in conclusion(stability)


def test_a_large_table_of_triplicates_is_sampled_by_subject(monkeypatch):
    monkeypatch.setattr(resampling, "MOST_ROWS", 60)
    result, recipe = fitted(simulated("triplicates", np.random.default_rng(0)))
    sample = resampling.resampler_for(
        result, recipe, row_dependence(result, recipe), np.random.default_rng(0)
    )
    assert sample.dependence.sizes.tolist() == [3] * 20


def test_the_design_effect_of_exact_triplicates_is_three():
    result, recipe = fitted(simulated("triplicates", np.random.default_rng(0)))
    correlogram, subjects = Correlogram(row_dependence(result, recipe)), np.arange(ROWS) // 3
    numbers, groups = correlogram.of_numbers(np.sqrt(subjects)), correlogram.of_groups(subjects % 4)
    assert correlogram.design_effect(groups, numbers) == pytest.approx(3)


@pytest.mark.parametrize("design", ["triplicates", "autoregressive"])
def test_the_f_tests_of_other_columns_hold_their_level(design):
    false, true = [], []
    for seed in range(25):
        frame = simulated(design, np.random.default_rng(seed))
        frame["batch"] = np.random.default_rng(seed).permutation(list("abcd") * 5).repeat(6)
        for found in (false, true):
            table = associations(*fitted(frame), 4)
            found.append(table.p_values[table.names.index("batch")])
            frame.iloc[:, :WIDTH] += (frame[["batch"]] == "a").to_numpy() * 1.5 * frame.v0.std()
    # A series that the batches make wander gets no p-value.
    tested = [p[0] for p in true if not np.isnan(p[0])]
    assert np.mean(np.less(false, 0.05)) <= 0.08 and len(tested) >= 12 and max(tested) < 0.05


def test_a_column_of_mostly_single_rows_does_not_lead_the_batch_map():
    random = np.random.default_rng(0)
    frame = simulated("independent", random, 1)
    frame["batch"] = np.resize(["a", "b"], ROWS)
    frame.iloc[::2, :WIDTH] += 1
    # The few rows that share a note are as alike as neighbours on PC1 can be.
    ranks = frame.iloc[:, :WIDTH].sum(axis=1).rank().astype(int)
    frame["note"] = [f"note {rank // 2 * 2 if rank < 12 else rank}" for rank in ranks]
    frame["remark"] = [{1: "low", 2: "low", 119: "high", 120: "high"}.get(rank) for rank in ranks]
    assert association_map(*fitted(frame)).rows[0] == "batch"


@pytest.mark.parametrize("design", ["triplicates", "walks", "autoregressive with gaps"])
def test_bartletts_test_does_not_certify_dependent_noise(design, monkeypatch):
    monkeypatch.setattr(factors, "PERMUTATIONS", 19)

    def passes(seed, signal):
        return (
            factors.adequacy(*fitted(simulated(design, np.random.default_rng(seed), signal))).p_value <= 0.05
        )

    assert sum(passes(seed, 0) for seed in range(1, 21)) <= 3 and all(
        passes(seed, 1.5) for seed in range(1, 4)
    )


@pytest.mark.parametrize("name", ["noise_in_triplicate", "unrelated_series"])
def test_files_of_dependent_noise_get_no_component(name):
    result = analyse(read_table(shared(f"cases/{name}.csv")), Recipe())
    stability = assess(result, Recipe())
    assert stability.suggested == 0 and {each.kind for each in verdicts(result, Recipe(), stability)} == {
        "noise"
    }


def test_shared_seasons_get_no_verdict_but_the_reason():
    stability, kinds = assessed(simulated("seasons", np.random.default_rng(0)))
    assert stability.suggested is None and set(kinds) == {"untested"} and "season" in conclusion(stability)
