"""Shows what a colleague's file would add, and lets the user match its names to their own."""

import operator
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QHeaderView,
    QLineEdit,
    QTableWidget,
    QTableWidgetItem,
    QTabWidget,
    QWidget,
)

from iserca.annotations.fold import ASIDE
from iserca.arrays import translated
from iserca.data.label_column import is_column
from iserca.errors import counted, listing
from iserca.exchange.comparison import Comparison, compare, suggest_groups
from iserca.exchange.statements import NONE, Statements
from iserca.session.session import Session
from iserca_app.widgets import STRETCH, button, column, label, row, tooltip

_MOST_LISTED = 500
_WIDEST, _GAP = 190, 30  # pixels, for the columns that do not stretch


class ImportDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        theirs: Statements,
        path: Path,
        describe: Callable[[int], str],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Import {path.name}")
        self._session, self._theirs, self._describe = session, theirs, describe
        shown = {g.id: g.name for g in session.grouping.groups} if session.grouping else {}
        declared = session.annotations.groups.values()
        mine = {g.id: g.name or shown.get(g.id, "(unnamed)") for g in declared}
        self._mine = dict(sorted(mine.items(), key=lambda group: group[1].casefold()))
        self._ids = [None, *self._mine]
        self._suggest()

        self.summary, self.agreement = label(look="lead", wrap=True), label(wrap=True)
        others = [name for name in theirs.people if name != session.author and not is_column(name)]
        self.author = QLineEdit(placeholderText=others[0] if others else path.stem)
        self.author.textChanged.connect(self._refresh)
        self.names = _table(
            ["Their group", "Rows", "New", "Differ", "Goes into your group", ""], wide=(0, 4, 5)
        )
        self.differences = _table(["Row", "", "Yours", "Theirs"], wide=(1,))
        left_out = _table(["Why"], wide=(0,))
        _fill(left_out, [[line] for line in theirs.unmatched[:_MOST_LISTED]])
        self._tabs = QTabWidget()
        self._tabs.addTab(self.names, "Names")
        self._tabs.addTab(self.differences, "")
        self._tabs.addTab(left_out, f"Left out ({len(theirs.unmatched):,})")
        self._tabs.setTabVisible(2, bool(theirs.unmatched))
        self._tabs.setCurrentIndex(0 if theirs.names else 2)
        self._list_names()

        who = [label("Import in the name of"), self.author]
        if others:
            who = [label(f"Labeled by {listing(others)}")]
        self.import_button = button("Import", self.accept, look="primary")
        self.import_button.setDefault(True)
        n_alike = sum(map(operator.ne, self._alike, self._paired))
        self._alike_button = button(f"Pair {counted(n_alike, 'look-alike')}", self._pair_alike)
        cancel = button("Cancel", self.reject)
        buttons = row(*who, STRETCH, self._alike_button, cancel, self.import_button)
        notes = label(" ".join(theirs.notes), tone="muted", wrap=True)
        parts = self.summary, self.agreement, notes, self._tabs, buttons
        self.setLayout(column(*parts, margin=20, spacing=10))
        self._alike_button.setVisible(n_alike > 0)
        self.resize(940, 600)
        self._refresh()

    @property
    def comparison(self) -> Comparison:
        session, name = self._session, self.author.text().strip() or self.author.placeholderText()
        targets = [self._ids[box.currentIndex()] for box in self.boxes]
        return compare(
            self._theirs, session.annotations, targets, session.new_id(), session.author, name
        )

    def _suggest(self) -> None:
        """By name and by shared decisions; then by predictions, which the user must agree to."""
        theirs, annotations = self._theirs, self._session.annotations
        self._namesakes = theirs.namesakes(annotations)
        self._paired = self._alike = suggest_groups(theirs, self._namesakes, annotations.group_of)
        if grouping := self._session.grouping:
            ids = {group.key: group.id for group in grouping.groups if group.id in self._mine}
            self._alike = suggest_groups(theirs, self._paired, translated(grouping.labels, ids))

    def _list_names(self) -> None:
        """Those that the user may want to change come first."""
        names = self._theirs.names
        choices = QStringListModel(["A new group", *self._mine.values()], self)
        self._order = sorted(
            range(len(names)),
            key=lambda at: (self._namesakes[at] is not None, names[at].casefold()),
        )
        self.boxes = [_GroupBox(maxVisibleItems=20) for _ in names]
        self.names.setRowCount(len(names))
        for line, at in enumerate(self._order):
            self.boxes[at].setModel(choices)
            self.boxes[at].setCurrentIndex(self._ids.index(self._paired[at]))
            self.boxes[at].activated.connect(self._refresh)
            self.names.setCellWidget(line, 4, self.boxes[at])

    def _pair_alike(self) -> None:
        for box, alike in zip(self.boxes, self._alike, strict=True):
            box.setCurrentIndex(box.currentIndex() or self._ids.index(alike))
        self._alike_button.hide()
        self._refresh()

    def _refresh(self) -> None:
        for box, namesake in zip(self.boxes, self._namesakes, strict=True):
            if not box.currentIndex():  # one name is one group
                box.setCurrentIndex(self._ids.index(namesake))
        found, names = self.comparison, self._theirs.names
        self.summary.setText(found.summary)
        self.agreement.setText(found.agreement)
        self.import_button.setEnabled(bool(found.edit.edits))
        parts = found.groups, found.groups[found.is_new], found.groups[found.differs]
        counts = np.array([np.bincount(p[p != NONE], minlength=len(names)) for p in parts]).T
        _fill(self.names, [[names[at], *counts[at], "", self._reason(at)] for at in self._order])

        mine, theirs = self._mine | {ASIDE: "(set aside)"}, [*names, "(set aside)"]
        rows, groups = (each[found.differs][:_MOST_LISTED] for each in (found.rows, found.groups))
        decided = self._session.annotations.group_of
        lines = [
            [at, self._describe(at), mine.get(decided[at], "(not that group)"), theirs[group]]
            for at, group in zip(rows, groups, strict=True)
        ]
        _fill(self.differences, lines)
        self._tabs.setTabText(1, f"Differences ({found.differs.sum():,})")

    def _reason(self, at: int) -> str:
        target, alike = self._ids[self.boxes[at].currentIndex()], self._alike[at]
        if alike is None:
            return ""
        if target != alike or alike != self._paired[at]:
            return f"looks like {self._mine[alike]}"
        return "same name" if alike == self._namesakes[at] else "mostly the same rows"


class _GroupBox(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the list must not change the choices in it


def _table(header: list[str], wide: Sequence[int]) -> QTableWidget:
    table = QTableWidget(0, len(header))
    table.setWordWrap(False)
    table.setShowGrid(False)
    table.setHorizontalHeaderLabels(header)
    table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
    table.verticalHeader().hide()
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    for at in wide:
        table.horizontalHeader().setSectionResizeMode(at, QHeaderView.ResizeMode.Stretch)
    return table


def _fill(table: QTableWidget, lines: Sequence[Sequence[object]]) -> None:
    table.setRowCount(len(lines))
    for line, cells in enumerate(lines):
        for at, cell in enumerate(cells):
            table.setItem(line, at, item := QTableWidgetItem(str(cell)))
            item.setToolTip(tooltip(str(cell)))
    for at in range(table.columnCount()):
        table.setColumnWidth(at, min(table.sizeHintForColumn(at), _WIDEST) + _GAP)
