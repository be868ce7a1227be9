"""The report of a method other than PCA."""

from engine.methods import report
from engine.methods.catalogue import METHODS
from engine.methods.outcome import Outcome
from engine.recipe import Recipe
from engine.report import data
from engine.report.document import Document, Grid, Paragraph, Section
from engine.text import tr


def method_report(outcome: Outcome, recipe: Recipe) -> Document:
    study, prepared = outcome.study, outcome.study.prepared
    sentences = data.preparation(study.table, recipe, study.rows, prepared.variables, prepared.filler)
    sentences += [*map(str, outcome.conventions), data.software(recipe)]
    findings = [[finding.title, finding.value, finding.remark] for finding in outcome.findings]
    sections = [
        Section(tr("Findings"), [Grid([[tr("Figure"), tr("Value"), ""], *findings], words=3)]),
        Section(tr("Methods"), [Paragraph(" ".join(sentences))]),
        data.data_section(study.table, study.rows, prepared.variables),
        data.notices_section(report.all_notices(outcome)),
    ]
    title = tr("{method} of {name}", method=METHODS[recipe.method.name].title, name=study.table.name)
    return Document(title, data.byline(report.headline(outcome, recipe)), sections)
