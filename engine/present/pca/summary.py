"""What `eigenlab analyze` prints."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.recipe import Recipe, Role
from engine.core.table import file_positions
from engine.core.text import fixed, number, shorten, tr
from engine.present.conventions import (
    conventions,
    covariance_divisor,
    divisor,
    headline,
    kept_rule,
    step_fields,
)
from engine.present.pca.cells import naming_column
from engine.stats.pca.model import PcaModel
from engine.stats.pca.new_rows import labelling_recipe
from engine.stats.pca.outliers import Distances
from engine.stats.pca.result import PcaResult
from engine.stats.pca.solution import Solution

LISTED_COMPONENTS, LISTED_VARIABLES, LISTED_WEIGHTS = 12, 30, 8
LISTED_ROWS = 20
# A sentence names at most this many variables on each side, of those with half the largest loading or more.
NAMED_VARIABLES, SALIENT_SHARE = 4, 0.5


def contrast_sentences(variables: Sequence[str], components: Sequence[str], loadings: Matrix) -> list[str]:
    """Say, for each component, which variables rise with it and which fall."""

    def side(values: Vector) -> str:
        salient = np.flatnonzero(values >= SALIENT_SHARE * np.abs(values).max())
        first = salient[np.argsort(-values[salient], kind="stable")[:NAMED_VARIABLES]]
        names, rest = ", ".join(shorten(variables[index]) for index in first), len(salient) - len(first)
        return tr("{names} and {n:,} more", names=names, n=rest) if rest else names

    def sentence(name: str, values: Vector) -> str:
        high, low = side(values), side(-values)
        if high and low:
            return tr("{name} contrasts {high} (high) with {low} (low).", name=name, high=high, low=low)
        if high:
            return tr("{name} rises with {high}.", name=name, high=high)
        return tr("{name} falls with {low}.", name=name, low=low)

    return list(map(sentence, components, loadings.T))


def rotation_method(recipe: Recipe) -> str:
    if recipe.rotation == "oblimin":
        return tr("The loadings are the pattern of a direct oblimin rotation with Kaiser's normalisation.")
    return tr("The retained loadings were rotated by varimax with Kaiser's normalisation.")


def sorted_by_component(loadings: Matrix) -> list[int]:
    """Order variables by the component that they load on most, and then by that loading."""
    sizes = np.abs(loadings)
    return [int(row) for row in np.lexsort((-sizes.max(axis=1), sizes.argmax(axis=1)))]


def _meaning_lines(model: PcaModel, recipe: Recipe) -> list[str]:
    solution, shown = Solution(model), range(min(model.kept, LISTED_WEIGHTS))
    loadings, names = solution.loadings(shown), list(map(solution.name, shown))
    sentences = contrast_sentences(model.features, names, loadings)
    if model.rotation is None:
        return sentences
    strongest = strongest_weights(model, LISTED_WEIGHTS, LISTED_VARIABLES)
    listed = [strongest[place] for place in sorted_by_component(loadings[strongest])]
    numbers = np.column_stack([loadings, model.rotation.communalities])
    rows = [[tr("Loadings"), *names, tr("Communality")]]
    rows += [[shorten(model.features[row]), *(f"{value:z.4f}" for value in numbers[row])] for row in listed]
    rows.append([tr("Explained"), *(f"{share:.2%}" for share in solution.explained[shown]), ""])
    return [rotation_method(recipe), *aligned(rows), "", *sentences]


def _rotation_fields(model: PcaModel, recipe: Recipe) -> dict[str, Any] | None:
    if (rotation := model.rotation) is None:
        return None
    return {
        "method": recipe.rotation,
        "names": [model.name(component, rotated=True) for component in range(model.kept)],
        "loadings": rotation.pattern.T.tolist(),
        "structure": rotation.structure.T.tolist(),
        "correlations": rotation.correlations.tolist(),
        "communalities": rotation.communalities.tolist(),
        "variances": rotation.variances.tolist(),
        "explained_ratio": Solution(model).explained[: model.kept].tolist(),
    }


def json_fields(result: PcaResult, recipe: Recipe) -> dict[str, Any]:
    model = result.model
    return {
        "rows": len(result.table),
        "rows_used": len(result.rows) if result.placed else model.count or None,
        "features": model.features,
        "feature_columns": file_positions(model.feature_ids),
        **{
            role.value: [c.name for c in result.table.with_role(recipe, role)]
            for role in (Role.SUBJECT, Role.TIME)
        },
        "scale": recipe.scaling,
        **step_fields(recipe),
        "divisor": divisor(recipe),
        "covariance_divisor": covariance_divisor(recipe),
        "sign_rule": recipe.sign_rule,
        "flipped": [component + 1 for component in recipe.flipped],
        "loadings_are_weights": recipe.loadings_are_weights,
        "components": model.kept,
        "eigenvalues": model.eigenvalues.tolist(),
        "explained_ratio": model.explained.tolist(),
        "weights": model.weights_of(range(model.kept)).T.tolist(),
        "loadings": model.reported_loadings(range(model.kept), recipe).T.tolist(),
        "names": list(map(model.name, range(model.kept))),
        "rotation": _rotation_fields(model, recipe),
        "conventions": conventions(result.table, recipe),
        "notices": [str(notice) for notice in result.notices],
    }


def applied_fields(new: PcaResult, found: Distances, level: float) -> dict[str, Any]:
    """Lists have an entry for each row that could be placed; `row_numbers` says which those are."""
    return {
        "rows": len(new.table),
        "row_numbers": (new.rows + 1).tolist(),
        "scores": new.scores().tolist(),
        "rotated_scores": new.model.rotation
        and Solution(new.model).scores(new, range(new.model.kept)).T.tolist(),
        "t2": found.t2.tolist(),
        "q": None if found.q is None else found.q.tolist(),
        "level": level,
        "t2_limit": found.t2_limit and found.t2_limit.value,
        "q_limit": found.q_limit and found.q_limit.value,
        "notices": [str(notice) for notice in new.notices],
    }


def applied_lines(new: PcaResult, found: Distances, level: float) -> list[str]:
    numbers = dict(Solution(new.model).columns(new)[:LISTED_WEIGHTS]) | {"T²": found.t2}
    numbers |= {} if found.q is None else {"Q": found.q}
    naming = naming_column(new.table, labelling_recipe(new.model.pipeline, new.table))
    rows = [[shorten(naming.name) if naming else tr("Row"), *numbers, ""]]
    for place, row in enumerate(new.rows[:LISTED_ROWS].tolist()):
        remark = tr("beyond a limit") if found.beyond[place] else ""
        name = shorten(naming.text(row)) if naming else ""
        rows.append([name or str(row + 1), *(f"{values[place]:z.4f}" for values in numbers.values()), remark])
    heading = tr(
        "{file}: {placed:,} of {all:,} rows placed, {odd:,} beyond the {level:.4g}% limits",
        file=new.table.name,
        placed=len(new.rows),
        all=len(new.table),
        odd=int(found.beyond.sum()),
        level=100 * level,
    )
    rest = [tr("… and {n:,} more", n=len(new.rows) - LISTED_ROWS)] if len(new.rows) > LISTED_ROWS else []
    return [
        heading,
        *(f"  - {notice}" for notice in new.notices if not notice.routine),
        *aligned(rows),
        *rest,
    ]


def as_text(result: PcaResult, recipe: Recipe) -> str:
    lines = [f"{result.table.name}: {headline(result, recipe)}"]
    lines += [f"  - {notice}" for notice in result.notices]
    lines += ["", *_variance_lines(result), "", *_weight_lines(result), ""]
    lines += [*_meaning_lines(result.model, recipe), ""]
    lines += [kept_rule(result.model, recipe), *conventions(result.table, recipe)]
    return "\n".join(lines)


def variance_rows(model: PcaModel) -> list[list[str]]:
    rows = [[tr("Component"), tr("Eigenvalue"), tr("Explained"), tr("Cumulative"), ""]]
    for index in range(min(model.rank, max(LISTED_COMPONENTS, model.kept))):
        shares = (f"{model.explained[index]:.2%}", f"{model.cumulative[index]:.2%}")
        kept = tr("kept") if index < model.kept else ""
        rows.append([model.name(index), f"{model.eigenvalues[index]:.6g}", *shares, kept])
    return rows


def _variance_lines(result: PcaResult) -> list[str]:
    rows = variance_rows(result.model)
    rest = result.model.rank - len(rows) + 1
    return aligned(rows) + ([tr("… and {n:,} more", n=rest)] if rest else [])


def strongest_weights(model: PcaModel, components: int, variables: int) -> list[int]:
    """Return, in the table's order, the variables that weigh most in the first kept components."""
    sizes = np.abs(model.weights_of(range(min(model.kept, components)))).max(axis=1)
    return sorted(np.argsort(-sizes, kind="stable")[:variables].tolist())


