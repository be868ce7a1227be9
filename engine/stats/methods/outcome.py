"""What every method is given, and what it hands back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from engine.core.arrays import Indices, Matrix
from engine.core.notices import Notice
from engine.core.progress import Progress
from engine.core.text import Text, tr
from engine.present.charts.chart import Chart
from engine.present.charts.variables import HeatMap
from engine.present.export.sheets import Sheet
from engine.present.methods.charts import Agreement, Embedding, Entry
from engine.stats.methods.settings import MethodSettings
from engine.stats.methods.study import Study
from engine.stats.prepare.pipeline import Pipeline
from engine.stats.validation.folds import Plan, make_plan
from engine.stats.validation.scoring import Score
from engine.stats.validation.target import Target

# Stands for a figure that is still being worked out.
PENDING = "…"


@dataclass(frozen=True)
class Finding:
    """A figure that stands above the plots."""

    title: Text
    value: Text | str
    remark: Text | str = ""
    tip: Text | str = ""
    # Whether the remark is a warning.
    warns: bool = False
    # A second number, beside the title.
    aside: Text | str = ""


@dataclass(frozen=True, eq=False)
class Outcome:
    study: Study
    # The title of the embedding and how to read it. Where there is none, the tip says why.
    picture: Chart
    embedding: Embedding | None
    findings: Sequence[Finding]
    charts: Sequence[Chart]
    notices: Sequence[Notice] = ()
    score: Score | None = None
    # Positions among the study's variables, ascending.
    selected: Indices | None = None
    entries: Sequence[Entry] = ()
    # The hyper-parameters of the final fit as plain values, whether they were set or chosen.
    parameters: Mapping[str, Any] = field(default_factory=dict)
    # Its other numbers, under their names in JSON.
    numbers: Mapping[str, Any] = field(default_factory=dict)
    sheets: Sequence[Sheet] = ()
    conventions: Sequence[Text] = ()
    # The preparation behind the embedding, where it was learned from other rows than the study's was.
    pipeline: Pipeline | None = None
    # While a training or a search goes on: the settings under which it would end here.
    ending: Mapping[str, int] = field(default_factory=dict)

    @property
    def judged(self) -> Score | None:
        """The score that the verdict is about. In a comparison it is the best."""
        scores = [entry.score for entry in self.entries]
        return max(scores, key=lambda score: (score.beats_chance, score.value), default=self.score)


@dataclass(frozen=True, eq=False)
class Task:
    study: Study
    settings: MethodSettings
    progress: Progress
    # Takes each outcome so far. None where nobody is looking, so that none need be made.
    watcher: Callable[[Outcome], object] | None = None

    @property
    def seed(self) -> int:
        return self.study.recipe.seed

    @property
    def target(self) -> Target:
        assert self.study.target is not None
        return self.study.target

    @property
    def plan(self) -> Plan:
        return self.study.remember("plan", self.settings.folds, lambda: make_plan(self.study, self.settings))

    @property
    def level_plan(self) -> Plan:
        """The folds that tune the final fit, which is to the values themselves and never to their changes."""
        if not self.plan.dependence.on_changes:
            return self.plan
        return self.study.remember(
            "levels", self.settings.folds, lambda: make_plan(self.study, self.settings, True)
        )

    def publish(self, make: Callable[[], Outcome]) -> None:
        if self.watcher:
            self.watcher(make())


@dataclass(frozen=True, eq=False)
class Reduced:
    """A fold's training and test rows in at most k dimensions."""

    train: Matrix
    test: Matrix
    titles: Sequence[Text | str]


def verdict(score: Score) -> Text:
    if score.obstacle:
        return Text("No verdict")
    return Text("Better than chance") if score.beats_chance else Text("No better than chance")


def verdict_reason(score: Score) -> Text:
    if score.obstacle:
        return score.obstacle
    if not (score.beats_guessing or score.dependence.independent):
        return Text(
            "The score is not three standard errors above guessing, in rows worth {n:,.0f} independent ones.",
            n=score.effective_rows,
        )
    if not score.beats_guessing:
        return Text("The score is not three standard errors above guessing.")
    if not score.beats_shuffles:
        return Text("Shuffled targets did as well too often.")
    return Text("The score is at least three standard errors above guessing.")


def full_verdict(score: Score) -> Text:
    """The one verdict, its reason and its assumption, as the window, the summary and the report give it."""
    return Text(
        "{verdict}. {reason} {assumption}",
        verdict=verdict(score),
        reason=verdict_reason(score),
        assumption=score.dependence.assumption,
    )


def plain_accuracy(score: Score) -> Text | str:
    return Text("accuracy {share:.1%}", share=score.accuracy.value) if score.accuracy else ""


def score_finding(score: Score | None) -> Finding:
    if score is None:
        return Finding(Text("Held-out score"), PENDING, Text("Cross-validating"))
    tip = Text(
        "Each row is predicted by a fit that never saw it: filling, scaling and every automatic choice are "
        "made again inside each of the {n} folds. ± is the standard deviation over the folds. "
        "Guessing scores {chance}.",
        n=len(score.by_fold),
        chance=score.written(score.chance),
    )
    value = f"{score.written(score.value)} ± {score.written(score.spread)}"
    return Finding(score.title, value, verdict(score), tip, not score.beats_chance, plain_accuracy(score))


def prediction_chart(target: Target, score: Score | None) -> Chart:
    title, tip = Text("Predicted against observed"), Text("Each row is predicted by a fit that never saw it.")
    if score is None:
        return Chart(title=title, tip=tip)
    if not target.groups:
        return Agreement(score, title=title, tip=tip)
    pairs = score.observed.astype(np.int64) * target.width + score.predicted
    counts: Any = np.bincount(pairs, minlength=target.width**2).reshape(target.width, -1)
    caption = tr("Rows: observed · Columns: predicted")
    return HeatMap(
        target.groups, target.groups, counts, float(counts.max()), caption, False, title=title, tip=tip
    )
