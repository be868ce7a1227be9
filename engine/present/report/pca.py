"""The report of a PCA."""

from dataclasses import replace
from typing import cast

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.notices import InputError
from engine.core.progress import portion
from engine.core.recipe import LABEL_ROLES, Recipe, Role
from engine.core.table import NumberColumn
from engine.core.text import fixed, number, shorten, tr, trn
from engine.present.charts.chart import Chart
from engine.present.charts.variables import HeatMap
from engine.present.conventions import divisor_line, headline, kept_rule, sign_lines, step_sentences
from engine.present.pca import verdicts
from engine.present.pca.biplot import BiplotOptions, SupplementaryChoice, biplot
from engine.present.pca.control_chart import alarm_summary, alarm_table, control_chart, in_words
from engine.present.pca.groups import association_map
from engine.present.pca.marks import Marks
from engine.present.pca.outliers import distance_notes, outlier_map
from engine.present.pca.scree import scree_chart
from engine.present.pca.summary import (
    contrast_sentences,
    in_line,
    rotation_method,
    sorted_by_component,
    variance_rows,
)
from engine.present.pca.tables import ExportContext
from engine.present.pca.variables import Coefficients, coefficients
from engine.present.report import data
from engine.present.report.clusters import cluster_sections
from engine.present.report.document import Block, Bullets, Document, Paragraph, Picture, Section
from engine.present.result_table import from_rows
from engine.stats.pca.factors import adequacy
from engine.stats.pca.monitoring import is_monitored
from engine.stats.pca.result import PcaResult
from engine.stats.pca.solution import Solution
from engine.stats.pca.stability import ComponentStability

# As many as fit across a page, and on a third of one.
LISTED_COMPONENTS, LISTED_ROWS = 6, 15
HORN = (
    "Horn, J. L. (1965). A rationale and test for the number of factors in factor analysis. "
    "Psychometrika, 30(2), 179–185."
)


def pca_report(
    context: ExportContext, scores: BiplotOptions | None = None, clusters: int | None = None
) -> Document:
    """`scores` is the score plot as the user has it. With `clusters`, k-means makes that many."""
    result, recipe, table = context.result, context.recipe, context.result.table
    stability = replace(context, progress=portion(context.progress, 0, 0.6)).stability
    context = replace(context, progress=portion(context.progress, 0.6, 1))
    variables = [cast(NumberColumn, table.by_id[key]) for key in result.model.feature_ids]
    if has_rows := result.placed is not None:
        sentences = data.preparation(
            table, recipe, result.rows, variables, result.model.pipeline.imputer, result.gaps
        )
        sentences.append(tr("Principal components were computed from the centred data."))
    else:
        sentences = step_sentences(table, recipe)
        sentences.append(
            tr("Principal components were computed from it ({basis}).", basis=headline(result, recipe))
        )
    methods = Paragraph(" ".join([*sentences, *_fit(result, recipe, stability)]))
    supplementary = SupplementaryChoice(context.new.table if context.new else None)
    scores = scores or BiplotOptions(
        (0, 1), Marks(label_by="auto", level=context.level), None, "weights", False, supplementary
    )
    found = coefficients(result.model, recipe, True)
    meanings = Bullets(contrast_sentences(found.variables, found.components, found.values))
    loadings: list[Block] = [_loadings_picture(found)]
    opening = _score_picture(context, scores) or [loadings.pop()]
    judged = verdicts.in_brief(verdicts.verdicts(result, recipe, stability)[: result.model.kept])
    findings: list[Block] = [*opening, meanings, Paragraph(verdicts.conclusion(stability))]
    findings += [Bullets([each.sentence for each in judged])] * bool(judged)
    cited = [Paragraph(HORN, quiet=True)] * (stability.suggested is not None)
    steps = [*sentences[has_rows:], kept_rule(result.model, recipe)]
    sections = [
        *data.doubts_section(table, recipe),
        Section(tr("Findings"), findings),
        Section(tr("Methods"), [methods, *cited, *data.references(recipe, result.model.pipeline.imputer)]),
        Section(tr("Variance"), [*_variance(context, stability), *_adequacy(context)]),
        Section(tr("Weights and loadings"), [*loadings, *_weights(context)]),
    ]
    if recipe.rotation:
        sections.append(Section(tr("Rotation"), _rotation(context)))
        steps.append(rotation_method(recipe))
    if has_rows:
        profiles, clustering = cluster_sections(context, scores, clusters)
        steps += clustering
        sections += [*profiles, *_associations(context)]
        outliers = [*_outlier_picture(context, scores), *_outliers(result, recipe, context, new=False)]
        sections.append(Section(tr("Outliers"), outliers))
    if is_monitored(table, recipe, context.new is not None):
        sections.append(Section(tr("Monitoring"), _monitoring(context)))
    if context.new:
        title = tr("New rows from {file}", file=context.new.table.name)
        notices: list[Block] = [Bullets(context.new.notices)] * bool(context.new.notices)
        sections.append(Section(title, [*notices, *_outliers(context.new, Recipe(), context, new=True)]))
    sections.append(data.steps_section(steps))
    sections += [data.data_section(table, result.rows, variables)] if has_rows else []
    sections.append(data.notices_section((*result.notices, *stability.dependence.notices)))
    return Document(tr("PCA of {name}", name=table.name), data.byline(headline(result, recipe)), sections)


