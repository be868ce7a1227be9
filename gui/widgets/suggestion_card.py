"""The most important open suggestion, with a picture of the PCA that Yes would give."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeySequence, QPainter, QPaintEvent, QShortcut
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from engine.core.arrays import Indices, Matrix
from engine.core.notices import Remedy, Suggestion
from engine.core.progress import Progress
from engine.core.text import tr, trn
from engine.present.charts.colouring import by_column, likeliest_colour, plain
from engine.stats.pca.analysis import analyse
from engine.stats.suggestions import suggestions_for_source
from gui.binding import AsyncBinding, Request
from gui.session import Session, reread
from gui.state import Aspect, State
from gui.theme import GAP, PAD, theme, translucent
from gui.widgets.controls import ElidedLabel, button, described, label, styled
from gui.widgets.layouts import column, row

# The picture needs a second copy of the table, which is not worth making of a larger one.
# Reading the file again costs several times more for each cell.
MOST_CELLS, MOST_CELLS_REREAD = 25_000_000, 5_000_000
# More points would only blacken so small a picture.
MOST_POINTS = 600
PICTURE_WIDTH, PICTURE_HEIGHT = 116, 72
YES_KEYS, NO_KEYS = "Alt+Y", "Alt+N"


@dataclass(frozen=True, eq=False)
class Thumbnail:
    """Some rows' first two scores, (2, n), with their groups and a caption."""

    scores: Matrix
    groups: Indices
    caption: str


def thumbnail(state: State, remedy: Remedy, progress: Progress) -> Thumbnail:
    if remedy.reading and state.origin:
        state = reread(state, state.origin.with_options(**remedy.reading), progress)
    else:
        state = replace(state, recipe=remedy.applied_to(state.recipe))
    result = analyse(state.table, state.recipe, progress)
    count, shown = len(result.rows), range(min(2, result.model.rank))
    some = np.linspace(0, count - 1, min(count, MOST_POINTS)).astype(int)
    scores = np.zeros((2, len(some)))
    scores[shown] = [values[some] for values in result.score_columns(shown)]
    colouring = by_column(likeliest_colour(result, state.recipe), state.recipe, result.rows[some])
    caption = tr(
        "With Yes: {rows}, {variables}; {share:.0%} of the variance is in the picture.",
        rows=trn("{n:,} row", "{n:,} rows", count),
        variables=trn("{n:,} variable", "{n:,} variables", len(result.model.features)),
        share=result.model.cumulative[shown[-1]],
    )
    return Thumbnail(scores, (colouring if colouring.names else plain(len(some))).classes, caption)


class ThumbnailView(QWidget):
    """Draws a Thumbnail with equal scales, and no axes but the two lines through the origin."""

    def __init__(self) -> None:
        super().__init__()
        self.thumbnail: Thumbnail | None = None
        self.setFixedSize(PICTURE_WIDTH, PICTURE_HEIGHT)
        described(self, tr("Preview"), tr("PC1 and PC2 as they would be after Yes"))

    def paintEvent(self, event: QPaintEvent) -> None:
        tokens, frame = theme(), QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(tokens.border))
            painter.setBrush(QColor(tokens.raised))
            painter.drawRoundedRect(frame, 6, 6)
            if self.thumbnail is None:
                return
            scores = self.thumbnail.scores * [[1], [-1]]
            size, low, high = np.array([self.width(), self.height()]), scores.min(axis=1), scores.max(axis=1)
            scale = 1 / ((high - low) / (size - 2 * GAP)).max()
            origin = size / 2 - scale * (low + high) / 2
            painter.drawLine(QPointF(origin[0], frame.top()), QPointF(origin[0], frame.bottom()))
            painter.drawLine(QPointF(frame.left(), origin[1]), QPointF(frame.right(), origin[1]))
            painter.setPen(Qt.PenStyle.NoPen)
            radius = 2.8 if scores.shape[1] <= 50 else 1.6
            for point, group in zip(origin + scale * scores.T, self.thumbnail.groups.tolist(), strict=True):
                painter.setBrush(translucent(tokens.hues[group % len(tokens.hues)], 0.85))
                painter.drawEllipse(QPointF(*point), radius, radius)


