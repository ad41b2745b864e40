"""Draws a stage of the loop over the map."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from iserca.arrays import Floats
from iserca.study.stages import Stage
from iserca_app import theme
from iserca_app.map.view import MapView, Overlay

_ELLIPSE_DEVIATIONS = 2
_HULL_DIRECTIONS = np.linspace(0, 2 * np.pi, 48, endpoint=False)


def stage_overlay(stage: Stage) -> Overlay:
    colors = np.unique(stage.colors[stage.colors >= 0]).tolist()
    members = [np.flatnonzero(stage.colors == color) for color in colors]

    def paint(painter: QPainter, view: MapView) -> None:
        pixels = view.locate(stage.rows).T
        for color, rows in zip(colors, members, strict=True) if stage.hulls else ():
            _paint_hull(painter, pixels[rows], theme.group_color(color), view.points.radius + 5)
        painter.setPen(QPen(theme.faded(theme.current().text, 0.45), 0))
        painter.drawLines([view.line(a, b) for a, b in stage.added.tolist()])
        if stage.weights is not None:
            _paint_weights(painter, stage, stage.weights, pixels, view.points.radius)
        glow = QPen(theme.faded(theme.current().warning, 0.55), 8, c=Qt.PenCapStyle.RoundCap)
        painter.setPen(glow)
        painter.drawLines([view.line(a, b) for a, b in stage.missed.tolist()])
        if stage.ellipse and members:
            residuals = np.vstack([pixels[rows] - pixels[rows].mean(axis=0) for rows in members])
            _paint_scatter(painter, residuals, pixels.mean(axis=0), with_rows=stage.hulls)

    return paint


def _paint_hull(painter: QPainter, pixels: Floats, color: QColor, margin: float) -> None:
    """The farthest point in each direction, pushed out a little, gives a rounded convex hull."""
    directions = np.c_[np.cos(_HULL_DIRECTIONS), np.sin(_HULL_DIRECTIONS)]
    outline = pixels[(directions @ pixels.T).argmax(axis=1)] + margin * directions
    painter.setPen(QPen(color, 1.5))
    painter.setBrush(theme.faded(color, 0.15))
    painter.drawPolygon(QPolygonF([QPointF(x, y) for x, y in outline.tolist()]))


def _paint_weights(
    painter: QPainter, stage: Stage, weights: Floats, pixels: Floats, radius: float
) -> None:
    """Weights differ little, so the heaviest row is always drawn large, and the others in step."""
    excess = np.maximum(weights - np.median(weights), 0)
    painter.setPen(QPen(QColor(theme.current().canvas), 1))
    for at in np.flatnonzero(excess > 0.05 * excess.max()):
        size = radius * (1 + 1.6 * float(np.sqrt(excess[at] / excess.max())))
        painter.setBrush(theme.group_color(int(stage.colors[at])))
        painter.drawEllipse(QPointF(*pixels[at].tolist()), size, size)


def _paint_scatter(painter: QPainter, residuals: Floats, center: Floats, with_rows: bool) -> None:
    """Measured on the points as they are drawn, so the ellipse changes shape as they move."""
    current = theme.current()
    variances, axes = np.linalg.eigh(residuals.T @ residuals / len(residuals))
    short, long = (_ELLIPSE_DEVIATIONS * np.sqrt(np.maximum(variances, 1))).tolist()
    painter.save()
    painter.translate(*center.tolist())
    painter.setPen(QPen(theme.faded(current.accent, 0.6), 1))
    painter.drawLines([QLineF(0, 0, x, y) for x, y in residuals[: 200 * with_rows].tolist()])
    painter.rotate(float(np.degrees(np.arctan2(axes[1, 1], axes[0, 1]))))
    painter.setPen(QPen(QColor(current.accent), 3))
    painter.setBrush(theme.faded(current.accent, 0.1))
    painter.drawEllipse(QPointF(), long, short)
    painter.restore()
