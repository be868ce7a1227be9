"""How rows are found to depend on each other, and the shuffles and resamples that respect it."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.core.notices import InputError
from engine.core.recipe import Recipe, Role
from engine.core.table import as_matrix
from engine.io.reader import read_table
from engine.io.samples import SAMPLES, load_sample
from engine.stats.validation.copies import find_copies
from engine.stats.validation.dependence import Dependence, find_dependence
from tests.designs import days, opened, replicates, series
from tests.support import analyze, shared, table_of

SEEDS = range(20)
DEFAULT = Recipe()


def dependence_of(table, recipe=DEFAULT, target=None):
    values = as_matrix(table.with_role(recipe, Role.VARIABLE))
    return find_dependence(table, recipe, np.arange(len(table)), values, target)


def dated(values, times=None, subjects=None):
    """The first column of the values is the target."""
    leading = [np.arange(len(values)) if times is None else times, *([] if subjects is None else [subjects])]
    roles = dict(zip((1, 2), [Role.TIME, Role.SUBJECT][: len(leading)], strict=False))
    table = table_of(np.column_stack([*leading, values[:, 1:]]))
    return dependence_of(table, Recipe(roles=roles), values[:, 0])


def pairs(codes):
    return codes[:, None] == codes


@pytest.mark.parametrize(
    ("sizes", "width", "noise"),
    [
        ([2] * 50, 5, 0),
        ([1] * 90 + [2] * 5, 5, 0),
        ([3] * 20, 50, 0.4),
        ([3] * 20, 10, 0.1),
        ([1] * 60 + [3] * 10, 20, 0.1),
        ([10] * 25, 20, 0.2),
        ([2] * 40, 800, 0.6),
    ],
)
def test_copies_share_a_cluster(sizes, width, noise):
    for seed in range(5):
        subjects, values = replicates(seed, sizes, width, noise)
        order = np.random.default_rng(seed).permutation(len(values))
        assert (pairs(find_copies(values[order])) == pairs(subjects[order])).all()


def test_copies_are_found_with_gaps_and_in_coarse_values():
    subjects, values = replicates(0, [3] * 30, 30, 0.1)
    values[np.random.default_rng(0).random(values.shape) < 0.1] = np.nan
    assert (pairs(find_copies(values)) == pairs(subjects)).all()
    iris = as_matrix(load_sample("iris").columns[:4])
    answers = np.random.default_rng(0).integers(1, 6, (150, 12)) * 1.0
    for coarse in (iris, answers):
        copies = find_copies(np.vstack([coarse, coarse]))
        assert (copies[:150] == copies[150:]).all()


@pytest.mark.parametrize("noise", [0, 0.05])
def test_copies_are_found_in_a_large_table(noise):
    subjects, values = replicates(0, [1, 2, 3] * 2000, 15, noise)
    order = np.random.default_rng(0).permutation(len(values))
    copies = find_copies(values[order])
    assert len(np.unique(copies * len(values) + subjects[order])) == copies.max() + 1
    assert copies.max() + 1 < 1.01 * 6000


@pytest.mark.parametrize(("count", "width"), [(12, 3), (40, 2), (60, 300), (300, 4), (300, 8), (300, 20)])
def test_independent_rows_are_left_alone(count, width):
    for seed in range(4):
        random = np.random.default_rng(seed)
        noise = random.normal(size=(count, width))
        related = noise * 0.6 + random.normal(size=(count, 1))
        likert = (3 + related).round().clip(1, 5)
        likert[: count // 10] = random.integers(1, 6, (count // 10, 1))
        classes = noise + 8 * random.normal(size=(4, width))[np.arange(count) * 4 // count]
        tables = {
            "noise": noise,
            "skewed": np.exp(2 * related),
            "rounded": related.round(1),
            "likert": likert,
            "binary": (related > 0.5) * 1.0,
            "sparse counts": random.poisson(np.exp(related - 2)) * 1.0,
            "counts": random.poisson(3, (count, width)) * 1.0,
            "one-hot": np.column_stack([np.eye(25)[random.integers(25, size=count)], noise[:, :2]]),
            "dummies": np.column_stack([noise[:, :5] > 0, related[:, 0]]),
            "sorted": related[np.argsort(related[:, 0])],
            "sorted by size": related[np.argsort(related.sum(axis=1))],
            "classes": classes,
        }
        assert [
            kind for kind, values in tables.items() if not dependence_of(table_of(values)).independent
        ] == []


def test_the_samples_have_independent_rows():
    assert [key for key in SAMPLES if not dependence_of(load_sample(key)).independent] == []


@pytest.mark.parametrize("name", ["reference/gasoline.csv", "real/wine.data", "cases/likert_nine.csv"])
def test_real_tables_have_independent_rows(name):
    assert dependence_of(read_table(shared(name))).independent


@pytest.mark.parametrize(
    "values", [replicates(0, [3] * 20, noise=0.05)[1], series(0)], ids=["copies", "walks"]
)
def test_what_no_column_declares_has_a_notice_that_reverses_it(values):
    found = dependence_of(table_of(values))
    assert not found.independent
    recipe = found.notices[0].remedy.applied_to(DEFAULT)
    declared = dependence_of(table_of(values), recipe)
    assert declared.independent
    assert declared.notices[0].remedy.applied_to(recipe) == DEFAULT


def test_undated_walks_are_judged_on_their_changes():
    assert all(dependence_of(table_of(series(seed, 80))).on_changes for seed in SEEDS)


@pytest.mark.parametrize(
    ("memory", "slope", "wanders"),
    [(1, 0, True), (0, 0.03, True), (0.5, 0.05, True), (0, 0, False), (0.5, 0, False)],
)
def test_only_series_that_wander_or_trend_are_judged_on_changes(memory, slope, wanders):
    found = [dated(series(seed, memory=memory) + slope * np.arange(120)[:, None]) for seed in SEEDS]
    assert sum(one.on_changes == wanders and one.obstacle is None for one in found) >= 19


@pytest.mark.parametrize(("period", "memory"), [(12, 0), (7, 0.5), (12, 1), (30.4, 0)])
def test_a_shared_season_leaves_no_valid_test(period, memory):
    season = 2.5 * np.sin(2 * np.pi * np.arange(150)[:, None] / period + np.arange(6))
    for seed in range(5):
        values = series(seed, 150, memory=memory)
        assert "season" in str(dated(values + season).obstacle)
        values[:, 1:] += season[:, 1:]
        assert dated(values).obstacle is None


def test_changes_that_still_trend_leave_no_valid_test():
    assert "Even the changes" in str(dated(series(0).cumsum(axis=0)).obstacle)


def test_uneven_steps_do_not_relate_the_changes_of_trends():
    times = np.random.default_rng(0).exponential(5, 200).cumsum()
    values = series(0, 200, 2) + times[:, None]
    assert np.corrcoef(np.diff(values, axis=0).T)[0, 1] > 0.9
    assert abs(np.corrcoef(dated(values, times).changes(values).T)[0, 1]) < 0.2


def test_a_panel_changes_within_subjects_unless_its_target_does_not():
    subjects, times = np.divmod(np.arange(200), 10)
    values = np.vstack([series(unit, 10) for unit in range(20)])
    found = dated(values, times, subjects)
    assert found.on_changes
    assert found.changes(values) == pytest.approx(np.diff(values.reshape(20, 10, 6), axis=1).reshape(-1, 6))
    values[:, 0] = subjects % 2
    assert dated(values, times, subjects).times is None


def test_a_few_groups_with_the_same_dates_are_series_of_their_own():
    stocks = np.repeat(["a", "b", "c"], 40)
    table = opened(
        np.vstack([series(unit, 40) for unit in range(3)]), stock=stocks, date=np.tile(days(40), 3)
    )
    assert (pairs(dependence_of(table).clusters) == pairs(stocks)).all()


def test_rows_of_one_date_change_from_the_mean_of_the_date_before():
    found = Dependence(5, times=np.array([1, 0, 0, 2, 1]))
    assert found.later.tolist() == [0, 3, 4]
    assert found.changes(np.array([5, 1, 3, 9, np.nan])) == pytest.approx([3, 4, np.nan], nan_ok=True)


@given(st.lists(st.integers(1, 6), min_size=2, max_size=15), st.integers(0, 99))
def test_subjects_stay_whole(sizes, seed):
    random = np.random.default_rng(seed)
    subjects = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    found = Dependence(len(subjects), subjects)
    assert (pairs(subjects[found.shuffle(random)]) == pairs(subjects)).all()
    drawn = np.bincount(found.resample(random), minlength=len(subjects))
    assert all(len(set(drawn[subjects == subject])) == 1 for subject in range(len(sizes)))


@pytest.mark.parametrize("design", ["unequal subjects", "series"])
def test_shuffles_hold_their_level_and_find_a_signal(design):
    random, passed = np.random.default_rng(0), []
    for seed in range(60):
        subjects, values = replicates(seed, [2, 3, 5, 10] * 6, 2, 0.2)
        found = Dependence(120, subjects)
        if design == "series":
            found, values = Dependence(120, times=np.arange(120)), series(seed, 120, 2, 0.8)
        orders = np.array([np.arange(120), *(found.shuffle(random) for _ in range(19))])
        x, y = values.T
        passed.append([np.abs(np.corrcoef(x, one[orders])[0, 1:]).argmax() == 0 for one in (y, y + 2 * x)])
    noise, signal = np.sum(passed, axis=0)
    # A test at 5% passes more than 7 of 60 once in a hundred tries.
    assert noise <= 7
    assert signal >= 57


def test_the_command_line_names_the_subject_and_the_time(tmp_path):
    subjects, values = replicates(0, [3] * 20, 3)
    path = tmp_path / "tubes.csv"
    rows = (f"s{s},{s // 2 * 7 % 10}.5,1,{a},{b},{c}" for s, (a, b, c) in zip(subjects, values, strict=True))
    path.write_text("\n".join(["tube,cage,site,a,b,c", *rows]))

    def fields(*options):
        found = json.loads(analyze(path, "--json", *options))
        return found["subject"], found["time"], found["rows_used"]

    assert fields() == (["tube"], [], 60)
    assert fields("--subject", "cage", "--time", "4", "--exclude", "s0") == (["cage"], ["a"], 57)
    assert fields("--independent-rows") == ([], [], 60)
    for options, cause in {
        "--subject mouse": "no column",
        "--time site": "does not vary",
        "--subject cage --time cage": "different roles",
        "--subject cage --ignore cage": "different roles",
    }.items():
        with pytest.raises(InputError, match=cause):
            fields(*options.split())


@pytest.mark.parametrize("pattern", ["P{}-{letter}", "S{}{letter}", "mouse {}_rep{number}"])
@pytest.mark.parametrize("likeness", [0, 1])
def test_names_mark_replicates_only_if_their_rows_are_alike(tmp_path, pattern, likeness):
    random = np.random.default_rng(0)
    values = likeness * np.repeat(random.normal(size=(20, 12)), 3, axis=0) + random.normal(size=(60, 12))
    names = [pattern.format(row // 3, letter="abc"[row % 3], number=row % 3 + 1) for row in range(60)]
    order = random.permutation(60)
    lines = [",".join([names[row], *map(str, values[row])]) for row in order]
    (tmp_path / "runs.csv").write_text("\n".join(["name," + ",".join("abcdefghijkl"), *lines]))
    table = read_table(tmp_path / "runs.csv")
    assert np.array_equal(pairs(dependence_of(table).units), pairs(order // 3 if likeness else order))
    assert dependence_of(table, Recipe(independent_rows=True)).independent
    assert dependence_of(table, target=order // 3).independent
