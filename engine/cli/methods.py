"""The methods other than PCA as a batch analysis."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any

from engine.cli.output import Output
from engine.core.notices import InputError, Notice
from engine.core.recipe import Recipe, Role
from engine.core.table import Table
from engine.core.text import Text, tr
from engine.stats.methods.catalogue import METHODS, read_by
from engine.stats.methods.settings import LEAVE_ONE_OUT, LIMITS, MethodSettings
from engine.stats.pca.model import DEFAULT_LEVEL, DEFAULT_SHARE
from engine.stats.prepare.variables import roles_for_names

# Every field of MethodSettings that an option sets, under the same name.
_OPTIONS = {field.name for field in fields(MethodSettings)} - {"name", "target", "components"}
_PCA_ONLY = ("apply", "flip", "varimax", "clusters", "full")
_PCA_DEFAULTS = {"level": DEFAULT_LEVEL, "threshold": DEFAULT_SHARE}
_SPELLINGS = {"simplest": "--least-error", "centre": "--uncentred"}


def _within(name: str, kind: type[float]) -> Callable[[str], float]:
    def parse(text: str) -> float:
        low, high = LIMITS[name]
        if name == "folds" and text == "loo":
            return LEAVE_ONE_OUT
        try:
            if low <= kind(text) <= high:
                return kind(text)
        except ValueError:
            pass
        if kind is int:
            raise ArgumentTypeError(
                tr(
                    "give a whole number from {low:g} to {high:g}, not “{text}”",
                    low=low,
                    high=high,
                    text=text,
                )
            )
        raise ArgumentTypeError(
            tr("give a number from {low:g} to {high:g}, not “{text}”", low=low, high=high, text=text)
        )

    return parse


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group(tr("other methods")).add_argument
    add("--method", choices=["pca", *METHODS], default="pca", help=tr("the method (default: pca)"))
    add("--target", metavar="COLUMN", help=tr("the column to predict, which is never a variable"))
    add("--target-kind", choices=["auto", "number", "group"], help=tr("how to read a numeric target"))
    add("--kernel", choices=["rbf", "poly", "sigmoid"], help=tr("kernel-pca: the kernel (default: rbf)"))
    add("--units", choices=["tanh", "linear"], help=tr("autoencoder: the kind of unit (default: tanh)"))
    add(
        "--uncentred",
        dest="centre",
        action="store_false",
        default=None,
        help=tr("kernel-pca: do not centre first"),
    )
    add(
        "--least-error",
        dest="simplest",
        action="store_false",
        default=None,
        help=tr("pls, lasso: take the least error, not the simplest model within a standard error of it"),
    )
    numbers: list[tuple[str, type[float], str]] = [
        ("folds", int, tr("how many folds, or loo to leave one row out at a time (default: 5)")),
        ("permutations", int, tr("pls: how many shuffles the permutation test makes (default: 99)")),
        ("controls", int, tr("compare: how many shuffles of the target (default: 5)")),
        ("width", float, tr("kernel-pca: the width, as a multiple of the default")),
        ("gamma", float, tr("kernel-pca: gamma itself, in place of the width")),
        ("degree", int, tr("kernel-pca: the degree of the polynomial (default: 3)")),
        ("offset", float, tr("kernel-pca: the constant in poly and sigmoid (default: 1)")),
        ("penalty", float, tr("lasso: the penalty (default: chosen by cross-validation)")),
        ("hidden", int, tr("autoencoder: the units on each side of the bottleneck (default: 32)")),
        ("rounds", int, tr("autoencoder: how long to train (default: 300)")),
        ("keep", int, tr("variance, correlation: how many variables to keep at most")),
        (
            "correlation_limit",
            float,
            tr("correlation: the greatest |r| between kept variables (default: 0.9)"),
        ),
        ("population", int, tr("genetic: the subsets in a generation (default: 40)")),
        ("generations", int, tr("genetic: the most generations (default: 60)")),
        ("size_penalty", float, tr("genetic: what each variable costs, in R² (default: 0.01)")),
    ]
    for name, kind, purpose in numbers:
        add(_spelling(name), type=_within(name, kind), metavar="N" if kind is int else "X", help=purpose)


def _spelling(name: str) -> str:
    return _SPELLINGS.get(name, "--" + name.replace("_", "-"))


def _out_of_place(name: str, arguments: Namespace) -> InputError:
    return InputError(
        Text("{option} does not apply to --method {method}.", option=_spelling(name), method=arguments.method)
    )


def _given(arguments: Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(arguments).items() if name in _OPTIONS and value is not None}


def with_method(table: Table, recipe: Recipe, arguments: Namespace) -> Recipe:
    """Return the recipe with the method, its target and its settings."""
    given = _given(arguments)
    method = METHODS.get(arguments.method)
    if unread := given.keys() - (read_by(arguments.method) if method else set()):
        raise _out_of_place(min(unread), arguments)
    if arguments.target is not None:
        roles = roles_for_names(table, [arguments.target])
        given["target"] = next(key for key, role in roles.items() if role is Role.VARIABLE)
    elif method and method.target == "needs" and recipe.method.target not in table.by_id:
        raise InputError(
            Text(
                "--method {method} needs a target: name the column to predict with --target.",
                method=arguments.method,
            )
        )
    if method is None:
        if not given:
            return recipe
        from engine.stats.methods.study import without_target

        return without_target(table, recipe.changed(method=MethodSettings(**given)))
    if count := arguments.components:
        if count > (most := int(LIMITS["components"][1])):
            raise InputError(Text("This method keeps at most {most} components.", most=most))
        given["pls_components" if arguments.method == "pls" else "components"] = count
    return recipe.changed(method=recipe.method.changed(name=arguments.method, **given))


def run(table: Table, recipe: Recipe, arguments: Namespace) -> Output:
    from engine.present.methods import report
    from engine.present.methods.script import method_script
    from engine.present.report.method import method_report
    from engine.stats.methods.analysis import has_effect, run_method

    for name in _PCA_ONLY:
        if getattr(arguments, name):
            raise _out_of_place(name, arguments)
    # A number that was typed is never the default itself, even where it equals it.
    idle = [name for name, default in _PCA_DEFAULTS.items() if getattr(arguments, name) is not default]
    idle += [name for name in _given(arguments) if not has_effect(name, table, recipe.method)]
    why = Text("--method {method} has no use for it with these settings.", method=arguments.method)
    notices = [Notice(Text("{option} has no effect", option=_spelling(name)), why) for name in idle]
    outcome = run_method(table, recipe)
    outcome = replace(outcome, notices=[*notices, *outcome.notices])
    return Output(
        lambda: report.json_fields(outcome, recipe),
        lambda: report.as_text(outcome, recipe),
        lambda: report.result_sheets(outcome),
        lambda: report.notes(outcome, recipe),
        recipe,
        lambda: method_script(outcome, recipe),
        lambda: method_report(outcome, recipe),
    )
