"""The Lessons menu: which guide is speaking, and the presenter's view."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMainWindow

from iserca.study.lessons import Lesson
from iserca_app import theme
from iserca_app.teaching.lesson_player import LessonPlayer
from iserca_app.teaching.simulator import Simulator
from iserca_app.teaching.step_through import StepThrough
from iserca_app.workspace import Workspace

_LARGE_TYPE, _LARGE_POINTS = 1.4, 1.6  # readable from the back of a room


class Teaching(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.simulator = Simulator(workspace)
        self.step_through = StepThrough(workspace)
        self.player: LessonPlayer | None = None
        self.step_through.toggled.connect(self._give_way)
        workspace.escaped.connect(self._step_out)
        workspace.commands.bind(
            {
                "forward": self._forward,
                "back": self._back,
                "step_through": self.step_through.toggle,
                "simulate": self.simulator.show,
                "present": lambda: self._present(workspace.commands["present"].isChecked()),
            }
        )

    def start_lesson(self, lesson: Lesson) -> None:
        self.player = LessonPlayer(self._workspace, self.simulator, lesson)

    def close(self) -> None:
        self.simulator.stop()
        if self._workspace.commands["present"].isChecked():
            self._workspace.commands["present"].trigger()

    @property
    def _guide(self) -> StepThrough | LessonPlayer | None:
        guides = (self.step_through, self.player)
        return next((guide for guide in guides if guide and guide.active), None)

    def _forward(self) -> None:
        if self._guide:
            self._guide.forward()

    def _back(self) -> None:
        if self._guide:
            self._guide.back()

    def _step_out(self) -> None:
        if self.step_through.active:
            self.step_through.toggle()
        else:
            self.close()

    def _give_way(self, stepping: bool) -> None:
        self.simulator.stop()
        if self.player and self.player.active:
            if stepping:
                self.player.pause()
            else:
                self.player.resume()

    def _present(self, on: bool) -> None:
        workspace = self._workspace
        window = workspace.window()
        if isinstance(window, QMainWindow):
            window.menuBar().setHidden(on)
        theme.enlarge_type(_LARGE_TYPE if on else 1)
        workspace.maps.magnify(_LARGE_POINTS if on else 1)
        workspace.arrangement.present(on)
