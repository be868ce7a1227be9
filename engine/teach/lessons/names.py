"""A lesson's values and tables, as they are for one learner."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from engine.core.notices import InputError
from engine.core.progress import Progress
from engine.core.recipe import Role
from engine.core.table import Column, Guess, Levels, Table, TextColumn, number_columns
from engine.core.text import Text, shorten
from engine.io.samples import SAMPLES, load_sample
from engine.teach.lessons.format import Formula, Source, Varied
from engine.teach.lessons.formulas import Value, evaluate, numbers
from engine.teach.lessons.functions import FUNCTIONS, drawing, one_of
from engine.teach.lessons.reading import LessonFile, at
from engine.teach.lessons.wording import chosen

GROUP = Guess(Role.GROUP, Text("the lesson names its values as groups."))
# The samples and files that lessons have read, which are the same for every learner.
Read = dict[str | Path, Table]


@dataclass(frozen=True)
class Learner:
    name: str = ""
    # The lecturer's. Without one, everybody has the usual numbers.
    seed: str = ""

    @property
    def key(self) -> tuple[str, ...]:
        """Capitals, spaces and the way a keyboard composes letters make no difference."""
        return tuple(
            "".join(unicodedata.normalize("NFKC", text).casefold().split()) for text in (self.seed, self.name)
        )


class Names:
    """Each is worked out when first needed, so they can refer to each other in any order."""

    def __init__(self, file: LessonFile, learner: Learner, read: Read, progress: Progress) -> None:
        self._file, self._lesson, self._learner = file, file.lesson, learner
        self._read_already, self._progress = read, progress
        self._known: dict[str, Value] = {}
        self._under_way: set[str] = set()
        for name in self._lesson.tables.keys() & self._lesson.values.keys():
            with at("tables", name):
                raise InputError(Text("A value has the same name."))

    def value(self, formula: Formula, now: Mapping[str, Value] | None = None) -> Value:
        """`now` is the state of the page, which a task knows as now.scaling and so on."""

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
            if name in self._under_way:
                raise InputError(Text("“{name}” is defined in terms of itself.", name=shorten(name)))
            self._under_way.add(name)
            is_value = name in self._lesson.values
            with at("values" if is_value else "tables", name):
                self._known[name] = self._value(name) if is_value else self._table(name)
        return self._known[name]

    def _drawn(self, formula: Formula, *seed: str) -> Value:
        return evaluate(formula, self.__getitem__, {**FUNCTIONS, **drawing(self._lesson.id, *seed)})

    def _value(self, name: str) -> Value:
        entry = self._lesson.values[name]
        if not isinstance(entry, Varied):
            return self._drawn(entry, name)
        if self._learner.key[0]:
            return self._drawn(entry.seeded, name, *self._learner.key)
        return self._drawn(entry.usual, name)

    def _table(self, name: str) -> Table:
        source = self._lesson.tables[name]
        if sum(map(bool, (source.sample, source.file, source.columns))) != 1:
            raise InputError(Text("Give one of “sample”, “file” and “columns”."))
        for column in source.groups.keys() - source.columns.keys():
            raise InputError(Text("“{name}” has groups but is not among the columns.", name=shorten(column)))
        table = self._computed(name, source) if source.columns else self._stored(source)
        return replace(table, name=chosen(source.title)) if source.title else table

    def _stored(self, source: Source) -> Table:
        key = self._file.path.parent / source.file if source.file else one_of(source.sample, SAMPLES)
        if key not in self._read_already:
            self._read_already[key] = self._read(source.file) if source.file else load_sample(str(key))
        return self._read_already[key]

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

    def _computed(self, name: str, source: Source) -> Table:
        vectors = []
        for title, formula in source.columns.items():
            with at("columns", title):
                vectors.append(numbers(self._drawn(formula, name, title)))
                if vectors[-1].ndim != 1 or len(vectors[-1]) != len(vectors[0]):
                    raise InputError(Text("Each column must be a list of numbers as long as the first."))
        columns: list[Column] = [
            *number_columns(range(1, len(vectors) + 1), [*source.columns], np.array(vectors))
        ]
        for index, column in enumerate(columns):
            if groups := source.groups.get(column.name):
                if not np.isin(vectors[index], np.arange(len(groups)) + 1).all():
                    raise InputError(
                        Text(
                            "“{name}” must hold only the numbers 1 to {n}.",
                            name=shorten(column.name),
                            n=len(groups),
                        )
                    )
                levels = Levels(vectors[index].astype(np.int32) - 1, list(map(chosen, groups)))
                columns[index] = TextColumn(column.id, column.name, levels, GROUP)
        return Table(name, tuple(columns), np.arange(len(vectors[0])))
