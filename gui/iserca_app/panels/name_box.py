"""A box for typing one group name after another."""

from PySide6.QtCore import QEvent, QStringListModel, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QCompleter, QLineEdit


class NameBox(QLineEdit):
    """Keeps the keyboard after Enter, or the next name would be taken for shortcuts."""

    entered = Signal(str)

    def __init__(self, invitation: str) -> None:
        super().__init__(placeholderText=invitation)
        self._invitation = invitation
        self._names = QStringListModel(self)
        completer = QCompleter(self._names, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.setCompleter(completer)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance(invitation) + 24)
        # Queued, so that a name picked from the completions is in the box by then.
        self.returnPressed.connect(self._enter, Qt.ConnectionType.QueuedConnection)

    def suggest(self, names: list[str]) -> None:
        if names != self._names.stringList():
            self._names.setStringList(names)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            if event.matches(QKeySequence.StandardKey.Undo) and not self.text():
                return False  # so that it undoes the last answer
            if event.key() == Qt.Key.Key_Escape:
                self.setText("")
        return super().event(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.setPlaceholderText("Name, then Enter. Esc leaves")
        super().focusInEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.setPlaceholderText(self._invitation)
        super().focusOutEvent(event)

    def _enter(self) -> None:
        if name := self.text().strip():
            self.entered.emit(name)
