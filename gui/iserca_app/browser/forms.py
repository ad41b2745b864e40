"""The two forms that a listing takes: a table of rows or texts, and a gallery of pictures."""

from PySide6.QtCore import QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen
from PySide6.QtWidgets import QTableView

from iserca.browsing.labels import ShownLabels
from iserca.browsing.listing import (
    CONFIDENCE,
    LABEL,
    ORIGIN,
    ROW,
    SUGGESTED,
    Listing,
    Order,
    Picked,
)
from iserca.browsing.queues import Queue
from iserca.session.session import NO_ROWS
from iserca.snapshot import NO_GROUP
from iserca_app import theme
from iserca_app.items import Items, draw_picture
from iserca_app.panels.choices import group_color, paint_patch
from iserca_app.panels.table import write

_CHECK = 24  # pixels around the check box
_OWN = (ROW, LABEL, SUGGESTED, CONFIDENCE, ORIGIN)
_MOST_ROOM = 0.21  # of the table's width, for a column of names or ids
_BESIDE_NAME = 42  # pixels for the margins, and a color, check or arrow
_MEASURED = 50  # rows whose cells set the widths
_WIDE = 1300  # pixels; from here on, texts leave room for more beside them
_WRAPPED = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignTop


class _Form:
    def __init__(self, items: Items) -> None:
        self.items = items
        self.listing: Listing | None = None
        self.scope: Queue | Picked | int = Queue.ALL
        self.size = 0  # steps up from the smallest

    @property
    def _line(self) -> int:
        return QFontMetrics(theme.font(1)).height()

    @property
    def _labels(self) -> ShownLabels:
        assert self.listing
        return self.listing.labels

    def suggestion(self, row: int) -> str:
        labels = self._labels
        is_open = labels.unreviewed[row] or self._is_audit
        key = int(labels.suggested[row])
        return labels.objectors(row) or (labels.name(key) + labels.hint(key)) * bool(is_open)

    def label(self, row: int) -> str:
        return self._labels.label(row) + self._labels.hint(int(self._labels.keys[row]))

    @property
    def _is_audit(self) -> bool:
        return self.scope in (Queue.SUSPECTS, Queue.DISAGREEMENTS)

    def _takes_suggestion(self, row: int) -> bool:
        return bool(self.suggestion(row)) and self._labels.suggested[row] != NO_GROUP

    def _starts_set(self, at: int) -> bool:
        """Of near-duplicates, or of one group's rows on a page to review."""
        sets = self.scope.sets if isinstance(self.scope, Picked) else None
        sets = self._labels.grouping.labels if self.scope == Queue.REVIEW else sets
        if not self.listing or sets is None or not at:
            return False
        return bool(sets[self.listing.rows[at]] != sets[self.listing.rows[at - 1]])

    def _paint_label(self, painter: QPainter, box: QRect, row: int) -> None:
        labels, current = self._labels, theme.current()
        box = paint_patch(painter, box, group_color(labels.session, int(labels.keys[row])))
        is_reviewed = labels.given[row] and not labels.unreviewed[row]
        used = write(painter, box, "✓" * bool(is_reviewed), current.accent, right=True)
        name = self.label(row) or ("no group" if labels.predicted[row] else "set aside")
        color = current.text if labels.label(row) else current.muted
        write(painter, box.adjusted(0, 0, -used, 0), name, color, name=True)

    def _paint_suggestion(self, painter: QPainter, box: QRect, row: int, hovered: bool) -> None:
        current = theme.current()
        color = current.accent if hovered or self._is_audit else current.muted
        write(painter, box, (text := self.suggestion(row)) and f"→ {text}", color, name=True)


