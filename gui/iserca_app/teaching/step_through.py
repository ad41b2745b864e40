"""Walks through the stages of the loop's real run on the present links."""

import numpy as np
from PySide6.QtCore import QObject, Qt, Signal

from iserca.spaces import Space
from iserca.study.stages import Stage
from iserca_app.arrangement import Guidance
from iserca_app.items import to_pixmap
from iserca_app.jobs import live
from iserca_app.map import coloring
from iserca_app.panels.picture_view import PictureView
from iserca_app.teaching.caption import Caption
from iserca_app.teaching.stage_marks import stage_overlay
from iserca_app.widgets import column, holding, label
from iserca_app.workspace import Workspace


class StepThrough(QObject):
    toggled = Signal(bool)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.caption = Caption()
        self.active = False
        self.stages: list[Stage] = []
        self.position = 0
        workspace.arrangement.add_caption(self.caption)
        self._matrix, self._matrix_title = PictureView(smooth=False), label(tone="muted")
        self._matrix_title.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._matrix_side = holding(column(self._matrix, self._matrix_title, margin=12))
        self._matrix_side.hide()
        workspace.maps.row.addWidget(self._matrix_side, 1)
        self.caption.forward_wanted.connect(self.forward)
        self.caption.back_wanted.connect(self.back)
        self.caption.end_wanted.connect(self.toggle)
        workspace.session.on_edit.connect(lambda _: self._rerun())

    def toggle(self) -> None:
        workspace = self._workspace
        self.active = on = not self.active
        self.stages, self.position = [], 0
        workspace.maps.show_space(Space.ISERCA)
        if workspace.commands["compare"].isChecked():
            workspace.commands["compare"].trigger()
        workspace.maps.borrowed = workspace.colors.paused = on
        for control in (
            workspace.maps.space_box,
            workspace.colors,
            workspace.commands["compare"],
        ):
            control.setDisabled(on)
        workspace.arrangement.guide(Guidance(purity=False) if on else None)
        if on:
            self._rerun()
        else:
            self.caption.hide()
            self._matrix_side.hide()
            workspace.maps.set_overlay("stage", None)
            workspace.colors.recolor()
            workspace.maps.spaces_chosen.emit()
        self.toggled.emit(on)

    def forward(self) -> None:
        self._go_to(self.position + 1)

    def back(self) -> None:
        self._go_to(self.position - 1)

    def _rerun(self) -> None:
        if self.active:
            self._workspace.maps.set_overlay("stage", None)
            self._matrix_side.hide()
            self._workspace.learning.query(live.stages, self._take)

    def _take(self, stages: list[Stage]) -> None:
        if not self.active:
            return
        annotations = self._workspace.session.annotations
        self.stages = stages if annotations.pairs or annotations.groups else []
        if self.stages:
            self._go_to(min(self.position, len(stages) - 1))
            return
        self._workspace.maps.view.show_layout(stages[0].points)
        self._workspace.colors.paused = False
        self._workspace.colors.recolor()
        self.caption.show_step(
            "Step through", "The loop starts from links. Draw a few, and its stages appear here."
        )
        self._enable_buttons()

    def _go_to(self, position: int) -> None:
        if not 0 <= position < len(self.stages):
            return
        self.position, stage, maps = position, self.stages[position], self._workspace.maps
        colors = np.full(len(stage.points), -1)
        colors[stage.rows] = stage.colors
        self._workspace.colors.paused = True
        maps.show_coloring(coloring.by_category("", colors, []))
        maps.view.show_layout(stage.points)
        maps.set_overlay("stage", stage_overlay(stage))
        self._matrix_side.setVisible(stage.similarity is not None)
        if stage.similarity is not None:
            self._matrix.show_picture(to_pixmap(coloring.ramp(stage.similarity)))
            self._matrix_title.setText(f"The same {len(stage.similarity)} rows, down and across")
        self.caption.show_step(
            f"{position + 1}/{len(self.stages)}   {stage.title}", stage.text, stage.formula
        )
        self._enable_buttons()

    def _enable_buttons(self) -> None:
        self.caption.back_button.setEnabled(bool(self.stages) and self.position > 0)
        self.caption.forward_button.setEnabled(self.position + 1 < len(self.stages))
