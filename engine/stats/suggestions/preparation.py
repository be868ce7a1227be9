"""Recognising counts, intensities, spectra, compositions, species and skew, and suggesting their steps."""

from dataclasses import replace

import numpy as np

from engine.core.arrays import Matrix
from engine.core.notices import Suggestion
from engine.core.recipe import Recipe, Role
from engine.core.table import Table
from engine.core.text import Text, listing
from engine.stats.pca.library_size import FEWEST_VARIABLES, INTENSITY, are_abundances, are_whole
from engine.stats.prepare.scaling import SCALINGS
from engine.stats.prepare.step_lists import SKEWED, STEP_LISTS, Variables, closed_parts, skewness
from engine.stats.prepare.steps import is_table_step
from engine.stats.prepare.steps.rows import row_means
from engine.stats.prepare.steps.spectra import wavelengths
from engine.stats.suggestions.reshaping import trending_series

# Skew is asked about only where the median variable's is above this, in this many rows and variables.
VERY_SKEWED, SKEW_ROWS, SKEW_VARIABLES = 2, 20, 3
# Values that are logarithms already never reach this.
LARGEST_LOGARITHM = 100
# Intensities in the tens of thousands are recognised in this few variables, and any others in this many.
FEWEST_PEAKS, MANY_PEAKS = 8, 200
# A survey of species has this share of zeros, and fewer kinds and smaller counts than sequencing gives.
SPECIES_ZEROS, MOST_SPECIES = 0.4, 1000
# With a greater share of variables that never pass 1, they are indicators.
MOSTLY_BINARY = 0.9
# The points of a spectrum, and the correlation of neighbours: under wavelengths, and under serial numbers.
NAMED_SPECTRUM, NUMBERED_SPECTRUM = (16, 0.6), (50, 0.95)
# Its wider steps are at most this many times its narrower ones.
UNEVEN_STEPS = 2.5
# So many variables and rows show whether they are a spectrum.
JUDGED_POINTS, JUDGED_SPECTRA = 1000, 50
YEARS = (1700, 2100)

# By list: the suggestion's id, its question and its evidence. The list for species waits on the page.
QUESTIONS = {
    "counts": (
        "counts",
        Text("Normalise these as counts?"),
        Text("The variables hold whole numbers of very different sizes, as read counts do."),
    ),
    "intensities": (
        "intensities",
        Text("Normalise these as intensities?"),
        Text("The variables hold positive numbers of very different sizes, as peak areas do."),
    ),
    "spectra": (
        "spectra",
        Text("Treat the rows as spectra?"),
        Text("The columns are numbered, and each is much like the next."),
    ),
    "compositions": (
        "composition",
        Text("Take centred log-ratios?"),
        Text("The variables add up to the same total in each row."),
    ),
    "skewed": ("skew", Text("Transform the skewed variables?"), Text("Most variables are strongly skewed.")),
}


def fitting_list(table: Table, recipe: Recipe) -> str | None:
    """Return the key in STEP_LISTS that suits the variables, whether or not it is worth a question."""
    return "trends" if trending_series(table, recipe) else _recognised(table, recipe)[0]


def field_preparation(table: Table, recipe: Recipe) -> Suggestion | None:
    """Nothing is asked before the table's shape is settled, nor of a user who has chosen steps already."""
    if any(s.id in ("transpose", "pivot") and s.id not in recipe.declined for s in table.suggestions):
        return None
    key, is_clear = _recognised(table, recipe)
    if not (key and is_clear) or trending_series(table, recipe):
        return None
    chosen, (name, question, why) = STEP_LISTS[key], QUESTIONS[key]
    has_steps = not all(map(is_table_step, recipe.steps))
    if key != "spectra" and (has_steps or SCALINGS[recipe.scaling].rows):
        return None
    remedy = chosen.remedy(table, recipe)
    if key == "spectra":
        # Its steps are optional, so the user's own stay, and so does any scaling but the default.
        own = {"steps": recipe.steps} if has_steps else {}
        remedy = replace(remedy, recipe={**remedy.recipe, **own} if recipe.scaling == "zscore" else {})
    why = Text("{first} {second}", first=why, second=chosen.why)
    if others := [
        table.by_id[column].name for column, role in remedy.roles.items() if role is not Role.VARIABLE
    ]:
        aside = Text("Not fitted, but shown: {names}.", names=listing(others))
        why = Text("{first} {second}", first=why, second=aside)
    return Suggestion(question, why, remedy, id=name)


