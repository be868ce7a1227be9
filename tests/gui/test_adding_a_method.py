"""A method needs nothing but its module and one line in the registry."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from engine.io.samples import FOLDER, load_sample
from engine.present.report.method import method_report
from engine.stats.methods.registry import METHODS
from main import main
from tests.engine.stats.methods import toy_methods
from tests.engine.stats.methods.cases import QUICK, run
from tests.support import ROOT

IRIS = FOLDER / "iris.csv"


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(METHODS, "toy", toy_methods.__name__)


def analysed(capsys, *words):
    assert main(["analyze", *map(str, words), "--method", "toy", "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_it_has_options_a_score_tables_new_rows_and_a_saved_project(capsys, tmp_path):
    found = analysed(capsys, IRIS, "--target", "species", "--bands", 4, "--apply", IRIS, "--out", tmp_path)
    assert found["parameters"] == {"bands": 4, "folds": 5} and found["beats_chance"]
    iris = pd.read_csv(IRIS)
    x = iris.iloc[:, :4]
    assert_allclose(pd.read_csv(tmp_path / "scores.csv")[["D1", "D2", "D3", "D4"]], (x - x.mean()) / x.std())
    assert np.mean(found["applied"]["predicted"] == iris["species"]) > 0.95
    assert analysed(capsys, tmp_path / "project.eigenlab")["cv_score"] == found["cv_score"]


def test_it_is_compared_and_reported():
    iris = load_sample("iris")
    entries = {entry.key: entry for entry in run(iris, "compare", bands=3, **QUICK).result.entries}
    assert entries["toy"].score.beats_chance and entries["toy"].embedding.names == ["D1", "D2"]
    document = method_report(run(iris, "toy"))
    assert "The method was Band means." in str(document.sections[1]) and len(document.pictures) == 2


def test_one_that_selects_gets_the_pca_of_its_variables_and_a_script(monkeypatch):
    monkeypatch.setattr(toy_methods, "METHOD", toy_methods.SELECTOR)
    view = run(load_sample("iris"), "toy", bands=3)
    assert view.numbers["selected"] == list(view.data.features[:3]) and view.embedding.names == ["PC1", "PC2"]
    assert view.selected[2] in view.script().code


def test_the_window_offers_it_with_its_control(app):
    app.open_sample("iris")
    page = app.go("methods")
    app.click(page.picker.buttons["toy"])
    assert page.scores.chart.axis_titles == ["D1", "D2"]
    page.controls.fields["bands"].widget.stepUp()
    app.settle()
    assert page.view.embedding.names == ["D1", "D2", "D3"]


def test_a_plain_analysis_loads_no_method():
    code = f"import main, sys; main.main(['analyze', {str(IRIS)!r}])"
    code += "; sys.exit('engine.stats.methods.base' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True).returncode == 0
