"""The layers that are the same in the plane and in space: vectors, eigenvectors and their kin."""

import numpy as np

from engine.core.arrays import Vector
from engine.core.text import number, tr
from engine.teach.matrices.expressions import raised
from engine.teach.matrices.sentences import eigen_equation, probe_gap
from engine.teach.matrices.settings import VECTOR_NAMES
from engine.teach.matrices.shapes import CUBE_DIAGONALS, CUBE_EDGES, LETTER, SQUARE, STANDING_LETTER
from engine.teach.matrices.spectrum import Eigenspace, Spiral
from engine.teach.matrices.turns import CIRCLE
from engine.teach.matrices.vectors import carried_line, gap_arc, growth_of, orbit, spiral_from, spiral_through
from engine.teach.matrices.writing import SUBSCRIPTS, written_pair, written_vector
from gui.pages.matrix.brush import Brush
from gui.pages.matrix.colours import column_hue, hue
from gui.pages.matrix.moment import Moment
from gui.theme import colour, theme

NAMED_REPEATS, GAP_RADIUS = 5, 52


def _image_name(moment: Moment, name: str) -> str:
    """On the way, an arrow is not yet the image."""
    return moment.scene.operator + name if moment.time >= 1 else ""


def basis(brush: Brush, moment: Moment, step: float) -> None:
    for index, tip in enumerate(moment.matrix.T):
        name = f"e{SUBSCRIPTS[index]}"
        brush.arrow(tip, column_hue(index), 3.6, _image_name(moment, name) or name)


def cloud(brush: Brush, moment: Moment, step: float) -> None:
    points = np.array(moment.settings.figure)
    side = 5 if points.shape[1] <= 700 else 2
    brush.cloud(points, theme().faint, side)
    brush.cloud(moment.matrix @ points, colour(hue("figure"), 0.75), side)


def singular_axes(brush: Brush, moment: Moment, step: float) -> None:
    # A circle or a sphere has no axes of its own.
    if moment.scene.is_round:
        return
    axes, ink = moment.scene.axes_at(moment.time), theme().accent
    brush.pieces(-axes, axes, ink, 1.3, dashed=True)
    for index, (axis, length) in enumerate(zip(axes.T, np.linalg.norm(axes, axis=0), strict=True)):
        brush.dot(-axis, ink, 3)
        stretch = abs(moment.scene.svd[1][index]) if moment.time >= 1 else round(length, 12)
        brush.label(f"σ{SUBSCRIPTS[index]} = {number(stretch, 3)}", -axis, ink, minor=True)


def other_order(brush: Brush, moment: Moment) -> None:
    """Where the same factors in the opposite order would have put the square and the letter."""
    scene = moment.scene
    if not (scene.swapped and scene.order_matters and moment.time >= 1):
        return
    (name, matrix), ink = scene.swapped, theme().muted
    if moment.shows("figure") and not moment.settings.figure:
        brush.outline(matrix @ (LETTER if scene.size == 2 else STANDING_LETTER), ink, 1.2, dashed=True)
    if moment.shows("square"):
        starts, ends = (SQUARE, np.roll(SQUARE, 1, axis=1)) if scene.size == 2 else CUBE_EDGES
        brush.pieces(matrix @ starts, matrix @ ends, ink, 1.4, dashed=True)
        brush.label(name, matrix.sum(axis=1), ink)


def eigenspaces(brush: Brush, moment: Moment, step: float) -> None:
    spectrum = moment.scene.spectrum
    if spectrum.spiral:
        _spiral(brush, moment, spectrum.spiral)
    for space in spectrum.spaces:
        (_eigenline if space.dimension == 1 else _fan)(brush, moment, space)


def eigenvectors(brush: Brush, moment: Moment, step: float) -> None:
    """A dot marks the unit eigenvector, and the arrow is its image."""
    for space in moment.scene.spectrum.spaces:
        for vector in (space.basis if space.dimension != 2 else space.basis @ CIRCLE[:, 3:72:12]).T:
            brush.arrow(moment.matrix @ vector, hue("eigen"), 2.8 if space.dimension == 1 else 1.6)
            brush.dot(vector, hue("eigen"), 3.5 if space.dimension == 1 else 2.5)


def _name_line(brush: Brush, direction: Vector, value: float) -> None:
    text = f"λ = {number(value, 3)}"
    if len(direction) == 3:
        brush.label(text, direction * _half_length(brush, 3), hue("eigen"))
    elif (place := brush.edge_along(direction, 50)) is not None:
        brush.label_beside(text, place, hue("eigen"))


def _half_length(brush: Brush, size: int) -> float:
    """Lines cross the whole plane, but in space they end, so that their slope can be seen."""
    return brush.far if size == 2 else 0.85 * brush.reach


def _eigenline(brush: Brush, moment: Moment, space: Eigenspace) -> None:
    """The line rides with space, so that a path that takes it away is seen to bring it back."""
    home, length = space.basis[:, 0], _half_length(brush, len(space.basis))
    # The left has the matrix in its top corner, and in space a label looks best on top.
    home = home * (
        np.sign(moment.settings.camera.flatten(home) @ ([1, 1e-3] if len(home) == 2 else [1e-3, 1])) or 1
    )
    direction = carried_line(moment.matrix, home) if moment.time < 1 else home
    lit = moment.shows("probe") and moment.probe_space is space
    if lit:
        brush.line(-length * home, length * home, colour(hue("eigen"), 0.22), 11)
    elif direction is not home:
        brush.line(-length * home, length * home, colour(hue("eigen"), 0.3), dashed=True)
    brush.line(-length * direction, length * direction, colour(hue("eigen"), 0.85), 1.6, dashed=not lit)
    _name_line(brush, direction, space.value)


