"""The options that say how a file is read."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from engine.tables.options import ReadOptions
from engine.tables.reader import read_table
from engine.tables.table import Table
from engine.text import tr


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group(tr("reading")).add_argument
    add("--na", action="append", default=[], metavar="CODE", help=tr("a word or number that means missing"))
    add("--transpose", action="store_true", help=tr("the samples are in columns"))


def load(path: Path, arguments: Namespace) -> Table:
    return read_table(path, ReadOptions(missing_codes=tuple(arguments.na), transpose=arguments.transpose))
