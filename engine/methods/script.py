"""Each method's part of the exported analysis.py."""

from collections.abc import Callable
from dataclasses import replace

from engine.export.script import Fit, Script, assignment, script_for
from engine.export.sheets import guarded
from engine.methods.autoencoder import HELD_OUT_SHARE, MOST_INPUTS
from engine.methods.folds import MOST_ROWS
from engine.methods.kernels import LANDMARKS, Kernel
from engine.methods.network import BATCH, DECAY, DECIMALS, STEEPNESS, STEPS
from engine.methods.outcome import Outcome
from engine.methods.report import score_names
from engine.methods.study import without_target
from engine.recipe import Recipe

_PCA = "from sklearn.decomposition import PCA"
_RANKED = '''\
def ranked(merits):
    """The best first. Those that differ only by rounding keep the table's order."""
    return merits.index[np.argsort(-np.log(merits.to_numpy() + 1e-300).round(9), kind="stable")]'''


def method_script(outcome: Outcome, recipe: Recipe) -> Script | None:
    """Return the script that redoes the final fit, or None for a comparison, which has no such fit."""
    return script_of(outcome, recipe) if has_script(recipe) else None


def has_script(recipe: Recipe) -> bool:
    return recipe.method.name in _FITS


def script_of(outcome: Outcome, recipe: Recipe) -> Script:
    study = outcome.study
    fit = _FITS[recipe.method.name](outcome, recipe)
    fit = replace(fit, target=study.target.name if study.target else None)
    own = without_target(study.table, recipe)
    return script_for(study.table, own, study.features, outcome.filler or study.prepared.filler, fit)


def _kernel_pca(outcome: Outcome, recipe: Recipe) -> Fit:
    known, settings = outcome.parameters, recipe.method
    kernel = Kernel(known["kernel"], known["gamma"], known["degree"], known["coef0"])
    lines = [
        "x = scaled.to_numpy()" if settings.centre else "x = scaled.loc[:, values.nunique() > 1].to_numpy()",
        f"gamma = {settings.gamma or f'1 / (x.var(axis=0, ddof=1).sum() * {settings.width!r} ** 2)'}",
        f'kernel = dict(kernel="{kernel.kernel}", gamma=gamma, degree={kernel.degree}, coef0={kernel.coef0})',
        "fitted = x",
    ]
    if known["fitted_rows"] < len(outcome.study.rows):
        lines[-1] = f"fitted = {_sample('x', known['fitted_rows'], recipe)}"
    count = known["components"]
    if not known["nystrom"]:
        imports = ["from sklearn.decomposition import KernelPCA"]
        lines.append(f'model = KernelPCA({count}, eigen_solver="dense", **kernel).fit(fitted)')
    else:
        imports = [_PCA, "from sklearn.pipeline import make_pipeline"]
        lines.append(f"# The Nystroem approximation: each row is compared with {LANDMARKS} landmark rows.")
        if kernel.may_be_indefinite:
            imports[0] = "from sklearn.decomposition import PCA, KernelPCA"
            imports.append("from sklearn.preprocessing import FunctionTransformer")
            lines += [
                "# The kernel has negative eigenvalues, so only those well above zero are kept.",
                f"landmarks = {_sample('fitted', LANDMARKS, recipe)}",
                f'basis = KernelPCA({known["basis"]}, eigen_solver="dense", **kernel).fit(landmarks)',
                "features = FunctionTransformer(basis.transform)",
            ]
        else:
            imports.insert(1, "from sklearn.kernel_approximation import Nystroem")
            lines.append(
                f"features = Nystroem(n_components={LANDMARKS}, random_state={recipe.seed}, **kernel)"
            )
        lines.append(f'model = make_pipeline(features, PCA({count}, svd_solver="full")).fit(fitted)')
    lines += [
        "# Each component rises with the sum of the variables, or else has its largest score positive.",
        "units = model.transform(fitted)",
        "units /= np.linalg.norm(units, axis=0)",
        "lean = fitted.sum(axis=1) @ units / np.linalg.norm(fitted)",
        "scores = np.vstack([model.transform(x[at : at + 10000]) for at in range(0, len(x), 10000)])",
        "scores *= np.where(np.abs(lean) > 1e-8, np.sign(lean), signs(units))",
    ]
    names = score_names(outcome)
    return Fit("Kernel PCA", imports, "\n".join(lines), names, "largest", centred=settings.centre)


