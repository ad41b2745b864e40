"""The simulated answerer's controls, and the true label quality that its answers buy."""

from collections.abc import Mapping
from html import escape

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QLabel, QSpinBox, QWidget

from iserca_app import theme
from iserca_app.panels.plot import Line, Plot
from iserca_app.widgets import STRETCH, button, column, holding, label, row, tooltip

_PACES_MS = {"1 a second": 1000, "3 a second": 333, "Full speed": 0}


class CurvePanel(QWidget):
    play_toggled = Signal()
    step_wanted = Signal()
    restart_wanted = Signal()
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.source_box = QComboBox()
        self.source_box.addItems(["Suggested questions", "Random links"])
        self.pace_box = QComboBox()
        self.pace_box.addItems(list(_PACES_MS))
        self.pace_box.setCurrentIndex(1)
        self.error_box = QSpinBox(maximum=50, singleStep=5, suffix="% wrong")
        self.play_button = button("Play", self.play_toggled.emit, look="primary")
        self.step_button = button("Step", self.step_wanted.emit)
        self.restart_button = button(
            "Start over", self.restart_wanted.emit, tip="Undo its answers, and keep the curve"
        )
        close = button("Close", self.closed.emit, look="quiet")
        settings = (self.source_box, self.pace_box, self.error_box)
        self.controls = holding(
            row(self.play_button, self.step_button, self.restart_button, *settings, STRETCH, close)
        )
        self.plot = Plot()
        self._legend = QLabel(textFormat=Qt.TextFormat.RichText)
        self._legend.setMinimumWidth(1)
        title = label("Label quality by answers", tone="muted")
        title.setToolTip(tooltip("Adjusted Rand index with the truth: 1 is perfect, 0 is chance."))
        layout = column(
            self.controls, row(title, STRETCH, self._legend), self.plot, margin=8, spacing=4
        )
        layout.setStretch(2, 1)
        self.setLayout(layout)

    @property
    def pause_ms(self) -> int:
        return _PACES_MS[self.pace_box.currentText()]

    def show_curves(self, curves: Mapping[str, Mapping[int, float]]) -> None:
        lines, keys = [], []
        for number, (name, points) in enumerate(curves.items()):
            color, counts = theme.group_color(number).name(), sorted(points)
            lines.append(Line(counts, [max(points[at], 0) for at in counts], color))
            keys.append(
                f'<span style="color:{color}">●</span> {escape(name)} {lines[-1].y[-1]:.2f}'
            )
        self.plot.show_lines(lines, (0, 1))
        self._legend.setText(" &nbsp; ".join(keys[-3:]))
