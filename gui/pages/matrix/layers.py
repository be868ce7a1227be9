"""The layers of the picture, for the window or for a GIF."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from engine.core.arrays import Vector
from engine.core.text import number, tr
from engine.present.charts.frame import Frame
from engine.teach.matrices.descriptions import eigen_equation, probe_angle
from engine.teach.matrices.exact import NEGLIGIBLE
from engine.teach.matrices.expressions import superscript
from engine.teach.matrices.formatting import SUBSCRIPTS, format_pair, format_vector
from engine.teach.matrices.geometry import (
    CUBE_DIAGONALS,
    CUBE_EDGES,
    CUBE_FACES,
    FOOT,
    LETTER,
    MERIDIAN,
    SPHERE,
    SQUARE,
    STANDING_LETTER,
    grid,
    line_spacing,
    mapped_grid_step,
    multiples,
    pole_rotation,
)
from engine.teach.matrices.rotations import CIRCLE
from engine.teach.matrices.settings import VECTOR_NAMES
from engine.teach.matrices.spectrum import ComplexPair, Eigenspace
from engine.teach.matrices.vectors import (
    angle_arc,
    growth_rate,
    line_image,
    orbit,
    spiral_from,
    spiral_through,
)
from gui.pages.matrix.captions import draw_captions
from gui.pages.matrix.painter import MapPainter, column_hue, grid_colour, hue
from gui.pages.matrix.store import Handle, MapState
from gui.plots.paint import CENTRE, RIGHT, draw_text
from gui.theme import SMALL_SIZE, font, theme, translucent

HANDLE_RADIUS = 9
# Lines on each side of an axis, and the spacing in pixels below which they fade.
GRID_LINES, FADE_SPACING = 24, 36
# How many iterates are labelled, and the radius in pixels of the angle between x and its image.
NAMED_REPEATS, ARC_RADIUS = 5, 52


def paint_map(
    painter: QPainter, frame: Frame, state: MapState, handles: bool = False, hot: Handle | None = None
) -> None:
    """Draw the visible layers, from back to front. `hot` is the handle under the pointer."""
    paint, flat = MapPainter(painter, frame, state.settings.camera), state.scene.size == 2
    for layer, draw in (
        ("still", _original_grid_2d if flat else _original_grid_3d),
        ("grid", _transformed_grid_2d if flat else _transformed_grid_3d),
        ("eigen", _eigenspaces),
        ("figure", _cloud if state.settings.figure else _letter),
        ("square", _unit_square if flat else _unit_cube),
        ("circle", _unit_circle if flat else _unit_sphere),
        ("circle", _singular_axes),
        ("repeat", _iterates),
        ("eigen", _eigenvectors),
        ("vectors", _user_vectors),
        ("basis", _basis),
        ("probe", _probe),
    ):
        if state.shows(layer):
            draw(paint, state)
    _reversed_product(paint, state)
    paint.dot(np.zeros(state.scene.size), theme().text, 3)
    for handle, point in state.handles.items() if handles else ():
        color = column_hue(handle.place) if handle.kind == "basis" else theme().text
        wash = translucent(color, 0.3 if handle == hot else 0.08)
        paint.dot(point, wash, HANDLE_RADIUS + 2 * (handle == hot), translucent(color, 0.55))
        paint.keep_clear(point, HANDLE_RADIUS - 3)
    paint.taken += draw_captions(painter, frame, state)
    paint.write_labels()


def _original_grid_2d(paint: MapPainter, state: MapState) -> None:
    frame, step, tokens = paint.frame, paint.step, theme()
    xs, ys = multiples(frame.left, frame.right, step), multiples(frame.bottom, frame.top, step)
    starts = np.hstack([[xs, 0 * xs + frame.bottom], [0 * ys + frame.left, ys]])
    ends = np.hstack([[xs, 0 * xs + frame.top], [0 * ys + frame.right, ys]])
    axes = np.concatenate([xs, ys]) == 0
    paint.segments(starts[:, ~axes], ends[:, ~axes], translucent(tokens.border, 0.7))
    paint.segments(starts[:, axes], ends[:, axes], translucent(tokens.muted, 0.7))
    paint.painter.setFont(font(SMALL_SIZE - 1))
    across, down = np.clip(paint.pixels(np.zeros(2)), [44, 0], [frame.width, frame.height - 20])
    numbered = step * (2 if step * frame.x_scale < 34 else 1)
    xs, ys = multiples(frame.left, frame.right, numbered), multiples(frame.bottom, frame.top, numbered)
    for x in xs[xs != 0]:
        area = QRectF(frame.to_pixels(x, 0.0)[0] - 40, down + 3, 80, 14)
        draw_text(paint.painter, area, _tick(x), tokens.muted, CENTRE)
    for y in ys[ys != 0]:
        area = QRectF(across - 85, frame.to_pixels(0.0, y)[1] - 7, 80, 14)
        draw_text(paint.painter, area, _tick(y), tokens.muted, RIGHT)


def _tick(value: float) -> str:
    return f"{value:.5g}".replace("e+0", "e").replace("e+", "e").replace("e-0", "e-").replace("-", "−")


def _transformed_grid_2d(paint: MapPainter, state: MapState) -> None:
    """The grid is finite, so that a collapse does not fill the view with lines."""
    scaled = state.matrix * mapped_grid_step(state.scene, paint.step)
    starts, ends = grid(GRID_LINES, 2)
    # Crowded lines fade, or they would drown whatever lies on them.
    strength = min(max(line_spacing(scaled) * paint.frame.x_scale / FADE_SPACING, 0.3), 1)
    paint.segments(scaled @ starts, scaled @ ends, grid_colour(strength))
    paint.segments(-GRID_LINES * scaled, GRID_LINES * scaled, translucent(hue("figure"), 0.75), 1.6)


def _unit_square(paint: MapPainter, state: MapState) -> None:
    color, corners = hue("flipped" if state.determinant < 0 else "area"), state.matrix @ SQUARE
    paint.outline(SQUARE, translucent(hue("area"), 0.7), 1, dashed=True)
    paint.fill(corners, translucent(color, 0.3))
    paint.outline(corners, color, 1.6)
    # Not at the far corner, where an eigenline often passes.
    paint.label(tr("area {area}", area=state.determinant_text), state.matrix @ [0.6, 1], theme().text)


def _unit_circle(paint: MapPainter, state: MapState) -> None:
    paint.curve(CIRCLE, theme().faint, 1.2)
    paint.curve(state.matrix @ CIRCLE, theme().accent, 2)


def _floor_lines(paint: MapPainter) -> int:
    """The floor ends inside the view, so that it is seen as a floor."""
    return max(2, int(0.9 * paint.radius / paint.step))


def _original_grid_3d(paint: MapPainter, state: MapState) -> None:
    lines, step = _floor_lines(paint), paint.step
    starts, ends = grid(lines, 3)
    paint.segments(step * starts, step * ends, theme().border)
    tips = step * lines * np.eye(3)
    paint.segments(-tips, tips, translucent(theme().muted, 0.7))
    for name, tip in zip("xyz", tips, strict=True):
        paint.label(f"{name} = {number(tip.sum())}", tip, theme().muted, minor=True)


def _transformed_grid_3d(paint: MapPainter, state: MapState) -> None:
    scaled = state.matrix * mapped_grid_step(state.scene, paint.step)
    lines = _floor_lines(paint)
    starts, ends = grid(lines, 3)
    paint.segments(scaled @ starts, scaled @ ends, grid_colour())
    paint.segments(-lines * scaled[:, :2], lines * scaled[:, :2], translucent(hue("figure"), 0.6), 1.3)


def _unit_cube(paint: MapPainter, state: MapState) -> None:
    color, matrix = hue("flipped" if state.determinant < 0 else "area"), state.matrix
    paint.segments(*CUBE_EDGES, translucent(hue("area"), 0.55), dashed=True)
    for axis, (low, high) in enumerate(zip(CUBE_FACES[::2], CUBE_FACES[1::2], strict=True)):
        # Of each pair of faces the nearer is seen, and each pair has its own shade, as if lit.
        face = high if paint.depth(matrix[:, axis]) > 0 else low
        paint.fill(matrix @ face, translucent(color, (0.34, 0.24, 0.14)[axis]))
    paint.segments(matrix @ CUBE_EDGES[0], matrix @ CUBE_EDGES[1], color, 1.5)
    paint.label(tr("volume {volume}", volume=state.determinant_text), matrix.sum(axis=1), theme().text)


def _unit_sphere(paint: MapPainter, state: MapState) -> None:
    """The far side is faint, and one meridian is marked so that a spin shows."""
    placed, color = state.matrix @ pole_rotation(state.scene.pole), theme().accent
    # The side of an ellipsoid that faces the eye is not its nearer half, but the half beyond its outline.
    directions = np.linalg.svd(state.settings.camera.flatten(placed))[2]
    facing = directions[2] * (1 if paint.depth(placed @ directions[2]) >= 0 else -1)
    front = facing @ (SPHERE[0] + SPHERE[1]) > 0
    starts, ends = placed @ SPHERE[0], placed @ SPHERE[1]
    rim = placed @ directions[:2].T @ CIRCLE
    paint.fill(rim, translucent(color, 0.07))
    paint.segments(starts[:, ~front], ends[:, ~front], translucent(color, 0.16))
    paint.segments(starts[:, front], ends[:, front], translucent(color, 0.65))
    paint.curve(rim, color, 1.4)
    marked, near = placed @ MERIDIAN, facing @ (MERIDIAN[:, :-1] + MERIDIAN[:, 1:]) > 0
    for side, opacity in ((~near, 0.35), (near, 1)):
        paint.segments(marked[:, :-1][:, side], marked[:, 1:][:, side], translucent(color, opacity), 3)


def _letter(paint: MapPainter, state: MapState) -> None:
    color = hue("flipped" if state.determinant < 0 else "figure")
    parts = [(LETTER, 0.6)] if state.scene.size == 2 else [(FOOT, 0.3), (STANDING_LETTER, 0.6)]
    for part, opacity in parts:
        paint.fill(part, translucent(theme().faint, 0.4))
        paint.fill(state.matrix @ part, translucent(color, opacity))
        paint.outline(state.matrix @ part, color, 1.2)


def _image_name(state: MapState, name: str) -> str:
    """Label an arrow as an image only at the end of the animation."""
    return state.scene.operator + name if state.time >= 1 else ""


def _basis(paint: MapPainter, state: MapState) -> None:
    for index, tip in enumerate(state.matrix.T):
        name = f"e{SUBSCRIPTS[index]}"
        paint.arrow(tip, column_hue(index), 3.6, _image_name(state, name) or name)


def _cloud(paint: MapPainter, state: MapState) -> None:
    points = np.array(state.settings.figure)
    paint.cloud(points, theme().faint)
    paint.cloud(state.matrix @ points, translucent(hue("figure"), 0.75))


def _singular_axes(paint: MapPainter, state: MapState) -> None:
    # A circle or a sphere has no axes of its own.
    if state.scene.is_conformal:
        return
    axes, color = state.scene.axes_at(state.time), theme().accent
    paint.segments(-axes, axes, color, 1.3, dashed=True)
    for index, (axis, length) in enumerate(zip(axes.T, np.linalg.norm(axes, axis=0), strict=True)):
        paint.dot(-axis, color, 3)
        stretch = state.scene.svd[1][index] if state.time >= 1 else round(length, 12)
        paint.label(f"σ{SUBSCRIPTS[index]} = {number(stretch, 3)}", -axis, color, minor=True)


def _reversed_product(paint: MapPainter, state: MapState) -> None:
    """Outline the square and the letter under the same factors in reverse order."""
    scene = state.scene
    if not (scene.swapped and scene.order_matters and state.time >= 1):
        return
    (name, matrix), color = scene.swapped, theme().muted
    if state.shows("figure") and not state.settings.figure:
        paint.outline(matrix @ (LETTER if scene.size == 2 else STANDING_LETTER), color, 1.2, dashed=True)
    if state.shows("square"):
        starts, ends = (SQUARE, np.roll(SQUARE, 1, axis=1)) if scene.size == 2 else CUBE_EDGES
        paint.segments(matrix @ starts, matrix @ ends, color, 1.4, dashed=True)
        paint.label(name, matrix.sum(axis=1), color)


def _eigenspaces(paint: MapPainter, state: MapState) -> None:
    spectrum = state.scene.spectrum
    if spectrum.complex_pair:
        _spiral(paint, state, spectrum.complex_pair)
    for space in spectrum.spaces:
        (_eigenline if space.dimension == 1 else _eigenplane)(paint, state, space)


def _eigenvectors(paint: MapPainter, state: MapState) -> None:
    """A dot marks the unit eigenvector, and the arrow is its image."""
    for space in state.scene.spectrum.spaces:
        for vector in (space.basis if space.dimension != 2 else space.basis @ CIRCLE[:, 3:72:12]).T:
            paint.arrow(state.matrix @ vector, hue("eigen"), 2.8 if space.dimension == 1 else 1.6)
            paint.dot(vector, hue("eigen"), 3.5 if space.dimension == 1 else 2.5)


def _name_line(paint: MapPainter, direction: Vector, value: float) -> None:
    text = f"λ = {number(value, 3)}"
    if len(direction) == 3:
        paint.label(text, direction * _half_length(paint, 3), hue("eigen"))
    elif (place := paint.edge_along(direction, 50)) is not None:
        paint.label_beside(text, place, hue("eigen"))


def _half_length(paint: MapPainter, size: int) -> float:
    """Lines cross the whole plane, but in space they end, so that their slope can be seen."""
    return paint.far if size == 2 else 0.85 * paint.radius


def _eigenline(paint: MapPainter, state: MapState, space: Eigenspace) -> None:
    """Draw a one-dimensional eigenspace, which moves with the map during the animation."""
    vector, length = space.basis[:, 0], _half_length(paint, len(space.basis))
    # The left has the matrix in its top corner, and in space a label looks best on top.
    preferred = [1, 1e-3] if len(vector) == 2 else [1e-3, 1]
    vector = vector * (np.sign(state.settings.camera.flatten(vector) @ preferred) or 1)
    direction = line_image(state.matrix, vector) if state.time < 1 else vector
    highlighted = state.shows("probe") and state.probe_space is space
    if highlighted:
        paint.line(-length * vector, length * vector, translucent(hue("eigen"), 0.22), 11)
    elif direction is not vector:
        paint.line(-length * vector, length * vector, translucent(hue("eigen"), 0.3), dashed=True)
    paint.line(
        -length * direction, length * direction, translucent(hue("eigen"), 0.85), 1.6, dashed=not highlighted
    )
    _name_line(paint, direction, space.value)


def _eigenplane(paint: MapPainter, state: MapState, space: Eigenspace) -> None:
    """Draw an eigenspace of two or three dimensions."""
    color, size = hue("eigen"), len(space.basis)
    planar = space.dimension == 2
    spokes = space.basis @ CIRCLE[:, 3:36:6] if planar else np.hstack([np.eye(3), CUBE_DIAGONALS])
    length = _half_length(paint, size)
    if space.dimension < size:
        rim = space.basis @ CIRCLE * length
        highlighted = state.shows("probe") and state.probe_space is space
        paint.fill(rim, translucent(color, 0.2 if highlighted else 0.09))
        paint.curve(rim, translucent(color, 0.6), 1.2)
    paint.segments(-length * spokes, length * spokes, translucent(color, 0.4), dashed=True)
    _name_line(paint, spokes[:, 1], space.value)


def _spiral(paint: MapPainter, state: MapState, complex_pair: ComplexPair) -> None:
    color, plane = hue("eigen"), np.linalg.svd(complex_pair.basis, full_matrices=False)[0]
    start = plane[:, 0] * 0.6 * paint.radius
    closed = abs(abs(complex_pair.value) - 1) < NEGLIGIBLE
    # A second arm would crowd a tight spiral, and a second ring the sphere.
    others = (
        [-start]
        if abs(growth_rate(complex_pair)) > 0.1
        else [0.5 * start]
        if closed and len(start) == 2
        else []
    )
    # The repeats draw a spiral of their own.
    opacity = 0.25 if state.shows("repeat") else 0.8
    for point in (start, *others):
        curve = spiral_through(complex_pair, point)
        if len(point) == 3:
            curve = curve[:, np.linalg.norm(curve, axis=0) <= 1.1 * paint.radius]
        paint.curve(curve, translucent(color, opacity), 1.6)
        onwards = spiral_through(complex_pair, point, 0.01)
        paint.arrow(onwards[:, -1], color, 2.2, start=onwards[:, 0])
    paint.label(f"λ = {format_pair(complex_pair.value, 3)}", start, color, 6)


def _probe(paint: MapPainter, state: MapState) -> None:
    vector, space = np.array(state.settings.probe), state.probe_space
    name = _image_name(state, "x")
    if name and space:
        name = eigen_equation(state.scene, space, 3)
    elif name and (arc := angle_arc(vector, state.matrix @ vector)) is not None:
        # The angle from the line of x to its image.
        end = vector / np.linalg.norm(vector) * _half_length(paint, len(vector))
        paint.line(-end, end, translucent(theme().text, 0.22))
        arc = arc * ARC_RADIUS / paint.frame.x_scale
        paint.fill(np.column_stack([0 * vector, arc]), translucent(hue("image"), 0.14))
        paint.curve(arc, translucent(hue("image"), 0.7), 1.2)
        paint.label(probe_angle(state.scene, vector), arc[:, arc.shape[1] // 2], hue("image"), minor=True)
    image = [(state.matrix @ vector, hue("image"), 3.0, name), (vector, theme().text, 2.4, "x")]
    # When they line up, the shorter goes on top.
    for arrow in sorted(image, key=lambda entry: -np.linalg.norm(entry[0])):
        paint.arrow(*arrow)


def _iterates(paint: MapPainter, state: MapState) -> None:
    """Draw x, Ax, A²x… as dots, and their directions as spokes, which stay in view."""
    scene, color, start = state.scene, hue("repeat"), np.array(state.settings.probe)
    points, directions = orbit(scene.matrix, start, round(state.time * state.settings.repeats))
    count = points.shape[1]
    if scene.spectrum.complex_pair and scene.size == 2 and count > 1:
        paint.curve(spiral_from(scene.spectrum.complex_pair, start, count - 1), translucent(color, 0.6), 1.4)
    else:
        paint.curve(points, translucent(color, 0.6), 1.4)
    base = scene.name if scene.name in state.settings.names else f"({scene.name})"
    if count > 1:
        paint.segments(0 * directions[:, 1:], directions[:, 1:], translucent(color, 0.4), 1.2)
        paint.arrow(directions[:, -1], color, 1.8)
        name = tr("direction of {name}", name=f"{base}{superscript(count - 1)}x")
        paint.label(name, directions[:, -1], color, 3, minor=True)
    if not state.shows("probe"):
        paint.arrow(start, theme().text, 2.4, "x")
    places = paint.pixels(points)
    for power, point in list(enumerate(points.T))[1:]:
        paint.dot(point, color, 4)
        apart = np.hypot(*(places[:, :power] - places[:, [power]])).min() > 12
        if apart and power <= NAMED_REPEATS and (power > 1 or not state.shows("probe")):
            paint.label(f"{base}{superscript(power)}x", point, color, 3, minor=True)


def _user_vectors(paint: MapPainter, state: MapState) -> None:
    """Draw each image as a linear combination of the columns, tip to tail."""
    for name, entries in zip(VECTOR_NAMES, state.settings.vectors, strict=False):
        vector = np.array(entries)
        corners = np.cumsum(np.column_stack([0 * vector, state.matrix * vector]), axis=1).T
        for index, weight in enumerate(entries):
            if weight:
                paint.line(corners[index], corners[index + 1], column_hue(index), 2, dashed=True)
                paint.dot(corners[index + 1], column_hue(index), 3)
        image = _image_name(state, name)
        paint.arrow(vector, theme().muted, 2, name)
        paint.arrow(corners[-1], theme().accent, 3, image and f"{image} = {format_vector(corners[-1], 3)}")
