"""A method's view as JSON, text and tables."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from engine.core.arrays import Indices
from engine.core.table import Levels, Table, file_positions
from engine.core.text import shorten, tr
from engine.present.charts.variables import BarChart
from engine.present.conventions import divisor, extent_and_scaling, step_fields
from engine.present.methods import prediction
from engine.present.methods.view import MethodView, verdict, verdict_reason
from engine.present.pca.summary import aligned, in_line
from engine.present.result_table import Cells, ResultTable, labelled
from engine.stats.methods.base import Embedding
from engine.stats.methods.compare import ComparisonResult
from engine.stats.methods.feature_selections import selection_sentences
from engine.stats.validation.target import Labels

LISTED_VARIABLES = 20


def basis(view: MethodView[Any]) -> str:
    """For example "PLS · 342 of 344 rows · 3 variables · z-score (n-1) · target: mass"."""
    data = view.data
    # No method but PCA has covariances with a divisor of their own.
    plain = view.recipe.changed(covariance_ddof=None)
    parts = [
        str(view.method.title),
        extent_and_scaling(len(data.rows), data.table, len(data.features), plain),
    ]
    return " · ".join(parts + ([tr("target: {name}", name=shorten(data.target.name))] if data.target else []))


def _heading(view: MethodView[Any]) -> str:
    return f"{view.data.table.name}: {basis(view)}"


def caption(view: MethodView[Any]) -> str:
    """For a figure. A supervised picture must never travel without its held-out score."""
    values = (tr("{what}: {why}", what=statistic.title, why=statistic.value) for statistic in view.statistics)
    selections = selection_sentences(view.data.table, view.data.recipe)
    return ". ".join([_heading(view), *values, *(line.removesuffix(".") for line in selections)])


def notes(view: MethodView[Any], new: Table | None = None) -> list[object]:
    """What goes with any table of results."""
    lines = [line for rows in view.placed_rows(new) for line in prediction.notes(view, rows)]
    return [caption(view), *view.verdict_lines, *lines, *view.conventions, *view.notices]


def json_fields(view: MethodView[Any]) -> dict[str, Any]:
    data, recipe, score = view.data, view.recipe, view.score
    fields: dict[str, Any] = {
        "rows": len(data.table),
        "rows_used": len(data.rows),
        "features": data.features,
        "feature_columns": file_positions(column.id for column in data.prepared.variables),
        "scale": recipe.scaling,
        **step_fields(recipe),
        "divisor": divisor(recipe),
        "seed": recipe.seed,
        "parameters": view.parameters,
    }
    if "components" in view.parameters:
        fields["components"] = view.parameters["components"]
    if data.target:
        fields |= {"target": data.target.name, "groups": data.target.groups}
    if score and view.result.model:
        fields |= {
            "cv_score": score.plain.value,
            "cv_metric": "accuracy" if score.accuracy else "r2",
            "cv_fold_scores": score.plain.by_fold.tolist(),
            "chance_score": score.plain.chance,
        }
        if score.accuracy:
            fields |= {"balanced_accuracy": score.value, "balanced_chance_score": score.chance}
        else:
            fields["rmsecv"] = score.rmsecv
        if len(score.shuffled):
            fields |= {"permutation_p": score.p_value, "permutations": len(score.shuffled)}
    if score:
        fields |= {
            "beats_chance": score.beats_chance,
            "verdict": str(verdict(score)),
            "verdict_reason": str(verdict_reason(score)),
            "assumption": str(score.dependence.assumption),
            "on_changes": score.dependence.on_changes,
        }
    fields |= {k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in view.numbers.items()}
    if blank := view.blank_rows():
        fields["blank_target"] = prediction.json_fields(view, blank)
    fields["conventions"] = [str(line) for line in view.conventions]
    fields["notices"] = [str(notice) for notice in view.notices]
    return fields


def as_text(view: MethodView[Any]) -> str:
    lines = [_heading(view), *(f"  - {notice}" for notice in view.notices), ""]
    for statistic in view.statistics:
        line = tr("{what}: {why}", what=statistic.title, why=statistic.value)
        line += f", {statistic.aside}" if statistic.aside else ""
        lines.append(f"{line} ({statistic.remark})" if str(statistic.remark) else line)
    lines += view.verdict_lines
    for rows, rest in key_tables(view, LISTED_VARIABLES):
        lines += ["", *aligned(rows), *[tr("… and {n:,} more", n=rest)] * (rest > 0)]
    if blank := view.blank_rows():
        lines += ["", *prediction.as_lines(view, blank)]
    return "\n".join([*lines, "", *map(str, view.conventions)]).rstrip()


def key_tables(view: MethodView[Any], most: int) -> Iterator[tuple[list[list[str]], int]]:
    """Yield each table as rounded text under a heading, with the number of lines that it leaves out."""
    for chart in view.plain_charts:
        if isinstance(chart, BarChart) and len(chart.order):
            yield _bar_rows(chart, most), len(chart.order) - most
    if rows := view.summary_rows():
        yield rows, 0


def _bar_rows(chart: BarChart, most: int) -> list[list[str]]:
    rows = [[tr("Variable"), *(str(column.heading) for column in chart.columns), ""]]
    listed = chart.order[:most]
    values = (column.values[listed] for column in chart.columns)
    columns = [np.where(np.isnan(each), "", in_line(np.nan_to_num(each))) for each in values]
    for index, *cells in zip(listed, *columns, strict=True):
        kept = tr("kept") if chart.chosen is not None and chart.chosen[index] else ""
        rows.append([shorten(chart.names[index]), *map(str, cells), kept])
    return rows


def _score_columns(embedding: Embedding, length: int, prefix: str = "") -> list[tuple[str, Cells]]:
    scores = np.full((len(embedding.names), length), np.nan)
    scores[:, embedding.rows] = embedding.scores.T
    return [(prefix + name, values) for name, values in zip(embedding.names, scores, strict=True)]


def scores_table(view: MethodView[Any]) -> ResultTable:
    """A row for each row of the table: its labels, then its scores."""
    length = len(view.data.table)
    columns = _score_columns(view.embedding, length)[: len(view.score_names)] if view.embedding else []
    for entry in view.result.entries if isinstance(view.result, ComparisonResult) else ():
        columns += _score_columns(entry.embedding, length, f"{entry.key}:") if entry.embedding else []
    return labelled("scores", view.data.table, view.data.recipe, columns)


def _prediction_cells(view: MethodView[Any], length: int, rows: Indices, predicted: Labels) -> Cells:
    groups = view.data.target.groups if view.data.target else ()
    cells = np.full(length, -1 if groups else np.nan)
    cells[rows] = predicted
    return Levels(cells.astype(int), groups) if groups else cells


def predictions_table(view: MethodView[Any]) -> ResultTable:
    """A row for each row of the table: its labels, then what a fit that never saw it predicts."""
    data, score = view.data, view.score
    assert score and data.target
    predicted = score.predicted
    if score.of_changes:
        # The observed value, less the error in predicting its change.
        predicted = predicted + (data.target.labels[np.searchsorted(data.rows, score.rows)] - score.observed)
    cells = _prediction_cells(view, len(data.table), score.rows, predicted)
    columns = [("held_out_prediction", cells), *prediction.blank_row_columns(view)]
    return labelled("predictions", data.table, data.recipe, columns)


def table_makers(view: MethodView[Any], new: Table | None = None) -> dict[str, Callable[[], ResultTable]]:
    """The tables that it has, by name. Those with a line for each row are made only when wanted."""
    makers: dict[str, Callable[[], ResultTable]] = {"scores": partial(scores_table, view)}
    makers |= {sheet.name: partial(replace, sheet) for sheet in view.tables()}
    if view.score and view.result.model:
        makers["predictions"] = partial(predictions_table, view)
    if new is not None and view.result.model:
        makers["applied"] = partial(prediction.applied_table, view, new)
    return makers
