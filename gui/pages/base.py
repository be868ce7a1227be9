"""What every page offers to the window, to projects, to exports and to lessons; and the stack of pages."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Generic

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.core.text import tr
from gui.history import History, S, SettingsStore
from gui.pages import PAGES
from gui.session import Session

if TYPE_CHECKING:
    from engine.present.export.bundle import ExportBundle


class Page(QWidget, Generic[S]):
    """A page of the window or of a lesson. A subclass names its `Settings`, and is made from a Session."""

    # A frozen dataclass with a default for every field. Projects save it, and lessons set it.
    Settings: type[S]

    def __init__(self, session: Session, store: SettingsStore[S] | None = None) -> None:
        super().__init__()
        self.session, self.workspace = session, session.workspace
        self.store = store or SettingsStore(self.Settings(), session.workspace.history)
        self.store.setParent(self)
        self.store.changed.connect(self._update_if_visible)

    @property
    def settings(self) -> S:
        return self.store.settings

    def restore(self, settings: S) -> None:
        """Show settings from a project or a lesson, without an undo step. They may hold invalid values."""
        self.store.load(settings)

    def show_settings(self) -> None:
        """Update the widgets. Called when the page appears, and when its settings change while it shows."""

    @property
    def work(self) -> object:
        """What the user has made here since `restore`, and is asked about before it is lost; or None."""
        return None

    def export_bundle(self) -> "ExportBundle | None":
        """Return the results to export: by default the PCA, once it is fitted."""
        from engine.present.export.bundle import PcaBundle
        from engine.present.pca.tables import ExportContext
        from gui.plots.scores import biplot_of

        workspace = self.session.shown.workspace
        if workspace.result is None or workspace.fitted_recipe != (state := workspace.state).recipe:
            return None
        view = workspace.view
        context = ExportContext(
            workspace.result,
            state.recipe,
            view.marks.level,
            threshold=view.threshold,
            alarm_period=view.alarm_period,
        )
        return PcaBundle(context, state.new_rows, biplot_of(workspace))

    def play(self) -> None:
        """Play the page's animation from the start, if it has one."""

    def show_answers(self, shown: bool) -> None:
        """Show or hide whatever would give away the answer to a lesson's question."""

    def use_history(self, history: History) -> None:
        """Have Undo work on this history while the page shows."""
        self.store.history = history
        if self.isVisible():
            self.session.histories.setActiveStack(history)

    def _update_if_visible(self) -> None:
        if self.isVisible():
            self.show_settings()

    def showEvent(self, event: QShowEvent) -> None:
        if self.store.history is not self.workspace.history:
            self.session.histories.setActiveStack(self.store.history)
        self.show_settings()

    def hideEvent(self, event: QHideEvent) -> None:
        if self.session.histories.activeStack() is self.store.history:
            self.session.histories.setActiveStack(self.workspace.history)


class PageStack(QStackedWidget):
    """The window's pages. Each is built on first use, and takes a project's settings when it first shows."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        # The page that the user asked for, though the welcome page may be standing in for it.
        self.current = "home"
        self._pages: dict[str, Page[Any]] = {}
        # The pages that have been shown, and not merely built ahead of time.
        self._used: set[str] = set()
        self._pending: dict[str, object] = {}

    def page(self, key: str) -> Page[Any]:
        if key not in self._pages:
            self._pages[key] = resolve_name(PAGES[key].widget)(self._session)
            self.addWidget(self._pages[key])
        return self._pages[key]

    def show_page(self, key: str) -> None:
        """A page that needs a table shows the welcome page until there is one."""
        self.current = key
        shown = key if self._session.workspace.is_open or not PAGES[key].needs_table else "home"
        if self.currentWidget() is not (page := self.page(shown)):
            # Qt would pass the focus to the new page's first button, whose ring makes it look selected.
            self.setFocus()
        self.setCurrentWidget(page)
        self._used.add(shown)
        if shown in self._pending:
            self._restore(shown, self._pending.pop(shown))

    def _restore(self, key: str, saved: object) -> None:
        import msgspec

        page = self.page(key)
        try:
            settings = msgspec.convert(
                msgspec.to_builtins(saved, str_keys=True), page.Settings, str_keys=True
            )
        except msgspec.ValidationError as error:
            self._session.alert(
                tr(
                    "The saved settings of the {page} page are damaged, and were left out ({cause}).",
                    page=PAGES[key].title,
                    cause=error,
                )
            )
        else:
            page.restore(settings)

    def forget_settings(self) -> None:
        """Drop the settings that were waiting to be applied to the last table."""
        self._pending = {key: saved for key, saved in self._pending.items() if not PAGES[key].needs_table}

    def delete_hidden(self) -> None:
        """Hidden pages would keep the last table in memory until they were next shown."""
        for key in [key for key in self._used if PAGES[key].needs_table and key != self.current]:
            self._used.remove(key)
            self._pages.pop(key).deleteLater()

    def load(self, saved: Mapping[str, object]) -> None:
        """Pages that the project does not mention go back to their defaults."""
        self._pending = {key: saved.get(key, {}) for key in PAGES if key in saved or key in self._used}

    def settings(self) -> dict[str, object]:
        used = {key: self._pages[key].settings for key in PAGES if key in self._used}
        # The welcome page has none.
        return {key: settings for key, settings in (used | self._pending).items() if key != "home"}

    def work(self) -> dict[str, object]:
        return {key: self._pages[key].work for key in self._used - self._pending.keys()}
