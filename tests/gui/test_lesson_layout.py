"""The pages have less room beside a lesson, and less again when magnified for a projector."""

from dataclasses import replace

import pytest
from PySide6.QtWidgets import QAbstractButton, QLabel

from gui.pages.matrix.captions import headroom
from gui.theme import presenting, set_presenting
from gui.widgets.choices import SegmentedControl
from tests.gui.learner import LessonDriver


@pytest.fixture
def present(app):
    yield lambda: app.keys("F5")
    if presenting():
        set_presenting(False)


@pytest.mark.parametrize("step", ["eigen", "keep", "project"])
def test_every_column_of_the_small_table_is_in_sight(app, step):
    learner = LessonDriver(app).open("pca-by-hand", step)
    while learner.question:
        learner.answer_rightly()
    view = learner.page.view
    assert all(table.horizontalScrollBar().maximum() == 0 for table in view.tables.visible.values())
    assert not view.next.isVisible() and view.steps.buttons["centre"].text() == "Centre"


def test_presenting_enlarges_the_figures_and_formulas_of_a_step(app, present):
    view = LessonDriver(app).open("pca-2d", "covariance").page.view

    def sizes():
        table = next(iter(view.tables.visible.values()))
        return table.viewport().font().pixelSize(), view.arithmetic.formula.lines[0].width

    before = sizes()
    present()
    assert sizes()[0] > 1.2 * before[0] and sizes()[1] > 1.1 * before[1]


def test_no_tab_loses_any_of_its_text(app, present):
    learner = LessonDriver(app).open("pca-fails")
    present()
    for step in (1, 2, 5):
        app.click(learner.panel.step_buttons[step])
        rows = [each for each in learner.page.findChildren(SegmentedControl) if each.isVisible()]
        parts = [
            part for each in rows for kind in (QAbstractButton, QLabel) for part in each.findChildren(kind)
        ]
        cut = [p.text() for p in parts if p.isVisible() and p.width() < p.minimumSizeHint().width()]
        assert parts and not cut


def test_a_solid_is_centred_under_the_cards_of_its_stages(app, present):
    page = app.go("matrix")
    page.open_matrix("2 -1 0; 1 0 0; 0 0 1")
    page.restore(replace(page.settings, mode="svd"))
    present()
    page.view.fit()
    frame = page.view.frame
    above = headroom(frame.width, page.view.state)
    assert above > 0 and frame.to_pixels(0.0, 0.0)[1] == pytest.approx((frame.height + above) / 2)
