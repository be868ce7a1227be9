"""The order of groups, the user's style, the axis of ordered columns and the choice of arrows."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.core.table import Levels
from engine.present.charts.camera import Camera
from engine.present.charts.cloud import Cloud
from engine.present.charts.colouring import by_levels, in_natural_order
from engine.present.charts.style import AxisStyle, GroupOrder, GroupStyle, PlotStyle, with_axes, with_style
from engine.present.charts.variables import column_axis
from engine.present.pca.biplot import distinct_first
from engine.present.pca.marks import EXTREME_POINTS, _extreme


def cloud_of(names):
    rows = np.arange(len(names))
    return Cloud(np.array([rows, rows], float), rows, ["x", "y"], by_levels("kind", Levels(rows, names)))


@pytest.mark.parametrize(
    "words",
    [
        "Low,Medium,High",
        "control,low dose,high dose",
        "낮음,보통,높음",
        "하,중,상",
        "S,M,L,XL",
        "Never,Sometimes,Always",
        "매우 불만족,불만족,보통,만족",
        "day 1,day 2,day 10",
        "0.5 mg,2 mg,10 mg",
        "Mon,Tue,Fri",
    ],
)
def test_ordered_words_keep_their_order_and_their_rows(words):
    names = sorted(words.split(","))
    levels = in_natural_order(Levels(np.array([*range(len(names)), -1]), names))
    assert ",".join(levels.names) == words
    assert [levels.names[code] for code in levels.codes[:-1]] == names and levels.codes[-1] == -1


@pytest.mark.parametrize("names", [["high", "low", "tide"], ["F", "M"], ["Adelie", "Gentoo"]])
def test_other_words_stay_as_they_are(names):
    assert in_natural_order(Levels(np.arange(len(names)), names)).names == names


def test_a_chosen_colour_belongs_to_one_group_although_many_share_the_palette():
    style = PlotStyle(groups=(GroupStyle("kind", "g12", "#123456"), GroupStyle("other", "g2", "#654321")))
    cloud = with_style(cloud_of([f"g{n}" for n in range(25)]), style)
    assert list(cloud.colouring.colours.values()) == ["#123456"]
    assert np.flatnonzero(cloud.colour_indices == cloud.colouring.hues).tolist() == [12]


words = st.sampled_from(["a", "b", "gone", "", "#00ff00", "star", "viridis"])
ends = st.none() | st.floats()


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.builds(
        PlotStyle,
        words,
        st.integers(),
        st.integers(),
        st.tuples(st.builds(GroupStyle, st.just("kind"), words, words, words)),
        st.tuples(st.builds(GroupOrder, st.just("kind"), st.tuples(words, words, words))),
        words,
        st.tuples(st.builds(AxisStyle, st.just(0), words, ends, ends)),
    )
)
def test_any_saved_style_lists_every_group_once_on_axes_that_can_be_drawn(style):
    cloud = with_style(with_axes(cloud_of(["a", "b", "c"]), style, [0, 1]), style).ready()
    assert sorted(cloud.named_classes) == [0, 1, 2]
    assert all(0 < high - low < np.inf for low, high in cloud.extent(Camera()))


def test_limits_follow_their_component_and_the_note_counts_the_points_beyond():
    cloud = with_axes(cloud_of(list("abcd")), PlotStyle(axes=(AxisStyle(4, "Size", -1, 1.5),)), [0, 4])
    assert cloud.extent(Camera())[1] == (-1, 1.5) and cloud.axis_titles == ["x", "Size"]
    assert "2 points lie beyond" in cloud.note


@pytest.mark.parametrize(
    ("names", "title"),
    [
        (range(1960, 2020, 5), "Year"),
        ([f"gdp_{year}" for year in range(1952, 2008, 5)], "Year"),
        (range(1800, 2000, 2), "Position in the spectrum"),
        ([f"X{at}" for at in range(900, 950)], "Position in the spectrum"),
        ([f"{at} nm" for at in range(1900, 1950)], "Wavelength (nm)"),
        ([f"week_{n}" for n in range(8)], "Week"),
        (["Jan", "Feb", "Mar", "Apr", "May", "Jun"], "Month"),
        ([f"2020-03-{day}" for day in range(10, 20)], "Days since 2020-03-10"),
        ([f"Q{n}" for n in range(1, 30)], None),
        ([f"X{n}" for n in range(1, 30)], None),
        ([f"G{n:05}" for n in range(3000)], None),
        (["age", "height", "weight", "pulse", "waist", "hip"], None),
    ],
)
def test_ordered_columns_have_an_axis_and_others_have_none(names, title):
    found = column_axis(list(map(str, names)))
    assert (found and found[1].title) == title


def test_labelled_arrows_differ_in_direction_although_the_strongest_are_alike():
    angles = np.radians([0, 1, 2, 3, 90, 181, 270])
    strength = np.array([1, 0.99, 0.98, 0.97, 0.5, 0.4, 0.001])
    order = distinct_first(np.array([np.cos(angles), np.sin(angles)]), strength, 4).tolist()
    assert order[:3] == [0, 4, 5] and order[-1] == 6 and sorted(order) == list(range(7))


def test_the_extreme_points_are_judged_on_each_axis_by_its_own_spread():
    points = np.random.default_rng(0).normal(size=(2, 500)) * [[100], [1]]
    points[1, 7] = 9
    assert _extreme(points)[0] == 7 and len(_extreme(points)) == EXTREME_POINTS
