import pytest
from PySide6.QtCore import QSettings

from gui.theme import LIGHT, apply_theme, theme
from tests.gui.driver import new_window


@pytest.fixture
def app(qtbot, qapp, tmp_path):
    """The real window at 1366x768, with preferences of its own."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    if not qapp.styleSheet() or theme() is not LIGHT:
        apply_theme("light")
    yield (driver := new_window(qtbot))
    driver.close()
