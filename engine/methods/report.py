"""A method's outcome as JSON, text and tables."""

from typing import Any

import numpy as np

from engine.export.conventions import divisor, extent_and_scaling
from engine.export.sheets import Cells, Sheet, cells_of, words
from engine.export.summary import aligned
from engine.methods.catalogue import METHODS
from engine.methods.charts import Bars, Embedding
from engine.methods.outcome import Outcome, verdict
from engine.notices import Notice
from engine.recipe import Recipe, Role
from engine.tables.table import Levels
from engine.text import shorten, tr

LISTED_VARIABLES = 20


def all_notices(outcome: Outcome) -> list[Notice]:
    return sorted([*outcome.notices, *outcome.study.notices], key=lambda notice: notice.routine)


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


def headline(outcome: Outcome, recipe: Recipe) -> str:
    return f"{outcome.study.table.name}: {basis(outcome, recipe)}"


def caption(outcome: Outcome, recipe: Recipe) -> str:
    """For a figure. A supervised picture must never travel without its held-out score."""
    figures = (tr("{what}: {why}", what=finding.title, why=finding.value) for finding in outcome.findings)
    return ". ".join([headline(outcome, recipe), *figures])


def json_fields(outcome: Outcome, recipe: Recipe) -> dict[str, Any]:
    study, score = outcome.study, outcome.score
    fields: dict[str, Any] = {
        "rows": len(study.table),
        "rows_used": len(study.rows),
        "features": study.features,
        "feature_columns": [column.id for column in study.prepared.variables],
        "scale": recipe.scaling,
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
            "cv_score": score.value,
            "cv_metric": score.metric,
            "cv_fold_scores": score.by_fold.tolist(),
        }
        fields |= {"chance_score": score.chance, "beats_chance": score.beats_chance}
        if len(score.shuffled):
            fields |= {"permutation_p": score.p_value, "permutations": len(score.shuffled)}
    fields |= {k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in outcome.numbers.items()}
    fields["conventions"] = [str(line) for line in outcome.conventions]
    fields["notices"] = [str(notice) for notice in all_notices(outcome)]
    return fields


def as_text(outcome: Outcome, recipe: Recipe) -> str:
    lines = [headline(outcome, recipe), *(f"  - {notice}" for notice in all_notices(outcome)), ""]
    for finding in outcome.findings:
        line = tr("{what}: {why}", what=finding.title, why=finding.value)
        lines.append(f"{line} ({finding.remark})" if str(finding.remark) else line)
    for chart in outcome.charts:
        if isinstance(chart, Bars):
            lines += ["", *_bar_lines(chart)]
    if "eigenvalues" in outcome.numbers:
        rows = [[tr("Component"), tr("Eigenvalue"), tr("Explained")]]
        pairs = zip(outcome.numbers["eigenvalues"], outcome.numbers["explained_ratio"], strict=True)
        rows += [[str(n), f"{value:.6g}", f"{share:.2%}"] for n, (value, share) in enumerate(pairs, 1)]
        lines += ["", *aligned(rows)]
    if outcome.entries:
        rows = [[tr("Method"), str(outcome.entries[0].score.title), "±", tr("Shuffled"), tr("Seconds"), ""]]
        for entry in outcome.entries:
            score = entry.score
            figures = map(score.written, (score.value, score.spread, float(score.shuffled.mean())))
            rows.append(
                [str(entry.title), *figures, f"{entry.seconds:.2f}", str(verdict(score.beats_chance))]
            )
        lines += ["", *aligned(rows)]
    return "\n".join([*lines, "", *map(str, outcome.conventions)]).rstrip()


def _bar_lines(chart: Bars) -> list[str]:
    rows = [[tr("Variable"), *(str(heading) for heading, _ in chart.columns), ""]]
    for index in chart.order[:LISTED_VARIABLES]:
        figures = ["" if np.isnan(values[index]) else f"{values[index]:z.4g}" for _, values in chart.columns]
        kept = tr("kept") if chart.chosen is not None and chart.chosen[index] else ""
        rows.append([shorten(chart.names[index]), *figures, kept])
    rest = len(chart.order) - LISTED_VARIABLES
    return aligned(rows) + ([tr("… and {n:,} more", n=rest)] if rest > 0 else [])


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
    return _labelled("scores", outcome, columns)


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
    cells = Levels(predicted.astype(int), groups) if groups else predicted
    return _labelled("predictions", outcome, [("held_out_prediction", cells)])


def _labelled(name: str, outcome: Outcome, columns: list[tuple[str, Cells]]) -> Sheet:
    study, taken = outcome.study, {title for title, _ in columns}
    labels = [
        (f"{column.name} (label)" if column.name in taken else column.name, cells_of(column))
        for column in study.table.with_role(study.recipe, Role.LABEL, Role.GROUP)
    ]
    return Sheet(name, [*labels, *columns])


def result_sheets(outcome: Outcome) -> list[Sheet]:
    sheets = [scores_sheet(outcome), *outcome.sheets]
    if outcome.score:
        sheets.append(predictions_sheet(outcome))
    if outcome.selected is not None:
        names = [outcome.study.features[index] for index in outcome.selected]
        sheets.append(Sheet("selected", [("variable", words(names))]))
    return sheets
