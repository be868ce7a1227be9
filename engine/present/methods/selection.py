"""The views of the methods that select variables: the default, the two filters and the genetic algorithm."""

from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np

from engine.core.arrays import Indices, Vector
from engine.core.notices import Notice, Remedy
from engine.core.text import Text, listing, tr
from engine.present.charts.chart import Chart
from engine.present.charts.lines import LineChart, Scale, Series
from engine.present.charts.variables import BarChart, BarColumn
from engine.present.methods.view import IMPORT_PCA, MethodView, Statistic
from engine.present.result_table import ResultTable, guarded, words
from engine.present.script import ROW_RULES, ScriptPart, assignment
from engine.stats.methods.base import MethodResult
from engine.stats.methods.correlation import CORRELATION_LIMIT, CorrelationSelection
from engine.stats.methods.genetic import GENERATIONS, POPULATION, SIZE_PENALTY, GeneticSelection
from engine.stats.methods.selection import Selection, ranked
from engine.stats.methods.variance import VarianceSelection

S = TypeVar("S", bound=MethodResult[Selection], covariant=True)
_RANKED = '''\
def ranked(merits):
    """The best first. Those that differ only by rounding keep the table's order."""
    return merits.index[np.argsort(-np.log(merits.to_numpy() + 1e-300).round(9), kind="stable")]'''


class SelectionView(MethodView[S]):
    """The PCA of the selected variables, and their list."""

    @property
    def selected(self) -> list[str]:
        """In the table's order."""
        return [self.data.features[index] for index in np.sort(self.result.model.selected)]

    @property
    def _best_first(self) -> Indices:
        return self.result.model.selected

    @property
    def picture(self) -> Chart:
        tip, pca = (
            Text("Each point is a row, placed by the PCA of the selected variables alone."),
            self.result.model.pca,
        )
        return Chart(title=Text("PCA of the selection"), tip=pca if isinstance(pca, Text) else tip)

    @property
    def statistics(self) -> list[Statistic]:
        names = [self.data.features[index] for index in self._best_first]
        count = Text("{n:,} of {all:,}", n=len(names), all=len(self.data.features))
        return [
            *super().statistics,
            Statistic(Text("Selected"), count, listing(names, 3), listing(names, 200)),
        ]

    def tables(self) -> list[ResultTable]:
        return [ResultTable("selected", [("variable", words(self.selected))])]

    def _ranking(self, **columns: Vector) -> ResultTable:
        return ResultTable("ranking", [("variable", words(self.data.features)), *columns.items()])

    @property
    def numbers(self) -> dict[str, Any]:
        return {"selected": self.selected}

    def _sentences(self) -> Iterator[str]:
        yield from self._how_selected()
        yield tr("The number of variables selected was {n:,}.", n=len(self.selected))

    def _how_selected(self) -> Iterator[str]:
        return super()._sentences()

    def _script(self) -> ScriptPart:
        lines = [
            f"# The search is not redone here: Eigenlab found this subset (seed {self.recipe.seed}).",
            assignment("selected", [*map(guarded, self.selected)]),
        ]
        return self._then_pca("The selected variables", lines)

    def _then_pca(self, title: str, lines: list[str], *imports: str, ranks: bool = False) -> ScriptPart:
        """The lines make the list `selected`, whose PCA gives the scores."""
        names, rule = self.score_names, self.data.prepared.pipeline.transform.rows
        lines = [
            *lines,
            "chosen = scaled.loc[:, scaled.columns.isin(selected)]",
            'print("Selected:", list(chosen))',
        ]
        if names and rule:
            lines += [
                "values = values[list(chosen)]",
                ROW_RULES[rule].format(ddof=self.recipe.ddof),
                "chosen = values - values.mean()",
            ]
        if names:
            lines.append(f'weights = PCA({len(names)}, svd_solver="full").fit(chosen).components_.T')
        lines.append(
            "scores = chosen.to_numpy() @ weights * signs(weights)"
            if names
            else "scores = np.empty((len(chosen), 0))"
        )
        return ScriptPart(
            f"{title}, then PCA",
            [IMPORT_PCA, *imports],
            "\n".join(lines),
            names,
            self.recipe.sign_rule,
            functions=[_RANKED] * ranks,
        )


class VarianceView(SelectionView[MethodResult[VarianceSelection]]):
    """The ranking by variance."""

    def _charts(self) -> list[Chart]:
        model = self.result.model
        heading = Text("Variance before scaling") if self.recipe.scaling == "zscore" else Text("Variance")
        tip = Text("A variable that hardly varies can say little; one that varies much may still be noise.")
        columns = [BarColumn(heading, model.variances)]
        return [
            BarChart(
                self.data.features,
                ranked(model.variances),
                columns,
                model.mask,
                title=Text("Ranking"),
                tip=tip,
            )
        ]

    def tables(self) -> list[ResultTable]:
        return [self._ranking(variance=self.result.model.variances), *super().tables()]

    @property
    def parameters(self) -> dict[str, Any]:
        return {"keep": len(self.result.model.selected)}

    @property
    def numbers(self) -> dict[str, Any]:
        return super().numbers | {"variances": self.result.model.variances}

    def _notices(self) -> list[Notice]:
        why = Text(
            "z-scoring makes every variance 1, so a ranking after it is meaningless. "
            "This one depends on the units, and is fair only if the variables share one."
        )
        remedy = Remedy(Text("Centre only"), recipe={"scaling": "center"})
        return [Notice(Text("Ranked before scaling"), why, remedy)] * (self.recipe.scaling == "zscore")

    def _how_selected(self) -> Iterator[str]:
        yield tr("Variables were ranked by their variance.")

    def _script(self) -> ScriptPart:
        lines = [f"selected = ranked(scaled.var())[:{self.parameters['keep']}]"]
        if self.recipe.scaling == "zscore":
            lines = [
                "# Z-scores all have the variance 1, so the ranking is of the values before scaling.",
                lines[0].replace("scaled", "values"),
            ]
        return self._then_pca("Selection by variance", lines, ranks=True)


