"""SPSS and Stata files, through pyreadstat, with their value labels and declared missing values."""

import datetime
import re
from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from engine.core.arrays import Mask
from engine.core.notices import Notice
from engine.core.text import Plural, Text, listing
from engine.io.cells import to_number
from engine.io.cells.convert import Cells
from engine.io.limits import check_memory
from engine.io.options import ReadOptions
from engine.io.source import Format, RawFile, RowSource, damaged
from engine.io.text.pieces import wrong_encoding
from engine.io.typed import TypedSource, text_of

ValueLabels = Mapping[Any, str]
# Before release 13, a Stata file starts with its version, its byte order and a 1.
_SPSS, _STATA = re.compile(rb"\$FL[23]@"), re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01")
# pyreadstat makes a Python object of each cell.
_BYTES_PER_CELL = 56
# Categories have a label for nearly every value that occurs; a scale often for its ends alone.
_LABELLED_SHARE = 0.75
# A rating runs from 0 to 10 at most, and so many items with the same answers make a questionnaire.
_MOST_POINTS, _FEWEST_ITEMS = 11, 3
_DEGREE = re.compile(
    r"\b(?:very|strongly|somewhat|slightly|extremely|not at all|rarely|sometimes|neither|neutral|excellent)\b"
    r"|매우|전혀|약간|보통",
    re.IGNORECASE,
)


def _open(program: str, raw: RawFile, options: ReadOptions) -> RowSource:
    import pyreadstat

    # SPSS's missing values are read, to be counted. Stata's (.a to .z) are no numbers, and come as None.
    reader: Any = (
        partial(pyreadstat.read_sav, user_missing=True) if program == "SPSS" else pyreadstat.read_dta
    )
    try:
        with raw.open() as stream:
            read = partial(reader, stream, output_format="dict", encoding=options.encoding)
            _, meta = read(metadataonly=True)
            check_memory((meta.number_rows or 0) * meta.number_columns * _BYTES_PER_CELL)
            stream.seek(0)
            data, meta = read()
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        if isinstance(error, UnicodeError) or "encoding" in str(error):
            raise wrong_encoding(options.encoding or "UTF-8") from None
        raise damaged(program) from None
    columns = {name: _cells(data.pop(name)) for name in list(data)}
    notices = _blank_declared(columns, meta.missing_ranges)
    labels = {
        name: {code: label for code, label in found.items() if not _are_within(np.array([code]), ranges)}
        for name, found in meta.variable_value_labels.items()
        for ranges in [meta.missing_ranges.get(name, [])]
    }
    labels = {name: found for name, found in labels.items() if _are_labelled(columns[name], found)}
    scales = _scales(labels, meta.variable_measure)
    for name in labels.keys() - set(scales):
        codes, values = pd.factorize(columns[name])
        columns[name] = np.array([*(labels[name].get(v) or text_of(v) for v in values), ""], object)[codes]
    if scales:
        why = Text("the labels of {names} are points on a scale.", names=listing(scales))
        notices.append(Notice(Text("Labelled scales are read as their numbers"), why, routine=True))
    return TypedSource(
        list(columns.values()), list(columns), encoding=options.encoding, notices=tuple(notices)
    )


SPSS = Format((".sav", ".zsav"), partial(_open, "SPSS"), lambda start: bool(_SPSS.match(start)))
STATA = Format((".dta",), partial(_open, "Stata"), lambda start: bool(_STATA.match(start)))


def _cells(values: list[object]) -> Cells:
    first = next((value for value in values if value is not None), 0.0)
    if isinstance(first, str | datetime.date | datetime.time):
        return np.array(["" if value is None else value for value in values], object)
    return np.array(values, float)


def _are_within(cells: Cells, ranges: list[Mapping[str, Any]]) -> Mask:
    within = np.zeros(len(cells), bool)
    for span in ranges:
        low, high = span["lo"], span["hi"]
        # Only numbers have ranges.
        within |= (cells >= low) & (cells <= high) if cells.dtype.kind == "f" else cells == low
    return within


def _blank_declared(
    columns: dict[str, Cells], declared: Mapping[str, list[Mapping[str, Any]]]
) -> list[Notice]:
    count, codes, names = 0, dict[str, None](), []
    for name, ranges in declared.items():
        cells = columns[name]
        if (missing := _are_within(cells, ranges)).any():
            count += int(missing.sum())
            codes |= dict.fromkeys(map(text_of, np.unique(cells[missing]).tolist()))
            names.append(name)
            cells[missing] = np.nan if cells.dtype.kind == "f" else ""
    what = Plural("{n:,} cell counts as missing", "{n:,} cells count as missing", count)
    why = Text(
        "the file declares {codes} missing in {names}.", codes=listing(list(codes)), names=listing(names)
    )
    return [Notice(what, why)] if count else []


def _are_labelled(cells: Cells, labels: ValueLabels) -> bool:
    """Tell whether words stand for the values, and not just for a few such as "99 or older"."""
    values = [value for value in pd.unique(cells).tolist() if text_of(value)]
    worded = sum(value in labels and to_number(labels[value]) is None for value in values)
    return worded > 0 and worded >= _LABELLED_SHARE * len(values)


def _scales(labels: Mapping[str, ValueLabels], measures: Mapping[str, str]) -> list[str]:
    """Return the columns whose labels are ordered answers. Stata declares no level of measurement, and
    SPSS's is often its default: "nominal" for any few values, or "scale" for every number."""
    wordings = {name: frozenset(map(str.casefold, found.values())) for name, found in labels.items()}
    items = Counter(wordings.values())
    ordered = {"ordinal", "scale"} if any(measures.get(name) == "nominal" for name in labels) else {"ordinal"}

    def is_scale(name: str, words: frozenset[str]) -> bool:
        if len(words) > 2 and measures.get(name) in ordered:
            return True
        is_graded = len(words) > 2 and any(map(_DEGREE.search, words))
        return len(words) <= _MOST_POINTS and (is_graded or items[words] >= _FEWEST_ITEMS)

    return [name for name, words in wordings.items() if is_scale(name, words)]
