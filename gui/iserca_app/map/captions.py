"""The words on the map: the legend, the hint, the axes and the rows' own texts."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter

from iserca.arrays import Floats
from iserca.session.result import Axis
from iserca_app import theme
from iserca_app.map.coloring import Coloring

_PAD = 10
_LONGEST_NAME = 150  # pixels
_CENTERED = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


def paint_legend(painter: QPainter, area: QRectF, coloring: Coloring) -> list[tuple[QRectF, int]]:
    """One line along the top edge, which layouts leave free. Returns each entry's box and key."""
    entries: list[tuple[QRectF, int]] = []
    if not coloring.title:
        return entries
    current, metrics = theme.current(), painter.fontMetrics()
    height = metrics.height() + 6
    x = area.left() + _PAD

    def write(text: str, color: str, gap: float) -> None:
        nonlocal x
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, 2 * _LONGEST_NAME)
        box = QRectF(x, area.top() + 5, metrics.horizontalAdvance(text) + gap, height)
        painter.setPen(QColor(color))
        painter.drawText(box, _CENTERED, text)
        x = box.right()

    band = QRectF(area.left(), area.top(), area.width(), height + 7)
    painter.fillRect(band, theme.faded(current.canvas, 0.88))
    middle = area.top() + 5 + height / 2
    write(coloring.title, current.muted, 12)
    if coloring.ends:
        write(coloring.ends[0], current.text, 6)
        gradient = QLinearGradient(x, 0, x + 110, 0)
        shades = coloring.palette[1:]
        gradient.setStops([(i / (len(shades) - 1), shade) for i, shade in enumerate(shades)])
        painter.fillRect(QRectF(x, middle - 4, 110, 8), gradient)
        x += 116
        write(coloring.ends[1], current.text, 0)
    for shown, category in enumerate(coloring.legend):
        left = x
        name = metrics.elidedText(category.name, Qt.TextElideMode.ElideRight, _LONGEST_NAME)
        if x + metrics.horizontalAdvance(name + "+100 more") + 30 > area.right():
            write(f"+{len(coloring.legend) - shown} more", current.muted, 0)
            break
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.group_color(category.color))
        painter.drawEllipse(QPointF(x + height / 4, middle), height / 4.5, height / 4.5)
        x += height / 2 + 4
        write(name, current.text, 12)
        entries.append((QRectF(left - 4, area.top() + 5, x - left - 4, height), category.key))
    return entries


def paint_hint(painter: QPainter, area: QRectF, hint: str, note: str) -> None:
    """What to do next at the bottom left, and what the axes are at the bottom right."""
    current, metrics = theme.current(), painter.fontMetrics()
    free = area.adjusted(_PAD, area.height() - metrics.height() - 7, -_PAD, -5)
    note *= metrics.horizontalAdvance(hint + note) < free.width() - 2 * _PAD
    for text, side in ((note, Qt.AlignmentFlag.AlignRight), (hint, Qt.AlignmentFlag.AlignLeft)):
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(free.width()))
        box = painter.boundingRect(free, side | _CENTERED, text)
        painter.fillRect(box, theme.faded(current.canvas, 0.8))
        painter.setPen(QColor(current.muted))
        painter.drawText(free, side | _CENTERED, text)


def paint_axes(painter: QPainter, area: QRectF, axes: Sequence[Axis], unit: Floats) -> None:
    """Lines at round values. `unit`, shape (2, 2), holds the pixels of (0, 0) and of (1, 1)."""
    current, metrics = theme.current(), painter.fontMetrics()
    spans = (area.left(), area.right()), (area.bottom(), area.top())
    for is_up, (axis, span, (zero, one)) in enumerate(
        zip(axes, spans, unit.tolist(), strict=False)
    ):
        a_pixel = axis.unit / (one - zero)
        low, high = (axis.origin + (pixel - zero) * a_pixel for pixel in span)
        step = round_step(abs(a_pixel) * 5 * metrics.height())
        for value in np.arange(np.ceil(low / step), high / step) * step + 0.0:
            at = zero + (value - axis.origin) / a_pixel
            across = QLineF(area.left(), at, area.right(), at)
            line = across if is_up else QLineF(at, area.bottom(), at, area.top())
            painter.setPen(QColor(current.hover))
            painter.drawLine(line)
            painter.setPen(QColor(current.muted))
            painter.drawText(line.p1() + QPointF(4, -4), f"{value:,.10g}")
        name = metrics.elidedText(axis.name, Qt.TextElideMode.ElideRight, 2 * _LONGEST_NAME)
        inner = area.adjusted(5 * metrics.height() * is_up + 4, 0, -_PAD, -metrics.height() - 4)
        corner = Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignRight
        painter.setPen(QColor(current.text))
        painter.drawText(inner, 0 if is_up else corner, f"↑ {name}" if is_up else f"{name} →")


def round_step(least: float) -> float:
    """The smallest of 1, 2 or 5 times a power of ten that is no less."""
    magnitude = 10 ** np.floor(np.log10(least))
    return float(next(size * magnitude for size in (1, 2, 5, 10) if size * magnitude >= least))


def paint_texts(
    painter: QPainter, area: QRectF, pixels: Floats, texts: list[str], taken: list[QRectF]
) -> None:
    """The start of each row's text beside its point, where there is room."""
    current, metrics = theme.current(), painter.fontMetrics()
    taken = [*taken, *(QRectF(x - 4, y - 4, 8, 8) for x, y in pixels.T.tolist())]
    painter.setPen(QColor(current.muted))
    for (x, y), text in zip(pixels.T.tolist(), texts, strict=True):
        text = metrics.elidedText(text[:200], Qt.TextElideMode.ElideRight, 17 * metrics.height())
        box = QRectF(
            x + 8, y - metrics.height() / 2, metrics.horizontalAdvance(text), metrics.height()
        )
        for place in (box, box.translated(-box.width() - 16, 0)):
            if area.contains(place) and not any(map(place.intersects, taken)):
                painter.drawText(place.adjusted(0, 0, 2, 0), _CENTERED, text)
                taken.append(place)
                break
