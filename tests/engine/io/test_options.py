"""Every guess can be changed on the command line."""

import json

import pytest

import main

TEXT = "Trial\nname;a;b\nn1;1,500;7\nn2;2,250;3\nn3;4,125;-999\nn4;3,000;77\nn5;1,000;5\nTotal;11,875;92\n"


@pytest.mark.parametrize(
    ("options", "rows", "used", "features"),
    [
        ([], 5, 4, ["a", "b"]),
        (["--na=77", "--missing", "drop"], 5, 3, ["a", "b"]),
        (["--na-in", "b=77", "--na-in", "a=7", "--missing", "drop"], 5, 3, ["a", "b"]),
        (["--not-na=-999"], 5, 5, ["a", "b"]),
        (["--keep-footer", "--separator", "semicolon", "--encoding", "cp1252"], 6, 5, ["a", "b"]),
        (["--header", "3", "--not-na=-999"], 5, 5, ["1,500", "7"]),
        (["--transpose", "--decimal", "point", "--not-na=-999"], 2, 2, ["n1", "n2", "n3", "n4", "n5"]),
        (["--join", "details.csv", "--join-by", "name=who", "--columns", "a,w"], 5, 4, ["a", "w"]),
    ],
)
def test_reading_options(write, capsys, monkeypatch, options, rows, used, features):
    monkeypatch.chdir(write("who,w\nn1,1\nn2,5\nn3,2\nn5,9\n", "details.csv").parent)
    assert main.main(["analyze", str(write(TEXT)), "--json", *options]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["rows"], printed["rows_used"], printed["features"]) == (rows, used, features)
