"""Guessing each column's role from its name and its values."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from engine.core.arrays import Vector
from engine.core.recipe import Role
from engine.core.table import MEASUREMENT, Column, Guess, NumberColumn, Table, TextColumn, is_constant
from engine.core.text import Text
from engine.io.cells import is_date

CATEGORIES = Guess(Role.GROUP, Text("text can colour the plot, but never enters the fit."))
NAMES = Guess(Role.LABEL, Text("text can name the rows, but never enters the fit."))
DATES = Guess(Role.LABEL, Text("dates and times say when a row was measured, not what."))
YEARS = Guess(Role.LABEL, Text("a year says when a row was measured, not what."))
IDENTIFIER = Guess(Role.LABEL, Text("an identifier names a row and measures nothing."))
COUNTER = Guess(Role.LABEL, Text("a row number measures nothing."))
BOOKKEEPING = Guess(Role.LABEL, Text("the program that wrote the file adds it to every row."))
CLASS_CODE = Guess(
    Role.GROUP, Text("a few whole numbers under such a name, or in such a place, are class codes.")
)
CONSTANT = Guess(Role.IGNORED, Text("a constant carries no information."))
EMPTY = Guess(Role.IGNORED, Text("there are no values."))
MOSTLY_EMPTY = Guess(Role.IGNORED, Text("over half of the cells are empty."))
TOTALS = Guess(Role.IGNORED, Text("a pivot table’s total only repeats the other columns."))
SUBJECT = Guess(Role.SUBJECT, Text("rows that share it are alike, so every test keeps them together."))
NUMBERED_SUBJECT = Guess(
    Role.SUBJECT, Text("rows with the same number are alike, and rows with the next number are not.")
)
TIME = Guess(
    Role.TIME, Text("the variables are autocorrelated over it, so every test keeps the rows in order.")
)
TIME_INDEX = Guess(Role.TIME, Text("it has even steps, and the variables are autocorrelated over it."))

_BY_VALUES = {MEASUREMENT, EMPTY, MOSTLY_EMPTY, CONSTANT, CATEGORIES, NAMES}
_PIVOT_TOTALS = ("Grand Total", "Gesamtergebnis", "Total général", "총합계")
MOST_GROUPS, MOST_CLASS_CODES = 1000, 30
_JUDGED_ROWS = 5000


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


_ID_ENDINGS = _words(
    "id uuid guid key code zip zipcode postcode phone barcode ssn isbn fips "
    "blz plz iban kontonummer 번호 코드 학번"
)
_SERIAL_ENDINGS = _words("no nr num number # idx serial accession 순번 연번")
_ROW_NAMES = _words(
    "index row rows rowid rownames rownum rank 순위 line obs observation record case unnamed n° sno"
)
_SUBJECTS = _words(
    "sample subject patient participant student customer specimen animal mouse run trial respondent "
    "name model car item product player person station well 지점"
)
_NUMBERED = _SUBJECTS | _words("serial accession account card order invoice check cheque reference lot vial")
# Names that mean a part of a date only in the company of the others.
_CLOCKS = (_words("yy #yy yyyy mm dd hh ss"), _words("hour minute second"), _words("mo dy"))
_LONG_CLOCK_PARTS = _words("yy #yy yyyy hh hour")
# The columns that give a program away, and those that it adds to each row: Qualtrics, featureCounts.
_DURATION = "duration (in seconds)"
_BOOKKEEPING = (
    (
        {"responseid", _DURATION},
        {_DURATION, *_words("status progress finished locationlatitude locationlongitude")},
    ),
    (_words("geneid chr start end strand length"), _words("start end length")),
)
_YEARS = _words("year yr année annee jahr año anno 년도 연도 년")
_CALENDAR = _words("month day doy week weekday quarter hour 월 일")
_DATES = _words("date datetime timestamp epoch datum fecha 날짜 일자")
_CLASSES = _words(
    "class classe klasse group grp gruppe groupe type label target species sex gender category cluster batch "
    "status origin treatment condition cultivar variety diagnosis outcome region site cohort genotype strain "
    "block replicate rep plate fold digit 그룹 집단 분류 종류 성별 반 학년 등급 품종"
)
_MEASURES = _words(
    "age dose weight height length width depth mass temp temperature size count score concentration conc "
    "distance volume price pressure speed ph hours years x y z"
)
_CONDITIONS = _words("time minutes hours days age dose depth temp temperature 시료 샘플 시간")
_INDIVIDUALS = _words(
    "subject subj patient participant student customer specimen animal mouse rat donor respondent player "
    "person user individual id 개체 환자 피험자 참가자"
)
_TIME_AXES = _words(
    "t time times timestep timepoint step period epoch frame visit year years month months week weeks "
    "day days hour hours minute minutes seconds zeit temps tiempo 시간 시점"
)
_CALENDAR_PARTS = tuple(
    map(
        _words,
        [
            "quarter",
            "month mo mm 월",
            "week",
            "day dy dd doy 일",
            "weekday",
            "hour hh",
            "minute",
            "second ss",
        ],
    )
)
_TOKEN = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|#")
_UNNAMED = re.compile(r"|Unnamed: [\d.]+|\.\.\.\d+")


def with_guessed_roles(columns: list[Column], written_names: dict[int, str]) -> list[Column]:
    """`written_names` holds each column's name as the file has it, which is blank where it has none."""
    numeric = [column for column in columns if isinstance(column, NumberColumn)]
    setting = _Setting(columns, numeric, written_names)
    length = len(numeric[0].values) if numeric else 0
    guesses = [
        _guess_number_role(column, written_names[column.id], setting)
        if guess is MEASUREMENT and isinstance(column, NumberColumn)
        else guess
        for column, guess in zip(columns, _guesses_by_values(columns, length), strict=True)
    ]
    return _with_guesses(columns, guesses)


