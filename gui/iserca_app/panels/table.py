"""A table view that asks for only the cells on screen, however many rows there are."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QAbstractTableModel, QItemSelection, QItemSelectionModel, QRect, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from iserca_app.widgets import ROOT, Index, tooltip

CellText = Callable[[int, int], str]
PaintCell = Callable[[QPainter, QRect, int, int, bool], None]  # box, row, column, selected


class _Model(QAbstractTableModel):
    def __init__(self, parent: QTableView, text: CellText, tip: CellText) -> None:
        super().__init__(parent)
        self.n_rows = 0
        self.headers: Sequence[str] = ()
        self._text, self._tip = text, tip

    def rowCount(self, parent: Index = ROOT) -> int:
        return self.n_rows

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.headers)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return self._text(index.row(), index.column())
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(self._tip(index.row(), index.column()))
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> str | None:
        across = orientation == Qt.Orientation.Horizontal
        return self.headers[section] if across and role == Qt.ItemDataRole.DisplayRole else None


class _Painted(QStyledItemDelegate):
    def __init__(self, parent: QTableView, paint: PaintCell) -> None:
        super().__init__(parent)
        self._paint = paint

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        self._paint(painter, option.rect, index.row(), index.column(), selected)
        painter.restore()


class LazyTable(QTableView):
    """Qt's list view lays out every row in Python, so lists are tables of one column."""

    def __init__(self, text: CellText, paint: PaintCell, tip: CellText | None = None) -> None:
        super().__init__()
        self._model = _Model(self, text, tip or text)
        self.setModel(self._model)
        self.setItemDelegate(_Painted(self, paint))
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)

    def reset_to(self, n_rows: int, row_height: int, headers: Sequence[str] = ("",)) -> None:
        """Show new contents, at the same scroll position."""
        self._model.beginResetModel()
        self._model.n_rows, self._model.headers = n_rows, headers
        self._model.endResetModel()
        self.verticalHeader().setDefaultSectionSize(row_height)
        self.verticalScrollBar().setSingleStep(row_height // 2)
        self.horizontalHeader().setVisible(any(headers))

    def selected(self) -> list[int]:
        ranges = self.selectionModel().selection().toList()
        return [row for span in ranges for row in range(span.top(), span.bottom() + 1)]

    def select(self, rows: Sequence[int]) -> None:
        selection = QItemSelection()
        for row in rows:
            selection.select(self._model.index(row, 0), self._model.index(row, 0))
        flag = QItemSelectionModel.SelectionFlag
        self.selectionModel().select(selection, flag.ClearAndSelect | flag.Rows)

    def scroll_to_row(self, row: int) -> None:
        self.scrollTo(self._model.index(row, 0))


def write(
    painter: QPainter, box: QRect, text: str, color: str, right: bool = False, name: bool = False
) -> int:
    """Paint one line of plain text, cut to fit, and return its width.

    A `name` is cut in the middle, since names that are easily confused start alike.
    """
    metrics = painter.fontMetrics()
    cut = Qt.TextElideMode.ElideMiddle if name else Qt.TextElideMode.ElideRight
    text = metrics.elidedText(" ".join(text.split()), cut, box.width())
    painter.setPen(QColor(color))
    side = Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft
    painter.drawText(
        box, side | Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignAbsolute, text
    )
    return metrics.horizontalAdvance(text)
