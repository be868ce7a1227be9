"""The gradient descent simulation, with raw and scaled features side by side."""

from math import log10
from time import monotonic

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QTimer
from PySide6.QtGui import QColor, QHideEvent, QPainter
from PySide6.QtWidgets import QWidget

from engine.core.arrays import Vector
from engine.core.notices import InputError
from engine.core.text import number, shorten, tr, trn
from engine.present.charts.frame import Frame
from engine.present.charts.lines import LineChart, Scale, Series
from engine.teach.lessons.descent import MOST_STEPS, RATES, QuadraticLoss, regression_of, steps_up_to
from gui.icons import icon
from gui.lessons.widgets import DiscreteSlider, Readout
from gui.pages.base import Page
from gui.pages.settings import DescentSettings
from gui.plots.canvas import Canvas
from gui.plots.lines import LinePlot
from gui.plots.paint import RIGHT, draw_labels, draw_text, pen, point_at, polyline
from gui.session import Session
from gui.state import Aspect
from gui.theme import GAP, PAD, TIGHT, font, theme, translucent
from gui.widgets.controls import icon_button, label, styled
from gui.widgets.layouts import card, column, row
from gui.widgets.preparation import scaling_choice

# The levels of the contours, as multiples of the initial excess error.
CONTOURS = (4, 2.6, 1.7, 1, 0.55, 0.25, 0.08, 0.01)
# The steps that the time slider stops at, and the seconds that playing spends on each decade of steps.
STEPS = np.unique(np.geomspace(1, MOST_STEPS + 1, 600).round() - 1).tolist()
SECONDS_A_DECADE = 1.3
RAW_HUE, SCALED_HUE = 4, 0


class ContourPlot(Canvas):
    """The contours of a quadratic loss, and the path of gradient descent over them."""

    def __init__(self, name: str, hue: int) -> None:
        super().__init__(name)
        self.subject, self._hue = "", hue
        self.loss: QuadraticLoss | None = None
        self.path = np.zeros((2, 1))
        self.box.sigResized.connect(self._fit)

    def show_loss(self, loss: QuadraticLoss, names: tuple[str, str]) -> None:
        self.loss = loss
        for axis, name in zip((self.x_axis, self.y_axis), names, strict=True):
            axis.set_title(tr("Weight of {name}", name=shorten(name, 24)))
        self.show_message("")
        self._fit()

    def _fit(self) -> None:
        if self.loss:
            self.show_range(*self.loss.view(self.frame.width / self.frame.height))

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if (loss := self.loss) is None:
            return
        tokens = theme()
        painter.setPen(pen(translucent(tokens.muted, 0.45)))
        painter.setBrush(translucent(tokens.muted, 0.045))
        for share in CONTOURS:
            painter.drawPolygon(polyline(frame, loss.contour(share)))
        points = polyline(frame, self.path)
        painter.setPen(pen(tokens.hues[self._hue], 1))
        painter.drawPolyline(points)
        painter.setBrush(QColor(tokens.hues[self._hue]))
        for point in points.toList()[:40]:
            painter.drawEllipse(point, 1.8, 1.8)
        painter.setPen(pen(tokens.surface, 1.2))
        painter.drawEllipse(points.last(), 5.5, 5.5)
        minimum, start = point_at(frame, *loss.minimiser), point_at(frame, 0, 0)
        painter.setPen(pen(tokens.text, 1.6))
        for arm in (QPointF(4, 4), QPointF(4, -4)):
            painter.drawLine(minimum - arm, minimum + arm)
        away = minimum - start
        draw_labels(
            painter,
            frame,
            [(tr("minimum"), minimum, away, tokens.text), (tr("start"), start, -away, tokens.text)],
        )
        painter.setFont(font(11))
        note = QRectF(0, frame.height - 18, frame.width - TIGHT, 16)
        draw_text(painter, note, self.figure_note(), tokens.muted, RIGHT)

    def figure_note(self) -> str:
        stretch = max(ratio := self.frame.y_scale / self.frame.x_scale, 1 / ratio)
        return tr("Contours drawn {n}× wider than they are", n=number(stretch, 2)) if stretch > 1.05 else ""


class DescentView(QWidget):
    """A contour plot with its condition number and its number of steps to converge."""

    def __init__(self, title: str, hue: int, *tools: QWidget) -> None:
        super().__init__()
        self._title, self._hue = title, hue
        self.plot = ContourPlot(title, hue)
        self.condition = Readout(
            tr("Condition number"),
            tr("The largest curvature of the error over the smallest; at 1 the contours are circles"),
        )
        self.verdict = Readout(
            tr("Steps to converge"), tr("Until the error has fallen 99.9% of the way to its minimum")
        )
        heading = label(title, "heading")
        heading.setIndent(TIGHT)
        heading.setMinimumHeight(28)
        readouts = row((self.condition, 1), (self.verdict, 1))
        self.setLayout(column(card(row((heading, 1), *tools), (self.plot, 1), readouts, gap=2)))

    def refuse(self, cause: str) -> None:
        self.plot.loss = None
        self.plot.show_message(cause)
        for readout in (self.condition, self.verdict):
            styled(readout.value, "title").setText("–")

    def descend(self, rate: float, steps: Vector) -> list[Series]:
        """Show the path through these steps, and return the line of its errors if there is one."""
        if (loss := self.plot.loss) is None:
            return []
        self.plot.path = loss.visible_path(rate, steps)
        self.plot.redraw()
        # The verdict waits for the descent, so that it does not spoil a prediction.
        needed, diverges = loss.steps_needed(rate), rate >= loss.max_stable_rate and steps[-1] > 0
        if diverges:
            verdict = tr("Never: it diverges")
        elif needed is not None and steps[-1] >= needed:
            verdict = f"{needed:,}"
        else:
            verdict = tr("Over a million") if steps[-1] == MOST_STEPS else "…"
        self.condition.value.setText(number(loss.condition, 3))
        if verdict != self.verdict.value.text():
            styled(self.verdict.value, "title-error" if diverges else "title").setText(verdict)
        return [Series(steps, loss.errors_in_range(rate, steps), self._title, self._hue)]


