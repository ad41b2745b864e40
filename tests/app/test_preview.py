"""The preview, in which a person sees and corrects how a file is read."""

import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from iserca.errors import InputError
from iserca_app import system_libraries


def pick(user, name, start):
    box = user.dialog().reading.boxes[name]
    box.activated.emit(box.findText(start, Qt.MatchFlag.MatchStartsWith))
    user.wait(lambda: not user.dialog().is_reading)


def enter(user, name, number):
    spin = user.dialog().reading.rows[name]
    spin.selectAll()
    QTest.keyClicks(spin, str(number))
    spin.interpretText()
    user.wait(lambda: not user.dialog().is_reading)


def test_a_guessed_encoding_is_named_and_can_be_changed(user, tmp_path):
    rows = "".join(f"{row}.5;{row % 7}.25;Malmö\n" for row in range(20))
    (path := tmp_path / "towns.csv").write_bytes(f"x;y;town\n{rows}".encode("mac-roman"))
    user.open(path)
    assert "encoding is a guess" in user.notices.texts["read"]
    user.press("Ctrl+T")
    pick(user, "encoding", "Western, Mac")
    user.click(user.dialog().ok)
    user.settle()
    assert user.session.dataset.cells([0], ["town"]) == [["Malmö"]]
    user.press("Ctrl+T")
    assert user.dialog().options.encoding == "mac-roman"
    user.dialog().reject()


def test_a_file_that_does_not_open_is_corrected_and_keeps_the_chosen_roles(user, tmp_path):
    rows = "".join(f"{row}.5,{row % 7}.25,{row % 3}.5\n" for row in range(20))
    (path := tmp_path / "lab.csv").write_text(f"size,cost_a,cost_b\n{rows}made,in,our,own,lab\n")
    user.open(path)
    user.click_button("Preview…")
    dialog = user.dialog()
    user.wait(lambda: not dialog.is_reading)
    assert not dialog.ok.isEnabled()
    assert dialog.lines.model().index(21, 1).data() == "made"
    enter(user, "last_row", 21)
    QTest.keyClicks(dialog.choice.search, "COST")
    assert dialog.choice.column_list.model().rowCount() == 2
    user.click_button("Ignore", dialog)
    enter(user, "first_row", 4)
    user.click(dialog.ok)
    user.settle()
    assert user.session.dataset.numbers("size")[[0, -1]].tolist() == [2.5, 19.5]
    assert list(user.session.setup.roles.values()) == ["feature", "ignore", "ignore"]


def test_a_qt_that_does_not_load_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "PySide6.QtWidgets", None)
    with pytest.raises(InputError, match="conda"):
        system_libraries.load_qt()
