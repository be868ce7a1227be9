"""The first few eigenvectors of a large cross-product whose eigenvalues are known, by Lanczos's method."""

import numpy as np

from engine.core.arrays import Matrix, Vector

# Of the largest eigenvalue: about what a full decomposition leaves of Av - λv.
RESIDUAL = 1e-14
STEPS_BETWEEN_CHECKS = 24


def leading_eigenvectors(product: Matrix, eigenvalues: Vector) -> Matrix | None:
    """Return the unit eigenvectors of the largest eigenvalues, given falling: (m, m), (k,) -> (m, k).

    Return None where a full decomposition would be needed or quicker, as when eigenvalues are tied.
    """
    size, count = len(product), len(eigenvalues)
    most = size // 2
    basis, tridiagonal = np.empty((most + 1, size)), np.zeros((most + 1, most + 1))
    start = np.random.default_rng(0).standard_normal(size)
    basis[0] = start / np.linalg.norm(start)
    # In units of the largest eigenvalue, so that no square overflows or underflows.
    unit, due = eigenvalues[0], 5 * count
    for steps in range(1, most + 1):
        known = basis[:steps]
        vector = product @ known[-1] / unit
        tridiagonal[steps - 1, steps - 1] = diagonal = vector @ known[-1]
        vector -= diagonal * known[-1]
        if steps > 1:
            vector -= tridiagonal[steps - 1, steps - 2] * known[-2]
        # In exact arithmetic this takes nothing away. Without it, found eigenvectors creep back in.
        vector -= (known @ vector) @ known
        length = np.sqrt(vector @ vector)
        if length <= RESIDUAL:
            return None
        tridiagonal[steps, steps - 1], basis[steps] = length, vector / length
        if steps == due:
            found, mixtures = np.linalg.eigh(tridiagonal[:steps, :steps])
            found, mixtures = found[: -count - 1 : -1], mixtures[:, : -count - 1 : -1]
            if length * np.abs(mixtures[-1]).max() <= RESIDUAL:
                # One start vector may see only one of a close pair, and then finds a smaller eigenvalue too.
                agrees = np.abs(found - eigenvalues / unit).max() <= 100 * RESIDUAL
                return known.T @ mixtures if agrees else None
            due += max(STEPS_BETWEEN_CHECKS, steps // 6)
    return None
