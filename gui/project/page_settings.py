"""The choices that pages hold for themselves, on their way into and out of a project."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtWidgets import QWidget

from engine.core.notices import InputError
from engine.core.text import Text
from gui.pages import PAGES


class PageSettings:
    """A page is built only when it is shown, so its saved settings wait here until then."""

    def __init__(self) -> None:
        self._waiting: dict[str, Any] = {}
        self._pages: dict[str, Any] = {}

    def shown(self, key: str, page: Any) -> None:
        """Raises InputError if the settings that waited for the page are damaged."""
        if not hasattr(page, "Settings"):
            return
        self._pages[key] = page
        if key in self._waiting:
            import msgspec

            try:
                page.restore(
                    msgspec.convert(
                        msgspec.to_builtins(self._waiting.pop(key), str_keys=True),
                        page.Settings,
                        str_keys=True,
                    )
                )
            except msgspec.ValidationError as error:
                raise InputError(
                    Text(
                        "The saved settings of the {page} page are damaged, and were left out ({cause}).",
                        page=PAGES[key].title,
                        cause=error,
                    )
                ) from None

    def forget_table(self) -> None:
        """What a page chose for one table means nothing for the next."""
        for known in (self._waiting, self._pages):
            for key in [key for key in known if PAGES[key].needs_table]:
                del known[key]

    def expect(self, saved: Mapping[str, Any]) -> None:
        """Pages that the project says nothing of go back to their defaults."""
        self._waiting = {key: saved.get(key, {}) for key in PAGES if key in saved or key in self._pages}

    def page(self, key: str) -> QWidget | None:
        return None if key in self._waiting else self._pages.get(key)

    def current(self) -> dict[str, Any]:
        return {key: page.settings for key, page in self._pages.items()} | self._waiting
