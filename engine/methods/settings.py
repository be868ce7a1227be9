"""The part of a recipe that chooses a method other than PCA, and sets it up."""

from dataclasses import dataclass


@dataclass(frozen=True)
class MethodSettings:
    # The id of the column to predict.
    target: int | None = None
