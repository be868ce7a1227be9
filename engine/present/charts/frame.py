"""The mapping between a plot's data and its pixels."""

from dataclasses import dataclass
from typing import TypeVar

from engine.core.arrays import Vector

Coordinate = TypeVar("Coordinate", float, Vector)


@dataclass(frozen=True)
class Frame:
    """The data in view, and the pixels that they fill. Pixels count right and down from the top left."""

    left: float
    right: float
    bottom: float
    top: float
    width: float
    height: float

    @property
    def x_scale(self) -> float:
        return self.width / (self.right - self.left)

    @property
    def y_scale(self) -> float:
        return self.height / (self.top - self.bottom)

    def to_pixels(self, x: Coordinate, y: Coordinate) -> tuple[Coordinate, Coordinate]:
        return (x - self.left) * self.x_scale, (self.top - y) * self.y_scale

    def to_data(self, x: Coordinate, y: Coordinate) -> tuple[Coordinate, Coordinate]:
        return self.left + x / self.x_scale, self.top - y / self.y_scale


def is_range(low: float, high: float) -> bool:
    """Whether floats have the digits and the range to draw an axis between these ends."""
    return max(1e-11 * abs(low), 1e-200) < high - low < 1e200