class SuggestionCard(QFrame):
    """Asks one question at a time, with Yes and No. It follows the workspace while `pages` is visible."""

    def __init__(self, session: Session, pages: QWidget) -> None:
        super().__init__()
        styled(self, "suggestion")
        self._session, self._workspace, self._wanted = session, session.workspace, False
        self.suggestion: Suggestion | None = None
        self.picture = ThumbnailView()
        self.question, self.evidence = label(look="heading", wrap=True), label(wrap=True)
        self.caption = ElidedLabel(look="muted")
        self.yes = button(tr("Yes"), "", self._accept, "primary")
        self.no = button(
            tr("No"), tr("Change nothing, and do not ask again ({keys})", keys=NO_KEYS), self._decline
        )
        for answer, keys in ((self.yes, YES_KEYS), (self.no, NO_KEYS)):
            QShortcut(QKeySequence(keys), self, autoRepeat=False).activated.connect(answer.click)
            answer.setMinimumWidth(64)
        words = column(None, self.question, self.evidence, self.caption, None, gap=2)
        layout = row(self.picture, (words, 1), row(self.yes, self.no), gap=PAD)
        layout.setContentsMargins(GAP, GAP - 2, PAD, GAP - 2)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.setAccessibleName(tr("Suggestion"))
        self.hide()
        follows = Aspect.TABLE | Aspect.RECIPE
        self._finding = AsyncBinding[list[Suggestion]](
            self._workspace, pages, self._search, self._show, lambda reason: self._show([]), follows
        )
        self._drawing = AsyncBinding[Thumbnail](
            self._workspace, self, self._trial, self._draw, self._explain, Aspect(0), when_idle=True
        )

    def set_wanted(self, wanted: bool) -> None:
        self._wanted = wanted
        self.setVisible(wanted and self.suggestion is not None)

    def _search(self) -> Request[list[Suggestion]]:
        table, recipe = self._workspace.state.table, self._workspace.state.recipe
        return Request((table, recipe), lambda progress: suggestions_for_source(table, recipe))

    def _show(self, found: list[Suggestion]) -> None:
        earlier, self.suggestion = self.suggestion, next(iter(found), None)
        if self.suggestion:
            self.question.setText(str(self.suggestion.what))
            self.evidence.setText(str(self.suggestion.why))
            remedy = self._remedy()
            self.yes.setEnabled(remedy is not None)
            described(self.yes, tr("Yes"), f"{remedy.label} ({YES_KEYS})" if remedy else "")
            if str(earlier) != str(self.suggestion):
                self._drawing.drop()
                self._explain(tr("Working out what Yes would give…"))
                self.picture.show()
            self._drawing.refresh()
        self.set_wanted(self._wanted)

    def _remedy(self) -> Remedy | None:
        remedy = self.suggestion.remedy if self.suggestion else None
        return remedy if remedy and (self._workspace.state.origin or not remedy.reading) else None

    def _trial(self) -> Request[Thumbnail] | str | None:
        state = self._workspace.state
        if self._finding.running:
            return None
        if (remedy := self._remedy()) is None:
            return tr("To answer Yes, open the original file: a project holds the table as it was read.")
        if len(state.table) * len(state.table.columns) > (
            MOST_CELLS_REREAD if remedy.reading else MOST_CELLS
        ):
            return ""
        return Request((state.table, state.recipe), partial(thumbnail, state, remedy))

    def _draw(self, found: Thumbnail | None, caption: str = "") -> None:
        self.picture.thumbnail = found
        self.picture.setVisible(found is not None)
        self.picture.update()
        self.caption.setText(found.caption if found else caption)

    def _explain(self, reason: str) -> None:
        self._draw(None, reason)

    def _accept(self) -> None:
        # While the search runs, the question on show may be out of date.
        if not self._finding.running and (remedy := self._remedy()):
            self._drawing.drop()
            self._session.apply_remedy(remedy)

    def _decline(self) -> None:
        if self.suggestion and not self._finding.running:
            declined = (*self._workspace.state.recipe.declined, self.suggestion.id)
            self._workspace.set_recipe(tr("decline the suggestion"), declined=declined)
