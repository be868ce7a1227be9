"""The panel at the left of the Matrix page: the properties of the matrix that is drawn."""

from dataclasses import replace

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QWidget

from engine.core.arrays import Matrix
from engine.core.text import number, shorten, tr
from engine.present.charts.frame import Frame
from engine.teach.matrices.animation import MatrixScene
from engine.teach.matrices.descriptions import (
    collapse_headline,
    collapse_reason,
    decomposition_note,
    describe_eigenvalues,
    describe_eigenvectors,
)
from engine.teach.matrices.exact import inverse
from engine.teach.matrices.formatting import (
    chop,
    format_determinant,
    format_fraction,
    format_list,
    format_polynomial,
)
from engine.teach.matrices.settings import LAYER_PRESETS, MatrixSettings
from gui.pages.matrix.painter import hue
from gui.pages.matrix.store import SceneStore
from gui.plots.canvas import Canvas
from gui.plots.paint import draw_labels, draw_zero_lines, pen, point_at, polyline
from gui.theme import PAD, TIGHT, theme
from gui.widgets.controls import described, label, set_optional_text, styled
from gui.widgets.layouts import column, container, form, row
from gui.widgets.matrix_editor import Brackets

GRAPH_HEIGHT = 84


class PolynomialPlot(Canvas):
    """The graph of the characteristic polynomial, whose real roots are the real eigenvalues."""

    def __init__(self, store: SceneStore) -> None:
        self._store = store
        super().__init__(tr("Graph of the characteristic polynomial"), axes=False)
        self.subject = ""
        self.setFixedHeight(GRAPH_HEIGHT)
        store.scene_changed.connect(self.redraw)

    def figure_note(self) -> str:
        return format_polynomial(self._store.scene.spectrum.polynomial)

    def tip_at(self, position: QPointF) -> str:
        return tr(
            "It crosses the axis at a real eigenvalue, touches at a double one, and misses a complex pair."
        )

    def draw(self, painter: QPainter, frame: Frame) -> None:
        spectrum, color = self._store.scene.spectrum, hue("eigen")
        curve, height = spectrum.polynomial_curve()
        frame = replace(frame, left=curve[0, 0], right=curve[0, -1], bottom=-height, top=height)
        draw_zero_lines(painter, frame)
        painter.setPen(pen(theme().muted, 1.5))
        painter.drawPolyline(polyline(frame, curve))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(color))
        roots = {number(space.value, 3): point_at(frame, space.value, 0) for space in spectrum.spaces}
        for place in roots.values():
            painter.drawEllipse(place, 3.5, 3.5)
        labels = [(text, place + QPointF(0, 3), QPointF(0, 1), color) for text, place in roots.items()]
        draw_labels(painter, frame, labels)


class MatrixLabel(QWidget):
    """A read-only matrix in brackets, with an optional name."""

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
        set_optional_text(self.name, name)
        for place, cell in self.cells.items():
            cell.setVisible(used := max(place) < len(matrix))
            cell.setText(format_fraction(matrix[place], 3) if used else "")


def _value_label(name: str, tip: str) -> QLabel:
    made = described(label(wrap=True), name, tip)
    made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made


def _section(value: QWidget, *more: QWidget) -> QWidget:
    section = column(label(value.accessibleName(), "heading"), value, *more, gap=TIGHT)
    section.setContentsMargins(0, TIGHT, 0, 0)
    return container(section)


class PropertiesPanel(QWidget):
    """The determinant, trace, rank, eigenvalues, singular values, inverse and decomposition of the matrix."""

    def __init__(self, store: SceneStore) -> None:
        super().__init__()
        self._store = store
        self.determinant = _value_label(
            tr("Determinant"), tr("The signed factor by which areas or volumes scale")
        )
        self.trace = _value_label(tr("Trace"), tr("The sum of the diagonal, and of the eigenvalues"))
        self.rank = _value_label(tr("Rank"), tr("The dimension of the column space"))
        self.polynomial = _value_label(
            tr("Characteristic polynomial"), tr("det(λI − A), whose roots are the eigenvalues")
        )
        self.eigenvalues = _value_label(tr("Eigenvalues"), tr("The factors λ in Ax = λx"))
        self.eigenvectors = _value_label(tr("Eigenvectors"), tr("In small integers, or else of length 1"))
        self.singular = _value_label(tr("Singular values"), tr("The semi-axes of the unit circle's image"))
        self.collapses = _value_label(tr("Collapses"), tr("The times at which the animation loses rank"))
        self.no_inverse = label(tr("Not invertible: the determinant is 0."), wrap=True)
        self.inverse, self.roots = MatrixLabel(), PolynomialPlot(store)
        described(self.inverse, tr("Inverse"), tr("The matrix that undoes this one"))
        self.working = styled(
            _value_label(tr("Working"), tr("The determinant of a 2×2 matrix is ad − bc")), "muted"
        )
        self.equation, self.note = label("", "heading"), label("", "muted", wrap=True)
        self.factors = [MatrixLabel() for _ in range(3)]
        self._decomposition = container(column(self.equation, *self.factors, self.note, gap=TIGHT))
        self._collapses = _section(self.collapses)
        self._numbers = form(self.determinant, self.trace, self.rank)
        self._numbers.insertRow(1, self.working)
        self.setLayout(
            column(
                self._decomposition,
                self._numbers,
                _section(self.polynomial, self.roots),
                *map(_section, (self.eigenvalues, self.eigenvectors, self.singular)),
                _section(self.inverse, self.no_inverse),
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
        if self._store.settings.layers == LAYER_PRESETS["hunt"].layers:
            self.eigenvectors.setText(tr("Hidden while you look for them. Drag x round."))
        else:
            self.eigenvectors.setText("\n".join(describe_eigenvectors(self._store.scene.spectrum)))

    def _refresh(self) -> None:
        scene = self._store.scene
        spectrum = scene.spectrum
        self.determinant.setText(format_fraction(spectrum.determinant))
        self._numbers.setRowVisible(self.working, scene.size == 2)
        self.working.setText(f"= {format_determinant(scene.matrix)}" if scene.size == 2 else "")
        self.trace.setText(format_fraction(spectrum.trace))
        self.rank.setText(str(spectrum.rank))
        self.polynomial.setText(format_polynomial(spectrum.polynomial))
        self.eigenvalues.setText("\n".join(describe_eigenvalues(scene)))
        self._show_eigenvectors()
        self.singular.setText(format_list(scene.svd[1]))
        inverted = inverse(scene.matrix)
        self.inverse.setVisible(inverted is not None)
        self.no_inverse.setVisible(inverted is None)
        if inverted is not None:
            self.inverse.show_matrix(inverted)
        self._show_decomposition(scene)
        self._collapses.setVisible(bool(scene.path.collapses))
        lines = (
            tr(
                "At {time:.0%}: {what} {why}",
                time=at.time,
                what=collapse_headline(at),
                why=collapse_reason(at),
            )
            for at in scene.path.collapses
        )
        self.collapses.setText("\n".join(lines))

    def _show_decomposition(self, scene: MatrixScene) -> None:
        self._decomposition.setVisible(scene.mode != "direct")
        if scene.mode != "direct":
            stages = scene.path.stages[::-1]
            self.equation.setText(f"{shorten(scene.name, 14)} = {' '.join(stage.symbol for stage in stages)}")
            for written, stage in zip(self.factors, stages, strict=True):
                written.show_matrix(chop(stage.move.at(1)), stage.symbol)
            self.note.setText(decomposition_note(scene))
