"""Deciding whether a column that pandas left as text holds numbers, and reading it either way."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from engine.arrays import Vector
from engine.tables.cells import decimal_mark, decimal_votes, is_missing, to_number
from engine.tables.table import Levels, natural_key

# A column of numbers may have this share of words and typos among them; any more makes it text.
STRAY_SHARE = 0.2
SORTED_LEVELS = 2000


@dataclass(frozen=True)
class Numbers:
    values: Vector
    # How its missing cells were spelled, and the words that were not understood.
    missing_words: set[str]
    strays: Counter[str]


def mostly_numbers(numbers: int, words: int) -> bool:
    return numbers > 0 and (words <= STRAY_SHARE * (numbers + words) or (words == 1 and numbers >= 3))


def as_numbers(column: "pd.Series[Any]", decimal: str, fixed: bool, codes: Collection[str]) -> Numbers | None:
    """Return the column as numbers, or None if it is text. Unless `fixed`, its own cells choose the mark."""
    cells = column.to_numpy(object)
    # pandas leaves as floats the stretches of a long column that it could read.
    written = np.fromiter(
        (type(cell) is not float and type(cell) is not int for cell in cells), bool, len(cells)
    )
    values = np.full(len(cells), np.nan)
    values[~written] = cells[~written]
    slots, distinct = pd.factorize(cells[written])
    texts = [str(cell) for cell in distinct]
    if not fixed:
        decimal = decimal_mark(decimal_votes(texts[:500])) or decimal
    counts = np.bincount(slots, minlength=len(texts))
    read = np.array([None if text.strip() in codes else to_number(text, decimal) for text in texts], float)
    missing_words, strays = set(), Counter[str]()
    for slot in np.flatnonzero(np.isnan(read)):
        text = texts[slot].strip()
        if is_missing(text) or text in codes:
            missing_words.add(text)
        else:
            strays[text] += int(counts[slot])
    values[written] = read[slots]
    if strays and not mostly_numbers(int(np.count_nonzero(~np.isnan(values))), strays.total()):
        return None
    return Numbers(values, missing_words, strays)


def as_levels(column: "pd.Series[Any]") -> Levels:
    """Return the column as categories, without padding, with blank cells missing."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, distinct = column.cat.codes.to_numpy(), column.cat.categories.to_numpy()
    else:
        codes, distinct = pd.factorize(column.to_numpy(object))
    cells = distinct.tolist()
    names = [str(cell).strip() for cell in cells]
    if len(names) > SORTED_LEVELS and names == cells and "" not in names:
        return Levels(codes.astype(np.int32), names)
    return relabelled(Levels(codes, names), names)


def relabelled(levels: Levels, names: list[str]) -> Levels:
    """Give each level a new name: equal names merge, and a blank one means missing."""
    distinct = [name for name in dict.fromkeys(names) if name]
    if len(distinct) <= SORTED_LEVELS:
        distinct.sort(key=natural_key)
    code_of = {name: code for code, name in enumerate(distinct)}
    recode = np.array([*(code_of.get(name, -1) for name in names), -1], np.int32)
    return Levels(recode[levels.codes], distinct)
