"""Groups that are written in more than one way, such as "Süd" and "süd"."""

import re
from collections import defaultdict
from dataclasses import replace

from engine.core.notices import Notice, Remedy
from engine.core.table import Levels, TextColumn
from engine.core.text import Plural, Text, listing
from engine.io.roles import CATEGORIES, MOST_GROUPS, guess_text_role, names_an_identifier
from engine.io.text.convert import relabelled

# In AA, Aa and aa the case is the meaning, and so it is in 1 mM and 1 MM.
_CASE_MATTERS = re.compile(r"(?:([a-z])[/|]?\1 ?)+|[\d.]+ ?m[a-z]{1,2}")


def with_one_spelling(columns: list[TextColumn]) -> tuple[list[TextColumn], list[Notice]]:
    """Give each group its commonest spelling, where the others differ only in letter case or spacing."""
    merged, changes, changed = [], dict[str, None](), []
    for column in columns:
        names = column.levels.names
        if len(names) <= 2 * MOST_GROUPS and (usual := _usual_spellings(column.levels)):
            tidy = replace(column, levels=relabelled(column.levels, [usual.get(n, n) for n in names]))
            # Names that are nearly all different tell rows apart, if only by their case.
            is_group = guess_text_role(tidy) is CATEGORIES or guess_text_role(column) is CATEGORIES
            if is_group and not names_an_identifier(column.name):
                changes |= dict.fromkeys(f"“{rare}” → “{common}”" for rare, common in usual.items())
                changed.append(column := tidy)
        merged.append(column)
    if not changed:
        return merged, []
    what = Plural("{n:,} spelling of a group is merged", "{n:,} spellings of groups are merged", len(changes))
    why = Text(
        "only letter case or spacing differs in {names} ({changes}).",
        names=listing([column.name for column in changed], 3),
        changes=listing(list(changes), 3),
    )
    apart = Remedy(Text("Keep them apart"), reading={"keep_spellings": True})
    return merged, [Notice(what, why, apart, about=tuple((column.id, None) for column in changed))]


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
