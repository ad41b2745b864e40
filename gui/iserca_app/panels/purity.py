"""Neighbor purity: the figure now, how it grew with the links, and over the last fit."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel, QWidget

from iserca.session.result import Purity, Score
from iserca.spaces import Space
from iserca_app import theme
from iserca_app.panels.plot import Line, Plot, span_of
from iserca_app.widgets import STRETCH, button, column, holding, label, row, tooltip

History = Sequence[tuple[int, Mapping[Space, Score]]]  # by the number of answers given

_MEANING = "p(7): of a row's 7 nearest neighbors in the whole space, the share of its own kind."


class PurityPanel(QWidget):
    check_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._caption = label("Neighbor purity", tone="muted")
        self.figure = label("–", look="huge")
        self.detail = label(tone="muted", wrap=True)
        self.history_plot, self.iteration_plot = Plot(), Plot()
        self._legend = QLabel(textFormat=Qt.TextFormat.RichText)
        self._legend.setMinimumWidth(1)
        self.check_button = button(
            "Check quality…", self.check_wanted.emit, tip="Measure it on a random sample (Q)"
        )
        self._summary = holding(
            column(self._caption, self.figure, self.detail, STRETCH, self.check_button, spacing=1)
        )
        self._summary.setToolTip(tooltip(_MEANING))
        self._iterations = holding(
            column(label("By iteration", tone="muted"), self.iteration_plot, spacing=0)
        )
        heading = row(label("By answers", tone="muted"), STRETCH, self._legend)
        history = column(heading, self.history_plot, spacing=0)
        layout = row(self._summary, history, self._iterations, margin=10, spacing=16)
        layout.setStretch(1, 4)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self._fit_summary()

    def show_purity(self, purity: Purity, history: History, shown: Space, n_rows: int) -> None:
        shown = shown if shown in purity.spaces else Space.ISERCA
        score = purity.spaces.get(shown)
        self._fit_summary()
        self._caption.setText("Neighbor purity" if purity.truth else "Estimated purity")
        self.figure.setText(f"{'' if purity.truth else '≈ '}{score.p7:.2f}" if score else "–")
        if purity.truth and score:
            before = f"{purity.spaces[Space.PCA].p7:.2f} before learning"
            sample = f", on {len(purity.rows):,} rows" if len(purity.rows) < n_rows else ""
            first = before if shown == Space.ISERCA else f"in the {shown} space"
            self.detail.setText(f"{first}\nby {purity.truth[:24]}{sample}")
        else:
            self.detail.setText(
                "The model’s own guess" if score else "Appears once two rows are known to differ"
            )
        self._plot(purity, history)

    def _fit_summary(self) -> None:
        self._summary.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 24)

    def _plot(self, purity: Purity, history: History) -> None:
        current = theme.current()
        series = {
            Space.PCA: ("unlearned", current.muted),
            Space.RCA: ("RCA", current.warning),
            Space.ISERCA: ("ISERCA" if purity.truth else "estimate", current.accent),
        }
        series = {space: look for space, look in series.items() if space in purity.spaces}
        lines = [
            line
            for space, (_, color) in series.items()
            for line in _both([(x, at[space]) for x, at in history if space in at], color)
        ]
        iterations = _both(list(enumerate(purity.iterations)), current.accent)
        span = span_of(lines + iterations)
        self.history_plot.show_lines(lines, span)
        self._iterations.setVisible(bool(purity.iterations))
        self.iteration_plot.show_lines(iterations, span)
        keys = [f'<span style="color:{color}">●</span> {name}' for name, color in series.values()]
        styles = f'<span style="color:{current.muted}">— p(7) &nbsp;··· p(1)</span>'
        self._legend.setText(" &nbsp;".join([*reversed(keys), styles]) if keys else "")


def _both(scores: Sequence[tuple[int, Score]], color: str) -> list[Line]:
    x = [count for count, _ in scores]
    return [
        Line(x, [score.p1 for _, score in scores], color, dotted=True),
        Line(x, [score.p7 for _, score in scores], color),
    ]
