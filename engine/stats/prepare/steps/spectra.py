"""Steps for spectra: `snv`, `msc`, `savgol` and `range`, and the wavelengths in the columns' names."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from math import factorial
from typing import Self

import numpy as np

from engine.core.arrays import Indices, Matrix, Vector
from engine.core.notices import InputError
from engine.core.parameters import IntegerParameter, RealParameter
from engine.core.table import CONSTANT_SPREAD
from engine.core.text import Text, number
from engine.stats.prepare.steps.base import ColumnFilter, NumericStep, StepInput, Worked
from engine.stats.prepare.steps.rows import per_row, row_constants, row_means, standardised

# Fewer numbered columns are more likely items than a spectrum.
FEWEST_IN_SPECTRUM = 8
# A spectrum often comes with a few other measurements, which have no place on its axis.
SPECTRAL_SHARE = 0.8
_UNIT = r"nm|µm|um|cm-1|ppm|Hz"
_POSITION = re.compile(rf"\s*(\D*?)((?<!\S)[-+]?\d+(?:[.,]\d+)?|\d+(?:[.,]\d+)?)\W*?({_UNIT}|)\W*")
# So many neighbouring points are filtered by one product with a banded matrix.
BAND = 64
# No wavelength, wavenumber or chemical shift is larger.
FURTHEST = 1e9

WINDOW = IntegerParameter(
    "window",
    Text("Window"),
    Text("How many neighbouring points each polynomial fits: an odd number."),
    11,
    3,
    999,
    2,
)
ORDER = IntegerParameter("order", Text("Order"), Text("The degree of the polynomial."), 2, 0, 9)
DERIVATIVE = IntegerParameter(
    "derivative", Text("Derivative"), Text("0 smooths, 1 removes an offset, and 2 a slope as well."), 0, 0, 4
)
START = RealParameter(
    "from",
    Text("First wavelength"),
    Text("The first wavelength to keep."),
    -FURTHEST,
    -FURTHEST,
    FURTHEST,
    unbounded=True,
)
END = RealParameter(
    "to",
    Text("Last wavelength"),
    Text("The last wavelength to keep."),
    FURTHEST,
    -FURTHEST,
    FURTHEST,
    unbounded=True,
)
PURPOSE = Text("Spectra")


def wavelengths(names: Sequence[str], numbered: bool = True) -> Vector | None:
    """Return the number in each name of a spectrum, and NaN for other names; or None if there is no spectrum.

    "900" and "NIR 900 nm" name wavelengths. So do "X900" and "wl1" with `numbered`, if most names are alike.
    """
    return _wavelengths(tuple(names), numbered)


# Every change of a step and every resampled table asks again.
@lru_cache(4)
def _wavelengths(names: tuple[str, ...], numbered: bool) -> Vector | None:
    matches = [_POSITION.fullmatch(name) for name in names]
    forms = Counter(match[1] for match in matches if match and (numbered or match[3] or not match[1]))
    prefix, count = forms.most_common(1)[0] if forms else ("", 0)
    if count < max(SPECTRAL_SHARE * len(names), 2 if numbered else FEWEST_IN_SPECTRUM):
        return None
    found = np.array([float(m[2].replace(",", ".")) if m and m[1] == prefix else np.nan for m in matches])
    found.flags.writeable = False
    return found if -np.inf < np.nanmin(found) < np.nanmax(found) < np.inf else None


def _positions_code(positions: Indices) -> str:
    first, last = int(positions[0]), int(positions[-1])
    run = range(first, last + 1) if first <= last else range(first, last - 1, -1)
    return repr(run if list(run) == positions.tolist() else positions.tolist())


class Snv(NumericStep):
    """The standard normal variate, which the scaling of that name takes after any imputation."""

    purpose = PURPOSE
    title, normalises, formula = "SNV", True, r"\frac{$x - $m_i}{$s_i}"
    explanation = Text(
        "Each row is centred on its own mean and divided by its own standard deviation (SNV). "
        "That removes a spectrum's baseline and overall size, and leaves its shape."
    )
    source = (
        "Barnes, R. J., Dhanoa, M. S. and Lister, S. J. (1989). Standard normal variate transformation and "
        "de-trending of near-infrared diffuse reflectance spectra. Applied Spectroscopy, 43(5), 772–777."
    )

    def constants(self, x: Matrix) -> Matrix:
        """Return what is subtracted from each row, and what divides it: (n, p) -> (2, n)."""
        return per_row(lambda rows: np.array(row_constants(rows, "snv", 1)), x)

    def apply(self, x: Matrix) -> Matrix:
        return standardised(x, *self.constants(x))

    def worked(self, row: Vector, column: int) -> Worked:
        return self.formula, dict(zip(("m_i", "s_i"), self.constants(row[None])[:, 0], strict=True))

    def code(self) -> str:
        return "$x.sub($x.mean(axis=1), axis=0).div($x.std(axis=1), axis=0)"

    def sentence(self) -> Text:
        return Text(
            "Each observation was centred on its own mean and divided by its own standard deviation "
            "(standard normal variate; Barnes and others, 1989)."
        )

    def check(self, given: StepInput) -> None:
        low, high = np.fmin.reduce(given.x, axis=1), np.fmax.reduce(given.x, axis=1)
        if (flat := high - low <= CONSTANT_SPREAD * np.abs(high)).any():
            message = Text(
                "SNV cannot scale a row whose values are all equal (row {rows}).",
                rows=given.row_numbers(flat),
            )
            raise InputError(message, given.without_rows(flat))


@dataclass(frozen=True, eq=False)
class Msc(NumericStep):
    """Multiplicative scatter correction: Geladi, MacDougall and Martens (1985), Applied Spectroscopy 39."""

    purpose = PURPOSE
    title, normalises, formula = "MSC", True, r"\frac{$x - $a_i}{$b_i}"
    explanation = Text(
        "Each spectrum is regressed on the mean spectrum. Removing its offset a and its slope b corrects "
        "for scattered light."
    )
    source = (
        "Geladi, P., MacDougall, D. and Martens, H. (1985). Linearization and scatter-correction for "
        "near-infrared reflectance spectra of meat. Applied Spectroscopy, 39(3), 491–500."
    )
    function = '''
def msc(x, known):
    """Multiplicative scatter correction (Geladi, MacDougall and Martens, 1985)."""
    reference = 0 * x + known.mean()
    about = reference.sub(reference.mean(axis=1), axis=0)
    slope = (about * x).sum(axis=1) / (about**2).sum(axis=1)
    return x.sub(x.mean(axis=1) - slope * reference.mean(axis=1), axis=0).div(slope, axis=0)
'''

    reference: Vector = field(default_factory=lambda: np.zeros(0))

    def fit(self, x: Matrix, names: Sequence[str]) -> Self:
        return replace(self, reference=row_means(x.T))

    def constants(self, x: Matrix) -> Matrix:
        """Return each row's offset and slope, by least squares over its observed cells: (n, p) -> (2, n)."""
        level = row_means(self.reference[None])[0]
        about = np.nan_to_num(self.reference - level)

        def regress(rows: Matrix) -> Matrix:
            seen = ~(np.isnan(rows) | np.isnan(self.reference))
            rows, counts = np.where(seen, rows, 0), seen.sum(axis=1)
            with np.errstate(invalid="ignore", divide="ignore"):
                own, shift = rows.sum(axis=1) / counts, seen @ about / counts
                slope = (rows @ about / counts - own * shift) / (seen @ about**2 / counts - shift**2)
            return np.nan_to_num([own - slope * (level + shift), slope], posinf=0, neginf=0)

        return per_row(regress, x)

    def apply(self, x: Matrix) -> Matrix:
        return standardised(x, *self.constants(x))

    def worked(self, row: Vector, column: int) -> Worked:
        return self.formula, dict(zip(("a_i", "b_i"), self.constants(row[None])[:, 0], strict=True))

    def code(self) -> str:
        return "msc($x, $known)"

    def sentence(self) -> Text:
        return Text(
            "Multiplicative scatter correction (Geladi and others, 1985) was applied, against the "
            "mean spectrum."
        )

    def check(self, given: StepInput) -> None:
        fitted = self if len(self.reference) else self.fit(given.x, ())
        if (unlike := fitted.constants(given.x)[1] <= CONSTANT_SPREAD).any():
            message = Text(
                "MSC cannot correct a row that does not rise with the mean spectrum (row {rows}).",
                rows=given.row_numbers(unlike),
            )
            raise InputError(message, given.without_rows(unlike))


