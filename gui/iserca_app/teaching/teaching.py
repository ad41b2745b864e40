"""The Lessons menu: which guide is speaking, and the presenter's view."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMainWindow

from iserca.errors import InputError
from iserca.spaces import Space
from iserca.study.lessons import Lesson
from iserca_app import theme
from iserca_app.flows.opening import Opening
from iserca_app.panels.color_choice import NOTHING
from iserca_app.teaching.lesson_player import LessonPlayer
from iserca_app.teaching.metric_bar import MetricBar
from iserca_app.teaching.simulator import Simulator
from iserca_app.teaching.step_through import StepThrough
from iserca_app.workspace import Workspace

_LARGE_TYPE, _LARGE_POINTS = 1.4, 1.6  # readable from the back of a room


class Teaching(QObject):
    def __init__(self, workspace: Workspace, opening: Opening) -> None:
        super().__init__(workspace)
        self._workspace, self._opening, commands = workspace, opening, workspace.commands
        self.simulator, self.metric_bar = Simulator(workspace), MetricBar(workspace)
        self.step_through = stepper = StepThrough(workspace)
        self.player: LessonPlayer | None = None
        self._open_next: Callable[[], None] | None = None
        stepper.beginning.connect(self._give_way)
        stepper.ended.connect(lambda: self.player and self.player.active and self.player.resume())
        workspace.escaped.connect(lambda: stepper.end() if stepper.active else self.close())
        commands.bind(
            {
                "forward": self._forward,
                "back": lambda: self._guide and self._guide.back(),
                "step_through": lambda: stepper.end() if stepper.active else stepper.begin(),
                "metric": lambda: self._show_metric(commands["metric"].isChecked()),
                "simulate": self.simulator.show,
                "present": lambda: self._present(commands["present"].isChecked()),
            }
        )

    def start_lesson(self, lesson: Lesson, presenting: bool) -> None:
        try:
            self.player = LessonPlayer(self._workspace, self.simulator, self.metric_bar, lesson)
        except InputError as error:
            self._workspace.notices.warn("lesson", error)
            return
        self.player.finished.connect(partial(self._offer_next, lesson))
        self._workspace.commands.check("present", presenting)

    def hide_answer(self) -> None:
        """No truth, and until the first edit no guessed groups either, which would give it away."""
        workspace, colors = self._workspace, self._workspace.colors
        workspace.commands.check("reveal", False)
        colors.suggest_nothing()
        workspace.session.on_edit.connect(
            lambda _: colors.suggest_groups() if colors.choice == NOTHING else None
        )
        text = "The true groups are hidden, so that you can find them. R reveals them."
        workspace.notices.tell("truth", text, {"Reveal": workspace.commands["reveal"].trigger})

    def close(self) -> None:
        self.simulator.stop()
        self._workspace.commands.check("present", False)

    @property
    def _guide(self) -> StepThrough | LessonPlayer | None:
        guides = (self.step_through, self.player)
        return next((guide for guide in guides if guide and guide.active), None)

    def _forward(self) -> None:
        if self._guide:
            self._guide.forward()
        elif self._open_next and "lesson" in self._workspace.notices.texts:
            self._open_next()

    def _offer_next(self, finished: Lesson) -> None:
        def open_next(lesson: Lesson) -> None:
            self._opening.open_lesson(lesson, self._workspace.arrangement.presenting)

        if lesson := finished.following():
            self._open_next = partial(open_next, lesson)
            text = f"That was the end. The next lesson is “{lesson.title}”."
            self._workspace.notices.tell("lesson", text, {"Start it (PageDown)": self._open_next})

    def _give_way(self) -> None:
        self.simulator.stop()
        self.metric_bar.show_parts(grid=False, switch=False)
        if self.player and self.player.active:
            self.player.pause()

    def _show_metric(self, on: bool) -> None:
        self.metric_bar.show_parts(grid=on, switch=on)
        if on:
            self._workspace.maps.show_space(Space.ISERCA)

    def _present(self, on: bool) -> None:
        workspace, full = self._workspace, Qt.WindowState.WindowFullScreen
        if isinstance(window := workspace.window(), QMainWindow):
            window.menuBar().setHidden(on)
            state = window.windowState()
            window.setWindowState(state | full if on else state & ~full)
        theme.enlarge_type(_LARGE_TYPE if on else 1)
        workspace.maps.magnify(_LARGE_POINTS if on else 1)
        workspace.arrangement.present(on)
