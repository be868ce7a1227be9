"""The frozen values that a workspace holds, and the ways in which they can differ."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from typing import Literal

import numpy as np

from engine.core.arrays import Indices, Mask, Matrix
from engine.core.recipe import Period, Recipe, Role, RowSet
from engine.core.table import Column, NumberColumn, Table
from engine.io.origin import Origin
from engine.present.charts.outlines import Kind
from engine.present.charts.style import PlotStyle
from engine.present.pca.marks import ColumnChoice as ColumnChoice
from engine.present.pca.marks import Marks
from engine.stats.pca.model import DEFAULT_LEVEL, DEFAULT_SHARE
from engine.stats.prepare.steps.lineage import source_of, to_source

# Roughly what a Column takes besides its values.
COLUMN_BYTES = 300
# The ranges that the controls offer. A saved project may hold any number.
LOWEST_LEVEL, HIGHEST_LEVEL, LOWEST_SHARE = 0.5, 0.99, 0.5


@dataclass(frozen=True)
class ViewSettings:
    """The settings that all pages share. They change the plots, but none of the numbers."""

    # The components on the horizontal, vertical and third axes.
    axes: tuple[int, ...] = (0, 1, 2)
    dimensions: int = 2
    colour_by: ColumnChoice = "auto"
    # How many arrows are labelled (None leaves it to arrow_count), and what they show.
    arrows: int | None = None
    arrow_kind: Literal["weights", "loadings"] = "weights"
    shape_by: int | None = None
    label_by: int | Literal["auto", "row"] | None = "auto"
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
    # Whether points are joined into trajectories.
    joined: bool = False
    # What the Time view plots, whether against row order, and the period whose alarms it lists.
    time_component: int = 0
    by_row: bool = False
    alarm_period: Period | None = None
    style: PlotStyle = field(default_factory=PlotStyle)

    @property
    def marks(self) -> Marks:
        level = self.level if LOWEST_LEVEL <= self.level <= HIGHEST_LEVEL else DEFAULT_LEVEL
        return Marks(
            self.colour_by, self.shape_by, self.label_by, self.outline, level, self.joined, self.style
        )

    @property
    def wanted_share(self) -> float:
        return self.threshold if LOWEST_SHARE <= self.threshold <= 1 else DEFAULT_SHARE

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
    """The parts of a workspace that a change can touch."""

    TABLE = auto()
    RECIPE = auto()
    RESULT = auto()
    # The ViewSettings, or the new rows.
    VIEW = auto()
    SELECTION = auto()
    # Other data altogether, not a change to the same.
    OPENED = auto()
    # Which columns are ignored. Lists of columns follow this, as they are slow to fill on a wide table.
    IGNORED = auto()
    ALL = TABLE | RECIPE | RESULT | VIEW | SELECTION | OPENED | IGNORED


@dataclass(frozen=True, eq=False)
class State:
    """The table and all that refers to its rows. It is frozen, so that undo only has to keep earlier ones."""

    # The table as it was read, which is what is edited and saved.
    source: Table
    # The source after the recipe's table steps: what is analysed and shown. It lags while they run.
    table: Table
    recipe: Recipe
    # Over the rows of the table.
    selection: Mask
    origin: Origin | None = None
    # Another table, whose rows are placed on the model and drawn apart.
    new_rows: Table | None = None

    @classmethod
    def fresh(cls, table: Table, recipe: Recipe, origin: Origin | None = None) -> "State":
        return cls(table, table, recipe, np.zeros(len(table), bool), origin=origin)

    def showing(self, table: Table) -> "State":
        """Return the state with another stepped table, in which the same rows are selected."""
        old, selection = self.table, self.selection
        if table.row_ids is not old.row_ids:
            selection = RowSet(old.row_ids[selection]).mask(table.row_ids)
        return replace(self, table=table, selection=selection)

    def selection_in(self, table: Table) -> Mask:
        """Return the selection over the rows of the stepped table or of its source."""
        if table is self.table:
            return self.selection
        is_source = table.row_ids is source_of(self.table).row_ids
        return to_source(self.table, self.selection) if is_source else np.zeros(len(table), bool)

    def differences(self, other: "State") -> Aspect:
        changed = {
            Aspect.TABLE: self.table is not other.table or self.source is not other.source,
            Aspect.RECIPE: self.recipe != other.recipe,
            Aspect.VIEW: self.new_rows is not other.new_rows,
            Aspect.IGNORED: self.recipe.roles is not other.recipe.roles
            and self.recipe.ids_with(Role.IGNORED) != other.recipe.ids_with(Role.IGNORED),
            Aspect.SELECTION: self.selection is not other.selection,
        }
        return Aspect(sum(aspect.value for aspect, differs in changed.items() if differs))


def bytes_released(before: State, after: State) -> int:
    """Return the size of what `before` has and `after` lacks: only the undo history keeps that alive."""
    pairs = [
        (a, b)
        for a, b in (
            (before.source, after.source),
            (before.table, after.table),
            (before.new_rows, after.new_rows),
        )
        if a is not b
    ]
    old, new = ({table for pair in pairs if (table := pair[side]) is not None} for side in (0, 1))
    columns = [column for table in new for column in table.columns]
    # Most edits replace one column of thousands, and the others need no closer look.
    gone = {column for table in old for column in table.columns}.difference(columns)
    had, has = _parts(before, old, gone), _parts(after, new, columns if gone else [])
    return COLUMN_BYTES * len(gone) + sum(size for key, size in had.items() if key not in has)


def _parts(state: State, tables: Collection[Table], columns: Collection[Column]) -> dict[int, int]:
    """Map the identity of each large part to its bytes. Columns that were read together share a store."""
    arrays: list[Mask | Indices | Matrix] = [state.selection, state.recipe.excluded.ids]
    for table in tables:
        arrays += [table.row_ids, *(written.ids for written in table.edit_log.cells.values())]
        arrays += [table.blanked.column_ids, table.blanked.row_ids, table.blanked.texts.codes]
    sizes, store = {}, None
    for column in columns:
        if not isinstance(column, NumberColumn):
            arrays.append(column.levels.codes)
            sizes[id(column.levels.names)] = 8 * len(column.levels.names)
        elif column.store is not store:
            arrays.append(store := column.store)
    return sizes | {id(array): array.nbytes for array in arrays}
