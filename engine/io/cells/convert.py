"""Reading cells that the parser left as text: as numbers however they are spelled, or as categories."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from engine.core.arrays import Indices, Mask, Vector
from engine.core.table import Levels, end_to_end
from engine.io.cells import is_missing, to_number, undecorated, unguarded
from engine.io.cells.censored import is_censored
from engine.io.cells.dates import level_order
from engine.io.cells.decimals import mark_of

# A column of numbers may have this share of words and typos among them; any more makes it text.
STRAY_SHARE = 0.2
# More categories than this are labels, and are not worth sorting.
SORTED_LEVELS = 2000
_SHAPE = bytes.maketrans(b"23456789", b"11111111")
_INNER_ZERO = re.compile(r"(?<=[0-9.,])0")
_NOT_DIGITS = bytes(code for code in range(1, 256) if code not in b"0123456789")
_EXPONENT = re.compile(r"[0-9.][eED][-+−]?[0-9]|[０-９]")
# A float holds every whole number of so many digits.
_EXACT_DIGITS = 15
# Fewer cells are quicker to read one by one.
_FEW_CELLS = 50

# One column of a piece: numbers if all could be read as such, and otherwise objects.
Cells = NDArray[Any]


@dataclass
class NonNumbers:
    """The cells of numeric columns that the parser did not take for numbers."""

    # How missing cells were spelled.
    missing: set[str] = field(default_factory=set)
    # By column, what was not understood.
    strays: dict[int, Counter[str]] = field(default_factory=dict)
    stray_rows: dict[int, list[Indices]] = field(default_factory=dict)
    # By column, one number of each form, such as $1,234.50, and how many have that form.
    spelled: dict[int, Counter[str]] = field(default_factory=dict)

    def add(self, other: "NonNumbers", first_row: int = 0) -> None:
        self.missing |= other.missing
        for position, numbers in other.spelled.items():
            self.spelled.setdefault(position, Counter()).update(numbers)
        for position, words in other.strays.items():
            self.strays.setdefault(position, Counter()).update(words)
            moved = [rows + first_row for rows in other.stray_rows[position]]
            self.stray_rows.setdefault(position, []).extend(moved)


def mostly_numbers(numbers: int, words: int) -> bool:
    return numbers > 0 and (words <= STRAY_SHARE * (numbers + words) or (words == 1 and numbers >= 2))


def as_numbers(cells: Cells, position: int, marks: str, codes: Collection[str]) -> tuple[Vector, NonNumbers]:
    """Read a column of text as numbers. `marks` are decimal in the cells that read either way."""
    present = np.flatnonzero(pd.notna(cells))
    texts = cells[present]
    read, examples = spelled_numbers(texts, marks)
    words = NonNumbers(spelled={position: examples})
    unread = [text.strip() for text in texts[np.isnan(read)]]
    for text, count in Counter(unread).items():
        if is_missing(text):
            words.missing.add(text)
        elif text not in codes and not is_censored(text):
            words.strays.setdefault(position, Counter())[text] = count
    if strays := words.strays.get(position):
        words.stray_rows[position] = [present[np.isnan(read)][[text in strays for text in unread]]]
    values = np.full(len(cells), np.nan)
    values[present] = read
    return values, words


def spelled_numbers(texts: Cells, marks: str) -> tuple[Vector, Counter[str]]:
    """Do what to_number does to each cell, with NaN for None, but once for all the cells of one shape.

    "$1,234.50" and "$9,876.50" share the shape "$1,111.10", which says that its digits are hundredths.
    Also return one number of each shape, with how many have that shape.
    """
    if len(texts) < _FEW_CELLS:
        values: Vector = np.array([to_number(text, mark_of(text, marks)) for text in texts], float)
        return values, Counter(texts[~np.isnan(values)].tolist())
    text = "\0".join(texts).encode()
    shape_of, shapes = pd.factorize(np.array(text.translate(_SHAPE).decode().split("\0"), object))
    divisors = np.array([_divisor(shape, mark_of(shape, marks)) for shape in shapes])[shape_of]
    digits = np.fromstring(b"0" + text.translate(None, _NOT_DIGITS).replace(b"\0", b" 0"), sep=" ")
    with np.errstate(divide="ignore", invalid="ignore"):
        values = digits / divisors
    odd = np.flatnonzero(divisors == 0)
    values[odd] = np.array([to_number(text, mark_of(text, marks)) for text in texts[odd]], float)
    form_of = pd.factorize(np.array([_INNER_ZERO.sub("1", shape) for shape in shapes], object))[0][shape_of]
    sizes = np.bincount(form_of)
    rows = np.empty(len(sizes), int)
    rows[form_of] = np.arange(len(form_of))
    examples = zip(texts[rows].tolist(), sizes.tolist(), np.isnan(values[rows]).tolist(), strict=True)
    return values, Counter({text: size for text, size, is_word in examples if not is_word})


def _divisor(shape: str, mark: str) -> float:
    """Return the signed power of ten that turns a shape's digits into its value: NaN if it has no value,
    and 0 if its cells have to be read one by one."""
    value = to_number(shape, mark)
    if value is None:
        return math.nan
    digits = "".join(filter(str.isdigit, shape))
    if _EXPONENT.search(shape) or undecorated(shape) != shape or not 0 < len(digits) <= _EXACT_DIGITS:
        return 0
    return math.copysign(10.0 ** round(math.log10(int(digits) / abs(value))), value) if value else 1


def factorised(cells: Cells) -> Levels:
    """Return a piece of a text column, without padding. A name may still be blank, or come twice."""
    first = cells[:SORTED_LEVELS].tolist()
    if len(set(first)) == len(first) and pd.notna(cells).all():
        # Labels that all differ would only be hashed twice.
        codes, distinct = np.arange(len(cells)), cells
    else:
        codes, distinct = pd.factorize(cells)
    names = list(map(str.strip, distinct.tolist()))
    if any(name.startswith(("'", '="')) for name in names):
        names = list(map(unguarded, names))
    if not all(map(str.isascii, names)):
        # macOS stores an accent as a character of its own.
        names = [unicodedata.normalize("NFC", name) for name in names]
    return Levels(codes.astype(np.int32), names)


def joined(parts: Sequence[Levels]) -> Levels:
    """Join the pieces of a text column into one, with blank cells missing."""
    whole = end_to_end(parts)
    return relabelled(whole, list(whole.names))


def relabelled(levels: Levels, names: list[str]) -> Levels:
    """Give each level a new name: equal names merge, and a blank one means missing."""
    # A set is much quicker than pandas at seeing that long labels all differ, and a string keeps its hash.
    if len(names) > SORTED_LEVELS and len({"", *names}) > len(names):
        return Levels(levels.codes.astype(np.int32, copy=False), names)
    recode, distinct = pd.factorize(np.array(["", *names], object))
    kept, recode = distinct[1:].tolist(), np.append(recode[1:] - 1, -1)
    if len(kept) <= SORTED_LEVELS:
        order = level_order(kept)
        kept, recode = [kept[code] for code in order], np.append(np.argsort(order), -1)[recode]
    return Levels(recode.astype(np.int32)[levels.codes], kept)


def blank_cells(cells: Cells) -> Mask:
    return np.asarray(cells != cells if cells.dtype.kind in "fiub" else (cells == "") | (cells != cells))
