"""The layers that are particular to the plane."""

import numpy as np
from PySide6.QtCore import QRectF

from engine.core.text import tr
from engine.teach.matrices.shapes import LETTER, SQUARE, grid, line_spacing, moving_step, multiples
from engine.teach.matrices.turns import CIRCLE
from gui.pages.matrix.brush import Brush
from gui.pages.matrix.colours import grid_ink, hue
from gui.pages.matrix.moment import Moment
from gui.plots.paint import CENTRE, RIGHT, draw_text
from gui.theme import SMALL_SIZE, colour, font, theme

MOVING_LINES, ROOMY_SPACING = 24, 36
ORIGIN = np.zeros(2)


def still_grid(brush: Brush, moment: Moment, step: float) -> None:
    frame, tokens = brush.frame, theme()
    xs, ys = multiples(frame.left, frame.right, step), multiples(frame.bottom, frame.top, step)
    starts = np.hstack([[xs, 0 * xs + frame.bottom], [0 * ys + frame.left, ys]])
    ends = np.hstack([[xs, 0 * xs + frame.top], [0 * ys + frame.right, ys]])
    axes = np.concatenate([xs, ys]) == 0
    brush.pieces(starts[:, ~axes], ends[:, ~axes], colour(tokens.border, 0.7))
    brush.pieces(starts[:, axes], ends[:, axes], colour(tokens.muted, 0.7))
    brush.painter.setFont(font(SMALL_SIZE - 1))
    across, down = np.clip(brush.pixels(ORIGIN), [44, 0], [frame.width, frame.height - 20])
    numbered = step * (2 if step * frame.x_scale < 34 else 1)
    xs, ys = multiples(frame.left, frame.right, numbered), multiples(frame.bottom, frame.top, numbered)
    for x in xs[xs != 0]:
        area = QRectF(frame.to_pixels(x, 0.0)[0] - 40, down + 3, 80, 14)
        draw_text(brush.painter, area, _tick(x), tokens.muted, CENTRE)
    for y in ys[ys != 0]:
        area = QRectF(across - 85, frame.to_pixels(0.0, y)[1] - 7, 80, 14)
        draw_text(brush.painter, area, _tick(y), tokens.muted, RIGHT)


def _tick(value: float) -> str:
    return f"{value:.5g}".replace("e+0", "e").replace("e+", "e").replace("e-0", "e-").replace("-", "−")


def moving_grid(brush: Brush, moment: Moment, step: float) -> None:
    """It has an edge, so that a collapse is seen as one instead of filling the view with lines."""
    scaled = moment.matrix * moving_step(moment.scene, step)
    starts, ends = grid(MOVING_LINES, 2)
    # Crowded lines fade, or they would drown whatever lies on them.
    strength = min(max(line_spacing(scaled) * brush.frame.x_scale / ROOMY_SPACING, 0.3), 1)
    brush.pieces(scaled @ starts, scaled @ ends, grid_ink(strength))
    brush.pieces(-MOVING_LINES * scaled, MOVING_LINES * scaled, colour(hue("figure"), 0.75), 1.6)


def square(brush: Brush, moment: Moment, step: float) -> None:
    ink, corners = hue("flipped" if moment.determinant < 0 else "area"), moment.matrix @ SQUARE
    brush.outline(SQUARE, colour(hue("area"), 0.7), 1, dashed=True)
    brush.fill(corners, colour(ink, 0.3))
    brush.outline(corners, ink, 1.6)
    # Not at the far corner, where an eigenline often passes.
    brush.label(tr("area {area}", area=moment.written_determinant), moment.matrix @ [0.6, 1], theme().text)


def circle(brush: Brush, moment: Moment, step: float) -> None:
    brush.curve(CIRCLE, theme().faint, 1.2)
    brush.curve(moment.matrix @ CIRCLE, theme().accent, 2)


def letter(brush: Brush, moment: Moment, step: float) -> None:
    ink, corners = hue("flipped" if moment.determinant < 0 else "figure"), moment.matrix @ LETTER
    brush.fill(LETTER, colour(theme().faint, 0.45))
    brush.fill(corners, colour(ink, 0.6))
    brush.outline(corners, ink, 1.4)
