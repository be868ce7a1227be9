"""An auto-encoder, and how well it rebuilds rows that it has not seen, beside PCA."""

from collections.abc import Iterator
from functools import partial
from threading import Lock

import numpy as np

from engine.core.arrays import Indices, Matrix, sample_of, take
from engine.core.notices import InputError, Notice
from engine.core.progress import portion
from engine.core.recipe import Recipe
from engine.core.text import Plural, Text, tr
from engine.present.charts.chart import Chart
from engine.present.charts.lines import LineChart, Scale, Series
from engine.present.export.script import Fit, assignment
from engine.present.methods.charts import Embedding
from engine.present.methods.report import score_names
from engine.present.methods.script import IMPORT_PCA
from engine.stats.methods.network import BATCH, DECAY, DECIMALS, STEEPNESS, STEPS, Network, Trainer
from engine.stats.methods.outcome import Finding, Outcome, Reduced, Task
from engine.stats.methods.selection import pca_of
from engine.stats.validation.folds import FEWEST_ROWS, MOST_ROWS, Fold, holdout, learn_preparation
from engine.stats.validation.target import Labels

HELD_OUT_SHARE = 0.2
# A wider table goes in as this many principal components.
MOST_INPUTS = 64
# The curves and the moving picture are drawn from this many rows.
CURVE_ROWS, LIVE_ROWS = 400, 2000
# Where no curve is drawn, it trains this many rounds between two chances to cancel.
UNWATCHED_ROUNDS = 20


class Training:
    """A network with the weights of every round, so that stopping, going on and undoing cost nothing."""

    def __init__(self, task: Task) -> None:
        study, count = task.study, task.settings.components
        train, held = holdout(study.dependence, HELD_OUT_SHARE, task.seed)
        self.preparation, x = learn_preparation(study, train, portion(task.progress, 0, 0))
        axes = pca_of(x, max(MOST_INPUTS, count), study.recipe)[1]
        self.axes = axes if x.shape[1] > MOST_INPUTS else None
        unseen = self.preparation(take(study.raw, held))
        self.training_rows, self.held_out_rows = len(train), len(held)
        self.seen, self.unseen = self._measured(x[:CURVE_ROWS]), self._measured(unseen)
        self.watched = self._measured(unseen[:CURVE_ROWS])
        self.pca_error, self.pca_watched = (
            1 - float(np.square(rows @ axes[:, :count]).sum()) / _total(rows)
            for rows in (unseen, unseen[:CURVE_ROWS])
        )
        self.live_rows = sample_of(len(study.rows), LIVE_ROWS, task.seed)
        self.live = self.inputs(self.preparation(take(study.raw, self.live_rows)))
        self.trainer = Trainer(self.inputs(x), task.settings, task.seed)
        self.networks: list[Network] = []
        self.errors: list[tuple[float, float]] = []
        self._lock = Lock()

    def inputs(self, x: Matrix) -> Matrix:
        return x if self.axes is None else x @ self.axes

    def _measured(self, x: Matrix) -> tuple[Matrix, float]:
        return self.inputs(x), _total(x)

    def reach(self, rounds: int) -> None:
        # A job that has been replaced may still be in its last round.
        with self._lock:
            while len(self.networks) < rounds:
                network = self.trainer.train()
                self.errors.append((lost(network, *self.seen), lost(network, *self.watched)))
                self.networks.append(network)


def _total(x: Matrix) -> float:
    return max(float(np.einsum("ij,ij->", x, x)), 1e-300)


def lost(network: Network, inputs: Matrix, total: float) -> float:
    """Return the share of a sum of squares that is not rebuilt. What the inputs leave out is lost too."""
    return 1 - (_total(inputs) - _total(inputs - network.rebuild(inputs))) / total


def reduce(task: Task, fold: Fold, labels: Labels) -> Reduced:
    train, test = fold.x_train, fold.x_test
    if train.shape[1] > MOST_INPUTS and train.any():
        axes = pca_of(train, max(MOST_INPUTS, task.settings.components), task.study.recipe)[1]
        train, test = train @ axes, test @ axes
    trainer = Trainer(train, task.settings, task.seed)
    for done in range(0, rounds := task.settings.rounds, UNWATCHED_ROUNDS):
        task.progress(done / rounds)
        network = trainer.train(min(UNWATCHED_ROUNDS, rounds - done))
    return Reduced(network.encode(train), network.encode(test), _names(task.settings.components))


def run(task: Task) -> Outcome:
    study, settings = task.study, task.settings
    if len(study.rows) < FEWEST_ROWS:
        raise InputError(
            Text(
                "An auto-encoder needs at least {least} rows, not {n}.", least=FEWEST_ROWS, n=len(study.rows)
            )
        )
    shape = settings.components, settings.units, settings.hidden
    training = study.remember("training", shape, lambda: Training(task))
    for rounds in range(len(training.networks) + 1, settings.rounds + 1):
        task.progress(rounds / settings.rounds)
        training.reach(rounds)
        if rounds % 3 == 1 and rounds < settings.rounds:
            task.publish(partial(_outcome, task, training, rounds, training.live_rows, training.live))
    inputs = training.inputs(training.preparation(study.raw))
    return _outcome(task, training, settings.rounds, np.arange(len(inputs)), inputs)


def _names(count: int) -> list[str]:
    return [f"AE{index + 1}" for index in range(count)]


