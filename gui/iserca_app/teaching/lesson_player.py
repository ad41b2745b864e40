"""Plays a lesson: shows each step, waits for its task, or performs it for a presenter."""

from PySide6.QtCore import QObject, Signal

from iserca.annotations.history import last_setup
from iserca.data.project import SUFFIX, Project
from iserca.edits import Edit, Link
from iserca.errors import counted
from iserca.spaces import Space
from iserca.study import captions, challenge
from iserca.study.answerer import Answerer, Plan
from iserca.study.lessons import Lesson, LessonStep, Task
from iserca_app.dialogs import common
from iserca_app.teaching.caption import Caption
from iserca_app.teaching.figures import live_figures
from iserca_app.teaching.lesson_view import LessonView
from iserca_app.teaching.metric_bar import MetricBar
from iserca_app.teaching.simulator import Simulator
from iserca_app.widgets import button
from iserca_app.workspace import Workspace

_PERFORMANCE_MS = 2500  # how long a presenter's task should take to watch
_LONGEST_PAUSE_MS = 700
_LINKING = (Task.SAME, Task.LINKS, Task.RANDOM, Task.ANSWER, Task.SLIP)
_UNTRUE = "With your links it came out differently. Go back to try again, or go on."


class LessonPlayer(QObject):
    finished = Signal()  # its last step was taken

    def __init__(
        self, workspace: Workspace, simulator: Simulator, metric_bar: MetricBar, lesson: Lesson
    ) -> None:
        super().__init__(workspace)
        self._workspace, self._session, self.lesson = workspace, workspace.session, lesson
        first, dataset = last_setup([self._session.project.start]), self._session.dataset
        self._setups = [lesson.setup(first, dataset, at) for at in range(len(lesson.steps))]
        self._simulator, self._metric_bar = simulator, metric_bar
        self._view = LessonView(workspace, simulator, metric_bar)
        self._hand_in_button = button("Hand in…", self._hand_in, tip="Save a copy to be scored")
        self.caption = Caption(self, self._hand_in_button)
        self.active = simulator.counts_user = True
        self.position = 0
        self.figures: list[captions.Figures] = []  # of each step so far, as it was left
        self._wanted = captions.named_in(repr(lesson.steps))
        self._before: list[list[Edit]] = []  # each step's first edits; a later one may start over
        self._start = 0  # the cursor at which the step's task began
        self._is_performed = self._is_averaged = False
        workspace.arrangement.add_caption(self.caption)
        workspace.learning.finished.connect(self._follow)
        workspace.columns.ranked.connect(self._follow)
        simulator.averaged.connect(self._take_averages)
        self._session.on_edit.connect(self._keep_later_work)
        self._enter(0)

    @property
    def step(self) -> LessonStep:
        return self.lesson.steps[self.position]

    @property
    def false_claims(self) -> list[str]:
        return [claim for claim in self.step.claims if not captions.holds(claim, self.figures)]

    def forward(self) -> None:
        step, simulator = self.step, self._simulator
        if step.task in _LINKING:
            if self._mistaken() and not simulator.playing:
                self._session.move_to(self._start)
            pause = min(_PERFORMANCE_MS // step.count, _LONGEST_PAUSE_MS) * (not simulator.playing)
            simulator.play(Plan(Task(step.task)), step.count - len(self._links()), pause)
        elif step.task == Task.SWITCH:
            self._metric_bar.use_unlinked(not step.unlinked)
        elif step.task == Task.AVERAGE:
            simulator.average([Plan(Task.RANDOM), Plan(Task.ANSWER)], step.count)
        else:  # once the step's figures are in, since later steps may quote them
            self._is_performed = True
            self._follow()

    def back(self) -> None:
        """To the start of this step's task if it is begun, or else to the step before."""
        position = max(0, self.position - (self._session.cursor == self._start))
        self._session.restore(self._before[position])
        self._enter(position)

    def pause(self) -> None:
        self.caption.hide()
        self._view.show_neighbors(False)

    def resume(self) -> None:
        """Put the step's view back, after something else had the stage."""
        self._view.show(self.step)
        self.caption.show()

    def end(self) -> None:
        self.active = self._simulator.counts_user = False
        self._simulator.stop()
        self._set_floor(0)
        self.caption.hide()
        self._view.close()

    def _set_floor(self, floor: int) -> None:
        self._start = self._session.floor = floor
        self._workspace.commands["undo"].setEnabled(self._session.cursor > floor)

    def _keep_later_work(self, edit: Edit | None) -> None:
        if edit and not self.active:
            self._session.scratch = False

    def _enter(self, position: int) -> None:
        session, caption = self._session, self.caption
        self._simulator.stop()
        self.position, self._is_performed, self._is_averaged = position, False, False
        self._before[position:] = [list(session.edits[: session.cursor])]
        self.figures[position:] = [{}]
        step, setup = self.step, self._setups[self.position]
        if step.start_over or position == 0:
            session.restore([setup])
        elif step.truth and setup.roles != session.setup.roles:
            session.apply(self.lesson.setup(session.setup, session.dataset, position))
        if step.unlinked is not None:
            self._metric_bar.use_unlinked(step.unlinked)
        self._set_floor(session.cursor)
        if step.task in _LINKING:
            self._simulator.plan = Plan(Task(step.task))
        self._view.show(step)
        place = f"{position + 1}/{len(self.lesson.steps)}   {self.lesson.title}"
        # Words with a claim wait until it has been checked.
        words = captions.PENDING if step.claims else captions.filled(step.say, self.figures)
        caption.show_step(place, words)
        caption.status.clear()
        caption.back_button.setEnabled(position > 0)
        self._hand_in_button.setVisible(step.task == Task.CHALLENGE)
        onward = "Finish" if step is self.lesson.steps[-1] else "Next"
        can_be_done = step.task not in ("", Task.CHALLENGE)
        caption.forward_button.setText("Do it for me" if can_be_done else onward)
        self._workspace.maps.view.setFocus()
        self._follow()

    def _take_averages(self) -> None:
        self._is_averaged = True
        self._follow()

    def _follow(self) -> None:
        """Bring the caption up to the result, and go on if the task is done."""
        workspace, step, columns = self._workspace, self.step, self._workspace.columns
        is_ranking = step.panel == "columns" and self._session.annotations.pairs
        if self.caption.isHidden() or not workspace.learning.settled:
            return
        self.caption.status.setText(self._status())
        if is_ranking and not columns.is_current:
            return
        ranking, curves = columns.ranking if is_ranking else None, self._simulator.curves
        self.figures[-1] = live_figures(self._session, step, curves, ranking, self._wanted)
        if self._is_done():
            self._advance()
            return
        words = (step.otherwise or _UNTRUE) if self.false_claims else step.say
        self.caption.text.setText(captions.filled(words, self.figures))
        if self._is_performed and step.task == Task.KEEP:
            self._is_performed = False
            columns.keep_button.click()

    def _advance(self) -> None:
        if self.position + 1 < len(self.lesson.steps):
            self._enter(self.position + 1)
        else:
            self.end()
            self.finished.emit()

    def _is_done(self) -> bool:
        match self.step.task:
            case Task.KEEP:
                return self._session.setup.kept is not None
            case Task.SWITCH:
                return self._metric_bar.switch.isChecked() != self.step.unlinked
            case Task.AVERAGE:
                return self._is_averaged
            case "" | Task.CHALLENGE:
                return self._is_performed
        return len(self._links()) >= self.step.count and not self._mistaken()

    def _links(self) -> list[Link]:
        made = self._session.edits[self._start : self._session.cursor]
        return [edit for edit in made if isinstance(edit, Link)]

    def _mistaken(self) -> bool:
        """Whether a link goes against the task, after which the text would no longer be true."""
        task, answerer = self.step.task, Answerer(self._simulator.classes, 0)
        return any(
            (answerer.answer(link.a, link.b, 0) == link) == (task == Task.SLIP)
            or (task == Task.SAME and not link.same)
            for link in self._links()
        )

    def _status(self) -> str:
        step, session = self.step, self._session
        if step.task == Task.CHALLENGE and (purity := session.result.purity) and purity.truth:
            n_links, edits = len(session.annotations.pairs), session.edits[: session.cursor]
            if rule := challenge.broken_rule(step, edits, self._setups[self.position], n_links):
                return f"Undo that: {rule}"
            p7 = purity.spaces[Space.ISERCA].p7
            verdict = "Reached!" if challenge.reached(step, p7) else f"Goal {step.goal:.2f}."
            return f"{verdict} Purity {p7:.2f}, with {n_links} of {counted(step.count, 'link')}"
        if step.task not in _LINKING:
            return ""
        if self._mistaken():
            return "Not quite: undo that"
        return f"{len(self._links())} of {step.count}" if step.count > 1 else ""

    def _hand_in(self) -> None:
        """A copy, so that trying further does not change what was handed in."""
        session, kinds = self._session, {SUFFIX: "ISERCA project"}
        if path := common.file_to_save(self.caption, "Hand In", session.author, kinds):
            session.project.copy_to(path)
            with Project.open(path) as copy:
                copy.save_edits(0, session.edits[: session.cursor], session.cursor)
            self._workspace.notices.tell("hand in", f"Saved {path.name}. Hand that file in.")
