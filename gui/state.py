"""What the user has chosen: one frozen value, so that undo only has to keep the earlier ones."""

from dataclasses import dataclass, field
from enum import Flag, auto
from typing import Literal

import numpy as np

from engine.core.arrays import Mask
from engine.core.recipe import Recipe
from engine.core.table import Table
from engine.io.origin import Origin
from engine.present.charts.marks import ColumnChoice as ColumnChoice
from engine.present.charts.marks import Marks
from engine.present.charts.outlines import Kind
from engine.stats.pca.model import DEFAULT_LEVEL, DEFAULT_SHARE


@dataclass(frozen=True)
class ViewSettings:
    """Choices that change the picture but none of the numbers."""

    # The components on the horizontal, vertical and third axes.
    axes: tuple[int, ...] = (0, 1, 2)
    dimensions: int = 2
    colour_by: ColumnChoice = "auto"
    # How many arrows are labelled (None leaves it to arrow_count), and what they show.
    arrows: int | None = None
    arrow_kind: Literal["weights", "loadings"] = "weights"
    shape_by: int | None = None
    label_by: int | Literal["row"] | None = None
    outline: Kind | None = None
    # Of ellipses and outlier limits.
    level: float = DEFAULT_LEVEL
    t2_ellipse: bool = False
    show_excluded: bool = False
    # The share of the variance that the threshold rule asks for.
    threshold: float = DEFAULT_SHARE
    # What the pair grid shows, and the components or column ids that are enlarged beside it.
    pairs_of: Literal["components", "variables"] = "components"
    paired_components: tuple[int, ...] = ()
    paired_variables: tuple[int, ...] = ()
    # What the Variables view shows, and the key of the table on show.
    variables_as: Literal["circle", "correlations"] = "circle"
    coefficients: Literal["weights", "loadings"] = "weights"
    figure: str = "variable_quality"

    @property
    def marks(self) -> Marks:
        # A saved project may hold any number.
        level = self.level if 0.5 <= self.level <= 0.99 else DEFAULT_LEVEL
        return Marks(self.colour_by, self.shape_by, self.label_by, self.outline, level)

    @property
    def wanted_share(self) -> float:
        return self.threshold if 0.5 <= self.threshold <= 1 else DEFAULT_SHARE

    @property
    def paired(self) -> tuple[int, ...]:
        return self.paired_components if self.pairs_of == "components" else self.paired_variables

    @property
    def components(self) -> tuple[int, ...]:
        return self.three_axes[: 3 if self.dimensions == 3 else 2]

    @property
    def three_axes(self) -> tuple[int, ...]:
        """Three different components, whatever `axes` holds."""
        return tuple(dict.fromkeys(axis for axis in (*self.axes, 0, 1, 2) if axis >= 0))[:3]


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
    # Another table, whose rows are placed on the model and drawn apart.
    new_rows: Table | None = None

    @classmethod
    def fresh(cls, table: Table, recipe: Recipe, origin: Origin | None = None) -> "State":
        return cls(table, recipe, np.zeros(len(table), bool), origin=origin)

    def differences(self, other: "State") -> Aspect:
        changed = {
            Aspect.TABLE: self.table is not other.table,
            Aspect.RECIPE: self.recipe != other.recipe,
            Aspect.VIEW: self.view != other.view or self.new_rows is not other.new_rows,
            Aspect.SELECTION: self.selection is not other.selection,
        }
        return Aspect(sum(aspect.value for aspect, differs in changed.items() if differs))
