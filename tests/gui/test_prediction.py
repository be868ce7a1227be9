"""Calibrating on spectra, and predicting others from the saved project."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from PySide6.QtWidgets import QLabel
from scipy.stats import t
from sklearn.cross_decomposition import PLSRegression
from sklearn.metrics import r2_score, root_mean_squared_error
from sklearn.preprocessing import StandardScaler

from engine.core.recipe import Role
from engine.present.charts.lines import LineChart
from engine.stats.methods.registry import all_methods
from main import main

WAVELENGTHS = np.arange(900, 1060, 4)
NAMES = list(map(str, WAVELENGTHS))


@pytest.fixture
def files(tmp_path):
    """Mixtures of three bands: 48 to calibrate on, and 12 others, of which the last has a fourth band."""
    random = np.random.default_rng(3)
    bands = np.exp(
        -(((WAVELENGTHS - np.array([[920], [970], [1030], [1000]])) / [[25], [25], [25], [6]]) ** 2)
    )
    amounts = random.uniform(1, 2, (60, 3))
    x = amounts @ bands[:3] + random.normal(0, 0.01, (60, len(NAMES)))
    x[-1] += bands[3]
    frame = pd.DataFrame(x, columns=NAMES)
    frame.insert(0, "octane", 85 + amounts @ [3, -2, 1] + random.normal(0, 0.1, 60))
    frame.insert(0, "sample", [f"S{index}" for index in range(60)])
    frame[:48].to_csv(tmp_path / "old.csv", index=False)
    frame[48:].to_csv(tmp_path / "new.csv", index=False)
    return frame


def calibrate(app, path, method="pls"):
    app.open(path)
    page = app.go("methods")
    app.choose(page.controls.target, "octane")
    app.click(page.picker.buttons[method])
    return page


def place(app, page, path):
    app.click(page.new_rows.choose)
    app.pick_file(path)


def reference(frame, components):
    scale = StandardScaler().fit(frame[NAMES][:48]).transform
    model = PLSRegression(components, scale=False).fit(scale(frame[NAMES][:48]), frame["octane"][:48])
    return model.predict(scale(frame[NAMES][48:]))


def test_calibrate_save_reopen_predict_and_export(app, files, tmp_path, capsys):
    calibrate(app, tmp_path / "old.csv")
    app.keys("Ctrl+S")
    app.pick_file(project := tmp_path / "octane.eigenlab")
    app.keys("Ctrl+W")
    app.open(project)
    assert app.window.current == "methods"
    page = app.window.page("methods")
    place(app, page, tmp_path / "new.csv")

    expected, observed = reference(files, page.view.result.model.count), files["octane"][48:]
    assert_allclose(dict(page.tables.table.shown.columns)["Predicted"], expected)
    rmsep = root_mean_squared_error(observed, expected)
    assert f"RMSEP {rmsep:.3g}" in page.statistics.predictions.text()
    assert "1 outside the model" in page.statistics.predictions.text()
    assert page.scores.chart.overlays[0].points.shape == (2, 12)

    for path, write in page.export_bundle().files(["applied", "predictions"], tmp_path)[0].items():
        write(path)
    written, held_out = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("applied", "predictions"))
    rmsecv = root_mean_squared_error(files["octane"][:48], held_out["held_out_prediction"])
    assert [page.statistics.cards[1].title.text(), page.statistics.cards[1].value.text()] == [
        "RMSECV",
        f"{rmsecv:.3g}",
    ]
    assert written["sample"].tolist() == files["sample"][48:].tolist()
    assert_allclose(written["upper"], expected + t.ppf(0.975, 48) * rmsecv)
    assert written["outside_model"].tolist() == [0] * 11 + [1]

    assert f"RMSEP {rmsep:.3g}" in str(page.export_bundle().report().sections)

    assert main(["analyze", str(project), "--apply", str(tmp_path / "new.csv"), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    scores = {"rmsep": rmsep, "bias": np.mean(expected - observed), "r2": r2_score(observed, expected)}
    assert found["method"] == "pls" and found["applied"]["test_set"] == pytest.approx({"rows": 12, **scores})


def test_rows_without_a_target_are_predicted_unasked(app, files, tmp_path):
    files.assign(octane=files["octane"][:48]).to_csv(tmp_path / "both.csv", index=False)
    page = calibrate(app, tmp_path / "both.csv")
    assert "12 rows without a target predicted · 1 outside" in page.statistics.predictions.text()
    app.click(page.views.buttons["tables"])
    app.click(page.tables.sheets.buttons["predictions"])
    predicted = dict(page.tables.table.shown.columns)["Predicted"]
    assert np.isnan(predicted[:48]).all()
    assert_allclose(predicted[48:], reference(files, page.view.result.model.count))


def test_every_method_places_new_rows(app, files, tmp_path):
    page = calibrate(app, tmp_path / "old.csv", "variance")
    place(app, page, tmp_path / "new.csv")
    for name in (name for name, method in all_methods().items() if method.fit and not method.stoppable):
        app.click(page.picker.buttons[name])
        assert len(page.scores.chart.overlays[0].rows) == len(page.tables.table.shown) == 12
    app.click(page.new_rows.remove)
    assert not page.scores.chart.overlays and not page.statistics.predictions.isVisible()


def test_new_rows_that_a_model_cannot_take_are_explained_and_not_exported(app, files, tmp_path):
    files[48:].drop(columns="octane").to_csv(tmp_path / "new.csv", index=False)
    page = calibrate(app, tmp_path / "old.csv")
    place(app, page, tmp_path / "new.csv")
    assert "12 of 12" in page.statistics.predictions.text() and "applied" in page.export_bundle().names
    octane = app.workspace.state.recipe.method.target
    app.workspace.change("test", recipe=app.workspace.state.recipe.with_roles({octane: Role.VARIABLE}))
    app.choose(page.controls.target, "900")
    assert "has no column octane" in page.statistics.predictions.text()
    assert "applied" not in page.export_bundle().names


def test_spectra_get_curves_and_no_card_cuts_its_text_in_a_small_window(app, files, tmp_path):
    app.window.resize(1024, 768)
    page = calibrate(app, tmp_path / "old.csv")
    curves = {str(chart.title): chart for chart in page.view.charts if isinstance(chart, LineChart)}
    assert_allclose(curves["VIP"].series[0].y, page.view.result.model.vip)
    assert_allclose(curves["Coefficients"].series[0].x, WAVELENGTHS)
    for line in (line for card in page.statistics.cards for line in card.findChildren(QLabel) if line.text()):
        assert line.width() >= line.minimumSizeHint().width()
        assert line.height() >= line.heightForWidth(line.width())
