"""Every view of the PCA page, on tables that break plots. An exception or a warning anywhere fails."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QLabel

from engine.core.reshaping import with_rows, without_columns
from engine.present.export.registry import TAB_TABLES
from gui.pages.pca.views import VIEWS
from gui.plots.canvas import Canvas
from tests.support import analyze, correlated, with_gaps

MARKUP = "<h1>R&D</h1><img src=x> {0} %s"


def frame(values, names=None, **others):
    values = np.asarray(values, float)
    return pd.DataFrame(values, columns=names or [f"x{i}" for i in range(values.shape[1])]).assign(**others)


TABLES = {
    "two rows": lambda: frame([[1.5, 2.5, 7.1], [3.5, 1.5, 9.2]], kind=["a", "b"]),
    "one variable": lambda: frame(correlated(12, 1), kind=list("ab") * 6),
    "duplicate rows": lambda: frame(np.repeat(correlated(3, 4), 6, axis=0), kind=np.repeat(list("abc"), 6)),
    "collinear columns": lambda: frame(correlated(30, 5, noise=0), kind=list("abc") * 10),
    "wide": lambda: frame(correlated(6, 1200), kind=list("ab") * 3),
    "a thousand groups": lambda: frame(correlated(3000, 4), kind=[f"g{i % 1000}" for i in range(3000)]),
    "odd names": lambda: frame(
        correlated(20, 4),
        ["long name " * 300, MARKUP, "=1+1", "두\n줄"],
        **{MARKUP * 9: [MARKUP, "w" * 3000] * 10},
    ),
    "gaps and extremes": lambda: frame(
        with_gaps(correlated(30, 4), 0.2, np.random.default_rng(0)) * [1e-90, 1e90, 1, 1],
        kind=["a", None, "b"] * 10,
    ),
}


def look_at(app):
    """Paint each plot that shows, point at it, and check that it has a picture or a reason."""
    app.settle()
    assert app.window.size().toTuple() == (1366, 768) and not app.alert
    for plot in app.pca.findChildren(Canvas):
        if plot.isVisible():
            assert plot.message != " ", plot.accessibleName()
            assert np.isfinite(plot.box.viewRange()).all()
            for share in () if plot.message else (0.1, 0.5):
                position = QPointF(plot.frame.width, plot.frame.height) * share
                assert "nan" not in plot.tip_at(position)
                plot.hovered(position)
            plot.viewport().repaint()
    for label in app.pca.findChildren(QLabel):
        assert "<" not in label.text() or label.textFormat() == Qt.TextFormat.PlainText


@pytest.mark.parametrize("name", TABLES)
def test_every_view_copes(app, write, name):
    path = write(TABLES[name]().to_csv(index=False))
    app.open(path)
    workspace, page = app.workspace, app.pca
    group = workspace.state.table.columns[-1].id
    workspace.select(np.arange(len(workspace.state.table)) == 1)
    workspace.set_view(
        "", colour_by=group, shape_by=group, label_by=group, outline="prediction", t2_ellipse=True
    )
    workspace.set_recipe("", rotation="varimax")
    page.new_rows.place(path)
    for other_half in (False, True):
        for key in VIEWS:
            page.show_view(key)
            look_at(app)
        assert len(page.scores.chart) == len(page.scores.chart.overlays[0].rows) == len(app.result.rows)
        assert page.view("trust").sentences
        if not other_half:
            workspace.set_view(
                "",
                dimensions=3,
                pairs_of="variables",
                paired_variables=(1, 2, 3),
                variables_as="correlations",
                coefficients="loadings",
                outline="hull",
            )
    for key in TAB_TABLES:
        workspace.set_view("", figure=key)
        app.settle()
        view = page.view("figures")
        assert view.table.shown.name == key or view.reason.text().strip()


@pytest.mark.parametrize("name", TABLES)
def test_every_result_can_be_written(write, tmp_path, name):
    path = write(TABLES[name]().to_csv(index=False))
    analyze(path, "--out", tmp_path / "out", "--varimax", "--clusters", 2, "--apply", path, "--json")
    scores, applied = (pd.read_csv(tmp_path / "out" / f"{sheet}.csv") for sheet in ("scores", "applied"))
    np.testing.assert_allclose(applied["PC1"], scores["PC1"], atol=1e-6)


def test_every_view_says_why_when_there_is_no_fit_and_recovers(app):
    app.open_sample("iris")
    for key in VIEWS:
        app.pca.show_view(key)
        app.click(app.pca.controls.variables.none)
        texts = [plot.message for plot in app.pca.findChildren(Canvas) if plot.isVisible()]
        texts += [label.text() for label in app.pca.findChildren(QLabel) if label.isVisible()]
        assert any("tick at least one" in text for text in texts), key
        app.keys("Ctrl+Z")
        look_at(app)


def test_every_view_follows_rows_and_columns_that_come_and_go(app):
    app.open_sample("penguins")
    workspace, whole = app.workspace, app.workspace.state.table
    workspace.select(np.arange(344) > 300)
    workspace.set_view(
        "",
        colour_by=1,
        shape_by=2,
        label_by=3,
        pairs_of="variables",
        paired_variables=(3, 4),
        figure="outliers",
    )
    for key in VIEWS:
        app.pca.show_view(key)
        app.settle()
        workspace.replace_table("", without_columns(with_rows(whole, np.arange(40)), [1, 2, 3]))
        app.window.repaint()
        look_at(app)
        workspace.history.undo()
        app.window.repaint()
        look_at(app)
    assert len(app.pca.view("figures").table.shown) == 344
