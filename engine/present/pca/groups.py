"""Groups of rows: what sets a selection apart, and which other columns the components follow."""

from dataclasses import replace
from itertools import compress

import numpy as np

from engine.core.arrays import Indices, Mask, Vector
from engine.core.progress import Progress, no_progress
from engine.core.recipe import Recipe
from engine.core.reshaping import with_column, with_replaced
from engine.core.table import Levels, Table, TextColumn
from engine.core.text import Text, tr
from engine.present.charts.lines import LineChart, ReferenceLine, Scale, Series
from engine.present.charts.variables import BarChart, BarColumn, HeatMap
from engine.stats.pca.groups import CLUSTERED_ROWS, Silhouettes, contrast
from engine.stats.pca.model import PcaModel
from engine.stats.pca.result import PcaResult
from engine.stats.pca.supplementary import (
    associations,
)

# The map's columns: a batch effect often lies just past the kept components.
FEWEST_ASSOCIATED, MOST_ASSOCIATED = 5, 8
# Its rows: groups and labels take as many as can be named, and supplementary variables fill up to the fewer.
LEGIBLE_ASSOCIATIONS, ROOMY_ASSOCIATIONS = 10, 7


def association_map(result: PcaResult, recipe: Recipe, progress: Progress = no_progress) -> HeatMap:
    """Map the adjusted R² of each other column with each leading component, the strongest first."""
    count = min(max(result.model.kept, FEWEST_ASSOCIATED), result.model.rank, MOST_ASSOCIATED)
    found = associations(result, recipe, count, progress)
    shares = found.adjusted.clip(0)
    # A column that few rows have can match them by chance, and explains nothing of the others.
    strength = np.nan_to_num(shares) @ result.model.explained[:count] * found.coverage
    order = np.argsort(-strength, kind="stable")
    own, extra = order[~found.supplementary[order]], order[found.supplementary[order]]
    order = np.concatenate([own, extra[: max(ROOMY_ASSOCIATIONS - len(own), 2)]])[:LEGIBLE_ASSOCIATIONS]
    caption = tr("Adjusted R²")
    if len(order) < len(found.names):
        caption = tr("Adjusted R², {n} of {all:,} columns", n=len(order), all=len(found.names))
    names = [found.names[index] for index in order.tolist()]
    return HeatMap(
        names, list(map(result.model.name, range(count))), shares[order], 1.0, caption, signed=False
    )


def selection_ranking(result: PcaResult, selection: Mask, progress: Progress = no_progress) -> BarChart:
    found = contrast(result, selection, progress)
    means = [(tr("Selected"), found.inside), (tr("Others"), found.outside)]
    return ranking_chart(result.model, found.ranked, means, BarColumn(tr("Difference, in SDs"), found.effect))


def ranking_chart(
    model: PcaModel, order: Indices, means: list[tuple[str, Vector]], bars: BarColumn
) -> BarChart:
    return BarChart(model.features, order, [*(BarColumn(*mean, has_bars=False) for mean in means), bars])


def silhouette_chart(found: Silhouettes, count: int) -> LineChart:
    """Plot the mean silhouette width by the number of clusters, with a line at the chosen number."""
    counts = found.counts.astype(float)
    series = [
        Series(counts, found.widths, tr("Silhouette"), style="dots"),
        Series(counts, found.noise, tr("Noise"), "faint", "dashes"),
    ]
    chosen = ReferenceLine(count, f"k = {count}", "clusters")
    heights = np.concatenate([found.widths, found.noise])
    low, span = float(heights.min()), float(np.ptp(heights)) or 1.0
    # In so low a chart, the line's handle needs more than the usual headroom.
    up = Scale(limits=(low - 0.1 * span, low + 1.5 * span))
    return LineChart(Scale(kind="count"), up, series, chosen)


def silhouette_summary(found: Silhouettes) -> str:
    """Name the best number of clusters among those that beat noise."""
    if not (beats := found.widths > found.noise).any():
        return tr("The silhouette is weak: rows without any clusters can score as much.")
    best = np.where(beats, found.widths, -1).argmax()
    return tr(
        "The silhouette suggests {n} clusters ({width:.2f}; noise gives up to {noise:.2f}). "
        "Skew or outliers can also raise it.",
        n=int(found.counts[best]),
        width=found.widths[best],
        noise=found.noise[best],
    )


def clustering_method(result: PcaResult, seed: int) -> Text:
    return Text(
        "K-means on {kept:,} kept components: the best of ten starts on {rows:,} of "
        "{all:,} rows (seed {seed}).",
        kept=result.model.kept,
        rows=min(len(result.rows), CLUSTERED_ROWS),
        all=len(result.rows),
        seed=seed,
    )


def with_saved_group(table: Table, selection: Mask, name: str) -> tuple[Table, int]:
    """Put the selected rows in a group, and return the id of the column that collects such groups.

    A blank name gets a number, and the name of an earlier group adds to it.
    """
    title, rest = tr("saved groups"), tr("others")
    texts = (column for column in table.columns if isinstance(column, TextColumn))
    earlier = next((c for c in texts if c.name == title and rest in c.levels.names), None)
    before = earlier.levels if earlier else Levels(np.zeros(len(table), np.int32), [rest])
    numbered = (tr("group {n}", n=n) for n in range(1, len(before.names) + 2))
    name = name.strip() or next(each for each in numbered if each not in before.names)
    # The rest come last, so that each group keeps its colour as others are saved.
    names = [*(each for each in dict.fromkeys([*before.names, name]) if each != rest), rest]
    codes = np.array([*map(names.index, before.names), -1])[before.codes]
    codes[selection] = names.index(name)
    used = Levels(codes, names).counts() > 0
    # The rest stay listed when there are none, since that is how the column is known.
    used[-1] = True
    levels = Levels(np.append(np.cumsum(used) - 1, -1).astype(np.int32)[codes], list(compress(names, used)))
    if earlier:
        return with_replaced(table, [replace(earlier, levels=levels)]), earlier.id
    table = with_column(table, title, levels)
    return table, table.columns[-1].id
