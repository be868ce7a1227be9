import json
import os
import subprocess
import sys
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from engine.core.notices import InputError
from engine.core.recipe import Recipe, Role, RowSet
from engine.io.project.file import Project, open_project, save_project
from engine.io.samples import load_sample
from engine.stats.pca.analysis import analyse
from engine.stats.project import load_project
from tests.support import ROOT, read_text

RECIPE = Recipe(
    roles={8: Role.VARIABLE},
    excluded=RowSet(np.array([5, 9])),
    missing="iterative",
    scaling="minmax",
    components=3,
).flipping(1)


@pytest.fixture
def saved(tmp_path):
    table = load_sample("penguins")
    project = Project(table, RECIPE, np.arange(len(table)) < 7, {"page": "data"})
    save_project(project, tmp_path / "work.eigenlab")
    return project, tmp_path / "work.eigenlab"


def rewrite(path, name, change):
    with ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    members[name] = change(members.get(name))
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for member, content in members.items():
            archive.writestr(member, content)


def test_a_project_reopens_with_the_same_cells_choices_numbers_and_notices(saved):
    project, path = saved
    opened = open_project(path)
    assert (opened.recipe, opened.window) == (RECIPE, {"page": "data"})
    assert_array_equal(opened.selection, project.selection)
    for ours, theirs in zip(opened.table.columns, project.table.columns, strict=True):
        assert (ours.id, ours.name, ours.texts(slice(None))) == (
            theirs.id,
            theirs.name,
            theirs.texts(slice(None)),
        )
    before, after = analyse(project.table, RECIPE), analyse(opened.table, opened.recipe)
    assert_array_equal(after.scores(), before.scores())
    assert list(map(str, after.notices)) == list(map(str, before.notices))


def test_text_from_a_file_is_never_a_template(tmp_path):
    table = read_text("{0.__class__} title\n\na,b\n1,2.5\n2,1\n4,4\n")
    save_project(Project(table), tmp_path / "a.eigenlab")
    assert "{0.__class__}" in str(open_project(tmp_path / "a.eigenlab").table.notices[0])


def edited(**changes):
    def change(content):
        manifest = json.loads(content)
        for key, value in changes.items():
            manifest[key] = manifest[key] | value if isinstance(value, dict) else value
        return json.dumps(manifest)

    return change


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("project.json", edited(format=99, recipe=[]), "newer Eigenlab"),
        ("project.json", edited(recipe={"scaling": "other"}), "unknown rule"),
        ("project.json", edited(recipe={"components": "three"}), "damaged"),
        ("project.json", edited(table={"rows": 10**12}), "wrong shape"),
        ("project.json", lambda content: "[" * 100_000, "damaged"),
        ("project.json", edited(format=1, window=[]), "damaged"),
        ("numbers.npy", lambda content: content[:-8], "wrong size"),
        ("numbers.npy", lambda content: content.replace(b"<f8", b"|O8"), "wrong type"),
        ("levels.json", lambda content: "[[], [], []]", "out of range"),
        ("padding", lambda content: bytes(64 << 20), "would expand"),
    ],
)
def test_a_damaged_newer_or_expanding_file_is_refused(saved, name, change, cause):
    rewrite(saved[1], name, change)
    with pytest.raises(InputError, match=cause):
        load_project(saved[1])


@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_any_cut_or_flipped_byte_is_refused_or_harmless(saved, where, cut):
    project, path = saved
    content = bytearray(path.read_bytes())
    content[int(where * len(content))] ^= 0x55
    broken = path.with_name("broken.eigenlab")
    broken.write_bytes(content[: int(where * len(content))] if cut else content)
    try:
        opened = open_project(broken)
    except InputError:
        return
    assert_array_equal(opened.table.columns[2].values, project.table.columns[2].values)


@pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")
@pytest.mark.parametrize(
    ("trouble", "progress", "ending"),
    [
        ("", "lambda done: done and os.kill(os.getpid(), signal.SIGKILL)", ""),
        # A limit on file size makes writing fail as a full disk does.
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))", "lambda done: None", "Cannot write"),
    ],
)
def test_a_kill_or_a_full_disk_in_mid_write_leaves_the_old_file_whole(saved, trouble, progress, ending):
    path = saved[1]
    before = path.read_bytes()
    code = f"""
import os, pathlib, resource, signal
from engine.io.project.file import *
path = pathlib.Path({str(path)!r})
project = Project(open_project(path).table)
{trouble}
save_project(project, path, {progress})"""
    ended = subprocess.run([sys.executable, "-B", "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert ended.returncode != 0
    assert ending in ended.stderr
    assert path.read_bytes() == before


def test_a_folder_that_cannot_be_written_gets_a_sentence(saved):
    with pytest.raises(InputError, match="Cannot write"):
        save_project(saved[0], saved[1] / "inside-a-file.eigenlab")
