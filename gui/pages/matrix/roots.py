"""The graph of the characteristic polynomial, which meets its axis at the real eigenvalues."""

from dataclasses import replace

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from engine.core.text import number, tr
from engine.present.charts.frame import Frame
from engine.teach.matrices.writing import written_polynomial
from gui.pages.matrix.colours import hue
from gui.pages.matrix.store import SceneStore
from gui.plots.canvas import Canvas
from gui.plots.paint import draw_labels, draw_zero_lines, pen, point_at, polyline
from gui.theme import colour, theme

HEIGHT = 84


class RootPlot(Canvas):
    def __init__(self, store: SceneStore) -> None:
        self._store = store
        super().__init__(tr("Graph of the characteristic polynomial"), axes=False)
        self.subject = ""
        self.setFixedHeight(HEIGHT)
        store.scene_changed.connect(self.redraw)

    def figure_note(self) -> str:
        return written_polynomial(self._store.scene.spectrum.polynomial)

    def tip_at(self, position: QPointF) -> str:
        return tr(
            "It crosses the axis at a real eigenvalue, touches at a double one, and misses a complex pair."
        )

    def draw(self, painter: QPainter, frame: Frame) -> None:
        spectrum, ink = self._store.scene.spectrum, hue("eigen")
        curve, height = spectrum.polynomial_curve()
        frame = replace(frame, left=curve[0, 0], right=curve[0, -1], bottom=-height, top=height)
        draw_zero_lines(painter, frame)
        painter.setPen(pen(theme().muted, 1.5))
        painter.drawPolyline(polyline(frame, curve))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour(ink))
        roots = {number(space.value, 3): point_at(frame, space.value, 0) for space in spectrum.spaces}
        for place in roots.values():
            painter.drawEllipse(place, 3.5, 3.5)
        draw_labels(
            painter,
            frame,
            [(text, place + QPointF(0, 3), QPointF(0, 1), ink) for text, place in roots.items()],
        )
