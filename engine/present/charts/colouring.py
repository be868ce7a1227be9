"""Sorting rows into the classes that a plot tells apart by colour."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from engine.core.arrays import Indices, Mask, Vector
from engine.core.recipe import GROUP_ROLES, Recipe, Role
from engine.core.table import Column, Levels, NumberColumn, role_of
from engine.core.text import number
from engine.io.cells.answers import answer_key, usual_order
from engine.io.cells.dates import dates_of
from engine.stats.pca.quality import squares_between
from engine.stats.pca.result import PcaResult

# The palette's length, and the steps of a continuous scale.
HUES, RAMP_STEPS = 10, 12
MOST_NUMERIC_GROUPS, MOST_AUTOMATIC_GROUPS = 1000, 30
SMALLEST_PATCH = 5
# Seven against ten hues, so that seventy groups differ in one or the other.
SHAPE_COUNT = 7
# Words that name groups in an order, besides the answers of questionnaires. Bars part the words of one rank.
_CONTROL = "control|ctrl|placebo|vehicle|untreated|none|대조|대조군|없음"
_ORDERED_WORDS = (
    f"{_CONTROL},verylow|매우낮음,low|lo|lower|lowdose|낮음|낮다|저|하|저농도|저용량,lowermiddle|중하,"
    "medium|med|mid|middle|moderate|intermediate|normal|mediumdose|middose|보통|중간|중|중농도|중용량,"
    "uppermiddle|중상,high|hi|upper|highdose|높음|높다|고|상|고농도|고용량,veryhigh|매우높음",
    f"{_CONTROL}|healthy|normal|정상,mild|경증,moderate|중등도|중등증,severe|중증,critical|위중",
    "xs|tiny,s|small|소|소형,m|medium|중|중형,l|large|big|대|대형,xl|huge|특대",
    "baseline|before|pre|early|사전|전|초기,during|mid|middle|중|중기,after|post|late|사후|후|후기|말기",
    "young|청년,middle|middleaged|adult|중년,old|elderly|노년",
    "beginner|초급,intermediate|중급,advanced|고급",
    "cold,cool,mild,warm,hot",
    "first|i,second|ii,third|iii,fourth|iv,fifth|v",
    "spring|봄,summer|여름,autumn|fall|가을,winter|겨울",
    "mon|monday|월|월요일,tue|tuesday|화|화요일,wed|wednesday|수|수요일,thu|thur|thursday|목|목요일,"
    "fri|friday|금|금요일,sat|saturday|토|토요일,sun|sunday|일|일요일",
    "jan|january,feb|february,mar|march,apr|april,may,jun|june,jul|july,aug|august,sep|sept|september,"
    "oct|october,nov|november,dec|december",
)


@dataclass(frozen=True, eq=False)
class Colouring:
    """A class for each point. Points with no value are in the last class, after the named ones."""

    title: str
    classes: Indices
    # Categories have names; a continuous scale has the values at its ends, as they are written.
    names: Sequence[str] = ()
    limits: tuple[str, str] | None = None
    # The user's choices: a palette in place of the theme's, the classes to list first, and each one's look.
    palette: Sequence[str] = ()
    first: Sequence[int] = ()
    colours: Mapping[int, str] = field(default_factory=dict)
    shapes: Mapping[int, int] = field(default_factory=dict)

    @property
    def missing_class(self) -> int:
        return RAMP_STEPS if self.limits else max(len(self.names), 1)

    def counts(self) -> Indices:
        return np.bincount(self.classes, minlength=self.missing_class + 1)

    @cached_property
    def present(self) -> Indices:
        """The classes that have points, in the order of the legend."""
        present, first = np.flatnonzero(self.counts()), np.array(self.first, np.int64)
        return np.concatenate([first[np.isin(first, present)], present[~np.isin(present, first)]])

    @property
    def groups(self) -> Indices:
        """Those of them that are neither "missing" nor a step of a scale."""
        return self.present.compress(self.present < (0 if self.limits else self.missing_class))

    @property
    def hues(self) -> int:
        """How many colours of the palette it uses. Many groups take them in turn."""
        return RAMP_STEPS if self.limits else min(self.missing_class, len(self.palette) or HUES)

    @cached_property
    def colour_of(self) -> Indices:
        """Each class's colour: an index into the palette's hues, then the chosen colours, then "missing"."""
        indices = np.arange(self.missing_class + 1) % self.hues
        indices[[*self.colours, -1]] = self.hues + np.arange(len(self.colours) + 1)
        return indices

    def shape_of(self, which: int) -> int:
        return 0 if self.limits else self.shapes.get(which, which % SHAPE_COUNT)

    def members(self, which: int) -> Mask:
        return np.asarray(self.classes == which)


def plain(count: int) -> Colouring:
    return Colouring("", np.zeros(count, np.int32))


def word_ranks(names: Sequence[str]) -> list[int] | None:
    """Return the rank of each word, if all belong to one usual order, such as low, medium and high."""
    keys = list(map(answer_key, names))
    for line in _ORDERED_WORDS:
        ranks = {word: rank for rank, words in enumerate(line.split(",")) for word in words.split("|")}
        if all(key in ranks for key in keys):
            return [ranks[key] for key in keys]
    return None


def in_natural_order(levels: Levels) -> Levels:
    """Put ordered words in their order, and "day 2" before "day 10"."""
    names = levels.names
    if not 1 < len(names) <= MOST_AUTOMATIC_GROUPS:
        return levels
    parts = [re.split(r"(\d+(?:\.\d+)?)", name) for name in names]
    if ranks := word_ranks(names):
        order = np.argsort(ranks, kind="stable")
    elif scale := usual_order(names):
        order = np.argsort([scale.index(name) if name in scale else len(scale) for name in names])
    elif len(parts[0]) > 1 and len({tuple(each[::2]) for each in parts}) == 1:
        order = np.lexsort(np.array([each[1::2] for each in parts], float).T[::-1])
    else:
        return levels
    recode = np.append(np.argsort(order), -1).astype(levels.codes.dtype)
    return Levels(recode[levels.codes], [names[index] for index in order.tolist()])


def by_levels(title: str, levels: Levels, rows: Indices | slice = slice(None)) -> Colouring:
    codes = levels.codes[rows]
    return Colouring(title, np.where(codes < 0, max(len(levels.names), 1), codes), levels.names)


def by_values(title: str, values: Vector) -> Colouring:
    if np.isnan(values).all():
        return by_levels(title, Levels(np.full(len(values), -1), []))
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    steps = np.minimum((values - low) * (RAMP_STEPS / (high - low or 1)), RAMP_STEPS - 1)
    return Colouring(
        title, np.nan_to_num(steps, nan=RAMP_STEPS).astype(np.int32), limits=(number(low), number(high))
    )


def by_column(column: Column | None, recipe: Recipe, rows: Indices) -> Colouring:
    if column is None:
        return plain(len(rows))
    if isinstance(column, NumberColumn):
        most = MOST_NUMERIC_GROUPS if role_of(column, recipe) in GROUP_ROLES else min(HUES, len(rows) // 4)
        if len(np.unique(column.values[:5000])) > most or len(column.levels.names) > most:
            return by_values(column.name, column.values[rows])
    elif (seconds := dates_of(levels := column.levels)) is not None:
        values = np.append(seconds, np.nan)[levels.codes[rows]]
        # A few dates that group the rows, such as the days of a laboratory's batches, keep a colour each.
        are_batches = role_of(column, recipe) in GROUP_ROLES and len(levels.names) <= HUES
        if not (are_batches or np.isnan(values).all()):
            first, last = column.texts(rows[[np.nanargmin(values), np.nanargmax(values)]])
            return replace(by_values(column.name, values), limits=(first, last))
    return by_levels(column.name, ordered_levels(column), rows)


def ordered_levels(column: Column) -> Levels:
    """Numbers and dates are in order already."""
    levels = column.levels
    is_ordered = isinstance(column, NumberColumn) or dates_of(levels) is not None
    return levels if is_ordered else in_natural_order(levels)


def likeliest_colour(result: PcaResult, recipe: Recipe) -> Column | None:
    """Return the group that the first two components separate best, or else a subject or a label."""
    step = max(len(result.rows) // 5000, 1)
    # Past the palette colours repeat, which is worth it only for groups large enough to show as patches.
    most = min(max(len(result.rows) // SMALLEST_PATCH, HUES), MOST_AUTOMATIC_GROUPS)
    groups, subjects = (
        [
            column
            for column in result.table.with_role(recipe, role)[:50]
            if 1 < len(column.levels.names) <= most
        ]
        for role in GROUP_ROLES
    )
    if len(groups) > 1:
        scores = [values[::step] for values in result.score_columns(range(min(2, result.model.rank)))]

        def merit(column: Column) -> float:
            return _separation(column.levels.codes[result.rows[::step]] + 1, scores)

        return max(groups, key=merit)
    labels = result.table.with_role(recipe, Role.LABEL)
    measured = [
        column for column in labels if isinstance(column, NumberColumn) and not column.high.is_integer()
    ]
    return next(iter([*groups, *subjects, *measured]), None)


def _separation(classes: Indices, scores: list[Vector]) -> float:
    """Return the F ratio of variance between classes to that within, which many classes cannot fake."""
    present = int(np.count_nonzero(np.bincount(classes)))
    between, total = map(sum, zip(*(squares_between(classes, values) for values in scores), strict=True))
    if not 1 < present < len(classes):
        return 0.0
    return float(between / (present - 1) / max((total - between) / (len(classes) - present), 1e-300))
