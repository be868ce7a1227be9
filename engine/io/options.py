"""The choices that decide how a file is read."""

from dataclasses import dataclass, replace
from functools import cached_property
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
    # Words or numbers that mean "missing", besides the usual ones: in every column, and as (column, code).
    missing_codes: tuple[str, ...] = ()
    column_codes: tuple[tuple[str, str], ...] = ()
    # Numbers that look like codes for "missing" but are real.
    real_values: tuple[float, ...] = ()
    # Whether lines are rows even if they look like notes, headings, totals or another table.
    keep_footer: bool = False
    # Whether text stays as written: North apart from north, 12k no number, and no blank cell filled down.
    keep_spellings: bool = False
    # Whether a sheet's hidden and filtered rows and columns are read too.
    keep_hidden: bool = False
    transpose: bool = False
    # When transposing: the columns that hold samples (names, positions, FIRST:LAST, or * for any text),
    # and the one that names the variables.
    samples: tuple[str, ...] = ()
    names_from: str | None = None
    # Whether `samples` was chosen for another file, so that this one's are found if it lacks them.
    other_samples: bool = False
    joins: tuple[Join, ...] = ()

    def changed(self, **fields: Any) -> Self:
        return replace(self, **fields)

    def codes_for(self, column: str) -> tuple[str, ...]:
        return (*self.missing_codes, *self._codes_by_column.get(column, ()))

    @cached_property
    def _codes_by_column(self) -> dict[str, list[str]]:
        codes: dict[str, list[str]] = {}
        for column, code in self.column_codes:
            codes.setdefault(column, []).append(code)
        return codes

    def for_cells_only(self) -> "ReadOptions":
        """Return the options for a saved copy of the table: its layout is plain, and its cells as read."""
        return ReadOptions(
            missing_codes=self.missing_codes,
            column_codes=self.column_codes,
            real_values=self.real_values,
            keep_footer=self.keep_footer,
            keep_spellings=self.keep_spellings,
            keep_hidden=self.keep_hidden,
        )

    def for_new_rows(self) -> "ReadOptions":
        """Return the options for a file of more samples: the same codes, and the same way round."""
        layout = {"transpose": self.transpose, "samples": self.samples, "names_from": self.names_from}
        return self.for_cells_only().changed(**layout, keep_footer=False, other_samples=True)
