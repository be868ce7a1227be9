"""Opening projects of format 1, which Eigenlab 0.1 and 0.2 wrote. docs/projects.md lists the differences."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from engine.core.recipe import Role
from engine.io.dependent_rows import with_subject_and_time

if TYPE_CHECKING:
    from engine.io.project.file import Project

Json = dict[str, Any]
# Format 1's own words for the columns that it ignored because they do not vary.
_NO_VARIATION = {"a constant carries no information.", "there are no values."}


def from_format_1(manifest: Json, read: Callable[[Json], "Project"]) -> "Project":
    """Rewrite project.json in today's terms and `read` it. What needs the cells is done after that."""
    for table in filter(None, (manifest["table"], manifest["new_rows"])):
        table["edits"] = table.pop("handiwork", {})
    log, plus_one = (manifest["recipe"].pop(key, False) for key in ("log", "plus_one"))
    manifest["recipe"]["steps"] = [{"name": "log1p" if plus_one else "log"}] if log else []
    if manifest["table"]:
        _separate_supplementary(manifest)
    recipe, values = manifest["recipe"], manifest["recipe"].get("method", {})
    recipe["method"] = {key: values.pop(key) for key in ("name", "target") if key in values} | {
        "values": values
    }
    recipe["rotation"] = "varimax" if recipe.pop("varimax", False) else ""
    recipe["selections"] = recipe.pop("shortlists", [])
    window = manifest["window"]
    if window.get("page") == "scaling":
        window["page"] = "prepare"
    if "scaling" in (pages := window.get("pages", {})):
        pages["prepare"] = pages.pop("scaling")
    return _with_dependence(read(manifest))


def _with_dependence(project: "Project") -> "Project":
    """Format 1 had no subject and no time. A column that was a variable stays one, so the PCA is the same."""
    if project.table is None:
        return project
    table, recipe = with_subject_and_time(project.table), project.recipe
    before = {column.id for column in project.table.with_role(recipe, Role.VARIABLE)}
    kept = {c.id: Role.VARIABLE for c in table.with_role(recipe, Role.SUBJECT, Role.TIME) if c.id in before}
    return replace(project, table=table, recipe=recipe.with_roles(kept))


def _separate_supplementary(manifest: Json) -> None:
    """An "ignored" column was still related to the components if numeric, and could mark or be predicted."""
    recipe, view = manifest["recipe"], manifest["window"].get("view", {})
    roles = recipe.get("roles", {})
    in_use = [recipe.get("method", {}).get("target"), *map(view.get, ("colour_by", "shape_by", "label_by"))]
    for column in manifest["table"]["columns"]:
        key = str(column["id"])
        is_measured = column["kind"] == "number" and column.get("why") not in _NO_VARIATION
        if is_measured and column.get("role") == "ignored":
            column["role"] = "supplementary"
        if roles.get(key, column.get("role")) == "ignored" and (is_measured or column["id"] in in_use):
            roles[key] = "supplementary"
