"""argparse's own words, for which Python ships no translation."""

import argparse

from engine.core.text import Text, as_labelled

# Listed here so that they are extracted into the catalogue.
WORDS = (
    Text("usage: "),
    Text("positional arguments"),
    Text("options"),
    Text("show this help message and exit"),
    Text("argument %(argument_name)s: %(message)s"),
    Text("the following arguments are required: %s"),
    Text("unrecognized arguments: %s"),
    Text("expected one argument"),
    Text("invalid choice: %(value)r (choose from %(choices)s)"),
    Text("invalid %(type)s value: %(value)r"),
    Text("ambiguous option: %(option)s could match %(matches)s"),
    Text("not allowed with argument %s"),
)


def translate_argparse() -> None:
    """Its gettext would follow the environment, not --language."""
    vars(argparse)["_"] = as_labelled
