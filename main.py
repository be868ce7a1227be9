"""Eigenlab's command line: opens the window, or runs a batch analysis."""

import argparse
import csv
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from engine.notices import InputError
from engine.prepare.prepared import MISSING_RULES
from engine.prepare.scaling import SCALINGS
from engine.text import tr

BAD_INPUT = 2


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        fail(message)


def fail(message: object) -> NoReturn:
    print("eigenlab:", " ".join(str(message).splitlines()), file=sys.stderr)
    sys.exit(BAD_INPUT)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(tr("give a whole number from 1 up, not “{text}”", text=text))
    return int(text)


def window_size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"([1-9]\d{2,3})[xX×]([1-9]\d{2,3})", text)
    if not found:
        raise argparse.ArgumentTypeError(tr("give a size such as 1366x768, not “{text}”", text=text))
    return int(found[1]), int(found[2])


def name_list(text: str) -> list[str]:
    names = [name for name in next(csv.reader([text], skipinitialspace=True), []) if name]
    if not names:
        raise argparse.ArgumentTypeError(tr("name at least one column"))
    return names


def analysis_parser() -> Parser:
    parser = Parser(prog="eigenlab analyze", description=tr("Analyse a table without opening the window."))
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help=tr("a CSV, TSV or other table"))
    add("--columns", type=name_list, metavar="LIST", help=tr("the variables, by name or 1-based position"))
    add("--scale", choices=SCALINGS, default="zscore", help=tr("the scaling (default: zscore)"))
    add("--divisor", choices=["n-1", "n"], default="n-1", help=tr("what variances divide by (default: n-1)"))
    add("--components", type=positive, metavar="K", help=tr("how many components to keep"))
    add("--missing", choices=MISSING_RULES, default="auto", help=tr("what to do about missing cells"))
    add("--json", action="store_true", help=tr("print one JSON object instead of the summary"))
    add("--out", type=Path, metavar="DIR", help=tr("write the results as CSV files into this folder"))
    return parser


def window_parser() -> Parser:
    from gui.pages import PAGES

    parser = Parser(
        prog="eigenlab",
        description=tr("Open a table and explore its principal components."),
        epilog=tr("For analysis without a window, see: eigenlab analyze --help"),
    )
    add = parser.add_argument
    add("file", type=Path, nargs="?", metavar="FILE", help=tr("a table to open"))
    add("--page", choices=PAGES, help=tr("the page to start on"))
    add("--theme", choices=["light", "dark"], help=tr("the colours (default: the last used)"))
    add("--size", type=window_size, metavar="WxH", help=tr("the window's size, such as 1366x768"))
    add("--screenshot", type=Path, metavar="OUT.png", help=tr("save a picture of the window and exit"))
    return parser


def analyze(arguments: argparse.Namespace) -> int:
    from engine.export.summary import as_json, as_text
    from engine.export.tables import write_tables
    from engine.pca.analysis import analyse
    from engine.prepare.variables import roles_for_names
    from engine.recipe import Recipe
    from engine.tables.reader import read_table

    try:
        table = read_table(arguments.file)
        recipe = Recipe(
            roles=roles_for_names(table, arguments.columns) if arguments.columns else {},
            missing=arguments.missing,
            scaling=arguments.scale,
            ddof=1 if arguments.divisor == "n-1" else 0,
            components=arguments.components,
        )
        result = analyse(table, recipe)
    except InputError as error:
        fail(f"{arguments.file}: {error}")
    if arguments.out:
        write_tables(result, recipe, arguments.out, spare=arguments.file)
    print(as_json(result, recipe) if arguments.json else as_text(result, recipe), flush=True)
    return 0


def open_window(arguments: argparse.Namespace) -> int:
    from gui.app import Launch, run

    return run(Launch(**vars(arguments)))


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if hasattr(sys.stdout, "reconfigure"):
        # A console that cannot show a name should not lose the whole result over it.
        sys.stdout.reconfigure(errors="replace")
    try:
        if words[:1] == ["analyze"]:
            return analyze(analysis_parser().parse_args(words[1:]))
        return open_window(window_parser().parse_args(words))
    except InputError as error:
        fail(error)
    except MemoryError:
        fail(tr("There is not enough memory for this table."))
    except BrokenPipeError:
        # The reader, such as head, has all it wants. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
