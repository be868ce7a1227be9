"""Reading a table whose samples are in columns: which columns those are, and what is known about each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from itertools import zip_longest

import numpy as np
import pandas as pd

from engine.core.notices import InputError, Notice, Remedy, Suggestion
from engine.core.progress import Progress
from engine.core.recipe import Role
from engine.core.reshaping import with_column, with_notices, with_replaced
from engine.core.table import MEASUREMENT, Table, TextColumn, unique_names
from engine.core.text import Plural, Text, listing, shorten
from engine.io.cells import is_missing, to_number
from engine.io.cells.units import unit_of
from engine.io.decisions.orientation import AGREEMENT, DESCRIPTOR, NUMBERED_SHARE, names_variables
from engine.io.layout.detection import find_layout
from engine.io.limits import check_memory, check_width
from engine.io.options import NO_HEADER, ReadOptions
from engine.io.programs import places_of, recognised, sample_block
from engine.io.roles import ANNOTATION, describes_samples
from engine.io.sample_names import replicate_groups
from engine.io.source import Layout, RowSource

# What a cell costs as a Python object.
_BYTES_PER_CELL = 80
# Not translated, so that a command that names these columns works in every language.
SAMPLE, SAMPLE_GROUP = "sample", "sample group"
# A column whose values are this many times larger or smaller than the samples' is not one.
_OTHER_SCALE = 20
_KEYED = re.compile(r"([^:]{1,60}): (.*)")


@dataclass(frozen=True)
class Transposed:
    """A source with its samples as rows, and what remains to be said of the table that it gives."""

    source: RowSource
    layout: Layout
    notices: list[Notice]
    # What the file calls the first column, where it has been given another name.
    corner: str | None
    # The ids of the columns that were lines above the data, and of those that were rows flagged +.
    annotations: range
    flagged: list[int]


def transposed(source: RowSource, layout: Layout, options: ReadOptions, progress: Progress) -> Transposed:
    """`options` has the guesses about the file filled in. Annotation rows become columns."""
    check_width(int(layout.likely_rows))
    check_memory(layout.likely_rows * len(layout.names) * _BYTES_PER_CELL)
    written, first = unique_names(layout.names), layout.first_column
    naming = first if options.names_from is None else _place(options.names_from, written)
    samples = _samples(layout, options, naming)
    above = []
    if layout.header_line != NO_HEADER:
        header = [samples.get(place, name) for place, name in enumerate(layout.names)]
        above = [header, *_annotations(source, layout, options, list(samples))]
    export = recognised(layout.names)
    flags = places_of(export.flags, layout.names) if export else []
    # The first column becomes the header. Only other names and flags need a second pass over the rows.
    rows = _cells(source, layout, above, [naming, first, *flags]) if flags or naming != first else []
    skipped = sorted(set(range(len(written))) - {first, *samples})
    source, notices = source.transposed(layout, above, skipped, progress)
    notices += _skipped_notices(layout, written, {first, naming, *samples})

    has_names = options.names_from is not None or names_variables(layout.names[first]) or export is not None
    header_line = NO_HEADER if first in samples else 1 if has_names else None
    turned = find_layout(source, replace(options, header_line=header_line, transpose=False))
    # Their remedies speak of the transposed rows, not of the file.
    turned = replace(turned, notices=[replace(notice, remedy=None) for notice in turned.notices])
    if naming != first:
        # Not every gene has a symbol.
        names = [spare if is_missing(name) and first not in samples else name for name, spare, *_ in rows]
        turned = replace(turned, names=names)
    corner = None
    if above and any(turned.names) and _misnames_samples(turned.names):
        corner, turned = turned.names[0], replace(turned, names=[SAMPLE, *turned.names[1:]])
    flagged = [key for key, row in enumerate(rows, 1) if "+" in row[2:]]
    return Transposed(source, turned, notices, corner, range(2, len(above) + 1), flagged)


def _cells(source: RowSource, layout: Layout, above: list[list[str]], places: list[int]) -> list[list[str]]:
    """Return the text at some places, in each of the rows that transposing makes a column of."""
    data = (row for piece in source.pieces(layout) for row in piece.rows() if row.filled)
    return [[row[p] for p in places] for row in above] + [[row.cell(p) for p in places] for row in data]


def with_sample_details(table: Table, turned: Transposed) -> Table:
    """Keep annotations out of the fit, add the groups in the samples' names, and ask about flagged rows."""
    numeric = [c for c in table.columns[: turned.annotations.stop] if c.guess is MEASUREMENT]
    table = with_replaced(
        table, [replace(c, guess=ANNOTATION) for c in numeric if c.id in turned.annotations]
    )
    if isinstance(first := table.columns[0], TextColumn) and (
        groups := replicate_groups(first.texts(slice(None)))
    ):
        table = with_column(table, SAMPLE_GROUP, groups)
    flagged = [c for key in turned.flagged if (c := table.by_id.get(key)) and c.guess is MEASUREMENT]
    if not flagged:
        return table
    question = Plural(
        "Leave {n:,} flagged variable out of the fit?",
        "Leave {n:,} flagged variables out of the fit?",
        len(flagged),
    )
    why = Text(
        "The file marks contaminants, reverse hits and doubtful identifications with + ({names}).",
        names=listing([column.name for column in flagged], 3),
    )
    remedy = Remedy(Text("Leave them out"), roles={column.id: Role.SUPPLEMENTARY for column in flagged})
    return with_notices(table, Suggestion(question, why, remedy, id="columns"))


