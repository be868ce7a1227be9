"""New rows, and rows whose target is blank, as tables, sentences, JSON and points."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from engine.core.arrays import Matrix
from engine.core.table import Levels, Table
from engine.core.text import number, shorten, tr, trn
from engine.present.charts.chart import Chart
from engine.present.charts.cloud import Cloud, Overlay
from engine.present.methods.scenes import shown_axes
from engine.present.methods.view import MethodView
from engine.present.pca.cells import naming_cells
from engine.present.pca.summary import LISTED_ROWS, aligned
from engine.present.result_table import Cells, ResultTable, labelled
from engine.stats.methods.prediction import (
    DOMAIN_LEVEL,
    INTERVAL_LEVEL,
    PredictedRows,
    held_out_precision,
    interval_margin,
)
from engine.stats.pca.new_rows import labelling_recipe

Columns = list[tuple[str, Cells]]


def with_headings(table: ResultTable) -> ResultTable:
    """Return a table of predictions under headings for people, in place of the names in exports."""
    headings = {
        "held_out_prediction": tr("Held-out prediction"),
        "predicted": tr("Predicted"),
        "outside_model": tr("Outside the model"),
        "held_out_precision": tr("Held-out precision"),
        "lower": tr("Lower limit"),
        "upper": tr("Upper limit"),
        "t2": "T²",
        "q": "Q",
    }
    return replace(table, columns=[(headings.get(name, name), cells) for name, cells in table.columns])


def _judged_columns(view: MethodView[Any], new: PredictedRows) -> Columns:
    """For each row that could be placed: its prediction with the held-out error, and its flag."""
    target, score, found = view.data.target, view.score, new.distances
    columns: Columns = [("outside_model", np.where(np.isnan(found.t2), np.nan, found.beyond))]
    if target and score and (predicted := new.predicted) is not None:
        cells = Levels(predicted.astype(int), target.groups) if target.groups else predicted
        columns.insert(0, ("predicted", cells))
        if target.groups:
            columns.append(("held_out_precision", held_out_precision(score, target.width)[predicted]))
        elif (margin := interval_margin(score)) is not None:
            columns += [("lower", predicted - margin), ("upper", predicted + margin)]
    return [*columns, ("t2", found.t2), *([] if found.q is None else [("q", found.q)])]


def _score_columns(view: MethodView[Any], new: PredictedRows) -> Columns:
    return list(zip(view.score_names, new.embedding.scores.T, strict=False)) if new.embedding else []


def _by_table_row(new: PredictedRows, columns: Columns) -> Columns:
    def spread(cells: Cells) -> Cells:
        whole = np.full(len(new.table), -1 if isinstance(cells, Levels) else np.nan)
        whole[new.rows] = cells.codes if isinstance(cells, Levels) else cells
        return Levels(whole.astype(int), cells.names) if isinstance(cells, Levels) else whole

    return [(name, spread(cells)) for name, cells in columns]


def blank_row_columns(view: MethodView[Any]) -> Columns:
    """What the table of predictions gains where some rows have no target."""
    blank = view.blank_rows()
    return _by_table_row(blank, _judged_columns(view, blank)) if blank and len(blank.rows) else []


def applied_table(view: MethodView[Any], table: Table) -> ResultTable:
    """A row for each row of the new table: its labels, its prediction, its flag and its scores."""
    new = view.new_rows(table)
    columns = _by_table_row(new, [*_judged_columns(view, new), *_score_columns(view, new)])
    return labelled("applied", new.table, labelling_recipe(view.pipeline, new.table), columns)


def json_fields(view: MethodView[Any], new: PredictedRows) -> dict[str, Any]:
    fields: dict[str, Any] = {"rows": len(new.table), "row_numbers": (new.rows + 1).tolist()}
    fields["scores"] = new.embedding.scores[:, : len(view.score_names)].tolist() if new.embedding else []
    for name, cells in _judged_columns(view, new):
        if isinstance(cells, Levels):
            fields[name] = [cells.names[code] for code in cells.codes]
        else:
            values = (cells > 0 if name == "outside_model" else cells).astype(object)
            values[np.isnan(cells)] = None
            fields[name] = values.tolist()
    limits = {"t2_limit": new.distances.t2_limit, "q_limit": new.distances.q_limit}
    fields |= {"level": DOMAIN_LEVEL} | {name: limit and limit.value for name, limit in limits.items()}
    if new.test:
        fields["test_set"] = {"rows": len(new.test.scored), **new.test.metrics}
    return fields | {"notices": [*map(str, new.notices)]}


def summary(view: MethodView[Any], new: PredictedRows) -> str:
    """How many rows were placed, how far to trust them, and their score as a test set."""
    count, outside = len(new.rows), int(np.count_nonzero(new.distances.beyond))
    if new.table is view.data.table:
        head = trn("{n:,} row without a target predicted", "{n:,} rows without a target predicted", count)
    else:
        name = shorten(new.table.name, 60)
        head = tr("{file}: {placed:,} of {all:,} rows placed", file=name, placed=count, all=len(new.table))
    parts = [head, tr("{n:,} outside the model", n=outside)] if count else [head]
    if count and view.score and (margin := interval_margin(view.score)) is not None:
        parts.append(tr("{level:.0%} interval ± {margin}", level=INTERVAL_LEVEL, margin=number(margin, 3)))
    elif count and view.score and view.score.of_changes:
        parts.append(tr("no interval, since only changes were validated"))
    if new.test:
        names = {"rmsep": "RMSEP", "bias": tr("bias"), "r2": "R²"}
        shares = {"balanced_accuracy": tr("balanced accuracy"), "accuracy": tr("accuracy")}
        scores = ", ".join(
            f"{shares[key]} {value:.1%}" if key in shares else f"{names[key]} {number(value, 3)}"
            for key, value in new.test.metrics.items()
        )
        parts.append(tr("test set of {n:,}: {scores}", n=len(new.test.scored), scores=scores))
    return " · ".join(parts)


def notes(view: MethodView[Any], new: PredictedRows) -> list[str]:
    """The summary, and then what was decided about the rows."""
    return [summary(view, new), *(str(notice) for notice in new.notices if not notice.routine)]


def first_rows(view: MethodView[Any], new: PredictedRows, most: int) -> list[list[str]]:
    """Return a heading and the first rows as rounded text, or nothing if no row was placed."""
    columns = [*_judged_columns(view, new), *([] if view.data.target else _score_columns(view, new))]
    table = with_headings(ResultTable("", [(tr("Row"), new.rows.astype(np.float64) + 1), *columns]))
    rows = [
        [shorten(table.cell(at, i)[0]) for i in range(table.width)] for at in range(min(len(table), most))
    ]
    return [table.titles, *rows] if rows else []


def as_lines(view: MethodView[Any], new: PredictedRows) -> list[str]:
    (heading, *notices), rows = notes(view, new), first_rows(view, new, LISTED_ROWS)
    rest = [tr("… and {n:,} more", n=len(new.rows) - LISTED_ROWS)] * (len(new.rows) > LISTED_ROWS)
    return [heading, *(f"  - {notice}" for notice in notices), *(aligned(rows) if rows else ()), *rest]


def _overlay(view: MethodView[Any], new: PredictedRows, points: Matrix, chosen: Any = slice(None)) -> Overlay:
    is_own = new.table is view.data.table
    recipe = view.data.recipe if is_own else labelling_recipe(view.pipeline, new.table)
    judged = with_headings(ResultTable("", _judged_columns(view, new)))

    def describe(row: int) -> list[tuple[str, str]]:
        at = int(np.searchsorted(new.rows, row))
        own = [(title, judged.cell(at, column)[0]) for column, title in enumerate(judged.titles)]
        return [*naming_cells(new.table, recipe, row, None), *own]

    return Overlay(tr("Without a target") if is_own else tr("New rows"), points, new.rows[chosen], describe)


def with_placed_rows(
    view: MethodView[Any], cloud: Cloud, placed: Sequence[PredictedRows], axes: Sequence[int]
) -> Cloud:
    """Draw the rows over the method's embedding."""
    overlays = []
    for new in placed:
        if new.embedding:
            shown, points = shown_axes(new.embedding, axes), np.zeros((len(cloud.points), len(new.rows)))
            points[: len(shown)] = new.embedding.scores.T[shown]
            overlays.append(_overlay(view, new, points))
    return replace(cloud, overlays=overlays).ready() if overlays else cloud


def with_test_set(view: MethodView[Any], new: PredictedRows) -> list[Chart]:
    """Return the view's charts, with the test set drawn over predicted against observed."""
    test, score = new.test, view.score
    if not (test and score) or test.observed is None or new.predicted is None or score.of_changes:
        return view.charts
    overlay = _overlay(view, new, np.array([test.observed, new.predicted[test.scored]]), test.scored)
    return [
        replace(chart, overlays=[overlay]).ready()
        if isinstance(chart, Cloud) and chart.rows is score.rows
        else chart
        for chart in view.charts
    ]
