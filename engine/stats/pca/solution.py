"""The components as they are shown: rotated if a rotation is on, and under the user's names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.notices import InputError, Notice
from engine.core.progress import Progress, no_progress
from engine.core.recipe import ComponentName, Recipe
from engine.core.text import Text
from engine.stats.pca.model import PcaModel
from engine.stats.pca.result import PcaResult
from engine.stats.pca.rotation import ROTATIONS, FactorRotation

# Components with this congruence count as equal: Lorenzo-Seva and ten Berge (2006), Methodology 2.
SAME_COMPONENT = 0.95
# Congruence says little unless the variables that two fits share carry this much of both components.
SHARED_PART = 0.5


@dataclass(frozen=True, eq=False)
class Solution:
    """A model's components on show. A rotation turns the kept ones, and leaves the rest as they are."""

    model: PcaModel

    def is_rotated(self, component: int) -> bool:
        return self.model.rotation is not None and component < self.model.kept

    def any_rotated(self, components: Sequence[int]) -> bool:
        return any(map(self.is_rotated, components))

    def name(self, component: int) -> str:
        return self.model.name(component, self.is_rotated(component))

    def axis_title(self, component: int) -> str:
        return f"{self.name(component)} ({self.explained[component]:.1%})"

    @property
    def explained(self) -> Vector:
        model = self.model
        if model.rotation is None:
            return model.explained
        return np.append(model.rotation.variances / model.eigenvalues.sum(), model.explained[model.kept :])

    def loadings(self, components: Sequence[int]) -> Matrix:
        """(p, len(components)). Those of rotated components are the pattern."""
        loadings = self.model.loadings(components)
        if rotation := self.model.rotation:
            places = np.flatnonzero(list(map(self.is_rotated, components)))
            loadings[:, places] = rotation.pattern[:, np.array(components)[places]]
        return loadings

    def mixing(self, components: Sequence[int]) -> Matrix:
        """Return the matrix that turns the scores of the leading principal components into these."""
        model = self.model
        mixing = np.eye(max(model.kept, max(components) + 1))
        if model.rotation:
            kept = slice(model.kept)
            mixing[kept, kept] = model.rotation.axes / np.sqrt(model.eigenvalues[kept, None])
        return mixing[:, list(components)]

    def covariance(self, components: Sequence[int], variances: Vector) -> Matrix:
        """Return the covariance of these scores, given the variances of the principal components."""
        if not self.any_rotated(components):
            return np.diag(variances[list(components)])
        mixing = self.mixing(components)
        return np.asarray(mixing.T * variances[: len(mixing)] @ mixing)

    def scores(
        self, placed: PcaResult, components: Sequence[int], progress: Progress = no_progress
    ) -> Matrix:
        """(len(components), n), for the fitted rows or any others. Rotated scores have a variance of 1."""
        if not self.any_rotated(components):
            return np.array(placed.score_columns(components, progress))
        mixing = self.mixing(components)
        used = np.flatnonzero(mixing.any(axis=1)).tolist()
        return np.asarray(mixing[used].T @ np.array(placed.score_columns(used, progress)))

    def score(self, inputs: Vector, component: int) -> float:
        """Return one row's score, without a pass over the others."""
        if not self.is_rotated(component):
            return float(self.model.project(inputs[None], [component])[0, 0])
        return float(
            (self.model.project(inputs[None], range(self.model.kept)) @ self.mixing([component]))[0, 0]
        )

    def columns(self, placed: PcaResult, progress: Progress = no_progress) -> list[tuple[str, Vector]]:
        """Return the kept components' names and scores."""
        kept = range(self.model.kept)
        return list(zip(map(self.name, kept), self.scores(placed, kept, progress), strict=True))


def rotated_and_named(
    model: PcaModel, recipe: Recipe, progress: Progress = no_progress
) -> tuple[PcaModel, list[Notice]]:
    """Give the model the recipe's rotation and names. The notices say what could not be given."""
    notices, names = [], {}
    if recipe.rotation:
        loadings = model.loadings(range(model.kept))
        try:
            axes = ROTATIONS[recipe.rotation](loadings, progress) * _flips(model, recipe, True)
            model = replace(model, rotation=FactorRotation(loadings, axes))
        except InputError as error:
            notices.append(Notice(Text("Not rotated"), error.message))
    for name in recipe.names:
        if name.rotated and not model.rotation:
            continue
        component = _recognised(name, model, recipe)
        if component is not None and (component, name.rotated) not in names:
            names[component, name.rotated] = name
        elif name.rotated == bool(model.rotation):
            what = Text("The name “{name}” is not in use", name=name.text)
            notices.append(Notice(what, Text("No kept component is like the one that it was given to.")))
    return replace(model, names=names), notices


def with_name(recipe: Recipe, model: PcaModel, component: int, text: str) -> Recipe:
    """Name a kept component on show, or with no text remove its name. Unused names of its kind go too."""
    rotated, text = model.rotation is not None, " ".join(text.split())
    names = [
        name
        for name in recipe.names
        if name.rotated != rotated or _recognised(name, model, recipe) not in (component, None)
    ]
    if text:
        loadings = _directions(model, recipe, rotated)[:, component].round(6).tolist()
        names.append(ComponentName(text, rotated, dict(zip(model.feature_ids, loadings, strict=True))))
    return recipe.changed(names=tuple(names))


def _flips(model: PcaModel, recipe: Recipe, rotated: bool) -> Vector:
    return np.where(np.isin(np.arange(model.kept), recipe.flips(rotated)), -1.0, 1.0)


def _directions(model: PcaModel, recipe: Recipe, rotated: bool) -> Matrix:
    """The kept loadings as a ComponentName holds them."""
    loadings = model.rotation.pattern if rotated and model.rotation else model.weights_of(range(model.kept))
    return np.asarray(loadings / np.linalg.norm(loadings, axis=0) * _flips(model, recipe, rotated))


def _recognised(name: ComponentName, model: PcaModel, recipe: Recipe) -> int | None:
    """Find the component by Tucker's congruence, on the variables that both fits have."""
    saved = np.array([name.loadings.get(key, np.nan) for key in model.feature_ids])
    shared = ~np.isnan(saved)
    saved, current = saved[shared], _directions(model, recipe, name.rotated)[shared]
    lengths = np.maximum([np.linalg.norm(saved), *np.linalg.norm(current, axis=0)], np.sqrt(SHARED_PART))
    congruence = saved @ current / (lengths[0] * lengths[1:])
    return int(congruence.argmax()) if congruence.max() >= SAME_COMPONENT else None
