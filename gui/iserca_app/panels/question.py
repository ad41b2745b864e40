"""The card that asks whether two rows are the same kind."""

import numpy as np
from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame

from iserca.edits import Edit, Link, SetAside, Unsure
from iserca.session.result import Asked
from iserca.snapshot import Grouping, Question
from iserca_app import group_edits
from iserca_app.items import Items
from iserca_app.panels.item_view import ItemView
from iserca_app.panels.name_box import NameBox
from iserca_app.widgets import button, column, holding, label, row, tooltip

_OVERDUE_MS = 300  # a shorter wait for the next question is not worth a flicker


class QuestionCard(QFrame):
    answered = Signal(object)  # an Edit

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.question: Question | None = None  # None too while the next one is on its way
        self._grouping: Grouping | None = None
        self.title = label("Getting ready…", look="bold", wrap=True)
        self._view = ItemView()
        self.name_box = NameBox("Know what A is? Type it (T)")
        self.name_box.setToolTip(
            tooltip(
                "A name or a digit key puts A into that group, or founds a new one. "
                "Esc brings back the keys Y, N and U."
            )
        )
        self.name_box.entered.connect(self._answer_name)
        self.buttons = [
            button("Same (Y)", lambda: self.answer(True), tip="A must-link"),
            button("Different (N)", lambda: self.answer(False), tip="A cannot-link"),
            button("Unsure (U)", lambda: self.answer(None), tip="Nothing is learned from it"),
            button("Set A aside", self.set_aside, look="quiet", tip="A is unusable (X)"),
        ]
        self.shortcuts = holding(row(self.name_box, self.buttons[3]))
        layout = column(self.title, self._view, row(*self.buttons[:3]), self.shortcuts, margin=10)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self._overdue = QTimer(self, singleShot=True, interval=_OVERDUE_MS)
        self._overdue.timeout.connect(self._enable_buttons)
        self._enable_buttons()

    @property
    def _on_show(self) -> Question | None:
        return None if self.isHidden() else self.question

    def show_items(self, items: Items) -> None:
        self._view.show_items(items)

    def show_question(self, asked: Asked) -> None:
        self.question = question = asked.question
        if question is None:
            self.title.setText("Nothing is left to ask. Export your labels when you are ready.")
        elif question.recheck:
            self.title.setText("Once more: are these the same kind?")
        else:
            self.title.setText("Are these the same kind?")
        self._view.show_rows((question.row, question.other) if question else (), asked.gaps)
        self._enable_buttons()
        self.name_box.setEnabled(question is not None)

    def show_grouping(self, grouping: Grouping) -> None:
        self._grouping = grouping
        self.name_box.suggest([group.name for group in grouping.groups if group.named])

    def expire(self) -> None:
        """The pair on show is out of date, so a key must not answer it a second time."""
        self.question = None
        self._overdue.start()

    def _enable_buttons(self) -> None:
        for control in self.buttons:
            control.setEnabled(self.question is not None)

    def answer(self, same: bool | None) -> None:
        if question := self._on_show:
            pair = question.row, question.other
            self.answered.emit(Unsure(*pair) if same is None else Link(*pair, same))

    def answer_digit(self, digit: str) -> None:
        if (question := self._on_show) and self._grouping:
            group = group_edits.digit_keys(self._grouping).get(digit)
            self._put(question, self._grouping, group.name if group else digit)

    def set_aside(self) -> None:
        if question := self._on_show:
            self.answered.emit(SetAside(np.array([question.row])))

    def _answer_name(self, name: str) -> None:
        if self.question and self._grouping:
            self.name_box.setText("")
            self._put(self.question, self._grouping, name)

    def _put(self, question: Question, grouping: Grouping, name: str) -> None:
        edit: Edit = group_edits.confirm(np.array([question.row]), name, grouping)
        self.answered.emit(edit)