class CorrelationView(SelectionView[MethodResult[CorrelationSelection]]):
    """Each variable's correlation with the target, and with the variables kept before it."""

    @property
    def statistics(self) -> list[Statistic]:
        limit = CORRELATION_LIMIT.of(self.values)
        dropped = f"{np.count_nonzero(self.result.model.with_kept > limit):,}"
        return [
            *super().statistics,
            Statistic(Text("Dropped as redundant"), dropped, Text("|r| above {limit:g}", limit=limit)),
        ]

    def _charts(self) -> list[Chart]:
        model = self.result.model
        columns = [BarColumn(Text("With one kept"), model.with_kept)]
        tip = Text(
            "The |r| of each variable with the closest one kept before it. Past the limit, it is dropped."
        )
        if self.data.target:
            columns.insert(0, BarColumn(Text("With the target"), model.with_target))
            tip = Text(
                "Variables are ranked by |r| with the target (for groups, the correlation ratio). "
                "One whose |r| with a variable kept before it passes the limit is dropped."
            )
        order = ranked(model.with_target)
        order = np.r_[model.selected, order[~model.mask[order]]]
        return [BarChart(self.data.features, order, columns, model.mask, title=Text("Correlations"), tip=tip)]

    def tables(self) -> list[ResultTable]:
        model = self.result.model
        relevance = {"with_target": model.with_target} if self.data.target else {}
        return [self._ranking(closest_kept=model.with_kept, **relevance), *super().tables()]

    @property
    def parameters(self) -> dict[str, Any]:
        return {"correlation_limit": CORRELATION_LIMIT.of(self.values), "keep": self.result.model.most}

    def _how_selected(self) -> Iterator[str]:
        yield tr(
            "Variables were taken in order (of their correlation with the target, if there was one), "
            "and dropped if |r| with one already kept was above {limit:g}.",
            limit=CORRELATION_LIMIT.of(self.values),
        )

    def _script(self) -> ScriptPart:
        known, target = self.parameters, self.data.target
        lines = [
            "units = scaled.loc[:, values.nunique() > 1]",
            "units = units / np.linalg.norm(units, axis=0)",
        ]
        if target and target.groups:
            lines += [
                "groups = units.groupby(target)",
                "relevance = np.sqrt((groups.sum() * groups.mean()).sum())  # the correlation ratio",
            ]
        elif target:
            lines.append("relevance = units.corrwith(target.astype(float)).abs()")
        lines += [
            "selected = []",
            f"for name in {'ranked(relevance)' if target else 'units'}:",
            f"    if len(selected) == {known['keep']}:",
            "        break",
            "    correlations = (units[name] @ units[selected]).abs().clip(upper=1)",
            f"    if (correlations <= {known['correlation_limit']}).all():",
            "        selected.append(name)",
        ]
        return self._then_pca("Selection by correlation", lines, ranks=target is not None)


class GeneticView(SelectionView[MethodResult[GeneticSelection]]):
    """The course of the search, and how often it picked each variable."""

    @property
    def _best_first(self) -> Indices:
        model = self.result.model
        return model.selected[np.argsort(-model.picked[model.selected], kind="stable")]

    @property
    def statistics(self) -> list[Statistic]:
        limit = Text("of at most {n}; seed {seed}", n=GENERATIONS.of(self.values), seed=self.recipe.seed)
        return [
            *super().statistics,
            Statistic(Text("Generations"), str(len(self.result.model.history)), limit),
        ]

    def _charts(self) -> list[Chart]:
        model = self.result.model
        generations, (best, mean) = np.arange(1.0, len(model.history) + 1), np.array(model.history).T
        fitness = LineChart(
            Scale(Text("Generation"), "count"),
            Scale(Text("Fitness (not a score)")),
            [Series(generations, best, Text("Best")), Series(generations, mean, Text("Mean"), 1)],
            title=Text("Fitness"),
            tip=Text(
                "Cross-validated R² less the size penalty. The search is tuned to it, "
                "so it rises even on noise: only the held-out score says how good the subset is."
            ),
        )
        tip = Text("The share of all the subsets so far that hold each variable.")
        order, columns = (
            np.lexsort((-model.picked, ~model.mask)),
            [BarColumn(Text("Picked"), model.picked, spec=".0%")],
        )
        bars = BarChart(
            self.data.features, order, columns, model.mask, title=Text("How often picked"), tip=tip
        )
        return [fitness, self.prediction_chart(), bars]

    def tables(self) -> list[ResultTable]:
        return [self._ranking(picked=self.result.model.picked), *super().tables()]

    @property
    def parameters(self) -> dict[str, Any]:
        return {
            "population": POPULATION.of(self.values),
            "generations": len(self.result.model.history),
            "size_penalty": SIZE_PENALTY.of(self.values),
        }

    @property
    def numbers(self) -> dict[str, Any]:
        return super().numbers | {"picked": self.result.model.picked}

    def _notices(self) -> list[Notice]:
        if self.score is None or self.score.beats_chance or self.score.obstacle:
            return []
        why = Text(
            "a search always returns a subset, but on new rows this search does no better than chance."
        )
        return [Notice(Text("Do not trust this selection"), why)]

    def _how_selected(self) -> Iterator[str]:
        yield tr(
            "Variables were selected by a genetic algorithm (population {population}, generations "
            "{generations}) for the cross-validated R² of least squares, less {size_penalty:g} a variable.",
            **self.parameters,
        )