class DescentPage(Page[DescentSettings]):
    """Animates gradient descent at a chosen learning rate."""

    Settings = DescentSettings

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        workspace = session.workspace
        self.step = 0
        # While it plays: when step 0 was, and the step to stop at.
        self._began, self._until = 0.0, 0
        self.scaling = scaling_choice(workspace)
        self.scaling.setFixedWidth(150)
        self.raw = DescentView(tr("Raw features"), RAW_HUE)
        self.scaled = DescentView(tr("Scaled features"), SCALED_HUE, self.scaling)
        self.errors = LinePlot(tr("The error at each step"))
        self.errors.subject = ""
        self.rate_slider = DiscreteSlider(
            tr("Learning rate"),
            tr("Each step subtracts this number times the gradient"),
            RATES,
            self._choose_rate,
        )
        self.time = DiscreteSlider(tr("Steps taken"), tr("How many steps have been taken"), STEPS, self._seek)
        self.play_button = icon_button("play", tr("Play"), tr("Play or pause the descent"), self._toggle)
        self._rate_text, self._step_text = label("", "heading"), label("", "muted")
        self._rate_text.setFixedWidth(62)
        self._step_text.setFixedWidth(112)
        controls = row(
            label(tr("Learning rate"), "muted"),
            (self.rate_slider, 3),
            self._rate_text,
            self.play_button,
            (self.time, 2),
            self._step_text,
            gap=PAD,
        )
        sides = row((self.raw, 1), (self.scaled, 1))
        self.setLayout(column(card(controls, margin=GAP + 2), (sides, 2), (card(self.errors), 1)))
        self._timer = QTimer(self, interval=16)
        self._timer.timeout.connect(self._tick)
        self.store.changed.connect(lambda: self._seek(0))
        workspace.watch(self, Aspect.TABLE | Aspect.RECIPE, self._follow)

    def _follow(self, aspects: Aspect) -> None:
        table, recipe = self.workspace.state.table, self.workspace.state.recipe
        for side, scaling in ((self.raw, "center"), (self.scaled, recipe.scaling)):
            try:
                regression = regression_of(table, recipe, table.by_id.get(recipe.method.target or 0))
                side.plot.show_loss(regression.loss(scaling, recipe.ddof), regression.names)
            except InputError as error:
                side.refuse(str(error))
        self.play()

    def _choose_rate(self, rate: float) -> None:
        self.store.set(tr("Learning rate").lower(), self, rate=rate)
        self.play()

    def play(self) -> None:
        self._seek(0)
        self._toggle()

    def show_settings(self) -> None:
        self.rate_slider.show_value(rate := self.settings.rate)
        self._rate_text.setText(np.format_float_positional(rate, 3, fractional=False, trim="-"))

    def _toggle(self) -> None:
        if self._timer.isActive():
            self._seek(self.step)
            return
        losses = filter(None, (self.raw.plot.loss, self.scaled.plot.loss))
        self._until = max((loss.last_step(self.settings.rate) for loss in losses), default=0)
        self._began = monotonic() - SECONDS_A_DECADE * log10(1 + self.step * (self.step < self._until))
        self._timer.start()
        self.play_button.setIcon(icon("pause"))

    def _tick(self) -> None:
        step = int(10 ** min((monotonic() - self._began) / SECONDS_A_DECADE, 7)) - 1
        if step >= self._until:
            self._seek(self._until)
        elif step != self.step:
            self._show_step(step)

    def _seek(self, step: float) -> None:
        self._timer.stop()
        self.play_button.setIcon(icon("play"))
        self._show_step(int(step))

    def _show_step(self, step: int) -> None:
        self.step, steps = step, steps_up_to(step)
        self.time.show_value(step)
        self._step_text.setText(trn("{n:,} step", "{n:,} steps", step))
        lines = [
            *self.raw.descend(self.settings.rate, steps),
            *self.scaled.descend(self.settings.rate, steps),
        ]
        if loss := self.raw.plot.loss:
            across = Scale(tr("Steps taken"), "log1p", (0, MOST_STEPS))
            up = Scale(tr("Mean squared error"), "log", loss.error_range())
            self.errors.show_chart(LineChart(across, up, lines, cursor=step))
        else:
            self.errors.show_nothing("")

    def hideEvent(self, event: QHideEvent) -> None:
        self._seek(self.step)