def _sample(name: str, count: int, recipe: Recipe) -> str:
    return (
        f"{name}[np.sort(np.random.default_rng({recipe.seed}).choice(len({name}), {count}, replace=False))]"
    )


def _response(outcome: Outcome) -> str:
    assert outcome.study.target is not None
    if outcome.study.target.groups:
        return "y = pd.get_dummies(target).to_numpy(float)  # a 0/1 column for each group"
    return "y = target.to_numpy(float)"


def _source(given: object) -> str:
    return "set by hand" if given else "chosen by Eigenlab's cross-validation"


def _pls(outcome: Outcome, recipe: Recipe) -> Fit:
    known = outcome.parameters
    lines = [
        _response(outcome),
        f"COMPONENTS = {known['components']}  # {_source(recipe.method.pls_components)}",
        "# Dividing by the overall size changes no weight, and makes the solver's tolerance relative.",
        "x, y = scaled.to_numpy(), y - y.mean(axis=0)",
        f"pls = PLSRegression(COMPONENTS, scale=False, tol={known['tol']}, max_iter={known['max_iter']})",
        "pls.fit(x / np.linalg.norm(x), y / np.linalg.norm(y))",
        "scores = x @ pls.x_rotations_ * signs(pls.x_weights_)",
    ]
    imports = ["from sklearn.cross_decomposition import PLSRegression"]
    return Fit("PLS", imports, "\n".join(lines), score_names(outcome), recipe.sign_rule)


def _autoencoder(outcome: Outcome, recipe: Recipe) -> Fit:
    known, linear = outcome.parameters, recipe.method.units == "linear"
    training = [
        "# A fifth of the rows is held out: the filling, the scaling and the network learn from the rest.",
        f"order = np.random.default_rng({recipe.seed}).permutation(len(values))[:{MOST_ROWS}]",
        f"train = order[round({HELD_OUT_SHARE} * len(order)) :]",
    ]
    imports, lines = ["from sklearn.neural_network import MLPRegressor"], ["x = scaled.to_numpy()"]
    if wide := len(outcome.study.features) > MOST_INPUTS:
        imports.insert(0, _PCA)
        lines += [
            f'axes = PCA({known["inputs"]}, svd_solver="full").fit(x[train]).components_.T',
            "x = x @ axes * signs(axes)",
        ]
    names = [
        "hidden_layer_sizes",
        "activation",
        "batch_size",
        "learning_rate_init",
        "shuffle",
        "random_state",
    ]
    steepening = [
        "# One step makes the weights. Steeper wide layers then keep it from resting at what PCA finds.",
        f"batch = rows[random.integers(len(rows), size={BATCH})]",
        "network.partial_fit(batch, batch.squeeze())",
        "for weights in network.coefs_[::2] + network.intercepts_[::2]:",
        f"    weights *= {STEEPNESS}",
    ]
    lines += [
        "x = x / np.sqrt(np.mean(x[train] ** 2))",
        "network = MLPRegressor(",
        *(f"    {name}={known[name]!r}," for name in names),
        f"    alpha={0.0 if linear else f'{DECAY} * x.shape[1] / len(train)'},",
        ")",
        "# Training magnifies rounding error, so another processor or library version may end elsewhere.",
        f"random = np.random.default_rng({recipe.seed})",
        f"rows = x[train].round({DECIMALS}).astype(np.float32)",
        *([] if linear else steepening),
        f"for _ in range({known['rounds']}):",
        f"    batches = rows[random.integers(len(rows), size={STEPS} * {BATCH})]",
        "    network.partial_fit(batches, batches.squeeze())",
        "# The first half of the network is the encoder.",
        "scores = x",
        f"for weights, bias in zip(network.coefs_[:{1 if linear else 2}], network.intercepts_):",
        "    scores = scores @ weights + bias" if linear else "    scores = np.tanh(scores @ weights + bias)",
    ]
    rule = recipe.sign_rule if wide else None
    return Fit("An auto-encoder", imports, "\n".join(lines), score_names(outcome), rule, training=training)


