"""Projects that released versions saved, and the numbers that those gave. The files never change."""

import json
import re
from zipfile import ZipFile

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.io.project.file import open_project
from engine.io.roles import CATEGORIES, SUBJECT
from engine.stats.methods.registry import all_methods
from engine.stats.pca.analysis import analyse
from engine.stats.pca.supplementary import supplementary_variables
from engine.stats.project import with_upgrade_notice
from gui.pages import PAGES
from tests.support import ROOT, analyze

FIXTURES = ROOT / "tests" / "fixtures"
RELEASED = json.loads((FIXTURES / "format-1-numbers.json").read_text("utf-8"))

# Where today's format keeps what format 1 had elsewhere in project.json: old path, new path.
MOVED = {
    "/recipe/shortlists": "/recipe/selections",
    "/recipe/method/name": "/recipe/method/name",
    "/recipe/method/target_kind": "/recipe/method/values/target_kind",
    "/recipe/method/target": "/recipe/method/target",
    "/recipe/method": "/recipe/method/values",
    "/window/pages/scaling": "/window/pages/prepare",
    "/table/handiwork": "/table/edits",
    "/new_rows/handiwork": "/new_rows/edits",
}
DEFAULTS = {each.name: each.default for method in all_methods().values() for each in method.parameters}
# The values that the migration changes: the start of the old path, old value, new value.
CHANGED = [
    ("/format", 1, 2),
    ("/window/page", "scaling", "prepare"),
    ("/recipe/roles/", "ignored", "supplementary"),
    ("/table/columns/", "ignored", "supplementary"),
    ("/table/columns/", "group", "subject"),
    ("/table/columns/", CATEGORIES.why.template, SUBJECT.why.template),
]


def leaves(value, path=""):
    if not isinstance(value, dict | list):
        return {path: value}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {place: leaf for key, part in parts for place, leaf in leaves(part, f"{path}/{key}").items()}


def contents(path):
    """Every value in project.json by its path, and the bytes of each other member."""
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    values = leaves(json.loads(members.pop("project.json")))
    # A set of rows is named after its place in the file.
    values = {place: members.pop(value, value) for place, value in values.items()}
    return values | members


def lost(old, new):
    """What the new file lacks, or has changed, of the old one. Additions are welcome."""
    missing, steps = (
        {},
        [value for path, value in new.items() if re.fullmatch(r"/recipe/steps/\d+/name", path)],
    )
    new = new | {"/recipe/log": bool(steps), "/recipe/plus_one": steps == ["log1p"]}
    new["/recipe/varimax"] = new["/recipe/rotation"] == "varimax"
    for path, value in old.items():
        moved = (path.replace(was, now, 1) for was, now in MOVED.items() if f"{path}/".startswith(f"{was}/"))
        allowed = [value, *(now for start, was, now in CHANGED if path.startswith(start) and value == was)]
        if path.startswith("/recipe/method/") and DEFAULTS.get(path.rpartition("/")[2], "none") == value:
            # A parameter that is not saved has its default.
            allowed.append("absent")
        if (found := new.get(next(moved, path), "absent")) not in allowed:
            missing[path] = value, found
    return missing


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("format-1*.eigenlab")), ids=lambda path: path.stem)
def test_every_cell_and_setting_of_format_1_survives_opening_and_saving(app, tmp_path, path):
    app.waits_for_background = False
    app.open(path)
    before, first = contents(path), app.window.current
    saved = " ".join(before).replace("/pages/scaling/", "/pages/prepare/")
    for page in [*(key for key in PAGES if f"/pages/{key}/" in saved), first]:
        app.go(page)
    app.window.project.save_to(tmp_path / "again.eigenlab")
    app.settle()
    assert not app.alert
    missing = lost(before, contents(tmp_path / "again.eigenlab"))
    # A plot with equal axes widens its zoom to its own shape.
    assert {
        place: pair for place, pair in missing.items() if "/zoom/" not in place or pair[1] == "absent"
    } == {}


@pytest.mark.parametrize("name", [name for name in RELEASED if name != "format-1-gaps"])
def test_format_1_gives_the_released_numbers(name):
    project, released = open_project(FIXTURES / f"{name}.eigenlab"), RELEASED[name]
    assert with_upgrade_notice(project) is project
    result = analyse(project.table, project.recipe)
    assert (list(result.model.features), len(result.rows)) == (released["features"], released["rows_used"])
    assert_allclose(result.model.eigenvalues, released["eigenvalues"], rtol=1e-9)
    weights = result.model.weights_of(range(result.model.kept))
    assert_allclose(weights, np.transpose(released["weights"]), atol=1e-9)


def test_a_project_whose_numbers_change_says_so_until_it_is_saved_again(app, tmp_path):
    path, again = FIXTURES / "format-1-gaps.eigenlab", tmp_path / "again.eigenlab"
    app.waits_for_background = False
    app.open(path)
    assert "The numbers have changed since this project was saved" in str(app.result.notices[0])
    assert "The numbers have changed" in analyze(path)
    app.window.project.save_to(again)
    app.settle()
    assert "The numbers have changed" not in analyze(again)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("format-1", ["year"]),
        ("format-1-gaps", ["height"]),
        ("format-1-selection", [f"gene_{letter}" for letter in "defghij"]),
        ("format-1-settings", ["id", "salary", "age", "bonus"]),
    ],
)
def test_format_1_keeps_its_supplementary_columns(name, expected):
    project = open_project(FIXTURES / f"{name}.eigenlab")
    found = supplementary_variables(analyse(project.table, project.recipe), project.recipe)
    assert [column.name for column in found] == expected
