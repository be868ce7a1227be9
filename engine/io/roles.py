"""Guessing each column's role. A number is a variable unless its values bear out its name or place."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.core.recipe import Role
from engine.core.table import MEASUREMENT, Column, Guess, NumberColumn, Table, TextColumn, is_constant
from engine.core.text import Text
from engine.io.cells import is_date, pattern_of
from engine.io.numbering import CYCLING_SHARE, FEWEST_NUMBERED, LEVELS_PER_ROW, REGULAR_SHARE, Numbering
from engine.io.programs import bookkeeping_columns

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
RESPONSE = Guess(Role.SUPPLEMENTARY, Text("a named column among wavelengths is no part of the spectrum."))
ANNOTATION = Guess(Role.SUPPLEMENTARY, Text("it stands above the data, and describes the samples."))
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
MOST_GROUPS = 1000
_JUDGED_COLUMNS = 60
# Fewer rows that start 1, 2, 3 may be a typed matrix.
_FEWEST_COUNTED_ROWS = 10


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


_ID_ENDINGS = _words(
    "id uuid guid seqn zip zipcode postcode barcode ssn isbn fips blz plz iban kontonummer 번호 코드 학번"
)
_CODE_ENDINGS = _words("key code phone")
_SERIAL_ENDINGS = _words("no nr num number # idx serial accession 순번 연번")
_ROW_NAMES = _words(
    "index row rows rowid rownames rownum rank 순위 line obs observation record case unnamed n° sno"
)
_SUBJECTS = _words(
    "sample subject patient participant student customer specimen animal mouse run trial respondent "
    "name model car item product player person station well 지점"
)
_NUMBERED = _SUBJECTS | _words("serial accession account card order invoice check cheque reference lot vial")
_YEARS = _words("year yr yy yyyy année annee jahr año anno 년도 연도 년")
# The parts of a date, coarsest first, and how far each counts.
_CALENDAR = (
    (_words("quarter"), 4),
    (_words("month mo mm 월"), 12),
    (_words("week"), 53),
    (_words("day dy dd 일"), 31),
    (_words("doy"), 366),
    (_words("weekday"), 7),
    (_words("hour hh"), 24),
    (_words("minute"), 60),
    (_words("second ss"), 60),
)
_CALENDAR_TOPS = {name: top for names, top in _CALENDAR for name in names}
# These are also elements, units and ordinary words, so they need the company of another part.
_DOUBTFUL_PARTS = _words("mo mm dy dd hh ss minute second")
_DATES = _words("date datetime timestamp epoch datum fecha 날짜 일자")
# Only the first of these are never the name of a rating or a count.
_SURE_CLASSES = _words(
    "class classe klasse group grp gruppe groupe label target species sex gender category cluster batch "
    "cultivar diagnosis cohort genotype digit 그룹 집단 분류 종류 성별 반 학년 품종"
)
_CLASSES = _SURE_CLASSES | _words(
    "type status origin treatment condition variety outcome region site strain "
    "block replicate rep plate fold 등급"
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
# Statistics offices put years under these, or months as 2024.01 or 202401.
_PERIODS = _words("period 시점 기간")
# CASEID is two words, and LIPID one.
_BEFORE_ID = (
    _INDIVIDUALS | _NUMBERED | _ROW_NAMES | _words("resp pat pt usubj hh household emp cust school site")
)
# iPhone is one word, and userId two.
_TOKEN = re.compile(r"\b[a-z][A-Z][a-z]{2,}|[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|#|\d+")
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
    return _with_guesses(columns, _alike_among_siblings(columns, guesses))


def _alike_among_siblings(columns: list[Column], guesses: list[Guess]) -> list[Guess]:
    """Numbered columns, such as item1 to item12, are set aside all together or not at all."""
    if _BY_VALUES.issuperset(guesses):
        return guesses
    stems = [pattern_of(column.name) for column in columns]
    measured = {stem for stem, guess in zip(stems, guesses, strict=True) if guess is MEASUREMENT}
    measured -= {"Column 0", "Unnamed: 0", "...0"}
    return [
        MEASUREMENT if stem in measured and guess not in _BY_VALUES else guess
        for stem, guess in zip(stems, guesses, strict=True)
    ]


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
    if sum(map(is_date, names[:20])) > REGULAR_SHARE * len(names[:20]):
        return DATES
    return CATEGORIES if 1 < len(names) <= min(MOST_GROUPS, LEVELS_PER_ROW * observed) else NAMES


def names_an_identifier(name: str) -> bool:
    words = _words_in(name)
    ends_so = bool(words) and (words[-1] in _ID_ENDINGS | _CODE_ENDINGS or words[0] == "id")
    return ends_so or name.endswith(("번호", "코드"))


def names_its_rows(name: str, position: int) -> bool:
    """Tell whether words among a column's numbers are as good as they are: sample 12b beside sample 12."""
    return names_an_identifier(name) or (position == 0 and name.casefold() in _SUBJECTS)


