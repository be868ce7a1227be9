"""Line icons that take their colour from the theme each time they are drawn."""

from functools import cache, lru_cache

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from gui.theme import ASSETS, theme


@lru_cache(maxsize=256)
def _rendered(name: str, tint: str, side: int) -> QPixmap:
    drawing = (ASSETS / "icons" / f"{name}.svg").read_text().replace("currentColor", tint)
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(drawing.encode()).render(painter)
    return pixmap


class _Tinted(QIconEngine):
    def __init__(self, name: str, token: str) -> None:
        super().__init__()
        self._name, self._token = name, token

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        token = (
            "faint" if mode == QIcon.Mode.Disabled else "accent" if state == QIcon.State.On else self._token
        )
        return _rendered(self._name, getattr(theme(), token), min(size.width(), size.height()))

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        painter.drawPixmap(rect, self.pixmap(rect.size() * painter.device().devicePixelRatioF(), mode, state))

    def clone(self) -> QIconEngine:
        return _Tinted(self._name, self._token)


@cache
def icon(name: str, token: str = "muted") -> QIcon:
    """`name` is a file in assets/icons, and `token` the theme colour to draw it in."""
    return QIcon(_Tinted(name, token))


def application_icon() -> QIcon:
    return QIcon(_rendered("eigenlab", "", 256))
