"""A table of counts with few rows: library size, batch effects and odd samples."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPoint

from engine.core.notices import InputError
from engine.present.pca.groups import association_map
from tests.support import analyze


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
    controls = app.go("prepare").controls
    app.press("Side by side")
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
    controls = app.go("prepare").controls
    app.press("Side by side")
    app.choose(controls.logarithm, "log x")
    app.press("Leave them out")
    heat = association_map(app.result, app.workspace.state.recipe)
    assert (heat.rows[0], len(heat.rows), heat.caption) == ("treatment", 7, "Adjusted R², 7 of 31 columns")


def test_the_odd_sample_is_named_and_explained_however_many_components_are_kept(app, counts):
    app.open(counts)
    app.click(app.pca.tabs.buttons["outliers"])
    view = app.pca.view("outliers")
    for kept in (9, 2):
        app.type(app.pca.controls.components, f"{kept}\r")
        assert (
            view.subject.text().startswith("Furthest out: Row 4 · S3") and view.q.chart.order[:8].max() < 30
        )
        assert "S3" in [text for text, _ in view.plot.point_labels.placed]
        assert "the model of the others" in view.method.text()


def test_library_size_is_taken_out_by_one_click(app, counts):
    app.open(counts)
    app.click(app.pca.tabs.buttons["trust"])
    app.press("Use the steps for counts")
    assert [step.name for step in app.workspace.state.recipe.steps] == ["size-factors", "vst", "top"]
    assert app.pca.view("trust").sentences[0].text().startswith("PC1 is dominated by S3 (row 4)")


def test_a_sample_sheet_is_joined_from_the_groups_tab_and_a_cell_plots_its_pair(app, counts, write):
    app.open(counts)
    app.click(app.pca.tabs.buttons["groups"])
    app.press("Join details…")
    app.pick_file(write("sample,day\n" + "".join(f"S{row},{'xyz'[row % 3]}\n" for row in range(24))))
    app.press("Join")
    view = app.pca.view("groups")
    heat = view.associations.chart
    cells = view.associations._grid(heat)[0]
    down = cells.height() * (heat.rows.index("day") + 0.5) / len(heat.rows)
    app.click(view.associations, QPoint(int(cells.right() - 5), int(cells.top() + down)))
    cloud = view.scores.chart
    assert cloud.colouring.title == "day" and cloud.axis_titles[1].startswith(heat.columns[-1])
