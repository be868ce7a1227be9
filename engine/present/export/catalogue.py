"""What the window offers to export of a PCA."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from engine.core.progress import Progress
from engine.core.recipe import Recipe
from engine.core.text import Text
from engine.present.export import conventions, interpretation, tables
from engine.present.export.figures import FIGURES, figure_sheets
from engine.present.export.handover import Handover, Offer
from engine.present.export.interpretation import Inquiry
from engine.present.export.script import pca_script
from engine.present.export.sheets import Sheet
from engine.present.pca.biplot import BiplotOptions
from engine.present.report.pca import pca_report
from engine.stats.pca import new_rows
from engine.stats.pca.result import PcaResult

T = TypeVar("T")


def scaled(asked: Inquiry) -> Sheet:
    result, model = asked.result, asked.result.model
    values = model.scaler.scaled(result.inputs)
    return tables.by_row("scaled", result, asked.recipe, zip(model.features, values.T, strict=True))


def reconstruction(asked: Inquiry) -> Sheet:
    result, model = asked.result, asked.result.model
    rebuilt = (model.weights_of(asked.kept) @ result.scores(progress=asked.progress).T).T
    rebuilt *= model.scaler.spread
    rebuilt += model.scaler.mean
    values = model.pipeline.transform.inverse(rebuilt, result.values)
    return tables.by_row("reconstruction", result, asked.recipe, zip(model.features, values.T, strict=True))


_DIAGNOSTICS = ["outliers", "outlier_limits", "row_quality", "variable_quality"]
_OTHERS = [key for key in FIGURES if key not in (*_DIAGNOSTICS, "loadings", "applied")]
_TABLES: list[tuple[Text, Text, Callable[[Inquiry], list[Sheet]]]] = [
    (
        Text("Scores"),
        Text("Each row's place on the kept components, with its labels"),
        lambda asked: [tables.scores_sheet(asked.result, asked.recipe)],
    ),
    (
        Text("Weights"),
        Text("The unit eigenvectors of the kept components"),
        lambda asked: [tables.weights_sheet(asked.result)],
    ),
    (
        Text("Loadings"),
        Text("The loadings of the kept components, under the convention in use"),
        lambda asked: [interpretation.loadings(asked)],
    ),
    (
        Text("Variance"),
        Text("Every eigenvalue and its share"),
        lambda asked: [tables.variance_sheet(asked.result)],
    ),
    (
        Text("Diagnostics"),
        Text("T² and Q with their limits, cos² and contributions"),
        lambda asked: figure_sheets(asked, _DIAGNOSTICS)[0],
    ),
    (
        Text("Other tables"),
        Text("The rest of the Tables tab: correlations, groups, varimax and more"),
        lambda asked: figure_sheets(asked, _OTHERS)[0],
    ),
    (Text("Scaled data"), Text("The variables after filling and scaling"), lambda asked: [scaled(asked)]),
    (
        Text("Reconstruction"),
        Text("The variables rebuilt from the kept components, in their original units"),
        lambda asked: [reconstruction(asked)],
    ),
]
USUAL = 4


def pca_handover(result: PcaResult, recipe: Recipe, scores: BiplotOptions, threshold: float) -> Handover:
    """`scores` is the score plot as the user has it, with its level and any new rows."""

    def ask(make: Callable[[Inquiry], T], progress: Progress) -> T:
        new = (
            None
            if scores.supplementary.new is None
            else new_rows.place(result, recipe, scores.supplementary.new)
        )
        return make(Inquiry(result, recipe, scores.marks.level, new, progress))

    offers = [
        Offer(title, explanation, partial(ask, make), place < USUAL)
        for place, (title, explanation, make) in enumerate(_TABLES)
    ]
    if scores.supplementary.new is not None:
        placed = partial(ask, lambda asked: [interpretation.applied(asked)])
        offers.insert(1, Offer(Text("New rows"), Text("Their scores on this model, with T² and Q"), placed))
    report = partial(ask, partial(pca_report, scores=scores, threshold=threshold))
    return Handover(offers, conventions.notes(result, recipe), partial(pca_script, result, recipe), report)
