"""Starting and ending the application."""

import gc
import os
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import (
    QEvent,
    QLibraryInfo,
    QLocale,
    QMessageLogContext,
    Qt,
    QTimer,
    QtMsgType,
    QTranslator,
    qInstallMessageHandler,
)
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QApplication

from engine.core.memory import ran_out_of_memory
from engine.core.notices import InputError
from engine.core.progress import Progress
from engine.core.text import LANGUAGES, Text, set_language, tr
from gui import preferences
from gui.icons import application_icon
from gui.main_window import MainWindow
from gui.overrides import guard_overrides
from gui.pages import PAGES
from gui.project.pending import commit_typing
from gui.runner import NO_MEMORY
from gui.theme import THEMES, apply_theme

DEFAULT_SIZE = (1366, 768)
# The UI thread waits for the GIL after each Qt call, so workers must release it quickly.
SWITCH_SECONDS = 0.0005
# Long enough for the first window to be painted before the imports begin.
WARM_UP_DELAY_MS = 50
# An answer may start another job, so a screenshot waits for several idle turns of the event loop.
QUIET_TURNS = 3
NO_DISPLAY = Text(
    "There is no display to open a window on; use “eigenlab analyze FILE”, or add --screenshot OUT.png."
)


@dataclass(frozen=True)
class Launch:
    """The window's command-line options."""

    file: Path | None = None
    page: str | None = None
    matrix: str | None = None
    lesson: str | None = None
    theme: str | None = None
    language: str | None = None
    size: tuple[int, int] | None = None
    screenshot: Path | None = None
    overwrite: bool = False


def run(launch: Launch) -> int:
    save = _screenshot_saver(launch, launch.screenshot) if launch.screenshot else None
    application = make_application(offscreen_will_do=save is not None)
    window = open_window(launch)
    try:
        return _screenshot(application, window, save) if save else application.exec()
    finally:
        # Left to Python's exit, widgets would outlive the application, and their timers would complain.
        for widget in application.topLevelWidgets():
            if isinstance(widget, MainWindow):
                # Hidden first, while the menus that a page tells of its leaving still exist.
                widget.hide()
                widget.deleteLater()
        application.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def make_application(offscreen_will_do: bool = False) -> QApplication:
    names_a_display = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    if offscreen_will_do and sys.platform == "linux":
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    elif sys.platform == "linux" and not names_a_display:
        raise InputError(NO_DISPLAY)
    qInstallMessageHandler(_explain_failed_start)
    application = QApplication(["eigenlab"])
    # Offscreen, Qt remarks on each window feature that it lacks.
    qInstallMessageHandler((lambda *_: None) if application.platformName() == "offscreen" else None)
    application.setApplicationName("Eigenlab")
    application.setWindowIcon(application_icon())
    sys.setswitchinterval(SWITCH_SECONDS)
    _collect_garbage_on_this_thread(application)
    guard_overrides()
    return application


def start_without_window() -> None:
    """Start as much of Qt as drawing figures needs."""
    if QApplication.instance() is None:
        make_application(offscreen_will_do=True)
        apply_theme("light")


def open_window(launch: Launch) -> MainWindow:
    dark_desktop = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    name = launch.theme or str(preferences.settings().value("theme"))
    apply_theme(name if name in THEMES else "dark" if dark_desktop else "light")
    install_language(launch.language or preferred_language())
    window = _new_window()
    if launch.size or launch.screenshot:
        window.resize(*(launch.size or DEFAULT_SIZE))
    else:
        room = window.screen().availableSize()
        window.resize((room * 0.9).boundedTo(window.sizeHint()))
        if window.size() != window.sizeHint():
            window.setWindowState(Qt.WindowState.WindowMaximized)
    if launch.file:
        window.session.open_file(launch.file)
    if launch.matrix is not None:
        window.show_matrix(launch.matrix)
        window.project.count_as_saved()
    chosen = launch.page or ("matrix" if launch.matrix is not None else None)
    if launch.lesson is not None:
        chosen = "lessons"
        window.open_lesson(launch.lesson)
    window.show_page(chosen or ("pca" if launch.file else "home"))
    window.session.page_was_chosen = chosen is not None
    window.show()
    if not launch.screenshot:
        QTimer.singleShot(WARM_UP_DELAY_MS, window, partial(_warm_up, window))
        window.project.offer_recovery_at_start()
    return window


def _new_window() -> MainWindow:
    window, application = MainWindow(), QApplication.instance()
    assert application is not None
    # The hook also keeps the window alive.
    sys.excepthook = partial(_report, window)
    application.aboutToQuit.connect(window.session.runner.shut_down)
    window.menus.language_wanted.connect(partial(switch_language, window), Qt.ConnectionType.QueuedConnection)
    return window


