"""Guessing each column's role from its name and its values."""

import re
from dataclasses import replace

import numpy as np

from engine.arrays import Vector
from engine.recipe import Role
from engine.tables.cells import is_date
from engine.tables.table import MEASUREMENT, Column, Guess, NumberColumn, TextColumn, is_constant
from engine.text import Text

CATEGORIES = Guess(Role.GROUP, Text("text can colour the plot, but never enters the fit."))
NAMES = Guess(Role.LABEL, Text("text can name the rows, but never enters the fit."))
DATES = Guess(Role.LABEL, Text("dates and times say when a row was measured, not what."))
YEARS = Guess(Role.LABEL, Text("a year says when a row was measured, not what."))
IDENTIFIER = Guess(Role.LABEL, Text("an identifier names a row and measures nothing."))
COUNTER = Guess(Role.LABEL, Text("a row number measures nothing."))
CLASS_CODE = Guess(
    Role.GROUP, Text("a few whole numbers under such a name, or in such a place, are class codes.")
)
CONSTANT = Guess(Role.IGNORED, Text("a constant carries no information."))
EMPTY = Guess(Role.IGNORED, Text("there are no values."))
MOSTLY_EMPTY = Guess(Role.IGNORED, Text("over half of the cells are empty."))

MOST_GROUPS, MOST_CLASS_CODES = 1000, 30


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


_ID_ENDINGS = _words("id uuid guid key code zip zipcode postcode phone barcode ssn isbn fips 번호 코드 학번")
_SERIAL_ENDINGS = _words("no nr num number # idx serial accession 순번 연번")
_ROW_NAMES = _words("index row rows rowid rownames rownum line obs observation record case unnamed n° sno")
_SUBJECTS = _words(
    "sample subject patient participant student customer specimen animal mouse run trial respondent"
)
_YEARS = _words("year yr année annee jahr año anno 년도 연도 년")
_CALENDAR = _words("month day doy week weekday quarter hour 월 일")
_DATES = _words("date datetime timestamp epoch datum fecha 날짜 일자")
_CLASSES = _words(
    "class classe klasse group grp gruppe groupe type label target species sex gender category cluster batch "
    "status origin treatment condition cultivar variety diagnosis outcome region site cohort genotype strain "
    "block replicate rep plate fold digit 그룹 집단 분류 종류 성별 등급 품종"
)
_MEASURES = _words(
    "age dose weight height length width depth mass temp temperature size count score concentration conc "
    "distance volume price pressure speed ph hours years x y z"
)
_TOKEN = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|#")
_UNNAMED = re.compile(r"|Unnamed: \d+|\.\.\.\d+")


def with_guessed_roles(columns: list[Column], written_names: dict[int, str]) -> list[Column]:
    """`written_names` holds each column's name as the file has it, which is blank where it has none."""
    numeric = [column for column in columns if isinstance(column, NumberColumn)]
    low, high = np.array([(column.low, column.high) for column in numeric]).reshape(-1, 2).T
    constant = {numeric[slot].id for slot in np.flatnonzero(is_constant(low, high))}
    fractional = sum(not (column.low.is_integer() and column.high.is_integer()) for column in numeric)
    setting = _Setting(columns, len(numeric), fractional)
    guessed: list[Column] = []
    for column in columns:
        if isinstance(column, TextColumn):
            guess = guess_text_role(column)
        elif column.missing == column.store.shape[1]:
            guess = EMPTY
        elif 2 * column.missing > column.store.shape[1]:
            guess = MOSTLY_EMPTY
        elif column.id in constant:
            guess = CONSTANT
        else:
            guess = _guess_number_role(column, written_names[column.id], setting)
        guessed.append(column if guess is column.guess else replace(column, guess=guess))
    return guessed


