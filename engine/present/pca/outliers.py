"""The outlier map, and the variables' contributions to a row's T² and Q."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import Indices, Matrix, blocks
from engine.core.notices import InputError
from engine.core.progress import Progress, no_progress
from engine.core.recipe import Recipe
from engine.core.table import Levels
from engine.core.text import Text, number, tr, trn
from engine.present.charts.cloud import Cloud, Key, Threshold
from engine.present.charts.colouring import plain
from engine.present.charts.variables import BarChart, BarColumn
from engine.present.pca.biplot import SupplementaryChoice, SupplementaryRows, supplementary_rows
from engine.present.pca.cells import naming_column
from engine.present.pca.groups import ranking_chart
from engine.present.pca.marks import Marks, styled_cloud
from engine.present.result_table import ResultTable, words
from engine.stats.pca import outliers
from engine.stats.pca.limits import Limit
from engine.stats.pca.outliers import is_filled, is_judged_held_out
from engine.stats.pca.result import PcaResult

# More labels would hide the points.
MOST_NAMED = 10


@dataclass(frozen=True, eq=False)
class OutlierMap:
    """The plot of Q against T², with the distances behind it."""

    cloud: Cloud
    result: PcaResult
    distances: outliers.Distances
    # In the order of the cloud's overlays.
    supplementary: list[SupplementaryRows]
    # For each of those, its rows beyond a limit, the worst first; and a table of them all, in that order.
    beyond: list[Indices]
    listing: ResultTable | None
    # The index of the row that is furthest beyond a limit, if any is.
    furthest: int | None


def outlier_map(
    result: PcaResult,
    recipe: Recipe,
    marks: Marks,
    supplementary: SupplementaryChoice,
    progress: Progress = no_progress,
) -> OutlierMap:
    """Q against T². Where there is no Q, T² against the row's number."""
    model, level = result.model, marks.level

    def on_map(placed: PcaResult, found: outliers.Distances) -> Matrix:
        return np.array([placed.rows + 1, found.t2] if found.q is None else [found.t2, found.q], float)

    found, others = (
        outliers.distances(result, level, progress),
        supplementary_rows(result, recipe, supplementary, progress),
    )
    theirs = [outliers.new_distances(result, recipe, each.placed, level, progress) for each in others]
    t2_title = trn("Hotelling's T² on {n} component", "Hotelling's T² on {n} components", model.kept)
    titles = [tr("Row"), t2_title] if found.q is None else [t2_title, tr("Q residual")]
    thresholds, keys = _limit_lines(found, theirs[0] if theirs else found, level)
    worst = found.worst(MOST_NAMED)
    cloud = Cloud(
        on_map(result, found),
        result.rows,
        titles,
        plain(0),
        equal_aspect=False,
        overlays=[each.at(on_map(each.placed, own)) for each, own in zip(others, theirs, strict=True)],
        thresholds=thresholds,
        keys=keys,
        label=_names_of(result, recipe, worst),
        note=" ".join(map(str, distance_notes(result))),
    )
    cloud = styled_cloud(cloud, result, recipe, replace(marks, outline=None))
    beyond = [own.worst(len(own.t2)) for own in theirs]
    listing = _listing(others, theirs, beyond) if any(map(len, beyond)) else None
    return OutlierMap(cloud, result, found, others, beyond, listing, int(worst[0]) if len(worst) else None)


def _listing(
    others: list[SupplementaryRows], distances: list[outliers.Distances], chosen: list[Indices]
) -> ResultTable:
    names, numbers = list[str](), list[Matrix]()
    for each, own, rows in zip(others, distances, chosen, strict=True):
        positions, naming = each.placed.rows[rows], naming_column(each.placed.table, each.recipe)
        names += naming.texts(positions) if naming else [""] * len(rows)
        numbers.append(np.array([positions + 1, own.t2[rows], *([] if own.q is None else [own.q[rows]])]))
    owners = Levels(
        np.repeat(np.arange(len(others)), list(map(len, chosen))), [each.title for each in others]
    )
    row, *measures = zip([tr("Row"), "T²", "Q"], np.hstack(numbers), strict=False)
    named = [(tr("Name"), words(names))] * any(names)
    return ResultTable("beyond_limits", [row, *named, *measures, (tr("From"), owners)])


def _limit_lines(
    own: outliers.Distances, new: outliers.Distances, level: float
) -> tuple[list[Threshold], list[Key]]:
    """The limits of new rows are drawn too, dotted, where they are not those of the fitted rows."""
    thresholds, keys = list[Threshold](), list[Key]()

    def add(axis: int, name: str, limit: Limit, dotted: bool = False) -> None:
        legend = tr(
            "{name} ≤ {value} ({method}, {level:.0%})",
            name=name,
            value=number(limit.value),
            method=limit.method,
            level=level,
        )
        thresholds.append(Threshold(axis, limit.value, dotted))
        keys.append(("dotted" if dotted else "dashed", legend))

    for axis, name, limit, new_name, new_limit in [
        (int(own.q is None), "T²", own.t2_limit, tr("T² of new rows"), new.t2_limit),
        (1, "Q", own.q_limit, tr("Q of new rows"), new.q_limit),
    ]:
        if limit:
            add(axis, name, limit)
        if new_limit and not (limit and limit.value == new_limit.value):
            add(axis, new_name, new_limit, dotted=True)
    return thresholds, keys


def _names_of(result: PcaResult, recipe: Recipe, some: Indices) -> Callable[[int], str]:
    """Label some of a result's rows, by name or else by number, and no other."""
    naming = naming_column(result.table, recipe)
    names = {row: (naming and naming.text(row)) or str(row + 1) for row in result.rows[some].tolist()}
    return lambda row: names.get(row, "")


def contribution_charts(
    result: PcaResult, placed: PcaResult, rows: Indices, progress: Progress = no_progress
) -> list[BarChart]:
    """Rank the variables by their contribution to T², then to any Q. `rows` index `placed.rows`."""
    model = result.model
    if not len(rows):
        raise InputError(Text("Click a row to see which variables make it an outlier."))
    t2, q = outliers.contributions(result, placed, rows, progress)
    own = np.concatenate(
        [placed.values.T[part].take(rows, axis=1).mean(axis=1) for part in blocks(len(t2), len(rows))]
    )
    means = [
        (tr("This row") if len(rows) == 1 else tr("Selected"), own),
        (tr("Mean"), result.values.mean(axis=0)),
    ]
    parts = [(tr("Contributions to T² = {total}", total=number(t2.sum())), t2)]
    if model.kept < model.rank:
        parts.append((tr("Contributions to Q = {total}", total=number(q.sum())), q))
    return [
        ranking_chart(model, np.argsort(-part, kind="stable"), means, BarColumn(title, part))
        for title, part in parts
    ]


def distance_notes(result: PcaResult) -> list[Text]:
    """Say how the fitted rows were measured, where that is not the textbook way."""
    alone = Text(
        "With so few rows for the variables, each is measured on the model of the others (leave-one-out)."
    )
    filled = Text("The distances of rows with filled cells are put on the scale of complete rows.")
    return [alone] * is_judged_held_out(result.model) + [filled] * is_filled(result)
