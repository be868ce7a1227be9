"""Kernel PCA: exact on a few thousand rows, and by the Nyström approximation on more."""

from collections.abc import Iterator

import numpy as np

from engine.core.arrays import Matrix, sample_of
from engine.core.notices import Notice, too_few_components
from engine.core.progress import Progress, portion
from engine.core.recipe import Recipe
from engine.core.text import Plural, Text, number, tr
from engine.present.charts.chart import Chart
from engine.present.charts.lines import LineChart, ReferenceLine, Scale, Series
from engine.present.export.script import Fit
from engine.present.export.sheets import Sheet, words
from engine.present.methods.charts import Embedding
from engine.present.methods.report import score_names
from engine.present.methods.script import IMPORT_PCA
from engine.stats.methods.kernels import LANDMARKS, Kernel, KernelModel, fit_exact, fit_nystrom, kernel_for
from engine.stats.methods.outcome import Finding, Outcome, Reduced, Task
from engine.stats.validation.folds import Fold
from engine.stats.validation.target import Labels

EXACT_ROWS, FITTED_ROWS = 3000, 20_000
# At least this many eigenvalues are reported.
LISTED = 10


def _fit(x: Matrix, task: Task, leading: int, progress: Progress) -> tuple[KernelModel, Matrix]:
    """Return the model, and the scores of the rows that it was fitted to: all of them, or a sample."""
    kernel = kernel_for(x, task.settings)
    if len(x) <= EXACT_ROWS:
        return fit_exact(x, kernel, leading)
    return fit_nystrom(x[sample_of(len(x), FITTED_ROWS, task.seed)], kernel, leading, task.seed, progress)


def reduce(task: Task, fold: Fold, labels: Labels) -> Reduced:
    model, scores = _fit(fold.x_train, task, task.settings.components, task.progress)
    if len(scores) < len(fold.x_train):
        scores = model.project(fold.x_train, task.progress)
    return Reduced(scores, model.project(fold.x_test, task.progress), _names(scores.shape[1]))


def run(task: Task) -> Outcome:
    study, settings = task.study, task.settings
    x = study.scaled
    if not settings.centre:
        x = (study.prepared.inputs / study.scaler.spread)[:, ~study.prepared.moments.constant]
    model, scores = _fit(x, task, max(settings.components, LISTED), portion(task.progress, 0, 0.2))
    fitted, count = len(scores), min(settings.components, scores.shape[1])
    scores = scores[:, :count]
    if fitted < len(x):
        task.publish(lambda: _outcome(task, model, scores, fitted))
        kept = model.turned(np.eye(len(model.shift), count))
        return _outcome(task, model, kept.project(x, portion(task.progress, 0.2, 1)), fitted)
    return _outcome(task, model, scores, fitted)


def _names(count: int) -> list[str]:
    return [f"KPC{index + 1}" for index in range(count)]


def _outcome(task: Task, model: KernelModel, scores: Matrix, fitted: int) -> Outcome:
    study, count, kernel = task.study, scores.shape[1], model.kernel
    shares, names = model.eigenvalues / model.total, _names(len(model.eigenvalues))
    rows = study.rows[sample_of(len(study.rows), len(scores), task.seed)]
    titles = [f"{name} ({share:.1%})" for name, share in zip(names[:count], shares, strict=False)]
    approximate = len(study.rows) > EXACT_ROWS
    findings = [
        Finding(
            Plural("{n} component holds", "{n} components hold", count),
            f"{shares[:count].sum():.1%}",
            Text("of the kernel's variance"),
            Text("This is not a share of the variables' variance, so it cannot be compared with PCA's."),
        ),
        Finding(
            Text("Gamma"),
            number(kernel.gamma),
            Text("Set by you") if task.settings.gamma else Text("1 / (total variance × width²)"),
            Text("scikit-learn calls it gamma, and kernlab sigma."),
        ),
        Finding(
            Text("Kernel matrix"),
            Text("Nyström") if approximate else Text("Exact"),
            Text("{rows:,} × {columns:,}", rows=fitted, columns=len(model.landmarks)),
        ),
    ]
    parameters = {"components": count, **vars(kernel), "centred": task.settings.centre}
    parameters |= {"landmarks": len(model.landmarks), "fitted_rows": fitted, "nystrom": approximate}
    parameters |= {"basis": model.basis} if approximate else {}
    numbers = {"eigenvalues": model.eigenvalues, "explained_ratio": shares}
    return Outcome(
        study,
        Chart(
            title=Text("Scores"),
            tip=Text("Each point is a row. Rows that the kernel finds alike lie together."),
        ),
        Embedding(rows, scores, names[:count], titles),
        findings,
        [_spectrum(model, count, approximate)],
        _notices(task, model, count, fitted),
        parameters=parameters,
        numbers=numbers | {"negative_eigenvalues": model.negative},
        sheets=[
            Sheet(
                "variance",
                [("component", words(names)), ("eigenvalue", model.eigenvalues), ("explained_ratio", shares)],
            )
        ],
        conventions=[
            Text("Eigenvalues are those of the centred kernel matrix, not divided by n."),
            Text("Each component's sign makes it rise with the sum of the scaled variables."),
        ],
    )


