"""Shows a topic's Markdown in the look of the window."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QEvent, QPoint, QSize, Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QFont,
    QImage,
    QResizeEvent,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextTable,
)
from PySide6.QtWidgets import QFrame, QTextBrowser, QTextEdit

from engine.core.text import tr
from engine.teach.help.topics import MANUAL, Topic, anchor
from gui.theme import GAP, PAD, TEXT_SIZE, TIGHT, WIDE, font, theme

Markdown = QTextDocument.MarkdownFeature
HEADING_SIZES = {1: 22, 2: 17, 3: 14}
MOST_MARKS = 200


class Reader(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName(tr("Help text"))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self._shown: tuple[Topic, Sequence[str]] | None = None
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
        for _ in range(MOST_MARKS):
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
        if getattr(self, "_shown", None) and self._theme is not theme():
            self._show_again()
