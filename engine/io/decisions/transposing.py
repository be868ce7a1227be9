"""Tables whose samples are in columns: transposing them, and telling when one looks that way."""

import re
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from engine.core.notices import Notice, Remedy, Suggestion
from engine.core.progress import Progress
from engine.core.reshaping import with_notices
from engine.core.table import MEASUREMENT, Column, NumberColumn, Table, TextColumn, unique_names
from engine.core.text import Plural, Text, listing
from engine.io.cells import is_missing, to_number
from engine.io.cells.units import unit_of
from engine.io.columns.parsing import Parsed
from engine.io.layout.detection import reading_as_rows
from engine.io.limits import check_memory, check_width
from engine.io.options import NO_HEADER, ReadOptions
from engine.io.roles import describes_samples
from engine.io.source import Layout, RowSource

# What a cell costs as a Python object.
_BYTES_PER_CELL = 80
# Not translated, so that a command that names the column works in every language.
SAMPLE = "sample"
# A table with fewer rows is taken in at a glance, so a doubt about it is not urgent.
_MANY_VARIABLES = 50
_VARIABLES = re.compile(
    r"(?:gene|probe|probeset|protein|peptide|transcript|metabolite|compound|otu|asv|taxon|feature|variable"
    r"|parameter|analyte|wavelength|wavenumber|m/z|id_ref|#otu|유전자|변수|파장)s?"
    r"(?:[ _.(\[]?(?:id|name|symbol|nm|cm).*)?",
    re.IGNORECASE,
)
_SAMPLE = re.compile(r"(?:sample|subject|patient|specimen|mouse|gsm|srr|시료|샘플)[ _.-]?\d+", re.IGNORECASE)


def transposed(
    source: RowSource, layout: Layout, options: ReadOptions, progress: Progress
) -> tuple[RowSource, list[Notice]]:
    """Return the source with its columns as rows, so that annotation rows become columns."""
    check_width(int(layout.likely_rows))
    check_memory(layout.likely_rows * len(layout.names) * _BYTES_PER_CELL)
    above = [layout.names, *layout.annotations] if layout.header_line != NO_HEADER else []
    described = [] if options.keep_footer else _descriptions(layout)
    source, notices = source.transposed(
        layout, [row[: len(layout.names)] for row in above], described, progress
    )
    if described:
        what = Plural(
            "{n:,} column of descriptions skipped", "{n:,} columns of descriptions skipped", len(described)
        )
        names = listing([unique_names(layout.names)[place] for place in described[:50]], 3)
        why = Text("annotations of the variables are not samples ({names}).", names=names)
        notices.append(Notice(what, why, reading_as_rows(len(described))))
    return source, notices


def _descriptions(layout: Layout) -> list[int]:
    """Return the columns, besides the first, that hold a gene's symbol or length, and no sample."""
    added = ("start", "end", "length") if "chr" in map(str.casefold, layout.names[:12]) else ()
    described = []
    for place, cells in enumerate(zip_longest(*layout.sample, fillvalue="")):
        if 0 < place < len(layout.names) and (layout.names[place].casefold() in added or _are_words(cells)):
            described.append(place)
    return described if 2 * len(described) < len(layout.names) or added else []


def _are_words(cells: Sequence[str]) -> bool:
    if any(to_number(cell) is not None or unit_of(cell) or cell.startswith("<") for cell in cells):
        return False
    return 2 * sum(map(is_missing, cells)) < len(cells)


def misnames_samples(names: list[str]) -> bool:
    """Tell whether the corner of a transposed table spoke of what are now its columns, as "gene" does."""
    is_taken = any(name.casefold() == SAMPLE for name in names)
    return not is_taken and (_VARIABLES.fullmatch(names[0]) is not None or not describes_samples(names[0]))


def with_transposing_notice(table: Table, parsed: Parsed) -> Table:
    layout, length = parsed.layout, len(table)
    why = None if parsed.options.transpose else _sign_of_samples_in_columns(layout, table.columns, length)
    remedy = Remedy(Text("Read the columns as samples"), reading={"transpose": True})
    question = Text("Are the samples in the columns?")
    return with_notices(table, Suggestion(question, why, remedy, id="transpose")) if why else table


def _sign_of_samples_in_columns(layout: Layout, columns: Sequence[Column], length: int) -> Text | None:
    numeric = [column for column in columns[:200] if isinstance(column, NumberColumn)]
    if len(numeric) < 3 or length < 2:
        return None
    first = columns[0]
    if length > len(columns) and _lists_variables(first, length) and _are_on_one_scale(numeric[1:]):
        return Text("there are more rows than columns, and the first column is “{name}”.", name=first.name)
    if sum(_SAMPLE.fullmatch(column.name) is not None for column in numeric) > 0.8 * len(numeric):
        return Text("the columns have names such as “{name}”.", name=numeric[-1].name)
    if not isinstance(first, TextColumn) or len(first.levels.names) < 0.9 * length:
        return None
    for row in layout.annotations:
        if (
            row[0].strip()[:1] not in ("", "#")
            and len(row) > 4
            and 1 < len(set(row[1:])) <= len(row) / 2
            and all(row[1:-1])
        ):
            return Text("the row “{name}” sorts the columns into groups.", name=row[0].strip()[:40])
    for row in layout.sample[:10] if len(numeric) >= 10 else ():
        cells = [row[column.id - 1].strip() for column in numeric if column.id <= len(row)]
        if (
            all(cell[:1].isalpha() and not is_missing(cell) for cell in cells)
            and len(set(cells)) <= len(cells) / 4
        ):
            return Text("the row “{name}” sorts the columns into groups.", name=row[0].strip()[:40])
    # Spectra and series of years are wide too, but their names are numbers that do not start at 1.
    is_series = (to_number(numeric[1].name) or 0) > 2
    if 3 * length <= len(columns) and not is_series and _rows_differ_most(numeric):
        return Text("there are few rows, and they differ far more than the columns do.")
    return None


def _lists_variables(column: Column, length: int) -> bool:
    # "Probe" is also German for a sample, and an array has thousands of probes.
    if column.name.casefold().startswith("probe") and length < 10 * _MANY_VARIABLES:
        return False
    # In a table of foods, protein is an amount.
    is_amount = (
        isinstance(column, NumberColumn) and column.missing == 0 and np.ptp(column.values) < length - 1
    )
    return _VARIABLES.fullmatch(column.name) is not None and not is_amount


def _are_on_one_scale(numeric: list[NumberColumn]) -> bool:
    """Samples of one kind are, but the weight and the solubility of a compound are not."""
    with np.errstate(over="ignore"):
        sizes = [np.nansum(np.abs(column.values[:2000])) for column in numeric if column.guess is MEASUREMENT]
    trim = len(sizes) // 8
    return bool(sizes) and bool(sorted(sizes)[-1 - trim] / 10 <= sorted(sizes)[trim])


def _rows_differ_most(numeric: list[NumberColumn]) -> bool:
    """Variables in different units have different means, which samples of one kind do not."""
    values = np.array([column.values[:100] for column in numeric])
    values = values[:, np.isfinite(values).all(axis=0)]
    with np.errstate(all="ignore"):
        return values.size > 0 and bool(values.mean(axis=0).var() > 2 * values.var(axis=0).mean())
