"""The control chart of a PCA, and the tables and sentences about its alarms."""

from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector
from engine.core.notices import InputError
from engine.core.progress import Progress, no_progress
from engine.core.table import Levels
from engine.core.text import Text, number, shorten, tr, trn
from engine.present.charts.cloud import Band, Cloud, Threshold
from engine.present.charts.colouring import Colouring
from engine.present.charts.variables import BarChart
from engine.present.pca.marks import Marks, colour_column, styled_cloud
from engine.present.pca.outliers import contribution_charts
from engine.present.result_table import Cells, ResultTable, words
from engine.stats.pca.limits import Limit
from engine.stats.pca.monitoring import Alarms, Monitoring, causes
from engine.stats.pca.new_rows import files_of
from engine.stats.prepare.time_axis import AxisUnits

# The classes of the points, which are places in the palette: blue, green and vermilion.
OWN, NEW, ALARM = 0, 2, 4
SYMBOLS = {"T2": "T²", "Q": "Q"}
# The heights of a chart are summarised in so many slices of time, so that fitting them to a zoom is instant.
SLICES = 4096
# A lone point is faint in a density, so the highest alarms keep their markers. More would hide the density.
MOST_PROMINENT = 200


@dataclass(frozen=True, eq=False)
class ControlChart:
    """One component's scores, T² and any Q, on the same horizontal axis."""

    monitoring: Monitoring
    clouds: list[Cloud]
    # The lowest and highest point of each cloud in each slice: (2, SLICES) each.
    envelopes: list[Matrix]

    def heights(self, which: int, left: float, right: float) -> tuple[float, float]:
        """Return the vertical range that shows a cloud's points between two times, and its limits."""
        cloud, (lows, highs) = self.clouds[which], self.envelopes[which]
        first, last = _slices(cloud, np.array([left, right])).tolist()
        ends = [0.0, *(line.value for line in cloud.thresholds if line.axis == 1)]
        low, high = min(*ends, lows[first : last + 1].min()), max(*ends, highs[first : last + 1].max())
        margin = 0.08 * (high - low) or 1.0
        return float(low - margin), float(high + margin)


def _slices(cloud: Cloud, x: Vector) -> Indices:
    low, high = cloud.bounds[:, 0]
    return np.asarray(((x - low) * (SLICES / (high - low or 1))).clip(0, SLICES - 1), np.intp)


def _envelope(cloud: Cloud) -> Matrix:
    found, slices = np.full((2, SLICES), [[np.inf], [-np.inf]]), _slices(cloud, cloud.points[0])
    np.minimum.at(found[0], slices, cloud.points[1])
    np.maximum.at(found[1], slices, cloud.points[1])
    return found


def control_chart(
    monitoring: Monitoring,
    marks: Marks,
    component: int = 0,
    by_row: bool = False,
    progress: Progress = no_progress,
) -> ControlChart:
    """The clouds' rows are those of the monitoring, in which new rows follow the table's."""
    result, recipe, axis = monitoring.result, monitoring.recipe, monitoring.axis
    rows, component = np.flatnonzero(monitoring.is_placed), int(np.clip(component, 0, result.model.rank - 1))
    if not len(rows):
        raise InputError(Text("No row that has scores has a time."))
    x = np.arange(1.0, len(monitoring.times) + 1) if by_row else monitoring.times
    following = np.full(len(x), -1)
    joined = np.flatnonzero(monitoring.continues)
    following[monitoring.order[joined - 1]] = (np.cumsum(monitoring.is_placed) - 1)[monitoring.order[joined]]
    kinds = np.where(np.arange(len(x)) < len(result.table), OWN, NEW)
    fitted = x[result.rows]
    span = float(np.fmin.reduce(fitted)), float(np.fmax.reduce(fitted))
    files = _files(monitoring, x)

    def subject(row: int) -> list[tuple[str, str]]:
        names, code = monitoring.series.names, monitoring.series.codes[row]
        return [(tr("Subject"), names[code])] if names and code >= 0 else []

    def cloud(title: str, y: Vector, classes: Indices, limits: list[Threshold]) -> Cloud:
        alarms = np.flatnonzero(classes[rows] == ALARM)
        return Cloud(
            np.array([x[rows], y[rows]]),
            rows,
            [tr("Row") if by_row else axis.title, title],
            Colouring("", classes[rows], [""] * (ALARM + 1)),
            equal_aspect=False,
            describe=subject,
            thresholds=[*limits, *(replace(line, label="") for line in files)] if limits else files,
            units=(AxisUnits() if by_row else axis.units, AxisUnits()),
            band=Band(*span, tr("Reference")) if recipe.reference else None,
            following=following[rows],
            prominent=alarms[np.argsort(y[rows[alarms]])[-MOST_PROMINENT:]],
            title=title,
        )

    scores = monitoring.spread(
        [each.placed.score_columns([component], progress)[0] for each in monitoring.stretches]
    )
    clouds = [cloud(result.model.name(component), scores, kinds, [])]
    marks = replace(marks, label_by=None) if marks.label_by == "auto" else marks
    is_marked = colour_column(result, recipe, marks.colour_by) or marks.shape_by or marks.label_by
    if is_marked and not monitoring.new:
        clouds[0] = styled_cloud(clouds[0], result, recipe, replace(marks, outline=None, joined=False))
        clouds[0] = replace(clouds[0], describe=subject)
    own, new = (monitoring.stretches[at].distances for at in (0, -1))
    limits = {"T2": (own.t2_limit, new.t2_limit), "Q": (own.q_limit, new.q_limit)}
    for name, values in monitoring.statistics.items():
        classes = np.where(monitoring.beyond[name] & monitoring.watched, ALARM, kinds)
        clouds.append(cloud(SYMBOLS[name], values, classes, _limits(*limits[name], span, monitoring.level)))
    return ControlChart(monitoring, [each.ready() for each in clouds], list(map(_envelope, clouds)))


