"""The command itself: read, analyse, then write and print."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from engine.batch import fitting, methods, pca, reading
from engine.notices import InputError
from engine.text import Text, tr


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=tr("a CSV, TSV or other table"))
    for part in (reading, fitting, pca, methods):
        part.add_options(parser)
    add = parser.add_argument_group(tr("results")).add_argument
    add("--json", action="store_true", help=tr("print one JSON object instead of the summary"))
    add("--out", type=Path, metavar="DIR", help=tr("write the results as CSV files into this folder"))


def run(arguments: Namespace) -> str:
    """Return what to print."""
    try:
        table = reading.load(arguments.file, arguments)
        recipe = methods.with_method(table, fitting.recipe_for(table, arguments), arguments)
        output = (pca.run if arguments.method == "pca" else methods.run)(table, recipe, arguments)
    except InputError as error:
        raise InputError(Text("{file}: {cause}", file=arguments.file, cause=error.message)) from None
    if arguments.out:
        inputs = [path for path in vars(arguments).values() if isinstance(path, Path) and path.is_file()]
        output.write(arguments.out, spare=inputs)
    if arguments.json:
        return json.dumps({"method": arguments.method} | output.fields(), allow_nan=False)
    # Names come from the file, and must not be able to steer the terminal.
    return "".join(c if c.isprintable() or c == "\n" else " " for c in output.summary())
