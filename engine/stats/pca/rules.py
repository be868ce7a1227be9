"""The rules for how many components to keep, side by side."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Vector
from engine.core.text import Text, number
from engine.stats.pca.model import Model
from engine.stats.validation.stability import ROUNDING, Trust, leading_run


@dataclass(frozen=True)
class Rule:
    """One way to decide how many components to keep."""

    key: str
    title: Text
    explanation: Text
    # None while it is not known yet.
    count: int | None


def rules(model: Model, trust: Trust | None, threshold: float) -> list[Rule]:
    return [
        Rule(
            "parallel",
            Text("Parallel analysis"),
            Text(
                "Components that hold more variance than in 95% of shuffled tables, "
                "or that stand out from the noise left once the earlier ones are taken out."
            ),
            trust.suggested if trust else None,
        ),
        Rule(
            "kaiser",
            Text("Kaiser"),
            Text(
                "Components whose eigenvalue is above the mean, here {mean}. "
                "For z-scores that is 1, unless there are no more rows than variables.",
                mean=number(kaiser_share(model) * model.eigenvalues[0] / model.explained[0]),
            ),
            _kaiser_count(model),
        ),
        Rule(
            "broken_stick",
            Text("Broken stick"),
            Text("Components longer than the pieces of a stick broken at random. It often keeps too few."),
            _broken_stick_count(model),
        ),
        Rule(
            "threshold",
            Text("{share:.0%} of the variance", share=threshold),
            Text("The fewest components that together reach this share."),
            _threshold_count(model, threshold),
        ),
    ]


def broken_stick(model: Model) -> Vector:
    """Return the expected lengths of the pieces of a stick broken at random, longest first: (r,)."""
    return np.cumsum(1 / np.arange(model.rank, 0, -1))[::-1] / model.rank


def kaiser_share(model: Model) -> float:
    """The share of the mean of the eigenvalues that can be above zero, of which n rows have at most n-1."""
    return 1 / min(len(model.features), model.count - 1)


def _kaiser_count(model: Model) -> int:
    return leading_run(model.explained > kaiser_share(model) + ROUNDING)


def _broken_stick_count(model: Model) -> int:
    return leading_run(model.explained > broken_stick(model) + ROUNDING)


def _threshold_count(model: Model, share: float) -> int:
    return min(leading_run(model.cumulative < share - ROUNDING) + 1, model.rank)
