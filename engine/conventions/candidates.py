"""The other PCAs that someone might have made of the open table, likeliest first."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Indices, Matrix, Vector
from engine.conventions.pasted import HEAD
from engine.notices import InputError
from engine.pca.analysis import Stages, analyse
from engine.pca.result import Result
from engine.pca.solver import principal_axes, signs
from engine.prepare.prepared import too_large
from engine.prepare.scaling import SCALINGS, Scaler
from engine.progress import Progress, portion, unwatched
from engine.recipe import Recipe, Role, RowSet
from engine.tables.table import NumberColumn, Table
from engine.text import Plural, Text, listing

COMMON = ("zscore", "center", "minmax")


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
        scaling = self.recipe.scaling
        count = self.width if scaling == "snv" else self.count
        power = {"zscore": 0.5, "snv": 0.5, "pareto": 0.25}.get(scaling, 0)
        return float(((count - ddof) / (count - self.recipe.ddof)) ** power) if power else 1.0


class Candidates:
    """Each is fitted when it is first reached, and remembered for the next paste."""

    def __init__(self, table: Table, recipe: Recipe) -> None:
        self.table, self.recipe = table, recipe
        self._fits: dict[int, Fit | None] = {}

    def fits(self, stages: Stages, progress: Progress = unwatched) -> Iterator[Fit]:
        """Those that cannot be made, such as the logarithm of negative values, are passed over."""
        variants = list(self._variants())
        for index, (recipe, centred, causes) in enumerate(variants):
            part = portion(progress, index / len(variants), (index + 1) / len(variants))
            part(0)
            if index not in self._fits:
                try:
                    result = analyse(self.table, recipe, part, stages)
                    self._fits[index] = _fit(result, recipe, centred, causes, part)
                except InputError:
                    self._fits[index] = None
            if fit := self._fits[index]:
                yield fit

    def _variants(self) -> Iterator[tuple[Recipe, bool, tuple[Text, ...]]]:
        own = self.recipe

        def scaled(
            recipe: Recipe, keys: list[str], *causes: Text
        ) -> Iterator[tuple[Recipe, bool, tuple[Text, ...]]]:
            for key in dict.fromkeys([own.scaling, *keys]):
                yield (
                    recipe.changed(scaling=key),
                    True,
                    (*causes, *[_scaling_cause(key)][key == own.scaling :]),
                )

        yield from scaled(own, [*COMMON])
        uncentred = Text(
            "The data were neither centred nor scaled, as in TruncatedSVD or a bare SVD. That is not a "
            "PCA: its first component mostly points at the mean."
        )
        yield own.changed(scaling="center"), False, (uncentred,)
        yield from scaled(own, [key for key in SCALINGS if key not in COMMON])
        for recipe, cause in self._other_data():
            yield from scaled(recipe, [*COMMON], cause)

    def _other_data(self) -> Iterator[tuple[Recipe, Text]]:
        table, own = self.table, self.recipe
        if len(own.excluded):
            yield own.changed(excluded=RowSet()), Text("The rows that you have excluded were used.")
        used = table.with_role(own, Role.VARIABLE)
        others = table.with_role(own, Role.GROUP, Role.LABEL, Role.IGNORED)
        if spare := [c for c in others if isinstance(c, NumberColumn) and c.low < c.high]:
            for columns in [spare, *([column] for column in spare if 1 < len(spare) <= 4)]:
                cause: Text = Plural(
                    "{names} was used as a variable too.",
                    "{names} were used as variables too.",
                    len(columns),
                    names=listing([column.name for column in columns]),
                )
                yield own.with_roles({column.id: Role.VARIABLE for column in columns}), cause
        if any(column.missing for column in used):
            if own.missing != "drop":
                yield own.changed(missing="drop"), Text("Rows with a missing cell were left out.")
            if own.missing != "mean":
                yield own.changed(missing="mean"), Text("Missing cells were filled with their column's mean.")
        cause = Text("No logarithms were taken.") if own.log else Text("Natural logarithms were taken first.")
        yield own.changed(log=not own.log), cause


def _scaling_cause(scaling: str) -> Text:
    if scaling == "center":
        return Text("The data were not scaled, only centred: it is the PCA of the covariance matrix.")
    if scaling == "zscore":
        return Text("The data were scaled to z-scores: it is the PCA of the correlation matrix.")
    return Text("The data had another scaling: {scaling}.", scaling=SCALINGS[scaling].title)


def _fit(result: Result, recipe: Recipe, centred: bool, causes: tuple[Text, ...], progress: Progress) -> Fit:
    model = result.model
    if not centred:
        nothing = np.zeros(len(model.features))
        scaler = Scaler(nothing, nothing + 1, nothing)
        if np.abs(model.scaler.mean).max() > 1e140:
            raise too_large()
        squares, axes = principal_axes(result.inputs, scaler, progress)
        axes *= signs(axes, recipe.sign_rule)
        model = replace(model, scaler=scaler, weights=axes, eigenvalues=squares / (model.count - model.ddof))
    weights, scaled = model.weights[:, :HEAD], model.scaler.centred(result.inputs[:HEAD])
    return Fit(
        recipe,
        centred,
        causes,
        model.count,
        len(model.features),
        model.features[:HEAD],
        result.rows[:HEAD].copy(),
        model.squares,
        weights[:HEAD].copy(),
        scaled @ weights,
        scaled[:, :HEAD].copy(),
        np.sqrt(model.variances[:HEAD] * (model.count - model.ddof)),
        {rule: signs(weights, rule) for rule in ("sum", "largest")},
    )
