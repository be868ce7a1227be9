"""Noise does not pass and signal does, whatever ties the rows together, and every view gives one verdict."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm
from sklearn.metrics import accuracy_score, balanced_accuracy_score

from engine.core.notices import InputError
from engine.core.progress import no_progress
from engine.core.recipe import Recipe, Role
from engine.io.reader import read_table
from engine.present.methods import report
from engine.present.report.method import method_report
from engine.stats.validation import folds
from engine.stats.validation.folds import LEAVE_ONE_OUT
from tests.engine.stats.methods import designs
from tests.engine.stats.methods.cases import QUICK, plan_of, run, with_target
from tests.support import shared


def judged(table, name="pls", recipe=None, **settings):
    return run(table, name, recipe, **QUICK | settings)


def before_and_after():
    after = np.arange(90) >= 45
    x = np.random.default_rng(0).normal(size=(90, 4)) + 5 * after[:, None]
    return designs.table_with(x, after, date=np.datetime64("2020-01-01") + np.arange(90))


SUBJECT = Recipe(roles={1: Role.SUBJECT})


def made(design, signal, seed=0, **options):
    return design(np.random.default_rng(seed), signal, **options)


@pytest.mark.parametrize("design", designs.DESIGNS)
def test_noise_does_not_pass_and_signal_does(design):
    for signal, seed in np.ndindex(2, 2):
        table = made(designs.DESIGNS[design], signal, seed)
        assert judged(table).score.beats_chance == bool(signal), (signal, seed)


@pytest.mark.parametrize("name", ["lasso", "correlation", "genetic", "compare"])
@pytest.mark.parametrize("design", ["triplicates", "walks", "rare class"])
def test_so_with_the_other_methods(design, name):
    verdicts = [judged(made(designs.DESIGNS[design], signal), name).score for signal in (0, 1)]
    assert [score.beats_chance for score in verdicts] == [False, True]


@pytest.mark.parametrize("count", [5, LEAVE_ONE_OUT])
@pytest.mark.parametrize("design", ["unequal subjects", "group varies within", "panel of 12"])
def test_a_subject_is_in_one_fold_and_one_inner_fold(design, count):
    table = made(designs.DESIGNS[design], 0)
    plan = plan_of(judged(table, "variance"), count)
    subject = next(column for column in table.columns if column.name == "subject").levels.codes[plan.rows]
    for fold, _ in plan.folds(no_progress):
        parts = [set(subject[fold.test]), *(set(subject[fold.train[run]]) for run in fold.training.inner)]
        assert sum(map(len, parts)) == len(set(subject)) and all(parts)


def test_a_subject_keeps_one_target_in_every_shuffle_and_no_shuffle_is_the_truth():
    plan = plan_of(judged(made(designs.replicates, 0, subjects=8), "variance"))
    labels = plan.with_shuffles(99).reshape(-1, 8, 3)
    assert (labels == labels[..., :1]).all()
    # There are 35 ways to part eight subjects into two fours.
    assert len(labels) == len({tuple(one[:, 0] == one[0, 0]) for one in labels}) == 35


@pytest.mark.parametrize("count", [5, LEAVE_ONE_OUT])
def test_a_series_is_predicted_from_its_past_alone(count):
    plan = plan_of(judged(made(designs.series, 0), "variance"), count)
    assert all(fold.train.max() < fold.test.min() for fold, _ in plan.folds(no_progress))


def test_walks_are_scored_on_their_changes_and_predicted_in_their_own_units():
    table = made(designs.series, 1)
    view, y = judged(table), table.columns[-1].values
    score = view.score
    assert np.corrcoef(score.observed, y[score.rows] - y[score.rows - 1])[0, 1] > 0.999
    assert "changes" in str(score.title) and "changes" in str(score.dependence.assumption)
    predicted = report.predictions_table(view).columns[-1][1]
    assert_allclose((y - predicted)[score.rows], score.observed - score.predicted, atol=1e-9)


def test_a_penalty_set_by_hand_is_carried_over_to_the_changes():
    table = made(designs.series, 1, trend=1)
    penalty = judged(table, "lasso").numbers["penalties"][20]
    assert judged(table, "lasso", penalty=penalty).score.beats_chance


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        (made(designs.replicates, 1, subjects=6), "at least 8 subjects, not 6"),
        (before_and_after(), "only once or twice"),
        (made(designs.series, 0, memory=0, season=2), "season"),
    ],
)
def test_where_no_test_is_valid_there_is_no_verdict(table, reason):
    view = judged(table)
    fields = report.json_fields(view)
    assert (fields["beats_chance"], fields["verdict"]) == (False, "No verdict")
    assert reason in fields["verdict_reason"]


def test_a_comparison_raises_the_bar_for_the_number_of_methods_tried():
    table = made(designs.rare, 0)
    assert judged(table).score.standard_errors == pytest.approx(3)
    assert judged(table, "compare").score.standard_errors == pytest.approx(norm.isf(norm.sf(3) / 9))


@pytest.mark.parametrize(
    ("name", "passes"), [("noise_in_triplicate", False), ("unrelated_series", False), ("rare_class", True)]
)
def test_the_verdict_on_a_known_case_does_not_hang_on_the_seed(name, passes):
    table = read_table(shared(f"cases/{name}.csv"))
    target = next(column.id for column in table.columns if column.name == "y")
    assert {run(table, "pls", Recipe(seed=seed), target=target).score.beats_chance for seed in range(3)} == {
        passes
    }


def test_two_subjects_cannot_be_cross_validated():
    with pytest.raises(InputError, match="only 2 subjects"):
        judged(made(designs.replicates, 1, subjects=2, sizes=(10,)), recipe=SUBJECT)


def test_the_subject_can_be_the_target():
    score = judged(made(designs.replicates, 0, subjects=8, sizes=(6,)), recipe=SUBJECT, target=1).score
    assert score.beats_chance and "says nothing of a new one" in str(score.dependence.assumption)


@pytest.mark.parametrize("design", ["unequal subjects", "walks"])
def test_the_auto_encoder_holds_out_whole_subjects_or_the_end(design):
    dependence = judged(made(designs.DESIGNS[design], 0), "autoencoder").data.dependence
    train, held = folds.holdout(dependence, 0.2, 0)
    if design == "walks":
        assert train.max() < held.min()
    else:
        assert not set(dependence.clusters[train]) & set(dependence.clusters[held])
    assert len(train) + len(held) == dependence.count and 0 < len(held) < len(train)


def test_one_error_in_a_rare_class_gets_one_verdict_everywhere():
    y = (np.arange(200) < 5).astype(int)
    x = np.random.default_rng(0).normal(size=(200, 10)) + 3 * y[:, None]
    x[0] -= 3
    table = with_target(x, y)
    view = run(table, "pls")
    fields, score = report.json_fields(view), view.score
    assert fields["cv_score"] == accuracy_score(score.observed, score.predicted) == 0.995
    assert fields["balanced_accuracy"] == balanced_accuracy_score(score.observed, score.predicted) == 0.9
    assert fields["beats_chance"] and (fields["cv_metric"], fields["chance_score"]) == ("accuracy", 0.975)
    for text in report.as_text(view), str(method_report(view).sections[0]):
        assert all(part in text for part in (fields["verdict"], fields["assumption"], "90.0%", "99.5%"))
        assert "No better" not in text


def test_the_window_shows_the_comparison_in_words_and_the_file_keeps_its_headings():
    view = judged(made(designs.rare, 1), "compare")
    (table,) = view.tables()
    shown = dict(view.readable(table).columns)
    assert (
        list(shown)[:3] == ["Method", "Verdict", "Balanced accuracy"]
        and "Kernel PCA" in shown["Method"].names
    )
    assert [title for title, _ in table.columns][:2] == ["method", "cv_score"]
