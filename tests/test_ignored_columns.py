"""What the user leaves out must not travel with the results."""

import json
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from engine.core.ignored import visible_notices
from engine.core.recipe import Recipe, Role
from engine.io.editing import with_cells
from engine.io.project.file import Project, open_project, save_project
from engine.io.reader import read_table
from main import main

SECRETS = ["employee", "salary", "Quill", "quill", "undisclosed"]


@pytest.fixture
def staff(tmp_path):
    """The reader has something to say of both private columns, and of one of them together with another."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(50, 5, (40, 3)).round(2), columns=["height", "weight", "pulse"])
    frame["employee"] = ["Quill", "Quill", "Rook", "Rook"] * 9 + ["Quill", "quill", "Rook", "Rook"]
    frame["salary"] = (random.normal(61000, 900, 40).round() + 0.125).astype(object)
    frame["floor"] = 3
    frame.loc[[2, 9], ["pulse", "salary"]] = -9999
    frame.loc[5, "salary"] = "undisclosed"
    frame.to_csv(tmp_path / "staff.csv", index=False)
    return tmp_path / "staff.csv"


@pytest.fixture
def analyze(capsys):
    def run(*arguments):
        assert main(["analyze", *map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def words_in(project):
    with ZipFile(project) as archive:
        return b"".join(map(archive.read, archive.namelist())).decode("latin-1")


def names_in(project):
    return [column.name for column in open_project(project).table.columns]


def test_ignored_columns_leave_no_trace_and_the_project_gives_the_same_numbers(staff, analyze, tmp_path):
    assert all(secret in json.dumps(analyze(staff)) for secret in SECRETS)
    out = tmp_path / "out"
    first = analyze(staff, "--ignore", "employee,salary", "--apply", staff, "--out", out)
    project = out / "project.eigenlab"
    written = [json.dumps(first), words_in(project)]
    written += [path.read_text("utf-8") for path in out.iterdir() if path != project]
    assert [secret for secret in SECRETS if any(secret in text for text in written)] == []
    assert names_in(project) == ["height", "weight", "pulse"]
    again = analyze(project)
    assert again["eigenvalues"] == pytest.approx(first["eigenvalues"], rel=1e-12)
    assert sorted(again["notices"]) == sorted(first["notices"])
    assert any(notice.startswith("-9999 counts as missing") for notice in again["notices"])


def test_a_saved_project_keeps_ignored_columns_but_does_not_pass_them_on(staff, analyze, tmp_path):
    table = with_cells(read_table(staff), np.array([0]), {1: ["51"], 5: ["70000"]})
    saved = tmp_path / "saved.eigenlab"
    save_project(Project(table, Recipe(roles={4: Role.IGNORED, 5: Role.IGNORED})), saved)
    assert "salary" in names_in(saved)
    answer = analyze(saved, "--columns", "height,weight,pulse", "--out", tmp_path / "out")
    text = json.dumps(answer) + words_in(tmp_path / "out" / "project.eigenlab")
    assert [secret for secret in SECRETS if secret in text] == []
    assert "1 cell was edited by hand: the table differs from its source in height." in answer["notices"]


def test_notices_about_other_columns_are_untouched(staff):
    table = read_table(staff)
    kept = [str(notice) for notice in table.notices if "employee" not in str(notice)]
    assert list(map(str, visible_notices(table, Recipe(roles={4: Role.IGNORED})))) == kept != []


@pytest.mark.parametrize(("more", "is_saved"), [([], False), (["--supplementary", "salary"], True)])
def test_columns_passed_over_are_supplementary_but_their_cells_stay_behind(
    staff, analyze, tmp_path, more, is_saved
):
    out = tmp_path / "out"
    analyze(staff, "--columns", "height,weight,pulse", "--apply", staff, "--out", out, *more)
    assert pd.read_csv(out / "supplementary_variables.csv")["variable"].tolist() == ["salary"]
    assert ("salary" in names_in(out / "project.eigenlab")) == is_saved
    assert "salary" not in pd.read_csv(out / "applied.csv")


def test_the_target_stays_in_the_project(staff, analyze, tmp_path):
    analyze(staff, "--columns", "height,weight", "--target", "salary", "--out", tmp_path / "out")
    assert names_in(tmp_path / "out" / "project.eigenlab") == ["height", "weight", "employee", "salary"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--ignore", "wage"], "no column “wage”"),
        (["--ignore", "salary", "--target", "salary"], "different roles"),
        (["--ignore", "salary", "--columns", "height,salary"], "different roles"),
        (["--supplementary", "employee"], "holds no numbers"),
    ],
)
def test_contradictions_are_refused(staff, capsys, options, cause):
    with pytest.raises(SystemExit):
        main(["analyze", str(staff), *options])
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    "step",
    ['filter=employee == "Quill"', "derive=ratio=salary/height", "log=salary,height", "average=height"],
)
def test_steps_tell_nothing_of_ignored_columns(staff, analyze, tmp_path, step):
    out, project = tmp_path / "out", tmp_path / "out" / "project.eigenlab"
    options = ["--ignore", "employee,salary", "--out", out, "--report", tmp_path / "report.html"]
    first = analyze(staff, "--step", step, *options)
    written = [words_in(project), (tmp_path / "report.html").read_text("utf-8")]
    written += [path.read_text("utf-8") for path in out.iterdir() if path != project]
    assert [secret for secret in SECRETS if any(secret in text for text in written)] == []
    assert analyze(project)["eigenvalues"] == pytest.approx(first["eigenvalues"], rel=1e-12)


def test_a_column_that_the_pivot_drops_can_be_ignored(analyze, tmp_path):
    values = np.random.default_rng(0).normal(size=24)
    lines = [f"s{row // 3},{'xyz'[row % 3]},{value},Quill {row}" for row, value in enumerate(values)]
    (tmp_path / "long.csv").write_text("\n".join(["site,analyte,value,employee", *lines]))
    first = analyze(tmp_path / "long.csv", "--ignore", "employee", "--out", tmp_path / "out")
    assert first["features"] == ["x", "y", "z"]
    assert names_in(tmp_path / "out" / "project.eigenlab") == ["site", "analyte", "value"]
