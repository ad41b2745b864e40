"""One line for each group: its color, name, size and the share that is reviewed."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import QLineEdit

from iserca.browsing.labels import ShownLabels
from iserca.browsing.names import matching
from iserca.edits import Source
from iserca.errors import counted
from iserca.session import group_edits
from iserca.session.session import Session
from iserca.snapshot import NO_GROUP
from iserca_app import theme
from iserca_app.items import Items, draw_picture
from iserca_app.panels import choices
from iserca_app.panels.table import LazyTable, write

ORDERS = BY_NAME, BY_SIZE, BY_REVIEWED = "Name", "Size", "Least Reviewed"


class GroupList(LazyTable):
    """Lines keep their place while the pointer is over them, or one is being renamed."""

    chose = Signal()

    def __init__(self, session: Session, items: Items) -> None:
        super().__init__(lambda at, _: self._name(self.keys[at]), self._paint, self._tip)
        self._session, self.items = session, items
        self.keys: list[int] = []
        self.order, self.filter = BY_NAME, ""
        self._sizes = self._reviewed = np.zeros(0, np.intp)  # by key
        self._digits: dict[int, str] = {}
        self._renamed: int | None = None
        self.editor = _Editor(self.viewport())
        self.editor.hide()
        self.editor.editingFinished.connect(self._finish_renaming)
        self.doubleClicked.connect(lambda index: self.rename(self.keys[index.row()]))
        self.selectionModel().selectionChanged.connect(self.chose)

    @property
    def chosen(self) -> list[int]:
        """Keys of groups on show, in the order in which they were picked."""
        groups = self._session.grouping.by_key if self._session.grouping else {}
        return [self.keys[at] for at in self.selected() if self.keys[at] in groups]

    def count(self, labels: ShownLabels) -> None:
        n_keys = max(self._session.looks.by_key, default=0) + 2
        self._sizes = np.bincount(labels.keys - NO_GROUP, minlength=n_keys)[1:]
        self._reviewed = np.bincount(labels.keys[~labels.unreviewed] - NO_GROUP, None, n_keys)[1:]
        lasting = choices.lasting_digits(self._session) or {}
        self._digits = {key: digit for digit, key in lasting.items()}
        self.refill(keep_places=self.underMouse() or self._renamed is not None)

    def refill(self, keep_places: bool = False) -> None:
        chosen, grouping = self.chosen, self._session.grouping
        groups = grouping.by_key if grouping else {}
        keywords = self._session.result.keywords
        words = {key: " ".join([g.name, *keywords.get(key, ())]) for key, g in groups.items()}
        ranks: dict[str, Callable[[int], Any]] = {
            BY_NAME: lambda k: (not groups[k].named, groups[k].named * groups[k].name.casefold()),
            BY_SIZE: lambda k: -self._sizes[k],
            BY_REVIEWED: self._share,
        }
        names = {key: group.name for key, group in groups.items()}
        keys = sorted(
            matching(self.filter, names) or matching(self.filter, words), key=ranks[self.order]
        )
        if keep_places:
            keys = [*self.keys, *(key for key in keys if key not in self.keys)]
        if keys != self.keys:
            self.blockSignals(True)
            self.keys, top = keys, self.verticalScrollBar().value()
            line = self.fontMetrics().height()
            self.reset_to(len(keys), 2 * line if self.items.has_pictures else line + 6)
            self.select([keys.index(key) for key in chosen if key in keys])
            self.updateGeometries()
            self.verticalScrollBar().setValue(top)
            self.blockSignals(False)
        self.viewport().update()

    def mark(self, key: int | None) -> None:
        if key not in self.chosen:
            self.select([self.keys.index(key)] if key in self.keys else [])
            for at in self.selected():
                self.scroll_to_row(at)

    def rename(self, key: int) -> None:
        grouping = self._session.grouping
        if key in self.keys and grouping and (group := grouping.by_key.get(key)):
            self.scroll_to_row(at := self.keys.index(key))
            self._renamed = key
            box = self.visualRect(self.model().index(at, 0))
            self.editor.setGeometry(box.adjusted(22, -2, 0, 2))
            self.editor.setText(group.name if group.named else "")
            self.editor.setPlaceholderText(group.name)
            self.editor.show()
            self.editor.setFocus()
            self.editor.selectAll()

    def leaveEvent(self, event: QEvent) -> None:
        self.refill(keep_places=self._renamed is not None)

    def _finish_renaming(self) -> None:
        key, self._renamed, is_changed = self._renamed, None, self.editor.isModified()
        self.editor.hide()
        if key is not None and is_changed:
            edit = group_edits.rename(self._session, key, self.editor.text())
            self._session.apply(edit, Source.REVIEW)

    def _share(self, key: int) -> float:
        return float(self._reviewed[key] / max(self._sizes[key], 1))

    def _name(self, key: int) -> str:
        is_on_show = self._session.grouping and key in self._session.grouping.by_key
        return choices.described(self._session, key) if is_on_show else ""

    def _tip(self, at: int, _: int) -> str:
        key = self.keys[at]
        size = counted(int(self._sizes[key]), self.items.noun)
        return f"{self._name(key)}\n{size}, {self._share(key):.0%} reviewed. Double-click to name."

    def _paint(self, painter: QPainter, box: QRect, at: int, _: int, selected: bool) -> None:
        current, key, grouping = theme.current(), self.keys[at], self._session.grouping
        painter.fillRect(box, QColor(current.accent_soft if selected else current.canvas))
        if not grouping or not (group := grouping.by_key.get(key)):
            return  # it ended under the pointer
        color = choices.group_color(self._session, key)
        box = choices.paint_patch(
            painter, box.adjusted(6, 0, -6, 0), color, self._digits.get(key, "")
        )
        dial = QRect(box.right() - 11, box.center().y() - 5, 12, 12)
        for shade, share in ((current.hover, 1.0), (current.accent, self._share(key))):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(shade))
            painter.drawPie(dial, 90 * 16, -round(360 * 16 * share))
        box.setRight(dial.left() - 6)
        used = write(painter, box, f"{self._sizes[key]:,}", current.muted, right=True)
        box.setRight(box.right() - max(used, 20) - 6)
        for row in group.typical[:2] if self.items.has_pictures else ():
            side = box.height() - 4
            frame = QRectF(box.right() - side, box.top() + 2, side, side)
            draw_picture(painter, frame, self.items.tile(row))
            box.setRight(box.right() - side - 2)
        name = self._name(key)
        write(painter, box, name, current.text if group.named else current.muted, name=group.named)


class _Editor(QLineEdit):
    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            self.setModified(False)  # the key goes on to take the focus away, which ends the edit
        return super().event(event)
