"""The time axis, the reference period, and the alarms."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from engine.core.notices import InputError
from engine.core.recipe import Period, Recipe, Role
from engine.io.project.file import Project, open_project, save_project
from engine.present.charts.density import count_by_colour
from engine.present.charts.frame import Frame
from engine.present.charts.ticks import ticks
from engine.present.pca.control_chart import ALARM, alarm_table, control_chart
from engine.present.pca.marks import Marks
from engine.stats.pca.analysis import analyse
from engine.stats.pca.monitoring import find_alarms, monitor, next_in_series
from engine.stats.pca.new_rows import appended, place
from engine.stats.prepare.time_axis import AxisUnits, time_axis
from tests.designs import sensors
from tests.support import read_text


def table_of(frame):
    return read_text(frame.to_csv(index=False))


def seconds(date):
    return pd.Timestamp(date).timestamp()


def monitored(table, start, end, level=0.95, **choices):
    recipe = Recipe(**choices)
    recipe = recipe.changed(reference=time_axis(table, recipe).period(start, end))
    return monitor(analyse(table, recipe), recipe, None, level)


def test_monitored_rows_have_the_textbook_statistics_and_the_limit_for_new_rows():
    frame = sensors()
    found = monitored(table_of(frame), "2004-03", "2004-04", components=2)
    x, n = frame.iloc[:, 2:].to_numpy(), 366
    z = (x - x[:n].mean(axis=0)) / x[:n].std(axis=0, ddof=1)
    values, vectors = np.linalg.eigh(np.cov(z[:n].T))
    assert found.statistics["T2"] == pytest.approx(((z @ vectors[:, -2:]) ** 2 / values[-2:]).sum(axis=1))
    assert found.statistics["Q"] == pytest.approx(((z @ vectors[:, :-2]) ** 2).sum(axis=1))
    limit = 2 * (n**2 - 1) / (n * (n - 2)) * stats.f.ppf(0.95, 2, n - 2)
    assert found.stretches[1].distances.t2_limit.value == pytest.approx(limit)


def test_noise_raises_as_many_alarms_as_chance_and_none_is_lost_from_a_dense_chart():
    random = np.random.default_rng(1)
    values = random.normal(size=(12_000, 2)) @ random.normal(size=(2, 6)) + 0.3 * random.normal(
        size=(12_000, 6)
    )
    found = monitored(table_of(pd.DataFrame(values, columns=list("abcdef"))), "1", "4000", 0.99, components=2)
    alarms = find_alarms(found)
    assert alarms.expected == pytest.approx(8000 * 0.0199)
    assert len(alarms.rows) == pytest.approx(alarms.expected, rel=0.3)
    chart = control_chart(found, Marks())
    cloud, frame = chart.clouds[2], Frame(0, 12_001, *chart.heights(2, 0, 12_001), 900, 80)
    counts = count_by_colour(
        cloud.to_count(frame), frame, 2, None, cloud.colour_indices, cloud.colouring.hues + 1
    )
    assert cloud.points[1, cloud.prominent].max() == found.statistics["Q"][4000:].max()
    assert counts[ALARM].sum() == found.beyond["Q"][4000:].sum() > 0


def test_episodes_keep_to_a_subject_and_end_at_a_long_pause():
    frame = sensors()
    other = sensors(1).assign(flow=sensors(1)["flow"] - 4 * frame.index.isin(range(420, 432)))
    panel = pd.concat([frame.assign(unit="A"), other.assign(unit="B").drop(range(423, 429))])
    table = table_of(panel.sample(frac=1, random_state=0))
    roles = {1: Role.TIME, 2: Role.TIME}
    found = monitored(table, "", "2004-04", 0.9999, components=2, roles=roles)
    listed = alarm_table(find_alarms(found, found.axis.period("2004-05-10", "2004-05-11")))
    lines = [[listed.cell(row, at)[0] for at in (0, 2, 3, 7, 8)] for row in range(len(listed))]
    assert lines == [
        ["2004-05-10 00:00", "A", "12", "flow", "high"],
        ["2004-05-10 00:00", "B", "3", "flow", "low"],
        ["2004-05-11 12:00", "B", "3", "flow", "low"],
    ]
    following = next_in_series(table, found.recipe, np.arange(len(table)))
    starts, units = np.flatnonzero(following >= 0), table.columns[-1].levels.codes
    assert len(starts) == len(table) - 2 and (units[starts] == units[following[starts]]).all()
    assert (found.times[following[starts]] > found.times[starts]).all()


def test_new_files_get_the_alarms_that_their_rows_would_get_in_the_table():
    frame, recipe = sensors(), Recipe(components=2)
    whole = monitored(table_of(frame), "2004-03", "2004-04", components=2)
    # The first holds one day, 01/05/2004, which alone could be the fifth of January.
    new = table_of(frame[366:372])
    result = analyse(table_of(frame[:366]), recipe)
    assert monitor(result, recipe, place(result, recipe, new), 0.95).times[-1] == seconds("2004-05-01 20:00")
    new = appended(new, table_of(frame[372:].iloc[:, ::-1]))
    continued = monitor(result, recipe, place(result, recipe, new), 0.95)
    assert np.array_equal(continued.times, whole.times)
    assert np.array_equal(find_alarms(continued).rows, find_alarms(whole).rows)


@pytest.mark.parametrize(
    ("clock", "expected"),
    [
        ({"year": [2020, 2021], "month": [12, 2], "day": [31, 3], "hour": [0, 7]}, "2021-02-03 07:00"),
        ({"year": [2020, 2021], "month": ["Dec", "Mar"]}, "2021-03-01"),
        ({"date": ["1950-01-30", "1950-01-31"], "at": ["12:05 AM", "1:30 PM"]}, "1950-01-31 13:30"),
        ({"at": ["09:15", "13:30"]}, "13:30"),
        ({"t": [1_600_000_000, 1_600_000_001]}, "2020-09-13 12:26:41"),
        ({"t": [0.5, 1.5]}, "1.5"),
        ({"visit": ["week 2", "week 10"]}, "week 10"),
    ],
)
def test_the_columns_of_a_time_make_one_axis(clock, expected):
    table = table_of(pd.DataFrame(clock | {"x": [1.5, 2.5], "y": [4.5, 3.5]}))
    axis = time_axis(table, Recipe(roles=dict.fromkeys(range(1, len(clock) + 1), Role.TIME)))
    assert axis.units.text(axis.values[1]) == expected
    assert axis.period(expected, "").mask(axis.values).tolist() == [False, True]


@pytest.mark.parametrize("end", ["2004", "2004-04", "30/04/2004", "2004-04-30 00:00", "2004-04-30 12:30:05"])
def test_a_period_reads_back_as_it_is_written(end):
    axis = time_axis(table_of(sensors()), Recipe())
    period = axis.period("2004-03", end)
    assert axis.period(*axis.ends(period)) == period and period.end >= seconds("2004-04-30")


def test_a_period_that_cannot_be_used_is_refused_with_a_way_out():
    table = table_of(sensors())
    with pytest.raises(InputError, match="ends before"):
        monitored(table, "2004-05", "2004-03")
    with pytest.raises(InputError, match="fewer than two rows") as caught:
        monitored(table, "1999", "2000")
    assert caught.value.remedy.recipe == {"reference": None}
    with pytest.raises(InputError, match="gone"):
        analyse(table, Recipe(reference=Period((99,), 0, 1)))


def test_the_reference_period_is_saved(tmp_path):
    found = monitored(table := table_of(sensors()), "", "2004-04")
    save_project(Project(table, found.recipe), tmp_path / "p.eigenlab")
    project = open_project(tmp_path / "p.eigenlab")
    assert len(analyse(project.table, project.recipe).rows) == 366


@pytest.mark.parametrize(
    ("start", "end", "labels"),
    [
        ("1958-03-01", "2021-01-01", ["1960", "1970"]),
        ("2004-02-10", "2005-04-01", ["2004-03", "2004-05"]),
        ("2004-05-01", "2004-05-31", ["2004-05-03", "2004-05-10"]),
        ("2004-05-01 17:00", "2004-05-02 20:00", ["2004-05-01 18:00", "2004-05-02 00:00", "06:00"]),
        ("2004-05-01 10:00:01", "2004-05-01 10:00:20", ["2004-05-01 10:00:05", "10:00:10"]),
    ],
)
def test_ticks_fall_on_round_times(start, end, labels):
    found = ticks(AxisUnits(dates=True), seconds(start), seconds(end), 600, False)
    assert [text for _, text in found[: len(labels)]] == labels and found[0][0] == seconds(labels[0])
