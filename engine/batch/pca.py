"""PCA as a batch analysis."""

from argparse import ArgumentParser, Namespace

from engine.batch.output import Output
from engine.export.conventions import conventions, headline
from engine.export.summary import as_text, json_fields
from engine.export.tables import result_sheets
from engine.pca.analysis import analyse
from engine.recipe import Recipe
from engine.tables.table import Table


def add_options(parser: ArgumentParser) -> None:
    """PCA has no options beyond those of the recipe."""


def run(table: Table, recipe: Recipe, arguments: Namespace) -> Output:
    result = analyse(table, recipe)
    return Output(
        lambda: json_fields(result, recipe),
        lambda: as_text(result, recipe),
        lambda: result_sheets(result, recipe),
        lambda: [f"{table.name}: {headline(result, recipe)}", *conventions(recipe), *result.notices],
    )
