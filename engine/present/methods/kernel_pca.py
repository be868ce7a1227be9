"""The view of kernel PCA."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from engine.core.notices import Notice, too_few_components
from engine.core.recipe import Recipe
from engine.core.text import Plural, Text, number, tr
from engine.present.charts.chart import Chart
from engine.present.charts.lines import LineChart, ReferenceLine, Scale, Series
from engine.present.methods.view import IMPORT_PCA, MethodView, Statistic
from engine.present.result_table import ResultTable, words
from engine.present.script import ScriptPart
from engine.stats.methods.base import DIMENSIONS, MethodResult
from engine.stats.methods.kernel_pca import CENTRE, EXACT_ROWS, GAMMA, LANDMARKS, WIDTH, KernelPcaModel


class KernelPcaView(MethodView[MethodResult[KernelPcaModel]]):
    """The scores, and the eigenvalues of the centred kernel matrix."""

    @property
    def approximate(self) -> bool:
        return bool(self.result.model.map.basis)

    @property
    def picture(self) -> Chart:
        return Chart(
            title=Text("Scores"),
            tip=Text("Each point is a row. Rows that the kernel finds similar lie together."),
        )

    @property
    def statistics(self) -> list[Statistic]:
        model, count = self.result.model, self.result.model.count
        return [
            Statistic(
                Plural("{n} component holds", "{n} components hold", count),
                f"{self.numbers['explained_ratio'][:count].sum():.1%}",
                Text("of the kernel's variance"),
                Text("This is not a share of the variables' variance, so it cannot be compared with PCA's."),
            ),
            Statistic(
                Text("Gamma"),
                number(model.map.kernel.gamma),
                Text("Set by you") if GAMMA.of(self.values) else Text("1 / (total variance × width²)"),
                Text("scikit-learn calls it gamma, and kernlab sigma."),
            ),
            Statistic(
                Text("Kernel matrix"),
                Text("Nyström") if self.approximate else Text("Exact"),
                Text("{rows:,} × {columns:,}", rows=model.fitted_rows, columns=len(model.map.landmarks)),
            ),
        ]

    def _charts(self) -> list[Chart]:
        model, count = self.result.model.map, self.result.model.count
        values, negative = model.eigenvalues, model.negative[-3:]
        places = np.arange(1.0, len(values) + len(negative) + 1)
        lines = [
            Series(places[:count], values[:count], style="bars"),
            Series(places[count : len(values)], values[count:], colour="faint", style="bars"),
        ]
        # Those of an approximation belong to its landmarks, and are on another scale.
        if len(negative) and not self.approximate:
            lines.append(Series(places[len(values) :], negative, Text("Most negative"), "danger", "bars"))
        return [
            LineChart(
                Scale(Text("Component"), "count"),
                Scale(Text("Eigenvalue")),
                lines,
                ReferenceLine(count, Text("{n} kept", n=count), DIMENSIONS.name),
                title=Text("Eigenvalues"),
                tip=Text("The leading eigenvalues of the centred kernel matrix."),
            )
        ]

    def tables(self) -> list[ResultTable]:
        values, shares = self.numbers["eigenvalues"], self.numbers["explained_ratio"]
        names = words(self.result.model.names(len(values)))
        return [
            ResultTable(
                "variance", [("component", names), ("eigenvalue", values), ("explained_ratio", shares)]
            )
        ]

    def summary_rows(self) -> list[list[str]]:
        pairs = zip(self.numbers["eigenvalues"], self.numbers["explained_ratio"], strict=True)
        rows = ([str(n), f"{value:.6g}", f"{share:.2%}"] for n, (value, share) in enumerate(pairs, 1))
        return [[tr("Component"), tr("Eigenvalue"), tr("Explained")], *rows]

    @property
    def parameters(self) -> dict[str, Any]:
        model = self.result.model
        known = {"components": model.count, **vars(model.map.kernel), "centred": CENTRE.of(self.values)}
        known |= {
            "landmarks": len(model.map.landmarks),
            "fitted_rows": model.fitted_rows,
            "nystrom": self.approximate,
        }
        return known | ({"basis": model.map.basis} if self.approximate else {})

    @property
    def numbers(self) -> dict[str, Any]:
        found = self.result.model.map
        return {
            "eigenvalues": found.eigenvalues,
            "explained_ratio": found.eigenvalues / found.total,
            "negative_eigenvalues": found.negative,
        }

    @property
    def conventions(self) -> list[Text]:
        return [
            Text("Eigenvalues are those of the centred kernel matrix, not divided by n."),
            Text("Each component's sign makes it rise with the sum of the scaled variables."),
        ]

    def _notices(self) -> list[Notice]:
        model, notices = self.result.model.map, []
        if self.approximate:
            why = Text(
                "past {limit:,} rows, each row is compared with {landmarks} landmark rows "
                "instead of with all; "
                "the components are fitted to {fitted:,} rows (seed {seed}).",
                limit=EXACT_ROWS,
                landmarks=LANDMARKS,
                fitted=self.result.model.fitted_rows,
                seed=self.recipe.seed,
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
        return notices + too_few_components(self.result.model.count, DIMENSIONS.of(self.values))

    def _sentences(self) -> Iterator[str]:
        known = self.parameters
        formulas = {
            "rbf": "exp(−{gamma} |x − y|²)",
            "poly": "({gamma} x·y + {coef0:g})^{degree}",
            "sigmoid": "tanh({gamma} x·y + {coef0:g})",
        }
        formula = formulas[known["kernel"]].format(**{**known, "gamma": number(known["gamma"])})
        yield (
            tr("Kernel PCA used the kernel {formula} on the centred variables.", formula=formula)
            if known["centred"]
            else tr("Kernel PCA used the kernel {formula}, with the means left in.", formula=formula)
        )
        if known["nystrom"]:
            yield tr(
                "It was fitted to {fitted_rows:,} observations by the Nyström approximation, "
                "with {landmarks} landmarks.",
                fitted_rows=known["fitted_rows"],
                landmarks=known["landmarks"],
            )

    def _script(self) -> ScriptPart:
        known, recipe, kernel = self.parameters, self.recipe, self.result.model.map.kernel
        centred, gamma, width = known["centred"], GAMMA.of(self.values), WIDTH.of(self.values)
        lines = [
            "x = scaled.to_numpy()" if centred else "x = scaled.loc[:, values.nunique() > 1].to_numpy()",
            f"gamma = {gamma or f'1 / (x.var(axis=0, ddof=1).sum() * {width!r} ** 2)'}",
            f'kernel = dict(kernel="{kernel.kernel}", gamma=gamma, '
            f"degree={kernel.degree}, coef0={kernel.coef0})",
            "fitted = x",
        ]
        if known["fitted_rows"] < len(self.data.rows):
            lines[-1] = f"fitted = {_sample('x', known['fitted_rows'], recipe)}"
        count = known["components"]
        if not known["nystrom"]:
            imports = ["from sklearn.decomposition import KernelPCA"]
            lines.append(f'model = KernelPCA({count}, eigen_solver="dense", **kernel).fit(fitted)')
        else:
            imports = [IMPORT_PCA, "from sklearn.pipeline import make_pipeline"]
            lines.append(
                f"# The Nystroem approximation: each row is compared with {LANDMARKS} landmark rows."
            )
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
        return ScriptPart(
            "Kernel PCA", imports, "\n".join(lines), self.score_names, "largest", centred=centred
        )


def _sample(name: str, count: int, recipe: Recipe) -> str:
    return (
        f"{name}[np.sort(np.random.default_rng({recipe.seed}).choice(len({name}), {count}, replace=False))]"
    )
