"""Untidy files against clean ones, the filling by itself, and how long editing holds the window up."""

from functools import partial

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog

from engine.core.recipe import Recipe
from engine.io.reader import read_table
from engine.stats.prepare.prepared import prepare
from tests.benchmarks.tools import compare, table_file
from tests.benchmarks.window import launch, worst_pause


def reading(path):
    return partial(read_table, path)


def measure():
    for name in ("medium", "tall", "wide"):
        clean = reading(table_file(name))
        for form, path in {
            "semicolons and decimal commas": table_file(name, european=True),
            "10% missing": table_file(name, missing=0.1),
        }.items():
            yield compare(f"read with {form}, against clean, {name}", reading(path), clean, 2, repeats=3)
    holed = read_table(table_file("tall", missing=0.1))
    yield compare(
        "fill 10% missing, against reading the complete table, tall",
        partial(prepare, holed, Recipe()),
        reading(table_file("tall")),
        2,
        repeats=3,
    )
    del holed
    app = launch()
    for name in ("tall", "wide"):
        app.open(table_file(name))
        yield worst_pause(app, f"editing, {name}", edits(app, app.go("data").table))
        app.window.project.count_as_saved()


def edits(app, table):
    def type_a_number():
        table.edit_cell().setText("5")
        table.box.finish((1, 0))

    def paste():
        QGuiApplication.clipboard().setText("1\t2\t3\n" * min(1000, len(table.cells.rows) - 1))
        table.paste()

    def add_a_column():
        table.insert_column()
        table.box.finish(None)

    def preview():
        app.session.options_wanted.emit(app.workspace.state.origin)
        app.settle()
        app.window.findChild(QDialog).reject()

    return {
        "type": type_a_number,
        "paste": paste,
        "insert a row": table.insert_rows,
        "delete a row": table.delete_rows,
        "undo": app.workspace.history.undo,
        "add a column": add_a_column,
        "delete a column": table.delete_columns,
        "import options": preview,
    }
