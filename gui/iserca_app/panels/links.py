"""The list of links, and the contradictions among them."""

from functools import partial

from PySide6.QtCore import QRect, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QComboBox, QFrame, QScrollArea, QWidget

from iserca.annotations.answers import Pair, ordered
from iserca.annotations.fold import Annotations
from iserca.edits import Batch, Link, Unlink
from iserca.snapshot import Conflict, Grouping
from iserca_app import theme
from iserca_app.items import Items
from iserca_app.map.links import link_pen
from iserca_app.panels.table import LazyTable, write
from iserca_app.widgets import STRETCH, button, clear, column, holding, label, row, tooltip

_TIPS = {
    "conflict": "Other links contradict this one.",
    "doubted": "This looks like a slip, so the labels do not follow it. Reverse it, or draw it "
    "again to insist.",
    "not met": "Left to itself, the model would still answer this the other way.",
}


class LinksPanel(QWidget):
    edited = Signal(object)  # an Edit
    chosen = Signal(list)  # Links

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[Pair] = []
        self._all: list[Pair] = []
        self._same: dict[Pair, bool] = {}
        self.states: dict[Pair, str] = {}
        self._filtered: list[set[Pair] | None] = [None, set(), set()]
        self._items: Items | None = None
        self.filter = QComboBox()
        self.filter.addItems(["All", "Not met", "Doubted"])
        self.filter.setToolTip(tooltip("Which links to list"))
        self.filter.currentIndexChanged.connect(self._refill)
        self.table = LazyTable(self._text, self._paint, self._tip)
        self.table.selectionModel().selectionChanged.connect(self._announce_choice)
        self.remove_button = button("Remove", self.remove_chosen, tip="Delete or Backspace")
        self.reverse_button = button("Reverse", self._reverse, tip="Swap same and different")
        self._chain = column(margin=8, spacing=2)
        self.conflict_box = QFrame()
        self.conflict_box.setObjectName("problem")
        self.conflict_box.setLayout(self._chain)
        self._conflict_area = QScrollArea(widgetResizable=True)
        self._conflict_area.setFrameShape(QFrame.Shape.NoFrame)
        self._conflict_area.setWidget(self.conflict_box)
        buttons = row(self.remove_button, self.reverse_button, STRETCH, self.filter)
        layout = column(self._conflict_area, self.table, buttons)
        layout.setStretch(0, 3)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self._conflict_area.hide()
        self._announce_choice()

    @property
    def has_conflict(self) -> bool:
        return not self._conflict_area.isHidden()

    def show_annotations(self, annotations: Annotations, items: Items) -> None:
        chosen = self._chosen()
        self._items, self._same = items, dict(annotations.pairs)
        self._all = list(reversed(self._same))
        self._conflict_area.setEnabled(False)  # its buttons may name links that are gone
        self._refill()
        self._select(chosen)

    def show_grouping(self, grouping: Grouping) -> None:
        chosen = self._chosen()
        clashing = [step.link for conflict in grouping.conflicts for step in conflict.steps]
        kinds = (("not met", grouping.unmet), ("doubted", grouping.doubted), ("conflict", clashing))
        self.states = {ordered(one.a, one.b): state for state, links in kinds for one in links}
        for position, (state, links) in enumerate(kinds[:2], 1):
            self._filtered[position] = {ordered(link.a, link.b) for link in links}
            self.filter.setItemText(position, f"{state.capitalize()} ({len(links)})")
        self._show_conflicts(grouping.conflicts)
        self._refill()
        self._select(chosen)

    def choose(self, link: Link | None) -> None:
        if link:
            self.filter.setCurrentIndex(0)
        self._select([ordered(link.a, link.b)] if link else [])
        for at in self.table.selected():
            self.table.scroll_to_row(at)

    def remove_chosen(self) -> None:
        edits = [Unlink(*entry) for entry in self._chosen()]
        if edits:
            self.edited.emit(edits[0] if len(edits) == 1 else Batch(tuple(edits)))

    def _reverse(self) -> None:
        links = self._chosen_links()
        self.edited.emit(Batch(tuple(Link(link.a, link.b, not link.same) for link in links)))

    def _chosen(self) -> list[Pair]:
        return [self.entries[at] for at in self.table.selected()]

    def _chosen_links(self) -> list[Link]:
        return [Link(*one, self._same[one]) for one in self._chosen()]

    def _select(self, chosen: list[Pair]) -> None:
        wanted = set(chosen)
        self.table.select([at for at, entry in enumerate(self.entries) if entry in wanted])
        self._announce_choice()

    def _announce_choice(self) -> None:
        links = self._chosen_links()
        self.remove_button.setEnabled(bool(self.table.selected()))
        self.reverse_button.setEnabled(bool(links))
        self.chosen.emit(links)

    def _refill(self) -> None:
        wanted = self._filtered[self.filter.currentIndex()]
        self.entries = [one for one in self._all if wanted is None or one in wanted]
        self.table.reset_to(len(self.entries), self.fontMetrics().height() + 8)

    def _show_conflicts(self, conflicts: tuple[Conflict, ...]) -> None:
        clear(self._chain)
        self._conflict_area.setVisible(bool(conflicts))
        self._conflict_area.setEnabled(True)
        if not conflicts:
            return
        others = f" ({len(conflicts) - 1} more after this)" if len(conflicts) > 1 else ""
        self._chain.addWidget(label(f"These cannot all be true. Drop one{others}:", wrap=True))
        for position, step in enumerate(conflicts[0].steps):
            how = {"set": " (confirmed)", "names": " (by name)"}.get(step.source, "")
            weakest = position == conflicts[0].weakest
            words = self._words(step.link) + how + (", least likely" if weakest else "")
            drop = button("Drop", partial(self.edited.emit, step.drop), look="quiet")
            line = row(label(words, tone="warning" if weakest else "", wrap=True), drop)
            line.setStretch(0, 1)
            self._chain.addWidget(holding(line))

    def _words(self, link: Link) -> str:
        assert self._items
        sign = "=" if link.same else "≠"
        return f"{self._items.title(link.a)} {sign} {self._items.title(link.b)}"

    def _state(self, entry: Pair) -> str:
        return self.states.get(entry, "")

    def _text(self, at: int, _: int) -> str:
        return self._words(Link(*self.entries[at], self._same[self.entries[at]]))

    def _tip(self, at: int, column: int) -> str:
        return f"{self._text(at, column)}\n{_TIPS.get(self._state(self.entries[at]), '')}".strip()

    def _paint(self, painter: QPainter, box: QRect, at: int, _: int, selected: bool) -> None:
        current, entry = theme.current(), self.entries[at]
        painter.fillRect(box, QColor(current.accent_soft if selected else current.canvas))
        middle = box.center().y() + 1
        painter.setPen(link_pen(self._same[entry]))
        painter.drawLine(box.left() + 8, middle, box.left() + 27, middle)
        text = box.adjusted(36, 0, -8, 0)
        used = write(painter, text, self._state(entry), current.warning, right=True)
        write(painter, text.adjusted(0, 0, -used - 6, 0), self._text(at, 0), current.text)
