import pandas as pd

from engine.core.recipe import Role
from engine.core.table import role_of
from tests.designs import replicates


def test_a_subject_is_found_colours_the_plot_and_can_be_undone(app, write):
    subjects, values = replicates(0, [3] * 10)
    app.open(
        write(pd.DataFrame(values, [f"m{n}" for n in subjects]).add_prefix("v").to_csv(index_label="tube"))
    )
    workspace = app.workspace
    tube = workspace.state.table.columns[0]
    assert role_of(tube, workspace.state.recipe) is Role.SUBJECT
    assert app.pca.scores.chart.colouring.title == "tube"
    app.press("Treat the rows as independent")
    assert role_of(tube, workspace.state.recipe) is Role.LABEL
    app.keys("Ctrl+Z")
    assert role_of(tube, workspace.state.recipe) is Role.SUBJECT


def test_copies_have_a_notice_that_can_be_reversed_and_restored(app, write):
    app.open(write(pd.DataFrame(replicates(0, [2] * 20, noise=0)[1]).add_prefix("v").to_csv(index=False)))

    def said():
        return [str(notice.what) for notice in app.window.notices.notices]

    assert said() == ["40 rows are copies or near copies of others"]
    app.press("Treat the rows as independent")
    assert said() == ["The rows are taken as independent"]
    app.press("Look for them")
    assert said() == ["40 rows are copies or near copies of others"]
