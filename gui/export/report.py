"""A report as an HTML or PDF file. Its pictures are drawn by the plots of the window."""

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QEvent, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QTextDocument
from PySide6.QtWidgets import QApplication

from engine.export.atomic import replacing
from engine.methods import charts
from engine.pca.analysis import Stages
from engine.picture.cloud import Cloud
from engine.picture.matrices import Curves, Heat
from engine.progress import Progress, unwatched
from engine.report.document import PICTURE_HEIGHT, PICTURE_WIDTH, Document, Picture, as_html
from engine.report.pca import Scree
from gui.export.figures import LAYOUT_DPI, MM_PER_INCH, Figure, as_png, pdf_writer
from gui.plots.bars import BarPlot
from gui.plots.canvas import Canvas
from gui.plots.cloud_view import CloudView
from gui.plots.curves import CurvePlot
from gui.plots.heat_map import HeatMap
from gui.plots.lines import LinePlot
from gui.plots.scree import ScreePlot
from gui.plots.standings import StandingsPlot
from gui.runner import Runner
from gui.state import State
from gui.theme import LIGHT, font
from gui.workspace import Opened, Workspace

PICTURE_DPI = 240
A4, MARGIN = QSizeF(210, 297), 18  # millimetres


def _plot_of(content: object) -> Canvas:
    plot: Canvas
    match content:
        case Cloud():
            (plot := CloudView("")).show_cloud(content)
        case Heat():
            (plot := HeatMap("")).show_heat(content)
        case Curves():
            (plot := CurvePlot("")).show_curves(content)
        case Scree(result, recipe, trust):
            workspace = Workspace(Runner())
            workspace.adopt(Opened(State.fresh(result.table, recipe), Stages(), result))
            (plot := ScreePlot(workspace, with_rules=True)).show_trust(trust)
            workspace.setParent(plot)
        case charts.Lines():
            (plot := LinePlot()).show_chart(content)
        case charts.Bars():
            (plot := BarPlot()).show_chart(content)
        case charts.Standings():
            (plot := StandingsPlot()).show_chart(content)
        case _:
            raise TypeError(f"No plot shows a {type(content).__name__}")
    return plot


def draw(picture: Picture) -> QImage:
    """This needs the UI thread; `save_report` does not."""
    plot = _plot_of(picture.content)
    plot.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    plot.show()
    try:
        return _trimmed(Figure(plot, width=PICTURE_WIDTH, height=PICTURE_HEIGHT).image(PICTURE_DPI))
    finally:
        plot.hide()
        plot.deleteLater()
        QApplication.sendPostedEvents(plot, QEvent.Type.DeferredDelete)


def _trimmed(image: QImage) -> QImage:
    """A plot of a few rows leaves white below it, which would part it from its caption."""
    height, white = image.height(), b"\xff" * image.bytesPerLine()
    while height > 1 and image.constScanLine(height - 1) == white:
        height -= 1
    return image.copy(0, 0, image.width(), min(height + PICTURE_DPI // 20, image.height()))


def save_report(
    document: Document, images: Sequence[QImage], path: Path, progress: Progress = unwatched
) -> None:
    if path.suffix.lower() == ".pdf":
        content = _as_pdf(document, images)
    else:
        addresses = ["data:image/png;base64," + b64encode(as_png(image)).decode() for image in images]
        content = as_html(document, addresses).encode()
    progress(1)
    with replacing(path) as draft:
        draft.write_bytes(content)


def _as_pdf(document: Document, images: Sequence[QImage]) -> bytes:
    buffer, text = QBuffer(), QTextDocument()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer, per_mm = pdf_writer(buffer, A4, document.title), LAYOUT_DPI / MM_PER_INCH
    addresses = [f"picture:{index}" for index in range(len(images))]
    for address, image in zip(addresses, images, strict=True):
        text.addResource(QTextDocument.ResourceType.ImageResource, address, image)
    text.documentLayout().setPaintDevice(writer)
    text.setDefaultFont(font(12))
    text.setDocumentMargin(0)
    text.setHtml(as_html(document, addresses, paged=True))
    text.setPageSize(page := (A4 - QSizeF(2 * MARGIN, 2 * MARGIN)) * per_mm)
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        for index in range(count := text.pageCount()):
            if index:
                writer.newPage()
            painter.resetTransform()
            painter.translate(MARGIN * per_mm, MARGIN * per_mm)
            painter.setFont(font(10))
            painter.setPen(QColor(LIGHT.muted))
            foot = QRectF(0, page.height(), page.width(), MARGIN * per_mm)
            painter.drawText(foot, Qt.AlignmentFlag.AlignCenter, f"{index + 1} / {count}")
            painter.translate(0, -index * page.height())
            text.drawContents(painter, QRectF(0, index * page.height(), page.width(), page.height()))
    return bytes(buffer.data().data())
