"""The choices that decide how a file is read."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from engine.core.text import Text

SPACES = " "
SEPARATORS = {
    "\t": Text("tab"),
    ";": Text("semicolon"),
    ",": Text("comma"),
    "|": Text("bar"),
    SPACES: Text("spaces"),
}
NO_HEADER = 0


@dataclass(frozen=True)
class Join:
    """A file of details about the rows, and the names of the two columns that identify them."""

    path: Path
    key: str | None = None
    details_key: str | None = None


@dataclass(frozen=True)
class ReadOptions:
    """None, in any field, leaves that choice to the reader."""

    encoding: str | None = None
    # SPACES stands for any run of spaces and tabs.
    separator: str | None = None
    decimal: str | None = None
    # The 1-based line that holds the column names, or NO_HEADER.
    header_line: int | None = None
    sheet: str | None = None
    # NonNumbers or numbers that mean "missing", besides the usual ones.
    missing_codes: tuple[str, ...] = ()
    # Numbers that look like codes for "missing" but are real.
    real_values: tuple[float, ...] = ()
    # Whether lines are rows even if they look like notes, headings, totals or another table.
    keep_footer: bool = False
    # Whether text stays as written: North apart from north, 12k no number, and no blank cell filled down.
    keep_spellings: bool = False
    transpose: bool = False
    joins: tuple[Join, ...] = ()

    def changed(self, **fields: Any) -> Self:
        return replace(self, **fields)

    def for_cells_only(self) -> "ReadOptions":
        """Return the options for a saved copy of the table: its layout is plain, and its cells as read."""
        return ReadOptions(
            missing_codes=self.missing_codes,
            real_values=self.real_values,
            keep_footer=self.keep_footer,
            keep_spellings=self.keep_spellings,
        )
