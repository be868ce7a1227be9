"""Matrices of figures made ready to draw: as a heat map, as curves, or as ranked bars."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector
from engine.core.text import fixed, number

FEWEST_ON_CURVE, CURVE_BANDS = 8, 400
_POSITION = re.compile(r"\s*(?:[-+]?\d+(?:[.,]\d+)?)\s*|\D*\d+(?:[.,]\d+)?\s*(?:nm|µm|um|cm-1|ppm|Hz)\s*")
_DIGITS = re.compile(r"(?:^\s*[-+])?\d+(?:[.,]\d+)?")


def figure(value: float, span: float) -> str:
    """Write one of several values that spread over `span`: in line with the others, where decimals suit."""
    if value != value:
        return "–"
    if isinstance(value, int):
        return f"{value:,}"
    return fixed(value) if 0.2 < span < 100 else number(value, 3 if span > 1 else 2)


@dataclass(frozen=True, eq=False)
class Heat:
    rows: Sequence[str]
    columns: Sequence[str]
    # NaN where there is no figure.
    values: Matrix
    # The colours run from -limit, or from 0 if it is not signed, to limit.
    limit: float
    caption: str = ""
    signed: bool = True

    def steps(self, count: int) -> Indices:
        """Return each cell's colour out of `count` from -limit to limit; a blank cell's is `count`."""
        places = (self.values / (self.limit or 1)).clip(-1, 1)
        return np.asarray(np.nan_to_num(((places + 1) / 2 * (count - 1)).round(), nan=count), np.uint8)


def is_position(name: str) -> bool:
    return _POSITION.fullmatch(name) is not None


def positions_of(names: Sequence[str]) -> Vector | None:
    """Return the numbers that name the variables, as wavelengths do, or None if they are not all numbers."""
    if len(names) < FEWEST_ON_CURVE or not all(map(is_position, names)):
        return None
    positions = np.array([float(_DIGITS.findall(name)[0].replace(",", ".")) for name in names])
    return positions if np.isfinite(positions).all() and np.ptp(positions) > 0 else None


@dataclass(frozen=True, eq=False)
class Curves:
    names: Sequence[str]
    title: str
    # Ascending: (p,).
    positions: Vector
    # One column a curve: (p, k).
    values: Matrix
    # Each curve as it is drawn: (2, m).
    traces: Sequence[Matrix]
    # The variables that have no position.
    left_out: Sequence[str] = ()


def curves_along(positions: Vector, values: Matrix, names: Sequence[str], title: str) -> Curves:
    order = np.argsort(positions, kind="stable")
    traces = [_traced(positions[order], curve) for curve in values[order].T]
    return Curves(names, title, positions[order], values[order], traces)


def _traced(positions: Vector, values: Vector) -> Matrix:
    """A long curve keeps the lowest and the highest point of each narrow band, so no peak is lost."""
    kept = np.arange(len(positions))
    if len(kept) > 2 * CURVE_BANDS:
        bands = np.array_split(kept, CURVE_BANDS)
        kept = np.unique([(band[values[band].argmin()], band[values[band].argmax()]) for band in bands])
    return np.array([positions[kept], values[kept]])


@dataclass(frozen=True, eq=False)
class Ranking:
    """Variables with a bar each, and figures beside it. Everything but `order` is in the variables' order."""

    names: Sequence[str]
    title: str
    lengths: Vector
    figures: Sequence[tuple[str, Vector]]
    order: Indices
    # The decimals that line the figures up, where they are all of one size.
    places: int | None = None

    def written(self, value: float) -> str:
        return number(value) if self.places is None else fixed(value, self.places)
