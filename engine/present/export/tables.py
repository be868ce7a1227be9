"""The scores, weights and variance as sheets, and the means to line a sheet up with its table."""

from collections.abc import Iterable, Sequence

from engine.core.arrays import Vector
from engine.core.recipe import LABEL_ROLES, Recipe, Role
from engine.core.table import Table
from engine.present.export.sheets import Cells, Sheet, cells_of, words
from engine.stats.pca.model import component_name
from engine.stats.pca.result import PcaResult


def labelled(name: str, table: Table, recipe: Recipe, columns: Sequence[tuple[str, Cells]]) -> Sheet:
    """Return a sheet with a row for each row of the table: its labels and groups, then these columns."""
    taken = {title for title, _ in columns}
    labels = [
        (f"{column.name} (label)" if column.name in taken else column.name, cells_of(column))
        for column in table.with_role(recipe, *LABEL_ROLES, Role.GROUP)
    ]
    return Sheet(name, [*labels, *columns])


def by_row(name: str, result: PcaResult, recipe: Recipe, columns: Iterable[tuple[str, Vector]]) -> Sheet:
    """`columns` have a value for each row used. The rows that were left out are blank."""
    aligned = [(title, result.aligned(values)) for title, values in columns]
    return labelled(name, result.table, recipe, aligned)


def scores_sheet(result: PcaResult, recipe: Recipe) -> Sheet:
    kept = range(result.model.kept)
    return by_row(
        "scores", result, recipe, zip(map(component_name, kept), result.score_columns(kept), strict=True)
    )


def weights_sheet(result: PcaResult) -> Sheet:
    model = result.model
    kept = range(model.kept)
    weights = zip(map(component_name, kept), model.weights_of(kept).T, strict=True)
    return Sheet("weights", [("variable", words(model.features)), *weights])


def variance_sheet(result: PcaResult) -> Sheet:
    model = result.model
    columns: list[tuple[str, Cells]] = [
        ("component", words([component_name(index) for index in range(model.rank)])),
        ("eigenvalue", model.eigenvalues),
        ("explained_ratio", model.explained),
        ("cumulative_ratio", model.cumulative),
    ]
    return Sheet("variance", columns)


def result_sheets(result: PcaResult, recipe: Recipe) -> list[Sheet]:
    return [scores_sheet(result, recipe), weights_sheet(result), variance_sheet(result)]
