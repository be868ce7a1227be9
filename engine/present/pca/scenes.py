"""The clouds of the PCA page: the biplot, the correlation circle and the outlier map."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.core.arrays import Indices, Matrix
from engine.core.notices import InputError
from engine.core.progress import Progress, unwatched
from engine.core.recipe import Recipe
from engine.core.table import Levels, Table
from engine.core.text import number, shorten, tr, trn
from engine.present.charts.cloud import Arrows, Cloud, Guests, Key, Threshold
from engine.present.charts.colouring import plain
from engine.present.charts.marks import Marks, dressed
from engine.present.charts.outlines import Outline, ellipse
from engine.present.export.sheets import Sheet, words
from engine.present.pca.cells import naming_column, row_details
from engine.present.pca.plots import (
    arrow_count,
    at_least_flat,
    score_cloud,
    shown_components,
    variance_note,
    weight_arrows,
)
from engine.stats.pca import outliers
from engine.stats.pca.factors import rotated_name, varimax
from engine.stats.pca.limits import Limit, score_variances, t2_limit
from engine.stats.pca.new_rows import labelling_recipe, place
from engine.stats.pca.quality import variable_correlations
from engine.stats.pca.result import Result
from engine.stats.pca.supplementary import correlations_of, excluded_rows, supplementary_variables

ArrowKind = Literal["weights", "loadings"]
FAINT_IN_BIPLOT, FAINT_IN_CIRCLE, MOST_SUPPLEMENTARY = 40, 300, 12
MOST_NAMED = 10


@dataclass(frozen=True)
class Company:
    """The rows that are drawn apart, having had no say in the fit."""

    new: Table | None = None
    excluded: bool = False


@dataclass(frozen=True, eq=False)
class Visitors:
    title: str
    placed: Result
    recipe: Recipe

    def at(self, points: Matrix) -> Guests:
        return Guests(
            self.title, points, self.placed.rows, lambda row: row_details(self.placed, self.recipe, row)
        )


def visitors(
    result: Result, recipe: Recipe, company: Company, progress: Progress = unwatched
) -> list[Visitors]:
    found = []
    if company.new is not None:
        # The page says why, if a change of variables has left the file unable to follow.
        with suppress(InputError):
            new = place(result, recipe, company.new, progress)
            found.append(
                Visitors(tr("New rows: {file}", file=shorten(new.table.name, 28)), new, labelling_recipe(new))
            )
    if company.excluded and (placed := excluded_rows(result, recipe, progress)):
        found.append(Visitors(tr("Excluded rows"), placed, recipe))
    return found


@dataclass(frozen=True)
class Biplot:
    components: tuple[int, ...]
    marks: Marks
    arrows: int | None
    arrow_kind: ArrowKind
    t2_ellipse: bool
    company: Company


def biplot(result: Result, recipe: Recipe, asked: Biplot, progress: Progress = unwatched) -> Cloud:
    model, level = result.model, asked.marks.level
    components = shown_components(model, asked.components)
    as_loadings = asked.arrow_kind == "loadings" and not recipe.loadings_are_weights
    cloud = replace(
        score_cloud(result, components, plain(0), progress),
        arrows=weight_arrows(
            model, components, arrow_count(model, asked.arrows), FAINT_IN_BIPLOT, as_loadings
        ),
        guests=[
            each.at(at_least_flat(each.placed.scores(components).T))
            for each in visitors(result, recipe, asked.company, progress)
        ],
    )
    # Whatever is kept, the ellipse is about the two components on show.
    if asked.t2_ellipse and len(components) == 2 and (limit := t2_limit(model.count, 2, level)):
        half_axes = np.diag(np.sqrt(score_variances(model)[components] * limit.value))
        legend = tr("T² limit, {level:.0%}, 2 degrees of freedom", level=level)
        cloud = replace(
            cloud,
            outlines=[Outline(None, ellipse(np.zeros(2), half_axes), dashed=True)],
            keys=[*cloud.keys, ("dashed", legend)],
        )
    return dressed(cloud, result, recipe, asked.marks)


def correlation_circle(
    result: Result,
    recipe: Recipe,
    wanted: tuple[int, ...],
    labelled: int | None,
    progress: Progress = unwatched,
) -> Cloud:
    """With varimax on, and both components among those kept, it shows the rotated ones."""
    model = result.model
    components = shown_components(model, wanted[:2])
    rotated = recipe.varimax and max(components) < model.kept
    count = model.kept if rotated else max(components) + 1
    turn = (varimax(model, progress) if rotated else np.eye(count))[:, components]
    titles = [rotated_name(index) if rotated else model.axis_title(index) for index in components]

    def strongest(correlations: Matrix, most: int) -> tuple[list[int], Matrix]:
        tips = np.nan_to_num(correlations) @ turn
        order = np.argsort(-np.square(tips).sum(axis=1), kind="stable")[:most]
        return order.tolist(), at_least_flat(tips[order].T)

    own, tips = strongest(variable_correlations(model, range(count)), FAINT_IN_CIRCLE)
    others = supplementary_variables(result, recipe)
    extra, extra_tips = strongest(correlations_of(result, others, count, progress), MOST_SUPPLEMENTARY)
    partial = tr("Arrows: correlations, the strongest {n} of {all:,}", n=len(own), all=len(model.features))
    caption = partial if len(own) < len(model.features) else tr("Arrows: correlations")
    return Cloud(
        np.zeros((2, 0)),
        np.zeros(0, np.int64),
        [*titles, ""][:2],
        plain(0),
        Arrows([model.features[index] for index in own], tips, caption, arrow_count(model, labelled)),
        side_arrows=Arrows([others[index].name for index in extra], extra_tips),
        outlines=[Outline(None, ellipse(np.zeros(2), np.eye(2)), filled=False)],
        keys=[("arrow", tr("Supplementary variables"))] if extra else [],
        note=tr("The kept components are rotated by varimax.")
        if rotated
        else variance_note(model, components),
    ).ready()


@dataclass(frozen=True, eq=False)
class OutlierMap:
    cloud: Cloud
    result: Result
    distances: outliers.Distances
    # In the order of the cloud's guests.
    visitors: list[Visitors]
    # For each of those, its rows beyond a limit, the worst first; and a table of them all, in that order.
    beyond: list[Indices]
    listing: Sheet | None
    # The index of the row that is furthest beyond a limit, if any is.
    furthest: int | None


def outlier_map(
    result: Result, recipe: Recipe, marks: Marks, company: Company, progress: Progress = unwatched
) -> OutlierMap:
    """Q against T². Where there is no Q, T² against the row's number."""
    model, level = result.model, marks.level

    def on_map(placed: Result, found: outliers.Distances) -> Matrix:
        return np.array([placed.rows + 1, found.t2] if found.q is None else [found.t2, found.q], float)

    found, others = outliers.distances(result, level, progress), visitors(result, recipe, company, progress)
    theirs = [outliers.new_distances(result, recipe, each.placed, level, progress) for each in others]
    t2_title = trn("Hotelling's T² on {n} component", "Hotelling's T² on {n} components", model.kept)
    titles = [tr("Row"), t2_title] if found.q is None else [t2_title, tr("Q, the squared distance from them")]
    thresholds, keys = _limit_lines(found, theirs[0] if theirs else found, level)
    worst = found.worst(MOST_NAMED)
    cloud = Cloud(
        on_map(result, found),
        result.rows,
        titles,
        plain(0),
        equal_aspect=False,
        guests=[each.at(on_map(each.placed, own)) for each, own in zip(others, theirs, strict=True)],
        thresholds=thresholds,
        keys=keys,
        label=_names_of(result, recipe, worst),
        note=" ".join(map(str, outliers.method(result))),
    )
    cloud = dressed(cloud, result, recipe, replace(marks, outline=None))
    beyond = [own.worst(len(own.t2)) for own in theirs]
    listing = _listing(others, theirs, beyond) if any(map(len, beyond)) else None
    return OutlierMap(cloud, result, found, others, beyond, listing, int(worst[0]) if len(worst) else None)


