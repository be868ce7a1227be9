import msgspec
import numpy as np
import pytest
from PySide6.QtWidgets import QApplication, QComboBox

from engine.teach.conventions.pasted import MOST_LINES


def side_by_side(app):
    page = app.go("prepare")
    app.press("Side by side")
    return page


@pytest.fixture
def page(app):
    app.open_sample("five-by-three")
    return side_by_side(app)


def paste(app, page, text):
    QApplication.clipboard().setText(text)
    app.keys("Ctrl+A", page.conventions.diagnosis.box)
    app.keys("Ctrl+V", page.conventions.diagnosis.box)


def test_a_click_adopts_one_of_the_scalings_that_stand_side_by_side(app, page):
    cards = page.compare.cards
    assert [card.share.text()[-6:] for card in cards[:3]] == ["95.32%", "91.99%", "92.20%"]
    shown = cards[2].plot.chart
    app.click(cards[2].plot)
    assert app.workspace.state.recipe.scaling == "minmax" and cards[2].plot.chart is shown
    assert [card.in_use.isVisible() for card in cards] == [False, False, True]
    app.choose(page.controls.scaling, "Pareto")
    assert cards[3].in_use.isVisible() and "√" in page.controls.formula.text
    app.keys("Return", cards[0].plot)
    assert app.workspace.state.recipe.scaling == "center" and len(cards) == 3


def test_the_comparison_follows_the_table_and_names_a_dominant_variable(app):
    app.open_sample("wine")
    page = side_by_side(app)
    assert page.compare.verdict.text().startswith("proline dominates")
    app.workspace.select(np.arange(178) < 10)
    app.keys("Ctrl+E")
    assert len(page.compare.cards[0].plot.chart) == 168
    app.choose(page.controls.logarithm, "log x")
    assert "units make no difference" in page.compare.verdict.text()


def test_a_scaling_that_cannot_apply_names_its_columns_and_cause(app):
    app.open_sample("digits")
    page = side_by_side(app)
    app.choose(page.controls.scaling, "Robust")
    cards = page.compare.cards
    assert "interquartile range of" in cards[3].plot.message and cards[1].plot.chart is not None
    app.click(cards[1].use)
    app.choose(page.controls.logarithm, "log x")
    assert "no logarithm" in page.compare.verdict.text()
    app.press("Before and after")
    assert "no logarithm" in page.distributions.boxes[1].message


def test_each_variable_is_shown_before_and_after_with_its_constants(app, page):
    app.press("Before and after")
    view = page.distributions
    boxes = view.boxes[1]
    app.click(boxes, (boxes.line_of(0).center() + boxes.origin).toPoint())
    assert "z_1 = (0.2 − 0.458) / 0.2163 = −1.193" in view.formula.text
    assert [words.text() for words in view.summaries] == ["mean 0.458, SD 0.2163", "mean 0, SD 1"]
    app.keys("Down", boxes)
    app.choose(page.controls.scaling, "Min-max")
    assert view.titles[0].text() == "x2" and view.histograms[1].chart.distribution.edges[
        [0, -1]
    ].tolist() == [0, 1]
    np.testing.assert_allclose(dict(view.constants.shown.columns)["Range"], [0.57, 2.3, 2.58])


def test_spectra_are_curves_and_snv_removes_their_baselines(app, page, tmp_path):
    waves = np.arange(900, 920)
    spectra = np.outer([1.1, 2.3, 3.7], np.sin(waves / 3)) + np.array([[0.5], [4.5], [9.5]])
    spectra[:, 0] += [0, 0.01, 0]
    np.savetxt(
        tmp_path / "t.csv", spectra, delimiter=",", header=",".join(f"{w} nm" for w in waves), comments=""
    )
    app.open(tmp_path / "t.csv")
    side_by_side(app)
    app.press("Before and after")
    app.choose(page.controls.scaling, "SNV")
    before, after = (
        np.ptp([each.y for each in plot.chart.series], axis=0) for plot in page.distributions.spectra
    )
    assert page.distributions.spectra[1].isVisible() and before.min() > 5 and after.max() < 0.02


