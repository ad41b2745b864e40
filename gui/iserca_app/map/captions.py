"""The words on the map: the legend and the hint."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter

from iserca_app import theme
from iserca_app.map.coloring import Coloring

_PAD = 10
_LONGEST_NAME = 150  # pixels
_CENTERED = Qt.AlignmentFlag.AlignVCenter


def paint_legend(painter: QPainter, area: QRectF, coloring: Coloring) -> None:
    """One line along the top edge, which layouts leave free."""
    if not coloring.title:
        return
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
    for shown, (name, color) in enumerate(coloring.legend):
        name = metrics.elidedText(name, Qt.TextElideMode.ElideRight, _LONGEST_NAME)
        if x + metrics.horizontalAdvance(name + "+100 more") + 30 > area.right():
            write(f"+{len(coloring.legend) - shown} more", current.muted, 0)
            break
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(color)
        painter.drawEllipse(QPointF(x + height / 4, middle), height / 4.5, height / 4.5)
        x += height / 2 + 4
        write(name, current.text, 12)


def paint_hint(painter: QPainter, area: QRectF, hint: str, note: str) -> None:
    """What to do next at the bottom left, and what the axes are at the bottom right."""
    current, metrics = theme.current(), painter.fontMetrics()
    free = area.adjusted(_PAD, area.height() - metrics.height() - 7, -_PAD, -5)
    for text, side in ((note, Qt.AlignmentFlag.AlignRight), (hint, Qt.AlignmentFlag.AlignLeft)):
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(free.width()))
        box = painter.boundingRect(free, side | _CENTERED, text)
        painter.fillRect(box, theme.faded(current.canvas, 0.8))
        painter.setPen(QColor(current.muted))
        painter.drawText(free, side | _CENTERED, text)
        free.setRight(free.right() - box.width() - 2 * _PAD)
