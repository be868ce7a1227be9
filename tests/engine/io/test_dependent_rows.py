"""Finding the subject and the time, where they are and not where they are not."""

import numpy as np
import pytest

from engine.core.recipe import Recipe, Role
from engine.core.table import Table, number_columns
from engine.io.cells.dates import instants, time_ranks
from engine.io.dependent_rows import (
    autocorrelations,
    coarsest_first,
    intraclass_correlation,
    with_subject_and_time,
)
from engine.io.editing import with_cells
from engine.io.reader import read_table
from engine.io.samples import SAMPLES, load_sample
from tests.designs import days, opened, replicates, series
from tests.support import shared

SEEDS = range(8)


def found(table):
    return {c.name: c.guess.role.value for c in table.with_role(Recipe(), Role.SUBJECT, Role.TIME)}


def names(codes):
    return [f"s{code}" for code in codes]


def shuffled(count):
    return np.random.default_rng(1).permutation(count)


def test_the_intraclass_correlation_is_that_of_shrout_and_fleiss():
    ratings = np.array([[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]])
    icc, deviate = intraclass_correlation(ratings.reshape(-1, 1) * 1.0, np.repeat(np.arange(6), 4))
    # F(5, 18) = 1.79, whose p of 0.165 is a deviate of 0.975.
    assert (icc, deviate) == pytest.approx((0.166, 0.975), abs=0.01)


def test_the_error_of_the_autocorrelation_is_its_spread_on_noise():
    noise = series(0, 40, 4000, memory=0)
    for units in (np.zeros(40, int), np.repeat(np.arange(8), 5)):
        values, error = autocorrelations(noise, units)
        assert abs(values.mean()) < 0.01
        assert values.std() == pytest.approx(error, rel=0.06)


@pytest.mark.parametrize(
    "sizes", [[2] * 30, [3] * 20, [10] * 12, [50] * 10, [1, 2, 3, 9, 14] * 4, [1] * 60 + [2] * 15]
)
@pytest.mark.parametrize("spelling", [names, lambda codes: codes + 1], ids=["text", "numbers"])
def test_subjects_are_found_whatever_their_name_and_order(sizes, spelling):
    for seed in range(3):
        subjects, values = replicates(seed, sizes)
        values = np.exp(2 * values)
        values[np.random.default_rng(seed).random(values.shape) < 0.1] = np.nan
        table = opened(values, shuffled(len(values)), tube=spelling(subjects))
        assert found(table) == {"tube": "subject"}