def _limits(own: Limit | None, new: Limit | None, span: tuple[float, float], level: float) -> list[Threshold]:
    """The fitted rows' limit runs over their span, and that of new rows on both sides of it."""
    pieces = [(new, (-np.inf, span[0])), (own, span), (new, (span[1], np.inf))]
    label = tr("{level:.4g}% limit", level=100 * level)
    return [
        Threshold(1, limit.value, span=reach, label=label * (reach[1] == np.inf))
        for limit, reach in pieces
        if limit
    ]


def _files(monitoring: Monitoring, x: Vector) -> list[Threshold]:
    """Mark where each new file begins."""
    if monitoring.new is None:
        return []
    files, theirs = files_of(monitoring.new.table), x[len(monitoring.result.table) :]
    starts = [np.fmin.reduce(theirs[files.codes == code]) for code in range(len(files.names))]
    return [
        Threshold(0, float(start), dotted=True, label=shorten(name, 24))
        for start, name in zip(starts, files.names, strict=True)
        if np.isfinite(start)
    ]


def explain(
    monitoring: Monitoring, rows: Indices, progress: Progress = no_progress
) -> tuple[str, list[BarChart], int]:
    """Name some rows by their time, and rank the variables by their contributions to T², then to any Q.

    The number is the index of the statistic that more of them are beyond.
    Of rows in several stretches, those in the one that has most of them are explained.
    """
    members = [np.flatnonzero(np.isin(each.rows, rows)) for each in monitoring.stretches]
    stretch, chosen = max(zip(monitoring.stretches, members, strict=True), key=lambda pair: len(pair[1]))
    if not len(chosen):
        raise InputError(
            Text("Click an alarm, in the chart or in the list, to see which variables cause it.")
        )
    times = monitoring.times[stretch.rows[chosen]]
    ends = np.nan_to_num([np.fmin.reduce(times), np.fmax.reduce(times)])
    start, end = monitoring.axis.units.texts(ends)
    name = tr("{start} to {end}", start=start, end=end) if start != end else start
    name = name if monitoring.axis.units.dates else f"{monitoring.axis.title} {name}"
    worse = int(stretch.distances.beyond_q[chosen].sum() > stretch.distances.beyond_t2[chosen].sum())
    return name, contribution_charts(monitoring.result, stretch.placed, chosen, progress), worse


def alarm_summary(alarms: Alarms) -> str:
    """Count the alarms against what chance would give."""
    sentences = [
        tr(
            "{alarms} in {rows}, as {episodes}; chance would give about {expected}.",
            alarms=trn("{n:,} alarm", "{n:,} alarms", len(alarms.rows)),
            rows=trn("{n:,} row", "{n:,} rows", alarms.judged),
            episodes=trn("{n:,} episode", "{n:,} episodes", len(alarms.starts)),
            expected=f"{alarms.expected:,.0f}" if alarms.expected >= 10 else number(alarms.expected, 2),
        )
    ]
    if alarms.period:
        sentences[0] = tr(
            "{what}: {why}", what=alarms.monitoring.axis.describe(alarms.period), why=sentences[0]
        )
    if alarms.unjudged:
        sentences.append(
            trn(
                "{n:,} row has too many gaps to be judged.",
                "{n:,} rows have too many gaps to be judged.",
                alarms.unjudged,
            )
        )
    return " ".join(sentences)


