import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtTest import QTest

from engine.teach.help.topics import MANUAL
from gui.menus import manual_of
from gui.pages import PAGES
from tests.gui.learner import LessonDriver


def test_f1_opens_the_manual_of_the_page_and_finds_terms(app):
    app.go("matrix")
    app.keys("F1")
    window = app.window.help.window
    assert window.isVisible() and window.reader.toPlainText().startswith("The Matrix page")
    assert window.reader.verticalScrollBar().value() == 0
    app.type(window.query, "eigenvalue")
    assert "Av = λv" in window.reader.toPlainText()
    window.reader.anchorClicked.emit(QUrl("explained-variance"))
    assert window.topic.key == "explained-variance"
    window.reader.anchorClicked.emit(QUrl("https://example.org/pca"))
    assert window.topic.key == "explained-variance"
    app.type(window.query, "descent_steps")
    assert window.topic.key == "writing-lessons.md#formulas" and window.reader.verticalScrollBar().value() > 0
    app.type(window.query, "zebra")
    assert window.nothing.isVisible()


@pytest.mark.parametrize("page", PAGES)
def test_every_page_has_a_manual(page):
    assert (MANUAL / manual_of(page)).is_file()


def test_a_term_under_a_step_opens_the_glossary(app):
    LessonDriver(app).open("linear-maps").type(10, -9)
    app.press("Linear map")
    assert app.window.help.window.topic.key == "linear-map"


def test_the_place_in_the_text_is_kept_when_the_theme_changes(app):
    app.go("lessons")
    app.keys("F1")
    window = app.window.help.window
    assert window.found[0].key == "window.md"
    QTest.keyClick(window.query, Qt.Key.Key_PageDown)
    place = window.reader.verticalScrollBar().value()
    app.keys("Ctrl+Shift+D", app.window)
    assert place > 200 and window.reader.verticalScrollBar().value() == pytest.approx(place, abs=30)


def test_the_texts_scroll_bar_never_holds_the_focus(app):
    app.keys("F1")
    window = app.window.help.window
    window.reader.verticalScrollBar().setFocus()
    assert window.focusWidget() is window.reader
