"""The tables and the report of a batch PCA. A summary alone loads none of this."""

from argparse import Namespace
from dataclasses import replace
from functools import cached_property

from engine.core.recipe import Recipe
from engine.core.reshaping import with_column
from engine.present.export import catalogue, conventions
from engine.present.export.figures import figure_sheets, outline_sheet, stability_sheets
from engine.present.export.interpretation import Inquiry
from engine.present.export.script import Script, pca_script
from engine.present.export.sheets import Sheet
from engine.present.export.tables import result_sheets
from engine.present.pca import verdicts
from engine.present.pca.groups import clustering_method
from engine.present.report.document import Document
from engine.present.report.pca import pca_report
from engine.stats.pca import groups
from engine.stats.pca.result import PcaResult
from engine.stats.validation.stability import ComponentStability, assess


class PcaFiles:
    def __init__(
        self, result: PcaResult, recipe: Recipe, new: PcaResult | None, arguments: Namespace
    ) -> None:
        self._asked, self._arguments = Inquiry(result, recipe, arguments.level, new), arguments

    @cached_property
    def _stability(self) -> ComponentStability:
        return assess(self._asked.result, self._asked.recipe)

    @cached_property
    def written(self) -> tuple[list[Sheet], list[object]]:
        """The sheets, and the notes that go with them."""
        asked, arguments, stability = self._asked, self._arguments, self._stability
        result, recipe = asked.result, asked.recipe
        notes = conventions.notes(result, recipe)
        if arguments.clusters:
            found = groups.clusters(result, arguments.clusters, recipe.seed)
            result = replace(result, table=with_column(result.table, "cluster", found))
            asked = replace(asked, result=result)
            notes.append(clustering_method(result, recipe.seed))
        figures, reasons = figure_sheets(asked)
        sheets = [
            *result_sheets(result, recipe),
            *figures,
            *stability_sheets(asked, stability, arguments.threshold),
        ]
        if arguments.full:
            sheets += [catalogue.scaled(asked), catalogue.reconstruction(asked)]
        if ellipses := outline_sheet(asked):
            sheets.append(ellipses)
        notes += [
            verdicts.conclusion(stability),
            *stability.dependence.notices,
            *reasons,
        ]
        if new := asked.new:
            notes += [f"{new.table.name}: {notice}" for notice in new.notices if not notice.routine]
        return sheets, notes

    def script(self) -> Script:
        return pca_script(self._asked.result, self._asked.recipe)

    def report(self) -> Document:
        return pca_report(self._asked, threshold=self._arguments.threshold, stability=self._stability)
