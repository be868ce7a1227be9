"""Matrices worth seeing."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.core.notices import InputError
from engine.core.text import Text
from engine.teach.matrices.cells import Cells, cell_text, cells_of, read_matrix
from engine.teach.matrices.settings import LAYERS, MatrixSettings, Point
from engine.teach.matrices.turns import Turn
from engine.teach.matrices.writing import tidied


class Preset(NamedTuple):
    title: Text
    # The 2×2 and the 3×3 form. Rotations have none, being made from an angle and an axis.
    plane: str = ""
    space: str = ""


PRESETS = {
    "identity": Preset(Text("Identity"), "1 0; 0 1", "1 0 0; 0 1 0; 0 0 1"),
    "rotation": Preset(Text("Rotation")),
    "axis": Preset(Text("Rotation, any axis")),
    "scale": Preset(Text("Stretch"), "2 0; 0 1/2", "2 0 0; 0 1.5 0; 0 0 1/2"),
    "shear": Preset(Text("Shear"), "1 1; 0 1", "1 0 1; 0 1 0; 0 0 1"),
    "reflection": Preset(Text("Reflection"), "0 1; 1 0", "1 0 0; 0 1 0; 0 0 -1"),
    "projection": Preset(
        Text("Projection"), "4/5 2/5; 2/5 1/5", "2/3 -1/3 -1/3; -1/3 2/3 -1/3; -1/3 -1/3 2/3"
    ),
    "symmetric": Preset(Text("Symmetric"), "2 1; 1 2", "1.5 0.5 0; 0.5 1 0.5; 0 0.5 1.5"),
    "singular": Preset(Text("Singular"), "1 -1; 2 -2", "1 0 1; 0 1 1; 1 -1 0"),
    "defective": Preset(Text("Defective"), "3 1; -1 1", "1 1 0; 0 1 1; 0 0 1"),
    "spiral": Preset(Text("Spiral"), "1 1; -1 1", "1 -0.5 0; 0.5 1 0; 0 0 0.8"),
}


class Focus(NamedTuple):
    """The layers that make one point, without the rest."""

    title: Text
    layers: tuple[str, ...]


FOCUSES = {
    "overview": Focus(Text("Overview"), MatrixSettings().layers),
    "columns": Focus(Text("Columns"), ("still", "grid", "basis", "vectors")),
    "determinant": Focus(Text("Determinant"), ("still", "grid", "basis", "square", "figure")),
    "hunt": Focus(Text("Find an eigenvector"), ("still", "probe")),
    "eigen": Focus(Text("Eigenvectors"), ("still", "grid", "eigen", "probe")),
    "repeat": Focus(Text("Again and again"), ("still", "eigen", "repeat")),
    "round": Focus(Text("Circle or globe"), ("still", "circle", "eigen")),
    "everything": Focus(Text("Everything"), LAYERS),
}


# The page compares its matrix with every preset at each step of a drag.
@lru_cache(4 * len(PRESETS))
def preset_cells(key: str, size: int, angle: float, axis: Point) -> Cells:
    """`angle` is in degrees. A rotation about an axis is 3×3 whatever the size."""
    if key == "axis":
        if not any(axis):
            raise InputError(Text("An axis needs a direction: it cannot be all zeros."))
        matrix = tidied(Turn(float(np.radians(angle)), np.array(axis) / np.linalg.norm(axis)).matrix())
        # Rotations about the diagonal have thirds for entries, which read better than their rounding.
        thirds = (3 * matrix).round() / 3
        return cells_of(thirds if np.abs(matrix - thirds).max() < 1e-14 else matrix)
    if key == "rotation":
        cosine, sine = f"cos({cell_text(angle)}°)", f"sin({cell_text(angle)}°)"
        flat = f"{cosine}, -{sine}; {sine}, {cosine}"
        return read_matrix(flat if size == 2 else flat.replace(";", ", 0;") + ", 0; 0, 0, 1")
    return read_matrix(PRESETS[key].plane if size == 2 else PRESETS[key].space)
