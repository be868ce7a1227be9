"""The first page: open a file, a recent one, or a sample."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QPushButton

from engine.core.text import shorten, tr
from engine.io.samples import SAMPLES, Sample
from gui import preferences
from gui.icons import application_icon
from gui.importing.actions import new_table, paste_table
from gui.pages.base import Page
from gui.session import Session
from gui.theme import GAP, PAD, TIGHT, WIDE
from gui.widgets.controls import ElidedLabel, button, label, styled
from gui.widgets.layouts import clear_layout, column, container, row, scrolling

TILES_ACROSS, LISTED_FILES = 3, 5


@dataclass(frozen=True)
class WelcomeSettings:
    """The welcome page has no settings."""


class WelcomePage(Page[WelcomeSettings]):
    """Offers the ways to open a table: a file, the clipboard, a recent file or a sample."""

    Settings = WelcomeSettings

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        logo = QLabel()
        logo.setPixmap(application_icon().pixmap(56, 56))
        tagline = label(tr("Open a table, see its PCA at once, then see why it looks that way."), "muted")
        banner = row(logo, column(label("Eigenlab", "hero"), tagline, gap=0), None, gap=PAD + TIGHT)

        self.open = button(
            tr("Open a table…"), tr("Choose a file (Ctrl+O)"), session.file_wanted.emit, "primary"
        )
        self.open.setMinimumSize(160, 34)
        hints = [
            label(tr("or drop a file anywhere in this window")),
            label(tr("CSV, TSV, text, Excel or ODS"), "small"),
        ]
        for hint in hints:
            hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.new = button(
            tr("Type a new table"), tr("Start with empty cells (Ctrl+N)"), partial(new_table, session), "link"
        )
        self.paste = button(
            tr("Paste a table"),
            tr("Open cells copied from a spreadsheet (Ctrl+V)"),
            partial(paste_table, session),
            "link",
        )
        QShortcut(QKeySequence.StandardKey.Paste, self, self.paste.click)
        drop_zone = styled(QFrame(), "drop")
        drop_zone.setMinimumHeight(168)
        drop_zone.setLayout(
            column(
                None,
                row(None, self.open, None),
                *hints,
                row(None, self.paste, self.new, None),
                None,
                margin=PAD,
            )
        )
        self._recent = column(gap=0)
        recent = container(column(label(tr("Recent files"), "heading"), self._recent, None))

        self.samples = {key: self._tile(key, sample) for key, sample in SAMPLES.items()}
        tiles = QGridLayout()
        tiles.setSpacing(PAD)
        for index, tile in enumerate(self.samples.values()):
            tiles.addWidget(tile, *divmod(index, TILES_ACROSS))
            tiles.setColumnStretch(index % TILES_ACROSS, 1)

        self.lessons = button(
            tr("New to PCA? Take the lessons"),
            tr("Nine short lessons, from scaling to where PCA fails"),
            partial(session.page_wanted.emit, "lessons"),
            "link",
        )
        samples = column(row(label(tr("Or start with a sample"), "heading"), None, self.lessons), tiles)
        content = container(column(banner, row((drop_zone, 1), (recent, 1), gap=WIDE), samples, gap=WIDE))
        content.setMaximumWidth(1040)
        self.setLayout(
            column(scrolling(column(None, row(None, (content, 100), None), None, None, margin=GAP)))
        )

    def _tile(self, key: str, sample: Sample) -> QPushButton:
        tile = button("", str(sample.description), partial(self.session.open_sample, key), "tile")
        tile.setAccessibleName(str(sample.title))
        title, words = label(str(sample.title), "heading"), label(str(sample.description), wrap=True)
        tile.setLayout(
            column(title, words, None, label(str(sample.credit), "small", wrap=True), gap=TIGHT, margin=PAD)
        )
        tile.setMinimumSize(170, 116)
        return tile

    def showEvent(self, event: QShowEvent) -> None:
        clear_layout(self._recent)
        paths = preferences.recent_files()[:LISTED_FILES]
        for path in paths:
            link = button(shorten(path.name), str(path), partial(self.session.open_file, path), "link")
            self._recent.addLayout(row(link, (ElidedLabel(str(path.parent), "small"), 1)))
        if not paths:
            self._recent.addWidget(label(tr("The files that you open will be listed here."), "muted"))
