"""Switches the map between spaces, and keeps the t-SNE view in step with the learned one."""

from PySide6.QtCore import QObject

from iserca.arrays import Floats
from iserca.spaces import Space
from iserca_app.jobs.messages import Layout
from iserca_app.panels.toolbar import NEIGHBORHOODS
from iserca_app.worker import Job
from iserca_app.workspace import Workspace

_NOTE = "t-SNE: the distances between clusters mean little"


class Spaces(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._showing_neighborhoods = False
        self._settled: Floats | None = None  # the last finished t-SNE layout
        self._latest: Floats | None = None
        maps, learning = workspace.maps, workspace.learning
        workspace.toolbar.space_box.currentIndexChanged.connect(self._follow_toolbar)
        maps.main.space_box.activated.connect(
            lambda: workspace.toolbar.choose_space(maps.main.space)
        )
        learning.laid_out.connect(self._embed)
        learning.restarted.connect(lambda: workspace.slow.drop(NEIGHBORHOODS))
        workspace.commands["compare"].setChecked(False)
        workspace.commands.bind(
            {"compare": lambda: maps.compare(workspace.commands["compare"].isChecked())}
        )

    def _follow_toolbar(self) -> None:
        maps, chosen = self._workspace.maps, self._workspace.toolbar.space_box.currentData()
        self._showing_neighborhoods = maps.borrowed = chosen == NEIGHBORHOODS
        self._settled = None
        maps.main.space_box.blockSignals(True)
        maps.main.space_box.setCurrentText(Space.ISERCA if maps.borrowed else chosen)
        maps.main.space_box.blockSignals(False)
        maps.spaces_chosen.emit()

    def _embed(self, layout: Layout) -> None:
        if not (self._showing_neighborhoods and layout.linear_map and layout.settled):
            return
        workspace, view = self._workspace, self._workspace.maps.view
        if view.n_rows != len(layout.points):  # rows were added
            self._settled = None
            view.show_layout(layout.points)
        resume = self._settled is not None
        start = self._settled if resume else view.motion.target.T
        view.note = "Working out neighborhoods…"
        view.update()
        job = Job(
            "iserca_app.jobs.slow:embed",
            (workspace.learning.source, layout.linear_map, start, resume),
            on_partial=self._show,
            on_done=self._finish,
            on_failed=lambda error: workspace.notices.warn("t-SNE", f"t-SNE failed. {error}"),
        )
        workspace.slow.run_in_background(NEIGHBORHOODS, job)

    def _show(self, points: Floats) -> None:
        self._latest = points
        self._workspace.maps.view.show_layout(points)

    def _finish(self, _: None) -> None:
        self._settled = self._latest
        self._workspace.maps.view.note = _NOTE
        self._workspace.maps.view.update()