@dataclass(frozen=True, eq=False)
class SavitzkyGolay(NumericStep):
    """Savitzky and Golay (1964), as SciPy's savgol_filter has it by default, along rising wavelengths.

    A gap is bridged by a straight line for its neighbours' sake, and stays a gap.
    """

    purpose = PURPOSE
    title, parameters, learns = "Savitzky-Golay", (WINDOW, ORDER, DERIVATIVE), False
    formula = r"\sum_k c_k x_{j+k}"
    explanation = Text(
        "A polynomial is fitted to the window around each point, which is replaced by its value or its "
        "derivative there. That comes to a weighted sum of the window."
    )
    source = (
        "Savitzky, A. and Golay, M. J. E. (1964). Smoothing and differentiation of data by simplified least "
        "squares procedures. Analytical Chemistry, 36(8), 1627–1639."
    )
    function = '''
def savitzky_golay(x, rising, *settings):
    """Filter along the columns at the positions `rising`. A gap is bridged, and stays a gap."""
    from scipy.signal import savgol_filter

    spectra = x.iloc[:, list(rising)]
    smooth = savgol_filter(spectra.interpolate(axis=1, limit_direction="both"), *settings)
    return (0 * spectra + smooth).iloc[:, np.argsort(rising)]
'''

    # The positions of the spectrum's variables, by rising wavelength.
    rising: Indices = field(default_factory=lambda: np.arange(0))

    @property
    def settings(self) -> tuple[int, int, int]:
        return WINDOW.of(self.values), ORDER.of(self.values), DERIVATIVE.of(self.values)

    def fit(self, x: Matrix, names: Sequence[str]) -> Self:
        if (found := wavelengths(names)) is None:
            return replace(self, rising=np.arange(len(names)))
        kept = np.flatnonzero(~np.isnan(found))
        rising = kept[np.argsort(found[kept], kind="stable")]
        return replace(self, rising=rising, kept=kept if len(kept) < len(names) else None)

    def weights(self) -> Matrix:
        """Row k gives the result at the window's point k from all its points: (window, window)."""
        window, order, derivative = self.settings
        half, powers = window // 2, np.arange(derivative, order + 1)
        places = np.linspace(-1, 1, window)[:, None]
        factors = np.array([factorial(k) / factorial(k - derivative) for k in powers]) / half**derivative
        coefficients = np.linalg.pinv(places ** np.arange(order + 1))[derivative:]
        return np.asarray(factors * places ** (powers - derivative) @ coefficients)

    def _bridged(self, x: Matrix) -> Matrix:
        """Return the spectra in columns, by rising wavelength and without gaps: (n, p) -> (points, n)."""
        points = np.arange(len(self.rising))
        spectra = x.T if np.array_equal(self.rising, np.arange(x.shape[1])) else x.T[self.rising]
        if len(holed := np.flatnonzero(np.isnan(spectra.sum(axis=0)))):
            spectra = spectra.copy()
        for row in holed:
            if (seen := ~np.isnan(spectra[:, row])).any():
                spectra[:, row] = np.interp(points, points[seen], spectra[seen, row])
        return spectra

    def apply(self, x: Matrix) -> Matrix:
        spectra, weights = self._bridged(x), self.weights()
        window, half, y = len(weights), len(weights) // 2, np.empty(spectra.shape)
        # The first and last windows serve the points that have no window of their own.
        y[:half], y[-half:] = weights[:half] @ spectra[:window], weights[-half:] @ spectra[-window:]
        band = np.array([np.pad(weights[half], (at, BAND - 1 - at)) for at in range(BAND)])
        for start in range(0, len(y) - window + 1, BAND):
            part = spectra[start : start + BAND + window - 1]
            count = len(part) - window + 1
            np.matmul(band[:count, : len(part)], part, out=y[start + half : start + half + count])
        y = y if (np.diff(self.rising) > 0).all() else y[np.argsort(self.rising)]
        if not np.may_share_memory(spectra, x):
            y[np.isnan(x.T if self.kept is None else x.T[self.kept])] = np.nan
        return y.T

    def worked(self, row: Vector, column: int) -> Worked:
        weights, place = self.weights(), int(np.flatnonzero(self.rising == column)[0])
        start = int(np.clip(place - len(weights) // 2, 0, len(self.rising) - len(weights)))
        numbers = {f"c_{k}": c for k, c in enumerate(weights[place - start])}
        numbers |= {f"x_{k}": x for k, x in enumerate(self._bridged(row[None])[start:, 0][: len(weights)])}
        terms = [f"$c_{k} × $x_{k}" for k in range(len(weights))]
        return " + ".join(terms if len(terms) <= 3 else [*terms[:2], r"\dots", terms[-1]]), numbers

    def code(self) -> str:
        return f"savitzky_golay($x, {_positions_code(self.rising)}, {', '.join(map(str, self.settings))})"

    def sentence(self) -> Text:
        window, order, derivative = self.settings
        return Text(
            "The spectra were filtered (Savitzky and Golay, 1964) with a window of {window} points, a "
            "polynomial of order {order} and the derivative of order {derivative}.",
            window=window,
            order=order,
            derivative=derivative,
        )

    def check(self, given: StepInput) -> None:
        window, order, derivative = self.settings
        points = len(self.fit(given.x, [column.name for column in given.variables]).rising)
        least = max(order, derivative) + 1 | 1
        if max(least, WINDOW.low) > points:
            message = Text("A spectrum of {n:,} points is too short for this polynomial.", n=points)
            raise InputError(message, given.removing())
        if derivative > order:
            message = Text("A polynomial of order {order} has no derivative of a higher order.", order=order)
            label, values = Text("Use the order {order}", order=derivative), {ORDER.name: derivative}
        elif (usable := min(max(window | 1, least), points - 1 | 1)) != window:
            message = Text(
                "The window must be an odd number above the order, {order}, and no longer than the "
                "spectrum's {n:,} points.",
                order=order,
                n=points,
            )
            label, values = Text("Use a window of {n}", n=usable), {WINDOW.name: usable}
        else:
            return
        raise InputError(
            message, given.replacing(label, replace(given.settings, values={**self.values, **values}))
        )


class Range(ColumnFilter):
    """The variables whose names give a wavelength between two ends, which may come in either order."""

    purpose = PURPOSE
    title, parameters, learns, screens = Text("wavelength range"), (START, END), False, True
    formula = "a ≤ λ_j ≤ b"
    explanation = Text("Only the wavelengths in this range are kept, which leaves out noisy or empty ends.")

    @property
    def ends(self) -> list[float]:
        return sorted([START.of(self.values), END.of(self.values)])

    def fit(self, x: Matrix, names: Sequence[str]) -> Self:
        found, (low, high) = wavelengths(names), self.ends
        return replace(self, kept=np.flatnonzero([] if found is None else (found >= low) & (found <= high)))

    def code(self) -> str:
        assert self.kept is not None
        return f"$x.iloc[:, {_positions_code(self.kept)}]"

    def sentence(self) -> Text:
        low, high = (number(end, 7) if abs(end) < FURTHEST else "…" for end in self.ends)
        return Text("Only the wavelengths from {low} to {high} were kept.", low=low, high=high)

    def check(self, given: StepInput) -> None:
        found, (low, high) = wavelengths([column.name for column in given.variables]), self.ends
        if found is None:
            raise InputError(Text("The variables' names hold no wavelengths."), given.removing())
        if not ((found >= low) & (found <= high)).any():
            message = Text(
                "No wavelength lies in that range: they run from {low} to {high}.",
                low=number(np.nanmin(found), 7),
                high=number(np.nanmax(found), 7),
            )
            raise InputError(message, given.removing())
