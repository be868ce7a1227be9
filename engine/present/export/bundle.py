"""What an analysis offers to export. The window and the command line both get their files from here."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from engine.core.notices import InputError
from engine.core.progress import Progress, no_progress
from engine.core.recipe import Recipe
from engine.core.reshaping import with_column
from engine.core.table import NumberColumn, Table
from engine.core.text import Text
from engine.io.atomic import Writer
from engine.present import conventions
from engine.present.charts.style import DEFAULT_STYLE, PlotStyle
from engine.present.export.registry import MONITORING_TABLES, PCA_TABLES, TABLES
from engine.present.methods.report import notes, table_makers
from engine.present.methods.view import MethodView
from engine.present.pca import verdicts
from engine.present.pca.biplot import BiplotOptions
from engine.present.pca.control_chart import alarm_summary
from engine.present.pca.groups import clustering_method
from engine.present.pca.marks import ColumnChoice
from engine.present.pca.tables import ExportContext
from engine.present.report.document import Document
from engine.present.report.method import method_report
from engine.present.report.pca import pca_report
from engine.present.result_table import ResultTable, write_csv
from engine.present.script import Script, pca_script
from engine.stats.pca import groups
from engine.stats.pca.monitoring import is_monitored
from engine.stats.pca.new_rows import place

# The conventions, notices and other sentences that go with exported tables. The first names the analysis.
Notes = list[object]


@dataclass
class ExportBundle(ABC):
    """The tables, script and report of one analysis, whatever its method. Each is made on demand."""

    table: Table
    recipe: Recipe
    # The keys, in TABLES, of the tables that it offers.
    names: Sequence[str]
    has_script: bool = True

    @abstractmethod
    def tables(
        self, names: Collection[str], progress: Progress = no_progress
    ) -> tuple[list[ResultTable], Notes]:
        """Return those of these tables that apply, and the notes to go with them."""

    @abstractmethod
    def script(self) -> Script: ...

    @abstractmethod
    def report(self, progress: Progress = no_progress) -> Document: ...

    def files(
        self,
        names: Collection[str],
        folder: Path | None = None,
        workbook: Path | None = None,
        script: bool = False,
        progress: Progress = no_progress,
    ) -> tuple[dict[Path, Writer], Notes]:
        """Return the writers of these tables, as CSV files or a workbook, and of the script if wanted."""
        tables, notes = self.tables(names, progress)
        files: dict[Path, Writer] = {}
        if folder:
            files |= {folder / f"{table.name}.csv": partial(write_csv, table) for table in tables}
            files |= self.script().writers(folder) if script and self.has_script else {}
        if workbook:
            from engine.present.export.workbook import write_workbook

            files[workbook] = partial(write_workbook, tables, notes)
        return files, notes

    def fingerprint(self, notes: Notes) -> str:
        """Tell analyses apart by their data, their recipe and the heading that names their method."""
        choices = msgspec.json.encode([str(notes[0]), self.recipe], enc_hook=lambda rows: rows.ids.tolist())
        digest = hashlib.sha256(choices)
        for column in self.table.columns:
            if isinstance(column, NumberColumn):
                digest.update(np.ascontiguousarray(column.values).data)
            else:
                digest.update(column.levels.codes.astype(np.int64).data)
                digest.update(msgspec.json.encode(list(column.levels.names)))
            digest.update(column.name.encode())
        return digest.hexdigest()


class PcaBundle(ExportBundle):
    """The exports of a PCA."""

    def __init__(
        self,
        context: ExportContext,
        new_rows: Table | None = None,
        score_plot: BiplotOptions | None = None,
        clusters: int | None = None,
    ) -> None:
        """`score_plot` is the one on screen. With `clusters`, the exports gain that many k-means groups."""
        names = [name for name in PCA_TABLES if name != "applied" or new_rows is not None]
        if context.result.model.rotation is None:
            names = [name for name in names if TABLES[name].group != "rotation"]
        if not is_monitored(context.result.table, context.recipe, new_rows is not None):
            names = [name for name in names if name not in MONITORING_TABLES]
        super().__init__(context.result.table, context.recipe, names)
        self._context, self._new_rows, self._score_plot, self._clusters = (
            context,
            new_rows,
            score_plot,
            clusters,
        )

    def _placed(self, progress: Progress) -> ExportContext:
        new = None if self._new_rows is None else place(self._context.result, self.recipe, self._new_rows)
        return replace(self._context, new=new, progress=progress)

    def tables(
        self, names: Collection[str], progress: Progress = no_progress
    ) -> tuple[list[ResultTable], Notes]:
        context, recipe = self._placed(progress), self.recipe
        stability = context.stability if "verdicts" in names else None
        tables, notes = [], conventions.notes(context.result, recipe)
        if self._clusters:
            found = groups.clusters(context.result, self._clusters, recipe.seed)
            result = replace(context.result, table=with_column(self.table, "cluster", found))
            context = replace(context, result=result)
            notes.append(clustering_method(result, recipe.seed))
        if stability:
            notes += [verdicts.conclusion(stability), *stability.dependence.notices]
        for name in filter(names.__contains__, self.names):
            try:
                tables.append(PCA_TABLES[name](context))
            except InputError as error:
                if name == "scores" and context.result.placed is None and len(names) > 1:
                    notes.append(Text("There are no scores: a matrix has no rows of data."))
                elif TABLES[name].group in ("main", "full"):
                    raise
                # Only these would be missed. The others are absent for plain reasons, such as no groups.
                if name in ("adequacy", "correlations"):
                    notes.append(error.message)
        if "alarms" in names and "alarms" in self.names:
            notes.append(alarm_summary(context.alarms))
        if (new := context.new) and "applied" in names:
            notes += [f"{new.table.name}: {notice}" for notice in new.notices if not notice.routine]
        return tables, notes

    def script(self) -> Script:
        return pca_script(self._context.result, self.recipe)

    def report(self, progress: Progress = no_progress) -> Document:
        return pca_report(self._placed(progress), self._score_plot, self._clusters)


class MethodBundle(ExportBundle):
    """The exports of a fitted method. `colour`, `axes` and `style` are those of its score plot."""

    def __init__(
        self,
        view: MethodView[Any],
        colour: ColumnChoice = "auto",
        axes: Sequence[int] = (0, 1),
        new: Table | None = None,
        style: PlotStyle = DEFAULT_STYLE,
    ) -> None:
        self._view, self._colour, self._axes, self._new, self._style = view, colour, axes, new, style
        self._makers = table_makers(view, new)
        super().__init__(view.data.table, view.recipe, list(self._makers), view.has_script)

    def tables(
        self, names: Collection[str], progress: Progress = no_progress
    ) -> tuple[list[ResultTable], Notes]:
        tables = [make() for name, make in self._makers.items() if name in names]
        return tables, notes(self._view, self._new)

    def script(self) -> Script:
        return self._view.script()

    def report(self, progress: Progress = no_progress) -> Document:
        return method_report(self._view, self._colour, self._axes, self._new, style=self._style)
