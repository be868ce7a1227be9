"""The options that write files."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from engine.cli.fitting import shareable
from engine.cli.output import Output
from engine.core.memory_guard import require_room
from engine.core.table import Table
from engine.core.text import tr
from engine.io.project import SUFFIX
from engine.present import report
from engine.present.export.folder import Destination, Writer
from engine.present.export.sheets import csv_writers

if TYPE_CHECKING:
    from engine.present.report.document import Document

# Drawing figures takes Qt, so whoever runs the command supplies this.
ReportWriter = Callable[["Document"], Writer]
PROJECT = f"project{SUFFIX}"
# The megabytes that loading and starting Qt can take.
QT_ROOM = 170


def _ending_in(suffixes: Sequence[str], text: str) -> Path:
    if Path(text).suffix.lower() not in suffixes:
        raise ArgumentTypeError(
            tr("give a name that ends in {suffixes}, not “{text}”", suffixes=" / ".join(suffixes), text=text)
        )
    return Path(text)


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group(tr("results")).add_argument
    add("--json", action="store_true", help=tr("print one JSON object instead of the summary"))
    add(
        "--out",
        type=Path,
        metavar="DIR",
        help=tr("write the tables, a script and a project into this folder"),
    )
    add(
        "--workbook",
        type=partial(_ending_in, [".xlsx"]),
        metavar="OUT.xlsx",
        help=tr("write the tables as one Excel workbook"),
    )
    add(
        "--report",
        type=partial(_ending_in, report.SUFFIXES),
        metavar="OUT.html|OUT.pdf",
        help=tr("write a report with figures"),
    )
    add_overwrite(add)


def add_overwrite(add: Callable[..., object]) -> None:
    add("--overwrite", action="store_true", help=tr("replace files even if edited, or not from Eigenlab"))


def destination_of(arguments: Namespace) -> Destination:
    """Refuse at once if a file that is sure to be written is in the way."""
    named = [path for path in (arguments.workbook, arguments.report) if path]
    inputs = [path for path in (arguments.file, arguments.join, arguments.apply) if path]
    destination = Destination(arguments.out, named, inputs, arguments.overwrite)
    names = ["scores.csv", PROJECT, *["analysis.py", "data.csv"] * (arguments.method != "compare")]
    destination.check(names + ["weights.csv", "variance.csv", "loadings.csv"] * (arguments.method == "pca"))
    return destination


def write(
    table: Table, output: Output, arguments: Namespace, destination: Destination, report_writer: ReportWriter
) -> None:
    files: dict[Path, Writer] = {}
    if folder := arguments.out:
        from engine.io.project.file import Project, save_project

        page = "pca" if arguments.method == "pca" else "methods"
        files |= csv_writers(output.sheets(), folder)
        files |= script.writers(folder) if (script := output.script()) else {}
        files[folder / PROJECT] = partial(
            save_project, Project(*shareable(table, output.recipe, arguments), window={"page": page})
        )
    if arguments.workbook:
        from engine.present.export.workbook import write_workbook

        files[arguments.workbook] = partial(write_workbook, output.sheets(), output.notes())
    if arguments.report:
        document = output.report()
        require_room(QT_ROOM)
        files[arguments.report] = report_writer(document)
    if files:
        destination.write(files, output.notes() if folder else ())
