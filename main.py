"""Eigenlab's command line: opens the window, or runs a batch analysis."""

import argparse
import gc
import gettext
import io
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from engine import VERSION
from engine.core.memory import ran_out_of_memory
from engine.core.notices import InputError
from engine.core.text import CATALOGUES, LANGUAGES, Text, language, set_language, system_language, tr

if TYPE_CHECKING:
    from engine.io.atomic import Writer
    from engine.present.report.document import Document

BAD_INPUT = 2
# Python ships no translation of argparse's messages. Listing them puts them in our catalogue.
ARGPARSE_MESSAGES = (
    Text("usage: "),
    Text("positional arguments"),
    Text("options"),
    Text("show this help message and exit"),
    Text("argument %(argument_name)s: %(message)s"),
    Text("the following arguments are required: %s"),
    Text("unrecognized arguments: %s"),
    Text("expected one argument"),
    Text("invalid choice: %(value)r (choose from %(choices)s)"),
    Text("invalid %(type)s value: %(value)r"),
    Text("ambiguous option: %(option)s could match %(matches)s"),
    Text("not allowed with argument %s"),
)


class Parser(argparse.ArgumentParser):
    """An argument parser whose errors take one line."""

    def error(self, message: str) -> NoReturn:
        fail(message)


def fail(message: object) -> NoReturn:
    print("eigenlab:", " ".join(str(message).splitlines()), file=sys.stderr)
    sys.exit(BAD_INPUT)


def window_size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"([1-9]\d{2,3})[xX×]([1-9]\d{2,3})", text)
    if not found:
        raise argparse.ArgumentTypeError(tr("give a size such as 1366x768, not “{text}”", text=text))
    return int(found[1]), int(found[2])


def add_language(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--language", choices=LANGUAGES, help=tr("the language (default: the system's)"))


def choose_language(words: list[str]) -> None:
    """Before anything else is parsed, since help and errors should be in it too."""
    parser = Parser(add_help=False, allow_abbrev=False)
    add_language(parser)
    set_language(parser.parse_known_args(words)[0].language or system_language())


@contextmanager
def argparse_in(language: str) -> Iterator[None]:
    """argparse translates through gettext's global domain, in the language that the environment names."""
    gettext.bindtextdomain(gettext.textdomain("eigenlab"), CATALOGUES)
    before, os.environ["LANGUAGE"] = os.environ.get("LANGUAGE", ""), language
    try:
        yield
    finally:
        os.environ["LANGUAGE"] = before


def window_parser() -> Parser:
    from gui.pages import PAGES

    parser = Parser(
        prog="eigenlab",
        description=tr("Open a table and explore its principal components."),
        epilog=tr("For analysis without a window, see: eigenlab analyze --help"),
    )
    add = parser.add_argument
    add("file", type=Path, nargs="?", metavar="FILE", help=tr("a table or a project to open"))
    add("--version", action="version", version=f"Eigenlab {VERSION}", help=tr("print the version"))
    # Eigenlab 0.2 called the Prepare page "scaling".
    add(
        "--page",
        type=lambda key: "prepare" if key == "scaling" else key,
        choices=PAGES,
        help=tr("the page to start on"),
    )
    add("--matrix", metavar='"2 1; 1 -3"', help=tr("a matrix to show on the Matrix page"))
    add("--lesson", metavar="ID", help=tr("a lesson to open: an id from “eigenlab lessons”, or a file"))
    add("--theme", choices=["light", "dark"], help=tr("the colour theme (default: the last used)"))
    add_language(parser)
    add("--size", type=window_size, metavar="WxH", help=tr("the window's size, such as 1366x768"))
    add("--screenshot", type=Path, metavar="OUT.png", help=tr("save a picture of the window and exit"))
    add("--overwrite", action="store_true", help=tr("replace files even if edited, or not from Eigenlab"))
    return parser


def report_writer(document: "Document") -> "Writer":
    from gui.app import start_without_window
    from gui.export.report import draw, save_report

    start_without_window()
    return partial(save_report, document, [draw(picture) for picture in document.pictures])


def analyze(words: list[str]) -> int:
    from engine.cli.analyze import parse, run

    def new_parser() -> Parser:
        parser = Parser(
            prog="eigenlab analyze", description=tr("Analyse a table without opening the window.")
        )
        add_language(parser)
        return parser

    print(run(parse(words, new_parser), report_writer), flush=True)
    return 0


def lessons(words: list[str]) -> int:
    from engine.cli.lessons import add_options, run

    parser = Parser(prog="eigenlab lessons", description=tr("List the lessons, check one, or write its key."))
    add_options(parser)
    add_language(parser)
    print(run(parser.parse_args(words)), flush=True)
    return 0


def open_window(arguments: argparse.Namespace) -> int:
    from gui.app import Launch, run

    return run(Launch(**vars(arguments)))


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A terminal keeps its own encoding, and a name that it cannot show must not lose the result.
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")
    choose_language(words)
    try:
        with argparse_in(language()):
            if words[:1] == ["analyze"]:
                return analyze(words[1:])
            if words[:1] == ["lessons"]:
                return lessons(words[1:])
            arguments = window_parser().parse_args(words)
        return open_window(arguments)
    except InputError as error:
        fail(error)
    except BrokenPipeError:
        # The reader, such as head, has all it wants. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if ran_out_of_memory(error):
            fail(tr("There is not enough memory for this table."))
        raise


def command() -> NoReturn:
    """Collecting garbage during imports, and unloading them, would take a fifth of a short analysis."""
    if sys.argv[1:2] != ["analyze"]:
        sys.exit(main())
    # The imports alone make over 100,000 objects.
    gc.set_threshold(500_000)
    # Its output has been flushed, and its files closed.
    os._exit(main())


if __name__ == "__main__":
    command()
