"""The options that write files. What they need is imported only when one is given."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from engine.cli.fitting import shareable
from engine.core.memory_guard import require_memory
from engine.core.text import tr
from engine.io.project import SUFFIX
from engine.present import report
from engine.stats.prepare.step_lists import save_list

if TYPE_CHECKING:
    from engine.io.atomic import Writer
    from engine.present.export.bundle import ExportBundle
    from engine.present.export.destination import Destination
    from engine.present.report.document import Document

# Drawing figures takes Qt, so whoever runs the command supplies this.
ReportWriter = Callable[["Document"], "Writer"]
PROJECT = f"project{SUFFIX}"
# The megabytes that loading and starting Qt can take.
QT_MEGABYTES = 170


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


def wants_files(arguments: Namespace) -> bool:
    return bool(arguments.out or arguments.workbook or arguments.report or arguments.save_steps)


def destination_of(arguments: Namespace) -> "Destination":
    """Refuse at once if a file that is sure to be written is in the way."""
    from engine.present.export.destination import Destination

    named = [path for path in (arguments.workbook, arguments.report, arguments.save_steps) if path]
    inputs = [
        path
        for path in (arguments.file, arguments.join, *(arguments.apply or ()), arguments.steps_from)
        if path
    ]
    destination, tables = Destination(arguments.out, named, inputs, arguments.overwrite), ["scores"]
    if arguments.out and arguments.method == "pca":
        from engine.present.export.registry import MONITORING_TABLES, PCA_TABLES, TABLES

        tables = [name for name in _wanted(PCA_TABLES, arguments) if TABLES[name].group != "other"]
        tables = [name for name in tables if arguments.reference or name not in MONITORING_TABLES]
    script = ["analysis.py", "data.csv"] * (arguments.method != "compare")
    destination.check([PROJECT, *script, *(f"{name}.csv" for name in tables)])
    return destination


def _wanted(names: Iterable[str], arguments: Namespace) -> list[str]:
    from engine.present.export.registry import FULL_TABLES

    names = (name for name in names if name != "applied" or arguments.apply)
    return [name for name in names if arguments.full or name not in FULL_TABLES]


def write(
    bundle: "ExportBundle", arguments: Namespace, destination: "Destination", report_writer: ReportWriter
) -> None:
    names = _wanted(bundle.names, arguments) if arguments.out or arguments.workbook else []
    files, notes = bundle.files(names, arguments.out, arguments.workbook, script=True)
    if arguments.out:
        from engine.io.project.file import Project, save_project

        page = "pca" if arguments.method == "pca" else "methods"
        project = Project(*shareable(bundle.table, bundle.recipe, arguments), window={"page": page})
        files[arguments.out / PROJECT] = partial(save_project, project)
    if arguments.report:
        document = bundle.report()
        require_memory(QT_MEGABYTES)
        files[arguments.report] = report_writer(document)
    if arguments.save_steps:
        files[arguments.save_steps] = partial(save_list, bundle.recipe)
    destination.write(files, notes)
