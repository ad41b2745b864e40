"""The main map, and beside it a second one that shares its camera, colors and links."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QTimer, Signal
from PySide6.QtWidgets import QWidget

from iserca.annotations.fold import REMOVED
from iserca.arrays import Ints
from iserca.edits import Edit, Link, PairEdit
from iserca.session.result import Layout, Purity
from iserca.session.session import Session
from iserca.spaces import Space
from iserca_app.items import Items
from iserca_app.jobs import live
from iserca_app.map import hover, marks
from iserca_app.map.camera import Camera
from iserca_app.map.coloring import Coloring, plain
from iserca_app.map.gestures import Tool
from iserca_app.map.pane import Pane
from iserca_app.map.points import Emphasis
from iserca_app.map.space_choice import SpaceBox
from iserca_app.map.view import Overlay
from iserca_app.state.learning import Learning
from iserca_app.widgets import row

_MOST_RINGED = 70
_DWELL_MS = 60  # a pointer that only passes over a point does not ask for its neighbors


class Maps(QWidget):
    """Shows the session's result, selection and focus, and makes the edits that are drawn."""

    picked = Signal(object)  # a Link or None
    opened = Signal(int)  # a row
    spaces_chosen = Signal()

    def __init__(self, session: Session, learning: Learning, items: Items) -> None:
        super().__init__()
        self._session, self._learning = session, learning
        self.camera = Camera(self)
        self.panes = self.main, self.second = Pane(self.camera), Pane(self.camera)
        self.view = self.main.view
        self.space_box = SpaceBox()  # the main map's, for the toolbar
        self.pointed_row: int | None = None
        self.borrowed = False  # the main map shows something other than its space's own axes
        self._hint = ""
        self._coloring = plain(0)
        self._spotlit: Ints | None = None
        self._dwell = QTimer(self, singleShot=True, interval=_DWELL_MS)
        self.row = row(self.second, self.main, spacing=1)
        self.row.setStretch(0, 1)
        self.row.setStretch(1, 1)
        self.setLayout(self.row)
        self.setFocusProxy(self.view)
        self.second.space_box.choose(Space.PCA)
        self.second.hide()
        self.show_items(items)
        self._wire()

    def _wire(self) -> None:
        for pane in self.panes:
            for name in ("picked", "opened"):
                getattr(pane.gestures, name).connect(getattr(self, name))
            pane.gestures.linked.connect(self._link)
            pane.gestures.lassoed.connect(self._session.select)
            pane.gestures.named.connect(self._isolate)
            pane.gestures.hovered.connect(partial(self._hover, pane))
            pane.gestures.began.connect(lambda advice: self.view.show_hint(advice or self._hint))
            pane.space_box.currentIndexChanged.connect(self.spaces_chosen)
            pane.columns_chosen.connect(self._learning.show_columns)
        self.space_box.currentIndexChanged.connect(self.main.space_box.setCurrentIndex)
        self.main.space_box.currentIndexChanged.connect(self.space_box.setCurrentIndex)
        self.spaces_chosen.connect(lambda: self._learning.show(*self.spaces))
        self._dwell.timeout.connect(self._ask_for_neighbors)
        self._session.on_layout.connect(self._show_layout)
        self._session.on_purity.connect(self._show_purity)
        self._session.on_edit.connect(self._show_edit)
        self._session.on_rebuild.connect(self._forget_rows)
        self._session.on_view.connect(self._show_view)

    @property
    def comparing(self) -> bool:
        return not self.second.isHidden()

    @property
    def spaces(self) -> tuple[Space, ...]:
        return (self.main.space, self.second.space) if self.comparing else (self.main.space,)

    def show_space(self, space: str) -> None:
        self.space_box.choose(space)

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
            pane.view.texts = items.text if items.has_texts else None

    def show_coloring(self, coloring: Coloring) -> None:
        self._coloring = coloring
        self._show_emphasis()

    def spotlight(self, rows: Ints | None) -> None:
        """Fade all other rows."""
        self._spotlit = rows
        self._show_emphasis()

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

    def hide_layers(self, layers: set[str]) -> None:
        for pane in self.panes:
            pane.view.hidden = layers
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
        """Ring a row in both maps, and mark its neighbors."""
        if row != self.pointed_row:
            self.pointed_row = row
            self.set_overlay("neighbors", None)
            self.set_overlay("pointed", None if row is None else marks.rings(np.array([row]), 2))
            self._dwell.start()

    def _link(self, link: Link) -> None:
        self._session.apply(link)
        for pane in self.panes if self.comparing else (self.main,):
            if pane.view.ready and pane.space.measured == Space.ISERCA:
                pane.view.motion.tug(link.a, link.b, link.same)

    def _isolate(self, key: int) -> None:
        """A second click shows all rows again."""
        session = self._session
        if self._coloring.of_groups:
            session.isolate(None if key == session.focus else key)
        else:
            rows = np.flatnonzero(self._coloring.keys == key)
            session.select(rows[:0] if np.array_equal(rows, session.selection) else rows)

    def _forget_rows(self) -> None:
        self._spotlit = self.pointed_row = None
        for pane in self.panes:
            pane.gestures.cancel()
            pane.view.forget_rows()

    def _show_layout(self, layout: Layout) -> None:
        if self.space_box.space is None:  # the default has been found, and stays from now on
            self.blockSignals(True)
            self.show_space(layout.space)
            self.blockSignals(False)
            self._learning.spaces = self.spaces
        for pane, follows in ((self.main, not self.borrowed), (self.second, self.comparing)):
            if follows and pane.space == layout.space:
                pane.show_layout(layout)

    def _show_purity(self, purity: Purity) -> None:
        for pane in self.panes:
            pane.show_purity(purity)

    def _show_edit(self, edit: Edit | None) -> None:
        if not isinstance(edit, PairEdit):
            self._show_emphasis()
        for pane in self.panes:
            pane.view.show_links(self._session.annotations.pairs)

    def _show_view(self) -> None:
        self._show_emphasis()
        if len(self._session.selection) == 1:
            self.view.reveal(int(self._session.selection[0]))

    def _show_emphasis(self) -> None:
        session, coloring = self._session, self._coloring
        group_of, selected = session.annotations.group_of, session.selection
        if len(coloring.codes) != len(group_of):  # the rows have changed; their colors follow
            return
        lit = self._spotlit
        if lit is None and session.focus is not None and session.grouping:
            lit = np.flatnonzero(session.grouping.labels == session.focus)
        if len(selected) > _MOST_RINGED or (lit is None and len(selected) > 1):
            lit = selected
        emphasis = np.where(group_of >= 0, Emphasis.CONFIRMED, Emphasis.PLAIN).astype(np.uint8)
        if lit is not None:
            is_faded = np.ones(len(emphasis), bool)
            is_faded[lit[lit < len(emphasis)]] = False
            emphasis[is_faded] = Emphasis.FADED
        emphasis[group_of == REMOVED] = Emphasis.HIDDEN
        self.set_overlay(
            "selected", marks.rings(selected) if len(selected) <= _MOST_RINGED else None
        )
        for pane in self.panes:
            pane.view.focus = session.focus if coloring.of_groups else None
            pane.view.show_coloring(coloring, emphasis)

    def _hover(self, pane: Pane, row: int | None, pointer: QPointF) -> None:
        self.point_at(row)
        pane.view.card = None
        if row is not None:
            status = hover.status(self._session.grouping, row)
            pane.view.card = hover.card(self._items, row, pointer, status, pane.gestures.link_start)
        pane.view.update()

    def _ask_for_neighbors(self) -> None:
        def show(row: int, found: list[Ints]) -> None:
            for pane, rows in zip(self.panes, found, strict=False):
                if row == self.pointed_row:
                    pane.view.set_overlay("neighbors", marks.neighbors(row, rows))

        if (row := self.pointed_row) is not None and self.view.ready and not self.borrowed:
            job = partial(live.true_neighbors, row=row, spaces=self.spaces)
            self._learning.query(job, partial(show, row))
