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


def sensors(seed=0):
    """Six readings a day from March to June 2004. On 10 and 11 May, rows 420 to 431, `flow` reads high."""
    random, times = np.random.default_rng(seed), pd.date_range("2004-03-01", "2004-06-30 20:00", freq="4h")
    drivers = random.normal(size=(len(times), 2))
    for row in range(1, len(times)):
        drivers[row] = 0.6 * drivers[row - 1] + 0.8 * drivers[row]
    angles = np.linspace(0, np.pi, 6, endpoint=False)
    values = drivers @ [np.cos(angles), np.sin(angles)] + 0.2 * random.normal(size=(len(times), 6))
    values[420:432, 2] += 2
    frame = pd.DataFrame(values + 20, columns=["inlet", "outlet", "flow", "pressure", "level", "power"])
    frame.insert(0, "date", times.strftime("%d/%m/%Y"))
    frame.insert(1, "time", times.strftime("%H:%M"))
    return frame.round(3)
