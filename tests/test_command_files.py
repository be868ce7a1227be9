"""What the command line may and may not do to files."""

import os
import re
import shutil
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from engine.cli import reading
from engine.core.text import set_language
from engine.io.samples import FOLDER
from engine.stats.methods.registry import METHODS
from main import main
from tests.support import ROOT, correlated, crops_lesson, eigenlab

SMALL = FOLDER / "five_by_three.csv"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


@pytest.fixture
def refusal(capsys):
    def run(*words):
        with pytest.raises(SystemExit) as ended:
            main(list(map(str, words)))
        assert ended.value.code == 2
        return capsys.readouterr().err

    return run


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["analyze", SMALL, "--out", "out"], "out/analysis.py"),
        (["analyze", SMALL, "--out", "out"], "out/project.eigenlab"),
        (["analyze", SMALL, "--out", "out", "--full"], "out/scaled.csv"),
        (["analyze", SMALL, "--out", "out", "--workbook", "out/book.xlsx"], "out/book.xlsx"),
        (["lessons", "1", "--key", "key.csv"], "key.csv"),
    ],
)
def test_a_command_can_be_repeated_until_its_file_is_edited(refusal, tmp_path, command, name):
    command = list(map(str, command))
    assert main(command) == main(command) == 0
    (tmp_path / name).write_bytes(edited := (tmp_path / name).read_bytes() + b"#")
    message = refusal(*command)
    assert os.path.normpath(name) in message and "--overwrite" in message
    assert (tmp_path / name).read_bytes() == edited
    assert main([*command, "--overwrite"]) == 0 and (tmp_path / name).read_bytes() != edited


@pytest.mark.parametrize("words", [["analyze", SMALL, "--report", "a.pdf"], ["--screenshot", "a.png"]])
def test_so_can_those_that_draw(refusal, tmp_path, words):
    (tmp_path / words[-1]).write_text("mine")
    assert "--overwrite" in refusal(*words)
    assert eigenlab(*words, "--overwrite").returncode == eigenlab(*words).returncode == 0


@pytest.mark.parametrize("words", [["--out", "."], ["--workbook", "book.xlsx"], ["--report", "no/a.pdf"]])
def test_a_refusal_comes_before_the_table_is_read(refusal, write, monkeypatch, words):
    write("mine", "data.csv"), write("mine", "book.xlsx")
    monkeypatch.setattr(reading, "load", lambda *_: pytest.fail("the table was read"))
    refusal("analyze", SMALL, *words)


@pytest.mark.parametrize("link", [os.symlink, os.link, shutil.move])
@pytest.mark.parametrize("option", [None, "--join", "--apply"])
def test_no_input_is_overwritten_under_any_name(refusal, tmp_path, link, option):
    (tmp_path / "out").mkdir()
    link(shutil.copy(SMALL, tmp_path / "table.csv"), "out/data.csv")
    name = "out/../out/data.csv" if link is shutil.move else "table.csv"
    inputs = [SMALL, option, name] if option else [name]
    assert "is an input" in refusal("analyze", *inputs, "--out", tmp_path / "out", "--overwrite")
    assert (tmp_path / name).read_bytes() == SMALL.read_bytes()


def test_a_project_is_an_input(refusal):
    main(["analyze", str(SMALL), "--out", "out"])
    assert "is an input" in refusal("analyze", "out/project.eigenlab", "--out", "out", "--overwrite")


@pytest.mark.parametrize("name", ["class.csv", "crops.toml", "crops.csv"])
def test_a_key_never_replaces_what_it_was_made_from(refusal, write, tmp_path, name):
    words = ["lessons", crops_lesson(tmp_path), "--seed", "a", "--learners", write("Ann\n", "class.csv")]
    assert "is an input" in refusal(*words, "--key", name, "--overwrite")


