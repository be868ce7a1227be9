"""The projection of a centred 2D cloud onto a line: the variance along it and the error across it."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.text import tr
from engine.present.charts.cloud import Cloud
from engine.present.charts.colouring import Colouring
from engine.present.charts.lines import LineChart, ReferenceLine, Scale, Series
from engine.present.formula import format_value, tex_number
from engine.teach.matrices.exact import NEGLIGIBLE
from engine.teach.steps.picture import FramedCloud, Subspace

# A line within this many degrees of the first component counts as on it: one key press.
FOUND_WITHIN = 1.0


def direction(degrees: float | Vector) -> Matrix:
    return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def angle_of(x: float, y: float) -> float:
    """A line has no head or tail, so its angle runs from 0 up to 180 degrees."""
    return float(np.degrees(np.arctan2(y, x)) % 180 % 180)


def projected(points: Matrix, degrees: float) -> Matrix:
    """Project points orthogonally onto the line: (2, n) -> (2, n)."""
    along = direction(degrees)
    return np.outer(along, along @ points)


@dataclass(frozen=True)
class LineProjection:
    """Variance and error as functions of the line's angle. They need only the 2×2 covariance matrix."""

    subspace: Subspace

    @property
    def total(self) -> float:
        return float(np.trace(self.subspace.covariance))

    @property
    def best(self) -> float | None:
        """The angle of the first component, or None if the eigenvalues are equal."""
        first, second = self.subspace.eigenvalues
        return angle_of(*self.subspace.axes[:, 0]) if first - second > NEGLIGIBLE * first else None

    def curves(self, degrees: Vector) -> Matrix:
        """Return the variance of the projections, and the squared residuals over the same divisor: (2, m)."""
        both = np.array([direction(degrees), direction(degrees + 90)])
        variances = np.einsum("sim,ij,sjm->sm", both, self.subspace.covariance, both)
        return np.where(variances > 1e-14 * self.total, variances, 0.0)

    def at(self, degrees: float) -> tuple[float, float]:
        variance, error = self.curves(np.array([degrees]))[:, 0].tolist()
        return variance, error

    def formula(self, degrees: float) -> str:
        variance, error, total = (
            tex_number(format_value(value)) for value in (*self.at(degrees), self.total)
        )
        along, across = tr("variance"), tr("error")
        return rf"\text{{{along}}} + \text{{{across}}} = {variance} + {error} = {total}"

    def chart(self, angle: float) -> LineChart:
        angles = np.linspace(0, 180, 181)
        variance, error = self.curves(angles)
        series = [
            Series(angles, variance, tr("Variance along")),
            Series(angles, error, tr("Error across"), "danger", "dashes"),
            Series(angles[[0, -1]], np.full(2, self.total), tr("Their sum"), "faint", "dashes"),
        ]
        best = None if self.best is None else ReferenceLine(self.best, self.subspace.component_names[0])
        across, up = Scale(tr("Angle of the line"), "degrees"), Scale(limits=(0, 1.16 * (self.total or 1)))
        return LineChart(across, up, series, best, cursor=angle)

    def verdict(self, degrees: float) -> str:
        if self.best is None:
            return tr("The eigenvalues are equal: every line explains half of the variance.")
        share = self.at(degrees)[0] / self.total
        if abs((degrees - self.best + 90) % 180 - 90) > FOUND_WITHIN:
            return tr(
                "At {angle:.1f}° the line explains {share:.1%} of the variance.", angle=degrees, share=share
            )
        return tr(
            "Found it: {component} lies at {angle:.1f}° and explains {share:.1%}.",
            component=self.subspace.component_names[0],
            angle=self.best,
            share=self.subspace.eigenvalues[0] / self.total,
        )

    def cloud(self, colouring: Colouring) -> Cloud:
        """Return the points, in a view that holds their projections at any angle."""
        subspace = self.subspace
        points = subspace.scaled()
        extent = np.full(2, np.sqrt(np.einsum("ij,ij->j", points, points).max()) or 1.0)
        box = np.array([-extent, extent])
        return FramedCloud(
            points, subspace.calc.result.rows, subspace.scaled_names, colouring, box=box
        ).ready()
