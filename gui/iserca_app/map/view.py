"""The map widget: points, links and what is marked on them."""

from collections.abc import Callable, Mapping

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPixmap, QPolygonF, QResizeEvent
from PySide6.QtWidgets import QWidget

from iserca.arrays import Floats, Ints
from iserca.edits import Link
from iserca.session.result import Layout
from iserca_app import theme
from iserca_app.map import captions, coloring
from iserca_app.map.camera import Camera
from iserca_app.map.links import LinkLines
from iserca_app.map.motion import Motion
from iserca_app.map.names import Names
from iserca_app.map.points import Emphasis, Points

Overlay = Callable[[QPainter, "MapView"], None]

LAYERS = ("links", "names", "pictures")  # that can be hidden
_SNAP = 12.0  # pixels within which the pointer is on a point
_DETAIL_ZOOM = 1.5  # the whole map stays a map of colors, however few its rows
_MOST_TEXTS = 120  # rows in view, up to which their texts are written


class MapView(QWidget):
    """Knows rows only by their number. Gestures and marks are added from outside."""

    def __init__(self, camera: Camera) -> None:
        super().__init__()
        self.camera = camera
        self.motion = Motion(self)
        self.points = Points()
        self.lines = LinkLines()
        self.hint = ""
        self.note = ""
        self.shown: Layout | None = None  # the last of a session's layouts
        self.texts: Callable[[int], str] | None = None
        self.focus: int | None = None  # the key of the category that is shown alone
        self.hidden: set[str] = set()  # of the LAYERS
        self.gesture: Overlay | None = None  # on top of the overlays
        self.card: Overlay | None = None  # on top of all
        self.name_boxes: list[tuple[QRectF, int]] = []  # with their keys, as last drawn
        self._names = Names()
        self._overlays: dict[str, Overlay] = {}
        self._backdrop: QPixmap | None = None  # points and links, which overlays leave as is
        self.setMinimumSize(240, 160)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName("Map")
        self.motion.moved.connect(self.redraw)
        self.camera.changed.connect(self.redraw)

    @property
    def n_rows(self) -> int:
        return int(self.motion.positions.shape[1])

    @property
    def ready(self) -> bool:
        """False before the first layout, and between new rows and a layout that has them."""
        return 0 < self.n_rows == len(self.points.coloring.codes)

    @property
    def transform(self) -> tuple[Floats, Floats]:
        margin = 1.5 * self.fontMetrics().height() + 14  # clear of the legend and the hint
        margin += 16 * bool(self.points.pictures)
        return self.camera.transform(self.size(), self.motion.extent, margin, self.motion.stretch)

    def show_layout(
        self, layout: Floats, align: bool = True, continued: bool = False, settled: bool = True
    ) -> None:
        is_new = not continued or len(layout) != self.n_rows
        self.motion.move_to(layout, align, continued)
        if settled or is_new:
            self._names.find_clusters(self.points.coloring, self.motion.target)
            self.redraw()

    def show_coloring(
        self, colors: coloring.Coloring, emphasis: Ints | int = Emphasis.PLAIN
    ) -> None:
        if colors is not self.points.coloring:
            self._names.find_clusters(colors, self.motion.target)
        self.points.set_coloring(colors, emphasis)
        self.redraw()

    def show_links(self, pairs: Mapping[tuple[int, int], bool]) -> None:
        self.lines.set_pairs(pairs)
        self.redraw()

    def show_hint(self, hint: str) -> None:
        self.hint = hint
        self.update()

    def set_overlay(self, name: str, overlay: Overlay | None) -> None:
        """Paint something over the points on every frame, or stop doing so."""
        if overlay is None:
            self._overlays.pop(name, None)
        else:
            self._overlays[name] = overlay
        self.update()

    def forget_rows(self) -> None:
        """Drop all marks, since their rows may be gone."""
        self._overlays, self.card = {}, None
        self.show_links({})

    def redraw(self) -> None:
        self._backdrop = None
        self.update()

    def locate(self, rows: Ints | slice) -> Floats:
        """The rows' pixels, with a first axis of x and y."""
        positions, (scale, offset) = self.motion.positions[:, rows], self.transform
        pixels: Floats = (positions.reshape(2, -1) * scale + offset).reshape(positions.shape)
        return pixels

    def pixels(self, points: Floats) -> Floats:
        """The pixels, shape (2, m), of any points (m, 2) in the coordinates of the layout."""
        scale, offset = self.transform
        pixels: Floats = self.motion.place(points) * scale + offset
        return pixels

    def point(self, row: int) -> QPointF:
        return QPointF(*self.locate(np.array([row])).ravel().tolist())

    def line(self, a: int, b: int) -> QLineF:
        return QLineF(self.point(a), self.point(b))

    def position_at(self, pointer: QPointF) -> Floats:
        scale, offset = self.transform
        position: Floats = (np.array([pointer.x(), pointer.y()]) - offset.ravel()) / scale.ravel()
        return position

    def name_at(self, pointer: QPointF) -> tuple[QRectF, int] | None:
        """The name under the pointer, unless a point shows through just there."""
        found = next((each for each in self.name_boxes if each[0].contains(pointer)), None)
        if found and self.points.radius > 2 and (row := self.row_at(pointer)) is not None:
            return found if QLineF(pointer, self.point(row)).length() > 2 else None
        return found

    def link_at(self, pointer: QPointF) -> Link | None:
        return None if "links" in self.hidden else self.lines.at(pointer, self.locate)

    def row_at(self, pointer: QPointF) -> int | None:
        """The nearest point, if the pointer is close enough to snap to it."""
        if (pictured := self.points.pictured_at(pointer)) is not None:
            return pictured
        reach, (across, up) = max(_SNAP, self.points.radius), self.transform[0].ravel().tolist()
        x, y = self.position_at(pointer).tolist()
        xs, ys = self.motion.positions
        near = np.flatnonzero((xs > x - reach / across) & (xs < x + reach / across))
        near = near[~self.points.hidden[near]]
        gaps = np.hypot((xs[near] - x) * across, (ys[near] - y) * up)
        return int(near[gaps.argmin()]) if len(near) and gaps.min() <= reach else None

    def rows_within(self, outline: QPolygonF) -> Ints:
        """Looks points up in a picture of the region, which is as quick for any outline."""
        region = QImage(self.size(), QImage.Format.Format_Grayscale8)
        region.fill(0)
        with QPainter(region) as painter:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(Qt.GlobalColor.white)
            painter.drawPolygon(outline, Qt.FillRule.WindingFill)
        inside = np.frombuffer(region.constBits(), np.uint8).reshape(region.height(), -1)
        x, y = self.locate(slice(None))
        rows = np.flatnonzero((x >= 0) & (x < self.width()) & (y >= 0) & (y < self.height()))
        rows = rows[~self.points.hidden[rows]]
        return np.compress(inside[y[rows].astype(np.intp), x[rows].astype(np.intp)], rows)

    def reveal(self, row: int) -> None:
        """Pan to a row that is out of view."""
        if row < self.n_rows and not QRectF(self.rect()).contains(self.point(row)):
            self.camera.look_at(self.motion.target[:, row].astype(float), self.camera.zoom)

    def paint_map(self, painter: QPainter) -> None:
        """The picture that is exported: points, links, names and legend."""
        painter.fillRect(self.rect(), QColor(theme.current().canvas))
        if not self.ready:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self.font())
        zoomed, transform = self.camera.zoom >= _DETAIL_ZOOM, self.transform
        line = self.fontMetrics().height() + 12
        free = QRectF(self.rect()).adjusted(0, line, 0, -line)  # of the legend and the hint
        if self.shown:  # of a flat layout, the second axis is only a spread
            axes = self.shown.axes[: 1 if self.note else 2]
            captions.paint_axes(painter, free, axes, self.pixels(np.array([[0, 0], [1.0, 1]])))
        positions, samples = self.motion.positions, "pictures" not in self.hidden
        rows = self.points.paint(painter, positions, transform, self.size(), zoomed, samples)
        if "links" not in self.hidden:
            self.lines.paint(painter, self.locate, self.points.magnify)
        self.name_boxes = []
        if "names" not in self.hidden:
            self.name_boxes = self._names.paint(painter, free, self, zoomed)
        if self.texts and zoomed and len(rows) <= _MOST_TEXTS:
            texts, taken = map(self.texts, rows.tolist()), [box for box, _ in self.name_boxes]
            captions.paint_texts(painter, free, self.locate(rows), list(texts), taken)
        self.name_boxes += captions.paint_legend(painter, QRectF(self.rect()), self.points.coloring)

    def paintEvent(self, event: QPaintEvent) -> None:
        ratio = self.devicePixelRatioF()
        if self._backdrop is None or self._backdrop.devicePixelRatio() != ratio:
            self._backdrop = QPixmap(self.size() * ratio)
            self._backdrop.setDevicePixelRatio(ratio)
            with QPainter(self._backdrop) as painter:
                self.paint_map(painter)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._backdrop)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for overlay in filter(
                None, [*self._overlays.values(), self.gesture, self.card] if self.ready else ()
            ):
                painter.save()
                overlay(painter, self)
                painter.restore()
            captions.paint_hint(painter, QRectF(self.rect()), self.hint, self.note)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.redraw()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange):
            self.redraw()
