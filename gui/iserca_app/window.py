"""The main window: the start page, or one open project."""

from functools import partial
from importlib.metadata import version
from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, QUrl
from PySide6.QtGui import (
    QCloseEvent,
    QDesktopServices,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
)
from PySide6.QtWidgets import QMainWindow, QMessageBox

from iserca.data.project import Project
from iserca.data.recent import recent_projects
from iserca.disk.log import log_path
from iserca.errors import InputError
from iserca.session.session import Session
from iserca.study import lessons
from iserca.study.demos import DEMOS
from iserca_app import theme
from iserca_app.actions import Actions
from iserca_app.dialogs import common
from iserca_app.dialogs.keys import KeysDialog
from iserca_app.flows.all import Flows
from iserca_app.flows.opening import OPENING, READABLE, Opening, OpenRequest, when
from iserca_app.panels.notices import Notices
from iserca_app.panels.start import StartPage
from iserca_app.preferences import preferences
from iserca_app.state.slow_jobs import SlowJobs
from iserca_app.widgets import column, holding, literal
from iserca_app.worker import Worker
from iserca_app.workspace import Workspace

DESIGN_SIZE = QSize(1280, 720)  # everything fits in this
_SCREEN_SHARE = 0.875
_FRAME = QSize(2, 32)  # room for the title bar, whose size is not known before it is shown


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.workspace: Workspace | None = None
        self.flows: Flows | None = None
        self.live, self.slow = Worker(self, ("iserca_app.jobs.mirror",)), SlowJobs(self)
        self.slow.worker.warm_up()
        self.live.warm_up()
        self.commands, self.notices = Actions(self), Notices(self)
        self.opening = Opening(self, self.slow, self.notices)
        self.opening.opened.connect(self._show_project)
        self.slow.progressed.connect(self.notices.show_progress)
        self.notices.canceled.connect(self.slow.cancel)
        theme.enlarge_type(1)
        self._set_theme(str(preferences().value("theme")))
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)
        self._build_start_page()
        self._bind_actions()
        self.setAcceptDrops(True)
        self.setMinimumSize(960, 580)
        room = self.screen().availableSize() - _FRAME
        self.resize((room * _SCREEN_SHARE).expandedTo(DESIGN_SIZE).boundedTo(room))
        if isinstance(geometry := preferences().value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        self._show_start_page()

    @property
    def at_rest(self) -> bool:
        """Whether all work is done and drawn."""
        workspace = self.workspace
        if not self.slow.idle or workspace is None:
            return self.slow.idle
        moving = any(pane.view.motion.moving for pane in workspace.maps.panes)
        return workspace.learning.idle and not moving

    def start_lesson(self, wanted: str) -> None:
        self.opening.open_lesson(lessons.find_lesson(wanted))

    def close_project(self) -> bool:
        """False if the user would rather keep it open, since something would be lost."""
        workspace = self.workspace
        if workspace is None or self.flows is None:
            return True
        if workspace.learning.owes_result or self.slow.doing - {OPENING}:
            text = "An export or another job on this project is still running."
            if not common.choose(self, "Still Working", text, ["Stop It and Close"]):
                return False
        workspace.session.save()  # which finds out if the file is gone
        if workspace.session.save_error and not self._settle_unsaved(workspace.session):
            return False
        self.flows.teaching.close()
        self.slow.forget()
        self.commands.unbind_project()
        self.notices.dismiss(*(topic for topic in list(self.notices.texts) if topic != "copy"))
        workspace.close_down()
        self.workspace = self.flows = self.opening.current = None
        self._show_start_page()
        workspace.deleteLater()
        return True

    def closeEvent(self, event: QCloseEvent) -> None:
        geometry = self.saveGeometry()
        if not self.close_project():
            event.ignore()
            return
        preferences().setValue("geometry", geometry)
        self.live.stop()
        self.slow.worker.stop()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if len(paths) == 1:
            self.opening.open_path(paths[0])
        else:
            self.notices.warn("opening", "Drop one file, or one folder of pictures or texts.")

    def _build_start_page(self) -> None:
        titles = [lessons.read_lesson(path).title for path in lessons.built_in()]
        self.start_page = page = StartPage(DEMOS, titles)
        page.open_wanted.connect(self._ask_for_file)
        page.folder_wanted.connect(self._ask_for_folder)
        page.demo_wanted.connect(self.opening.open_demo)
        page.lesson_wanted.connect(lambda number: self.start_lesson(str(number)))
        page.path_wanted.connect(self.opening.open_path)
        self._pages = column(page, spacing=0)
        self.setCentralWidget(holding(self._pages))
        menus = self.commands.menus
        for name, demo in DEMOS.items():
            menus["demos"].addAction(demo.title, partial(page.demo_wanted.emit, name))
        for number, title in enumerate(titles, 1):
            menus["lessons"].addAction(
                f"&{number}  {literal(title)}", partial(page.lesson_wanted.emit, number)
            )
        menus["recent"].aboutToShow.connect(self._list_recent)

    def _bind_actions(self) -> None:
        handlers = {
            "open": self._ask_for_file,
            "open_folder": self._ask_for_folder,
            "open_lesson": self._ask_for_lesson,
            "quit": self.close,
            "keys": lambda: KeysDialog(self, self.commands).open(),
            "log": self._show_log,
            "about": self._show_about,
        }
        themes = {f"theme_{name}": partial(self._set_theme, name) for name in theme.CHOICES}
        self.commands.bind(handlers | themes, lasting=True)

    def _show_start_page(self) -> None:
        self.notices.float_over(self.start_page)
        self.start_page.show_recent(_recent())
        self.start_page.show()
        self.setWindowTitle("ISERCA")

    def _show_project(self, project: Project, request: OpenRequest) -> None:
        try:
            session = Session(project, request.scratch)
        except InputError as error:
            project.close()
            self.notices.warn("opening", error)
            return
        if not self.close_project():
            project.close()
            return
        self.workspace = workspace = Workspace(
            session, self.live, self.slow, self.commands, self.notices
        )
        self.flows = Flows(workspace, self.opening)
        self.commands.bind({"close": self.close_project, "save_as": self._save_as})
        self.start_page.hide()
        self._pages.addWidget(workspace)
        self._name_project(session)
        workspace.start()
        self.flows.carry_out(request)

    def _name_project(self, session: Session) -> None:
        project = session.project
        self.opening.current = project.path
        self.setWindowTitle(
            f"{project.path.stem if project.named else project.dataset.name} – ISERCA"
        )

    def _save_as(self) -> None:
        assert self.workspace
        session = self.workspace.session
        if self.slow.busy:  # the job may be writing to the present file
            self.notices.warn("save as", "Wait for the running job, or cancel it, then save.")
            return
        stem = Path(session.dataset.name).stem
        if path := common.file_to_save(
            self, "Save Project As", stem, {".iserca": "ISERCA project"}
        ):
            try:
                session.save_as(path)
            except InputError as error:
                self.notices.warn("save as", error)
            else:
                self.notices.dismiss("save as")
                self._name_project(session)

    def _settle_unsaved(self, session: Session) -> bool:
        text = f"Your latest changes are not saved. {session.save_error}"
        answer = common.choose(self, "Not Saved", text, ["Save As…", "Discard Them"])
        if answer == "Save As…":
            self._save_as()
        return answer == "Discard Them" or not session.save_error

    def _ask_for_file(self) -> None:
        if path := common.file_to_open(self, "Open", READABLE):
            self.opening.open_path(path)

    def _ask_for_folder(self) -> None:
        if path := common.folder(self, "Open a Folder of Pictures or Texts"):
            self.opening.open_path(path)

    def _ask_for_lesson(self) -> None:
        if path := common.file_to_open(self, "Open a Lesson", "Lessons (*.toml)"):
            self.start_lesson(str(path))

    def _list_recent(self) -> None:
        menu = self.commands.menus["recent"]
        menu.clear()
        for path, title in _recent().items():
            menu.addAction(literal(title), partial(self.start_page.path_wanted.emit, path))
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)

    def _set_theme(self, choice: str) -> None:
        choice = choice if choice in theme.CHOICES else "system"
        preferences().setValue("theme", choice)
        theme.apply(choice)
        self.commands[f"theme_{choice}"].setChecked(True)
        self.commands.recolor_icons()
        if self.workspace:
            self.workspace.colors.recolor()

    def _follow_system_theme(self) -> None:
        self._set_theme(str(preferences().value("theme")))

    def _show_log(self) -> None:
        (path := log_path()).touch()
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
            self.notices.tell("log", f"The log is the file {path}.")

    def _show_about(self) -> None:
        QMessageBox.about(
            self,
            "About ISERCA",
            f"<h3>ISERCA {version('iserca')}</h3><p>Sort data by example. MIT license.</p>"
            "<p>The method is from Wu, Zhou and Zhang, “Relevant Linear Feature Extraction Using "
            "Side-information and Unlabeled Data”. The wine, iris and digits demos are from the "
            "UCI Machine Learning Repository, by way of scikit-learn.</p>",
        )


def _recent() -> dict[Path, str]:
    return {each.path: f"{each.title}  ·  {when(each.changed)}" for each in recent_projects()}
