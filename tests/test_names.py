"""A class name means one thing in the whole project."""

import ast
from collections import Counter

from tests.support import ROOT


def test_no_public_class_name_is_used_twice():
    modules = (
        ast.parse(path.read_bytes()) for top in ("engine", "gui") for path in (ROOT / top).rglob("*.py")
    )
    names = Counter(node.name for module in modules for node in module.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []
