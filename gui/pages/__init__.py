"""The pages, in the order of the rail. Each is imported and built when it is first shown."""

from dataclasses import dataclass

from engine.core.text import Text


@dataclass(frozen=True)
class PageEntry:
    """A page as the rail and the menus list it, before it is built."""

    title: Text
    purpose: Text
    # "module:class" of a Page. Its icon is named after its key.
    widget: str
    needs_table: bool = True


PAGES = {
    "home": PageEntry(Text("Home"), Text("Open a file or a sample"), "gui.pages.welcome:WelcomePage", False),
    "data": PageEntry(
        Text("Data"), Text("View and edit the table and its columns"), "gui.pages.data:DataPage"
    ),
    "prepare": PageEntry(
        Text("Prepare"), Text("Filter, transform, fill and scale the table"), "gui.pages.prepare:PreparePage"
    ),
    "pca": PageEntry(Text("PCA"), Text("Explore the principal components"), "gui.pages.pca:PcaPage"),
    "steps": PageEntry(Text("Steps"), Text("Follow the PCA step by step"), "gui.pages.steps:StepsPage"),
    "matrix": PageEntry(
        Text("Matrix"), Text("Watch a matrix move space"), "gui.pages.matrix:MatrixPage", False
    ),
    "methods": PageEntry(
        Text("Methods"),
        Text("Try other methods of dimensionality reduction"),
        "gui.pages.methods:MethodsPage",
    ),
    "lessons": PageEntry(
        Text("Lessons"), Text("Learn PCA in guided lessons"), "gui.pages.lessons:LessonsPage", False
    ),
}
