"""The views that interpret a PCA, as a user goes through them."""

from dataclasses import astuple
from itertools import combinations

import msgspec
import numpy as np
import pandas as pd
import pytest
import shiboken6
from numpy.testing import assert_allclose
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLineEdit

from engine.present.charts.camera import Camera
from gui.pages.pca import stability
from gui.plots.paint import point_at
from tests.gui.driver import cell, loop_round, pixel
from tests.support import correlated


def show(app, key):
    app.click(app.pca.tabs.buttons[key])
    return app.pca.view(key)


def open_values(app, write, values, names=None):
    names = names or [f"x{index + 1}" for index in range(values.shape[1])]
    app.open(write(pd.DataFrame(values, columns=names).to_csv(index=False)))


@pytest.fixture
def iris(app):
    app.open_sample("iris")
    return app.pca


def test_the_picture_comes_before_the_verdicts_and_only_a_new_fit_is_judged_again(app, monkeypatch):
    seen, assess = [], stability.assess
    page = app.pca
    monkeypatch.setattr(stability, "assess", lambda *given: seen.append(page.scores.chart) or assess(*given))
    app.open_sample("wine")
    assert seen == [page.scores.chart]
    assert page.view("overview").suggestion.text() == "3 components beat noise"
    app.keys("Right", page.scree)
    app.click(page.controls.flips[0])
    show(app, "outliers")
    app.choose(page.controls.scaling, "Min-max")
    assert len(seen) == 1 and page.view("overview").suggestion.text() == ""
    show(app, "trust")
    assert len(seen) == 2


def test_a_table_opened_from_another_page_never_shows_the_last_ones_verdicts(app):
    app.open_sample("wine")
    app.go("data")
    app.workspace.set_recipe("components", components=5)
    app.settle()
    said = []
    app.workspace.changed.connect(lambda: said.append(app.pca.view("overview").suggestion.text()))
    app.open_sample("iris")
    assert said == [""]
    assert app.pca.view("overview").suggestion.text() == "1 component beats noise"


def test_the_suggestion_leads_to_the_rules_and_one_click_keeps_that_many(app):
    app.open_sample("wine")
    app.press("3 components beat noise")
    view = app.pca.view("trust")
    assert [count.text() for _, count, _ in view.rules.values()] == ["3", "3", "2", "5"]
    assert len(view.sentences) == 4 and "can be trusted" in view.sentences[0].text()
    app.click(view.rules["parallel"][2])
    assert app.result.model.kept == 3
    app.type(view.threshold, "50\r")
    assert view.rules["threshold"][1].text() == "2"


def test_noise_is_called_noise_and_still_plotted(app, write):
    open_values(app, write, np.random.default_rng(1).normal(size=(60, 6)))
    assert app.pca.view("overview").suggestion.text() == "No component beats noise"
    assert len(app.pca.scores.chart) == 60


def test_a_row_that_pulls_a_component_can_be_inspected_and_excluded(app, write):
    values = correlated(60, 6, noise=0.1)
    values[11, 4] += 40
    open_values(app, write, values)
    show(app, "trust")
    app.press("Inspect")
    view = app.pca.view("outliers")
    assert view.subject.text() == "Row 12" and view.t2.listed[0] == 4
    app.press("Exclude and refit")
    app.click(app.pca.controls.marks_fold.toggle)
    app.click(app.pca.controls.marks.excluded, QPoint(8, 8))
    (overlay,) = view.plot.chart.overlays
    app.click(view.plot, pixel(view.plot, *overlay.points[:, 0]))
    assert view.subject.text() == "Excluded rows, row 12" and view.q.listed[0] == 4


def test_the_outlier_map_names_its_limits_selects_and_drops_q_when_all_is_kept(app, iris):
    view = show(app, "outliers")
    assert [text.split(" (")[1] for _, text in view.plot.chart.keys] == [
        "beta distribution, 95%)",
        "Jackson–Mudholkar, 95%)",
    ]
    app.click(view.beyond)
    limits = [[line.value] for line in view.plot.chart.thresholds]
    assert app.selected_rows() == np.flatnonzero((view.plot.flat > limits).any(axis=0)).tolist() != []
    app.type(iris.controls.components, "4\r")
    assert view.plot.chart.axis_titles[0] == "Row" and "no Q" in view.q.message


