"""What the checks of engine.pca.trust come to, in one plain sentence a component."""

from dataclasses import dataclass
from itertools import groupby
from math import ceil, log
from typing import Literal

from engine.pca.model import Model, component_name
from engine.pca.result import Result
from engine.pca.trust import (
    ROUNDING,
    Trust,
    assess,
    broken_stick_count,
    kaiser_count,
    kaiser_share,
    threshold_count,
)
from engine.progress import Progress, unwatched
from engine.recipe import Recipe
from engine.text import Plural, Text, number

Kind = Literal["sound", "loose", "tied", "arbitrary", "pulled", "size", "noise"]

# Beyond this many degrees, resampling changes which variables a component seems to be about.
STEADY_SWING = 30
# A near-tie is this close, and passes Anderson's test of equality: χ² on two degrees of freedom, at 95%.
TIED_RATIO, TIED_STATISTIC = 2 / 3, 5.991
HEAVY_SHARE = 0.25
FOLLOWS_TOTALS = 0.9


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    sentence: Text
    # The position in the table of the row that the sentence names.
    row: int | None = None


@dataclass(frozen=True)
class Rule:
    """One way to decide how many components to keep."""

    key: str
    title: Text
    explanation: Text
    # None while it is not known yet.
    count: int | None


def rules(model: Model, trust: Trust | None, threshold: float) -> list[Rule]:
    return [
        Rule(
            "parallel",
            Text("Parallel analysis"),
            Text(
                "Components that hold more variance than in 95% of shuffled tables, "
                "or that stand out from the noise left once the earlier ones are taken out."
            ),
            trust.suggested if trust else None,
        ),
        Rule(
            "kaiser",
            Text("Kaiser"),
            Text(
                "Components whose eigenvalue is above the mean, here {mean}. "
                "For z-scores that is 1, unless there are no more rows than variables.",
                mean=number(kaiser_share(model) * model.eigenvalues[0] / model.explained[0]),
            ),
            kaiser_count(model),
        ),
        Rule(
            "broken_stick",
            Text("Broken stick"),
            Text("Components longer than the pieces of a stick broken at random. It often keeps too few."),
            broken_stick_count(model),
        ),
        Rule(
            "threshold",
            Text("{share:.0%} of the variance", share=threshold),
            Text("The fewest components that together reach this share."),
            threshold_count(model, threshold),
        ),
    ]


def judged(result: Result, recipe: Recipe, progress: Progress = unwatched) -> tuple[Trust, list[Verdict]]:
    trust = assess(result, recipe, progress)
    return trust, verdicts(result.model, trust)


def suggestion(trust: Trust) -> Text:
    if not trust.suggested:
        return Text("No component beats noise")
    return Plural("{n:,} component beats noise", "{n:,} components beat noise", trust.suggested)


def method(trust: Trust) -> Text:
    if trust.sample and trust.scaled_up:
        return Text(
            "From {n} shuffles and {n} resamples of a sample of {rows:,} rows (seed {seed}), "
            "with the noise and the swings scaled to the whole table.",
            n=trust.repeats,
            rows=trust.sample[0],
            seed=trust.seed,
        )
    if trust.sample:
        return Text(
            "From {n} shuffles and {n} resamples of a sample of {rows:,} rows and {variables:,} variables "
            "(seed {seed}), each filled and scaled afresh. A sample can miss a weak component.",
            n=trust.repeats,
            rows=trust.sample[0],
            variables=trust.sample[1],
            seed=trust.seed,
        )
    return Text(
        "From {n} shuffles and {n} resamples of the table (seed {seed}), each filled and scaled afresh.",
        n=trust.repeats,
        seed=trust.seed,
    )


def verdicts(model: Model, trust: Trust) -> list[Verdict]:
    return [_verdict(model, trust, component) for component in range(len(trust.swing))]


def in_brief(found: list[Verdict]) -> list[Verdict]:
    """Say a tie once, and a run of components that are mere noise in one sentence."""

    def is_mere_noise(index: int) -> bool:
        return str(found[index].sentence) == str(_mere_noise(index, index).sentence)

    brief = []
    for merged, run in groupby(range(len(found)), is_mere_noise):
        places = list(run)
        brief += [_mere_noise(places[0], places[-1])] if merged else [found[index] for index in places]
    return list({str(verdict.sentence): verdict for verdict in brief}.values())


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


def _verdict(model: Model, trust: Trust, component: int) -> Verdict:
    """The gravest finding speaks."""
    name, swing = component_name(component), ceil(trust.swing[component] - 1e-4) or 1
    if len(model.features) == 1:
        return Verdict(
            "noise", Text("{name} is the one variable itself: there is nothing to combine.", name=name)
        )
    pair: dict[str, str] = {}
    if (other := _nearest_neighbour(model, component)) is not None:
        first, second = sorted((component, other))
        ratio = float(model.eigenvalues[second] / model.eigenvalues[first])
        names = {"first": component_name(first), "second": component_name(second)}
        if ratio > 1 - ROUNDING:
            tie = Text(
                "{name} is arbitrary: {first} and {second} are exactly tied, so any direction in "
                "their plane would do.",
                name=name,
                **names,
            )
            return Verdict("arbitrary", tie)
        if ratio > TIED_RATIO and (model.count - 1) * log((1 + ratio) ** 2 / (4 * ratio)) < TIED_STATISTIC:
            pair = names
    row, share = int(trust.heaviest_row[component]), float(trust.heaviest_share[component])
    if _is_pulled(share, model.count):
        pulled = Text(
            "{name} leans on row {row:,}, which alone gives {share:.0%} of it: check that row.",
            name=name,
            row=row + 1,
            share=share,
        )
        return Verdict("pulled", pulled, row)
    if component >= trust.suggested:
        if swing <= STEADY_SWING and not pair and model.count >= 10:
            return Verdict(
                "noise",
                Text(
                    "{name} is no larger than noise, but it is steady to within {swing}°: "
                    "read it as a detail.",
                    name=name,
                    swing=swing,
                ),
            )
        return _mere_noise(component, component)
    if trust.with_totals[component] >= FOLLOWS_TOTALS:
        size = Text(
            "{name} follows the rows' totals (|r| = {r:.2f}), so it may show only their size, such as "
            "library size. To take that out, scale the rows: SNV or unit-length rows.",
            name=name,
            r=float(trust.with_totals[component]),
        )
        return Verdict("size", size)
    if pair:
        return Verdict(
            "tied",
            Text("{first} and {second} are nearly tied: read their plane, not their directions.", **pair),
        )
    if swing > STEADY_SWING:
        return Verdict(
            "loose",
            Text(
                "{name} beats noise, but resampling swings it by up to {swing}°: read "
                "only its broad pattern.",
                name=name,
                swing=swing,
            ),
        )
    return Verdict(
        "sound",
        Text(
            "{name} beats noise, and resampling moves it by under {swing}°: it can be trusted.",
            name=name,
            swing=swing,
        ),
    )


def _nearest_neighbour(model: Model, component: int) -> int | None:
    others = [other for other in (component - 1, component + 1) if 0 <= other < model.rank]
    values = model.eigenvalues
    return min(others, key=lambda other: abs(log(values[other] / values[component])), default=None)


def _is_pulled(share: float, count: int) -> bool:
    """Whether one row's share is large, and larger than normal scores give once in 100 (Grubbs's test)."""
    if share < HEAVY_SHARE or count < 4:
        return False
    from scipy.special import betaincinv

    return bool(share * count / (count - 1) > betaincinv(0.5, (count - 2) / 2, 1 - 0.01 / count))