def guess_text_role(column: TextColumn) -> Guess:
    names, observed = column.levels.names, len(column.levels.codes) - column.missing
    if not names:
        return EMPTY
    if sum(map(is_date, names[:20])) > 0.8 * len(names[:20]):
        return DATES
    return CATEGORIES if 1 < len(names) <= min(MOST_GROUPS, 0.67 * observed) else NAMES


class _Setting:
    """What the rest of the table says about a column."""

    def __init__(self, columns: list[Column], numeric: int, fractional: int) -> None:
        self.first, self.last, self.numeric = columns[0].id, columns[-1].id, numeric
        self.mostly_fractions = 2 * fractional >= numeric - 1 > 0
        # In a transposed expression table, coded annotations come before a long run of measurements.
        first_fraction = (c.id for c in columns if isinstance(c, NumberColumn) and not c.high.is_integer())
        self.annotations_end = next(first_fraction, 0) if fractional >= max(20, 0.8 * numeric) else 0


def _guess_number_role(column: NumberColumn, name: str, setting: _Setting) -> Guess:
    if name.casefold() in _CALENDAR and 0 <= column.low <= column.high <= 367:
        return DATES
    if not (column.low.is_integer() and column.high.is_integer()):
        return MEASUREMENT
    words = [word.casefold() for word in _TOKEN.findall(name)]
    unnamed, last = bool(_UNNAMED.fullmatch(name)), words[-1] if words else ""
    is_first, alone = column.id == setting.first, len(words) == 1
    if last in _DATES and column.low > 9999:
        return DATES
    serial = last in _SERIAL_ENDINGS or (alone and last in _ROW_NAMES | _SUBJECTS)
    identifier = last in _ID_ENDINGS or words[:1] == ["id"] or name.endswith(("번호", "코드"))
    classes = last in _CLASSES and not {"of", "per"} & set(words)
    years = bool(_YEARS & set(words)) and not {"of", "per"} & set(words)
    placed = is_first or column.id == setting.last or column.id < setting.annotations_end
    if not (serial or identifier or classes or years or placed or (unnamed and column.low >= 1900)):
        return MEASUREMENT

    values = column.values[~np.isnan(column.values)] if column.missing else column.values
    if not np.array_equal(values, np.round(values)):
        return MEASUREMENT
    span = column.high - column.low
    if 1800 <= column.low <= column.high <= 2200 and (
        years or (unnamed and span <= 130 and column.high < 2050)
    ):
        return YEARS
    if years and last in _YEARS and 10 <= column.low <= column.high <= 99 and span <= 40:
        return YEARS
    distinct = len(np.unique(values[:5000]))
    unique, few = distinct == len(values[:5000]), distinct <= min(MOST_CLASS_CODES, 0.67 * len(values))
    counts_rows = unique and column.low in (0, 1) and _steps_by_one(values)
    if identifier or (serial and (unique or (alone and last in _SUBJECTS))):
        return COUNTER if counts_rows else CLASS_CODE if few else IDENTIFIER
    if few and (classes or (serial and _CLASSES & set(words))):
        return CLASS_CODE
    if 19000101 <= column.low <= column.high <= 21001231 and (values % 100 <= 31).all():
        return DATES
    if setting.numeric < 3 or "(" in name or (_MEASURES & set(words) and name != "X"):
        return MEASUREMENT
    if is_first and counts_rows and (len(values) >= 10 or unnamed):
        return COUNTER
    if (
        is_first
        and unnamed
        and distinct > 0.9 * len(values[:5000])
        and (setting.mostly_fractions and column.low > 9999)
    ):
        return IDENTIFIER
    coded = few and distinct <= 10 and span < 2 * distinct and len(values) >= 4 * distinct
    if coded and ((unnamed and setting.mostly_fractions) or column.id < setting.annotations_end):
        return CLASS_CODE
    return MEASUREMENT


def _steps_by_one(values: Vector) -> bool:
    """Row numbers count up, with a few gaps where rows were deleted."""
    steps = np.diff(values)
    return bool((steps > 0).all() and np.count_nonzero(steps == 1) >= 0.8 * len(steps))