class RowTable(_Form):
    def __init__(self, items: Items) -> None:
        super().__init__(items)
        texts = [Order(name) for name in items.text_columns]
        own = [Order(by, is_column=False) for by in _OWN]
        fields = [Order(name) for name in items.fields]
        last = [own[-1], *fields] if texts else [*fields, own[-1]]
        self.orders = [own[0], *texts, *own[1:-1], *last]
        self._fitted: list[int] = []
        self._widest = [0] * len(self.orders)  # so far, or the columns would jump with each page

    @property
    def height(self) -> int:
        return self._line * (1 + self.size) + 4

    def across(self, width: int) -> int:
        return 1

    def headers(self, across: int) -> list[str]:
        truth = self.items.truth
        return [o.by + " (truth)" * (o.is_column and o.by in truth) for o in self.orders]

    def fit(self, view: QTableView) -> None:
        """Names take what they need, and texts the rest. A user's widths last as long as these."""
        room, measure = view.viewport().width(), view.fontMetrics().horizontalAdvance
        n_texts, rows = len(self.items.text_columns), self.listing.rows if self.listing else NO_ROWS
        sample = rows[:: len(rows) // _MEASURED + 1].tolist()

        def needed(column: int, header: str) -> int:
            order = self.orders[column]
            if order.is_column or order.by in (CONFIDENCE, ORIGIN):
                cell = "≈ 100%" if order.by == CONFIDENCE else "0" * (8 if order.is_column else 15)
                return max(measure(header) + 26, measure(cell) + 14)
            cells = {header, *(self.text(row, column) for row in sample)}
            self._widest[column] = max(self._widest[column], *map(measure, cells))
            return min(self._widest[column] + _BESIDE_NAME, round(room * _MOST_ROOM))

        widths = [needed(*each) for each in enumerate(self.headers(1))]
        spare = room - widths[0] - sum(widths[1 + n_texts : n_texts + (5 if room > _WIDE else 4)])
        widths[1 : 1 + n_texts] = [max(spare // n_texts, 240) for _ in range(n_texts)]
        if widths != self._fitted or view.columnWidth(0) == 100:  # Qt's own, after a reset
            self._fitted = widths
            for column, width in enumerate(widths):
                view.setColumnWidth(column, width)

    def column(self, suggestion: bool) -> int:
        return self.orders.index(Order(SUGGESTED if suggestion else LABEL, is_column=False))

    def spot(self, box: QRect, suggestion: bool) -> QPoint:
        return box.center()

    def part(self, row: int, column: int, box: QRect, point: QPoint) -> str:
        if column == self.column(suggestion=True) and self._takes_suggestion(row):
            return "suggestion"
        return "check" if column == 0 and point.x() < box.left() + _CHECK else ""

    def text(self, row: int, column: int) -> str:
        order, labels = self.orders[column], self._labels
        if order.is_column:
            return self.items.cell(row, order.by)
        if order.by == CONFIDENCE:
            return _confidence(labels, row)
        title = self.items.title if self.items.has_ids else str
        own = {ROW: title, LABEL: self.label, SUGGESTED: self.suggestion}
        return own.get(order.by, labels.origin)(row)

    def tip(self, row: int, column: int) -> str:
        is_offer = column == self.column(suggestion=True) and self._takes_suggestion(row)
        return "Click to label it: " * is_offer + self.text(row, column)

    def paint(
        self, painter: QPainter, box: QRect, at: int, column: int, chosen: bool, hovered: bool
    ) -> None:
        assert self.listing
        current, row, order = theme.current(), int(self.listing.rows[at]), self.orders[column]
        ground = current.accent_soft if chosen else current.window if hovered else current.canvas
        painter.fillRect(box, QColor(ground))
        if self._starts_set(at) or self.size:
            rule = current.muted if self._starts_set(at) else current.hover
            painter.fillRect(box.adjusted(0, 0, 0, 1 - box.height()), QColor(rule))
        inside = box.adjusted(6, 0, -6, 0)
        if column == 0:
            _paint_check(painter, QPoint(box.left() + _CHECK // 2, box.center().y() + 1), chosen)
            inside.setLeft(box.left() + _CHECK)
        if column == self.column(suggestion=False):
            self._paint_label(painter, inside, row)
        elif column == self.column(suggestion=True):
            self._paint_suggestion(painter, inside, row, hovered)
        elif self.size and order.is_column and order.by in self.items.text_columns:
            painter.setPen(QColor(current.text))
            painter.drawText(inside.adjusted(0, 2, 0, -2), _WRAPPED, self.text(row, column))
        else:
            color = current.text if order.is_column else current.muted
            write(painter, inside, self.text(row, column), color)


class Gallery(_Form):
    orders = tuple(Order(by, is_column=False) for by in (ROW, LABEL, CONFIDENCE, ORIGIN))

    @property
    def _side(self) -> int:
        return 68 + 28 * self.size

    @property
    def height(self) -> int:
        return self._side + 6 + self._line * (1 + self._is_audit)

    def across(self, width: int) -> int:
        return max(width // (self._side + 6), 1)

    def headers(self, across: int) -> list[str]:
        return [""] * across

    def fit(self, view: QTableView) -> None:
        view.horizontalHeader().setStretchLastSection(False)
        width = view.viewport().width()
        view.horizontalHeader().setDefaultSectionSize(width // self.across(width))

    def column(self, suggestion: bool) -> int:
        return 0

    def spot(self, box: QRect, suggestion: bool) -> QPoint:
        return QPoint(box.center().x(), box.bottom() - 5) if suggestion else box.center()

    def part(self, row: int, column: int, box: QRect, point: QPoint) -> str:
        if self._is_audit and point.y() > box.bottom() - self._line and self._takes_suggestion(row):
            return "suggestion"
        return "check" if max((point - box.topLeft()).toTuple()) < _CHECK + 6 else ""

    def text(self, row: int, column: int) -> str:
        return f"{self.items.title(row)}: {self._labels.label(row)}"

    def tip(self, row: int, column: int) -> str:
        labels, other = self._labels, self.suggestion(row)
        about = f"{_confidence(labels, row)} {labels.origin(row)}".strip()
        return f"{self.text(row, column)}\n{about}" + f"\nOr else: {other}" * bool(other)

    def paint(
        self, painter: QPainter, box: QRect, at: int, column: int, chosen: bool, hovered: bool
    ) -> None:
        assert self.listing
        current, row = theme.current(), int(self.listing.rows[at])
        if chosen or hovered:
            painter.setPen(QPen(QColor(current.accent if chosen else current.hover), 2))
            painter.setBrush(QColor(current.accent_soft if chosen else current.hover))
            painter.drawRoundedRect(box.adjusted(1, 1, -1, -1), 5, 5)
        if self._starts_set(at):
            painter.fillRect(box.adjusted(0, 2, 2 - box.width(), -2), QColor(current.muted))
        frame = QRect(box.left() + 3, box.top() + 4, box.width() - 6, self._side)
        picture = self.items.picture(row) if self._side > 120 else self.items.tile(row)
        draw_picture(painter, QRectF(frame), picture)
        if chosen or hovered:
            _paint_check(painter, box.topLeft() + QPoint(15, 15), chosen)
        painter.setFont(theme.font(0.88))
        caption = QRect(frame.left() - 2, frame.bottom() + 1, frame.width() + 4, self._line)
        self._paint_label(painter, caption, row)
        if self._is_audit:
            self._paint_suggestion(painter, caption.translated(0, self._line - 1), row, hovered)


def _confidence(labels: ShownLabels, row: int) -> str:
    """No figure until there is evidence that it means a chance, and never certainty."""
    chance = labels.confidence(row) if labels.grouping.calibrated else None
    return "" if chance is None else f"{min(chance, 0.99):.0%}"


def _paint_check(painter: QPainter, center: QPoint, chosen: bool) -> None:
    current, box = theme.current(), QRectF(center.x() - 6.5, center.y() - 6.5, 13, 13)
    painter.setPen(QColor(current.accent if chosen else current.blank))
    painter.setBrush(QColor(current.accent if chosen else current.canvas))
    painter.drawRoundedRect(box, 3, 3)
    if chosen:
        painter.setPen(QPen(QColor(current.on_accent), 1.8))
        painter.drawPolyline([center + QPoint(*step) for step in ((-3, 0), (-1, 3), (4, -3))])
