"""What each step of the Steps page says: its name, tables, formula, explanation and NumPy code."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import Template

import numpy as np

from engine.core.text import Text, listing, number, shorten, tr, trn
from engine.present.result_table import ResultTable
from engine.stats.pca.model import component_name
from engine.stats.pca.solver import SIGN_TOLERANCE, signs
from engine.stats.prepare.steps.base import InvertibleStep
from engine.stats.prepare.steps.spectra import Snv
from engine.stats.prepare.transform import FittedStep
from engine.teach.steps.calculation import CONSTANT_SD, Cell, PcaCalculation

# A larger table is read from a file instead of being written out.
MOST_WRITTEN_CELLS = 60
DATA_FILE = "X.csv"


@dataclass(frozen=True)
class PcaStep:
    """One step of the calculation: its name, its title, and the tables that it reads and computes."""

    name: Text
    title: Text
    # The keys of the tables that it reads, and of those that it makes. "inputs" is what gets centred.
    reads: tuple[str, ...]
    makes: tuple[str, ...]


STEPS = {
    "data": PcaStep(Text("Data"), Text("Start from the raw data"), (), ("data",)),
    "transform": PcaStep(Text("Transform"), Text("Transform the values"), ("data",), ("transformed",)),
    "centre": PcaStep(Text("Centre"), Text("Subtract each column's mean"), ("inputs",), ("mean", "centred")),
    "scale": PcaStep(
        Text("Scale"), Text("Divide each column by its spread"), ("centred",), ("spread", "scaled")
    ),
    "covariance": PcaStep(
        Text("Covariance"), Text("Compute the covariance matrix"), ("scaled",), ("covariance",)
    ),
    "eigen": PcaStep(
        Text("Eigenvectors"),
        Text("Find the eigenvectors and eigenvalues"),
        ("covariance",),
        ("eigenvalues", "weights"),
    ),
    "rotate": PcaStep(
        Text("Rotate"), Text("Rotate onto the eigenvectors"), ("scaled", "weights"), ("scores",)
    ),
    "keep": PcaStep(
        Text("Reduce"), Text("Keep the first components"), ("eigenvalues", "scores"), ("shares", "kept")
    ),
    "reconstruct": PcaStep(
        Text("Reconstruct"), Text("Return to the original units"), ("mean", "spread", "weights"), ("rebuilt",)
    ),
}


def tables_of(calc: PcaCalculation, step: str) -> tuple[list[str], list[str]]:
    """Return the keys of the tables that stand on the left, and of those on the right."""
    left = [calc.inputs if key == "inputs" else key for key in STEPS[step].reads]
    # Four tables do not fit one above another.
    return left, ["kept", "rebuilt"] if step == "reconstruct" else list(STEPS[step].makes)


def step_making(table: str) -> str:
    return next(key for key, step in STEPS.items() if table in step.makes)


def first_cell(calc: PcaCalculation, step: str, row: int, variables: Sequence[int]) -> Cell:
    """Return the cell to select on entering a step, following one row and one variable through the PCA.

    Of `variables`, the first is followed, and the next is its partner in the covariance.
    """
    usable = [index for index in dict.fromkeys([*variables, 0]) if index < calc.width]
    row, variable = row if row < calc.count else 0, usable[0]
    return {
        "covariance": Cell("covariance", variable, usable[:2][-1]),
        "eigen": Cell("eigenvalues", 0, 0),
        "rotate": Cell("scores", row, 0),
        "keep": Cell("shares", 1, calc.kept - 1),
    }.get(step, Cell(STEPS[step].makes[-1], row, variable))


def formula_of(calc: PcaCalculation, step: str) -> str:
    recipe, transform = calc.recipe, calc.model.pipeline.transform
    x = "u" if calc.transformed else "x"
    divisor = "n - 1" if recipe.eigenvalue_ddof else "n"
    if step == "transform":
        value = transform.formula("x_{i#}")
        own, other = value.replace("#", "j"), value.replace("#", "k")
        return {
            None: f"u_{{ij}} = {own}",
            "unit": rf"u_{{ij}} = \frac{{{own}}}{{\sqrt{{\sum_k ({other})^2}}}}",
            "snv": rf"u_{{ij}} = \frac{{{own} - m_i}}{{s_i}}",
        }[transform.rows]
    return {
        "data": rf"\mat{{X}} = [x_{{ij}}] \quad n = {calc.count:,} \quad p = {calc.width:,}",
        "centre": rf"m_j = \frac{{1}}{{n}} \sum_{{i=1}}^n {x}_{{ij}} \quad d_{{ij}} = {x}_{{ij}} - m_j",
        "scale": rf"s_j = {spread_formula(calc)} \quad z_{{ij}} = \frac{{d_{{ij}}}}{{s_j}}",
        "covariance": rf"c_{{jk}} = \frac{{1}}{{{divisor}}} \sum_{{i=1}}^n z_{{ij}} z_{{ik}}",
        "eigen": r"\mat{C} \mat{w}_k = λ_k \mat{w}_k \quad \sum_{j=1}^p w_{jk}^2 = 1",
        "rotate": r"\mat{T} = \mat{Z} \mat{W} \quad t_{ik} = \sum_{j=1}^p z_{ij} w_{jk}",
        "keep": r"\frac{λ_1 + \dots + λ_k}{λ_1 + \dots + λ_p} = "
        + f"{100 * calc.model.cumulative[calc.kept - 1]:.2f}%",
        "reconstruct": rf"\hat{{{x}}}_{{ij}} = m_j + s_j \sum_{{a=1}}^k t_{{ia}} w_{{ja}}",
    }[step]


def spread_formula(calc: PcaCalculation) -> str:
    deviation = rf"\sqrt{{\frac{{1}}{{{'n - 1' if calc.recipe.ddof else 'n'}}} \sum_i d_{{ij}}^2}}"
    return calc.spread.formula.replace("SD", deviation) if calc.spread else "1"


def explanation_of(calc: PcaCalculation, step: str) -> str:
    model = calc.model
    if step == "data" and model.pipeline.steps:
        return tr(
            "The table has been through its preparation steps: {steps}. Choose a number to follow it from "
            "the raw cell. Each row is then one point of the cloud.",
            steps=listing([fitted.step.title for fitted in model.pipeline.steps], 6),
        )
    if step == "data":
        return tr(
            "Each row is one point, and each column is one of its coordinates. PCA looks for the directions "
            "in which this cloud of {n:,} points spreads the most.",
            n=calc.count,
        )
    if step == "transform":
        return _transform_explanation(calc)
    if step == "centre":
        return tr(
            "Subtracting the means moves the cloud to the origin without changing its shape. "
            "Otherwise the first component would point at the mean instead of along the cloud."
        )
    if step == "scale":
        return _scale_explanation(calc)
    if step == "covariance":
        return tr(
            "The diagonal holds the variances, and the other entries the covariances, which are "
            "positive where two variables rise together. The ellipse shows this matrix."
        )
    if step == "eigen":
        return tr(
            "The eigenvectors are the axes of the ellipse, and each eigenvalue is the variance along one. "
            "The longest is {component}, with the variance {value}.",
            component=component_name(0),
            value=number(model.eigenvalues[0]),
        )
    if step == "rotate":
        return tr(
            "The cloud is rotated until the eigenvectors lie on the axes, and reflected if det W = "
            "−1. No distance changes, and the new coordinates, the scores, are uncorrelated."
        )
    if calc.kept == model.rank:
        return (
            tr("Every component is kept, so nothing is lost. Keep fewer to see the projection.")
            if step == "keep"
            else tr("Undo the rotation, the scaling and the centring. With every component, the data return.")
        )
    if step == "keep":
        return trn(
            "Dropping the later scores projects the cloud onto PC1. What is lost, the residuals, "
            "holds {lost:.2%} of the table's variance.",
            "Dropping the later scores projects the cloud onto {n:,} components. What is lost, the "
            "residuals, holds {lost:.2%} of the table's variance.",
            calc.kept,
            lost=1 - model.cumulative[calc.kept - 1],
        )
    if calc.transformed:
        return tr(
            "Undo the rotation, the scaling, the centring and last the transform. The result is the "
            "reconstruction: the data as approximated by the kept components."
        )
    return tr(
        "Undo the rotation, the scaling and the centring, in that order. The result is the "
        "reconstruction: the data as approximated by the kept components."
    )


def _transform_explanation(calc: PcaCalculation) -> str:
    rule = calc.model.pipeline.transform.rows
    if rule == "snv":
        return str(Snv.explanation)
    if rule == "unit":
        return tr(
            "Each row is divided by its own length, which puts every point on a sphere. Only the proportions "
            "within a row are left."
        )
    return " ".join(dict.fromkeys(str(one.step.explanation) for one in calc.model.pipeline.transform.steps))


def _scale_explanation(calc: PcaCalculation) -> str:
    if calc.spread:
        return str(calc.spread.story)
    return tr(
        "This scaling divides by nothing, so every spread is 1. The variable with the largest "
        "variance, {name}, has the most influence.",
        name=shorten(calc.model.features[int(calc.deviations.argmax())], 28),
    )


def needs_file(calc: PcaCalculation) -> bool:
    return calc.result.values.size > MOST_WRITTEN_CELLS


def data_table(calc: PcaCalculation) -> ResultTable:
    """The rows and variables used, with any gaps filled: what the first lines read."""
    names = (" ".join(name.split()) for name in calc.model.features)
    return ResultTable("X", list(zip(names, calc.result.values.T, strict=True)))


def script_to(calc: PcaCalculation, step: str) -> str:
    """Return the lines of every step up to this one."""
    return "\n\n".join(code_of(calc, key) for key in calc.steps[: calc.steps.index(step) + 1]) + "\n"


def code_of(calc: PcaCalculation, step: str) -> str:
    divisor = "(n - 1)" if calc.recipe.eigenvalue_ddof else "n"
    fixed = {
        "centre": [
            f"m = {'U' if calc.transformed else 'X'}.mean(axis=0)",
            f"D = {'U' if calc.transformed else 'X'} - m",
        ],
        "covariance": [f"C = Z.T @ Z / {divisor}"],
        "rotate": ["T = Z @ W"],
        "keep": [f"k = {calc.kept}", "share = lam / lam.sum()", "Tk = T[:, :k]"],
    }
    builders = {
        "data": _data_code,
        "transform": _transform_code,
        "scale": _scale_code,
        "eigen": _eigen_code,
        "reconstruct": _reconstruct_code,
    }
    return "\n".join(fixed[step] if step in fixed else builders[step](calc))


def _data_code(calc: PcaCalculation) -> list[str]:
    if needs_file(calc):
        source = f'np.loadtxt("{DATA_FILE}", delimiter=",", skiprows=1, ndmin=2, encoding="utf-8")'
        source = source.replace(" ndmin", "\n               ndmin")
    else:
        source = "np.array([" + ",\n              ".join(map(repr, calc.result.values.tolist())) + "])"
    return ["import numpy as np", f"X = {source}", "n, p = X.shape"]


def _transform_code(calc: PcaCalculation) -> list[str]:
    transform = calc.model.pipeline.transform
    x = "X" if not transform.steps else "L" if transform.rows else "U"
    lines = _step_lines([(fitted, fitted.step.code()) for fitted in transform.steps], "X", x)
    if not transform.rows:
        return lines
    if transform.rows == "unit":
        return [*lines, f"size = np.linalg.norm({x}, axis=1, keepdims=True)", f"U = {x} / size"]
    return [
        *lines,
        f"level = {x}.mean(axis=1, keepdims=True)",
        f"size = {x}.std(axis=1, ddof={transform.ddof}, keepdims=True)",
        f"U = ({x} - level) / size",
    ]


def _scale_code(calc: PcaCalculation) -> list[str]:
    lines = [line.format(ddof=calc.recipe.ddof) for line in calc.spread.numpy] if calc.spread else []
    if lines and calc.deviations.min() < CONSTANT_SD:
        lines.append("s = np.where(np.ptp(D, axis=0), s, np.maximum(abs(m), 1))")
    return [*(lines or ["s = np.ones(p)"]), "Z = D / s"]


def _eigen_code(calc: PcaCalculation) -> list[str]:
    model, rule = calc.model, calc.recipe.sign_rule
    lines = ["lam, W = np.linalg.eigh(C)", "lam, W = lam[::-1], W[:, ::-1]"]
    if model.rank < calc.width:
        lines.append(f"lam, W = lam[:{model.rank}], W[:, :{model.rank}]")
    largest = "big = W[abs(W).round(8).argmax(axis=0), range(len(lam))]"
    if rule == "largest":
        lines += [largest, "W *= np.sign(big)"]
    elif (np.abs(model.weights.sum(axis=0)) > SIGN_TOLERANCE).all():
        lines.append("W *= np.sign(W.sum(axis=0))")
    else:
        lines += [largest, "total = W.sum(axis=0).round(8)", "W *= np.sign(np.where(total, total, big))"]
    if flipped := np.flatnonzero(signs(model.weights, rule) < 0).tolist():
        lines.append(f"W[:, {flipped}] *= -1")
    return lines


def _reconstruct_code(calc: PcaCalculation) -> list[str]:
    transform = calc.model.pipeline.transform
    if not calc.transformed:
        return ["Xhat = m + s * (Tk @ W[:, :k].T)"]
    undone = {None: "Uhat", "unit": "size * Uhat", "snv": "level + size * Uhat"}[transform.rows]
    inverses = [(fitted, fitted.step.inverse_code) for fitted in reversed(transform.steps)]
    return [
        "Uhat = m + s * (Tk @ W[:, :k].T)",
        *(_step_lines(inverses, undone, "Xhat") or [f"Xhat = {undone}"]),
    ]


def _step_lines(steps: list[tuple[FittedStep[InvertibleStep], str]], source: str, name: str) -> list[str]:
    """Make the array `name` from the expression `source`, by each step's code in turn."""
    lines = []
    for fitted, code in steps:
        target = name
        if fitted.columns is not None:
            lines += [f"{name} = np.array({source})"] * (source != name)
            source = target = f"{name}[:, {fitted.columns.tolist()}]"
        lines.append(f"{target} = {Template(code).substitute(x=source, known=source)}")
        source = name
    return lines
