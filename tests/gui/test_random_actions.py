"""For a long run: EIGENLAB_SEEDS=0:40 EIGENLAB_STEPS=1000 python3 manage.py test -k random_actions"""

import gc
import os
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.core.notices import InputError
from engine.stats.pca.analysis import analyse
from gui.history import UNDO_STEPS
from gui.theme import presenting, set_presenting
from tests.gui.monkey import Monkey
from tests.support import SAMPLE_FILES, correlated, with_gaps

SEEDS = range(*map(int, os.environ.get("EIGENLAB_SEEDS", "0:3").split(":")))
STEPS = int(os.environ.get("EIGENLAB_STEPS", "120"))


@pytest.fixture
def tables(write):
    def csv(values):
        lines = [",".join(f"v{j}" for j in range(values.shape[1])) + ",<b>kind</b>"]
        lines += [",".join(f"{v:.4g}" for v in row) + f",g{i % 3}" for i, row in enumerate(values)]
        return "\n".join(lines).replace("nan", "")

    made = {
        "gaps.csv": csv(with_gaps(correlated(40, 5), 0.15, np.random.default_rng(0))),
        "wide.csv": csv(correlated(9, 60)),
        "many.csv": csv(correlated(7000, 3)),
        "two.csv": "a,b\n1,2\n2,5\n",
        "one.csv": "a\n1\n2\n4\n",
        "words.csv": "a,b\nx,y\nz,w\n",
        "empty.csv": "",
    }
    samples = [SAMPLE_FILES / name for name in ("penguins.csv", "iris.csv", "five_by_three.csv")]
    return [*samples, *(write(text, name) for name, text in made.items())]


def check_nothing_is_stale(app):
    workspace = app.workspace
    if not workspace.is_open:
        return
    state = workspace.state
    assert len(state.selection) == len(state.table)
    try:
        fresh = analyse(state.table, state.recipe)
    except InputError:
        assert workspace.problem and not workspace.result
        return
    assert workspace.result.table is state.table and workspace.result.model.kept == fresh.model.kept
    assert_allclose(workspace.result.model.eigenvalues, fresh.model.eigenvalues, rtol=1e-9)
    if app.window.current == "pca" and (plot := app.pca.scores).isVisible() and plot.chart is not None:
        first = int(plot.chart.axis_titles[0].split()[0].removeprefix("PC")) - 1
        shown = np.sort(plot.chart.points[0])
        assert_allclose(shown, np.sort(fresh.scores([first])[:, 0]), atol=1e-5 * np.abs(shown).max())


@pytest.mark.parametrize("seed", SEEDS)
def test_random_actions_break_nothing(app, tables, tmp_path, seed, qtbot, request):
    request.addfinalizer(lambda: presenting() and set_presenting(False))
    (folder := tmp_path / "made").mkdir()
    app.session.guard = app.window.project.guard_table
    app.open(tables[seed % 4])
    monkey, workspace = Monkey(app, seed, tables, folder), app.workspace
    first = [workspace.state]
    workspace.changed.connect(
        lambda aspects: (
            first.__setitem__(0, workspace.state) if aspects.OPENED in aspects and workspace.is_open else None
        )
    )
    with qtbot.captureExceptions() as raised:
        for _ in range(STEPS):
            monkey.step()
            # Half of the time, the next action comes in mid-work.
            if monkey.random.random() < 0.5:
                app.settle(background=False)
                check_nothing_is_stale(app)
            if raised:
                raise AssertionError("\n".join(monkey.log[-12:])) from raised[0][1]

    monkey.dismiss_everything()
    app.settle()
    monkey.dismiss_everything()
    if workspace.is_open and workspace.history.count() < UNDO_STEPS:
        workspace.history.setIndex(0)
        app.settle()
        assert not workspace.state.differences(first[0])
        check_nothing_is_stale(app)
    # The window is closed in mid-work.
    app.session.open_file(tables[0])


@pytest.mark.parametrize("page", ["data", "prepare", "pca", "steps", "methods"])
@pytest.mark.parametrize("leave", ["close", "open another"])
def test_a_table_that_has_gone_is_not_kept_in_memory(app, tables, page, leave):
    app.open(tables[0])
    app.go(page)
    app.workspace.set_recipe("scaling", scaling="minmax")
    app.go("home")
    gone = [weakref.ref(app.workspace.state.table), weakref.ref(app.result.values)]
    if leave == "close":
        app.keys("Ctrl+W")
    else:
        app.open(tables[1])
    app.settle()
    gc.collect()
    assert [ref() is None for ref in gone] == [True, True]
