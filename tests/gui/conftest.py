import pytest
from PySide6.QtCore import QSettings

from gui.main_window import MainWindow
from gui.theme import LIGHT, apply_theme, theme
from tests.gui.driver import App


@pytest.fixture
def app(qtbot, qapp, tmp_path):
    """The real window at 1366x768, with preferences of its own."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    if not qapp.styleSheet() or theme() is not LIGHT:
        apply_theme("light")
    window = MainWindow()
    # Only the tests of projects want to be asked before their work is discarded.
    window.session.guard = lambda discard: discard()
    window.resize(1366, 768)
    window.show_page("home")
    window.show()
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    yield (driver := App(window))
    driver.close()
