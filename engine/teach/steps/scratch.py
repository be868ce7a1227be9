"""The scratch copy: a small editable table, made from the plotted variables or a Gaussian sample."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import Indices, Matrix, sample_of
from engine.core.notices import InputError
from engine.core.recipe import Recipe, Role
from engine.core.table import NumberColumn, Table, as_matrix, number_columns
from engine.core.text import Text, number, tr
from engine.io.cells import to_number
from engine.present.charts.cloud import Cloud
from engine.present.charts.colouring import plain
from engine.present.formula import tex_number
from engine.teach.matrices.exact import TOLERANCE
from engine.teach.matrices.expressions import LARGEST as LARGEST_ENTRY
from engine.teach.matrices.expressions import SMALLEST
from engine.teach.steps.picture import FramedCloud, Subspace

# Few enough points to refit at every step of a drag, and values whose squares do not overflow.
MOST_POINTS, FEWEST_POINTS, LARGEST = 2000, 2, 1e100


def scratch_table(points: Matrix, names: Sequence[str], row_ids: Indices | None = None) -> Table:
    """Make a table of points in columns: (d, n)."""
    columns = number_columns(range(1, len(names) + 1), names, np.array(points, float, order="C"))
    return Table(
        tr("Scratch copy"), tuple(columns), np.arange(points.shape[1]) if row_ids is None else row_ids
    )


def scratch_recipe(like: Recipe) -> Recipe:
    """Centring alone keeps the arrows true to the points on screen. No column is left out, even if flat."""
    roles = dict.fromkeys((1, 2, 3), Role.VARIABLE)
    return Recipe(roles, scaling="center", ddof=like.eigenvalue_ddof, sign_rule=like.sign_rule)


def points_of(table: Table) -> Matrix:
    return as_matrix([column for column in table.columns if isinstance(column, NumberColumn)]).T


def copy_of(subspace: Subspace) -> Table:
    """Copy the plotted variables, centred and scaled, so that the copy has the same principal axes."""
    calc = subspace.calc
    return scratch_table(
        subspace.scaled(sample_of(calc.count, MOST_POINTS, calc.recipe.seed)), subspace.scaled_names
    )


def with_points(table: Table, points: Matrix) -> Table:
    if not FEWEST_POINTS <= points.shape[1] <= MOST_POINTS:
        raise InputError(
            Text("A scratch copy holds from {few} to {most:,} points.", few=FEWEST_POINTS, most=MOST_POINTS)
        )
    same_rows = points.shape[1] == len(table)
    return scratch_table(
        points, [column.name for column in table.columns], table.row_ids if same_rows else None
    )


def cloud_of(table: Table) -> Cloud:
    """Return the points, with a margin to drag them into."""
    points, names = points_of(table), [column.name for column in table.columns]
    low, high = points.min(axis=1), points.max(axis=1)
    margin = 0.12 * ((high - low).max() or 1.0)
    box = np.array([low - margin, high + margin])
    return FramedCloud(points, np.arange(len(table)), names, plain(len(table)), box=box)


def summary_of(subspace: Subspace) -> str:
    """Return the covariance matrix and its eigenvalues, in the notation of engine/present/formula.py."""
    rows = ";".join(
        "&".join(tex_number(number(value, 3)) for value in line) for line in subspace.covariance.tolist()
    )
    shares = 100 * subspace.eigenvalues / subspace.eigenvalues.sum()
    lines = [
        rf"λ_{index + 1} = {tex_number(number(value))} \quad {share:.1f}%"
        for index, (value, share) in enumerate(zip(subspace.eigenvalues, shares, strict=True))
    ]
    return r" \newline ".join([rf"\mat{{C}} = \matrix{{{rows}}}", *lines])


def saved(table: Table) -> tuple[tuple[str, tuple[float, ...]], ...]:
    names = (column.name for column in table.columns)
    return tuple(zip(names, map(tuple, points_of(table).tolist()), strict=True))


def restored(columns: Sequence[tuple[str, Sequence[float]]]) -> Table | None:
    """Undo `saved`, or return None for what is not a scratch copy."""
    lengths = {len(values) for _, values in columns}
    if len(columns) not in (2, 3) or len(lengths) > 1 or not FEWEST_POINTS <= max(lengths) <= MOST_POINTS:
        return None
    points = np.array([values for _, values in columns], float)
    return scratch_table(points, [name for name, _ in columns]) if (np.abs(points) < LARGEST).all() else None


def read_mean(texts: Sequence[str]) -> tuple[float, ...]:
    values = [to_number(text.replace("−", "-")) for text in texts]
    for text, value in zip(texts, values, strict=True):
        if value is None or not abs(value) < LARGEST:
            raise InputError(Text("The mean needs a number in each box, not “{text}”.", text=text[:20]))
    return tuple(value or 0.0 for value in values)


@dataclass(frozen=True)
class Gaussian:
    """A multivariate normal distribution, and the size and seed of a sample from it."""

    mean: tuple[float, ...] = (0.0, 0.0)
    covariance: tuple[tuple[float, ...], ...] = ((2.0, 1.0), (1.0, 2.0))
    count: int = 200
    seed: int = 0

    def resized(self, size: int) -> "Gaussian":
        """A new variable has the mean 0 and the variance 1, and is unrelated to the others."""
        covariance, common = np.eye(size), min(size, len(self.mean))
        covariance[:common, :common] = np.array(self.covariance)[:common, :common]
        return replace(self, mean=(*self.mean, 0.0)[:size], covariance=tuple(map(tuple, covariance.tolist())))

    def is_in_range(self) -> bool:
        """Whether the form could hold these values, be the matrix a valid covariance or not."""
        sizes = {len(self.mean), len(self.covariance), *map(len, self.covariance)}
        return (
            sizes in ({2}, {3})
            and all(x == 0 or SMALLEST < abs(x) < LARGEST_ENTRY for line in self.covariance for x in line)
            and all(abs(value) < LARGEST for value in self.mean)
            and FEWEST_POINTS <= self.count <= MOST_POINTS
            and 0 <= self.seed < 2**31
        )

    def table(self) -> Table:
        covariance = np.array(self.covariance, float)
        check_covariance(covariance)
        eigenvalues, axes = np.linalg.eigh(covariance)
        # The symmetric root changes smoothly with the matrix, so one seed gives one cloud, transformed.
        root = axes * np.sqrt(np.where(eigenvalues > 1e-14 * eigenvalues[-1], eigenvalues, 0)) @ axes.T
        noise = np.random.default_rng(self.seed).standard_normal((self.count, len(root)))
        return scratch_table(np.array(self.mean)[:, None] + root @ noise.T, "xyz"[: len(root)])


def check_covariance(matrix: Matrix) -> None:
    """Raise InputError unless the matrix is symmetric and positive semidefinite."""
    size = float(np.abs(matrix).max())
    if not 0 < size < LARGEST:
        raise InputError(Text("A covariance matrix needs a variance above zero, and of a sensible size."))
    row, column = divmod(int(np.abs(matrix - matrix.T).argmax()), len(matrix))
    if abs(matrix[row, column] - matrix[column, row]) > TOLERANCE * size:
        words = {"one": number(matrix[row, column], 12), "other": number(matrix[column, row], 12)}
        message = Text(
            "A covariance matrix is symmetric, but entry ({i}, {j}) is {one} and ({j}, {i}) is {other}.",
            i=row + 1,
            j=column + 1,
            **words,
        )
        raise InputError(message)
    if (least := float(np.linalg.eigvalsh(matrix)[0])) < -TOLERANCE * size:
        raise InputError(
            Text(
                "This is not a covariance matrix: it has the negative eigenvalue {value}.",
                value=number(least),
            )
        )
