"""The manual and the glossary, with a search over both."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QEvent, QObject, QPoint, QSignalBlocker, QSize, Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QFont,
    QImage,
    QKeyEvent,
    QResizeEvent,
    QShortcut,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextTable,
)
from PySide6.QtWidgets import QApplication, QDialog, QFrame, QListWidget, QTextBrowser, QTextEdit, QWidget

from engine.core.text import language, tr
from engine.teach.help.topics import MANUAL, Topic, all_topics, anchor, search
from gui.theme import GAP, PAD, TEXT_SIZE, TIGHT, WIDE, font, theme
from gui.widgets.controls import described, label, search_box
from gui.widgets.layouts import card, row

LIST_WIDTH = 290


Markdown = QTextDocument.MarkdownFeature
HEADING_SIZES = {1: 22, 2: 17, 3: 14}
# For each word. More would slow typing in the search box.
MOST_HIGHLIGHTS = 200


class TopicBrowser(QTextBrowser):
    """Shows a topic's Markdown in the window's theme, with the search words highlighted."""

    # A default, since Qt sends change events during construction.
    _shown: tuple[Topic, Sequence[str]] | None = None

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName(tr("Help text"))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self._theme = theme()
        # Qt corrupts its memory if a bar that has the focus is hidden while the text is being cleared.
        for bar in (self.verticalScrollBar(), self.horizontalScrollBar()):
            bar.setFocusProxy(self)

    def show_topic(self, topic: Topic, words: Sequence[str]) -> None:
        self._shown, self._theme = (topic, words), theme()
        document = self.document()
        document.clear()
        document.setDefaultFont(font(TEXT_SIZE + 1))
        document.setMarkdown(topic.markdown, Markdown.MarkdownDialectGitHub | Markdown.MarkdownNoHTML)
        document.setDocumentMargin(PAD)
        editing = QTextCursor(document)
        editing.beginEditBlock()
        self._style_blocks()
        self._style_tables()
        editing.endEditBlock()
        self.setExtraSelections([mark for word in words if len(word) > 1 for mark in self._marks(word)])
        self.moveCursor(QTextCursor.MoveOperation.Start)
        self.verticalScrollBar().setValue(0)
        self.scrollToAnchor(topic.key.partition("#")[2])

    def _show_again(self) -> None:
        """In a new width or theme, at the line that was being read."""
        assert self._shown
        cursor, bar = self.cursorForPosition(QPoint()), self.verticalScrollBar()
        place, was_scrolled = cursor.position(), bar.value() > 0
        self.show_topic(*self._shown)
        if was_scrolled:
            cursor.setPosition(place)
            bar.setValue(bar.value() + self.cursorRect(cursor).top())

    def _blocks(self) -> Iterator[QTextBlock]:
        block = self.document().begin()
        while block.isValid():
            yield block
            block = block.next()

    def _style_blocks(self) -> None:
        for block in self._blocks():
            cursor, shape = QTextCursor(block), block.blockFormat()
            if level := shape.headingLevel():
                letters = QTextCharFormat()
                letters.setFont(font(HEADING_SIZES.get(level, TEXT_SIZE), strong=True))
                letters.setAnchor(True)
                letters.setAnchorNames([anchor(block.text())])
                cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
                cursor.setCharFormat(letters)
                shape.setTopMargin(WIDE if level > 1 else 0)
                shape.setBottomMargin(GAP)
            elif shape.hasProperty(QTextFormat.Property.BlockCodeFence):
                shape.setBackground(QColor(theme().grid))
                shape.setNonBreakableLines(False)
            elif not cursor.currentTable():
                shape.setTopMargin(TIGHT if block.textList() else GAP)
                shape.setBottomMargin(TIGHT if block.textList() else GAP)
            cursor.setBlockFormat(shape)
            self._soften_bold(block)

    def _soften_bold(self, block: QTextBlock) -> None:
        """Our font has a semi-bold face but no bold one, which Qt would fake."""
        cursor, strong = QTextCursor(block), QTextCharFormat()
        strong.setFontWeight(QFont.Weight.DemiBold)
        for run in block.textFormats():
            if run.format.fontWeight() > QFont.Weight.DemiBold:
                cursor.setPosition(block.position() + run.start)
                cursor.setPosition(block.position() + run.start + run.length, QTextCursor.MoveMode.KeepAnchor)
                cursor.mergeCharFormat(strong)

    def _style_tables(self) -> None:
        for table in self.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                shape = table.format()
                shape.setBorderCollapse(True)
                shape.setBorder(1)
                shape.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
                shape.setBorderBrush(QColor(theme().border))
                shape.setCellPadding(5)
                shape.setTopMargin(GAP)
                shape.setBottomMargin(GAP)
                table.setFormat(shape)

    def _marks(self, word: str) -> Iterator[QTextEdit.ExtraSelection]:
        cursor = QTextCursor(self.document())
        for _ in range(MOST_HIGHLIGHTS):
            if (cursor := self.document().find(word, cursor)).isNull():
                return
            mark = QTextEdit.ExtraSelection()
            mark.cursor = cursor
            mark.format.setBackground(QColor(theme().warning_wash))
            yield mark

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        """Pictures come from the manual's folder, and shrink to the width of the text."""
        picture, scale = QImage(str(MANUAL / QUrl(name).path())), self.devicePixelRatioF()
        room = QSize(max(self.width() - 4 * PAD, 100), 10_000).boundedTo(picture.size())
        if not picture.isNull():
            picture = picture.scaledToWidth(
                int(room.width() * scale), Qt.TransformationMode.SmoothTransformation
            )
            picture.setDevicePixelRatio(scale)
        return picture

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._shown and abs(event.size().width() - event.oldSize().width()) > PAD:
            self._show_again()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if self._shown and self._theme is not theme():
            self._show_again()


