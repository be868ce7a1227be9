"""The pages, in the order of the rail. Each is imported and built when it is first shown."""

from dataclasses import dataclass

from engine.core.text import Text


@dataclass(frozen=True)
class Page:
    title: Text
    purpose: Text
    # "module:class" of a QWidget that is made from a Session. Its icon is named after its key.
    widget: str
    needs_table: bool = True


PAGES = {
    "home": Page(Text("Home"), Text("Open a file or a sample"), "gui.pages.welcome:WelcomePage", False),
    "data": Page(Text("Data"), Text("Look through the table and its columns"), "gui.pages.data:DataPage"),
    "scaling": Page(
        Text("Scaling"), Text("Compare scalings and conventions"), "gui.pages.scaling:ScalingPage"
    ),
    "pca": Page(Text("PCA"), Text("Explore the principal components"), "gui.pages.pca:PcaPage"),
    "steps": Page(Text("Steps"), Text("Follow the PCA step by step"), "gui.pages.steps:StepsPage"),
    "matrix": Page(Text("Matrix"), Text("Watch a matrix move space"), "gui.pages.matrix:MatrixPage", False),
    "methods": Page(
        Text("Methods"), Text("Try other ways to cut dimensions"), "gui.pages.methods:MethodsPage"
    ),
    "lessons": Page(Text("Lessons"), Text("Learn it step by step"), "gui.pages.lessons:LessonsPage", False),
}
