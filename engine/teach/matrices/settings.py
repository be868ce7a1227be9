"""The settings of the Matrix page as plain values, and the presets of matrices and layers."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from math import isfinite
from typing import Literal, NamedTuple

import numpy as np

from engine.core.arrays import Matrix
from engine.core.notices import InputError
from engine.core.text import Text
from engine.present.charts.camera import Camera
from engine.teach.matrices.cells import Cells, cell_text, cells_of, read_matrix, resized, values_of
from engine.teach.matrices.expressions import LARGEST, LONGEST, RESERVED
from engine.teach.matrices.formatting import chop
from engine.teach.matrices.rotations import Rotation

Mode = Literal["direct", "svd", "eigen"]
Point = tuple[float, ...]

# "still" is the original grid, "figure" the letter or data, "probe" the input vector x, "repeat" its
# iterates. In 3D, "square" is the unit cube and "circle" the unit sphere.
LAYERS = ("still", "grid", "basis", "square", "circle", "figure", "eigen", "probe", "repeat", "vectors")
# A cloud of data is easier to read without the square and the input vector.
DATA_LAYERS = ("still", "grid", "basis", "figure", "eigen", "vectors")
# No E, because 2E+3A would be read as 2000 A.
MATRIX_NAMES, VECTOR_NAMES = "ABCDMN", "vuwp"
SPEEDS = (0.25, 0.5, 1.0, 2.0, 4.0)
# As many as can be redrawn in every frame.
MOST_REPEATS, MOST_POINTS = 40, 5000
# From here neither the diagonal (1, 1, 1) nor the plane across it is seen edge on.
USUAL_CAMERA = Camera(-28.0, 22.0)


@dataclass(frozen=True)
class NamedMatrix:
    """A matrix of the editor, as its name and the text of its cells."""

    name: str = "A"
    cells: Cells = (("1", "0"), ("0", "1"))


@dataclass(frozen=True)
class MatrixSettings:
    """The settings of the Matrix page. Projects save the field names, and lessons use the layer keys."""

    # All of one size.
    matrices: tuple[NamedMatrix, ...] = (
        NamedMatrix("A", (("2", "1"), ("0.5", "1.5"))),
        NamedMatrix("B", (("0", "-1"), ("1", "0"))),
    )
    # The name of the matrix in the editor, and the expression that is drawn.
    editing: str = "A"
    expression: str = "A"
    mode: Mode = "direct"
    layers: tuple[str, ...] = ("still", "grid", "basis", "square", "figure", "eigen", "probe", "vectors")
    probe: Point = (0.5, -1.5)
    vectors: tuple[Point, ...] = ()
    repeats: int = 8
    snap: bool = True
    # Of the rotation presets; the angle is in degrees.
    angle: float = 60.0
    axis: Point = (1.0, 1.0, 1.0)
    # Data to transform in place of the letter, with one row for each coordinate, and their caption.
    figure: tuple[Point, ...] = ()
    caption: str = ""
    speed: float = 1.0
    loop: bool = False
    camera: Camera = USUAL_CAMERA

    @property
    def size(self) -> int:
        return len(self.matrices[0].cells)

    @property
    def cells(self) -> Cells:
        """The cells of the matrix in the editor."""
        return next(entry.cells for entry in self.matrices if entry.name == self.editing)

    @property
    def names(self) -> list[str]:
        return [entry.name for entry in self.matrices]

    @property
    def values(self) -> dict[str, Matrix]:
        return {entry.name: values_of(entry.cells) for entry in self.matrices}

    def with_size(self, size: int, earlier: Sequence[NamedMatrix] = ()) -> "MatrixSettings":
        """Resize every matrix. One that was cropped from an `earlier` matrix is restored."""
        if size == self.size:
            return self
        whole = {NamedMatrix(entry.name, resized(entry.cells, self.size)): entry for entry in earlier}
        matrices = (whole.get(entry, entry) for entry in self.matrices)
        return replace(
            self,
            matrices=tuple(NamedMatrix(entry.name, resized(entry.cells, size)) for entry in matrices),
            probe=_point(self.probe, size),
            vectors=tuple(_point(vector, size) for vector in self.vectors),
            figure=(),
            caption="",
        )

    def with_cells(self, cells: Cells, name: str = "") -> "MatrixSettings":
        """Set a matrix, by default the one in the editor. A new name takes the last place if none is free."""
        sized, made = self.with_size(len(cells)), NamedMatrix(name or self.editing, cells)
        matrices = tuple(made if entry.name == made.name else entry for entry in sized.matrices)
        if made not in matrices:
            matrices = (*matrices[: len(MATRIX_NAMES) - 1], made)
        return replace(sized, matrices=matrices, editing=made.name, caption="")

    def with_editing(self, name: str) -> "MatrixSettings":
        """Choose the matrix to edit. It is also drawn, unless a longer expression is."""
        follows = self.expression in self.names and name != self.expression
        return (
            replace(self, editing=name, expression=name, caption="")
            if follows
            else replace(self, editing=name)
        )

    def with_new_matrix(self) -> "MatrixSettings":
        name = next(name for name in MATRIX_NAMES if name not in self.names)
        return self.with_cells(cells_of(np.eye(self.size)), name).with_editing(name)

    def without_edited(self) -> "MatrixSettings":
        rest = tuple(entry for entry in self.matrices if entry.name != self.editing)
        expression = rest[0].name if self.editing in self.expression else self.expression
        return replace(self, matrices=rest, editing=rest[0].name, expression=expression, caption="")

    def with_layer(self, layer: str, shown: bool = True) -> "MatrixSettings":
        return replace(
            self, layers=tuple(key for key in LAYERS if (shown if key == layer else key in self.layers))
        )

    def with_vector(self, index: int, vector: Point | None) -> "MatrixSettings":
        """Replace, remove or, past the end, add one of the user's vectors."""
        middle = () if vector is None else (vector,)
        return replace(self, vectors=(*self.vectors[:index], *middle, *self.vectors[index + 1 :]))

    def with_request(self, request: "MatrixRequest") -> "MatrixSettings":
        name = request.name if _is_name(request.name) else "A"
        opened = replace(self.with_cells(cells_of(request.matrix), name), expression=name, mode="direct")
        points = () if request.points is None else tuple(map(tuple, request.points[:, :MOST_POINTS].tolist()))
        layers = DATA_LAYERS if points else self.layers
        return replace(opened, figure=points, caption=request.caption, layers=layers).validated()

    def validated(self) -> "MatrixSettings":
        """Return valid settings, whatever a file or a lesson put in these."""
        usual, good = MatrixSettings(), dict[str, Cells]()
        for entry in self.matrices[: len(MATRIX_NAMES)]:
            with suppress(InputError):
                if _is_name(entry.name) and values_of(entry.cells).size:
                    good.setdefault(entry.name, entry.cells)
        good = good or {entry.name: entry.cells for entry in usual.matrices}
        size = len(next(iter(good.values())))
        whole = len(self.figure) == size and len(set(map(len, self.figure))) == 1
        points = np.array(self.figure if whole else [()] * size, float)[:, :MOST_POINTS]
        points = points[:, (np.abs(points) <= LARGEST).all(axis=0)]
        azimuth, elevation = _point((self.camera.azimuth, self.camera.elevation), 2)
        return replace(
            self,
            matrices=tuple(NamedMatrix(name, resized(cells, size)) for name, cells in good.items()),
            editing=self.editing if self.editing in good else next(iter(good)),
            expression=self.expression[: LONGEST + 1],
            mode=self.mode if self.mode in ("svd", "eigen") else "direct",
            layers=tuple(key for key in LAYERS if key in self.layers),
            probe=_point(self.probe, size),
            vectors=tuple(_point(vector, size) for vector in self.vectors[: len(VECTOR_NAMES)]),
            repeats=min(max(self.repeats, 1), MOST_REPEATS),
            angle=_point([self.angle], 1)[0],
            axis=_point(self.axis, 3) if any(_point(self.axis, 3)) else usual.axis,
            figure=tuple(map(tuple, points.tolist())) if points.size else (),
            speed=self.speed if self.speed in SPEEDS else usual.speed,
            camera=Camera(azimuth, min(max(elevation, -90.0), 90.0)),
        )


