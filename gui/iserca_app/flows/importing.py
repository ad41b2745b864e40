"""Brings a colleague's labels, links or project into the open project."""

from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Qt

from iserca.browsing.queues import Queue
from iserca.edits import Source
from iserca.errors import counted
from iserca.exchange.checks import describe_row
from iserca.exchange.comparison import Comparison, compare
from iserca.exchange.importing import import_into
from iserca.exchange.statements import Statements
from iserca_app.dialogs import common
from iserca_app.dialogs.importing import ImportDialog
from iserca_app.flows.opening import READABLE
from iserca_app.services import Services
from iserca_app.worker import Job

_TOPIC = "importing"


class Importing(QObject):
    def __init__(self, services: Services) -> None:
        super().__init__(services.parent)
        self._services, self._session = services, services.session
        services.commands.bind({"import": self._ask_for_file})

    def import_table(self, path: Path, preview: bool = False) -> None:
        session, warn = self._session, partial(self._services.notices.warn, _TOPIC)
        call = partial(import_into, session.project.path, path, session.setup.roles)
        job = Job(call, partial(self._read, path, preview, session.dataset.n_rows), warn)
        self._services.slow.run("Importing", job)

    def _ask_for_file(self) -> None:
        if path := common.file_to_open(self._services.parent, "Import Labels or Links", READABLE):
            self.import_table(path, preview=True)

    def _read(self, path: Path, preview: bool, n_rows: int, theirs: Statements) -> None:
        session, annotations = self._session, self._session.annotations
        if n_rows != annotations.n_rows:  # rows were added or undone meanwhile
            self.import_table(path, preview)
        elif preview and (theirs.names or len(theirs.claims) or theirs.unmatched):
            describe = partial(describe_row, session.dataset, session.setup.roles)
            dialog = ImportDialog(self._services.parent, session, theirs, path, describe)
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.accepted.connect(lambda: self._take(path, dialog.comparison))
            dialog.open()
        else:
            targets, notes = theirs.namesakes(annotations), list(theirs.notes)
            if left_out := theirs.unmatched:
                notes.append(f"Left out {counted(len(left_out), 'row')}. {left_out[0]}")
            found = compare(
                theirs, annotations, targets, session.new_id(), session.author, path.stem
            )
            self._take(path, found, *notes, problem=bool(left_out))

    def _take(self, path: Path, found: Comparison, *notes: str, problem: bool = False) -> None:
        if found.edit.edits:
            self._session.apply(found.edit, Source.IMPORT)
        disputed = np.flatnonzero(self._session.annotations.disputed)
        choices = {"Show the differences": partial(self._services.browse, Queue.DISAGREEMENTS)}
        text = " ".join([f"Imported {path.name}: {found.summary}", *notes])
        self._services.notices.tell(_TOPIC, text, choices if len(disputed) else {}, problem)
