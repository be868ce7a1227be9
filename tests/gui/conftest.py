import gc
from unittest.mock import patch

import pytest
from PySide6.QtCore import QSettings

from gui.overrides import guard_overrides
from gui.theme import LIGHT, apply_theme, theme
from tests.gui.driver import new_window


@pytest.fixture(scope="session")
def as_in_the_app():
    """Overrides are guarded, and garbage is collected only here: a worker could destroy Qt objects."""
    guard_overrides()
    gc.collect()
    gc.freeze()
    gc.disable()


@pytest.fixture
def app(qtbot, qapp, tmp_path, as_in_the_app):
    """The real window at 1366x768, with preferences of its own."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    if not qapp.styleSheet() or theme() is not LIGHT:
        apply_theme("light")
    # A New window chosen at random would outlive the tests.
    with patch("gui.menus.QProcess.startDetached", lambda *command: (True, 1)):
        yield (driver := new_window(qtbot))
    driver.close()
    gc.collect()
