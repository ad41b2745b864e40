"""What the teaching tools draw over the map. All of it is measured on the points as drawn."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from iserca.arrays import Floats, Ints
from iserca.projection.layout import survey
from iserca.study.stages import Stage, scatter_of
from iserca_app import theme
from iserca_app.map import marks
from iserca_app.map.view import MapView, Overlay

_ANGLES = np.linspace(0, 2 * np.pi, 72, endpoint=False)
_CIRCLE = np.c_[np.cos(_ANGLES), np.sin(_ANGLES)]
_DEVIATIONS = 2  # an ellipse's reach
_LEAST_ELLIPSE = 40  # pixels; a smaller one is enlarged, and says so
_CELL, _N_CELLS = 0.25, 28  # the grid's step, in standard deviations, and its reach


def metric(before: Floats) -> Overlay:
    """A square grid and a circle of the unlearned map `before`, carried along by the points."""
    rows = survey(len(before))
    plane = (before[rows] - before[rows].mean(axis=0)) / (before[rows, 0].std() or 1)
    inverse, steps = np.linalg.pinv(plane), _CELL * np.arange(-_N_CELLS, _N_CELLS + 1)
    ends = np.array([[(at, steps[0]), (at, steps[-1])] for at in steps])

    def paint(painter: QPainter, view: MapView) -> None:
        current, pixels = theme.current(), view.locate(rows).T
        center = pixels.mean(axis=0)
        transform = inverse @ (pixels - center)
        painter.setPen(QPen(theme.faded(current.muted, 0.25), 1))
        lines = np.vstack([ends, ends[..., ::-1]]) @ transform + center
        painter.drawLines([QLineF(*line) for line in lines.reshape(-1, 4).tolist()])
        _shape(painter, center + _CELL * _CIRCLE @ transform, current.text)

    return paint


def neighbors(row: int, rows: Ints, classes: Ints) -> Overlay:
    def paint(painter: QPainter, view: MapView) -> None:
        marks.neighbors(row, rows)(painter, view)
        marks.paint_rings(painter, view, np.array([row]), theme.current().text, 2.5)
        pixels, n_alike = view.locate(np.r_[rows, row]), (classes[rows] == classes[row]).sum()
        text = f"{n_alike} of its {len(rows)} nearest share its color"
        _tag(painter, view, QPointF(pixels[0, -1], pixels[1].min() - 12), text)

    return paint


def stage(shown: Stage) -> Overlay:
    def paint(painter: QPainter, view: MapView) -> None:
        current, pixels = theme.current(), view.locate(slice(None)).T
        for rows in shown.chunklets:
            # The farthest point in each direction, pushed out a little, gives a rounded hull.
            farthest = pixels[rows][(_CIRCLE @ pixels[rows].T).argmax(axis=1)]
            _shape(painter, farthest + (view.points.radius + 5) * _CIRCLE, current.muted, 1.2)
        if shown.scatter:
            _scatter(painter, view, pixels.mean(axis=0), *scatter_of(pixels, shown.chunklets))
        if shown.mixture:
            posteriors, weights = shown.mixture
            _mixture(painter, pixels[shown.rows], posteriors)
            heavy = shown.rows[weights > np.median(weights) + 0.1 * np.ptp(weights) + 1e-9]
            marks.paint_rings(painter, view, heavy, current.text, 2)
        painter.setPen(QPen(theme.faded(current.warning, 0.55), 8, c=Qt.PenCapStyle.RoundCap))
        painter.drawLines([view.line(a, b) for a, b in shown.missed.tolist()])

    return paint


def _scatter(
    painter: QPainter, view: MapView, center: Floats, residuals: Floats, covariance: Floats
) -> None:
    ink, outline = theme.current().text, _ellipse(covariance)
    factor = np.ceil(_LEAST_ELLIPSE / max(abs(outline).max(), 1e-3))
    painter.setPen(QPen(theme.faded(ink, 0.6), 1))
    spokes = (center + factor * residuals[:200]).tolist()
    painter.drawLines([QLineF(*center.tolist(), *end) for end in spokes])
    _shape(painter, outline := center + factor * outline, ink, 3)
    top = QPointF(*outline[outline[:, 1].argmin()].tolist())
    _tag(painter, view, top - QPointF(0, 6), f"C, enlarged {factor:.0f}×" if factor > 1 else "C")


def _mixture(painter: QPainter, pixels: Floats, posteriors: Floats) -> None:
    """The Gaussians share one covariance, so their ellipses differ only in place."""
    masses = posteriors.sum(axis=0)[:, None]
    means = posteriors.T @ pixels / masses
    outline = _ellipse((pixels.T @ pixels.astype(float) - (masses * means).T @ means) / len(pixels))
    for mean in means:
        _shape(painter, mean + outline, theme.current().text)


def _ellipse(covariance: Floats) -> Floats:
    variances, axes = np.linalg.eigh(covariance)
    outline: Floats = _DEVIATIONS * _CIRCLE * np.sqrt(np.maximum(variances, 0)) @ axes.T
    return outline


def _shape(painter: QPainter, outline: Floats, color: str, width: float = 2) -> None:
    painter.setPen(QPen(QColor(color), width))
    painter.setBrush(theme.faded(color, 0.05))
    painter.drawPolygon(QPolygonF([QPointF(x, y) for x, y in outline.tolist()]))


def _tag(painter: QPainter, view: MapView, foot: QPointF, text: str) -> None:
    """A label that stands on `foot`, and stays within the map."""
    box = QRectF(painter.fontMetrics().boundingRect(text)).adjusted(-7, -3, 7, 3)
    left = np.clip(foot.x() - box.width() / 2, 0, view.width() - box.width())
    box.moveTo(float(left), max(foot.y() - box.height(), 0))
    painter.setPen(QColor(theme.current().border))
    painter.setBrush(theme.faded(theme.current().canvas, 0.92))
    painter.drawRoundedRect(box, 5, 5)
    painter.setPen(QColor(theme.current().text))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
