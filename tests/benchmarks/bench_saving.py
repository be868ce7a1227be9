"""Saving, reopening and exporting the tall table, and whether the window stays free meanwhile."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from engine.io.project.file import open_project
from gui.export.figures import FORMATS, Figure
from tests.benchmarks.tools import compare, table_file
from tests.benchmarks.window import launch, worst_pause


def finished(app, start):
    start()
    app.settle(background=False)
    assert not app.alert, app.alert


def save_scores(app, as_workbook, path):
    results = app.window.exports.results()
    (results.save_workbook if as_workbook else results.save_folder)(["scores"], path)


def handing_on(app, folder):
    """Saving and exporting whatever is open, by name."""
    exports = app.window.exports

    def save_figure(suffix):
        exports.save_figure(Figure(app.pca.scores), folder / f"figure{suffix}")

    starts = {
        "save": partial(app.window.project.save_to, folder / "work.eigenlab"),
        "CSV": partial(save_scores, app, False, folder),
        "report": lambda: exports.results().save_report(folder / "report.pdf"),
    } | {suffix[1:].upper(): partial(save_figure, suffix) for suffix in FORMATS}
    return {name: partial(finished, app, start) for name, start in starts.items()}


def measure():
    app, source = launch(), table_file("tall")
    app.open(source)
    scores = pd.DataFrame(app.result.scores())
    with TemporaryDirectory() as name:
        folder, parse = Path(name), partial(pd.read_csv, source)
        project, actions = folder / "work.eigenlab", handing_on(app, folder)
        yield compare("save a project, against a bare parse, tall", actions["save"], parse, 1)
        yield compare("read a project, against a bare parse, tall", partial(open_project, project), parse, 1)
        reopen, read = (partial(app.open, path, background=False) for path in (project, source))
        yield compare("reopen and draw, against opening the CSV, tall", reopen, read, 1, between=app.settle)
        to_csv = partial(scores.to_csv, folder / "pandas.csv", index=False)
        yield compare("export the scores, against `to_csv`, tall", actions["CSV"], to_csv, 2, True, repeats=1)
        workbook = partial(finished, app, partial(save_scores, app, True, folder / "scores.xlsx"))
        yield worst_pause(
            app, "saving and exporting, tall", actions | {"reopen": reopen, "workbook": workbook}
        )
