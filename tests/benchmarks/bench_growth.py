"""Whether time and memory grow no faster than the table, and whether opening leaves anything behind."""

import gc
from functools import partial
from pathlib import Path
from statistics import median

from tests.benchmarks.tools import FOLDER, Figure, compare, peak_megabytes, python, table_file
from tests.benchmarks.window import launch


def ten_times_tall():
    if not (path := FOLDER / "tall-ten-times.csv").exists():
        header, _, rows = table_file("tall").read_bytes().partition(b"\n")
        with path.with_suffix(".part").open("wb") as file:
            file.writelines([header, b"\n", *[rows] * 10])
        path.with_suffix(".part").replace(path)
    return path


def resident_megabytes():
    gc.collect()
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0]) / 1024


def measure():
    paths = ten_times_tall(), table_file("tall")
    huge, tall = (partial(python, "main.py", "analyze", path) for path in paths)
    yield compare("`eigenlab analyze`, 10,000,000×20 against tall", huge, tall, 10, repeats=2)
    yield Figure("its peak memory", peak_megabytes(*huge.args), peak_megabytes(*tall.args), 10, unit="MB")
    app = launch()
    if Path("/proc/self/status").exists():
        used = []
        for _ in range(110):
            app.open(table_file("medium"), background=False)
            app.workspace.close_table()
            app.settle()
            used.append(resident_megabytes())
        # Now and then the allocator holds on to a table's worth, so a single reading says little.
        for count in (60, 110):
            what = f"memory after opening and closing medium {count} times, against {count - 50}"
            yield Figure(what, *(median(used[end - 5 : end]) for end in (count, count - 50)), 1.05, unit="MB")
    huge, tall = (partial(app.open, path, background=False) for path in paths)
    yield compare("open and draw, 10,000,000×20 against tall", huge, tall, 11, repeats=2, between=app.settle)
