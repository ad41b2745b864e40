"""Asks for the names of groups: typed, pasted, or in a file."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from iserca_app.dialogs import common
from iserca_app.widgets import STRETCH, button, column, label, row


class NamesDialog(QDialog):
    listed = Signal(object)  # the text, or the Path of a file

    def __init__(self, parent: QWidget, sorts_rows: bool) -> None:
        super().__init__(parent)
        self.setWindowTitle("Add Groups")
        self.text = QPlainTextEdit(tabChangesFocus=True)
        advice = "Type or paste the names of your groups, one on each line."
        advice += " The rows are sorted by what the names mean, before any answer." * sorts_rows
        add = button("Add", self._add, look="primary", tip="Ctrl+Enter")
        buttons = row(
            button("From a File…", self._import), STRETCH, button("Cancel", self.reject), add
        )
        self.setLayout(column(label(advice, wrap=True), self.text, buttons, margin=14, spacing=8))
        self.resize(420, 420)
        self.finished.connect(self.deleteLater)
        QShortcut("Ctrl+Return", self).activated.connect(self._add)

    def _add(self) -> None:
        self.accept()
        self.listed.emit(self.text.toPlainText())

    def _import(self) -> None:
        if path := common.file_to_open(self, "Names", "One name a line (*.txt *.csv);;All (*)"):
            self.accept()
            self.listed.emit(path)