def test_a_flip_turns_points_arrows_and_weights_together(app, iris):
    before, weights = iris.scores.chart, app.result.model.weights
    app.click(iris.controls.flips[1])
    assert_allclose(iris.scores.chart.points.T, before.points.T * [1, -1])
    assert_allclose(iris.scores.chart.arrows.tips.T, before.arrows.tips.T * [1, -1])
    assert_allclose(app.result.model.weights, weights * [1, -1, 1, 1])
    app.keys("Ctrl+Z")
    assert not iris.controls.flips[1].isChecked()


def test_marks_and_outlines_are_named_in_the_legend_and_labels_do_not_overlap(app):
    app.open_sample("penguins")
    marks, plot = app.pca.controls.marks, app.pca.scores
    app.click(app.pca.controls.marks_fold.toggle)
    for box, text in [
        (marks.shape, "sex"),
        (marks.label, "island"),
        (marks.outline, "Ellipse of the mean"),
        (marks.level, "99%"),
        (marks.arrow_kind, "Loadings"),
    ]:
        app.choose(box, text)
    assert plot.chart.shapes.names == ["female", "male"] and len(plot.chart.outlines) == 3
    assert plot.chart.keys == [("outline", "Ellipse of the mean, 99%")]
    assert plot.chart.arrows.caption.startswith("Points: scores · Arrows: loadings ×")
    placed = plot.point_labels.placed
    assert {"Biscoe", "Dream"} <= {text for text, _ in placed}
    assert not any(one.meets(other) for (_, one), (_, other) in combinations(placed, 2))


def test_an_arrow_without_a_label_is_named_on_hover(app):
    app.open_sample("wine")
    plot = app.pca.scores
    assert (plot.chart.arrows.labelled, len(plot.chart.arrows.names)) == (6, 13)
    app.hover(plot, pixel(plot, *plot.chart.arrows.tips[:, 8]))
    assert plot.hovered_arrow == 8


def test_points_can_be_lassoed_in_3d(app, iris):
    app.click(iris.controls.dimensions.buttons[3])
    app.click(iris.scores.tools.buttons["lasso"])
    app.drag(iris.scores, loop_round(iris.scores, iris.scores.flat[:, :50], margin=2))
    assert app.selected_rows() == list(range(50)) and len(iris.scores.chart.arrows.tips) == 3


def test_weights_loadings_and_varimax_are_separate_sortable_tables(app, iris):
    view, model = show(app, "variables"), app.result.model
    assert_allclose(view.drawing.plot.chart.values, model.weights[:, :2])
    app.click(view.kind.buttons["loadings"])
    assert_allclose(dict(view.table.shown.columns)["PC2"], model.loadings([1])[:, 0])
    header = view.table.horizontalHeader()
    app.click(header, QPoint(header.sectionViewportPosition(1) + 20, 8))
    assert view.table.cells.rows.tolist() == np.argsort(model.weights[:, 0]).tolist()
    QTest.keyClick(view.rotation, Qt.Key.Key_Down)
    app.settle()
    assert (
        view.drawing.plot.chart.columns
        == [title[:3] for title in view.circle.chart.axis_titles]
        == ["RC1", "RC2"]
    )
    app.click(view.picture.buttons["correlations"])
    assert_allclose(view.correlations.chart.values, np.corrcoef(app.result.values.T))


def test_a_spectrum_is_drawn_as_curves(app, write):
    open_values(app, write, correlated(20, 31), ["fat", *(f"{900 + 2 * index} nm" for index in range(30))])
    app.press("Use as a variable")
    view = show(app, "variables")
    curves = view.drawing.plot
    assert curves.isVisible()
    assert curves.chart.series[0].x[[0, -1]].tolist() == [900, 958]
    assert "not drawn: fat" in curves.x_axis.labelText


