"""The ready-made lists of steps, the one that fits the table, and saving a list for another table."""

from pathlib import Path

from PySide6.QtCore import Signal, SignalInstance
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from engine.core.notices import Remedy
from engine.core.text import tr
from engine.present.preparation import ListOffer, capitalised, list_offers
from engine.stats.prepare.step_lists import LIST_SUFFIX, STEP_LISTS, load_list, save_list
from gui.binding import AsyncBinding, Request
from gui.session import Session
from gui.state import Aspect
from gui.theme import GAP, PAD, TIGHT
from gui.widgets.controls import ElidedLabel, button, described, label, styled
from gui.widgets.file_dialogs import ask_to_open, ask_to_save
from gui.widgets.layouts import card, column, row, scrolling


class ListsHeading(QFrame):
    """Says what the lists are, and saves and opens the user's own."""

    used = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        styled(self, "card")
        self._session = session
        tip = tr("Save the steps, the rule for missing cells and the scaling, to use on another table")
        self.save = button(tr("Save my list…"), tip, self._save)
        self.open = button(tr("Open a list…"), tr("Use a saved list in place of the steps here"), self._open)
        words = tr(
            "Each list sets the steps and the scaling that a field expects. Every step can then be changed, "
            "and one Undo takes the list back."
        )
        title = label(tr("Ready-made lists"), "title")
        parts = title, label(words, "muted", wrap=True), None, row(self.save, self.open, None)
        self.setLayout(column(*parts, gap=TIGHT, margin=PAD - 2))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def _save(self) -> None:
        state = self._session.workspace.state

        def write(path: Path) -> None:
            self._session.export_file(path, lambda path, progress: save_list(state.recipe, path))

        kinds = {Path(LIST_SUFFIX).suffix: tr("List of steps")}
        ask_to_save(
            self,
            tr("Save the list of steps"),
            Path(state.table.name).stem + LIST_SUFFIX.removesuffix(".json"),
            kinds,
            write,
        )

    def _open(self) -> None:
        def read(path: Path) -> None:
            self._session.runner.submit(self, lambda progress: load_list(path), self.used.emit)

        ask_to_open(self, tr("Open a list of steps"), tr("List of steps"), "*.json", read)


class ListCard(QFrame):
    """A ready-made list: its steps for this table, why, and who says so."""

    def __init__(self, key: str, used: SignalInstance) -> None:
        super().__init__()
        ready = STEP_LISTS[key]
        self.offer: ListOffer | None = None
        title = capitalised(ready.title)
        self.badge, self.steps = label(look="badge"), ElidedLabel(look="role")
        tip = tr("Use these steps and this scaling. Steps on rows and columns stay.")
        self.use = button(tr("Use"), tip, lambda: used.emit(self.offer.remedy) if self.offer else None)
        described(self.use, tr("Use the steps for {kind}", kind=ready.title), tip)
        heading = row(label(title, "heading"), self.badge, None)
        parts = (
            heading,
            self.steps,
            label(str(ready.why), wrap=True),
            label(ready.citation, "small", wrap=True),
        )
        self.setLayout(row((column(*parts, gap=2), 1), column(self.use, None), gap=PAD, margin=GAP + 2))

    def show_offer(self, offer: ListOffer) -> None:
        self.offer = offer
        self.steps.setText(offer.steps)
        self.badge.setText(tr("In use") if offer.in_use else tr("Fits this table"))
        self.badge.setVisible(offer.in_use or offer.fits)
        self.use.setEnabled(not offer.in_use)
        styled(self.use, "primary" if offer.fits and not offer.in_use else "")
        styled(self, "chosen" if offer.fits else "card")


class ListGallery(QWidget):
    """A card for each ready-made list, the fitting one first. `reminder` offers that one while it waits."""

    # With the Remedy of the list that the user chose.
    used = Signal(object)

    def __init__(self, session: Session, view: QWidget) -> None:
        """It follows the workspace while `view` is visible."""
        super().__init__()
        self._workspace = session.workspace
        self.cards = {key: ListCard(key, self.used) for key in STEP_LISTS}
        self._cards = column(*self.cards.values(), None, gap=GAP - 2)
        self.setLayout(column(scrolling(self._cards)))
        self._waiting: Remedy | None = None
        self.evidence = label(wrap=True)
        self.accept = button(tr("Use the list"), "", lambda: self.used.emit(self._waiting))
        self.reminder = styled(card(self.evidence, row(self.accept, None), gap=GAP), "notice")
        aspects = Aspect.TABLE | Aspect.RECIPE | Aspect.RESULT
        AsyncBinding(self._workspace, view, self._request, self._show, lambda reason: self._show({}), aspects)

    def _request(self) -> Request[dict[str, ListOffer]] | None:
        state = self._workspace.state
        if self._workspace.fit_lags:
            return None
        return Request((state.table, state.recipe), lambda progress: list_offers(state.table, state.recipe))

    def _show(self, offers: dict[str, ListOffer]) -> None:
        self._waiting = None
        for place, (key, offer) in enumerate(sorted(offers.items(), key=lambda pair: not pair[1].fits)):
            self._cards.insertWidget(place, self.cards[key])
            self.cards[key].show_offer(offer)
            if offer.reminder:
                self._waiting = offer.remedy
                self.evidence.setText(offer.reminder)
                described(self.accept, str(offer.remedy.label), str(STEP_LISTS[key].why))
        self.reminder.setVisible(self._waiting is not None)
