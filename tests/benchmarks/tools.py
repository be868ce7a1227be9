"""Seeded tables, and timing against a baseline in the same run."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np

ROOT = Path(__file__).parents[2]
FOLDER = Path(tempfile.gettempdir()) / "eigenlab-benchmarks"
SHAPES = {
    "small": (150, 4),
    "medium": (100_000, 50),
    "tall": (1_000_000, 20),
    "wide": (200, 20_000),
    "square": (10_000, 784),
}
LARGE = list(SHAPES)[1:]


def signal_and_noise(rows, columns, seed=0):
    """Return a low-rank signal plus noise, and each row's group out of five."""
    random = np.random.default_rng(seed)
    rank, groups = min(5, columns), random.integers(5, size=rows)
    latent = random.normal(size=(rows, rank)) + 2 * random.normal(size=(5, rank))[groups]
    return latent @ random.normal(size=(rank, columns)) + random.normal(size=(rows, columns)), groups


def table_file(name, shape=None, missing=0.0, european=False):
    """Return the path of a benchmark table, writing it the first time."""
    path = FOLDER / f"{name}{f'-missing{missing}' if missing else ''}{'-european' if european else ''}.csv"
    if not path.exists():
        FOLDER.mkdir(exist_ok=True)
        values, groups = signal_and_noise(*(shape or SHAPES[name]))
        values[np.random.default_rng(1).random(values.shape) < missing] = np.nan
        line = "%.6g," * values.shape[1] + "%s\n"
        marks = str.maketrans(",.", ";,") if european else {}
        partial = path.with_suffix(f".{os.getpid()}")
        with partial.open("w") as file:
            file.write(("".join(f"x{i + 1}," for i in range(values.shape[1])) + "group\n").translate(marks))
            for row, group in zip(values, groups, strict=True):
                file.write((line % (*row.tolist(), "ABCDE"[group])).replace("nan", "").translate(marks))
        partial.replace(path)
    return path


@dataclass
class Figure:
    """With `faster`, the target is baseline / ours at least; otherwise it is ours / baseline at most."""

    what: str
    ours: float
    baseline: float
    target: float | None
    faster: bool = False
    unit: str = "ms"
    # The median of the ratios within pairs, where they were measured in pairs.
    share: float | None = None

    @property
    def ratio(self):
        share = self.share or self.ours / self.baseline
        return 1 / share if self.faster else share

    def __str__(self):
        scale, wording = 1000 if self.unit == "ms" else 1, " faster" if self.faster else ""
        times = " | ".join(
            f"{value * scale:,.{value * scale < 20:d}f} {self.unit}" for value in (self.ours, self.baseline)
        )
        target = verdict = ""
        if self.target is not None:
            target = f"{'≥' if self.faster else '≤'} {self.target:.3g}×"
            met = self.ratio >= self.target if self.faster else self.ratio <= self.target
            verdict = "yes" if met else "**no**"
        ratio = f"{self.ratio:.2f}" if self.ratio >= 0.01 else "< 0.01"
        return f"| {self.what} | {times} | {ratio}×{wording} | {target} | {verdict} |"


def seconds(work):
    # BLAS threads spin for a moment after their work, and would slow whichever side came next.
    time.sleep(0.15)
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(what, ours, baseline, target, faster=False, repeats=5, before=lambda: None, between=lambda: None):
    """Time the two in turn, after a round to warm up, so that a slow spell hits both."""
    pairs = []
    for _ in range(repeats + 1):
        before()
        mine = seconds(ours)
        between()
        pairs.append((mine, seconds(baseline)))
        between()
    del pairs[0]
    mine, theirs = zip(*pairs, strict=True)
    return Figure(what, median(mine), median(theirs), target, faster, share=median(a / b for a, b in pairs))


def python(*arguments):
    subprocess.run([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, cwd=ROOT, check=True)


def peak_megabytes(*arguments):
    """Of a run of Python. A child starts from its parent's peak, so a small one launches it."""
    if os.name == "nt":
        return float("nan")
    launcher = (
        "import resource, subprocess, sys;"
        "subprocess.run([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL, check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = subprocess.check_output([sys.executable, "-c", launcher, *map(str, arguments)], cwd=ROOT)
    return int(peak) / (2**20 if sys.platform == "darwin" else 2**10)
