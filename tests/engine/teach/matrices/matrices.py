"""Matrices for properties to range over."""

from dataclasses import replace

import numpy as np
from hypothesis import strategies as st
from scipy.stats import special_ortho_group

from engine.teach.matrices.animation import scene_of
from engine.teach.matrices.cells import cells_of
from engine.teach.matrices.settings import MatrixSettings

sizes = st.sampled_from([2, 3])
generators = st.integers(0, 2**32).map(np.random.default_rng)
small = st.builds(lambda random, n: random.integers(-3, 4, (n, n)).astype(float), generators, sizes)
# Entries of −1, 0 and 1 are mostly singular, defective or otherwise special.
special = st.builds(lambda random, n: random.integers(-1, 2, (n, n)).astype(float), generators, sizes)
gaussian = st.builds(lambda random, n: random.normal(size=(n, n)), generators, sizes)
rotations = st.builds(lambda random, n: special_ortho_group.rvs(n, random_state=random), generators, sizes)
matrices = small | special | gaussian


def scene(matrix, **fields):
    return scene_of(replace(MatrixSettings().with_cells(cells_of(np.array(matrix, float))), **fields))
