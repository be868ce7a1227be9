"""Neither cross-validation nor parallel analysis may find what the steps make out of noise."""

import numpy as np
import pytest

from engine.core.recipe import Recipe
from engine.stats.pca.analysis import analyse
from engine.stats.pca.resampling import Resampler, after_normalisation, resampler_for, row_dependence
from engine.stats.pca.stability import parallel_analysis
from tests.engine.stats.methods.cases import plan_of, run, with_target
from tests.reference.simulate_samples import read_counts
from tests.support import steps, table_of

SHAPE = 1 + np.sin(np.linspace(0, 6, 60)) ** 2


def closed(x):
    return 100 * x / x.sum(axis=1, keepdims=True)


def counts(random, rows, genes):
    means = random.lognormal(0, 0.4, (rows, 1)) * random.lognormal(4, 1.8, genes)
    return random.negative_binomial(20, 20 / (20 + means))


def certified(line, draw, tables, monkeypatch, scaling="center"):
    """The share of seeded tables whose first component exceeds noise."""
    monkeypatch.setattr(Resampler, "repeats", 19)
    recipe, found = Recipe(steps=steps(*line.split()), scaling=scaling, independent_rows=True), []
    for random in map(np.random.default_rng, range(tables)):
        result = analyse(table_of(draw(random)), recipe)
        resampler = resampler_for(result, recipe, row_dependence(result, recipe), random)
        observed, noise = parallel_analysis(after_normalisation(resampler), random)
        found.append(observed[0] > noise[0])
    return np.mean(found)


NOISE = [
    ("top=20", lambda r: r.normal(size=(20, 300))),
    ("savgol=11,2,1", lambda r: r.normal(size=(30, 60))),
    ("snv savgol=11,2,1", lambda r: SHAPE * r.lognormal(0, 0.1, (30, 1)) + r.normal(0, 0.01, (30, 60))),
    ("snv", lambda r: SHAPE * r.lognormal(0, 0.3, (30, 1)) + r.normal(0, 0.01, (30, 60))),
    ("savgol=11,2,1 snv", lambda r: SHAPE * r.lognormal(0, 0.3, (30, 1)) + r.normal(0, 0.01, (30, 60))),
    ("msc", lambda r: SHAPE * r.lognormal(0, 0.3, (30, 1)) + r.normal(0, 0.01, (30, 60))),
    ("clr", lambda r: closed(r.lognormal([3, 2, 1, 0, 0], [0.9, 0.3, 0.3, 0.3, 0.3], (100, 5)))),
    ("clr", lambda r: r.lognormal(0, 1, (100, 1)) * r.lognormal(0, [0.2, 0.5, 0.3, 0.8, 0.4], (100, 5))),
    ("hellinger", lambda r: counts(r, 30, 20)),
    ("size-factors vst top=200", lambda r: counts(r, 12, 1000)),
    (
        "log median-level",
        lambda r: r.lognormal(0, 0.7, (30, 1)) * r.lognormal(r.normal(12, 2, 99), 0.4, (30, 99)),
    ),
]


def thickening(random):
    """Spectra whose size follows their signal."""
    amount = random.normal(size=(30, 1))
    return SHAPE * np.exp(0.2 * amount) + 0.02 * amount * SHAPE**3 + random.normal(0, 0.01, (30, 60))


SIGNAL = [
    ("snv", thickening),
    ("savgol=11,2,1 snv", thickening),
    ("clr", lambda r: closed(r.lognormal(r.normal(size=(100, 1)) * [0.5, 0.5, -0.5, -0.5, 0], 0.3))),
    ("hellinger", lambda r: r.poisson(np.exp(2 + r.normal(size=(30, 1)) * r.normal(0, 0.5, 20)))),
    ("size-factors vst top=200", lambda r: read_counts(1000, 2, r)),
    (
        "snv savgol=11,2,1",
        lambda r: SHAPE + r.normal(0, 0.1, (30, 1)) * SHAPE**3 + r.normal(0, 0.01, (30, 60)),
    ),
]


@pytest.mark.parametrize(("line", "draw"), NOISE)
def test_parallel_analysis_seldom_certifies_noise(line, draw, monkeypatch):
    # At the level of 5%, five or more of 20 have a chance of 0.3%.
    assert certified(line, draw, 20, monkeypatch) < 0.25


@pytest.mark.parametrize(("line", "draw"), SIGNAL)
def test_it_still_certifies_a_signal(line, draw, monkeypatch):
    assert certified(line, draw, 3, monkeypatch) == 1


@pytest.mark.parametrize("scaling", ["snv", "unit"])
def test_scaling_the_rows_makes_no_structure_of_noise(scaling, monkeypatch):
    assert certified("", dict(NOISE)["snv"], 20, monkeypatch, scaling) < 0.25
    assert certified("", thickening, 3, monkeypatch, scaling) == 1


@pytest.mark.parametrize("method", ["pls", "lasso", "correlation"])
def test_held_out_rows_have_no_say_in_the_most_variable(method):
    random = np.random.default_rng(0)
    x, y = random.normal(size=(20, 400)), random.normal(size=20)
    result = run(with_target(x, y), method, Recipe(steps=steps("top=5")))
    for fold, _ in plan_of(result, 5).folds(lambda share: None):
        widest = np.sort(np.argsort(-x[fold.train].var(axis=0))[:5])
        assert fold.training.preparation.features == tuple(f"x{index + 1}" for index in widest)
        assert fold.training.preparation.features != result.data.features
        np.testing.assert_array_equal(fold.held_out.inputs[fold.test], x[fold.test][:, widest])
