"""All groups in the order of their names, to choose from without a hint of which is likely."""

from collections.abc import Collection

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from iserca.annotations.groups import name_key
from iserca.session.looks import DIGITS
from iserca.session.session import Session
from iserca.snapshot import Grouping
from iserca_app.items import Items
from iserca_app.widgets import column

_CHOICE, _NAME = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1
_ICON = QSize(40, 40)


class GroupPicker(QWidget):
    picked = Signal(object)  # a group's key, or the name of a new one

    def __init__(self, session: Session, items: Items) -> None:
        super().__init__()
        self._session, self._items = session, items
        self._digits: dict[str | None, int] = {}
        self.box = QLineEdit(placeholderText="Any part of a name, then Enter (T)")
        self.box.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.list = QListWidget()
        self.list.setIconSize(_ICON)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._new = QListWidgetItem()
        self.box.textChanged.connect(self._filter)
        self.list.itemClicked.connect(self._pick)
        self.setLayout(column(self.box, self.list))

    def show_groups(self, grouping: Grouping, avoid: Collection[int]) -> None:
        """Rows to `avoid` are not shown as examples: that would tell their group."""
        is_few, keywords = len(grouping.groups) <= len(DIGITS), self._session.result.keywords
        for group in sorted(grouping.groups, key=lambda each: name_key(each.name)):
            digit = self._session.looks.by_key[group.key].digit if is_few else None
            self._digits[digit] = group.key
            text = f"{group.name}  ({digit})" if digit else group.name
            examples = [row for row in group.typical if row not in avoid]
            if examples and not group.named and not self._items.has_pictures:
                like = [f"like {self._items.title(examples[0])}"]
                text += f": {', '.join(keywords.get(group.key) or like)}"
            self._add(item := QListWidgetItem(text), group.key, group.name)
            if examples and self._items.has_pictures:
                item.setIcon(self._items.tile(examples[0]).scaled(_ICON))
        self.list.addItem(self._new)
        self._filter()
        if not is_few:
            self.box.setFocus()

    def pick_digit(self, digit: str) -> None:
        if digit in self._digits:
            self.picked.emit(self._digits[digit])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Of the keys that the box leaves, Enter picks and the arrows move in the list."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if self.list.currentRow() >= 0:
                self._pick(self.list.currentItem())
        elif event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.list.keyPressEvent(event)
        else:
            event.ignore()

    def _add(self, item: QListWidgetItem, choice: int | str, name: str) -> None:
        item.setData(_CHOICE, choice)
        item.setData(_NAME, name_key(name))
        self.list.addItem(item)

    def _filter(self) -> None:
        """The shortest matching name is ready for Enter. A new group never is: that takes a key."""
        typed, found = self.box.text().strip(), []
        for item in map(self.list.item, range(self.list.count() - 1)):
            name = item.data(_NAME).casefold()
            item.setHidden(not all(word in name for word in name_key(typed).casefold().split()))
            found += [] if item.isHidden() else [item]
        best = min(
            found,
            key=lambda i: (i.data(_NAME) != name_key(typed), len(i.data(_NAME))),
            default=None,
        )
        self._new.setText(f"New group “{typed}”")
        self._new.setHidden(not typed or (best is not None and best.data(_NAME) == name_key(typed)))
        self.list.setCurrentRow(self.list.row(best) if best and typed else -1)

    def _pick(self, item: QListWidgetItem) -> None:
        if item is self._new:  # it is listed from now on, so that it gets one spelling
            self.list.takeItem(self.list.count() - 1)
            self._add(item := QListWidgetItem(name := self.box.text().strip()), name, name)
            self.list.addItem(self._new)
        self.box.clear()
        self._filter()
        self.picked.emit(item.data(_CHOICE))
