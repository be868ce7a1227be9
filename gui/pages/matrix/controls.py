"""The choices at the right of the Matrix page: the matrices, the expression and the layers."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from engine.notices import InputError
from engine.text import Text, tr
from engine.transforms.cells import cell_text, read_vector, vector_text
from engine.transforms.expressions import LONGEST, evaluate_number
from engine.transforms.presets import FOCUSES, PRESETS, preset_cells
from engine.transforms.settings import MATRIX_NAMES, MatrixSettings
from gui.pages.matrix.brush import COLUMN_HUES
from gui.pages.matrix.player import Player
from gui.pages.matrix.store import Store
from gui.pages.matrix.vector_list import VectorList
from gui.theme import GAP, TIGHT
from gui.widgets.choices import Choice, Segments
from gui.widgets.controls import button, check_box, described, icon_button, label
from gui.widgets.layouts import column, form, row, side_panel
from gui.widgets.matrix_editor import Entry, MatrixEditor

WIDTH = 288
# The title of each layer, and what it shows.
LAYERS = {
    "still": (Text("Still grid"), Text("The grid before anything has moved")),
    "grid": (Text("Moving grid"), Text("The grid that the matrix moves")),
    "basis": (Text("Basis vectors"), Text("Where they land are the columns of the matrix. Drag their tips.")),
    "square": (
        Text("Unit square"),
        Text("Its area or volume becomes the determinant, negative after a flip"),
    ),
    "circle": (Text("Unit circle"), Text("It becomes an ellipse, whose half-axes are the singular values")),
    "figure": (
        Text("Figure"),
        Text("A lopsided figure, which shows a flip; or the data that were sent here"),
    ),
    "eigen": (
        Text("Eigenvectors"),
        Text("The directions that stay on their lines, or the spiral if none do"),
    ),
    "probe": (Text("Probe"), Text("A vector x to drag round until its image lines up with it")),
    "repeat": (Text("Repeats"), Text("The matrix applied to x again and again")),
    "vectors": (Text("My vectors"), Text("Your own vectors, with their images built from the columns")),
}
IN_SPACE = {"square": Text("Unit cube"), "circle": Text("Globe")}


class MatrixControls(QWidget):
    def __init__(self, store: Store, player: Player) -> None:
        super().__init__()
        self._store, self._player = store, player
        self._in_space: MatrixSettings | None = None
        self.dimensions = Segments[int](
            tr("Size"),
            {
                2: (tr("2×2"), tr("Maps of the plane")),
                3: (tr("3×3"), tr("Maps of space; drag the picture to turn it")),
            },
            self._resize,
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
        self.preset = Choice[str](
            tr("Preset"),
            tr("Fill the editor with a kind of matrix, and play it"),
            self._choose_preset,
            {key: str(preset.title) for key, preset in PRESETS.items()},
        )
        self.preset.setPlaceholderText(tr("Choose…"))
        self.angle = described(Entry(), tr("Angle (°)"), tr("How far to turn, in degrees anticlockwise"))
        self.axis = described(Entry(), tr("Axis"), tr("Any direction to turn about, such as 1, 1, 1"))
        self.expression = described(
            Entry(),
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
        self.layers = {
            key: check_box(str(title), str(tip), partial(self._set_layer, key))
            for key, (title, tip) in LAYERS.items()
        }
        self.focus = Choice[str](
            tr("Focus"),
            tr("Show only the layers that make one point. On the picture, the keys 1 to 8 do the same."),
            self.focus_on,
            {key: str(focus.title) for key, focus in FOCUSES.items()},
        )
        self.focus.setPlaceholderText(tr("My own choice"))
        # Where the facts go when the page is too narrow to give them a panel.
        self.annex = column()
        self.snap = check_box(
            tr("Snap"),
            tr("Dragged tips land on half steps of the grid. Hold Shift for the opposite."),
            lambda snap: store.set(tr("snapping"), snap=snap),
        )
        self.vectors = VectorList(store)
        boxes = QGridLayout()
        boxes.setVerticalSpacing(TIGHT)
        for index, box in enumerate(self.layers.values()):
            boxes.addWidget(box, *divmod(index, 2))
        panel = side_panel(
            row(label(tr("Matrix"), "heading"), None, self.snap, self.dimensions, gap=GAP),
            row(*self.tabs, self.add, None, self.remove, gap=1),
            self.editor,
            self._form,
            self.message,
            row((self.order, 1), self.swap),
            label(tr("Layers"), "heading"),
            form(self.focus),
            boxes,
            self.vectors,
            self.annex,
            None,
            label(
                tr("Drag the rings and the cells. Scroll to zoom. Double-click to add a vector."),
                "small",
                wrap=True,
            ),
            width=WIDTH,
        )
        self.setLayout(column(panel))
        store.changed.connect(self._follow)
        self._refresh()

    def focus_on(self, key: str) -> None:
        self._store.set(tr("layers"), layers=FOCUSES[key].layers)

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
        if (
            replace(before, camera=settings.camera, probe=settings.probe, vectors=settings.vectors)
            != settings
        ):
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
        self._complain(self.expression, store.problem)
        for widget in (self.order, self.swap):
            widget.setVisible(scene.swapped is not None and not store.problem)
        if scene.swapped:
            name = scene.swapped[0]
            differs = tr("{name} differs, and is dashed.", name=name)
            self.order.setText(
                differs if scene.order_matters else tr("{name} is the same matrix.", name=name)
            )
        for key, box in self.layers.items():
            box.setChecked(key in settings.layers)
            box.setText(str(IN_SPACE[key] if settings.size == 3 and key in IN_SPACE else LAYERS[key][0]))
            box.setAccessibleName(box.text())
        self.focus.show_value(
            next((key for key, focus in FOCUSES.items() if focus.layers == settings.layers), "")
        )
        self.snap.setChecked(settings.snap)

    def _complain(self, entry: Entry, problem: InputError | None) -> None:
        entry.mark(problem is not None)
        self.message.setText(str(problem or ""))
        self.message.setVisible(problem is not None)

    def _current_preset(self) -> str:
        """The last one chosen comes first, since a rotation about z, or by 0°, is also another preset."""
        settings = self._store.settings
        keys = [self.preset.value, *PRESETS] if self.preset.currentIndex() >= 0 else list(PRESETS)
        return next(
            (
                key
                for key in keys
                if preset_cells(key, settings.size, settings.angle, settings.axis) == settings.cells
            ),
            "",
        )

    def _resize(self, size: int) -> None:
        """A look at the plane and back does not cost the third rows and columns."""
        settings, kept = self._store.settings, self._in_space
        resized = settings.with_size(size)
        if settings.size == 3:
            self._in_space = settings
        elif size == 3 and kept and kept.with_size(2).matrices == settings.matrices:
            resized = replace(resized, matrices=kept.matrices)
        self._store.change(tr("size"), resized)

    def _edit(self) -> None:
        store = self._store
        store.change(tr("edit the matrix"), store.settings.with_cells(self.editor.cells), self.editor.gesture)

    def _choose_preset(self, key: str, settings: MatrixSettings | None = None) -> None:
        settings = settings or self._store.settings
        chosen = settings.with_cells(preset_cells(key, settings.size, settings.angle, settings.axis))
        if key == "axis" and (settings.size == 2 or "circle" not in settings.layers):
            chosen = replace(chosen, layers=FOCUSES["round"].layers)
        self._store.change(tr("preset"), chosen)
        self._refresh()
        if not self._store.problem:
            self._player.replay()

    def _set_rotation(self, entry: Entry, text: str) -> None:
        settings = self._store.settings
        try:
            if entry is self.angle:
                settings = replace(settings, angle=evaluate_number(text.strip().removesuffix("°")))
            else:
                settings = replace(settings, axis=read_vector(text, 3))
            self._choose_preset(self.preset.value, settings)
        except InputError as problem:
            self._complain(entry, problem)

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

    def _set_layer(self, key: str, shown: bool) -> None:
        self._store.change(tr("layers"), self._store.settings.with_layer(key, shown))
