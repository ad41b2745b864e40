"""A sheet of rows, in which the user drops the strays and confirms the rest."""

from dataclasses import dataclass, replace
from math import ceil

import numpy as np
from PySide6.QtCore import QEvent, QModelIndex, QObject, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QAbstractItemView, QComboBox, QWidget

from iserca.arrays import Ints, Mask
from iserca.edits import Edit, SetAside
from iserca.errors import counted
from iserca.snapshot import Group, Grouping
from iserca_app import group_edits, theme
from iserca_app.items import Items, draw_picture
from iserca_app.panels.table import Table, write
from iserca_app.widgets import STRETCH, button, column, label, row

_TILE = 64  # pixels
_COLUMN_WIDTH = 110


@dataclass(frozen=True, eq=False)
class Selection:
    title: str
    rows: Ints  # in the order to show
    group: Group | None = None  # set when the rows are that group's members
    came_from: tuple["Selection", Mask] | None = None  # a sheet to go back to, and its dropped rows


class Sheet(QWidget):
    edited = Signal(object)  # an Edit
    filled = Signal(object)  # with these rows
    closed = Signal()
    pointed = Signal(object)  # the row under the pointer, or None
    opened = Signal(int)  # a row whose neighbors are wanted

    def __init__(self) -> None:
        super().__init__()
        self.selection = Selection("", np.empty(0, np.intp))
        self.dropped: Mask = np.empty(0, bool)
        self._items: Items | None = None
        self._grouping: Grouping | None = None
        self._across = 1  # tiles in a line; 1 for a table of rows
        self._sweep: tuple[int, bool] | None = None  # where a drag began, and what it does
        self.table = Table(self._text, self._paint, self._tip)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.table.setMouseTracking(True)
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # typing goes on in the name box
        self.table.viewport().installEventFilter(self)
        self._title = label(look="bold")
        self.name_box = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.name_box.setMinimumWidth(200)
        if completer := self.name_box.completer():  # or "cat" could not be typed beside "cats"
            completer.setCompletionMode(completer.CompletionMode.PopupCompletion)
        if line := self.name_box.lineEdit():
            line.setPlaceholderText("Group name (optional)")
            line.returnPressed.connect(self._confirm, Qt.ConnectionType.QueuedConnection)
        self.confirm_button = button("", self._confirm, look="primary", tip="They are one kind")
        self.split_button = button(
            "Split off",
            self._split,
            tip="The kept rows are not the kind of the rest of their group",
        )
        self.aside_button = button("Set aside", self._set_aside, tip="The kept rows are unusable")
        self.invert_button = button(
            "Invert", self._invert, look="quiet", tip="Swap kept and dropped"
        )
        advice = label("Click or sweep to drop strays. Right-click for neighbors.", tone="muted")
        advice.setMinimumWidth(1)
        self._title.setMinimumWidth(1)
        self.back_button = button("Back", self._go_back, look="quiet")
        heading = row(
            self._title,
            advice,
            STRETCH,
            self.back_button,
            button("Close", self.closed.emit, look="quiet"),
        )
        heading.setSpacing(12)
        choices = (self.name_box, self.confirm_button, self.split_button, self.aside_button)
        self.setLayout(
            column(heading, self.table, row(*choices, STRETCH, self.invert_button), margin=8)
        )

    @property
    def kept(self) -> Ints:
        return self.selection.rows[~self.dropped]

    def show_selection(
        self, selection: Selection, grouping: Grouping, items: Items, dropped: Mask | None = None
    ) -> None:
        self.selection, self._items, self._grouping = selection, items, grouping
        self.dropped = np.zeros(len(selection.rows), bool) if dropped is None else dropped
        self.back_button.setVisible(selection.came_from is not None)
        self._title.setText(selection.title)
        self.name_box.clear()
        self.name_box.addItems([group.name for group in grouping.groups])
        self.name_box.setEditText(selection.group.name if selection.group else "")
        if line := self.name_box.lineEdit():
            line.selectAll()
        self._lay_out()
        self.table.scrollToTop()
        self.filled.emit(selection.rows)
        self._count()

    def show_grouping(self, grouping: Grouping) -> None:
        self._grouping = grouping
        if old := self.selection.group:  # it may have been renamed or merged meanwhile
            group = next((each for each in grouping.groups if each.key == old.key), None)
            self.selection = replace(self.selection, group=group)
            if self.name_box.currentText() == old.name and (not group or group.name != old.name):
                self.name_box.setEditText(group.name if group else "")
        self.table.viewport().update()

    def show_items(self, items: Items) -> None:
        self._items = items
        self._lay_out()

    def _go_back(self) -> None:
        if self.selection.came_from and self._grouping and self._items:
            selection, dropped = self.selection.came_from
            self.show_selection(selection, self._grouping, self._items, dropped)
            self.show_grouping(self._grouping)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self._items and self._items.has_pictures:
            if self._across != self._tiles_across():
                self._lay_out()
        elif event.type() == QEvent.Type.Leave:
            self.pointed.emit(None)
        elif isinstance(event, QMouseEvent):
            self._follow_mouse(event)
            return True
        return False

    def _follow_mouse(self, event: QMouseEvent) -> None:
        at = self._position(self.table.indexAt(event.position().toPoint()))
        self.pointed.emit(None if at is None else int(self.selection.rows[at]))
        if event.type() == QEvent.Type.MouseButtonRelease:
            self._sweep = None
        if at is None:
            return
        if event.type() in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick):
            if event.button() == Qt.MouseButton.RightButton:
                self.opened.emit(int(self.selection.rows[at]))
                return
            self._sweep = at, not self.dropped[at]
        if self._sweep:
            start, drops = self._sweep
            self.dropped[min(start, at) : max(start, at) + 1] = drops
            self._count()

    def _tiles_across(self) -> int:
        return max(1, self.table.viewport().width() // _TILE)

    def _lay_out(self) -> None:
        assert self._items
        items, header = self._items, self.table.horizontalHeader()
        self._across = self._tiles_across() if items.has_pictures else 1
        lines = ceil(len(self.dropped) / self._across)
        header.setStretchLastSection(not items.has_pictures)
        header.setDefaultSectionSize(_COLUMN_WIDTH)
        mode = header.ResizeMode
        header.setSectionResizeMode(mode.Stretch if items.has_pictures else mode.Interactive)
        if items.has_pictures:
            self.table.reset_to(lines, _TILE, [""] * self._across)
            return
        headers = ["Row", "Group", *(["Text"] if items.has_texts else []), *items.fields]
        self.table.reset_to(lines, self.fontMetrics().height() + 8, headers)
        if items.has_texts:
            header.resizeSection(2, 5 * _COLUMN_WIDTH)

    def _position(self, index: QModelIndex) -> int | None:
        return self._at(index.row(), index.column()) if index.isValid() else None

    def _at(self, line: int, column: int) -> int | None:
        tiled = self._items is not None and self._items.has_pictures
        at = line * self._across + column if tiled else line
        return at if at < len(self.dropped) else None

    def _count(self) -> None:
        kept = len(self.dropped) - int(self.dropped.sum())
        self.confirm_button.setText(f"Confirm {counted(kept, 'row')}")
        for control in (self.confirm_button, self.aside_button):
            control.setEnabled(kept > 0)
        group = self.selection.group
        self.split_button.setEnabled(kept > 0 and not (group and kept == len(self.dropped)))
        self.table.viewport().update()

    def _invert(self) -> None:
        self.dropped = ~self.dropped
        self._count()

    def _confirm(self) -> None:
        name, group, kept = self.name_box.currentText().strip(), self.selection.group, self.kept
        if not self._grouping or not len(kept) or not self.isVisible():
            return
        if group:
            dropped = self.selection.rows[self.dropped]
            self._finish(group_edits.confirm_members(group, kept, dropped, name, self._grouping))
        else:
            self._finish(group_edits.confirm(kept, name, self._grouping))

    def _split(self) -> None:
        name = self.name_box.currentText().strip()
        if self._grouping and (edit := group_edits.split(self.kept, name, self._grouping)):
            self._finish(edit)
        else:
            self._title.setText("Nothing would stay behind: these rows are a whole group")

    def _set_aside(self) -> None:
        self._finish(SetAside(self.kept))

    def _finish(self, edit: Edit) -> None:
        self.closed.emit()
        self.edited.emit(edit)

    def _text(self, line: int, column: int) -> str:
        at, items, grouping = self._at(line, column), self._items, self._grouping
        if at is None or not items or not grouping:
            return ""
        member = int(self.selection.rows[at])
        if items.has_pictures or column == 0:
            return items.title(member)
        if column == 1:
            return group_edits.group_name(grouping, member)
        return [*([items.text(member)] if items.has_texts else []), *items.cells(member)][
            column - 2
        ]

    def _tip(self, line: int, column: int) -> str:
        return self._text(line, column)[:600]

    def _paint(self, painter: QPainter, box: QRect, line: int, column: int, _: bool) -> None:
        at, current = self._at(line, column), theme.current()
        if at is None or not self._items or not self._grouping:
            return
        member, dropped = int(self.selection.rows[at]), self.dropped[at]
        key = int(self._grouping.labels[member])
        color = theme.group_color(key) if key >= 0 else QColor(current.blank)
        painter.setOpacity(0.3 if dropped else 1)
        if self._items.has_pictures:
            draw_picture(painter, QRectF(box.adjusted(4, 3, -4, -6)), self._items.tile(member))
            painter.fillRect(QRect(box.left() + 4, box.bottom() - 4, box.width() - 8, 3), color)
        else:
            if column == 1:
                painter.fillRect(QRect(box.left(), box.top() + 4, 3, box.height() - 8), color)
            write(painter, box.adjusted(7, 0, -4, 0), self._text(line, column), current.text)
        if dropped:
            painter.setOpacity(1)
            painter.setPen(QPen(QColor(current.different), 2 if self._items.has_pictures else 1))
            if self._items.has_pictures:
                cross = box.adjusted(12, 10, -12, -14)
                painter.drawLine(cross.topLeft(), cross.bottomRight())
                painter.drawLine(cross.topRight(), cross.bottomLeft())
            else:
                painter.drawLine(box.left(), box.center().y(), box.right() + 1, box.center().y())
