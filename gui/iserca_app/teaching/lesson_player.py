"""Plays a lesson: shows each step, waits for its task, or performs it for a presenter."""

from dataclasses import replace

from PySide6.QtCore import QObject

from iserca.annotations.history import last_setup
from iserca.edits import Edit, Link, Role
from iserca.errors import InputError
from iserca.study.lessons import PANELS, Lesson, Step, Task
from iserca_app.arrangement import Guidance
from iserca_app.flows.setup import with_role
from iserca_app.panels.color_choice import GROUPS, Choice
from iserca_app.teaching.caption import Caption
from iserca_app.teaching.simulator import Plan, Simulator
from iserca_app.workspace import Workspace

_PERFORMANCE_MS = 2500  # how long a presenter's task should take to watch
_LONGEST_PAUSE_MS = 700


class LessonPlayer(QObject):
    def __init__(self, workspace: Workspace, simulator: Simulator, lesson: Lesson) -> None:
        super().__init__(workspace)
        self._workspace, self._simulator, self.lesson = workspace, simulator, lesson
        self.caption = Caption()
        self.active = True
        self.position = 0
        # The edits that stood when each step began, since a later one may start over.
        self._before: list[list[Edit]] = []
        self._start = 0  # the cursor at which the step's task began
        self._keep_wanted = False
        workspace.arrangement.add_caption(self.caption)
        self.caption.forward_wanted.connect(self.forward)
        self.caption.back_wanted.connect(self.back)
        self.caption.end_wanted.connect(self.end)
        workspace.learning.finished.connect(self._check_task)
        workspace.columns.ranked.connect(self._keep_if_wanted)
        workspace.session.on_edit.connect(self._keep_later_work)
        self._protect(True)
        self._enter(0)

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.position]

    def forward(self) -> None:
        if not self.step.task:
            self._advance()
        elif self.step.task == Task.KEEP:
            self._keep_wanted = True
            self._keep_if_wanted()
        elif self._simulator.playing:
            self._simulator.play(self._simulator.plan, self.step.count - self._progress(), 0)
        else:
            if self._mistaken():
                self._workspace.session.move_to(self._start)
            pause = min(_PERFORMANCE_MS // self.step.count, _LONGEST_PAUSE_MS)
            self._simulator.play(
                Plan(Task(self.step.task)), self.step.count - self._progress(), pause
            )

    def back(self) -> None:
        """To the start of this step's task if it is begun, or else to the step before."""
        begun = self._workspace.session.cursor != self._start
        position = max(0, self.position - (not begun))
        self._workspace.session.restore(self._before[position])
        self._enter(position)

    def pause(self) -> None:
        self.caption.hide()

    def resume(self) -> None:
        """Put the step's view back, after something else had the stage."""
        self._set_view(self.step)
        self.caption.show()
        self._check_task()

    def end(self) -> None:
        self.active = False
        self._protect(False)
        self._simulator.stop()
        self.caption.hide()
        self._workspace.arrangement.close_below()
        self._workspace.arrangement.guide(None)

    def _protect(self, on: bool) -> None:
        """The texts hold only for the lesson's own rows and truth."""
        workspace, session = self._workspace, self._workspace.session
        self._simulator.counts_user, session.floor = on, 0
        workspace.commands["undo"].setEnabled(session.cursor > 0)
        for name in ("table", "add_data"):
            workspace.commands[name].setDisabled(on)

    def _keep_later_work(self, edit: Edit | None) -> None:
        if edit and not self.active:
            self._workspace.session.scratch = False

    def _advance(self) -> None:
        if self.position + 1 < len(self.lesson.steps):
            self._enter(self.position + 1)
        else:
            self.end()

    def _enter(self, position: int) -> None:
        workspace, session = self._workspace, self._workspace.session
        self._simulator.stop()
        self.position, self._keep_wanted = position, False
        self._before[position:] = [list(session.edits[: session.cursor])]
        step = self.step
        if step.start_over or position == 0:
            self._start_over(step.truth or session.truth)
        elif step.truth and step.truth != session.truth:
            session.apply(
                with_role(session.setup, session.dataset.column(step.truth).name, Role.TRUTH)
            )
        if step.task not in ("", Task.KEEP) and not session.truth:
            raise InputError("This lesson needs a truth column: name one with `truth`.")
        self._start = session.floor = session.cursor
        workspace.commands["undo"].setEnabled(False)
        if step.task and step.task != Task.KEEP:
            self._simulator.plan = Plan(Task(step.task))
        self._set_view(step)
        place = f"{position + 1}/{len(self.lesson.steps)}   {self.lesson.title}"
        self.caption.show_step(place, step.say)
        self.caption.back_button.setEnabled(position > 0)
        last = position + 1 == len(self.lesson.steps)
        self.caption.forward_button.setText(
            "Do it for me" if step.task else "Finish" if last else "Next"
        )
        self._show_progress()
        workspace.maps.view.setFocus()

    def _start_over(self, truth: str | None) -> None:
        session = self._workspace.session
        first = last_setup([session.project.start])
        setup = replace(first, settings=replace(first.settings, seed=self.lesson.seed))
        if truth:
            setup = with_role(setup, session.dataset.column(truth).name, Role.TRUTH)
        session.restore([setup] if setup != first else [])

    def _set_view(self, step: Step) -> None:
        workspace, truth = self._workspace, self._workspace.session.truth
        workspace.maps.show_space(step.space)
        workspace.maps.second.space_box.choose(step.compare)
        if workspace.commands["compare"].isChecked() != bool(step.compare):
            workspace.commands["compare"].trigger()
        workspace.colors.choose(
            Choice("column", truth) if step.color == "truth" and truth else GROUPS
        )
        workspace.tabs.setCurrentIndex(PANELS.index(step.panel or PANELS[0]))
        workspace.arrangement.guide(
            Guidance(question=step.task in (Task.ANSWER, Task.SLIP), tabs=bool(step.panel))
        )
        workspace.maps.camera.reset()
        if step.curve:
            self._simulator.show(with_controls=False)
        else:
            workspace.arrangement.close_below()
        if step.task == Task.KEEP:
            workspace.columns.suggest_count(step.count)

    def _made(self) -> list[Edit]:
        session = self._workspace.session
        return list(session.edits[self._start : session.cursor])

    def _progress(self) -> int:
        if self.step.task == Task.KEEP:
            return self.step.count * (self._workspace.session.setup.kept is not None)
        return sum(isinstance(edit, Link) for edit in self._made())

    def _mistaken(self) -> bool:
        """Whether a link goes against the task, after which the text would no longer be true."""
        task = self.step.task
        links = (
            [edit for edit in self._made() if isinstance(edit, Link)] if task != Task.KEEP else []
        )
        return any(
            (self._simulator.answerer.answer(link.a, link.b, 0) == link) == (task == Task.SLIP)
            or (task == Task.SAME and not link.same)
            for link in links
        )

    def _show_progress(self) -> None:
        step = self.step
        counting = step.task and step.task != Task.KEEP and step.count > 1
        text = f"{self._progress()} of {step.count}" if counting else ""
        self.caption.status.setText(
            "Not quite: undo that" if step.task and self._mistaken() else text
        )

    def _check_task(self) -> None:
        if self.caption.isHidden() or not self.step.task:
            return
        self._show_progress()
        if self._progress() >= self.step.count and not self._mistaken():
            self._advance()

    def _keep_if_wanted(self) -> None:
        if self._keep_wanted and self._workspace.columns.is_current:
            self._keep_wanted = False
            self._workspace.columns.keep_button.click()
