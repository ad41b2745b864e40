"""All groups in the order of their names, to choose from without a hint of which is likely."""

from collections.abc import Collection

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from iserca.session.session import Session
from iserca_app.items import Items
from iserca_app.panels.choices import described, lasting_digits
from iserca_app.panels.name_box import NameBox
from iserca_app.widgets import column

_ICON = QSize(48, 48)


class GroupPicker(QWidget):
    picked = Signal(str)  # a group's name, which may be a new one

    def __init__(self, session: Session, items: Items) -> None:
        super().__init__()
        self._session, self._items = session, items
        self._names: list[str] = []
        self._by_digit: dict[str, str] = {}
        self.box, self.list = NameBox("Any part of a name, then Enter (T)"), QListWidget()
        self.box.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.box.entered.connect(self._pick)
        self.list.setIconSize(_ICON)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.clicked.connect(lambda index: self._pick(self._names[index.row()]))
        self.setLayout(column(self.box, self.list))

    def show_groups(self, avoid: Collection[int]) -> None:
        """Rows to `avoid` are not shown as examples: that would tell their group."""
        session, items = self._session, self._items
        assert session.grouping
        digits = {key: digit for digit, key in (lasting_digits(session) or {}).items()}
        named = sorted(
            (g for g in session.grouping.groups if g.named), key=lambda g: g.name.casefold()
        )
        for group in (*named, *(g for g in session.grouping.groups if not g.named)):
            item = QListWidgetItem(text := described(session, group.key), self.list)
            examples = [row for row in group.typical if row not in avoid]
            if examples and items.has_pictures:
                item.setIcon(items.tile(examples[0]).scaled(_ICON))
            elif examples and text == group.name and not group.named:
                item.setText(f"{text}: {', '.join(items.cells(examples[0]))}, for example")
            if digit := digits.get(group.key):
                item.setText(f"{digit}   {item.text()}")
                self._by_digit[digit] = group.name
            self._names.append(group.name)
        self.box.suggest(self._names)
        if len(digits) < len(named):  # typing is then the main way
            self.box.setFocus()

    def pick_digit(self, digit: str) -> None:
        if digit in self._by_digit:
            self._pick(self._by_digit[digit])

    def _pick(self, name: str) -> None:
        if name not in self._names:  # it is listed from now on, so that it gets one spelling
            self._names.append(name)
            self.list.addItem(name)
        self.box.clear()
        self.list.clearSelection()
        self.picked.emit(name)
