"""How many components each rule keeps, and a one-sentence verdict on each component."""

from dataclasses import dataclass
from itertools import groupby
from math import ceil, log
from typing import Literal

import numpy as np

from engine.core.notices import Remedy, Suggestion
from engine.core.recipe import Recipe
from engine.core.text import Plural, Text, number, shorten, tr
from engine.present.pca.cells import naming_column
from engine.stats.pca.library_size import are_counts
from engine.stats.pca.model import PcaModel, component_name
from engine.stats.pca.result import PcaResult
from engine.stats.pca.retention import ROUNDING, broken_stick, count_above, count_reaching, kaiser_share
from engine.stats.pca.stability import LEVEL, ComponentStability, are_tied
from engine.stats.prepare.step_lists import STEP_LISTS, Variables
from engine.stats.prepare.steps.logarithm import Log1p
from engine.stats.suggestions import open_doubt

# These words are written to the `verdicts` table, where programs read them.
VerdictKind = Literal[
    "sound", "loose", "tied", "arbitrary", "pulled", "size", "noise", "drift", "untested", "pending"
]

# Beyond this many degrees, two directions seem to be about different variables.
STABLE_ANGLE = 30
# At this |r|, the row totals account for four fifths of a component.
FOLLOWS_TOTALS = 0.9
# Bootstrap samples of fewer rows repeat each other too much to show that a small component is stable.
FEWEST_FOR_DETAIL = 10


@dataclass(frozen=True)
class RetentionRule:
    """One way to decide how many components to keep."""

    key: str
    title: Text
    explanation: Text
    # None while it is not known, and where no test is valid.
    count: int | None


def retention_rules(
    model: PcaModel, stability: ComponentStability | None, threshold: float
) -> list[RetentionRule]:
    return [
        RetentionRule(
            "parallel",
            Text("Parallel analysis"),
            Text(
                "Horn's test: components that explain more variance than in {level:g}% of tables of noise.",
                level=100 * (stability.level if stability else LEVEL),
            ),
            stability.suggested if stability else None,
        ),
        RetentionRule(
            "kaiser",
            Text("Kaiser"),
            Text(
                "Components whose eigenvalue is above the mean, here {mean}. "
                "For z-scores that is 1, unless there are no more rows than variables.",
                mean=number(kaiser_share(model) * model.eigenvalues[0] / model.explained[0]),
            ),
            count_above(model, kaiser_share(model)),
        ),
        RetentionRule(
            "broken_stick",
            Text("Broken stick"),
            Text("Components longer than the pieces of a stick broken at random. It often keeps too few."),
            count_above(model, broken_stick(model)),
        ),
        RetentionRule(
            "threshold",
            Text("{share:.0%} of the variance", share=threshold),
            Text("The fewest components that together reach this share."),
            count_reaching(model, threshold),
        ),
    ]


def finding(stability: ComponentStability) -> Text:
    """What parallel analysis found, as a heading."""
    count = stability.suggested
    if count is None:
        return Text("No valid test")
    if not count:
        return Text("No component beats noise")
    if stability.dependence.on_changes:
        return Plural(
            "{n:,} component of the changes beats noise", "{n:,} components of the changes beat noise", count
        )
    return Plural("{n:,} component beats noise", "{n:,} components beat noise", count)


def meaning(stability: ComponentStability) -> str:
    """What that finding means, and what it assumes of the rows."""
    if stability.dependence.obstacle:
        return str(stability.dependence.obstacle)
    if stability.suggested:
        said = tr(
            "By parallel analysis: to beat noise is to explain more variance than unrelated variables would."
        )
    else:
        said = tr("By parallel analysis: unrelated variables would give components as large.")
    return f"{said} {stability.dependence.assumption}"


