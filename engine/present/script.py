"""analysis.py: a script that redoes an analysis from data.csv with pandas, NumPy and scikit-learn alone."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from string import Template

import numpy as np

from engine.core.arrays import Indices
from engine.core.recipe import LABEL_ROLES, Recipe, Role
from engine.core.table import Table, unique_names
from engine.io.atomic import Writer, write_bytes
from engine.present.result_table import Cells, ResultTable, cells_at, cells_of, guarded, write_csv
from engine.stats.pca.from_matrix import matrix_of, variance_power
from engine.stats.pca.model import PcaModel
from engine.stats.pca.result import PcaResult
from engine.stats.prepare import imputation
from engine.stats.prepare.pipeline import Pipeline
from engine.stats.prepare.scaling import SCALINGS
from engine.stats.prepare.steps.base import MergingStep, NumericStep
from engine.stats.prepare.steps.lineage import shareable_steps
from engine.stats.prepare.transform import FittedStep

SCRIPT, DATA = "analysis.py", "data.csv"
LISTED_NAMES = 60

ROW_RULES = {
    "unit": "values = values.div(np.linalg.norm(values, axis=1), axis=0)",
    "snv": "values = values.sub(values.mean(axis=1), axis=0).div(values.std(axis=1, ddof={ddof}), axis=0)",
}

_FILLING = f'''
def possible_range(x):
    """A column keeps its sign and its ceiling, and ends where a rating scale does or values pile up."""
    low, high = ends = np.array([np.nanmin(x, axis=0), np.nanmax(x, axis=0)])
    ceilings = np.array([{", ".join(map(repr, imputation.CEILINGS))}, np.inf])
    ceiling = ceilings[np.searchsorted(ceilings, np.maximum(-low, high))]
    rating = (high - low <= {imputation.RATING_SPAN}) & ~(np.floor(x) < x).any(axis=0)
    piled = (x == ends[:, None]).sum(axis=1) > 1
    return np.where(rating | piled, ends, [np.where(low >= 0, 0, -ceiling), np.where(high <= 0, 0, ceiling)])


def iterative_filling(learn_from, bounds, rank, rounds):
    """Regularised iterative PCA (Josse and Husson, 2012). Returns a function that fills rows."""

    def fill(rows, bounded=True):
        seen = ~np.isnan(rows)
        systems = np.einsum("np,pi,pj->nij", seen, signal, signal, optimize=True) + noise * np.eye(rank)
        targets = np.where(seen, (rows - mean) / sd, 0) @ signal
        estimate = mean + sd * (np.linalg.solve(systems, targets[..., None])[..., 0] @ signal.T)
        if bounded:  # only an exact relation may leave the possible range
            inverses = np.linalg.inv(systems)
            variance = noise * np.einsum("pi,nij,pj->np", signal, inverses, signal, optimize=True)
            exact = np.maximum(variance, noise) < {imputation.EXACT_VARIANCE}
            estimate = np.where(exact, estimate, np.fmin(np.fmax(estimate, bounds[0]), bounds[1]))
        return np.where(seen, rows, estimate)

    n, p = learn_from.shape
    filled = np.where(np.isnan(learn_from), np.nanmean(learn_from, axis=0), learn_from)
    axes = np.random.default_rng(0).normal(size=(p, rank))
    for turn in range(rounds):
        mean, sd = filled.mean(axis=0), np.where(np.ptp(filled, axis=0) > 0, filled.std(axis=0), 1)
        z = (filled - mean) / sd
        for _ in range(1 if turn else 7):  # power steps towards the leading axes
            axes = np.linalg.qr(z.T @ (z @ axes))[0]
        variances, rotation = np.linalg.eigh(np.atleast_2d(np.cov((z @ axes).T, ddof=0)))
        axes = axes @ rotation
        noise = max((z.var(axis=0).sum() - variances.sum()) / (min(n - 1, p) - rank), 1e-12)
        signal = axes * np.sqrt(np.maximum(variances - noise, 0))
        filled = fill(learn_from, bounded=False)
    return fill
'''
_SAMPLE = """\
# The filling is learned from a sample, with at least 30 values of each variable.
rows = np.random.default_rng({seed}).choice(len({known}), min({size}, len({known})), replace=False)
for name in values.columns[{known}.iloc[rows].count() < 30]:
    rows = np.union1d(rows, np.flatnonzero({known}[name].notna())[:30])"""
_FROM_MATRIX = '''\
"""PCA of the correlation or covariance matrix in {data}. Writes weights.csv; there are no scores."""

from pathlib import Path

import numpy as np
import pandas as pd

{signs}

matrix = pd.read_csv(Path(__file__).with_name("{data}"))
spread = np.diag(matrix) ** {power}
values, vectors = np.linalg.eigh(matrix / np.outer(spread, spread))
values, weights = values[::-1], vectors[:, ::-1][:, :{kept}]
weights = weights * signs(weights)
{flip}print("Eigenvalues:", values)
{names}
pd.DataFrame(weights, matrix.columns, names).to_csv("weights.csv", index_label="variable")
'''
_ROTATION = """

