"""Asks for the names of groups: typed, pasted, or in a file."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from iserca.errors import InputError
from iserca.features.meaning import parse_names, read_names
from iserca_app.dialogs import common
from iserca_app.widgets import STRETCH, button, column, label, row


class NamesDialog(QDialog):
    listed = Signal(list)

    def __init__(self, parent: QWidget, sorts_rows: bool) -> None:
        super().__init__(parent)
        self.setWindowTitle("Add Groups")
        self.text = QPlainTextEdit(tabChangesFocus=True)
        advice = "Type or paste the names of your groups, one on each line."
        advice += " The rows are sorted by what the names mean, before any answer." * sorts_rows
        self.problem = label(tone="warning", wrap=True)
        add = button("Add", self._add, look="primary", tip="Ctrl+Enter")
        buttons = row(
            button("From a File…", self._import), STRETCH, button("Cancel", self.reject), add
        )
        self.setLayout(
            column(label(advice, wrap=True), self.text, self.problem, buttons, margin=14, spacing=8)
        )
        self.resize(420, 420)
        self.finished.connect(self.deleteLater)
        QShortcut("Ctrl+Return", self).activated.connect(self._add)

    def _add(self) -> None:
        try:
            names = parse_names(self.text.toPlainText())
        except InputError as error:
            self.problem.setText(str(error))
        else:
            self.accept()
            self.listed.emit(names)

    def _import(self) -> None:
        if path := common.file_to_open(self, "Names", "One name a line (*.txt *.csv);;All (*)"):
            try:
                self.text.appendPlainText("\n".join(read_names(path)))
            except InputError as error:
                self.problem.setText(str(error))
