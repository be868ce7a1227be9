"""What each step says: its name, its tables, its formula and its two sentences."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.core.text import Text, number, shorten, tr, trn
from engine.stats.pca.model import component_name
from engine.teach.steps.walk import Cell, Walk


@dataclass(frozen=True)
class Step:
    name: Text
    title: Text
    # The keys of the tables that it reads, and of those that it makes. "inputs" is what gets centred.
    reads: tuple[str, ...]
    makes: tuple[str, ...]


STEPS = {
    "data": Step(Text("Data"), Text("Start from the raw data"), (), ("data",)),
    "transform": Step(Text("Transform"), Text("Transform the values"), ("data",), ("transformed",)),
    "centre": Step(Text("Centre"), Text("Subtract each column's mean"), ("inputs",), ("mean", "centred")),
    "scale": Step(
        Text("Scale"), Text("Divide each column by its spread"), ("centred",), ("spread", "scaled")
    ),
    "covariance": Step(
        Text("Covariance"), Text("Measure how the variables vary together"), ("scaled",), ("covariance",)
    ),
    "eigen": Step(
        Text("Eigenvectors"),
        Text("Find the eigenvectors and eigenvalues"),
        ("covariance",),
        ("eigenvalues", "weights"),
    ),
    "rotate": Step(Text("Rotate"), Text("Rotate onto the eigenvectors"), ("scaled", "weights"), ("scores",)),
    "keep": Step(
        Text("Keep"), Text("Keep the first components"), ("eigenvalues", "scores"), ("shares", "kept")
    ),
    "reconstruct": Step(
        Text("Reconstruct"),
        Text("Return to the original units"),
        ("mean", "spread", "weights"),
        ("rebuilt",),
    ),
}


def tables_of(walk: Walk, step: str) -> tuple[list[str], list[str]]:
    """Return the keys of the tables that stand on the left, and of those on the right."""
    left = [walk.inputs if key == "inputs" else key for key in STEPS[step].reads]
    # Four tables do not fit one above another.
    return left, ["kept", "rebuilt"] if step == "reconstruct" else list(STEPS[step].makes)


def step_making(table: str) -> str:
    return next(key for key, step in STEPS.items() if table in step.makes)


def first_cell(walk: Walk, step: str, row: int, variables: Sequence[int]) -> Cell:
    """Return the number to show on coming to a step, so that one row and one variable are followed along.

    Of `variables`, the first is followed, and the next is its partner in the covariance.
    """
    usable = [index for index in dict.fromkeys([*variables, 0]) if index < walk.width]
    row, variable = row if row < walk.count else 0, usable[0]
    return {
        "covariance": Cell("covariance", variable, usable[:2][-1]),
        "eigen": Cell("eigenvalues", 0, 0),
        "rotate": Cell("scores", row, 0),
        "keep": Cell("shares", 1, walk.kept - 1),
    }.get(step, Cell(STEPS[step].makes[-1], row, variable))


def formula_of(walk: Walk, step: str) -> str:
    recipe, transform = walk.recipe, walk.model.pipeline.transform
    x = "u" if walk.transformed else "x"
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
        "data": rf"\mat{{X}} = [x_{{ij}}] \quad n = {walk.count:,} \quad p = {walk.width:,}",
        "centre": rf"m_j = \frac{{1}}{{n}} \sum_{{i=1}}^n {x}_{{ij}} \quad d_{{ij}} = {x}_{{ij}} - m_j",
        "scale": rf"s_j = {spread_formula(walk)} \quad z_{{ij}} = \frac{{d_{{ij}}}}{{s_j}}",
        "covariance": rf"c_{{jk}} = \frac{{1}}{{{divisor}}} \sum_{{i=1}}^n z_{{ij}} z_{{ik}}",
        "eigen": r"\mat{C} \mat{w}_k = λ_k \mat{w}_k \quad \sum_{j=1}^p w_{jk}^2 = 1",
        "rotate": r"\mat{T} = \mat{Z} \mat{W} \quad t_{ik} = \sum_{j=1}^p z_{ij} w_{jk}",
        "keep": r"\frac{λ_1 + \dots + λ_k}{λ_1 + \dots + λ_p} = "
        + f"{100 * walk.model.cumulative[walk.kept - 1]:.2f}%",
        "reconstruct": rf"\hat{{{x}}}_{{ij}} = m_j + s_j \sum_{{a=1}}^k t_{{ia}} w_{{ja}}",
    }[step]


def spread_formula(walk: Walk) -> str:
    deviation = rf"\sqrt{{\frac{{1}}{{{'n - 1' if walk.recipe.ddof else 'n'}}} \sum_i d_{{ij}}^2}}"
    return walk.spread.formula.replace("SD", deviation) if walk.spread else "1"


def sentences_of(walk: Walk, step: str) -> str:
    model = walk.model
    if step == "data":
        return tr(
            "Each row is one point, and each column is one of its coordinates. PCA looks for the directions "
            "in which this cloud of {n:,} points spreads the most.",
            n=walk.count,
        )
    if step == "transform":
        return _transform_sentences(walk)
    if step == "centre":
        return tr(
            "Subtracting the means slides the cloud to the origin without changing its shape. Otherwise the "
            "first direction would point at the cloud instead of along it."
        )
    if step == "scale":
        return _scale_sentences(walk)
    if step == "covariance":
        return tr(
            "The diagonal holds each variable's variance, and the other cells say whether two variables rise "
            "together. The ellipse is this matrix as a picture."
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
            "The cloud turns until the eigenvectors lie on the axes, and flips over if their signs ask for "
            "it. No distance changes, and the new coordinates, the scores, are uncorrelated."
        )
    if walk.kept == model.rank:
        return (
            tr("Every component is kept, so nothing is lost. Keep fewer to see the points drop.")
            if step == "keep"
            else tr("Undo the rotation, the scaling and the centring. With every component, the data return.")
        )
    if step == "keep":
        return trn(
            "Dropping the later scores flattens the cloud onto PC1. What is lost, the residuals, holds "
            "{lost:.2%} of the table's variance.",
            "Dropping the later scores flattens the cloud onto {n:,} components. What is lost, the "
            "residuals, holds {lost:.2%} of the table's variance.",
            walk.kept,
            lost=1 - model.cumulative[walk.kept - 1],
        )
    if walk.transformed:
        return tr(
            "Undo the rotation, the scaling, the centring and last the transform. What comes back is the "
            "data as the kept components alone describe them."
        )
    return tr(
        "Undo the rotation, the scaling and the centring, in that order. What comes back is the data as the "
        "kept components alone describe them."
    )


def _transform_sentences(walk: Walk) -> str:
    rule = walk.model.pipeline.transform.rows
    if rule == "snv":
        return tr(
            "Each row loses its own mean and is divided by its own standard deviation. That removes a "
            "spectrum's baseline and overall size, and leaves its shape."
        )
    if rule == "unit":
        return tr(
            "Each row is divided by its own length, which puts every point on a sphere. Only the proportions "
            "within a row are left."
        )
    return " ".join(dict.fromkeys(str(one.step.explanation) for one in walk.model.pipeline.transform.steps))


def _scale_sentences(walk: Walk) -> str:
    if walk.spread:
        return str(walk.spread.story)
    return tr(
        "This scaling leaves the columns as they are, so every spread is 1. The widest variable, {name}, "
        "will count for the most.",
        name=shorten(walk.model.features[int(walk.deviations.argmax())], 28),
    )