def method(stability: ComponentStability) -> str:
    """How the test was made."""
    if stability.suggested is None:
        return ""
    if stability.simulated:
        return tr(
            "From {n} simulated tables of normal noise (seed {seed}).",
            n=stability.repeats,
            seed=stability.seed,
        )
    said = tr(
        "From {n} permutations and {n} bootstrap samples (seed {seed}), each filled and scaled afresh.",
        n=stability.repeats,
        seed=stability.seed,
    )
    if stability.sample is None:
        return said
    rows, variables = stability.sample
    if stability.extrapolated:
        sample = tr("They use a sample of {rows:,} rows, extrapolated to the whole table.", rows=rows)
    else:
        sample = tr(
            "They use a sample of {rows:,} rows and {variables:,} variables, and can miss a weak component.",
            rows=rows,
            variables=variables,
        )
    return f"{said} {sample}"


def conclusion(stability: ComponentStability) -> str:
    """The finding, its meaning and its method, as one paragraph."""
    return f"{finding(stability)}. {meaning(stability)} {method(stability)}".strip()


@dataclass(frozen=True)
class Verdict:
    """The most serious thing that the tests found about one component."""

    kind: VerdictKind
    sentence: Text
    # The position in the table of the row that the sentence names.
    row: int | None = None
    remedy: Remedy | None = None


def verdicts(result: PcaResult, recipe: Recipe, stability: ComponentStability) -> list[Verdict]:
    found = [_verdict(result, recipe, stability, component) for component in range(len(stability.top_row))]
    if not (doubt := open_doubt(result.table, recipe)):
        return found
    return [_pending(n, doubt) if each.kind == "sound" else each for n, each in enumerate(found)]


def _pending(component: int, doubt: Suggestion) -> Verdict:
    sentence = Text(
        "{name} beats noise, but do not rely on it until this is answered: {question}",
        name=component_name(component),
        question=doubt.what,
    )
    return Verdict("pending", sentence)


def in_brief(found: list[Verdict]) -> list[Verdict]:
    """Say a tie once, and a run of components that are mere noise in one sentence. Omit the untested."""

    def is_mere_noise(index: int) -> bool:
        return str(found[index].sentence) == str(_mere_noise(index, index).sentence)

    brief = []
    for merged, run in groupby(range(len(found)), is_mere_noise):
        places = list(run)
        brief += [_mere_noise(places[0], places[-1])] if merged else [found[index] for index in places]
    return list({str(each.sentence): each for each in brief if each.kind != "untested"}.values())


def _verdict(result: PcaResult, recipe: Recipe, stability: ComponentStability, component: int) -> Verdict:
    model, name, rows = result.model, component_name(component), stability.effective_rows[component]
    if len(model.features) == 1:
        return Verdict(
            "noise", Text("{name} is the one variable itself: there is nothing to combine.", name=name)
        )
    if stability.suggested is None:
        return Verdict("untested", Text("{name} has no verdict: no test is valid for these rows.", name=name))
    tie, is_noise = _tie(model, component, rows), component >= stability.suggested
    if tie and tie.kind == "arbitrary":
        return tie
    angle = max(ceil(stability.bootstrap_angle[component] - 1e-4), 1)
    # Behind unstable components, a stable one is what is left over, not a detail.
    is_stable = (stability.bootstrap_angle[stability.suggested : component + 1] <= STABLE_ANGLE).all()
    is_detail = bool(is_stable and not tie and rows >= FEWEST_FOR_DETAIL)
    if stability.angle_to_changes is not None:
        # The changes have components of their own, in an order of their own.
        apart = stability.angle_to_changes[component]
        if apart > STABLE_ANGLE and not is_noise:
            drift = Text(
                "{name} is {angle:.0f}° from the components of the changes that beat noise, so it may show "
                "only drift: do not interpret it.",
                name=name,
                angle=apart,
            )
            return Verdict("drift", drift)
        is_noise, is_detail = bool(apart > STABLE_ANGLE), False
    if stability.library_size[component] >= FOLLOWS_TOTALS and (is_detail or not is_noise):
        return _library_size(result, component, stability.library_size[component])
    # In a wide table, components of noise go to the noisiest rows one by one, however ordinary those are.
    if stability.dominated[component] and not (is_noise and model.count <= len(model.features)):
        return _dominated(result, recipe, stability, component)
    if is_noise and not is_detail:
        return _mere_noise(component, component)
    if is_noise:
        detail = Text(
            "{name} is too small to beat noise, but stable to within {angle}° in the bootstrap: "
            "it is worth plotting, as a detail.",
            name=name,
            angle=angle,
        )
        return Verdict("noise", detail)
    if tie:
        return tie
    if angle > STABLE_ANGLE:
        loose = Text(
            "{name} beats noise, but the bootstrap turns it by up to {angle}°: read only its broad pattern.",
            name=name,
            angle=angle,
        )
        return Verdict("loose", loose)
    sound = Text(
        "{name} beats noise, and the bootstrap turns it by under {angle}°: it can be trusted.",
        name=name,
        angle=angle,
    )
    return Verdict("sound", sound)