def describes_samples(name: str) -> bool:
    """Tell whether a name suits the column that tells samples apart, as Patient ID and Year do."""
    times = _YEARS | _DATES | _CALENDAR_TOPS.keys() - _DOUBTFUL_PARTS
    return not (_SUBJECTS - {"name", "item"} | times | _CLASSES | _CONDITIONS).isdisjoint(_words_in(name))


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
    return next((rank for rank, (part, _) in enumerate(_CALENDAR, 1) if name.casefold() in part), 0)


def _words_in(name: str) -> list[str]:
    words = [word.casefold() for word in _TOKEN.findall(name)]
    if words and words[-1].endswith("id") and words[-1][:-2] in _BEFORE_ID:
        words[-1:] = words[-1][:-2], "id"
    return words


class _Setting:
    """What the rest of the table says about a column."""

    def __init__(self, columns: list[Column], numeric: list[NumberColumn], written: dict[int, str]) -> None:
        length = len(numeric[0].values) if numeric else 0
        self.has_header = any(written.values())
        # A margin of empty columns is no part of the table.
        edges = [c for c in (*columns[:12], *columns[-12:]) if written[c.id] or c.missing < length] or columns
        self.first, self.last, self.numeric = edges[0].id, edges[-1].id, numeric
        names = {column.name.casefold() for column in columns[:12]}
        self.date_parts = {name.lstrip("#") for name in names} & (_YEARS | _CALENDAR_TOPS.keys())
        self.bookkeeping = bookkeeping_columns(names)
        # pandas and R write their row labels first, and again each time that the table is saved.
        self.index_end = next((c.id for c in columns if not _UNNAMED.fullmatch(written[c.id])), 0)
        fractional = [column.id for column in numeric if not _has_whole_ends(column)]
        self.mostly_fractions = 2 * len(fractional) >= len(numeric) - 1 > 0
        # In a transposed expression table, coded annotations come before a long run of measurements.
        self.annotations_end = fractional[0] if len(fractional) >= max(20, 0.8 * len(numeric)) else 0

    def has_peers(self, column: NumberColumn) -> bool:
        """Tell whether most other columns are ratings of about the same range, or also counts from 0."""
        others = [other for other in self.numeric[:_JUDGED_COLUMNS] if other is not column]
        reach = (column.high - column.low) / 2
        peers = sum(
            _has_whole_ends(other)
            and (
                abs(other.low - column.low) + abs(other.high - column.high) <= reach
                or (other.low == column.low == 0 and column.high > 1)
            )
            for other in others
        )
        return peers >= max(len(others) / 2, 2)


def _has_whole_ends(column: NumberColumn) -> bool:
    return column.low.is_integer() and column.high.is_integer()


def _guess_number_role(column: NumberColumn, name: str, setting: _Setting) -> Guess:
    folded = name.casefold()
    if column.id == setting.last and len(setting.numeric) > 2 and name in _PIVOT_TOTALS:
        return TOTALS
    if folded in setting.bookkeeping:
        return BOOKKEEPING
    if folded in _CALENDAR_TOPS and _is_part_of_date(Numbering(column), folded, setting):
        return DATES
    if column.low > 9999 and _counts_days_or_seconds(column, name):
        return DATES
    if folded in _PERIODS and any(1900 * k <= column.low <= column.high < 2100 * k for k in (1, 100)):
        return YEARS
    if not _has_whole_ends(column):
        return MEASUREMENT
    numbers = Numbering(column)
    guess = _guess_from_name(numbers, name, setting) or _guess_from_place(numbers, name, setting)
    return guess if guess and numbers.are_whole else MEASUREMENT


def _is_part_of_date(numbers: Numbering, name: str, setting: _Setting) -> bool:
    """A column called "day" may also hold the calls made by day."""
    top = _CALENDAR_TOPS[name]
    # NOAA's mm is also the minute.
    fits = numbers.low >= 0 and numbers.high <= (60 if name == "mm" else top)
    others = setting.date_parts - {name}
    if name in _DOUBTFUL_PARTS:
        return fits and (len(others) > 1 or bool(others & {"hh", "hour", "mm"})) and numbers.are_whole
    is_full = numbers.low <= 1 and numbers.high >= 0.9 * top and not setting.has_peers(numbers.column)
    return (fits and (bool(others) or is_full)) or numbers.are_arranged or numbers.are_in_cycles


def _counts_days_or_seconds(column: NumberColumn, name: str) -> bool:
    words = _words_in(name)
    return bool(_DATES & set(words[-1:])) or ("time" in words and column.low > 5e8)


