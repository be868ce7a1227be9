"""Saving the animation as a GIF."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtGui import QColor, QImage, QPainter

from engine.core.progress import Progress
from engine.io.atomic import replacing
from engine.present.charts.frame import Frame
from gui.pages.matrix.layers import paint_map
from gui.pages.matrix.store import MapState
from gui.theme import theme

LONGER_SIDE, MOST_FRAMES = 900, 250
# A GIF counts time in hundredths of a second.
TICK, SHORTEST_FRAME = 0.01, 4


def save_gif(path: Path, frame: Frame, state: MapState, progress: Progress) -> None:
    """Safe on a worker thread: it paints on images, and touches no widget."""
    timeline = state.scene.timeline
    seconds = timeline.duration / state.settings.speed
    ticks = max(SHORTEST_FRAME, int(np.ceil(seconds / MOST_FRAMES / TICK)))
    # A pause is one long frame. Every stop gets a frame, whatever the speed.
    lasting = dict.fromkeys(timeline.stops, 0)
    for second in np.arange(0, seconds, ticks * TICK):
        time = timeline.time_at(second * state.settings.speed)
        lasting[time] = lasting.get(time, 0) + ticks
    times = sorted(lasting)

    def painted(time: float) -> Image.Image:
        return _painted(frame, replace(state, time=time))

    # One palette for all the frames, or their colours would flicker.
    samples = np.vstack([np.asarray(painted(time)) for time in (0, 0.3, 0.7, 1)])
    palette = Image.fromarray(samples).quantize(255, Image.Quantize.MAXCOVERAGE)
    pictures = []
    for index, time in enumerate(times):
        progress(0.9 * index / len(times))
        pictures.append(painted(time).quantize(palette=palette, dither=Image.Dither.NONE))
    durations = [10 * max(lasting[time], SHORTEST_FRAME) for time in times]
    with replacing(path) as draft:
        first, *rest = pictures
        first.save(
            draft, "GIF", save_all=True, append_images=rest, duration=durations, loop=0, optimize=False
        )
        progress(1)


def _painted(frame: Frame, state: MapState) -> Image.Image:
    scale = LONGER_SIDE / max(frame.width, frame.height)
    size = round(frame.width * scale), round(frame.height * scale)
    image = QImage(*size, QImage.Format.Format_RGB32)
    image.fill(QColor(theme().surface))
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(scale, scale)
        paint_map(painter, frame, state)
    return Image.frombytes("RGB", size, bytes(image.constBits()), "raw", "BGRX")
