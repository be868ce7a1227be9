"""The Steps and Prepare pages on large tables: pauses, frames, and what a click or a paste costs."""

from functools import partial
from statistics import median

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from engine.teach.conventions.comparison import ScalingComparison
from engine.teach.steps.calculation import Cell
from gui.workspace import fitted
from tests.benchmarks.tools import Figure, compare, seconds, table_file
from tests.benchmarks.window import FRAME, launch, worst_pause


def each_frame(draw, moments):
    return median(seconds(lambda: [draw(state) for state in moments]) for _ in range(3)) / len(moments)


def arithmetic(app):
    """The time from a click on a number to its arithmetic on screen."""
    page = app.go("steps")
    page.restore(page.Settings(step="covariance"))
    page.view.plot.jump_to(3)
    app.settle()

    def click(column):
        page.view.pick(Cell("covariance", 0, column))
        app.window.repaint()

    return each_frame(click, [1, 2, 3] * 3)


def frames(app):
    page = app.go("steps")
    for dimensions in (2, 3):
        page.restore(page.Settings(dimensions=dimensions))
        app.settle()
        plot = page.view.plot

        def move(position, plot=plot):
            plot.animation.valueChanged.emit(position)
            plot.viewport().repaint()

        yield Figure(
            f"a frame of the walk, {dimensions}D, tall",
            each_frame(move, np.linspace(0, 7, 50).tolist()),
            FRAME,
            1,
        )
    page.restore(page.Settings("find"))
    app.settle()

    def turn(angle):
        page.view.plot.rotated.emit(angle)
        page.view.repaint()

    yield Figure("a frame of the turning line, tall", each_frame(turn, range(1, 180, 9)), FRAME, 1)


def actions(app):
    def subspace_of(key, **settings):
        page = app.window.page(key)
        page.restore(page.Settings(**settings))

    steps = ("centre", "scale", "covariance", "eigen", "rotate", "keep", "reconstruct")
    return {
        "Steps page": partial(app.go, "steps"),
        **{step: partial(subspace_of, "steps", step=step) for step in steps},
        "3D": partial(subspace_of, "steps", dimensions=3),
        **{mode: partial(subspace_of, "steps", mode=mode) for mode in ("find", "scratch", "walk")},
        "send the covariance": partial(app.press, "Covariance"),
        "Prepare page": partial(app.go, "prepare"),
        "scalings": partial(app.press, "Side by side"),
        "adopt": partial(app.press, "Use this"),
        "before and after": partial(subspace_of, "prepare", mode="distributions"),
        "robust": lambda: app.choose(app.window.page("prepare").controls.scaling, "Robust"),
        "paste": partial(subspace_of, "prepare", mode="conventions", pasted="7.123456 0.333333"),
        "a tool's scores": partial(app.press, "Scores"),
        "match scikit-learn": partial(app.press, "scikit-learn"),
        "side by side": partial(subspace_of, "prepare", mode="compare"),
        "Steps page again": partial(app.go, "steps"),
        "arithmetic of an IQR": partial(subspace_of, "steps", step="scale", cell=("spread", 0, 1)),
    }


def side_by_side(app):
    state, values = app.workspace.state, app.result.values

    opened = []

    def before():
        opened[:] = [fitted(state)]

    def ours():
        comparison = ScalingComparison(state.table, state.recipe)
        for scaling in ("zscore", "center", "minmax"):
            comparison.fitted(scaling, None, opened[0].stages)

    def baseline():
        for scaler in (StandardScaler(with_std=False), StandardScaler(), MinMaxScaler()):
            PCA(2).fit_transform(scaler.fit_transform(values))

    what = "three scalings side by side, tall, against scikit-learn"
    return compare(what, ours, baseline, 2, True, 3, before)


def measure():
    app = launch()
    app.open(table_file("small"))
    small = arithmetic(app)
    app.open(table_file("tall"))
    yield Figure("a number's arithmetic, tall against small", arithmetic(app), small, 1.5)
    yield from frames(app)
    yield side_by_side(app)
    for name in ("tall", "wide", "square"):
        app.go("home")
        app.open(table_file(name))
        yield worst_pause(app, f"Steps and Scaling, {name}", actions(app))
