"""The exports of a method other than PCA."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

from engine.core.progress import Progress, no_progress
from engine.present.charts.marks import ColumnChoice
from engine.present.export.bundle import ExportBundle, Notes
from engine.present.export.result_table import ResultTable
from engine.present.export.script import Script
from engine.present.methods.report import applied_table, notes, table_makers
from engine.present.methods.view import MethodView
from engine.present.report.document import Document
from engine.present.report.method import method_report
from engine.stats.methods.base import AppliedRows


class MethodBundle(ExportBundle):
    """The exports of a fitted method. `colour` and `axes` are those of its score plot."""

    def __init__(
        self,
        view: MethodView[Any],
        colour: ColumnChoice = "auto",
        axes: Sequence[int] = (0, 1),
        new: AppliedRows | None = None,
    ) -> None:
        self._view, self._colour, self._axes = view, colour, axes
        self._makers = table_makers(view) | ({"applied": partial(applied_table, view, new)} if new else {})
        super().__init__(view.data.table, view.recipe, list(self._makers), view.has_script)

    def tables(
        self, names: Collection[str], progress: Progress = no_progress
    ) -> tuple[list[ResultTable], Notes]:
        return [make() for name, make in self._makers.items() if name in names], notes(self._view)

    def script(self) -> Script:
        return self._view.script()

    def report(self, progress: Progress = no_progress) -> Document:
        return method_report(self._view, self._colour, self._axes)
