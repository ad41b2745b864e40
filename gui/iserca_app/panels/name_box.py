"""A box that finds a group from any part of its name, or founds one."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QListWidget

from iserca.annotations.groups import name_key
from iserca.browsing.names import matching

_MOST_MATCHES = 8


class NameBox(QLineEdit):
    """Enter takes the marked match. A new name takes Shift+Enter, or a second Enter."""

    entered = Signal(str)
    passed = Signal()  # Enter in the empty box

    def __init__(self, invitation: str) -> None:
        super().__init__(placeholderText=invitation)
        self._names: Sequence[str] = ()
        self._expects_new = True
        self.matches: list[str] = []  # as listed; they change only with the text
        self._list = QListWidget(self)
        self._list.setObjectName("matches")
        self._list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.hide()
        self._list.clicked.connect(lambda index: self.entered.emit(self.matches[index.row()]))
        self.destroyed.connect(self._list.deleteLater)
        self.textChanged.connect(self._match)

    def suggest(self, names: Sequence[str], expects_new: bool = False) -> None:
        """The likeliest first. Where a new name is expected, one Enter is enough for it."""
        self._names, self._expects_new = names, expects_new or not names

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            if event.matches(QKeySequence.StandardKey.Undo) and not self.text():
                return False  # so that it undoes the last answer
            if event.key() == Qt.Key.Key_Escape:
                self.setText("")
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        marked, typed = self._list.currentRow(), self.text().strip()
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and self.matches:
            step = 1 if event.key() == Qt.Key.Key_Down else -1
            self._list.setCurrentRow((marked + step) % len(self.matches))
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif event.isAutoRepeat():
            return
        elif not typed:
            self.passed.emit()
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.entered.emit(typed)
        elif marked < 0:
            self._list.setCurrentRow(0)
            self._list.item(0).setText(f"New group “{typed}” (Enter again)")
        else:
            self.entered.emit(self.matches[marked])

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._list.hide()
        super().focusOutEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._match()
        super().focusInEvent(event)

    def _match(self) -> None:
        typed, names = self.text().strip(), dict(enumerate(self._names))
        found = [names[at] for at in matching(typed, names)[:_MOST_MATCHES]] if typed else []
        is_new = bool(typed) and name_key(typed) not in map(name_key, found)
        self.matches = found + [typed] * is_new
        how = "(Shift+Enter)" if found or not self._expects_new else "(Enter)"
        self._list.clear()
        self._list.addItems(found + [f"New group “{typed}” {how}"] * is_new)
        self._list.setCurrentRow(0 if found or self._expects_new else -1)
        self._list.setParent(window := self.window())
        height = len(self.matches) * self._list.sizeHintForRow(0) + 4
        width = max(self.width(), self._list.sizeHintForColumn(0) + 12)
        corner = self.mapTo(window, QPoint(0, self.height() + 2))
        if corner.y() + height > window.height():
            corner -= QPoint(0, height + self.height() + 4)
        self._list.setGeometry(min(corner.x(), window.width() - width), corner.y(), width, height)
        self._list.setVisible(bool(self.matches) and self.hasFocus())
