"""Joins the card, the browser and the sidebar, and decides which of the first two gets a key."""

from collections.abc import Callable
from functools import partial
from time import monotonic

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QWidget

from iserca.browsing.listing import Picked
from iserca.browsing.queues import Queue
from iserca.session.looks import DIGITS
from iserca.session.session import Session
from iserca_app.actions import Actions
from iserca_app.browser.browser import Browser
from iserca_app.browser.verdicts import Verdicts
from iserca_app.groups.sidebar import Sidebar
from iserca_app.items import Items
from iserca_app.panels.card import Card


class Desk(QObject):
    # Seconds. Nobody reads this fast: an earlier key was meant for what was on show before.
    reaction_time = 0.2

    def __init__(self, parent: QWidget, session: Session, items: Items, actions: Actions) -> None:
        super().__init__(parent)
        self._session, self.items = session, items
        self.card, self.browser = Card(session, items), Browser(session, items)
        self.sidebar = Sidebar(session, items, actions)
        self._accept = actions["accept"]
        self.browser.heading.tall_button.setDefaultAction(actions["tall"])
        self.sidebar.opened.connect(self.browser.show_scope)
        self.sidebar.picked.connect(self.browser.setFocus)
        self.browser.listed.connect(lambda: self.sidebar.mark(self.browser.filter.scope))
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._mark_keys)
        answers: dict[str, Callable[[Card | Verdicts], object]] = {
            "accept": lambda panel: panel.accept(),
            "yes": lambda panel: panel.yes(),
            "no": lambda panel: panel.no(),
            "unsure": lambda panel: panel.unsure(),
            "set_aside": lambda panel: panel.set_aside(),
        }
        actions.bind({name: partial(self._answer, act) for name, act in answers.items()})
        actions.bind({"find": self.browser.find_row, "rename": self.sidebar.rename})
        actions.bind({"review": partial(self.open, Queue.REVIEW)})
        actions.bind({"type_name": lambda: self.keyed.type_name()})
        self.card.name_box.passed.connect(partial(self._answer, answers["accept"]))
        self.browser.verdicts.name_box.passed.connect(partial(self._answer, answers["accept"]))
        for digit in DIGITS:
            QShortcut(digit, parent, autoRepeat=False).activated.connect(
                partial(self._digit, digit)
            )

    @property
    def keyed(self) -> Card | Verdicts:
        """The browser has the keys while it or the list of groups has the focus."""
        is_browsing = self.browser.has_keys or self.sidebar.list.hasFocus()
        return self.browser.verdicts if is_browsing else self.card

    def open(self, scope: Queue | Picked) -> None:
        self.browser.show_scope(scope)
        self.browser.setFocus()

    def show_items(self, items: Items) -> None:
        self.items = items
        self.card.show_items(Items(self._session, show_truth=False))
        self.browser.show_items(items)
        self.sidebar.show_items(items)

    def step_back(self) -> bool:
        """Esc. False if there is nothing in the browser to give up."""
        focus, verdicts = QApplication.focusWidget(), self.browser.verdicts
        if focus is verdicts.name_box and not verdicts.is_lasso:
            self.browser.setFocus()
            return True
        is_typing = isinstance(focus, QLineEdit) and not self.browser.has_keys
        return not is_typing and self.browser.step_back()

    def _digit(self, digit: str) -> None:
        self._answer(lambda panel: panel.digit(digit))

    def _answer(self, act: Callable[[Card | Verdicts], object]) -> None:
        shown_at = self.card.shown_at if self.keyed is self.card else self.browser.shown_at
        if monotonic() - shown_at >= self.reaction_time:
            act(self.keyed)

    def _mark_keys(self) -> None:
        on_card = self.keyed is self.card
        is_typing = isinstance(QApplication.focusWidget(), QLineEdit | QAbstractSpinBox)
        self._accept.setEnabled(not is_typing)  # a text box would not get its Enter
        # Whoever is typing names can click rows in between, and the letters stay letters.
        is_naming = self.browser.verdicts.name_box.hasFocus()
        policy = Qt.FocusPolicy.NoFocus if is_naming else Qt.FocusPolicy.StrongFocus
        self.browser.grid.setFocusPolicy(policy)
        for each in self.card.choice_buttons:
            each.has_keys = on_card
        for panel, has_keys in ((self.card, on_card), (self.browser, not on_card)):
            if panel.property("keys") != has_keys:
                panel.setProperty("keys", has_keys)
                panel.style().polish(panel)
                panel.update()
