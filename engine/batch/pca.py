"""PCA as a batch analysis. The figures that interpret it are loaded and worked out only when asked for."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.batch import reading
from engine.batch.fitting import positive
from engine.batch.output import Output
from engine.export import conventions
from engine.export.sheets import Sheet
from engine.export.summary import applied_fields, applied_lines, as_text, json_fields
from engine.export.tables import result_sheets
from engine.notices import InputError
from engine.pca.analysis import analyse
from engine.pca.model import DEFAULT_LEVEL, DEFAULT_SHARE
from engine.pca.new_rows import place
from engine.pca.outliers import Distances, new_distances
from engine.pca.result import Result
from engine.recipe import Recipe
from engine.tables.table import Table
from engine.text import Text, tr

if TYPE_CHECKING:
    from engine.export.script import Script
    from engine.pca.trust import Trust
    from engine.report.document import Document


def percentage(text: str) -> float:
    """Read 0.95, 95 or 95% as a share."""
    try:
        value = float(text.removesuffix("%"))
    except ValueError:
        value = 0.0
    share = value / 100 if value > 1 or text.endswith("%") else value
    if not 0.5 <= share <= 0.9999:
        raise ArgumentTypeError(tr("give a percentage from 50 to 99.99, not “{text}”", text=text))
    return share


def component_list(text: str) -> tuple[int, ...]:
    return tuple(sorted({positive(part.strip().upper().removeprefix("PC")) - 1 for part in text.split(",")}))


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group(tr("interpreting a PCA")).add_argument
    add("--apply", type=Path, metavar="NEW_FILE", help=tr("place another file's rows on the fitted model"))
    add(
        "--flip", type=component_list, metavar="LIST", help=tr("turn the sign of these components, as in 1,3")
    )
    add(
        "--varimax", action="store_true", help=tr("with --out, add a varimax rotation of the kept components")
    )
    add("--clusters", type=positive, metavar="K", help=tr("with --out, add K k-means clusters as a group"))
    add("--full", action="store_true", help=tr("with --out, add the scaled data and the reconstruction"))
    add(
        "--level",
        type=percentage,
        default=DEFAULT_LEVEL,
        metavar="PERCENT",
        help=tr("the level of outlier limits and ellipses (default: 95)"),
    )
    add(
        "--threshold",
        type=percentage,
        default=DEFAULT_SHARE,
        metavar="PERCENT",
        help=tr("the share of the variance for the threshold rule (default: 80)"),
    )


class _Analysis:
    def __init__(self, table: Table, recipe: Recipe, arguments: Namespace) -> None:
        flipped, varimax = arguments.flip or recipe.flipped, arguments.varimax or recipe.varimax
        self.recipe, self._arguments = recipe.changed(flipped=flipped, varimax=varimax), arguments
        self.result = analyse(table, self.recipe)
        rank = self.result.model.rank
        if arguments.flip and arguments.flip[-1] >= rank:
            raise InputError(
                Text("There is no PC{n} to flip; the last is PC{last}.", n=arguments.flip[-1] + 1, last=rank)
            )
        to_tables = arguments.clusters or arguments.full or (arguments.varimax and not arguments.report)
        if to_tables and not (arguments.out or arguments.workbook):
            raise InputError(
                Text("--varimax, --clusters and --full add tables, so they need --out or --workbook.")
            )
        self.new = self._applied(arguments.apply) if arguments.apply else None

    def _applied(self, path: Path) -> Result:
        try:
            table = reading.load(path, self._arguments)
        except InputError as error:
            raise InputError(Text("Cannot apply {file}. {cause}", file=path, cause=error.message)) from None
        return place(self.result, self.recipe, table)

    def _judged(self, new: Result) -> tuple[Result, Distances, float]:
        level = self._arguments.level
        return new, new_distances(self.result, self.recipe, new, level), level

    def fields(self) -> dict[str, Any]:
        applied = {"applied": applied_fields(*self._judged(self.new))} if self.new else {}
        return json_fields(self.result, self.recipe) | applied

    def summary(self) -> str:
        applied = ["", *applied_lines(*self._judged(self.new))] if self.new else []
        return "\n".join([as_text(self.result, self.recipe), *applied])

    @cached_property
    def written(self) -> tuple[list[Sheet], list[object]]:
        """The sheets, and the notes that go with them."""
        from engine.export import catalogue
        from engine.export.figures import figure_sheets, outline_sheet, trust_sheets
        from engine.export.interpretation import Inquiry
        from engine.pca import groups, verdicts
        from engine.tables.reshaping import with_column

        result, recipe, arguments = self.result, self.recipe, self._arguments
        notes = conventions.notes(result, recipe)
        if arguments.clusters:
            found = groups.clusters(result, arguments.clusters, recipe.seed)
            result = replace(result, table=with_column(result.table, "cluster", found))
            notes.append(groups.clustering_method(result, recipe.seed))
        asked = Inquiry(result, recipe, arguments.level, self.new)
        figures, reasons = figure_sheets(asked)
        checked = self.trust
        sheets = [
            *result_sheets(result, recipe),
            *figures,
            *trust_sheets(result.model, checked, arguments.threshold),
        ]
        if arguments.full:
            sheets += [catalogue.scaled(asked), catalogue.reconstruction(asked)]
        if ellipses := outline_sheet(asked):
            sheets.append(ellipses)
        notes += [
            tr("{finding}. {method}", finding=verdicts.suggestion(checked), method=verdicts.method(checked)),
            *reasons,
        ]
        if self.new:
            notes += [f"{self.new.table.name}: {notice}" for notice in self.new.notices if not notice.routine]
        return sheets, notes

    @cached_property
    def trust(self) -> "Trust":
        from engine.pca.trust import assess

        return assess(self.result, self.recipe)

    def script(self) -> "Script":
        from engine.export.script import pca_script

        return pca_script(self.result, self.recipe)

    def report(self) -> "Document":
        from engine.export.interpretation import Inquiry
        from engine.report.pca import pca_report

        asked = Inquiry(self.result, self.recipe, self._arguments.level, self.new)
        return pca_report(asked, threshold=self._arguments.threshold, trust=self.trust)


def run(table: Table, recipe: Recipe, arguments: Namespace) -> Output:
    analysis = _Analysis(table, recipe, arguments)
    return Output(
        analysis.fields,
        analysis.summary,
        lambda: analysis.written[0],
        lambda: analysis.written[1],
        analysis.recipe,
        analysis.script,
        analysis.report,
    )
