"""Writes each group's name beside its rows: as many as fit, and more about them on zooming in."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPixmap

from iserca.arrays import Floats, Ints
from iserca.projection.layout import survey
from iserca_app import theme
from iserca_app.map.coloring import Category, Coloring

if TYPE_CHECKING:
    from iserca_app.map.view import MapView

_SURVEYED, _SURVEYED_EACH = 20_000, 40  # rows in all, and in a group
_CLUSTER = 0.12  # of the map's half width: rows this near each other look like one cluster
_MOST_COVERED = 0.11  # of the map's area, and twice that on zooming in
_LONGEST = 11  # in line heights
_HIGHEST = 26  # pixels above a cluster's densest row


class Names:
    def __init__(self) -> None:
        self._legend: dict[int, Category] = {}
        self._rows: Ints = np.empty(0, np.intp)  # in each category, the most crowded first
        self._keys: Ints = self._rows
        self._tops: Floats = np.empty(0)  # how far each row's cluster reaches above it
        self._written: list[int] = []  # positions in the above

    def find_clusters(self, coloring: Coloring, positions: Floats) -> None:
        self._rows, self._tops, self._written = self._rows[:0], self._tops[:0], []
        if coloring.keys is None or len(coloring.keys) != positions.shape[1]:
            return
        rows = survey(len(coloring.keys), _SURVEYED)
        rows = rows[np.random.default_rng(0).permutation(len(rows))]
        keys = coloring.keys[rows]
        sizes = np.bincount(keys + 1, minlength=2 + max([0, *(c.key for c in coloring.legend)]))
        ranked = sorted(coloring.legend, key=lambda each: (each.guessed, -sizes[each.key + 1]))
        self._legend = {each.key: each for each in ranked if sizes[each.key + 1]}
        found: list[Ints] = [self._rows]
        tops = [self._tops]
        for key in self._legend:
            members = rows[keys == key][:_SURVEYED_EACH]
            x, y = positions[:, members]
            gaps = np.hypot(x - x[:, None], y - y[:, None]) / _CLUSTER
            crowding = np.exp(-gaps).sum(axis=1)
            order = np.argsort(-crowding, kind="stable")
            order = order[crowding[order] > crowding.max() / 3]  # a stray row gets no name
            found.append(members[order])
            tops.append(np.where(gaps < 0.5, y - y[:, None], 0).max(axis=1)[order])
        self._rows, self._tops = np.concatenate(found), np.concatenate(tops)
        self._keys = coloring.keys[self._rows]

    def paint(
        self, painter: QPainter, area: QRectF, view: "MapView", detailed: bool
    ) -> list[tuple[QRectF, int]]:
        """Returns where each was written, with its key. While the points move, the same are."""
        x, y = view.locate(self._rows)
        if is_new := not (self._written and view.motion.moving):
            is_seen = (
                (x > area.left()) & (x < area.right()) & (y > area.top()) & (y < area.bottom())
            )
            seen: Ints = np.flatnonzero(is_seen)
            seen = np.sort(seen[np.unique(self._keys[seen], return_index=True)[1]])
            self._written = sorted(seen.tolist(), key=lambda at: self._keys[at] != view.focus)
        y -= np.minimum(self._tops * -view.transform[0][1], _HIGHEST * (1 + detailed)) + 6
        boxes: dict[int, QRectF] = {}
        room = _MOST_COVERED * (1 + detailed) * area.width() * area.height()
        style = painter.font().toString(), theme.current(), painter.device().devicePixelRatioF()
        for at in self._written:
            category = self._legend[int(self._keys[at])]
            tag = _tag(category, detailed or category.key == view.focus, *style)
            size = tag.deviceIndependentSize()
            left = max(min(x[at] - size.width() / 2, area.right() - size.width()), area.left())
            box = QRectF(QPointF(int(left), int(max(y[at] - size.height(), area.top()))), size)
            if not (is_new and any(map(box.adjusted(-8, -8, 8, 8).intersects, boxes.values()))):
                painter.setOpacity(1 if view.focus in (None, category.key) else 0.4)
                painter.drawPixmap(box.topLeft(), tag)
                boxes[at] = box
                if (room := room - size.width() * size.height()) < 0:
                    break
        painter.setOpacity(1)
        self._written = list(boxes)
        return [(box, int(self._keys[at])) for at, box in boxes.items()]


@lru_cache(1000)
def _tag(
    category: Category, detailed: bool, described_font: str, current: theme.Theme, ratio: float
) -> QPixmap:
    """A guess is in italics."""
    plain = QFont()
    plain.fromString(described_font)
    plain.setPointSizeF(0.82 * plain.pointSizeF())
    first = QFont(plain)
    first.setItalic(category.guessed)
    height = QFontMetricsF(plain).height()
    lines = [(category.name, first, current.text), (category.detail, plain, current.muted)]
    lines = lines[: 1 + bool(detailed and category.detail)]
    width = max(QFontMetricsF(font).horizontalAdvance(text) for text, font, _ in lines)
    width = min(width + 2, _LONGEST * height)
    box = QRectF(QPointF(), QSizeF(width + 8, len(lines) * height + 2))
    tag = QPixmap((box.size() * ratio).toSize())
    tag.setDevicePixelRatio(ratio)
    tag.fill(Qt.GlobalColor.transparent)
    with QPainter(tag) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(theme.group_color(category.color))
        painter.setBrush(theme.faded(current.canvas, 0.8))
        painter.drawRoundedRect(box.adjusted(0.5, 0.5, -1, -1), 4, 4)
        for at, (text, font, color) in enumerate(lines):
            painter.setFont(font)
            painter.setPen(QColor(color))
            text = QFontMetricsF(font).elidedText(text, Qt.TextElideMode.ElideRight, width)
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine
            painter.drawText(QRectF(0, at * height + 0.5, box.width(), height), flags, text)
    return tag
