"""The card: "What is this?" once groups have names, and pairs until then."""

from dataclasses import replace
from time import monotonic

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QBoxLayout, QFrame

from iserca.annotations.answers import ordered
from iserca.arrays import Ints
from iserca.edits import Edit, Link, SetAside, Source, Unsure
from iserca.errors import counted
from iserca.session import group_edits
from iserca.session.looks import DIGITS
from iserca.session.result import Asked, Grouped
from iserca.session.session import Session
from iserca.snapshot import NO_GROUP, Question
from iserca_app.items import Items
from iserca_app.panels import choices
from iserca_app.panels.item_view import ItemView
from iserca_app.panels.name_box import NameBox
from iserca_app.widgets import button, column, holding, label, row, shrinking, tooltip

_OVERDUE_MS = 300  # a shorter wait for the next question is not worth a flicker


class Card(QFrame):
    """A question stays until the next edit, whatever results arrive meanwhile."""

    asked = Signal()

    def __init__(self, session: Session, items: Items) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._session, self._items = session, items
        self.rows: tuple[int, ...] = ()  # one to name or two to compare; none while waiting
        self.choices: list[choices.Choice] = []
        self.shown_at = 0.0
        self._pair: Asked | None = None  # these two are for the present edits
        self._grouped: Grouped | None = None
        self._n_groups: int | None = None  # before the edit whose effect is still to be told
        self._prefers_pairs = self._guided = False
        self._said = ""
        self._build()
        self._overdue = QTimer(self, singleShot=True, interval=_OVERDUE_MS)
        self._overdue.timeout.connect(self._enable)
        session.on_edit.connect(self._expire)
        session.on_asked.connect(self._take_pair)
        session.on_grouped.connect(self._take_groups)
        session.on_rebuild.connect(lambda: self._view.show_rows(()))
        self.show_items(items)
        self._enable()

    @property
    def question(self) -> Question | None:
        """The pair that the learner would ask about."""
        return self._pair.question if self._pair else None

    @property
    def is_current(self) -> bool:
        """Whether the labels and questions of the present edits have arrived."""
        return bool(self._pair and self._grouped)

    def show_items(self, items: Items) -> None:
        self._items = items
        self._view.show_items(items)
        way = QBoxLayout.Direction  # side by side, the choices leave more room to a picture
        self._choices.setDirection(way.LeftToRight if items.has_pictures else way.TopToBottom)

    def guide(self, guided: bool) -> None:
        """Lessons and talks ask about pairs, with nothing else to press."""
        if guided != self._guided:
            self._guided = guided
            self._ask_anew()

    def accept(self) -> None:
        if self.choices:
            self.put(self.choices[0].key)

    def yes(self) -> None:
        if len(self.rows) == 2:
            self._answer(Link(self.rows[0], self.rows[1], True), "Same")
        self.accept()

    def no(self) -> None:
        if len(self.rows) == 2:
            self._answer(Link(self.rows[0], self.rows[1], False), "Different")
        elif self.choices:
            first = self.choices[0]
            self._answer(group_edits.exclude(self._session, self._row, first.key), "Ruled out")

    def unsure(self) -> None:
        """A single row is skipped by way of a pair with a labeled row, which no link joins."""
        annotations, rows = self._session.annotations, self.rows
        others = (int(row) for row in np.argsort(annotations.group_of < 0, kind="stable"))
        free = (b for b in others if b != rows[0] and ordered(rows[0], b) not in annotations.pairs)
        if rows and (other := rows[1] if len(rows) == 2 else next(free, None)) is not None:
            self._answer(Unsure(rows[0], other), "Skipped")

    def set_aside(self) -> None:
        if self.rows:
            self._answer(SetAside(self._row), "Set aside")

    def put(self, key: int) -> None:
        if self.rows:
            self._answer(group_edits.put_into(self._session, self._row, key), "Labeled")

    def digit(self, digit: str) -> None:
        """One that no group has is a new name: at once where names are digits, else to confirm."""
        names = {group.name for group in self._session.annotations.groups.values()} - {None}
        if (key := choices.meant_by(self._session, digit, self.choices)) is not None:
            self.put(key)
        elif names <= set(DIGITS):
            self._name(digit)
        elif choices.lasting_digits(self._session) is not None:
            self.type_name()
            self.name_box.setText(digit)

    def type_name(self) -> None:
        self.name_box.setFocus()

    def _build(self) -> None:
        self.title = shrinking(label("Getting ready…", look="bold"))
        self._switch = button("", self._switch_kind, look="quiet")
        self._switch.hide()
        self._view = ItemView()
        self.choice_buttons = [
            choices.ChoiceButton(self._session, self.put) for _ in range(choices.N_CHOICES)
        ]
        self.pair_buttons = [
            button("Same (Y)", self.yes, tip="A must-link"),
            button("Different (N)", self.no, tip="A cannot-link"),
            button("Unsure (U)", self.unsure, tip="Nothing is learned from it"),
        ]
        self._choices = column(*map(shrinking, self.choice_buttons), spacing=3)
        self._naming = holding(self._choices)
        self._naming.hide()
        self._pairing = holding(row(*self.pair_buttons))
        self.name_box = NameBox("Know what A is? (T)")
        self.name_box.setToolTip(tooltip("Type any part of a name. Esc brings back the keys."))
        self.name_box.entered.connect(self._name)
        self._skip = button("Skip", self.unsure, look="quiet", tip="Nothing is learned (U)")
        self._skip.hide()
        aside = button("Set aside", self.set_aside, look="quiet", tip="It is unusable (X)")
        self.extras = holding(row(self.name_box, self._skip, aside, spacing=2))
        self.effect = shrinking(label(tone="muted"))
        heading = row(self.title, self._switch)
        heading.setStretch(0, 1)
        parts = (heading, self._view, self._naming, self._pairing, self.extras, self.effect)
        layout = column(*parts, margin=10, spacing=5)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setMinimumWidth(self._pairing.sizeHint().width() + 24)  # in either kind of question

    @property
    def _row(self) -> Ints:
        return np.array(self.rows[:1])

    def _name(self, name: str) -> None:
        if self.rows:
            is_new = group_edits.find_group(self._session, name) is None
            edit = group_edits.confirm(self._session, self._row, name)
            self._answer(edit, f"Founded “{name}”" if is_new else f"Labeled “{name}”")

    def _answer(self, edit: Edit, said: str) -> None:
        if self.isVisible():
            self._session.apply(edit, Source.ASKED)
            self._said = said

    def _expire(self, edit: Edit | None) -> None:
        """The question on show is out of date, so a key must not answer it a second time."""
        self.rows, self.choices, self._pair, self._grouped = (), [], None, None
        grouping = self._session.grouping
        self._n_groups, self._said = len(grouping.groups) if grouping else None, ""
        self.name_box.setText("")
        self._overdue.start()

    def _take_pair(self, asked: Asked) -> None:
        if len(self.rows) < 2:
            self._pair = asked
        self._ask()

    def _take_groups(self, grouped: Grouped) -> None:
        self._grouped, groups = grouped, grouped.grouping.groups
        if self._n_groups is not None:
            moved = counted(grouped.n_moved, self._items.noun) if grouped.n_moved else "nothing"
            found = len(groups) > self._n_groups and not self._said.startswith("Founded")
            told = ", ".join(
                filter(None, [self._said, "new group found" * found, f"{moved} moved"])
            )
            self.effect.setText(told[0].upper() + told[1:])
            self._n_groups = None
        likeliest = dict(grouped.row_question.likeliest if grouped.row_question else ())
        named = sorted((g for g in groups if g.named), key=lambda g: -likeliest.get(g.key, 0))
        self.name_box.suggest([group.name for group in named])
        self._ask()
        if len(self.rows) == 2:
            self._show_pair()

    def _switch_kind(self) -> None:
        self._prefers_pairs = not self._prefers_pairs
        self._ask_anew()

    def _ask_anew(self) -> None:
        self.rows, self.choices = (), []
        self._ask()

    def _ask(self) -> None:
        has_names = any(group.name for group in self._session.annotations.groups.values())
        naming = has_names and not self._prefers_pairs and not self._guided
        asked = self._grouped.row_question if naming and self._grouped else None
        if self.rows or (naming and not self._grouped) or not (asked or self._pair):
            return
        if (naming := asked is not None) and asked and self._grouped:
            chances, is_chance = dict(asked.likeliest), self._grouped.grouping.calibrated
            is_chance &= not self._items.has_pictures
            self.rows = (asked.row,)
            self.choices = [
                replace(choice, note=f"{chances[choice.key]:.0%}" * is_chance)
                for choice in choices.offer(self._session, list(chances))
            ]
            self.choices[:1] = [replace(c, note=f"{c.note} ⏎") for c in self.choices[:1]]
            self.title.setText("What is this?")
            self._view.show_rows(self.rows)
        elif pair := self.question:
            self.rows = (pair.row, pair.other)
            self.title.setText("Once more: the same kind?" if pair.recheck else "The same kind?")
            self._show_pair()
        else:
            self.title.setText("Nothing is left to ask.")
            self._view.show_rows(())
        for at, each in enumerate(self.choice_buttons):
            choice = self.choices[at] if at < len(self.choices) else None
            each.show_choice(choice, self._about(choice) if choice else "")
        self._pairing.setVisible(len(self.rows) == 2)
        self.extras.setVisible(bool(self.rows) and not self._guided)
        self._naming.setVisible(naming)
        self._skip.setVisible(naming)
        self._switch.setVisible(has_names and bool(self.rows) and not self._guided)
        self._switch.setText("Ask pairs" if naming else "Ask names")
        self.name_box.setPlaceholderText("Another name (T)" if naming else "Know what A is? (T)")
        self.shown_at = monotonic()
        self._enable()
        self.asked.emit()

    def _about(self, choice: choices.Choice) -> str:
        return f"{choice.name}\n{group_edits.description(self._session, choice.key)}".strip()

    def _show_pair(self) -> None:
        assert self._pair
        grouping = self._grouped.grouping if self._grouped else None
        key = grouping.labels[self.rows[1]] if grouping else NO_GROUP
        group = grouping.by_key.get(int(key)) if grouping else None
        self._view.show_rows(self.rows, self._pair.gaps, group.name if group else "")

    def _enable(self) -> None:
        for control in (*self.pair_buttons, *self.choice_buttons):
            control.setEnabled(bool(self.rows))
