"""Sentences, presets, single vectors, and settings from elsewhere."""

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from engine.present.charts.camera import Camera
from engine.teach.matrices import descriptions
from engine.teach.matrices.cells import values_of
from engine.teach.matrices.descriptions import summary
from engine.teach.matrices.geometry import clip_polygon, clip_segments
from engine.teach.matrices.settings import MatrixSettings, NamedMatrix, preset_cells
from engine.teach.matrices.vectors import eigenspace_of, orbit, rotated_probe, spiral_from
from tests.engine.teach.matrices.matrices import generators, matrices, rotations, scene


@pytest.mark.parametrize(
    ("key", "size", "sentence"),
    [
        ("identity", 2, "Leaves every point where it is."),
        ("rotation", 2, "Rotates the plane 60° anticlockwise."),
        ("rotation", 3, "Rotates space by 60° about the axis (0, 0, 1)."),
        ("axis", 2, "Rotates space by 60° about the axis (1, 2, 2)."),
        ("scale", 2, "Scales by 2 and 0.5 along orthogonal eigenvectors."),
        ("shear", 2, "Shears along the line through (1, 0), its only eigenspace."),
        ("shear", 3, "Shears space along the plane normal to (0, 0, 1)."),
        ("reflection", 2, "Reflects the plane in the line through (1, 1)."),
        ("reflection", 3, "Reflects space in the plane normal to (0, 0, 1)."),
        ("projection", 2, "Projects every point onto the line through (2, 1)."),
        ("projection", 3, "Projects every point onto the plane normal to (1, 1, 1)."),
        ("symmetric", 3, "Scales by 2, 1.5 and 0.5 along orthogonal eigenvectors."),
        ("singular", 2, "Maps every point onto the line through (1, 2) (rank 1)."),
        ("singular", 3, "Maps space onto the plane normal to (1, −1, −1) (rank 2)."),
        ("defective", 2, "Shears along the line through (1, −1), its only eigenspace. Then scales by 2."),
        ("spiral", 2, "Rotates the plane 45° clockwise. Then scales by 1.414."),
    ],
)
def test_each_preset_is_what_its_name_says(key, size, sentence):
    shown = scene(values_of(preset_cells(key, size, 60, (1, 2, 2))))
    assert summary(shown.matrix, shown.spectrum) == sentence


@given(generators, st.integers(1, 180))
def test_a_rotation_about_any_axis_agrees_with_scipy_and_has_that_axis_as_the_globes_pole(random, angle):
    axis = random.normal(size=3)
    matrix, axis = values_of(preset_cells("axis", 3, angle, tuple(axis))), axis / np.linalg.norm(axis)
    assert_allclose(matrix, Rotation.from_rotvec(angle * axis, degrees=True).as_matrix(), atol=1e-13)
    assert abs(scene(matrix).pole @ axis) == pytest.approx(1)


@given(matrices | rotations)
def test_every_matrix_has_a_sentence_and_a_line_for_each_eigenspace(matrix):
    spectrum = scene(matrix).spectrum
    sentence = summary(matrix, spectrum)
    assert sentence.endswith(".") and "nan" not in sentence
    assert len(descriptions.describe_eigenvectors(spectrum)) == len(spectrum.spaces) + bool(
        spectrum.complex_pair
    )


def test_a_product_with_a_vector_is_written_as_a_combination_of_the_columns():
    written = descriptions.worked_product(scene([[2, 1], [1, -3]]), "v", np.array([3.0, 4]))
    assert " ".join(written.split()) == "Av = 3 · (2, 1) + 4 · (1, −3) = (10, −9)"


def test_the_probe_knows_an_eigenvector_from_a_near_miss_and_from_zero():
    shown = scene([[4, 2], [2, 4]])
    assert descriptions.probe_report(shown, np.array([3.0, -3])) == "x is an eigenvector: Ax = 2x."
    assert "off the line" in descriptions.probe_report(shown, np.array([3.0, -3.001]))
    assert "is not an eigenvector" in descriptions.probe_report(shown, np.zeros(2))


def test_turning_the_probe_by_keys_stops_on_every_eigenline():
    spectrum, probe, met = scene([[2, 1], [1, -3]]).spectrum, np.array([1.0, 0]), []
    for _ in range(62):
        probe = rotated_probe(spectrum, probe, Camera(), 1)
        met += [space.value] if (space := eigenspace_of(spectrum, probe)) else []
    assert met == [space.value for space in spectrum.spaces]


def test_repeating_converges_on_the_dominant_direction_without_overflowing():
    points, level = orbit(np.array([[4.0, 2], [2, 4]]), np.array([1.0, 0]), 40)
    assert_allclose(points[:, 2], [20, 16])
    assert_allclose(level[:, -1], [0.5**0.5, 0.5**0.5])
    assert np.isfinite(orbit(1e30 * np.eye(2), np.ones(2), 40)).all()


def test_the_spiral_passes_through_the_repeats():
    matrix, start = np.array([[1.0, 2], [-1, 0.5]]), np.array([1.0, 0.3])
    curve = spiral_from(scene(matrix).spectrum.complex_pair, start, 3)
    assert_allclose(curve[:, [0, -1]].T, [start, np.linalg.matrix_power(matrix, 3) @ start])


@pytest.mark.parametrize(
    ("matrix", "start", "words"),
    [
        ([[4, 2], [2, 4]], (1, 0), "dominant eigenvector, with λ = 6"),
        ([[4, 2], [2, 4]], (1, -1), "stay on its line"),
        ([[1, 1], [-1, 1]], (1, 0), "spiral outwards"),
        ([[0, 1], [-1, 0]], (1, 0), "circle the origin"),
        ([[0, 1], [1, 0]], (1, 0), "does not converge"),
        ([[0, 1], [0, 0]], (1, 1), "reach zero"),
        ([[0.5, -0.5, 0], [0.5, 0.5, 0], [0, 0, 2]], (1, 0, 0), "spiral inwards"),
        ([[3, 0, 0], [0, 2, 0], [0, 0, 1]], (0, 1, 1), "the eigenvalue 2"),
    ],
)
def test_the_fate_of_a_vector(matrix, start, words):
    assert words in descriptions.describe_iterates(scene(matrix), np.array(start, float))


def test_what_reaches_far_outside_the_view_is_cut_at_its_edge():
    low, high = np.zeros(2), np.array([100.0, 50])
    starts, ends = np.array([[10.0, -5], [10, -5]]), np.array([[1e20, -9], [10, 80]])
    assert_allclose(clip_segments(starts, ends, low, high), [[10, 10, 100, 10]])
    x, y = clip_polygon(np.array([[20, 1e9, 1e9, 20], [10, 10, 1e9, 1e9]]), low, high)
    assert (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2 == pytest.approx(80 * 40)


def test_settings_survive_a_file_and_nonsense_in_them_is_mended():
    usual = MatrixSettings()
    assert msgspec.json.decode(msgspec.json.encode(usual), type=MatrixSettings) == usual == usual.validated()
    bad = (NamedMatrix("sin"), NamedMatrix("C", (("9^9^9",),)), NamedMatrix("D"))
    validated = MatrixSettings(
        bad, "Z", probe=(np.nan,), repeats=10**9, speed=-1, figure=((1.0,), ())
    ).validated()
    assert (validated.names, validated.editing, validated.probe, validated.figure) == (["D"], "D", (0, 0), ())
    assert (validated.repeats, validated.speed) == (40, 1)
