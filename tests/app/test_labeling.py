import csv
from dataclasses import replace

import numpy as np
import psutil
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from sklearn.metrics import adjusted_rand_score

from iserca.edits import Confirm, Link, Settings
from iserca.snapshot import Origin
from iserca_app import group_edits

CTRL = Qt.KeyboardModifier.ControlModifier


def names(user):
    return {group.name for group in user.grouping.groups}


def test_answering_by_keyboard_finds_the_cultivars(wine):
    wine.answer_truly(25)
    assert wine.session.cursor == 25
    assert adjusted_rand_score(wine.classes, wine.grouping.labels) > 0.8
    assert wine.view.points.coloring.title == "Groups"


def test_a_second_key_before_the_next_question_answers_nothing(wine):
    wine.press("Y")
    wine.press("N")
    assert list(wine.pairs.values()) == [True]


def test_unsure_and_set_aside_teach_nothing_and_move_on(wine):
    first = wine.card.question
    wine.press("U")
    wine.settle()
    second = wine.card.question
    assert {second.row, second.other} != {first.row, first.other}
    wine.press("X")
    wine.settle()
    assert wine.pairs == {}
    assert wine.grouping.labels[second.row] == -1


def test_a_typed_name_or_a_digit_founds_a_group_and_then_adds_to_it(wine):
    placed = {}
    for keys in ("red & dry", "7", "RED & DRY", "7"):
        placed[wine.card.question.row] = keys.lower()
        if keys.isdigit():
            wine.press(keys)
            wine.settle()
        else:
            wine.press("T")
            wine.type(keys)
            wine.press("Esc")
    assert {row: group_edits.group_name(wine.grouping, row) for row in placed} == placed


