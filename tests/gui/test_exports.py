import re
import runpy
import shutil
import subprocess
from itertools import product
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog
from sklearn.decomposition import PCA

from engine.core.recipe import Role
from engine.present.report.document import Bullets, Document, Picture, Section
from engine.present.result_table import from_rows
from gui.export.figures import Figure
from gui.export.report import save_report
from gui.plots.canvas import Canvas
from gui.theme import apply_theme
from tests.support import SAMPLE_FILES, correlated

PENGUINS = SAMPLE_FILES / "penguins.csv"
AWKWARD = "<b>x</b>,키 높이,=sum,종\n" + "".join(
    f"{a:.3f},{b:.3f},{c:.3f},{['가나', '<i>y</i>'][row % 2]}\n"
    for row, (a, b, c) in enumerate(correlated(40, 3))
)


def dialog(app):
    return next(shown for shown in app.window.findChildren(QDialog) if shown.isVisible())


def export(app, entry):
    next(action for action in app.window.exports.menu.actions() if entry in action.text()).trigger()
    app.settle()


def pixels(path, size=None):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB").resize(size or image.size, Image.Resampling.BOX), float)


def pages_of(path):
    return subprocess.run(["pdftotext", path, "-"], capture_output=True, text=True).stdout.split("\f")[:-1]


def test_a_right_click_saves_that_plot_on_white_at_the_chosen_size(app, tmp_path):
    apply_theme("dark")
    app.open(PENGUINS)
    before = app.picture_of(app.pca.scree)
    QTest.mouseClick(app.pca.scree.viewport(), Qt.MouseButton.RightButton)
    QTest.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_F)
    app.settle()
    chosen = dialog(app)
    assert chosen.plot.currentText() == "Scree plot"
    assert "342 of 344 rows · 4 variables · z-score" in chosen.caption.toPlainText()
    for name, value in {"width": 127, "height": 254, "dpi": 100}.items():
        chosen.sizes[name].setValue(value)
    QTest.keyClick(chosen.plot, Qt.Key.Key_Return)
    app.pick_file(tmp_path / "scree")
    saved = pixels(tmp_path / "scree.png")
    assert saved.shape == (1000, 500, 3) and np.median(saved) == 255 and saved.min() < 100
    assert app.picture_of(app.pca.scree) == before


def test_a_figure_at_a_journals_width_is_as_wide_in_every_format_and_keeps_its_choices(app, tmp_path):
    app.open(PENGUINS)
    app.keys("Ctrl+Shift+F")
    chosen = dialog(app)
    app.choose(chosen.usual, "Journal, one column")
    app.choose(chosen.kind, "SVG (vector)")
    app.type(chosen.caption, "My words")
    app.press("Save…")
    app.pick_file(tmp_path / "first")
    drawing = ElementTree.parse(tmp_path / "first.svg").getroot()
    assert drawing.get("width") == "85mm" and "My words" in drawing.itertext()

    app.keys("Ctrl+Shift+F")
    chosen = dialog(app)
    assert (chosen.figure.caption, chosen.figure.text, chosen.kind.value) == ("My words", 7, ".svg")
    QTest.keyClick(chosen.captioned, Qt.Key.Key_Space)
    app.press("Save…")
    app.pick_file(tmp_path / "second.png")
    assert pixels(tmp_path / "second.png").shape[1] == round(85 / 25.4 * 300)

    app.choose(app.pca.controls.scaling, "Min-max")
    app.keys("Ctrl+Shift+F")
    chosen = dialog(app)
    assert chosen.figure.caption == "" and "min-max" in chosen.caption.toPlainText()
    QTest.keyClick(chosen.sizes["width"], Qt.Key.Key_Up)
    assert chosen.usual.currentIndex() == -1


def test_the_clipboard_gets_the_main_plot_and_its_caption_states_the_variance(app):
    app.open(PENGUINS)
    app.keys("Ctrl+Shift+C")
    assert QApplication.clipboard().image().width() == round(160 / 25.4 * 300)
    assert "88.2%" in app.window.exports.caption(app.pca.scores)


