"""The pages, in the order of the rail. Each is imported and built when it is first shown."""

from dataclasses import dataclass

from engine.text import Text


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
    "pca": Page(Text("PCA"), Text("Explore the principal components"), "gui.pages.pca:PcaPage"),
}