def _weight_lines(result: PcaResult) -> list[str]:
    model = result.model
    weights = model.weights_of(range(min(model.kept, LISTED_WEIGHTS)))
    strongest = strongest_weights(model, LISTED_WEIGHTS, LISTED_VARIABLES)
    rows = [[tr("Weights"), *map(model.name, range(weights.shape[1]))]]
    rows += [
        [shorten(model.features[row]), *(f"{weight:.4f}" for weight in weights[row])] for row in strongest
    ]
    rest = len(weights) - len(strongest)
    return aligned(rows) + ([tr("… and {n:,} weaker variables", n=rest)] if rest else [])


def aligned(rows: list[list[str]]) -> list[str]:
    """Lay cells out in columns: the first to the left, the others to the right."""

    def width(cell: str) -> int:
        return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in cell)

    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        pads = [" " * (full - width(cell)) for cell, full in zip(row, widths, strict=True)]
        rest = (pad + cell for cell, pad in zip(row[1:], pads[1:], strict=True))
        lines.append("  ".join([row[0] + pads[0], *rest]).rstrip())
    return lines


def in_line(values: Vector) -> list[str]:
    """Write a column with its decimal points in line, unless it is too small or too large for that."""
    fits = 0.1 <= np.abs(values).max(initial=0) < 1000
    return [fixed(value, 3) if fits else number(value) for value in values]