# The {name} rotation with Kaiser's normalisation, by gradient projection (Jennrich, 2001 and 2002).
# Starting near Eigenlab's axes gives the components the same order and signs.
{names}
{start}
spread = {spread}
loadings = weights * spread
rows = loadings / np.linalg.norm(loadings, axis=1, keepdims=True).clip(1e-12 * np.abs(loadings).max())


{criterion}


step, (axes, value, gradient) = 1.0, criterion(np.array(START))
while step > 1e-12:
    trial = criterion(axes - step * gradient)
    if value - trial[1] > step * (gradient**2).sum() / 2:
        step, (axes, value, gradient) = 2 * step, trial
    else:
        step /= 2
pattern = pd.DataFrame(loadings @ np.linalg.inv(axes).T, {variables}, ROTATED)
pattern["communality"] = (loadings**2).sum(axis=1)
pattern.to_csv("{name}_loadings.csv", index_label="variable")
"""
_CRITERIA = {
    "varimax": """def criterion(axes):
    left, _, right = np.linalg.svd(axes)
    axes = left @ right
    pattern = rows @ axes
    centred = pattern**2 - (pattern**2).mean(axis=0)
    gradient = -rows.T @ (pattern * centred)
    return axes, -(centred**2).sum() / 4, (gradient - axes @ gradient.T @ axes) / 2""",
    "oblimin": """def criterion(axes):
    axes = axes / np.linalg.norm(axes, axis=0)
    pattern = rows @ np.linalg.inv(axes).T
    others = (pattern**2).sum(axis=1, keepdims=True) - pattern**2
    gradient = -(pattern.T @ (pattern * others) @ np.linalg.inv(axes)).T
    return axes, (pattern**2 * others).sum() / 4, gradient - axes * (axes * gradient).sum(axis=0)""",
}
_ROTATED_SCORES = """\
rotated = (result[NAMES].astype(float) / spread @ axes).set_axis(ROTATED, axis=1)
pd.concat([result[LABELS], rotated], axis=1).to_csv("{name}_scores.csv", index=False)
"""
_SIGNS = {
    "sum": '''
def signs(weights):
    """Make each column's sum positive or, where that is zero, its largest entry."""
    sizes, sums = np.abs(weights), weights.sum(axis=0)
    largest = weights[(sizes >= sizes.max(axis=0) - 1e-8).argmax(axis=0), range(len(sums))]
    return np.sign(np.where(np.abs(sums) > 1e-8, sums, largest))
''',
    "largest": '''
def signs(weights):
    """Make the largest entry of each column positive."""
    sizes = np.abs(weights)
    return np.sign(weights[(sizes >= sizes.max(axis=0) - 1e-8).argmax(axis=0), range(weights.shape[1])])
