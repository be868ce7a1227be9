"""A survey in words, taken to named, rotated components and a report."""

import numpy as np
from numpy.testing import assert_allclose
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from engine.core.recipe import Role

ANSWERS = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])
ITEMS = [
    "I like my team",
    "My pay is fair",
    "I trust my team",
    "My bonus is fair",
    "We help out",
    "We talk",
    "I earn enough",
]


def survey():
    random = np.random.default_rng(1)
    traits = random.normal(size=(150, 2)) @ [[1, 0.4], [0, 1]]
    levels = (traits[:, [0, 1, 0, 1, 0, 0, 1]] + 0.55 * random.normal(size=(150, 7)) + 2).round().clip(0, 4)
    return "\n".join(map(",".join, [ITEMS, *ANSWERS[levels.astype(int)]]))


def test_a_survey_in_words_becomes_named_rotated_components_and_a_report(app, write, tmp_path):
    app.open(write(survey()))
    page = app.go("pca")
    app.type(page.controls.components, "2\r")
    app.click(page.tabs.buttons["variables"])
    view = page.view("variables")
    app.choose(view.rotation, "Oblimin")
    for name in ("Team", "<b>Pay</b>"):
        app.type(view.name, name)
        QTest.keyClick(view.name, Qt.Key.Key_Return)
        app.settle()
    names = ["RC1: Team", "RC2: <b>Pay</b>"]
    assert view.table.shown.titles == ["variable", *names, "communality"]
    assert set(view.drawing.plot.chart.rows[4:]) == {"My pay is fair", "My bonus is fair", "I earn enough"}

    source = app.workspace.state.source
    app.click(view.add_scores)
    added = app.result.table.with_role(app.workspace.state.recipe, Role.SUPPLEMENTARY)
    assert [column.name for column in added] == names and list(app.result.model.features) == ITEMS
    app.keys("Ctrl+Z", view.add_scores)
    assert app.workspace.state.source is source

    app.click(page.tabs.buttons["overview"])
    points = page.scores.chart.points
    assert_allclose(points, [column.values for column in added])
    assert_allclose(np.cov(points), app.result.model.rotation.correlations)
    assert [title.split(" (")[0] for title in page.scores.chart.axis_titles] == names
    app.click(page.controls.flips[0])
    assert_allclose(page.scores.chart.points, points * [[-1], [1]])

    app.keys("Ctrl+Shift+R")
    app.pick_file(tmp_path / "report")
    report = (tmp_path / "report.html").read_text("utf-8")
    assert "RC1: Team falls with" in report and "RC2: &lt;b&gt;Pay&lt;/b&gt; rises with" in report
    assert "Communality" in report and "<b>Pay" not in report
