"""A whole method: its parameter, its model and its fit. METHOD reduces; SELECTOR selects."""

from dataclasses import dataclass, replace

import numpy as np

from engine.core.parameters import IntegerParameter
from engine.core.text import Text
from engine.stats.methods.base import Method, MethodModel
from engine.stats.methods.selection import Selection
from engine.stats.validation.folds import FOLDS

BANDS = IntegerParameter("bands", Text("Bands"), Text("How many bands of variables to average"), 2, 1, 9)


@dataclass(frozen=True, eq=False)
class BandMeans(MethodModel):
    bands: list

    def transform(self, x):
        return np.column_stack([x.matrix[:, band].mean(axis=1) for band in self.bands])


def fit(data, values, progress):
    return BandMeans(data.preparation, np.array_split(np.arange(len(data.norms)), BANDS.of(values)))


METHOD = Method(
    Text("Band means"), Text("Average neighbouring variables"), "extract", "takes", (BANDS, FOLDS), fit
)
SELECTOR = replace(
    METHOD,
    family="select",
    fit=lambda data, values, _: Selection(data.preparation, np.arange(BANDS.of(values))),
)
