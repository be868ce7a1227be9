"""Choosing a figure's plot, size and caption, with a preview of what will be saved."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QPixmap
from PySide6.QtWidgets import QDialog, QLabel, QPlainTextEdit, QWidget

from engine.core.text import Text, tr
from gui import preferences
from gui.export.figures import FORMATS, MM_PER_INCH, Figure
from gui.plots.canvas import Canvas
from gui.plots.cloud_plot import CloudPlot
from gui.plots.style_editor import StyleEditor
from gui.theme import PAD
from gui.widgets.choices import DropDown
from gui.widgets.controls import Spinner, button, check_box, described, label
from gui.widgets.layouts import column, container, form, row

PREVIEW_WIDTH, PREVIEW_HEIGHT = 580, 465
# The fields of a Figure that have a box: its name, tooltip, unit, limits and step.
NUMBERS = {
    "width": (Text("Width"), Text("The printed width"), "mm", (60, 600), 5),
    "height": (Text("Height"), Text("The printed height, with the caption"), "mm", (50, 600), 5),
    "text": (
        Text("Text size"),
        Text("The printed size of the text; lines and markers follow it"),
        "pt",
        (5, 24),
        1,
    ),
    "dpi": (Text("Resolution"), Text("Pixels to the inch, for PNG and the clipboard"), "dpi", (72, 1200), 50),
}
# By width, height and text size.
PRESET_SIZES = {
    (85, 85, 7): Text("Journal, one column"),
    (175, 120, 8): Text("Journal, two columns"),
    (Figure.width, Figure.height, Figure.text): Text("Document"),
    (240, 135, 14): Text("Slide"),
}


def remembered_figure(canvas: Canvas, caption: str) -> Figure:
    """Return a figure with the last one's size and caption setting, which the figures of a paper share."""
    numbers = {}
    for name, (*_, (low, high), _) in NUMBERS.items():
        stored = _remembered(name)
        numbers[name] = min(max(int(stored), low), high) if stored.isdecimal() else getattr(Figure, name)
    return Figure(canvas, "" if _remembered("caption") == "no" else caption, **numbers)


def _remembered(name: str) -> str:
    return str(preferences.settings().value(f"figure/{name}"))


