"""A small line plot in the app's theme."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from iserca_app import theme
from iserca_app.map.captions import round_step
from iserca_app.widgets import column

_MOST_MARKED = 25  # points on a line that get a dot each
_MOST_DRAWN = 150  # a plot this small shows no more


@dataclass(frozen=True)
class Line:
    x: Sequence[float]
    y: Sequence[float]
    color: str
    dotted: bool = False


class Plot(QWidget):
    """Shares from 0 to 1 over a count."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: Sequence[Line] = ()
        self._curves: list[pg.PlotDataItem] = []
        self._plot = pg.PlotWidget(enableMenu=False)
        self._plot.setMouseEnabled(False, False)
        self._plot.hideButtons()
        self._plot.disableAutoRange()
        self._plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._plot.plotItem.setContentsMargins(0, 6, 10, 0)
        self._dressed: tuple[theme.Theme, float] | None = None
        self.setLayout(column(self._plot))
        self.setMinimumSize(110, 60)
        self.show_lines((), (0, 1))

    def show_lines(self, lines: Sequence[Line], span: tuple[float, float]) -> None:
        self.lines = lines
        self._dress()
        while len(self._curves) < len(lines):
            self._curves.append(self._plot.plot(antialias=True))
        for curve in self._curves[len(lines) :]:
            curve.setData([], [])
        for curve, line in zip(self._curves, lines, strict=False):
            look = {"width": 1.5, "dash": [1, 3]} if line.dotted else {"width": 2}
            marked = not line.dotted and len(line.x) <= _MOST_MARKED
            drawn = np.linspace(0, len(line.x) - 1, min(len(line.x), _MOST_DRAWN)).astype(int)
            curve.setData(
                np.array(line.x)[drawn],
                np.array(line.y)[drawn],
                pen=pg.mkPen(line.color, **look),
                symbol="o" if marked else None,
                symbolSize=5,
                symbolPen=None,
                symbolBrush=line.color,
            )
        counts = [x for line in lines if len(line.x) for x in (line.x[0], line.x[-1])] or [0]
        first, last = int(min(counts)), int(max(min(counts) + 1, *counts))
        self._plot.setRange(xRange=(first, last), yRange=span, padding=0.06)
        step = int(round_step(max(1, (last - first) / max(2, self.width() // 70))))
        ticks = range(-(-first // step) * step, last + 1, step)
        self._plot.getAxis("bottom").setTicks([[(x, f"{x:,}") for x in ticks]])
        levels = (span[0], sum(span) / 2, span[1])
        self._plot.getAxis("left").setTicks([[(y, f"{y:.2f}") for y in levels]])

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange):
            self._dress()

    def _dress(self) -> None:
        current, size = theme.current(), self.font().pointSizeF()
        if self._dressed != (current, size):
            self._dressed = current, size
            self._plot.setBackground(QColor(current.window))
            for side in ("left", "bottom"):
                axis = self._plot.getAxis(side)
                axis.setPen(current.border)
                axis.setTextPen(current.muted)
                axis.setStyle(tickFont=theme.font(0.85), hideOverlappingLabels=False)


def span_of(lines: Sequence[Line]) -> tuple[float, float]:
    """A range around the values whose ends and middle are round at two decimals."""
    values = [y for line in lines for y in line.y] or [0, 1]
    high = min(1.0, np.ceil(max(values) * 50 + 0.25) / 50)
    low = max(0.0, min(high - 0.04, np.floor(min(values) * 50) / 50))
    return float(low), float(high)
