"""From a file, a folder, a demo or a saved project to an open project."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from iserca.data.opening import Imported, copy_project, import_file
from iserca.data.project import SUFFIX, Project, ReadOnlyError
from iserca.errors import AmbiguousError, InputError, without_options
from iserca.io.options import ReadOptions
from iserca.study.demos import TO_DISCOVER
from iserca.study.lessons import Lesson
from iserca_app.dialogs.table import TableDialog
from iserca_app.flows.failures import offer_readings
from iserca_app.jobs.slow import import_demo
from iserca_app.panels.notices import Notices
from iserca_app.state.slow_jobs import SlowJobs
from iserca_app.worker import Job

TOPIC, OPENING = "opening", "Opening"
READABLE = (
    "Tables and projects (*.iserca *.csv *.tsv *.txt *.data *.xlsx *.xls *.xlsm *.xlsb *.ods "
    "*.parquet *.pq *.json *.jsonl *.ndjson *.arff *.mat *.npy *.npz *.gz *.bz2 *.xz *.zip);;"
    "All files (*)"
)


@dataclass(frozen=True)
class OpenRequest:
    """How to read the data, and what to do with it once it is open."""

    options: ReadOptions = field(default_factory=ReadOptions)
    links: Path | None = None
    scratch: bool = False  # start fresh, and keep nothing
    resume: bool = False  # go straight to earlier work on the same data
    lesson: Lesson | None = None
    presenting: bool = False  # as the lesson before was
    hide_truth: bool = False


class Opening(QObject):
    opened = Signal(object, object)  # the Project, and the OpenRequest

    def __init__(self, parent: QWidget, slow: SlowJobs, notices: Notices) -> None:
        super().__init__(parent)
        self._window, self._slow, self._notices = parent, slow, notices
        self.current: Path | None = None

    def open_path(self, path: Path, request: OpenRequest | None = None) -> None:
        request = request or OpenRequest()
        if path.suffix.lower() == SUFFIX:
            self._slow.cancel(only=OPENING)
            self._open_project(path, request)
            return

        def fail(error: Exception) -> None:
            def retry(options: ReadOptions) -> None:
                self.open_path(path, replace(request, options=options))

            if isinstance(error, AmbiguousError):
                offer_readings(self._notices, TOPIC, request.options, retry, error)
            elif (text := without_options(str(error))) == str(error):  # no option would help
                self._warn(error)
            else:
                choices = {"Preview…": partial(self._preview, path, request)}
                self._notices.tell(TOPIC, text, choices, problem=str(error))

        self._import(partial(import_file, path, request.options), request, fail)

    def _preview(self, path: Path, request: OpenRequest) -> None:
        dialog = TableDialog(self._window, path, request.options)
        dialog.accepted.connect(lambda: self.open_previewed(path, dialog, request.links))
        dialog.open()

    def open_previewed(self, path: Path, dialog: TableDialog, links: Path | None = None) -> None:
        """With the roles on show, if the person has changed any."""
        roles = dialog.choice.roles if dialog.choice and dialog.choice.assigned else {}
        options = replace(dialog.options, roles=tuple(roles.items()))
        self.open_path(path, OpenRequest(options, links, resume=not roles))

    def open_demo(self, name: str, request: OpenRequest | None = None) -> None:
        request = replace(request or OpenRequest(), hide_truth=name in TO_DISCOVER)
        self._import(partial(import_demo, name), request, self._warn)

    def open_lesson(self, lesson: Lesson, presenting: bool = False) -> None:
        request = OpenRequest(scratch=True, lesson=lesson, presenting=presenting)
        if isinstance(lesson.data, Path):
            self.open_path(lesson.data, replace(request, options=lesson.options))
        else:
            self.open_demo(lesson.data, request)

    def _import(
        self, call: Callable[[], Imported], request: OpenRequest, fail: Callable[[Exception], None]
    ) -> None:
        self._notices.dismiss(TOPIC)
        self._slow.cancel(only=OPENING)
        self._slow.run(OPENING, Job(call, partial(self._finish, request), fail))

    def _finish(self, request: OpenRequest, imported: Imported) -> None:
        earlier = None if request.scratch else imported.earlier
        if earlier and request.resume:
            Project.open(imported.path).close()  # which deletes it, as it has no edits
            self._open_project(earlier, request)
        elif self._open_project(imported.path, request) and earlier and earlier.exists():
            self._notices.tell(
                "resume",
                f"You worked on this data before, last on {when(earlier.stat().st_mtime)}.",
                {"Resume that work": lambda: self._open_project(earlier, OpenRequest())},
            )

    def _open_project(self, path: Path, request: OpenRequest) -> bool:
        if path.resolve() == self.current:
            return False
        try:
            project = Project.open(path)
        except ReadOnlyError:
            self._import(partial(copy_project, path), request, self._warn)
            self._notices.tell("copy", f"{path.name} is read-only, so you are working on a copy.")
            return False
        except InputError as error:
            self._warn(error)
            return False
        self.opened.emit(project, request)
        return self.current == project.path

    def _warn(self, error: Exception) -> None:
        self._notices.warn(TOPIC, error)


def when(timestamp: float) -> str:
    moment = datetime.fromtimestamp(timestamp)
    return f"{moment:%b} {moment.day}, {moment:%Y at %H:%M}"
