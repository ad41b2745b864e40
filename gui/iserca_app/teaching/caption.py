"""The text above the map that leads through a lesson or through the loop's stages."""

from typing import Protocol

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from iserca_app.widgets import STRETCH, button, column, label, row

_LINES = 2  # kept free, so that the map does not jump from step to step


class Guide(Protocol):
    def forward(self) -> None: ...
    def back(self) -> None: ...
    def end(self) -> None: ...


class Caption(QFrame):
    def __init__(self, guide: Guide, control: QWidget) -> None:
        """`control` is the guide's own, and stands beside the title."""
        super().__init__()
        self.setObjectName("caption")
        self.place, self.status = label(tone="muted"), label(look="bold")
        self.text = label(look="lead", wrap=True)
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.formula = QLabel(textFormat=Qt.TextFormat.RichText)
        for line in (self.place, self.formula):
            line.setMinimumWidth(1)
        self.back_button = button("Back", guide.back, tip="PageUp")
        self.forward_button = button("Next", guide.forward, look="primary", tip="PageDown")
        buttons = self.back_button, self.forward_button, button("End", guide.end, look="quiet")
        heading = row(self.place, control, STRETCH, self.status, *buttons, spacing=10)
        self.setLayout(column(heading, self.text, self.formula, spacing=2))
        self.setContentsMargins(12, 6, 8, 6)
        self.hide()

    def show_step(self, place: str, text: str, formula: str | None = None) -> None:
        self.place.setText(place)
        self.text.setText(text)
        self.formula.setText(formula or "")
        self.formula.setVisible(formula is not None)
        self._reserve_lines()
        self.show()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._reserve_lines()

    def _reserve_lines(self) -> None:
        self.text.ensurePolished()
        self.text.setMinimumHeight(_LINES * self.text.fontMetrics().lineSpacing())
