"""Each component's share of the variance, their running total, and the cut between kept and dropped."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QMargins, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen

from engine.core.arrays import Vector
from engine.core.text import number, tr, trn
from engine.present.charts.frame import Frame
from engine.present.pca.verdicts import Verdict
from engine.stats.pca.model import Model, component_name
from engine.stats.pca.retention import broken_stick, kaiser_share
from engine.stats.validation.stability import ComponentStability
from gui.plots.canvas import Canvas
from gui.plots.legend import LINE, draw_line_keys
from gui.plots.paint import HANDLE, RIGHT, draw_cut, draw_text, pen, point_at
from gui.state import Aspect
from gui.theme import GAP, TIGHT, colour, font, theme
from gui.workspace import Workspace

FEWEST_BARS = 15


def kept_components(workspace: Workspace) -> int:
    """The count that every control shows. It follows the recipe at once, without waiting for the refit."""
    assert workspace.result is not None
    return workspace.result.model.count_for(workspace.state.recipe.components)


def keep_components(workspace: Workspace, count: int, gesture: object = None) -> None:
    assert workspace.result is not None
    count = max(1, min(count, workspace.result.model.rank))
    if count != kept_components(workspace):
        workspace.set_recipe(tr("number of components"), gesture, components=count)


class ScreePlot(Canvas):
    def __init__(self, workspace: Workspace, with_rules: bool = False) -> None:
        """`with_rules` trades the running total for the lines of every rule, on a scale that suits them."""
        super().__init__(tr("Scree plot"))
        self._with_rules = with_rules
        self.stability: ComponentStability | None = None
        self._verdicts: Sequence[Verdict] = ()
        self._noise: Vector = np.zeros(0)
        self.setAccessibleDescription(
            tr("Drag the cut, or press Left and Right, to keep more or fewer components.")
        )
        self._workspace = workspace
        self._model: Model | None = None
        self.kept = self._bars = 0
        self._gesture: object = None
        self._ticks = [0.0]
        if with_rules:
            self.set_margins(QMargins(0, LINE + GAP, GAP, 0))
        workspace.watch(self, Aspect.RESULT | Aspect.RECIPE, self._refresh)

    def restyle(self) -> None:
        """In the window, the heading of its card says what the bars are."""
        super().restyle()
        self.y_axis.set_title(tr("Variance explained") if self.in_figure else "")

    def show_stability(self, stability: ComponentStability | None, verdicts: Sequence[Verdict] = ()) -> None:
        self.stability, self._verdicts = stability, verdicts
        # The noise in the changes of a series says nothing of these bars.
        is_comparable = stability and stability.suggested is not None and not stability.dependence.on_changes
        self._noise = stability.noise if stability and is_comparable else np.zeros(0)
        if self._workspace.is_open:
            self._refresh(Aspect.RESULT)

    def _rule_lines(self, model: Model) -> list[tuple[str, Vector, QPen]]:
        """The name, the shares of the variance and the pen of each line that the bars are held against."""
        hues, lines = theme().hues, []
        if len(self._noise):
            lines.append((tr("Noise (95%)"), self._noise[: self._bars], pen(hues[4], 1.8)))
        if self._with_rules:
            lines.append(
                (tr("Kaiser"), np.full(self._bars, kaiser_share(model)), pen(theme().text, 1.2, True))
            )
            lines.append((tr("Broken stick"), broken_stick(model)[: self._bars], pen(hues[2], 1.4, True)))
        return lines

    def _refresh(self, aspects: Aspect) -> None:
        result = self._workspace.result
        self._model = result.model if result else None
        self.show_message("" if result else " ")
        if self._model is None:
            return
        self.kept = kept_components(self._workspace)
        # The bars hold still under the pointer while the cut is dragged.
        wanted = (
            max(self._bars, self.kept) if self._gesture else max(FEWEST_BARS, self.kept + self.kept // 4 + 2)
        )
        self._bars = min(wanted, self._model.rank)
        step = next(
            step
            for step in (1, 2, 5, 10, 20, 50, 100, 500, 10**9)
            if self._bars <= 15 * step / len(str(step))
        )
        self.x_axis.setTicks([[(count, str(count)) for count in range(step, self._bars + 1, step)]])
        partial = tr("Component (first {n} of {all:,})", n=self._bars, all=self._model.rank)
        self.x_axis.set_title(partial if self._bars < self._model.rank else tr("Component"))
        tallest = max(
            [self._model.explained[0], *(shares[0] for _, shares, _ in self._rule_lines(self._model))]
        )
        top = 100 * float(tallest) if self._with_rules else 100
        spacing = next(spacing for spacing in (0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 25) if top <= 6 * spacing)
        self._ticks = np.arange(0, min(top + spacing / 2, 100.1), spacing).tolist()
        self.y_axis.setTicks([[(share, f"{share:g}%") for share in self._ticks]])
        self.show_range(
            (0.4, self._bars + 0.6 + 0.01 * self._bars), (0, top * (1.12 if self._with_rules else 1.22))
        )

    def draw(self, painter: QPainter, frame: Frame) -> None:
        model, tokens = self._model, theme()
        if model is None:
            return
        painter.setPen(pen(tokens.grid))
        for share in self._ticks[1:]:
            painter.drawLine(point_at(frame, frame.left, share), point_at(frame, frame.right, share))
        for index, share in enumerate(model.explained[: self._bars].tolist()):
            bar = QRectF(point_at(frame, index + 0.65, 100 * share), point_at(frame, index + 1.35, 0))
            painter.fillRect(bar, QColor(tokens.accent_fill if index < self.kept else tokens.faint))
        for _, shares, ink in self._rule_lines(model):
            self._draw_line(painter, shares, ink, 1.5 if ink.style() == Qt.PenStyle.SolidLine else 0)
        if not self._with_rules:
            self._draw_line(painter, model.cumulative[: self._bars], pen(tokens.text, 1.3), 2.4)
            self._name_noise(painter, frame)

        cut = point_at(frame, self.kept + 0.5, 0).x()
        text = tr("{n} kept: {share:.1%}", n=self.kept, share=model.cumulative[self.kept - 1])
        draw_cut(painter, frame, cut, text, not self.in_figure, self.hasFocus())

    def _draw_line(self, painter: QPainter, shares: Vector, ink: QPen, dot: float) -> None:
        points = [point_at(self.frame, index, 100 * share) for index, share in enumerate(shares.tolist(), 1)]
        # A rim keeps the line readable where it crosses a bar.
        for stroke in (pen(colour(theme().surface, 0.6), ink.widthF() + 2), ink):
            painter.setPen(stroke)
            painter.drawPolyline(points)
        painter.setBrush(QColor(theme().surface))
        for point in points if self._bars <= 30 and dot else ():
            painter.drawEllipse(point, dot, dot)

    def _name_noise(self, painter: QPainter, frame: Frame) -> None:
        if len(self._noise) and self._bars > 1:
            last = min(self._bars, len(self._noise))
            end = point_at(frame, last + 0.4, 100 * self._noise[last - 1])
            painter.setFont(font(11))
            draw_text(
                painter, QRectF(end.x() - 80, end.y() - 22, 80, 16), tr("noise"), theme().hues[4], RIGHT
            )

    def draw_margins(self, painter: QPainter, frame: Frame) -> None:
        if self._with_rules and self._model:
            lines = [(name, ink) for name, _, ink in self._rule_lines(self._model)]
            draw_line_keys(painter, QPointF(TIGHT, 0) - self.origin, lines)

    def figure_note(self) -> str:
        if self._model is None:
            return ""
        share = self._model.cumulative[self.kept - 1]
        kept = trn(
            "The first component holds {share:.1%} of the variance.",
            "The first {n} components hold {share:.1%} of the variance.",
            self.kept,
            share=share,
        )
        if self.stability is None or not len(self._noise):
            return kept
        noise = tr(
            "Noise is the 95th percentile of {n} permuted tables.",
            n=self.stability.repeats,
        )
        return f"{kept} {noise} {self.stability.dependence.assumption}"

    def _along(self, position: QPointF) -> float:
        return self.frame.to_data(position.x(), position.y())[0]

    def tip_at(self, position: QPointF) -> str:
        index = round(self._along(position)) - 1
        if self._model is None or not 0 <= index < self._bars:
            return ""
        figures = tr(
            "{name}: {share:.2%} of the variance\nEigenvalue {eigenvalue}\nRunning total {total:.2%}",
            name=component_name(index),
            share=self._model.explained[index],
            eigenvalue=number(float(self._model.eigenvalues[index]), 6),
            total=self._model.cumulative[index],
        )
        return "\n".join([figures, *(str(verdict.sentence) for verdict in self._verdicts[index : index + 1])])

    def hovered(self, position: QPointF | None) -> None:
        self.viewport().setCursor(Qt.CursorShape.SplitHCursor)

    def clicked(self, position: QPointF, event: QMouseEvent) -> None:
        if position.y() > HANDLE:
            keep_components(self._workspace, round(self._along(position)))

    def drag_started(self, position: QPointF, event: QMouseEvent) -> None:
        self._gesture = object()
        # The handle is wide, and the cut should not jump to wherever it was grasped.
        self._grip = self._along(position) - self.kept if position.y() <= HANDLE else 0.5

    def dragged(self, position: QPointF, step: QPointF) -> None:
        if self._model:
            keep_components(
                self._workspace, min(round(self._along(position) - self._grip), self._bars + 1), self._gesture
            )

    def drag_ended(self, position: QPointF) -> None:
        self._gesture = None
        self._refresh(Aspect.RECIPE)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._model and event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            keep_components(self._workspace, self.kept + (1 if event.key() == Qt.Key.Key_Right else -1))
        else:
            event.ignore()
