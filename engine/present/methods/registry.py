"""Which view shows which method. An entry here is optional."""

from typing import Any

from engine.core.recipe import Recipe
from engine.present.methods.autoencoder import AutoEncoderView
from engine.present.methods.compare import ComparisonView
from engine.present.methods.kernel_pca import KernelPcaView
from engine.present.methods.regression import LassoView, PlsView
from engine.present.methods.selection import CorrelationView, GeneticView, SelectionView, VarianceView
from engine.present.methods.view import MethodView
from engine.stats.methods.base import MethodResult
from engine.stats.methods.selection import Selection

VIEWS: dict[str, type[MethodView[Any]]] = {
    "kernel-pca": KernelPcaView,
    "pls": PlsView,
    "autoencoder": AutoEncoderView,
    "variance": VarianceView,
    "correlation": CorrelationView,
    "lasso": LassoView,
    "genetic": GeneticView,
    "compare": ComparisonView,
}


def view_of(result: MethodResult[Any], recipe: Recipe) -> MethodView[Any]:
    default = SelectionView if isinstance(result.model, Selection) else MethodView
    return VIEWS.get(recipe.method.name, default)(result, recipe)
