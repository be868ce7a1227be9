"""How a method's result is shown. A method with no view of its own gets this one, or selection.py's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np

from engine.core.notices import Notice, most_urgent_first
from engine.core.progress import Progress, no_progress
from engine.core.recipe import Recipe
from engine.core.table import Table
from engine.core.text import Text, number, shorten, tr
from engine.present.charts.chart import Chart
from engine.present.charts.variables import HeatMap
from engine.present.methods.scenes import prediction_cloud
from engine.present.result_table import ResultTable
from engine.present.script import Script, ScriptPart, script_for
from engine.stats.methods.base import MethodResult
from engine.stats.methods.prediction import PredictedRows, place_blank_rows, place_file
from engine.stats.methods.registry import method_named
from engine.stats.prepare.pipeline import Pipeline
from engine.stats.validation.data import INNER_FOLDS, Preparation, without_target
from engine.stats.validation.scoring import Score

R = TypeVar("R", bound=MethodResult[Any], covariant=True)
# Stands for a number that is still being computed.
PENDING = "…"
IMPORT_PCA = "from sklearn.decomposition import PCA"


@dataclass(frozen=True)
class Statistic:
    """A number that stands above the plots."""

    title: Text
    value: Text | str
    remark: Text | str = ""
    tip: Text | str = ""
    # Whether the remark is a warning.
    warns: bool = False
    # A second number, beside the title.
    aside: Text | str = ""


class MethodView(Generic[R]):
    """The statistics, charts, tables, sentences and script of a result, for the window and for exports."""

    predicts_by_ridge = True

    def __init__(self, result: R, recipe: Recipe) -> None:
        self.result, self.recipe, self.values = result, recipe, recipe.method.values
        self.data, self.embedding, self.score = result.data, result.embedding, result.score
        self.method = method_named(recipe.method.name)

    @property
    def picture(self) -> Chart:
        """The title of the embedding and how to read it. Where there is none, the tip says why."""
        return Chart(title=Text("Scores"), tip=Text("Each point is a row."))

    @property
    def statistics(self) -> list[Statistic]:
        if self.data.target is None:
            return []
        return [
            _score_statistic(self.score),
            *([] if self.data.target.groups else [_error_statistic(self.score)]),
        ]

    def new_rows(self, table: Table, progress: Progress = no_progress) -> PredictedRows:
        """Another file's rows under the finished model. The first use belongs off the UI thread."""
        return self.data.cached(
            "new rows", (self.result.model, table), lambda: place_file(self.result, table, progress)
        )

    def blank_rows(self, progress: Progress = no_progress) -> PredictedRows | None:
        """Likewise the table's own rows that have no target."""
        if not (self.score and self.result.model):
            return None
        return self.data.cached(
            "blank rows", self.result.model, lambda: place_blank_rows(self.result, progress)
        )

    def placed_rows(self, new: Table | None) -> list[PredictedRows]:
        """Both of those, where there are any."""
        placed = [blank] if (blank := self.blank_rows()) else []
        return placed + ([self.new_rows(new)] if new is not None and self.result.model else [])

    @cached_property
    def plain_charts(self) -> list[Chart]:
        """They can take a pass over the rows, so the first use belongs off the UI thread."""
        return self._charts()

    @cached_property
    def charts(self) -> list[Chart]:
        """The charts to draw: for spectra, curves take the place of bars."""
        return [drawn for chart in self.plain_charts for drawn in self._as_curves(chart)]

    def _as_curves(self, chart: Chart) -> list[Chart]:
        return [chart]

    def _charts(self) -> list[Chart]:
        return [self.prediction_chart()] if self.data.target else []

    def tables(self) -> list[ResultTable]:
        """Those besides the scores and the predictions."""
        return []

    def readable(self, table: ResultTable) -> ResultTable:
        """Return one of its tables as the window shows it."""
        return table

    def summary_rows(self) -> list[list[str]]:
        """A table for the summary and the report, as text under a heading. Bar charts are listed anyway."""
        return []

    @property
    def parameters(self) -> dict[str, Any]:
        """The hyperparameters of the final fit as plain values, whether they were set or chosen."""
        return {each.name: each.of(self.values) for each in self.method.parameters}

    @property
    def numbers(self) -> dict[str, Any]:
        """Its other results, under their names in JSON."""
        return {}

    @property
    def conventions(self) -> list[Text]:
        return []

    def _notices(self) -> list[Notice]:
        return []

    @cached_property
    def notices(self) -> list[Notice]:
        return most_urgent_first([*self.result.notices, *self._notices(), *self.data.notices])

    def _sentences(self) -> Iterator[str]:
        yield tr("The method was {method}.", method=self.method.title)

    def _script(self) -> ScriptPart | None:
        """Return its lines of analysis.py, if it has any."""
        return None

    @property
    def has_script(self) -> bool:
        return type(self)._script is not MethodView._script

    def script(self) -> Script:
        """Return the script that redoes the final fit."""
        data, fit = self.data, self._script()
        assert fit
        fit = replace(fit, target=data.target.name if data.target else None)
        own = without_target(data.table, self.recipe)
        return script_for(data.table, own, data.rows, self.pipeline, fit)

    @property
    def pipeline(self) -> Pipeline:
        """The model's own, which may have been fitted without some held-out rows."""
        preparation: Preparation = (self.result.model or self.data).preparation
        return preparation.pipeline

    @property
    def score_names(self) -> list[str]:
        """The picture of a model with one component has a second, which is no part of the result."""
        return list(self.embedding.names[: self.parameters.get("components")]) if self.embedding else []

    @property
    def verdict_lines(self) -> list[str]:
        """The one verdict, its reason and its assumption, as the window, summary and report give it."""
        if (score := self.score) is None:
            return []
        parts = {
            "verdict": verdict(score),
            "reason": verdict_reason(score),
            "assumption": score.dependence.assumption,
        }
        return [tr("{verdict}. {reason} {assumption}", **parts)]

    def procedure(self) -> Iterator[str]:
        """What was done, in sentences fit for the methods section of a paper."""
        if target := self.data.target:
            name = shorten(target.name, 60)
            yield (
                tr(
                    "The target was {name}, in {n} groups; it was never imputed.",
                    name=name,
                    n=len(target.groups),
                )
                if target.groups
                else tr("The target was the number {name}; it was never imputed.", name=name)
            )
        yield from self._sentences()
        if (score := self.score) is None:
            return
        yield tr(
            "Scores are from {n}-fold cross-validation on {rows:,} observations, with imputation, scaling, "
            "selection and any tuning (on {inner} inner folds) repeated within each fold.",
            n=len(score.by_fold),
            rows=len(score.rows),
            inner=INNER_FOLDS,
        )
        if score.forward:
            yield tr("Each fold was a stretch of time, predicted from the observations before it.")
        elif not score.dependence.independent:
            yield tr("Replicates shared a fold, and were permuted together.")
        if score.accuracy:
            yield tr("Groups were given equal priors, and judged by balanced accuracy.")
        if len(score.shuffled):
            yield tr(
                "As a control, all of it was repeated on permutations of the target ({n}).",
                n=len(score.shuffled),
            )
        elif self.predicts_by_ridge:
            yield tr("Predictions were by ridge regression, followed for groups by a linear discriminant.")

    def prediction_chart(self) -> Chart:
        target, score = self.data.target, self.score
        title, tip = (
            Text("Predicted against observed"),
            Text("Each row is predicted by a fit that never saw it."),
        )
        if score is None or target is None:
            return Chart(title=title, tip=tip)
        if not target.groups:
            return replace(prediction_cloud(self.data, score), title=title, tip=tip)
        pairs = score.observed.astype(np.int64) * target.width + score.predicted
        counts: Any = np.bincount(pairs, minlength=target.width**2).reshape(target.width, -1)
        caption = tr("Rows: observed · Columns: predicted")
        return HeatMap(
            target.groups, target.groups, counts, float(counts.max()), caption, False, title=title, tip=tip
        )


