"""Finding the conventions that explain numbers from elsewhere, and saying what they are."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.core.notices import InputError
from engine.core.progress import Progress, no_progress
from engine.core.recipe import Recipe
from engine.core.text import Text, listing, number, shorten, tr, trn
from engine.present.result_table import ResultTable, words
from engine.stats.pca.analysis import Stages
from engine.stats.pca.model import component_name
from engine.teach.conventions.candidates import (
    CandidateCache,
    CandidateFit,
    other_data_variants,
    same_data_variants,
)
from engine.teach.conventions.matching import (
    CONVINCING_DIGITS,
    PLAIN,
    TRANSPOSED_SCORES,
    FitWithDivisors,
    Match,
    best_matches,
)
from engine.teach.conventions.pasted import NumberBlock, read_blocks
from engine.teach.conventions.presets import PRESETS

# Significant digits: fewer match almost anything, and the more variants are tried, the more it takes.
FEWEST_DIGITS, DIGITS_FOR_OTHER_DATA = 3, 8
# The relative error of a miss that is worth reporting, and the most numbers listed for a match.
NEAR, MOST_LISTED = 0.03, 400
DIVISORS = ((1, 1), (0, 1), (0, 0), (1, 0))


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """The verdict on pasted numbers, and the differences in convention that explain them."""

    verdict: Literal["same", "explained", "partly", "none"]
    headline: str
    reasons: list[str]
    # The recipe that gives the pasted numbers, where there is one and it is not in use already.
    recipe: Recipe | None = None
    # The pasted numbers beside Eigenlab's.
    sheet: ResultTable | None = None


@dataclass(frozen=True, eq=False)
class _MatchedFit:
    setting: FitWithDivisors
    # For each block.
    matches: list[list[Match]]

    @property
    def exact(self) -> list[Match]:
        return [match for matches in self.matches for match in matches if match.exact]

    @property
    def digits(self) -> int:
        return sum(match.block.digits for match in self.exact)

    def unexplained(self, blocks: list[NumberBlock]) -> list[NumberBlock]:
        """A whole block may be explained though the columns of its null components were not looked at."""

        def is_explained(block: NumberBlock, matches: list[Match]) -> bool:
            whole = len(matches) == 1 and matches[0].quantity.family != "series"
            covered = whole or sum(m.block.values.size for m in matches) == block.values.size
            return bool(matches) and matches[0].exact and covered

        pairs = zip(blocks, self.matches, strict=True)
        return [block for block, matches in pairs if not is_explained(block, matches)]


def _match_all(blocks: list[NumberBlock], setting: FitWithDivisors) -> _MatchedFit:
    return _MatchedFit(setting, [best_matches(block, setting) for block in blocks])


def diagnose(
    text: str, candidates: CandidateCache, stages: Stages | None = None, progress: Progress = no_progress
) -> Diagnosis:
    blocks, recipe = read_blocks(text), candidates.recipe
    if not blocks:
        raise InputError(Text("There are no numbers in this text."))
    if (digits := sum(block.digits for block in blocks)) < FEWEST_DIGITS:
        raise InputError(
            Text("So few digits would match almost anything. Give more numbers, or more digits.")
        )
    variants = list(same_data_variants(recipe))
    if digits >= DIGITS_FOR_OTHER_DATA:
        variants += other_data_variants(candidates.table, recipe, [block.labels for block in blocks])
    own: FitWithDivisors | None = None
    best: _MatchedFit | None = None
    nearest: tuple[Match, CandidateFit] | None = None
    for fit in candidates.fits(variants, stages or Stages(), progress):
        for divisors in dict.fromkeys([(recipe.ddof, recipe.eigenvalue_ddof), *DIVISORS]):
            attempt = _match_all(blocks, FitWithDivisors(fit, *divisors))
            own = own or (None if fit.causes else attempt.setting)
            if not attempt.unexplained(blocks):
                return _explained(attempt, blocks, recipe, own)
            if attempt.digits >= max(CONVINCING_DIGITS, best.digits + 1 if best else 0):
                best = attempt
            for match in attempt.matches[0][:1]:
                # A less likely cause has to come much nearer.
                if not match.exact and (nearest is None or match.error < 0.3 * nearest[0].error):
                    nearest = match, fit
    return _explained(best, blocks, recipe, own) if best else _unexplained(blocks[0], nearest, own)


def _explained(
    attempt: _MatchedFit, blocks: list[NumberBlock], own_recipe: Recipe, own: FitWithDivisors | None
) -> Diagnosis:
    setting, matches, fit = attempt.setting, attempt.exact, attempt.setting.fit
    divided = _divisor_reasons(setting, own_recipe)
    flips = _flips(matches)
    others = (rule for rule in fit.rules if rule != own_recipe.sign_rule)
    rule = next((rule for rule in others if flips and _follows(matches, fit, rule)), None)
    reasons = [*map(str, fit.causes), *divided]
    if flips:
        reasons.append(
            trn(
                "The sign of {names} is flipped. A component's sign is arbitrary, so both are right.",
                "The signs of {names} are flipped. A component's sign is arbitrary, so both are right.",
                len(flips),
                names=listing([*map(component_name, flips)], 6),
            )
        )
    reasons += dict.fromkeys(remark for match in matches for remark in _remarks(match, fit))
    if (divided or rule) and fit.centred and (tools := _tools(attempt, blocks, bool(divided))):
        reasons.append(tr("Tools with these conventions: {tools}.", tools=", ".join(tools)))

    names = ", ".join(dict.fromkeys(str(match.quantity.name) for match in matches))
    verdict: Literal["same", "explained", "partly"] = "explained" if reasons else "same"
    headline = (
        tr("Explained: these are {what}.", what=names)
        if reasons
        else tr("No difference: these are Eigenlab's {what}, to the last digit.", what=names)
    )
    if left := attempt.unexplained(blocks):
        verdict, headline = "partly", tr("Partly explained: some of these are {what}.", what=names)
        start = number(float(left[0].values[0, 0]), 8)
        reasons.append(tr("No convention explains all of the part that starts with {value}.", value=start))
    if attempt.digits < CONVINCING_DIGITS:
        reasons.append(tr("So few digits can agree by chance. Give more to be sure."))

    recipe = fit.recipe
    if divided:
        separate = None if setting.covariance_ddof == setting.ddof else setting.covariance_ddof
        recipe = recipe.changed(ddof=setting.ddof, covariance_ddof=separate)
    if rule:
        recipe = recipe.changed(sign_rule=rule, flipped=())
    else:
        recipe = recipe.changed(flipped=tuple(sorted({*recipe.flipped} ^ {*flips})))
    usable = (
        fit.centred and recipe != own_recipe and all(m.quantity is not TRANSPOSED_SCORES for m in matches)
    )
    return Diagnosis(
        verdict, headline, reasons, recipe if usable else None, _sheet(matches, fit, own, tr("Reproduced"))
    )


def _divisor_reasons(setting: FitWithDivisors, recipe: Recipe) -> list[str]:
    """The user's own divisors are tried first, so others are reached only when they make a difference."""
    reasons = []
    if setting.fit.ddof_factor(setting.ddof) != 1:
        reasons.append(
            tr("Standard deviations divide by {divisor} there.", divisor="n-1" if setting.ddof else "n")
        )
    if setting.covariance_ddof != recipe.eigenvalue_ddof:
        reasons.append(
            tr("Covariances divide by {divisor} there.", divisor="n-1" if setting.covariance_ddof else "n")
        )
    return reasons


