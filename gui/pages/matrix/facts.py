"""What is known about the matrix that is drawn."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QWidget

from engine.core.arrays import Matrix
from engine.core.text import shorten, tr
from engine.teach.matrices import sentences
from engine.teach.matrices.exact import inverse
from engine.teach.matrices.presets import FOCUSES
from engine.teach.matrices.scene import Scene
from engine.teach.matrices.settings import MatrixSettings
from engine.teach.matrices.writing import (
    listed,
    tidied,
    written_determinant,
    written_fraction,
    written_polynomial,
)
from gui.pages.matrix.roots import RootPlot
from gui.pages.matrix.store import SceneStore
from gui.theme import PAD, TIGHT
from gui.widgets.controls import described, label, styled
from gui.widgets.layouts import column, container, form, row
from gui.widgets.matrix_editor import Brackets


class WrittenMatrix(QWidget):
    def __init__(self) -> None:
        super().__init__()
        grid = QGridLayout()
        grid.setHorizontalSpacing(PAD - 2)
        grid.setVerticalSpacing(TIGHT - 2)
        self.name, self.cells = label(), {(i, j): label() for i in range(3) for j in range(3)}
        for place, cell in self.cells.items():
            cell.setAlignment(Qt.AlignmentFlag.AlignRight)
            grid.addWidget(cell, *place)
        self.name.setMinimumWidth(22)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setLayout(row(self.name, Brackets(grid), None, gap=TIGHT))

    def show_matrix(self, matrix: Matrix, name: str = "") -> None:
        self.name.setText(name)
        self.name.setVisible(bool(name))
        for place, cell in self.cells.items():
            cell.setVisible(used := max(place) < len(matrix))
            cell.setText(written_fraction(matrix[place], 3) if used else "")


def _value(name: str, tip: str) -> QLabel:
    made = described(label(wrap=True), name, tip)
    made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made


def _headed(value: QWidget, *more: QWidget) -> QWidget:
    section = column(label(value.accessibleName(), "heading"), value, *more, gap=TIGHT)
    section.setContentsMargins(0, TIGHT, 0, 0)
    return container(section)


class Facts(QWidget):
    def __init__(self, store: SceneStore) -> None:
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
        self.inverse, self.roots = WrittenMatrix(), RootPlot(store)
        described(self.inverse, tr("Inverse"), tr("The matrix that undoes this one"))
        self.working = styled(
            _value(tr("Working"), tr("The determinant of a 2×2 matrix is ad − bc")), "muted"
        )
        self.equation, self.note = label("", "heading"), label("", "muted", wrap=True)
        self.factors = [WrittenMatrix() for _ in range(3)]
        self._decomposition = container(column(self.equation, *self.factors, self.note, gap=TIGHT))
        self._collapses = _headed(self.collapses)
        self._numbers = form(self.determinant, self.trace, self.rank)
        self._numbers.insertRow(1, self.working)
        self.setLayout(
            column(
                self._decomposition,
                self._numbers,
                _headed(self.polynomial, self.roots),
                *map(_headed, (self.eigenvalues, self.eigenvectors, self.singular)),
                _headed(self.inverse, self.no_inverse),
                self._collapses,
            )
        )
        store.scene_changed.connect(self._refresh)
        store.changed.connect(self._follow_layers)
        self._refresh()

    def _follow_layers(self, before: MatrixSettings) -> None:
        if before.layers != self._store.settings.layers:
            self._show_eigenvectors()

    def _show_eigenvectors(self) -> None:
        if self._store.settings.layers == FOCUSES["hunt"].layers:
            self.eigenvectors.setText(tr("Hidden while you look for them. Drag x round."))
        else:
            self.eigenvectors.setText("\n".join(sentences.eigenvectors(self._store.scene.spectrum)))

    def _refresh(self) -> None:
        scene = self._store.scene
        spectrum = scene.spectrum
        self.determinant.setText(written_fraction(spectrum.determinant))
        self._numbers.setRowVisible(self.working, scene.size == 2)
        self.working.setText(f"= {written_determinant(scene.matrix)}" if scene.size == 2 else "")
        self.trace.setText(written_fraction(spectrum.trace))
        self.rank.setText(str(spectrum.rank))
        self.polynomial.setText(written_polynomial(spectrum.polynomial))
        self.eigenvalues.setText("\n".join(sentences.eigenvalues(scene)))
        self._show_eigenvectors()
        self.singular.setText(listed(np.abs(scene.svd[1])))
        undone = inverse(scene.matrix)
        self.inverse.setVisible(undone is not None)
        self.no_inverse.setVisible(undone is None)
        if undone is not None:
            self.inverse.show_matrix(undone)
        self._show_decomposition(scene)
        self._collapses.setVisible(bool(scene.path.collapses))
        self.collapses.setText(
            "\n".join(
                tr(
                    "At {time:.0%}: {what} {why}",
                    time=collapse.time,
                    what=sentences.collapse_headline(collapse),
                    why=sentences.collapse_reason(collapse),
                )
                for collapse in scene.path.collapses
            )
        )

    def _show_decomposition(self, scene: Scene) -> None:
        self._decomposition.setVisible(scene.mode != "direct")
        if scene.mode != "direct":
            stages = scene.path.stages[::-1]
            self.equation.setText(f"{shorten(scene.name, 14)} = {' '.join(stage.symbol for stage in stages)}")
            for written, stage in zip(self.factors, stages, strict=True):
                written.show_matrix(tidied(stage.move.motion(1)), stage.symbol)
            self.note.setText(sentences.decomposition_note(scene))
