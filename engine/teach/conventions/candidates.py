"""The PCAs that pasted numbers are compared with."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector
from engine.core.notices import InputError, too_large
from engine.core.progress import Progress, portion
from engine.core.recipe import Recipe
from engine.core.table import Table
from engine.core.text import Text
from engine.stats.pca.analysis import Stages, analyse
from engine.stats.pca.result import Result
from engine.stats.pca.solver import decompose, signs
from engine.stats.prepare.scaling import SCALINGS, Scaler
from engine.teach.conventions.pasted import HEAD
from engine.teach.conventions.variants import Variant


@dataclass(frozen=True, eq=False)
class Fit:
    """The first rows and components of a PCA, which are all that pasted numbers are compared with."""

    recipe: Recipe
    centred: bool
    # How it departs from the user's own PCA.
    causes: tuple[Text, ...]
    count: int
    width: int
    features: tuple[str, ...]
    # Positions in the table.
    rows: Indices
    # The sum of the squared scores on every component: (r,).
    squares: Vector
    weights: Matrix
    scores: Matrix
    scaled: Matrix
    # The root of each scaled variable's sum of squares.
    lengths: Vector
    # For each sign rule, the ±1 that would make each component follow it.
    rules: dict[str, Vector]

    def stretch(self, ddof: int) -> float:
        """What the scaled values are multiplied by when standard deviations divide by n - ddof instead."""
        rule = SCALINGS[self.recipe.scaling]
        by_row = rule.rows == "snv"
        count, power = (self.width, 0.5) if by_row else (self.count, rule.spread.power if rule.spread else 0)
        return float(((count - ddof) / (count - self.recipe.ddof)) ** power) if power else 1.0


class Candidates:
    """Each is fitted when it is first reached, and remembered for the next paste."""

    def __init__(self, table: Table, recipe: Recipe) -> None:
        self.table, self.recipe = table, recipe
        # A recipe cannot be hashed. None stands for a fit that cannot be made.
        self._known: list[tuple[tuple[Recipe, bool], Fit | None]] = []

    def fits(self, variants: Sequence[Variant], stages: Stages, progress: Progress) -> Iterator[Fit]:
        """Those that cannot be made, such as the logarithm of negative values, are passed over."""
        for index, variant in enumerate(variants):
            part = portion(progress, index / len(variants), (index + 1) / len(variants))
            part(0)
            key = variant.recipe, variant.centred
            known = next((entry for entry in self._known if entry[0] == key), None)
            if known is None:
                try:
                    known = key, _fit(analyse(self.table, variant.recipe, part, stages), variant, part)
                except InputError:
                    known = key, None
                self._known.append(known)
            if known[1]:
                yield known[1]


def _fit(result: Result, variant: Variant, progress: Progress) -> Fit:
    recipe, causes, centred = variant
    model = result.model
    scaler, squares, axes = model.scaler, model.squares, model.eigenvectors
    squared_lengths = model.variances * (model.count - model.ddof)
    if not centred:
        if np.abs(scaler.mean).max() > 1e140:
            raise too_large()
        squared_lengths = squared_lengths + model.count * np.square(scaler.mean)
        nothing = np.zeros(len(model.features))
        scaler = Scaler(nothing, nothing + 1, nothing)
        squares, axes = decompose(result.inputs, scaler, progress)
        axes = axes.times(partial(signs, rule=recipe.sign_rule))
    # A large fit has only its leading components at hand, and they tell as much as all would.
    weights, scaled = axes.of(range(min(axes.ready, HEAD))), scaler.centred(result.inputs[:HEAD])
    return Fit(
        recipe,
        centred,
        causes,
        model.count,
        len(model.features),
        model.features[:HEAD],
        result.rows[:HEAD].copy(),
        squares,
        weights[:HEAD].copy(),
        scaled @ weights,
        scaled[:, :HEAD].copy(),
        np.sqrt(squared_lengths[:HEAD]),
        {rule: signs(weights, rule) for rule in ("sum", "largest")},
    )
