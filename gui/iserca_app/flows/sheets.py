"""Opens sheets of rows: a lasso, a group, a confirmed set, a search, a row's neighbors."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject

from iserca.arrays import Ints
from iserca.errors import counted
from iserca.snapshot import Group, Grouping
from iserca_app.dialogs.picture import PictureDialog
from iserca_app.jobs import live
from iserca_app.panels.sheet import Selection, Sheet
from iserca_app.workspace import Workspace

_HEIGHT_SHARE = 0.5
_MOST_FOUND = 10_000


class Sheets(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.sheet = Sheet()
        workspace.arrangement.below.addWidget(self.sheet)
        workspace.arrangement.below.currentChanged.connect(lambda: workspace.maps.spotlight(None))
        self.sheet.edited.connect(workspace.apply)
        self.sheet.closed.connect(workspace.arrangement.close_below)
        self.sheet.pointed.connect(workspace.maps.point_at)
        self.sheet.filled.connect(workspace.maps.spotlight)
        workspace.items_changed.connect(self.sheet.show_items)
        self.sheet.opened.connect(self.show_neighbors)
        workspace.maps.opened.connect(self.show_neighbors)
        workspace.maps.lassoed.connect(self._show_lassoed)
        workspace.groups.opened.connect(self._show_group)
        workspace.toolbar.find_box.returnPressed.connect(self._find)
        workspace.session.on_grouped.connect(
            lambda grouped: self.sheet.show_grouping(grouped.grouping)
        )
        workspace.session.on_rebuild.connect(self._close)
        workspace.commands.bind({"find": workspace.toolbar.find_box.setFocus})
        if workspace.items.has_pictures:
            workspace.commands.bind({"original": self._show_original})

    @property
    def _grouping(self) -> Grouping | None:
        groups = self._workspace.session.result.grouped
        return groups.grouping if groups else None

    def show(self, selection: Selection) -> None:
        workspace = self._workspace
        if grouping := self._grouping:
            workspace.arrangement.show_below(self.sheet, _HEIGHT_SHARE)
            self.sheet.show_selection(selection, grouping, workspace.items)

    def show_neighbors(self, row: int) -> None:
        workspace = self._workspace
        title = f"{workspace.items.title(row)} and its neighbors, nearest first"
        back = (self.sheet.selection, self.sheet.dropped) if self.sheet.isVisible() else None

        def show(rows: Ints) -> None:
            self.show(Selection(title, rows, came_from=back))

        workspace.learning.query(
            partial(live.neighbors, row=row, space=workspace.maps.main.space), show
        )

    def _show_lassoed(self, rows: Ints) -> None:
        rows = rows[self._workspace.session.annotations.usable[rows]]
        if len(rows):
            self._show_for_review(f"{counted(len(rows), 'row')} lassoed", rows)

    def _show_group(self, group: Group) -> None:
        if grouping := self._grouping:
            self._show_for_review(group.name, np.flatnonzero(grouping.labels == group.key), group)

    def _show_for_review(self, title: str, rows: Ints, group: Group | None = None) -> None:
        def show(ordered: Ints) -> None:
            self.show(Selection(f"{title}, least typical first", ordered, group))
            self.sheet.name_box.setFocus()

        self._workspace.learning.query(partial(live.least_typical_first, rows=rows), show)

    def _find(self) -> None:
        workspace = self._workspace
        text, dataset = workspace.toolbar.find_box.text().strip(), workspace.session.dataset
        rows = dataset.find(text, _MOST_FOUND)
        number = text.casefold().removeprefix("row").strip()
        if number.isdecimal() and len(number) < 10 and int(number) < dataset.n_rows:
            rows = np.r_[rows[rows != int(number)], int(number)]
        workspace.notices.dismiss("find")
        if len(rows):
            self.show(Selection(f"{counted(len(rows), 'row')} found for “{text}”", rows))
            workspace.maps.view.reveal(int(rows[0]))
            workspace.maps.view.setFocus()
        elif text:
            workspace.notices.tell("find", f"No row’s id or text holds “{text}”.")

    def _show_original(self) -> None:
        """Of the row under the pointer, or else of the question's two."""
        workspace = self._workspace
        question, pointed = workspace.card.question, workspace.maps.pointed_row
        if pointed is not None:
            PictureDialog(workspace, workspace.items, [pointed]).open()
        elif question:
            PictureDialog(workspace, workspace.items, [question.row, question.other]).open()

    def _close(self) -> None:
        if self._workspace.arrangement.below.currentWidget() is self.sheet:
            self._workspace.arrangement.close_below()
