"""The layers that are particular to three dimensions."""

import numpy as np

from engine.core.text import number, tr
from engine.teach.matrices.shapes import (
    CUBE_EDGES,
    CUBE_FACES,
    FOOT,
    GLOBE,
    MERIDIAN,
    STANDING_LETTER,
    frame_round,
    grid,
    moving_step,
)
from engine.teach.matrices.turns import CIRCLE
from gui.pages.matrix.brush import Brush
from gui.pages.matrix.colours import grid_ink, hue
from gui.pages.matrix.moment import Moment
from gui.theme import colour, theme


def _floor_lines(brush: Brush, step: float) -> int:
    """The floor ends inside the view, so that it is seen as a floor."""
    return max(2, int(0.9 * brush.reach / step))


def still_grid(brush: Brush, moment: Moment, step: float) -> None:
    lines = _floor_lines(brush, step)
    starts, ends = grid(lines, 3)
    brush.pieces(step * starts, step * ends, theme().border)
    tips = step * lines * np.eye(3)
    brush.pieces(-tips, tips, colour(theme().muted, 0.7))
    for name, tip in zip("xyz", tips, strict=True):
        brush.label(f"{name} = {number(tip.sum())}", tip, theme().muted, minor=True)


def moving_grid(brush: Brush, moment: Moment, step: float) -> None:
    scaled = moment.matrix * moving_step(moment.scene, step)
    lines = _floor_lines(brush, step)
    starts, ends = grid(lines, 3)
    brush.pieces(scaled @ starts, scaled @ ends, grid_ink())
    brush.pieces(-lines * scaled[:, :2], lines * scaled[:, :2], colour(hue("figure"), 0.6), 1.3)


def square(brush: Brush, moment: Moment, step: float) -> None:
    ink, matrix = hue("flipped" if moment.determinant < 0 else "area"), moment.matrix
    brush.pieces(*CUBE_EDGES, colour(hue("area"), 0.55), dashed=True)
    for axis, (low, high) in enumerate(zip(CUBE_FACES[::2], CUBE_FACES[1::2], strict=True)):
        # Of each pair of faces the nearer is seen, and each pair has its own shade, as if lit.
        face = high if brush.nearness(matrix[:, axis]) > 0 else low
        brush.fill(matrix @ face, colour(ink, (0.34, 0.24, 0.14)[axis]))
    brush.pieces(matrix @ CUBE_EDGES[0], matrix @ CUBE_EDGES[1], ink, 1.5)
    brush.label(tr("volume {volume}", volume=moment.written_determinant), matrix.sum(axis=1), theme().text)


def circle(brush: Brush, moment: Moment, step: float) -> None:
    """The far side is faint, and one meridian is marked so that a spin shows."""
    placed, ink = moment.matrix @ frame_round(moment.scene.pole), theme().accent
    # The side of an ellipsoid that faces the eye is not its nearer half, but the half beyond its outline.
    directions = np.linalg.svd(moment.settings.camera.flatten(placed))[2]
    facing = directions[2] * (1 if brush.nearness(placed @ directions[2]) >= 0 else -1)
    front = facing @ (GLOBE[0] + GLOBE[1]) > 0
    starts, ends = placed @ GLOBE[0], placed @ GLOBE[1]
    rim = placed @ directions[:2].T @ CIRCLE
    brush.fill(rim, colour(ink, 0.07))
    brush.pieces(starts[:, ~front], ends[:, ~front], colour(ink, 0.16))
    brush.pieces(starts[:, front], ends[:, front], colour(ink, 0.65))
    brush.curve(rim, ink, 1.4)
    marked, near = placed @ MERIDIAN, facing @ (MERIDIAN[:, :-1] + MERIDIAN[:, 1:]) > 0
    for side, opacity in ((~near, 0.35), (near, 1)):
        brush.pieces(marked[:, :-1][:, side], marked[:, 1:][:, side], colour(ink, opacity), 3)


def letter(brush: Brush, moment: Moment, step: float) -> None:
    ink = hue("flipped" if moment.determinant < 0 else "figure")
    for part, opacity in ((FOOT, 0.3), (STANDING_LETTER, 0.6)):
        brush.fill(part, colour(theme().faint, 0.4))
        brush.fill(moment.matrix @ part, colour(ink, opacity))
        brush.outline(moment.matrix @ part, ink, 1.2)
