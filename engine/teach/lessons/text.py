"""Rendering a lesson's text: its language, embedded formulas, quoted labels and bold type."""

import html
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches

import msgspec
import numpy as np

from engine.core.arrays import Matrix
from engine.core.notices import InputError
from engine.core.text import CATALOGUES, Text, as_labelled, localised, number, shorten
from engine.present.formula import parse
from engine.teach.lessons.formulas import as_array
from engine.teach.lessons.lesson_file import Lesson, Translations, error_location
from engine.teach.lessons.namespace import Namespace

# A 6×6 matrix; more would not fit the panel.
MOST_WRITTEN = 36
_TEXT_KEYS = {"title", "summary", "say", "why", "ask", "hint", "text", "also"}
# A formula between backticks, perhaps with a number of decimals: `mean(x):2`.
_SLOT = re.compile(r"`([^`]+?)(?::([0-9]))?`")
# The English name of a control, such as [[Min-max]], which is shown as the interface translates it.
_LABEL = re.compile(r"\[\[([^\[\]]+)\]\]")
# Our font has a semi-bold face but no bold one, which Qt would fake.
_BOLD = r'<b style="font-weight: 600">\1</b>'
_STRONG = re.compile(r"\*\*(.+?)\*\*")
# Coordinates such as (3, −3), which read badly across two lines.
_POINT = re.compile(r"\((−?[0-9.]+, ){1,2}−?[0-9.]+\)")
# What TOML makes of \frac, \bar, \text and \newline between double quotes.
_ESCAPED_COMMAND = re.compile(r"[\f\x08]|\text|\newline")


def _with_labels(words: Translations) -> str:
    return _LABEL.sub(lambda found: f"**{as_labelled(found[1])}**", localised(words))


@dataclass(frozen=True)
class LessonText:
    """A lesson's text in each of its languages, with its formulas evaluated."""

    words: Translations

    def __str__(self) -> str:
        return " ".join(_STRONG.sub(r"\1", _with_labels(self.words)).split())

    @property
    def markup(self) -> str:
        """Return HTML with bold type and paragraphs. Everything else is escaped."""
        paragraphs = (
            " ".join(part.split()) for part in re.split(r"\n\s*\n", _with_labels(self.words).strip())
        )
        markup = "<br><br>".join(_STRONG.sub(_BOLD, html.escape(part)) for part in paragraphs)
        return _POINT.sub(lambda found: found[0].replace(" ", "&nbsp;"), markup)


def unknown_labels(lesson: Lesson) -> Iterator[Text]:
    """Yield a warning for each [[label]] that the interface lacks.

    These are not errors, since a lesson must still open after a control has been renamed.
    """
    # A translation catalogue lists every text of the interface. Those of several lines are no labels.
    catalogue = (CATALOGUES / "ko" / "LC_MESSAGES" / "eigenlab.po").read_text("utf-8")
    labels = set(re.findall(r'^msgid "(.+)"$', catalogue, re.MULTILINE))
    quoted = {name for text in _texts(msgspec.to_builtins(lesson)) for name in _LABEL.findall(text)}
    for name in sorted(quoted - labels):
        if near := get_close_matches(name, labels, 1):
            yield Text(
                "No control is called “{name}”. Did you mean “{near}”?", name=shorten(name), near=near[0]
            )
        else:
            yield Text("No control is called “{name}”.", name=shorten(name))


def _texts(node: object, is_text: bool = False) -> Iterator[str]:
    """Yield a lesson's prose without its formulas, in which [[ begins a matrix."""
    if isinstance(node, str) and is_text:
        yield _SLOT.sub("", node)
    elif isinstance(node, dict):
        for key, value in node.items():
            yield from _texts(value, is_text or key in _TEXT_KEYS)
    elif isinstance(node, list):
        for value in node:
            yield from _texts(value)


def render_text(words: Translations, names: Namespace, key: str) -> LessonText:
    """Fill in the formulas of the text that the lesson file holds under `key`."""
    with error_location(key):
        if isinstance(words, str):
            return LessonText(_filled(words, names, format_array))
        return LessonText({code: _filled(text, names, format_array) for code, text in words.items()})


def render_formula(formula: str, names: Namespace) -> str:
    """Fill in a formula in the notation of engine/present/formula.py, where vectors stand upright."""

    def write(array: Matrix, decimals: int | None) -> str:
        rows = [
            " & ".join(_format_number(cell, decimals) for cell in np.ravel(row))
            for row in np.atleast_1d(array)
        ]
        return rf"\matrix{{{'; '.join(rows)}}}" if array.ndim else rows[0]

    if _ESCAPED_COMMAND.search(formula):
        raise InputError(Text("Put the formula in single quotes. Double quotes swallow its backslashes."))
    parse(filled := _filled(formula, names, write))
    return filled


def _filled(text: str, names: Namespace, write: Callable[[Matrix, int | None], str]) -> str:
    def fill(slot: re.Match[str]) -> str:
        array = as_array(names.value(slot[1]))
        if array.size > MOST_WRITTEN:
            raise InputError(Text("Text can show {n} numbers of a value at most.", n=MOST_WRITTEN))
        return write(array, int(slot[2]) if slot[2] else None)

    return _SLOT.sub(fill, text)


def format_array(array: Matrix, decimals: int | None = None) -> str:
    if array.ndim == 2:
        return (
            "[" + "; ".join(" ".join(_format_number(cell, decimals) for cell in row) for row in array) + "]"
        )
    if array.ndim == 1:
        return "(" + ", ".join(_format_number(cell, decimals) for cell in array) + ")"
    return _format_number(float(array), decimals)


def _format_number(value: float, decimals: int | None) -> str:
    if decimals is not None:
        return f"{value:z,.{decimals}f}".replace("-", "−")
    # Rounding removes what is only the error of floats, such as 1e-17 for 0.
    return number(round(float(value), 12), 5)
