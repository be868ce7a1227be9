"""The counts list against DESeq2, and changing a step against the same arithmetic in NumPy and SciPy."""

import shutil
import subprocess
from functools import partial
from statistics import median

import numpy as np
import pandas as pd
from scipy import signal, stats
from sklearn.decomposition import PCA

from engine.core.recipe import Recipe
from engine.io.options import ReadOptions
from engine.io.reader import read_table
from engine.stats.pca.analysis import analyse
from engine.stats.suggestions import find_suggestions
from tests.benchmarks.tools import FOLDER, Figure, compare, seconds
from tests.reference.simulate_samples import flour_spectra, read_counts
from tests.support import steps, table_of

COUNTS = "counts, 60,000x200: file to the normalised PCA"
# It prints the seconds that it took once the package and the file were loaded.
DESEQ2 = """
suppressMessages(library(DESeq2))
counts <- as.matrix(read.csv(commandArgs(TRUE)[1], row.names = 1))
data <- DESeqDataSetFromMatrix(counts, data.frame(row = seq_len(ncol(counts))), ~1)
cat(system.time(plotPCA(vst(data), "row", returnData = TRUE))[["elapsed"]])
"""


def counts_file():
    if not (path := FOLDER / "counts.csv").exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        frame = pd.DataFrame(read_counts(60_000, 67)[:200].T).add_prefix("sample_")
        frame.rename(index="G{:05}".format).to_csv(path, index_label="gene_id")
    return path


def normalised_pca(path):
    table = read_table(path, ReadOptions(transpose=True))
    (counts,) = (each for each in find_suggestions(table, Recipe()) if each.id == "counts")
    return analyse(table, counts.remedy.applied_to(Recipe())).score_columns(range(2))


def against_deseq2():
    run = partial(subprocess.run, capture_output=True, text=True)
    if not shutil.which("Rscript") or run(["Rscript", "-e", "find.package('DESeq2')"]).returncode:
        return f"| {COUNTS} | skipped: R with DESeq2 is not installed | | | | |"
    path = counts_file()
    theirs = float(run(["Rscript", "-e", DESEQ2, path], check=True).stdout)
    ours = median(seconds(partial(normalised_pca, path)) for _ in range(3))
    return Figure(COUNTS, ours, theirs, 10, True)


def log_ratios(x):
    logs = np.log(x)
    return logs - logs.mean(axis=1, keepdims=True)


def changed(table, text):
    return analyse(table, Recipe(steps=steps(text), scaling="center", components=10)).score_columns(range(10))


def by_hand(arithmetic, values):
    return PCA(10).fit_transform(arithmetic(values))


def measure():
    yield against_deseq2()
    spectra = flour_spectra(200, np.linspace(1100, 2500, 20_000))[0]
    parts = np.random.default_rng(0).lognormal(size=(1_000_000, 20))
    for values, text, arithmetic in (
        (spectra, "savgol=15,2,1", partial(signal.savgol_filter, window_length=15, polyorder=2, deriv=1)),
        (spectra, "snv", partial(stats.zscore, axis=1, ddof=1)),
        (parts, "clr", log_ratios),
        (parts, "log", np.log),
    ):
        ours, theirs = partial(changed, table_of(values), text), partial(by_hand, arithmetic, values)
        yield compare("changing to {}, {:,}x{:,}".format(text, *values.shape), ours, theirs, 2, True)
