"""The groups, each with its name, size, typical members, and what sets it apart."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from iserca.errors import counted
from iserca.session.result import Grouped
from iserca.snapshot import Group
from iserca_app import group_edits, theme
from iserca_app.items import Items, draw_picture
from iserca_app.panels.table import Table, write

_PAD = 6


class GroupList(Table):
    def __init__(self) -> None:
        super().__init__(lambda at, _: self.groups[at].name, self._paint, self._tip)
        self.groups: tuple[Group, ...] = ()
        self._grouped: Grouped | None = None
        self._items: Items | None = None
        self._digits: dict[int, str] = {}
        self.in_color = True

    @property
    def chosen(self) -> list[Group]:
        return [self.groups[at] for at in self.selected()]

    def show_groups(self, grouped: Grouped, items: Items) -> None:
        chosen = {group.key for group in self.chosen}
        self._grouped, self._items, self.groups = grouped, items, grouped.grouping.groups
        keys = group_edits.digit_keys(grouped.grouping)
        self._digits = {group.key: digit for digit, group in keys.items()}
        lines = 2 if items.has_pictures else 5 if items.has_texts else 3
        self.reset_to(len(self.groups), lines * self.fontMetrics().height() + 2 * _PAD)
        self.select([at for at, group in enumerate(self.groups) if group.key in chosen])

    def show_colors(self, in_color: bool) -> None:
        """Off while the map uses the same colors for something else."""
        self.in_color = in_color
        self.viewport().update()

    def _traits(self, group: Group) -> str:
        return ", ".join(self._grouped.keywords.get(group.key, ())) if self._grouped else ""

    def _tip(self, at: int, _: int) -> str:
        group = self.groups[at]
        key = self._digits.get(group.key)
        lines = (group.name, self._traits(group), key and f"The key {key} puts A into this group.")
        return "\n".join(filter(None, lines))

    def _paint(self, painter: QPainter, box: QRect, at: int, _: int, selected: bool) -> None:
        assert self._items
        current, items, group = theme.current(), self._items, self.groups[at]
        line = self.fontMetrics().height()
        painter.fillRect(box, QColor(current.accent_soft if selected else current.canvas))
        painter.fillRect(box.adjusted(0, box.height() - 1, 0, 0), QColor(current.hover))
        swatch = QRect(box.left() + _PAD + 2, box.top() + _PAD, line, line)
        color = theme.group_color(group.key) if self.in_color else QColor(current.hover)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(color)
        painter.drawRoundedRect(swatch, 5, 5)
        painter.setPen(QColor("black" if color.lightnessF() > 0.48 else "white"))
        painter.drawText(swatch, Qt.AlignmentFlag.AlignCenter, self._digits.get(group.key, ""))
        text = QRect(swatch.topRight(), box.topRight()).adjusted(8, 0, -_PAD, 0)
        text.setHeight(line)
        if items.has_pictures:
            side = 2 * line
            for member in reversed(group.typical):
                frame = QRectF(text.right() - side, text.top(), side, side)
                draw_picture(painter, frame, items.tile(member))
                text.setRight(text.right() - side - 3)
            write(painter, text, group.name, current.text)
            write(painter, text.translated(0, line), counted(group.size, "row"), current.muted)
            return
        used = write(painter, text, f"{group.size:,}", current.muted, right=True)
        write(painter, text.adjusted(0, 0, -used - _PAD, 0), group.name, current.text)
        typical = (
            list(dict.fromkeys(map(items.text, group.typical)))
            if items.has_texts
            else ["Typical: " + ", ".join(map(items.title, group.typical))]
        )
        painter.setFont(theme.font(0.92))
        write(painter, text.translated(0, line), self._traits(group), current.accent)
        for number, words in enumerate(typical, 2):
            write(painter, text.translated(0, number * line), words, current.muted)