def test_a_lasso_less_its_strays_is_named_in_one_undo_step(wine):
    wine.lasso(5, 5, wine.view.width() // 2, wine.view.height() - 5)
    sheet = wine.flows.sheets.sheet
    lassoed = sheet.selection.rows
    x = wine.view.locate(lassoed)[0]
    assert 20 < len(lassoed) < 160
    wine.click_cell(sheet.table, 0)
    wine.click_cell(sheet.table, 2)
    wine.type("left")
    (confirmed,) = wine.session.annotations.sets
    assert confirmed.name == "left"
    assert set(lassoed) - set(confirmed.rows) == {lassoed[0], lassoed[2]}
    assert x.max() < wine.view.width() // 2 + 1
    wine.press("Ctrl+Z")
    assert wine.session.annotations.sets == ()


def test_groups_are_named_split_and_merged(wine):
    wine.answer_truly(15)
    panel = wine.groups
    key = panel.table.groups[0].key
    wine.click_cell(panel.table, 0)
    wine.in_dialog(lambda dialog: (dialog.setTextValue("<b>barolo"), dialog.accept()))
    wine.click(panel.name_button)
    wine.settle()
    assert (panel.table.groups[0].key, panel.table.groups[0].name) == (key, "<b>barolo")

    wine.click(panel.open_button)
    wine.settle()
    sheet = wine.flows.sheets.sheet
    for line in range(3):
        wine.click_cell(sheet.table, line)
    wine.click(sheet.invert_button)
    leaving = sheet.kept
    wine.click(sheet.split_button)
    wine.settle()
    (new_key,) = set(wine.grouping.labels[leaving])
    assert new_key != key

    keys = [group.key for group in panel.table.groups]
    wine.click_cell(panel.table, keys.index(key))
    wine.click_cell(panel.table, keys.index(new_key), modifier=CTRL)
    wine.click(panel.merge_button)
    wine.settle()
    assert {group_edits.group_name(wine.grouping, row) for row in leaving} == {"<b>barolo"}


def test_confirming_a_group_gives_all_its_rows(wine):
    wine.answer_truly(10)
    wine.click_cell(wine.groups.table, 1)
    wine.click(wine.groups.open_button)
    wine.settle()
    members = wine.flows.sheets.sheet.selection.rows
    assert len(members) == wine.groups.table.groups[1].size
    wine.type("second")
    assert (wine.grouping.origin[members] == Origin.GIVEN).all()
    assert "second" in names(wine)


def test_a_row_is_found_by_its_id_and_shows_its_neighbors(user, write_table):
    user.open(write_table())
    user.press("Ctrl+F")
    user.type("007")
    sheet = user.flows.sheets.sheet
    assert sheet.selection.rows[0] == 7
    first = sheet.table.visualRect(sheet.table.model().index(0, 0)).center()
    QTest.mouseClick(sheet.table.viewport(), Qt.MouseButton.RightButton, pos=first)
    user.settle()
    assert sheet.selection.rows[0] == 7
    assert (sheet.selection.rows[:5] % 2 == 1).all()


def test_exported_labels_keep_the_rows_and_match_the_window(user, write_table, tmp_path):
    source = write_table()
    user.open(source)
    user.answer_truly(8)
    user.choose_file("export_labels", tmp_path / "out.csv")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    original = list(csv.DictReader(source.read_text().splitlines()))
    assert [{name: row[name] for name in original[0]} for row in rows] == original
    shown = [group_edits.group_name(user.grouping, at) for at in range(len(rows))]
    assert [row["label"] for row in rows] == shown


def test_the_other_exports_write_their_files(wine, tmp_path):
    wine.answer_truly(8)
    for action, name, holds in (
        ("export_links", "links.csv", b"same"),
        ("export_coordinates", "space.csv", b"\n"),
        ("export_linear_map", "map.csv", b"proline"),
        ("export_ranking", "ranking.csv", b"proline"),
        ("export_picture", "map.png", b"PNG"),
        ("export_picture", "map.svg", b"<circle"),
    ):
        wine.choose_file(action, tmp_path / name)
        assert holds in (tmp_path / name).read_bytes()


def test_a_quality_check_is_learned_from_only_afterwards(user, write_table):
    user.open(write_table(truth=False))
    for _ in range(6):
        question = user.card.question
        user.press("Y" if (question.row - question.other) % 2 == 0 else "N")
        user.settle()
    assert user.purity.figure.text().startswith("≈")
    n_pairs = len(user.pairs)
    user.press("Q")
    dialog = user.dialog()
    user.click(dialog.purity_button)
    user.wait(lambda: dialog.asking)
    while dialog.asking:
        a, b = dialog.asking
        QTest.keyClick(dialog, "y" if (a - b) % 2 == 0 else "n")
    assert len(user.pairs) == n_pairs
    assert len(user.session.project.edits[-1].edits) > 10  # on disk all the same
    assert "95%" in dialog.outcome.text()
    user.click_button("Done", dialog)
    user.settle()
    assert len(user.pairs) > n_pairs
    assert all(((a - b) % 2 == 0) == same for (a, b), same in user.pairs.items())
    assert QApplication.activeModalWidget() is None


def test_keeping_the_top_columns_is_one_undo_step_that_shows_its_effect(wine):
    wine.answer_truly(15)
    wine.tabs.setCurrentWidget(wine.columns)
    wine.wait(lambda: wine.columns.is_current)
    ranking = wine.columns.ranking
    best = [ranking.names[at] for at in np.argsort(-ranking.scores)[:3]]
    wine.click_cell(wine.columns.table, 0)
    assert wine.view.points.coloring.title == best[0]
    wine.columns.count_box.setValue(3)
    wine.click(wine.columns.keep_button)
    wine.settle()
    assert list(wine.session.setup.kept) == best
    assert wine.learning.layout.linear_map.components.shape[1] == 3
    assert "Purity went from" in wine.columns.effect.text()
    wine.press("Ctrl+Z")
    assert wine.session.setup.kept is None
    assert wine.session.cursor == 15


def test_a_digit_as_a_name_leaves_named_groups_their_keys(wine):
    for name in ("cat", "dog"):
        wine.press("T")
        wine.type(name)
        wine.press("Esc")
    before = {key: group.name for key, group in group_edits.digit_keys(wine.grouping).items()}
    free = next(digit for digit in "789" if digit not in before)
    wine.press(free)
    wine.settle()
    after = {key: group.name for key, group in group_edits.digit_keys(wine.grouping).items()}
    assert sorted(after.values()) == [free, "cat", "dog"]
    assert after.items() - {(free, free)} <= before.items()


def test_an_open_sheet_follows_a_rename_and_keeps_its_strays_over_a_detour(wine):
    wine.answer_truly(8)
    group, sheet = wine.grouping.groups[0], wine.flows.sheets.sheet
    wine.groups.opened.emit(group)
    wine.settle()
    wine.click_cell(sheet.table, 1)
    kept = sheet.kept
    wine.apply(group_edits.rename(group, "cat", wine.grouping))
    sheet.opened.emit(int(kept[0]))
    wine.settle()
    wine.click(sheet.back_button)
    wine.click(sheet.confirm_button)
    wine.settle()
    (confirmed,) = wine.session.annotations.sets
    assert (confirmed.name, set(confirmed.rows) - {group.anchor}) == (
        "cat",
        set(kept) - {group.anchor},
    )


def test_a_lasso_leaves_out_rows_that_are_set_aside(wine):
    aside = wine.card.question.row
    wine.press("X")
    wine.settle()
    wine.lasso(1, 1, wine.view.width() - 2, wine.view.height() - 2)
    assert set(range(178)) - set(wine.flows.sheets.sheet.kept) == {aside}


def test_an_export_outlasts_new_settings_and_a_dead_worker(wine, tmp_path):
    wine.session.apply(Link(0, 1, True))
    wine.flows.exporting.export_labels(tmp_path / "out.csv")
    wine.in_dialog(lambda dialog: dialog.reject())
    psutil.Process(wine.window.live.pid).kill()
    assert not wine.window.close_project()
    wine.session.apply(replace(wine.session.setup, settings=Settings(seed=1)))
    wine.settle()
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 179


def test_undo_in_the_empty_name_box_takes_back_the_last_name(wine):
    wine.press("T")
    wine.type("left")
    wine.press("Ctrl+Z")
    assert (wine.session.cursor, wine.card.name_box.text()) == (0, "")


def test_an_abandoned_check_can_be_discarded(wine):
    wine.press("Q")
    dialog = wine.dialog()
    wine.click(dialog.accuracy_button)
    wine.wait(lambda: dialog.asking)
    wine.click_cell(dialog.groups, 0)
    assert len(wine.session.project.edits) == 1
    wine.in_dialog(lambda question: wine.click_button("Discard", question))
    dialog.reject()
    assert wine.session.project.edits == wine.session.edits == []


def test_a_check_of_the_labels_counts_answers_by_key_and_by_name(wine):
    for kind, name in enumerate(("1", "2", "three")):
        wine.session.apply(Confirm(np.flatnonzero(wine.classes == kind)[:5], name))
    wine.press("Q")
    dialog = wine.dialog()
    dialog.count_box.setValue(20)
    wine.click(dialog.accuracy_button)
    wine.wait(lambda: dialog.asking)
    n_wrong = 0
    while asking := dialog.asking:
        name = ("1", "2", "three")[wine.classes[asking[0]]]
        n_wrong += group_edits.group_name(wine.grouping, asking[0]) != name
        if name.isdigit():
            dialog.setFocus()
            QTest.keyClick(dialog, name)
        else:
            QTest.keyClicks(dialog.name_box, name + "\r")
        wine.wait(lambda asked=asking: dialog.asking != asked)
    assert f"{n_wrong} wrong and 0 unsure" in dialog.report
    wine.click_button("Done", dialog)
    assert sum(len(each.rows) for each in wine.session.annotations.sets) == 35
