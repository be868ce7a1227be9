"""Every choice that affects the numbers."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Literal, Self

import numpy as np

from engine.core.arrays import Indices, Mask, Vector
from engine.core.parameters import Values


class Role(StrEnum):
    """What a column is used for."""

    VARIABLE = "variable"
    SUPPLEMENTARY = "supplementary"
    GROUP = "group"
    LABEL = "label"
    SUBJECT = "subject"
    TIME = "time"
    IGNORED = "ignored"


# The columns that name a row, and those whose values are categories even when they are numbers.
LABEL_ROLES = (Role.LABEL, Role.SUBJECT, Role.TIME)
GROUP_ROLES = (Role.GROUP, Role.SUBJECT)


class RowSet:
    """An immutable set of row ids that stays cheap at a million members."""

    def __init__(self, ids: Indices | None = None) -> None:
        self.ids: Indices = np.empty(0, np.int64) if ids is None else np.sort(ids)
        self.ids.flags.writeable = False

    def __len__(self) -> int:
        return len(self.ids)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RowSet) and (self is other or np.array_equal(self.ids, other.ids))

    def __hash__(self) -> int:
        return hash(len(self.ids))

    def mask(self, row_ids: Indices) -> Mask:
        """Return which of a table's rows are members."""
        return np.isin(row_ids, self.ids) if len(self) else np.zeros(len(row_ids), bool)


@dataclass(frozen=True)
class Period:
    """A span of time, both ends included. Dates are seconds since 1970, and None is an open end."""

    # The ids of the columns that tell the time. With none, the ends are row numbers.
    columns: tuple[int, ...]
    start: float | None
    end: float | None

    def mask(self, times: Vector) -> Mask:
        low, high = -np.inf if self.start is None else self.start, np.inf if self.end is None else self.end
        return (low <= times) & (times <= high)


@dataclass(frozen=True)
class StepSettings:
    """A preparation step as a recipe holds it: its name in STEPS, and the parameters that were given."""

    name: str
    values: Mapping[str, Any] = field(default_factory=dict)
    enabled: bool = True


@dataclass(frozen=True)
class MethodSettings:
    """The method of the Methods page: its name in METHODS, its target and the parameters that were set."""

    name: str = "kernel-pca"
    # The id of the column to predict.
    target: int | None = None
    # Those of every method, so that each is as it was left.
    values: Values = field(default_factory=dict)

    def with_values(self, values: Values) -> Self:
        return replace(self, values={**self.values, **values})


@dataclass(frozen=True)
class FeatureSelection:
    """A selection of variables that the user has taken to the PCA."""

    method: str
    # The name of the column that it was made for, if the method looked at one.
    target: str
    kept: int
    offered: int
    # The ids of the others, less any whose role the user has set since.
    left_out: tuple[int, ...]
    # Whether the user wants the methods that are scored on a target to leave them out too.
    binding: bool = False

    def without(self, keys: Container[int]) -> Self:
        return replace(self, left_out=tuple(key for key in self.left_out if key not in keys))


@dataclass(frozen=True)
class ComponentName:
    """The user's name for a component, with the loadings by which a later fit recognises that component."""

    text: str
    rotated: bool
    # By column id, at unit length and before any flip by hand.
    loadings: Mapping[int, float]


@dataclass(frozen=True)
class Recipe:
    """Every choice that affects the numbers, the seed included."""

    # Roles that the user set, by column id. Other columns keep the role guessed for them.
    roles: Mapping[int, Role] = field(default_factory=dict)
    excluded: RowSet = field(default_factory=RowSet)
    # If set, only its rows are fitted, and the others are monitored.
    reference: Period | None = None
    # Whether the user says that rows with no subject or time are independent, so that copies are not sought.
    independent_rows: bool = False
    # In order. Imputation and scaling follow them.
    steps: tuple[StepSettings, ...] = ()
    missing: str = "auto"
    scaling: str = "zscore"
    # Standard deviations divide by n - ddof, and so do covariances unless they have their own.
    ddof: int = 1
    covariance_ddof: int | None = None
    # Which is made positive in each component: the sum of its weights, or the largest of them.
    sign_rule: Literal["sum", "largest"] = "sum"
    # Whether "loadings" are the unit eigenvectors themselves, as some tools have it.
    loadings_are_weights: bool = False
    # The components, counted from 0, whose sign the user has turned against that rule.
    flipped: tuple[int, ...] = ()
    # The rotation of the kept components, if any. The PCA itself stays as it is.
    rotation: Literal["", "varimax", "oblimin"] = ""
    # As `flipped`, of the rotated components.
    flipped_rotated: tuple[int, ...] = ()
    names: tuple[ComponentName, ...] = ()
    # None leaves the count to engine.stats.pca.model.default_count.
    components: int | None = None
    seed: int = 0
    # The ids of the suggestions to which the user said No.
    declined: tuple[str, ...] = ()
    method: MethodSettings = field(default_factory=MethodSettings)
    selections: tuple[FeatureSelection, ...] = ()

    @property
    def eigenvalue_ddof(self) -> int:
        return self.ddof if self.covariance_ddof is None else self.covariance_ddof

    def changed(self, **fields: Any) -> Self:
        return replace(self, **fields)

    def flips(self, rotated: bool) -> tuple[int, ...]:
        return self.flipped_rotated if rotated else self.flipped

    def flipping(self, component: int, rotated: bool = False) -> Self:
        flips = tuple(sorted({*self.flips(rotated)} ^ {component}))
        return self.changed(flipped_rotated=flips) if rotated else self.changed(flipped=flips)

    def ids_with(self, role: Role) -> set[int]:
        """Return the columns to which the user gave this role."""
        return {key for key, own in self.roles.items() if own is role}

    def with_roles(self, roles: Mapping[int, Role]) -> Self:
        return self.changed(roles={**self.roles, **roles}) if roles else self