def _fit(result: PcaResult, recipe: Recipe, stability: ComponentStability) -> list[str]:
    model = result.model
    shares = ", ".join(f"{model.name(i)} {model.explained[i]:.1%}" for i in range(min(model.kept, 5)))
    kept = trn(
        "The first component was retained; it accounts for {share:.1%} of the variance.",
        "The first {n} components were retained; they account for {share:.1%} of the variance ({shares}).",
        model.kept,
        share=model.cumulative[model.kept - 1],
        shares=shares + ", …" * (model.kept > 5),
    )
    tested = tr(
        "Parallel analysis (Horn, 1965; {level:g}% quantile of {repeats} permutations) supported retaining "
        "{n}, and stability was assessed from {repeats} bootstrap samples.",
        repeats=stability.repeats,
        level=100 * stability.level,
        n=stability.suggested,
    )
    return [
        divisor_line(recipe),
        *sign_lines(recipe),
        kept,
        kept_rule(model, recipe),
        *[verdicts.conclusion(stability) if stability.simulated else tested]
        * (stability.suggested is not None),
        *[str(stability.dependence.obstacle or stability.dependence.assumption)] * (not stability.simulated),
        *[rotation_method(recipe)] * bool(recipe.rotation),
        data.software(recipe),
    ]


def _score_picture(context: ExportContext, scores: BiplotOptions) -> list[Block]:
    result, recipe = context.result, context.recipe
    try:
        cloud = biplot(result, recipe, scores)
    except InputError:
        # A matrix has no rows to plot.
        return []
    return [Picture(cloud, tr("Scores: {basis}.", basis=headline(result, recipe)), 125)]


