"""The options of `analyze` other than --method, on shapes that nothing was tuned to, the worst ratio first.

Each is one run of the whole process against one of options_baseline.py. To end within four minutes, a shape
gets only the options that it strains. EIGENLAB_EVERY_ACTION=1 gives every shape all of them, and
EIGENLAB_SHAPES=deep,broad chooses shapes.
"""

import os
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.bench_shapes import SHAPES
from tests.benchmarks.tools import Figure, python, seconds, table_file

BASELINE = Path(__file__).with_name("options_baseline.py")
# With the shapes that each is usually timed on. {file} is the table, and {folder} an empty one.
OPTIONS = {
    "--scale minmax": "broad",
    "--scale robust": "deep broad",
    "--scale snv": "deep broad holed",
    "--scale unit": "deep",
    "--columns x1,x2,x3": "deep broad",
    "--exclude 1,2": "deep labels",
    "--missing mean": "holed",
    "--missing drop": "holed",
    "--convention spss --flip 1": "broad",
    "--components 10 --json": "broad block",
    "--encoding cp1252 --na=-999": "deep labels",
    "--apply {file}": "deep broad holed labels",
    "--apply {file} --json": "groups",
    "--report {folder}/report.pdf": "deep broad block holed groups labels",
    "--out {folder}/out": "broad block holed labels",
    "--out {folder}/out --varimax --clusters 5": "groups",
    "--out {folder}/out --full": "holed",
    "--workbook {folder}/out.xlsx": "groups",
}


def timed(command, path, options):
    with TemporaryDirectory() as folder:
        words = [word.format(file=path, folder=folder) for word in options.split()]
        return seconds(partial(python, *command, path, *words))


def measure():
    commands, figures = [("main.py", "analyze"), (BASELINE,)], []
    for command in commands:
        # The first run also compiles.
        timed(command, table_file("small"), "--out {folder}/out --report {folder}/report.pdf")
    for key in os.environ.get("EIGENLAB_SHAPES", ",".join(SHAPES)).split(","):
        title, path = SHAPES[key][0], SHAPES[key][1]()
        for options, usual in OPTIONS.items():
            if key in usual.split() or os.environ.get("EIGENLAB_EVERY_ACTION"):
                what = " ".join(word for word in options.split() if "{" not in word)
                times = [timed(command, path, options) for command in commands]
                figures.append(Figure(f"`{what}`, {title}", *times, None))
    yield from sorted(figures, key=lambda figure: -figure.ratio)
