"""Choosing what the picture shows."""

from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from engine.core.text import Text, tr
from engine.teach.matrices.presets import FOCUSES
from gui.pages.matrix.store import SceneStore
from gui.theme import TIGHT
from gui.widgets.choices import DropDown
from gui.widgets.controls import check_box, label
from gui.widgets.layouts import column, form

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


class LayerList(QWidget):
    def __init__(self, store: SceneStore) -> None:
        super().__init__()
        self._store = store
        self.boxes = {
            key: check_box(str(title), str(tip), partial(self._set_layer, key))
            for key, (title, tip) in LAYERS.items()
        }
        self.focus = DropDown[str](
            tr("Focus"),
            tr("Show only the layers that make one point. On the picture, the keys 1 to 8 do the same."),
            self.focus_on,
            {key: str(focus.title) for key, focus in FOCUSES.items()},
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
        self._store.set(tr("layers"), layers=FOCUSES[key].layers)

    def _set_layer(self, key: str, shown: bool) -> None:
        self._store.change(tr("layers"), self._store.settings.with_layer(key, shown))

    def _refresh(self) -> None:
        layers, in_space = self._store.settings.layers, self._store.settings.size == 3
        for key, box in self.boxes.items():
            box.setChecked(key in layers)
            box.setText(str(IN_SPACE[key] if in_space and key in IN_SPACE else LAYERS[key][0]))
            box.setAccessibleName(box.text())
        self.focus.show_value(next((key for key, focus in FOCUSES.items() if focus.layers == layers), ""))
