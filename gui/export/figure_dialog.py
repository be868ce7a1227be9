"""Choosing a figure's plot, size and caption, with a preview of what will be saved."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QDialog, QLabel, QPlainTextEdit, QWidget

from engine.text import tr
from gui import preferences
from gui.export.figures import Figure
from gui.plots.canvas import Canvas
from gui.theme import PAD
from gui.widgets.choices import Choice
from gui.widgets.controls import Spinner, button, described, label
from gui.widgets.layouts import column, form, holding, row

PREVIEW_WIDTH, PREVIEW_HEIGHT = 620, 465
LIMITS = {"width": (60, 600), "height": (50, 600), "text": (5, 24), "dpi": (72, 1200)}


def format_names() -> dict[str, str]:
    return {".png": tr("PNG picture"), ".svg": tr("SVG drawing"), ".pdf": tr("PDF drawing")}


def remembered_figure(canvas: Canvas, caption: str) -> Figure:
    """A figure of the size that was last chosen, since a paper's figures share one."""
    sizes = {}
    for name, (low, high) in LIMITS.items():
        stored = str(preferences.settings().value(f"figure/{name}"))
        sizes[name] = min(max(int(stored), low), high) if stored.isdecimal() else getattr(Figure, name)
    return Figure(canvas, caption, **sizes)


class FigureDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        canvases: Sequence[Canvas],
        caption_of: Callable[[Canvas], str],
        save: Callable[[Figure, str], object],
        copy: Callable[[Figure], object],
    ) -> None:
        """The first canvas is the one shown at the start. `save` is given the suffix of the format."""
        super().__init__(parent)
        self.setWindowTitle(tr("Save a figure"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._canvases, self._caption_of = canvases, caption_of
        names = {index: canvas.accessibleName() for index, canvas in enumerate(canvases)}
        self.plot = Choice[int](
            tr("Plot"), tr("Which of this page's plots to save"), self._choose_plot, names
        )
        self.kind = Choice[str](
            tr("Format"), tr("Drawings stay sharp at any size"), self._preview, format_names()
        )
        self.sizes = {
            "width": Spinner(tr("Width"), tr("The printed width"), self._preview),
            "height": Spinner(tr("Height"), tr("The printed height, with the caption"), self._preview),
            "text": Spinner(
                tr("Text size"),
                tr("The printed size of the text; lines and markers follow it"),
                self._preview,
            ),
            "dpi": Spinner(
                tr("Resolution"), tr("Pixels to the inch, for PNG and the clipboard"), self._preview
            ),
        }
        start = remembered_figure(canvases[0], "")
        for (name, spinner), unit in zip(self.sizes.items(), (" mm", " mm", " pt", " dpi"), strict=True):
            spinner.show_value(getattr(start, name), *LIMITS[name])
            spinner.setSuffix(unit)
            spinner.setSingleStep({"dpi": 50, "text": 1}.get(name, 10))
        self.caption = described(
            QPlainTextEdit(), tr("Caption"), tr("Printed under the plot; clear it for none")
        )
        self.caption.setTabChangesFocus(True)
        self.caption.textChanged.connect(self._preview)
        self._pixels = label(look="small")
        self.picture = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.picture.setFixedSize(PREVIEW_WIDTH, PREVIEW_HEIGHT)

        def finish(act: Callable[[], object]) -> None:
            for name, spinner in self.sizes.items():
                preferences.settings().setValue(f"figure/{name}", spinner.value())
            self.accept()
            act()

        def save_it() -> None:
            save(self.figure, self.kind.value)

        self.save = button(
            tr("Save…"), tr("Choose where to save the figure"), lambda: finish(save_it), "primary"
        )
        self.copy = button(
            tr("Copy"), tr("Put the figure on the clipboard"), lambda: finish(lambda: copy(self.figure))
        )
        buttons = row(button(tr("Cancel"), tr("Save nothing"), self.reject), None, self.copy, self.save)
        fields = form(self.plot, self.kind, *self.sizes.values())
        controls = holding(
            column(fields, self._pixels, label(tr("Caption"), "muted"), (self.caption, 1), buttons)
        )
        controls.setFixedWidth(290)
        self.setLayout(row(self.picture, controls, gap=PAD + 4, margin=PAD + 4))
        self._choose_plot(0)

    @property
    def figure(self) -> Figure:
        sizes = {name: spinner.value() for name, spinner in self.sizes.items()}
        return Figure(self._canvases[self.plot.value], self.caption.toPlainText().strip(), **sizes)

    def _choose_plot(self, index: int) -> None:
        self.caption.setPlainText(self._caption_of(self._canvases[index]))

    def _preview(self, *_: object) -> None:
        figure, ratio = self.figure, self.devicePixelRatioF()
        shrink = min(PREVIEW_WIDTH / figure.size.width(), PREVIEW_HEIGHT / figure.size.height())
        pixmap = QPixmap.fromImage(figure.image(figure.layout_dpi * shrink * ratio))
        pixmap.setDevicePixelRatio(ratio)
        self.picture.setPixmap(pixmap)
        pixels = tr(
            "{width:,} × {height:,} pixels", width=figure.pixels().width(), height=figure.pixels().height()
        )
        self._pixels.setText(pixels if self.kind.value == ".png" else "")
