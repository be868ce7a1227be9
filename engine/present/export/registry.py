"""Every result table that can be exported, by the name of its file or sheet."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from engine.core.text import Text
from engine.present.pca import tables as pca_tables
from engine.present.pca.tables import ExportContext
from engine.present.result_table import ResultTable


@dataclass(frozen=True)
class TableSpec:
    """What a result table is called, what it holds, and how a PCA makes it."""

    title: Text
    explanation: Text
    # None if only other methods have it; their bundles make their own tables.
    make: Callable[[ExportContext], ResultTable] | None = None
    # The window ticks "main" and "rotation" tables. "full" ones are as large as the data, and need --full.
    group: Literal["main", "rotation", "diagnostics", "other", "full"] = "main"
    # Whether its rows are those of the user's table.
    by_row: bool = False
    # Whether the Tables tab of the PCA page lists it.
    in_tab: bool = True


TABLES = {
    "scores": TableSpec(
        Text("Scores"),
        Text("Each row's scores, with its labels."),
        pca_tables.scores,
        by_row=True,
        in_tab=False,
    ),
    "weights": TableSpec(
        Text("Weights"), Text("Each variable's weight in each component."), pca_tables.weights, in_tab=False
    ),
    "variance": TableSpec(
        Text("Eigenvalues"),
        Text("The eigenvalues, and their shares of the variance."),
        lambda context: pca_tables.variance(context.result),
        in_tab=False,
    ),
    "variable_quality": TableSpec(
        Text("Variables: cos² and contributions"),
        Text(
            "cos² is the share of a variable's variance that a component explains. "
            "A contribution is the percentage of a component's variance due to a variable."
        ),
        pca_tables.variable_quality,
        "diagnostics",
    ),
    "row_quality": TableSpec(
        Text("Rows: cos² and contributions"),
        Text(
            "cos² is the share of a row's squared distance from the centre that a component shows. "
            "A contribution is the percentage of a component's variance due to a row."
        ),
        pca_tables.row_quality,
        "diagnostics",
        by_row=True,
    ),
    "loadings": TableSpec(
        Text("Loadings"),
        Text("The loadings of the kept components, under the convention in use."),
        pca_tables.loadings,
    ),
    "correlations": TableSpec(
        Text("Correlations"),
        Text("Pearson's r between the variables as they enter the fit."),
        pca_tables.correlations,
        "other",
    ),
    "supplementary_variables": TableSpec(
        Text("Supplementary variables"),
        Text("How the numeric columns that are not in the fit correlate with the components."),
        pca_tables.supplementary_variables,
        "other",
    ),
    "supplementary_groups": TableSpec(
        Text("Supplementary groups"),
        Text(
            "The centre of each group. A v-test beyond ±2 puts it further from the origin than chance would."
        ),
        pca_tables.supplementary_groups,
        "other",
    ),
    "supplementary_rows": TableSpec(
        Text("Supplementary rows"),
        Text("The rows that you excluded, projected onto the model that was fitted without them."),
        pca_tables.supplementary_rows,
        "other",
    ),
    "associations": TableSpec(
        Text("Associations with other columns"),
        Text(
            "The share of each component that a column accounts for (η² for groups, r² for numbers), with "
            "the p-value of its F test. The test takes the rows as independent, but for subjects, copies "
            "and series, for which it uses the effective number of rows."
        ),
        pca_tables.associations,
        "other",
    ),
    "group_profiles": TableSpec(
        Text("Group profiles"),
        Text(
            "Each group's means against those of all other rows, in original units, largest difference first."
        ),
        pca_tables.group_profiles,
        "other",
    ),
    "outliers": TableSpec(
        Text("Outliers: T² and Q"),
        Text(
            "T² measures a row within the kept components, and Q its distance from them. "
            "1 marks a row beyond the limit."
        ),
        pca_tables.outlying_rows,
        "diagnostics",
        by_row=True,
    ),
    "outlier_causes": TableSpec(
        Text("Outliers: variables responsible"),
        Text("For the 100 rows furthest beyond a limit, the three variables that contribute most."),
        pca_tables.outlier_causes,
        "other",
    ),
    "outlier_limits": TableSpec(
        Text("Outliers: limits"),
        Text("The limits of T² and Q, and how each was found."),
        pca_tables.outlier_limits,
        "diagnostics",
    ),
    "adequacy": TableSpec(
        Text("KMO and Bartlett's test"),
        Text(
            "KMO under 0.5 means that the variables share little. "
            "A small p says that they are correlated at all."
        ),
        pca_tables.adequacy,
        "other",
    ),
    "varimax_loadings": TableSpec(
        Text("Varimax: loadings"),
        Text(
            "The kept loadings, rotated with Kaiser's normalisation so that each variable "
            "belongs to few components."
        ),
        partial(pca_tables.rotated_loadings, "varimax"),
        "rotation",
    ),
    "varimax_scores": TableSpec(
        Text("Varimax: scores"),
        Text("The scores on the rotated components, each with a variance of 1."),
        partial(pca_tables.rotated_scores, "varimax"),
        "rotation",
        by_row=True,
    ),
    "oblimin_loadings": TableSpec(
        Text("Oblimin: pattern"),
        Text("The kept loadings, rotated so that the components may correlate."),
        partial(pca_tables.rotated_loadings, "oblimin"),
        "rotation",
    ),
    "oblimin_structure": TableSpec(
        Text("Oblimin: structure"),
        Text("Each variable's covariance with each rotated component. For z-scores, these are correlations."),
        pca_tables.oblimin_structure,
        "rotation",
    ),
    "oblimin_scores": TableSpec(
        Text("Oblimin: scores"),
        Text("The scores on the rotated components, each with a variance of 1."),
        partial(pca_tables.rotated_scores, "oblimin"),
        "rotation",
        by_row=True,
    ),
    "sorted_loadings": TableSpec(
        Text("Sorted loadings"),
        Text(
            "The rotated loadings and communalities, with each variable under the component it loads on most."
        ),
        pca_tables.sorted_loadings,
        "rotation",
    ),
    "rotated_variance": TableSpec(
        Text("Rotated variance"),
        Text("The variance of each rotated component and, for oblimin, their correlations."),
        pca_tables.rotated_variance,
        "rotation",
    ),
    "applied": TableSpec(
        Text("New rows"),
        Text("The rows of another file, projected onto this model without refitting it."),
        pca_tables.applied,
    ),
    "alarms": TableSpec(
        Text("Alarms"),
        Text("Each run of monitored rows beyond a limit, with its times and its causes."),
        pca_tables.alarms,
        in_tab=False,
    ),
    "control_chart": TableSpec(
        Text("Control chart"),
        Text("Each row's time, scores, T² and Q, with the limits that it is held against."),
        pca_tables.control_chart,
        "diagnostics",
        in_tab=False,
    ),
    "verdicts": TableSpec(
        Text("Verdicts"),
        Text("How each component compares with noise, and how stable it is."),
        pca_tables.component_verdicts,
        "other",
        in_tab=False,
    ),
    "component_counts": TableSpec(
        Text("Retention rules"),
        Text("How many components each rule keeps."),
        pca_tables.component_counts,
        "other",
        in_tab=False,
    ),
    "scaled": TableSpec(
        Text("Scaled data"),
        Text("The variables after filling and scaling."),
        pca_tables.scaled,
        "full",
        in_tab=False,
    ),
    "reconstruction": TableSpec(
        Text("Reconstruction"),
        Text("The variables rebuilt from the kept components, in their original units."),
        pca_tables.reconstruction,
        "full",
        in_tab=False,
    ),
    "ellipses": TableSpec(
        Text("Ellipses"),
        Text("The centre, covariance and radii of each group on PC1 and PC2."),
        pca_tables.ellipses,
        "other",
        in_tab=False,
    ),
    "predictions": TableSpec(
        Text("Predictions"), Text("Each row's cross-validated prediction."), by_row=True
    ),
    "coefficients": TableSpec(
        Text("Coefficients"), Text("The regression coefficients, in the original units.")
    ),
    "ranking": TableSpec(Text("Ranking"), Text("The statistics that the variables were selected by.")),
    "selected": TableSpec(Text("Selected"), Text("The selected variables.")),
    "comparison": TableSpec(
        Text("Comparison"), Text("Each method's score, its score on shuffled targets, and its time.")
    ),
}
PCA_TABLES = {name: spec.make for name, spec in TABLES.items() if spec.make}
MONITORING_TABLES = ("alarms", "control_chart")
FULL_TABLES = [name for name in PCA_TABLES if TABLES[name].group == "full"]
TAB_TABLES = [name for name in PCA_TABLES if TABLES[name].in_tab]
