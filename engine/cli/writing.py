"""The options that write files."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from engine.cli.output import Output
from engine.core.memory_guard import require_room
from engine.core.table import Table
from engine.core.text import tr
from engine.io.project import SUFFIX
from engine.present import report
from engine.present.export.folder import check_spared, sheet_writers, write_folder

if TYPE_CHECKING:
    from engine.present.report.document import Document

# Drawing figures takes Qt, so whoever runs the command supplies this.
ReportWriter = Callable[["Document", Path], object]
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


def write(table: Table, output: Output, arguments: Namespace, write_report: ReportWriter) -> None:
    targets = {"out", "workbook", "report"}
    sources = [
        path for name, path in vars(arguments).items() if isinstance(path, Path) and name not in targets
    ]
    for target in filter(None, (arguments.workbook, arguments.report)):
        check_spared(target, sources)
    if arguments.out:
        from engine.io.project.file import Project, save_project

        page = "pca" if arguments.method == "pca" else "methods"
        files = sheet_writers(output.sheets())
        files |= script.writers() if (script := output.script()) else {}
        files[f"project{SUFFIX}"] = partial(
            save_project, Project(table, output.recipe, window={"page": page})
        )
        write_folder(arguments.out, files, output.notes(), sources)
    if arguments.workbook:
        from engine.present.export.workbook import write_workbook

        write_workbook(output.sheets(), output.notes(), arguments.workbook)
    if arguments.report:
        document = output.report()
        require_room(QT_ROOM)
        write_report(document, arguments.report)
