"""Neighbor purity: one figure and one curve, with the comparisons a click away."""

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from iserca.session.purity_history import STALLING_LINKS
from iserca.session.result import Purity
from iserca.session.session import Session
from iserca.spaces import Space
from iserca_app import theme
from iserca_app.panels.plot import Line, Plot, span_of
from iserca_app.widgets import button, column, holding, label, row, tooltip

_MEANING = "Of each row’s 7 nearest neighbors, the share that are of its own kind."
_NAMES = {
    Space.ISERCA: "Learned (ISERCA)",
    Space.RCA: "Same-links alone (RCA)",
    Space.PCA: "Before learning",
}


class PurityStrip(QWidget):
    stalled = Signal(int)  # so many drawn links in a row have not helped

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._has_stalled = False
        self.figure, self.curve = label("–", look="bold"), _Sparkline()
        self.details = PurityDetails(session)
        self._popup = QFrame(self, Qt.WindowType.Popup, frameShape=QFrame.Shape.StyledPanel)
        self._popup.setLayout(column(self.details, margin=12))
        more = button("Compare", self._open, look="quiet", tip="With no learning, and with RCA")
        self.setLayout(row(label("Neighbor purity", tone="muted"), self.figure, self.curve, more))
        session.on_purity.connect(self._show)

    def _show(self, purity: Purity) -> None:
        score, session = purity.spaces.get(Space.ISERCA), self._session
        self.figure.setText(f"{'' if purity.truth else '≈ '}{score.p7:.2f}" if score else "–")
        self.setToolTip(tooltip(f"{_MEANING}\n{_source(purity, session.dataset.n_rows)}"))
        history = session.purity_history.curve(session.annotations.edits)
        self.curve.values = [at[Space.ISERCA].p7 for _, at in history if Space.ISERCA in at]
        self.curve.update()
        if not self._has_stalled and session.purity_history.links_stall(
            session.edits, session.cursor
        ):
            self._has_stalled = True  # to say it once is enough
            self.stalled.emit(STALLING_LINKS)

    def _open(self) -> None:
        self._popup.resize(QSize(36, 20) * self.fontMetrics().height())
        self._popup.move(self.mapToGlobal(QPoint(0, -self._popup.height() - 6)))
        self._popup.show()


class PurityDetails(QWidget):
    """The learned space beside the others by answers, and over the iterations of the last fit."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.history_plot, self.iteration_plot = Plot(), Plot()
        self._legend = QLabel(textFormat=Qt.TextFormat.RichText)
        self._source = label(tone="muted", wrap=True)
        history = column(label("As you gave answers", tone="muted"), self.history_plot, spacing=0)
        steps = label("By iteration of the last fit", tone="muted")
        self._iterations = holding(column(steps, self.iteration_plot, spacing=0))
        plots = row(history, self._iterations, spacing=12)
        plots.setStretch(0, 2)
        plots.setStretch(1, 1)
        layout = column(self._source, self._legend, plots, spacing=8)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        session.on_purity.connect(lambda _: self._plot())

    def showEvent(self, event: object) -> None:
        self._plot()

    def _plot(self) -> None:
        session, current = self._session, theme.current()
        if not (purity := session.result.purity) or not self.isVisible():
            return
        history = session.purity_history.curve(session.annotations.edits)
        lines, keys = [], []
        for space, color in zip(
            _NAMES, (current.accent, current.warning, current.muted), strict=True
        ):
            if score := purity.spaces.get(space):
                known = [(count, at[space].p7) for count, at in history if space in at]
                lines.append(Line([x for x, _ in known], [y for _, y in known], color))
                keys.append(
                    f'<tr><td style="color:{color}">● </td><td>{_NAMES[space]} &nbsp;</td>'
                    f'<td><b>{score.p7:.2f}</b></td><td style="color:{current.muted}">'
                    f" &nbsp; {score.p1:.2f} for the nearest neighbor alone</td></tr>"
                )
        steps = [score.p7 for score in purity.iterations]
        iterations = Line(range(len(steps)), steps, current.accent)
        span = span_of([*lines, iterations])
        self.history_plot.show_lines(lines[::-1], span)
        self.iteration_plot.show_lines([iterations], span)
        self._iterations.setVisible(bool(steps))
        self._legend.setText(f"<table>{''.join(keys)}</table>")
        self._source.setText(f"{_MEANING} {_source(purity, session.dataset.n_rows)}")


class _Sparkline(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.values: list[float] = []
        self.setFixedSize(90, 22)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.values:
            return
        low, high = span_of([Line((), self.values, "")])
        x = np.linspace(3, self.width() - 4, min(max(len(self.values), 2), self.width()))
        y = np.interp(x, np.linspace(x[0], x[-1], len(self.values)), self.values)
        points = list(map(QPointF, x, np.interp(y, (low, high), (self.height() - 3, 3))))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.current().accent), 1.6))
            painter.drawPolyline(points)
            painter.drawEllipse(points[-1], 1.4, 1.4)


def _source(purity: Purity, n_rows: int) -> str:
    if purity.truth:
        sample = f", on {len(purity.rows):,} rows" if len(purity.rows) < n_rows else ""
        return f"Measured by the column {purity.truth[:40]}{sample}."
    if purity.spaces:
        return "This is the model’s own estimate. A quality check measures it."
    return "An estimate appears once two rows are known to differ."