@pytest.mark.parametrize(
    ("suffix", "command"),
    [
        (".svg", ["rsvg-convert", "-w", "1200", "-b", "white", "-o", "drawn.png", "figure.svg"]),
        (".pdf", ["pdftoppm", "-png", "-singlefile", "-scale-to", "1200", "figure.pdf", "drawn"]),
    ],
)
def test_other_programs_draw_the_figure_as_qt_does(app, write, tmp_path, suffix, command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    app.open(write(AWKWARD))
    figure = Figure(app.pca.scores, "캡션 <b>x</b>", text=12)
    for kind in (suffix, ".png"):
        app.window.exports.save_figure(figure, tmp_path / f"figure{kind}")
    app.settle()
    subprocess.run(command, cwd=tmp_path, check=True)
    ours, theirs = (pixels(tmp_path / name, (60, 45)).ravel() for name in ("figure.png", "drawn.png"))
    assert np.corrcoef(ours, theirs)[0, 1] > 0.95


def test_an_svg_keeps_text_as_text_and_holds_a_huge_cloud_as_an_image(app, write):
    values = correlated(30_000, 2)
    app.open(write("<b>x</b>,높이\n" + "".join(f"{a:.4f},{b:.4f}\n" for a, b in values)))
    drawing = ElementTree.fromstring(Figure(app.pca.scores).svg())
    assert {"<b>x</b>", "높이"} <= {element.text for element in drawing.iterfind(".//{*}text")}
    assert len(drawing.findall(".//{*}image")) == 1 and len(list(drawing.iter())) < 2000


@pytest.mark.parametrize("page", ["data", "pca", "steps", "matrix"])
def test_every_plot_can_be_a_figure(app, page):
    app.open(PENGUINS)
    plots = [plot for plot in app.go(page).findChildren(Canvas) if plot.isVisible() and not plot.message]
    assert plots
    for plot in plots:
        size, image = plot.size(), Figure(plot, dpi=72).image()
        assert len(set(bytes(image.constBits()))) > 20 and plot.size() == size


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")  # from inside pandas
def test_the_workbook_matches_scikit_learn_with_rows_aligned_to_the_source(app, tmp_path):
    app.open(PENGUINS)
    app.keys("Ctrl+Shift+T")
    for box in dialog(app).boxes[4:]:
        QTest.keyClick(box, Qt.Key.Key_Space)
    app.press("Save…")
    app.pick_file(tmp_path / "results")
    book = pd.read_excel(tmp_path / "results.xlsx", None, engine="calamine")
    assert {"scores", "weights", "loadings", "variance", "outliers", "correlations", "notes"} < set(book)
    raw = pd.read_csv(PENGUINS)[list(app.result.model.features)].dropna()
    scaled = (raw - raw.mean()) / raw.std()
    pca = PCA(2, svd_solver="full").fit(scaled)
    rebuilt = pca.inverse_transform(pca.transform(scaled)) * raw.std().to_numpy() + raw.mean().to_numpy()
    assert_allclose(book["scaled"].loc[raw.index, raw.columns], scaled, atol=1e-12)
    assert_allclose(book["reconstruction"].loc[raw.index, raw.columns], rebuilt, rtol=1e-12)
    assert book["scores"]["PC1"].isna().to_numpy().nonzero()[0].tolist() == [3, 271]


def test_csv_files_and_the_script_share_a_folder_and_agree(app, tmp_path, monkeypatch):
    app.open(PENGUINS)
    (folder := tmp_path / "out").mkdir()
    export(app, "Tables")
    app.press("CSV files")
    app.press("Save…")
    app.pick_file(folder)
    export(app, "script")
    app.pick_file(folder)
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(folder / "analysis.py"))
    ours, again = (pd.read_csv(place / "scores.csv")[["PC1", "PC2"]] for place in (folder, tmp_path))
    assert_allclose(again, ours, atol=1e-9)


def test_the_script_never_replaces_someone_elses_data(app, write, tmp_path):
    theirs = write("precious", "data.csv")
    app.open(PENGUINS)
    export(app, "script")
    app.pick_file(tmp_path)
    app.press("Cancel")
    assert theirs.read_text() == "precious" and not (tmp_path / "analysis.py").exists()


def test_no_export_replaces_the_open_table(app, write, tmp_path):
    app.open(source := write(PENGUINS.read_text(), "data.csv"))
    export(app, "script")
    app.pick_file(tmp_path)
    assert "is an input" in app.alert and source.read_text() == PENGUINS.read_text()


def test_a_folder_keeps_the_files_of_one_analysis_only(app, tmp_path):
    app.open(PENGUINS)
    results = app.window.exports.results()
    results.save_folder(["scores"], tmp_path)
    app.settle()
    export(app, "script")
    app.pick_file(tmp_path)
    assert (tmp_path / "scores.csv").exists() and (tmp_path / "analysis.py").exists()
    app.open(PENGUINS.with_name("iris.csv"))
    export(app, "script")
    app.pick_file(tmp_path)
    assert (tmp_path / "scores.csv").exists()
    app.press("Replace")
    assert not (tmp_path / "scores.csv").exists() and "setosa" in (tmp_path / "data.csv").read_text()