def _is_name(name: str) -> bool:
    return name.isidentifier() and len(name) <= 4 and name not in RESERVED


def _point(values: Sequence[float], size: int) -> Point:
    padded = [*values, *[0.0] * size][:size]
    return tuple(
        float(value) if isfinite(value) and 1 / LARGEST <= abs(value) <= LARGEST else 0.0 for value in padded
    )


@dataclass(frozen=True, eq=False)
class MatrixRequest:
    """A matrix that another page asks the Matrix page to show."""

    # (2, 2) or (3, 3).
    matrix: Matrix
    name: str = "A"
    # Data to transform in place of the letter: (2 or 3, n).
    points: Matrix | None = None
    caption: str = ""


class MatrixPreset(NamedTuple):
    """An example matrix, in its 2×2 and 3×3 forms. Rotations have none: they are built from an angle."""

    title: Text
    in_2d: str = ""
    in_3d: str = ""


PRESETS = {
    "identity": MatrixPreset(Text("Identity"), "1 0; 0 1", "1 0 0; 0 1 0; 0 0 1"),
    "rotation": MatrixPreset(Text("Rotation")),
    "axis": MatrixPreset(Text("Rotation, any axis")),
    "scale": MatrixPreset(Text("Stretch"), "2 0; 0 1/2", "2 0 0; 0 1.5 0; 0 0 1/2"),
    "shear": MatrixPreset(Text("Shear"), "1 1; 0 1", "1 0 1; 0 1 0; 0 0 1"),
    "reflection": MatrixPreset(Text("Reflection"), "0 1; 1 0", "1 0 0; 0 1 0; 0 0 -1"),
    "projection": MatrixPreset(
        Text("Projection"), "4/5 2/5; 2/5 1/5", "2/3 -1/3 -1/3; -1/3 2/3 -1/3; -1/3 -1/3 2/3"
    ),
    "symmetric": MatrixPreset(Text("Symmetric"), "2 1; 1 2", "1.5 0.5 0; 0.5 1 0.5; 0 0.5 1.5"),
    "singular": MatrixPreset(Text("Singular"), "1 -1; 2 -2", "1 0 1; 0 1 1; 1 -1 0"),
    "defective": MatrixPreset(Text("Defective"), "3 1; -1 1", "1 1 0; 0 1 1; 0 0 1"),
    "spiral": MatrixPreset(Text("Spiral"), "1 1; -1 1", "1 -0.5 0; 0.5 1 0; 0 0 0.8"),
}


