"""Reading a typed answer, judging it, and guessing at the slip behind a wrong one."""

import re
from collections.abc import Iterator
from math import floor, log10

import numpy as np

from engine.core.arrays import Matrix
from engine.core.notices import InputError
from engine.core.text import Plural, Text
from engine.teach.matrices.expressions import evaluate_number

NOT_YET = Text("Not yet.")
# Korean and Japanese keyboards can type these in place of the ASCII signs.
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
# A comma with no space after it is a decimal mark, or parts thousands.
_SEPARATOR = re.compile(r",\s+|;\s*")


def entries_of(text: str) -> list[str]:
    """Split a whole vector such as (1, −2), written as the lessons write one."""
    text = text.translate(_FULL_WIDTH).strip()
    return _SEPARATOR.split(text[1:-1] if text[:1] + text[-1:] in ("()", "[]") else text)


def read_number(text: str, percent: bool = False) -> float:
    """Read 0.25, 1/4, 25%, 0,25 or sqrt(2). With `percent`, 25 and 25% are the same."""
    text = text.translate(_FULL_WIDTH).strip()
    if not text:
        raise InputError(Text("Type a number in every box."))
    if _SEPARATOR.search(text):
        raise InputError(Text("Type one number in each box."))
    if text.endswith("%"):
        return read_number(text.rstrip("%")) / (1 if percent else 100)
    if re.fullmatch(r"[-+−]?[1-9][0-9]{0,2},[0-9]{3}", text):
        raise InputError(
            Text(
                "“{text}” could be {whole} or {decimal}. Type one of those.",
                text=text,
                whole=text.replace(",", ""),
                decimal=text.replace(",", "."),
            )
        )
    thousands = re.fullmatch(r"[-+−]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?", text)
    return evaluate_number(text.replace(",", "" if thousands else "."))


def usual_tolerance(expected: Matrix) -> float:
    """A hundredth, or less where that would let through anything small."""
    largest = float(np.abs(expected).max())
    return 0.01 if largest >= 0.1 or largest < 1e-10 else 10.0 ** (floor(log10(largest)) - 1)


def agrees(given: Matrix, expected: Matrix, tolerance: float, accept: str = "exact") -> bool:
    """A sign or a multiple is free for each column of a matrix, as it is for eigenvectors."""
    if accept == "any-order":
        given, expected = np.sort(given, axis=None), np.sort(expected, axis=None)
    given, expected = (array.reshape(len(array) if array.ndim else 1, -1) for array in (given, expected))
    if accept == "multiple":
        if not (given.any(axis=0) & expected.any(axis=0)).all():
            return False
        given, expected = (array / np.linalg.norm(array, axis=0) for array in (given, expected))
    misses = np.abs(given - expected).max(axis=0)
    if accept in ("sign", "multiple"):
        misses = np.minimum(misses, np.abs(given + expected).max(axis=0))
    return bool((misses <= tolerance * (1 + 1e-9) + 1e-12 * np.abs(expected).max()).all())


def _slips(given: Matrix, expected: Matrix, percent: bool) -> Iterator[tuple[Matrix, Text]]:
    """Yield what the answer would have been without each common slip."""
    if given.ndim == 2 and given.shape == given.T.shape:
        yield given.T, Text("Rows and columns are swapped: this is the transpose of the answer.")
    yield -given, Text("The size is right, but the sign is not.")
    if given.ndim == 1:
        yield given[::-1], Text("These are the right numbers in the wrong order.")
    if given.ndim:
        yield np.copysign(given, expected), Text("The sizes are right. Look at the sign of each entry.")
        return
    if percent:
        yield 100 * given, Text("That is the share as a fraction. Give it as a percentage.")
    else:
        yield given / 100, Text("That looks like a percentage. Give it as a fraction, or add the % sign.")
    yield np.sqrt(np.abs(given)), Text("That is the square of the answer. Is a square root missing?")
    yield given**2, Text("That is the square root of the answer.")
    if given:
        yield 1 / given, Text("That is one over the answer. Is a division upside down?")


def likely_slip(given: Matrix, expected: Matrix, tolerance: float, accept: str, percent: bool) -> Text | None:
    if accept == "multiple" and not given.any():
        return Text("The zero vector has no direction, so it does not count.")
    for mended, hint in _slips(given, expected, percent):
        if agrees(np.asarray(mended), expected, tolerance, accept):
            return hint
    if not np.allclose(expected, expected.round()) and agrees(given, expected, 5 * tolerance, accept):
        return Text("Close. Keep more digits on the way.")
    if given.ndim == 1 and agrees(given, expected, 0.005, "multiple"):
        return Text("The direction is right, but the length is not.")
    return None


def wrong_entries(given: Matrix, expected: Matrix, tolerance: float, accept: str) -> Text:
    wrong = np.argwhere(np.abs(given - expected) > tolerance) + 1
    if accept != "exact" or len(wrong) in (0, given.size):
        return NOT_YET
    if len(wrong) > 1:
        return Plural("{n} entry is right.", "{n} entries are right.", given.size - len(wrong))
    if given.ndim == 1:
        return Text("Only entry {n} is wrong.", n=wrong[0, 0])
    return Text("Only row {row}, column {column} is wrong.", row=wrong[0, 0], column=wrong[0, 1])
