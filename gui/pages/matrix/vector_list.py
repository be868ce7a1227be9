"""The probe and the user's own vectors, as numbers that can be typed."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from engine.core.notices import InputError
from engine.core.text import tr
from engine.teach.matrices.cells import read_vector, vector_text
from engine.teach.matrices.sentences import probe_report
from engine.teach.matrices.settings import MOST_REPEATS, VECTOR_NAMES
from gui.pages.matrix.store import SceneStore
from gui.theme import TIGHT
from gui.widgets.controls import Spinner, button, described, icon_button, label
from gui.widgets.layouts import column, container, form, row
from gui.widgets.matrix_editor import CommitLineEdit

# Where new vectors start.
STARTS = ((-1.0, 2.0, 1.0), (1.5, -1.0, 0.5), (-1.5, -1.0, 1.0), (-2.0, 0.5, -1.0))


class VectorList(QWidget):
    def __init__(self, store: SceneStore) -> None:
        super().__init__()
        self._store = store
        self.add = button(
            tr("Add a vector"), tr("Add a vector of your own, to drag or type"), self._add, "link"
        )
        self.probe = described(
            CommitLineEdit(), tr("Probe x"), tr("The probe's coordinates. On the picture, [ and ] turn it.")
        )
        self.probe.entered.connect(partial(self._enter, self.probe, None))
        self.report = label("", "muted", wrap=True)
        self.repeats = Spinner(
            tr("Repeats"),
            tr("How many times to apply the matrix to x"),
            lambda count: store.set(tr("repeats"), repeats=count),
        )
        self._form = form(self.probe, self.repeats)
        self._form.insertRow(1, self.report)
        self.entries, self.removers, self._rows = [], [], []
        for index, name in enumerate(VECTOR_NAMES):
            entry = described(
                CommitLineEdit(), tr("Vector {name}", name=name), tr("Its coordinates, such as 3, 4")
            )
            entry.entered.connect(partial(self._enter, entry, index))
            remove = icon_button(
                "close",
                tr("Remove {name}", name=name),
                tr("Remove this vector"),
                partial(self._remove, index),
            )
            line = container(row((entry, 1), remove, gap=TIGHT))
            self._form.addRow(label(entry.accessibleName(), "muted"), line)
            self.entries.append(entry)
            self.removers.append(remove)
            self._rows.append(line)
        self.message = label("", "error", wrap=True)
        self.setLayout(
            column(row(label(tr("Vectors"), "heading"), None, self.add), self._form, self.message, gap=TIGHT)
        )
        store.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        settings = self._store.settings
        self.add.setEnabled(len(settings.vectors) < len(VECTOR_NAMES))
        self.probe.show_text(vector_text(settings.probe))
        self.report.setText(probe_report(self._store.scene, np.array(settings.probe)))
        self.repeats.show_value(settings.repeats, 1, MOST_REPEATS)
        self._form.setRowVisible(self.probe, bool({"probe", "repeat"} & set(settings.layers)))
        self._form.setRowVisible(self.report, "probe" in settings.layers)
        self._form.setRowVisible(self.repeats, "repeat" in settings.layers)
        for index, line in enumerate(self._rows):
            self._form.setRowVisible(line, index < len(settings.vectors))
        for entry, vector in zip(self.entries, settings.vectors, strict=False):
            entry.show_text(vector_text(vector))
        self.message.hide()

    def _add(self) -> None:
        settings = self._store.settings
        start = next(point for start in STARTS if (point := start[: settings.size]) not in settings.vectors)
        self._store.change(
            tr("add a vector"), settings.with_vector(len(settings.vectors), start).with_layer("vectors")
        )

    def _remove(self, index: int) -> None:
        self._store.change(tr("remove a vector"), self._store.settings.with_vector(index, None))

    def _enter(self, entry: CommitLineEdit, index: int | None, text: str) -> None:
        store = self._store
        try:
            vector = read_vector(text, store.settings.size)
        except InputError as problem:
            entry.mark(True)
            self.message.setText(str(problem))
            self.message.show()
            return
        if index is None:
            store.set(tr("move the probe"), probe=vector)
        else:
            store.change(tr("move a vector"), store.settings.with_vector(index, vector))
        self._refresh()
