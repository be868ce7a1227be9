"""Lists of steps: those that each field expects, and those that users save to a file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import msgspec
import numpy as np

from engine.core.arrays import Mask, Matrix, Vector, sample_of
from engine.core.notices import InputError, Remedy
from engine.core.progress import Progress, no_progress
from engine.core.recipe import Recipe, Role, StepSettings
from engine.core.table import NumberColumn, Table
from engine.core.text import Text
from engine.io.atomic import write_bytes
from engine.io.roles import CONSTANT
from engine.stats.prepare.prepared import MISSING_RULES
from engine.stats.prepare.scaling import SCALINGS
from engine.stats.prepare.steps import active_steps, is_table_step, parse_step
from engine.stats.prepare.steps.base import COLUMNS
from engine.stats.prepare.steps.changes import Difference
from engine.stats.prepare.steps.lineage import applied_steps
from engine.stats.prepare.steps.rows import row_means
from engine.stats.prepare.steps.spectra import wavelengths

# The customary bound of "highly skewed".
SKEWED = 1
# Where this share of the variables is skewed, the rest are of the same kind and get the same scale.
NEARLY_ALL = 0.9
# A table is judged by this many rows at most, and by about this many cells.
SAMPLE_ROWS, SAMPLE_CELLS = 2000, 200_000
# A median of ratios is unsteady on fewer variables without a zero than this, or than half of them.
FEWEST_COMPLETE = 100
# What parts add up to: shares, hours, percentages, per mille, minutes of a day and parts per million.
TOTALS = (1, 24, 100, 1000, 1440, 1e6)
# Nine rows in ten come this near the total, as chemical analyses do. Parts that were unrelated would
# miss it by this many times as much.
NEAR_TOTAL, CLOSURE = 0.02, 4
# In a table of up to this many variables, a few others may stand beside the parts, which are this share.
MOST_MIXED, SHARE_OF_PARTS = 60, 0.75
LIST_SUFFIX = ".steps.json"


class Variables:
    """A table's variables, to be judged by their names, their ranges and a sample of their cells."""

    def __init__(self, table: Table, recipe: Recipe) -> None:
        self.columns = [c for c in table.with_role(recipe, Role.VARIABLE) if isinstance(c, NumberColumn)]
        self.table, self.recipe = table, recipe
        self.names = [column.name for column in self.columns]
        self.lows = np.array([column.low for column in self.columns])
        self.rows = sample_of(len(table), SAMPLE_ROWS)
        self.rows = self.rows[~recipe.excluded.mask(table.row_ids[self.rows])]

    def supplementary(self, chosen: Mask) -> Mapping[int, Role]:
        return {column.id: Role.SUPPLEMENTARY for column in compress(self.columns, chosen)}

    def cells(self, most_rows: int | None = None) -> Matrix:
        """Return a sample of the cells, or so many rows of every variable: (n, p)."""
        rows, columns = self.rows, self.columns
        if most_rows is None:
            columns = [columns[at] for at in sample_of(len(columns), SAMPLE_CELLS // max(len(rows), 100))]
        else:
            rows = rows[sample_of(len(rows), most_rows)]
        return np.array([column.values[rows] for column in columns]).T


def skewness(x: Matrix) -> Vector:
    """Return g₁ of each column, or NaN for one of two values, whose shape no transform changes: (p,)."""
    low, high = np.fmin.reduce(x, initial=np.inf), np.fmax.reduce(x, initial=-np.inf)
    if not (shaped := ((x > low) & (x < high)).any(axis=0)).any():
        return np.full(x.shape[1], np.nan)
    with np.errstate(all="ignore"):
        about = ((x - low) / (high - low)).T
        about -= row_means(about)[:, None]
        squares = about * about
        return np.where(shaped, row_means(squares * about) / row_means(squares) ** 1.5, np.nan)


def closed_parts(variables: Variables) -> Mask | None:
    """Say which variables add up to a fixed total in each row, if nearly all of them do."""
    usable = variables.lows >= 0
    if np.count_nonzero(usable) < max(3, SHARE_OF_PARTS * len(usable)):
        return None
    x = variables.cells(SAMPLE_CELLS // len(usable) + 3)
    # A blank is often a part that was not found.
    x = np.nan_to_num(x[~np.isnan(x).all(axis=1)]).clip(-1e100, 1e100)
    candidates = [usable]
    if 2 * len(usable) < len(x) and len(usable) <= MOST_MIXED:
        weights = np.linalg.lstsq(x, np.ones(len(x)), rcond=None)[0]
        candidates.insert(0, usable & (np.abs(weights - np.median(weights)) < np.median(weights) / 2))
    for parts in candidates:
        if np.count_nonzero(parts) < max(3, SHARE_OF_PARTS * len(parts)) or len(x) < 3:
            continue
        sums = (own := x[:, parts]).sum(axis=1)
        total = min(TOTALS, key=lambda total: abs(np.median(sums) / total - 1))
        miss = np.quantile(np.abs(sums - total), 0.9)
        is_closed = miss <= NEAR_TOTAL * total and CLOSURE * np.median(np.abs(sums - total)) < np.sqrt(
            own.var(axis=0).sum()
        )
        # Indicators of one category also add up to 1.
        if is_closed and np.median(np.count_nonzero(own, axis=1)) > 1:
            return parts
    return None


def _beside_parts(variables: Variables) -> Mapping[int, Role]:
    parts = closed_parts(variables)
    return {} if parts is None else variables.supplementary(~parts)


def _steps(*texts: str) -> Callable[[Variables], Sequence[StepSettings]]:
    return lambda variables: [parse_step(text) for text in texts]


def _for_counts(variables: Variables) -> Sequence[StepSettings]:
    sparse = np.count_nonzero(variables.lows > 0) < min(FEWEST_COMPLETE, len(variables.lows) / 2)
    return _steps("size-factors=poscounts" if sparse else "size-factors", "vst", "top=500")(variables)


def _equal_counts(variables: Variables) -> Mapping[int, Role]:
    """A gene that has the same count in every sample is a gene like any other once depth is allowed for."""
    return {
        c.id: Role.VARIABLE
        for c in variables.table.with_role(variables.recipe, Role.IGNORED)
        if isinstance(c, NumberColumn)
        and c.guess is CONSTANT
        and c.low > 0
        and not c.missing
        and c.id not in variables.recipe.roles
    }


def _for_trends(variables: Variables) -> Sequence[StepSettings]:
    are_changes = any(isinstance(applied.step, Difference) for applied in applied_steps(variables.table))
    return [] if are_changes else [StepSettings("diff")]


def _for_intensities(variables: Variables) -> Sequence[StepSettings]:
    sparse = any(column.missing or column.low == 0 for column in variables.columns)
    return _steps(*["zeros-missing", "present=70"] * sparse, "log", "median-level")(variables)


def _for_compositions(variables: Variables) -> Sequence[StepSettings]:
    return _steps(*["replace-zeros"] * bool((variables.lows == 0).any()), "clr")(variables)


def _for_skewed(variables: Variables) -> Sequence[StepSettings]:
    """The logarithm suits a long right tail of positive values. Yeo-Johnson takes any other."""
    skews = skewness(variables.cells(SAMPLE_ROWS))
    logged = (skews > SKEWED) & (variables.lows > 0)
    if logged.mean() >= NEARLY_ALL:
        logged = variables.lows > 0
    return [
        StepSettings(name, {} if chosen.all() else {COLUMNS.name: list(compress(variables.names, chosen))})
        for name, chosen in (("log", logged), ("yeo-johnson", (np.abs(skews) > SKEWED) & ~logged))
        if chosen.any()
    ]


def _outside_spectrum(variables: Variables) -> Mapping[int, Role]:
    found = wavelengths(variables.names)
    return {} if found is None else variables.supplementary(np.isnan(found))


@dataclass(frozen=True)
class ReadyMadeList:
    """The steps and the scaling that a field expects, why, and who says so."""

    title: Text
    why: Text
    citation: str
    steps: Callable[[Variables], Sequence[StepSettings]]
    scaling: str = "center"
    # The rule for missing cells, if it needs one.
    missing: str | None = None
    # The roles that it changes, by column id.
    roles: Callable[[Variables], Mapping[int, Role]] = lambda variables: {}

    def remedy(self, table: Table, recipe: Recipe) -> Remedy:
        """Return the change that puts it in place of the numeric steps. `table` has had its table steps."""
        variables = Variables(table, recipe)
        staying = [step for step in recipe.steps if is_table_step(step)]
        new = self.steps(variables) if variables.columns else ()
        fields = {
            "steps": (*staying, *new),
            "scaling": self.scaling,
            "missing": self.missing or recipe.missing,
        }
        return Remedy(Text("Use the steps for {kind}", kind=self.title), self.roles(variables), fields)


STEP_LISTS = {
    "counts": ReadyMadeList(
        Text("counts"),
        Text(
            "Size factors remove the sequencing depth, the VST evens out the noise, and the 500 most "
            "variable are centred, as in DESeq2's PCA."
        ),
        "Love, Huber and Anders (2014), Genome Biology 15",
        _for_counts,
        roles=_equal_counts,
    ),
    "intensities": ReadyMadeList(
        Text("intensities"),
        Text(
            "Zeros count as missing, logarithms turn fold changes into differences, and levelling the "
            "medians removes differences in how much was loaded."
        ),
        "Karpievitch, Dabney and Smith (2012), BMC Bioinformatics 13",
        _for_intensities,
        # Leaving out each sample that lacks a peak would leave few.
        missing="iterative",
    ),
    "spectra": ReadyMadeList(
        Text("spectra"),
        Text(
            "All wavelengths share one unit, so they are only centred: z-scores would inflate the noise "
            "between the peaks. Switch on SNV for scatter, or the derivative for a drifting baseline."
        ),
        "Rinnan, van den Berg and Engelsen (2009), Trends in Analytical Chemistry 28",
        lambda variables: [replace(parse_step(text), enabled=False) for text in ("snv", "savgol=11,2,1")],
        roles=_outside_spectrum,
    ),
    "compositions": ReadyMadeList(
        Text("compositions"),
        Text(
            "Parts of a whole correlate merely because they add up. Centred log-ratios compare the parts "
            "with each other instead."
        ),
        "Aitchison (1983), Biometrika 70",
        _for_compositions,
        roles=_beside_parts,
    ),
    "species": ReadyMadeList(
        Text("species"),
        Text(
            "After the Hellinger transform, sites are alike when they share species in like proportions, "
            "not when they lack the same ones."
        ),
        "Legendre and Gallagher (2001), Oecologia 129",
        _steps("hellinger"),
    ),
    "skewed": ReadyMadeList(
        Text("skewed measurements"),
        Text(
            "A long tail lets a few rows decide the components. Skewed variables get a logarithm, or "
            "Yeo-Johnson where that cannot serve, and then z-scores."
        ),
        "van den Berg and others (2006), BMC Genomics 7",
        _for_skewed,
        "zscore",
    ),
    "trends": ReadyMadeList(
        Text("trending series"),
        Text(
            "Series that trend look correlated even when they are unrelated. Their changes from one time "
            "to the next do not."
        ),
        "Granger and Newbold (1974), Journal of Econometrics 2",
        _for_trends,
        "zscore",
    ),
}


class SavedList(msgspec.Struct, forbid_unknown_fields=True):
    """The file that takes a preparation to another table. Steps name their columns, so it has no ids."""

    steps: tuple[StepSettings, ...]
    scaling: str
    missing: str
    format: int = 1


def save_list(recipe: Recipe, path: Path, progress: Progress = no_progress) -> None:
    saved = SavedList(recipe.steps, recipe.scaling, recipe.missing)
    write_bytes(msgspec.json.format(msgspec.json.encode(saved)) + b"\n", path)


def load_list(path: Path) -> Remedy:
    """Return the change that puts a saved list in place of a recipe's steps, filling and scaling."""
    try:
        saved = msgspec.json.decode(path.read_bytes(), type=SavedList)
    except OSError as error:
        raise InputError(Text("Cannot read {file}: {why}.", file=path, why=error.strerror)) from None
    except (ValueError, RecursionError):
        saved = None
    if not (saved and saved.format == 1 and saved.scaling in SCALINGS and saved.missing in MISSING_RULES):
        raise InputError(Text("{file} is not a list of steps that this version can read.", file=path))
    try:
        active_steps(Recipe(steps=tuple(replace(step, enabled=True) for step in saved.steps)))
    except InputError as error:
        raise InputError(Text("{file}: {cause}", file=path, cause=error.message)) from None
    fields = {"steps": saved.steps, "scaling": saved.scaling, "missing": saved.missing}
    return Remedy(Text("Use the steps of {file}", file=path.name), recipe=fields)
