"""The card beside the pointer that shows the row under it."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter

from iserca.snapshot import NO_GROUP, Grouping, Origin
from iserca_app import theme
from iserca_app.items import Items, draw_picture
from iserca_app.map.view import MapView, Overlay

_PAD = 8
_GAP = 36  # from the pointer, so that the card hides neither the point nor its neighbors
_MOST_FIELDS = 9
_MOST_TEXT_LINES = 7
_WRAPPED = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignTop


def card(items: Items, row: int, pointer: QPointF, status: str, linked: int | None) -> Overlay:
    """Painted rather than a tooltip, so that it comes at once and shows text only as text.

    It keeps to the side away from `linked`, where a link that is being drawn begins.
    """
    fields = list(zip(items.fields, items.cells(row), strict=True))[:_MOST_FIELDS]
    more = len(items.fields) - len(fields)
    lines = fields + ([(f"and {more} more", "")] if more else [])

    def paint(painter: QPainter, view: MapView) -> None:
        current, metrics = theme.current(), painter.fontMetrics()
        line = metrics.height() + 1
        words = [items.title(row), status, *(f"{name}      {cell}" for name, cell in lines)]
        needed = max(map(metrics.horizontalAdvance, words)) + 2
        width = min(max(needed, line * (14 if items.has_texts else 6)), line * 14)
        text = items.text(row)
        text_height = painter.boundingRect(QRectF(0, 0, width, 0), _WRAPPED, text).height()
        text_height = min(text_height, _MOST_TEXT_LINES * metrics.lineSpacing()) if text else 0
        picture_height = min(width, 9 * line) + 4 if items.has_pictures else 0
        height = line * (1 + bool(status) + len(lines)) + 4 + picture_height + text_height
        size = QSizeF(width + 2 * _PAD, height + 2 * _PAD)
        leftward = linked is not None and view.point(linked).x() > pointer.x()
        box = _place(size, pointer, QRectF(view.rect()), leftward)
        painter.setPen(QColor(current.border))
        painter.setBrush(theme.faded(current.canvas, 0.98))
        painter.drawRoundedRect(box, 7, 7)
        top = box.top() + _PAD

        def take(height: float) -> QRectF:
            nonlocal top
            top += height
            return QRectF(box.left() + _PAD, top - height, width, height)

        def write(area: QRectF, words: str, color: str, right: bool = False) -> float:
            words = metrics.elidedText(words, Qt.TextElideMode.ElideRight, int(area.width()))
            painter.setPen(QColor(color))
            side = Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft
            painter.drawText(area, side | Qt.TextFlag.TextSingleLine, words)
            return metrics.horizontalAdvance(words)

        write(take(line), items.title(row), current.text)
        if status:
            write(take(line), status, current.accent)
        take(4)
        if items.has_pictures:
            draw_picture(painter, take(picture_height).adjusted(0, 0, 0, -4), items.picture(row))
        painter.setPen(QColor(current.text))
        painter.drawText(take(text_height), _WRAPPED, text)
        for name, cell in lines:
            area = take(line)
            used = write(area.adjusted(0.4 * width, 0, 0, 0), cell, current.text, right=True)
            write(area.adjusted(0, 0, -used - _PAD, 0), name, current.muted)

    return paint


def status(grouping: Grouping | None, row: int) -> str:
    """The row's group, and how that is known."""
    if grouping is None or row >= len(grouping.labels) or len(grouping.groups) < 2:
        return ""
    if grouping.labels[row] == NO_GROUP:
        return "Set aside"
    if row in grouping.unfamiliar:
        return "Unlike any group"
    name = grouping.names[int(grouping.labels[row])]
    if grouping.origin[row] != Origin.PREDICTED:
        return f"{name} ({Origin(grouping.origin[row]).name.lower()})"
    return f"{name}, {grouping.confidence[row]:.0%} sure" if grouping.calibrated else name


def _place(size: QSizeF, pointer: QPointF, within: QRectF, leftward: bool) -> QRectF:
    box = QRectF(pointer + QPointF(_GAP, _GAP), size)
    if box.right() > within.right() or (leftward and pointer.x() > _GAP + size.width()):
        box.moveRight(pointer.x() - _GAP)
    box.moveBottom(min(box.bottom(), within.bottom() - 28))
    box.moveTop(max(box.top(), within.top() + 4))
    return box
