"""Brings rows to the browser that a worker must find, and takes lists of group names."""

from functools import partial

from PySide6.QtCore import QObject

from iserca.browsing.listing import Picked
from iserca.browsing.queues import Queue
from iserca.edits import Role
from iserca.table.columns import columns_with
from iserca_app.desk import Desk
from iserca_app.dialogs.picture import PictureDialog
from iserca_app.flows.setup import with_role
from iserca_app.jobs import live
from iserca_app.map.panes import Maps
from iserca_app.services import Services

_FULLY_LABELED = 0.9  # of the rows; with fewer, the job is to label the rest


class Finding(QObject):
    def __init__(self, services: Services, desk: Desk, maps: Maps) -> None:
        super().__init__(services.parent)
        self._services, self._desk, self._maps = services, desk, maps
        self._session, self._browser = services.session, desk.browser
        maps.opened.connect(self.show_neighbors)
        self._browser.grid.neighbors_wanted.connect(self.show_neighbors)
        services.commands.bind({"suspects": self.look_for_wrong_labels})
        if desk.items.has_pictures:
            services.commands.bind({"original": self._show_original})
            self._browser.grid.opened.connect(self._show_original)

    def offer_audit(self) -> None:
        dataset = self._session.dataset
        for name in columns_with(self._session.setup.roles, Role.LABELS, Role.TRUTH)[:1]:
            if dataset.column(name).missing <= (1 - _FULLY_LABELED) * dataset.n_rows:
                text = (
                    f"These {self._desk.items.noun}s have labels already, in the column “{name}”."
                )
                choices = {"Look for wrong labels": self.look_for_wrong_labels}
                self._services.notices.tell("audit", text, choices)

    def look_for_wrong_labels(self) -> None:
        """A truth column is not learned from, so it must first become a column of labels."""
        session = self._session
        if session.truth and not (session.annotations.group_of >= 0).any():
            session.set_up(with_role(session.setup, session.truth, Role.LABELS))
        self._services.notices.dismiss("audit", "read")
        self._desk.open(Queue.SUSPECTS)

    def show_neighbors(self, row: int) -> None:
        title, show = f"Nearest to {self._desk.items.title(row)}", self._browser.awaited()
        job = partial(live.neighbors, row=row, space=self._maps.main.space)
        self._services.learning.query(job, lambda rows: show(Picked(title, rows)))

    def _show_original(self, row: int | None = None) -> None:
        """Of the row under the pointer, or else of the selected or asked ones."""
        row = self._maps.pointed_row if row is None else row
        rows = self._session.selection[:2].tolist() or self._desk.card.rows
        if rows := rows if row is None else [row]:
            PictureDialog(self._services.parent, self._desk.items, rows).open()