def _flips(matches: list[Match]) -> list[int]:
    return sorted(
        {component for match in matches for component in match.components[match.signs < 0].tolist()}
    )


def _follows(matches: list[Match], fit: CandidateFit, rule: str) -> bool:
    return all((fit.rules[rule][m.components] == m.signs).all() for m in matches if m.quantity.signed)


def _tools(attempt: _MatchedFit, blocks: list[NumberBlock], by_divisor: bool) -> list[str]:
    fit, tools = attempt.setting.fit, []
    for preset in PRESETS.values():
        recipe = preset.applied_to(fit.recipe)
        theirs = _match_all(blocks, FitWithDivisors(fit, recipe.ddof, recipe.eigenvalue_ddof))
        signed_so = _follows(theirs.exact, fit, preset.sign_rule) if preset.sign_rule else by_divisor
        if theirs.digits == attempt.digits and signed_so:
            tools.append(str(preset.title))
    return tools


def _remarks(match: Match, fit: CandidateFit) -> Iterator[str]:
    height, width = match.block.values.shape
    if match.quantity.remark:
        yield str(match.quantity.remark)
    if match.quantity.family == "variables" and height < min(width, fit.width):
        yield tr(
            "The eigenvectors were read by row instead of by column. Each of these vectors holds one "
            "variable's entries in every component; a component is a column of the matrix."
        )
    elif match.across and min(height, width) > 1:
        yield tr(
            "Each row here is a component, as in scikit-learn's components_, where Eigenlab has columns. If "
            "you took the columns for components, the eigenvectors were read by row instead of by column."
        )
    if (match.components != np.arange(width)).any():
        names = listing([*map(component_name, match.components.tolist())], 6)
        reordered = tr("The components come in another order: {names}.", names=names)
        yield reordered if width > 1 else tr("This is {name}, not PC1.", name=names)


