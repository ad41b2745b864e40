"""Shows the learned metric: a grid that deforms, and a slider from before to after."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFrame, QSlider

from iserca.arrays import Floats
from iserca.projection.layout import alignment
from iserca.spaces import Space
from iserca_app.teaching import drawing, jobs
from iserca_app.widgets import STRETCH, holding, label, row, tooltip
from iserca_app.workspace import Workspace

_AFTER = 100


class MetricBar(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("caption")
        self._workspace = workspace
        self._before: Floats | None = None
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(_AFTER)
        self.slider.setAccessibleName("From before learning to after")
        self.slider.setFixedWidth(260)
        self.switch = QCheckBox("Learn from unlinked rows too")
        self.switch.setToolTip(tooltip("Guess their groups, and learn the space again from those"))
        for control in (self.slider, self.switch):
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        key = label("Before learning, the grid is square and the circle is round.", tone="muted")
        key.setMinimumWidth(1)
        key.setToolTip(tooltip("Both lie in the plane of the PCA map, and move as the rows do."))
        self._grid_part = holding(row(label("Before"), self.slider, label("After  "), key))
        self.setLayout(row(self._grid_part, self.switch, STRETCH, margin=6, spacing=24))
        self.setContentsMargins(6, 0, 6, 0)
        workspace.arrangement.add_caption(self)
        self.slider.valueChanged.connect(self._slide)
        self.switch.clicked.connect(self.use_unlinked)
        workspace.session.on_edit.connect(lambda _: self._follow())
        workspace.session.on_rebuild.connect(lambda: self._draw(None))
        workspace.maps.spaces_chosen.connect(self._follow)
        self.show_parts(grid=False, switch=False)

    def show_parts(self, grid: bool, switch: bool) -> None:
        self._grid_part.setVisible(grid)
        self.switch.setVisible(switch)
        self.setVisible(grid or switch)
        self._workspace.commands["metric"].setChecked(grid)
        self._follow()

    def use_unlinked(self, on: bool) -> None:
        session = self._workspace.session
        if on != (session.setup.settings.max_iter != 0):
            settings = replace(session.setup.settings, max_iter=None if on else 0)
            session.apply(replace(session.setup, settings=settings))

    def _follow(self) -> None:
        workspace = self._workspace
        self.switch.setChecked(workspace.session.setup.settings.max_iter != 0)
        self.slider.setValue(_AFTER)
        self.slider.setEnabled(workspace.maps.main.space == Space.ISERCA)
        if not self._has_grid:
            self._draw(None)
        elif self._before is None:
            workspace.learning.query(jobs.unlearned_axes, self._draw)

    @property
    def _has_grid(self) -> bool:
        """The neighbor map is not linear, so no grid would be true on it."""
        return not self._grid_part.isHidden() and Space.NEIGHBORS not in self._workspace.maps.spaces

    def _draw(self, before: Floats | None) -> None:
        self._before = before = before if self._has_grid else None
        overlay = None if before is None else drawing.metric(before)
        self._workspace.maps.set_overlay("metric", overlay)

    def _slide(self, value: int) -> None:
        """Every point moves in a straight line, so each picture on the way is a linear map too."""
        maps, result = self._workspace.maps, self._workspace.session.result
        learned = result.layouts.get(Space.ISERCA)
        maps.borrowed = value < _AFTER
        if learned and self._before is not None and maps.main.space == Space.ISERCA:
            before, after = (each / np.linalg.norm(each) for each in (self._before, learned.points))
            before, share = before @ alignment(before, after).T, value / _AFTER
            maps.view.show_layout((1 - share) * before + share * after)
            maps.view.motion.finish()
