import os
import random
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
import xlsxwriter
from PIL import Image
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QLabel, QLineEdit, QTabWidget

from iserca.data.opening import import_file
from iserca.data.project import Project
from iserca.edits import Link, Role, Settings
from iserca.errors import InputError
from iserca.features.pretrained import libraries
from iserca_app import theme
from iserca_app.window import MainWindow


def test_a_dropped_file_opens_with_a_line_on_what_was_read(user, tmp_path):
    path = tmp_path / "gaps.csv"
    path.write_text(
        "a,b,c\n" + "".join(f"{i}.5,{i * i % 7}.25,{i % 5}.5\n" for i in range(9)) + "NA,inf,1.5"
    )
    mime = QMimeData()
    mime.setUrls([QUrl.fromLocalFile(path)])
    held = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, mime, *held))
    user.settle()
    assert "10 rows" in user.notices.texts["read"]
    assert "2 missing cells" in user.notices.texts["read"]
    assert np.isfinite(user.view.motion.target).all()


def test_a_bad_file_leaves_the_open_project_as_it_is(wine, tmp_path):
    wine.link(*wine.lone_rows()[:2])
    for name in ("bad.xlsx", "bad.iserca"):
        (tmp_path / name).write_bytes(b"\x00\x01 not what it seems")
        wine.open(tmp_path / name)
        assert name in wine.notices.problems[0]
        assert len(wine.pairs) == 1


def test_the_same_data_offers_to_resume_with_undo_and_history(user, write_table):
    path = write_table(first=500)
    user.open(path)
    user.answer_truly(4)
    user.press("Ctrl+Z")
    user.settle()
    pairs, labels, history = user.pairs, user.grouping.labels, user.session.purity_history.stored()
    user.window.close_project()
    user.open(path)
    assert user.pairs == {}
    user.click_button("Resume")
    user.settle()
    assert user.pairs == pairs
    np.testing.assert_array_equal(user.grouping.labels, labels)
    assert user.session.purity_history.stored() == history
    user.press("Ctrl+Y")
    assert user.session.cursor == 4


def test_a_saved_project_opens_without_its_source_in_one_window_only(user, write_table, tmp_path):
    source, saved = write_table(), tmp_path / "work.iserca"
    user.open(source)
    user.answer_truly(3)
    user.choose_file("save_as", tmp_path / "work")
    user.answer_truly(1)
    pairs = user.pairs
    with pytest.raises(InputError, match="another window"):
        Project.open(saved)
    user.window.close_project()
    source.unlink()
    user.click_button("work")  # in the list of recent projects
    user.settle()
    assert user.pairs == pairs


def test_a_name_with_a_dot_never_replaces_a_project_unasked(wine, tmp_path):
    (other := tmp_path / "sales.2024.iserca").write_text("precious")

    def choose_then_refuse(dialog):
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(tmp_path / "sales.2024"))
        dialog.accept()
        wine.in_dialog(lambda question: question.reject())

    wine.in_dialog(choose_then_refuse)
    wine.window.commands["save_as"].trigger()
    assert other.read_text() == "precious"


def test_edits_that_could_not_be_saved_are_kept_and_saved_later(wine, monkeypatch):
    def refuse(*_):
        raise InputError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(Project, "save_edits", refuse)
        wine.answer_truly(2)
        assert wine.status.saving.text() == "Not saved"
        assert "disk is full" in wine.notices.problems[0]
        wine.in_dialog(lambda dialog: dialog.reject())
        assert not wine.window.close_project()
    wine.answer_truly(1)
    assert (wine.status.saving.text(), wine.notices.problems) == ("Saved", [])
    with Project.open(wine.session.project.path, read_only=True) as stored:
        assert stored.edits == wine.session.edits


def test_changing_roles_and_settings_keeps_the_links(user, write_table):
    user.open(write_table())
    user.answer_truly(4)
    pairs = user.pairs
    user.press("Ctrl+T")
    dialog = user.dialog()
    user.click_cell(dialog.choice.column_list, list(dialog.choice.roles).index("depth"))
    user.click(dialog.choice.role_buttons[Role.IGNORE])
    user.click_button("OK", dialog)
    user.settle()
    assert user.session.setup.roles["depth"] == Role.IGNORE

    user.press("Ctrl+,")
    dialog = user.dialog()
    dialog.method.setCurrentIndex(1)
    dialog.n_groups.setValue(2)
    dialog.max_iter.setValue(1)
    dialog.accept()
    user.settle()
    assert user.session.setup.settings == Settings(published=True, n_groups=2, max_iter=1)
    assert (user.session.result.purity.n_iterations, user.pairs) == (1, pairs)


