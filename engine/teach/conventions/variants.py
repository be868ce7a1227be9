"""The other ways in which someone might have analysed the open table, likeliest first."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from engine.core.recipe import Recipe, Role, RowSet
from engine.core.table import Column, NumberColumn, Table
from engine.core.text import Plural, Text, listing
from engine.stats.prepare.scaling import SCALINGS
from engine.stats.prepare.steps.logarithm import logarithm_in, with_logarithm

COMMON = ("zscore", "center", "minmax")
# Columns are added or left out one at a time only where they are this few, and the table this short.
FEW_COLUMNS, FEW_ROWS = 15, 50_000


class Variant(NamedTuple):
    recipe: Recipe
    # How it departs from the user's own PCA.
    causes: tuple[Text, ...]
    centred: bool = True


def places_of(labels: Sequence[str], names: Sequence[str]) -> list[int] | None:
    """Return where each label is among the names, if all are. R respells names, with dots and an X."""

    def key(name: str) -> str:
        return "".join(filter(str.isalnum, name)).casefold()

    if not labels or not all(labels):
        return None
    places = {start + key(name): place for start in ("x", "") for place, name in enumerate(names)}
    found = [places.get(key(label), -1) for label in labels]
    return found if -1 not in found and len({*found}) == len(found) else None


def of_the_same_data(own: Recipe) -> Iterator[Variant]:
    yield from _scaled(own, ["zscore", "center"])
    cause = Text(
        "The data were neither centred nor scaled, as in TruncatedSVD or a bare SVD. That is not a PCA: its "
        "first component mostly points at the mean."
    )
    # Straight after centring alone, whose fit it starts from.
    yield Variant(own.changed(scaling="center"), (cause,), centred=False)
    yield from list(_scaled(own, [key for key in SCALINGS if key not in ("zscore", "center")]))[1:]


def of_other_data(table: Table, own: Recipe, row_names: Iterable[Sequence[str]]) -> Iterator[Variant]:
    """`row_names` are those of the pasted tables, which may tell what the variables were."""
    hidden = own.ids_with(Role.IGNORED)
    numeric: list[Column] = [
        c for c in table.columns if isinstance(c, NumberColumn) and c.low < c.high and c.id not in hidden
    ]
    used = table.with_role(own, Role.VARIABLE)
    ids = {column.id for column in used}
    spare = [column for column in numeric if column.id not in ids]

    def using(added: Sequence[Column], dropped: Sequence[Column] = ()) -> Iterator[Variant]:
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
        if places := places_of(labels, [column.name for column in numeric]):
            named = {numeric[place].id for place in places}
            yield from using([c for c in spare if c.id in named], [c for c in used if c.id not in named])
    if len(own.excluded):
        cause = Text("The rows that you have excluded were used.")
        yield from _scaled(own.changed(excluded=RowSet()), COMMON, cause)
    yield from using(spare)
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


def _scaled(recipe: Recipe, scalings: Sequence[str], *causes: Text) -> Iterator[Variant]:
    yield Variant(recipe, causes)
    for scaling in scalings:
        if scaling != recipe.scaling:
            yield Variant(recipe.changed(scaling=scaling), (*causes, _scaling_cause(scaling)))


def _scaling_cause(scaling: str) -> Text:
    if scaling == "center":
        return Text("The data were not scaled, only centred: it is the PCA of the covariance matrix.")
    if scaling == "zscore":
        return Text("The data were scaled to z-scores: it is the PCA of the correlation matrix.")
    return Text("The data had another scaling: {scaling}.", scaling=SCALINGS[scaling].title)
