"""argparse's own words, for which Python ships no translation."""

import gettext
import os
from collections.abc import Iterator
from contextlib import contextmanager

from engine.core.text import CATALOGUES, Text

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


@contextmanager
def argparse_in(language: str) -> Iterator[None]:
    """argparse translates through gettext's global domain, in the language that the environment names."""
    gettext.bindtextdomain(gettext.textdomain("eigenlab"), CATALOGUES)
    before, os.environ["LANGUAGE"] = os.environ.get("LANGUAGE", ""), language
    try:
        yield
    finally:
        os.environ["LANGUAGE"] = before