def test_added_rows_keep_the_edits_and_strange_ones_are_asked_about_first(user, write_table):
    user.open(write_table())
    user.answer_truly(12)
    pairs = user.pairs
    user.choose_file("add_data", write_table("june.csv", n_rows=6, first=60, shift=40))
    assert (user.view.n_rows, user.pairs) == (66, pairs)
    assert "Unlike any group: 6" in user.notices.texts["adding"]
    assert user.card.question.row >= 60
    user.press("Ctrl+Z")
    user.settle()
    assert (user.view.n_rows, user.pairs) == (60, pairs)


def test_imported_links_match_by_id_and_disagreements_are_conflicts(user, write_table, tmp_path):
    user.open(write_table(first=100))
    user.session.apply(Link(0, 2, True))
    (tmp_path / "theirs.csv").write_text("a,b,same\n102,104,yes\n100,104,no\n100,999,yes\n")
    user.choose_file("import", tmp_path / "theirs.csv")
    dialog = user.dialog()
    assert "999" in dialog.findChild(QTabWidget).currentWidget().item(0, 0).text()
    dialog.accept()
    user.settle()
    assert user.pairs == {(0, 2): True, (2, 4): True, (0, 4): False}
    assert user.links.conflict_box.isVisible()


def test_a_folder_of_pictures_asks_about_subfolders_and_shows_the_originals(user, tmp_path):
    rng = np.random.default_rng(0)
    for at in range(20):
        (folder := tmp_path / "photos" / ("dark", "light")[at % 2]).mkdir(
            parents=True, exist_ok=True
        )
        pixels = rng.integers(60, size=(300, 400, 3), dtype=np.uint8) + np.uint8(150 * (at % 2))
        Image.fromarray(pixels).save(folder / f"{at}.png")
    user.open(tmp_path / "photos")
    user.click_button("The truth")
    user.settle()
    user.answer_truly(5)
    user.press("O")
    dialog = user.dialog()
    assert [picture.width() for picture in dialog.pictures] == [400, 400]
    dialog.reject()
    (tmp_path / "sorted").mkdir()
    user.choose_file("export_folders", tmp_path / "sorted")
    copies = [
        len(list(group.iterdir())) for group in (tmp_path / "sorted" / "photos-groups").glob("*/")
    ]
    assert copies == [10, 10]

    user.tabs.setCurrentWidget(user.columns)
    user.wait(lambda: user.columns.is_current)
    user.click(user.columns.heat_map)
    user.settle()
    assert user.view.points.coloring.title.startswith("pixel")

    moved = (tmp_path / "photos").rename(tmp_path / "moved")
    assert user.session.dataset.original_picture(0) is None
    user.choose_file("locate_files", moved)
    assert user.items.dataset.original_picture(0).is_relative_to(moved)


def test_texts_are_grouped_with_their_distinctive_words(user, tmp_path):
    rng = np.random.default_rng(0)
    topics = (["goal", "match", "striker", "league"], ["oven", "flour", "butter", "recipe"])
    lines = [
        f'"<i>a long note</i> about the {" and the ".join(rng.choice(topics[at % 2], 6))}",{at % 2}'
        for at in range(60)
    ]
    (tmp_path / "notes.csv").write_text("\n".join(["note,class", *lines]))
    user.open(tmp_path / "notes.csv")
    user.answer_truly(6)
    assert user.items.text(0).startswith("<i>a long")
    traits = [set(" ".join(words).split()) for words in user.session.result.keywords.values()]
    assert all(any(len(set(topic) & words) > 2 for words in traits) for topic in topics)


def test_blocks_are_switched_and_an_encoder_says_what_it_needs(user, tmp_path):
    lines = [
        f"one more long note about topic {at % 2} and {at},{at}.5,{'ab'[at % 2]},{at % 7}.25"
        for at in range(40)
    ]
    (tmp_path / "mixed.csv").write_text("\n".join(["note,size,shop,cost", *lines]))
    user.open(tmp_path / "mixed.csv")
    user.press("Ctrl+T")
    dialog = user.dialog()
    dialog.choice.block_boxes["categories"].click()
    dialog.accept()
    user.settle()
    roles = user.session.setup.roles
    assert (roles["size"], roles["shop"], roles["note"]) == (Role.IGNORE, Role.FEATURE, Role.TEXT)

    user.press("Ctrl+T")
    dialog = user.dialog()
    dialog.choice.encoder_boxes[Role.TEXT].setCurrentText(str(tmp_path))  # a folder without a model
    dialog.accept()
    user.settle()
    assert ("Cannot load" if libraries.is_installed() else "[embed]") in user.notices.problems[0]
    assert user.session.setup.encoders == {}


