"""The queues above the groups, and what can be done to the groups."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from iserca.browsing.labels import ShownLabels
from iserca.edits import Batch, RemoveGroup, Source
from iserca.errors import counted
from iserca.session import group_edits
from iserca.session.session import Session
from iserca_app.actions import Actions
from iserca_app.groups.details import GroupDetails
from iserca_app.groups.group_list import ORDERS, GroupList
from iserca_app.groups.queue_list import QueueList
from iserca_app.items import Items
from iserca_app.widgets import STRETCH, button, column, menu_button, row


class Sidebar(QWidget):
    opened = Signal(object)  # a Queue, or a group's key
    picked = Signal()  # with the pointer, so the keys should go to the rows

    def __init__(self, session: Session, items: Items, actions: Actions) -> None:
        super().__init__()
        self._session = session
        self._labels: ShownLabels | None = None
        self.queues, self.list = QueueList(), GroupList(session, items)
        self.details = GroupDetails(session, items, self._merge)
        self.filter_box = QLineEdit(placeholderText="Filter groups", clearButtonEnabled=True)
        self.filter_box.textChanged.connect(self._filter)
        self.filter_box.returnPressed.connect(self._open_first)
        sort = menu_button("Sort", menu := QMenu(self))
        orders = QActionGroup(self)
        for order in ORDERS:
            orders.addAction(action := menu.addAction(order, partial(self._sort, order)))
            action.setCheckable(True)
            action.setChecked(order == self.list.order)
        tip = "Type, paste or import the names of groups"
        add = button("Add…", actions["add_groups"].trigger, look="quiet", tip=tip)
        self.name_button = button("Name", self.rename, look="quiet", tip="F2, or double-click")
        tip = "Ctrl+click two or more groups first"
        self.merge_button = button("", self._merge, look="quiet", tip=tip)
        tip = "Forget the name, and what was confirmed. The rows stay"
        self.remove_button = button("Remove", self._remove, look="quiet", tip=tip)
        buttons = row(
            add, self.name_button, self.merge_button, self.remove_button, STRETCH, spacing=0
        )
        parts = (
            self.queues,
            row(self.filter_box, sort, spacing=2),
            self.list,
            self.details,
            buttons,
        )
        self.setLayout(layout := column(*parts, spacing=4))
        layout.setStretch(2, 1)
        self.queues.opened.connect(self.picked)
        self.list.clicked.connect(self._hand_over)
        self.queues.opened.connect(self.opened)
        self.queues.commanded.connect(lambda name: actions[name].trigger())
        self.list.chose.connect(self._follow_choice)
        session.on_grouped.connect(lambda _: self._count())
        session.on_rebuild.connect(self._count)
        self.show_items(items)
        self._follow_choice()

    def show_items(self, items: Items) -> None:
        self.list.items, self.queues.noun = items, items.noun
        self.details.show_items(items)

    def mark(self, scope: object) -> None:
        """What the browser lists."""
        self.queues.mark(scope)
        self.list.blockSignals(True)
        self.list.mark(scope if isinstance(scope, int) else None)
        self.list.blockSignals(False)
        self._show_chosen()

    def rename(self) -> None:
        for key in self.list.chosen[:1]:
            self.list.rename(key)

    def _count(self) -> None:
        self._labels = ShownLabels(self._session) if self._session.grouping else None
        if self._labels:
            self.queues.count(self._labels)
            self.list.count(self._labels)
            n_groups = counted(len(self._labels.grouping.groups), "group")
            self.filter_box.setPlaceholderText(f"Filter {n_groups}")
        self._show_chosen()

    def _hand_over(self) -> None:
        if self.list.editor.isHidden():
            self.picked.emit()

    def _follow_choice(self) -> None:
        if len(chosen := self.list.chosen) == 1:
            self.opened.emit(chosen[0])
        self._show_chosen()

    def _show_chosen(self) -> None:
        chosen = self.list.chosen
        self.details.show_group(chosen[0] if chosen else None, self._labels)
        self.name_button.setEnabled(len(chosen) == 1)
        self.merge_button.setText(f"Merge {len(chosen)}" if len(chosen) > 1 else "Merge")
        self.merge_button.setEnabled(len(chosen) > 1)
        self.remove_button.setEnabled(bool(self._declared))

    @property
    def _declared(self) -> list[int]:
        ids = (group_edits.declared_id(self._session, key) for key in self.list.chosen)
        return [group for group in ids if group is not None]

    def _filter(self, text: str) -> None:
        self.list.filter = text
        self.list.refill()
        self._show_chosen()

    def _open_first(self) -> None:
        if self.list.keys:
            self.opened.emit(self.list.keys[0])
            self.picked.emit()

    def _sort(self, order: str) -> None:
        self.list.order = order
        self.list.refill()

    def _merge(self, others: Sequence[int] = ()) -> None:
        assert self._labels
        groups = self._labels.grouping.by_key
        keys = sorted([*others, *self.list.chosen], key=lambda key: not groups[key].named)
        self._session.apply(group_edits.merge(self._session, keys), Source.REVIEW)
        self.opened.emit(keys[0])

    def _remove(self) -> None:
        self._session.apply(Batch(tuple(map(RemoveGroup, self._declared))), Source.REVIEW)