def guessed_again(table: Table) -> Table:
    """Follow a change of cells, where the values alone decide. Names and places have had their say."""
    columns = table.columns
    # Rows that are still blank do not make a column mostly empty.
    length = len(table) - min(column.missing for column in columns)
    pairs = zip(columns, _guesses_by_values(columns, length), strict=True)
    guesses = [guess if column.guess in _BY_VALUES else column.guess for column, guess in pairs]
    return replace(table, columns=tuple(_with_guesses(columns, guesses)))


def _with_guesses(columns: Sequence[Column], guesses: list[Guess]) -> list[Column]:
    pairs = zip(columns, guesses, strict=True)
    return [column if guess is column.guess else replace(column, guess=guess) for column, guess in pairs]


def _guesses_by_values(columns: Sequence[Column], length: int) -> list[Guess]:
    """A column is mostly empty if it fills under half of `length` rows."""
    numeric = [column for column in columns if isinstance(column, NumberColumn)]
    observed = np.array([column.store.shape[1] - column.missing for column in numeric])
    constant = is_constant(np.array([c.low for c in numeric]), np.array([c.high for c in numeric]))
    kinds = np.select([observed == 0, 2 * observed < length, constant], [0, 1, 2], 3).tolist()
    numbers = map((EMPTY, MOSTLY_EMPTY, CONSTANT, MEASUREMENT).__getitem__, kinds)
    return [
        guess_text_role(column) if isinstance(column, TextColumn) else next(numbers) for column in columns
    ]


def guess_text_role(column: TextColumn) -> Guess:
    names, observed = column.levels.names, len(column.levels.codes) - column.missing
    if not names:
        return EMPTY
    if sum(map(is_date, names[:20])) > 0.8 * len(names[:20]):
        return DATES
    return CATEGORIES if 1 < len(names) <= min(MOST_GROUPS, 0.67 * observed) else NAMES


def names_an_identifier(name: str) -> bool:
    words = _words_in(name)
    ends_so = bool(words) and (words[-1] in _ID_ENDINGS or words[0] == "id")
    return ends_so or name.endswith(("번호", "코드"))


def names_its_rows(name: str, position: int) -> bool:
    """Tell whether words among a column's numbers are as good as they are: sample 12b beside sample 12."""
    return names_an_identifier(name) or (position == 0 and name.casefold() in _SUBJECTS)


def describes_samples(name: str) -> bool:
    """Tell whether a name suits the column that tells samples apart, as Patient ID and Year do."""
    return not (
        _SUBJECTS - {"name", "item"} | _YEARS | _CALENDAR | _DATES | _CLASSES | _CONDITIONS
    ).isdisjoint(_words_in(name))


def names_a_subject(name: str) -> bool:
    words = _words_in(name)
    return bool(words) and words[-1] in _INDIVIDUALS | _SERIAL_ENDINGS and words[0] in _INDIVIDUALS


