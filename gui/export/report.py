"""A report as an HTML or PDF file. Its pictures are drawn by the plots of the window."""

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from engine.core.arrays import THREADS
from engine.core.memory_guard import require_room
from engine.core.progress import Progress, unwatched
from engine.io.atomic import replacing
from engine.present.report.document import PICTURE_WIDTH, Document, Picture, as_html
from gui.export.figures import Figure, as_png
from gui.export.paging import as_pdf
from gui.plots.registry import PLOTS

PICTURE_DPI = 240
# What drawing a picture or laying out the pages can take, in megabytes, with the stacks of Qt's threads.
ROOM = 40 + 10 * THREADS


def draw(picture: Picture) -> QImage:
    """This needs the UI thread; `save_report` does not."""
    require_room(ROOM)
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
    document: Document, images: Sequence[QImage], path: Path, progress: Progress = unwatched
) -> None:
    require_room(ROOM)
    if path.suffix.lower() == ".pdf":
        content = as_pdf(document, images)
    else:
        addresses = ["data:image/png;base64," + b64encode(as_png(image)).decode() for image in images]
        content = as_html(document, addresses).encode()
    progress(1)
    with replacing(path) as draft:
        draft.write_bytes(content)
