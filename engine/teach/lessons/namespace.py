"""A lesson's named values and tables, evaluated for one learner."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from engine.core.notices import InputError
from engine.core.progress import Progress
from engine.core.recipe import Role
from engine.core.table import Column, Guess, Levels, Table, TextColumn, number_columns
from engine.core.text import Text, localised, shorten
from engine.io.samples import SAMPLES, load_sample
from engine.teach.lessons.formulas import FUNCTIONS, Value, as_array, evaluate, one_of, random_functions
from engine.teach.lessons.lesson_file import Formula, LessonFile, LessonTable, SeededValue, error_location

GROUP = Guess(Role.GROUP, Text("the lesson names its values as groups."))
# The samples and files that lessons have read, which are the same for every learner.
TableCache = dict[str | Path, Table]


@dataclass(frozen=True)
class Learner:
    """A learner's name and class seed, which together decide a lesson's random numbers."""

    name: str = ""
    # The class seed. Without one, everybody has the default numbers.
    seed: str = ""

    @property
    def key(self) -> tuple[str, ...]:
        """The seed and name, normalised for case, spaces and Unicode composition."""
        return tuple(
            "".join(unicodedata.normalize("NFKC", text).casefold().split()) for text in (self.seed, self.name)
        )


class Namespace:
    """A lesson's values and tables by name. They are evaluated lazily, so their order is free."""

    def __init__(self, file: LessonFile, learner: Learner, cache: TableCache, progress: Progress) -> None:
        self._file, self._lesson, self._learner = file, file.lesson, learner
        self._cache, self._progress = cache, progress
        self._known: dict[str, Value] = {}
        self._evaluating: set[str] = set()
        for name in self._lesson.tables.keys() & self._lesson.values.keys():
            with error_location("tables", name):
                raise InputError(Text("A value has the same name."))

    def value(self, formula: Formula, now: Mapping[str, Value] | None = None) -> Value:
        """Evaluate a formula. `now` is the state of the page, which a task reads as now.scaling."""

        def lookup(name: str) -> Value:
            control = name.removeprefix("now.")
            return now[control] if now and control != name and control in now else self[name]

        return evaluate(formula, lookup, FUNCTIONS)

    @property
    def tables(self) -> dict[str, Table]:
        return {name: table for name in self._lesson.tables if isinstance(table := self[name], Table)}

    def __getitem__(self, name: str) -> Value:
        if name not in self._known:
            if name not in self._lesson.values and name not in self._lesson.tables:
                raise InputError(Text("“{word}” is not a known name or sign.", word=shorten(name)))
            if name in self._evaluating:
                raise InputError(Text("“{name}” is defined in terms of itself.", name=shorten(name)))
            self._evaluating.add(name)
            is_value = name in self._lesson.values
            with error_location("values" if is_value else "tables", name):
                self._known[name] = self._value(name) if is_value else self._table(name)
        return self._known[name]

    def _evaluate_seeded(self, formula: Formula, *seed: str) -> Value:
        return evaluate(formula, self.__getitem__, {**FUNCTIONS, **random_functions(self._lesson.id, *seed)})

    def _value(self, name: str) -> Value:
        entry = self._lesson.values[name]
        if not isinstance(entry, SeededValue):
            return self._evaluate_seeded(entry, name)
        if self._learner.key[0]:
            return self._evaluate_seeded(entry.seeded, name, *self._learner.key)
        return self._evaluate_seeded(entry.usual, name)

    def _table(self, name: str) -> Table:
        source = self._lesson.tables[name]
        if sum(map(bool, (source.sample, source.file, source.columns))) != 1:
            raise InputError(Text("Give one of “sample”, “file” and “columns”."))
        for column in source.groups.keys() - source.columns.keys():
            raise InputError(Text("“{name}” has groups but is not among the columns.", name=shorten(column)))
        table = self._computed(name, source) if source.columns else self._stored(source)
        return replace(table, name=localised(source.title)) if source.title else table

    def _stored(self, source: LessonTable) -> Table:
        key = self._file.path.parent / source.file if source.file else one_of(source.sample, SAMPLES)
        if key not in self._cache:
            self._cache[key] = self._read(source.file) if source.file else load_sample(str(key))
        return self._cache[key]

    def _read(self, file: str) -> Table:
        from engine.io.reader import read_table

        folder = self._file.path.parent
        # A lesson from someone else must not be able to show, or quiz on, other files of this computer.
        if "\0" in file or not (path := (folder / file).resolve()).is_relative_to(folder):
            raise InputError(Text("The file must be in the lesson's own folder."))
        try:
            return read_table(path, progress=self._progress)
        except InputError as error:
            raise InputError(
                Text("Cannot open {name}. {cause}", name=shorten(file, 60), cause=error.message)
            ) from None

    def _computed(self, name: str, source: LessonTable) -> Table:
        vectors = []
        for title, formula in source.columns.items():
            with error_location("columns", title):
                vectors.append(as_array(self._evaluate_seeded(formula, name, title)))
                if vectors[-1].ndim != 1 or len(vectors[-1]) != len(vectors[0]):
                    raise InputError(Text("Each column must be a list of numbers as long as the first."))
        columns: list[Column] = [
            *number_columns(range(1, len(vectors) + 1), [*source.columns], np.array(vectors))
        ]
        for index, column in enumerate(columns):
            if groups := source.groups.get(column.name):
                if not np.isin(vectors[index], np.arange(len(groups)) + 1).all():
                    shown, n = shorten(column.name), len(groups)
                    raise InputError(Text("“{name}” must hold only the numbers 1 to {n}.", name=shown, n=n))
                levels = Levels(vectors[index].astype(np.int32) - 1, list(map(localised, groups)))
                columns[index] = TextColumn(column.id, column.name, levels, GROUP)
        return Table(name, tuple(columns), np.arange(len(vectors[0])))
