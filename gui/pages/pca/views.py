"""The views of the PCA page, in the order of their tabs. Each is imported and built when first shown."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from engine.core.text import Text
from gui.pages.pca.stability import StabilityRunner
from gui.session import Session

# The shared parts of the page that bear on a view. The others are hidden while it shows.
Use = Literal[
    "rows", "axes", "3d", "arrows", "marks", "outlines", "level", "biplot", "t2", "excluded", "joined"
]


@dataclass(frozen=True)
class ViewContext:
    """What each view of the PCA page is constructed with."""

    session: Session
    assessment: StabilityRunner
    show_view: Callable[[str], object]


@dataclass(frozen=True)
class ViewEntry:
    """A tab of the PCA page, before its widget is built."""

    title: Text
    purpose: Text
    # "module:class" of a QWidget that is made from the ViewContext.
    widget: str
    uses: tuple[Use, ...] = ()


_SCORES: tuple[Use, ...] = ("rows", "axes", "3d", "marks", "outlines", "level", "t2", "excluded", "joined")
# The keys are saved in projects and named in lessons, so they outlast the titles.
VIEWS = {
    "overview": ViewEntry(
        Text("Overview"),
        Text("Scores, variance and weights"),
        "gui.pages.pca.overview:Overview",
        (*_SCORES, "arrows", "biplot"),
    ),
    "variables": ViewEntry(
        Text("Variables"),
        Text("What the components mean: correlations, weights and loadings"),
        "gui.pages.pca.variables:VariablesView",
        ("axes", "arrows"),
    ),
    "pairs": ViewEntry(
        Text("Pairs"),
        Text("Components or raw variables against each other"),
        "gui.pages.pca.pairs:PairsView",
        ("rows", "marks", "outlines", "level", "joined"),
    ),
    "trust": ViewEntry(
        Text("How many?"),
        Text("How many components to keep, and how far to trust each"),
        "gui.pages.pca.retention:RetentionView",
    ),
    "outliers": ViewEntry(
        Text("Outliers"),
        Text("Which rows are outliers, and why"),
        "gui.pages.pca.outliers:OutliersView",
        ("rows", "marks", "level", "excluded"),
    ),
    "time": ViewEntry(
        Text("Time"),
        Text("Scores, T² and Q against time: a control chart, and its alarms"),
        "gui.pages.pca.monitoring:MonitoringView",
        ("marks", "level"),
    ),
    "groups": ViewEntry(
        Text("Groups"),
        Text("What sets a selection apart, clusters, and batch effects"),
        "gui.pages.pca.groups:GroupsView",
        _SCORES,
    ),
    "figures": ViewEntry(
        Text("Tables"),
        Text("cos², contributions, supplementary columns, KMO and more"),
        "gui.pages.pca.tables:TablesView",
        ("level",),
    ),
}
