"""The simulated answerer's controls, and the true label quality that its answers buy."""

from html import escape

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLabel, QPushButton, QSpinBox, QWidget

from iserca.study.answerer import Plan
from iserca.study.lessons import Task
from iserca_app import theme
from iserca_app.panels.plot import Line, Plot
from iserca_app.widgets import STRETCH, column, holding, label, row, tooltip

Curves = dict[str, list[list[float]]]  # by name, each run's quality after 0, 1, ... answers

MEAN = " (mean)"  # ends the name of curves that are averaged
_PACES_MS = {"1 a second": 1000, "3 a second": 333, "Full speed": 0}


class CurvePanel(QWidget):
    def __init__(self, playing: list[QPushButton], others: list[QPushButton]) -> None:
        super().__init__()
        self.source_box, self.pace_box = QComboBox(), QComboBox()
        self.source_box.addItems(["Suggested questions", "Random links"])
        self.pace_box.addItems(list(_PACES_MS))
        self.pace_box.setCurrentIndex(1)
        self.error_box = QSpinBox(maximum=50, singleStep=5, suffix="% wrong")
        self.limit_box = QSpinBox(minimum=1, maximum=9999, value=50, prefix="Stop at ")
        settings = self.source_box, self.pace_box, self.error_box, self.limit_box
        self.controls = holding(
            column(row(*playing, STRETCH, *others), row(*settings, STRETCH), spacing=4)
        )
        self.plot, self.legend = Plot(), QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        title = label("Label quality by answers", tone="muted")
        title.setToolTip(tooltip("Adjusted Rand index with the truth: 1 is perfect, 0 is chance."))
        heading = row(title, self.legend, spacing=20)
        heading.setStretch(1, 1)
        layout = column(self.controls, heading, self.plot, margin=8, spacing=4)
        layout.setStretch(2, 1)
        self.setLayout(layout)

    @property
    def plan(self) -> Plan:
        task = Task.LINKS if self.source_box.currentIndex() else Task.ANSWER
        return Plan(task, self.error_box.value() / 100)

    @property
    def pause_ms(self) -> int:
        return _PACES_MS[self.pace_box.currentText()]

    def show_curves(self, curves: Curves) -> None:
        """Each name's mean, over its single runs if it has several."""
        singles, means, keys = [], [], []
        for number, (name, runs) in enumerate(curves.items()):
            color, counts = theme.group_color(number).name(), range(len(runs[0]))
            singles += [Line(counts, run, color, dotted=True) for run in runs if len(runs) > 1]
            means.append(Line(counts, np.mean(runs, axis=0).tolist(), color))
            dot = f'<span style="color:{color}">●</span>'
            keys.append(f"{dot} {escape(name)}: <b>{max(means[-1].y[-1], 0):.2f}</b>")
        self.plot.show_lines(singles + means, (0, 1))
        self.legend.setText(" &nbsp; ".join(keys))
