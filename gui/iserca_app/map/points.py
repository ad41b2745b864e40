"""Draws the points: as thumbnails, discs or single dots, by how many are in view."""

from collections.abc import Callable
from enum import IntEnum

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPaintEngine, QPainter, QPen, QPixmap

from iserca.arrays import Floats, Ints, Mask
from iserca_app import theme
from iserca_app.items import draw_picture
from iserca_app.map.coloring import BLANK, Coloring

Pictures = Callable[[Ints], list[QPixmap]]

_MOST_DISCS = 30_000  # more would miss a frame, and overlap too much to look like discs
_MOST_THUMBNAILS = 200
# Sample thumbnails show what lies where, far enough apart to leave the dots visible.
_SAMPLE_SIDES, _SAMPLE_SPACING, _SAMPLE_CANDIDATES = (30, 52), 1.5, 200
_MOST_COARSE_DOTS = 150_000  # up to here a dot is two pixels wide
_BLOCK = 1 << 16  # rows whose temporaries stay in the processor's cache
_LOOKS = 64  # codes for each emphasis


class Emphasis(IntEnum):
    PLAIN = 0
    CONFIRMED = 1
    FADED = 2
    HIDDEN = 3


class Points:
    def __init__(self) -> None:
        self.coloring = Coloring(np.empty(0, np.uint8), ())
        self.pictures: Pictures | None = None
        self.hidden: Mask = np.empty(0, bool)
        self.magnify = 1.0
        self._boxes: dict[int, QRectF] = {}  # of the thumbnails, as last drawn
        self.radius = 4.0  # as last drawn
        self._depth: Ints = np.empty(0, np.uint32)
        self._shuffle: Ints = np.empty(0, np.uint32)
        self._fragments = PrimitiveArray(QPainter.PixmapFragment, 10)
        self._sprites: tuple[tuple[float, float], QPixmap] | None = None

    def set_coloring(self, coloring: Coloring, emphasis: Ints | int) -> None:
        codes = coloring.codes + np.uint8(_LOOKS) * np.uint8(emphasis)
        if len(codes) != len(self._shuffle):
            self._shuffle = np.random.default_rng(0).integers(3, 1 << 22, len(codes), np.uint32)
            self._shuffle <<= 8
        # A row's depth decides what covers what, and its low byte is its look. Random depths
        # keep the last group from hiding the others; faded and blank rows go underneath.
        self.hidden = codes >= Emphasis.HIDDEN * _LOOKS
        is_low = (codes == BLANK) | (codes >= Emphasis.FADED * _LOOKS)
        self._depth = (np.where(is_low, np.uint32(1 << 8), self._shuffle) | codes) * ~self.hidden
        self.coloring, self._sprites = coloring, None

    def paint(
        self,
        painter: QPainter,
        positions: Floats,
        transform: tuple[Floats, Floats],
        size: QSize,
        zoomed: bool,
        samples: bool,
    ) -> Ints:
        """Returns the rows in view that are not faded, or a sample of them if they are many."""
        scale, offset = transform
        self._boxes = {}
        # Counting a sample is enough to tell that most of a large set is in view.
        stride = max(1, positions.shape[1] // _MOST_DISCS)
        rows = stride * _in_view(positions[:, ::stride] * scale + offset, size)
        crowded = stride * len(rows) > _MOST_DISCS
        if crowded:
            self._paint_dots(painter, positions, transform, size, stride * len(rows))
        else:
            rows = _in_view(positions * scale + offset, size)
        if not crowded or self.pictures:
            rows = rows[np.argsort(self._depth[rows])]
        rows = rows[~self.hidden[rows]]
        if not crowded:
            self._paint_discs(painter, positions[:, rows] * scale + offset, rows, size)
        lit = rows[self._depth[rows].astype(np.uint8) < Emphasis.FADED * _LOOKS]
        all_pictured = zoomed and len(lit) <= _MOST_THUMBNAILS
        if self.pictures and len(lit) and (all_pictured or samples):
            # Small pictures, such as digits, show no more for being larger.
            width = self.pictures(lit[-1:])[0].width()
            side = self.magnify * float(np.clip(2 * width, *_SAMPLE_SIDES))
            pixels = positions[:, lit] * scale + offset
            if all_pictured:
                side = float(np.clip(0.6 * _room(size, len(rows)), side, 3 * side))
            apart = _apart(pixels, (0.85 if all_pictured else _SAMPLE_SPACING) * side)
            pictured, pixels = lit[apart], pixels[:, apart]
            self._paint_thumbnails(painter, pixels, pictured, self.pictures(pictured), side)
        return lit

    def pictured_at(self, pointer: QPointF) -> int | None:
        """The row whose thumbnail is on top there."""
        return next(
            (row for row, box in reversed(self._boxes.items()) if box.contains(pointer)), None
        )

    def _paint_discs(self, painter: QPainter, pixels: Floats, rows: Ints, size: QSize) -> None:
        fitting = np.clip(0.8 * np.sqrt(_room(size, len(rows))), 1.5, 5.5)
        self.radius = self.magnify * round(2 * fitting) / 2
        codes = self._depth[rows].astype(np.uint8)
        if painter.paintEngine().type() == QPaintEngine.Type.SVG:
            for (x, y), code in zip(pixels.T, codes, strict=True):
                self._paint_disc(painter, QPointF(x, y), int(code))
        elif len(rows):
            self._paint_sprites(painter, pixels, codes)

    def _color(self, code: int) -> QColor:
        emphasis, position = divmod(code, _LOOKS)
        palette = self.coloring.palette
        return theme.faded(palette[position % len(palette)], (0.9, 1, 0.13, 0)[emphasis])

    def _paint_disc(self, painter: QPainter, center: QPointF, code: int) -> None:
        """A confirmed row has a strong outline."""
        current, color = theme.current(), self._color(code)
        edge = QPen(theme.faded(current.canvas, 0.7 * color.alphaF()), self.radius / 6)
        is_confirmed = code // _LOOKS == Emphasis.CONFIRMED
        painter.setPen(QPen(QColor(current.text), self.radius / 3) if is_confirmed else edge)
        painter.setBrush(color)
        painter.drawEllipse(center, self.radius, self.radius)

    def _paint_sprites(self, painter: QPainter, pixels: Floats, codes: Ints) -> None:
        ratio = painter.device().devicePixelRatioF()
        side = 2 * int(1.2 * self.radius * ratio + 1.5)
        if self._sprites is None or self._sprites[0] != (self.radius, ratio):
            self._sprites = (self.radius, ratio), self._draw_sprites(side, ratio)
        self._fragments.resize(len(codes))
        fragments = self._fragments.ndarray()
        fragments[:, :2] = np.rint(pixels.T * ratio)
        fragments[:, 2] = codes.astype(float) * side
        fragments[:, 3:] = (0, side, side, 1, 1, 0, 1)  # top, size, scale, rotation, opacity
        painter.save()
        painter.scale(1 / ratio, 1 / ratio)  # whole device pixels take Qt's fast path
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        first, count = self._fragments.drawargs()
        painter.drawPixmapFragments(first, count, self._sprites[1])
        painter.restore()

    def _draw_sprites(self, side: int, ratio: float) -> QPixmap:
        sprites = QPixmap(side * Emphasis.HIDDEN * _LOOKS, side)
        sprites.fill(Qt.GlobalColor.transparent)
        with QPainter(sprites) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(ratio, ratio)
            for emphasis, position in np.ndindex(Emphasis.HIDDEN, len(self.coloring.palette)):
                code = emphasis * _LOOKS + position
                self._paint_disc(painter, QPointF(code + 0.5, 0.5) * (side / ratio), code)
        return sprites

    def _paint_thumbnails(
        self, painter: QPainter, pixels: Floats, rows: Ints, pictures: list[QPixmap], side: float
    ) -> None:
        for (x, y), row, picture in zip(pixels.T.tolist(), rows.tolist(), pictures, strict=True):
            shape = picture.size().toSizeF().scaled(side, side, Qt.AspectRatioMode.KeepAspectRatio)
            box = self._boxes[row] = QRectF(QPointF(), shape)
            box.moveCenter(QPointF(x, y))
            color = self.coloring.palette[self.coloring.codes[row]]
            if self._depth[row] % 256 // _LOOKS == Emphasis.CONFIRMED:
                painter.fillRect(box.adjusted(-4, -4, 4, 4), QColor(theme.current().text))
            painter.fillRect(box.adjusted(-2, -2, 2, 2), color)
            draw_picture(painter, box, picture)

    def _paint_dots(
        self,
        painter: QPainter,
        positions: Floats,
        transform: tuple[Floats, Floats],
        size: QSize,
        count: int,
    ) -> None:
        cell = 2 if count <= _MOST_COARSE_DOTS else 1
        self.radius = 2.0
        # A border of one cell, never shown, catches the rows that are out of view.
        width, height = size.width() // cell + 3, size.height() // cell + 3
        scale, offset = transform[0] / cell, transform[1] / cell + 1
        top = np.zeros(width * height, np.uint32)
        for start in range(0, positions.shape[1], _BLOCK):
            block = slice(start, start + _BLOCK)
            x, y = positions[:, block] * scale + offset
            cells = y.clip(0, height - 1, out=y).astype(np.int32) * width
            cells += x.clip(0, width - 1, out=x).astype(np.int32)
            np.maximum.at(top, cells.astype(np.intp), self._depth[block])
        codes = top.astype(np.uint8)
        codes += top > 0  # 0 is left for empty cells
        image = QImage(codes.data, width, height, width, QImage.Format.Format_Indexed8)
        colors = [self._color(code) for code in range(Emphasis.HIDDEN * _LOOKS)]
        # A dot has no room for an outline, so a confirmed one is darker.
        colors[_LOOKS : 2 * _LOOKS] = [color.darker(150) for color in colors[_LOOKS : 2 * _LOOKS]]
        image.setColorTable([0, *(color.rgba() for color in colors)])
        shown = QRectF(1, 1, width - 2, height - 2)
        painter.drawImage(QRectF(QPointF(), shown.size() * cell), image, shown)


def _in_view(pixels: Floats, size: QSize) -> Ints:
    x, y = pixels
    return np.flatnonzero((x > -8) & (x < size.width() + 8) & (y > -8) & (y < size.height() + 8))


def _room(size: QSize, n_rows: int) -> float:
    """The side of the square that each row would have to itself."""
    return float(np.sqrt(size.width() * size.height() / max(n_rows, 1)))


def _apart(pixels: Floats, gap: float) -> list[int]:
    """Among the last points, which are on top, some that are all at least `gap` apart."""
    first = max(0, pixels.shape[1] - _SAMPLE_CANDIDATES)
    last = pixels[:, first:]
    close = abs(last[:, :, None] - last[:, None]).max(axis=0) < gap
    chosen: list[int] = []
    for at in reversed(range(len(close))):
        if not close[at, chosen].any():
            chosen.append(at)
    return [first + at for at in reversed(chosen)]
