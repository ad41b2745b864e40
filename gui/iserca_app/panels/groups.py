"""The list of groups, and what can be done to them."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QInputDialog, QWidget

from iserca.session.result import Grouped
from iserca.snapshot import Grouping
from iserca_app import group_edits
from iserca_app.items import Items
from iserca_app.panels.group_list import GroupList
from iserca_app.widgets import STRETCH, button, column, row


class GroupsPanel(QWidget):
    edited = Signal(object)  # an Edit
    opened = Signal(object)  # a Group

    def __init__(self) -> None:
        super().__init__()
        self._grouping: Grouping | None = None
        self.table = GroupList()
        self.table.doubleClicked.connect(self._open)
        self.table.selectionModel().selectionChanged.connect(self._enable)
        self.open_button = button(
            "Open", self._open, tip="See the members, to confirm them or split some off"
        )
        self.name_button = button("Name…", self._ask_name)
        self.merge_button = button("Merge", self._merge, tip="Ctrl+click two or more groups first")
        buttons = row(self.open_button, self.name_button, self.merge_button, STRETCH)
        self.setLayout(column(self.table, buttons))
        self._enable()

    def show_groups(self, grouped: Grouped, items: Items) -> None:
        self._grouping = grouped.grouping
        self.table.show_groups(grouped, items)
        self._enable()

    def _enable(self) -> None:
        count = len(self.table.selected())
        self.open_button.setEnabled(count == 1)
        self.name_button.setEnabled(count == 1)
        self.merge_button.setEnabled(count > 1)

    def _open(self) -> None:
        for group in self.table.chosen[:1]:
            self.opened.emit(group)

    def _ask_name(self) -> None:
        (group,) = self.table.chosen
        old = group.name if group.named else ""
        name, accepted = QInputDialog.getText(self, "Name the Group", "Name:", text=old)
        if accepted and self._grouping and name.strip() != old:
            self.edited.emit(group_edits.rename(group, name.strip(), self._grouping))

    def _merge(self) -> None:
        if self._grouping:
            self.edited.emit(group_edits.merge(self.table.chosen, self._grouping))
