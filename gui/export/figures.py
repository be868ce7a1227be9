"""A plot as a PNG, SVG or PDF file, or an image."""

import re
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from engine.core.notices import InputError
from engine.core.text import Text
from engine.io.atomic import write_bytes
from gui.plots.canvas import Canvas
from gui.theme import GAP, LIGHT, font

# Plots are laid out in pixels of this many to the inch, which makes their text about 9 points high.
LAYOUT_DPI, LAYOUT_POINTS, MM_PER_INCH = 96, 9, 25.4
MOST_PIXELS = 100_000_000
FORMATS = {".png": Text("PNG image"), ".svg": Text("SVG (vector)"), ".pdf": Text("PDF (vector)")}


@dataclass(frozen=True)
class Figure:
    """A plot with its caption, at a printed size."""

    canvas: Canvas
    caption: str = ""
    # In millimetres, the caption included.
    width: int = 160
    height: int = 120
    dpi: int = 300
    # The height of its text, in points. Lines and markers follow it.
    text: int = LAYOUT_POINTS

    @property
    def layout_dpi(self) -> float:
        return LAYOUT_DPI * LAYOUT_POINTS / self.text

    @property
    def size(self) -> QSize:
        return (QSizeF(self.width, self.height) * (self.layout_dpi / MM_PER_INCH)).toSize()

    def pixels(self, dpi: float) -> QSize:
        return (QSizeF(self.width, self.height) * (dpi / MM_PER_INCH)).toSize()

    def _paint(self, painter: QPainter, dpi: float) -> None:
        """Text, lines and markers are all in layout pixels, so one scale enlarges them together."""
        painter.scale(dpi / self.layout_dpi, dpi / self.layout_dpi)
        painter.fillRect(QRectF(-1, -1, self.size.width() + 2, self.size.height() + 2), QColor("white"))
        inner = QRect(0, 0, self.size.width(), self.size.height()).adjusted(GAP, GAP, -GAP, -GAP)
        flags = Qt.AlignmentFlag.AlignBottom | Qt.TextFlag.TextWordWrap
        if self.caption:
            painter.setFont(font(11))
            painter.setPen(QColor(LIGHT.muted))
            painter.drawText(inner, flags, self.caption)
            used = QFontMetrics(font(11)).boundingRect(inner, flags, self.caption).height() + GAP
            inner.setHeight(max(inner.height() - used, inner.height() // 2))
        painter.translate(inner.topLeft())
        self.canvas.draw_figure(painter, inner.size())

    def image(self, dpi: float | None = None) -> QImage:
        pixels = self.pixels(dpi := dpi or self.dpi)
        if pixels.width() * pixels.height() > MOST_PIXELS:
            raise InputError(Text("The picture would have over 100 million pixels; lower the resolution."))
        image = QImage(pixels, QImage.Format.Format_RGB32)
        if image.isNull():
            raise MemoryError
        with QPainter(image) as painter:
            self._paint(painter, dpi)
        # Set afterwards, since Qt would otherwise scale some text by it a second time.
        image.setDotsPerMeterX(round(1000 * dpi / MM_PER_INCH))
        image.setDotsPerMeterY(image.dotsPerMeterX())
        return image

    def svg(self) -> bytes:
        buffer, generator = QBuffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
        generator.setOutputDevice(buffer)
        generator.setResolution(LAYOUT_DPI)
        generator.setSize(self.pixels(LAYOUT_DPI))
        generator.setViewBox(QRect(0, 0, self.size.width(), self.size.height()))
        generator.setTitle(self.canvas.accessibleName())
        generator.setDescription(self.caption)
        with QPainter(generator) as painter:
            self._paint(painter, self.layout_dpi)
        # Where none of our fonts is installed, the text should still be sans-serif.
        families = 'font-family="' + ",".join(font().families())
        drawing = str(buffer.data().data(), "utf-8").replace(families, families + ",sans-serif")
        # Qt has rounded the size to whole pixels, and a journal asks for an exact width.
        exact = f'<svg width="{self.width}mm" height="{self.height}mm"'
        return re.sub(r'<svg width="[^"]*" height="[^"]*"', exact, drawing, count=1).encode()

    def pdf(self) -> bytes:
        buffer = QBuffer()
        writer = pdf_writer(buffer, QSizeF(self.width, self.height), self.canvas.accessibleName())
        with QPainter(writer) as painter:
            painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
            self._paint(painter, LAYOUT_DPI)
        return bytes(buffer.data().data())

    def content(self, suffix: str) -> bytes | QImage:
        """Draw it for a file of this kind. Drawing needs the UI thread; `save_figure` does not."""
        if suffix.lower() == ".png":
            return self.image()
        return self.svg() if suffix.lower() == ".svg" else self.pdf()


def pdf_writer(device: QBuffer, millimetres: QSizeF, title: str) -> QPdfWriter:
    device.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(device)
    writer.setPageSize(
        QPageSize(millimetres, QPageSize.Unit.Millimeter, "", QPageSize.SizeMatchPolicy.ExactMatch)
    )
    writer.setPageMargins(QMarginsF())
    writer.setResolution(LAYOUT_DPI)
    writer.setTitle(title)
    writer.setCreator("Eigenlab")
    return writer


def as_png(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def save_figure(content: bytes | QImage, path: Path) -> None:
    write_bytes(as_png(content) if isinstance(content, QImage) else content, path)
