"""The column to predict."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.arrays import Indices, Mask, Matrix, Vector
from engine.core.notices import InputError, too_large
from engine.core.parameters import ChoiceParameter
from engine.core.recipe import GROUP_ROLES, Recipe, Role
from engine.core.table import Column, NumberColumn, Table, is_constant, role_of
from engine.core.text import Text, shorten

TARGET_KIND = ChoiceParameter(
    "target_kind",
    Text("Read it as"),
    Text("Whether the target's numbers are amounts, or codes of groups"),
    "auto",
    {"auto": Text("Automatic"), "number": Text("A number"), "group": Text("Groups")},
    advanced=True,
)
MOST_GROUPS = 30
# A value of the target for each row: a number, or the index of a group. One row for each shuffle, if any.
Labels = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Target:
    """The column to predict, in the rows that are used."""

    name: str
    labels: Labels
    # Empty for a number.
    groups: tuple[str, ...] = ()
    # Taken from a number before any sums are formed, so that a large offset costs no digits.
    origin: float = 0.0

    @property
    def width(self) -> int:
        return len(self.groups) or 1

    @cached_property
    def sizes(self) -> Indices:
        """The number of rows in each group."""
        return np.bincount(self.labels, minlength=self.width)

    @cached_property
    def weights(self) -> Vector:
        """Balanced class weights for the errors of the 0/1 columns: inverse sizes, with the mean 1."""
        inverses = 1 / np.maximum(self.sizes, 1) if self.groups else np.ones(1)
        return np.asarray(inverses / inverses.mean())

    def contrasts(self, labels: Labels) -> Matrix:
        """Return the columns, each with the same say whatever the size of its group: (n,) -> (n, width)."""
        return self.columns(labels) * np.sqrt(self.weights)

    def columns(self, labels: Labels) -> Matrix:
        """Return what is regressed on: the number, or a 0/1 column for each group: (...) -> (..., width)."""
        if self.groups:
            return np.eye(self.width).take(labels, axis=0)
        return np.asarray(labels[..., None] - self.origin)


def known(column: Column) -> Mask:
    return ~np.isnan(column.values) if isinstance(column, NumberColumn) else column.levels.codes >= 0


def read_target(column: Column, recipe: Recipe, rows: Indices) -> Target:
    """Return the target in these rows of the table, all of which have a value."""
    name, kind = shorten(column.name), TARGET_KIND.of(recipe.method.values)
    constant = InputError(Text("{name} is constant, so there is nothing to predict.", name=name))
    if isinstance(column, NumberColumn):
        values = column.values[rows]
        low, high = float(values.min()), float(values.max())
        if is_constant(low, high):
            raise constant
        coded = role_of(column, recipe) in GROUP_ROLES or column.guess.role in GROUP_ROLES
        if kind == "number" or (kind == "auto" and not coded and ((low < values) & (values < high)).any()):
            if not 1e-100 < high - low < 1e100:
                raise too_large()
            return Target(column.name, values, origin=float(values.mean()))
    elif kind == "number":
        raise InputError(Text("{name} holds text, so it cannot be predicted as a number.", name=name))
    codes = column.levels.codes[rows]
    present = np.flatnonzero(np.bincount(codes))
    if len(present) < 2:
        raise constant
    if len(present) > MOST_GROUPS or len(present) == len(rows):
        raise InputError(
            Text(
                "{name} has {n:,} different values, too many for groups: "
                "choose a number, or a column of at most {most} groups.",
                name=name,
                n=len(present),
                most=MOST_GROUPS,
            )
        )
    groups = tuple(column.levels.names[code] for code in present.tolist())
    return Target(column.name, np.searchsorted(present, codes).astype(np.int8), groups)


def likeliest_target(table: Table, recipe: Recipe) -> Column | None:
    """Return the first column of a few groups. Which number is the outcome, only the user knows."""
    groups = table.with_role(recipe, Role.GROUP)[:20]
    return next((column for column in groups if 1 < len(column.levels.names) <= MOST_GROUPS), None)
