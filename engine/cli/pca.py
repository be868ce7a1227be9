"""PCA on the command line. The code for its tables is imported only when a file is wanted."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.cli import reading
from engine.cli.fitting import period, positive
from engine.cli.writing import wants_files
from engine.core.notices import InputError
from engine.core.recipe import Recipe
from engine.core.table import Levels, Table
from engine.core.text import Text, tr
from engine.present.pca.summary import aligned, applied_fields, applied_lines, as_text, json_fields
from engine.stats.pca.analysis import Stages, analyse
from engine.stats.pca.model import DEFAULT_LEVEL, DEFAULT_SHARE
from engine.stats.pca.monitoring import Alarms, find_alarms, is_monitored, monitor
from engine.stats.pca.new_rows import place
from engine.stats.pca.outliers import new_distances
from engine.stats.pca.solution import with_name

if TYPE_CHECKING:
    from engine.present.export.bundle import ExportBundle

LISTED_EPISODES = 20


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


def numbered_name(text: str) -> tuple[int, str]:
    number, equals, name = text.partition("=")
    if not equals:
        raise ArgumentTypeError(tr("give a component and its name, as in 1=Size, not “{text}”", text=text))
    return positive(number.strip().upper().removeprefix("PC").removeprefix("RC")) - 1, name


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group(tr("interpreting a PCA")).add_argument
    add(
        "--apply",
        type=Path,
        action="append",
        metavar="NEW_FILE",
        help=tr("project another file's rows onto the fitted model"),
    )
    add("--alarms", type=period, metavar="FROM..TO", help=tr("count and list only the alarms of this period"))
    add(
        "--flip", type=component_list, metavar="LIST", help=tr("flip the sign of these components, as in 1,3")
    )
    add("--rotate", choices=("varimax", "oblimin"), help=tr("rotate the kept components"))
    add("--varimax", action="store_true", help=tr("the same as --rotate varimax"))
    add(
        "--name",
        type=numbered_name,
        action="append",
        metavar="N=NAME",
        help=tr("name a kept component, as in 1=Size"),
    )
    add(
        "--clusters",
        type=positive,
        metavar="K",
        help=tr("add K k-means clusters to the tables and the report"),
    )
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


def run(
    table: Table, recipe: Recipe, arguments: Namespace
) -> tuple[str | dict[str, Any], "ExportBundle | None"]:
    """Return the summary or the JSON fields, and what to export if any file is wanted."""
    rotation = arguments.rotate or ("varimax" if arguments.varimax else recipe.rotation)
    recipe = recipe.changed(flipped=arguments.flip or recipe.flipped, rotation=rotation)
    stages, level = Stages(), arguments.level
    result = analyse(table, recipe, stages=stages)
    for component, name in arguments.name or ():
        if component >= (kept := result.model.kept):
            raise InputError(
                Text(
                    "Component {n} cannot be named: the last one kept is {last}.", n=component + 1, last=kept
                )
            )
        recipe = with_name(recipe, result.model, component, name)
        result = analyse(table, recipe, stages=stages)
    if arguments.flip and arguments.flip[-1] >= (rank := result.model.rank):
        raise InputError(
            Text("There is no PC{n} to flip; the last is PC{last}.", n=arguments.flip[-1] + 1, last=rank)
        )
    if arguments.full and not (arguments.out or arguments.workbook):
        raise InputError(Text("--full adds tables, so it needs --out or --workbook."))
    if arguments.clusters and not (arguments.out or arguments.workbook or arguments.report):
        raise InputError(Text("--clusters needs --out, --workbook or --report."))
    printed = json_fields(result, recipe) if arguments.json else as_text(result, recipe)
    new_rows = reading.load_new_rows(arguments) if arguments.apply else None
    if new_rows is not None:
        new = place(result, recipe, new_rows)
        distances = new_distances(result, recipe, new, level)
        if isinstance(printed, str):
            printed = "\n".join([printed, "", *applied_lines(new, distances, level)])
        else:
            printed["applied"] = applied_fields(new, distances, level)
    listed = None
    if is_monitored(result.table, recipe, new_rows is not None):
        monitoring = monitor(result, recipe, new if new_rows is not None else None, level)
        listed = monitoring.axis.period(*arguments.alarms) if arguments.alarms else None
        printed = _with_alarms(printed, find_alarms(monitoring, listed))
    elif arguments.alarms:
        raise InputError(Text("--alarms needs --reference, or a time column and --apply."))
    if not wants_files(arguments):
        return printed, None
    from engine.present.export.bundle import PcaBundle
    from engine.present.pca.tables import ExportContext

    context = ExportContext(result, recipe, level, threshold=arguments.threshold, alarm_period=listed)
    return printed, PcaBundle(context, new_rows, clusters=arguments.clusters)


def _with_alarms(printed: str | dict[str, Any], alarms: Alarms) -> str | dict[str, Any]:
    from engine.present.pca.control_chart import alarm_summary, alarm_table, in_words

    table = alarm_table(alarms)
    if isinstance(printed, str):
        lines = aligned(in_words(table, LISTED_EPISODES)) if len(table) else []
        rest = [tr("… and {n:,} more", n=len(table) - LISTED_EPISODES)] * (len(table) > LISTED_EPISODES)
        return "\n".join([printed, "", alarm_summary(alarms), *lines, *rest])
    columns = [
        [cells.names[code] if code >= 0 else None for code in cells.codes.tolist()]
        if isinstance(cells, Levels)
        else cells.tolist()
        for _, cells in table.columns
    ]
    episodes = [dict(zip(table.titles, line, strict=True)) for line in zip(*columns, strict=True)]
    counts = {"rows": alarms.judged, "unjudged": alarms.unjudged, "alarms": len(alarms.rows)}
    return printed | {"monitoring": counts | {"expected": alarms.expected, "episodes": episodes}}
