"""Seeded tables whose rows depend on each other."""

import numpy as np
import pandas as pd

from engine.io.dependent_rows import with_subject_and_time
from tests.support import read_text


def replicates(seed, sizes, width=10, noise=0.5):
    """Return each row's subject and its values, which are noise about the subject's own noise."""
    random = np.random.default_rng(seed)
    subjects = np.repeat(np.arange(len(sizes)), sizes)
    own = random.normal(size=(len(sizes), width))
    return subjects, own[subjects] + noise * random.normal(size=(len(subjects), width))


def series(seed, count=120, width=6, memory=1.0):
    """Unrelated AR(1) series: white noise with no memory, and random walks with a memory of 1."""
    values = np.random.default_rng(seed).normal(size=(count, width))
    for row in range(1, count):
        values[row] += memory * values[row - 1]
    return values


def days(count, spelling="%Y-%m-%d", step="D"):
    return pd.date_range("2019-11-05", periods=count, freq=step).strftime(spelling)


def opened(values, order=slice(None), **leading):
    """Write the values behind the leading columns, and read them as a file is read."""
    frame = pd.concat([pd.DataFrame(leading), pd.DataFrame(values).add_prefix("v").round(5)], axis=1)
    return with_subject_and_time(read_text(frame.iloc[order].to_csv(index=False)))