class FigureDialog(QDialog):
    """Asks for a figure's plot, format, size, style and caption."""

    def __init__(
        self,
        parent: QWidget,
        plots: Sequence[Canvas],
        caption_of: Callable[[Canvas], str],
        rewordings: dict[str, str],
        save: Callable[[Figure, str], object],
        copy: Callable[[Figure], object],
    ) -> None:
        """The first plot is shown at the start. `save` is given the suffix of the format.

        `rewordings` maps each generated caption to the user's edit of it, and is updated here.
        """
        super().__init__(parent)
        self.setWindowTitle(tr("Save a figure"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._caption_of, self._rewordings = caption_of, rewordings
        names = {canvas: canvas.accessibleName() for canvas in plots}
        self.plot = DropDown(tr("Plot"), tr("Which of this page's plots to save"), self._show_plot, names)
        formats = {suffix: str(title) for suffix, title in FORMATS.items()}
        self.kind = DropDown(
            tr("Format"), tr("Vector formats stay sharp at any size"), self._preview, formats
        )
        if _remembered("format") in formats:
            self.kind.show_value(_remembered("format"))
        usual = {size: str(title) for size, title in PRESET_SIZES.items()}
        self.usual = DropDown(tr("Size"), tr("Preset width, height and text size"), self._resize, usual)
        self.usual.setPlaceholderText(tr("Custom"))
        start = remembered_figure(self.plot.value, caption_of(self.plot.value))
        self.sizes: dict[str, Spinner] = {}
        for name, (title, tip, unit, limits, step) in NUMBERS.items():
            self.sizes[name] = spinner = Spinner(str(title), str(tip), self._preview)
            spinner.show_value(getattr(start, name), *limits)
            spinner.setSuffix(f" {unit}")
            spinner.setSingleStep(step)
        self.captioned = check_box(
            tr("Print the caption"),
            tr("Untick it for a journal, which typesets captions itself"),
            self._preview,
        )
        self.captioned.setChecked(bool(start.caption))
        self.caption = described(
            QPlainTextEdit(tabChangesFocus=True), tr("Caption"), tr("The words under the plot")
        )
        self.caption.textChanged.connect(self._reword)
        self._pixels = label(look="small")
        self.picture = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.picture.setFixedSize(PREVIEW_WIDTH, PREVIEW_HEIGHT)
        self.accepted.connect(self._remember)

        def finish(act: Callable[[Figure], object]) -> None:
            self.accept()
            act(self.figure)

        buttons = row(
            button(tr("Cancel"), tr("Save nothing"), self.reject),
            None,
            button(tr("Copy"), tr("Put the figure on the clipboard"), lambda: finish(copy)),
            button(
                tr("Save…"),
                tr("Choose where to save the figure"),
                lambda: finish(lambda figure: save(figure, self.kind.value)),
                "primary",
            ),
        )
        fields = form(self.plot, self.kind, self.usual, *self.sizes.values())
        controls = container(column(fields, self._pixels, self.captioned, (self.caption, 1), buttons))
        controls.setFixedWidth(300)
        self.editors = {
            plot: StyleEditor(plot)
            for plot in plots
            if isinstance(plot, CloudPlot) and plot.chart is not None and plot.chart.is_styled
        }
        for plot in self.editors:
            plot.chart_shown.connect(self._show_caption)
        self.setLayout(row(*self.editors.values(), self.picture, controls, gap=PAD + 4, margin=PAD + 4))
        self._show_plot(self.plot.value)
        self.plot.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter in a box of the style confirms that box, and does not save the figure."""
        in_editor = any(editor.isAncestorOf(self.focusWidget()) for editor in self.editors.values())
        if not (in_editor and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)):
            super().keyPressEvent(event)

    @property
    def figure(self) -> Figure:
        caption = self.caption.toPlainText().strip() if self.captioned.isChecked() else ""
        return Figure(self.plot.value, caption, **{name: box.value() for name, box in self.sizes.items()})

    def _remember(self) -> None:
        chosen: dict[str, object] = {name: box.value() for name, box in self.sizes.items()}
        chosen |= {"format": self.kind.value, "caption": "yes" if self.captioned.isChecked() else "no"}
        for name, value in chosen.items():
            preferences.settings().setValue(f"figure/{name}", value)

    def _resize(self, size: tuple[int, int, int]) -> None:
        for box, value in zip(self.sizes.values(), size, strict=False):
            box.show_value(value, box.minimum(), box.maximum())
        self._preview()

    def _show_plot(self, canvas: Canvas) -> None:
        for plot, editor in self.editors.items():
            editor.setVisible(plot is canvas)
        self._show_caption()

    def _show_caption(self) -> None:
        self._generated = self._caption_of(self.plot.value)
        self.caption.setPlainText(self._rewordings.get(self._generated, self._generated))

    def _reword(self) -> None:
        self._rewordings[self._generated] = self.caption.toPlainText()
        self._preview()

    def _preview(self, *_: object) -> None:
        figure, ratio = self.figure, self.devicePixelRatioF()
        dpi = ratio * min(PREVIEW_WIDTH / figure.width, PREVIEW_HEIGHT / figure.height) * MM_PER_INCH
        pixmap = QPixmap.fromImage(figure.image(dpi))
        pixmap.setDevicePixelRatio(ratio)
        self.picture.setPixmap(pixmap)
        self.usual.show_value((figure.width, figure.height, figure.text))
        self.caption.setEnabled(self.captioned.isChecked())
        pixels = figure.pixels(figure.dpi)
        count = tr("{width:,} × {height:,} pixels", width=pixels.width(), height=pixels.height())
        self._pixels.setText(count if self.kind.value == ".png" else "")
