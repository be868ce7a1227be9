"""The views of the PCA page, in the order of their tabs. Each is imported and built when first shown."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from engine.core.text import Text
from gui.pages.pca.judge import Judge
from gui.session import Session

# The shared parts of the page that bear on a view. The others are hidden while it shows.
Use = Literal["rows", "axes", "3d", "arrows", "marks", "outlines", "level", "biplot", "t2", "excluded"]


@dataclass(frozen=True)
class Surroundings:
    """What a view is made from."""

    session: Session
    judge: Judge
    show_view: Callable[[str], object]


@dataclass(frozen=True)
class View:
    title: Text
    purpose: Text
    # "module:class" of a QWidget that is made from the Surroundings.
    widget: str
    uses: tuple[Use, ...] = ()


_SCORES: tuple[Use, ...] = ("rows", "axes", "3d", "marks", "outlines", "level", "t2", "excluded")
VIEWS = {
    "overview": View(
        Text("Overview"),
        Text("Scores, variance and weights"),
        "gui.pages.pca.overview:Overview",
        (*_SCORES, "arrows", "biplot"),
    ),
    "variables": View(
        Text("Variables"),
        Text("What the components mean: correlations, weights and loadings"),
        "gui.pages.pca.variables:VariablesView",
        ("axes", "arrows"),
    ),
    "pairs": View(
        Text("Pairs"),
        Text("Components or raw variables against each other"),
        "gui.pages.pca.pairs:PairsView",
        ("rows", "marks", "outlines", "level"),
    ),
    "trust": View(
        Text("How many?"),
        Text("How many components to keep, and how far to trust each"),
        "gui.pages.pca.retention:RetentionView",
    ),
    "outliers": View(
        Text("Outliers"),
        Text("Which rows are odd, and why"),
        "gui.pages.pca.outliers:OutliersView",
        ("rows", "marks", "level", "excluded"),
    ),
    "groups": View(
        Text("Groups"),
        Text("What sets a selection apart, clusters, and batch effects"),
        "gui.pages.pca.groups:GroupsView",
        _SCORES,
    ),
    "figures": View(
        Text("Tables"),
        Text("cos², contributions, supplementary columns, KMO and more"),
        "gui.pages.pca.figures:FiguresView",
        ("level",),
    ),
}
