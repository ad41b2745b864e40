"""The rows of a listing on the screen, and the gestures that select them."""

from math import ceil

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QPainter, QResizeEvent

from iserca.arrays import Ints, Mask
from iserca.browsing.listing import Listing, Picked
from iserca.browsing.queues import Page
from iserca_app.browser.forms import Gallery, RowTable
from iserca_app.panels.table import LazyTable

_CONTROL, _SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


class Grid(LazyTable):
    """Keeps the selection as a mask, since Qt's ranges are slow for scattered rows."""

    chose = Signal()
    moved = Signal()  # other rows are on the screen
    roomier = Signal()  # or less so
    pointed = Signal(object)  # the row under the pointer or the keyboard's cursor, or None
    neighbors_wanted = Signal(int)
    opened = Signal(int)
    suggestion_taken = Signal(int)  # for this row

    def __init__(self, form: RowTable | Gallery) -> None:
        super().__init__(self._text, self._paint_cell, self._tip)
        self.form = form
        self.listing: Listing | None = None
        self.rows: Ints = np.empty(0, np.intp)
        self.chosen: Mask = np.empty(0, bool)  # for each of `rows`
        self._across = 1
        self._anchor = self._cursor = self._hovered = -1  # positions in `rows`
        self._sweep: tuple[Mask, bool] | None = None  # what was chosen before, and what it does
        self.setSelectionMode(LazyTable.SelectionMode.NoSelection)
        self.setVerticalScrollMode(LazyTable.ScrollMode.ScrollPerItem)
        self.setMouseTracking(True)
        self.horizontalHeader().setFixedHeight(self.fontMetrics().height() + 7)
        self.verticalScrollBar().valueChanged.connect(self.moved)

    @property
    def page_size(self) -> int:
        return max(self.viewport().height() // self.form.height, 1) * self._across

    @property
    def page(self) -> Page:
        """In a gallery, each line is a run."""
        return Page(self.page_size, self._across) if self._across > 1 else Page(self.page_size)

    @property
    def top(self) -> int:
        return self.verticalScrollBar().value() * self._across

    @property
    def on_screen(self) -> slice:
        """The positions of the rows that can be seen whole."""
        return slice(self.top, self.top + self.page_size)

    def show_listing(self, listing: Listing | None, chosen: Mask | None, top: int) -> None:
        self.listing = self.form.listing = listing
        self.form.scope = listing.filter.scope if listing else self.form.scope
        self.rows = listing.rows if listing else self.rows[:0]
        self.chosen = np.zeros(len(self.rows), bool) if chosen is None else chosen
        self._anchor = self._cursor = self._hovered = -1
        self._sweep = None
        self.lay_out(top)
        self.chose.emit()

    def lay_out(self, top: int) -> None:
        self._across = self.form.across(self.viewport().width())
        self.reset_to(
            ceil(len(self.rows) / self._across), self.form.height, self.form.headers(self._across)
        )
        self.form.fit(self)
        self.updateGeometries()
        self.scroll_to(top)
        self.moved.emit()

    def scroll_to(self, position: int) -> None:
        self.verticalScrollBar().setSingleStep(1)
        self.verticalScrollBar().setValue(position // self._across)

    def choose(self, chosen: Mask | bool) -> None:
        self.chosen = np.broadcast_to(chosen, self.rows.shape).copy()
        scope = self.form.scope
        if isinstance(scope, Picked) and scope.sets is not None and self._sweep:
            sets = scope.sets[self.rows]  # a set is taken whole, unless Ctrl picks from it
            self.chosen |= np.isin(sets, sets[self.chosen]) & ~self._sweep[0].any()
        self.viewport().update()
        self.chose.emit()

    def point(self, position: int, suggestion: bool = False) -> QPoint:
        """Where a row, or its suggested label, can be clicked."""
        line, place = divmod(position, self._across)
        column = self.form.column(suggestion) + place
        return self.form.spot(self.visualRect(self.model().index(line, column)), suggestion)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.form.across(self.viewport().width()) != self._across:
            self.lay_out(self.top)
        self.form.fit(self)
        self.moved.emit()
        if event.size().height() != event.oldSize().height():
            self.roomier.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at, part = self._hit(event)
        if at < 0:
            self.choose(False)
        elif event.button() == Qt.MouseButton.RightButton:
            self.neighbors_wanted.emit(int(self.rows[at]))
        elif part == "suggestion" and not event.modifiers():
            self.suggestion_taken.emit(int(self.rows[at]))
        else:
            scope = self.form.scope
            adds = part == "check" or bool(event.modifiers() & _CONTROL)
            adds |= isinstance(scope, Picked) and scope.lassoed  # one click must not lose a lasso
            if not event.modifiers() & _SHIFT or self._anchor < 0:
                self._anchor = at
            self._sweep = self.chosen & adds, not (adds and self.chosen[at])
            self._sweep_to(at)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at, part = self._hit(event)
        if self._sweep and event.buttons() and at not in (-1, self._cursor):
            self._sweep_to(at)
        shape = Qt.CursorShape.PointingHandCursor if part else Qt.CursorShape.ArrowCursor
        self.viewport().setCursor(shape)
        self._hover(at)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._sweep = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        at, part = self._hit(event)
        if at >= 0 and not part and event.button() == Qt.MouseButton.LeftButton:
            self.opened.emit(int(self.rows[at]))

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(-1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, everything = Qt.Key, len(self.rows)
        steps = {key.Key_Down: self._across, key.Key_PageDown: self.page_size}
        steps |= {key.Key_Up: -self._across, key.Key_PageUp: -self.page_size}
        steps |= {key.Key_Right: 1, key.Key_Left: -1, key.Key_End: everything}
        step = (steps | {key.Key_Home: -everything}).get(key(event.key()))
        if event.matches(QKeySequence.StandardKey.SelectAll):
            self.choose(True)
        elif event.key() == key.Key_Space and self._cursor >= 0:
            self.choose(self.chosen ^ (np.arange(everything) == self._cursor))
        elif step and everything:
            at = int(
                np.clip(self._cursor + step if self._cursor >= 0 else self.top, 0, everything - 1)
            )
            self.scroll_to_row(at // self._across)
            self._hover(at)
            self._cursor = at
            if not event.modifiers() & _CONTROL:
                self._anchor = (
                    self._anchor if event.modifiers() & _SHIFT and self._anchor >= 0 else at
                )
                self._sweep = np.zeros(everything, bool), True
                self._sweep_to(at)
                self._sweep = None

    def _sweep_to(self, at: int) -> None:
        assert self._sweep
        chosen, self._cursor = self._sweep[0].copy(), at
        chosen[min(self._anchor, at) : max(self._anchor, at) + 1] = self._sweep[1]
        self.choose(chosen)

    def _hover(self, at: int) -> None:
        if at != self._hovered:
            self._hovered = at
            self.viewport().update()
            self.pointed.emit(int(self.rows[at]) if at >= 0 else None)

    def _hit(self, event: QMouseEvent) -> tuple[int, str]:
        """The position under the pointer or -1, and "check" or "suggestion" if it is on those."""
        index = self.indexAt(point := event.position().toPoint())
        at = self._position(index.row(), index.column()) if index.isValid() else -1
        if at < 0:
            return at, ""
        return at, self.form.part(int(self.rows[at]), index.column(), self.visualRect(index), point)

    def _position(self, line: int, column: int) -> int:
        at = line * self._across + (column if isinstance(self.form, Gallery) else 0)
        return at if at < len(self.rows) else -1

    def _text(self, line: int, column: int) -> str:
        at = self._position(line, column)
        return self.form.text(int(self.rows[at]), column) if at >= 0 else ""

    def _tip(self, line: int, column: int) -> str:
        at = self._position(line, column)
        return self.form.tip(int(self.rows[at]), column) if at >= 0 else ""

    def _paint_cell(self, painter: QPainter, box: QRect, line: int, column: int, _: bool) -> None:
        if (at := self._position(line, column)) >= 0:
            self.form.paint(painter, box, at, column, bool(self.chosen[at]), at == self._hovered)