def _times(monitoring: Monitoring, rows: Indices) -> Cells:
    times, units = monitoring.times[rows], monitoring.axis.units
    return words(units.texts(times)) if units.dates or units.names else times


def _subjects(monitoring: Monitoring, rows: Indices) -> list[tuple[str, Cells]]:
    subjects = monitoring.series
    return [("subject", Levels(subjects.codes[rows], subjects.names))] if subjects.names else []


def alarm_table(alarms: Alarms, progress: Progress = no_progress) -> ResultTable:
    """One line for each episode, with its causes."""
    monitoring, rows, starts = alarms.monitoring, alarms.rows, alarms.starts
    t2, q = (np.logical_or.reduceat(monitoring.beyond[name][rows], starts) for name in SYMBOLS)
    columns: list[tuple[str, Cells]] = [
        ("start", _times(monitoring, rows[starts])),
        ("end", _times(monitoring, rows[starts + alarms.sizes - 1])),
        *_subjects(monitoring, rows[starts]),
        ("rows", alarms.sizes.astype(float)),
        ("beyond", Levels(t2 + 2 * q - 1, ["T2", "Q", "T2 and Q"])),
        *(
            (f"peak_{name}", np.maximum.reduceat(values[rows], starts))
            for name, values in monitoring.statistics.items()
        ),
    ]
    by_rank = zip(*(found.T for found in causes(alarms, progress)), strict=True)
    for rank, (variables, shares, high) in enumerate(by_rank, 1):
        columns += [
            (f"cause_{rank}", Levels(variables, monitoring.result.model.features)),
            (f"direction_{rank}", Levels(high.astype(np.int32), ["low", "high"])),
            (f"share_{rank}", shares),
        ]
    return ResultTable("alarms", columns)


def readable(table: ResultTable) -> ResultTable:
    """Shorten an `alarm_table` for reading: each cause is a variable with an arrow, and is early in view."""
    cells = dict(table.columns)
    titles = {"start": tr("Start"), "subject": tr("Subject"), "rows": tr("Rows")}
    columns = [(title, cells[name]) for name, title in titles.items() if name in cells]
    if isinstance(beyond := cells["beyond"], Levels):
        columns.append((tr("Beyond"), Levels(beyond.codes, ["T²", "Q", "T², Q"])))
    for rank in range(1, 4):
        variables, high = cells.get(f"cause_{rank}"), cells.get(f"direction_{rank}")
        if isinstance(variables, Levels) and isinstance(high, Levels):
            names = [f"{shorten(name, 24)} {arrow}" for name in variables.names for arrow in "↓↑"]
            columns.append((tr("Cause {n}", n=rank), Levels(2 * variables.codes + high.codes, names)))
    return ResultTable(table.name, [*columns, (tr("End"), cells["end"])])


def in_words(table: ResultTable, most: int) -> list[list[str]]:
    """Return the headings and the longest episodes of an `alarm_table`, in order of time."""
    sizes, table = dict(table.columns)["rows"], readable(table)
    assert not isinstance(sizes, Levels)
    longest = np.sort(np.argsort(-sizes, kind="stable")[:most]).tolist()
    return [table.titles, *([table.cell(row, at)[0] for at in range(table.width)] for row in longest)]


def chart_table(monitoring: Monitoring) -> ResultTable:
    """One line for each row on the chart."""
    rows, stretches = np.flatnonzero(monitoring.is_placed), monitoring.stretches
    phases, names = monitoring.watched.astype(np.int32), ["reference", "monitored"]
    if monitoring.new:
        files = files_of(monitoring.new.table)
        phases[len(monitoring.result.table) :], names = files.codes + 2, [*names, *files.names]
    columns = [
        ("time", _times(monitoring, rows)),
        *_subjects(monitoring, rows),
        ("from", Levels(phases[rows], names)),
    ]
    scores = np.array(
        [
            monitoring.spread([each.placed.score_columns([k])[0] for each in stretches])
            for k in range(monitoring.result.model.kept)
        ]
    )
    columns += [(monitoring.result.model.name(k), values[rows]) for k, values in enumerate(scores)]
    for name, values in monitoring.statistics.items():
        limits = [each.distances.t2_limit if name == "T2" else each.distances.q_limit for each in stretches]
        heights = [
            np.full(len(s.rows), limit.value if limit else np.nan)
            for s, limit in zip(stretches, limits, strict=True)
        ]
        columns += [
            (name, values[rows]),
            (f"{name}_limit", monitoring.spread(heights)[rows]),
            (f"beyond_{name}_limit", monitoring.beyond[name][rows].astype(float)),
        ]
    return ResultTable("control_chart", columns)
