"""The panel at the right of the Matrix page: what is known about the matrix that is drawn."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from engine.text import tr
from engine.transforms import sentences
from engine.transforms.exact import inverse
from engine.transforms.writing import listed, written_fraction, written_polynomial
from gui.pages.matrix.store import Store
from gui.theme import PAD, TIGHT
from gui.widgets.controls import described, label
from gui.widgets.layouts import column, form, holding, row, side_panel
from gui.widgets.matrix_editor import Brackets

WIDTH = 244


def _value(name: str, tip: str) -> QLabel:
    made = described(label(wrap=True), name, tip)
    made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made


def _headed(value: QWidget) -> QWidget:
    section = column(label(value.accessibleName(), "heading"), value, gap=TIGHT)
    section.setContentsMargins(0, TIGHT, 0, 0)
    return holding(section)


class Facts(QWidget):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.determinant = _value(
            tr("Determinant"), tr("What areas or volumes are multiplied by; negative for a flip")
        )
        self.trace = _value(tr("Trace"), tr("The sum of the diagonal, and of the eigenvalues"))
        self.rank = _value(tr("Rank"), tr("How many dimensions are left"))
        self.polynomial = _value(
            tr("Characteristic polynomial"), tr("det(λI − A), whose roots are the eigenvalues")
        )
        self.eigenvalues = _value(tr("Eigenvalues"), tr("What the eigenvectors are multiplied by"))
        self.eigenvectors = _value(
            tr("Eigenvectors"), tr("In small whole numbers where there are such, or else of length 1")
        )
        self.singular = _value(
            tr("Singular values"), tr("The half-axes of the ellipse that the unit circle becomes")
        )
        self.collapses = _value(
            tr("Collapses"), tr("The moments of the animation at which a dimension is lost")
        )
        self.no_inverse = label(tr("None: the determinant is 0."), wrap=True)
        grid = QGridLayout()
        grid.setHorizontalSpacing(PAD)
        grid.setVerticalSpacing(TIGHT)
        self.inverse = {(i, j): label() for i in range(3) for j in range(3)}
        for place, cell in self.inverse.items():
            cell.setAlignment(Qt.AlignmentFlag.AlignRight)
            grid.addWidget(cell, *place)
        self._brackets = Brackets(grid)
        undoing = holding(column(row(self._brackets, None), self.no_inverse, gap=0))
        described(undoing, tr("Inverse"), tr("The matrix that undoes this one"))
        self._collapses = _headed(self.collapses)
        panel = side_panel(
            form(self.determinant, self.trace, self.rank),
            *map(_headed, (self.polynomial, self.eigenvalues, self.eigenvectors, self.singular, undoing)),
            self._collapses,
            None,
            width=WIDTH,
        )
        self.setLayout(column(panel))
        store.scene_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        scene = self._store.scene
        spectrum = scene.spectrum
        self.determinant.setText(written_fraction(spectrum.determinant))
        self.trace.setText(written_fraction(spectrum.trace))
        self.rank.setText(str(spectrum.rank))
        self.polynomial.setText(written_polynomial(spectrum.polynomial))
        self.eigenvalues.setText("\n".join(sentences.eigenvalues(scene)))
        self.eigenvectors.setText("\n".join(sentences.eigenvectors(spectrum)))
        self.singular.setText(listed(np.abs(scene.svd[1])))
        undone = inverse(scene.matrix)
        self._brackets.setVisible(undone is not None)
        self.no_inverse.setVisible(undone is None)
        if undone is not None:
            for place, cell in self.inverse.items():
                cell.setVisible(used := max(place) < scene.size)
                cell.setText(written_fraction(undone[place], 3) if used else "")
        lines = [
            tr("At {time:.0%}: {what}", time=collapse.time, what=sentences.collapse_headline(collapse))
            for collapse in scene.path.collapses
        ]
        self._collapses.setVisible(bool(lines))
        if lines:
            self.collapses.setText("\n".join([*lines, sentences.collapse_reason(scene.path.collapses[0])]))
