"""The parameters of a method or a preparation step, each declared once.

Its control, its command-line option and the validation of its saved value all follow from the declaration.
"""

import csv
import io
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from engine.core.text import Text, shorten

T = TypeVar("T")
# By parameter name. A parameter that is absent has its default.
Values = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Parameter(ABC, Generic[T]):
    """A named value that the user can set. A default of None means that it is chosen automatically."""

    name: str
    title: Text
    # The control's tooltip and the option's help.
    description: Text
    default: T
    # The command-line option, where it is not the name.
    spelling: str = field(default="", kw_only=True)
    # Whether its control is folded away.
    advanced: bool = field(default=False, kw_only=True)
    # Whether it has any effect, given the other values.
    applies: Callable[[Values], bool] = field(default=lambda values: True, kw_only=True)

    @property
    def option(self) -> str:
        return self.spelling or "--" + self.name.replace("_", "-")

    def of(self, values: Values) -> T:
        value: T = values.get(self.name, self.default)
        return value

    def accepts(self, value: object) -> bool:
        """Validate a value from a file, which must not be able to ask for endless work."""
        return self.default is None if value is None else self._is_valid(value)

    def parse(self, text: str) -> T:
        """Read a value as it is typed on the command line. A ValueError says what would do."""
        with suppress(ValueError):
            if self._is_valid(value := self._convert(text)):
                return value
        raise ValueError(self._refusal(shorten(text)))

    def text(self, value: T) -> str:
        """Write a value as `parse` reads it."""
        return str(value)

    @abstractmethod
    def _convert(self, text: str) -> T: ...

    @abstractmethod
    def _is_valid(self, value: object) -> bool: ...

    @abstractmethod
    def _refusal(self, text: str) -> Text: ...


@dataclass(frozen=True, eq=False)
class IntegerParameter(Parameter[T]):
    """A whole number from `low` to `high`."""

    low: int
    high: int
    step: int = 1
    # Values outside that range which have a meaning of their own, each with the word to type and a title.
    special: Mapping[int, tuple[str, Text]] = field(default_factory=dict)

    def _convert(self, text: str) -> Any:
        named = {word: value for value, (word, _) in self.special.items()}
        return named[text] if text in named else int(text)

    def _is_valid(self, value: object) -> bool:
        return type(value) is int and (self.low <= value <= self.high or value in self.special)

    def _refusal(self, text: str) -> Text:
        return Text(
            "give a whole number from {low:g} to {high:g}, not “{text}”",
            low=self.low,
            high=self.high,
            text=text,
        )


@dataclass(frozen=True, eq=False)
class RealParameter(Parameter[T]):
    """A real number from `low` to `high`."""

    low: float
    high: float
    # Whether it is a factor, which is set with a logarithmic slider.
    is_factor: bool = False
    # An optional parameter that takes its place when given. Setting this one clears that one.
    overridden_by: str = ""
    # Whether its default, one of the limits, stands for no limit at all.
    unbounded: bool = False

    def is_blank(self, value: object) -> bool:
        return value is None or (self.unbounded and value == self.default)

    def text(self, value: T) -> str:
        return str(value).removesuffix(".0")

    def _convert(self, text: str) -> Any:
        return float(text)

    def _is_valid(self, value: object) -> bool:
        return isinstance(value, int | float) and self.low <= value <= self.high

    def _refusal(self, text: str) -> Text:
        return Text(
            "give a number from {low:g} to {high:g}, not “{text}”", low=self.low, high=self.high, text=text
        )


@dataclass(frozen=True, eq=False)
class ChoiceParameter(Parameter[T]):
    """One of a few values, each with a title. If they are True and False, its option is a flag."""

    choices: Mapping[T, Text]

    def _convert(self, text: str) -> Any:
        return next((value for value in self.choices if str(value) == text), text)

    def _is_valid(self, value: object) -> bool:
        return any(value == choice for choice in self.choices)

    def _refusal(self, text: str) -> Text:
        return Text(
            "give one of {choices}, not “{text}”", choices=", ".join(map(str, self.choices)), text=text
        )


class ListParameter(Parameter[Sequence[str]]):
    """Some texts, typed as a line of CSV."""

    def text(self, value: Sequence[str]) -> str:
        csv.writer(line := io.StringIO(), lineterminator="").writerow(value)
        return line.getvalue()

    def _convert(self, text: str) -> list[str]:
        return [name for name in next(csv.reader([text], skipinitialspace=True), []) if name]

    def _is_valid(self, value: object) -> bool:
        return isinstance(value, list) and bool(value) and all(isinstance(name, str) for name in value)


class ColumnsParameter(ListParameter):
    """Some columns, by name, so that it suits another file too."""

    def _refusal(self, text: str) -> Text:
        return Text("name at least one column")


class WordsParameter(ListParameter):
    """Words whose order matters."""

    def _refusal(self, text: str) -> Text:
        return Text("give the words in order, as in low,medium,high")


class TextParameter(Parameter[str]):
    """A line of text."""

    def _convert(self, text: str) -> str:
        return text

    def _is_valid(self, value: object) -> bool:
        return isinstance(value, str)

    def _refusal(self, text: str) -> Text:
        return Text("give a line of text")


@dataclass(frozen=True, eq=False)
class ColumnParameter(TextParameter):
    """One column, by name."""

    # Given a column, whether a control should offer it.
    fits: Callable[[Any], bool]


@dataclass(frozen=True, eq=False)
class ExpressionParameter(TextParameter):
    """A formula in the table's columns."""

    is_condition: bool = False
