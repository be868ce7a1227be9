"""The Matrix page, used with the mouse and the keyboard."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit

from engine.teach.matrices.cells import read_matrix
from engine.teach.matrices.settings import LAYERS, MatrixRequest, MatrixSettings, NamedMatrix
from gui.pages.matrix.captions import notes
from gui.theme import theme
from tests.gui.driver import LEFT, PLAIN, pixel


@pytest.fixture
def page(app):
    return app.go("matrix")


def show(page, text, **fields):
    page.restore(replace(MatrixSettings().with_cells(read_matrix(text)), **fields))


def at(page, *point):
    return pixel(page.view, *page.settings.camera.flatten(np.array(point, float)))


def pull(app, page, start, end):
    first, last = at(page, *start), at(page, *end)
    app.drag(page.view, [first, (first + last) / 2, last])


def enter(app, box, text):
    app.type(box, text)
    app.keys("Return", box)


def said(page):
    return " ".join(" ".join(text for text, _ in notes(page.view.state)).split())


def picture(page):
    return page.view.grab().toImage()


def test_typing_in_cells_changes_the_facts_and_undo_takes_it_back(app, page):
    boxes, properties = page.controls.editor.boxes, page.properties
    enter(app, boxes[1, 0], "sqrt(4)/2")
    enter(app, boxes[1, 1], "-3,0")
    assert_array_equal(page.store.scene.matrix, [[2, 1], [1, -3]])
    assert [fact.text() for fact in (properties.determinant, properties.trace, properties.rank)] == [
        "−7",
        "−1",
        "2",
    ]
    assert properties.eigenvalues.text().splitlines() == ["Exactly (−1 ± √29)/2", "2.193", "−3.193"]
    assert [properties.inverse.cells[0, j].text() for j in (0, 1)] == ["3/7", "1/7"]
    assert properties.working.text().split() == ["=", "2", "·", "(−3)", "−", "1", "·", "1"]
    app.keys("Ctrl+Z", boxes[1, 1])
    assert (boxes[1, 0].text(), boxes[1, 1].text()) == ("sqrt(4)/2", "1.5")


def test_bad_input_gets_a_message_in_place_and_the_picture_stays(app, page):
    show(page, "1 0; 2 0")
    before, controls = picture(page), page.controls
    enter(app, controls.editor.boxes[0, 0], "9^9^9")
    assert controls.editor.message.isVisible() and "too large" in controls.editor.message.text()
    enter(app, controls.expression, "A^-1")
    assert controls.message.isVisible() and "not invertible" in controls.message.text()
    assert picture(page) == before and not app.alert
    enter(app, controls.editor.boxes[1, 1], "1")
    assert_array_equal(page.store.scene.matrix, [[1, 0], [-2, 1]])
    assert not controls.message.isVisible()


def test_scrubbing_a_cell_is_one_step_to_undo(app, page):
    box = page.controls.editor.boxes[0, 0]
    app.drag(box, [box.rect().center() + QPoint(x, 0) for x in (0, 10, 20, 25)])
    assert page.store.scene.matrix[0, 0] == 2.5
    app.keys("Ctrl+Z", box)
    assert page.store.scene.matrix[0, 0] == 2


def test_pasting_a_3x3_matrix_goes_to_space(app, page):
    QApplication.clipboard().setText("array([[1, 2, 0],\n [0, 1, 0],\n [0, 0, 3]])")
    app.keys("Ctrl+V", page.controls.editor.boxes[0, 0])
    assert page.controls.dimensions.value == 3 and page.properties.determinant.text() == "3"


def test_a_look_at_the_plane_does_not_lose_the_third_row(app, page):
    show(page, "1 2 3; 4 5 6; 7 8 10")
    app.press("2×2")
    assert page.properties.determinant.text() == "−3" and page.store.scene.size == 2
    app.press("3×3")
    assert page.store.scene.matrix[2].tolist() == [7, 8, 10]


def test_a_flat_matrix_from_another_page_does_not_cost_the_others_their_third_rows(app, page):
    show(page, "1 2 3; 4 5 6; 7 8 10")
    app.session.matrix_wanted.emit(MatrixRequest(np.diag([2.0, 1]), "C"))
    app.press("3×3")
    assert page.settings.values["A"][2].tolist() == [7, 8, 10]


def test_dragging_a_basis_tip_edits_its_column_with_or_without_snapping(app, page):
    pull(app, page, (2, 0.5), (-1.1, 1.9))
    assert page.settings.cells == (("-1", "1"), ("2", "1.5"))
    app.keys("Ctrl+Z")
    page.view.fit()
    app.press("Snap")
    pull(app, page, (1, 1.5), (-1.2, 1.8))
    assert_allclose(page.store.scene.matrix, [[2, -1.2], [0.5, 1.8]], atol=0.02)


def test_the_probe_snaps_onto_an_eigenvector_that_the_panel_has_kept_hidden(app, page):
    show(page, "4 2; 2 4")
    app.keys("4", page.view)
    page.view.fit()
    assert "Hidden" in page.properties.eigenvectors.text()
    pull(app, page, (0.5, -1.5), (3, -2))
    assert "off the line" in page.controls.vectors.report.text() and not said(page)
    pull(app, page, page.settings.probe, (3.06, -2.95))
    assert page.settings.probe == (3, -3) and said(page) == "x is an eigenvector: Ax = 2x."
    app.press("Eigenvectors")
    assert page.properties.eigenvectors.text() == "λ = 6: (1, 1)\nλ = 2: (1, −1)"


def test_the_keyboard_turns_the_probe_onto_an_eigenvector(app, page):
    show(page, "4 2; 2 4", probe=(1, 0.9))
    app.keys("[", page.view)
    assert said(page) == "x is an eigenvector: Ax = 6x."


def test_a_double_click_adds_a_vector_whose_image_is_written_out(app, page):
    show(page, "2 1; 1 -3")
    QTest.mouseDClick(page.view.viewport(), LEFT, PLAIN, at(page, -2, 1))
    QTest.mouseRelease(page.view.viewport(), LEFT, PLAIN, at(page, -2, 1))
    assert page.settings.vectors == ((-2, 1),)
    pull(app, page, (-2, 1), (3, 4))
    assert said(page) == "Av = 3 · (2, 1) + 4 · (1, −3) = (10, −9)"
    app.click(page.controls.vectors.removers[0])
    assert not said(page)


def test_a_product_plays_and_swaps(app, page):
    enter(app, page.controls.expression, "AB")
    assert page.player.playing and "B A differs" in page.controls.order.text()
    app.click(page.playback.forward)
    assert_allclose(page.view.state.matrix, page.settings.values["B"], atol=1e-15)
    app.press("Swap")
    assert_array_equal(page.store.scene.matrix, page.settings.values["B"] @ page.settings.values["A"])


def test_named_matrices_are_added_edited_and_removed(app, page):
    app.click(page.controls.add)
    app.choose(page.controls.preset, "Shear")
    assert page.store.scene.name == "C" and page.sentence.text().startswith("Shears")
    app.click(page.controls.remove)
    assert page.settings.names == ["A", "B"] and page.store.scene.name == "A"


def test_it_plays_to_the_end_pauses_and_loops(app, page, qtbot):
    app.choose(page.playback.speed, "4×")
    app.keys("Space", page.view)
    qtbot.waitUntil(lambda: 0 < page.player.time < 1)
    app.click(page.playback.play)
    assert not page.player.playing and page.player.time < 1
    app.click(page.playback.play)
    qtbot.waitUntil(lambda: not page.player.playing)
    assert page.player.time == 1
    app.click(page.playback.loop)
    app.click(page.playback.play)
    page.player.advance(page.store.scene.timeline.duration / 4)
    assert page.player.playing and page.player.time < 1


def test_the_scrubber_settles_on_a_collapse_which_is_explained(app, page):
    show(page, "1 0; 0 -3")
    slider = page.playback.time
    app.drag(slider, [QPoint(round(slider.x_of(time)) + 2, 15) for time in (0.9, 0.6, 0.25)])
    assert page.player.time == 0.25 and page.view.state.determinant == 0
    assert "collapses onto a line" in said(page) and "without passing through 0" in said(page)
    assert page.properties.collapses.text().startswith("At 25%")


def test_a_decomposition_shows_its_factors_or_says_why_there_is_none(app, page):
    show(page, "4 2; 2 4")
    app.press("SVD")
    assert page.properties.equation.text() == "A = U Σ Vᵀ"
    assert [page.properties.factors[1].cells[i, i].text() for i in (0, 1)] == ["6", "2"]
    show(page, "2 1; 1 -3")
    app.press("SVD")
    assert [page.properties.factors[1].cells[i, i].text()[:4] for i in (0, 1)] == ["3.19", "2.19"]
    app.choose(page.controls.preset, "Defective")
    app.press("Eigen")
    assert "defective" in said(page) and not page.properties.equation.isVisible()


def test_the_globe_turns_about_a_typed_axis_and_can_be_orbited_and_zoomed(app, page):
    app.choose(page.controls.preset, "Rotation, any axis")
    enter(app, page.controls.axis, "1, 2, 2")
    enter(app, page.controls.angle, "90")
    assert page.sentence.text() == "Rotates space by 90° about the axis (1, 2, 2)."
    page.view.fit()
    camera, scale = page.settings.camera, page.view.frame.x_scale
    app.drag(page.view, [QPoint(40, 400), QPoint(60, 400), QPoint(80, 410)])
    app.wheel(page.view, QPoint(40, 400), 2)
    assert page.settings.camera.azimuth == pytest.approx(camera.azimuth - 18)
    assert page.view.frame.x_scale == pytest.approx(1.44 * scale)


def test_the_probe_snaps_to_an_eigenline_in_space(app, page):
    show(page, "2 0 0; 0 1 0; 0 0 3", layers=("probe",))
    pull(app, page, page.settings.probe, (0.05, 0.05, 1))
    assert said(page) == "x is an eigenvector: Ax = 3x."


def test_the_view_glides_out_to_a_larger_matrix(app, page, qtbot):
    with qtbot.waitSignal(page.view.zoom_animation.finished):
        enter(app, page.controls.editor.boxes[0, 0], "40")
    assert page.view.rect().contains(at(page, 40, 0.5))


@pytest.mark.parametrize("text", ["2 1; 0.5 1.5", "2 1 0; 0.5 1.5 0; 0 1 1"])
def test_every_layer_can_be_switched(app, page, text):
    show(page, text, layers=(), vectors=((1, -1, 1),))
    empty = picture(page)
    for box in page.controls.layers.boxes.values():
        app.click(box, QPoint(6, box.height() // 2))
        page.view.fit()
        assert picture(page) != empty
        app.click(box, QPoint(6, box.height() // 2))
        page.view.fit()
        assert picture(page) == empty


@pytest.mark.parametrize(("text", "hue"), [("2 0; 0 2", 1), ("2 0; 0 -2", 3)])
def test_the_square_is_drawn_where_it_lands_and_changes_colour_in_a_flip(page, text, hue):
    show(page, text, layers=("square",))
    seen = picture(page).pixelColor(at(page, *page.store.scene.matrix @ [0.8, 0.7]))
    assert seen.hue() == pytest.approx(QColor(theme().hues[hue]).hue(), abs=2)


@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize(
    "text", ["0 0; 0 0", "1 0; 2 0", "1e-6 0; 0 1e-6", "1e9 0; 0 1e9", "1e40 1; -1e-40 0"]
)
def test_extreme_matrices_draw_along_every_path(page, text, size):
    cells = read_matrix(text)
    if size == 3:
        cells = (*((*row, "0") for row in cells), ("0", "0", cells[1][1]))
    for mode in ("direct", "svd", "eigen"):
        page.restore(MatrixSettings((NamedMatrix("A", cells),), mode=mode, layers=LAYERS, vectors=((1, 2),)))
        for time in (0.4, 1):
            page.player.seek(time)
            assert picture(page).pixelColor(at(page, *[0] * size)) != QColor(theme().surface)


def test_data_from_another_page_become_the_figure(app):
    points = np.random.default_rng(0).normal(size=(2, 200)) / 100
    app.session.matrix_wanted.emit(MatrixRequest(np.diag([2.0, 1]), "C", points, "<b>Covariance"))
    page = app.window.page("matrix")
    app.settle()
    assert page.isVisible() and page.caption.text() == "<b>Covariance" and page.store.scene.name == "C"
    assert np.abs(points[0]).max() * 2 < page.view.frame.right < 0.2
    app.press("Remove the data")
    assert page.settings.figure == ()


def test_an_animation_is_saved_as_a_gif(app, page, tmp_path):
    show(page, "0 1; -1 0", speed=4.0)
    app.click(page.playback.gif)
    app.pick_file(tmp_path / "turn")
    with Image.open(tmp_path / "turn.gif") as saved:
        first = np.asarray(saved.convert("RGB"))
        saved.seek(saved.n_frames - 1)
        assert saved.n_frames > 10 and (np.asarray(saved.convert("RGB")) != first).any()
    page.save_gif(tmp_path / "missing" / "turn.gif")
    app.settle()
    assert "Cannot write" in app.alert


def test_closing_in_the_middle_of_an_animation_and_a_save_is_clean(app, page, tmp_path):
    page.player.replay()
    page.save_gif(tmp_path / "cut.gif")
    app.window.close_without_asking()
    assert not page.player.playing and not list(tmp_path.glob("*.gif")) + list(tmp_path.glob(".*.part"))


def test_the_panels_make_way_for_the_picture(app, page):
    app.keys("F", page.view)
    assert not page.controls.isVisible() and not page.properties.isVisible()
    app.keys("Escape", page.view)
    app.window.resize(1000, 700)
    app.settle()
    assert (
        app.window.width() == 1000
        and page.properties.isVisible()
        and page.controls.isAncestorOf(page.properties)
    )


def test_every_control_has_a_name_and_a_tip(page):
    controls = [
        widget for kind in (QAbstractButton, QLineEdit, QComboBox) for widget in page.findChildren(kind)
    ]
    shown = [widget for widget in controls if widget.isVisible()]
    assert len(shown) > 30 and all(widget.accessibleName() and widget.toolTip() for widget in shown)
