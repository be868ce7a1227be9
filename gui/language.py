"""The language of the window, Qt's own dialogs included."""

from PySide6.QtCore import QLibraryInfo, QLocale, QTranslator
from PySide6.QtWidgets import QApplication

from engine.core.text import LANGUAGES, set_language
from gui import preferences


def preferred_language() -> str:
    wishes = [str(preferences.settings().value("language")), *QLocale.system().uiLanguages()]
    return next((wish[:2] for wish in wishes if wish[:2] in LANGUAGES), "en")


def speak(code: str) -> None:
    """Widgets keep the words that they were made with, so the window has to be built after this."""
    set_language(code)
    application = QApplication.instance()
    assert application is not None
    translator = application.findChild(QTranslator) or QTranslator(application)
    application.removeTranslator(translator)
    if code != "en" and translator.load(
        f"qtbase_{code}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    ):
        application.installTranslator(translator)