def test_a_folder_without_checksums_needs_overwrite_once(refusal, write, tmp_path):
    """As 0.2.0 wrote it."""
    write("iris.csv: 150 rows\n\nfiles: scaled.csv scores.csv\n", "eigenlab-notes.txt")
    write("PC1\n1\n", "scores.csv"), write("a\n1\n", "scaled.csv")
    command = ["analyze", str(SMALL), "--out", "."]
    assert "--overwrite" in refusal(*command)
    assert main([*command, "--overwrite"]) == main(command) == 0
    assert "another analysis: scaled.csv." in (tmp_path / "eigenlab-notes.txt").read_text("utf-8")


@pytest.mark.parametrize("code_page", ["cp1252", "cp949", "ascii"])
def test_redirected_output_is_utf_8(write, code_page):
    path = write("키,größe,c\n1,2,3\n2,1,5\n4,4,1\n")
    options = {"env": os.environ | {"PYTHONIOENCODING": code_page}, "capture_output": True}
    command = [sys.executable, ROOT / "main.py", "analyze", path]
    printed = subprocess.run(command, **options).stdout.decode("utf-8")
    assert "키" in printed and "größe" in printed
    assert "없는ß" in subprocess.run([*command, "--columns", "없는ß"], **options).stderr.decode("utf-8")


def test_the_scripts_data_hold_only_what_it_uses(write):
    path = write("name,a,b,salary\nAnn,1,2.5,100\nBob,2,1.5,250\nCy,4,4.5,170\nDee,3,7.5,320\n")
    main(["analyze", str(path), "--columns", "a,b", "--exclude", "Bob", "--out", "out"])
    assert pd.read_csv("out/data.csv").to_dict("list") == {
        "row": [1, 3, 4],
        "name": ["Ann", "Cy", "Dee"],
        "a": [1, 4, 3],
        "b": [2.5, 4.5, 7.5],
    }


def test_an_ignored_column_is_in_no_byte_of_any_export(tmp_path):
    frame = pd.DataFrame(correlated(30, 4).round(3), columns=list("abcy"))
    frame["zzname"], frame["zzgroup"] = [f"zzperson{n}" for n in range(30)], ["zzill", "zzwell"] * 15
    frame["zzpay"] = [-9999, *(987654.25 + n for n in range(29))]
    frame.to_csv("staff.csv", index=False)
    quick = {"pls": "--permutations 19", "autoencoder": "--rounds 10", "genetic": "--generations 2"}
    quick["compare"] = "--rounds 10 --generations 2 --controls 1"
    quick["pca"] = "--apply staff.csv --full --varimax --clusters 2 --exclude 3"
    commands = [
        f"analyze staff.csv --ignore zzname,zzgroup,zzpay --method {name} --target y "
        f"{quick.get(name, '')} {form}"
        for name in ["pca", *METHODS]
        for form in (f"--json --out o/{name} --workbook o/{name}.xlsx --report o/{name}.html", "--out o")
    ]
    code = f"import main\nfor command in {commands}: main.main(command.split())"
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    printed = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    assert printed.returncode == 0, printed.stderr
    contents = {"printed": printed.stdout + printed.stderr}
    for path in filter(Path.is_file, Path("o").rglob("*")):
        # The letters of a picture's base64 are random.
        contents[path] = re.sub(rb'base64,[^"]*', b"", path.read_bytes())
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                contents[path] += b"".join(map(archive.read, archive.namelist()))
    secrets = [
        b"zzname",
        b"zzperson",
        b"zzgroup",
        b"zzill",
        b"zzpay",
        b"987654",
        struct.pack("<d", 987654.25),
    ]
    assert len(contents) > 10 * len(METHODS) and b"PC1" in contents[Path("o/pca.xlsx")]
    assert [
        (path, secret) for path, content in contents.items() for secret in secrets if secret in content
    ] == []


@pytest.mark.parametrize(("language", "word"), [("ko", "사용법"), ("en", "usage")])
def test_the_parsers_own_words_follow_the_language(capsys, monkeypatch, language, word):
    monkeypatch.setenv("LANGUAGE", other := {"ko": "en", "en": "ko"}[language])
    with pytest.raises(SystemExit):
        main(["analyze", "--help", "--language", language])
    set_language("en")
    assert capsys.readouterr().out.startswith(word) and os.environ["LANGUAGE"] == other
