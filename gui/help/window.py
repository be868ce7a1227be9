"""The manual and the glossary, with a search over both."""

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, QUrl
from PySide6.QtGui import QKeyEvent, QShortcut
from PySide6.QtWidgets import QApplication, QDialog, QListWidget, QWidget

from engine.core.text import language, tr
from engine.teach.help.topics import Topic, all_topics, search
from gui.help.reader import Reader
from gui.theme import PAD
from gui.widgets.controls import described, label, search_box
from gui.widgets.layouts import card, row

LIST_WIDTH = 290


class HelpWindow(QDialog):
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
        self.reader = Reader()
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
