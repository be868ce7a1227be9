"""Keep each language's catalogue in step with the code. Use `manage.py translate`."""

import ast
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog, mofile, pofile

from engine.core.text import CATALOGUES, LANGUAGES

ROOT = Path(__file__).resolve().parents[1]
SOURCES = [ROOT / "main.py", *sorted((ROOT / "engine").rglob("*.py")), *sorted((ROOT / "gui").rglob("*.py"))]
# The functions of engine/core/text.py, and how many of their first arguments are templates.
MARKERS = {"tr": 1, "Text": 1, "trn": 2, "Plural": 2}
TRANSLATED = [code for code in LANGUAGES if code != "en"]


def marked_calls() -> Iterator[tuple[Path, int, tuple[str, ...] | None]]:
    """Yield the place and templates of each call, or None where they are not literals.

    Babel's own extractor skips a call that has an f-string among its values.
    """
    for path in SOURCES:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in MARKERS:
                count = MARKERS[node.func.id]
                forms = tuple(str(form.value) for form in node.args[:count] if isinstance(form, ast.Constant))
                yield path.relative_to(ROOT), node.lineno, forms if len(forms) == count else None


def templates() -> Iterator[tuple[Path, str | tuple[str, ...]]]:
    for path, _, forms in sorted(marked_calls(), key=lambda call: call[:2]):
        if forms:
            yield path, forms if len(forms) > 1 else forms[0]


def source_of(code: str) -> Path:
    return CATALOGUES / code / "LC_MESSAGES" / "eigenlab.po"


def read(code: str) -> Catalog:
    with source_of(code).open("rb") as file:
        return pofile.read_po(file, locale=code)


def compiled(catalogue: Catalog) -> bytes:
    mofile.write_mo(buffer := BytesIO(), catalogue)
    return buffer.getvalue()


def main() -> None:
    wanted = Catalog()
    for path, template in templates():
        # No line numbers, which would change with every edit.
        wanted.add(template, locations=[(path.as_posix(), 0)])
    for code in TRANSLATED:
        catalogue = read(code)
        catalogue.update(wanted, no_fuzzy_matching=True, update_creation_date=False)
        for message in catalogue:
            # Babel takes "80% of" for a %-format.
            message.flags.discard("python-format")
        with source_of(code).open("wb") as file:
            pofile.write_po(file, catalogue, width=110, ignore_obsolete=True, include_lineno=False)
        source_of(code).with_suffix(".mo").write_bytes(compiled(read(code)))
        missing = sum(not any(message.string or ()) for message in catalogue)
        print(f"{source_of(code).relative_to(ROOT)}: {len(catalogue)} texts, {missing} untranslated")


if __name__ == "__main__":
    main()
