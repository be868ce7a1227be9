"""What `eigenlab analyze` offers to interpret a PCA."""

import json

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from engine.core.notices import InputError
from tests.designs import sensors
from tests.support import FIVE_BY_THREE, ROOT, analyze, correlated

PENGUINS = ROOT / "engine/io/sample_files/penguins.csv"
FIRST_ROW = [-2.1527, -0.0615, 0.3160]


@pytest.fixture
def example(write):
    return write(pd.DataFrame(FIVE_BY_THREE, columns=list("abc")).to_csv(index=False))


@pytest.mark.parametrize(
    "text",
    [
        "a,b,c\n0.2,5.6,3.56\n",
        "c,id,a,extra,b\n3.56,one,0.2,9,5.6\n",
        "a;b;c\n0,2;5,6;3,56",
        "A, b ,C\n0.2,5.6,3.56\n",
    ],
)
def test_one_new_row_is_placed_with_columns_matched_by_name(example, write, tmp_path, text):
    options = example, "--components", 3, "--json"
    printed = json.loads(analyze(*options, "--apply", write(text, "new.csv"), "--out", tmp_path / "out"))
    assert_allclose(printed.pop("applied")["scores"], [FIRST_ROW], atol=5e-5)
    assert printed == json.loads(analyze(*options))
    written = pd.read_csv(tmp_path / "out/applied.csv")
    assert_allclose(written[["PC1", "PC2", "PC3"]], [FIRST_ROW], atol=5e-5)
    assert "T2" in written and "Q" not in written


def test_a_missing_column_is_named(example, write):
    with pytest.raises(InputError, match=r"new\.csv has no column b\."):
        analyze(example, "--apply", write("c,a\n1,2\n3,5\n", "new.csv"))


def test_new_rows_keep_their_places_and_leave_the_limits_alone(example, write, tmp_path):
    new = write("a,b,c\n0.2,5.6,3.56\n0.3,,2\n50,-40,3\n", "new.csv")
    summary = analyze(example, "--apply", new, "--out", tmp_path / "with")
    analyze(example, "--out", tmp_path / "without")
    assert "2 of 3 rows placed, 1 beyond the 95% limits" in summary
    assert pd.read_csv(tmp_path / "with/applied.csv")["beyond_Q_limit"].fillna(-1).tolist() == [0, -1, 1]
    assert len({(tmp_path / run / "outlier_limits.csv").read_text() for run in ("with", "without")}) == 1


def test_new_rows_are_filled_as_the_model_was_even_where_a_column_is_empty(example, write):
    new = write("a,b,c\n0.2,,3.56\n0.4,,2\n", "new.csv")
    with pytest.raises(InputError, match=r"Every row of new\.csv has a gap in b\."):
        analyze(example, "--apply", new)
    gapped, filled = (
        json.loads(analyze(example, "--missing", "mean", "--apply", path, "--json"))["applied"]
        for path in (new, write("a,b,c\n0.2,6.726,3.56\n0.4,6.726,2\n", "filled.csv"))
    )
    assert_allclose(gapped["scores"], filled["scores"])
    assert any("2 missing cells" in notice for notice in gapped["notices"])


@pytest.mark.parametrize(("code", "options"), [(-999, []), (10.25, ["--na=10.25"])])
@pytest.mark.parametrize("through_a_project", [False, True])
def test_a_code_for_missing_in_the_fitted_file_is_one_in_a_lone_new_row(
    write, tmp_path, code, options, through_a_project
):
    values = correlated(40, 3).round(3) + 10
    values[:3, 1] = code
    fitted = [
        write(pd.DataFrame(values, columns=list("abc")).to_csv(index=False)),
        "--missing",
        "mean",
        *options,
    ]
    if through_a_project:
        analyze(*fitted, "--out", tmp_path / "out")
        fitted = [tmp_path / "out/project.eigenlab"]
    coded, blank = (
        json.loads(analyze(*fitted, "--apply", write(text, "new.csv"), "--json"))["applied"]
        for text in (f"a,b,c\n10.5,{code},9.5\n", "a,b,c\n10.5,,9.5\n")
    )
    assert coded["scores"] == blank["scores"] != []


def test_every_result_is_written(tmp_path):
    analyze(PENGUINS, "--out", tmp_path, "--varimax", "--clusters", 3, "--level", 99, "--threshold", "95%")
    expected = """loadings variable_quality row_quality correlations supplementary_variables
        supplementary_groups associations group_profiles outliers outlier_causes outlier_limits adequacy
        varimax_loadings varimax_scores sorted_loadings rotated_variance verdicts component_counts ellipses"""
    sheets = {name: pd.read_csv(tmp_path / f"{name}.csv") for name in expected.split()}
    assert sheets["component_counts"]["components"].tolist() == [1, 1, 1, 3]
    assert sheets["verdicts"]["verdict"][0] == "sound"
    assert set(sheets["outlier_limits"]["level"]) == {0.99}
    assert len(sheets["outliers"]) == 344 and sheets["outliers"]["T2"].isna().sum() == 2
    assert pd.read_csv(tmp_path / "scores.csv")["cluster"].nunique() == 3


def test_a_flip_turns_scores_weights_and_loadings_together(example, tmp_path):
    analyze(example, "--out", tmp_path / "plain")
    analyze(example, "--out", tmp_path / "flipped", "--flip", "PC2")
    for name in ("scores", "weights", "loadings"):
        plain, flipped = (
            pd.read_csv(tmp_path / run / f"{name}.csv")[["PC1", "PC2"]] for run in ("plain", "flipped")
        )
        assert_allclose(flipped, plain * [1, -1])
    with pytest.raises(InputError, match="no PC4 to flip"):
        analyze(example, "--flip", "4")


def test_a_reference_period_gives_alarms_in_the_json_the_tables_and_the_project(write, tmp_path):
    options = "--alarms", "2004-05", "--level", 99, "--json"
    file = write(sensors().to_csv(index=False))
    printed = json.loads(
        analyze(file, "--reference", "2004-03..2004-04", *options, "--out", tmp_path / "out")
    )
    found = printed["monitoring"]
    assert (printed["rows_used"], found["rows"]) == (366, 186)
    assert max(found["episodes"], key=lambda episode: episode["rows"])["cause_1"] == "flow"
    assert pd.read_csv(tmp_path / "out/alarms.csv")["rows"].sum() == found["alarms"]
    assert pd.read_csv(tmp_path / "out/control_chart.csv")["from"].value_counts()["monitored"] == 366
    assert json.loads(analyze(tmp_path / "out/project.eigenlab", *options))["monitoring"] == found


def test_several_files_are_applied_in_turn_and_a_mostly_empty_column_is_called_out(write):
    frame = sensors()
    frame.loc[560:, "level"] = None
    parts = {"spring": frame[:366], "may": frame[366:552], "june": frame[552:]}
    spring, may, june = (write(part.to_csv(index=False), f"{name}.csv") for name, part in parts.items())
    printed = analyze(spring, "--apply", may, "--apply", june)
    assert "level (96%) is mostly empty in june.csv" in printed and "alarms in 194 rows" in printed


def test_names_reach_the_files(tmp_path):
    analyze(PENGUINS, "--rotate", "oblimin", "--name", "2=Bill = shape", "--out", tmp_path)
    assert "RC1,RC2: Bill = shape" in (tmp_path / "oblimin_scores.csv").read_text("utf-8")
    assert "PC1,PC2" in (tmp_path / "scores.csv").read_text("utf-8")