def _recognised(table: Table, recipe: Recipe) -> tuple[str | None, bool]:
    """Return the list that fits, and whether the evidence is clear enough to ask."""
    variables = Variables(table, recipe)
    if len(variables.columns) < 2 or len(variables.rows) < 3:
        return None, False
    if _is_spectrum(variables):
        return "spectra", True
    if closed_parts(variables) is not None:
        return "compositions", True
    cells = variables.cells()
    # Sales or visits over time are no samples to be normalised.
    may_be = variables.lows.min() >= 0 and not table.with_role(recipe, Role.TIME)
    if may_be and (kind := _abundance(np.nan_to_num(cells), len(variables.columns))):
        return kind, kind in QUESTIONS
    skews = np.abs(signed := np.nan_to_num(skewness(cells)))
    if len(cells) < SKEW_ROWS or len(skews) < SKEW_VARIABLES or np.median(skews) <= VERY_SKEWED:
        return "skewed" if skews.max() > SKEWED else None, False
    # One wild value is an outlier, not a tail.
    wildest = np.where(signed > 0, np.fmax.reduce(cells), np.fmin.reduce(cells))
    tails = skewness(np.where(cells == wildest, np.nan, cells))
    return "skewed", bool(np.median(np.abs(np.nan_to_num(tails))) > SKEWED)


def _is_spectrum(variables: Variables) -> bool:
    names = variables.names[:JUDGED_POINTS]
    if len(names) < NAMED_SPECTRUM[0] or (found := wavelengths(names)) is None:
        return False
    rising = np.argsort(found)[: np.count_nonzero(~np.isnan(found))]
    places = found[rising]
    if YEARS[0] <= places[0] and places[-1] <= YEARS[1] and not names[rising[0]].endswith("nm"):
        return False
    is_serial = places[0] <= 1 and not (places % 1).any()
    is_named = not is_serial and wavelengths(names, numbered=False) is not None
    fewest, least = NAMED_SPECTRUM if is_named else NUMBERED_SPECTRUM
    # An instrument samples evenly, whereas the numbers or masses of peaks are scattered.
    low, high = np.quantile(np.diff(places), [0.1, 0.9])
    if len(rising) < fewest or high > UNEVEN_STEPS * low:
        return False
    rows = variables.rows[:: -(-len(variables.rows) // JUDGED_SPECTRA)]
    x = np.array([variables.columns[index].values[rows] for index in rising])
    with np.errstate(all="ignore"):
        x -= row_means(x)[:, None]
        x = np.nan_to_num(x / np.sqrt(row_means(x * x))[:, None])
    return bool(np.median((x[1:] * x[:-1]).mean(axis=1)) > least)


def _abundance(cells: Matrix, width: int) -> str | None:
    """Tell counts, intensities and species apart, and from other values that are not negative: (n, p)."""
    if width < FEWEST_PEAKS or np.mean(cells.max(axis=0) <= 1) > MOSTLY_BINARY or not are_abundances(cells):
        return None
    whole, positive = are_whole(cells), cells[cells > 0]
    if whole and max(width, positive.max()) < MOST_SPECIES and np.mean(cells == 0) > SPECIES_ZEROS:
        return "species" if np.mean(cells.max(axis=0) <= 1) < 1 / 2 else None
    if positive.max() < LARGEST_LOGARITHM and not whole:
        return None
    if np.median(positive) > INTENSITY:
        return "intensities" if width >= min(len(cells), FEWEST_VARIABLES) else None
    if whole:
        return "counts" if width >= FEWEST_VARIABLES else None
    return "intensities" if width >= MANY_PEAKS else None
