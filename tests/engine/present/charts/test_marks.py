import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.present.charts.colouring import Colouring
from engine.present.charts.lines import Series
from engine.present.charts.outlines import outline_of, outlines
from engine.present.charts.variables import spectrum_chart
from engine.present.pca.marks import shapes_for
from tests.support import correlated, table_of


@pytest.mark.parametrize(("kind", "radius"), [("data", 2.448), ("prediction", 2.807), ("mean", 0.613)])
def test_each_ellipse_has_its_radius_in_standard_deviations(kind, radius):
    points = (correlated(20, 2) * [1, 1e4] + 50).T
    away = outline_of(0, points, kind, 0.95).corners.T - points.mean(axis=1)
    assert_allclose(np.sqrt((away @ np.linalg.inv(np.cov(points)) * away).sum(axis=1)), radius, atol=5e-4)


def test_small_and_straight_groups_get_hulls_and_the_legend_says_so():
    line = np.arange(6.0)
    points = np.hstack([correlated(20, 2).T, [[0, 1, 0], [0, 0, 1]], [line, 0.3 * line], [[7], [7]]])
    colouring = Colouring("kind", np.repeat(range(4), [20, 3, 6, 1]), list("abcd"))
    found, legend = outlines(points, colouring, "prediction", 0.9)
    assert [(outline.is_hull, outline.corners.shape[1]) for outline in found[1:]] == [
        (True, 3),
        (True, 2),
        (True, 2),
    ]
    assert not found[0].is_hull
    assert legend == "Prediction ellipse, 90% · hulls for 3 small or straight groups"


def test_a_measurement_gives_shapes_by_quartile():
    shapes = shapes_for(table_of(np.arange(1, 10)[:, None]).columns[0], np.arange(9))
    assert shapes.names == ["≤ 3", "≤ 5", "≤ 7", "> 7"]
    assert shapes.classes.tolist() == [0, 0, 0, 1, 1, 2, 2, 3, 3]


@pytest.mark.parametrize("form", ["{}", "{}.0", "{},0", "{} nm", "NIR.{} nm"])
def test_names_that_are_numbers_make_a_spectrum(form):
    chart = spectrum_chart([form.format(at) for at in range(900, 920, 2)], np.ones((10, 1)), ["PC1"])
    assert chart.series[0].x.tolist() == list(range(900, 920, 2))


def test_numbered_names_do_not():
    assert spectrum_chart([f"x{at}" for at in range(20)], np.ones((20, 1)), ["PC1"]) is None


def test_a_long_curve_keeps_its_narrowest_peak():
    values = np.zeros((20_000, 1))
    values[12_345] = 1
    trace = Series(np.arange(20_000.0), values[:, 0]).decimated
    assert trace.shape[1] <= 800 and [12_345, 1] in trace.T.tolist()
