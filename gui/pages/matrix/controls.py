"""The choices at the right of the Matrix page: the matrices, the expression and the layers."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QPushButton, QWidget

from engine.core.notices import InputError
from engine.core.text import tr
from engine.teach.matrices.cells import cell_text, read_vector, vector_text
from engine.teach.matrices.expressions import LONGEST, evaluate_number
from engine.teach.matrices.presets import FOCUSES, PRESETS, preset_cells
from engine.teach.matrices.settings import MATRIX_NAMES, MatrixSettings, NamedMatrix
from gui.pages.matrix.colours import COLUMN_HUES
from gui.pages.matrix.layer_list import LayerList
from gui.pages.matrix.player import Player
from gui.pages.matrix.store import SceneStore
from gui.pages.matrix.vector_list import VectorList
from gui.theme import GAP
from gui.widgets.choices import DropDown, SegmentedControl
from gui.widgets.controls import button, check_box, described, icon_button, label
from gui.widgets.layouts import column, form, row, side_panel
from gui.widgets.matrix_editor import CommitLineEdit, MatrixEditor

WIDTH = 288


class MatrixControls(QWidget):
    def __init__(self, store: SceneStore, player: Player) -> None:
        super().__init__()
        self._store, self._player = store, player
        # The matrices as they last were in space, so that a look at the plane does not cost their third rows.
        self._in_space: tuple[NamedMatrix, ...] = ()
        self.dimensions = SegmentedControl[int](
            tr("Size"),
            {
                2: (tr("2×2"), tr("Maps of the plane")),
                3: (tr("3×3"), tr("Maps of space; drag the picture to turn it")),
            },
            lambda size: store.change(tr("size"), store.settings.with_size(size, self._in_space)),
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
        self.angle = described(
            CommitLineEdit(), tr("Angle (°)"), tr("How far to turn, in degrees anticlockwise")
        )
        self.axis = described(
            CommitLineEdit(), tr("Axis"), tr("Any direction to turn about, such as 1, 1, 1")
        )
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
        # Where the facts go when the page is too narrow to give them a panel.
        self.annex = column()
        self.snap = check_box(
            tr("Snap"),
            tr("Dragged tips land on half steps of the grid. Hold Shift for the opposite."),
            lambda snap: store.set(tr("snapping"), snap=snap),
        )
        self.vectors = VectorList(store)
        panel = side_panel(
            row(label(tr("Matrix"), "heading"), None, self.snap, self.dimensions, gap=GAP),
            row(*self.tabs, self.add, None, self.remove, gap=1),
            self.editor,
            self._form,
            self.message,
            row((self.order, 1), self.swap),
            self.layers,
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
            self._in_space = before.matrices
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
        self.snap.setChecked(settings.snap)

    def _complain(self, entry: CommitLineEdit, problem: InputError | None) -> None:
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

    def _set_rotation(self, entry: CommitLineEdit, text: str) -> None:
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
