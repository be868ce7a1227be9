"""Tables and references that many tests use."""

import json
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path

import numpy as np
import pytest

from engine.cli import analyze as batch
from engine.core.table import Table, number_columns
from engine.io.options import ReadOptions
from engine.io.reader import read_source
from engine.io.text.source import from_text
from engine.stats.prepare.steps import parse_step
from main import report_writer

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared" / "data"
SAMPLE_FILES = ROOT / "engine" / "io" / "sample_files"
FIVE_BY_THREE = np.array(
    [[0.2, 5.6, 3.56], [0.45, 5.89, 2.4], [0.33, 6.37, 1.95], [0.54, 7.9, 1.32], [0.77, 7.87, 0.98]]
)


def shared(name):
    if not (SHARED / name).exists():
        pytest.skip(f"the reference data are not beside the project ({name})")
    return SHARED / name


def reference(name):
    return json.loads(shared(f"reference/{name}.json").read_text("utf-8"))


def table_of(values, names=None):
    """A table whose columns are all variables."""
    values = np.asarray(values, float)
    names = names or [f"x{index + 1}" for index in range(values.shape[1])]
    columns = number_columns(range(1, len(names) + 1), names, np.array(values.T, order="C"))
    return Table("test", tuple(columns), np.arange(len(values)))


def steps(*texts):
    return tuple(map(parse_step, texts))


def read_text(text, **options):
    return read_source(from_text(text), "test", ReadOptions(**options)).table


def correlated(rows, columns, rank=2, noise=0.3, seed=0):
    random = np.random.default_rng(seed)
    signal = random.normal(size=(rows, rank)) @ random.normal(size=(rank, columns))
    return signal + noise * random.normal(size=(rows, columns))


def aligned(columns, like):
    """Flip each column's sign to match another matrix, for references whose signs are arbitrary."""
    return np.asarray(columns) * np.sign((np.asarray(columns) * like).sum(axis=0))


def eigenlab(*arguments, **options):
    """Run the real command in a process of its own."""
    command = [sys.executable, ROOT / "main.py", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, encoding="utf-8", timeout=300, **options)


def analyze(*arguments):
    """Run `eigenlab analyze` in this process, and return what it would print."""
    parser = ArgumentParser()
    batch.add_options(parser)
    return batch.run(parser.parse_args(map(str, arguments)), report_writer)


def with_gaps(values, share, random):
    return np.where(random.random(values.shape) < share, np.nan, values)


CROPS = "rain,sun,harvest,field\n410,7.1,3.2,A\n520,6.4,4.1,B\n380,7.9,2.9,C\n700,5.2,5.0,D\n655,5.8,5.3,E\n"


def crops_lesson(folder, old="", new=""):
    """Save the example of the manual, with one change if wanted, and the table that it reads."""
    text = (ROOT / "docs" / "writing-lessons.md").read_text("utf-8").split("```toml\n")[1].split("```")[0]
    assert old in text
    (folder / "crops.csv").write_text(CROPS)
    (folder / "crops.toml").write_text(text.replace(old, new, 1), "utf-8")
    return folder / "crops.toml"
