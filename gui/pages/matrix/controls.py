"""The panel at the right of the Matrix page: the matrices, the expression, the layers and the vectors."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from engine.core.notices import InputError
from engine.core.text import Text, tr
from engine.teach.matrices.cells import cell_text, read_vector, vector_text
from engine.teach.matrices.descriptions import probe_report
from engine.teach.matrices.expressions import LONGEST, evaluate_number
from engine.teach.matrices.settings import (
    LAYER_PRESETS,
    MATRIX_NAMES,
    MOST_REPEATS,
    PRESETS,
    VECTOR_NAMES,
    MatrixSettings,
    NamedMatrix,
    preset_cells,
)
from gui.pages.matrix.painter import COLUMN_HUES
from gui.pages.matrix.playback import Player
from gui.pages.matrix.store import SceneStore
from gui.theme import GAP, TIGHT
from gui.widgets.choices import DropDown, SegmentedControl
from gui.widgets.controls import Spinner, button, check_box, described, icon_button, label, set_optional_text
from gui.widgets.layouts import column, container, form, row, side_panel
from gui.widgets.matrix_editor import CommitLineEdit, MatrixEditor

# The title of each layer, and what it shows.
LAYER_TEXTS = {
    "still": (Text("Original grid"), Text("The grid before the map")),
    "grid": (Text("Mapped grid"), Text("The image of the grid")),
    "basis": (Text("Basis vectors"), Text("Their images are the columns of the matrix. Drag their tips.")),
    "square": (Text("Unit square"), Text("The signed area or volume of its image is the determinant")),
    "circle": (Text("Unit circle"), Text("Its image is an ellipse, whose semi-axes are the singular values")),
    "figure": (Text("Shape"), Text("A letter F, which shows orientation, or the data that were sent here")),
    "eigen": (
        Text("Eigenvectors"),
        Text("The directions that stay on their lines, or the spiral if none do"),
    ),
    "probe": (Text("Input vector"), Text("A vector x to drag round until its image lines up with it")),
    "repeat": (Text("Iterates"), Text("The matrix applied to x repeatedly (power iteration)")),
    "vectors": (Text("My vectors"), Text("Your own vectors, with their images built from the columns")),
}
TITLES_IN_3D = {"square": Text("Unit cube"), "circle": Text("Unit sphere")}
# Where new vectors start.
NEW_VECTORS = ((-1.0, 2.0, 1.0), (1.5, -1.0, 0.5), (-1.5, -1.0, 1.0), (-2.0, 0.5, -1.0))
WIDTH = 288


class LayerList(QWidget):
    """A check box for each layer, and the presets of layers."""

    def __init__(self, store: SceneStore) -> None:
        super().__init__()
        self._store = store
        self.boxes = {
            key: check_box(str(title), str(tip), partial(self._set_layer, key))
            for key, (title, tip) in LAYER_TEXTS.items()
        }
        self.focus = DropDown[str](
            tr("Focus"),
            tr("Show only the layers for one concept. On the picture, the keys 1 to 8 do the same."),
            self.focus_on,
            {key: str(focus.title) for key, focus in LAYER_PRESETS.items()},
        )
        self.focus.setPlaceholderText(tr("My own choice"))
        grid = QGridLayout()
        grid.setVerticalSpacing(TIGHT)
        for index, box in enumerate(self.boxes.values()):
            grid.addWidget(box, *divmod(index, 2))
        self.setLayout(column(label(tr("Layers"), "heading"), form(self.focus), grid))
        store.changed.connect(self._refresh)
        self._refresh()

    def focus_on(self, key: str) -> None:
        self._store.set(tr("layers"), layers=LAYER_PRESETS[key].layers)

    def _set_layer(self, key: str, shown: bool) -> None:
        self._store.change(tr("layers"), self._store.settings.with_layer(key, shown))

    def _refresh(self) -> None:
        layers, in_3d = self._store.settings.layers, self._store.settings.size == 3
        for key, box in self.boxes.items():
            box.setChecked(key in layers)
            box.setText(str(TITLES_IN_3D[key] if in_3d and key in TITLES_IN_3D else LAYER_TEXTS[key][0]))
            box.setAccessibleName(box.text())
        self.focus.show_value(
            next((key for key, focus in LAYER_PRESETS.items() if focus.layers == layers), "")
        )


class VectorList(QWidget):
    """Text fields for the input vector x and the user's own vectors."""

    def __init__(self, store: SceneStore) -> None:
        super().__init__()
        self._store = store
        self.add = button(
            tr("Add a vector"), tr("Add a vector of your own, to drag or type"), self._add, "link"
        )
        self.probe = described(
            CommitLineEdit(), tr("Input x"), tr("The coordinates of x. On the picture, [ and ] rotate it.")
        )
        self.probe.entered.connect(partial(self._enter, self.probe, None))
        self.report = label("", "muted", wrap=True)
        self.repeats = Spinner(
            tr("Iterations"),
            tr("How many times to apply the matrix to x"),
            lambda count: store.set(tr("iterations"), repeats=count),
        )
        self._form = form(self.probe, self.repeats)
        self._form.insertRow(1, self.report)
        self.entries, self.removers, self._rows = [], [], []
        for index, name in enumerate(VECTOR_NAMES):
            entry = described(
                CommitLineEdit(), tr("Vector {name}", name=name), tr("Its coordinates, such as 3, 4")
            )
            entry.entered.connect(partial(self._enter, entry, index))
            title, act = tr("Remove {name}", name=name), partial(self._remove, index)
            remove = icon_button("close", title, tr("Remove this vector"), act)
            line = container(row((entry, 1), remove, gap=TIGHT))
            self._form.addRow(label(entry.accessibleName(), "muted"), line)
            self.entries.append(entry)
            self.removers.append(remove)
            self._rows.append(line)
        self.message = label("", "error", wrap=True)
        self.setLayout(
            column(row(label(tr("Vectors"), "heading"), None, self.add), self._form, self.message, gap=TIGHT)
        )
        store.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        settings = self._store.settings
        self.add.setEnabled(len(settings.vectors) < len(VECTOR_NAMES))
        self.probe.show_text(vector_text(settings.probe))
        self.report.setText(probe_report(self._store.scene, np.array(settings.probe)))
        self.repeats.show_value(settings.repeats, 1, MOST_REPEATS)
        self._form.setRowVisible(self.probe, bool({"probe", "repeat"} & set(settings.layers)))
        self._form.setRowVisible(self.report, "probe" in settings.layers)
        self._form.setRowVisible(self.repeats, "repeat" in settings.layers)
        for index, line in enumerate(self._rows):
            self._form.setRowVisible(line, index < len(settings.vectors))
        for entry, vector in zip(self.entries, settings.vectors, strict=False):
            entry.show_text(vector_text(vector))
        self.message.hide()

    def _add(self) -> None:
        settings = self._store.settings
        start = next(
            point for start in NEW_VECTORS if (point := start[: settings.size]) not in settings.vectors
        )
        self._store.change(
            tr("add a vector"), settings.with_vector(len(settings.vectors), start).with_layer("vectors")
        )

    def _remove(self, index: int) -> None:
        self._store.change(tr("remove a vector"), self._store.settings.with_vector(index, None))

    def _enter(self, entry: CommitLineEdit, index: int | None, text: str) -> None:
        store = self._store
        try:
            vector = read_vector(text, store.settings.size)
        except InputError as problem:
            entry.mark(True)
            set_optional_text(self.message, str(problem))
            return
        if index is None:
            store.set(tr("move x"), probe=vector)
        else:
            store.change(tr("move a vector"), store.settings.with_vector(index, vector))
        self._refresh()