def _spectrum(model: KernelModel, count: int, approximate: bool) -> LineChart:
    values, negative = model.eigenvalues, model.negative[-3:]
    places = np.arange(1.0, len(values) + len(negative) + 1)
    lines = [
        Series(places[:count], values[:count], style="bars"),
        Series(places[count : len(values)], values[count:], colour="faint", style="bars"),
    ]
    # Those of an approximation belong to its landmarks, and are on another scale.
    if len(negative) and not approximate:
        lines.append(Series(places[len(values) :], negative, Text("Most negative"), "danger", "bars"))
    return LineChart(
        Scale(Text("Component"), "count"),
        Scale(Text("Eigenvalue")),
        lines,
        ReferenceLine(count, Text("{n} kept", n=count), "components"),
        title=Text("Eigenvalues"),
        tip=Text("The leading eigenvalues of the centred kernel matrix."),
    )


def _notices(task: Task, model: KernelModel, count: int, fitted: int) -> list[Notice]:
    notices = []
    if len(task.study.rows) > EXACT_ROWS:
        why = Text(
            "past {limit:,} rows, each row is compared with {landmarks} landmark rows instead of with all; "
            "the components are fitted to {fitted:,} rows (seed {seed}).",
            limit=EXACT_ROWS,
            landmarks=LANDMARKS,
            fitted=fitted,
            seed=task.seed,
        )
        notices.append(Notice(Text("Nyström approximation"), why))
    what = Plural(
        "{n:,} non-positive eigenvalue dropped", "{n:,} non-positive eigenvalues dropped", model.dropped
    )
    if len(model.negative):
        why = Plural(
            "{n:,} is negative ({least}), so this kernel is not an inner product on these rows.",
            "{n:,} are negative (down to {least}), so this kernel is not an inner product on these rows.",
            len(model.negative),
            least=number(float(model.negative[-1])),
        )
        notices.append(Notice(what, why))
    elif model.dropped > 1:
        # Centring always makes one of them zero.
        notices.append(Notice(what, Text("they are zero, so they hold no variance."), routine=True))
    return notices + too_few_components(count, task.settings.components)


def describe(outcome: Outcome, recipe: Recipe) -> Iterator[str]:
    settings = recipe.method
    known = outcome.parameters
    formulas = {
        "rbf": "exp(−{gamma} |x − y|²)",
        "poly": "({gamma} x·y + {coef0:g})^{degree}",
        "sigmoid": "tanh({gamma} x·y + {coef0:g})",
    }
    formula = formulas[settings.kernel].format(**{**known, "gamma": number(known["gamma"])})
    yield (
        tr("Kernel PCA used the kernel {formula} on the centred variables.", formula=formula)
        if settings.centre
        else tr("Kernel PCA used the kernel {formula}, with the means left in.", formula=formula)
    )
    if known["nystrom"]:
        yield tr(
            "It was fitted to {fitted_rows:,} observations by the Nyström approximation, "
            "with {landmarks} landmarks.",
            fitted_rows=known["fitted_rows"],
            landmarks=known["landmarks"],
        )


def script(outcome: Outcome, recipe: Recipe) -> Fit:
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
        imports = [IMPORT_PCA, "from sklearn.pipeline import make_pipeline"]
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
