"""The lines of NumPy that match each step. Run one after another, they give the numbers of the walk."""

from string import Template

import numpy as np

from engine.present.export.sheets import Sheet
from engine.stats.pca.solver import SIGN_TOLERANCE, signs
from engine.stats.prepare.steps.base import InvertibleStep
from engine.stats.prepare.transform import FittedStep
from engine.teach.steps.walk import Walk

# A larger table is read from a file instead of being written out.
MOST_WRITTEN_CELLS = 60
DATA_FILE = "X.csv"


def needs_file(walk: Walk) -> bool:
    return walk.result.values.size > MOST_WRITTEN_CELLS


def data_sheet(walk: Walk) -> Sheet:
    """The rows and variables used, with any gaps filled: what the first lines read."""
    names = (" ".join(name.split()) for name in walk.model.features)
    return Sheet("X", list(zip(names, walk.result.values.T, strict=True)))


def script_to(walk: Walk, step: str) -> str:
    """Return the lines of every step up to this one."""
    return "\n\n".join(lines_of(walk, key) for key in walk.steps[: walk.steps.index(step) + 1]) + "\n"


def lines_of(walk: Walk, step: str) -> str:
    divisor = "(n - 1)" if walk.recipe.eigenvalue_ddof else "n"
    fixed = {
        "centre": [
            f"m = {'U' if walk.transformed else 'X'}.mean(axis=0)",
            f"D = {'U' if walk.transformed else 'X'} - m",
        ],
        "covariance": [f"C = Z.T @ Z / {divisor}"],
        "rotate": ["T = Z @ W"],
        "keep": [f"k = {walk.kept}", "share = lam / lam.sum()", "Tk = T[:, :k]"],
    }
    made = {"data": _data, "transform": _transform, "scale": _scale, "eigen": _eigen, "reconstruct": _rebuild}
    return "\n".join(fixed[step] if step in fixed else made[step](walk))


def _data(walk: Walk) -> list[str]:
    if needs_file(walk):
        source = f'np.loadtxt("{DATA_FILE}", delimiter=",", skiprows=1, ndmin=2, encoding="utf-8")'
        source = source.replace(" ndmin", "\n               ndmin")
    else:
        source = "np.array([" + ",\n              ".join(map(repr, walk.result.values.tolist())) + "])"
    return ["import numpy as np", f"X = {source}", "n, p = X.shape"]


def _transform(walk: Walk) -> list[str]:
    transform = walk.model.pipeline.transform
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


def _scale(walk: Walk) -> list[str]:
    lines = [line.format(ddof=walk.recipe.ddof) for line in walk.spread.numpy] if walk.spread else []
    if lines and walk.deviations.min() < 1e-12:
        lines.append("s = np.where(np.ptp(D, axis=0), s, np.maximum(abs(m), 1))")
    return [*(lines or ["s = np.ones(p)"]), "Z = D / s"]


def _eigen(walk: Walk) -> list[str]:
    model, rule = walk.model, walk.recipe.sign_rule
    lines = ["lam, W = np.linalg.eigh(C)", "lam, W = lam[::-1], W[:, ::-1]"]
    if model.rank < walk.width:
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


def _rebuild(walk: Walk) -> list[str]:
    transform = walk.model.pipeline.transform
    if not walk.transformed:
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
