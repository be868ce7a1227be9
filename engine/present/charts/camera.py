"""Looking at three dimensions on a flat canvas."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Matrix

DEGREES_PER_PIXEL = 0.45


@dataclass(frozen=True)
class Camera:
    """A parallel projection with the third axis upwards. Parallel lines stay so, as linear maps keep them."""

    azimuth: float = -55.0
    elevation: float = 22.0

    @property
    def axes(self) -> Matrix:
        """The directions right, up and towards the viewer, as rows: (3, 3)."""
        around, above = np.radians([self.azimuth, self.elevation])
        towards = np.array([np.cos(above) * np.cos(around), np.cos(above) * np.sin(around), np.sin(above)])
        right = np.array([-np.sin(around), np.cos(around), 0.0])
        return np.array([right, np.cross(towards, right), towards])

    def flatten(self, points: Matrix) -> Matrix:
        """Project points in columns: (3, n) -> (2, n). Points that are flat already pass through."""
        return self.axes[:2] @ points if len(points) == 3 else points

    def dragged(self, right: float, down: float) -> "Camera":
        """Return the camera after the scene has been pulled by so many pixels."""
        elevation = float(np.clip(self.elevation + DEGREES_PER_PIXEL * down, -90, 90))
        return Camera((self.azimuth - DEGREES_PER_PIXEL * right + 180) % 360 - 180, elevation)
