"""The profiles of k-means clusters in a report."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from engine.core.notices import InputError
from engine.core.recipe import Role
from engine.core.reshaping import with_column
from engine.core.table import Levels, TextColumn
from engine.core.text import number, shorten, tr
from engine.present.pca.biplot import BiplotOptions, biplot
from engine.present.pca.groups import clustering_method, silhouette_summary
from engine.present.pca.tables import ExportContext
from engine.present.report.document import Block, Bullets, Paragraph, Picture, Section
from engine.present.result_table import from_rows
from engine.stats.pca.groups import Contrast, cluster_names, clusters, contrasts, silhouettes
from engine.stats.pca.result import PcaResult

# As many clusters as fit across a page, and as many variables as fit on a third of one.
CLUSTERS_ACROSS, PROFILED_VARIABLES = 4, 15
# A sentence names this many variables, if they differ by Cohen's (1988) medium effect, in SDs.
NAMED_VARIABLES, MEDIUM_EFFECT = 5, 0.5


def cluster_sections(
    context: ExportContext, scores: BiplotOptions, count: int | None
) -> tuple[list[Section], list[str]]:
    """Profile the table's k-means clusters, and `count` new ones. Also say how each set was made."""
    result, recipe = context.result, context.recipe
    if count:
        table = with_column(result.table, "cluster", clusters(result, count, recipe.seed))
        result = replace(result, table=table)
    columns = [
        column
        for column in result.table.with_role(recipe, Role.GROUP)
        if isinstance(column, TextColumn)
        and len(names := column.levels.names) > 1
        and list(names) == cluster_names(len(names))
    ]
    sections, steps = [], []
    for column in columns:
        method, advice = tr("These clusters were made with other rows or settings than this PCA."), ""
        # A column of clusters stays as it was when the PCA changes, which may leave too few rows to redo it.
        with suppress(InputError):
            again = clusters(result, len(column.levels.names), recipe.seed)
            if np.array_equal(again.codes, column.levels.codes):
                method = str(clustering_method(result, recipe.seed))
                advice = silhouette_summary(silhouettes(result, recipe.seed))
        steps.append(tr("{what}: {why}", what=shorten(column.name), why=method))
        coloured = replace(scores, marks=replace(scores.marks, colour_by=column.id))
        picture = Picture(biplot(result, recipe, coloured), tr("Scores, coloured by cluster."), 85)
        blocks = [Paragraph(f"{steps[-1]} {advice}"), *_profiles(result, column.levels), picture]
        sections.append(Section(tr("Cluster profiles"), blocks))
    return sections, steps


def _profiles(result: PcaResult, levels: Levels) -> list[Block]:
    codes, features = levels.codes[result.rows], result.model.features
    sizes = np.bincount(codes[codes >= 0], minlength=len(levels.names))
    found, present = contrasts(result, codes, len(sizes)), np.flatnonzero(sizes).tolist()
    if len(present) < 2:
        return []
    # Each cluster's strongest variable, then each one's second, and so on.
    by_rank = np.array([found[index].ranked[:PROFILED_VARIABLES] for index in present]).T.ravel()
    listed = list(dict.fromkeys(by_rank.tolist()))[:PROFILED_VARIABLES]
    blocks: list[Block] = [Bullets([_sentence(levels.names[i], found[i], features) for i in present])]
    for start in range(0, len(present), CLUSTERS_ACROSS):
        part = present[start : start + CLUSTERS_ACROSS]
        rows = [
            [tr("Mean"), *(levels.names[index] for index in part), tr("All rows")],
            [tr("Rows"), *(f"{size:,}" for size in (*sizes[part], len(codes)))],
        ]
        for row in listed:
            means = [*(found[index].inside[row] for index in part), result.values[:, row].mean()]
            rows.append([shorten(features[row]), *map(number, means)])
        blocks.append(from_rows(rows))
    basis = tr(
        "Means before scaling, for the variables that differ most ({n} of {all:,}). "
        "The clusters were made from these variables, so no p-value would be valid.",
        n=len(listed),
        all=len(features),
    )
    return [*blocks, Paragraph(basis, quiet=True)]


def _sentence(name: str, found: Contrast, features: Sequence[str]) -> str:
    differences = [
        tr("{name} ({effect:+.1f} SD)", name=shorten(features[index]), effect=found.effect[index])
        for index in found.ranked[:NAMED_VARIABLES].tolist()
        if abs(found.effect[index]) >= MEDIUM_EFFECT
    ]
    if not differences:
        return tr("{name} is close to the other rows in every variable.", name=name)
    return tr("{name} differs from the other rows most in {list}.", name=name, list=", ".join(differences))
