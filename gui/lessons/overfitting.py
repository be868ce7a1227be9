"""Training and held-out error as noise columns are added, on the lesson's table or the learner's own."""

from functools import partial
from pathlib import Path

import numpy as np

from engine.core.progress import Progress
from engine.core.recipe import Recipe
from engine.core.table import Table
from engine.core.text import shorten, tr, trn
from engine.io.options import ReadOptions
from engine.io.samples import SAMPLES, load_sample
from engine.present.charts.lines import LineChart, Scale, Series
from engine.teach.lessons.overfitting import SPLITS, ErrorCurves, errors_with_noise, possible_targets
from gui.binding import AsyncBinding, Request
from gui.importing.actions import table_patterns
from gui.lessons.widgets import DiscreteSlider, Readout
from gui.pages.base import Page
from gui.pages.settings import OverfittingSettings
from gui.plots.lines import LinePlot
from gui.session import Session
from gui.state import Aspect
from gui.theme import GAP, PAD
from gui.widgets.choices import DropDown
from gui.widgets.controls import button, label
from gui.widgets.file_dialogs import ask_to_open
from gui.widgets.layouts import card, column, row

# A longer drop-down list is slow to fill.
MOST_TARGETS = 500
# For a learner who has no table at hand.
SPARE_SAMPLES = ("iris", "breast-cancer", "wine")


