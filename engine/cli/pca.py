"""PCA as a batch analysis. The figures that interpret it are loaded and worked out only when asked for."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.cli import reading
from engine.cli.fitting import positive
from engine.cli.output import Output
from engine.core.notices import InputError
from engine.core.recipe import Recipe
from engine.core.table import Table
from engine.core.text import Text, tr
from engine.present.export.summary import applied_fields, applied_lines, as_text, json_fields
from engine.stats.pca.analysis import analyse
from engine.stats.pca.model import DEFAULT_LEVEL, DEFAULT_SHARE
from engine.stats.pca.new_rows import place
from engine.stats.pca.outliers import Distances, new_distances
from engine.stats.pca.result import PcaResult

if TYPE_CHECKING:
    from engine.cli.pca_files import PcaFiles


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
    add(
        "--apply", type=Path, metavar="NEW_FILE", help=tr("project another file's rows onto the fitted model")
    )
    add(
        "--flip", type=component_list, metavar="LIST", help=tr("flip the sign of these components, as in 1,3")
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
        self.new = (
            place(self.result, self.recipe, reading.load_new_rows(arguments)) if arguments.apply else None
        )

    def _judged(self, new: PcaResult) -> tuple[PcaResult, Distances, float]:
        level = self._arguments.level
        return new, new_distances(self.result, self.recipe, new, level), level

    def fields(self) -> dict[str, Any]:
        applied = {"applied": applied_fields(*self._judged(self.new))} if self.new else {}
        return json_fields(self.result, self.recipe) | applied

    def summary(self) -> str:
        applied = ["", *applied_lines(*self._judged(self.new))] if self.new else []
        return "\n".join([as_text(self.result, self.recipe), *applied])

    @cached_property
    def files(self) -> "PcaFiles":
        from engine.cli.pca_files import PcaFiles

        return PcaFiles(self.result, self.recipe, self.new, self._arguments)


def run(table: Table, recipe: Recipe, arguments: Namespace) -> Output:
    analysis = _Analysis(table, recipe, arguments)
    return Output(
        analysis.fields,
        analysis.summary,
        lambda: analysis.files.written[0],
        lambda: analysis.files.written[1],
        analysis.recipe,
        lambda: analysis.files.script(),
        lambda: analysis.files.report(),
    )
