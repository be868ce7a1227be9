from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from engine.present.charts.camera import Camera
from engine.present.charts.cloud import Cloud
from engine.present.charts.colouring import plain
from engine.present.charts.density import count_by_colour, shade
from engine.present.charts.frame import Frame
from engine.present.charts.labels import Box, Label, place_labels
from engine.present.charts.picking import in_lasso, nearest

FRAME = Frame(-2, 2, -1, 1, 400, 200)
POINTS = np.random.default_rng(0).normal(size=(2, 5000))


@given(st.integers(0, 10_000), st.integers(3, 40))
def test_a_lasso_holds_the_points_that_it_winds_round(seed, corners):
    outline = np.random.default_rng(seed).normal(size=(2, corners))
    towards = (outline[0] + 1j * outline[1])[:, None] - (POINTS[0] + 1j * POINTS[1])
    turns = np.angle(np.roll(towards, -1, axis=0) / towards).sum(axis=0) / (2 * np.pi)
    assert (in_lasso(POINTS, outline) == (np.abs(turns) > 0.5)).all()


def test_the_nearest_point_is_measured_in_pixels():
    distances = np.hypot(*(np.array(FRAME.to_pixels(*POINTS)) - [[130], [70]]))
    assert nearest(POINTS, FRAME, (130, 70), 9) == distances.argmin()
    assert nearest(POINTS, FRAME, (130, 70), 0.9 * distances.min()) is None


def test_binning_counts_every_point_in_view_once():
    counts = count_by_colour(POINTS, FRAME, 2, None, np.zeros(5000, np.uint8), 1)[0]
    assert (counts == np.histogram2d(-POINTS[1], POINTS[0], (100, 200), [(-1, 1), (-2, 2)])[0]).all()


def test_a_small_group_shows_inside_a_large_one_and_a_lone_point_shows_at_all():
    counts = np.array([[[1000, 1, 0]], [[20, 0, 0]]], np.int32)
    crowded, lone, empty = shade(counts, np.array([[0, 0, 255], [255, 0, 0]]), np.array([1e-6, 1e-3]))[0]
    assert crowded[0] > 200
    assert lone[3] > 100
    assert empty[3] == 0


@given(st.floats(-180, 180), st.floats(-90, 90))
def test_the_camera_only_turns(azimuth, elevation):
    axes = Camera(azimuth, elevation).axes
    assert_allclose(axes @ axes.T, np.eye(3), atol=1e-12)
    assert np.linalg.det(axes) > 0


def test_crowded_labels_never_overlap_or_leave_the_plot():
    places = place_labels([Label(390, 100, 1, 0, 60, 14)] * 12, Box(0, 0, 400, 200))
    placed = [place for place in places if place]
    assert len(placed) >= 3
    assert not any(a.meets(b) for a, b in combinations(placed, 2))
    assert all(place.left + place.width <= 400 for place in placed)


@pytest.mark.parametrize(("offset", "unit", "zoom"), [(0, 1, 1), (1e9, 1, 1), (0, 1e-60, 1), (0, 1, 1e100)])
def test_the_density_is_the_same_however_large_or_far_off_the_values(offset, unit, zoom):
    def counted(points, frame):
        return count_by_colour(points, frame, 2, None, np.zeros(5000, np.uint8), 1)

    cloud = Cloud(POINTS * unit + offset, np.arange(5000), ["x", "y"], plain(5000))
    frame = Frame(*(offset + unit * zoom * np.array([-3, 3.1, -2, 2.1])).tolist(), 400, 300)
    exact = counted(cloud.points, frame)
    assert exact.sum() > 1000 and np.abs(counted(cloud.to_count(frame), frame) - exact).sum() <= 4


def test_arrows_that_end_together_at_an_edge_all_keep_their_labels():
    assert all(place_labels([Label(230, 70, 1, 0, 70, 16)] * 6, Box(0, 0, 250, 140)))
