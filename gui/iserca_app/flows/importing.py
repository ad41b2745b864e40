"""Brings labels or links from a file into the open project."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMessageBox

from iserca.edits import Batch, Confirm, Link, Source
from iserca.errors import counted
from iserca.exchange.importing import Matched, import_into
from iserca_app.dialogs import common
from iserca_app.flows.opening import READABLE
from iserca_app.services import Services
from iserca_app.worker import Job

_TOPIC = "importing"
_MOST_LISTED = 2000


class Importing(QObject):
    def __init__(self, services: Services) -> None:
        super().__init__(services.parent)
        self._services = services
        services.commands.bind({"import": self._ask_for_table})

    def import_table(self, path: Path) -> None:
        session, notices = self._services.session, self._services.notices
        call = partial(import_into, session.project.path, path, session.setup.roles)
        job = Job(call, partial(self._take, path), partial(notices.warn, _TOPIC))
        self._services.slow.run("Importing", job)

    def _ask_for_table(self) -> None:
        if path := common.file_to_open(self._services.parent, "Import Labels or Links", READABLE):
            self.import_table(path)

    def _take(self, path: Path, matched: Matched) -> None:
        notices = self._services.notices
        if matched.edits:
            self._services.session.apply(Batch(matched.edits), Source.IMPORT)
        n_links = sum(isinstance(edit, Link) for edit in matched.edits)
        n_labels = sum(len(edit.rows) for edit in matched.edits if isinstance(edit, Confirm))
        what = counted(n_labels, "label") if n_labels else counted(n_links, "link")
        text = f"Imported {what} from {path.name}. {matched.note}".strip()
        if not matched.unmatched:
            notices.tell(_TOPIC, text)
            return
        text += f" Left out {counted(len(matched.unmatched), 'row')}. {matched.unmatched[0]}"
        notices.tell(_TOPIC, text, {"List all": partial(self._list, matched.unmatched)}, True)

    def _list(self, lines: tuple[str, ...]) -> None:
        box = QMessageBox(self._services.parent, text="These rows were left out.")
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setDetailedText("\n".join(lines[:_MOST_LISTED]))
        box.open()
