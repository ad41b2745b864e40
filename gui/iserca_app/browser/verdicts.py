"""What can be said about the rows in the browser. Each control says how many it acts on."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from iserca.arrays import Ints
from iserca.browsing.listing import Picked
from iserca.browsing.queues import Queue
from iserca.edits import Edit, Release, RemoveRows, SetAside, Source
from iserca.session import group_edits
from iserca.session.session import NO_ROWS, Session
from iserca.snapshot import NO_GROUP
from iserca_app.browser.grid import Grid
from iserca_app.panels import choices
from iserca_app.panels.name_box import NameBox
from iserca_app.widgets import STRETCH, button, menu_button, row, tooltip


class Verdicts(QWidget):
    """Enter accepts the rows on the screen. All else acts on the selected rows alone."""

    deciding = Signal()  # an edit follows
    page_done = Signal()
    similar_wanted = Signal(object)  # rows

    def __init__(self, session: Session, grid: Grid) -> None:
        super().__init__()
        self._session, self._grid = session, grid
        self.choices: list[choices.Choice] = []
        self._recent: list[int] = []  # keys of the groups that rows were last moved to
        self.accept_button = button("", self.accept, look="primary")
        self.accept_button.setMinimumWidth(
            self.fontMetrics().horizontalAdvance("Accept 00, reject 00") + 26
        )
        self.name_box = NameBox("")
        self.name_box.setFixedWidth(self.fontMetrics().horizontalAdvance("Move 1,000 to… (T)") + 14)
        self.name_box.entered.connect(self._name)
        self.choice_buttons = [
            choices.ChoiceButton(session, self.put) for _ in range(choices.N_CHOICES)
        ]
        tip = "The selected rows, or else those on the screen, get the labels under “Or else”"
        self.suggested_button = button("", self._take_suggestions, tip=tip)
        self.no_button = button("", self.no, tip="They are not of the group shown (N)")
        self.aside_button = button("", self.set_aside, tip="They are unusable (X)")
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._fill_menu)
        moving = (self.suggested_button, self.name_box, *self.choice_buttons)
        others = (self.no_button, self.aside_button, menu_button("More", self.menu))
        self.setLayout(row(self.accept_button, *moving, STRETCH, *others, spacing=4))
        grid.chose.connect(self._offer)
        grid.moved.connect(self.count)
        grid.suggestion_taken.connect(self._take_suggestion)

    @property
    def selected(self) -> Ints:
        return self._grid.rows[self._grid.chosen]

    @property
    def page(self) -> tuple[Ints, Ints]:
        """Of the rows on the screen: those to accept, and the selected ones, to reject."""
        grid, listing = self._grid, self._grid.listing
        if listing is None:
            return NO_ROWS, NO_ROWS
        rows, chosen = grid.rows[grid.on_screen], grid.chosen[grid.on_screen]
        has_label = listing.labels.keys[rows] != NO_GROUP
        return rows[listing.waiting(rows) & ~chosen], rows[chosen & has_label]

    def accept(self) -> None:
        kept, crossed = self.page
        if not self.accept_button.isEnabled() or not self._grid.listing:
            return
        if self.is_lasso:
            self._decide(group_edits.confirm(self._session, self.selected))
            return
        if len(kept):
            self._decide(self._grid.listing.verdict(kept, crossed))
        self.page_done.emit()

    def yes(self) -> None:
        if self._grid.listing and len(self.selected):
            self._decide(self._grid.listing.verdict(self.selected, NO_ROWS))

    def no(self) -> None:
        if self._grid.listing and len(self.selected):
            self._decide(self._grid.listing.verdict(NO_ROWS, self.selected))

    def unsure(self) -> None:
        self._grid.choose(False)

    def set_aside(self) -> None:
        if len(self.selected):
            self._decide(SetAside(self.selected))

    def put(self, key: int) -> None:
        if len(self.selected):
            self._recent = [key, *self._recent[: choices.N_CHOICES]]
            self._decide(group_edits.put_into(self._session, self.selected, key))

    def digit(self, digit: str) -> None:
        if (key := choices.meant_by(self._session, digit, self.choices)) is not None:
            self.put(key)
        elif len(self.selected):
            self.type_name()
            self.name_box.setText(digit)

    def type_name(self) -> None:
        self.name_box.setFocus()

    def similar(self) -> None:
        if len(self.selected):
            self.similar_wanted.emit(self.selected)

    def count(self) -> None:
        (kept, crossed), n_selected = self.page, int(self._grid.chosen.sum())
        scope = self._grid.form.scope
        is_audit = scope in (Queue.SUSPECTS, Queue.DISAGREEMENTS)
        verb, n_suggested = "Keep" if is_audit else "Accept", len(self._suggestible)
        self.suggested_button.setText(f"Take {n_suggested:,} suggested")
        self.suggested_button.setEnabled(bool(n_suggested))
        self.suggested_button.setVisible(is_audit)
        text = f"{verb} {len(kept)}" + f", reject {len(crossed)}" * bool(len(crossed))
        tip = "The rows on the screen have the labels shown, and the selected ones do not (Enter)"
        can = bool(len(kept) or (len(self._grid.rows) and not n_selected))
        if self.is_lasso:
            text, can = f"Confirm {n_selected:,} as one kind", bool(n_selected)
            tip = "The selected rows are one group, with or without a name (Enter)"
        elif can and not len(kept):
            text, tip = "Next page", "Nothing on the screen is left to accept (Enter)"
        self.accept_button.setText(text)
        self.accept_button.setToolTip(tooltip(tip))
        self.accept_button.setEnabled(can)
        number = f" {n_selected:,}" * bool(n_selected)
        naming = f"Name these {len(kept)} (T)" if len(self._nameable) else "Select, then name"
        self.name_box.setPlaceholderText(f"Move{number} to… (T)" if n_selected else naming)
        self.no_button.setText(f"Not this group{number and ':'}{number}")
        self.aside_button.setText(f"Set{number} aside")
        for each in (self.no_button, self.aside_button):
            each.setEnabled(bool(n_selected))

    @property
    def is_lasso(self) -> bool:
        scope = self._grid.form.scope
        return isinstance(scope, Picked) and scope.lassoed

    @property
    def _nameable(self) -> Ints:
        """With nothing selected, a name goes to a page of one group's unreviewed rows."""
        kept, listing = self.page[0], self._grid.listing
        is_one = listing and len(np.unique(listing.labels.keys[kept])) == 1
        return kept if is_one and not self.is_lasso else NO_ROWS

    @property
    def _suggestible(self) -> Ints:
        rows, listing = (
            self.selected if self._grid.chosen.any() else self.page[0],
            self._grid.listing,
        )
        return rows[listing.labels.suggested[rows] != NO_GROUP] if listing else NO_ROWS

    def _offer(self) -> None:
        """Only a change of the selection changes what the digits mean."""
        listing, selected, grouping = self._grid.listing, self.selected, self._session.grouping
        likeliest = listing.likeliest(selected) if listing else []
        keys = [*likeliest, *self._recent] if len(selected) else []
        self.choices = choices.offer(self._session, keys)
        for at, each in enumerate(self.choice_buttons):
            choice = self.choices[at] if at < len(self.choices) else None
            each.show_choice(choice, f"Move {len(selected):,} to {choice.name}" if choice else "")
        groups = grouping.groups if grouping else ()
        ranked = sorted(groups, key=lambda group: (not group.named, group.key not in likeliest))
        # A name is expected to be new for a lasso, and for a page of a group that has none.
        page = NO_ROWS if len(selected) else self._nameable
        own = listing.labels.keys[page] if listing else NO_ROWS
        is_nameless = not any(group.named for group in groups if not len(own) or group.key in own)
        self.name_box.suggest([group.name for group in ranked], self.is_lasso or is_nameless)
        self.count()

    def _name(self, name: str) -> None:
        session, listing, page = self._session, self._grid.listing, self._nameable
        if len(self.selected) or len(page):
            self.name_box.setText("")
        if len(self.selected):
            if group := group_edits.find_group(session, name):
                self.put(group.key)
            else:
                self._decide(group_edits.confirm(session, self.selected, name))
        elif listing and len(page):
            key = int(listing.labels.keys[page[0]])
            self._decide(group_edits.review(session, key, page, NO_ROWS, name))
            self.page_done.emit()

    def _take_suggestion(self, row: int) -> None:
        assert self._grid.listing
        key = int(self._grid.listing.labels.suggested[row])
        others = self._grid.chosen & (self._grid.rows != row)
        self._apply(group_edits.put_into(self._session, np.array([row]), key))
        self._grid.choose(others)

    def _take_suggestions(self) -> None:
        assert self._grid.listing
        is_page = not len(self.selected)
        self._decide(self._grid.listing.as_suggested(self._suggestible))
        if is_page:
            self.page_done.emit()

    def _apply(self, edit: Edit) -> None:
        self.deciding.emit()
        if not self.name_box.hasFocus():
            self._grid.setFocus()
        self._session.apply(edit, Source.DRAWN if self.is_lasso else Source.REVIEW)

    def _decide(self, edit: Edit | None) -> None:
        if edit is None:
            return
        self._apply(edit)
        self._grid.choose(False)
        if self.is_lasso:
            self.page_done.emit()

    def _fill_menu(self) -> None:
        grid, rows, n = self._grid, self.selected, f"{len(self.selected):,}"
        entries: dict[str, Callable[[], object]] = {
            f"Confirm {n} as Labeled\tY": self.yes,
            f"Split {n} Off as a New Group": lambda: self._decide(
                group_edits.split(self._session, rows)
            ),
            f"Take Back What Was Said About {n}": lambda: self._decide(Release(rows)),
            f"Remove {n} from the Project": lambda: self._decide(RemoveRows(rows)),
            f"More Like These {n}\tM": self.similar,
        }
        self.menu.clear()
        for text, act in entries.items():
            self.menu.addAction(text, act).setEnabled(bool(len(rows)))
        self.menu.addSeparator()
        self.menu.addAction(f"Select All {len(grid.rows):,}\tCtrl+A", lambda: grid.choose(True))
        self.menu.addAction("Invert the Selection", lambda: grid.choose(~grid.chosen))