def _mere_noise(first: int, last: int) -> Verdict:
    name = component_name(first)
    if first == last:
        return Verdict("noise", Text("{name} is no larger than noise: do not interpret it.", name=name))
    run = Text(
        "{first} to {last} are no larger than noise: do not interpret them.",
        first=name,
        last=component_name(last),
    )
    return Verdict("noise", run)


def _tie(model: PcaModel, component: int, rows: float) -> Verdict | None:
    values = model.eigenvalues
    if not (others := [other for other in (component - 1, component + 1) if 0 <= other < model.rank]):
        return None
    nearest = min(others, key=lambda other: abs(log(values[other] / values[component])))
    first, second = sorted((component, nearest))
    ratio = float(values[second] / values[first])
    names = {"first": component_name(first), "second": component_name(second)}
    if ratio > 1 - ROUNDING:
        exact = Text(
            "{name} is arbitrary: {first} and {second} are exactly tied, so any direction in "
            "their plane would do.",
            name=component_name(component),
            **names,
        )
        return Verdict("arbitrary", exact)
    near = Text("{first} and {second} are nearly tied: read their plane, not their directions.", **names)
    return Verdict("tied", near) if are_tied(ratio, rows) else None


def _dominated(result: PcaResult, recipe: Recipe, stability: ComponentStability, component: int) -> Verdict:
    row, naming = int(stability.top_row[component]), naming_column(result.table, recipe)
    which = Text("row {row:,}", row=row + 1)
    if naming and naming.text(row):
        which = Text("{label} (row {row:,})", label=shorten(naming.text(row)), row=row + 1)
    sentence = Text(
        "{name} is dominated by {row}, which contributes {share:.0%} of it: check that row.",
        name=component_name(component),
        row=which,
        share=stability.top_share[component],
    )
    return Verdict("pulled", sentence, row)


def _library_size(result: PcaResult, component: int, correlation: float) -> Verdict:
    pipeline, remedy = result.model.pipeline, None
    taken = (fitted.step for fitted in (*pipeline.steps, *pipeline.transform.steps))
    first = next((step for step in taken if step.normalises or isinstance(step, Log1p)), None)
    # After log(x + 1), small counts still tell the size, whatever is then done to the rows.
    if first.normalises if first else pipeline.transform.rows:
        advice = Text("The rows are scaled already, so the totals are confounded with another difference.")
    else:
        cells = np.nan_to_num(Variables(result.table, pipeline.recipe).cells())
        steps = STEP_LISTS["counts" if are_counts(cells) else "intensities"]
        advice = Text("The steps for {kind} take that out.", kind=steps.title)
        remedy = steps.remedy(result.table, pipeline.recipe)
    sentence = Text(
        "{name} follows the raw row totals (|r| = {r:.2f}), so it may show only library size. {advice}",
        name=component_name(component),
        r=correlation,
        advice=advice,
    )
    return Verdict("size", sentence, remedy=remedy)
