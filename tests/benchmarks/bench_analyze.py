"""The whole `eigenlab analyze` process against the script that an analyst would write."""

from functools import partial

from tests.benchmarks.tools import SHAPES, Figure, compare, peak_megabytes, python, table_file

SCRIPT = """
import sys
import pandas
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler
values = pandas.read_csv(sys.argv[1]).select_dtypes("number")
pca = PCA(min(10, *values.shape))
pca.fit_transform(StandardScaler().fit_transform(values))
print(pca.explained_variance_ratio_)
"""


def measure():
    for name in SHAPES:
        ours = partial(python, "main.py", "analyze", table_file(name), "--components", "10")
        script = partial(python, "-c", SCRIPT, table_file(name))
        yield compare(f"`eigenlab analyze`, {name}", ours, script, 2, faster=True)
        if name == "tall":
            peaks = (peak_megabytes(*run.args) for run in (ours, script))
            yield Figure("its peak memory, tall", *peaks, 0.5, unit="MB")
