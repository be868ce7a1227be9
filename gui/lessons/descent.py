"""Gradient descent over the contours of the error, on raw features beside scaled ones."""

from math import log10
from time import monotonic

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent

from engine.core.notices import InputError
from engine.core.text import tr, trn
from engine.present.charts.lines import LineChart, Scale
from engine.teach.lessons.descent import MOST_STEPS, RATES, regression_of, steps_up_to
from gui.icons import icon
from gui.lessons.parts import Slider
from gui.lessons.valley import Valley
from gui.pages.base import Page
from gui.pages.settings import DescentSettings
from gui.plots.lines import LinePlot
from gui.session import Session
from gui.state import Aspect
from gui.theme import GAP, PAD
from gui.widgets.controls import icon_button, label
from gui.widgets.layouts import card, column, row
from gui.widgets.preparation import scaling_choice

# The steps that the time slider stops at, and the seconds that playing spends on each tenfold of steps.
STEPS = np.unique(np.geomspace(1, MOST_STEPS + 1, 600).round() - 1).tolist()
SECONDS_A_DECADE = 1.3
RAW_HUE, SCALED_HUE = 4, 0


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
        self.raw = Valley(tr("Raw features"), RAW_HUE)
        self.scaled = Valley(tr("Scaled features"), SCALED_HUE, self.scaling)
        self.errors = LinePlot(tr("The error at each step"))
        self.errors.subject = ""
        self.rate_slider = Slider(
            tr("Learning rate"),
            tr("How far each step goes, as a multiple of the slope"),
            RATES,
            self._choose_rate,
        )
        self.time = Slider(tr("Steps taken"), tr("How many steps have been taken"), STEPS, self._seek)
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
                side.plot.show_bowl(regression.bowl(scaling, recipe.ddof), regression.names)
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
        bowls = filter(None, (self.raw.plot.bowl, self.scaled.plot.bowl))
        self._until = max((bowl.last_step(self.settings.rate) for bowl in bowls), default=0)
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
        if bowl := self.raw.plot.bowl:
            across = Scale(tr("Steps taken"), "log1p", (0, MOST_STEPS))
            up = Scale(tr("Mean squared error"), "log", bowl.error_range())
            self.errors.show_chart(LineChart(across, up, lines, cursor=step))
        else:
            self.errors.show_nothing("")

    def hideEvent(self, event: QHideEvent) -> None:
        self._seek(self.step)
