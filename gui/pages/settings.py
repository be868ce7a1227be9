"""The settings of each page, as projects save them and lessons set them.

Whatever affects the numbers is in the recipe instead. MatrixSettings is in the engine, which draws from it.
"""

from dataclasses import dataclass, field
from typing import Literal

from engine.present.charts.camera import Camera
from engine.present.pca.cells import Mode as DataMode
from engine.teach.steps.scratch import Gaussian

PrepareMode = Literal["steps", "compare", "distributions", "conventions"]
StepsMode = Literal["walk", "find", "scratch"]
# The left, right, bottom and top of what is in view.
Zoom = tuple[float, float, float, float]


@dataclass(frozen=True)
class DataSettings:
    """The settings of the Data page."""

    mode: DataMode = "raw"
    # Whether the score plot stands beside the table. None shows it beside a narrow one.
    plot: bool | None = None


@dataclass(frozen=True)
class PrepareSettings:
    """The settings of the Prepare page."""

    mode: PrepareMode = "steps"
    # The column id of the variable whose histograms are shown. None is the widest.
    variable: int | None = None
    # A key of PRESETS. Two tools can share a recipe, so the recipe does not tell.
    tool: str = "eigenlab"
    # Numbers from another tool, to be explained.
    pasted: str = ""
    # The stage on show: a step's position, another stage's name, or "lists". Any other means the last step.
    stage: int | str = ""
    as_table: bool = False


@dataclass(frozen=True)
class PcaSettings:
    """The settings of the PCA page."""

    # A key of VIEWS.
    view: str = "overview"
    # How the score plot is turned, and the part of it in view.
    camera: Camera = field(default_factory=Camera)
    zoom: Zoom | None = None


@dataclass(frozen=True)
class StepsSettings:
    """The settings of the Steps page."""

    mode: StepsMode = "walk"
    step: str = "data"
    # The number whose arithmetic is shown: a key of PcaCalculation.tables, then a row and a column from 0.
    cell: tuple[str, int, int] | None = None
    # The column ids of the variables in the picture, and how many it shows. Empty and None are automatic.
    variables: tuple[int, ...] = ()
    dimensions: int | None = None
    # Of the line, in degrees.
    angle: float = 0.0
    # Whether the walkthrough and the line work on the scratch copy instead of the open table.
    on_scratch: bool = False
    gaussian: Gaussian = field(default_factory=Gaussian)
    # The scratch copy, as the name and the values of each variable.
    scratch: tuple[tuple[str, tuple[float, ...]], ...] = ()


@dataclass(frozen=True)
class MethodsPageSettings:
    """The settings of the Methods page."""

    # The dimensions on the axes, counted from 0: two of them, or three for a 3D plot.
    axes: tuple[int, ...] = (0, 1)
    # "plots" or "tables", and the name of the table: none until the user picks one.
    view: str = "plots"
    sheet: str = ""
    # Whether a comparison's embeddings leave out the rows that they were fitted to.
    held_out_only: bool = False


@dataclass(frozen=True)
class LessonsSettings:
    """The settings of the Lessons page."""

    # The key of the open lesson, or empty for the list.
    lesson: str = ""


@dataclass(frozen=True)
class DescentSettings:
    """The settings of the gradient descent simulation."""

    rate: float = 1e-4


@dataclass(frozen=True)
class DistancesSettings:
    """The settings of the simulation of distances in many dimensions."""

    dimensions: int = 1
    # Seeds the random points.
    draw: int = 0


@dataclass(frozen=True)
class OverfittingSettings:
    """The settings of the overfitting simulation."""

    # How many columns of random numbers are added, and whether to another table than the lesson's.
    noise: int = 0
    own_table: bool = False