def _selection(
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
        lines[-1:] = [
            f'weights = PCA({len(names)}, svd_solver="full").fit(chosen).components_.T',
            "scores = chosen.to_numpy() @ weights * signs(weights)",
        ]
    heading = f"{title}, then PCA"
    return Fit(
        heading, [_PCA, *imports], "\n".join(lines), names, recipe.sign_rule, functions=[_RANKED] * ranks
    )


def _variance(outcome: Outcome, recipe: Recipe) -> Fit:
    lines = [f"selected = ranked(scaled.var())[:{outcome.parameters['keep']}]"]
    if recipe.scaling == "zscore":
        lines = [
            "# Z-scores all have the variance 1, so the ranking is of the values before scaling.",
            lines[0].replace("scaled", "values"),
        ]
    return _selection("Selection by variance", outcome, recipe, lines, ranks=True)


def _correlation(outcome: Outcome, recipe: Recipe) -> Fit:
    known, target = outcome.parameters, outcome.study.target
    lines = ["units = scaled.loc[:, values.nunique() > 1]", "units = units / np.linalg.norm(units, axis=0)"]
    if target and target.groups:
        lines += [
            "groups = units.groupby(target)",
            "closeness = np.sqrt((groups.sum() * groups.mean()).sum())  # the correlation ratio",
        ]
    elif target:
        lines.append("closeness = units.corrwith(target.astype(float)).abs()")
    lines += [
        "selected = []",
        f"for name in {'ranked(closeness)' if target else 'units'}:",
        f"    if len(selected) == {known['keep']}:",
        "        break",
        "    correlations = (units[name] @ units[selected]).abs().clip(upper=1)",
        f"    if (correlations <= {known['correlation_limit']}).all():",
        "        selected.append(name)",
    ]
    return _selection("Selection by correlation", outcome, recipe, lines, ranks=target is not None)


def _lasso(outcome: Outcome, recipe: Recipe) -> Fit:
    known, target = outcome.parameters, outcome.study.target
    estimator = "MultiTaskLasso" if target and target.groups else "Lasso"
    lines = [
        _response(outcome),
        f"PENALTY = {known['penalty']!r}  # {_source(recipe.method.penalty)}",
        f"lasso = {estimator}(PENALTY, tol={known['tol']}, max_iter={known['max_iter']}).fit(scaled, y)",
        "sizes = np.linalg.norm(np.atleast_2d(lasso.coef_), axis=0) * np.linalg.norm(scaled, axis=0)",
        "selected = scaled.columns[sizes > 1e-9 * np.linalg.norm(y - y.mean(axis=0))]",
    ]
    return _selection("The LASSO", outcome, recipe, lines, f"from sklearn.linear_model import {estimator}")


def _genetic(outcome: Outcome, recipe: Recipe) -> Fit:
    assert outcome.selected is not None
    lines = [
        f"# The search is not redone here: this is the subset that Eigenlab found (seed {recipe.seed}).",
        assignment("selected", [guarded(outcome.study.features[index]) for index in outcome.selected]),
    ]
    return _selection("The subset from a genetic search", outcome, recipe, lines)


_FITS: dict[str, Callable[[Outcome, Recipe], Fit]] = {
    "kernel-pca": _kernel_pca,
    "pls": _pls,
    "autoencoder": _autoencoder,
    "variance": _variance,
    "correlation": _correlation,
    "lasso": _lasso,
    "genetic": _genetic,
}
