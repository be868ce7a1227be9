"""The controls for a scatter plot's palette, points, groups, titles and limits."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import isfinite
from typing import Any

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QIcon, QKeySequence, QPainter, QPixmap, QShortcut
from PySide6.QtWidgets import QColorDialog, QDialog, QListWidget, QListWidgetItem, QWidget

from engine.core.text import number, shorten, tr
from engine.io.cells import to_number
from engine.present.charts.colouring import Colouring
from engine.present.charts.style import (
    FAINTEST,
    LARGEST_POINT,
    MOST_STYLED,
    PALETTES,
    SHAPE_NAMES,
    GroupOrder,
    PlotStyle,
)
from gui.plots.cloud_plot import CloudPlot
from gui.plots.markers import Marker
from gui.plots.points import class_colour, class_marker, shape_marker
from gui.theme import PAD, TIGHT, theme
from gui.widgets.choices import DropDown
from gui.widgets.controls import Spinner, button, described, icon_button, label
from gui.widgets.layouts import column, container, form, row
from gui.widgets.matrix_editor import CommitLineEdit

WIDTH, ICON = 290, 16


def _icon(marker: Marker) -> QIcon:
    pixmap = QPixmap(2 * ICON, 2 * ICON)
    pixmap.setDevicePixelRatio(2)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        marker.draw(painter, QPointF(ICON, ICON) / 2)
    icon = QIcon(pixmap)
    # Qt would tint the icon of the current row.
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon


def _text_box(name: str, tip: str, act: Callable[[str], object]) -> CommitLineEdit:
    box = described(CommitLineEdit(), name, tip)
    box.entered.connect(lambda text: act(text.strip()))
    return box


def _show(box: CommitLineEdit, text: str) -> None:
    """The plot may catch up with one box while the user is typing in the next."""
    if not box.isModified():
        box.show_text(text)


def _beside(first: QWidget, *others: QWidget) -> QWidget:
    both = container(row((first, 1), *others, gap=TIGHT))
    both.setAccessibleName(first.accessibleName())
    return both


class StyleEditor(QWidget):
    """Edits the style of the workspace as one plot shows it. Each change is an undo step."""

    def __init__(self, plot: CloudPlot) -> None:
        super().__init__()
        self._plot, self._workspace = plot, plot.workspace
        # The classes that the list shows, in its order.
        self._listed: list[int] = []
        self.palettes = DropDown[str](
            tr("Palette"),
            tr("The colours of the groups. Viridis, blues and greys run in the order of the legend."),
            lambda key: self._set(tr("Palette"), palette=key),
        )
        self.point_size = Spinner(
            tr("Point size"),
            tr("The diameter of the markers. Automatic suits it to their number."),
            lambda size: self._set(tr("Point size"), point_size=size),
        )
        self.opacity = Spinner(
            tr("Opacity"),
            tr("Fainter markers show where points overlap"),
            lambda share: self._set(tr("Opacity"), opacity=share and max(share, FAINTEST)),
        )
        self.opacity.setSuffix("%")
        self.opacity.setSingleStep(FAINTEST)
        for spinner in (self.point_size, self.opacity):
            spinner.setSpecialValueText(tr("Automatic"))
        self.reset = button(
            tr("Reset the style"),
            tr("Return to the default colours, shapes, order, titles and limits"),
            lambda: self._change(tr("Reset the style"), PlotStyle()),
            "link",
        )
        self.problem = label(look="small", wrap=True)
        self._form = form(
            self.palettes, self.point_size, self.opacity, *self._group_rows(), *self._axis_rows()
        )
        self.setLayout(column(self._form, row((self.problem, 1), self.reset), None))
        self.setFixedWidth(WIDTH)
        # A dialog keeps the keys from the window's menus.
        for keys, act in [
            (QKeySequence.StandardKey.Undo, self._workspace.history.undo),
            (QKeySequence.StandardKey.Redo, self._workspace.history.redo),
        ]:
            QShortcut(keys, self).activated.connect(act)
        plot.chart_shown.connect(self._refresh)
        self._refresh()

    def _group_rows(self) -> list[QWidget]:
        self.column = DropDown[bool](
            tr("Column"), tr("Whose groups to list: the colours' or the shapes'"), lambda _: self._refresh()
        )
        self.groups = described(QListWidget(), tr("Groups"), tr("The groups, in the order of the legend"))
        self.groups.setFixedHeight(112)
        self.groups.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.groups.currentRowChanged.connect(self._show_group)
        self.up = icon_button("up", tr("Move up"), tr("List this group earlier"), partial(self._move, -1))
        self.down = icon_button("down", tr("Move down"), tr("List this group later"), partial(self._move, 1))
        self.colour = _text_box(
            tr("Colour"),
            tr("This group's colour, as #1b9e77 or navy. Empty leaves it to the palette."),
            self._type_colour,
        )
        self.pick = button(tr("Pick…"), tr("Choose this group's colour from a chart"), self._pick_colour)
        self.shape = DropDown[str](
            tr("Marker"),
            tr("This group's marker"),
            lambda shape: self._set_group(tr("Marker"), shape=shape),
            {key: str(title) for key, title in SHAPE_NAMES.items()},
        )
        self._list_row = _beside(self.groups, container(column(self.up, self.down, None, gap=2)))
        self._colour_row = _beside(self.colour, self.pick)
        return [self.column, self._list_row, self._colour_row, self.shape]

    def _axis_rows(self) -> list[QWidget]:
        self.title = _text_box(
            tr("Title"), tr("A heading above the plot"), lambda text: self._set(tr("Title"), title=text)
        )
        self.axis_titles: list[CommitLineEdit] = []
        self.limits: list[dict[str, CommitLineEdit]] = []
        self._limit_rows: list[QWidget] = []
        for slot, name in enumerate([tr("X title"), tr("Y title"), tr("Z title")]):
            tip = tr("Replaces the title of the component on this axis")
            self.axis_titles.append(_text_box(name, tip, partial(self._set_title, slot)))
        for slot, name in enumerate([tr("X limits"), tr("Y limits")]):
            tips = {"low": tr("Where the axis starts"), "high": tr("Where the axis ends")}
            ends = {
                end: _text_box(f"{name}: {tip}", tip, partial(self._set_limit, slot, end))
                for end, tip in tips.items()
            }
            self.limits.append(ends)
            self._limit_rows.append(container(row(*ends.values(), gap=TIGHT)))
            self._limit_rows[-1].setAccessibleName(name)
        return [self.title, *self.axis_titles, *self._limit_rows]

    @property
    def _style(self) -> PlotStyle:
        return self._workspace.view.style

    @property
    def _grouping(self) -> Colouring:
        cloud = self._plot.chart
        assert cloud is not None
        return cloud.shapes if cloud.shapes and self.column.value else cloud.colouring

    def _name(self, place: int) -> str:
        return (self._grouping.names or [""])[self._listed[place]]

    def show_group(self, which: int | None) -> None:
        if which in self._listed:
            self.groups.setCurrentRow(self._listed.index(which))

    def _refresh(self) -> None:
        self.setEnabled((cloud := self._plot.chart) is not None)
        if cloud is None:
            return
        style, is_scale = self._style, bool(cloud.colouring.limits)
        self.palettes.offer(
            {
                key: str(each.title)
                for key, each in PALETTES.items()
                if each.sequential or not (key and is_scale)
            }
        )
        self.palettes.show_value(style.palette)
        self.palettes.setCurrentIndex(max(self.palettes.currentIndex(), 0))
        self.point_size.show_value(min(max(style.point_size, 0), LARGEST_POINT), 0, LARGEST_POINT)
        self.opacity.show_value(min(max(style.opacity, 0), 100), 0, 100)
        self.reset.setEnabled(style != PlotStyle())
        self.problem.clear()

        columns = {} if is_scale and cloud.shapes else {False: cloud.colouring.title or tr("All points")}
        if cloud.shapes and (is_scale or cloud.shapes.title != cloud.colouring.title):
            columns[True] = cloud.shapes.title
        self.column.offer({key: shorten(title) for key, title in columns.items()})
        grouping, of_shapes = self._grouping, self.column.value
        current = self._listed[self.groups.currentRow()] if self._listed else None
        self._listed = grouping.groups[:MOST_STYLED].tolist()
        self.groups.blockSignals(True)
        self.groups.clear()
        for place, which in enumerate(self._listed):
            plain = shape_marker(grouping.shape_of(which), theme().muted, 11)
            marker = plain if of_shapes else class_marker(cloud, which, 11)
            self.groups.addItem(
                QListWidgetItem(_icon(marker), shorten(self._name(place)) or tr("All points"))
            )
        self.groups.setCurrentRow(self._listed.index(current) if current in self._listed else 0)
        self.groups.blockSignals(False)
        self._show_group()

        components = self._plot.components
        owns_shapes = of_shapes or not cloud.shapes or cloud.shapes.title == grouping.title
        shown: dict[QWidget, object] = {
            self.column: len(columns) > 1,
            self._list_row: self._listed,
            self._colour_row: self._listed and not of_shapes,
            self.shape: self._listed and owns_shapes,
            self.title: components,
        }
        shown |= {box: slot < len(components) for slot, box in enumerate(self.axis_titles)}
        shown |= {both: slot < len(components) < 3 for slot, both in enumerate(self._limit_rows)}
        for widget, wanted in shown.items():
            self._form.setRowVisible(widget, bool(wanted))
        _show(self.title, style.title)
        for box, component, title in zip(self.axis_titles, components, cloud.axis_titles, strict=False):
            _show(box, style.axis(component).title)
            box.setPlaceholderText(title)
        for ends, component, usual in zip(
            self.limits, components, cloud.extent(self._plot.camera), strict=False
        ):
            for (end, box), value in zip(ends.items(), usual, strict=True):
                chosen = getattr(style.axis(component), end)
                _show(box, "" if chosen is None else f"{chosen:.12g}")
                box.setPlaceholderText(number(value, 3))

    def _show_group(self) -> None:
        place, cloud = self.groups.currentRow(), self._plot.chart
        if cloud is None or not 0 <= place < len(self._listed):
            return
        which = self._listed[place]
        if not self.column.value:
            _show(self.colour, class_colour(cloud, which))
        self.shape.show_value(list(SHAPE_NAMES)[self._grouping.shape_of(which)])
        self.up.setEnabled(place > 0)
        self.down.setEnabled(place < len(self._listed) - 1)

    def _change(self, name: str, style: PlotStyle) -> None:
        self._workspace.set_view(name.lower(), style=style)

    def _set(self, name: str, **fields: Any) -> None:
        self._change(name, replace(self._style, **fields))

    def _set_group(self, name: str, **fields: str) -> None:
        group = self._style.group(self._grouping.title, self._name(self.groups.currentRow()))
        self._change(name, self._style.with_group(replace(group, **fields)))

    def _move(self, step: int) -> None:
        place, listed = self.groups.currentRow(), self._listed
        # The list moves at once, so that a second click need not wait for the plot.
        listed.insert(place + step, listed.pop(place))
        self.groups.insertItem(place + step, self.groups.takeItem(place))
        self.groups.setCurrentRow(place + step)
        order = GroupOrder(self._grouping.title, tuple(map(self._name, range(len(listed)))))
        self._change(tr("Order"), self._style.with_order(order))

    def _refuse(self, box: CommitLineEdit, reason: str) -> None:
        box.mark(True)
        self.problem.setText(reason)

    def _type_colour(self, text: str) -> None:
        colour = next(filter(QColor.isValid, map(QColor.fromString, (text, f"#{text}"))), None)
        if text and colour is None:
            self._refuse(self.colour, tr("Write a colour as #1b9e77, or by its English name."))
        else:
            self._set_group(tr("Colour"), colour=colour.name() if colour else "")

    def _pick_colour(self) -> None:
        dialog = QColorDialog(QColor(self.colour.text()), self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.colorSelected.connect(lambda colour: self._type_colour(colour.name()))
        dialog.open()

    def _set_title(self, slot: int, text: str) -> None:
        axis = self._style.axis(self._plot.components[slot])
        self._change(tr("Title"), self._style.with_axis(replace(axis, title=text)))

    def _set_limit(self, slot: int, end: str, text: str) -> None:
        value = to_number(text.replace("−", "-")) if text else None
        ends: dict[str, Any] = {end: value}
        axis = replace(self._style.axis(self._plot.components[slot]), **ends)
        if text and (value is None or not isfinite(value)):
            self._refuse(self.limits[slot][end], tr("A limit is a number, or empty to fit the points."))
        elif axis.low is not None and axis.high is not None and axis.low >= axis.high:
            self._refuse(self.limits[slot][end], tr("An axis must start below its end."))
        else:
            self._change(tr("Axis limits"), self._style.with_axis(axis))


class StyleDialog(QDialog):
    """The editor by itself, at the edge of the window, so that the plot stays in sight."""

    def __init__(self, plot: CloudPlot) -> None:
        super().__init__(plot.window())
        self.setWindowTitle(tr("Plot style"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.editor = StyleEditor(plot)
        close = button(tr("Close"), tr("The changes stay; Ctrl+Z undoes them"), self.accept)
        self.setLayout(column(self.editor, row(None, close), margin=PAD))
        self.adjustSize()
        window = plot.window().geometry()
        self.move(window.right() - self.width() - PAD, window.center().y() - self.height() // 2)
