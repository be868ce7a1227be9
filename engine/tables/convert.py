"""Reading cells that pandas left as text: as numbers however they are spelled, or as categories."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from engine.arrays import Vector
from engine.tables.cells import decimal_mark, decimal_votes, is_missing, to_number
from engine.tables.table import Levels, natural_key

# A column of numbers may have this share of words and typos among them; any more makes it text.
STRAY_SHARE = 0.2
SORTED_LEVELS = 2000


@dataclass
class Words:
    """What stood among numbers: how missing cells were spelled, and by column, what was not understood."""

    missing: set[str] = field(default_factory=set)
    strays: dict[int, Counter[str]] = field(default_factory=dict)

    def add(self, other: "Words") -> None:
        self.missing |= other.missing
        for position, words in other.strays.items():
            self.strays.setdefault(position, Counter()).update(words)


def mostly_numbers(numbers: int, words: int) -> bool:
    return numbers > 0 and (words <= STRAY_SHARE * (numbers + words) or (words == 1 and numbers >= 3))


def as_numbers(
    cells: Levels, decimal: str, fixed: bool, codes: Collection[str]
) -> tuple[Vector, set[str], Counter[str]]:
    """Return the values, the spellings of "missing" and the strays. Unless `fixed`, cells choose the mark."""
    texts = [text.strip() for text in cells.names]
    if not fixed:
        decimal = decimal_mark(decimal_votes(texts[:500])) or decimal
    values = np.array([*(None if text in codes else to_number(text, decimal) for text in texts), None], float)
    counts = np.bincount(cells.codes + 1, minlength=len(texts) + 1)[1:]
    missing, strays = set(), Counter[str]()
    for code in np.flatnonzero(np.isnan(values[:-1])):
        if is_missing(texts[code]) or texts[code] in codes:
            missing.add(texts[code])
        else:
            strays[texts[code]] += int(counts[code])
    return values[cells.codes], missing, strays


def factorised(cells: np.ndarray) -> Levels:
    codes, distinct = pd.factorize(cells)
    return Levels(codes.astype(np.int32), distinct.tolist())


def joined(parts: Sequence[Levels]) -> Levels:
    """Join the pieces of a text column into one, without padding, with blank cells missing."""
    starts = np.cumsum([0, *(len(part.names) for part in parts)]).tolist()
    codes = [
        np.where(part.codes < 0, -1, part.codes + start) for part, start in zip(parts, starts, strict=False)
    ]
    names = [name.strip() for part in parts for name in part.names]
    return relabelled(Levels(np.concatenate(codes), names), names)


def relabelled(levels: Levels, names: list[str]) -> Levels:
    """Give each level a new name: equal names merge, and a blank one means missing."""
    recode, distinct = pd.factorize(np.array(["", *names], object))
    kept, recode = distinct[1:].tolist(), np.append(recode[1:] - 1, -1)
    if len(kept) <= SORTED_LEVELS:
        order = sorted(range(len(kept)), key=lambda code: natural_key(kept[code]))
        kept, recode = [kept[code] for code in order], np.append(np.argsort(order), -1)[recode]
    return Levels(recode.astype(np.int32)[levels.codes], kept)
