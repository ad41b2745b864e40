"""Lets the truth column do the answering."""

from collections.abc import Sequence
from functools import partial

import pyarrow as pa
from PySide6.QtCore import QObject, QTimer, Signal

from iserca.arrays import Ints
from iserca.edits import Edit, Setup
from iserca.io.writers import Table, write_table
from iserca.study.answerer import Answerer, Plan
from iserca_app.dialogs import common
from iserca_app.teaching import jobs
from iserca_app.teaching.curve_panel import MEAN, CurvePanel, Curves
from iserca_app.widgets import button
from iserca_app.worker import Job
from iserca_app.workspace import Workspace

N_RUNS = 5  # few enough for a class to wait for
_AVERAGING = "Averaging runs"


class Simulator(QObject):
    """Gives each answer only once the last one's results are in, so that no point is skipped."""

    averaged = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace, self._session = workspace, workspace.session
        self.play_button = button("Play", self._toggle, look="primary")
        playing = [
            self.play_button,
            button("Step", lambda: self._play_by_hand(self._turn + 1)),
            button("Start over", self._start_over, tip="Undo its answers, and keep the curve"),
            button(f"Average {N_RUNS} runs", self._average_by_hand, tip="Each from no links"),
        ]
        close = button("Close", workspace.arrangement.close_below, look="quiet")
        self.panel = CurvePanel(playing, [button("Export curves…", self._export), close])
        self.curves: Curves = {}
        self.plan = Plan()
        self.counts_user = False  # in a lesson, the student's answers are part of the run
        self._start = 0  # the cursor at which the run began
        self._given: dict[int, Edit] = {}  # its own edits, by their place in the list
        self._until = 0  # the number of answers at which it stops
        self._pause = QTimer(self, singleShot=True)
        self._pause.timeout.connect(self._ask)
        workspace.arrangement.below.addWidget(self.panel)
        workspace.arrangement.below.currentChanged.connect(self.stop)
        self._session.on_edit.connect(lambda _: self._follow_edits())
        self._session.on_rebuild.connect(self._forget)

    @property
    def playing(self) -> bool:
        return self._until > self._turn

    @property
    def classes(self) -> Ints:
        return self._session.dataset.classes(self._session.truth or "")[0]

    @property
    def _turn(self) -> int:
        return self._session.cursor - self._start

    def show(self, with_controls: bool = True) -> None:
        workspace = self._workspace
        if not self._session.truth:
            choices = {"Table and roles…": workspace.commands["table"].trigger}
            workspace.notices.tell("truth", "The simulated answerer needs a truth column.", choices)
            return
        self.panel.controls.setVisible(with_controls)
        workspace.arrangement.show_below(self.panel, 0.45 if with_controls else 0.36)
        self._ask()

    def play(self, plan: Plan, count: int, pause_ms: int) -> None:
        self.plan, self._until = plan, self._turn + count
        self._pause.setInterval(pause_ms)
        self._ask()

    def stop(self) -> None:
        self._until = 0
        self.play_button.setText("Play")
        self._workspace.slow.cancel(only=_AVERAGING)

    def average(self, plans: Sequence[Plan], n_answers: int) -> None:
        """Runs that leave the project's own edits alone. They are drawn as they come in."""

        def add(run: tuple[str, list[float]]) -> None:
            self.curves.setdefault(run[0] + MEAN, []).append(run[1])
            self.panel.show_curves(self.curves)

        self.stop()
        for plan in plans:
            self.curves.pop(plan.name + MEAN, None)
        workspace = self._workspace
        call = partial(jobs.runs, workspace.learning.basis, self.classes, plans, n_answers, N_RUNS)
        warn = partial(workspace.notices.warn, "runs")
        workspace.slow.run(_AVERAGING, Job(call, lambda _: self.averaged.emit(), warn, add))

    def _toggle(self) -> None:
        if self.playing:
            self.stop()
        elif self._turn < self.panel.limit_box.value():
            self._play_by_hand(self.panel.limit_box.value())
        else:
            self._workspace.notices.tell("runs", "Raise “Stop at”, or start over.")

    def _play_by_hand(self, until: int) -> None:
        self._workspace.colors.suggest_groups()
        self.play(self.panel.plan, until - self._turn, self.panel.pause_ms)

    def _average_by_hand(self) -> None:
        self.average([self.panel.plan], self.panel.limit_box.value())

    def _start_over(self) -> None:
        self.stop()
        self._session.move_to(max(self._start, self._session.floor))

    def _export(self) -> None:
        if path := common.file_to_save(self.panel, "Export Curves", "curves", {".csv": "CSV"}):
            rows = [
                (name, number, count, round(quality, 4))
                for name, runs in self.curves.items()
                for number, run in enumerate(runs, 1)
                for count, quality in enumerate(run)
            ]
            columns = [pa.array([row[at] for row in rows]) for at in range(4)]
            table = Table(["source", "run", "answers", "quality"], [columns])
            write_table(path, table, self._session.dataset.sources)

    def _forget(self) -> None:
        self.stop()
        self.curves = {}
        self.panel.show_curves(self.curves)

    def _follow_edits(self) -> None:
        """A run holds nothing but its own answers, so that starting over spares the user's."""
        start = self._session.cursor
        while start and self._is_of_run(start - 1, self._session.edits[start - 1]):
            start -= 1
        if start != self._start:
            self._start = start
            self._forget()
        self._ask()

    def _is_of_run(self, at: int, edit: Edit) -> bool:
        return self._given.get(at) == edit or (self.counts_user and not isinstance(edit, Setup))

    def _ask(self) -> None:
        self.play_button.setText("Pause" if self.playing else "Play")
        is_shown = self._workspace.arrangement.below.currentWidget() is self.panel
        if is_shown or (self.playing and self.plan.is_asked):
            self._workspace.learning.query(jobs.quality, self._take)
        else:  # no curve and no question to wait for
            self._act()

    def _take(self, quality: float | None) -> None:
        turn = self._turn
        (run,) = self.curves.get(self.plan.name, [[]])
        if quality is not None and (turn or self.playing or not run):
            # An answer that came before the last one's result was in gets the next one's quality.
            self.curves[self.plan.name] = [[*run[:turn], *[quality] * (turn + 1)][: turn + 1]]
            self.panel.show_curves(self.curves)
        self._act()

    def _act(self) -> None:
        session, asked = self._session, self._session.result.asked
        if self.playing and not self._pause.isActive():
            answerer = Answerer(self.classes, session.setup.settings.seed)
            question, taken = asked.question if asked else None, session.annotations.pairs
            if edit := answerer.next_edit(self.plan, self._turn, question, taken):
                self._pause.start()
                self._given[session.cursor] = edit
                session.apply(edit, edit.stamp.source)
            else:
                self.stop()