def _outcome(task: Task, training: Training, rounds: int, rows: Indices, inputs: Matrix) -> Outcome:
    study, count, network = task.study, task.settings.components, training.networks[rounds - 1]
    finished = rounds == task.settings.rounds
    seen, watched = np.array(training.errors[:rounds]).T
    error = max(lost(network, *training.unseen) if finished else float(watched[-1]), 0)
    pca_error = max(training.pca_error if finished else training.pca_watched, 0)
    steps = np.arange(1.0, rounds + 1)
    ends = np.array([0.0, task.settings.rounds])
    lines = [
        Series(steps, 100 * watched, Text("Held out")),
        Series(steps, 100 * seen, Text("Training"), 1),
        Series(ends, np.full(2, 100 * training.pca_watched), Text("PCA, held out"), "faint", "dashes"),
    ]
    tip = Text(
        "The share of the variance that is lost in rebuilding up to {n} rows of each kind. "
        "If the held-out line turns upwards, the network is learning its rows by heart.",
        n=CURVE_ROWS,
    )
    curve = LineChart(
        Scale(Text("Round"), "count"), Scale(Text("Variance lost (%)")), lines, title=Text("Loss"), tip=tip
    )
    tip = Text(
        "The share of the variance lost in rebuilding {n:,} rows that took no part in the filling, "
        "the scaling or the training. Lower is better.",
        n=training.held_out_rows,
    )
    if abs(error - pca_error) <= max(0.03 * pca_error, 0.002):
        remark, worse = Text("About the same as PCA"), False
    else:
        worse = error > pca_error
        remark = Text("Worse than PCA") if worse else Text("Better than PCA")
    findings = [
        Finding(Text("Held-out error"), f"{error:.1%}", remark, tip, worse),
        Finding(
            Text("PCA's held-out error"),
            f"{pca_error:.1%}",
            Plural("with {n} component", "with {n} components", count),
            tip,
        ),
        Finding(
            Text("Rounds"),
            f"{rounds:,}" if finished else Text("{n:,} of {all:,}", n=rounds, all=task.settings.rounds),
            " → ".join(str(width) for width in [inputs.shape[1], *(len(bias) for _, bias in network.layers)]),
            Text(
                "A round is {steps} steps on {rows} rows each. Below it: the units in each layer.",
                steps=STEPS,
                rows=BATCH,
            ),
        ),
    ]
    notices = [*study.dependence.notices]
    if count >= len(study.features):
        why = Text("it has as many units as there are variables, so nothing needs to be squeezed.")
        notices.append(Notice(Text("The bottleneck is too wide"), why))
    if training.axes is not None:
        what = Text("Trained on {n} principal components", n=inputs.shape[1])
        notices.append(
            Notice(what, Text("the network stays small; what they leave out counts as its error."))
        )
    if len(study.rows) > MOST_ROWS:
        what = Text("Trained and tested on {n:,} rows", n=MOST_ROWS)
        notices.append(
            Notice(what, Text("they are a random sample (seed {seed}), to save time.", seed=task.seed))
        )
    parameters = {"components": count, "rounds": rounds, "rows_per_round": STEPS * BATCH}
    parameters |= {"training_rows": training.training_rows, "held_out_rows": training.held_out_rows}
    return Outcome(
        study,
        Chart(
            title=Text("Latent space"),
            tip=Text("Each point is a row, placed by the units of the bottleneck."),
        ),
        Embedding(study.rows[rows], network.encode(inputs), _names(count), _names(count), equal_aspect=False),
        findings,
        [curve],
        notices,
        parameters=parameters | training.trainer.parameters | {"inputs": inputs.shape[1]},
        numbers={"reconstruction_error": error, "pca_reconstruction_error": pca_error},
        ending={} if finished else {"rounds": rounds},
        pipeline=training.preparation.pipeline,
        conventions=[
            Text("The units of the bottleneck have no order, and their signs are as trained from the seed.")
        ],
    )


def describe(outcome: Outcome, recipe: Recipe) -> Iterator[str]:
    known = outcome.parameters
    yield tr(
        "An auto-encoder with {units} units in layers of {layers} was trained by Adam for {rounds:,} "
        "rounds on {training:,} observations; {held:,} others, which also took no part in the "
        "imputation or the scaling, measured its error.",
        units=recipe.method.units,
        layers="–".join(map(str, [known["inputs"], *known["hidden_layer_sizes"], known["inputs"]])),
        rounds=known["rounds"],
        training=known["training_rows"],
        held=known["held_out_rows"],
    )


def script(outcome: Outcome, recipe: Recipe) -> Fit:
    known, linear = outcome.parameters, recipe.method.units == "linear"
    training = [
        "# A fifth of the rows is held out: the filling, the scaling and the network learn from the rest.",
        f"order = np.random.default_rng({recipe.seed}).permutation(len(values))[:{MOST_ROWS}]",
        f"train = order[round({HELD_OUT_SHARE} * len(order)) :]",
    ]
    if not outcome.study.dependence.independent:
        rows = holdout(outcome.study.dependence, HELD_OUT_SHARE, recipe.seed)[0]
        why = "# Eigenlab held out whole subjects, or the end of the series, and trained on these rows."
        training = [why, assignment("train", rows.tolist())]
    imports, lines = ["from sklearn.neural_network import MLPRegressor"], ["x = scaled.to_numpy()"]
    if wide := len(outcome.study.features) > MOST_INPUTS:
        imports.insert(0, IMPORT_PCA)
        lines += [
            f'axes = PCA({known["inputs"]}, svd_solver="full").fit(x[train]).components_.T',
            "x = x @ axes * signs(axes)",
        ]
    names = [
        "hidden_layer_sizes",
        "activation",
        "batch_size",
        "learning_rate_init",
        "shuffle",
        "random_state",
    ]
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
        "    scores = scores @ weights + bias" if linear else "    scores = np.tanh(scores @ weights + bias)",
    ]
    rule = recipe.sign_rule if wide else None
    return Fit("An auto-encoder", imports, "\n".join(lines), score_names(outcome), rule, training=training)
