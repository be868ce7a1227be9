"""The form that generates a Gaussian cloud."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from engine.core.notices import InputError
from engine.core.table import exact_text
from engine.core.text import tr
from engine.teach.steps.scratch import FEWEST_POINTS, MOST_POINTS, Gaussian, read_mean
from gui.history import SettingsStore
from gui.pages.settings import StepsSettings
from gui.theme import GAP, TIGHT
from gui.widgets.choices import SegmentedControl
from gui.widgets.controls import Spinner, button, described, label
from gui.widgets.layouts import column, container, form, row
from gui.widgets.matrix_editor import MatrixEditor


class GaussianForm(QWidget):
    # With a Table, the gesture that it is part of, and whether that is a drag.
    generated = Signal(object, object, bool)

    def __init__(self, store: SettingsStore[StepsSettings]) -> None:
        super().__init__()
        self._store = store
        self._shown: Gaussian | None = None
        # Whether the points on show came from this form, so that a change to it makes them again.
        self.live = False
        self.dimensions = SegmentedControl[int](
            tr("Dimensions"),
            {2: (tr("2D"), tr("Generate two variables")), 3: (tr("3D"), tr("Generate three variables"))},
            lambda size: self._change(**vars(store.settings.gaussian.resized(size))),
        )
        self.covariance = MatrixEditor("C")
        self.covariance.edited.connect(
            lambda matrix: self._change(
                self.covariance.gesture, covariance=tuple(map(tuple, matrix.tolist()))
            )
        )
        tip = tr("The centre of the cloud on this axis")
        self.mean = [described(QLineEdit(), tr("Mean of {axis}", axis=axis), tip) for axis in "xyz"]
        for box in self.mean:
            box.editingFinished.connect(self._mean_entered)
        means = described(container(row(*self.mean, gap=TIGHT)), tr("Mean"), tr("The centre of the cloud"))
        self.count = Spinner(tr("Points"), tr("How many points to draw"), lambda n: self._change(count=n))
        self.seed = Spinner(
            tr("Seed"), tr("The same seed gives the same points"), lambda n: self._change(seed=n)
        )
        self.message = label("", "error", wrap=True)
        self.message.hide()
        self.generate = button(
            tr("Generate"),
            tr("Replace the points with a sample of this Gaussian"),
            lambda: self._make(True, object()),
            "primary",
        )
        layout = column(
            row(label(tr("Gaussian cloud"), "heading"), None, self.dimensions),
            self.covariance,
            form(means, self.count, self.seed),
            self.message,
            self.generate,
        )
        layout.setContentsMargins(0, GAP, 0, 0)
        self.setLayout(layout)
        store.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        gaussian = self._store.settings.gaussian
        if gaussian == self._shown:
            return
        self._shown = gaussian
        self.dimensions.show_value(len(gaussian.mean))
        if not np.array_equal(self.covariance.matrix, gaussian.covariance):
            self.covariance.set_matrix(np.array(gaussian.covariance))
        for axis, box in enumerate(self.mean):
            box.setVisible(axis < len(gaussian.mean))
            box.setText(exact_text(gaussian.mean[axis]) if axis < len(gaussian.mean) else "")
        self.count.show_value(gaussian.count, FEWEST_POINTS, MOST_POINTS)
        self.seed.show_value(gaussian.seed, 0, 2**31 - 1)

    def _change(self, drag: object = None, **fields: Any) -> None:
        """The form's change and the points that it makes are one undo step."""
        before, gesture = self._store.settings.gaussian, drag or object()
        self._store.set(tr("generate"), gesture, gaussian=replace(before, **fields))
        self._make(self.live and self._store.settings.gaussian != before, gesture, drag is not None)

    def _read_mean(self) -> tuple[float, ...]:
        return read_mean([box.text() for box in self.mean[: self.dimensions.value]])

    def _mean_entered(self) -> None:
        try:
            self._change(mean=self._read_mean())
        except InputError as error:
            self._complain(str(error))

    def _make(self, wanted: bool, gesture: object, dragging: bool = False) -> None:
        """Check what is typed, and if it is `wanted`, hand over its points."""
        try:
            self._store.set(
                tr("generate"),
                gesture,
                gaussian=replace(self._store.settings.gaussian, mean=self._read_mean()),
            )
            table = self._store.settings.gaussian.table()
        except InputError as error:
            self._complain(str(error))
            return
        self._complain("")
        if wanted:
            self.generated.emit(table, gesture, dragging)
            self.live = True

    def _complain(self, message: str) -> None:
        self.message.setText(message)
        self.message.setVisible(bool(message))
