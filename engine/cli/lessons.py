"""`eigenlab lessons`: list the course, check a lesson file, or write an answer key."""

import argparse
import sys
from functools import partial
from pathlib import Path

from engine.cli.writing import add_overwrite
from engine.core.notices import InputError
from engine.core.text import Text, tr
from engine.present.export.destination import Destination
from engine.teach.lessons.lesson_file import course, find_lesson
from engine.teach.lessons.text import LessonText, unknown_labels


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "lessons", nargs="*", metavar="LESSON", help=tr("ids, or lesson files to check (default: the course)")
    )
    add("--key", type=Path, metavar="OUT.csv", help=tr("write the answer key"))
    add("--seed", default="", help=tr("the class's seed, which gives each learner different numbers"))
    add("--learners", type=Path, metavar="FILE", help=tr("a text file of the learners' names, one a line"))
    add_overwrite(add)


def run(options: argparse.Namespace) -> str:
    files = [find_lesson(name) for name in options.lessons] or list(course().values())
    if options.lessons or options.key or options.seed or options.learners:
        from engine.present.result_table import write_csv
        from engine.teach.lessons.answers import answer_key, learners_of

        inputs = [path for file in files for path in file.inputs] + [options.learners] * bool(
            options.learners
        )
        destination = Destination(None, [options.key] * bool(options.key), inputs, options.overwrite)
        destination.check()
        # Making the key evaluates every formula with every learner's numbers.
        key = answer_key(files, learners_of(_names(options.learners), options.seed))
        for file in files:
            for warning in unknown_labels(file.lesson):
                print(f"{file.path.name}: {warning}", file=sys.stderr)
        if options.key:
            destination.write({options.key: partial(write_csv, key)})
    width = max(len(file.lesson.id) for file in files)
    return "\n".join(f"{file.lesson.id:{width}}  {LessonText(file.lesson.title)}" for file in files)


def _names(path: Path | None) -> str:
    try:
        return path.read_text("utf-8-sig") if path else ""
    except OSError as error:
        raise InputError(Text("Cannot read {file} ({cause}).", file=path, cause=error.strerror)) from None
    except UnicodeDecodeError:
        raise InputError(
            Text("{file} is not UTF-8 text. Save it again with the encoding UTF-8.", file=path)
        ) from None