class OverfittingPage(Page[OverfittingSettings]):
    """Shows the training and held-out errors of least squares as noise columns are added."""

    Settings = OverfittingSettings

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.errors: ErrorCurves | None = None
        # Each table on offer with its recipe: the "lesson"'s, the one "open" in the window, a "file",
        # and the samples that have been chosen.
        self._tables: dict[str, tuple[Table, Recipe]] = {}
        self.source = DropDown[str](tr("Table"), tr("The table to add noise to"), self._choose_source)
        self.open = button(tr("Choose a file…"), tr("Try a table of your own"), self._choose_file)
        self.target = DropDown[int](tr("Target"), tr("The column to predict"), lambda key: self._measure())
        self.slider = DiscreteSlider(
            tr("Noise columns"),
            tr("Add columns of random numbers"),
            [0],
            lambda count: self.store.set(tr("Noise columns").lower(), self, noise=int(count)),
        )
        self._count, self.note = label("", "heading"), label("", "small", wrap=True)
        self._count.setFixedWidth(124)
        self.training = Readout(tr("Training error"), tr("On the rows that the model was fitted to"))
        self.held_out = Readout(tr("Held-out error"), tr("On rows that the model never saw"))
        self.baseline = Readout(
            tr("Baseline error"), tr("On held-out rows, always predicting the mean or the largest group")
        )
        self.plot = LinePlot(tr("Error against the number of noise columns"))
        choices = row(
            label(tr("Table"), "muted"),
            (self.source, 1),
            self.open,
            label(tr("Target"), "muted"),
            (self.target, 1),
        )
        sliding = row(label(tr("Noise columns"), "muted"), (self.slider, 1), self._count, gap=PAD)
        readouts = row(self.training, self.held_out, self.baseline)
        self.setLayout(
            column(
                card(choices, sliding, gap=PAD, margin=GAP + 2),
                (card(readouts, (self.plot, 1), self.note), 1),
            )
        )
        self._binding = AsyncBinding(self.workspace, self, self._request, self._adopt, self._clear, Aspect(0))
        assert session.outer is not None
        self._outer = session.outer.workspace
        for workspace in (session.workspace, self._outer):
            workspace.watch(self, Aspect.TABLE | Aspect.RECIPE, lambda aspects: self._offer_tables())

    @property
    def settings(self) -> OverfittingSettings:
        noise, errors = self.store.settings.noise, self.errors
        if errors is None:
            return OverfittingSettings(noise)
        return OverfittingSettings(min(noise, len(errors.training) - 1), self.source.value != "lesson")

    def restore(self, settings: OverfittingSettings) -> None:
        if settings.own_table != self.settings.own_table:
            own = next((key for key in ("file", "open") if key in self._tables), SPARE_SAMPLES[-1])
            self._offer_tables(own if settings.own_table else "lesson")
        super().restore(settings)

    def _offer_tables(self, wanted: str = "") -> None:
        wanted = wanted or (self.source.value if self._tables else "lesson")
        workspaces = {"lesson": self.session.workspace, "open": self._outer}
        self._tables = {
            key: (workspace.state.table, workspace.state.recipe)
            for key, workspace in workspaces.items()
            if workspace.is_open
        } | {key: read for key, read in self._tables.items() if key not in workspaces}
        names = {key: shorten(table.name) for key, (table, _) in self._tables.items() if key not in SAMPLES}
        names |= {key: str(SAMPLES[key].title) for key in SPARE_SAMPLES}
        self.source.offer(names)
        self.source.show_value(wanted if wanted in names else "lesson")
        self._choose_source(self.source.value)

    def _choose_source(self, key: str) -> None:
        if key in self._tables:
            self._offer_targets()
            return

        def adopt(table: Table) -> None:
            self._tables[key] = table, Recipe()
            self._offer_targets()

        self.target.offer({})
        self._measure()
        self.session.runner.submit(self, lambda progress: load_sample(key), adopt)

    def _choose_file(self) -> None:
        ask_to_open(self, tr("Open a table"), tr("Tables"), table_patterns(), self.open_file)

    def open_file(self, path: Path) -> None:
        def read(progress: Progress) -> Table:
            from engine.io.reader import read_table

            return read_table(path, ReadOptions(), progress)

        def adopt(table: Table) -> None:
            self._tables["file"] = table, Recipe()
            self._offer_tables("file")

        doing = tr("Opening {name}", name=shorten(path.name))
        refuse = partial(self.session.refuse, path.name)
        self.session.runner.submit((self, "read"), read, adopt, label=doing, failed=refuse)

    def _offer_targets(self) -> None:
        table, recipe = self._tables[self.source.value]
        targets = {
            column.id: shorten(column.name) for column in possible_targets(table, recipe)[:MOST_TARGETS]
        }
        if (chosen := table.by_id.get(recipe.method.target or 0)) is not None:
            targets = {chosen.id: shorten(chosen.name)} | targets
        self.target.offer(targets)
        self._measure()

    def _measure(self) -> None:
        self._binding.drop()
        self._clear("")
        self._binding.refresh()

    def _request(self) -> Request[ErrorCurves] | str | None:
        if self.source.value not in self._tables:
            return None
        if not self.target.count():
            return tr("This table has no column to predict.")
        table, recipe = self._tables[self.source.value]
        target = table.by_id[self.target.value]
        return Request(target, partial(errors_with_noise, table, recipe, target))

    def _clear(self, message: str) -> None:
        self.errors = None
        self.plot.show_nothing(message)
        self.slider.setEnabled(False)
        for text in (self.training.value, self.held_out.value, self.baseline.value, self.note):
            text.setText("–")

    def _adopt(self, errors: ErrorCurves) -> None:
        self.errors, most = errors, len(errors.training) - 1
        self.slider.offer(range(most + 1))
        self.slider.setEnabled(True)
        self.note.setText(
            tr(
                "Least squares on the first {p} of the variables, with {training} training rows and "
                "{rest} held out. The mean of {splits} random splits.",
                p=errors.variables,
                training=errors.training_rows,
                rest=errors.held_out_rows,
                splits=SPLITS,
            )
        )
        self.plot.subject = f"{self.source.currentText()}: {self.note.text()}"
        self.show_settings()

    def show_settings(self) -> None:
        if (errors := self.errors) is None:
            return
        self.slider.show_value(noise := self.settings.noise)
        self._count.setText(trn("{n:,} column", "{n:,} columns", noise))
        values = errors.training[noise], errors.held_out[noise], errors.baseline
        for readout, value in zip((self.training, self.held_out, self.baseline), values, strict=True):
            readout.value.setText(f"{value:.3f}")
        # The lines grow with the slider, so that they do not give away what comes next.
        counts, most = np.arange(noise + 1.0), len(errors.training) - 1
        series = [
            Series(counts, errors.training[: noise + 1], tr("Training error"), 0),
            Series(counts, errors.held_out[: noise + 1], tr("Held-out error"), 4),
            Series(
                np.array([0.0, most]), np.full(2, errors.baseline), tr("Baseline error"), "faint", "dashes"
            ),
        ]
        title = (
            tr("Misclassification rate") if errors.is_classification else tr("Mean squared error ÷ variance")
        )
        top = 1.25 * max(errors.baseline, float(errors.held_out[int(0.88 * most)]))
        across, up = Scale(tr("Noise columns"), "count", (0, most)), Scale(title, limits=(-0.02 * top, top))
        self.plot.show_chart(LineChart(across, up, series, cursor=noise))
