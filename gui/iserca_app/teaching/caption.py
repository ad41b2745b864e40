"""The text above the map that leads through a lesson or through the loop's stages."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtWidgets import QFrame, QLabel

from iserca_app.widgets import STRETCH, button, column, label, row

_LINES = 2  # kept free, so that the map does not jump from step to step


class Caption(QFrame):
    back_wanted = Signal()
    forward_wanted = Signal()
    end_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("caption")
        self.place = label(tone="muted")
        self.place.setMinimumWidth(1)
        self.status = label(tone="warning")
        self.text = label(look="lead", wrap=True)
        self.text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.formula = QLabel(textFormat=Qt.TextFormat.RichText)
        self.formula.setProperty("look", "lead")
        self.formula.hide()
        self.back_button = button("Back", self.back_wanted.emit, tip="PageUp")
        self.forward_button = button(
            "Next", self.forward_wanted.emit, look="primary", tip="PageDown"
        )
        end = button("End", self.end_wanted.emit, look="quiet")
        heading = row(self.place, STRETCH, self.status, self.back_button, self.forward_button, end)
        heading.setSpacing(10)
        layout = column(heading, self.text, self.formula, spacing=2)
        layout.setContentsMargins(12, 6, 8, 6)
        self.setLayout(layout)
        self.hide()

    def show_step(self, place: str, text: str, formula: str = "") -> None:
        self.place.setText(place)
        self.text.setText(text)
        self.formula.setText(formula)
        self.formula.setVisible(bool(formula))
        self._reserve_lines()
        self.show()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._reserve_lines()

    def _reserve_lines(self) -> None:
        self.text.ensurePolished()
        self.text.setMinimumHeight(_LINES * self.text.fontMetrics().lineSpacing())
