"""One map with its gestures, and the controls that go with what it shows."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from iserca.session.result import Layout, Purity
from iserca.spaces import Space
from iserca_app.map.camera import Camera
from iserca_app.map.gestures import Gestures
from iserca_app.map.space_choice import Box, SpaceBox
from iserca_app.map.view import MapView
from iserca_app.widgets import STRETCH, column, holding, label, row

_STRETCH = 2  # of the neighbor map, whose distances are not true anyway


class Pane(QWidget):
    columns_chosen = Signal(object)  # two names

    def __init__(self, camera: Camera) -> None:
        super().__init__()
        self.view = MapView(camera)
        self.gestures = Gestures(self.view)
        self.space_box, self.purity = SpaceBox(), label(look="bold")
        self.across, self.up = Box("Across", 16), Box("Up", 16)
        self.heading = holding(row(self.space_box, self.purity, STRETCH, margin=4, spacing=12))
        across, up = label("Across", tone="muted"), label(" Up", tone="muted")
        self._columns = holding(row(across, self.across, up, self.up, STRETCH, margin=4))
        layout = column(self.heading, self._columns, self.view, spacing=0)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.heading.hide()
        self._columns.hide()
        for box in (self.across, self.up):
            box.currentIndexChanged.connect(self._choose_columns)

    @property
    def space(self) -> Space:
        return self.space_box.space or Space.ISERCA

    def show_layout(self, layout: Layout) -> None:
        old, self.view.shown, self.view.note = self.view.shown, layout, layout.note
        continued = old is not None and (old.space, old.axes) == (layout.space, layout.axes)
        # The neighbor map goes on from its last frame, while learned axes may flip at any time.
        is_upright = continued if layout.space == Space.NEIGHBORS else layout.note or layout.axes
        self.view.motion.wanted_stretch = _STRETCH if layout.space == Space.NEIGHBORS else 1
        self.view.show_layout(layout.points, not is_upright, continued, layout.settled)
        self._columns.setVisible(len(layout.axes) == 2)
        if old is None or (old.axes, old.columns) != (layout.axes, layout.columns):
            for box, axis in zip((self.across, self.up), layout.axes, strict=False):
                box.fill(layout.columns, layout.columns.index(axis.name))

    def show_purity(self, purity: Purity) -> None:
        score = purity.spaces.get(self.space.measured)
        kind = "Purity" if purity.truth else "Estimated purity"
        self.purity.setText(f"{kind} {score.p7:.2f}" if score else "")

    def _choose_columns(self) -> None:
        self.columns_chosen.emit((self.across.currentText(), self.up.currentText()))
