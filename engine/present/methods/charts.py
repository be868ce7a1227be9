"""What a method has to show, as plain values that the window knows how to draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from engine.core.arrays import Indices, Mask, Matrix, Vector
from engine.core.text import Text
from engine.stats.validation.scoring import Score


@dataclass(frozen=True, eq=False)
class Chart:
    """By itself, the place of a chart that is still being worked out."""

    title: Text | str
    # How to read it.
    tip: Text | str


@dataclass(frozen=True, eq=False)
class Line:
    x: Vector
    y: Vector
    name: Text | str = ""
    # "accent", "faint", "danger", or the index of a hue.
    ink: str | int = "accent"
    style: Literal["line", "dashes", "dots", "bars"] = "line"
    # The ends of a band round it: (2, n).
    band: Matrix | None = None


@dataclass(frozen=True)
class Marker:
    """An upright line. With the name of a setting, dragging it sets that."""

    x: float
    text: Text
    setting: str = ""


@dataclass(frozen=True, eq=False)
class Lines(Chart):
    x_title: Text | str
    y_title: Text | str
    lines: Sequence[Line]
    marker: Marker | None = None
    x_kind: Literal["number", "count", "log", "share"] = "number"
    # Whether the lines are named where they start, not in a legend.
    name_ends: bool = False
    # Whether the upright axis takes in zero, as it always does for columns.
    from_zero: bool = False


@dataclass(frozen=True, eq=False)
class Bars(Chart):
    """A row for each variable, in the given order, and a column of bars under each heading."""

    names: Sequence[str]
    order: Indices
    columns: Sequence[tuple[Text | str, Vector]]
    # The others are drawn faintly.
    chosen: Mask | None = None
    as_shares: bool = False


@dataclass(frozen=True, eq=False)
class Agreement(Chart):
    """Predicted against observed numbers."""

    score: Score


@dataclass(frozen=True, eq=False)
class Confusion(Chart):
    """How many rows of each group, down, were taken for each group, across."""

    groups: Sequence[str]
    counts: Indices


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
class Standings(Chart):
    entries: Sequence[Entry]
