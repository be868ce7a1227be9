"""Tables whose rows are not independent, as noise (signal 0) or with a strong signal (1)."""

from functools import partial

import numpy as np
import pandas as pd

from engine.io.dependent_rows import with_subject_and_time
from tests.support import read_text


def table_with(x, y, **columns):
    y = np.char.add("g", y.astype(int).astype(str)) if y.dtype.kind != "f" else y
    frame = pd.DataFrame({**columns, **{f"v{j}": column for j, column in enumerate(x.T)}, "y": y})
    return with_subject_and_time(read_text(frame.to_csv(index=False, float_format="%.5f")))


def replicates(random, signal, subjects=20, sizes=(3,), groups=True, within=0.0, jitter=0.2, named=True):
    """`within` is how much the target varies inside a subject."""
    subject = np.repeat(np.arange(subjects), random.choice(sizes, subjects))
    y = random.permutation(subjects) % 2 - 0.5 if groups and not within else random.normal(size=subjects) / 2
    y = y[subject] + within * random.normal(size=len(subject))
    x = random.normal(size=(subjects, 30))[subject] + jitter * random.normal(size=(len(subject), 30))
    x[:, :6] += 6 * signal * ((y > 0) if groups else y)[:, None]
    return table_with(x, y > 0 if groups else y, **({"subject": [f"M{s}" for s in subject]} if named else {}))


def series(random, signal, memory=1.0, trend=0.0, season=0.0, holes=0.0, skipped=0.0, spell=None, units=1):
    """AR(1) series. With `spell` the target is a group, which lasts that many rows on average."""
    length = 120 if units < 4 else 30
    steps, time = random.normal(size=(length, units, 9)), np.arange(length)[:, None, None]
    steps[..., 8] += 2 * signal * steps[..., :2].sum(axis=2)
    if spell:
        group = np.cumsum(random.random(length) < 1 / spell) % 2
        steps[..., :3] += (memory == 1) * 3 * signal * (group[:, None, None] - 0.5)
    for now in range(1, length):
        steps[now] += memory * steps[now - 1]
    steps += trend * time * random.normal(size=9) + (units > 1) * 3 * random.normal(size=(units, 9))
    steps += season * np.sin(2 * np.pi * time / 12 + random.uniform(0, 6, 9))
    x, y = steps.reshape(-1, 9)[:, :8], steps[..., 8].ravel()
    if spell:
        y = group
        x[:, :3] += (memory < 1) * 4 * signal * y[:, None]
    x[random.random(x.shape) < holes] = np.nan
    columns = {"date": np.repeat(pd.date_range("2020-01-01", periods=length).strftime("%Y-%m-%d"), units)}
    columns |= {"subject": np.tile([f"M{unit}" for unit in range(units)], length)} if units > 1 else {}
    kept = random.random(len(y)) >= skipped
    return table_with(x[kept], y[kept], **{name: column[kept] for name, column in columns.items()})


def rare(random, signal, sizes=(192, 8)):
    y = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    x = random.normal(size=(len(y), 10))
    for group in range(1, len(sizes)):
        x[y == group, 3 * group - 3 : 3 * group] += 3 * signal
    return table_with(x, y)


DESIGNS = {
    "triplicates": replicates,
    "triplicates, number": partial(replicates, groups=False),
    "twelve subjects": partial(replicates, subjects=12),
    "unequal subjects": partial(replicates, subjects=24, sizes=(1, 2, 3, 9)),
    "number varies within": partial(replicates, groups=False, within=0.2, sizes=(2, 3, 6)),
    "group varies within": partial(replicates, within=0.3, sizes=(2, 3, 6)),
    "duplicates": partial(replicates, subjects=30, sizes=(2,), jitter=0, named=False),
    "unnamed triplicates": partial(replicates, named=False),
    "walks": series,
    "trends with skipped dates": partial(series, trend=2, skipped=0.3),
    "trends": partial(series, memory=0, trend=0.1),
    "drifting walks": partial(series, trend=0.5),
    "AR 0.5": partial(series, memory=0.5),
    "AR 0.9": partial(series, memory=0.9),
    "walks with empty cells": partial(series, holes=0.06),
    "panel of 3": partial(series, units=3),
    "panel of 12": partial(series, units=12),
    "groups over walks": partial(series, spell=2),
    "spells over walks": partial(series, spell=6),
    "spells over AR 0.5": partial(series, memory=0.5, spell=6),
    "rare class": rare,
    "rare third class": partial(rare, sizes=(100, 92, 8)),
}