def test_a_cell_of_the_grid_enlarges_and_raw_variables_go_from_1d_to_3d(app, iris):
    view = show(app, "pairs")
    app.click(view.grid, view.grid.cell(2, 1).center().toPoint())
    assert_allclose(view.plot.chart.points.T, app.result.scores([1, 2]))
    app.keys("Left", view.grid)
    assert_allclose(view.plot.chart.points.T, app.result.scores([0, 2]))
    before = view.plot.frame
    app.keys("Right", view.plot)
    assert view.plot.frame.left > before.left
    app.click(view.source.buttons["variables"])
    app.click(view.grid, view.grid.cell(2, 2).center().toPoint())
    assert view.plot.chart.axis_titles == ["petal length (cm)", ""]
    app.choose(view.axes[1], "petal width (cm)")
    assert_allclose(view.plot.chart.points.T, app.result.values[:, 2:])
    app.drag(view.plot, loop_round(view.plot, view.plot.flat[:, :50]))
    assert app.selected_rows() == list(range(50))
    app.choose(view.axes[2], "sepal width (cm)")
    assert view.plot.is_3d


def test_a_lasso_is_explained_and_saved_as_a_group(app, iris):
    app.drag(iris.scores, loop_round(iris.scores, iris.scores.flat[:, :50]))
    app.press("Explain")
    view = iris.view("groups")
    ranking = view.ranking.chart
    assert ranking.names[ranking.order[0]] == "petal length (cm)"
    assert_allclose([column.values[2] for column in ranking.columns[:2]], [1.462, 4.906])
    app.type(view.name, "small\r")
    assert view.scores.chart.colouring.names == ["small", "others"]
    assert "saved groups" in view.associations.chart.rows
    app.choose(view.group, "others")
    assert app.selected_rows() == list(range(50, 150))
    app.keys("Ctrl+Z", view.scores)
    app.keys("Ctrl+Z", view.scores)
    assert len(app.workspace.state.table.columns) == 5 and app.selected_rows() == list(range(50))


def test_k_means_becomes_a_group_and_leaves_the_fit_alone(app, iris):
    view, eigenvalues = show(app, "groups"), app.result.model.eigenvalues
    app.keys("Down", view.count)
    app.click(view.cluster)
    assert view.scores.chart.colouring.classes.tolist() == [1] * 50 + [0] * 100
    assert_allclose(app.result.model.eigenvalues, eigenvalues)


def test_tables_of_rows_share_the_selection_and_others_say_why_they_are_empty(app, iris):
    view = show(app, "figures")
    app.click(view.list, cell(view.list, 1))
    app.click(view.table, cell(view.table, 4))
    assert view.table.shown.name == "row_quality" and app.selected_rows() == [4]
    app.keys("End", view.list)
    assert view.reason.text() == "No other file has been placed on this model."


def test_new_rows_are_drawn_apart_and_follow_the_model_without_changing_it(app, iris, write):
    names, model = list(app.result.model.features), app.result.model
    path = write(pd.DataFrame(app.result.values[[0, 99]], columns=names)[names[::-1]].to_csv(index=False))
    app.press("Place new rows…")
    app.type(app.window.findChild(QFileDialog).findChild(QLineEdit), f"{path}\r")
    assert app.result.model is model and iris.new_rows.status.text() == "2 new rows placed"
    app.choose(iris.controls.scaling, "Min-max")
    assert_allclose(iris.scores.chart.overlays[0].points, iris.scores.chart.points[:, [0, 99]])
    cloud = show(app, "outliers").plot.chart
    assert_allclose(cloud.overlays[0].points, cloud.points[:, [0, 99]])
    app.press("Remove")
    assert not iris.view("outliers").plot.chart.overlays


def test_a_file_without_one_of_the_variables_is_refused_by_name(app, iris, write):
    iris.new_rows.place(write("sepal length (cm),sepal width (cm),petal width (cm)\n5,3,1.5\n"))
    app.settle()
    assert "has no column petal length (cm)" in app.alert and app.workspace.state.new_rows is None


def test_any_saved_choices_can_be_shown(app, iris):
    app.workspace.set_view(
        "",
        axes=(-4, 99, 99),
        dimensions=7,
        arrows=-(10**12),
        level=float("nan"),
        threshold=-1.0,
        shape_by=77,
        label_by=-1,
        figure="?",
        paired_components=(1, 1, -1),
        outline="data",
        t2_ellipse=True,
    )
    for key in [*iris.tabs.buttons, "unheard of"]:
        iris.restore(iris.Settings(key, Camera(float("nan"), 1e99), (0, 0, 1, float("inf"))))
        app.settle()
    assert iris.settings == iris.Settings("overview") and len(iris.scores.chart) == 150
    assert iris.view("pairs").plot.chart.axis_titles[1] == ""
    assert iris.minimumSizeHint().width() <= 940 and iris.minimumSizeHint().height() <= 680


