"""The views of PLS and the LASSO, which both regress the target on the variables."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, ClassVar, TypeVar

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.notices import Notice, Remedy, too_few_components
from engine.core.parameters import Parameter
from engine.core.text import Text, number, tr
from engine.present.charts.chart import Chart
from engine.present.charts.lines import LineChart, ReferenceLine, Scale, Series
from engine.present.charts.variables import BarChart, BarColumn, spectrum_chart
from engine.present.methods.selection import SelectionView
from engine.present.methods.view import PENDING, MethodView, Statistic
from engine.present.result_table import ResultTable, guarded, words
from engine.present.script import ScriptPart, assignment
from engine.stats.methods.lasso import NULL_EFFECT, PENALTY, LassoResult
from engine.stats.methods.lasso_path import EXACT, duplicate_columns
from engine.stats.methods.pls import PLS_COMPONENTS, PlsResult
from engine.stats.methods.selection import ranked
from engine.stats.validation.scoring import ONE_STANDARD_ERROR, Score

R = TypeVar("R", bound=PlsResult | LassoResult, covariant=True)
# More coefficient paths than these cannot be told apart, or named.
DRAWN_PATHS, NAMED_PATHS = 60, 6
# The bars of the permutation test.
BINS = 24


class _Regression(MethodView[R]):
    """A regression that cross-validation tunes, unless the user sets the parameter `tuned`."""

    predicts_by_ridge = False
    tuned: ClassVar[Parameter[Any]]

    @property
    def by_hand(self) -> bool:
        return self.tuned.of(self.values) is not None

    @property
    def grouped(self) -> bool:
        return bool(self.data.target and self.data.target.groups)

    def _tuned_statistic(self, value: str) -> Statistic:
        how = Text("Set by you") if self.by_hand else Text("Chosen by cross-validation")
        return Statistic(self.tuned.title, value, how)

    def _error_chart(self, title: Text, scale: Scale, x: Vector, marker: ReferenceLine | None) -> Chart:
        """The root mean squared error of cross-validation, in a band of one standard error."""
        tip, errors = Text("The cross-validated error, with one standard error."), self.result.errors
        if errors is None:
            return Chart(title=title, tip=tip)
        band = errors.mean + np.outer([-1, 1], errors.standard_error)
        line = Series(x, np.sqrt(errors.mean), style="dots", band=np.sqrt(np.maximum(band, 0)))
        error = Text("RMSECV (0/1 columns)") if self.grouped else Text("RMSECV")
        return LineChart(scale, Scale(error), [line], marker, title=title, tip=tip)

    def _regression_numbers(self) -> dict[str, Any]:
        """The coefficients, (m, p), have the scaling undone. A logarithm or a row-wise scaling stays."""
        target, scaler, errors = self.data.target, self.data.preparation.scaler, self.result.errors
        assert target
        slopes = self.result.model.coefficients.T / scaler.spread
        intercept = target.columns(target.labels).mean(axis=0) + target.origin - slopes @ scaler.mean
        return {
            "coefficients": slopes,
            "intercept": intercept,
            "rmsep": np.sqrt(errors.mean) if errors else [],
        }

    def _curve(self, values: Matrix, names: Sequence[str], title: Text, tip: Text | str) -> list[Chart]:
        """Draw (p, k) values along the spectrum, if the variables are one."""
        chart = spectrum_chart(self.data.features, values, names)
        return [replace(chart, title=title, tip=tip)] if chart else []

    def _coefficient_curve(self) -> list[Chart]:
        target, slopes = self.data.target, self._regression_numbers()["coefficients"]
        assert target
        tip = Text("The regression coefficients, in the original units.")
        return self._curve(slopes.T, target.groups or [""], Text("Coefficients"), tip)

    def _coefficient_table(self) -> ResultTable:
        target, numbers = self.data.target, self._regression_numbers()
        assert target
        columns = zip(
            target.groups or [target.name],
            np.column_stack([numbers["intercept"], numbers["coefficients"]]),
            strict=True,
        )
        return ResultTable(
            "coefficients", [("variable", words(["(intercept)", *self.data.features])), *columns]
        )

    def _set_by_hand(self, what: Text) -> list[Notice]:
        why = Text(
            "every fold uses your value. If you took it from the error curve, the score is a little high."
        )
        automatic = {"method": self.recipe.method.with_values({self.tuned.name: None})}
        return [Notice(what, why, Remedy(Text("Choose automatically"), recipe=automatic))] * self.by_hand

    def _how_tuned(self) -> Iterator[str]:
        if not self.by_hand:
            yield (
                tr("That value was chosen by cross-validation, with the one-standard-error rule.")
                if ONE_STANDARD_ERROR.of(self.values)
                else tr("That value was chosen by cross-validation, as the one with the least error.")
            )

    def _script_start(self, name: str, value: float) -> list[str]:
        source = "set by hand" if self.by_hand else "chosen by Eigenlab's cross-validation"
        groups = "y = pd.get_dummies(target).to_numpy(float)  # a 0/1 column for each group"
        return [groups if self.grouped else "y = target.to_numpy(float)", f"{name} = {value!r}  # {source}"]


class PlsView(_Regression[PlsResult]):
    """The scores, the error curve, the permutation test and the importance of each variable."""

    tuned = PLS_COMPONENTS

    @property
    def picture(self) -> Chart:
        tip = Text(
            "Each point is a row. The target shaped these axes, so even noise looks well ordered here: "
            "trust the held-out score, not the picture."
        )
        return Chart(title=Text("PLS-DA scores") if self.grouped else Text("PLS scores"), tip=tip)

    @property
    def statistics(self) -> list[Statistic]:
        count = str(self.result.model.count) if self.score or self.by_hand else PENDING
        return [*super().statistics, _permutation_statistic(self.score), self._tuned_statistic(count)]

    def _charts(self) -> list[Chart]:
        model, errors = self.result.model, self.result.errors
        marker = ReferenceLine(model.count, Text("{n} kept", n=model.count), self.tuned.name)
        counts = np.arange(float(len(errors.mean) if errors else 0))
        curve = self._error_chart(
            Text("Error by components"), Scale(Text("Components"), "count"), counts, marker
        )
        bars = BarChart(
            self.data.features,
            np.argsort(-model.vip, kind="stable"),
            [BarColumn("VIP", model.vip), *map(BarColumn, model.names(2), model.weights.T)],
            title=Text("VIP and weights"),
            tip=Text("VIP is a variable's importance to the prediction; above 1 is more than average."),
        )
        return [curve, self.prediction_chart(), _permutation_chart(self.score), bars]

    def _as_curves(self, chart: Chart) -> list[Chart]:
        if not isinstance(chart, BarChart):
            return [chart]
        vip = self._curve(self.result.model.vip[:, None], [""], Text("VIP"), chart.tip)
        return [*vip, *self._coefficient_curve()] or [chart]

    def tables(self) -> list[ResultTable]:
        model = self.result.model
        weights = zip(model.names(model.count), model.weights.T, strict=False)
        return [
            ResultTable("weights", [("variable", words(self.data.features)), *weights, ("VIP", model.vip)]),
            self._coefficient_table(),
        ]

    @property
    def parameters(self) -> dict[str, Any]:
        return {"components": self.result.model.count}

    @property
    def numbers(self) -> dict[str, Any]:
        model = self.result.model
        return {
            "weights": model.weights[:, : model.count].T,
            "explained_ratio": model.explained[: model.count],
            "target_explained_ratio": model.target_explained[: model.count],
            "vip": model.vip,
        } | self._regression_numbers()

    @property
    def conventions(self) -> list[Text]:
        return [
            Text("The target is centred, not scaled; groups enter as 0/1 columns."),
            Text("Weights are unit vectors with the sign rule of PCA; coefficients are in original units."),
        ]

    def _notices(self) -> list[Notice]:
        fewer = too_few_components(self.result.model.count, self.tuned.of(self.values))
        return self._set_by_hand(Text("Components set by hand")) + fewer

    def _sentences(self) -> Iterator[str]:
        yield tr("The number of partial least squares components was {n}.", n=self.result.model.count)
        yield from self._how_tuned()

    def _script(self) -> ScriptPart:
        lines = [
            *self._script_start("COMPONENTS", self.result.model.count),
            "# Dividing by the overall size changes no weight, and makes the solver's tolerance relative.",
            "x, y = scaled.to_numpy(), y - y.mean(axis=0)",
            "pls = PLSRegression(COMPONENTS, scale=False, tol=1e-20, max_iter=5000)",
            "pls.fit(x / np.linalg.norm(x), y / np.linalg.norm(y))",
            "scores = x @ pls.x_rotations_ * signs(pls.x_weights_)",
        ]
        imports = ["from sklearn.cross_decomposition import PLSRegression"]
        return ScriptPart("PLS", imports, "\n".join(lines), self.score_names, self.recipe.sign_rule)


def _permutation_statistic(score: Score | None) -> Statistic:
    title = Text("Permutation test")
    if score is None:
        return Statistic(title, PENDING, Text("Shuffling the target"))
    tip = Text(
        "The whole procedure was repeated on {n} shuffles of the target; p is how often they do as well.",
        n=len(score.shuffled),
    )
    remark = Text("{n:,} of {all:,} shuffles did as well", n=score.as_good, all=len(score.shuffled))
    return Statistic(title, f"p = {score.p_value:.3g}", remark, tip)


def _permutation_chart(score: Score | None) -> Chart:
    title = Text("Permutation test")
    tip = Text("Bars: the held-out scores of shuffled targets. A real score stands clear of them.")
    if score is None or not len(score.shuffled):
        return Chart(title=title, tip=tip)
    low, high = min(score.shuffled.min(), score.value), max(score.shuffled.max(), score.value)
    step = max(high - low, 0.05) / BINS
    if score.accuracy:
        # Accuracy moves a row at a time, and bins out of step with that would look like a comb.
        step = np.ceil(step * len(score.rows)) / len(score.rows)
    bins = np.floor((score.shuffled - score.value) / step + 0.5 + 1e-9).astype(int)
    counts = np.bincount(bins - bins.min(), minlength=2).astype(float)
    places = score.value + step * (bins.min() + np.arange(len(counts)))
    marker = ReferenceLine(score.value, Text("True target"))
    line = Series(places, counts, colour="faint", style="bars")
    return LineChart(
        Scale(score.title, "share" if score.accuracy else "number"),
        Scale(Text("Shuffles")),
        [line],
        marker,
        title=title,
        tip=tip,
    )


class LassoView(_Regression[LassoResult], SelectionView[LassoResult]):
    """The coefficient path, the error curve and the chosen variables."""

    tuned = PENALTY

    @property
    def picture(self) -> Chart:
        return (
            super().picture
            if self.result.errors
            else replace(super().picture, tip=Text("Choosing the variables…"))
        )

    @property
    def statistics(self) -> list[Statistic]:
        *scores, selected = super().statistics
        if self.result.errors is None:
            return [*scores, Statistic(selected.title, PENDING), self._tuned_statistic(PENDING)]
        return [*scores, selected, self._tuned_statistic(number(self.result.model.penalty))]

    def _charts(self) -> list[Chart]:
        model, path, errors = self.result.model, self.result.path, self.result.errors
        label = Text("λ = {penalty}", penalty=number(model.penalty, 3))
        marker = ReferenceLine(model.penalty, label, self.tuned.name) if errors else None
        scale, size = (
            Scale(self.tuned.title, "log"),
            Text("Coefficient size") if self.grouped else Text("Coefficient"),
        )
        # Named by their size at the automatic penalty, so that the colours hold still under a drag.
        at = int(errors.choice(True)) if errors else len(path.sizes) // 2
        lines = [
            Series(
                path.penalties,
                path.sizes[:, slot],
                self.data.features[path.entered[slot]],
                rank if rank < NAMED_PATHS else "faint",
            )
            for rank, slot in enumerate(ranked(np.abs(path.sizes[at]))[:DRAWN_PATHS])
        ] or [Series(path.penalties, np.zeros_like(path.penalties), colour="faint")]
        tip = Text(
            "Each line is a variable's coefficient, for up to {n} of the strongest. "
            "The higher the penalty, the fewer variables remain.",
            n=DRAWN_PATHS,
        )
        paths = LineChart(
            scale, Scale(size), lines, marker, name_ends=True, title=Text("Coefficient path"), tip=tip
        )
        bars = Chart(title=Text("Chosen variables"), tip=Text("Their coefficients on the scaled variables."))
        if errors:
            bars = BarChart(
                self.data.features,
                model.selected,
                [BarColumn(size, model.sizes)],
                title=bars.title,
                tip=bars.tip,
            )
        return [
            paths,
            self._error_chart(Text("Error by penalty"), scale, path.penalties, marker),
            bars,
            self.prediction_chart(),
        ]

    def _as_curves(self, chart: Chart) -> list[Chart]:
        return (self._coefficient_curve() if isinstance(chart, BarChart) else []) or [chart]

    def tables(self) -> list[ResultTable]:
        return [self._coefficient_table(), *super().tables()]

    @property
    def parameters(self) -> dict[str, Any]:
        return {"penalty": self.result.model.penalty, "tol": EXACT[0], "max_iter": EXACT[1]}

    @property
    def numbers(self) -> dict[str, Any]:
        return super().numbers | self._regression_numbers() | {"penalties": self.result.path.penalties}

    @property
    def conventions(self) -> list[Text]:
        return [
            Text(
                "The LASSO minimises RSS/2n + λ·Σ|b| on the scaled variables; "
                "coefficients are in original units."
            ),
            Text("Groups enter as 0/1 columns, and |b| is the length of a variable's coefficients."),
        ][: 1 + self.grouped]

    def _notices(self) -> list[Notice]:
        why = Text("some variables are so alike that the solver could not settle their shares.")
        rough = [] if self.result.model.converged else [Notice(Text("The coefficients are approximate"), why)]
        return self._set_by_hand(Text("Penalty set by hand")) + rough

    def _how_selected(self) -> Iterator[str]:
        yield tr(
            "Variables were selected by the LASSO, with λ = {penalty}.",
            penalty=number(self.result.model.penalty),
        )
        yield from self._how_tuned()

    def _script(self) -> ScriptPart:
        estimator, lines = (
            "MultiTaskLasso" if self.grouped else "Lasso",
            self._script_start("PENALTY", self.result.model.penalty),
        )
        if copies := [
            guarded(self.data.features[at])
            for at in np.flatnonzero(duplicate_columns(self.data.training.x.matrix))
        ]:
            why = "# Each of these repeats an earlier variable, so the LASSO could take either."
            lines += [why, assignment("COPIES", copies), "scaled = scaled.drop(columns=COPIES)"]
        lines += [
            f"lasso = {estimator}(PENALTY, tol={EXACT[0]}, max_iter={EXACT[1]}).fit(scaled, y)",
            "sizes = np.linalg.norm(np.atleast_2d(lasso.coef_), axis=0) * np.linalg.norm(scaled, axis=0)",
            f"selected = scaled.columns[sizes > {NULL_EFFECT} * np.linalg.norm(y - y.mean(axis=0))]",
        ]
        return self._then_pca("The LASSO", lines, f"from sklearn.linear_model import {estimator}")