class HelpWindow(QDialog):
    """A searchable list of topics beside the text of the selected one."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Eigenlab help"))
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self._topics = all_topics()
        self.found: list[Topic] = []
        self.topic: Topic | None = None
        self.query = search_box(
            tr("Search the help"), tr("Search the manual and the glossary, in English or Korean")
        )
        self.list = described(QListWidget(), tr("Topics"), tr("Choose a topic to read"))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.nothing = label(tr("Nothing has all of these words."), "muted", wrap=True)
        note = label(
            tr("The manual is in English; the glossary is in English and Korean."), "small", wrap=True
        )
        self.reader = TopicBrowser()
        side = card(self.query, self.nothing, (self.list, 1), note)
        side.setFixedWidth(LIST_WIDTH)
        note.setVisible(language() != "en")
        self.setLayout(row(side, (card(self.reader), 1), margin=PAD))
        self.resize(1080, 680)
        self.query.textChanged.connect(self._search)
        self.query.installEventFilter(self)
        self.list.currentRowChanged.connect(self._choose)
        self.reader.anchorClicked.connect(self._follow)
        QShortcut("Ctrl+F", self).activated.connect(self.query.setFocus)

    def show_topic(self, key: str) -> None:
        """An unknown key gives the contents."""
        self.query.clear()
        self._search()
        self._open(key)
        self.show()
        self.raise_()
        self.activateWindow()
        self.query.setFocus()

    def _search(self) -> None:
        self.list.clear()
        self.found = search(self._topics, self.query.text())
        self.list.addItems([f"{topic.title}  ·  {topic.place}" for topic in self.found])
        self.nothing.setVisible(not self.found)
        self.list.setCurrentRow(0)

    def _choose(self, index: int) -> None:
        if index >= 0:
            self._read(self.found[index])

    def _read(self, topic: Topic) -> None:
        self.topic = topic
        self.reader.show_topic(topic, self.query.text().split())

    def _open(self, key: str) -> None:
        topics = {topic.key: topic for topic in self._topics}
        if topic := topics.get(key) or topics.get(key.partition("#")[0]):
            with QSignalBlocker(self.list):
                self.list.setCurrentRow(self.found.index(topic) if topic in self.found else -1)
            self._read(topic)

    def _follow(self, link: QUrl) -> None:
        """Links lead within the help, and never to the network."""
        assert self.topic is not None
        page = link.path() or self.topic.key.partition("#")[0]
        self._open(f"{page}#{link.fragment()}" if link.fragment() else page)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Keys move through the results, and page through the text, without leaving the search box."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
                return QApplication.sendEvent(self.list, event)
            if event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
                return QApplication.sendEvent(self.reader, event)
        return False