def test_the_turn_and_the_zoom_come_back_with_the_settings(app, iris):
    app.click(iris.controls.dimensions.buttons[3])
    app.drag(iris.scores, [QPoint(200, 200), QPoint(260, 210)])
    app.wheel(iris.scores, QPoint(250, 150), 3)
    saved = msgspec.json.encode(iris.settings)
    frame, flat = iris.scores.frame, iris.scores.flat
    app.click(iris.controls.dimensions.buttons[2])
    iris.restore(iris.Settings())
    app.workspace.set_view("", dimensions=3)
    iris.restore(msgspec.json.decode(saved, type=iris.Settings))  # before the picture is there
    app.settle()
    assert_allclose(iris.scores.flat, flat)
    assert_allclose(astuple(iris.scores.frame), astuple(frame))


def test_a_page_that_is_deleted_takes_its_work_with_it(app, iris):
    page = type(iris)(app.session)
    page.show()
    assert any(job.background for job in app.session.runner.jobs)
    shiboken6.delete(page)
    assert not app.session.runner.jobs


def test_a_group_can_be_picked_where_there_are_too_many_to_colour_by(app, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(1500, 3)), columns=list("abc"))
    frame.assign(farm=[f"farm {row % 500}" for row in range(1500)]).to_csv(
        tmp_path / "farms.csv", index=False
    )
    app.open(tmp_path / "farms.csv")
    view = show(app, "groups")
    assert not view.scores.chart.colouring.names
    app.choose(view.group, "farm 7")
    assert app.selected_rows() == [7, 507, 1007]


def test_the_overview_names_both_rules_and_one_undoable_click_adopts_the_advice(app):
    app.open_sample("wine")
    view = app.pca.view("overview")
    assert view.kept.text() == (
        "5 kept by the default rule: 80% of the variance, in 2 to 10 components. "
        "Parallel analysis suggests 3."
    )
    app.press("Keep 3")
    assert app.result.model.kept == 3 and not view.adopt.isVisible()
    assert view.kept.text().startswith("3 kept, by your choice.")
    app.keys("Ctrl+Z")
    assert app.result.model.kept == 5 and view.adopt.isVisible()


def test_new_rows_beyond_a_limit_are_counted_listed_and_explained(app, write):
    values = correlated(200, 6, noise=0.1)
    open_values(app, write, values)
    new = pd.DataFrame(np.tile(values.mean(axis=0), (5, 1)), columns=app.result.model.features)
    new.loc[[1, 3], "x5"] += [5, 9]
    app.pca.new_rows.place(write(new.assign(name=list("abcde")).to_csv(index=False), "new.csv"))
    view = show(app, "outliers")
    assert "fitted rows beyond a limit" in view.beyond.text()
    assert "2 of 5 beyond a limit" in view.others_beyond.text() and not view.others.isVisible()
    app.click(view.others_beyond)
    assert view.others.shown.columns[1][1].names == ["d", "b"]
    app.click(view.others, cell(view.others, 1, 0))
    assert view.subject.text().endswith("row 2") and view.q.listed[0] == 4


def test_the_silhouette_of_iris_is_highest_for_two_clusters(app, iris):
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    app.click(iris.tabs.buttons["groups"])
    view = iris.view("groups")
    scores = app.workspace.result.scores()
    width = silhouette_score(scores, KMeans(2, n_init=10, random_state=0).fit_predict(scores))
    assert_allclose(view.silhouette.chart.series[0].y[0], width)
    assert view.advice.text().startswith(f"The silhouette suggests 2 clusters ({width:.2f};")
    plot = view.silhouette
    app.click(plot, (point_at(plot.frame, 5, 0.1) + plot.origin).toPoint())
    assert view.count.value() == plot.chart.reference.x == 5
    app.keys("Down", view.count)
    assert plot.chart.reference.x == 4