@pytest.mark.parametrize("answer", ["Cancel", "Replace"])
def test_an_earlier_script_is_replaced_only_if_the_user_says_so(app, tmp_path, answer):
    app.open(PENGUINS)
    export(app, "script")
    app.pick_file(tmp_path)
    (script := tmp_path / "analysis.py").write_text("my edits")
    export(app, "script")
    app.pick_file(tmp_path)
    assert script.read_text() == "my edits"
    app.press(answer)
    assert (script.read_text() == "my edits") == (answer == "Cancel")


def test_the_report_is_self_contained_and_shows_names_literally(app, write, tmp_path):
    app.open(write(AWKWARD + "1,,2,가나\n"))
    app.keys("Ctrl+Shift+R")
    app.pick_file(tmp_path / "report")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "&lt;b&gt;x&lt;/b&gt;" in page and "<b>" not in page and "<i>" not in page and "키 높이" in page
    assert page.count("<img") == page.count('src="data:image/png') >= 4 and "http:" not in page
    assert all(str(notice) in page for notice in app.result.notices) and app.result.notices
    assert "40 observations of 3 variables" in page and "PC1 beats noise" in page


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_the_pdf_report_holds_its_text_and_prints_nothing(app, write, tmp_path, qtlog):
    app.open(write(AWKWARD))
    export(app, "Report")
    app.pick_file(tmp_path / "report.pdf")
    text = "".join(pages_of(tmp_path / "report.pdf"))
    assert "<b>x</b>" in text and "높이" in text and "Figure 4." in text
    assert not [record.message for record in qtlog.records if "Timer" in record.message]


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_a_page_never_ends_within_a_short_table_or_between_a_picture_and_its_caption(qapp, tmp_path):
    image = QImage(170, 70, QImage.Format.Format_RGB32)
    image.fill(0)
    sections = []
    for n in range(12):
        sections += [
            Section(f"head{n}.", [from_rows([["name"], *[[f"cell{n}."]] * (n % 5 + 2)])]),
            Section(f"title{n}.", [Picture(None, f"caption{n}.")]),
        ]
    save_report(Document("Title", "Byline", sections), [image] * 12, tmp_path / "a.pdf")
    pages = pages_of(tmp_path / "a.pdf")
    assert len(pages) <= 8 and "caption11." in pages[-1]
    for n, page in product(range(12), pages):
        assert (f"head{n}." in page) == (f"cell{n}." in page)
        assert (f"title{n}." in page) == (f"caption{n}." in page)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
@pytest.mark.parametrize("count", [85, 100, 130])
def test_no_page_of_a_report_is_mostly_blank(qapp, tmp_path, count):
    lines = Section("Lines", [Bullets(["line"] * count)])
    save_report(Document("Title", "Byline", [lines]), [], tmp_path / "a.pdf")
    counts = [page.count("line\n") for page in pages_of(tmp_path / "a.pdf")]
    assert sum(counts) >= count and min(counts) > max(counts) / 2


def test_clusters_from_the_window_are_profiled_in_its_report(app, tmp_path):
    app.open(PENGUINS)
    app.click(app.pca.tabs.buttons["groups"])
    app.click(app.pca.view("groups").cluster)
    app.keys("Ctrl+Shift+R")
    app.pick_file(tmp_path / "report")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Cluster profiles" in page and "k-means 3: K-means on 2 kept components" in page


def test_a_column_that_is_ignored_in_the_window_is_in_none_of_its_exports(app, tmp_path):
    app.open(PENGUINS)
    state = app.workspace.state
    island = next(column for column in state.table.columns if column.name == "island")
    app.workspace.change("role", recipe=state.recipe.with_roles({island.id: Role.IGNORED}))
    app.settle()
    results, folder = app.window.exports.results(), tmp_path / "out"
    results.save_folder(results.bundle.names, folder, script=True)
    app.settle()
    results.save_report(folder / "report.html")
    app.settle()
    texts = {path.name: re.sub('base64,[^"]*', "", path.read_text("utf-8")) for path in folder.iterdir()}
    assert {"verdicts.csv", "data.csv", "report.html"} < set(texts) and "Adelie" in texts["data.csv"]
    assert [name for name, text in texts.items() if "island" in text or "Biscoe" in text] == []
