"""One or two rows, shown side by side for a person to judge."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from iserca_app import theme
from iserca_app.items import Items, draw_picture

_GUTTER = 10
_NAME_SHARE = 0.42  # of the width, for the columns' names
_MARKED_GAP = 1.0  # standard deviations from which two values count as far apart
_WRAPPED = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignTop


class ItemView(QScrollArea):
    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self._canvas = _Canvas()
        self.setWidget(self._canvas)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_items(self, items: Items) -> None:
        self._canvas.items = items
        self.show_rows(self._canvas.rows, self._canvas.gaps, self._canvas.group)

    def show_rows(
        self, rows: Sequence[int], gaps: Mapping[str, float] | None = None, group: str = ""
    ) -> None:
        """The widest `gaps` between the rows' cells are marked. `group` is the last row's."""
        canvas = self._canvas
        canvas.rows, canvas.gaps, canvas.group = rows, gaps or {}, group
        canvas.fit_height()
        canvas.update()
        self.verticalScrollBar().setValue(0)

    def sizeHint(self) -> QSize:
        return QSize(300, 170)

    def minimumSizeHint(self) -> QSize:
        return QSize(100, 40)


class _Canvas(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.items: Items | None = None
        self.rows: Sequence[int] = ()
        self.gaps: Mapping[str, float] = {}
        self.group = ""

    @property
    def _line(self) -> int:
        return self.fontMetrics().height() + 3

    @property
    def _is_titled(self) -> bool:
        return len(self.rows) > 1 or bool(self.items and self.items.has_ids)

    @property
    def _text_font(self) -> QFont:
        return theme.font(1.15 if len(self.rows) == 1 else 1)

    def fit_height(self) -> None:
        items, height = self.items, 0
        if items and self.rows and not items.has_pictures:
            height = self._line * (self._is_titled + len(items.fields)) + self._text_height(
                items, self.width()
            )
        self.setMinimumHeight(height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit_height()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.current().canvas))
            if self.items and self.rows:
                self._paint(painter, self.items)

    def _paint(self, painter: QPainter, items: Items) -> None:
        current, line = theme.current(), self._line
        beside_names = not items.has_pictures and not items.has_texts
        left = _NAME_SHARE * self.width() if beside_names else 0
        top = line * self._is_titled
        titles = [items.title(row) for row in self.rows]
        if len(titles) == 2:
            titles = [f"A  {titles[0]}", f"B  {self.group or titles[1]}"]
        for title, box in zip(titles, self._boxes(left, 0, top), strict=True):
            self._write(painter, box, title * self._is_titled, current.accent)
        if items.has_pictures:
            for row, box in zip(self.rows, self._boxes(0, top, self.height() - top), strict=True):
                draw_picture(painter, box, items.picture(row))
            return
        text_height = self._text_height(items, self.width())
        painter.setPen(QColor(current.text))
        painter.setFont(self._text_font)
        for row, box in zip(self.rows, self._boxes(0, top, text_height), strict=True):
            painter.drawText(box, _WRAPPED, items.text(row))
        painter.setFont(self.font())
        self._paint_fields(painter, items, top + text_height)

    def _paint_fields(self, painter: QPainter, items: Items, top: float) -> None:
        current, line, left = theme.current(), self._line, _NAME_SHARE * self.width()
        fields = list(zip(items.fields, *map(items.cells, self.rows), strict=True))
        viewport = self.parentWidget()
        if viewport and self.height() > viewport.height():  # what matters must not need scrolling
            fields.sort(key=lambda f: -self.gaps.get(f[0], 0) * all(f))
        for name, *cells in fields:
            marked = self.gaps.get(name, 0) >= _MARKED_GAP and all(cells)
            if marked:
                painter.fillRect(
                    QRectF(0, top, self.width(), line - 1), QColor(current.warning_soft)
                )
            self._write(painter, QRectF(3, top, left - _GUTTER, line), name, current.muted)
            for cell, box in zip(cells, self._boxes(left, top, line), strict=True):
                self._write(painter, box, cell, current.warning if marked else current.text)
            top += line

    def _text_height(self, items: Items, width: int) -> int:
        if not items.has_texts:
            return 0
        each = (width - _GUTTER * (len(self.rows) - 1)) // len(self.rows)
        measure = QFontMetrics(self._text_font).boundingRect
        heights = (measure(0, 0, each, 0, _WRAPPED, items.text(row)).height() for row in self.rows)
        return max(heights) + 6

    def _boxes(self, left: float, top: float, height: float) -> list[QRectF]:
        pitch = (self.width() - left + _GUTTER) / len(self.rows)
        return [
            QRectF(left + i * pitch, top, pitch - _GUTTER, height) for i in range(len(self.rows))
        ]

    def _write(self, painter: QPainter, box: QRectF, text: str, color: str) -> None:
        text = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
        painter.setPen(QColor(color))
        painter.drawText(box, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)
