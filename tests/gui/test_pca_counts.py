"""A table of counts with few rows, and plots that have to stay legible."""

from threading import current_thread, main_thread

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPoint
from scipy import stats

from engine.notices import InputError
from engine.pca.readings import association_heat
from engine.pca.scenes import Biplot, Company, biplot
from engine.pca.weights import Weights
from engine.picture.colouring import likeliest_colour
from engine.picture.labels import Box, Label, place_labels
from engine.picture.marks import Marks
from gui.export.figures import Figure
from gui.plots.cloud_view import CloudView
from tests.support import analyze, correlated, table_of


@pytest.fixture
def counts(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.poisson(np.outer(random.uniform(20, 60, 24), random.uniform(2, 9, 90))))
    frame.iloc[3, :30] = 0
    frame = frame.add_prefix("G")
    frame.insert(0, "sample", [f"S{row}" for row in range(24)])
    frame["treatment"] = ["drug", "ctrl"] * 12
    frame.to_csv(tmp_path / "counts.csv", index=False)
    return tmp_path / "counts.csv"


def test_zeros_are_offered_log_of_x_plus_one(app, counts):
    app.open(counts)
    controls = app.go("scaling").controls
    app.choose(controls.logarithm, "log x")
    app.press("Use log(x + 1)")
    assert controls.logarithm.currentText() == "log(x + 1)"
    assert_allclose(app.result.inputs, np.log(pd.read_csv(counts).filter(like="G") + 1))


def test_the_command_names_log1p_and_the_rows_that_it_places(counts):
    with pytest.raises(InputError, match="--log1p"):
        analyze(counts, "--log")
    printed = analyze(counts, "--log1p", "--apply", counts)
    assert "log(x + 1), then z-score" in printed and "\nS7 " in printed


def test_ignored_columns_do_not_crowd_out_the_groups(app, counts):
    app.open(counts)
    app.choose(app.go("scaling").controls.logarithm, "log x")
    app.press("Leave them out")
    heat = association_heat(app.result, app.workspace.state.recipe)
    assert (heat.rows[0], len(heat.rows), heat.caption) == ("treatment", 7, "Adjusted R², 7 of 31 columns")


def test_the_odd_sample_is_named_and_explained_however_many_components_are_kept(app, counts):
    app.open(counts)
    app.click(app.pca.tabs.buttons["outliers"])
    view = app.pca.view("outliers")
    for kept in (9, 2):
        app.type(app.pca.controls.components, f"{kept}\r")
        assert view.subject.text().startswith("Furthest out: Row 4 · S3") and view.q.listed.max() < 30
        assert "S3" in [text for text, _ in view.plot.point_labels.placed]
        assert "the model of the others" in view.method.text()


def test_library_size_is_taken_out_by_one_click(app, counts):
    app.open(counts)
    app.click(app.pca.tabs.buttons["trust"])
    app.press("Use both")
    logged = np.log1p(pd.read_csv(counts).filter(like="G"))
    assert_allclose(app.result.inputs, stats.zscore(logged, axis=1, ddof=1))
    assert app.pca.view("trust").sentences[0].text().startswith("PC1 leans on S3 (row 4)")


def test_a_sample_sheet_is_joined_from_the_groups_tab_and_a_cell_plots_its_pair(app, counts, write):
    app.open(counts)
    app.click(app.pca.tabs.buttons["groups"])
    app.press("Join details…")
    app.pick_file(write("sample,day\n" + "".join(f"S{row},{'xyz'[row % 3]}\n" for row in range(24))))
    app.press("Join")
    view = app.pca.view("groups")
    heat = view.associations.heat
    cells = view.associations._grid(heat)[0]
    down = cells.height() * (heat.rows.index("day") + 0.5) / len(heat.rows)
    app.click(view.associations, QPoint(int(cells.right() - 5), int(cells.top() + down)))
    cloud = view.scores.cloud
    assert cloud.colouring.title == "day" and cloud.axis_titles[1].startswith(heat.columns[-1])


def test_a_late_component_is_never_worked_out_on_the_ui_thread(app, monkeypatch):
    threads, whole = [], Weights.whole
    monkeypatch.setattr(Weights, "whole", lambda self: threads.append(current_thread()) or whole(self))
    app.window.session.open_table(table_of(correlated(500, 400)))
    app.settle()
    for key in app.pca.tabs.buttons:
        app.click(app.pca.tabs.buttons[key])
    app.click(app.pca.tabs.buttons["variables"])
    app.press("Correlations")
    assert_allclose(app.pca.view("variables").correlations.heat.values, np.corrcoef(app.result.values.T))
    assert not threads
    app.click(app.pca.tabs.buttons["overview"])
    app.choose(app.pca.controls.axes[1], "PC40")
    assert threads and main_thread() not in threads
    assert app.pca.weights.shown.components == ["PC1", "PC40"]


def test_a_plot_shows_that_it_has_the_keyboard(app):
    app.open_sample("iris")
    plot = app.pca.weights
    plain = app.picture_of(plot)
    app.click(plot)
    assert plot.hasFocus() and app.picture_of(plot) == plain
    app.keys("Tab")
    app.keys("Shift+Tab")
    assert plot.hasFocus() and app.picture_of(plot) != plain


def test_a_few_more_arrows_than_usual_are_all_labelled_unless_the_user_says(app):
    app.window.session.open_table(table_of(correlated(40, 7)))
    app.settle()
    assert app.pca.scores.cloud.arrows.labelled == app.pca.controls.arrows.value() == 7
    app.workspace.set_view("arrows", arrows=6)
    app.settle()
    assert app.pca.scores.cloud.arrows.labelled == 6


def test_many_small_groups_are_not_the_automatic_colour(app, tmp_path):
    frame = pd.DataFrame(correlated(200, 3), columns=list("abc"))
    frame["language"] = [f"L{row % 77}" for row in range(200)]
    frame.to_csv(tmp_path / "world.csv", index=False)
    app.open(tmp_path / "world.csv")
    assert likeliest_colour(app.result, app.workspace.state.recipe) is None


def test_a_small_figure_wraps_its_legend_and_moves_the_note_into_it(app):
    app.open_sample("iris")
    cloud = biplot(
        app.result, app.workspace.state.recipe, Biplot((0, 1), Marks(), None, "weights", True, Company())
    )
    view = CloudView("Scores")
    view.setParent(app.window)
    view.show()
    view.show_cloud(cloud)
    drawn = []
    view.overlays.append(lambda *_: drawn.append([entry[2] for entry in view.legend._keys.entries]))
    Figure(view, width=50, height=75).image()
    assert len(drawn[-1]) > 2
    assert " ".join(drawn[-1]) == f"{cloud.keys[0][1]} {cloud.arrows.caption}"
    assert cloud.arrows.caption not in [entry[2] for entry in view.legend._keys.entries]


def test_arrows_that_end_together_at_an_edge_all_keep_their_labels():
    assert all(place_labels([Label(230, 70, 1, 0, 70, 16)] * 6, Box(0, 0, 250, 140)))
