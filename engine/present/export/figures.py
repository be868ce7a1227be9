"""The list of interpreting figures, which the window and `analyze --out` both follow."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from engine.core.notices import InputError
from engine.core.text import Text
from engine.present.charts.outlines import FEWEST_FOR_ELLIPSE, MOST_OUTLINES, radius
from engine.present.export import interpretation as sheets
from engine.present.export.interpretation import Columns, Inquiry
from engine.present.export.sheets import Sheet, words
from engine.present.pca.verdicts import retention_rules, verdicts
from engine.stats.pca.model import component_name
from engine.stats.pca.retention import broken_stick
from engine.stats.pca.supplementary import grouping_columns
from engine.stats.validation.stability import ComponentStability


@dataclass(frozen=True)
class Figure:
    title: Text
    explanation: Text
    # Raises InputError, with the reason, where the figure does not apply.
    make: Callable[[Inquiry], Sheet]
    # Whether its rows are those of the table.
    by_row: bool = False


FIGURES = {
    "variable_quality": Figure(
        Text("Variables: cos² and contributions"),
        Text(
            "cos² is the share of a variable that a component shows. "
            "A contribution is the percentage of a component that a variable makes."
        ),
        sheets.variable_quality,
    ),
    "row_quality": Figure(
        Text("Rows: cos² and contributions"),
        Text(
            "cos² is the share of a row's squared distance from the centre that a component shows. "
            "A contribution is the percentage of a component that a row makes."
        ),
        sheets.row_quality,
        True,
    ),
    "loadings": Figure(
        Text("Loadings"), Text("One row a variable, one column a kept component."), sheets.loadings
    ),
    "correlations": Figure(
        Text("Correlations"),
        Text("Pearson's r between the variables as they enter the fit."),
        sheets.correlations,
    ),
    "supplementary_variables": Figure(
        Text("Supplementary variables"),
        Text("How the numeric columns that are not in the fit correlate with the components."),
        sheets.supplementary_variables,
    ),
    "supplementary_groups": Figure(
        Text("Supplementary groups"),
        Text(
            "The centre of each group. A v-test beyond ±2 puts it further from the origin than chance would."
        ),
        sheets.supplementary_groups,
    ),
    "supplementary_rows": Figure(
        Text("Supplementary rows"),
        Text("The rows that you excluded, placed on the model that was fitted without them."),
        sheets.supplementary_rows,
    ),
    "associations": Figure(
        Text("Associations with other columns"),
        Text(
            "The share of each component that a column accounts for (η² for groups, r² for numbers), with "
            "the p-value of its F test. The test takes the rows as independent, but for subjects, copies "
            "and series, for which it uses the effective number of rows."
        ),
        sheets.associations,
    ),
    "group_profiles": Figure(
        Text("What sets each group apart"),
        Text(
            "Each group's means against those of all other rows, in original units, largest difference first."
        ),
        sheets.group_profiles,
    ),
    "outliers": Figure(
        Text("Outliers: T² and Q"),
        Text(
            "T² measures a row within the kept components, and Q its distance from them. "
            "1 marks a row beyond the limit."
        ),
        sheets.outlying_rows,
        True,
    ),
    "outlier_causes": Figure(
        Text("Outliers: variables responsible"),
        Text(
            "For the 100 rows furthest beyond a limit, the three variables that give most of that statistic."
        ),
        sheets.outlier_causes,
    ),
    "outlier_limits": Figure(
        Text("Outliers: limits"),
        Text("The limits of T² and Q, and how each was found."),
        sheets.outlier_limits,
    ),
    "adequacy": Figure(
        Text("KMO and Bartlett's test"),
        Text(
            "KMO under 0.5 means that the variables share little. "
            "A small p says that they are correlated at all."
        ),
        sheets.adequacy,
    ),
    "varimax_loadings": Figure(
        Text("Varimax: loadings"),
        Text(
            "The kept loadings, rotated with Kaiser's normalisation so that each variable "
            "belongs to few components."
        ),
        sheets.varimax_loadings,
    ),
    "varimax_scores": Figure(
        Text("Varimax: scores"),
        Text("The scores on the rotated components, each with a variance of 1."),
        sheets.varimax_scores,
        True,
    ),
    "applied": Figure(
        Text("New rows"),
        Text("The rows of another file, placed on this model without changing it."),
        sheets.applied,
    ),
}


def figure_sheets(asked: Inquiry, keys: Iterable[str] = FIGURES) -> tuple[list[Sheet], list[Text]]:
    """Return every figure that applies, and why each of those that was wanted does not."""
    made, reasons = [], []
    for key in keys:
        try:
            made.append(FIGURES[key].make(asked))
        except InputError as error:
            if key in ("adequacy", "correlations") or (key == "varimax_loadings" and asked.recipe.varimax):
                reasons.append(error.message)
    return made, reasons


def stability_sheets(asked: Inquiry, stability: ComponentStability, threshold: float) -> list[Sheet]:
    model = asked.result.model
    found = verdicts(asked.result, asked.recipe, stability)
    counts = retention_rules(model, stability, threshold)
    judged = len(found)
    components: Columns = [
        ("component", words([component_name(index) for index in range(judged)])),
        ("explained_ratio", model.explained[:judged]),
        ("noise_ratio", stability.noise[:judged]),
        ("broken_stick_ratio", broken_stick(model)[:judged]),
        ("swing_degrees", stability.bootstrap_angle),
        ("heaviest_row", (stability.top_row + 1).astype(float)),
        ("heaviest_row_share", stability.top_share),
        ("verdict", words([verdict.kind for verdict in found])),
        ("sentence", words([str(verdict.sentence) for verdict in found])),
        ("tested_ratio", stability.tested[:judged]),
        (
            "assumption",
            words([str(stability.dependence.obstacle or stability.dependence.assumption)] * judged),
        ),
    ]
    suggested: Columns = [
        ("rule", words([rule.key for rule in counts])),
        ("components", np.array([rule.count for rule in counts], float)),
        ("title", words([str(rule.title) for rule in counts])),
    ]
    return [Sheet("verdicts", components), Sheet("component_counts", suggested)]


def outline_sheet(asked: Inquiry) -> Sheet | None:
    """The ellipses of every group on the first two components, as centres, covariances and radii."""
    result, lines, owners, names = asked.result, [], [], []
    if result.model.rank < 2:
        return None
    points = result.scores([0, 1]).T
    for column in grouping_columns(result, asked.recipe):
        codes = column.levels.codes[result.rows]
        sizes = np.bincount(codes + 1)[1:]
        for code in np.flatnonzero(sizes >= FEWEST_FOR_ELLIPSE)[:MOST_OUTLINES]:
            own, size = points.compress(codes == code, axis=1), int(sizes[code])
            radii = [radius(kind, size, asked.level) for kind in ("data", "prediction", "mean")]
            lines.append([size, *own.mean(axis=1), *np.cov(own)[np.triu_indices(2)], asked.level, *radii])
            owners.append(column.name)
            names.append(column.levels.names[code])
    titles = ["rows", "PC1", "PC2", "variance_PC1", "covariance", "variance_PC2", "level"]
    titles += ["data_radius", "prediction_radius", "mean_radius"]
    figures = zip(titles, np.array(lines).T, strict=False)
    return (
        Sheet("ellipses", [("column", words(owners)), ("group", words(names)), *figures]) if lines else None
    )
