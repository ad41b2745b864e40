"""Lets the truth column do the answering."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, QTimer

from iserca.annotations.answers import Pair
from iserca.edits import Edit, Setup, Source
from iserca.study.answerer import Answerer
from iserca.study.lessons import Task
from iserca_app.teaching.curve_panel import CurvePanel
from iserca_app.workspace import Workspace

_HEIGHT_SHARE = 0.38


@dataclass(frozen=True)
class Plan:
    task: Task = Task.ANSWER
    error_rate: float = 0.0

    @property
    def name(self) -> str:
        source = "Suggested" if self.task in (Task.ANSWER, Task.SLIP) else "Random"
        return source + (f", {self.error_rate:.0%} wrong" if self.error_rate else "")


class Simulator(QObject):
    """Gives each answer only once the last one's results are in, so that no point is skipped."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.panel = panel = CurvePanel()
        self.curves: dict[str, dict[int, float]] = {}
        self.plan = Plan()
        self.counts_user = False  # in a lesson, the student's answers are part of the run
        self._start = 0  # the cursor at which the run began
        self._given: dict[int, Edit] = {}  # its own edits, by their place in the list
        self._left: float = 0
        self._answerer: Answerer | None = None
        self._pause = QTimer(self, singleShot=True)
        self._pause.timeout.connect(self._act)
        workspace.arrangement.below.addWidget(panel)
        workspace.arrangement.below.currentChanged.connect(self.stop)
        workspace.learning.finished.connect(self._record)
        workspace.session.on_edit.connect(lambda _: self._follow_edits())
        workspace.session.on_rebuild.connect(self._forget)
        panel.play_toggled.connect(
            lambda: self.stop() if self._left else self._play_by_hand(float("inf"))
        )
        panel.step_wanted.connect(lambda: self._play_by_hand(1))
        panel.restart_wanted.connect(self._start_over)
        panel.closed.connect(workspace.arrangement.close_below)

    @property
    def playing(self) -> bool:
        return self._left > 0

    @property
    def answerer(self) -> Answerer:
        session = self._workspace.session
        if self._answerer is None:
            classes = session.dataset.classes(session.truth or "")[0]
            self._answerer = Answerer(classes, session.setup.settings.seed)
        return self._answerer

    def show(self, with_controls: bool = True) -> None:
        workspace = self._workspace
        if not workspace.session.truth:
            choices = {"Table and roles…": workspace.commands["table"].trigger}
            workspace.notices.tell("truth", "The simulated answerer needs a truth column.", choices)
            return
        self.panel.controls.setVisible(with_controls)
        workspace.arrangement.show_below(self.panel, _HEIGHT_SHARE * with_controls)
        self.panel.show_curves(self.curves)

    def play(self, plan: Plan, count: float, pause_ms: int) -> None:
        self.plan, self._left = plan, count
        self._pause.setInterval(pause_ms)
        self.panel.play_button.setText("Pause")
        if self._workspace.learning.complete:
            self._record()

    def stop(self) -> None:
        self._left = 0
        self.panel.play_button.setText("Play")

    def _play_by_hand(self, count: float) -> None:
        panel = self.panel
        self._workspace.colors.suggest_groups()
        task = Task.LINKS if panel.source_box.currentIndex() else Task.ANSWER
        self.play(Plan(task, panel.error_box.value() / 100), count, panel.pause_ms)

    def _start_over(self) -> None:
        self.stop()
        self._workspace.session.move_to(max(self._start, self._workspace.session.floor))

    def _forget(self) -> None:
        self.stop()
        self._answerer, self.curves = None, {}

    def _follow_edits(self) -> None:
        """A run holds nothing but its own answers, so that starting over spares the user's."""
        session = self._workspace.session
        start = session.cursor
        while start and self._is_of_run(start - 1, session.edits[start - 1]):
            start -= 1
        if start != self._start and self.curves:
            self.curves = {}
            self.panel.show_curves(self.curves)
        self._start = start

    def _is_of_run(self, at: int, edit: Edit) -> bool:
        return self._given.get(at) == edit or (self.counts_user and not isinstance(edit, Setup))

    def _record(self) -> None:
        grouped = self._workspace.session.result.grouped
        count = self._workspace.session.cursor - self._start
        shown = self._workspace.arrangement.below.currentWidget() is self.panel
        if shown and grouped and grouped.agreement is not None and (count > 0 or self.playing):
            earlier = self.curves.get(self.plan.name, {})
            kept = {at: quality for at, quality in earlier.items() if at < count}
            self.curves[self.plan.name] = kept | {count: grouped.agreement}
            self.panel.show_curves(self.curves)
        self._act()

    def _act(self) -> None:
        if not (self.playing and self._workspace.learning.complete) or self._pause.isActive():
            return
        session = self._workspace.session
        turn, pair = session.cursor - self._start, self._next_pair()
        self._left = self._left - 1 if pair else 0
        if not self.playing:
            self.stop()
        if pair:
            self._pause.start()
            error_rate = 1.0 if self.plan.task == Task.SLIP else self.plan.error_rate
            edit = self._given[session.cursor] = self.answerer.answer(*pair, turn, error_rate)
            is_asked = self.plan.task in (Task.ANSWER, Task.SLIP)
            session.apply(edit, Source.ASKED if is_asked else Source.DRAWN)

    def _next_pair(self) -> Pair | None:
        session, question = self._workspace.session, self._workspace.card.question
        if self.plan.task in (Task.ANSWER, Task.SLIP):
            return (question.row, question.other) if question else None
        turn = session.cursor - self._start
        same = {Task.SAME: True, Task.LINKS: turn % 2 == 0}.get(self.plan.task)
        return self.answerer.random_pair(turn, session.annotations.pairs, same)
