"""Placing labels so that none covers another, nor a point if that can be helped."""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import atan2, cos, hypot, radians, sin
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Matrix

# A marker's radius in pixels, and how many free places a label tries in order to hide none.
MARKER, DETOURS = 3, 21


class Box(NamedTuple):
    """An upright rectangle, in pixels."""

    left: float
    top: float
    width: float
    height: float

    def meets(self, other: "Box") -> bool:
        return (
            self.left < other.left + other.width
            and other.left < self.left + self.width
            and self.top < other.top + other.height
            and other.top < self.top + self.height
        )

    def distance(self, label: "Label") -> float:
        """To the thing that the label names."""
        across = max(self.left - label.x, label.x - self.left - self.width, 0)
        return hypot(across, max(self.top - label.y, label.y - self.top - self.height, 0))

    def hides(self, points: Matrix) -> bool:
        """Whether it touches the marker of any of the points, (2, n)."""
        across = np.abs(points[0] - (self.left + self.width / 2)) < self.width / 2 + MARKER
        down = np.abs(points[1] - (self.top + self.height / 2)) < self.height / 2 + MARKER
        return bool((across & down).any())


class Label(NamedTuple):
    """In pixels: what it names, the direction in which it would rather sit, and its size."""

    x: float
    y: float
    dx: float
    dy: float
    width: float
    height: float


# Distance from the thing named, and turn from the preferred direction, nearest first.
_TRIES = [(gap, radians(turn)) for gap in (4, 17, 32) for turn in (0, 30, -30, 60, -60, 90, -90)]
# In a small picture, a long leader line is better than no name.
_TRIES += [
    (gap, radians(turn))
    for gap in (17, 32, 48, 66, 90)
    for size in range(0, 181, 20)
    for turn in (size, -size)
]


def beside(diameter: float, or_apart: bool) -> list[tuple[float, float]]:
    """The places that touch a marker, on any side; then, if wanted, those that need a leader line."""
    gap = max(diameter / 2 + 1, 2 * MARKER)
    touching = [(gap, radians(turn)) for turn in (0, 90, -90, 180, 45, -45, 135, -135)]
    return touching + [each for each in _TRIES if or_apart and each[0] > gap]


def place_labels(
    labels: Sequence[Label],
    area: Box,
    taken: Sequence[Box] = (),
    tries: Sequence[tuple[float, float]] = _TRIES,
    points: Matrix | None = None,
) -> list[Box | None]:
    """Give each label in turn the nearest free place inside the area, or None if there is none.

    It goes a little further, if it can, to hide none of the `points`, (2, n).
    """
    occupied = list(taken)
    places: list[Box | None] = []
    for label in labels:
        free = (box for box in _candidates(label, area, tries) if not any(map(box.meets, occupied)))
        place = next(free, None) if area.meets(Box(label.x, label.y, 0, 0)) else None
        if place and points is not None and place.hides(points):
            clear = (box for box in islice(free, DETOURS) if not box.hides(points))
            # A label that lay nearer to something else would seem to name that.
            own = (box for box in clear if box.distance(label) <= min(map(box.distance, labels)))
            place = next(own, place)
        places.append(place)
        occupied += [place] if place else []
    return places


def _candidates(label: Label, area: Box, tries: Sequence[tuple[float, float]]) -> Iterator[Box]:
    for gap, turn in tries:
        angle = atan2(label.dy, label.dx) + turn
        dx, dy = cos(angle), sin(angle)
        # Slide from centred to edge-on as the direction leaves the vertical, so that the box clears the tip.
        left = label.x + gap * dx + label.width * (max(-1, min(1, 2 * dx)) - 1) / 2
        top = label.y + gap * dy + label.height * (max(-1, min(1, 1.5 * dy)) - 1) / 2
        left = max(area.left, min(left, area.left + area.width - label.width))
        top = max(area.top, min(top, area.top + area.height - label.height))
        box = Box(left, top, label.width, label.height)
        if not box.meets(Box(label.x - 1, label.y - 1, 2, 2)):
            yield box
