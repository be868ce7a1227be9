"""What PLS and the LASSO report alike."""

import numpy as np

from engine.core.arrays import Matrix, Vector
from engine.core.notices import Notice, Remedy
from engine.core.text import Text, tr
from engine.present.charts.lines import Series
from engine.present.export.sheets import Cells, words
from engine.stats.methods.settings import MethodSettings
from engine.stats.methods.study import Study
from engine.stats.validation.scoring import Errors
from engine.stats.validation.target import Target


def in_original_units(study: Study, coefficients: Matrix) -> tuple[Matrix, Vector]:
    """Undo the scaling: (p, m) -> coefficients (m, p) and intercepts (m,). A logarithm or row rule stays."""
    target = study.target
    assert target is not None
    slopes = coefficients.T / study.scaler.spread
    return slopes, target.columns(target.labels).mean(axis=0) + target.origin - slopes @ study.scaler.mean


def coefficient_columns(study: Study, slopes: Matrix, intercept: Vector) -> list[tuple[str, Cells]]:
    assert study.target is not None
    columns = zip(
        study.target.groups or [study.target.name], np.column_stack([intercept, slopes]), strict=True
    )
    return [("variable", words(["(intercept)", *study.features])), *columns]


def error_title(target: Target) -> Text:
    return Text("RMSEP (0/1 columns)") if target.groups else Text("RMSEP")


def error_line(x: Vector, errors: Errors) -> Series:
    """The root mean squared error of prediction, in a band of one standard error."""
    band = errors.mean + np.outer([-1, 1], errors.standard_error)
    return Series(x, np.sqrt(errors.mean), style="dots", band=np.sqrt(np.maximum(band, 0)))


def set_by_hand(settings: MethodSettings, name: str) -> list[Notice]:
    if getattr(settings, name) is None:
        return []
    why = Text("every fold uses your value. If you took it from the error curve, the score is a little high.")
    remedy = Remedy(Text("Choose automatically"), recipe={"method": settings.changed(**{name: None})})
    what = Text("Penalty set by hand") if name == "penalty" else Text("Components set by hand")
    return [Notice(what, why, remedy)]


def how_chosen(settings: MethodSettings) -> str:
    if settings.simplest:
        return tr("That value was chosen by cross-validation, with the one-standard-error rule.")
    return tr("That value was chosen by cross-validation, as the one with the least error.")