def verdict(score: Score) -> Text:
    if score.obstacle:
        return Text("No verdict")
    return Text("Better than chance") if score.beats_chance else Text("No better than chance")


def verdict_reason(score: Score) -> Text:
    if score.obstacle:
        return score.obstacle
    facts = {"z": score.standard_errors, "n": score.effective_rows}
    if not score.beats_guessing:
        return Text(
            "The score is under {z:.2g} standard errors above guessing (effective sample size {n:,.0f}).",
            **facts,
        )
    if not score.beats_shuffles:
        return Text("Shuffled targets did as well too often.")
    return Text("The score is at least {z:.2g} standard errors above guessing.", **facts)


def plain_accuracy(score: Score) -> Text | str:
    return Text("accuracy {share:.1%}", share=score.accuracy.value) if score.accuracy else ""


def _error_statistic(score: Score | None) -> Statistic:
    tip = Text(
        "The root mean squared error of cross-validation: how far off a held-out prediction typically is."
    )
    unit = Text("Of the changes") if score and score.of_changes else Text("In the target's units")
    return Statistic(Text("RMSECV"), number(score.rmsecv, 3) if score else PENDING, unit, tip)


def _score_statistic(score: Score | None) -> Statistic:
    if score is None:
        return Statistic(Text("Held-out score"), PENDING, Text("Cross-validating"))
    tip = Text(
        "Each row is predicted by a fit that never saw it: imputation, scaling and every automatic choice "
        "are made again inside each of the {n} folds. ± is the standard deviation over the folds. "
        "Guessing scores {chance}.",
        n=len(score.by_fold),
        chance=score.written(score.chance),
    )
    value = f"{score.written(score.value)} ± {score.written(score.spread)}"
    return Statistic(score.title, value, verdict(score), tip, not score.beats_chance, plain_accuracy(score))