def _strongest(values: Matrix, count: int) -> list[int]:
    """Choose about this many variables, each component's strongest in turn: (p, k)."""
    by_rank = np.argsort(-np.abs(values), axis=0, kind="stable")[: max(count // values.shape[1], 1)]
    return list(dict.fromkeys(by_rank.T.ravel().tolist()))


def _loadings_picture(found: Coefficients) -> Picture:
    shown, caption = found.chart(), tr("Loadings. {meaning}", meaning=found.meaning)
    if isinstance(shown, HeatMap) and len(found.variables) > data.LISTED_VARIABLES:
        rows = _strongest(found.values, data.LISTED_VARIABLES // 2)
        shown = replace(shown, rows=[found.variables[row] for row in rows], values=found.values[rows])
        shown = replace(shown, caption=tr("{n} of {all:,} variables", n=len(rows), all=len(found.variables)))
    return Picture(shown, caption, _height(shown))


def _outlier_picture(context: ExportContext, scores: BiplotOptions) -> list[Block]:
    try:
        cloud = outlier_map(context.result, context.recipe, scores.marks, scores.supplementary).cloud
    except InputError:
        return []
    caption = tr(
        "Each row's T², within the kept components, and Q, its distance from them, with their limits."
    )
    return [Picture(cloud, caption, 85)]


def _associations(context: ExportContext) -> list[Section]:
    try:
        shares = association_map(context.result, context.recipe)
    except InputError:
        # The table has no other columns.
        return []
    kept = context.result.model.kept
    shares = replace(shares, columns=shares.columns[:kept], values=shares.values[:, :kept])
    caption = tr("The share of each component that each of the other columns accounts for.")
    return [Section(tr("Components against other columns"), [Picture(shares, caption, _height(shares))])]


def _height(content: Chart) -> int:
    """Leave room for the name of each row of a heat map, as far as a page has it."""
    return min(20 + 5 * max(len(content.rows), 8), 225) if isinstance(content, HeatMap) else 80


def _variance(context: ExportContext, stability: ComponentStability) -> list[Block]:
    model = context.result.model
    rows = [row[:-1] for row in variance_rows(model)[: min(model.kept, data.LISTED_VARIABLES) + 1]]
    for row, eigenvalue in zip(rows[1:], in_line(model.eigenvalues[: len(rows) - 1]), strict=True):
        row[1] = eigenvalue
    counts = [
        [rule.title, rule.explanation, "–" if rule.count is None else rule.count]
        for rule in verdicts.retention_rules(model, stability, context.threshold)
    ]
    caption = tr("Each component's share of the variance, against what noise and the other rules give.")
    return [
        Paragraph(kept_rule(model, context.recipe)),
        from_rows(rows),
        *data.rest(len(rows) - 1, model.kept),
        Picture(scree_chart(model, model.kept, stability, with_rules=True), caption, 70),
        from_rows([[tr("Rule"), tr("What it keeps"), tr("Components")], *counts], labels=2),
    ]


def _weights(context: ExportContext) -> list[Block]:
    model, blocks = context.result.model, list[Block]()
    listed = list(range(len(model.features)))
    if len(listed) > data.LISTED_VARIABLES:
        listed = _strongest(model.weights_of(context.kept[:LISTED_COMPONENTS]), data.SAMPLED_VARIABLES)
    for loadings in (False,) if context.recipe.rotation else (False, True):
        found = coefficients(model, context.recipe, loadings)
        shown = found.values[listed, :LISTED_COMPONENTS].T
        is_unitless = not loadings or 0.1 <= np.abs(shown).max() <= 1
        columns = [[fixed(value, 3) for value in each] if is_unitless else in_line(each) for each in shown]
        rows = zip([shorten(model.features[row], 60) for row in listed], *columns, strict=True)
        blocks += [
            from_rows([[found.title, *found.components[:LISTED_COMPONENTS]], *rows]),
            Paragraph(found.meaning, True),
        ]
    return blocks + data.rest(len(listed), len(model.features))


def _adequacy(context: ExportContext) -> list[Block]:
    try:
        found = adequacy(context.result, context.recipe, context.progress)
    except InputError as error:
        return [Paragraph(str(error.message), quiet=True)]
    sentences = [tr("The Kaiser-Meyer-Olkin measure of sampling adequacy (KMO) is {kmo:.2f}.", kmo=found.kmo)]
    if np.isfinite(found.p_value):
        sentences.append(
            tr(
                "Bartlett's test of sphericity: χ²({df}) = {chi:.1f}, {p}.",
                df=found.degrees_of_freedom,
                chi=found.chi_square,
                p="p < 0.001" if found.p_value < 0.001 else f"p = {found.p_value:.3f}",
            )
        )
    if not found.dependence.independent:
        sentences.append(str(found.dependence.obstacle or found.dependence.assumption))
    return [Bullets(sentences)]


def _rotation(context: ExportContext) -> list[Block]:
    model, recipe = context.result.model, context.recipe
    if (found := model.rotation) is None:
        return []
    pattern, names = found.pattern, list(map(Solution(model).name, context.kept))
    strongest = np.argsort(-np.abs(pattern).max(axis=1), kind="stable")[: data.LISTED_VARIABLES]
    listed = strongest[sorted_by_component(pattern[strongest])]
    variables, shown = [shorten(model.features[row], 60) for row in listed], names[:LISTED_COMPONENTS]

    def table(title: str, labels: list[str], values: Matrix, *last: tuple[str, Vector]) -> Block:
        columns = [*zip(shown, values.T, strict=False), *last]
        rows = zip(labels, *(in_line(cells) for _, cells in columns), strict=True)
        return from_rows([[title, *(name for name, _ in columns)], *rows])

    shares = Solution(model).explained[context.kept]
    blocks = [
        Paragraph(rotation_method(recipe)),
        table(tr("Loading"), variables, pattern[listed], (tr("Communality"), found.communalities[listed])),
        *data.rest(len(listed), len(model.features)),
        table(
            tr("Rotated variance"),
            [tr("Variance"), tr("Explained") + " (%)"],
            np.array([found.variances, 100 * shares]),
        ),
    ]
    if recipe.rotation == "oblimin":
        blocks += [
            table(tr("Correlations"), names, found.correlations),
            table(tr("Oblimin: structure"), variables, found.structure[listed]),
        ]
    return blocks


def _monitoring(context: ExportContext) -> list[Block]:
    alarms = context.alarms
    monitoring = alarms.monitoring
    if alarms.period:
        shown = alarms.period.mask(monitoring.times)
        shown[context.result.rows] = True
        monitoring = replace(monitoring, times=np.where(shown, monitoring.times, np.nan))
    clouds = control_chart(monitoring, Marks()).clouds[1:]
    blocks: list[Block] = [Paragraph(alarm_summary(alarms))]
    for cloud in clouds:
        caption = tr("{name} against time. Alarms are the orange points above the limit.", name=cloud.title)
        blocks.append(Picture(cloud, caption, 55))
    if len(alarms.starts):
        lines = in_words(alarm_table(alarms), LISTED_ROWS)
        blocks += [Paragraph(tr("The longest episodes, with their causes:")), from_rows(lines, len(lines[0]))]
        blocks += data.rest(len(lines) - 1, len(alarms.starts))
    return blocks


def _outliers(placed: PcaResult, recipe: Recipe, context: ExportContext, new: bool) -> list[Block]:
    """List the rows furthest beyond a limit; of new rows, all that there is room for."""
    found = context.distances_of(placed) if new else context.distances
    measures = [("T²", found.t2, found.t2_limit), ("Q", found.q, found.q_limit)]
    limited = [(name, values, limit) for name, values, limit in measures if values is not None and limit]
    if not limited:
        return [Paragraph(tr("There are too few rows to set limits."))]
    wanted = np.concatenate([found.worst(len(found.t2)), np.flatnonzero(~found.beyond & new)])
    listed = wanted[:LISTED_ROWS]
    naming = placed.table.with_role(recipe, *LABEL_ROLES)[:1] + placed.table.with_role(recipe, Role.GROUP)[:2]
    shown = range(min(placed.model.kept, 3))
    numbers = dict(Solution(placed.model).columns(placed)[: len(shown)])
    numbers |= {name: values for name, values, _ in limited}
    positions = placed.rows[listed].tolist()
    columns = [
        [tr("Row"), *(str(row + 1) for row in positions)],
        *([shorten(column.name), *(shorten(column.text(row)) for row in positions)] for column in naming),
        *([name, *in_line(values[listed])] for name, values in numbers.items()),
    ]
    count = tr(
        "{odd:,} of {rows:,} rows lie beyond a {level:.4g}% limit. "
        "By chance, each limit is passed by {rest:.3g}% of ordinary rows.",
        odd=int(found.beyond.sum()),
        rows=len(found.t2),
        level=100 * context.level,
        rest=100 * (1 - context.level),
    )
    limits = [f"{name} > {number(limit.value)}: {limit.method}" for name, _, limit in limited]
    table: list[Block] = [from_rows(list(zip(*columns, strict=True)), 1 + len(naming))] * bool(len(listed))
    limits += [] if new else map(str, distance_notes(placed))
    return [Paragraph(count), Bullets(limits), *table, *data.rest(len(listed), len(wanted))]
