"""The window and the command line in Korean."""

import html
import json
import os
import re
import sys
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PySide6.QtGui import QAction, QPainter
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QStyleOptionViewItem,
    QToolButton,
    QTreeView,
    QWidget,
)

from engine.io.origin import Origin
from engine.present.report.pca import HORN
from engine.stats.methods.registry import METHODS
from engine.stats.prepare.step_lists import STEP_LISTS
from engine.stats.prepare.steps import STEPS
from gui.app import install_language, preferred_language, switch_language
from gui.importing.join_dialog import start_join
from gui.pages import PAGES
from gui.widgets.file_dialogs import ask_to_open
from gui.widgets.layouts import Collapsible
from setup.translations import read
from tests.gui.driver import App, new_window
from tests.gui.learner import LessonDriver
from tests.support import eigenlab

WORD = re.compile(r"[A-Za-z]{3,}")
# The language menu is in both languages; comparisons list methods as --method names them, for export.
MEANT = {"&Language · 언어", "Language · 언어", "English", "all", "pca", *METHODS}
# pyqtgraph makes this entry for a menu that is never shown.
MEANT |= {"Export", "Export..."}
# Works are cited as they were published.
MEANT |= {ready.citation for ready in STEP_LISTS.values()}
SYMBOLS = {"KPC", "LFQ", "dpi", "min", "max"}
PROPERTIES = ("text", "toolTip", "accessibleName", "placeholderText", "windowTitle", "specialValueText")


@pytest.fixture
def korean(qapp):
    install_language("ko")
    yield
    install_language("en")


@pytest.fixture
def table(tmp_path):
    """Nothing in it is English, so any English on show is the product's."""
    random = np.random.default_rng(0)
    values = random.normal(size=(45, 2)) @ random.normal(size=(2, 4)) + random.normal(20, 0.3, (45, 4))
    frame = pd.DataFrame(values.round(3), columns=["길이", "너비", "높이", "무게"])
    frame.insert(0, "품종", np.repeat(["가", "나", "다"], 15))
    frame.loc[3, "너비"] = np.nan
    frame.to_csv(path := tmp_path / "측정.csv", index=False)
    return path


class Proofreader:
    """Gathers the words that widgets hold and the words that plots paint."""

    def __init__(self, app, monkeypatch):
        self.app, self.texts, self.pressed = app, set(), set()
        draw = QPainter.drawText

        def record(painter, *arguments):
            self.texts.update(each for each in arguments if isinstance(each, str))
            return draw(painter, *arguments)

        monkeypatch.setattr(QPainter, "drawText", record)

    def read(self, top):
        self.app.settle()
        top.grab()
        for part in [top, *top.findChildren(QWidget), *top.findChildren(QAction)]:
            self.texts.update(str(part.property(name) or "") for name in PROPERTIES)
            if isinstance(part, QComboBox):
                self.texts.update(map(part.itemText, range(part.count())))

    def explore(self, page):
        """Open every fold and press every one-of-many button, including those that doing so reveals."""
        self.read(page)
        for fold in page.findChildren(Collapsible):
            fold.toggle.setChecked(False)
            fold.toggle.click()
        choices = [
            made
            for made in page.findChildren(QAbstractButton)
            if made.group() and made.isVisible() and made not in self.pressed
        ]
        self.pressed.update(choices)
        for made in choices:
            if made.isVisible() and made.isEnabled():
                made.click()
                self.explore(page)

    def english(self):
        """Names that the translation itself writes in Latin letters, such as PCA, are not English."""
        typed = ("engine/cli", "engine/teach/lessons", "main")
        shown = [each for each in read("ko") if each.id and not each.locations[0][0].startswith(typed)]
        names = set(WORD.findall(re.sub(r"\{.*?\}", "", " ".join(str(each.string) for each in shown))))
        texts = {html.unescape(re.sub("<.*?>", "", text)) for text in self.texts} - MEANT
        return sorted(
            text
            for text in texts
            if set(WORD.findall(text)) - names - SYMBOLS and not Path(text).is_absolute()
        )


@pytest.fixture
def reader(korean, app, monkeypatch):
    return Proofreader(app, monkeypatch)


@pytest.mark.parametrize("page", PAGES)
def test_no_view_of_a_page_shows_english(reader, app, table, page):
    app.open(table)
    reader.explore(app.go(page))
    reader.read(app.window)
    assert "파일(&F)" in reader.texts and not reader.english()


def test_no_preparation_step_shows_english(reader, app, table):
    app.waits_for_background = False
    app.open(table)
    view = app.go("prepare").preparation
    for name in STEPS:
        view.menu.chosen.emit(name)
        reader.read(view.editor)
        app.click(view.editor.delete)
    assert not reader.english()


def test_english_is_noticed_in_a_widget_and_in_a_plot(reader, app, table):
    table.write_text(table.read_text("utf-8").replace("\n가,", "\nsetosa,"), "utf-8")
    app.open(table)
    app.pca.tabs.setToolTip("Never marked")
    reader.read(app.window)
    assert {"Never marked", "setosa"} <= set(reader.english())


