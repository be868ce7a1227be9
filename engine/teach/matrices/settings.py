"""Everything that the user has chosen on the Matrix page, as plain values."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import isfinite
from typing import Literal

import numpy as np

from engine.core.arrays import Matrix
from engine.core.notices import InputError
from engine.present.charts.camera import Camera
from engine.teach.matrices.cells import Cells, cells_of, resized, values_of
from engine.teach.matrices.expressions import LARGEST, LONGEST, RESERVED
from engine.teach.matrices.request import MatrixRequest

Mode = Literal["direct", "svd", "eigen"]
Point = tuple[float, ...]

# In space, "square" is the unit cube and "circle" the globe.
LAYERS = ("still", "grid", "basis", "square", "circle", "figure", "eigen", "probe", "repeat", "vectors")
# A cloud of data is easier to read without the square and the probe.
DATA_LAYERS = ("still", "grid", "basis", "figure", "eigen", "vectors")
# No E, because 2E+3A would be read as 2000 A.
MATRIX_NAMES, VECTOR_NAMES = "ABCDMN", "vuwp"
SPEEDS = (0.25, 0.5, 1.0, 2.0, 4.0)
MOST_REPEATS, MOST_POINTS = 40, 5000
# From here neither the diagonal (1, 1, 1) nor the plane across it is seen edge on.
USUAL_CAMERA = Camera(-28.0, 22.0)


@dataclass(frozen=True)
class NamedMatrix:
    name: str = "A"
    cells: Cells = (("1", "0"), ("0", "1"))


@dataclass(frozen=True)
class MatrixSettings:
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
    # A cloud to move in place of the letter, as one row for each coordinate, and what it is.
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
        """Those of the matrix in the editor."""
        return next(entry.cells for entry in self.matrices if entry.name == self.editing)

    @property
    def names(self) -> list[str]:
        return [entry.name for entry in self.matrices]

    @property
    def values(self) -> dict[str, Matrix]:
        return {entry.name: values_of(entry.cells) for entry in self.matrices}

    def with_size(self, size: int, earlier: Sequence[NamedMatrix] = ()) -> "MatrixSettings":
        """A matrix that is still the corner of an `earlier` one becomes that one again."""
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
        """The picture follows the editor, unless it shows more than a single matrix."""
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

    def with_request(self, request: MatrixRequest) -> "MatrixSettings":
        name = request.name if _is_name(request.name) else "A"
        shown = replace(self.with_cells(cells_of(request.matrix), name), expression=name, mode="direct")
        figure = () if request.figure is None else tuple(map(tuple, request.figure[:, :MOST_POINTS].tolist()))
        layers = DATA_LAYERS if figure else self.layers
        return replace(shown, figure=figure, caption=request.caption, layers=layers).mended()

    def mended(self) -> "MatrixSettings":
        """Return settings that can be shown, whatever a file or a lesson put in them."""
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
