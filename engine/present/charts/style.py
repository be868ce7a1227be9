"""The user's choices of colours, shapes, order, titles and limits, and applying them to a scatter plot.

The field names are part of the project format.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isfinite

import numpy as np

from engine.core.text import Text, trn
from engine.present.charts.cloud import Cloud
from engine.present.charts.colouring import RAMP_STEPS, Colouring

# In the order in which groups take them.
SHAPE_NAMES = {
    "circle": Text("Circle"),
    "triangle": Text("Triangle"),
    "square": Text("Square"),
    "diamond": Text("Diamond"),
    "inverted": Text("Inverted triangle"),
    "cross": Text("Cross"),
    "star": Text("Star"),
}
# Each chosen colour is one more layer of a density image.
MOST_STYLED = 60
# A marker's diameter in pixels, and its opacity in percent.
LARGEST_POINT, FAINTEST = 30, 5


@dataclass(frozen=True)
class Palette:
    """Colours that groups take in turn or, if it is sequential, the stops of a scale from low to high."""

    title: Text
    colours: str
    sequential: bool = False

    def spread(self, count: int) -> list[str]:
        """Return so many colours at even steps along the scale."""
        stops = np.array([list(bytes.fromhex(colour[1:])) for colour in self.colours.split()])
        places = np.linspace(0, len(stops) - 1, count)
        mixed = np.array([np.interp(places, range(len(stops)), channel) for channel in stops.T])
        return [f"#{bytes(rgb).hex()}" for rgb in mixed.T.round().astype(int).tolist()]


# From Paul Tol's colour schemes, Cynthia Brewer's ColorBrewer and Matplotlib. The default is the theme's.
PALETTES = {
    "": Palette(Text("Default"), ""),
    "bright": Palette(Text("Bright (Tol)"), "#4477aa #ee6677 #228833 #ccbb44 #66ccee #aa3377 #bbbbbb"),
    "muted": Palette(
        Text("Muted (Tol)"), "#cc6677 #332288 #ddcc77 #117733 #88ccee #882255 #44aa99 #999933 #aa4499"
    ),
    "dark2": Palette(
        Text("Dark (Brewer)"), "#1b9e77 #d95f02 #7570b3 #e7298a #66a61e #e6ab02 #a6761d #666666"
    ),
    "viridis": Palette(Text("Viridis"), "#440154 #3b528b #21918c #5ec962 #fde725", sequential=True),
    "blues": Palette(Text("Blues"), "#9ecae1 #4292c6 #08306b", sequential=True),
    "greys": Palette(Text("Greys"), "#bdbdbd #737373 #000000", sequential=True),
}


@dataclass(frozen=True)
class GroupStyle:
    """The colour (#rrggbb) and the shape of one group. An empty one is left to the palette."""

    column: str
    name: str
    colour: str = ""
    shape: str = ""


@dataclass(frozen=True)
class GroupOrder:
    """The order of a column's groups in the legend. Any that it does not name come last."""

    column: str
    names: tuple[str, ...]


@dataclass(frozen=True)
class AxisStyle:
    """The title and the limits of a component, on whichever axis of the score plot it lies."""

    component: int
    title: str = ""
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class PlotStyle:
    """All the choices. Groups go by name, so that they keep their look when rows come and go."""

    palette: str = ""
    # Zero leaves these two to the number of points.
    point_size: int = 0
    opacity: int = 0
    groups: tuple[GroupStyle, ...] = ()
    orders: tuple[GroupOrder, ...] = ()
    # Of the score plot alone.
    title: str = ""
    axes: tuple[AxisStyle, ...] = ()

    def group(self, column: str, name: str) -> GroupStyle:
        found = (each for each in self.groups if (each.column, each.name) == (column, name))
        return next(found, GroupStyle(column, name))

    def axis(self, component: int) -> AxisStyle:
        return next((each for each in self.axes if each.component == component), AxisStyle(component))

    def with_group(self, group: GroupStyle) -> "PlotStyle":
        old = self.group(group.column, group.name)
        others = [each for each in self.groups if each != old]
        return self if group == old else replace(self, groups=(*others, group))

    def with_order(self, order: GroupOrder) -> "PlotStyle":
        return replace(self, orders=(*(each for each in self.orders if each.column != order.column), order))

    def with_axis(self, axis: AxisStyle) -> "PlotStyle":
        old = self.axis(axis.component)
        return self if axis == old else replace(self, axes=(*(a for a in self.axes if a != old), axis))


DEFAULT_STYLE = PlotStyle()


def with_style(cloud: Cloud, style: PlotStyle) -> Cloud:
    """Apply the choices about points. They may come from a file, so any that is invalid is passed over."""
    return replace(
        cloud,
        is_styled=True,
        colouring=_styled(cloud.colouring, style),
        shapes=cloud.shapes and _styled(cloud.shapes, style),
        point_size=min(style.point_size, LARGEST_POINT) if style.point_size > 0 else None,
        opacity=style.opacity / 100 if FAINTEST <= style.opacity <= 100 else None,
    )


def _styled(colouring: Colouring, style: PlotStyle) -> Colouring:
    palette, column = PALETTES.get(style.palette, PALETTES[""]), colouring.title
    if colouring.limits:
        return replace(colouring, palette=palette.spread(RAMP_STEPS) if palette.sequential else ())
    own = [each for each in style.groups if each.column == column]
    order = next((each.names for each in style.orders if each.column == column), ())
    # Without groups, all points are one group that has no name.
    classes = {name: index for index, name in enumerate(colouring.names or [""])} if own or order else {}
    own = [each for each in own if each.name in classes][-MOST_STYLED:]
    colouring = replace(
        colouring,
        palette=palette.colours.split(),
        first=[classes[name] for name in dict.fromkeys(order) if name in classes],
        colours={classes[g.name]: g.colour for g in own if re.fullmatch("#[0-9a-fA-F]{6}", g.colour)},
        shapes={classes[g.name]: list(SHAPE_NAMES).index(g.shape) for g in own if g.shape in SHAPE_NAMES},
    )
    if not palette.sequential:
        return colouring
    # A sequential palette runs along the legend. A lone group takes its strong end.
    groups = colouring.groups[:MOST_STYLED].tolist()
    steps = palette.spread(max(len(groups), 2))[-max(len(groups), 1) :]
    return replace(colouring, colours=dict(zip(groups, steps, strict=False)) | dict(colouring.colours))


def with_axes(cloud: Cloud, style: PlotStyle, components: Sequence[int]) -> Cloud:
    """Apply the titles and limits to a score plot. Its note counts the points that the limits hide."""
    axes = [style.axis(component) for component in components]
    titles = [axis.title or usual for axis, usual in zip(axes, cloud.axis_titles, strict=False)]
    cloud = replace(cloud, heading=style.title, axis_titles=[*titles, *cloud.axis_titles[len(axes) :]])
    ends = [[np.nan if end is None or not isfinite(end) else end for end in (a.low, a.high)] for a in axes]
    if len(axes) == 3 or np.isnan(ends).all():
        return cloud
    limits = np.array([*ends, [np.nan, np.nan]][:2])
    hidden = np.count_nonzero(((cloud.points < limits[:, :1]) | (cloud.points > limits[:, 1:])).any(axis=0))
    beyond = trn("{n:,} point lies beyond the axes.", "{n:,} points lie beyond the axes.", int(hidden))
    return replace(cloud, limits=limits, note=f"{cloud.note} {beyond}" if hidden else cloud.note)
