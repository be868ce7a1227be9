"""The parts of a report that every method shares: the data, the notices, and how the data were prepared."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from engine import VERSION
from engine.core.arrays import Indices, Mask, Matrix
from engine.core.ignored import without_trace_of
from engine.core.notices import Notice
from engine.core.recipe import LABEL_ROLES, Recipe, Role
from engine.core.table import NumberColumn, Table
from engine.core.text import listing, number, shorten, tr, trn
from engine.present.conventions import step_sentences
from engine.present.report.document import Block, Bullets, Paragraph, Section
from engine.present.result_table import from_rows
from engine.stats.methods.feature_selections import selection_sentences
from engine.stats.prepare.imputation import Imputer
from engine.stats.prepare.scaling import SCALINGS
from engine.stats.prepare.steps import active_steps
from engine.stats.prepare.steps.base import NumericStep, TableStep
from engine.stats.prepare.steps.lineage import source_of
from engine.stats.prepare.time_axis import outside_reference, time_axis
from engine.stats.suggestions import find_suggestions

# As many variables as fill a page, and as many rows as a sentence can name.
LISTED_VARIABLES, LISTED_ROWS = 60, 10
# Of a table with more variables than that, a page of them would say no more than these few.
SAMPLED_VARIABLES = 12


def byline(headline: str) -> str:
    return f"{headline} · Eigenlab {VERSION} · {date.today().isoformat()}"


def listed_count(variables: int) -> int:
    return variables if variables <= LISTED_VARIABLES else SAMPLED_VARIABLES


def rest(listed: int, total: int) -> list[Block]:
    more = tr("… and {n:,} more, which the exported tables hold.", n=total - listed)
    return [Paragraph(more, quiet=True)] * (total > listed)


def data_section(table: Table, rows: Indices, variables: Sequence[NumberColumn]) -> Section:
    lines = [[tr("Variable"), tr("Missing"), tr("Mean"), tr("SD"), tr("Minimum"), tr("Maximum")]]
    for column in variables[: listed_count(len(variables))]:
        values = column.values[rows]
        seen = values[~np.isnan(values)]
        # In units of the largest value, whose square may lie beyond the range of a float.
        unit = float(np.abs(seen).max()) or 1.0
        spread = number(unit * (seen / unit).std(ddof=1)) if len(seen) > 1 else ""
        numbers = [number(seen.mean()), spread, number(seen.min()), number(seen.max())]
        lines.append([shorten(column.name, 60), f"{len(values) - len(seen):,}", *numbers])
    summary = tr(
        "Rows used: {used:,} of {rows:,}. Columns used as variables: {variables:,} of {columns:,}.",
        rows=len(table),
        used=len(rows),
        columns=len(table.columns),
        variables=len(variables),
    )
    basis = Paragraph(tr("Over the rows used, before any filling or scaling. SD divides by n-1."), quiet=True)
    return Section(
        tr("Data"), [Paragraph(summary), from_rows(lines), *rest(len(lines) - 1, len(variables)), basis]
    )


def doubts_section(table: Table, recipe: Recipe) -> list[Section]:
    """Return the section that leads a report while questions about the table are open, or else none."""
    doubts = [each for each in find_suggestions(table, recipe) if each.is_doubt]
    warning = Paragraph(tr("Until these are answered, the results may describe the wrong table."))
    return [Section(tr("Open questions"), [Bullets(doubts), warning])] if doubts else []


def notices_section(notices: Sequence[Notice]) -> Section:
    nothing = Paragraph(tr("Nothing was left out, filled or assumed."))
    return Section(tr("What was decided for you"), [Bullets(notices) if notices else nothing])


def steps_section(sentences: Sequence[str]) -> Section:
    return Section(tr("Steps taken"), [Bullets(sentences)])


def preparation(
    table: Table,
    recipe: Recipe,
    rows: Indices,
    variables: Sequence[NumberColumn],
    imputer: Imputer | None,
    filled: Mask | None,
) -> list[str]:
    """Return the sentences of a methods paragraph that lead up to the fit.

    The first says what was analysed. The others are the steps, in the order in which they were taken.
    """
    names = listing([column.name for column in variables], 12)
    sentences = [
        trn(
            "The analysis used {rows:,} observations of {n:,} variable ({names}).",
            "The analysis used {rows:,} observations of {n:,} variables ({names}).",
            len(variables),
            rows=len(rows),
            names=names,
        )
    ]
    edited = without_trace_of(replace(source_of(table), read_notices=()), recipe.ids_with(Role.IGNORED))
    sentences += [*map(str, edited.notices), *step_sentences(table, recipe, TableStep)]
    sentences += selection_sentences(table, recipe)
    by_hand = np.flatnonzero(recipe.excluded.mask(table.row_ids))
    if excluded := len(by_hand):
        sentences.append(
            trn(
                "{n:,} further observation was excluded by hand ({rows}).",
                "{n:,} further observations were excluded by hand ({rows}).",
                excluded,
                rows=_named(table, recipe, by_hand),
            )
        )
    monitored = int(np.count_nonzero(np.delete(outside_reference(table, recipe), by_hand)))
    if recipe.reference:
        period = time_axis(table, recipe).describe(recipe.reference)
        sentences.append(tr("The model was fitted on the reference period, {period}.", period=period))
    if dropped := len(table) - len(rows) - excluded - monitored:
        sentences.append(
            trn(
                "{n:,} further observation with missing values was left out.",
                "{n:,} further observations with missing values were left out.",
                dropped,
            )
        )
    sentences += step_sentences(table, recipe, NumericStep)
    if imputer and filled is not None:
        gaps = int(np.count_nonzero(filled))
        amount = {"n": gaps, "share": gaps / (len(rows) * len(variables))}
        if not imputer.rank:
            sentences.append(
                tr("Missing values ({n:,}, or {share:.1%}) were replaced by their variable's mean.", **amount)
            )
        else:
            sentences.append(
                tr(
                    "Missing values ({n:,}, or {share:.1%}) were imputed by regularised iterative PCA "
                    "(Josse and Husson, 2012) of rank {rank}, chosen by cross-validation.",
                    rank=imputer.rank,
                    **amount,
                )
            )
        if imputer.rank and imputer.bounds is not None:
            sentences += _bounds(variables, imputer.bounds, filled)
        if imputer.rank and imputer.rows < len(rows):
            sentences.append(
                tr("The imputation was learned from a sample of {n:,} observations.", n=imputer.rows)
            )
    return [*sentences, str(SCALINGS[recipe.scaling].in_a_paper)]


def _bounds(variables: Sequence[NumberColumn], bounds: Matrix, filled: Mask) -> list[str]:
    limited = np.flatnonzero(filled.any(axis=0) & np.isfinite(bounds).any(axis=0)).tolist()
    ranges = [
        f"{shorten(variables[index].name)} [{', '.join(map(_bound, bounds[:, index]))}]" for index in limited
    ]
    said = tr(
        "Imputed values were kept within these bounds, unless the other variables fixed them exactly: "
        "{ranges}.",
        ranges="; ".join(ranges[:LISTED_ROWS] + ["…"] * (len(ranges) > LISTED_ROWS)),
    )
    return [said] * bool(ranges)


def _bound(value: float) -> str:
    return f"{value:zg}".replace("inf", "∞").replace("-", "−")


def references(recipe: Recipe, imputer: Imputer | None) -> list[Block]:
    """Give in full what `preparation` cites."""
    josse = (
        "Josse, J. and Husson, F. (2012). Handling missing values in exploratory multivariate data analysis "
        "methods. Journal de la Société Française de Statistique, 153(2), 79–99."
    )
    cited = {step.source for step in active_steps(recipe)} | {josse if imputer and imputer.rank else ""}
    return [Paragraph(source, quiet=True) for source in sorted(cited) if source]


def _named(table: Table, recipe: Recipe, rows: Indices) -> str:
    labels = table.with_role(recipe, *LABEL_ROLES)[:1]
    names = [
        " ".join([tr("row {n}", n=row + 1), *(f"“{shorten(label.text(row), 24)}”" for label in labels)])
        for row in rows[:LISTED_ROWS].tolist()
    ]
    return ", ".join(names + ["…"] * (len(rows) > LISTED_ROWS))


def software(recipe: Recipe) -> str:
    return tr(
        "Computations were made with Eigenlab {version} (random seed {seed}).",
        version=VERSION,
        seed=recipe.seed,
    )
