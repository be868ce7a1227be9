"""The view of a comparison of methods."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.core.text import Plural, Text, tr
from engine.present.charts.chart import Chart
from engine.present.methods.view import MethodView, Statistic, plain_accuracy, verdict
from engine.present.result_table import ResultTable, words
from engine.stats.methods.base import DIMENSIONS
from engine.stats.methods.compare import ALL_VARIABLES, CONTROLS, ComparisonEntry, ComparisonResult


@dataclass(frozen=True, eq=False)
class ComparisonChart(Chart):
    """The held-out scores of several methods, best first."""

    entries: Sequence[ComparisonEntry]


class ComparisonView(MethodView[ComparisonResult]):
    """Each method's held-out score, beside its scores on shuffled targets."""

    predicts_by_ridge = False

    @property
    def picture(self) -> Chart:
        return Chart(
            title=Text("Embeddings"),
            tip=Text("Each method's first two dimensions, as it was fitted in the first fold."),
        )

    @property
    def statistics(self) -> list[Statistic]:
        entries, count = self.result.entries, DIMENSIONS.of(self.values)
        if self.result.done < self.result.folds:
            done = Text("{n:,} of {all:,}", n=self.result.done, all=self.result.folds)
            return [Statistic(Text("Folds done"), done, Text("The scores are provisional"))]
        whole = next(entry.score for entry in entries if entry.key == ALL_VARIABLES)
        best, *others = [entry for entry in entries if entry.key != ALL_VARIABLES]
        winners = sum(entry.score.beats_chance for entry in entries)
        margin = best.score.spread / np.sqrt(len(best.score.by_fold))
        close = sum(entry.score.value >= best.score.value - margin for entry in others)
        remark: Text = Plural("{n} other within error", "{n} others within error", close)
        if not close:
            remark = Text("Clear of the others")
        return [
            Statistic(
                Plural("Best with {n} dimension", "Best with {n} dimensions", count),
                Text("{method}: {score}", method=best.title, score=whole.written(best.score.value)),
                remark if best.score.beats_chance else verdict(best.score),
                Text(
                    "Scores within one standard error of it are as good. "
                    "The best of several is partly luck, so expect a little less of it on new rows."
                ),
                not best.score.beats_chance,
                plain_accuracy(best.score),
            ),
            Statistic(
                Text("All variables"),
                whole.written(whole.value),
                verdict(whole),
                "",
                not whole.beats_chance,
                plain_accuracy(whole),
            ),
            Statistic(
                Text("Better than chance"),
                Text("{n:,} of {all:,}", n=winners, all=len(entries)),
                Text("Guessing scores {chance}", chance=whole.written(whole.chance)),
                Text(
                    "A method must beat guessing by more than luck allows, and also its own shuffled targets."
                ),
            ),
        ]

    @property
    def verdict_lines(self) -> list[str]:
        return super().verdict_lines if self.result.done == self.result.folds else []

    def _charts(self) -> list[Chart]:
        tip = Text(
            "Large dot: the score over all the folds. Small dots: each fold. "
            "Grey crosses: the same method on shuffles of the target. Upright stroke: guessing."
        )
        return [ComparisonChart(self.result.entries, title=self.result.entries[0].score.title, tip=tip)]

    @property
    def numbers(self) -> dict[str, Any]:
        def row(entry: ComparisonEntry) -> dict[str, Any]:
            score, plain = entry.score, entry.score.plain
            return {
                "method": entry.key,
                "cv_score": plain.value,
                "cv_spread": plain.spread,
                "shuffled_score": plain.shuffled_mean,
                "beats_chance": score.beats_chance,
                "seconds": entry.seconds,
            } | ({"balanced_accuracy": score.value} if score.accuracy else {})

        return {"comparison": [*map(row, self.result.entries)]}

    def tables(self) -> list[ResultTable]:
        rows = self.numbers["comparison"]
        columns = [(name, np.array([row[name] for row in rows], float)) for name in list(rows[0])[1:]]
        return [ResultTable("comparison", [("method", words([row["method"] for row in rows])), *columns])]

    def readable(self, table: ResultTable) -> ResultTable:
        if table.name != "comparison":
            return table
        method, *numbers, verdicts = (
            (title, words(cells)) for title, *cells in zip(*self.summary_rows(), strict=True)
        )
        return ResultTable(table.name, [method, verdicts, *numbers])

    def summary_rows(self) -> list[list[str]]:
        grouped = bool(self.result.entries[0].score.accuracy)
        measures = [tr("Balanced accuracy"), "±", tr("Accuracy")] if grouped else ["R²", "±"]
        rows = [[tr("Method"), *measures, tr("Shuffled"), tr("Seconds"), tr("Verdict")]]
        for entry in self.result.entries:
            score = entry.score
            numbers = score.value, score.spread, *[score.plain.value] * grouped, score.shuffled_mean
            rows.append(
                [str(entry.title), *map(score.written, numbers), f"{entry.seconds:.3f}", str(verdict(score))]
            )
        return rows

    @property
    def parameters(self) -> dict[str, Any]:
        return {
            "components": DIMENSIONS.of(self.values),
            "folds": self.result.folds,
            "shuffles": CONTROLS.of(self.values),
        }

    @property
    def conventions(self) -> list[Text]:
        return [
            Text(
                "Every method feeds one predictor: ridge regression, then for groups a linear discriminant."
            ),
            Text("The embeddings are those of the first fold's fits."),
        ]

    def _sentences(self) -> Iterator[str]:
        yield tr(
            "Each method reduced the variables to at most {n}, on the same folds.",
            n=DIMENSIONS.of(self.values),
        )