def _unexplained(
    block: NumberBlock, nearest: tuple[Match, CandidateFit] | None, own: FitWithDivisors | None
) -> Diagnosis:
    reasons, sheet, total = [], None, float(block.values.sum())
    if nearest and nearest[0].error < NEAR and block.values.size > 1:
        match, fit = nearest
        reasons.append(
            tr(
                "They are within {error:.2%} of the {what}. A mistyped value, a row more or less, or an "
                "approximate solver would do that.",
                error=max(match.error, 1e-4),
                what=match.quantity.name,
            )
        )
        reasons += [tr("That is with one more difference. {cause}", cause=cause) for cause in fit.causes]
        sheet = _sheet([match], fit, own, tr("Nearest"))
    else:
        reasons.append(
            tr(
                "Every scaling was tried, with either divisor, any signs and both layouts. Check that the "
                "same rows and variables went in, and that the components were not rotated (varimax)."
            )
        )
    is_whole = (
        1 < round(total) < 100_000
        and block.digits >= CONVINCING_DIGITS
        and abs(total - round(total)) <= min(block.units.sum() / 2, 0.05)
    )
    if own and 1 in block.values.shape and is_whole and round(total) not in (own.fit.width, 100):
        reasons.append(
            tr(
                "They add up to {total:,}, as the eigenvalues of that many z-scored variables do. Here there "
                "are {width:,}.",
                total=round(total),
                width=own.fit.width,
            )
        )
    return Diagnosis("none", tr("No convention explains these numbers."), reasons, None, sheet)


def _sheet(matches: list[Match], fit: CandidateFit, own: FitWithDivisors | None, title: str) -> ResultTable:
    """Tabulate each pasted number beside its reproduction and Eigenlab's own value."""
    names, values = [], []
    for match in matches:
        family = match.quantity.family
        ours = np.atleast_2d(PLAIN[family].of(own)) if own else np.zeros((0, 0))
        for (column, line), value in list(np.ndenumerate(match.block.values.T))[:MOST_LISTED]:
            row, component = int(match.rows[line]), int(match.components[column])
            name, place = component_name(component), 0
            if family != "series":
                theirs, mine = (
                    (f.features if family == "variables" else (f.rows + 1).tolist())
                    for f in (fit, own.fit if own else fit)
                )
                name += f", {shorten(str(theirs[row]), 18)}"
                place = mine.index(theirs[row]) if theirs[row] in mine else len(ours)
            known = place < len(ours) and component < ours.shape[1]
            names.append(name)
            values.append((value, match.expected[line, column], ours[place, component] if known else np.nan))
    titles = tr("Pasted"), title, tr("Eigenlab now")
    return ResultTable("comparison", [("", words(names)), *zip(titles, np.array(values).T, strict=True)])