def _guess_from_name(numbers: Numbering, name: str, setting: _Setting) -> Guess | None:
    if not (words := _words_in(name)):
        return None
    last, alone = words[-1], len(words) == 1
    # "Years of service" and "cells per plate" are amounts.
    if {"of", "per"} & set(words) and "birth" not in words:
        return None
    if not _YEARS.isdisjoint(words):
        has_two_digits = last in _YEARS and numbers.low >= 10 and numbers.high <= min(numbers.low + 40, 99)
        if numbers.are_years or (has_two_digits and (numbers.low >= 40 or numbers.are_arranged)):
            return YEARS
    if _is_identifier(numbers, name, words, setting):
        return COUNTER if numbers.count_rows else CLASS_CODE if numbers.are_few else IDENTIFIER
    is_coded = last == "code" or (last in _SERIAL_ENDINGS and not _CLASSES.isdisjoint(words))
    if not ((last in _CLASSES or is_coded) and numbers.are_few):
        return None
    # Counts thin out into values that occur once.
    are_codes = numbers.low <= 1 and bool(np.mean(numbers.sizes > 1) >= REGULAR_SHARE)
    if alone and last in _SURE_CLASSES:
        are_codes = are_codes or len(numbers.sizes) < FEWEST_NUMBERED
    elif setting.has_peers(numbers.column):
        are_codes = False
    return CLASS_CODE if are_codes or numbers.are_arranged else None


def _is_identifier(numbers: Numbering, name: str, words: list[str], setting: _Setting) -> bool:
    """The less surely a name says so, the more the values must."""
    last, alone = words[-1], len(words) == 1
    is_first = numbers.column.id in (setting.first, setting.index_end)
    if numbers.low < 0:
        return False
    # ID is also Idaho, and an inner diameter.
    if (last in _ID_ENDINGS or words[0] == "id" or name.endswith(("번호", "코드")) or "postal" in words) and (
        name != "ID" or is_first or numbers.are_distinct
    ):
        return True
    if alone and last in ("subject", "subj", "participant", "respondent") and len(numbers.sizes) > 2:
        return not setting.has_peers(numbers.column) or numbers.are_arranged or is_first
    is_serial = last in _SERIAL_ENDINGS
    if (
        last in _CODE_ENDINGS
        or (alone and last in _SUBJECTS | {"id"})
        or (is_serial and _NUMBERED & {*words})
    ):
        if numbers.are_arranged or (is_serial and not alone):
            return True
        stands_first = is_first and numbers.are_distinct and last in _INDIVIDUALS | {"sample", "code", "key"}
        looks_assigned = (stands_first and alone) or numbers.are_counted_off
        looks_assigned |= numbers.are_long_codes and (is_first or last in _CODE_ENDINGS)
        return looks_assigned and not setting.has_peers(numbers.column)
    # A cell number and the gas NO are measured.
    if (is_serial or (alone and last in _ROW_NAMES)) and numbers.are_distinct:
        return numbers.count_up or (alone and is_first and name != "NO")
    return False


def _guess_from_place(numbers: Numbering, name: str, setting: _Setting) -> Guess | None:
    """Labels and classes stand at the edges of a table, or have no name to go by."""
    position, unnamed = numbers.column.id, bool(_UNNAMED.fullmatch(name))
    span = numbers.high - numbers.low
    if unnamed and numbers.are_years and span <= 130 and numbers.high < 2050:
        return YEARS if setting.mostly_fractions or position in (setting.first, setting.last) else None
    is_first, is_annotation = position == setting.first, position < setting.annotations_end
    if position < setting.index_end and not numbers.are_dates:
        # The count starts again where tables were put end to end.
        if numbers.low in (0, 1) and np.mean(np.diff(numbers.values) == 1) > CYCLING_SHARE:
            return COUNTER
        if numbers.are_distinct:
            return IDENTIFIER
    if not (is_first or is_annotation or position == setting.last):
        return None
    if numbers.are_dates:
        return DATES
    # R calls a column of row numbers X.
    if names_a_measurement(name) and name != "X":
        return None
    is_telling = unnamed and (setting.has_header or setting.mostly_fractions)
    if len(setting.numeric) < 3:
        return None
    if is_first and numbers.count_rows and (is_telling or len(numbers.values) >= _FEWEST_COUNTED_ROWS):
        return COUNTER
    if not (is_annotation or (unnamed and setting.mostly_fractions)):
        return None
    levels, rows = len(numbers.sizes), len(numbers.values)
    if is_first and unnamed and numbers.low > 9999 and levels > 0.9 * rows:
        return IDENTIFIER
    return CLASS_CODE if levels <= min(10, rows / 4) and span < 2 * levels else None
