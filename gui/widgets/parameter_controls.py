"""The control for a declared parameter of a method or a preparation step."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from math import log2
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QSlider, QWidget

from engine.core.parameters import (
    ChoiceParameter,
    ColumnParameter,
    ColumnsParameter,
    ExpressionParameter,
    IntegerParameter,
    Parameter,
    RealParameter,
    TextParameter,
    Values,
    WordsParameter,
)
from engine.core.table import Table
from engine.core.text import number, shorten, tr
from engine.stats.prepare.steps.base import COLUMNS
from gui.widgets.choices import DropDown
from gui.widgets.column_list import NameChooser
from gui.widgets.controls import Spinner, described, label, styled
from gui.widgets.expression_edit import ExpressionEdit, FilterEdit, LiveLineEdit
from gui.widgets.layouts import row
from gui.widgets.word_order import WordOrder

STEPS_PER_DOUBLING = 8

# Is given the values that the user changed, and the gesture whose changes make one undo step.
Change = Callable[[Values, Hashable], object]


@dataclass(frozen=True)
class ParameterControl:
    """A parameter's widget, and the way to show it the current values."""

    parameter: Parameter[Any]
    widget: QWidget
    show: Callable[[Values], object]
    # Gives it the table whose columns it can name.
    offer: Callable[[Table], object] = lambda table: None
    # Its share of a row's spare width.
    stretch: int = 0


def parameter_control(parameter: Parameter[Any], change: Change) -> ParameterControl:
    name, tip, optional = str(parameter.title), str(parameter.description), parameter.default is None

    def act(value: object) -> None:
        change({parameter.name: value}, None)

    def type_in(text: str, gesture: Hashable) -> None:
        change({parameter.name: text}, gesture)

    widget: DropDown[Any] | LiveLineEdit
    match parameter:
        case RealParameter(is_factor=True):
            slider = FactorSlider(parameter, change)
            return ParameterControl(parameter, slider, slider.show_values)
        case RealParameter():
            box = described(
                NumberBox((parameter.low, parameter.high), optional or parameter.unbounded, act), name, tip
            )
            if parameter.unbounded:
                box.setPlaceholderText(tr("No limit"))
            return ParameterControl(
                parameter,
                box,
                lambda values: box.show_value(
                    None if parameter.is_blank(value := parameter.of(values)) else value
                ),
            )
        case ColumnsParameter():
            chooser = NameChooser(
                name, tip, tr("All that apply") if parameter is COLUMNS else tr("Choose columns"), act
            )
            return ParameterControl(
                parameter,
                chooser,
                lambda values: chooser.show_names(parameter.of(values)),
                lambda table: chooser.offer_names([each.name for each in table.columns]),
                1,
            )
        case WordsParameter():
            order = WordOrder(name, act)
            return ParameterControl(parameter, order, order.show_values, order.offer, 3)
        case ColumnParameter():
            return _column_control(parameter, DropDown(name, tip, act))
        case ExpressionParameter(is_condition=True):
            built = FilterEdit(name, tip, type_in)
            return ParameterControl(
                parameter, built, lambda values: built.show_value(parameter.of(values)), built.offer, 1
            )
        case ExpressionParameter():
            typed = ExpressionEdit(name, tip, type_in)
            return ParameterControl(
                parameter, typed, lambda values: typed.show_value(parameter.of(values)), typed.offer, 3
            )
        case TextParameter():
            widget = LiveLineEdit(name, tip, type_in)
        case ChoiceParameter():
            widget = DropDown(name, tip, act, {key: str(title) for key, title in parameter.choices.items()})
        case IntegerParameter() if parameter.special:
            titles = {count: str(count) for count in range(parameter.low, parameter.high + 1)}
            widget = DropDown(
                name, tip, act, titles | {key: str(title) for key, (_, title) in parameter.special.items()}
            )
        case IntegerParameter():
            # A spin box shows its special text at its minimum.
            low, high = parameter.low - optional, parameter.high
            spinner = Spinner(name, tip, lambda count: act(None if optional and count == low else count))
            spinner.setSpecialValueText(tr("Automatic") if optional else "")
            spinner.setSingleStep(parameter.step)
            return ParameterControl(
                parameter, spinner, lambda values: spinner.show_value(parameter.of(values) or low, low, high)
            )
        case _:
            raise TypeError(parameter)
    return ParameterControl(parameter, widget, lambda values: widget.show_value(parameter.of(values)))


