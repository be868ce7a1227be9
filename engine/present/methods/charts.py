"""What a method has to show, as plain values that the window knows how to draw."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.core.arrays import Indices, Mask, Matrix
from engine.core.text import Text
from engine.present.charts.chart import Chart
from engine.stats.validation.scoring import Score


@dataclass(frozen=True, eq=False)
class Agreement(Chart):
    """Predicted against observed numbers."""

    score: Score


@dataclass(frozen=True, eq=False)
class Embedding:
    """Rows in a few dimensions."""

    # Positions in the table, ascending.
    rows: Indices
    scores: Matrix
    # For a file, and for an axis.
    names: Sequence[str]
    titles: Sequence[Text | str]
    equal_aspect: bool = True


@dataclass(frozen=True, eq=False)
class Entry:
    """One method in a comparison."""

    key: str
    title: Text
    score: Score
    seconds: float
    # From the fit of the first fold, and which of its rows that fit had not seen.
    embedding: Embedding | None
    held_out: Mask


@dataclass(frozen=True, eq=False)
class ComparisonChart(Chart):
    """The held-out scores of several methods, best first."""

    entries: Sequence[Entry]