def test_no_dialog_shows_english(reader, app, table):
    app.open(table)
    tables = next(action for action in app.window.exports.menu.actions() if action.text() == "표(&T)…")
    for show in (
        lambda: app.keys("Ctrl+Shift+F"),
        tables.trigger,
        lambda: app.session.options_wanted.emit(Origin(table)),
        lambda: start_join(app.window, app.session, table),
    ):
        show()
        app.settle()
        reader.read(dialog := QApplication.activeModalWidget())
        dialog.close()
        app.settle()
    assert "취소" in reader.texts and not reader.english()


@pytest.mark.parametrize("lesson", ["gradient-descent", "curse"])
def test_no_simulation_of_a_lesson_shows_english(reader, app, lesson):
    learner = LessonDriver(app).open(lesson)
    for step in list(learner.panel.step_buttons):
        app.click(step)
        reader.read(learner.page)
    # The columns of a sample keep the names that its authors gave them.
    columns = {"species", "island", "sex", "year"}
    assert not [text for text in reader.english() if "_" not in text and text not in columns]


def test_a_change_of_language_keeps_the_work(app, qtbot, table):
    before = new_window(qtbot)
    before.open(table)
    before.choose(
        next(box for box in before.pca.findChildren(QComboBox) if box.findText("Min-max") > 0), "Min-max"
    )
    before.workspace.select(np.arange(45) < 5)
    before.workspace.set_view("arrows", arrows=1)
    before.go("steps")
    eigenvalues = before.result.model.eigenvalues
    try:
        after = App(switch_language(before.window, "ko"))
        after.settle()
        assert after.window.page("steps").isVisible() and after.window.rail.buttons["steps"].text() == "단계"
        assert after.workspace.state.recipe.scaling == "minmax" and after.selected_rows() == [0, 1, 2, 3, 4]
        assert after.result.model.eigenvalues == pytest.approx(eigenvalues)
        assert "불완전한 행 1개 제외" in str(after.result.notices[0])
        assert preferred_language() == "ko"
        tips = [button.toolTip() for button in after.window.header.findChildren(QToolButton)]
        assert ">열기 (Ctrl+O)<" in tips[0]
        assert after.workspace.view.arrows == 1
        after.keys("Ctrl+Z")
        assert after.workspace.view.arrows is None and after.selected_rows() == [0, 1, 2, 3, 4]
        after.keys("Ctrl+Z")
        after.keys("Ctrl+Z")
        assert after.workspace.state.recipe.scaling == "zscore" and after.selected_rows() == []
        after.close()
    finally:
        install_language("en")


def on_a_korean_system(tmp_path):
    others = {name: value for name, value in os.environ.items() if not name.startswith(("LANG", "LC_"))}
    return others | {"LANG": "ko_KR.UTF-8", "PYTHONUTF8": "1", "XDG_CONFIG_HOME": str(tmp_path)}


def test_analyze_reports_in_korean_and_exports_the_same_files(table, tmp_path):
    printed = {}
    for code in ("en", "ko"):
        options = "--out", tmp_path / code, "--report", tmp_path / f"{code}.html"
        printed[code] = json.loads(eigenlab("analyze", table, "--language", code, "--json", *options).stdout)
    assert printed["ko"].keys() == printed["en"].keys() and "불완전한 행" in printed["ko"]["notices"][0]
    for name in ("scores.csv", "weights.csv", "variance.csv", "analysis.py"):
        assert (tmp_path / "ko" / name).read_text("utf-8") == (tmp_path / "en" / name).read_text("utf-8")
    report = re.sub("<head>.*</head>|<.*?>", " ", (tmp_path / "ko.html").read_text("utf-8"), flags=re.S)
    # A reference stays in the language of its paper.
    assert set(WORD.findall(report.replace(HORN, ""))) <= {
        "Eigenlab",
        "csv",
        "Horn",
        "Jackson",
        "Mudholkar",
        "gt",
    }


def test_the_command_follows_the_system_unless_told_otherwise(table, tmp_path):
    system = on_a_korean_system(tmp_path)
    summary = eigenlab("analyze", table, env=system).stdout
    assert "고윳값" in summary and set(WORD.findall(summary)) == {"csv"}
    assert "Eigenvalue" in eigenlab("analyze", table, "--language", "en", env=system).stdout
    assert eigenlab("analyze", env=system).stderr == "eigenlab: 다음 인수가 필요합니다: FILE\n"


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere Qt asks the desktop, not the environment")
def test_the_window_follows_the_system(tmp_path):
    options = tmp_path / "absent.csv", "--screenshot", tmp_path / "window.png"
    assert "그런 파일이 없습니다" in eigenlab(*options, env=on_a_korean_system(tmp_path)).stderr


def test_the_file_dialog_gives_kinds_in_korean_and_dates_in_one_form(korean, app, table):
    (table.parent / "자료").mkdir()
    dialog = ask_to_open(app.window, "열기", "표", "*.csv", print)
    dialog.setDirectory(str(table.parent))
    files = dialog.findChild(QTreeView, "treeView")

    def shown(path, column):
        index, option = files.model().index(str(path), column), QStyleOptionViewItem()
        files.itemDelegateForIndex(index).initStyleOption(option, index)
        return option.text

    assert (shown(table.parent / "자료", 2), shown(table, 2)) == ("폴더", "CSV")
    assert shown(table, 3) == f"{datetime.fromtimestamp(table.stat().st_mtime):%Y-%m-%d %H:%M}"
    app.settle()
    assert files.horizontalScrollBar().maximum() == 0
    dialog.reject()
