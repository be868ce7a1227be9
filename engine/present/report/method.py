"""The report of a method other than PCA."""

from collections.abc import Sequence

from engine.core.recipe import Recipe
from engine.core.text import tr
from engine.present.charts.chart import Chart
from engine.present.charts.marks import ColumnChoice
from engine.present.methods import report
from engine.present.methods.charts import Agreement
from engine.present.methods.scenes import scene_of
from engine.present.methods.wording import procedure
from engine.present.report import data
from engine.present.report.document import Block, Document, Grid, Paragraph, Picture, Section
from engine.stats.methods.catalogue import METHODS
from engine.stats.methods.outcome import Outcome


def method_report(
    outcome: Outcome, recipe: Recipe, colour: ColumnChoice = "auto", axes: Sequence[int] = (0, 1)
) -> Document:
    study, prepared = outcome.study, outcome.study.prepared
    # The study's recipe also excludes the rows without a target, which was not done by hand.
    own = study.recipe.changed(excluded=recipe.excluded)
    imputer = (outcome.pipeline or prepared.pipeline).imputer
    sentences = data.preparation(study.table, own, study.rows, prepared.variables, imputer)
    sentences += [*procedure(outcome, recipe), *map(str, outcome.conventions), data.software(recipe)]
    findings = [
        [f.title, f"{f.value}, {f.aside}" if f.aside else f.value, f.remark] for f in outcome.findings
    ]
    tables: list[Block] = [*map(Paragraph, report.verdict_lines(outcome))]
    for rows, rest in report.key_tables(outcome, data.LISTED_VARIABLES // 2):
        tables += [Grid(rows), *data.rest(0, rest)]
    sections = [
        Section(tr("Findings"), [Grid([[tr("Measure"), tr("Value"), ""], *findings], words=3), *tables]),
        Section(tr("Methods"), [Paragraph(" ".join(sentences)), *data.references(imputer)]),
        data.data_section(study.table, study.rows, prepared.variables),
        data.notices_section(report.all_notices(outcome)),
        Section(tr("Figures"), _pictures(outcome, colour, axes)),
    ]
    title = tr("{method} of {name}", method=METHODS[recipe.method.name].title, name=study.table.name)
    if outcome.entries:
        title = tr("Comparison of methods on {name}", name=study.table.name)
    return Document(title, data.byline(report.basis(outcome, recipe)), sections)


def _pictures(outcome: Outcome, colour: ColumnChoice, axes: Sequence[int]) -> list[Block]:
    scene = scene_of(outcome, colour, axes, held_out_only=False)
    shown: list[tuple[Chart, object, object]] = []
    if scene.picture:
        shown.append((scene.picture, outcome.picture.title, outcome.picture.tip))
    for chart in outcome.charts:
        shown.append(
            (scene.agreement or chart if isinstance(chart, Agreement) else chart, chart.title, chart.tip)
        )
    shown += [
        (scene.gallery[entry.key], entry.title, outcome.picture.tip)
        for entry in outcome.entries
        if entry.key in scene.gallery
    ]
    return [
        Picture(content, tr("{title}. {explanation}", title=title, explanation=tip))
        for content, title, tip in shown
    ]
