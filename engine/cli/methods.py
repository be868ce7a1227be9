"""The methods other than PCA as a batch analysis."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from engine.cli import reading
from engine.cli.writing import wants_files
from engine.core.notices import InputError, Notice
from engine.core.parameters import ChoiceParameter, IntegerParameter, Parameter
from engine.core.recipe import MethodSettings, Recipe
from engine.core.table import Table
from engine.core.text import Text, tr
from engine.stats.methods.registry import METHODS, all_methods, method_named, parameters_of
from engine.stats.pca.model import DEFAULT_LEVEL, DEFAULT_SHARE
from engine.stats.prepare.variables import columns_named

if TYPE_CHECKING:
    from engine.io.project.file import Project
    from engine.present.export.bundle import ExportBundle

_PCA_ONLY = ("alarms", "flip", "varimax", "rotate", "name", "clusters", "full")
_COMPONENTS = "--components"
_PCA_DEFAULTS = {"level": DEFAULT_LEVEL, "threshold": DEFAULT_SHARE}


def _declared() -> dict[str, tuple[Parameter[Any], list[str]]]:
    """Return each option's parameter, and the methods that declare it."""
    options: dict[str, tuple[Parameter[Any], list[str]]] = {}
    for key, method in all_methods().items():
        for parameter in method.parameters:
            options.setdefault(parameter.option, (parameter, []))[1].append(key)
    # PCA has this one too, so it is among the options for fitting.
    del options[_COMPONENTS]
    return options


def _parsed(parameter: Parameter[Any], text: str) -> Any:
    try:
        return parameter.parse(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None


def add_options(parser: ArgumentParser, with_parameters: bool) -> None:
    """The options of the parameters need every method to be loaded, which a plain PCA can do without."""
    add = parser.add_argument_group(tr("other methods")).add_argument
    add("--method", choices=["pca", *METHODS], help=tr("the method (default: a project's own, or else pca)"))
    add("--target", metavar="COLUMN", help=tr("the column to predict, which is never a variable"))
    for option, (parameter, methods) in _declared().items() if with_parameters else ():
        purpose = f"{', '.join(methods)}: {str(parameter.description).removesuffix('.')}"
        if isinstance(parameter, ChoiceParameter) and isinstance(parameter.default, bool):
            other = not parameter.default
            add(
                option,
                dest=option,
                action="store_const",
                const=other,
                help=f"{purpose} ({parameter.choices[other]})",
            )
            continue
        metavar = "X"
        if isinstance(parameter, ChoiceParameter):
            metavar = "{" + ",".join(map(str, parameter.choices)) + "}"
        elif isinstance(parameter, IntegerParameter):
            metavar = "|".join(["N", *(word for word, _ in parameter.special.values())])
        if parameter.default is not None:
            purpose = tr("{purpose} (default: {value})", purpose=purpose, value=parameter.default)
        add(option, dest=option, type=partial(_parsed, parameter), metavar=metavar, help=purpose)


def _out_of_place(option: str, arguments: Namespace) -> InputError:
    return InputError(
        Text("{option} does not apply to --method {method}.", option=option, method=arguments.method)
    )


def _given(arguments: Namespace) -> dict[Parameter[Any], Any]:
    """Return the values that were typed for the chosen method's parameters."""
    taken = (
        {each.option: each for each in parameters_of(arguments.method)} if arguments.method in METHODS else {}
    )
    typed = {
        name: value for name, value in vars(arguments).items() if name.startswith("--") and value is not None
    }
    if strays := typed.keys() - taken.keys():
        raise _out_of_place(min(strays), arguments)
    if arguments.components and isinstance(count := taken.get(_COMPONENTS), IntegerParameter):
        if not count.accepts(arguments.components):
            raise InputError(Text("This method keeps at most {most} components.", most=count.high))
        typed[_COMPONENTS] = arguments.components
    return {taken[option]: value for option, value in typed.items()}


def saved_method(project: "Project | None") -> str:
    """Return the method of the page that a project was saved on or, from any other, one that has a target."""
    if project is None:
        return "pca"
    page, method = project.window.get("page", "pca"), project.recipe.method
    return method.name if page == "methods" or (page != "pca" and method.target is not None) else "pca"


def with_method(table: Table, recipe: Recipe, arguments: Namespace) -> Recipe:
    """Return the recipe with the method, its target and its settings."""
    given = {parameter.name: value for parameter, value in _given(arguments).items()}
    method, target = (
        method_named(arguments.method) if arguments.method in METHODS else None,
        recipe.method.target,
    )
    if arguments.target is not None:
        target = columns_named(table, [arguments.target])[0].id
    elif method and method.target == "needs" and recipe.method.target not in table.by_id:
        raise InputError(
            Text(
                "--method {method} needs a target: name the column to predict with --target.",
                method=arguments.method,
            )
        )
    if method is None:
        if arguments.target is None:
            return recipe
        from engine.stats.validation.data import without_target

        return without_target(table, recipe.changed(method=MethodSettings(target=target)))
    return recipe.changed(
        method=replace(recipe.method.with_values(given), name=arguments.method, target=target)
    )


def run(
    table: Table, recipe: Recipe, arguments: Namespace
) -> tuple[str | dict[str, Any], "ExportBundle | None"]:
    """Return the summary or the JSON fields, and what to export if any file is wanted."""
    from engine.present.methods import prediction, report
    from engine.present.methods.registry import view_of
    from engine.stats.methods.analysis import has_effect, run_method

    for name in _PCA_ONLY:
        if getattr(arguments, name):
            raise _out_of_place(f"--{name}", arguments)
    # A number that was typed is never the default itself, even where it equals it.
    idle = [f"--{name}" for name, default in _PCA_DEFAULTS.items() if getattr(arguments, name) is not default]
    idle += [each.option for each in _given(arguments) if not has_effect(each, table, recipe.method)]
    why = Text("--method {method} has no use for it with these settings.", method=arguments.method)
    notices = [Notice(Text("{option} has no effect", option=option), why) for option in idle]
    result = run_method(table, recipe)
    view = view_of(replace(result, notices=[*notices, *result.notices]), recipe)
    if arguments.apply and result.model is None:
        raise _out_of_place("--apply", arguments)
    new = reading.load_new_rows(arguments) if arguments.apply else None
    placed = None if new is None else view.new_rows(new)
    printed: str | dict[str, Any]
    if arguments.json:
        printed = report.json_fields(view) | (
            {"applied": prediction.json_fields(view, placed)} if placed else {}
        )
    else:
        printed = "\n".join(
            [report.as_text(view), *(["", *prediction.as_lines(view, placed)] if placed else [])]
        )
    if not wants_files(arguments):
        return printed, None
    from engine.present.export.bundle import MethodBundle

    return printed, MethodBundle(view, new=new)
