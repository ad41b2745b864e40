"""Brings more into an open project: rows, labels, links, or the pictures' new place."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMessageBox

from iserca.arrays import Ints
from iserca.edits import Batch, Confirm, Link, SetAside
from iserca.errors import InputError, counted
from iserca.io.options import ReadOptions
from iserca_app.dialogs import common
from iserca_app.flows.opening import READABLE, ask_or_warn
from iserca_app.flows.sheets import Sheets
from iserca_app.jobs.messages import Grouped
from iserca_app.panels.sheet import Selection
from iserca_app.worker import Job
from iserca_app.workspace import Workspace

if TYPE_CHECKING:
    from iserca.exchange.importing import Matched

_TOPIC = "adding"
_MOST_LISTED = 2000


class Adding(QObject):
    def __init__(self, workspace: Workspace, sheets: Sheets) -> None:
        super().__init__(workspace)
        self._workspace, self._sheets = workspace, sheets
        self._n_added = 0
        self._just_added: Ints | None = None
        workspace.document.changed.connect(self._forget_added)
        workspace.learning.grouped.connect(self._report_added)
        workspace.slow.canceled.connect(self._catch_up)
        handlers = {
            "undo": self._undo,
            "add_data": self._ask_for_rows,
            "import": self._ask_for_table,
        }
        if workspace.document.dataset.file_column:
            handlers["locate_files"] = self._locate_files
        workspace.commands.bind(handlers)

    def add_rows(self, path: Path, options: ReadOptions) -> None:
        workspace, document = self._workspace, self._workspace.document

        def fail(error: Exception) -> None:
            ask_or_warn(workspace.notices, error, options, partial(self.add_rows, path))

        arguments = (document.project.path, path, options)
        workspace.slow.run(
            "Adding rows", Job("iserca.data.opening:add_rows", arguments, self._catch_up, fail)
        )

    def import_table(self, path: Path) -> None:
        document = self._workspace.document
        arguments = (document.project.path, path, document.setup.roles)
        job = Job(
            "iserca.exchange.importing:import_into",
            arguments,
            partial(self._take, path),
            self._warn,
        )
        self._workspace.slow.run("Importing", job)

    def _catch_up(self, _: object = None) -> None:
        """Also after Cancel, which may have come a moment too late."""
        document = self._workspace.document
        before = document.dataset.n_rows
        document.reload()
        self._n_added = document.dataset.n_rows - before
        if self._n_added:
            self._just_added = np.arange(before, document.dataset.n_rows)
            self._workspace.commands["undo"].setEnabled(True)

    def _undo(self) -> None:
        """Right after adding rows, Undo must not take back an earlier answer in their place."""
        document, rows, self._just_added = self._workspace.document, self._just_added, None
        if rows is None:
            document.undo()
        else:
            text = "Added rows cannot be removed, but they can be set aside."
            self._workspace.notices.tell(
                _TOPIC, text, {"Set them aside": lambda: document.apply(SetAside(rows))}
            )

    def _forget_added(self) -> None:
        self._just_added = None

    def _ask_for_rows(self) -> None:
        sources = self._workspace.document.dataset.sources
        of_folder = self._workspace.document.dataset.folder in sources
        path = (
            common.folder(self._workspace, "Add Data")
            if of_folder
            else common.file_to_open(self._workspace, "Add Data", READABLE)
        )
        if path:
            self.add_rows(path, ReadOptions())

    def _ask_for_table(self) -> None:
        if path := common.file_to_open(self._workspace, "Import Labels or Links", READABLE):
            self.import_table(path)

    def _report_added(self, grouped: Grouped) -> None:
        if not self._n_added:
            return
        text, odd = f"Added {counted(self._n_added, 'row')}.", grouped.grouping.unfamiliar
        choices = {}
        if len(odd):
            text += f" Unlike any group: {len(odd):,}. The next questions are about those."
            choices["Show them"] = partial(self._sheets.show, Selection("Unlike any group", odd))
        self._n_added = 0
        self._workspace.notices.tell(_TOPIC, text, choices)

    def _take(self, path: Path, matched: "Matched") -> None:
        workspace, document = self._workspace, self._workspace.document
        if matched.edits:
            document.apply(Batch(matched.edits))
        n_links = sum(isinstance(edit, Link) for edit in matched.edits)
        n_labels = sum(len(edit.rows) for edit in matched.edits if isinstance(edit, Confirm))
        what = counted(n_labels, "label") if n_labels else counted(n_links, "link")
        text = f"Imported {what} from {path.name}. {matched.note}".strip()
        if not matched.unmatched:
            workspace.notices.tell(_TOPIC, text)
            return
        text += f" Left out {counted(len(matched.unmatched), 'row')}. {matched.unmatched[0]}"
        workspace.notices.tell(
            _TOPIC, text, {"List all": partial(self._list, matched.unmatched)}, True
        )

    def _list(self, lines: tuple[str, ...]) -> None:
        box = QMessageBox(self._workspace, text="These rows were left out.")
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setDetailedText("\n".join(lines[:_MOST_LISTED]))
        box.open()

    def _locate_files(self) -> None:
        if folder := common.folder(self._workspace, "Where Are the Files Now?"):
            try:
                self._workspace.document.project.point_at(folder)
            except InputError as error:
                self._warn(error)
            else:
                self._workspace.notices.tell(_TOPIC, f"Found the files in {folder}.")

    def _warn(self, error: Exception) -> None:
        self._workspace.notices.warn(_TOPIC, error)
