"""The view of the auto-encoder."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from engine.core.notices import Notice
from engine.core.text import Plural, Text, tr
from engine.present.charts.chart import Chart
from engine.present.charts.lines import LineChart, Scale, Series
from engine.present.methods.view import IMPORT_PCA, MethodView, Statistic
from engine.present.script import ScriptPart, assignment
from engine.stats.methods.autoencoder import (
    BATCH,
    CURVE_ROWS,
    DECAY,
    DECIMALS,
    HELD_OUT_SHARE,
    ROUNDS,
    STEEPNESS,
    STEPS,
    UNITS,
    AutoEncoderResult,
)
from engine.stats.methods.base import DIMENSIONS
from engine.stats.validation.folds import MOST_ROWS

# Errors within this share of PCA's, or within this much of it, differ no more than two seeds do.
SAME_SHARE, SAME_ERROR = 0.03, 0.002


class AutoEncoderView(MethodView[AutoEncoderResult]):
    """The latent space, and the reconstruction error beside that of PCA."""

    @property
    def picture(self) -> Chart:
        return Chart(
            title=Text("Latent space"),
            tip=Text("Each point is a row, placed by the units of the bottleneck."),
        )

    @property
    def statistics(self) -> list[Statistic]:
        error, pca_error, rounds = self.result.error, self.result.pca_error, self.result.rounds
        tip = Text(
            "The share of the variance lost in reconstructing {n:,} rows that took no part in the "
            "imputation, the scaling or the training. Lower is better.",
            n=len(self.result.training.held),
        )
        worse = error > pca_error
        remark = Text("Worse than PCA") if worse else Text("Better than PCA")
        if abs(error - pca_error) <= max(SAME_SHARE * pca_error, SAME_ERROR):
            remark, worse = Text("About the same as PCA"), False
        count = Plural("with {n} component", "with {n} components", DIMENSIONS.of(self.values))
        done = (
            Text("{n:,} of {all:,}", n=rounds, all=ROUNDS.of(self.values))
            if self.result.ending
            else f"{rounds:,}"
        )
        steps = Text(
            "A round is {steps} steps on {rows} rows each. Below it: the units in each layer.",
            steps=STEPS,
            rows=BATCH,
        )
        return [
            Statistic(Text("Held-out error"), f"{error:.1%}", remark, tip, worse),
            Statistic(Text("PCA's held-out error"), f"{pca_error:.1%}", count, tip),
            Statistic(Text("Rounds"), done, " → ".join(map(str, self._layers)), steps),
        ]

    @property
    def _layers(self) -> list[int]:
        widths = [len(bias) for _, bias in self.result.model.network.layers]
        return [widths[-1], *widths]

    def _charts(self) -> list[Chart]:
        training, rounds = self.result.training, self.result.rounds
        seen, watched = 100 * np.array(training.errors[:rounds]).T
        steps, ends = np.arange(1.0, rounds + 1), np.array([0.0, ROUNDS.of(self.values)])
        lines = [
            Series(steps, watched, Text("Held out")),
            Series(steps, seen, Text("Training"), 1),
            Series(ends, np.full(2, 100 * training.pca_watched), Text("PCA, held out"), "faint", "dashes"),
        ]
        tip = Text(
            "The share of the variance that is lost in reconstructing up to {n} rows of each kind. "
            "If the held-out line turns upwards, the network is overfitting.",
            n=CURVE_ROWS,
        )
        return [
            LineChart(
                Scale(Text("Round"), "count"),
                Scale(Text("Variance lost (%)")),
                lines,
                title=Text("Loss"),
                tip=tip,
            )
        ]

    @property
    def parameters(self) -> dict[str, Any]:
        training = self.result.training
        known = {
            "components": DIMENSIONS.of(self.values),
            "rounds": self.result.rounds,
            "rows_per_round": STEPS * BATCH,
        }
        known |= {"training_rows": len(training.train), "held_out_rows": len(training.held)}
        return known | training.trainer.parameters | {"inputs": self._layers[0]}

    @property
    def numbers(self) -> dict[str, Any]:
        return {"reconstruction_error": self.result.error, "pca_reconstruction_error": self.result.pca_error}

    @property
    def conventions(self) -> list[Text]:
        return [
            Text("The units of the bottleneck have no order, and their signs are as trained from the seed.")
        ]

    def _notices(self) -> list[Notice]:
        notices = []
        if DIMENSIONS.of(self.values) >= len(self.data.features):
            why = Text("it has as many units as there are variables, so nothing needs to be compressed.")
            notices.append(Notice(Text("The bottleneck is too wide"), why))
        if self.result.model.axes is not None:
            what = Text("Trained on {n} principal components", n=self._layers[0])
            notices.append(
                Notice(what, Text("the network stays small; what they leave out counts as its error."))
            )
        if len(self.data.rows) > MOST_ROWS:
            what = Text("Trained and tested on {n:,} rows", n=MOST_ROWS)
            notices.append(
                Notice(
                    what, Text("they are a random sample (seed {seed}), to save time.", seed=self.recipe.seed)
                )
            )
        return notices

    def _sentences(self) -> Iterator[str]:
        known = self.parameters
        yield tr(
            "An auto-encoder with {units} units in layers of {layers} was trained by Adam for {rounds:,} "
            "rounds on {training:,} observations; {held:,} others, which also took no part in the "
            "imputation or the scaling, measured its error.",
            units=UNITS.of(self.values),
            layers="–".join(map(str, self._layers)),
            rounds=known["rounds"],
            training=known["training_rows"],
            held=known["held_out_rows"],
        )

    def _script(self) -> ScriptPart:
        known, recipe, linear = self.parameters, self.recipe, self.result.model.network.linear
        training = [
            "# A fifth of the rows is held out: the preparation and the network learn from the rest.",
            f"order = np.random.default_rng({recipe.seed}).permutation(len(values))[:{MOST_ROWS}]",
            f"train = order[round({HELD_OUT_SHARE} * len(order)) :]",
        ]
        if not self.data.dependence.independent:
            why = "# Eigenlab held out whole subjects, or the end of the series, and trained on these rows."
            training = [why, assignment("train", self.result.training.train.tolist())]
        imports, lines = ["from sklearn.neural_network import MLPRegressor"], ["x = scaled.to_numpy()"]
        if wide := self.result.model.axes is not None:
            imports.insert(0, IMPORT_PCA)
            lines += [
                f'axes = PCA({known["inputs"]}, svd_solver="full").fit(x[train]).components_.T',
                "x = x @ axes * signs(axes)",
            ]
        names = [name for name in self.result.training.trainer.parameters if name != "alpha"]
        steepening = [
            "# One step makes the weights. Steeper wide layers then keep it from resting at what PCA finds.",
            f"batch = rows[random.integers(len(rows), size={BATCH})]",
            "network.partial_fit(batch, batch.squeeze())",
            "for weights in network.coefs_[::2] + network.intercepts_[::2]:",
            f"    weights *= {STEEPNESS}",
        ]
        lines += [
            "x = x / np.sqrt(np.mean(x[train] ** 2))",
            "network = MLPRegressor(",
            *(f"    {name}={known[name]!r}," for name in names),
            f"    alpha={0.0 if linear else f'{DECAY} * x.shape[1] / len(train)'},",
            ")",
            "# Training magnifies rounding error, so another processor or library version may end elsewhere.",
            f"random = np.random.default_rng({recipe.seed})",
            f"rows = x[train].round({DECIMALS}).astype(np.float32)",
            *([] if linear else steepening),
            f"for _ in range({known['rounds']}):",
            f"    batches = rows[random.integers(len(rows), size={STEPS} * {BATCH})]",
            "    network.partial_fit(batches, batches.squeeze())",
            "# The first half of the network is the encoder.",
            "scores = x",
            f"for weights, bias in zip(network.coefs_[:{1 if linear else 2}], network.intercepts_):",
            "    scores = scores @ weights + bias"
            if linear
            else "    scores = np.tanh(scores @ weights + bias)",
        ]
        rule = recipe.sign_rule if wide else None
        return ScriptPart(
            "An auto-encoder", imports, "\n".join(lines), self.score_names, rule, training=training
        )
