"""The main map, and beside it a second one that shares its camera, colors and links."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Signal
from PySide6.QtWidgets import QComboBox, QWidget

from iserca.arrays import Ints
from iserca.session.result import Layout, Purity
from iserca.snapshot import Grouping, Origin
from iserca.spaces import Space
from iserca_app.items import Items
from iserca_app.map import hover, marks
from iserca_app.map.camera import Camera
from iserca_app.map.coloring import BLANK, Coloring, plain
from iserca_app.map.gestures import Gestures, Tool
from iserca_app.map.view import MapView, Overlay
from iserca_app.widgets import STRETCH, column, holding, label, row

_MOST_RINGED = 70


class Pane(QWidget):
    """A map with its gestures, under a heading that shows while two are compared."""

    def __init__(self, camera: Camera, space: Space) -> None:
        super().__init__()
        self.view = MapView(camera)
        self.gestures = Gestures(self.view)
        self.space_box = QComboBox()
        self.space_box.addItems(list(Space))
        self.space_box.setCurrentText(space)
        self.purity = label(look="bold")
        self.heading = holding(row(self.space_box, self.purity, STRETCH, margin=4, spacing=12))
        self.heading.hide()
        layout = column(self.heading, self.view, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    @property
    def space(self) -> Space:
        return Space(self.space_box.currentText())


class Maps(QWidget):
    linked = Signal(object)  # a Link
    picked = Signal(object)  # a Link or None
    lassoed = Signal(object)  # rows
    opened = Signal(int)  # a row
    spaces_chosen = Signal()

    def __init__(self, items: Items) -> None:
        super().__init__()
        self.camera = Camera(self)
        self.main, self.second = Pane(self.camera, Space.ISERCA), Pane(self.camera, Space.PCA)
        self.panes = (self.main, self.second)
        self.view = self.main.view
        self.setFocusProxy(self.view)
        self.pointed_row: int | None = None
        self.grouping: Grouping | None = None
        self.borrowed = False  # the main map shows something other than its space's own axes
        self._hint = ""
        self._coloring = plain(0)
        self._spotlit: Ints | None = None
        for pane in self.panes:
            for name in ("linked", "picked", "lassoed", "opened"):
                getattr(pane.gestures, name).connect(getattr(self, name))
            pane.gestures.hovered.connect(partial(self._hover, pane))
            pane.gestures.began.connect(lambda advice: self.view.show_hint(advice or self._hint))
            pane.space_box.currentIndexChanged.connect(self.spaces_chosen)
        self.row = row(self.second, self.main, spacing=1)
        self.row.setStretch(0, 1)
        self.row.setStretch(1, 1)
        self.setLayout(self.row)
        self.second.hide()
        self.show_items(items)

    @property
    def comparing(self) -> bool:
        return not self.second.isHidden()

    @property
    def spaces(self) -> tuple[Space, ...]:
        return (self.main.space, self.second.space) if self.comparing else (self.main.space,)

    def compare(self, on: bool) -> None:
        self.second.setVisible(on)
        for pane in self.panes:
            pane.heading.setVisible(on)
        if on and self.view.n_rows:  # so that the second map starts out turned like the first
            self.second.view.show_layout(self.view.motion.target.T, align=False)
            self.second.view.motion.finish()
        self.spaces_chosen.emit()

    def show_items(self, items: Items) -> None:
        self._items = items
        for pane in self.panes:
            pane.view.points.pictures = items.tiles if items.has_pictures else None

    def show_layout(self, layout: Layout) -> None:
        for pane, follows in ((self.main, not self.borrowed), (self.second, self.comparing)):
            if follows and pane.space == layout.space:
                pane.view.note = layout.note
                pane.view.show_layout(layout.points, align=not layout.note)

    def show_purity(self, purity: Purity) -> None:
        for pane in self.panes:
            score = purity.spaces.get(pane.space)
            kind = "Purity" if purity.truth else "Estimated purity"
            pane.purity.setText(f"{kind} {score.p7:.2f}" if score else "")

    def show_coloring(self, coloring: Coloring) -> None:
        self._coloring = coloring
        if self._spotlit is not None:
            codes = np.full_like(coloring.codes, BLANK)
            codes[self._spotlit] = coloring.codes[self._spotlit]
            coloring = replace(coloring, codes=codes)
        for pane in self.panes:
            pane.view.show_coloring(coloring)

    def spotlight(self, rows: Ints | None) -> None:
        """Gray out all other rows, and ring these if they are few enough to be missed."""
        self._spotlit = rows
        few = rows is not None and len(rows) <= _MOST_RINGED
        self.set_overlay("spotlight", marks.rings(rows) if rows is not None and few else None)
        self.show_coloring(self._coloring)

    def show_links(self, pairs: Mapping[tuple[int, int], bool]) -> None:
        for pane in self.panes:
            pane.view.show_links(pairs)

    def show_hint(self, hint: str) -> None:
        self._hint = hint
        self.view.show_hint(hint)

    def set_overlay(self, name: str, overlay: Overlay | None) -> None:
        for pane in self.panes:
            pane.view.set_overlay(name, overlay)

    def set_tool(self, tool: Tool) -> None:
        for pane in self.panes:
            pane.gestures.tool = tool
            pane.gestures.cancel()

    def show_samples(self, on: bool) -> None:
        for pane in self.panes:
            pane.view.points.samples = on
            pane.view.redraw()

    def magnify(self, factor: float) -> None:
        for pane in self.panes:
            pane.view.points.magnify = factor
            pane.view.redraw()

    def zoom(self, factor: float) -> None:
        self.camera.zoom_about(self.camera.center, factor)

    def cancel_gesture(self) -> bool:
        return self.main.gestures.cancel() | self.second.gestures.cancel()

    def point_at(self, row: int | None) -> None:
        """Ring a row in both maps."""
        if row != self.pointed_row:
            self.pointed_row = row
            self.set_overlay("pointed", None if row is None else marks.rings(np.array([row]), 2))

    def _hover(self, pane: Pane, row: int | None, pointer: QPointF) -> None:
        if row is not None:
            pane.view.set_overlay("card", None)  # so that it goes back on top
            pane.view.set_overlay("card", hover.card(self._items, row, pointer, self._status(row)))
        elif self.pointed_row is not None:
            pane.view.set_overlay("card", None)
        self.point_at(row)

    def _status(self, row: int) -> str:
        grouping = self.grouping
        if grouping is None or row >= len(grouping.labels) or len(grouping.groups) < 2:
            return ""
        if grouping.labels[row] < 0:
            return "Set aside"
        name = grouping.by_key[int(grouping.labels[row])].name
        if row in grouping.unfamiliar:
            return "Unlike any group"
        if grouping.origin[row] != Origin.PREDICTED:
            return f"{name} ({Origin(grouping.origin[row]).name.lower()})"
        return f"{name}, {grouping.confidence[row]:.0%} sure"
