"""A report as an HTML or PDF file. Its pictures are drawn by the plots of the window."""

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QEvent, QEventLoop, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QImage,
    QPainter,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrame,
)
from PySide6.QtWidgets import QApplication

from engine.core.arrays import THREADS
from engine.core.memory_guard import require_memory
from engine.core.progress import Progress, no_progress
from engine.io.atomic import write_bytes
from engine.present.report.document import PICTURE_WIDTH, Document, Picture, as_html
from gui.export.figures import LAYOUT_DPI, MM_PER_INCH, Figure, as_png, pdf_writer
from gui.plots.registry import PLOTS
from gui.theme import LIGHT, font

PICTURE_DPI = 240
# The memory needed to draw a picture or lay out the pages, with the stacks of Qt's threads.
MEGABYTES = 40 + 10 * THREADS

A4, MARGIN = QSizeF(210, 297), 18  # millimetres
# The share of a page that may be left empty to keep a table or a section whole.
WIDEST_GAP = 1 / 3
# A PDF takes the largest of these sizes at which every page is this full, or else the best of them.
ZOOMS, FULL_ENOUGH = (1, 0.96, 0.92, 0.88, 0.85, 0.82, 0.79), 0.6
NEW_PAGE = QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore
# Unicode's object replacement character, which Qt puts in the place of a picture.
PICTURE = "\ufffc"

Part = QTextBlock | QTextFrame


def draw(picture: Picture) -> QImage:
    """This needs the UI thread; `save_report` does not."""
    require_memory(MEGABYTES)
    (plot := PLOTS[type(picture.chart)]("")).show_chart(picture.chart)
    plot.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    plot.show()
    try:
        return _trimmed(Figure(plot, width=PICTURE_WIDTH, height=picture.height, dpi=PICTURE_DPI).image())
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
    document: Document, images: Sequence[QImage], path: Path, progress: Progress = no_progress
) -> None:
    require_memory(MEGABYTES)
    if path.suffix.lower() == ".pdf":
        content = _as_pdf(document, images)
    else:
        addresses = ["data:image/png;base64," + b64encode(as_png(image)).decode() for image in images]
        content = as_html(document, addresses).encode()
    progress(1)
    write_bytes(content, path)


def _as_pdf(document: Document, images: Sequence[QImage]) -> bytes:
    # Laying out starts timers, and Qt complains of each on a thread that has never had an event loop.
    QEventLoop()
    buffer, text = QBuffer(), QTextDocument()
    writer, per_mm = pdf_writer(buffer, A4, document.title), LAYOUT_DPI / MM_PER_INCH
    addresses = [f"picture:{index}" for index in range(len(images))]
    for address, image in zip(addresses, images, strict=True):
        text.addResource(QTextDocument.ResourceType.ImageResource, address, image)
    text.documentLayout().setPaintDevice(writer)
    text.setDefaultFont(font(13))
    text.setDocumentMargin(0)
    html, paper = as_html(document, addresses, paged=True), (A4 - QSizeF(2 * MARGIN, 2 * MARGIN)) * per_mm
    zoom = max(ZOOMS, key=lambda zoom: min(_lay_out(text, html, paper / zoom), FULL_ENOUGH))
    _lay_out(text, html, page := paper / zoom)
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        for index in range(count := text.pageCount()):
            if index:
                writer.newPage()
            painter.resetTransform()
            painter.translate(MARGIN * per_mm, MARGIN * per_mm)
            painter.setFont(font(10))
            painter.setPen(QColor(LIGHT.muted))
            foot = QRectF(0, paper.height(), paper.width(), MARGIN * per_mm)
            painter.drawText(foot, Qt.AlignmentFlag.AlignCenter, f"{index + 1} / {count}")
            painter.scale(zoom, zoom)
            painter.translate(0, -index * page.height())
            text.drawContents(painter, QRectF(0, index * page.height(), page.width(), page.height()))
    return bytes(buffer.data().data())


def _lay_out(text: QTextDocument, html: str, page: QSizeF) -> float:
    """Break the text into pages, and return the share of the emptiest that is used."""
    text.setHtml(html)
    text.setPageSize(page)
    passages = _passages(text)
    for passage in passages:
        _keep_together(text, passage)
    used = [0.0] * text.pageCount()
    for box in (_box(text, part) for passage in passages for part in passage):
        for index in range(int(box.top() // page.height()), len(used)):
            used[index] = max(used[index], min(box.bottom() / page.height() - index, 1))
    return min(used)


def _box(text: QTextDocument, part: Part) -> QRectF:
    layout = text.documentLayout()
    return layout.blockBoundingRect(part) if isinstance(part, QTextBlock) else layout.frameBoundingRect(part)


def _passages(text: QTextDocument) -> list[list[Part]]:
    """Cut the text before each heading, and before a section's second and later tables and pictures."""
    passages: list[list[Part]] = []
    for place in text.rootFrame().begin():  # type: ignore[attr-defined]
        part = place.currentFrame() or place.currentBlock()
        is_heading = isinstance(part, QTextBlock) and part.blockFormat().headingLevel()
        if is_heading or (_is_display(part) and any(map(_is_display, passages[-1]))):
            passages.append([])
        if isinstance(part, QTextFrame) or part.text():
            passages[-1].append(part)
    return passages


def _is_display(part: Part) -> bool:
    return isinstance(part, QTextFrame) or _is_picture(part)


def _is_picture(part: Part) -> bool:
    return isinstance(part, QTextBlock) and part.text() == PICTURE


def _keep_together(text: QTextDocument, passage: list[Part]) -> None:
    """Start a new page if need be. Qt has no keep-with-next rule for headings and captions."""
    height, first = text.pageSize().height(), passage[0]
    start, end = _box(text, first), _box(text, passage[-1])
    space = height - start.top() % height
    fits = end.bottom() - start.top() <= space
    if fits or (space > WIDEST_GAP * height and not any(map(_is_picture, passage))):
        return
    if isinstance(first, QTextBlock):
        (block_format := first.blockFormat()).setPageBreakPolicy(NEW_PAGE)
        QTextCursor(first).setBlockFormat(block_format)
    else:
        (frame_format := first.frameFormat()).setPageBreakPolicy(NEW_PAGE)
        first.setFrameFormat(frame_format)
    # Qt's partial layout after such a change can lose all the text that follows.
    text.markContentsDirty(0, text.characterCount())
