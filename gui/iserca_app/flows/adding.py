"""Adds rows to the open project, and finds its original files again."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from iserca.browsing.queues import Queue
from iserca.data.new_rows import add_rows
from iserca.edits import AddRows
from iserca.errors import InputError
from iserca.io.options import ReadOptions
from iserca.session.result import Grouped
from iserca_app.dialogs import common
from iserca_app.flows.failures import ask_or_warn
from iserca_app.flows.opening import READABLE
from iserca_app.services import Services
from iserca_app.worker import Job

_TOPIC = "adding"


class Adding(QObject):
    def __init__(self, services: Services) -> None:
        super().__init__(services.parent)
        self._services, self._session = services, services.session
        self._report = ""  # until the learner has seen the new rows
        self._session.on_grouped.connect(self._tell)
        self._session.on_rebuild.connect(self._forget)
        handlers = {"add_data": self._ask_for_rows}
        if self._session.dataset.file_column:
            handlers["locate_files"] = self._locate_files
        services.commands.bind(handlers)

    def add_rows(self, path: Path, options: ReadOptions) -> None:
        fail = partial(ask_or_warn, self._services, _TOPIC, options, partial(self.add_rows, path))
        call = partial(add_rows, self._session.project.path, path, options)
        self._services.slow.run("Adding rows", Job(call, self._take, fail))

    def _take(self, added: AddRows) -> None:
        n_earlier = len(self._session.project.first_rows(added.start).notes)
        self._session.add_rows(added)
        self._report = " ".join(self._session.dataset.notes[n_earlier:])

    def _forget(self) -> None:
        self._report = ""
        self._services.notices.dismiss(_TOPIC)

    def _tell(self, grouped: Grouped) -> None:
        text, odd, choices = self._report, grouped.grouping.unfamiliar, {}
        if not text:
            return
        if len(odd):
            text += f" Unlike any group: {len(odd):,}. The next questions are about those."
            choices["Show them"] = partial(self._services.browse, Queue.NO_FIT)
        self._report = ""
        self._services.notices.tell(_TOPIC, text, choices)

    def _ask_for_rows(self) -> None:
        dataset, parent = self._session.dataset, self._services.parent
        if dataset.folder in dataset.sources:
            path = common.folder(parent, "Add Data")
        else:
            path = common.file_to_open(parent, "Add Data", READABLE)
        if path:
            self.add_rows(path, ReadOptions())

    def _locate_files(self) -> None:
        if folder := common.folder(self._services.parent, "Where Are the Files Now?"):
            try:
                self._session.locate_files(folder)
            except InputError as error:
                self._services.notices.warn(_TOPIC, error)
            else:
                self._services.notices.tell(_TOPIC, f"Found the files in {folder}.")