def names_a_class(name: str) -> bool:
    return not _CLASSES.isdisjoint(_words_in(name)[-1:])


def names_a_measurement(name: str) -> bool:
    return "(" in name or not _MEASURES.isdisjoint(_words_in(name))


def names_a_time(name: str) -> bool:
    """Tell whether a name suits a time axis, as "t" and "Time (s)" do."""
    words = _words_in(name.partition("(")[0])
    # T is a temperature, and t1 one of a set.
    is_plain = name != "T" and not name[-1:].isdigit()
    return (
        is_plain
        and 0 < len(words) <= 2
        and words[0] in _TIME_AXES
        and (len(words) == 1 or words[0] == "time")
    )


def calendar_part(name: str) -> int:
    """Return how fine a part of a date the name stands for, from 1 for the quarter; or else 0."""
    return next((rank for rank, part in enumerate(_CALENDAR_PARTS, 1) if name.casefold() in part), 0)


def _words_in(name: str) -> list[str]:
    return [word.casefold() for word in _TOKEN.findall(name)]


class _Setting:
    """What the rest of the table says about a column."""

    def __init__(self, columns: list[Column], numeric: list[NumberColumn], written: dict[int, str]) -> None:
        length = len(numeric[0].values) if numeric else 0
        self.has_header = any(written.values())
        # A margin of empty columns is no part of the table.
        edges = [c for c in (*columns[:12], *columns[-12:]) if written[c.id] or c.missing < length] or columns
        self.first, self.last, self.numeric = edges[0].id, edges[-1].id, len(numeric)
        names = {column.name.casefold() for column in columns[:12]}
        self.clock = {name for parts in _CLOCKS if len(parts & names) > 1 for name in parts}
        self.bookkeeping = {name for signs, added in _BOOKKEEPING if signs <= names for name in added}
        # pandas and R write their row labels first, and again each time that the table is saved.
        self.index_end = next((c.id for c in columns if not _UNNAMED.fullmatch(written[c.id])), 0)
        fractional = [column.id for column in numeric if not _has_whole_ends(column)]
        self.mostly_fractions = 2 * len(fractional) >= len(numeric) - 1 > 0
        # In a transposed expression table, coded annotations come before a long run of measurements.
        self.annotations_end = fractional[0] if len(fractional) >= max(20, 0.8 * len(numeric)) else 0


def _has_whole_ends(column: NumberColumn) -> bool:
    return column.low.is_integer() and column.high.is_integer()


