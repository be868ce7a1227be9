"""What the checks of engine.stats.validation.stability come to, in one plain sentence a component."""

from dataclasses import dataclass
from itertools import groupby
from math import ceil, log
from typing import Literal

from engine.core.notices import Remedy
from engine.core.table import Column
from engine.core.text import Plural, Text, shorten
from engine.stats.pca.model import Model, component_name
from engine.stats.validation.stability import ROUNDING, Trust

Kind = Literal["sound", "loose", "tied", "arbitrary", "pulled", "size", "noise"]

# Beyond this many degrees, resampling changes which variables a component seems to be about.
STEADY_SWING = 30
# A near-tie is this close, and passes Anderson's test of equality: χ² on two degrees of freedom, at 95%.
TIED_RATIO, TIED_STATISTIC = 2 / 3, 5.991
HEAVY_SHARE = 0.25
FOLLOWS_TOTALS = 0.9
# Resamples of fewer rows repeat each other too much to show that a small component is steady.
FEWEST_FOR_DETAIL = 10


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    sentence: Text
    # The position in the table of the row that the sentence names.
    row: int | None = None
    remedy: Remedy | None = None


def suggestion(trust: Trust) -> Text:
    if not trust.suggested:
        return Text("No component beats noise")
    return Plural("{n:,} component beats noise", "{n:,} components beat noise", trust.suggested)


def meaning(trust: Trust) -> Text:
    if not trust.suggested:
        return Text("Unrelated variables would give components as large, so there is little to summarise.")
    return Text(
        "To beat noise is to sum up more variance than variables with nothing in common would by chance."
    )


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


def verdicts(model: Model, trust: Trust, naming: Column | None = None) -> list[Verdict]:
    """`naming` is the column that holds the rows' names."""
    return [_verdict(model, trust, component, naming) for component in range(len(trust.swing))]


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


def _verdict(model: Model, trust: Trust, component: int, naming: Column | None) -> Verdict:
    """The gravest finding speaks."""
    name, swing = component_name(component), ceil(trust.swing[component] - 1e-4) or 1
    if len(model.features) == 1:
        return Verdict(
            "noise", Text("{name} is the one variable itself: there is nothing to combine.", name=name)
        )
    tie, is_noise = _tie(model, component), component >= trust.suggested
    if tie and tie.kind == "arbitrary":
        return tie
    # In a wide table, components of noise go to the noisiest rows one by one, however ordinary those are.
    if not (is_noise and model.count <= len(model.features)) and (
        pull := _pull(model, trust, component, naming)
    ):
        return pull
    if is_noise and (tie or swing > STEADY_SWING or model.count < FEWEST_FOR_DETAIL):
        return _mere_noise(component, component)
    if is_noise:
        detail = Text(
            "{name} is too small to beat noise, but steady to within {swing}°: "
            "it is worth plotting, as a detail.",
            name=name,
            swing=swing,
        )
        return Verdict("noise", detail)
    if trust.with_totals[component] >= FOLLOWS_TOTALS:
        return _size(model, trust, component)
    if tie:
        return tie
    if swing > STEADY_SWING:
        loose = Text(
            "{name} beats noise, but resampling swings it by up to {swing}°: read only its broad pattern.",
            name=name,
            swing=swing,
        )
        return Verdict("loose", loose)
    sound = Text(
        "{name} beats noise, and resampling moves it by under {swing}°: it can be trusted.",
        name=name,
        swing=swing,
    )
    return Verdict("sound", sound)


def _tie(model: Model, component: int) -> Verdict | None:
    if (other := _nearest_neighbour(model, component)) is None:
        return None
    first, second = sorted((component, other))
    ratio = float(model.eigenvalues[second] / model.eigenvalues[first])
    names = {"first": component_name(first), "second": component_name(second)}
    if ratio > 1 - ROUNDING:
        exact = Text(
            "{name} is arbitrary: {first} and {second} are exactly tied, so any direction in "
            "their plane would do.",
            name=component_name(component),
            **names,
        )
        return Verdict("arbitrary", exact)
    if ratio > TIED_RATIO and (model.count - 1) * log((1 + ratio) ** 2 / (4 * ratio)) < TIED_STATISTIC:
        near = Text("{first} and {second} are nearly tied: read their plane, not their directions.", **names)
        return Verdict("tied", near)
    return None


def _pull(model: Model, trust: Trust, component: int, naming: Column | None) -> Verdict | None:
    row, share = int(trust.heaviest_row[component]), float(trust.heaviest_share[component])
    if not _is_pulled(share, model.count):
        return None
    which = Text("row {row:,}", row=row + 1)
    if naming and naming.text(row):
        which = Text("{label} (row {row:,})", label=shorten(naming.text(row)), row=row + 1)
    sentence = Text(
        "{name} leans on {row}, which alone gives {share:.0%} of it: check that row.",
        name=component_name(component),
        row=which,
        share=share,
    )
    return Verdict("pulled", sentence, row)


def _size(model: Model, trust: Trust, component: int) -> Verdict:
    remedy = Remedy(Text("Use SNV"), recipe={"scaling": "snv"})
    advice = Text("To take that out, scale the rows: SNV or unit-length rows.")
    if trust.of_counts and not model.transform.log:
        # Without the logarithm, the few largest counts would decide everything.
        remedy = Remedy(Text("Use both"), recipe={"scaling": "snv", "log": True, "plus_one": True})
        advice = Text("For counts, take log(x + 1) and scale the rows by SNV.")
    sentence = Text(
        "{name} follows the rows' totals (|r| = {r:.2f}), so it may show only their size, such as "
        "library size. {advice}",
        name=component_name(component),
        r=float(trust.with_totals[component]),
        advice=advice,
    )
    return Verdict("size", sentence, remedy=remedy)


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
