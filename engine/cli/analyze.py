"""The command itself: read, analyse, then write and print."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from engine.cli import fitting, methods, pca, reading, suggestions, writing
from engine.core.arrays import THREADS
from engine.core.memory_guard import require_memory
from engine.core.notices import InputError, Suggestion
from engine.core.recipe import Recipe
from engine.core.table import Table
from engine.core.text import Text, tr
from engine.io.options import ReadOptions
from engine.io.project import is_project
from engine.stats.pca.analysis import analyse
from engine.stats.prepare.steps import apply_table_steps
from engine.stats.prepare.steps.logarithm import logarithm_in
from engine.stats.suggestions import suggestions_for_source

if TYPE_CHECKING:
    from engine.io.project.file import Project

# The megabytes that loading SciPy can take. A plain summary does without it.
SCIPY_MEGABYTES = 90 + 40 * THREADS


def add_options(parser: ArgumentParser, with_parameters: bool = True) -> None:
    parser.usage = "%(prog)s FILE [OPTIONS]"
    parser.add_argument("file", type=Path, metavar="FILE", help=tr("a table, or a saved project"))
    for part in (writing, suggestions, fitting, reading, pca):
        part.add_options(parser)
    methods.add_options(parser, with_parameters)


def parse(words: Sequence[str], new_parser: Callable[[], ArgumentParser]) -> Namespace:
    """Parse the command line, without loading the other methods unless it needs them."""
    if not any(word.startswith(("-h", "--h", "--me")) for word in words):
        add_options(parser := new_parser(), with_parameters=False)
        arguments, unknown = parser.parse_known_args(words)
        if not unknown:
            return arguments
    add_options(parser := new_parser())
    return parser.parse_args(words)


def run(arguments: Namespace, report_writer: writing.ReportWriter) -> str:
    """Return what to print."""
    # The files to be written depend on the method, and a project names its own.
    project = _project(arguments) if is_project(arguments.file) else None
    arguments.method = arguments.method or methods.saved_method(project)
    destination = writing.destination_of(arguments) if writing.wants_files(arguments) else None
    found = list[Suggestion]()
    try:
        table, recipe = suggestions.answered(arguments, partial(_load, project))
        table = apply_table_steps(table, recipe)
        recipe = methods.with_method(table, recipe, arguments)
        found = suggestions_for_source(table, recipe)
        if arguments.method != "pca" or arguments.apply or writing.wants_files(arguments):
            require_memory(SCIPY_MEGABYTES)
        printed, bundle = (pca.run if arguments.method == "pca" else methods.run)(table, recipe, arguments)
    except InputError as error:
        cause = error.message
        if error.remedy and logarithm_in(error.remedy.recipe.get("steps", ())) == "log1p":
            cause = Text("{cause} For counts, --log1p takes log(x + 1).", cause=cause)
        doubt = next((each for each in found if each.is_doubt), None)
        # A program needs the open questions most when the table as read has no fit.
        if not (doubt and arguments.json and destination is None and _has_no_fit(table, recipe)):
            if doubt:
                cause = Text("{first} {second}", first=cause, second=suggestions.as_line(doubt))
            raise InputError(Text("{file}: {cause}", file=arguments.file, cause=cause)) from None
        nothing = {"rows": len(table), "rows_used": 0, "features": [], "eigenvalues": []}
        printed, bundle = nothing | {"error": str(cause)}, None
    if bundle and destination:
        writing.write(bundle, arguments, destination, report_writer)
    if isinstance(printed, dict):
        return json.dumps(
            {"method": arguments.method} | printed | suggestions.as_fields(found), allow_nan=False
        )
    # Names come from the file, and must not be able to steer the terminal.
    return "".join(c if c.isprintable() or c == "\n" else " " for c in suggestions.around(printed, found))


def _has_no_fit(table: Table, recipe: Recipe) -> bool:
    """Tell the table's own trouble from a mistake in the options."""
    try:
        analyse(table, recipe)
    except InputError:
        return True
    return False


def _project(arguments: Namespace) -> "Project":
    from engine.stats.project import load_project

    try:
        return load_project(arguments.file)
    except InputError as error:
        raise InputError(Text("{file}: {cause}", file=arguments.file, cause=error.message)) from None


def _load(project: "Project | None", arguments: Namespace) -> tuple[Table, Recipe | None]:
    if project is None:
        return reading.load(arguments.file, arguments), None
    if arguments.join or (
        reading.options(arguments.file, arguments) != ReadOptions() and not arguments.apply
    ):
        raise InputError(
            Text("A project's table has been read already, so reading options do not apply to it.")
        )
    if project.table is None:
        raise InputError(Text("This project holds only matrices, and no table to analyse."))
    return project.table, project.recipe
