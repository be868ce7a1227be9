"""The exported analysis.py of a method, and the pieces that the methods' own `script`s share."""

from dataclasses import replace

from engine.core.recipe import Recipe
from engine.present.export.script import ROW_RULES, Fit, Script, script_for
from engine.present.methods.report import score_names
from engine.stats.methods.catalogue import METHODS
from engine.stats.methods.outcome import Outcome
from engine.stats.methods.study import without_target

IMPORT_PCA = "from sklearn.decomposition import PCA"
_RANKED = '''\
def ranked(merits):
    """The best first. Those that differ only by rounding keep the table's order."""
    return merits.index[np.argsort(-np.log(merits.to_numpy() + 1e-300).round(9), kind="stable")]'''


def method_script(outcome: Outcome, recipe: Recipe) -> Script | None:
    """Return the script that redoes the final fit, or None for a comparison, which has no such fit."""
    return script_of(outcome, recipe) if has_script(recipe) else None


def has_script(recipe: Recipe) -> bool:
    return METHODS[recipe.method.name].family != "compare"


def script_of(outcome: Outcome, recipe: Recipe) -> Script:
    study = outcome.study
    fit = METHODS[recipe.method.name].module.script(outcome, recipe)
    fit = replace(fit, target=study.target.name if study.target else None)
    own = without_target(study.table, recipe)
    return script_for(study.table, own, study.rows, outcome.pipeline or study.prepared.pipeline, fit)


def response(outcome: Outcome) -> str:
    assert outcome.study.target is not None
    if outcome.study.target.groups:
        return "y = pd.get_dummies(target).to_numpy(float)  # a 0/1 column for each group"
    return "y = target.to_numpy(float)"


def source(given: object) -> str:
    return "set by hand" if given else "chosen by Eigenlab's cross-validation"


def selection_fit(
    title: str, outcome: Outcome, recipe: Recipe, lines: list[str], *imports: str, ranks: bool = False
) -> Fit:
    """The lines make the list `selected`, whose PCA gives the scores."""
    names = score_names(outcome)
    lines = [
        *lines,
        "chosen = scaled.loc[:, scaled.columns.isin(selected)]",
        'print("Selected:", list(chosen))',
        "scores = np.empty((len(chosen), 0))",
    ]
    if names:
        rule = outcome.study.prepared.pipeline.transform.rows
        lines[-1:] = [
            *(
                [
                    "values = values[list(chosen)]",
                    ROW_RULES[rule].format(ddof=recipe.ddof),
                    "chosen = values - values.mean()",
                ]
                if rule
                else []
            ),
            f'weights = PCA({len(names)}, svd_solver="full").fit(chosen).components_.T',
            "scores = chosen.to_numpy() @ weights * signs(weights)",
        ]
    heading = f"{title}, then PCA"
    return Fit(
        heading,
        [IMPORT_PCA, *imports],
        "\n".join(lines),
        names,
        recipe.sign_rule,
        functions=[_RANKED] * ranks,
    )
