"""Draws the links, and finds the one under the pointer."""

from collections.abc import Callable, Mapping

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from iserca.arrays import Floats, Ints
from iserca.edits import Link
from iserca_app import theme

Locate = Callable[[Ints], Floats]  # rows -> pixels, with a first axis of x and y

_REACH = 6.0  # pixels within which the pointer is on a line
_MOST_WIDE_LINES = 16  # more would hide the points
_MOST_SMOOTH_LINES = 300  # more would miss a frame


def link_pen(same: bool, width: float = 1.6, opacity: float = 1.0) -> QPen:
    """Same is solid and different is dashed, so that color is never the only cue."""
    current = theme.current()
    pen = QPen(theme.faded(current.text if same else current.different, opacity), width)
    if not same:
        pen.setDashPattern([3, 2])
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    return pen


class LinkLines:
    def __init__(self) -> None:
        self._ends: Ints = np.empty((0, 2), np.intp)
        self._same = np.empty(0, bool)
        self._lines = PrimitiveArray(QLineF, 4)

    def set_pairs(self, pairs: Mapping[tuple[int, int], bool]) -> None:
        self._ends = np.array(list(pairs), np.intp).reshape(-1, 2)
        self._same = np.fromiter(pairs.values(), bool, len(pairs))

    def paint(self, painter: QPainter, locate: Locate, magnify: float) -> None:
        """The newest links are wide, with rings at their ends. The older are faint and thin."""
        older = max(0, len(self._ends) - _MOST_WIDE_LINES)
        faint = float(np.clip(2 / np.sqrt(older + 1), 0.05, 0.5))
        painter.save()
        for part, width, opacity in (
            (slice(older), 0, faint),
            (slice(older, None), 2.2 * magnify, 0.9),
        ):
            painter.setRenderHint(
                QPainter.RenderHint.Antialiasing, width > 0 or older <= _MOST_SMOOTH_LINES
            )
            for same in (False, True):
                ends = self._ends[part][self._same[part] == same]
                if len(ends):
                    self._lines.resize(len(ends))
                    self._lines.ndarray()[:] = locate(ends).transpose(1, 2, 0).reshape(-1, 4)
                    painter.setPen(link_pen(same, width, opacity))
                    painter.drawLines(*self._lines.drawargs())
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for same in (False, True):
            painter.setPen(QPen(link_pen(same).color(), 1.5 * magnify))
            for x, y in locate(self._ends[older:][self._same[older:] == same].ravel()).T.tolist():
                painter.drawEllipse(QPointF(x, y), 4.5 * magnify, 4.5 * magnify)
        painter.restore()

    def at(self, pointer: QPointF, locate: Locate) -> Link | None:
        if not len(self._ends):
            return None
        start, end = locate(self._ends).transpose(2, 1, 0)
        along, toward = end - start, np.array([pointer.x(), pointer.y()]) - start
        shares = (along * toward).sum(axis=1) / np.maximum((along**2).sum(axis=1), 1e-9)
        gaps = np.linalg.norm(toward - shares.clip(0, 1)[:, None] * along, axis=1)
        nearest = gaps.argmin()
        a, b = self._ends[nearest].tolist()
        return Link(a, b, bool(self._same[nearest])) if gaps[nearest] <= _REACH else None


def paint_emphasis(painter: QPainter, line: QLineF, same: bool, glow: str) -> None:
    """One link, standing out from the rest."""
    halo = QPen(theme.faded(QColor(glow), 0.35), 9)
    halo.setCapStyle(Qt.PenCapStyle.RoundCap)
    for pen in (halo, link_pen(same, 2.2)):
        painter.setPen(pen)
        painter.drawLine(line)