def test_levels_whose_rows_are_not_alike_are_no_subjects():
    for seed in range(20):
        values = series(seed, 90, 8, memory=0) + 2 * series(seed + 99, 90, 1, memory=0)
        assert not found(opened(values, patient=names(np.arange(90) // 3)))


def test_a_few_big_classes_stay_groups():
    for sizes in ([50] * 3, [10] * 6, [120] * 10):
        classes, values = replicates(0, sizes)
        assert opened(values, kind=names(classes)).columns[0].guess.role is Role.GROUP


def test_a_measurement_in_whole_numbers_stays_a_variable():
    for seed in SEEDS:
        level = np.repeat(np.arange(1, 21), 4)
        values = np.sin(level[:, None] / 6 + np.arange(5)) + 0.1 * series(seed, 80, 5, memory=0)
        assert not found(opened(values, setting=level))
        counts = np.random.default_rng(seed).poisson(6, (40, 8)).repeat(2, axis=0)
        assert not found(opened(counts))


def test_patients_are_found_above_their_samples():
    patients, values = replicates(0, [6] * 15)
    samples, within = replicates(1, [2] * 45, noise=0.1)
    table = opened(values + within, who=names(patients), tube=names(samples))
    assert found(table) == {"who": "subject", "tube": "subject"}


@pytest.mark.parametrize(
    ("spelling", "step"),
    [
        ("%Y-%m-%d", "D"),
        ("%d/%m/%Y", "D"),
        ("%m/%d/%Y", "D"),
        ("%d/%m/%y", "D"),
        ("%m/%d/%y", "W"),
        ("%d.%m.%Y %H:%M", "7h"),
        ("%m/%d/%Y %I:%M %p", "7h"),
        ("%Y-%m-%dT%H:%M:%SZ", "min"),
        ("%d-%b-%y", "D"),
        ("%B %d, %Y", "D"),
        ("%d/%m/%Y", "MS"),
        ("%b-%y", "MS"),
        ("%b %Y", "MS"),
        ("%m/%Y", "MS"),
        ("%Y-%m", "MS"),
        ("%YM%m", "MS"),
        ("%G-W%V", "W"),
        ("%Y년 %m월", "MS"),
        ("%Y%m%d", "D"),
        ("%H:%M:%S", "5min"),
    ],
)
def test_dates_are_put_in_order_however_they_are_spelled(spelling, step):
    order = shuffled(90)
    table = opened(series(0, 90), order, when=days(90, spelling, step))
    assert found(table) == {"when": "time"}
    assert time_ranks(instants(table.columns[0], np.arange(90))[:, None]).tolist() == order.tolist()


def test_a_time_in_several_columns_is_one_time():
    stamps = {"Time": "%H.%M.%S", "Date": "%d/%m/%Y"}, {"day": "%d", "month": "%m", "year": "%Y"}
    stamps += {"Year": "%Y", "Month": "%b"}, {"Month": "%B", "Year": "%Y"}
    for parts, step in zip(stamps, ("3h", "D", "MS", "MS"), strict=True):
        table = opened(series(0), shuffled(120), **{name: days(120, f, step) for name, f in parts.items()})
        assert found(table) == dict.fromkeys(parts, "time")
        clock = [instants(column, np.arange(120)) for column in coarsest_first(table.columns[: len(parts)])]
        assert time_ranks(np.column_stack(clock)).tolist() == shuffled(120).tolist()


@pytest.mark.parametrize("memory", [0, 0.5, 0.9, 1])
def test_a_date_is_the_time_only_if_the_variables_are_autocorrelated(memory):
    for seed in SEEDS:
        table = opened(series(seed, 60, memory=memory), date=days(60)[::-1])
        assert table.columns[0].guess.role is (Role.TIME if memory else Role.LABEL)


def test_years_and_indices_are_times_but_durations_are_not():
    assert found(opened(series(0, 25), Year=np.arange(1990, 2015))) == {"Year": "time"}
    assert found(opened(series(0), **{"Time (s)": np.arange(120) / 4})) == {"Time (s)": "time"}
    durations = np.sort(np.random.default_rng(0).exponential(size=120))
    assert not found(opened(series(0), time=durations))


def test_a_panel_has_both_and_a_few_series_stay_groups():
    for units, length in ((20, 12), (40, 5), (3, 40)):
        values = np.vstack([series(unit, length) + 3 * series(unit + 99, 1) for unit in range(units)])
        country, year = np.divmod(np.arange(units * length), length)
        table = opened(values, shuffled(len(values)), country=names(country), year=1970 + year)
        assert found(table) == {"year": "time"} | ({"country": "subject"} if units > 3 else {})


def test_a_large_table_is_judged_on_whole_subjects():
    subjects, values = replicates(0, [2] * 20_000, 3)
    store = np.vstack([subjects, values.T])[:, shuffled(40_000)].copy()
    table = Table("large", tuple(number_columns(range(1, 5), list("sabc"), store)), np.arange(40_000))
    assert found(with_subject_and_time(table)) == {"s": "subject"}


def test_edits_give_and_take_the_role():
    subjects, values = replicates(0, [3] * 20)
    table = opened(values, tube=names(subjects))
    mixed = with_cells(table, np.arange(60), {1: names(subjects[shuffled(60)])})
    assert mixed.columns[0].guess.role is Role.GROUP
    assert found(with_cells(mixed, np.arange(60), {1: names(subjects)})) == {"tube": "subject"}


def test_the_samples_have_neither():
    assert [key for key in SAMPLES if found(load_sample(key))] == []


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("real/AirQualityUCI.csv", {"Date": "time", "Time": "time"}),
        ("real/world-data-2023.csv", {}),
        ("real/penguins.csv", {}),
        ("cases/noise_in_triplicate.csv", {"subject": "subject"}),
        ("cases/unrelated_series.csv", {"date": "time"}),
    ],
)
def test_real_files(name, expected):
    assert found(read_table(shared(name))) == expected