''',
}


@dataclass(frozen=True)
class ScriptPart:
    """A method's part of the script. Its lines turn the frame `scaled` into the array `scores`."""

    title: str
    imports: Sequence[str]
    lines: str
    score_names: Sequence[str]
    # Which rule its `signs` function follows, if it calls one.
    sign_rule: str | None = "sum"
    # The name of a column that rows must have, which the lines know as `target`.
    target: str | None = None
    # Lines that set `train`, where the filling and the scaling learn from the rows at those positions only.
    training: Sequence[str] = ()
    centred: bool = True
    functions: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Script:
    """The code of analysis.py, and the data that it reads."""

    code: str
    data: ResultTable

    def writers(self, folder: Path) -> dict[Path, Writer]:
        return {
            folder / DATA: partial(write_csv, self.data),
            folder / SCRIPT: partial(write_bytes, self.code.encode()),
        }


def pca_script(result: PcaResult, recipe: Recipe) -> Script:
    if result.placed is None:
        return _matrix_script(result, recipe)
    model = result.model
    lines = [
        f'pca = PCA(n_components={model.kept}, svd_solver="full").fit(scaled)',
        "weights = pca.components_.T * signs(pca.components_.T)",
    ]
    if flipped := sorted(index for index in recipe.flipped if index < model.kept):
        lines.append(f"weights[:, {flipped}] *= -1  # flipped by hand")
    lines += [
        "scores = scaled.to_numpy() @ weights",
        f'print("Eigenvalues:", scores.var(axis=0, ddof={recipe.eigenvalue_ddof}))',
        'print("Shares of the variance:", pca.explained_variance_ratio_)',
    ]
    names = list(map(model.name, range(model.kept)))
    fit = ScriptPart(
        "PCA", ["from sklearn.decomposition import PCA"], "\n".join(lines), names, recipe.sign_rule
    )
    script = script_for(result.table, recipe, result.rows, model.pipeline, fit)
    if model.rotation is None:
        return script
    spread = f"scores.std(axis=0, ddof={recipe.eigenvalue_ddof})"
    code = script.code + _rotation(model, recipe, spread, "scaled.columns")
    return Script(code + _ROTATED_SCORES.format(name=recipe.rotation), script.data)


def _rotation(model: PcaModel, recipe: Recipe, spread: str, variables: str) -> str:
    if model.rotation is None:
        return ""
    return _ROTATION.format(
        name=recipe.rotation,
        spread=spread,
        variables=variables,
        names=assignment("ROTATED", [model.name(index, rotated=True) for index in range(model.kept)]),
        start=assignment("START", model.rotation.axes.round(2).tolist()),
        criterion=_CRITERIA[recipe.rotation],
    )


def _matrix_script(result: PcaResult, recipe: Recipe) -> Script:
    model = result.model
    flipped = sorted(index for index in recipe.flipped if index < model.kept)
    code = _FROM_MATRIX.format(
        data=DATA,
        signs=_SIGNS[recipe.sign_rule],
        power=variance_power(recipe),
        kept=model.kept,
        names=assignment("names", list(map(model.name, range(model.kept)))),
        flip=f"weights[:, {flipped}] *= -1  # flipped by hand\n" * bool(flipped),
    )
    code += _rotation(model, recipe, f"np.sqrt(values[:{model.kept}])", "matrix.columns")
    matrix = matrix_of(result.table, model.pipeline.variables)
    return Script(code, ResultTable("data", list(zip(model.features, matrix, strict=True))))


def script_for(table: Table, recipe: Recipe, rows: Indices, pipeline: Pipeline, fit: ScriptPart) -> Script:
    """The data hold only the rows used, and only the variables, the target and the labels.

    With table steps, they hold all the rows and the further columns that those steps read.
    Names from the table enter the code only through repr, so none of them can become code.
    """
    variables, imputer = [column.name for column in pipeline.variables], pipeline.imputer
    naming = table.with_role(recipe, *LABEL_ROLES, Role.GROUP)
    labels, chosen = [guarded(column.name) for column in naming], set(variables)
    wanted = {*chosen, fit.target, *(column.name for column in naming)}
    start, stepping, named = _table_steps(table, recipe)
    columns: list[tuple[str, Cells]] = [
        (c.name, cells_of(c)) for c in start.columns if c.name in wanted or c.name in named
    ]
    present = list(dict.fromkeys([*(name for name, _ in columns), *named]))
    placing = []
    if len(rows) < len(table):
        position = unique_names([*present, "row"])[-1]
        present.insert(0, position)
        if stepping:
            stepping += [
                assignment("LEFT_OUT", np.setdiff1d(np.arange(len(table)), rows).tolist()),
                "data = data.drop(index=LEFT_OUT).rename(lambda row: row + 1)",
                f"data = data.reset_index(names={position!r})",
            ]
        else:
            columns = [
                (position, (rows + 1).astype(float)),
                *((name, cells_at(cells, rows)) for name, cells in columns),
            ]
        placing = [
            "# Rows that were left out of the fit keep their place, blank.",
            f"result = result.astype(object).set_axis(data[{position!r}])",
            f"result = result.reindex(range(1, {len(table) + 1}))",
        ]
    text = [guarded(name) for name, cells in columns if not isinstance(cells, np.ndarray)]
    others = [guarded(name) for name in present if name not in chosen]
    if len(variables) > max(LISTED_NAMES, len(others)):
        listed = f"{assignment('OTHERS', others)}\nVARIABLES = [name for name in data if name not in OTHERS]"
    else:
        listed = assignment("VARIABLES", [guarded(name) for name in variables])

    head = [
        f'"""{fit.title}, as Eigenlab computed it. Reads {DATA} from beside it and writes scores.csv."""',
        "from pathlib import Path",
        "\n".join(["import numpy as np", "import pandas as pd", *fit.imports]),
    ]
    functions = list(dict.fromkeys(fitted.step.function for fitted in pipeline.steps if fitted.step.function))
    functions += [_FILLING] if imputer and imputer.rank else []
    functions += [_SIGNS[fit.sign_rule], *fit.functions] if fit.sign_rule else fit.functions
    reading = [
        assignment("TEXT", text),
        f'path = Path(__file__).with_name("{DATA}")',
        'data = pd.read_csv(path, dtype=dict.fromkeys(TEXT, str), keep_default_na=False, na_values=[""])',
        *stepping,
        listed,
        "LABELS = TEXT" if labels == text else assignment("LABELS", labels),
    ]
    reading += [] if fit.target is None else [f"TARGET = {guarded(fit.target)!r}"]
    writing = [
        assignment("NAMES", fit.score_names),
        "result = pd.concat([data[LABELS], pd.DataFrame(scores, scaled.index, NAMES)], axis=1).sort_index()",
        *placing,
        'result.to_csv("scores.csv", index=False)',
    ]
    # Only a column that the user insisted on can be constant.
    constants = Role.VARIABLE in recipe.roles.values()
    steps = [
        reading,
        ["values = data[VARIABLES].astype(float)", *_preparation(recipe, pipeline, fit)],
        _scaling(recipe, constants, fit),
    ]
    steps += [["target = data.loc[scaled.index, TARGET]"] * (fit.target is not None) + [fit.lines], writing]
    body = "\n\n".join("\n".join(step) for step in steps)
    return Script(
        "\n\n\n".join(["\n\n".join(head), *map(str.strip, functions), body]) + "\n",
        ResultTable("data", columns),
    )


def _table_steps(table: Table, recipe: Recipe) -> tuple[Table, list[str], dict[str, None]]:
    """Return the table for data.csv, the lines that make this one of it, and the columns they name."""
    lines, named = list[str](), dict[str, None]()
    for applied in reversed(shareable_steps(table, recipe)):
        before, step = applied.input, applied.step
        if (script := step.script(before, lambda text: repr(guarded(text)))) is None:
            break
        excluded = np.flatnonzero(recipe.excluded.mask(before.row_ids)).tolist()
        dropping = [assignment("EXCLUDED", excluded), "data = data.drop(index=EXCLUDED)"]
        lines[:0] = [
            "",
            *dropping * bool(excluded and isinstance(step, MergingStep)),
            *script.lines,
            "data = data.reset_index(drop=True)",
        ]
        made = [column.name for column in table.columns if column.id not in before.by_id]
        table, named = before, dict.fromkeys([*sorted(script.needs), *made]) | named
    # Several steps may define the same function.
    lines = [line for at, line in enumerate(lines) if not (line.startswith("def ") and line in lines[:at])]
    return table, [*lines, ""] if lines else [], named


def assignment(name: str, items: Sequence[object]) -> str:
    if len(line := f"{name} = {list(items)!r}") <= 100:
        return line
    lines = [""]
    for item in items:
        if lines[-1] and len(lines[-1]) + len(repr(item)) > 92:
            lines.append("")
        lines[-1] += f"{item!r}, "
    return f"{name} = [\n" + textwrap.indent("\n".join(map(str.rstrip, lines)), "    ") + "\n]"


def _preparation(recipe: Recipe, pipeline: Pipeline, fit: ScriptPart) -> list[str]:
    """The numeric steps and the imputation. The data have been through the table steps."""
    imputer, known = pipeline.imputer, "values.iloc[train]" if fit.training else "values"

    def applied(fitted: FittedStep[NumericStep], frame: str = "values") -> list[str]:
        part = "" if fitted.columns is None else "[columns]"
        code = Template(fitted.step.code()).substitute(x=frame + part, known=known + part)
        names = (
            [assignment("columns", [guarded(column.name) for column in fitted.own_variables])] if part else []
        )
        return [*names, f"{frame}{part} = {code}"]

    lines = [*fit.training, *(line for fitted in pipeline.steps for line in applied(fitted))]
    if not (imputer and imputer.rank):
        lines += [line for fitted in pipeline.transform.steps for line in applied(fitted)]
        return [*lines, f"values = values.fillna({known}.mean())"] if imputer else lines
    sample = known
    if imputer.rows >= (size := imputation.sample_size(len(pipeline.remaining))):
        lines.append(_SAMPLE.format(seed=recipe.seed, size=size, known=known))
        sample += ".iloc[np.sort(rows)]"
    lines.append(f"bounds = pd.DataFrame(possible_range({sample}.to_numpy()), columns=values.columns)")
    for fitted in pipeline.transform.steps:
        *naming, bounds = applied(fitted, "bounds")
        lines += [
            *naming,
            'with np.errstate(all="ignore"):  # a NaN is no bound',
            f"    {bounds}",
            applied(fitted)[-1],
        ]
    settings = f"rank={imputer.rank}, rounds={imputer.rounds}"
    return [
        *lines,
        "# Eigenlab chose the rank by cross-validation, and iterated until the filled cells settled.",
        f"fill = iterative_filling({sample}.to_numpy(), bounds.to_numpy(), {settings})",
        "values = pd.DataFrame(fill(values.to_numpy()), values.index, values.columns)",
    ]


def _scaling(recipe: Recipe, constants: bool, fit: ScriptPart) -> list[str]:
    rule = SCALINGS[recipe.scaling]
    lines = [ROW_RULES[rule.rows].format(ddof=recipe.ddof)] if rule.rows else []
    known = "values"
    if fit.training:
        lines, known = [*lines, "known = values.iloc[train]"], "known"
    scaled = f"values - {known}.mean()" if fit.centred else "values"
    if rule.spread:
        spread = rule.spread.pandas.format(ddof=recipe.ddof, known=known)
        if fit.training:
            lines.append("# A column can be constant in the training rows, and has no spread there.")
            spread += ".where(known.nunique() > 1, known.mean().abs().clip(lower=1))"
        elif constants:
            spread += ".where(values.nunique() > 1, 1)"
        scaled = f"({scaled}) / {spread}" if fit.centred else f"values / {spread}"
    return [*lines, f"scaled = {scaled}"]
