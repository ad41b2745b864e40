"""Brings rows to the browser that a worker must find, and takes lists of group names."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QInputDialog

from iserca.arrays import Ints
from iserca.browsing.listing import Picked
from iserca.browsing.queues import Queue
from iserca.edits import AddGroup, Batch, Edit, Role, Source
from iserca.errors import counted
from iserca.table.columns import LEARNED_FROM, MANY, columns_with
from iserca_app.desk import Desk
from iserca_app.dialogs.names import NamesDialog
from iserca_app.dialogs.picture import PictureDialog
from iserca_app.flows.failures import download_or_warn
from iserca_app.flows.setup import with_role
from iserca_app.jobs import encoding, live, meaning
from iserca_app.map.panes import Maps
from iserca_app.services import Services
from iserca_app.worker import Job

_TOPIC = "searching"
_FULLY_LABELED = 0.9  # of the rows; with fewer, the job is to label the rest


class Searching(QObject):
    def __init__(self, services: Services, desk: Desk, maps: Maps) -> None:
        super().__init__(services.parent)
        self._services, self._desk, self._maps = services, desk, maps
        self._session, self._browser = services.session, desk.browser
        self._session.on_edit.connect(self._pass_over)
        maps.opened.connect(self.show_neighbors)
        self._browser.grid.neighbors_wanted.connect(self.show_neighbors)
        self._browser.heading.meaning_wanted.connect(self._search_by_meaning)
        self._browser.verdicts.similar_wanted.connect(self._show_similar)
        handlers = {
            "suspects": self.look_for_wrong_labels,
            "similar": lambda: self._show_similar(np.array(self._rows_in_hand, np.intp)),
            "duplicates": self._show_duplicates,
            "add_groups": self._ask_for_names,
        }
        services.commands.bind(handlers)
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
                choices = {"Look for wrong labels": partial(self.look_for_wrong_labels, True)}
                self._services.notices.tell("audit", text, choices)

    def _pass_over(self, edit: Edit | None) -> None:
        """Whoever begins to work has no more use for what was said on opening."""
        if edit:
            self._services.notices.dismiss("audit", "read")

    def look_for_wrong_labels(self, is_offered: bool = False) -> None:
        """Without given labels, it takes those of the truth column, or of one that is picked."""
        session = self._session
        if not (session.annotations.group_of >= 0).any():
            name = session.truth if is_offered else self._ask_for_column()
            if name:
                session.set_up(with_role(session.setup, name, Role.LABELS))
        self._services.notices.dismiss("audit", "read")
        self._desk.open(Queue.SUSPECTS)

    def _ask_for_column(self) -> str | None:
        columns = reversed(self._session.dataset.columns)
        names = [
            c.name for c in columns if Role.LABELS in c.allowed_roles and 1 < c.distinct <= MANY
        ]
        if len(learned := columns_with(self._session.setup.roles, *LEARNED_FROM)) == 1:
            names = [name for name in names if name not in learned]  # nothing else would be left
        names.sort(key=lambda name: name != self._session.truth)
        if not names:
            return None
        question = (
            "Look for Wrong Labels",
            "Nothing is labeled yet. Take the labels from the column:",
        )
        name, is_picked = QInputDialog.getItem(self._services.parent, *question, names, 0, False)
        return name if is_picked else None

    def show_neighbors(self, row: int) -> None:
        title, show = f"Nearest to {self._desk.items.title(row)}", self._browser.awaited()
        job = partial(live.neighbors, row=row, space=self._maps.main.space)
        self._services.learning.query(job, lambda rows: show(Picked(title, rows)))

    def add_groups(self, names: list[str]) -> None:
        services, basis = self._services, self._services.learning.basis
        retry = partial(self.add_groups, names)

        def add(edits: list[AddGroup]) -> None:
            if basis != services.learning.basis:  # such as by an encoder that came meanwhile
                retry()
            elif edits:
                self._session.apply(Batch(tuple(edits)), Source.REVIEW)

        fail = partial(download_or_warn, services, _TOPIC, retry)
        services.slow.run("Adding groups", Job(partial(encoding.named, basis, names), add, fail))

    def _ask_for_names(self) -> None:
        sorts_rows = self._desk.items.has_texts and bool(self._session.setup.encoders)
        dialog = NamesDialog(self._services.parent, sorts_rows)
        dialog.listed.connect(self.add_groups)
        dialog.open()

    def _search_by_meaning(self, text: str) -> None:
        title, show = f"Closest in meaning to “{text}”", self._browser.awaited()
        self._run("Searching", lambda rows: show(Picked(title, rows)), meaning.closest_to, text)

    def _show_similar(self, rows: Ints) -> None:
        items, show = self._desk.items, self._browser.awaited()
        if len(rows):
            these = counted(len(rows), items.noun) if len(rows) > 1 else items.title(int(rows[0]))
            title = f"More like {these}"
            self._run(
                "Searching", lambda found: show(Picked(title, found)), meaning.more_like, rows
            )

    def _show_duplicates(self) -> None:
        show = self._browser.awaited()

        def take(found: tuple[Ints, Ints]) -> None:
            title = f"{counted(int(found[1].max()) + 1, 'set')} of near-duplicates"
            show(Picked(title, found[0], sets=found[1]))

        self._run("Looking for near-duplicates", take, meaning.duplicates)

    def _run(
        self, doing: str, then: Callable[[Any], None], job: Callable[..., object], *given: object
    ) -> None:
        services = self._services
        services.notices.dismiss(_TOPIC)
        call = partial(job, services.learning.basis, *given)
        fail = partial(
            download_or_warn, services, _TOPIC, partial(self._run, doing, then, job, *given)
        )
        services.slow.run(doing, Job(call, then, fail))

    @property
    def _rows_in_hand(self) -> list[int]:
        """The selected ones, or else those on the card."""
        return self._session.selection.tolist() or list(self._desk.card.rows)

    def _show_original(self, row: int | None = None) -> None:
        """Of the row under the pointer, if there is one."""
        row = self._maps.pointed_row if row is None else row
        if rows := self._rows_in_hand[:2] if row is None else [row]:
            PictureDialog(self._services.parent, self._desk.items, rows).open()
