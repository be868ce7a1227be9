"""An export never destroys work, and never leaves a mixture of two analyses."""

import errno
import itertools
import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from engine.core.notices import InputError
from engine.core.progress import CancelledError
from engine.io.atomic import write_bytes
from engine.present.export.destination import NOTES, ConflictError, Destination
from tests.support import ROOT

OLD, NEW = ["a.csv", "b.csv", "stale.csv", "analysis.py"], ["a.csv", "b.csv", "fresh.csv", "analysis.py"]


def export(root, text, names, inputs=(), overwrite=False, **options):
    """A folder, and a report beside it, whose files all hold `text`."""
    folder, report = root / "deep" / "out", root / "report.html"
    files = dict.fromkeys([*(folder / name for name in names), report], partial(write_bytes, text.encode()))
    Destination(folder, [report], inputs, overwrite).write(files, [text], **options)
    return folder


def tree(root):
    return {path.relative_to(root): path.is_file() and path.read_bytes() for path in root.rglob("*")}


def visible(folder):
    return {path.name: path.read_text("utf-8") for path in folder.glob("[!.]*")}


def test_a_second_export_replaces_the_first_and_removes_its_stale_files(tmp_path):
    (export(tmp_path, "old", OLD) / "mine.txt").write_text("mine")
    found = visible(export(tmp_path, "new", NEW))
    assert found.pop(NOTES) == "new\n\nfiles: a.csv analysis.py b.csv fresh.csv\n"
    assert found == dict.fromkeys(NEW, "new") | {"mine.txt": "mine"}


@pytest.mark.parametrize(
    "name", ["deep/out/analysis.py", f"deep/out/{NOTES}", "deep/out/fresh.csv", "report.html"]
)
def test_an_edited_or_foreign_file_is_replaced_only_with_consent(tmp_path, name):
    export(tmp_path, "old", OLD)
    (tmp_path / name).write_text("own")
    before = tree(tmp_path)
    for consent in (False, [tmp_path / "another"]):
        with pytest.raises(ConflictError, match=f"{Path(name).name}.*--overwrite"):
            export(tmp_path, "new", NEW, overwrite=consent)
        assert tree(tmp_path) == before
    export(tmp_path, "new", NEW, overwrite=True)
    assert (tmp_path / name).read_text().startswith("new")
    export(tmp_path, "again", NEW)


def test_a_file_edited_while_the_export_runs_is_noticed(tmp_path):
    script = export(tmp_path, "old", OLD) / "analysis.py"
    with pytest.raises(ConflictError):
        export(tmp_path, "new", NEW, progress=lambda share: script.write_text("my edits"))
    assert script.read_text() == "my edits"


@pytest.mark.parametrize("reason", ["edited", "input"])
def test_a_stale_file_that_was_edited_or_read_stays_and_the_notes_say_so(tmp_path, reason):
    stale = export(tmp_path, "old", OLD) / "stale.csv"
    if reason == "edited":
        stale.write_text("own")
    for _ in range(2):
        folder = export(tmp_path, "new", NEW, [stale] * (reason == "input"), overwrite=True)
        assert stale.exists() and "another analysis: stale.csv." in visible(folder)[NOTES]


def test_a_file_that_the_user_named_is_never_removed(tmp_path):
    for name in ("first.html", "second.html"):
        Destination(tmp_path, [tmp_path / name]).write({tmp_path / name: partial(write_bytes, b"x")})
    assert "another analysis: first.html." in visible(tmp_path)[NOTES]


def test_adding_keeps_the_files_of_the_same_analysis_and_asks_about_others(tmp_path):
    export(tmp_path, "one", ["a.csv"], analysis="one")
    folder = export(tmp_path, "one", ["b.csv"], analysis="one")
    assert visible(folder)[NOTES] == "one\n\nfiles: a.csv b.csv\n"
    with pytest.raises(ConflictError) as raised:
        export(tmp_path, "two", ["b.csv"], analysis="two")
    assert (raised.value.files, raised.value.stale) == ([], [folder / "a.csv"])
    export(tmp_path, "two", ["b.csv"], overwrite=raised.value.stale, analysis="two")
    assert set(visible(folder)) == {"b.csv", NOTES}


