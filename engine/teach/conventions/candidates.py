"""The other ways in which someone may have analysed the open table, and their PCAs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector
from engine.core.notices import InputError, too_large
from engine.core.progress import Progress, portion
from engine.core.recipe import Recipe, Role, RowSet
from engine.core.table import Column, NumberColumn, Table
from engine.core.text import Plural, Text, listing
from engine.stats.pca.analysis import Stages, analyse
from engine.stats.pca.result import PcaResult
from engine.stats.pca.solver import decompose, signs
from engine.stats.prepare.scaling import SCALINGS, Scaler
from engine.stats.prepare.steps.logarithm import logarithm_in, with_logarithm
from engine.teach.conventions.pasted import HEAD

COMMON = ("zscore", "center", "minmax")
# Columns are added or left out one at a time only where they are this few, and the table this short.
FEW_COLUMNS, FEW_ROWS = 15, 50_000


class RecipeVariant(NamedTuple):
    """A recipe that someone else may have used, and how it differs from the user's."""

    recipe: Recipe
    causes: tuple[Text, ...]
    centred: bool = True


def indices_of(labels: Sequence[str], names: Sequence[str]) -> list[int] | None:
    """Return where each label is among the names, if all are. R respells names, with dots and an X."""

    def key(name: str) -> str:
        return "".join(filter(str.isalnum, name)).casefold()

    if not labels or not all(labels):
        return None
    places = {start + key(name): place for start in ("x", "") for place, name in enumerate(names)}
    found = [places.get(key(label), -1) for label in labels]
    return found if -1 not in found and len({*found}) == len(found) else None


def same_data_variants(own: Recipe) -> Iterator[RecipeVariant]:
    yield from _scaled(own, ["zscore", "center"])
    cause = Text(
        "The data were neither centred nor scaled, as in TruncatedSVD or a bare SVD. That is not a PCA: its "
        "first component mostly points at the mean."
    )
    # Straight after centring alone, whose fit it starts from.
    yield RecipeVariant(own.changed(scaling="center"), (cause,), centred=False)
    yield from list(_scaled(own, [key for key in SCALINGS if key not in ("zscore", "center")]))[1:]


def other_data_variants(
    table: Table, own: Recipe, row_names: Iterable[Sequence[str]]
) -> Iterator[RecipeVariant]:
    """`row_names` are those of the pasted tables, which may tell what the variables were."""
    hidden = own.ids_with(Role.IGNORED)
    numeric: list[Column] = [
        c for c in table.columns if isinstance(c, NumberColumn) and c.low < c.high and c.id not in hidden
    ]
    used = table.with_role(own, Role.VARIABLE)
    ids = {column.id for column in used}
    unused = [column for column in numeric if column.id not in ids]

    def using(added: Sequence[Column], dropped: Sequence[Column] = ()) -> Iterator[RecipeVariant]:
        roles = {c.id: Role.VARIABLE for c in added} | {c.id: Role.SUPPLEMENTARY for c in dropped}
        more, fewer = (listing([column.name for column in columns]) for columns in (added, dropped))
        causes = [
            Plural(
                "{names} was used as a variable too.",
                "{names} were used as variables too.",
                len(added),
                names=more,
            ),
            Plural(
                "{names} was not among the variables.",
                "{names} were not among the variables.",
                len(dropped),
                names=fewer,
            ),
        ]
        if roles:
            yield from _scaled(own.with_roles(roles), COMMON, *(cause for cause in causes if cause.n))

    for labels in row_names:
        if places := indices_of(labels, [column.name for column in numeric]):
            named = {numeric[place].id for place in places}
            yield from using([c for c in unused if c.id in named], [c for c in used if c.id not in named])
    if len(own.excluded):
        cause = Text("The rows that you have excluded were used.")
        yield from _scaled(own.changed(excluded=RowSet()), COMMON, cause)
    yield from using(unused)
    if any(column.missing for column in used):
        for rule, cause in (
            ("drop", Text("Rows with a missing cell were left out.")),
            ("mean", Text("Missing cells were filled with their column's mean.")),
        ):
            if rule != own.missing:
                yield from _scaled(own.changed(missing=rule), COMMON, cause)
    logged = logarithm_in(own.steps)
    cause = Text("No logarithms were taken.") if logged else Text("Natural logarithms were taken first.")
    yield from _scaled(own.changed(steps=with_logarithm(own.steps, None if logged else "log")), COMMON, cause)
    if len(numeric) <= FEW_COLUMNS and len(table) <= FEW_ROWS:
        for column in numeric:
            yield from using([], [column]) if column.id in ids else using([column])


def _scaled(recipe: Recipe, scalings: Sequence[str], *causes: Text) -> Iterator[RecipeVariant]:
    yield RecipeVariant(recipe, causes)
    for scaling in scalings:
        if scaling != recipe.scaling:
            yield RecipeVariant(recipe.changed(scaling=scaling), (*causes, _scaling_cause(scaling)))


def _scaling_cause(scaling: str) -> Text:
    if scaling == "center":
        return Text("The data were not scaled, only centred: it is the PCA of the covariance matrix.")
    if scaling == "zscore":
        return Text("The data were scaled to z-scores: it is the PCA of the correlation matrix.")
    return Text("The data had another scaling: {scaling}.", scaling=SCALINGS[scaling].title)


@dataclass(frozen=True, eq=False)
class CandidateFit:
    """The leading rows and components of one candidate PCA, to compare with pasted numbers."""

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

    def ddof_factor(self, ddof: int) -> float:
        """Return the factor on the scaled values if standard deviations divide by n - ddof instead."""
        rule = SCALINGS[self.recipe.scaling]
        by_row = rule.rows == "snv"
        count, power = (self.width, 0.5) if by_row else (self.count, rule.spread.power if rule.spread else 0)
        return float(((count - ddof) / (count - self.recipe.ddof)) ** power) if power else 1.0


class CandidateCache:
    """The candidate PCAs of a table. Each is fitted on first use, and cached for the next paste."""

    def __init__(self, table: Table, recipe: Recipe) -> None:
        self.table, self.recipe = table, recipe
        # A recipe cannot be hashed. None stands for a fit that cannot be made.
        self._known: list[tuple[tuple[Recipe, bool], CandidateFit | None]] = []

    def fits(
        self, variants: Sequence[RecipeVariant], stages: Stages, progress: Progress
    ) -> Iterator[CandidateFit]:
        """Skip the variants that cannot be fitted, such as the logarithm of negative values."""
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


def _fit(result: PcaResult, variant: RecipeVariant, progress: Progress) -> CandidateFit:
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
    return CandidateFit(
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
