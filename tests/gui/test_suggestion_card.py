"""The question above the plot."""

from engine.core.recipe import Recipe
from engine.io.project.file import Project, save_project
from gui.importing.options_dialog import OptionsDialog
from tests.engine.io.test_transposing import EXPORTS, SIX, export
from tests.support import read_text

PROTEINS = EXPORTS["MaxQuant"][0]


def opened(app, tmp_path, text):
    (path := tmp_path / "table.txt").write_text(text)
    app.open(path)
    return app.window.suggestion


def test_yes_gives_the_pca_of_the_picture_and_one_undo_takes_it_back(app, tmp_path):
    card = opened(app, tmp_path, PROTEINS)
    assert card.isVisible() and card.question.text() == "Are the samples in the columns?"
    promised = card.picture.thumbnail.scores
    app.keys("Alt+Y")
    assert (promised == list(app.result.score_columns([0, 1]))).all()
    app.keys("Ctrl+Z")
    assert len(app.result.rows) == 30 and card.suggestion.id == "transpose"
    assert not app.workspace.history.canUndo()


def test_no_changes_nothing_and_is_not_asked_again(app, tmp_path):
    card = opened(app, tmp_path, export({"lat": "{k}.5", "lon": "{n}.5"}, list("ABC")))
    assert card.suggestion.id == "columns"
    app.click(card.no)
    app.workspace.set_recipe("scaling", scaling="center")
    app.settle()
    assert len(app.result.model.features) == 5 and getattr(card.suggestion, "id", "") != "columns"
    app.open_sample("iris")
    assert not card.isVisible()


def test_a_project_keeps_a_question_that_only_the_file_can_answer(app, tmp_path):
    save_project(Project(read_text(PROTEINS), Recipe()), path := tmp_path / "saved.eigenlab")
    app.open(path)
    card = app.window.suggestion
    assert card.isVisible() and not card.yes.isEnabled() and "original file" in card.caption.text()


def test_the_import_options_change_the_samples_and_the_names(app, tmp_path):
    app.click(opened(app, tmp_path, PROTEINS).yes)
    app.press("Choose the samples…")
    dialog = app.window.findChild(OptionsDialog)
    assert dialog.form.names_from.currentText() == "Gene names"
    app.type(dialog.form.samples, "Intensity *")
    app.choose(dialog.form.names_from, "Protein IDs")
    app.click(dialog.read)
    table = app.workspace.state.table
    assert table.columns[0].texts(slice(None)) == [f"Intensity {name}" for name in SIX]
    assert table.columns[1].name == "Z0"
