"""Sets the window up as a lesson's step says."""

from functools import partial

import numpy as np

from iserca.arrays import Ints
from iserca.study.lessons import PANELS, LessonStep, Task
from iserca_app.arrangement import Guidance
from iserca_app.panels.color_choice import GROUPS, ColorChoice
from iserca_app.teaching import drawing, jobs
from iserca_app.teaching.metric_bar import MetricBar
from iserca_app.teaching.simulator import Simulator
from iserca_app.workspace import Workspace

_MOST_LINKS_SHOWN = 20  # in a step that is about the result; more would hide it


class LessonView:
    def __init__(self, workspace: Workspace, simulator: Simulator, metric_bar: MetricBar) -> None:
        self._workspace, self._simulator, self._metric_bar = workspace, simulator, metric_bar
        self._with_neighbors = False
        self._row: int | None = None  # stays the same, so that its neighbors can be seen to change
        workspace.learning.finished.connect(self._ask_for_neighbors)

    def show(self, step: LessonStep) -> None:
        workspace, commands = self._workspace, self._workspace.commands
        truth, is_challenge = workspace.session.truth, step.task == Task.CHALLENGE
        self._lock(True, is_challenge)
        workspace.maps.show_space(step.space)
        if step.compare:
            workspace.maps.second.space_box.choose(step.compare)
        commands.check("compare", bool(step.compare))
        shown = truth if step.color == "truth" else None
        workspace.colors.choose(ColorChoice("column", shown) if shown else GROUPS)
        workspace.tabs.setCurrentIndex(PANELS.index(step.panel or PANELS[0]))
        asks = step.task in (Task.ANSWER, Task.SLIP)
        workspace.arrangement.guide(Guidance(question=asks, tabs=bool(step.panel)))
        workspace.maps.camera.reset()
        is_cluttered = len(workspace.session.annotations.pairs) > _MOST_LINKS_SHOWN
        commands.check("links", not is_cluttered or step.task not in ("", Task.KEEP))
        self._metric_bar.show_parts(grid=step.metric, switch=step.unlinked is not None)
        if step.curve:
            self._simulator.show(with_controls=False)
        else:
            workspace.arrangement.close_below()
        if step.task == Task.KEEP:
            workspace.columns.suggest_count(step.count)
        self.show_neighbors(step.neighbors and bool(truth))

    def close(self) -> None:
        self._lock(False, False)
        self._workspace.commands.check("links", True)
        self._workspace.commands.check("compare", False)
        self.show_neighbors(False)
        self._metric_bar.show_parts(grid=False, switch=False)
        self._workspace.arrangement.close_below()
        self._workspace.arrangement.guide(None)

    def show_neighbors(self, on: bool) -> None:
        self._with_neighbors = on
        self._workspace.maps.set_overlay("seven", None)
        self._ask_for_neighbors()

    def _lock(self, in_lesson: bool, in_challenge: bool) -> None:
        """The texts hold only for the lesson's own rows, and a challenge shows no truth."""
        commands = self._workspace.commands
        commands["reveal"].setEnabled(True)
        commands.check("reveal", not in_challenge)
        for name in ("table", "add_data", "suspects"):  # the last would learn from the truth
            commands[name].setDisabled(in_lesson)
        for name in ("reveal", "simulate"):
            commands[name].setDisabled(in_challenge)

    def _ask_for_neighbors(self) -> None:
        result = self._workspace.session.result
        purity, points = result.purity, result.points
        if not self._with_neighbors or purity is None or points is None:
            return
        if self._row is None:  # the most central of the rows whose own purity is typical
            distances = np.linalg.norm(points[purity.rows], axis=1)
            gaps = abs(purity.each - purity.each.mean()).round(3)
            self._row = int(purity.rows[np.lexsort((distances, gaps))[0]])
        job = partial(jobs.neighbors, row=self._row, spaces=self._workspace.maps.spaces)
        self._workspace.learning.query(job, partial(self._draw_neighbors, self._row))

    def _draw_neighbors(self, row: int, found: list[Ints]) -> None:
        panes = self._workspace.maps.panes if self._with_neighbors else ()
        for pane, rows in zip(panes, found, strict=False):
            pane.view.set_overlay("seven", drawing.neighbors(row, rows, self._simulator.classes))