def test_a_preset_reproduces_scikit_learn_and_can_be_undone(app, page):
    app.press("Why do my numbers differ?")
    app.press("scikit-learn")
    np.testing.assert_allclose(page.tools.table.shown.columns[1][1][:2], [3.44953356, 0.20225937], atol=5e-9)
    assert page.controls.signs.currentText() == "Largest positive"
    app.keys("Ctrl+Z")
    assert page.tools.buttons["eigenlab"].isChecked()
    app.press("SPSS style")
    app.press("Scores")
    assert page.tools.table.shown.columns[1][1].var(ddof=1) == pytest.approx(1)


def test_pasted_eigenvalues_are_explained_and_their_conventions_adopted(app, page):
    app.press("Why do my numbers differ?")
    card = page.conventions.diagnosis
    paste(app, page, "2.15851707 0.09625196")
    assert "The data were not scaled" in card.reasons.text()
    app.click(card.adopt)
    assert app.result.model.eigenvalues[0] == pytest.approx(2.15851707)
    assert card.headline.text().startswith("No difference") and not card.adopt.isVisible()
    paste(app, page, "7.123456 0.333333\n" * 50_000)
    assert card.headline.text().startswith("No convention") and card.box.blockCount() <= MOST_LINES


def test_typed_numbers_are_looked_at_after_a_pause(app, page, qtbot):
    app.press("Why do my numbers differ?")
    app.type(page.conventions.diagnosis.box, "1.6612 0.4023")
    qtbot.waitUntil(lambda: "standard deviations" in page.conventions.diagnosis.headline.text())


def test_settings_survive_a_file_and_nonsense_takes_defaults(app, page):
    wanted = page.Settings("conventions", 2, "spss", "2.7596 0.1618")
    page.restore(msgspec.json.decode(msgspec.json.encode(wanted), type=page.Settings))
    app.settle()
    assert page.settings == wanted and page.conventions.diagnosis.found.verdict == "same"
    page.restore(page.Settings("distributions", -4, "?", "<b>"))
    app.settle()
    assert page.settings.tool == "eigenlab" and page.distributions.titles[0].text() == "x3"


def test_one_variable_goes_through_every_view(app, page, tmp_path):
    (tmp_path / "t.csv").write_text("a\n1.5\n2.5\n4.1\n")
    app.open(tmp_path / "t.csv")
    side_by_side(app)
    for mode in ("compare", "distributions", "conventions"):
        page.restore(page.Settings(mode, pasted="1.720000"))
        app.settle()
    assert len(page.compare.cards[0].plot.chart) == 3 and page.distributions.titles[0].text() == "a"
    assert "not scaled" in page.conventions.diagnosis.reasons.text()


def test_a_few_variables_are_all_listed_even_in_a_short_window(app):
    app.open_sample("penguins")
    app.window.resize(1000, 620)
    cards = side_by_side(app).compare.cards
    assert [len(card.ranking.listed) for card in cards] == [4, 4, 4]
    assert len({card.plot.height() for card in cards}) == 1


def test_a_narrow_page_still_offers_every_logarithm(app, page):
    app.window.resize(1000, 700)
    app.settle()
    boxes = {box.accessibleName(): box for box in page.findChildren(QComboBox) if box.isVisible()}
    app.choose(boxes["Logarithm"], "log(x + 1)")
    assert app.workspace.fitted_recipe.steps[0].name == "log1p" and not page.controls.isVisible()


def test_the_chosen_variable_stays_among_the_boxes_in_sight(app):
    app.open_sample("breast-cancer")
    page = side_by_side(app)
    page.restore(page.Settings("distributions", app.result.model.feature_ids[29]))
    for size in ((1366, 768), (1000, 620), (1366, 768)):
        app.window.resize(*size)
        app.settle()
        assert all(29 in plot.listed and 3 < len(plot.listed) < 30 for plot in page.distributions.boxes)