def _column_control(parameter: ColumnParameter, choice: DropDown[str]) -> ParameterControl:
    """Either the name or the table may come first."""
    known: dict[str, Any] = {}

    def show(values: Values) -> None:
        known[parameter.name] = parameter.of(values)
        choice.show_value(parameter.of(values))

    def offer(table: Table) -> None:
        choice.offer({each.name: shorten(each.name, 60) for each in table.columns if parameter.fits(each)})
        show(known)

    choice.setPlaceholderText(tr("Choose a column"))
    return ParameterControl(parameter, choice, show, offer, 1)


class NumberBox(QLineEdit):
    """A number within limits. With `optional`, a blank box stands for None."""

    def __init__(self, limits: tuple[float, float], optional: bool, act: Callable[[Any], object]) -> None:
        super().__init__(placeholderText=tr("Automatic") if optional else "", clearButtonEnabled=optional)
        self._limits, self._optional, self._act = limits, optional, act
        self._shown: float | None = None
        self.editingFinished.connect(self._take)
        self.textEdited.connect(self._check)

    def show_value(self, value: float | None) -> None:
        if value != self._shown or not self.isModified():
            self._shown = value
            self.setText("" if value is None else f"{value:.12g}")
            styled(self, "")

    def _typed(self) -> float | None:
        try:
            return float(self.text().replace("−", "-").replace(",", "."))
        except ValueError:
            return None

    def _check(self) -> None:
        typed, (low, high) = self._typed(), self._limits
        styled(self, "" if not self.text() or (typed is not None and low <= typed <= high) else "error")
        if self._optional and not self.text():
            self._act(None)

    def _take(self) -> None:
        """What is out of range goes to the nearest limit; what is no number goes back to what was there."""
        typed, modified = self._typed(), self.isModified()
        self.setModified(False)
        if modified and typed is not None and typed == typed:
            self._act(min(max(typed, self._limits[0]), self._limits[1]))
        self.show_value(self._shown)


class FactorSlider(QWidget):
    """A logarithmic slider: each notch multiplies by the same factor. One drag is one undo step."""

    def __init__(self, parameter: RealParameter[float], change: Change) -> None:
        name = str(parameter.title)
        super().__init__(accessibleName=name)
        self.slider = described(QSlider(Qt.Orientation.Horizontal), name, str(parameter.description))
        self.slider.setPageStep(STEPS_PER_DOUBLING)
        self.slider.setRange(_notch(parameter.low), _notch(parameter.high))
        self._readout = label(look="muted")
        self._readout.setFixedWidth(42)
        self.setLayout(row((self.slider, 1), self._readout, gap=4))
        self._parameter, self._change, self._drag = parameter, change, object()
        self.slider.valueChanged.connect(self._move)
        self.slider.sliderPressed.connect(self._start_drag)

    def _start_drag(self) -> None:
        self._drag = object()

    def _move(self, notch: int) -> None:
        values: dict[str, float | None] = {self._parameter.name: 2 ** (notch / STEPS_PER_DOUBLING)}
        if rival := self._parameter.overridden_by:
            values[rival] = None
        self._change(values, self._drag if self.slider.isSliderDown() else None)

    def show_values(self, values: Values) -> None:
        factor = self._parameter.of(values)
        self.slider.blockSignals(True)
        self.slider.setValue(_notch(factor))
        self.slider.blockSignals(False)
        self._readout.setText(f"×{number(factor, 2)}" if self._parameter.applies(values) else "–")


def _notch(factor: float) -> int:
    return round(STEPS_PER_DOUBLING * log2(factor))
