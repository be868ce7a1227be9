"""One frame of the animation, and the things in it that can be dragged."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.text import fixed, number
from engine.teach.matrices.scene import Scene
from engine.teach.matrices.settings import MatrixSettings
from engine.teach.matrices.spectrum import Eigenspace
from engine.teach.matrices.vectors import eigenspace_holding


def passing(value: float) -> str:
    """Write a number that is on the move, at a steady width."""
    return fixed(value) if abs(value) < 1000 else number(value, 3)


class Handle(NamedTuple):
    kind: Literal["probe", "vectors", "basis"]
    place: int = 0


@dataclass(frozen=True, eq=False)
class Moment:
    scene: Scene
    settings: MatrixSettings
    time: float

    @cached_property
    def matrix(self) -> Matrix:
        return self.scene.path.at(self.time)

    @cached_property
    def determinant(self) -> float:
        return self.scene.determinant_at(self.time)

    @property
    def written_determinant(self) -> str:
        return number(self.determinant, 4) if self.time >= 1 else passing(self.determinant)

    @cached_property
    def probe_space(self) -> Eigenspace | None:
        return eigenspace_holding(self.scene.spectrum, np.array(self.settings.probe))

    def shows(self, layer: str) -> bool:
        return layer in self.settings.layers

    @property
    def handles(self) -> dict[Handle, Vector]:
        """The columns of a product or an inverse are results, so only a plain matrix has tips to drag."""
        settings = self.settings
        found = {Handle("vectors", index): np.array(vector) for index, vector in enumerate(settings.vectors)}
        if self.scene.name in settings.names:
            found |= {Handle("basis", index): tip for index, tip in enumerate(self.matrix.T)}
        found = {handle: point for handle, point in found.items() if self.shows(handle.kind)}
        if self.shows("probe") or self.shows("repeat"):
            return {Handle("probe"): np.array(settings.probe), **found}
        return found
