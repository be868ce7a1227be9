"""eigenlab analyze --method."""

import json

import pandas as pd
import pytest

from engine.core.notices import InputError
from engine.core.recipe import MethodSettings, Recipe
from engine.io.project.file import Project, save_project
from engine.io.samples import FOLDER
from engine.stats.methods.registry import METHODS, method_named
from engine.stats.project import load_project
from main import main

PENGUINS = str(FOLDER / "penguins.csv")


@pytest.mark.parametrize("name", METHODS)
def test_every_method_prints_json_and_writes_aligned_scores(name, capsys, tmp_path):
    short = ["--rounds", "3"] * (name in ("autoencoder", "compare"))
    words = ["analyze", PENGUINS, "--method", name, "--target", "body_mass_g", *short]
    assert main([*words, "--json", "--out", str(tmp_path)]) == 0
    fields, method = json.loads(capsys.readouterr().out), method_named(name)
    assert (fields["method"], fields["rows"], fields["rows_used"]) == (name, 344, 342)
    assert fields["features"] == ["bill_length_mm", "bill_depth_mm", "flipper_length_mm"]
    assert ("selected" in fields) == (method.family == "select")
    if name == "compare":
        assert len(fields["comparison"]) == 9
    elif method.target != "ignores":
        held_out = pd.read_csv(tmp_path / "predictions.csv").dropna(subset="held_out_prediction")
        lost = (held_out.held_out_prediction - held_out.body_mass_g).pow(2).mean()
        assert 0.7 < fields["cv_score"] == pytest.approx(1 - lost / held_out.body_mass_g.var(ddof=0))
    scores = pd.read_csv(tmp_path / "scores.csv")
    assert scores.index[scores.iloc[:, -1].isna()].tolist() == [3, 271]
    assert main(words) == 0
    assert str(method.title) in capsys.readouterr().out.splitlines()[0]


def test_a_target_stays_out_of_a_pca_and_out_of_named_columns(capsys):
    for method in ("pca", "pls"):
        chosen = ["--columns", "bill_depth_mm,bill_length_mm,body_mass_g", "--target", "body_mass_g"]
        main(["analyze", PENGUINS, "--method", method, *chosen, "--json"])
        assert json.loads(capsys.readouterr().out)["features"] == ["bill_length_mm", "bill_depth_mm"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--method pls", "needs a target"),
        ("--method lasso --target weight", "no column “weight”"),
        ("--method pls --target sex --penalty 1", "--penalty does not apply to --method pls"),
        ("--method kernel-pca --flip 1", "--flip does not apply"),
        ("--folds 3", "--folds does not apply to --method pca"),
        ("--method pls --target sex --folds 1", "a whole number from 2 to 20"),
        ("--method kernel-pca --gamma nan", "give a number"),
        ("--method autoencoder --components 51", "at most 50"),
        ("--method pls --target body_mass_g --columns body_mass_g", "leaves no other variable"),
    ],
)
def test_bad_input_gets_one_line(words, message, capsys):
    with pytest.raises(SystemExit) as ended:
        main(["analyze", PENGUINS, *words.split()])
    error = capsys.readouterr().err
    assert ended.value.code == 2 and error.count("\n") == 1 and message in error


@pytest.mark.parametrize(
    ("words", "idle"),
    [
        ("kernel-pca --level 95 --threshold 90", "--level --threshold"),
        (
            "kernel-pca --width 2 --gamma 1 --degree 2 --offset 0 --uncentred",
            "--width --degree --offset --uncentred",
        ),
        ("kernel-pca --kernel poly --width 2 --degree 2 --offset 0", ""),
        ("autoencoder --units linear --hidden 8 --rounds 1", "--hidden"),
        ("variance --folds 3 --keep 2", "--folds"),
        ("lasso --target species --penalty 0.1 --least-error", "--least-error"),
        ("compare --target species --rounds 1 --controls 1 --keep 2", "--keep"),
    ],
)
def test_an_option_that_has_no_effect_gets_a_notice(words, idle, capsys):
    assert main(["analyze", PENGUINS, "--json", "--method", *words.split()]) == 0
    notices = json.loads(capsys.readouterr().out)["notices"]
    assert {notice.split()[0] for notice in notices if "has no effect" in notice} == set(idle.split())


@pytest.mark.parametrize(
    ("field", "value"), [("name", "magic"), ("rounds", 10**9), ("folds", 1), ("limit", 1)]
)
def test_a_project_keeps_the_settings_but_cannot_bring_impossible_ones(tmp_path, field, value):
    recipe, path = Recipe(method=MethodSettings("lasso", 3, {"penalty": 0.25})), tmp_path / "a.eigenlab"
    save_project(Project(None, recipe), path)
    assert load_project(path).recipe == recipe
    method = MethodSettings(value) if field == "name" else recipe.method.with_values({field: value})
    save_project(Project(None, Recipe(method=method)), path)
    with pytest.raises(InputError, match="damaged"):
        load_project(path)


def test_every_method_reports_the_suggestions(capsys, tmp_path):
    rows = [f"gene{row},{row % 7}.1,{row % 5}.2,{row % 3}.3,{row % 4}.4" for row in range(600)]
    (path := tmp_path / "counts.csv").write_text("\n".join(["gene,sample1,sample2,sample3,sample4", *rows]))
    main(["analyze", str(path), "--method", "variance", "--json"])
    assert [each["id"] for each in json.loads(capsys.readouterr().out)["suggestions"]] == ["transpose"]
