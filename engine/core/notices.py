"""What the product tells the user: decisions it took for them, and input it cannot use."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from engine.core.recipe import Recipe, Role, RowSet
from engine.core.text import Plural, Text, tr

# The ids of a column and a row: one cell, or with None for either, a whole row or column.
CellRef = tuple[int | None, int | None]


@dataclass(frozen=True)
class Remedy:
    """What reverses a decision: new roles, new recipe fields, or new options to read the file with."""

    label: Text
    roles: Mapping[int, Role] = field(default_factory=dict)
    recipe: Mapping[str, Any] = field(default_factory=dict)
    reading: Mapping[str, Any] = field(default_factory=dict)
    # Whether the user has to choose those options.
    asks: bool = False
    # A second way out, offered after this one.
    otherwise: "Remedy | None" = None

    def applied_to(self, recipe: Recipe) -> Recipe:
        fields = dict(self.recipe)
        if more := fields.get("excluded"):
            # These rows join those that the user left out. Only an empty set brings rows back.
            fields["excluded"] = RowSet(np.union1d(recipe.excluded.ids, more.ids))
        return recipe.with_roles(self.roles).changed(**fields)


@dataclass(frozen=True)
class Notice:
    """What happened, in a few words; why, in a sentence; and how to reverse it."""

    what: Text
    why: Text
    remedy: Remedy | None = None
    # A routine notice, such as a text column being a label, is listed after those that may surprise.
    routine: bool = False
    # What a notice of reading speaks of. It lapses once all of that has been edited or deleted.
    about: tuple[CellRef, ...] = ()
    # An urgent notice doubts the whole analysis, and is listed first.
    urgent: bool = False
    # Whether a project keeps it, if it is among a table's notices of reading.
    saved: bool = True

    def __str__(self) -> str:
        return tr("{what}: {why}", what=self.what, why=self.why)


# Most important first. The doubts are about what the rows, columns or cells are; the rest is advice.
DOUBT_IDS = ("transpose", "pivot", "rows", "columns", "missing-code", "dash-is-zero", "not-detected")
SUGGESTION_IDS = (*DOUBT_IDS, "counts", "intensities", "spectra", "composition", "skew", "changes")


@dataclass(frozen=True, kw_only=True)
class Suggestion(Notice):
    """A change that waits for the user's Yes: `what` is the question, and `why` its evidence.

    The remedy is what Yes applies. It is None in a project if it would have to read the file again.
    """

    id: str

    @property
    def is_doubt(self) -> bool:
        return self.id in DOUBT_IDS

    def __str__(self) -> str:
        return tr("{first} {second}", first=self.what, second=self.why)


def most_urgent_first(notices: Iterable[Notice]) -> list[Notice]:
    return sorted(notices, key=lambda notice: (not notice.urgent, notice.routine))


class InputError(Exception):
    """Input that cannot be used. The message is one sentence that names the cause."""

    def __init__(self, message: Text, remedy: Remedy | None = None) -> None:
        super().__init__(message)
        self.message, self.remedy = message, remedy


def too_large() -> InputError:
    return InputError(Text("Some values are too large or too small to square: change their units."))


def too_few_components(found: int, asked: int | None) -> list[Notice]:
    if found >= (asked or 0):
        return []
    what = Plural("Only {n:,} component exists", "Only {n:,} components exist", found)
    return [Notice(what, Text("{asked:,} were asked for.", asked=asked))]
