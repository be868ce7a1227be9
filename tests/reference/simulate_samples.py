"""Writes the two simulated samples. From the project's folder: python tests/reference/simulate_samples.py

They are kept as files, since another NumPy may draw other numbers from the same seed.
"""

import numpy as np
import pandas as pd

CONDITIONS = ["control", "low", "high"]


def read_counts(genes, replicates, seed=0):
    """Negative binomial counts, (3 × replicates, genes), with doses, two batches and unequal depth."""
    random = np.random.default_rng(seed)
    dose, batch = np.repeat([0, 0.5, 1], replicates), np.arange(3 * replicates) % 2
    effects = random.normal(size=(2, genes)) * [[1.3], [0.6]] * (random.random((2, genes)) < 0.08)
    depth = np.exp(random.uniform(-0.8, 0.8, len(dose)))
    base = random.lognormal(4, 1.8, genes)
    mean = depth[:, None] * base * np.exp(np.column_stack([dose, batch]) @ effects)
    size = 1 / ((0.03 + 1.5 / base) * random.lognormal(0, 0.4, genes))
    return random.negative_binomial(size, size / (size + mean))


def flour_spectra(count, wavelengths, seed=0):
    """Return near-infrared absorbances, (count, points), under scatter and drift, and the protein in %."""
    random = np.random.default_rng(seed)
    protein = np.repeat([9.5, 12, 14.5], -(-count // 3))[:count] + random.normal(0, 0.7, count)
    water = random.normal(13, 0.5, count)

    def bands(*peaks):
        return sum(height * np.exp(-(((wavelengths - at) / width) ** 2) / 2) for at, width, height in peaks)

    pure = [
        bands((1190, 30, 0.2), (1510, 30, 0.6), (1730, 35, 0.5), (2055, 25, 0.9), (2180, 30, 1.1)),
        bands((1450, 45, 0.9), (1940, 45, 2.2)),
        bands((1200, 35, 0.12), (1470, 70, 0.35), (1770, 60, 0.2), (2100, 60, 0.5), (2300, 70, 0.5)),
    ]
    along = np.linspace(0, 1, len(wavelengths))
    absorbance = np.column_stack([protein, water, 100 - protein - water]) / 100 @ pure + 0.2 + 0.3 * along**2
    gain, offset, tilt = random.normal([1, 0, 0], [0.08, 0.03, 0.004], (count, 3)).T[:, :, None]
    return gain * absorbance + offset + tilt * along + random.normal(0, 2e-4, absorbance.shape), protein


def write(file, values, names, groups, group_name, **others):
    each = len(values) // len(groups)
    labels = {
        "sample": [f"{group}_{index + 1}" for group in groups for index in range(each)],
        group_name: np.repeat(groups, each),
    }
    frame = pd.concat([pd.DataFrame(labels | others), pd.DataFrame(values, columns=names)], axis=1)
    packing = {"method": "gzip", "mtime": 0}
    frame.to_csv(f"engine/io/sample_files/{file}", index=False, lineterminator="\n", compression=packing)


if __name__ == "__main__":
    genes = [f"G{index:04}" for index in range(1, 2001)]
    write("counts.csv.gz", read_counts(len(genes), 6), genes, CONDITIONS, "condition")
    nanometres = np.arange(1100, 2501, 8)
    spectra, protein = flour_spectra(60, nanometres)
    flours = ["pastry", "plain", "bread"]
    write("spectra.csv.gz", spectra.round(5), nanometres, flours, "flour", protein=protein.round(2))
