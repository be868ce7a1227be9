"""The scree plot: each component's share of the variance, and the cut between kept and dropped."""

from collections.abc import Sequence

import numpy as np

from engine.core.text import number, tr, trn
from engine.present.charts.lines import LineChart, ReferenceLine, Scale, Series
from engine.present.pca.verdicts import Verdict, method
from engine.stats.pca.model import PcaModel
from engine.stats.pca.retention import broken_stick, kaiser_share
from engine.stats.pca.stability import ComponentStability

# Enough to show the elbow, and few enough to tell apart.
FEWEST_BARS = 15
# Under this share of the variance, ticks at whole percentages would be too few.
SMALL_SHARE = 0.03


def scree_chart(
    model: PcaModel,
    kept: int,
    stability: ComponentStability | None,
    verdicts: Sequence[Verdict] = (),
    with_rules: bool = False,
) -> LineChart:
    """`with_rules` draws the line of every retention rule in place of the cumulative share."""
    count = min(max(FEWEST_BARS, kept + kept // 4 + 2), model.rank)
    x, shares, cumulative = np.arange(1.0, count + 1), model.explained[:count], model.cumulative[:count]
    tips = [
        tr(
            "{name}: {share:.2%} of the variance\nEigenvalue {eigenvalue}\nCumulative {total:.2%}",
            name=model.name(index),
            share=shares[index],
            eigenvalue=number(float(model.eigenvalues[index]), 6),
            total=cumulative[index],
        )
        + "".join(f"\n{verdict.sentence}" for verdict in verdicts[index : index + 1])
        for index in range(count)
    ]
    note = trn(
        "The first component explains {share:.1%} of the variance.",
        "The first {n} components explain {share:.1%} of the variance.",
        kept,
        share=cumulative[kept - 1],
    )
    series = [] if with_rules else [Series(x, cumulative, tr("Cumulative"), "text", "dots", tips=tips)]
    # The noise in the changes of a series says nothing of these bars.
    if stability and stability.suggested is not None and not stability.dependence.on_changes:
        noise = stability.noise[:count]
        series.append(
            Series(
                x[: len(noise)], noise, tr("Noise ({level:g}%)", level=100 * stability.level), 4, tips=tips
            )
        )
        basis = tr(
            "Noise is the {level:g}% quantile of {n} permuted tables.",
            level=100 * stability.level,
            n=stability.repeats,
        )
        basis = method(stability) if stability.simulated else basis
        note = f"{note} {basis} {stability.dependence.assumption}"
    if with_rules:
        series.append(
            Series(x, np.full(count, kaiser_share(model)), tr("Kaiser"), "text", "dashes", tips=tips)
        )
        series.append(Series(x, broken_stick(model)[:count], tr("Broken stick"), 2, "dashes", tips=tips))
    series.append(Series(x[:kept], shares[:kept], style="bars", tips=tips))
    series += [Series(x[kept:], shares[kept:], "", "faint", "bars", tips=tips[kept:])] * (count > kept)
    some = tr("Component (first {n} of {all:,})", n=count, all=model.rank)
    return LineChart(
        Scale(some if count < model.rank else tr("Component"), "count"),
        Scale(
            tr("Share of the variance") if with_rules else tr("Share"),
            "number" if with_rules and shares[0] < SMALL_SHARE else "share",
        ),
        series,
        ReferenceLine(kept, tr("{n} kept: {share:.1%}", n=kept, share=cumulative[kept - 1]), "components"),
        note=note,
    )