def _fan(brush: Brush, moment: Moment, space: Eigenspace) -> None:
    """A plane of eigenvectors, or all of space."""
    ink, size = hue("eigen"), len(space.basis)
    spokes = (
        space.basis @ CIRCLE[:, 3:36:6] if space.dimension == 2 else np.hstack([np.eye(3), CUBE_DIAGONALS])
    )
    length = _half_length(brush, size)
    if space.dimension < size:
        rim = space.basis @ CIRCLE * length
        lit = moment.shows("probe") and moment.probe_space is space
        brush.fill(rim, colour(ink, 0.2 if lit else 0.09))
        brush.curve(rim, colour(ink, 0.6), 1.2)
    brush.pieces(-length * spokes, length * spokes, colour(ink, 0.4), dashed=True)
    _name_line(brush, spokes[:, 1], space.value)


def _spiral(brush: Brush, moment: Moment, spiral: Spiral) -> None:
    ink, plane = hue("eigen"), np.linalg.svd(spiral.basis, full_matrices=False)[0]
    start = plane[:, 0] * 0.6 * brush.reach
    closed = abs(abs(spiral.value) - 1) < 1e-9
    # A second arm would crowd a tight spiral, and a second ring the globe.
    others = [-start] if abs(growth_of(spiral)) > 0.1 else [0.5 * start] if closed and len(start) == 2 else []
    # The repeats draw a spiral of their own.
    opacity = 0.25 if moment.shows("repeat") else 0.8
    for point in (start, *others):
        curve = spiral_through(spiral, point)
        if len(point) == 3:
            curve = curve[:, np.linalg.norm(curve, axis=0) <= 1.1 * brush.reach]
        brush.curve(curve, colour(ink, opacity), 1.6)
        onwards = spiral_through(spiral, point, 0.01)
        brush.arrow(onwards[:, -1], ink, 2.2, start=onwards[:, 0])
    brush.label(f"λ = {written_pair(spiral.value, 3)}", start, ink, 6)


def probe(brush: Brush, moment: Moment, step: float) -> None:
    vector, space = np.array(moment.settings.probe), moment.probe_space
    name = _image_name(moment, "x")
    if name and space:
        name = eigen_equation(moment.scene, space, 3)
    elif name and (arc := gap_arc(vector, moment.matrix @ vector)) is not None:
        # What is left to close: the angle from the line of x to its image.
        end = vector / np.linalg.norm(vector) * _half_length(brush, len(vector))
        brush.line(-end, end, colour(theme().text, 0.22))
        arc = arc * GAP_RADIUS / brush.frame.x_scale
        brush.fill(np.column_stack([0 * vector, arc]), colour(hue("image"), 0.14))
        brush.curve(arc, colour(hue("image"), 0.7), 1.2)
        brush.label(probe_gap(moment.scene, vector), arc[:, arc.shape[1] // 2], hue("image"), minor=True)
    image = [(moment.matrix @ vector, hue("image"), 3.0, name), (vector, theme().text, 2.4, "x")]
    # When they line up, the shorter goes on top.
    for arrow in sorted(image, key=lambda entry: -np.linalg.norm(entry[0])):
        brush.arrow(*arrow)


def repeats(brush: Brush, moment: Moment, step: float) -> None:
    """The dots are x, Ax, A²x and so on; the spokes keep their directions in view when they have left it."""
    scene, ink, start = moment.scene, hue("repeat"), np.array(moment.settings.probe)
    points, level = orbit(scene.matrix, start, round(moment.time * moment.settings.repeats))
    count = points.shape[1]
    if scene.spectrum.spiral and scene.size == 2 and count > 1:
        brush.curve(spiral_from(scene.spectrum.spiral, start, count - 1), colour(ink, 0.6), 1.4)
    else:
        brush.curve(points, colour(ink, 0.6), 1.4)
    base = scene.name if scene.name in moment.settings.names else f"({scene.name})"
    if count > 1:
        brush.pieces(0 * level[:, 1:], level[:, 1:], colour(ink, 0.4), 1.2)
        brush.arrow(level[:, -1], ink, 1.8)
        brush.label(
            tr("direction of {name}", name=f"{base}{raised(count - 1)}x"), level[:, -1], ink, 3, minor=True
        )
    if not moment.shows("probe"):
        brush.arrow(start, theme().text, 2.4, "x")
    places = brush.pixels(points)
    for power, point in list(enumerate(points.T))[1:]:
        brush.dot(point, ink, 4)
        apart = np.hypot(*(places[:, :power] - places[:, [power]])).min() > 12
        if apart and power <= NAMED_REPEATS and (power > 1 or not moment.shows("probe")):
            brush.label(f"{base}{raised(power)}x", point, ink, 3, minor=True)


def own_vectors(brush: Brush, moment: Moment, step: float) -> None:
    """Each image is reached by going along the columns, tip to tail."""
    for name, entries in zip(VECTOR_NAMES, moment.settings.vectors, strict=False):
        vector = np.array(entries)
        corners = np.cumsum(np.column_stack([0 * vector, moment.matrix * vector]), axis=1).T
        for index, weight in enumerate(entries):
            if weight:
                brush.line(corners[index], corners[index + 1], column_hue(index), 2, dashed=True)
                brush.dot(corners[index + 1], column_hue(index), 3)
        image = _image_name(moment, name)
        brush.arrow(vector, theme().muted, 2, name)
        brush.arrow(corners[-1], theme().accent, 3, image and f"{image} = {written_vector(corners[-1], 3)}")
