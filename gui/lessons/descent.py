"""Gradient descent over the contours of the error, on raw features beside scaled ones."""

from math import ceil, log10
from time import monotonic

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QTimer
from PySide6.QtGui import QColor, QHideEvent, QPainter
from PySide6.QtWidgets import QWidget

from engine.lessons.descent import MOST_STEPS, RATES, Bowl, regression_of, steps_up_to
from engine.notices import InputError
from engine.picture.frame import Frame
from engine.prepare.scaling import SCALINGS
from engine.text import number, shorten, tr, trn
from gui.icons import icon
from gui.lessons.parts import Figure, Line, LinePlot, Slider, powers_of_ten
from gui.plots.canvas import Canvas
from gui.plots.paint import RIGHT, draw_labels, draw_text, pen, point_at, polyline
from gui.session import Session
from gui.state import Aspect
from gui.theme import GAP, PAD, TIGHT, colour, font, theme
from gui.widgets.choices import Segments
from gui.widgets.controls import icon_button, label, styled
from gui.widgets.layouts import card, column, row

# The steps that the time slider stops at, and the seconds that playing spends on each tenfold of steps.
STEPS = np.unique(np.geomspace(1, MOST_STEPS + 1, 600).round() - 1).tolist()
SECONDS_A_DECADE = 1.3
CONTOURS = (4, 2.6, 1.7, 1, 0.55, 0.25, 0.08, 0.01)
RAW_HUE, SCALED_HUE = 4, 0


class ContourPlot(Canvas):
    def __init__(self, name: str, hue: int) -> None:
        super().__init__(name)
        self.subject, self._hue = "", hue
        self.bowl: Bowl | None = None
        self.path = np.zeros((2, 1))
        self.box.sigResized.connect(self._fit)

    def show_bowl(self, bowl: Bowl, names: tuple[str, str]) -> None:
        self.bowl = bowl
        for axis, name in zip((self.x_axis, self.y_axis), names, strict=True):
            axis.set_title(tr("Weight of {name}", name=shorten(name, 24)))
        self.show_message("")
        self._fit()

    def _fit(self) -> None:
        if self.bowl:
            self.show_range(*self.bowl.view(self.frame.width / self.frame.height))

    def draw(self, painter: QPainter, frame: Frame) -> None:
        if (bowl := self.bowl) is None:
            return
        tokens = theme()
        painter.setPen(pen(colour(tokens.muted, 0.45)))
        painter.setBrush(colour(tokens.muted, 0.045))
        for share in CONTOURS:
            painter.drawPolygon(polyline(frame, bowl.contour(share)))
        points = polyline(frame, self.path)
        painter.setPen(pen(tokens.hues[self._hue], 1))
        painter.drawPolyline(points)
        painter.setBrush(QColor(tokens.hues[self._hue]))
        for point in points.toList()[:40]:
            painter.drawEllipse(point, 1.8, 1.8)
        painter.setPen(pen(tokens.surface, 1.2))
        painter.drawEllipse(points.last(), 5.5, 5.5)
        best, start = point_at(frame, *bowl.best), point_at(frame, 0, 0)
        painter.setPen(pen(tokens.text, 1.6))
        for arm in (QPointF(4, 4), QPointF(4, -4)):
            painter.drawLine(best - arm, best + arm)
        away = best - start
        draw_labels(
            painter, frame, [(tr("best"), best, away, tokens.text), (tr("start"), start, -away, tokens.text)]
        )
        painter.setFont(font(11))
        note = QRectF(0, frame.height - 18, frame.width - TIGHT, 16)
        draw_text(painter, note, self.figure_note(), tokens.muted, RIGHT)

    def figure_note(self) -> str:
        stretch = max(ratio := self.frame.y_scale / self.frame.x_scale, 1 / ratio)
        return tr("Drawn {n}× wider than the valley is", n=number(stretch, 2)) if stretch > 1.05 else ""


class Side(QWidget):
    def __init__(self, title: str, hue: int, *tools: QWidget) -> None:
        super().__init__()
        self.plot = ContourPlot(title, hue)
        self.condition = Figure(
            tr("Condition number"),
            tr("The steepest curvature of the error over the flattest; 1 is a round bowl"),
        )
        self.verdict = Figure(tr("Steps to arrive"), tr("Until 99.9% of the error that can go has gone"))
        heading = label(title, "heading")
        heading.setIndent(TIGHT)
        heading.setMinimumHeight(26)
        figures = row((self.condition, 1), (self.verdict, 1))
        self.setLayout(column(card(row(heading, None, *tools), (self.plot, 1), figures, gap=2)))

    def show_step(self, bowl: Bowl, rate: float, step: int) -> None:
        """The verdict waits for the descent, so that it does not spoil a prediction."""
        needed, diverges = bowl.steps_needed(rate), rate >= bowl.fastest and step > 0
        if diverges:
            verdict = tr("Never: it diverges")
        elif needed is not None and step >= needed:
            verdict = f"{needed:,}"
        else:
            verdict = tr("Over a million") if step == MOST_STEPS else "…"
        self.condition.value.setText(number(bowl.condition, 3))
        if verdict != self.verdict.value.text():
            styled(self.verdict.value, "title-error" if diverges else "title").setText(verdict)


class DescentPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._workspace = workspace = session.workspace
        self.rate, self.step = 1e-4, 0
        # While it plays: when step 0 was, and the step to stop at.
        self._began, self._until = 0.0, 0
        self._bowls: list[Bowl] = []
        self.scaling = Segments[str](
            tr("Scaling"),
            {key: (str(SCALINGS[key].title), str(SCALINGS[key].explanation)) for key in ("zscore", "minmax")},
            lambda key: workspace.set_recipe(tr("scaling"), scaling=key),
        )
        self.raw, self.scaled = (
            Side(tr("Raw features"), RAW_HUE),
            Side(tr("Scaled features"), SCALED_HUE, self.scaling),
        )
        self.errors = LinePlot(tr("The error at each step"), tr("Steps taken"), tr("Mean squared error"))
        self.errors.x_axis.setTicks(
            [[(log10(1 + 10**power), f"{10**power:,}") for power in range(7)] + [(0, "0")]]
        )
        self.rate_slider = Slider(
            tr("Learning rate"),
            tr("How far each step goes, as a multiple of the slope"),
            RATES,
            self.show_rate,
        )
        self.time = Slider(tr("Steps taken"), tr("How many steps have been taken"), STEPS, self._seek)
        self.play = icon_button("play", tr("Play"), tr("Play or pause the descent"), self._toggle)
        self._rate_text, self._step_text = label("", "heading"), label("", "muted")
        self._rate_text.setFixedWidth(62)
        self._step_text.setFixedWidth(112)
        controls = row(
            label(tr("Learning rate"), "muted"),
            (self.rate_slider, 3),
            self._rate_text,
            self.play,
            (self.time, 2),
            self._step_text,
            gap=PAD,
        )
        sides = row((self.raw, 1), (self.scaled, 1))
        self.setLayout(column(card(controls, margin=GAP + 2), (sides, 2), (card(self.errors), 1)))
        self._timer = QTimer(self, interval=16)
        self._timer.timeout.connect(self._tick)
        workspace.watch(self, Aspect.TABLE | Aspect.RECIPE, self._follow)

    def _follow(self, aspects: Aspect) -> None:
        state = self._workspace.state
        scaling = "minmax" if state.recipe.scaling == "minmax" else "zscore"
        self.scaling.show_value(scaling)
        try:
            target = state.table.by_id.get(state.recipe.method.target or 0)
            regression = regression_of(state.table, state.recipe, target)
        except InputError as error:
            self._bowls = []
            for plot in (self.raw.plot, self.scaled.plot, self.errors):
                plot.show_message(str(error))
            return
        self._bowls = [regression.bowl("center"), regression.bowl(scaling)]
        for side, bowl in zip((self.raw, self.scaled), self._bowls, strict=True):
            side.plot.show_bowl(bowl, regression.names)
        low, high = self._bowls[0].error_range()
        self.errors.y_axis.setTicks(powers_of_ten(ceil(low), int(high)))
        self.errors.show_range((-0.05, log10(MOST_STEPS) + 0.25), (low, high))
        self.show_rate(self.rate)

    def show_rate(self, rate: float, play: bool = True) -> None:
        self.rate = rate
        self.rate_slider.show_value(rate)
        self._rate_text.setText(np.format_float_positional(rate, 3, fractional=False, trim="-"))
        self._seek(0)
        if play:
            self._toggle()

    @property
    def _last(self) -> int:
        """The step at which there is nothing more to see on either side."""
        return max((bowl.last_step(self.rate) for bowl in self._bowls), default=0)

    def _toggle(self) -> None:
        if self._timer.isActive():
            self._seek(self.step)
            return
        self._until = self._last
        self._began = monotonic() - SECONDS_A_DECADE * log10(1 + self.step * (self.step < self._until))
        self._timer.start()
        self.play.setIcon(icon("pause"))

    def _tick(self) -> None:
        step = int(10 ** min((monotonic() - self._began) / SECONDS_A_DECADE, 7)) - 1
        if step >= self._until:
            self._seek(self._until)
        elif step != self.step:
            self._show_step(step)

    def _seek(self, step: float) -> None:
        self._timer.stop()
        self.play.setIcon(icon("play"))
        self._show_step(int(step))

    def _show_step(self, step: int) -> None:
        self.step, steps, lines = step, steps_up_to(step), []
        self.time.show_value(step)
        self._step_text.setText(trn("{n:,} step", "{n:,} steps", step))
        names = (tr("Raw features"), RAW_HUE), (tr("Scaled features"), SCALED_HUE)
        for side, bowl, (name, hue) in zip((self.raw, self.scaled), self._bowls, names, strict=False):
            side.plot.path = bowl.path_in_sight(self.rate, steps)
            side.plot.redraw()
            side.show_step(bowl, self.rate, step)
            lines.append(Line(name, bowl.error_curve(self.rate, steps), hue))
        if lines:
            self.errors.show_lines(lines, log10(1 + step))

    def hideEvent(self, event: QHideEvent) -> None:
        self._seek(self.step)
