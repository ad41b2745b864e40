"""Overlays that call attention to some rows or links."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from iserca.arrays import Ints
from iserca.edits import Link
from iserca_app import theme
from iserca_app.map.links import paint_emphasis
from iserca_app.map.view import MapView, Overlay


def paint_rings(
    painter: QPainter, view: MapView, rows: Ints, color: str | QColor, width: float
) -> None:
    painter.setPen(QPen(QColor(color), width))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    radius = view.points.radius + 1.5 * width
    for x, y in view.locate(rows).T.tolist():
        painter.drawEllipse(QPointF(x, y), radius, radius)


def rings(rows: Ints, width: float = 1.0) -> Overlay:
    def paint(painter: QPainter, view: MapView) -> None:
        paint_rings(painter, view, rows, theme.faded(theme.current().text, 0.8), width)

    return paint


def neighbors(row: int, rows: Ints) -> Overlay:
    """A row's nearest in the whole space, wherever the map has put them."""

    def paint(painter: QPainter, view: MapView) -> None:
        accent = theme.current().accent
        painter.setPen(QPen(theme.faded(accent, 0.7), 1.2))
        painter.drawLines([view.line(row, other) for other in rows.tolist()])
        paint_rings(painter, view, rows, accent, 1.5)

    return paint


def links(chosen: Sequence[Link], warning: bool = False) -> Overlay:
    def paint(painter: QPainter, view: MapView) -> None:
        color = theme.current().warning if warning else theme.current().accent
        for link in chosen:
            paint_emphasis(painter, view.line(link.a, link.b), link.same, color)
            paint_rings(painter, view, np.array([link.a, link.b]), color, 2)

    return paint


def question(*rows: int) -> Overlay:
    """The row on the card, or the pair, tagged A and B as it is there."""

    def paint(painter: QPainter, view: MapView) -> None:
        current = theme.current()
        painter.setPen(QPen(theme.faded(current.accent, 0.6), 1, Qt.PenStyle.DotLine))
        painter.drawLine(view.line(rows[0], rows[-1]))
        paint_rings(painter, view, np.array(rows), current.accent, 1.5)
        side = painter.fontMetrics().height() + 2
        for each, letter in zip(rows, "AB" if len(rows) > 1 else "?", strict=True):
            way = -1 if view.point(each).x() < view.line(rows[0], rows[-1]).center().x() else 1
            tag = QRectF(0, 0, side, side)
            tag.moveCenter(
                view.point(each) + QPointF(way, -1) * (view.points.radius + 3 + side / 2)
            )
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(current.accent))
            painter.drawRoundedRect(tag, 4, 4)
            painter.setPen(QColor(current.on_accent))
            painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, letter)

    return paint