class _WholeNumbers:
    """A column that may be something other than a measurement. Its values are looked at only when asked."""

    def __init__(self, column: NumberColumn) -> None:
        self.column, self.low, self.high = column, column.low, column.high

    @cached_property
    def values(self) -> Vector:
        values = self.column.values
        return values[~np.isnan(values)] if self.column.missing else values

    @cached_property
    def distinct(self) -> int:
        return len(np.unique(self.values[:_JUDGED_ROWS]))

    @property
    def are_whole(self) -> bool:
        return np.array_equal(self.values, np.round(self.values))

    @property
    def distinct_share(self) -> float:
        return self.distinct / len(self.values[:_JUDGED_ROWS])

    @property
    def are_few(self) -> bool:
        return self.distinct <= MOST_CLASS_CODES and self.distinct_share <= 0.67

    @property
    def count_rows(self) -> bool:
        return self.low in (0, 1) and self.distinct_share == 1 and _steps_by_one(self.values)

    @property
    def are_years(self) -> bool:
        return 1800 <= self.low <= self.high <= 2200

    @property
    def are_dates(self) -> bool:
        """As in 20240131."""
        if not 19000101 <= self.low <= self.high <= 21001231:
            return False
        return bool(np.isin(self.values % 100, range(1, 32)).all() and (self.values // 100 % 100 <= 12).all())


def _guess_number_role(column: NumberColumn, name: str, setting: _Setting) -> Guess:
    folded = name.casefold()
    if column.id == setting.last and setting.numeric > 2 and name in _PIVOT_TOTALS:
        return TOTALS
    if folded in setting.bookkeeping:
        return BOOKKEEPING
    # Mo and Dy are also elements.
    is_on_clock = folded in setting.clock and (column.high <= 60 or folded in _LONG_CLOCK_PARTS)
    if is_on_clock and _has_whole_ends(column) and _WholeNumbers(column).are_whole:
        return DATES
    if folded in _CALENDAR and 0 <= column.low <= column.high <= 367:
        return DATES
    if column.low > 9999 and _counts_days_or_seconds(column, name):
        return DATES
    if not _has_whole_ends(column):
        return MEASUREMENT
    numbers = _WholeNumbers(column)
    guess = _guess_from_name(numbers, name, setting) or _guess_from_place(numbers, name, setting)
    return guess if guess and numbers.are_whole else MEASUREMENT


def _counts_days_or_seconds(column: NumberColumn, name: str) -> bool:
    words = _words_in(name)
    return bool(_DATES & set(words[-1:])) or ("time" in words and column.low > 5e8)


def _guess_from_name(numbers: _WholeNumbers, name: str, setting: _Setting) -> Guess | None:
    words = _words_in(name)
    last, alone = words[-1] if words else "", len(words) == 1
    # "Years of service" and "cells per plate" are amounts.
    is_amount = bool({"of", "per"} & set(words)) and "birth" not in words
    if _YEARS & set(words) and not is_amount:
        has_two_digits = last in _YEARS and numbers.low >= 10 and numbers.high <= min(numbers.low + 40, 99)
        if numbers.are_years or has_two_digits:
            return YEARS
    if names_an_identifier(name) or (alone and last in _SUBJECTS) or _is_serial(numbers, name, setting):
        return COUNTER if numbers.count_rows else CLASS_CODE if numbers.are_few else IDENTIFIER
    names_classes = last in _CLASSES or (last in _SERIAL_ENDINGS and _CLASSES & set(words))
    return CLASS_CODE if names_classes and not is_amount and numbers.are_few else None


def _is_serial(numbers: _WholeNumbers, name: str, setting: _Setting) -> bool:
    """A sample number is one, but a cell number and the gas NO are measured."""
    words = _words_in(name)
    if not words or not (words[-1] in _SERIAL_ENDINGS or (len(words) == 1 and words[0] in _ROW_NAMES)):
        return False
    if name.startswith("NO") or name[-1].isdigit():
        return numbers.count_rows
    if _NUMBERED & set(words):
        return True
    if numbers.distinct_share < 1:
        return False
    return (len(words) == 1 and numbers.column.id in (setting.first, setting.index_end)) or _steps_by_one(
        numbers.values
    )


def _guess_from_place(numbers: _WholeNumbers, name: str, setting: _Setting) -> Guess | None:
    """Labels and classes stand at the edges of a table, or have no name to go by."""
    position, unnamed = numbers.column.id, bool(_UNNAMED.fullmatch(name))
    span = numbers.high - numbers.low
    if unnamed and numbers.are_years and span <= 130 and numbers.high < 2050:
        return YEARS if setting.mostly_fractions or position in (setting.first, setting.last) else None
    is_first, is_annotation = position == setting.first, position < setting.annotations_end
    if position < setting.index_end and not numbers.are_dates:
        # The count starts again where tables were put end to end.
        if numbers.count_rows or (numbers.low in (0, 1) and np.mean(np.diff(numbers.values) == 1) > 0.7):
            return COUNTER
        if numbers.distinct_share == 1:
            return IDENTIFIER
    if not (is_first or is_annotation or position == setting.last):
        return None
    if numbers.are_dates:
        return DATES
    # R calls a column of row numbers X.
    if names_a_measurement(name) and name != "X":
        return None
    # A small typed matrix may well start 1, 2, 3.
    is_telling = len(numbers.values) >= 10 or (unnamed and (setting.has_header or setting.mostly_fractions))
    if is_first and numbers.count_rows and setting.numeric >= 3 and is_telling:
        return COUNTER
    if setting.numeric < 3 or not (is_annotation or (unnamed and setting.mostly_fractions)):
        return None
    if is_first and unnamed and numbers.low > 9999 and numbers.distinct_share > 0.9:
        return IDENTIFIER
    is_coded = numbers.distinct <= 10 and span < 2 * numbers.distinct and numbers.distinct_share <= 0.25
    return CLASS_CODE if is_coded else None


def _steps_by_one(values: Vector) -> bool:
    """Row numbers count up, with a few gaps where rows were deleted."""
    steps = np.diff(values)
    return bool((steps > 0).all() and np.count_nonzero(steps == 1) >= 0.8 * len(steps))