def _samples(layout: Layout, options: ReadOptions, naming: int) -> dict[int, str]:
    """Return the name of the sample at each place."""
    names, block = layout.names, sample_block(layout.names)
    places = [place for place in range(layout.first_column + 1, len(names)) if place != naming]
    chosen = None
    try:
        chosen = sorted(
            {p for entry in options.samples for p in _places(entry, unique_names(names))} - {naming}
        )
    except InputError:
        if not options.other_samples:
            raise
    if not chosen and not options.keep_footer:
        chosen = _likely_samples(layout, [place for place in places if place in block or not block])
    return {place: block.get(place, names[place]) for place in chosen or places}


def _likely_samples(layout: Layout, places: list[int]) -> list[int]:
    """Drop the columns that describe the variables, judging by their names and first cells."""
    cells = dict(enumerate(zip_longest(*layout.sample, fillvalue="")))
    # Among states, ID, RI and SD are samples too.
    are_initials = len(places) > 10 and all(len(layout.names[place]) == 2 for place in places[2:-2])

    def describes(name: str, own: Sequence[str]) -> bool:
        is_named_so = DESCRIPTOR.fullmatch(name) and not (are_initials and len(name) == 2)
        return bool(is_named_so) or _are_words(own) or not (name or any(own))

    places = [place for place in places if not describes(layout.names[place], cells.get(place, ()))]
    numbered = [place for place in places if any(map(str.isdigit, layout.names[place]))]
    if len(numbered) < max(3, NUMBERED_SHARE * len(places)) or len(numbered) == len(places):
        return places

    # A plain word at either end of numbered samples may be a blank or a control, so its values decide.
    def values(place: int) -> "pd.Series[float]":
        return pd.Series([to_number(cell, layout.decimal.mark) for cell in cells.get(place, ())], dtype=float)

    block = pd.concat([values(place) for place in numbered[:: len(numbered) // 20 + 1]], axis=1)
    profile, size = block.mean(axis=1).rank(), block.abs().mean().median()
    with np.errstate(all="ignore"):
        do_agree = block.rank().corrwith(profile).median() > AGREEMENT

        def is_unlike(own: "pd.Series[float]") -> bool:
            if not size / _OTHER_SCALE <= own.abs().mean() <= size * _OTHER_SCALE:
                return True
            return bool(do_agree and own.count() > 2 and not own.rank().corr(profile) > AGREEMENT / 2)

        return [p for p in places if numbered[0] <= p <= numbered[-1] or not is_unlike(values(p))]


def _are_words(cells: Sequence[str]) -> bool:
    if any(to_number(cell) is not None or unit_of(cell) or cell.startswith("<") for cell in cells):
        return False
    return 2 * sum(map(is_missing, cells)) < len(cells)


def _places(entry: str, names: list[str]) -> Sequence[int]:
    """Read one column, a range FIRST:LAST that may be open at its end, or a name with * for any text."""
    if entry not in names and "*" in entry:
        pattern = entry.replace("[", "[[]")
        return [p for p, name in enumerate(names) if fnmatchcase(name, pattern)] or [_place(entry, names)]
    if entry not in names and ":" in entry:
        first, _, last = entry.partition(":")
        start, end = sorted([_place(first, names), _place(last, names) if last else len(names) - 1])
        return range(start, end + 1)
    return [_place(entry, names)]


def _place(entry: str, names: list[str]) -> int:
    if entry in names:
        return names.index(entry)
    if entry.isdecimal() and 1 <= int(entry) <= len(names):
        return int(entry) - 1
    raise InputError(Text("The file has no column “{name}”.", name=shorten(entry)))


def _skipped_notices(layout: Layout, written: list[str], used: set[int]) -> list[Notice]:
    skipped = [written[place] for place, name in enumerate(layout.names) if name and place not in used]
    if not skipped:
        return []
    what = Plural("{n:,} column is not a sample", "{n:,} columns are not samples", len(skipped))
    why = Text("only the samples are transposed, so {names} stayed out.", names=listing(skipped, 3))
    return [Notice(what, why, Remedy(Text("Choose the samples…"), reading={"transpose": True}, asks=True))]


def _annotations(
    source: RowSource, layout: Layout, options: ReadOptions, samples: list[int]
) -> list[list[str]]:
    """Return the lines around the header that say something about each sample, with their labels."""
    width, first, rows = len(layout.names), layout.first_column, list[list[str]]()
    # GEO writes "tissue: liver", and not always on the same line for every sample.
    by_key: dict[str, list[str]] = {}
    earlier = [
        record.cells
        for record in source.head(options).records
        if record.end < layout.header_line and record.cells not in layout.annotations
    ]
    for line, is_near in [(line, False) for line in earlier] + [(line, True) for line in layout.annotations]:
        row = [cell.strip() for cell in line[:width]] + [""] * (width - len(line))
        cells = {place: row[place] for place in samples if row[place]}
        keyed = {place: match for place, cell in cells.items() if (match := _KEYED.fullmatch(cell))}
        if keyed and len(keyed) == len(cells) and row[0].startswith("!Sample_char"):
            for place, match in keyed.items():
                own = by_key.setdefault(match[1], [""] * width)
                own[first], own[place] = match[1], match[2]
        elif is_near or (2 * len(cells) > len(samples) and _is_informative(cells, layout.names)):
            label = row[first] or next(filter(None, reversed(row[: min(samples, default=0)])), "")
            row[first] = label.removeprefix("!Sample_")
            rows.append(row)
    return rows + [row for row in by_key.values() if len({row[place] for place in samples}) > 1]


def _is_informative(cells: dict[int, str], header: list[str]) -> bool:
    """A constant says nothing, and neither does a web address or a copy of the header."""
    return len(set(cells.values())) > 1 and not all(
        "://" in cell or cell == header[p] for p, cell in cells.items()
    )


def _misnames_samples(names: list[str]) -> bool:
    """Tell whether the corner of a transposed table spoke of what are now its columns, as "gene" does."""
    is_taken = any(name.casefold() == SAMPLE for name in names)
    return not is_taken and (names_variables(names[0]) or not describes_samples(names[0]))