class LayerPreset(NamedTuple):
    """A named set of layers that illustrates one concept."""

    title: Text
    layers: tuple[str, ...]


LAYER_PRESETS = {
    "overview": LayerPreset(Text("Overview"), MatrixSettings().layers),
    "columns": LayerPreset(Text("Columns"), ("still", "grid", "basis", "vectors")),
    "determinant": LayerPreset(Text("Determinant"), ("still", "grid", "basis", "square", "figure")),
    "hunt": LayerPreset(Text("Find an eigenvector"), ("still", "probe")),
    "eigen": LayerPreset(Text("Eigenvectors"), ("still", "grid", "eigen", "probe")),
    "repeat": LayerPreset(Text("Power iteration"), ("still", "eigen", "repeat")),
    "round": LayerPreset(Text("Circle or sphere"), ("still", "circle", "eigen")),
    "everything": LayerPreset(Text("Everything"), LAYERS),
}


# The page compares its matrix with every preset at each step of a drag.
@lru_cache(4 * len(PRESETS))
def preset_cells(key: str, size: int, angle: float, axis: Point) -> Cells:
    """`angle` is in degrees. A rotation about an axis is 3×3 whatever the size."""
    if key == "axis":
        if not any(axis):
            raise InputError(Text("An axis needs a direction: it cannot be all zeros."))
        matrix = chop(Rotation(float(np.radians(angle)), np.array(axis) / np.linalg.norm(axis)).matrix())
        # Rotations about the diagonal have thirds for entries, which read better than their rounding.
        thirds = (3 * matrix).round() / 3
        return cells_of(thirds if np.abs(matrix - thirds).max() < 1e-14 else matrix)
    if key == "rotation":
        cosine, sine = f"cos({cell_text(angle)}°)", f"sin({cell_text(angle)}°)"
        flat = f"{cosine}, -{sine}; {sine}, {cosine}"
        return read_matrix(flat if size == 2 else flat.replace(";", ", 0;") + ", 0; 0, 0, 1")
    return read_matrix(PRESETS[key].in_2d if size == 2 else PRESETS[key].in_3d)
