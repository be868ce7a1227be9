"""A lesson's text: its language, the values that stand in it, and its emphasis."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache

import numpy as np

from engine.core.arrays import Matrix
from engine.core.notices import InputError
from engine.core.text import CATALOGUES, Text, as_labelled, language, number, shorten
from engine.present.formula import parse
from engine.teach.lessons.format import Words
from engine.teach.lessons.formulas import Value, numbers

MOST_WRITTEN = 36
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
_SWALLOWED = re.compile(r"[\f\x08]|\text|\newline")


def chosen(words: Words) -> str:
    """Return the text in the user's language, or else in the one that it has."""
    if isinstance(words, str):
        return words
    return next((text for code, text in words.items() if code == language()), next(iter(words.values())))


def _quoting(words: Words) -> str:
    return _LABEL.sub(lambda found: f"**{as_labelled(found[1])}**", chosen(words))


@dataclass(frozen=True)
class Phrase:
    """Words whose values have been filled in."""

    words: Words

    def __str__(self) -> str:
        return " ".join(_STRONG.sub(r"\1", _quoting(self.words)).split())

    @property
    def markup(self) -> str:
        """Bold type and paragraphs are all that a lesson can ask for; the rest is text."""
        paragraphs = (" ".join(part.split()) for part in re.split(r"\n\s*\n", _quoting(self.words).strip()))
        markup = "<br><br>".join(_STRONG.sub(_BOLD, html.escape(part)) for part in paragraphs)
        return _POINT.sub(lambda found: found[0].replace(" ", "&nbsp;"), markup)


@cache
def _interface_texts() -> frozenset[str]:
    """A catalogue lists them all. Those that take more than a line are no labels."""
    catalogue = (CATALOGUES / "ko" / "LC_MESSAGES" / "eigenlab.po").read_text("utf-8")
    return frozenset(re.findall(r'^msgid "(.+)"$', catalogue, re.MULTILINE))


def _check_labels(text: str) -> None:
    for name in _LABEL.findall(text):
        if name in _interface_texts():
            continue
        for near in get_close_matches(name, _interface_texts(), 1):
            raise InputError(
                Text("No control is called “{name}”. Did you mean “{near}”?", name=shorten(name), near=near)
            )
        raise InputError(Text("No control is called “{name}”.", name=shorten(name)))


def phrase(words: Words, value_of: Callable[[str], Value]) -> Phrase:
    def filled(text: str) -> str:
        _check_labels(text := _filled(text, value_of, written))
        return text

    return Phrase(
        filled(words) if isinstance(words, str) else {code: filled(text) for code, text in words.items()}
    )


def filled_formula(formula: str, value_of: Callable[[str], Value]) -> str:
    """Fill in a formula in the notation of engine/present/formula.py, where vectors stand upright."""

    def write(array: Matrix, decimals: int | None) -> str:
        rows = [" & ".join(_figure(cell, decimals) for cell in np.ravel(row)) for row in np.atleast_1d(array)]
        return rf"\matrix{{{'; '.join(rows)}}}" if array.ndim else rows[0]

    if _SWALLOWED.search(formula):
        raise InputError(Text("Put the formula in single quotes. Double quotes swallow its backslashes."))
    parse(filled := _filled(formula, value_of, write))
    return filled


def _filled(text: str, value_of: Callable[[str], Value], write: Callable[[Matrix, int | None], str]) -> str:
    def fill(slot: re.Match[str]) -> str:
        array = numbers(value_of(slot[1]))
        if array.size > MOST_WRITTEN:
            raise InputError(Text("Text can show {n} numbers of a value at most.", n=MOST_WRITTEN))
        return write(array, int(slot[2]) if slot[2] else None)

    return _SLOT.sub(fill, text)


def written(array: Matrix, decimals: int | None = None) -> str:
    if array.ndim == 2:
        return "[" + "; ".join(" ".join(_figure(cell, decimals) for cell in row) for row in array) + "]"
    if array.ndim == 1:
        return "(" + ", ".join(_figure(cell, decimals) for cell in array) + ")"
    return _figure(float(array), decimals)


def _figure(value: float, decimals: int | None) -> str:
    if decimals is not None:
        return f"{value:z,.{decimals}f}".replace("-", "−")
    # Rounding removes what is only the error of floats, such as 1e-17 for 0.
    return number(round(float(value), 12), 5)
