"""The widgets that the simulations share."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QSlider, QStyle, QWidget

from gui.theme import TIGHT
from gui.widgets.controls import described, label
from gui.widgets.layouts import column

HANDLE_WIDTH = 14


class DiscreteSlider(QSlider):
    """A slider over a list of values. `act` gets the value when the user moves it."""

    def __init__(self, name: str, tip: str, stops: Sequence[float], act: Callable[[float], object]) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        described(self, name, tip)
        self.offer(stops)
        self.valueChanged.connect(lambda index: act(self.stops[index]))

    def offer(self, stops: Sequence[float]) -> None:
        self.stops = stops
        with QSignalBlocker(self):
            self.setMaximum(len(stops) - 1)

    def show_value(self, value: float) -> None:
        with QSignalBlocker(self):
            self.setValue(int(np.abs(np.subtract(self.stops, value)).argmin()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Jump to the pressed position, instead of moving by a page step."""
        x = round(event.position().x()) - HANDLE_WIDTH // 2
        self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), x, self.width() - HANDLE_WIDTH))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            self.mousePressEvent(event)


class Readout(QWidget):
    """A number in large type under its name."""

    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        self.name, self.value = label(name, "small"), label("", "title")
        described(self, name, tip)
        self.setLayout(column(self.name, self.value, gap=0, margin=TIGHT))