@pytest.mark.parametrize("record", ["", "[1]", '{"checksums": {"../../report.html": ["x"], "a.csv": 3}}'])
def test_a_damaged_record_vouches_for_nothing(tmp_path, record):
    folder = export(tmp_path, "old", OLD)
    (folder / f".{NOTES}.checksums").write_text(record)
    with pytest.raises(ConflictError):
        export(tmp_path, "new", NEW)


def test_a_folder_that_was_moved_is_still_recognised(tmp_path):
    (tmp_path / "here").mkdir()
    export(tmp_path / "here", "old", OLD)
    shutil.copytree(tmp_path / "here", tmp_path / "there", copy_function=shutil.copy)
    assert "stale.csv" not in visible(export(tmp_path / "there", "new", NEW))


@pytest.mark.parametrize("earlier", [False, True])
@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_at_any_point_leaves_everything_as_it_was(tmp_path, monkeypatch, earlier, fault):
    if earlier:
        export(tmp_path, "old", OLD)
    before = tree(tmp_path)

    def failing(real, *arguments, **options):
        if next(calls) == point:
            raise fault
        return real(*arguments, **options)

    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    for module, name in [(os, "replace"), (os, "fsync"), (os, "mkdir"), (shutil, "copy2")]:
        monkeypatch.setattr(module, name, partial(failing, getattr(module, name)))
    for point in itertools.count():  # noqa: B007
        calls = itertools.count()
        try:
            export(tmp_path, "new", NEW)
            break
        except (InputError, KeyboardInterrupt) as error:
            assert "staging" not in str(error) and tree(tmp_path) == before
    assert point > 30


def test_cancelling_leaves_everything_as_it_was(tmp_path):
    export(tmp_path, "old", OLD)
    before = tree(tmp_path)

    def cancel(share):
        if share == 1:
            raise CancelledError

    with pytest.raises(CancelledError):
        export(tmp_path, "new", NEW, progress=cancel)
    assert tree(tmp_path) == before


@pytest.mark.skipif(not hasattr(os, "fork"), reason="kills a forked process")
def test_a_kill_at_any_point_leaves_no_mixture_and_the_next_export_recovers(tmp_path):
    code = """
import itertools, os, pathlib, signal, sys
from tests.engine.present.export.test_destination import NEW, OLD, export
os.fsync, rename = lambda descriptor: None, os.replace
for point in itertools.count():
    (root := pathlib.Path(sys.argv[1], str(point))).mkdir()
    export(root, "old", OLD)
    if not (child := os.fork()):
        calls = itertools.count()
        os.replace = lambda *a: signal.raise_signal(signal.SIGKILL) if next(calls) == point else rename(*a)
        export(root, "new", NEW)
        os._exit(0)
    if not os.waitpid(child, 0)[1]:
        break
"""
    subprocess.run([sys.executable, "-c", code, tmp_path], cwd=ROOT, check=True)
    states = set()
    for root in tmp_path.iterdir():
        files = visible(root / "deep" / "out")
        state = files.pop(NOTES).split()[0]
        states.add(state)
        assert len(set(files.values())) <= 1
        if state != "INCOMPLETE:":
            assert files == dict.fromkeys(OLD if state == "old" else NEW, state)
            assert (root / "report.html").read_text() == state
        folder = export(root, "next", ["a.csv"])
        assert visible(folder) == {"a.csv": "next", NOTES: "next\n\nfiles: a.csv\n"}
        assert not [path for path in root.rglob("*") if path.suffix in (".staging", ".part")]
    assert states == {"old", "INCOMPLETE:", "new"}
