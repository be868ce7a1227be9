"""The report of a method other than PCA."""

from collections.abc import Sequence
from typing import Any

from engine.core.table import Table
from engine.core.text import tr
from engine.present.charts.style import DEFAULT_STYLE, PlotStyle
from engine.present.methods import prediction, report
from engine.present.methods.scenes import embedding_cloud, gallery_clouds
from engine.present.methods.view import MethodView
from engine.present.pca.marks import ColumnChoice
from engine.present.report import data
from engine.present.report.document import Block, Document, Paragraph, Picture, Section
from engine.present.result_table import from_rows
from engine.stats.methods.compare import candidates

# About a page.
LISTED_PREDICTIONS = 40


def method_report(
    view: MethodView[Any],
    colour: ColumnChoice = "auto",
    axes: Sequence[int] = (0, 1),
    new: Table | None = None,
    style: PlotStyle = DEFAULT_STYLE,
) -> Document:
    table, prepared, recipe = view.data.table, view.data.prepared, view.recipe
    # The recipe of the prepared data also excludes the rows without a target, which was not done by hand.
    own = view.data.recipe.changed(excluded=recipe.excluded)
    sentences = data.preparation(
        table, own, prepared.rows, prepared.variables, view.pipeline.imputer, prepared.gaps
    )
    sentences += view.procedure()
    steps = data.steps_section(sentences[1:])
    sentences += [*map(str, view.conventions), data.software(recipe)]
    statistics = [
        [s.title, f"{s.value}, {s.aside}" if s.aside else s.value, s.remark] for s in view.statistics
    ]
    findings: list[Block] = (
        [from_rows([[tr("Measure"), tr("Value"), ""], *statistics], labels=3)] if statistics else []
    )
    findings += map(Paragraph, view.verdict_lines)
    is_wide = len(prepared.variables) > data.LISTED_VARIABLES
    for rows, rest in report.key_tables(
        view, data.SAMPLED_VARIABLES if is_wide else data.LISTED_VARIABLES // 2
    ):
        findings += [from_rows(rows), *data.rest(0, rest)]
    for placed in view.placed_rows(new):
        findings += map(Paragraph, prediction.notes(view, placed))
        if rows := prediction.first_rows(view, placed, LISTED_PREDICTIONS):
            findings += [from_rows(rows), *data.rest(len(rows) - 1, len(placed.rows))]
    pictures = _pictures(view, colour, axes, style)
    sections = [
        *data.doubts_section(table, recipe),
        Section(tr("Findings"), [*pictures[:1], *findings]),
        Section(
            tr("Methods"), [Paragraph(" ".join(sentences)), *data.references(own, view.pipeline.imputer)]
        ),
        Section(tr("Figures"), pictures[1:]),
        steps,
        data.data_section(table, prepared.rows, prepared.variables),
        data.notices_section(view.notices),
    ]
    title = tr("{method} of {name}", method=view.method.title, name=table.name)
    if view.method.family == "compare":
        title = tr("Comparison of methods on {name}", name=table.name)
    return Document(title, data.byline(report.basis(view)), [each for each in sections if each.blocks])


def _pictures(
    view: MethodView[Any], colour: ColumnChoice, axes: Sequence[int], style: PlotStyle
) -> list[Block]:
    picture, tiles = view.picture, gallery_clouds(view.result, colour, held_out_only=False, style=style)
    shown = [
        (embedding_cloud(view.result, colour, axes, style), picture.title, picture.tip),
        *((chart, chart.title, chart.tip) for chart in view.charts),
        *((cloud, candidates()[key].title, picture.tip) for key, cloud in tiles.items()),
    ]
    return [
        Picture(chart, tr("{title}. {explanation}", title=title, explanation=tip))
        for chart, title, tip in shown
        if chart is not None
    ]