def switch_language(window: MainWindow, code: str) -> MainWindow:
    """Another window, in that language, takes over the work and the place of this one."""
    if not commit_typing(window, window.session):
        return window
    if any(job.label for job in window.session.runner.jobs):
        window.session.alert(tr("The language can be changed once the work in progress has ended."))
        return window
    preferences.settings().setValue("language", code)
    install_language(code)
    successor = _new_window()
    successor.setGeometry(window.normalGeometry())
    successor.setWindowState(window.windowState())
    successor.show()
    successor.project.inherit(window.project)
    window.close_without_asking()
    window.deleteLater()
    return successor


def _warm_up(window: MainWindow) -> None:
    """While the user looks for a file, load what opening it will need."""

    def load(modules: list[str], then: Callable[[], object]) -> None:
        def work(progress: Progress) -> None:
            for module in modules:
                progress(0)
                import_module(module)

        window.session.runner.submit("warm up", work, lambda _: then(), background=True)

    def build() -> None:
        # One page a turn, so that the window stays responsive in between.
        for turn, key in enumerate(["pca", "data"]):
            QTimer.singleShot(30 * turn, window, partial(window.page, key))
        # What exists by then lives as long as the process, so collections need not walk through it.
        load([page.widget.partition(":")[0] for page in PAGES.values()], gc.freeze)

    load(["pyqtgraph", "engine.io.reader", "gui.pages.pca", "gui.pages.data"], build)


def _screenshot_saver(launch: Launch, target: Path) -> Callable[[QPixmap], None]:
    """Refuse at once if the file may not be written."""
    from engine.present.export.destination import Destination

    inputs = [Path(name) for name in (launch.file, launch.lesson) if name]
    destination = Destination(None, [target], inputs, launch.overwrite)
    destination.check()

    def write(picture: QPixmap, draft: Path, progress: Progress) -> None:
        if not picture.save(str(draft), None if target.suffix else "png"):
            raise InputError(Text("Cannot save the screenshot as {path}.", path=target))

    return lambda picture: destination.write({target: partial(write, picture)})


def _screenshot(application: QApplication, window: MainWindow, save: Callable[[QPixmap], None]) -> int:
    """Wait until all work is done and drawn. Anything that went wrong ends the command with its message."""
    alerts: list[str] = []
    window.session.alerted.connect(lambda message, offers: alerts.append(message))
    quiet_turns = 0

    def check() -> None:
        nonlocal quiet_turns
        quiet_turns = 0 if window.session.runner.jobs else quiet_turns + 1
        if quiet_turns == QUIET_TURNS:
            application.exit()

    timer = QTimer(window, interval=10)
    timer.timeout.connect(check)
    timer.start()
    application.exec()
    try:
        save(window.grab())
    finally:
        window.session.runner.shut_down()
    if alerts:
        raise InputError(Text("{message}", message=alerts[0]))
    return 0


def _explain_failed_start(kind: QtMsgType, context: QMessageLogContext, message: str) -> None:
    """Qt aborts, with a page of advice about plugins, when the display that it was given does not answer."""
    if kind == QtMsgType.QtFatalMsg:
        cause = tr("Cannot open a window: the display does not answer, or Qt's system libraries are missing.")
        print("eigenlab:", cause, file=sys.stderr, flush=True)
        os._exit(2)


def _collect_garbage_on_this_thread(application: QApplication) -> None:
    """A collection on a worker thread could destroy Qt objects there, and crash.

    pyqtgraph's GarbageCollector does the same, but importing pyqtgraph would delay the first window.
    """

    def collect() -> None:
        due = [count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)]
        if due[0]:
            gc.collect(due[1] + (due[1] and due[2]))

    gc.disable()
    timer = QTimer(application, interval=1000)
    timer.timeout.connect(collect)
    timer.start()


def _report(
    window: MainWindow, kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    """Qt only prints an exception from a slot, which would leave the user with a control that did nothing."""
    if isinstance(error, KeyboardInterrupt):
        QApplication.exit(130)
        return
    if ran_out_of_memory(error):
        # The frames hold the arrays of the failed work, and the message needs some memory too.
        traceback.clear_frames(trace)
        window.session.alert(str(NO_MEMORY))
        return
    traceback.print_exception(kind, error, trace)
    cause = f"{kind.__name__}: {error}"
    window.session.alert(
        tr("Something went wrong inside Eigenlab; your work is still open ({cause}).", cause=cause)
    )


def preferred_language() -> str:
    wishes = [str(preferences.settings().value("language")), *QLocale.system().uiLanguages()]
    return next((wish[:2] for wish in wishes if wish[:2] in LANGUAGES), "en")


def install_language(code: str) -> None:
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
