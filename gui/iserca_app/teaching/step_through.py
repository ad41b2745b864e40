"""Walks through the stages of the loop's real run on the present links."""

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QSlider

from iserca.spaces import Space
from iserca.study.stages import Stage
from iserca_app.arrangement import Guidance
from iserca_app.items import to_pixmap
from iserca_app.map import coloring
from iserca_app.panels.picture_view import PictureView
from iserca_app.teaching import drawing, jobs
from iserca_app.teaching.caption import Caption
from iserca_app.widgets import column, holding, label
from iserca_app.workspace import Workspace


class StepThrough(QObject):
    """The points keep the map's own colors and legend throughout. The loop's parts are drawn."""

    beginning, ended = Signal(), Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.active = False
        self.stages: list[list[Stage]] = []
        self.position = 0
        self.repeats = QSlider(Qt.Orientation.Horizontal)
        self.repeats.setPageStep(1)
        self.repeats.setFixedWidth(160)
        self.repeats.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.repeats.valueChanged.connect(lambda _: self._go_to(self.position))
        self.caption = Caption(self, self.repeats)
        workspace.arrangement.add_caption(self.caption)
        self._matrix, self._matrix_title = PictureView(smooth=False), label(tone="muted")
        self._matrix_title.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._matrix_side = holding(column(self._matrix, self._matrix_title, margin=12))
        self._matrix_side.hide()
        workspace.maps.row.addWidget(self._matrix_side, 1)
        workspace.session.on_edit.connect(lambda _: self._rerun() if self.active else None)

    def begin(self) -> None:
        self.beginning.emit()
        workspace, self.position = self._workspace, 0
        self._space = workspace.maps.main.space
        workspace.maps.show_space(Space.ISERCA)
        workspace.commands.check("compare", False)
        workspace.maps.view.note, workspace.maps.view.shown = "", None
        self._borrow(True)
        self._rerun()

    def end(self) -> None:
        self._borrow(False)
        self._clear()
        self.caption.hide()
        self._workspace.maps.show_space(self._space)
        self._workspace.maps.spaces_chosen.emit()
        self.ended.emit()

    def forward(self) -> None:
        self._go_to(self.position + 1)

    def back(self) -> None:
        self._go_to(self.position - 1)

    def _borrow(self, on: bool) -> None:
        workspace, commands = self._workspace, self._workspace.commands
        self.active = workspace.maps.borrowed = on
        for control in (workspace.maps.space_box, commands["compare"], commands["metric"]):
            control.setDisabled(on)
        workspace.arrangement.guide(Guidance(purity=not workspace.session.truth) if on else None)

    def _clear(self) -> None:
        self.stages = []
        self._matrix_side.hide()
        self._workspace.maps.set_overlay("stage", None)
        self._workspace.maps.spotlight(None)

    def _rerun(self) -> None:
        self._clear()
        self._workspace.learning.query(jobs.stages, self._take)

    def _take(self, stages: list[list[Stage]]) -> None:
        if self.active and len(stages[0][0].rows):
            self.stages = stages
            self._go_to(min(self.position, len(stages) - 1))
        elif self.active:
            self._workspace.maps.view.show_layout(stages[0][0].points)
            text = "The loop starts from links. Draw a few, and its stages appear here."
            self.caption.show_step("Step through", text)
            self._show_controls(None, 1)

    def _go_to(self, position: int) -> None:
        if not 0 <= position < len(self.stages):
            return
        if position != self.position:
            self.position = position
            self.repeats.setValue(0)
        repeats, maps = self.stages[position], self._workspace.maps
        stage = repeats[min(self.repeats.value(), len(repeats) - 1)]
        maps.view.show_layout(stage.points)
        maps.spotlight(stage.rows if len(stage.rows) < len(stage.points) else None)
        maps.set_overlay("stage", drawing.stage(stage))
        self._matrix_side.setVisible(stage.similarity is not None)
        if stage.similarity is not None:
            self._matrix.show_picture(to_pixmap(coloring.ramp(stage.similarity)))
            self._matrix_title.setText(f"The same {len(stage.similarity)} rows, down and across")
        place = f"{position + 1}/{len(self.stages)}   {stage.title}"
        self.caption.show_step(place, stage.text, stage.formula)
        self._show_controls(stage.purity, len(repeats))

    def _show_controls(self, purity: float | None, n_repeats: int) -> None:
        self.caption.status.setText("" if purity is None else f"Purity {purity:.2f}")
        self.repeats.setMaximum(n_repeats - 1)
        self.repeats.setVisible(n_repeats > 1)
        self.caption.back_button.setEnabled(bool(self.stages) and self.position > 0)
        self.caption.forward_button.setEnabled(self.position + 1 < len(self.stages))