class MatrixControls(QWidget):
    """The matrix editor, presets, expression, layers and vectors."""

    def __init__(self, store: SceneStore, player: Player) -> None:
        super().__init__()
        self._store, self._player = store, player
        # The matrices as they last were in 3D, so that switching to 2D and back keeps their third rows.
        self._in_3d: tuple[NamedMatrix, ...] = ()
        self.dimensions = SegmentedControl[int](
            tr("Size"),
            {
                2: (tr("2×2"), tr("Maps of the plane")),
                3: (tr("3×3"), tr("Maps of space; drag the picture to rotate it")),
            },
            lambda size: store.change(tr("size"), store.settings.with_size(size, self._in_3d)),
        )
        self.tabs = [self._tab(index) for index in range(len(MATRIX_NAMES))]
        self.add = icon_button(
            "add-one",
            tr("Add a matrix"),
            tr("Add another named matrix"),
            lambda: store.change(tr("add a matrix"), store.settings.with_new_matrix()),
        )
        self.remove = icon_button(
            "close",
            tr("Remove the matrix"),
            tr("Remove the matrix that is in the editor"),
            lambda: store.change(tr("remove a matrix"), store.settings.without_edited()),
        )
        self.editor = MatrixEditor("A")
        self.editor.edited.connect(self._edit)
        self.preset = DropDown[str](
            tr("Preset"),
            tr("Fill the editor with a kind of matrix, and play it"),
            self._choose_preset,
            {key: str(preset.title) for key, preset in PRESETS.items()},
        )
        self.preset.setPlaceholderText(tr("Choose…"))
        self.angle = described(CommitLineEdit(), tr("Angle (°)"), tr("The angle, in degrees anticlockwise"))
        self.axis = described(CommitLineEdit(), tr("Axis"), tr("The axis of rotation, such as 1, 1, 1"))
        self.expression = described(
            CommitLineEdit(),
            tr("Show"),
            tr("A name or an expression: A B, A^-1, A^T, A^3, A - 2I. A product plays from right to left."),
        )
        for entry in (self.angle, self.axis):
            entry.entered.connect(partial(self._set_rotation, entry))
        self.expression.entered.connect(self._set_expression)
        self.message = label("", "error", wrap=True)
        self.order = label("", "muted", wrap=True)
        self.swap = button(tr("Swap"), tr("Play the same factors in the opposite order"), self._swap, "link")
        self._form = form(self.preset, self.angle, self.axis, self.expression)
        self.layers = LayerList(store)
        # Where the properties go when the page is too narrow to give them a panel.
        self.extra_column = column()
        self.snap = check_box(
            tr("Snap"),
            tr("Dragged tips land on half steps of the grid. Hold Shift for the opposite."),
            lambda snap: store.set(tr("snapping"), snap=snap),
        )
        self.vectors = VectorList(store)
        hint = tr("Drag the rings and the cells. Scroll to zoom. Double-click to add a vector.")
        panel = side_panel(
            row(label(tr("Matrix"), "heading"), None, self.snap, self.dimensions, gap=GAP),
            row(*self.tabs, self.add, None, self.remove, gap=1),
            self.editor,
            self._form,
            self.message,
            row((self.order, 1), self.swap),
            self.layers,
            self.vectors,
            self.extra_column,
            None,
            label(hint, "small", wrap=True),
            width=WIDTH,
        )
        self.setLayout(column(panel))
        store.changed.connect(self._follow)
        self._refresh()

    def _tab(self, index: int) -> QPushButton:
        def choose() -> None:
            settings = self._store.settings
            self._store.change(tr("choose a matrix"), settings.with_editing(settings.names[index]))
            self._refresh()

        tab = button("", tr("Put this matrix in the editor"), choose, "segment")
        tab.setCheckable(True)
        tab.setMinimumWidth(24)
        return tab

    def _follow(self, before: MatrixSettings) -> None:
        settings = self._store.settings
        if before.size == 3:
            self._in_3d = before.matrices
        dragged = replace(before, camera=settings.camera, probe=settings.probe, vectors=settings.vectors)
        if dragged != settings:
            self._refresh()

    def _refresh(self) -> None:
        store = self._store
        settings, scene = store.settings, store.scene
        self.dimensions.show_value(settings.size)
        for index, tab in enumerate(self.tabs):
            name = "".join(settings.names[index : index + 1])
            tab.setText(name)
            tab.setAccessibleName(name)
            tab.setVisible(bool(name))
            tab.setChecked(name == settings.editing)
        self.add.setVisible(len(settings.matrices) < len(self.tabs))
        self.remove.setEnabled(len(settings.matrices) > 1)
        self.editor.set_name(settings.editing)
        self.editor.set_cells(settings.cells)
        self.editor.colour_columns(COLUMN_HUES[: settings.size] if scene.name == settings.editing else ())
        preset = self._current_preset()
        self.preset.show_value(preset)
        self._form.setRowVisible(self.angle, preset in ("rotation", "axis"))
        self._form.setRowVisible(self.axis, preset == "axis")
        self.angle.show_text(cell_text(settings.angle))
        self.axis.show_text(vector_text(settings.axis))
        self.expression.show_text(settings.expression)
        self._show_error(self.expression, store.problem)
        for widget in (self.order, self.swap):
            widget.setVisible(scene.swapped is not None and not store.problem)
        if scene.swapped:
            name = scene.swapped[0]
            same = tr("{name} is the same matrix.", name=name)
            self.order.setText(
                tr("{name} differs, and is dashed.", name=name) if scene.order_matters else same
            )
        self.snap.setChecked(settings.snap)

    def _show_error(self, entry: CommitLineEdit, problem: InputError | None) -> None:
        entry.mark(problem is not None)
        set_optional_text(self.message, str(problem or ""))

    def _current_preset(self) -> str:
        """The last one chosen comes first, since a rotation about z, or by 0°, is also another preset."""
        settings = self._store.settings
        keys = [self.preset.value, *PRESETS] if self.preset.currentIndex() >= 0 else list(PRESETS)
        shape = settings.size, settings.angle, settings.axis
        return next((key for key in keys if preset_cells(key, *shape) == settings.cells), "")

    def _edit(self) -> None:
        store = self._store
        store.change(tr("edit the matrix"), store.settings.with_cells(self.editor.cells), self.editor.gesture)

    def _choose_preset(self, key: str, settings: MatrixSettings | None = None) -> None:
        settings = settings or self._store.settings
        chosen = settings.with_cells(preset_cells(key, settings.size, settings.angle, settings.axis))
        if key == "axis" and (settings.size == 2 or "circle" not in settings.layers):
            chosen = replace(chosen, layers=LAYER_PRESETS["round"].layers)
        self._store.change(tr("preset"), chosen)
        self._refresh()
        if not self._store.problem:
            self._player.replay()

    def _set_rotation(self, entry: CommitLineEdit, text: str) -> None:
        settings = self._store.settings
        try:
            if entry is self.angle:
                settings = replace(settings, angle=evaluate_number(text.strip().removesuffix("°")))
            else:
                settings = replace(settings, axis=read_vector(text, 3))
            self._choose_preset(self.preset.value, settings)
        except InputError as problem:
            self._show_error(entry, problem)

    def _set_expression(self, text: str) -> None:
        store, text = self._store, text[: LONGEST + 1]
        settings = replace(store.settings, expression=text.strip() if len(text) <= LONGEST else text)
        if settings != store.settings:
            editing = settings.expression if settings.expression in settings.names else settings.editing
            store.change(tr("expression"), replace(settings, editing=editing, caption=""))
            if not store.problem:
                self._player.replay()
        self._refresh()

    def _swap(self) -> None:
        if self._store.scene.swapped:
            self._set_expression(self._store.scene.swapped[0])
