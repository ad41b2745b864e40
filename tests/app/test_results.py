"""Colleagues, checks and other files, in the real window."""

import csv

import numpy as np
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from iserca.edits import Batch, Confirm, SetAside
from iserca.evaluation.quality import Accuracy, Finding
from iserca.evaluation.report import CheckRecord
from iserca.exchange.checks import save_check
from iserca_app.dialogs import common


def records(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def answer_dialogs(monkeypatch, opened=None, saved=None):
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(opened), ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(saved), ""))


def name_kinds(user, wrong=()):
    """Rows 0 to 19 are confirmed, the `wrong` ones in the other kind."""
    kinds = np.arange(20) % 2 ^ np.isin(np.arange(20), wrong)
    sets = [Confirm(np.flatnonzero(kinds == at), name) for at, name in enumerate(["even", "odd"])]
    user.session.apply(Batch(tuple(sets)))
    user.settle()


def test_a_colleagues_labels_are_previewed_mapped_and_never_replace_mine(
    user, write_table, tmp_path, monkeypatch
):
    user.open(write_table(truth=False))
    name_kinds(user)
    labels = {0: "EVEN", 1: "even", 2: "even", 30: "even", 3: "uneven", 31: "uneven", 99: "even"}
    (hers := tmp_path / "ana.csv").write_text(
        "id,label\n" + "".join(f"{row:03},{name}\n" for row, name in labels.items())
    )
    answer_dialogs(monkeypatch, opened=hers)
    user.commands["import"].trigger()
    dialog, annotations = user.dialog(), user.session.annotations
    assert dialog.summary.text().startswith("2 new labels, 2 unlike yours")
    assert (annotations.group_of[30], len(user.session.edits)) == (-1, 1)
    QTest.keyClicks(dialog.boxes[1], "odd")
    assert "3 of the 4 rows that both labeled (Cohen’s kappa 0.50)" in dialog.agreement.text()
    assert [dialog.differences.item(0, at).text() for at in (0, 2, 3)] == ["1", "odd", "EVEN"]
    user.click(dialog.import_button)
    user.settle()
    assert annotations.group_of[[1, 31, 30]].tolist() == annotations.group_of[[3, 3, 0]].tolist()
    assert set(annotations.statements) == {user.session.author, "ana"}
    user.click_button("Show the differences")
    assert user.grid.listing.rows.tolist() == [1]


def test_a_check_asks_about_given_labels_and_stays_in_the_project(
    user, write_table, tmp_path, monkeypatch
):
    user.open(write_table(truth=False))
    name_kinds(user, wrong=[4, 6])
    user.press("Q")
    dialog = user.dialog()
    dialog.count_box.setValue(60)
    user.click(dialog.accuracy_button)
    user.wait(lambda: dialog.asking)
    QTest.keyClicks(dialog.groups.box, "fig\r")
    assert not dialog.answers  # founding a group takes more than Enter
    dialog.groups.box.clear()
    while dialog.asking:
        assert len(user.session.edits) == 1
        assert len(user.session.project.edits) == 1 + bool(dialog.answers)  # on disk all the same
        QTest.keyClicks(dialog.groups.box, ("ven\r", "dd\r")[dialog.asking[0] % 2])
    assert "Given\n20\n20\n18\n2\n0\n90%" in dialog.outcome.toPlainText()
    user.click_button("Show the errors", dialog)
    assert {4, 6} <= set(user.grid.listing.rows)
    assert len(set(user.session.annotations.group_of[::2])) == 1

    user.session.save_as(path := tmp_path / "work.iserca")
    user.window.close_project()
    user.open(path)
    user.press("Q")
    dialog = user.dialog()
    QApplication.processEvents()
    user.click_cell(dialog.earlier, 0)
    answer_dialogs(monkeypatch, saved=(out := tmp_path / "checked.csv"))
    user.click_button("Export these labels", dialog)
    user.settle()
    assert (records(out)[4]["label"], records(out)[4]["checked_as"]) == ("odd", "even")
    assert "90%" in (tmp_path / "checked.csv.html").read_text("utf-8")


def test_a_check_of_neighbors_can_be_kept_early_or_discarded(user, write_table, monkeypatch):
    user.open(write_table(truth=False))
    for choice, n_pairs in (("Discard Them", 0), ("Keep Them", 2)):
        monkeypatch.setattr(common, "choose", lambda *_, choice=choice: choice)
        user.press("Q")
        dialog = user.dialog()
        user.click(dialog.purity_button)
        user.wait(lambda dialog=dialog: dialog.asking and dialog.isActiveWindow())
        for key in (Qt.Key.Key_Y, Qt.Key.Key_N, Qt.Key.Key_Backspace, Qt.Key.Key_Y):
            QTest.keyClick(dialog, key)
        asked = {tuple(sorted(pair)): True for pair in dialog.check.questions[:n_pairs]}
        QTest.keyClick(dialog, Qt.Key.Key_Escape)
        assert (user.pairs, len(user.session.project.edits)) == (asked, n_pairs // 2)
    assert "Neighbor purity: 100%" in dialog.outcome.toPlainText()
    user.click_button("Done", dialog)


def test_another_file_is_labeled_without_being_added(user, write_table, tmp_path, monkeypatch):
    user.open(write_table(truth=False))
    name_kinds(user)
    june = write_table("june.csv", n_rows=30, first=100, truth=False)
    answer_dialogs(monkeypatch, june, out := tmp_path / "june-labels.csv")
    user.commands["label_file"].trigger()
    user.settle()
    assert [row["label"] for row in records(out)] == ["even", "odd"] * 15
    assert (user.session.dataset.n_rows, len(user.session.edits)) == (60, 1)


def test_a_folders_main_export_is_sorted_folders(user, tmp_path, monkeypatch):
    (folder := tmp_path / "photos").mkdir()
    for at in range(21):
        Image.new("L", (8, 8), 200 * (at % 2) + at).save(folder / f"{at:02}.png")
    user.open(folder)
    user.session.apply(SetAside([20]))
    name_kinds(user)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    user.press("Ctrl+E")
    user.settle()
    copies = sorted((tmp_path / "photos-groups").glob("*/*"), key=lambda path: path.name)
    assert [path.parent.name for path in copies] == [*["even", "odd"] * 10, "set aside"]


def test_an_earlier_checks_errors_leave_out_rows_that_were_undone(user, write_table):
    user.open(write_table(truth=False))
    findings = tuple(Finding(row, False, "even", "odd") for row in (3, 70))
    save_check(user.session.project, CheckRecord(1.0, "ana", Accuracy(findings, 90, 0)), None)
    user.press("Q")
    dialog = user.dialog()
    QApplication.processEvents()
    user.click_cell(dialog.earlier, 0)
    user.click_button("Show the errors", dialog)
    assert user.grid.listing.rows.tolist() == [3]