def test_each_sheet_keeps_its_own_links(user, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        for name, n_rows in (("May", 20), ("June", 30)):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["width", "height"])
            for at, cells in enumerate(np.random.default_rng(n_rows).random((n_rows, 2)), 1):
                sheet.write_row(at, 0, cells)
    user.open(tmp_path / "book.xlsx")
    user.session.apply(Link(0, 1, True))
    for name, n_rows, pairs in (("June", 30, {}), ("May", 20, {(0, 1): True})):
        user.press("Ctrl+T")
        box = user.dialog().reading.boxes["sheet"]
        box.activated.emit(box.findText(name))
        user.wait(user.dialog().ok.isEnabled)
        user.click(user.dialog().ok)
        user.settle()
        assert (user.view.n_rows, user.pairs) == (n_rows, pairs)


def test_a_read_only_handout_opens_as_a_copy(wine, tmp_path, monkeypatch):
    wine.session.apply(Link(0, 1, True))
    wine.session.save_as(handout := tmp_path / "handout.iserca")
    wine.window.close_project()
    before = handout.read_bytes()
    really_open = Path.open

    def open_to_read(path, mode="r", *more, **named):  # permissions would not stop root
        if path == handout and mode != "rb":
            raise PermissionError(13, "Permission denied")
        return really_open(path, mode, *more, **named)

    monkeypatch.setattr(Path, "open", open_to_read)
    wine.open(handout)
    wine.session.apply(Link(2, 3, True))
    assert "copy" in wine.notices.texts["copy"]
    assert (len(wine.session.project.edits), handout.read_bytes()) == (2, before)


def test_the_theme_and_the_window_s_size_are_remembered(wine):
    wine.window.commands["theme_dark"].trigger()
    assert wine.view.grab().toImage().pixelColor(2, 200).name() == theme.DARK.canvas
    first = MainWindow()
    first.resize(1000, 600)
    first.close()
    second = MainWindow()
    assert (second.height(), second.commands["theme_dark"].isChecked()) == (600, True)
    second.close()
    wine.window.commands["theme_light"].trigger()


def test_the_key_reference_lists_the_actions_keys(user):
    user.press("F1")
    dialog = user.dialog()
    assert {"Y", "Yes: Same Kind, or Right", "Export"} <= {
        each.text() for each in dialog.findChildren(QLabel)
    }
    dialog.reject()


EDITING_APP = """
import sys
from pathlib import Path
from PySide6.QtCore import QTimer
from iserca.edits import Link
from iserca_app.launch import application
from iserca_app.window import MainWindow

app, window = application(), MainWindow()
window.opening.open_path(Path(sys.argv[1]))
session = window.workspace.session

def edit():
    session.apply(Link(session.cursor % 29, 30 + session.cursor % 30, True))
    if window.workspace.status.saving.text() == "Saved":
        print(session.cursor, flush=True)

timer = QTimer(interval=1)
timer.timeout.connect(edit)
timer.start()
app.exec()
"""


@pytest.mark.slow
def test_a_killed_app_keeps_every_edit_shown_as_saved(write_table, tmp_path, monkeypatch):
    monkeypatch.setenv("ISERCA_HOME", str(tmp_path / "home"))
    path, moments = import_file(write_table()).path, random.Random(0)
    for _ in range(5):
        command = [sys.executable, "-c", EDITING_APP, path]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ) as app:
            shown = [app.stdout.readline()]
            children = psutil.Process(app.pid).children()
            time.sleep(moments.uniform(0, 0.1))
            app.kill()
            shown += app.stdout.readlines()  # ends only when no child holds the pipe
        assert len(children) >= 2
        assert not [child for child in psutil.wait_procs(children, 0.2)[1] if is_alive(child)]
        with Project.open(path) as project:
            assert project.cursor >= int([line for line in shown if line.endswith("\n")][-1])
            assert project.edits == [
                Link(at % 29, 30 + at % 30, True) for at in range(project.cursor)
            ]


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
