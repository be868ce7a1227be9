"""What a scaling can divide each column by: how it is measured, and how every page and script writes it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Vector
from engine.core.text import Text
from engine.stats.prepare.moments import Moments


@dataclass(frozen=True)
class Spread:
    name: Text
    # From the moments and the ddof.
    measure: Callable[[Moments, int], Vector]
    # For the Steps page: its sentences, its formula (SD stands for that of the standard deviation), and the
    # lines of NumPy that make `s` from the centred `D`.
    story: Text
    formula: str
    numpy: tuple[str, ...]
    # For the exported script: an expression in the frame {known}.
    pandas: str
    # The Steps page works it out in full if it is the variance to the power 0.5 or 0.25, or the distance up
    # from a `start`, as the sentence `span` says. Otherwise it gives the formula and the answer.
    power: float = 0
    start: Callable[[Moments], Vector] | None = None
    span: Text | None = None
    # If it can be zero in a column that varies: the refusal, from the names of such columns.
    when_zero: Callable[[Text], Text] | None = None


STANDARD_DEVIATION = Spread(
    Text("Standard deviation"),
    lambda moments, ddof: moments.standard_deviation(ddof),
    Text(
        "Dividing by the standard deviation gives z-scores, which have no units. Now no variable counts "
        "for more just because its numbers are larger."
    ),
    "SD",
    ("s = D.std(axis=0, ddof={ddof})",),
    "{known}.std(ddof={ddof})",
    power=0.5,
)
ROOT_OF_DEVIATION = Spread(
    Text("Root of the SD"),
    lambda moments, ddof: np.sqrt(moments.standard_deviation(ddof)),
    Text(
        "Pareto scaling divides by the square root of the standard deviation. Wide variables still count "
        "for more, but less so than before."
    ),
    r"\sqrt{SD}",
    ("s = np.sqrt(D.std(axis=0, ddof={ddof}))",),
    "np.sqrt({known}.std(ddof={ddof}))",
    power=0.25,
)
RANGE = Spread(
    Text("Range"),
    lambda moments, ddof: moments.high - moments.low,
    Text("Each column is divided by its range. This equals stretching it from 0 to 1 and then centring it."),
    r"\text{max}_j - \text{min}_j",
    ("s = D.max(axis=0) - D.min(axis=0)",),
    "({known}.max() - {known}.min())",
    start=lambda moments: moments.low,
    span=Text("The largest value of the column minus the smallest."),
)
INTERQUARTILE_RANGE = Spread(
    Text("Interquartile range"),
    lambda moments, ddof: moments.quartiles[2] - moments.quartiles[0],
    Text(
        "Each column is divided by its interquartile range, which outliers hardly move. This equals "
        "robust scaling followed by centring."
    ),
    "Q_{3j} - Q_{1j}",
    ("q1, q3 = np.quantile(D, [0.25, 0.75], axis=0)", "s = q3 - q1"),
    "({known}.quantile(0.75) - {known}.quantile(0.25))",
    start=lambda moments: moments.quartiles[0],
    span=Text("The upper quartile of the column minus the lower."),
    when_zero=lambda names: Text(
        "Robust scaling cannot divide by the interquartile range of {names}, which is zero.", names=names
    ),
)
