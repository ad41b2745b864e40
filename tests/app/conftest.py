"""One real window with its real workers, and a user who drives it by mouse and keys."""

import multiprocessing

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QPushButton

from iserca_app.desk import Desk
from iserca_app.launch import application
from iserca_app.window import MainWindow

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier


class User:
    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window

    def __getattr__(self, name):
        return getattr(self.window.workspace, name)

    @property
    def flows(self):
        return self.window.flows

    @property
    def view(self):
        return self.maps.view

    @property
    def grouping(self):
        return self.session.grouping

    @property
    def pairs(self):
        return dict(self.session.annotations.pairs)

    @property
    def classes(self):
        return self.session.dataset.categories(self.session.truth)[0]

    @property
    def grid(self):
        return self.browser.grid

    @property
    def verdicts(self):
        return self.browser.verdicts

    def label(self, row):
        group = self.grouping.by_key.get(int(self.grouping.labels[row]))
        return group.name if group else ""

    def given(self):
        """The name that a person gave each row, for those that have one."""
        annotations = self.session.annotations
        rows = np.flatnonzero(annotations.group_of >= 0).tolist()
        return {row: annotations.groups[annotations.group_of[row]].name for row in rows}

    def click_row(self, position, modifier=PLAIN, suggestion=False):
        self.click(self.grid.viewport(), self.grid.point(position, suggestion), modifier)

    def click_group(self, key, modifier=PLAIN):
        self.groups.list.scroll_to_row(at := self.groups.list.keys.index(key))
        self.click_cell(self.groups.list, at, modifier=modifier)

    def click_queue(self, queue):
        model = self.groups.queues.model()
        (index,) = model.match(model.index(0, 0), Qt.ItemDataRole.DisplayRole, str(queue))
        self.click_cell(self.groups.queues, index.row())

    def wait(self, condition):
        def reached():
            if "keeps failing" in "".join(self.window.notices.problems):
                raise RuntimeError(self.window.notices.problems)
            return bool(condition())

        self.qtbot.waitUntil(reached, timeout=30_000)

    def settle(self):
        """Wait for all work, and skip the animation."""

        def at_rest():
            for pane in self.maps.panes if self.window.workspace else ():
                if pane.view.motion.moving:
                    pane.view.motion.finish()
            return self.window.at_rest

        QApplication.processEvents()
        self.wait(at_rest)
        QApplication.processEvents()

    def open_demo(self, name):
        self.window.opening.open_demo(name)
        self.settle()
        if not self.commands["reveal"].isChecked():  # start as a file with a truth column does
            self.commands["reveal"].setChecked(True)
            self.notices.dismiss("truth")
            self.session.on_rebuild.emit()
            self.session.on_edit.emit(None)
            self.settle()

    def open(self, path):
        self.window.opening.open_path(path)
        self.settle()

    def at(self, row):
        return self.view.point(row).toPoint()

    def lone_rows(self, among=None):
        """Rows that the pointer can hit without hitting another."""
        rows = range(self.view.n_rows) if among is None else np.flatnonzero(among).tolist()
        inside = self.view.rect()
        return [
            row
            for row in rows
            if inside.contains(self.at(row))
            and self.view.row_at(self.at(row).toPointF()) == row
            and not self.view.name_at(self.at(row).toPointF())
        ]

    def drag(self, *points, button=LEFT, modifier=PLAIN, release=True):
        QTest.mouseMove(self.view, points[0])
        QTest.mousePress(self.view, button, modifier, points[0])
        for point in (points[0] + QPoint(9, 9), *points[1:]):
            QTest.mouseMove(self.view, point)
        if release:
            QTest.mouseRelease(self.view, button, modifier, points[-1])

    def link(self, a, b, same=True):
        button = LEFT if same else Qt.MouseButton.RightButton
        self.drag(self.at(a), self.at(b), button=button)
        self.settle()

    def lasso(self, left, top, right, bottom):
        corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
        self.drag(*(QPoint(*at) for at in corners), modifier=Qt.KeyboardModifier.ShiftModifier)
        self.settle()

    def click(self, widget, where=None, modifier=PLAIN):
        QTest.mouseClick(widget, LEFT, modifier, where or widget.rect().center())

    def click_cell(self, table, row, column=0, modifier=PLAIN):
        where = table.visualRect(table.model().index(row, column)).center()
        self.click(table.viewport(), where, modifier)

    def click_button(self, text, within=None):
        QApplication.processEvents()
        buttons = (within or self.window).findChildren(QPushButton)
        self.click(next(b for b in buttons if b.isVisible() and b.text().startswith(text)))

    def press(self, keys):
        if not self.window.isActiveWindow():
            self.window.activateWindow()
            self.wait(self.window.isActiveWindow)
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(keys))

    def type(self, text, modifier=PLAIN):
        QTest.keyClicks(QApplication.focusWidget(), text)
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return, modifier)
        self.settle()

    def answer_truly(self, count):
        for _ in range(count):
            question, classes = self.card.question, self.classes
            self.press("Y" if classes[question.row] == classes[question.other] else "N")
            self.settle()

    def dialog(self):
        self.wait(QApplication.activeModalWidget)
        return QApplication.activeModalWidget()

    def in_dialog(self, act):
        """Have `act` handle the dialog that the next gesture opens."""
        QTimer.singleShot(0, lambda: act(self.dialog()))

    def choose_file(self, action, path):
        def choose(dialog):
            assert isinstance(dialog, QFileDialog)
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
            dialog.accept()

        self.in_dialog(choose)
        self.window.commands[action].trigger()
        self.settle()


@pytest.fixture(scope="module")
def window(qapp, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ISERCA_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setattr(Desk, "reaction_time", 0)
        application()
        before = set(multiprocessing.active_children())
        window = MainWindow()
        window.resize(1280, 720)
        window.show()
        yield window
        window.close()
        window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        assert set(multiprocessing.active_children()) <= before


@pytest.fixture
def user(qtbot, window):
    yield User(qtbot, window)
    window.close_project()
    window.notices.dismiss(*window.notices.texts)


@pytest.fixture
def wine(user):
    user.open_demo("wine")
    return user


@pytest.fixture
def write_table(tmp_path):
    """Two clear kinds, with an id whose leading zeros must survive."""

    def write(name="plants.csv", n_rows=60, first=0, truth=True, shift=0.0):
        rng = np.random.default_rng(first)
        lines = ["id,height,width,depth" + ",species" * truth]
        for at in range(first, first + n_rows):
            cells = rng.normal([6 * (at % 2), shift, 0])
            species = f",{'ab'[at % 2]}" * truth
            lines.append(f"{at:03}," + ",".join(f"{cell:.3f}" for cell in cells) + species)
        (tmp_path / name).write_text("\n".join(lines))
        return tmp_path / name

    return write
