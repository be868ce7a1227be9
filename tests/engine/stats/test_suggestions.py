"""Suggestions about columns and rows that measure nothing, and answering on the command line."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.core.notices import InputError
from engine.core.recipe import Recipe, Role
from engine.io.samples import SAMPLES, load_sample
from engine.present.pca.verdicts import verdicts
from engine.stats.pca.analysis import analyse
from engine.stats.pca.stability import assess
from engine.stats.suggestions import find_suggestions
from tests.support import analyze, correlated, table_of

VALUES = 20 + correlated(40, 4, rank=1)
PLACES = np.random.default_rng(1).uniform(10, 50, (40, 2))
SOILS = table_of(np.column_stack([VALUES, PLACES]), ["Fe", "Al", "Si", "Ca", "Latitude", "Longitude"])


def asked_about(table, recipe=None):
    found = [each for each in find_suggestions(table, recipe or Recipe()) if each.id == "columns"]
    return [table.by_id[key].name for each in found for key in each.remedy.roles]


def excluded_by(values):
    found = [each for each in find_suggestions(table_of(values), Recipe()) if each.id == "rows"]
    return [row for each in found for row in each.remedy.recipe["excluded"].ids.tolist()]


@pytest.mark.parametrize("key", SAMPLES)
def test_no_sample_raises_a_doubt(key):
    assert not any(each.is_doubt for each in find_suggestions(load_sample(key), Recipe()))


@pytest.mark.parametrize(
    ("names", "scale", "count"),
    [
        (["lat", "lon"], 1, 2),
        (["decimalLatitude", "Longitude (°E)"], 1, 2),
        (["XCOO", "YCOO"], 1e5, 2),
        (["x", "y"], 1e5, 2),
        (["Fe Error", "Al_unc"], 0.01, 2),
        (["Fe 2σ", "height"], 0.01, 1),
        (["x", "y"], 1, 0),
        (["lat", "long"], 100, 0),
        (["latitude", "rain"], 1, 0),
        (["late", "long"], 1, 0),
        (["radius error", "typing error"], 1, 0),
    ],
)
def test_coordinates_and_errors_are_told_from_measurements(names, scale, count):
    table = table_of(np.column_stack([VALUES, scale * PLACES]), ["Fe", "Al", "Si", "Ca", *names])
    assert asked_about(table) == names[:count]


def test_years_are_found_under_any_name_but_weights_near_2000_are_not():
    for last, expected in [(1950 + PLACES.round(), ["x5"]), (1950 + PLACES, []), (60 * PLACES.round(), [])]:
        assert asked_about(table_of(np.column_stack([VALUES, last[:, 0]]))) == expected


def test_a_role_chosen_by_hand_answers_for_its_column():
    assert asked_about(SOILS, Recipe(roles={5: Role.VARIABLE})) == ["Longitude"]
    assert not asked_about(SOILS, Recipe(roles={5: Role.VARIABLE, 6: Role.VARIABLE}))


def test_a_row_of_codes_and_a_total_are_told_from_data():
    assert excluded_by(np.vstack([[5, 5, 2, 6], VALUES])) == [0]
    assert excluded_by(np.vstack([VALUES, VALUES.sum(axis=0)])) == [40]
    assert not excluded_by(VALUES) and not excluded_by(np.vstack([[0, 0, 0, 0], VALUES]))
    assert not excluded_by(np.random.default_rng(0).integers(1, 6, (40, 12)))


def test_no_component_is_trusted_until_the_question_is_answered():
    result = analyse(SOILS, Recipe())
    stability = assess(result, Recipe())
    kinds = [
        verdicts(result, Recipe(declined=declined), stability)[0].kind for declined in [(), ("columns",)]
    ]
    assert kinds == ["pending", "sound"]


def saved(path, header, rows):
    path.write_text("\n".join([",".join(header), *(",".join(map(str, row)) for row in rows)]))
    return path


def fields(*arguments):
    answer = json.loads(analyze(*arguments, "--json"))
    return answer | {"open": [each["id"] for each in answer["suggestions"]]}


@pytest.fixture
def soils(tmp_path):
    rows = [[5, 5, 2, 6, 1, 1], *np.column_stack([VALUES, PLACES])]
    return saved(tmp_path / "soils.csv", [column.name for column in SOILS.columns], rows)


def test_suggestions_are_accepted_in_order_or_declined(soils):
    assert fields(soils)["open"] == ["rows", "columns"]
    assert analyze(soils).startswith("Leave row 1 out?")
    answer = fields(soils, "--accept", "rows,columns")
    assert_allclose(answer["eigenvalues"], np.linalg.eigvalsh(np.corrcoef(VALUES.T))[::-1])
    assert not answer["open"]
    answer = fields(soils, "--accept", "rows", "--decline", "columns", "--exclude", "2")
    assert (answer["rows_used"], len(answer["features"]), answer["open"]) == (39, 6, [])


def test_an_id_that_is_not_offered_or_unknown_is_refused(soils, capsys):
    with pytest.raises(InputError, match=r"“transpose” is not suggested .* rows, columns"):
        analyze(soils, "--accept", "transpose")
    with pytest.raises(SystemExit):
        analyze(soils, "--decline", "colums")
    assert "not “colums”" in capsys.readouterr().err


def test_a_project_remembers_no_and_a_report_leads_with_what_is_open(soils, tmp_path, qapp):
    analyze(soils, "--decline", "rows", "--out", tmp_path / "out", "--report", tmp_path / "report.html")
    assert fields(next((tmp_path / "out").glob("*.eigenlab")))["open"] == ["columns"]
    page = (tmp_path / "report.html").read_text("utf-8")
    assert 0 < page.index("Leave Latitude, Longitude out") < page.index("Findings")


def proteins(path, samples, gap=False):
    random = np.random.default_rng(0)
    rows = [[f"Z{n}", n % 5, *np.exp(n / 3 + random.random(6))[: len(samples)]] for n in range(12)]
    for n, row in enumerate(rows if gap else []):
        row[2 + n % 2] = ""
    return saved(path, ["Protein IDs", "Score", *(f"LFQ intensity {name}" for name in samples)], rows)


@pytest.mark.parametrize("how", [("--accept", "transpose"), ("--samples", "LFQ intensity a:LFQ intensity f")])
def test_new_samples_are_read_the_same_way(tmp_path, how):
    fitted, new = proteins(tmp_path / "fit.csv", "abcdef"), proteins(tmp_path / "new.csv", "x")
    answer = fields(fitted, *how, "--columns", "Z1,Z2,Z3", "--apply", new)
    own = fields(fitted, *how, "--columns", "Z1,Z2,Z3", "--apply", fitted)["applied"]["scores"]
    assert answer["rows_used"] == 6
    assert_allclose(answer["applied"]["scores"], own[:1])


def test_the_json_has_the_question_even_where_the_table_has_no_fit(tmp_path):
    path = proteins(tmp_path / "gaps.csv", "abcdef", gap=True)
    answer = fields(path, "--missing", "drop")
    assert (answer["open"][0], answer["rows_used"]) == ("transpose", 0) and answer["error"]
    assert fields(path, "--missing", "drop", "--accept", "transpose")["rows_used"] == 4
    with pytest.raises(InputError, match="--accept transpose"):
        analyze(path, "--missing", "drop")
    with pytest.raises(InputError, match="no PC9"):
        fields(path, "--flip", "9")
