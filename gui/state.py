"""What the user has chosen: one frozen value, so that undo only has to keep the earlier ones."""

from dataclasses import dataclass, field
from enum import Flag, auto
from pathlib import Path
from typing import Literal

from engine.arrays import Mask
from engine.recipe import Recipe
from engine.tables.options import ReadOptions
from engine.tables.table import Table

# A column's id, "auto" for the likeliest group, or None.
ColumnChoice = int | Literal["auto"] | None


@dataclass(frozen=True)
class ViewSettings:
    """Choices that change the picture but none of the numbers."""

    # The components on the horizontal, vertical and third axes.
    axes: tuple[int, ...] = (0, 1, 2)
    dimensions: int = 2
    colour_by: ColumnChoice = "auto"
    arrows: int = 6

    @property
    def components(self) -> tuple[int, ...]:
        return self.axes[: self.dimensions]


@dataclass(frozen=True)
class Origin:
    """Where a table came from, so that it can be read again in another way."""

    path: Path
    options: ReadOptions = field(default_factory=ReadOptions)


class Aspect(Flag):
    TABLE = auto()
    RECIPE = auto()
    RESULT = auto()
    VIEW = auto()
    SELECTION = auto()
    # Other data altogether, not a change to the same.
    OPENED = auto()


@dataclass(frozen=True, eq=False)
class State:
    table: Table
    recipe: Recipe
    # Over the rows of the table.
    selection: Mask
    view: ViewSettings = field(default_factory=ViewSettings)
    origin: Origin | None = None

    def differences(self, other: "State") -> Aspect:
        changed = {
            Aspect.TABLE: self.table is not other.table,
            Aspect.RECIPE: self.recipe != other.recipe,
            Aspect.VIEW: self.view != other.view,
            Aspect.SELECTION: self.selection is not other.selection,
        }
        return Aspect(sum(aspect.value for aspect, differs in changed.items() if differs))