def _listing(others: list[Visitors], distances: list[outliers.Distances], chosen: list[Indices]) -> Sheet:
    names, numbers = list[str](), list[Matrix]()
    for each, own, rows in zip(others, distances, chosen, strict=True):
        positions, naming = each.placed.rows[rows], naming_column(each.placed.table, each.recipe)
        names += naming.texts(positions) if naming else [""] * len(rows)
        numbers.append(np.array([positions + 1, own.t2[rows], *([] if own.q is None else [own.q[rows]])]))
    owners = Levels(
        np.repeat(np.arange(len(others)), list(map(len, chosen))), [each.title for each in others]
    )
    row, *measures = zip([tr("Row"), "T²", "Q"], np.hstack(numbers), strict=False)
    named = [(tr("Name"), words(names))] * any(names)
    return Sheet("beyond_limits", [row, *named, *measures, (tr("From"), owners)])


def _limit_lines(
    own: outliers.Distances, new: outliers.Distances, level: float
) -> tuple[list[Threshold], list[Key]]:
    """The limits of new rows are drawn too, dotted, where they are not those of the fitted rows."""
    thresholds, keys = list[Threshold](), list[Key]()

    def add(axis: int, name: str, limit: Limit, dotted: bool = False) -> None:
        legend = tr(
            "{name} ≤ {value} ({method}, {level:.0%})",
            name=name,
            value=number(limit.value),
            method=limit.method,
            level=level,
        )
        thresholds.append(Threshold(axis, limit.value, dotted))
        keys.append(("dotted" if dotted else "dashed", legend))

    for axis, name, limit, new_name, new_limit in [
        (int(own.q is None), "T²", own.t2_limit, tr("T² of new rows"), new.t2_limit),
        (1, "Q", own.q_limit, tr("Q of new rows"), new.q_limit),
    ]:
        if limit:
            add(axis, name, limit)
        if new_limit and not (limit and limit.value == new_limit.value):
            add(axis, new_name, new_limit, dotted=True)
    return thresholds, keys


def _names_of(result: Result, recipe: Recipe, some: Indices) -> Callable[[int], str]:
    """Label some of a result's rows, by name or else by number, and no other."""
    naming = naming_column(result.table, recipe)
    names = {row: (naming and naming.text(row)) or str(row + 1) for row in result.rows[some].tolist()}
    return lambda row: names.get(row, "")
