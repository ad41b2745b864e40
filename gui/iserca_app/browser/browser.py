"""Lists a queue, a group, a lasso or a search, and holds it still while the user works on it."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from time import monotonic

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QFrame

from iserca.arrays import Ints, Mask
from iserca.browsing.cells import Cells
from iserca.browsing.labels import ShownLabels
from iserca.browsing.listing import Filter, Listing, Order, Picked
from iserca.browsing.queues import Queue, strays_first
from iserca.edits import Edit, RemoveRows, parts
from iserca.errors import InputError, counted
from iserca.session.result import Grouped
from iserca.session.session import Session
from iserca_app.browser.forms import Gallery, RowTable
from iserca_app.browser.grid import Grid
from iserca_app.browser.heading import Heading
from iserca_app.browser.verdicts import Verdicts
from iserca_app.items import Items
from iserca_app.panels.choices import described
from iserca_app.panels.picture_view import PictureView
from iserca_app.widgets import column, row

_KEPT_PLACES = 10  # each holds arrays as long as the table
_ADVICE = {
    Queue.REVIEW: "Select the strays, then press Enter",
    Queue.SUSPECTS: "Click a suggestion to take it",
    Queue.DISAGREEMENTS: "Click their label to take it",
    Queue.NO_FIT: "They may be of a kind that has no group yet",
}


@dataclass(frozen=True, eq=False)
class _Place:
    """Somewhere to come back to."""

    listing: Listing
    chosen: Mask
    top: int


class Browser(QFrame):
    listed = Signal()
    left = Signal()  # a lasso is dealt with, and the map is next

    def __init__(self, session: Session, items: Items) -> None:
        super().__init__()
        self.setObjectName("card")
        self._session, self._items, self._cells = session, items, Cells(session)
        self.filter = Filter()
        self.shown_at = 0.0
        self._shared = session.selection
        self._problem = ""
        self._came_from: _Place | None = None
        self._undone_to: deque[tuple[int, _Place]] = deque(maxlen=_KEPT_PLACES)  # by cursor
        self.grid = Grid(RowTable(items))
        self.verdicts = Verdicts(session, self.grid)
        self.heading, self._preview = Heading(), PictureView()
        body = row(self.grid, self._preview)
        body.setStretch(0, 4)
        body.setStretch(1, 1)
        self.setLayout(layout := column(self.heading, body, self.verdicts, margin=6, spacing=4))
        layout.setStretch(1, 1)
        self.setFocusProxy(self.grid)
        self._wire()
        self.show_items(items)

    @property
    def has_keys(self) -> bool:
        return self.isVisible() and self.isAncestorOf(QApplication.focusWidget() or self.window())

    def show_items(self, items: Items) -> None:
        self._items = items
        self.grid.form = Gallery(items) if items.has_pictures else RowTable(items)
        self._preview.setVisible(items.has_pictures)
        self.heading.show_items(items)
        self.grid.form.size = self.heading.size_slider.value()
        self._show(self._place)

    def show_scope(self, scope: Queue | Picked | int) -> None:
        """A key stands for that group. Picked rows are a detour, with a way back."""
        is_detour = isinstance(scope, Picked) and not scope.lassoed
        self._came_from = (self._came_from or self._place) if is_detour else None
        self.filter = Filter(scope)
        self.verdicts.name_box.setText("")  # it was meant for other rows
        self.refresh()

    def awaited(self) -> Callable[[Picked], None]:
        """For rows that a worker is finding. They are dropped if the user has gone on by then."""
        listing, chosen = self.grid.listing, self.grid.chosen

        def show(picked: Picked) -> None:
            if self.grid.listing is listing and np.array_equal(self.grid.chosen, chosen):
                self.show_scope(picked)
                self.setFocus()

        return show

    def refresh(self, top: int = 0) -> None:
        """List the rows anew, from the latest result."""
        listing, self._problem = None, ""
        try:
            if self._session.grouping:
                # A gallery's page depends on whether its tiles show a suggestion.
                self.grid.form.scope = self.filter.scope
                worded, page = self._items.worded_columns, self.grid.page
                listing = Listing.of(self.filter, self._cells, worded, page)
        except InputError as error:
            self._problem = str(error)
        self._show(_Place(listing, np.zeros(len(listing.rows), bool), top) if listing else None)

    def find_row(self) -> None:
        if self.filter.scope != Queue.ALL:
            self.show_scope(Queue.ALL)
        self.heading.search_box.setFocus()
        self.heading.search_box.selectAll()

    def step_back(self) -> bool:
        """Give up the selection, the search or the detour. False if there is none."""
        scope = self.filter.scope
        if self.grid.chosen.any() and not (isinstance(scope, Picked) and scope.lassoed):
            self.grid.choose(False)
        elif self.filter.query:
            self.heading.search_box.setText("")
            self._search("")
        elif self._came_from:
            self._go_back()
        elif scope != Queue.ALL:
            self.show_scope(Queue.ALL)
        else:
            return False
        return True

    def sort(self, by: Order) -> None:
        """Again for the other way round."""
        order = replace(by, descending=self.filter.order == by)
        if listing := self.grid.listing:
            listing, selected = listing.sorted(order, self._cells), self.verdicts.selected
            self._show(_Place(listing, np.isin(listing.rows, selected), 0))

    def _wire(self) -> None:
        session, grid, heading = self._session, self.grid, self.heading
        heading.searched.connect(self._search)
        heading.entered.connect(self._leave_search)
        heading.sorted.connect(self.sort)
        heading.back_wanted.connect(self._go_back)
        heading.refresh_wanted.connect(self.refresh)
        heading.size_slider.valueChanged.connect(self._resize_rows)
        grid.horizontalHeader().sectionClicked.connect(lambda at: self.sort(grid.form.orders[at]))
        grid.roomier.connect(self._refill_page)
        grid.chose.connect(self._share_selection)
        grid.pointed.connect(self._preview_row)
        self.verdicts.deciding.connect(self._remember_place)
        self.verdicts.page_done.connect(self._turn_page)
        session.on_view.connect(self._follow_view)
        session.on_edit.connect(self._follow_edit)
        session.on_grouped.connect(self._follow_result)
        session.on_rebuild.connect(self._start_over)

    @property
    def _place(self) -> _Place | None:
        grid = self.grid
        return _Place(grid.listing, grid.chosen, grid.top) if grid.listing else None

    def _show(self, place: _Place | None) -> None:
        if place:
            self.filter = place.listing.filter
            place.listing.labels.follow_edits()
            self.grid.show_listing(place.listing, place.chosen, place.top)
        else:
            self.grid.show_listing(None, None, 0)
        scope, order, orders = self.filter.scope, self.filter.order, list(self.grid.form.orders)
        self.heading.show_filter(self.filter)
        header, ways = self.grid.horizontalHeader(), list(Qt.SortOrder)
        by = order and replace(order, descending=False)
        header.setSortIndicatorShown(by in orders)
        if order and by in orders:
            header.setSortIndicator(orders.index(by), ways[order.descending])
        self._preview_row(int(self.grid.rows[self.grid.top]) if len(self.grid.rows) else None)
        self._session.isolate(scope if isinstance(scope, int) else None)
        self.shown_at = monotonic()
        self.listed.emit()

    def _describe(self) -> None:
        grid, scope, grouping = self.grid, self.filter.scope, self._session.grouping
        listing, noun, n_selected = grid.listing, self._items.noun, int(grid.chosen.sum())
        title = scope.title if isinstance(scope, Picked) else str(scope).replace("row", noun)
        advice = _ADVICE.get(scope, "") if isinstance(scope, Queue) else ""
        keys = [scope] if isinstance(scope, int) else []
        if listing and scope == Queue.REVIEW:
            keys = np.unique(listing.labels.grouping.labels[grid.rows]).tolist()
        if listing and grouping and len(keys) == 1:
            is_on_show = keys[0] in grouping.by_key
            name = described(self._session, keys[0]) if is_on_show else listing.labels.name(keys[0])
            title = f"Are these all {name}?" if scope == Queue.REVIEW else name
            if is_on_show and not grouping.by_key[keys[0]].named:
                title, advice = name, "N drops strays, T names the rest"
        if listing and listing.in_part:
            advice = "As part of longer words"
        elif isinstance(scope, Picked) and scope.lassoed:
            advice = "Click or sweep to drop strays, then type a name"
        elif isinstance(scope, Picked) and scope.sets is not None:
            advice = "A click selects a whole set"
        parts = [
            counted(len(grid.rows), noun),
            f"{n_selected:,} selected" * bool(n_selected),
            advice,
        ]
        if not len(grid.rows):
            parts = [f"No {noun}s" if listing else "Getting ready…"]
            parts += ["Try By meaning"] * bool(self.filter.query and self._items.has_texts)
        self.heading.tell(title, self._problem or " · ".join(filter(None, parts)))
        self.heading.back_button.setVisible(self._came_from is not None)
        is_stale = listing is not None and listing.labels.grouping is not grouping
        self.heading.refresh_button.setVisible(is_stale and scope != Queue.REVIEW)

    def _search(self, query: str) -> None:
        if query != self.filter.query:
            self.filter = replace(self.filter, query=query)
            self.refresh()

    def _leave_search(self) -> None:
        self.setFocus()
        self.shown_at = monotonic()

    def _go_back(self) -> None:
        place, self._came_from = self._came_from, None
        self._show(place)

    def _resize_rows(self, size: int) -> None:
        self.grid.form.size = size
        self.grid.lay_out(self.grid.top)
        self._refill_page()

    def _refill_page(self) -> None:
        """After the room for rows has changed."""
        if self.filter.scope == Queue.REVIEW and not self.grid.chosen.any():
            self.refresh()

    def _preview_row(self, row: int | None) -> None:
        if row is not None and self._items.has_pictures:
            self._preview.show_picture(self._items.picture(row))

    def _remember_place(self) -> None:
        if place := self._place:
            self._undone_to.append((self._session.cursor, place))

    def _turn_page(self) -> None:
        """Rows that are done leave a queue. Other listings keep them, and scroll on."""
        scope = self.filter.scope
        if self.verdicts.is_lasso:
            self.show_scope(Queue.ALL)
            self.left.emit()
        elif isinstance(scope, Queue) and scope not in (Queue.ALL, Queue.ASIDE):
            self.refresh(self.grid.top)
        else:
            self.grid.scroll_to(self.grid.on_screen.stop)
            self.shown_at = monotonic()

    def _share_selection(self) -> None:
        self._shared = self.verdicts.selected
        self._session.select(self._shared)
        self._describe()

    def _follow_view(self) -> None:
        session, scope = self._session, self.filter.scope
        if not session.grouping:
            return
        if not np.array_equal(session.selection, self._shared):
            self._show_lassoed(session.selection[session.annotations.usable[session.selection]])
        elif session.focus not in (None, scope):
            self.show_scope(session.focus)

    def _show_lassoed(self, rows: Ints) -> None:
        if len(rows):
            self.show_scope(Picked("Lassoed", strays_first(rows, ShownLabels(self._session)), True))
        self.grid.choose(bool(len(rows)))
        if len(rows):
            self.verdicts.type_name()

    def _follow_edit(self, edit: Edit | None) -> None:
        cursor, undone = self._session.cursor, None
        while self._undone_to and self._undone_to[-1][0] >= cursor:
            at, place = self._undone_to.pop()
            undone = place if at == cursor else None
        if undone:  # back to the rows that the undone edit was about
            self._show(undone)
        elif any(isinstance(part, RemoveRows) for part in parts(*filter(None, [edit]))):
            self.refresh(self.grid.top)
        else:
            self._repaint()

    def _follow_result(self, grouped: Grouped) -> None:
        in_hand = self.has_keys or self.underMouse() or self.grid.chosen.any()
        if not len(self.grid.rows) or (self.filter == Filter() and not in_hand):
            self.refresh(self.grid.top)
        else:
            self._repaint()

    def _repaint(self) -> None:
        if self.grid.listing:
            self.grid.listing.labels.follow_edits()
        self.grid.viewport().update()
        self.verdicts.count()
        self._describe()

    def _start_over(self) -> None:
        self._cells, self._came_from = Cells(self._session), None
        self._undone_to.clear()
        self.filter = Filter(
            self.filter.scope if isinstance(self.filter.scope, Queue) else Queue.ALL
        )
        self._show(None)
