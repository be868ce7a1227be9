"""All that follows from an expression: its matrix, its structure and its path."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.notices import InputError
from engine.core.text import Text
from engine.teach.matrices.expressions import Factors, evaluate_matrix, multiplied, written_product
from engine.teach.matrices.paths import Path, direct_path, eigen_path, svd_path
from engine.teach.matrices.settings import MatrixSettings, Mode
from engine.teach.matrices.spectrum import Spectrum, spectrum_of
from engine.teach.matrices.timeline import Timeline
from engine.teach.matrices.turns import even_scale, signed_svd


@dataclass(frozen=True, eq=False)
class Scene:
    factors: Factors
    matrix: Matrix
    spectrum: Spectrum
    path: Path
    mode: Mode
    # Why the path is not of the kind that was asked for.
    excuse: Text | None = None

    @property
    def size(self) -> int:
        return len(self.matrix)

    def is_like(self, other: "Scene") -> bool:
        def essence(scene: Scene) -> object:
            return (
                [(label, matrix.tolist()) for label, matrix in scene.factors],
                scene.mode,
                str(scene.excuse),
            )

        return essence(self) == essence(other)

    @cached_property
    def is_round(self) -> bool:
        """Whether circles stay circles."""
        return even_scale(self.matrix) > 0

    @cached_property
    def name(self) -> str:
        return written_product(self.factors)

    @cached_property
    def operator(self) -> str:
        """The name as it is written in front of a vector."""
        return f"({self.name})" if set(self.name) & set(" /*^") else self.name

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline(self.path)

    @cached_property
    def svd(self) -> tuple[Matrix, Vector, Matrix]:
        return signed_svd(self.matrix, self.spectrum.determinant, self.spectrum.rank)

    @cached_property
    def swapped(self) -> tuple[str, Matrix] | None:
        """The same factors in the opposite order, if that is another expression."""
        backwards = self.factors[::-1]
        if written_product(backwards) == self.name:
            return None
        try:
            return written_product(backwards), multiplied(backwards)
        except InputError:
            return None

    @property
    def order_matters(self) -> bool:
        if self.swapped is None:
            return False
        return bool(np.abs(self.swapped[1] - self.matrix).max() > 1e-12 * np.abs(self.matrix).max())

    @cached_property
    def pole(self) -> Vector:
        """The globe's axis: the first eigenline, which for a rotation is the only one."""
        lines = [space.basis[:, 0] for space in self.spectrum.spaces if space.dimension == 1]
        return lines[0] if lines else np.eye(3)[2]

    def determinant_at(self, time: float) -> float:
        if time >= 1:
            return self.spectrum.determinant
        return 0.0 if self.path.is_flat(time) else float(np.linalg.det(self.path.at(time)))

    def axes_at(self, time: float) -> Matrix:
        """Return the semi-axes of the image of the unit circle or sphere, as columns, longest first."""
        now = self.path.at(time)
        # A circle has no axes of its own, so follow those of the end for as long as they are axes.
        carried = now @ self.svd[2]
        overlaps = carried.T @ carried
        if np.abs(overlaps - np.diag(overlaps.diagonal())).max() <= 1e-9 * overlaps.max():
            return carried
        right = np.linalg.svd(now)[2].T
        return np.asarray(now @ (right * np.where((right * self.svd[2]).sum(axis=0) < 0, -1, 1)))


def scene_of(settings: MatrixSettings) -> Scene:
    factors = evaluate_matrix(settings.expression, settings.values)
    matrix = multiplied(factors)
    spectrum = spectrum_of(matrix)
    excuse = None
    if settings.mode != "direct":
        try:
            path = (svd_path if settings.mode == "svd" else eigen_path)(matrix, spectrum)
            return Scene(factors, matrix, spectrum, path, settings.mode)
        except InputError as error:
            excuse = error.message
    return Scene(factors, matrix, spectrum, direct_path(factors, spectrum), "direct", excuse)
