"""A method's outcome as JSON, text and tables."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from engine.core.notices import Notice, most_urgent_first
from engine.core.recipe import Recipe
from engine.core.table import Levels
from engine.core.text import Text, shorten, tr
from engine.present.charts.variables import BarChart
from engine.present.export.conventions import divisor, extent_and_scaling, step_fields
from engine.present.export.sheets import Cells, Sheet, words
from engine.present.export.summary import aligned
from engine.present.export.tables import labelled
from engine.present.methods.charts import Embedding
from engine.present.report.data import in_line
from engine.stats.methods.catalogue import METHODS
from engine.stats.methods.outcome import Outcome, full_verdict, plain_accuracy, verdict, verdict_reason
from engine.stats.methods.shortlists import selection_sentences

LISTED_VARIABLES = 20
# What each of the tables is called, and what it holds.
SHEETS = {
    "scores": (Text("Scores"), Text("Where each row lies, with its labels")),
    "predictions": (Text("Predictions"), Text("What a fit that never saw each row predicts for it")),
    "variance": (Text("Eigenvalues"), Text("The leading eigenvalues of the centred kernel matrix")),
    "weights": (Text("Weights"), Text("Each variable's weights and VIP")),
    "coefficients": (Text("Coefficients"), Text("The regression, in the original units")),
    "ranking": (Text("Ranking"), Text("The figures that the variables were chosen by")),
    "selected": (Text("Selected"), Text("The selected variables")),
    "comparison": (Text("Comparison"), Text("Each method's score, control and time")),
}


def all_notices(outcome: Outcome) -> list[Notice]:
    found = outcome.judged.dependence.notices if outcome.judged else ()
    return most_urgent_first([*outcome.notices, *found, *outcome.study.notices])


def basis(outcome: Outcome, recipe: Recipe) -> str:
    """For example "PLS · 342 of 344 rows · 3 variables · z-score (n-1) · target: mass"."""
    study = outcome.study
    # No method but PCA has covariances with a divisor of their own.
    plain = recipe.changed(covariance_ddof=None)
    parts = [
        str(METHODS[recipe.method.name].title),
        extent_and_scaling(len(study.rows), len(study.table), len(study.features), plain),
    ]
    return " · ".join(
        parts + ([tr("target: {name}", name=shorten(study.target.name))] if study.target else [])
    )


def _heading(outcome: Outcome, recipe: Recipe) -> str:
    return f"{outcome.study.table.name}: {basis(outcome, recipe)}"


def caption(outcome: Outcome, recipe: Recipe) -> str:
    """For a figure. A supervised picture must never travel without its held-out score."""
    figures = (tr("{what}: {why}", what=finding.title, why=finding.value) for finding in outcome.findings)
    selections = selection_sentences(outcome.study.table, outcome.study.recipe)
    return ". ".join([_heading(outcome, recipe), *figures, *(line.removesuffix(".") for line in selections)])


def verdict_lines(outcome: Outcome) -> list[str]:
    return [str(full_verdict(outcome.judged))] if outcome.judged else []


def notes(outcome: Outcome, recipe: Recipe) -> list[object]:
    """What goes with any table of results."""
    return [caption(outcome, recipe), *verdict_lines(outcome), *outcome.conventions, *all_notices(outcome)]


def json_fields(outcome: Outcome, recipe: Recipe) -> dict[str, Any]:
    study, score = outcome.study, outcome.score
    fields: dict[str, Any] = {
        "rows": len(study.table),
        "rows_used": len(study.rows),
        "features": study.features,
        "feature_columns": [column.id for column in study.prepared.variables],
        "scale": recipe.scaling,
        **step_fields(recipe),
        "divisor": divisor(recipe),
        "seed": recipe.seed,
        "parameters": dict(outcome.parameters),
    }
    if "components" in outcome.parameters:
        fields["components"] = outcome.parameters["components"]
    if study.target:
        fields |= {"target": study.target.name, "groups": study.target.groups}
    if outcome.selected is not None:
        fields["selected"] = [study.features[index] for index in outcome.selected]
    if score:
        fields |= {
            "cv_score": score.plain.value,
            "cv_metric": "accuracy" if score.accuracy else "r2",
            "cv_fold_scores": score.plain.by_fold.tolist(),
            "chance_score": score.plain.chance,
        }
        if score.accuracy:
            fields |= {"balanced_accuracy": score.value, "balanced_chance_score": score.chance}
        if len(score.shuffled):
            fields |= {"permutation_p": score.p_value, "permutations": len(score.shuffled)}
    if judged := outcome.judged:
        fields |= {
            "beats_chance": judged.beats_chance,
            "verdict": str(verdict(judged)),
            "verdict_reason": str(verdict_reason(judged)),
            "assumption": str(judged.dependence.assumption),
            "on_changes": judged.dependence.on_changes,
        }
    fields |= {k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in outcome.numbers.items()}
    fields["conventions"] = [str(line) for line in outcome.conventions]
    fields["notices"] = [str(notice) for notice in all_notices(outcome)]
    return fields


def as_text(outcome: Outcome, recipe: Recipe) -> str:
    lines = [_heading(outcome, recipe), *(f"  - {notice}" for notice in all_notices(outcome)), ""]
    for finding in outcome.findings:
        line = tr("{what}: {why}", what=finding.title, why=finding.value)
        line += f", {finding.aside}" if finding.aside else ""
        lines.append(f"{line} ({finding.remark})" if str(finding.remark) else line)
    lines += verdict_lines(outcome)
    for rows, rest in key_tables(outcome, LISTED_VARIABLES):
        lines += ["", *aligned(rows), *[tr("… and {n:,} more", n=rest)] * (rest > 0)]
    return "\n".join([*lines, "", *map(str, outcome.conventions)]).rstrip()


def key_tables(outcome: Outcome, most: int) -> Iterator[tuple[list[list[str]], int]]:
    """Yield each table as rounded text under a heading, with the number of lines that it leaves out."""
    for chart in outcome.charts:
        if isinstance(chart, BarChart) and len(chart.order):
            yield _bar_rows(chart, most), len(chart.order) - most
    if "eigenvalues" in outcome.numbers:
        rows = [[tr("Component"), tr("Eigenvalue"), tr("Explained")]]
        pairs = zip(outcome.numbers["eigenvalues"], outcome.numbers["explained_ratio"], strict=True)
        yield (
            rows + [[str(n), f"{value:.6g}", f"{share:.2%}"] for n, (value, share) in enumerate(pairs, 1)],
            0,
        )
    if outcome.entries:
        rows = [
            [tr("Method"), str(outcome.entries[0].score.title), "±", tr("Shuffled"), tr("Seconds"), "", ""]
        ]
        for entry in outcome.entries:
            score = entry.score
            figures = map(score.written, (score.value, score.spread, score.shuffled_mean))
            rows.append(
                [
                    str(entry.title),
                    *figures,
                    f"{entry.seconds:.3f}",
                    str(plain_accuracy(score)),
                    str(verdict(score)),
                ]
            )
        yield rows, 0


def _bar_rows(chart: BarChart, most: int) -> list[list[str]]:
    rows = [[tr("Variable"), *(str(column.heading) for column in chart.columns), ""]]
    listed = chart.order[:most]
    values = (column.values[listed] for column in chart.columns)
    columns = [np.where(np.isnan(each), "", in_line(np.nan_to_num(each))) for each in values]
    for index, *figures in zip(listed, *columns, strict=True):
        kept = tr("kept") if chart.chosen is not None and chart.chosen[index] else ""
        rows.append([shorten(chart.names[index]), *map(str, figures), kept])
    return rows


def scores_sheet(outcome: Outcome) -> Sheet:
    """A row for each row of the table: its labels, then its scores."""
    length = len(outcome.study.table)

    def spread_out(embedding: Embedding, prefix: str = "") -> list[tuple[str, Cells]]:
        scores = np.full((len(embedding.names), length), np.nan)
        scores[:, embedding.rows] = embedding.scores.T
        return [(prefix + name, values) for name, values in zip(embedding.names, scores, strict=True)]

    columns = spread_out(outcome.embedding)[: len(score_names(outcome))] if outcome.embedding else []
    for entry in outcome.entries:
        columns += spread_out(entry.embedding, f"{entry.key}:") if entry.embedding else []
    return labelled("scores", outcome.study.table, outcome.study.recipe, columns)


def score_names(outcome: Outcome) -> list[str]:
    """The picture of a model with one component has a second, which is no part of the result."""
    return list(outcome.embedding.names[: outcome.parameters.get("components")]) if outcome.embedding else []


def predictions_sheet(outcome: Outcome) -> Sheet:
    """A row for each row of the table: its labels, then what a fit that never saw it predicts."""
    study, score = outcome.study, outcome.score
    assert score and study.target
    groups = study.target.groups
    predicted = np.full(len(study.table), -1 if groups else np.nan)
    predicted[score.rows] = score.predicted
    if score.of_changes:
        # The value before, plus the predicted change.
        predicted[score.rows] += study.target.labels[np.searchsorted(study.rows, score.rows)] - score.observed
    cells = Levels(predicted.astype(int), groups) if groups else predicted
    return labelled("predictions", study.table, study.recipe, [("held_out_prediction", cells)])


def selected_sheet(outcome: Outcome) -> Sheet:
    assert outcome.selected is not None
    names = [outcome.study.features[index] for index in outcome.selected]
    return Sheet("selected", [("variable", words(names))])


def sheet_makers(outcome: Outcome) -> dict[str, Callable[[], Sheet]]:
    """The tables that it has, by name. Those with a line for each row are made only when wanted."""
    makers: dict[str, Callable[[], Sheet]] = {"scores": partial(scores_sheet, outcome)}
    makers |= {sheet.name: partial(replace, sheet) for sheet in outcome.sheets}
    if outcome.score:
        makers["predictions"] = partial(predictions_sheet, outcome)
    if outcome.selected is not None:
        makers["selected"] = partial(selected_sheet, outcome)
    return makers


def result_sheets(outcome: Outcome) -> list[Sheet]:
    return [make() for make in sheet_makers(outcome).values()]
