"""Saving, reopening and exporting the tall table, and whether the window stays free meanwhile."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from engine.project.file import open_project
from gui.export.figures import Figure as Picture
from tests.benchmarks.tools import compare, table_file
from tests.benchmarks.window import launch, worst_pause


def measure():
    app, source = launch(), table_file("tall")
    app.open(source)
    exports = app.window.exports
    results = exports.results()
    first = results.handover.tables[:1]
    scores = pd.DataFrame(app.result.scores())

    def finished(start, *arguments):
        start(*arguments)
        app.settle(background=False)
        assert not app.alert, app.alert

    with TemporaryDirectory() as name:
        folder, parse = Path(name), partial(pd.read_csv, source)
        project = folder / "tall.eigenlab"
        save = partial(finished, app.window.keeper.save_to, project)
        tables = partial(finished, results.save_tables, first, False, folder)
        yield compare("save a project, against a bare parse, tall", save, parse, 1)
        yield compare("read a project, against a bare parse, tall", partial(open_project, project), parse, 1)
        reopen, read = (partial(app.open, path, background=False) for path in (project, source))
        yield compare("reopen and draw, against opening the CSV, tall", reopen, read, 1, between=app.settle)
        to_csv = partial(scores.to_csv, folder / "pandas.csv", index=False)
        yield compare("export the scores, against `to_csv`, tall", tables, to_csv, 2, True, repeats=1)
        figure = Picture(app.pca.scores)
        actions = {
            "save": save,
            "reopen": reopen,
            "CSV": tables,
            "workbook": partial(finished, results.save_tables, first, True, folder / "a.xlsx"),
            "report": partial(finished, results.save_report, folder / "report.pdf"),
        } | {
            kind: partial(finished, exports.save_figure, figure, folder / f"a.{kind}")
            for kind in ("png", "svg", "pdf")
        }
        yield worst_pause(app, "saving and exporting, tall", actions)
