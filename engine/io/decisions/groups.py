"""Groups that are spelled in several ways, or named only once: above their rows, or in a merged cell."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from engine.core.arrays import Indices
from engine.core.notices import Notice, Remedy
from engine.core.reshaping import with_column, with_notices, with_replaced
from engine.core.table import MEASUREMENT, Levels, Table, TextColumn, without_unused
from engine.core.text import Plural, Text, listing, shorten
from engine.io.cells.convert import relabelled
from engine.io.columns.parsing import Parsed
from engine.io.layout.detection import keeping_text, reading_as_rows
from engine.io.roles import CATEGORIES, MOST_GROUPS, guess_text_role, names_an_identifier

# Not translated, so that a command that names the column works in every language.
SECTION = "section"
# In AA, Aa and aa the case is the meaning, and so it is in 1 mM and 1 MM, H and h, Co and CO.
_CASE_MATTERS = re.compile(r"(?:([a-z])[/|]?\1 ?)+|[\d.]+ ?m[a-z]{1,2}|(?!no)\w\w?\d*")
_REMARKS = re.compile(r"note|comment|remark|event|flag|memo|bemerkung|kommentar|비고|메모", re.IGNORECASE)


def with_sections(table: Table, parsed: Parsed) -> Table:
    """Headings make a group if every row is under one."""
    if not (headings := parsed.headings):
        return table
    names = [text.removesuffix(":") for _, text in headings]
    if headings[0][0] == 0 and len(set(names)) > 1:
        starts = np.array([row for row, _ in headings])
        levels = relabelled(Levels(_blocks(starts, len(table)), names), names)
        table = with_column(table, SECTION, without_unused(levels))
        what = Text("The headings among the rows are the group {name}", name=table.columns[-1].name)
    else:
        what = Plural(
            "{n:,} heading among the rows skipped", "{n:,} headings among the rows skipped", len(names)
        )
    why = Text("a line with only a title is not data ({text}).", text=listing(names, 3))
    return with_notices(table, Notice(what, why, reading_as_rows(len(names))))


def with_merged_cells(table: Table, parsed: Parsed) -> Table:
    """Fill down a first column that names each block of rows once."""
    if parsed.options.keep_spellings:
        return table
    first = table.columns[0]
    if not isinstance(first, TextColumn) or 2 * first.missing < len(table) or len(table.columns) < 3:
        return table
    starts = np.flatnonzero(first.levels.codes >= 0)
    if len(starts) != len(first.levels.names) or len(starts) < 2 or starts[0] or table.columns[1].missing:
        return table
    if np.median(np.diff(starts)) < 2 or len(table) - starts[-1] > 3 * np.diff(starts).max():
        return table
    # Blocks are of one size, or have a column that tells their rows apart. Remarks come at any time.
    sizes = np.diff(starts, append=len(table))
    if _REMARKS.search(first.name) or (np.ptp(sizes) and table.columns[1].guess is MEASUREMENT):
        return table
    levels = Levels(first.levels.codes[starts][_blocks(starts, len(table))], first.levels.names)
    filled = replace(first, levels=levels)
    what = Text("{name} is filled down", name=shorten(first.name))
    why = Text("each name appears only in the first of its rows, as a merged cell does.")
    notice = Notice(what, why, keeping_text(), about=((first.id, None),))
    table = with_replaced(table, [replace(filled, guess=guess_text_role(filled))])
    return with_notices(table, notice)


def _blocks(starts: Indices, length: int) -> Indices:
    """Return the number of the block that each row lies in."""
    return np.searchsorted(starts, np.arange(length), "right") - 1


def with_one_spelling(table: Table, parsed: Parsed) -> Table:
    """Give each group its commonest spelling, where the others differ only in letter case or spacing."""
    changes, changed = dict[str, None](), []
    for column in (column for column in table.columns if isinstance(column, TextColumn)):
        names = column.levels.names
        if len(names) <= 2 * MOST_GROUPS and (usual := _usual_spellings(column.levels)):
            tidy = replace(column, levels=relabelled(column.levels, [usual.get(n, n) for n in names]))
            # Names that are nearly all different tell rows apart, if only by their case.
            is_group = guess_text_role(tidy) is CATEGORIES or guess_text_role(column) is CATEGORIES
            if is_group and not names_an_identifier(column.name):
                changes |= dict.fromkeys(f"“{rare}” → “{common}”" for rare, common in usual.items())
                changed.append(tidy)
    if not changed or parsed.options.keep_spellings:
        return table
    what = Plural("{n:,} spelling of a group is merged", "{n:,} spellings of groups are merged", len(changes))
    why = Text(
        "only letter case or spacing differs in {names} ({changes}).",
        names=listing([column.name for column in changed], 3),
        changes=listing(list(changes), 3),
    )
    apart = Remedy(Text("Keep them apart"), reading={"keep_spellings": True})
    notice = Notice(what, why, apart, about=tuple((column.id, None) for column in changed))
    return with_notices(with_replaced(table, changed), notice)


def _usual_spellings(levels: Levels) -> dict[str, str]:
    alike = defaultdict[str, list[int]](list)
    for code, name in enumerate(levels.names):
        alike[" ".join(name.casefold().split())].append(code)
    rivals = [
        codes for plain, codes in alike.items() if len(codes) > 1 and not _CASE_MATTERS.fullmatch(plain)
    ]
    if not rivals:
        return {}
    counts, names = levels.counts(), levels.names
    ranked = [sorted(codes, key=lambda code: (-counts[code], names[code])) for codes in rivals]
    return {names[code]: names[first] for first, *others in ranked for code in others}
