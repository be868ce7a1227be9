import json
import os
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from engine.io.samples import FOLDER
from main import main, window_parser
from tests.support import ROOT, eigenlab

PENGUINS, SMALL = FOLDER / "penguins.csv", FOLDER / "five_by_three.csv"


@pytest.fixture
def analyze(capsys):
    def run(*arguments):
        assert main(["analyze", *map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


@pytest.fixture
def refusal(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(["analyze", *map(str, arguments)])
        output = capsys.readouterr()
        assert (ended.value.code, output.out, output.err.count("\n")) == (2, "", 1)
        return output.err

    return run


@pytest.fixture
def no_display(tmp_path):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return {key: value for key, value in os.environ.items() if key not in hidden} | {
        "XDG_CONFIG_HOME": str(tmp_path)
    }


def test_json_has_the_documented_fields(analyze):
    answer = analyze(PENGUINS, "--components", 3)
    assert (answer["rows"], answer["rows_used"], answer["feature_columns"]) == (344, 342, [3, 4, 5, 6])
    assert_allclose(answer["eigenvalues"], [2.75375512389, 0.772516753856, 0.365235906412, 0.108492215839])
    assert sum(answer["explained_ratio"]) == pytest.approx(1)
    assert np.shape(answer["weights"]) == (3, 4)
    assert any(notice.startswith("year is a label") for notice in answer["notices"])


def test_columns_are_taken_as_given_by_name_or_position(analyze):
    assert analyze(PENGUINS, "--columns", "year, 3")["features"] == ["bill_length_mm", "year"]


def test_scale_and_missing_reach_the_fit(analyze, write):
    assert analyze(SMALL, "--scale", "center")["eigenvalues"][0] == pytest.approx(2.15851707)
    line = write("a,b\n1,2\n2,4\n3,6\n4,8\n5,\n")
    assert [analyze(line, "--missing", rule)["rows_used"] for rule in ("drop", "mean")] == [4, 5]


def test_the_summary_names_the_shares_and_the_conventions(capsys):
    main(["analyze", str(PENGUINS)])
    text = capsys.readouterr().out
    assert all(part in text for part in ("342 of 344 rows", "68.84%", "divide by n-1"))


def test_out_writes_tables_whose_rows_line_up_with_the_file(analyze, tmp_path):
    answer = analyze(PENGUINS, "--out", tmp_path / "new")
    scores, weights, variance = (
        pd.read_csv(tmp_path / "new" / f"{n}.csv") for n in ("scores", "weights", "variance")
    )
    assert list(scores) == ["species", "island", "sex", "year", "PC1", "PC2"]
    assert np.flatnonzero(scores.PC1.isna()).tolist() == [3, 271]
    assert scores.PC1.var() == pytest.approx(variance.eigenvalue[0], rel=1e-13)
    assert_allclose(weights.PC2, answer["weights"][1], rtol=1e-13)


def test_labels_stay_text_in_a_spreadsheet(analyze, write, tmp_path):
    analyze(write('name,a,b\n=1+1,1,2\n"가, 나",2,1\n@x,4,5.5\n'), "--out", tmp_path / "out")
    assert (tmp_path / "out" / "scores.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert pd.read_csv(tmp_path / "out" / "scores.csv").name.tolist() == ["'=1+1", "가, 나", "'@x"]


def test_results_never_overwrite_their_own_input(refusal, write):
    path = write(SMALL.read_text(), "scores.csv")
    assert "overwrite" in refusal(path, "--out", path.parent)
    assert path.read_text() == SMALL.read_text()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("\n\n", "empty"),
        (bytes(range(256)) * 8, "not a table"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1", "it is an image"),
        ("a,b,c\n", "no rows"),
        ("a,b\n1,2\n", "at least two rows"),
        ("a,b\nx,y\nz,w\n", "No column holds numbers"),
        ("a,b\n0.1,7\n0.1,7\n0.1,7\n", "constant"),
        ("a,b\n1,2\n3,4,5\n6,7\n8,1\n", "Line 3"),
    ],
)
def test_a_bad_file_gets_one_sentence(refusal, write, content, cause):
    assert cause in refusal(write(content))


def test_bad_paths_and_options_get_one_sentence(refusal, tmp_path):
    assert "folder" in refusal(tmp_path)
    assert "no such file" in refusal(tmp_path / "absent.csv")
    assert "cannot be read" in refusal(SMALL / "inside-a-file.csv")
    assert "no column “beak”" in refusal(PENGUINS, "--columns", "beak")
    assert "species holds text" in refusal(PENGUINS, "--columns", "species,3")
    assert "from 1 up" in refusal(PENGUINS, "--components", "0")
    assert "Cannot write" in refusal(PENGUINS, "--out", SMALL)


def test_the_saved_project_is_a_model_that_new_rows_can_be_placed_on(analyze, write, tmp_path):
    first = analyze(SMALL, "--scale", "minmax", "--flip", "2", "--out", tmp_path / "out")
    header, row = SMALL.read_text().splitlines()[:2]
    again = analyze(tmp_path / "out" / "project.eigenlab", "--apply", write(f"{header}\n{row}\n"))
    assert (again["scale"], again["weights"]) == ("minmax", first["weights"])
    scores = pd.read_csv(tmp_path / "out" / "scores.csv")
    assert_allclose(again["applied"]["scores"][0], scores.iloc[0, -2:].astype(float), atol=1e-12)
    assert analyze(tmp_path / "out" / "project.eigenlab", "--scale", "zscore")["scale"] == "zscore"


def test_rows_are_excluded_by_label_or_position_and_the_report_names_them(
    analyze, refusal, qapp, write, tmp_path
):
    path = write("name,a,b\nann,1,2\nbob,2,5\ncy,4,4\ndee,90,1\neve,3,3\n")
    kept = analyze(write("a,b\n2,5\n4,4\n3,3\n", "kept.csv"))
    found = analyze(path, "--exclude", "dee,1", "--report", tmp_path / "r.html")
    assert_allclose(found["eigenvalues"], kept["eigenvalues"])
    assert "row 1 “ann”, row 4 “dee”" in (tmp_path / "r.html").read_text("utf-8")
    assert "No row has" in refusal(path, "--exclude", "6")


def test_reading_options_are_refused_for_a_project(analyze, refusal, tmp_path):
    analyze(SMALL, "--out", tmp_path)
    assert "read already" in refusal(tmp_path / "project.eigenlab", "--transpose")


def test_a_second_run_replaces_its_own_files_but_nobody_elses(analyze, refusal, write, tmp_path):
    analyze(SMALL, "--scale", "center", "--out", tmp_path / "out", "--full")
    analyze(SMALL, "--scale", "minmax", "--out", tmp_path / "out")
    assert not (tmp_path / "out" / "scaled.csv").exists()
    assert "values.min()" in (tmp_path / "out" / "analysis.py").read_text()
    theirs = write("print('mine')", "analysis.py")
    assert "--overwrite" in refusal(SMALL, "--out", tmp_path)
    assert theirs.read_text() == "print('mine')" and not (tmp_path / "scores.csv").exists()


def test_a_workbook_never_replaces_the_one_that_was_read(analyze, refusal, tmp_path):
    analyze(PENGUINS, "--workbook", tmp_path / "a.xlsx", "--full")
    assert analyze(tmp_path / "a.xlsx", "--sheet", "reconstruction")["rows"] == 344
    assert "overwrite" in refusal(tmp_path / "a.xlsx", "--workbook", tmp_path / "a.xlsx")


@pytest.mark.parametrize(("name", "start"), [("report.html", b"<!DOCTYPE html>"), ("REPORT.PDF", b"%PDF")])
def test_a_report_needs_no_display(no_display, tmp_path, name, start):
    ended = eigenlab("analyze", PENGUINS, "--report", tmp_path / name, "--json", env=no_display)
    assert (ended.returncode, ended.stderr, json.loads(ended.stdout)["rows"]) == (0, "", 344)
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("spare", [60, 180, 240, 300])
def test_a_report_short_of_memory_ends_with_one_line_and_never_aborts(no_display, tmp_path, spare):
    code = f"""
import re, resource, main, engine.present.export.bundle, numpy, scipy.special
numpy.ones((300, 300)) @ numpy.ones((300, 300))
used = int(re.search(r"VmSize:\\s*(\\d+)", open("/proc/self/status").read())[1]) << 10
resource.setrlimit(resource.RLIMIT_AS, (used + ({spare} << 20),) * 2)
main.command()"""
    command = [sys.executable, "-c", code, "analyze", PENGUINS, "--report", tmp_path / "a.pdf"]
    ended = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, env=no_display, timeout=60)
    assert (ended.returncode, ended.stderr.count("\n")) == (
        (0, 0) if (tmp_path / "a.pdf").exists() else (2, 1)
    )


def test_a_reports_small_loadings_are_not_rounded_to_nothing(analyze, qapp, write, tmp_path):
    path = write("a,b\n0.00001,0\n0.00002,0.00001\n0.00003,0\n")
    analyze(path, "--scale", "center", "--report", tmp_path / "r.html")
    assert "1e−05" in (tmp_path / "r.html").read_text("utf-8").partition(">Loading<")[2]


@pytest.mark.parametrize(
    "content",
    [
        "a,b\n1,2\n2,5\n",
        "a\n1\n2\n4\n",
        "a,b,c,d\n1,2,3,9\n2,4,1,3\n3,6,5,1\n",
        "a,b\n1e200,1e-200\n3e200,5e-200\n2e200,0\n",
    ],
)
def test_awkward_tables_get_every_file(analyze, qapp, write, tmp_path, content):
    outputs = ["--out", tmp_path / "out", "--workbook", tmp_path / "a.xlsx", "--report", tmp_path / "a.html"]
    analyze(write(content), "--full", *outputs)
    words = re.sub(r'src="[^"]*"', "", (tmp_path / "a.html").read_text("utf-8"))
    assert "Figure 3." in words and not re.search(r"\b(nan|inf)\b", words)


def test_analyze_loads_neither_qt_nor_the_slow_libraries():
    code = f"import sys, main; main.main(['analyze', {str(SMALL)!r}]); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, cwd=ROOT
    ).stdout.split()
    assert "pandas" in loaded
    assert not {"PySide6", "scipy", "sklearn", "engine.stats.pca.stability"} & set(loaded)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_the_window_says_so(no_display):
    ended = eigenlab(env=no_display)
    assert (ended.returncode, ended.stderr.count("\n")) == (2, 1)
    assert "no display" in ended.stderr


def test_a_screenshot_shows_the_drawn_pca_in_the_size_and_theme_asked_for(no_display, tmp_path):
    options = ["--theme", "dark", "--size", "1400x800", "--screenshot", tmp_path / "shot.png"]
    ended = eigenlab(PENGUINS, *options, env=no_display)
    assert (ended.returncode, ended.stderr) == (0, "")
    with Image.open(tmp_path / "shot.png") as image:
        pixels = np.asarray(image.convert("RGB"), int)
    assert pixels.shape == (800, 1400, 3)
    assert pixels.mean() < 70
    assert (np.abs(pixels - [0x2C, 0xC1, 0x97]).sum(axis=2) < 50).sum() > 1000  # the third species


def test_a_screenshot_of_a_bad_file_fails_with_the_cause(no_display, write, tmp_path):
    ended = eigenlab(write(""), "--screenshot", tmp_path / "shot.png", env=no_display)
    assert (ended.returncode, ended.stderr) == (2, "eigenlab: Cannot open table.csv. The file is empty.\n")


def test_leaving_the_methods_page_at_exit_prints_nothing(no_display, tmp_path):
    ended = eigenlab(SMALL, "--page", "methods", "--screenshot", tmp_path / "shot.png", env=no_display)
    assert (ended.returncode, ended.stderr) == (0, "")


def test_a_methods_json_records_the_logarithm(analyze):
    found = analyze(SMALL, "--method", "kernel-pca", "--log")
    assert (found["log"], found["log1p"]) == (True, False)


@pytest.mark.parametrize("name", ["prepare", "scaling"])
def test_the_prepare_page_also_answers_to_its_released_name(name):
    assert window_parser().parse_args(["--page", name]).page == "prepare"
