"""Painting a whole frame, for the window or for a GIF."""

import numpy as np
from PySide6.QtGui import QPainter

from engine.present.charts.frame import Frame
from engine.teach.matrices.shapes import grid_step
from gui.pages.matrix import arrows, plane, space
from gui.pages.matrix.brush import Brush
from gui.pages.matrix.captions import draw_captions
from gui.pages.matrix.colours import column_hue
from gui.pages.matrix.moment import Handle, Moment
from gui.theme import colour, theme

HANDLE_RADIUS = 9


def step_in(frame: Frame) -> float:
    return grid_step(min(frame.right - frame.left, frame.top - frame.bottom))


def paint_moment(
    painter: QPainter, frame: Frame, moment: Moment, handles: bool = False, hot: Handle | None = None
) -> None:
    """`hot` is the handle under the pointer."""
    brush, step = Brush(painter, frame, moment.settings.camera), step_in(frame)
    own = plane if moment.scene.size == 2 else space
    for layer, draw in (
        ("still", own.still_grid),
        ("grid", own.moving_grid),
        ("eigen", arrows.eigenspaces),
        ("figure", arrows.cloud if moment.settings.figure else own.letter),
        ("square", own.square),
        ("circle", own.circle),
        ("circle", arrows.singular_axes),
        ("repeat", arrows.repeats),
        ("eigen", arrows.eigenvectors),
        ("vectors", arrows.own_vectors),
        ("basis", arrows.basis),
        ("probe", arrows.probe),
    ):
        if moment.shows(layer):
            draw(brush, moment, step)
    arrows.other_order(brush, moment)
    brush.dot(np.zeros(moment.scene.size), theme().text, 3)
    for handle, point in moment.handles.items() if handles else ():
        ink = column_hue(handle.place) if handle.kind == "basis" else theme().text
        wash = colour(ink, 0.3 if handle == hot else 0.08)
        brush.ring(point, colour(ink, 0.55), wash, HANDLE_RADIUS + 2 * (handle == hot))
        brush.keep_clear(point, HANDLE_RADIUS - 3)
    brush.taken += draw_captions(painter, frame, moment)
    brush.write_labels()
