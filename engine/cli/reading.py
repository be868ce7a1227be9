"""The options that say how a file is read."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from functools import reduce
from pathlib import Path

from engine.cli.fitting import name_list
from engine.core.notices import InputError
from engine.core.table import Table
from engine.core.text import Text, tr
from engine.io.cells import to_number
from engine.io.options import NO_HEADER, SPACES, Join, ReadOptions
from engine.io.reader import read_table
from engine.stats.pca.new_rows import appended

_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "bar": "|", "spaces": SPACES}


def separator(text: str) -> str:
    mark = _SEPARATORS.get(text.casefold(), text)
    if len(mark) != 1 or not mark.isascii() or mark.isalnum() or mark in '"\r\n':
        raise ArgumentTypeError(
            tr("give comma, semicolon, tab, bar, spaces or one punctuation mark, not “{text}”", text=text)
        )
    return mark


def decimal_mark(text: str) -> str:
    mark = {"point": ".", "comma": ","}.get(text.casefold(), text)
    if mark not in (".", ","):
        raise ArgumentTypeError(tr("give point or comma, not “{text}”", text=text))
    return mark


def header_line(text: str) -> int:
    if text.casefold() != "none" and not text.isdecimal():
        raise ArgumentTypeError(tr("give the number of a line, or none, not “{text}”", text=text))
    return int(text) if text.isdecimal() else NO_HEADER


def real_value(text: str) -> float:
    if (value := to_number(text)) is None:
        raise ArgumentTypeError(tr("give a number, not “{text}”", text=text))
    return value


def column_code(text: str) -> tuple[str, str]:
    # The code may be one such as <=5.
    if not (found := re.fullmatch(r"(.+?)=([<>]?=?[^=]+)", text)):
        raise ArgumentTypeError(tr("give a column and a code, as in age=99, not “{text}”", text=text))
    return found[1].strip(), found[2].strip()


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group(tr("reading (each is guessed unless given)")).add_argument
    # The reading options that accepted suggestions have added.
    parser.set_defaults(accepted_reading={})
    add("--encoding", metavar="NAME", help=tr("the encoding, such as utf-8, cp949 or shift_jis"))
    add("--separator", type=separator, metavar="MARK", help=tr("comma, semicolon, tab, bar or spaces"))
    add("--decimal", type=decimal_mark, metavar="MARK", help=tr("the decimal mark: point or comma"))
    add("--header", type=header_line, metavar="LINE", help=tr("the line with the column names, or none"))
    add("--sheet", metavar="NAME", help=tr("the sheet of a workbook"))
    add("--na", action="append", default=[], metavar="CODE", help=tr("a word or number that means missing"))
    add(
        "--na-in",
        action="append",
        default=[],
        type=column_code,
        metavar="NAME=CODE",
        help=tr("a word or number that means missing in one column"),
    )
    add(
        "--not-na",
        action="append",
        default=[],
        type=real_value,
        metavar="NUMBER",
        help=tr("a real value that looks like a code for missing"),
    )
    add("--keep-footer", action="store_true", help=tr("read notes, headings and totals as rows"))
    add(
        "--keep-spellings",
        action="store_true",
        help=tr("keep text as it is written, such as North and north, or 12k"),
    )
    add("--keep-hidden", action="store_true", help=tr("read a sheet’s hidden and filtered cells too"))
    add("--transpose", action="store_true", help=tr("the samples are in columns"))
    purpose = tr("transpose these columns: names, positions, FIRST:LAST, or * for any text")
    add("--samples", type=name_list, default=[], metavar="LIST", help=purpose)
    add("--names-from", metavar="COLUMN", help=tr("transpose, and name the variables by this column"))
    add("--join", type=Path, metavar="FILE", help=tr("a table of metadata to join to the rows"))
    add("--join-by", metavar="NAME[=NAME]", help=tr("the key column in the table, and in the joined file"))


def options(path: Path, arguments: Namespace) -> ReadOptions:
    """The options hold for every table of the command, but --join applies only to the main one."""
    key, _, details_key = (arguments.join_by or "").partition("=")
    is_joined = arguments.join and path == arguments.file
    return ReadOptions(
        encoding=arguments.encoding,
        separator=arguments.separator,
        decimal=arguments.decimal,
        header_line=arguments.header,
        sheet=arguments.sheet,
        missing_codes=tuple(code.strip() for code in arguments.na),
        column_codes=tuple(arguments.na_in),
        real_values=tuple(arguments.not_na),
        keep_footer=arguments.keep_footer,
        keep_spellings=arguments.keep_spellings,
        keep_hidden=arguments.keep_hidden,
        transpose=bool(arguments.transpose or arguments.samples or arguments.names_from),
        samples=tuple(arguments.samples),
        names_from=arguments.names_from,
        other_samples=path != arguments.file,
        joins=(Join(arguments.join, key or None, details_key or None),) if is_joined else (),
    ).changed(**arguments.accepted_reading)


def load(path: Path, arguments: Namespace) -> Table:
    return read_table(path, options(path, arguments))


def load_new_rows(arguments: Namespace) -> Table:
    """Several files follow each other in one table."""
    tables = []
    for path in arguments.apply:
        try:
            tables.append(load(path, arguments))
        except InputError as error:
            raise InputError(Text("Cannot apply {file}. {cause}", file=path, cause=error.message)) from None
    return reduce(appended, tables)
