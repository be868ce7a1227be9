"""What holds on every page."""

from collections import Counter

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QAction, QShortcut
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QSlider,
    QTableView,
    QWidget,
)

from gui.pages import PAGES
from gui.theme import set_presenting
from tests.gui.driver import loop_round


@pytest.mark.parametrize("page", PAGES)
def test_no_two_things_share_a_key_and_every_control_explains_itself(app, page):
    app.open_sample("penguins")
    shown = app.go(page)
    keys = [key for action in app.window.findChildren(QAction) for key in action.shortcuts()]
    keys += [button.shortcut() for button in app.window.findChildren(QAbstractButton) if button.isVisible()]
    keys += [shortcut.key() for shortcut in shown.findChildren(QShortcut) if shortcut.parent().isVisible()]
    assert [key for key, n in Counter(key.toString() for key in keys).items() if key and n > 1] == []

    kinds = QAbstractButton | QComboBox | QAbstractSpinBox | QLineEdit | QSlider
    controls = [w for w in shown.findChildren(QWidget) if isinstance(w, kinds) and w.isVisible()]
    # The parts that Qt puts inside a control speak through it.
    own = [w for w in controls if not isinstance(w.parent(), kinds | QTableView)]
    assert own and [w for w in own if not (w.toolTip() and w.accessibleName())] == []


def test_presentation_mode_magnifies_plots_and_gestures_still_land(app, request):
    request.addfinalizer(lambda: set_presenting(False))
    app.open_sample("iris")
    plot, before = app.pca.scores, app.pca.scores.frame.width
    app.keys("F5")
    assert plot.frame.width < 0.7 * before and app.window.size().toTuple() == (1366, 768)
    app.drag(plot, loop_round(plot, plot.chart.points[:, plot.chart.rows < 50]))
    assert app.selected_rows() == list(range(50))
    app.keys("F5")
    assert plot.magnification == 1


def test_a_plot_that_fails_to_draw_says_so_and_the_window_lives(app, qtbot, monkeypatch):
    app.open_sample("iris")
    monkeypatch.setattr(app.pca.scree, "draw", lambda painter, frame: 1 / 0)
    with qtbot.captureExceptions() as raised:
        app.pca.scree.grab()
        app.settle()
    assert [kind for kind, *_ in raised] == [ZeroDivisionError]
    assert "could not be drawn" in app.pca.scree.message


@pytest.mark.parametrize("page", ["pca", "methods"])
def test_a_side_panel_keeps_its_controls_still_as_it_grows(app, page):
    app.open_sample("wine")
    controls = app.go(page).controls
    count = controls.components if page == "pca" else controls.fields["components"].widget
    parts = [controls.scaling, count, controls.more.toggle, controls.colour, controls.variables]

    def heights():
        return [part.mapTo(controls, QPoint()).y() for part in parts]

    before = heights()
    assert before == sorted(before) and count.accessibleName() == "Components"
    app.keys("Up", count)
    app.click(controls.dimensions.buttons[3])
    app.click(controls.more.toggle)
    assert heights()[:3] == before[:3]


def test_undo_takes_back_the_settings_of_several_pages_in_order(app):
    app.open_sample("iris")
    scaling = app.go("prepare")
    app.press("Why do my numbers differ?")
    recipe = app.workspace.state.recipe
    app.click(scaling.tools.buttons["spss"])
    methods = app.go("methods")
    app.click(methods.views.buttons["tables"])
    app.click(methods.tables.sheets.buttons["scores"])
    assert (scaling.settings.tool, methods.settings.sheet) == ("spss", "scores")

    app.keys("Ctrl+Z")
    assert (scaling.settings.tool, methods.settings.sheet, methods.settings.view) == ("spss", "", "tables")
    app.keys("Ctrl+Z")
    assert (scaling.settings.tool, scaling.settings.mode) == ("eigenlab", "conventions")
    assert app.workspace.state.recipe == recipe and not app.workspace.history.canUndo()
