"""Check quality: questions on a random sample, with the model frozen and the labels hidden."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QDialog,
    QFrame,
    QListWidget,
    QSpinBox,
    QStackedLayout,
    QTextBrowser,
    QWidget,
)

from iserca.evaluation.quality import Accuracy, AccuracyCheck, PurityCheck
from iserca.evaluation.report import CheckRecord, findings_html
from iserca.session.looks import DIGITS
from iserca.session.session import Session
from iserca_app.dialogs import common
from iserca_app.dialogs.group_picker import GroupPicker
from iserca_app.items import Items
from iserca_app.panels.item_view import ItemView
from iserca_app.widgets import STRETCH, button, column, holding, label, row

_CHOICE, _QUESTION, _OUTCOME = range(3)  # the pages


class QualityDialog(QDialog):
    check_wanted = Signal(str, int)  # "purity" or "accuracy", and how many questions
    answered = Signal()  # `answers` has changed
    concluded = Signal()  # no more answers will come
    export_wanted = Signal(object)  # a CheckRecord
    errors_wanted = Signal(list)  # their rows

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        earlier: Sequence[CheckRecord],
        describe: Callable[[int], str],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Check Quality")
        self.check: PurityCheck | AccuracyCheck | None = None
        self.answers: list[Any] = []  # of the kind that the check takes
        self.asking: tuple[int, ...] = ()
        self._describe, self._items = describe, Items(session, show_truth=False)
        self._items.fields = self._items.measures  # any other column might give the label away
        self.groups = GroupPicker(session, self._items)
        self.groups.picked.connect(self._answer)
        self._pages = QStackedLayout(self)
        for page in (self._choice_page(earlier[::-1]), self._question_page(), self._outcome_page()):
            self._pages.addWidget(page)
        keys: dict[str, Callable[[], object]] = {
            "Y": partial(self._answer_pair, True),
            "N": partial(self._answer_pair, False),
            "U": partial(self._answer, None),
            "T": self.groups.box.setFocus,
            "Backspace": self._take_back,
            "Ctrl+Z": self._take_back,
            **{digit: partial(self.groups.pick_digit, digit) for digit in DIGITS},
        }
        for key, act in keys.items():
            QShortcut(QKeySequence(key), self, autoRepeat=False).activated.connect(act)
        self.accuracy_button.setDefault(True)
        self.resize(900, 560)

    def start(self, check: PurityCheck | AccuracyCheck) -> None:
        self.check, of_pairs = check, isinstance(check, PurityCheck)
        self._title.setText("Are these the same kind?" if of_pairs else "Which group is this in?")
        self.accuracy_button.setDefault(False)
        self._pair_buttons.setVisible(of_pairs)
        self.groups.setHidden(of_pairs)
        self._pages.setCurrentIndex(_QUESTION)
        self.setFocus()
        if isinstance(check, AccuracyCheck):
            self.groups.show_groups(avoid=check.questions)
        self._ask()

    def show_record(self, record: CheckRecord) -> None:
        self._record, result = record, record.result
        self.outcome.setHtml(findings_html(record, self._describe))
        self._errors = [each.row for each in result.errors] if isinstance(result, Accuracy) else []
        self._errors_button.setVisible(bool(self._errors))
        self._export_button.setVisible(isinstance(result, Accuracy))
        self._pages.setCurrentIndex(_OUTCOME)
        self._done.setDefault(True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.groups.box.hasFocus():
            self.setFocus()
        else:
            super().keyPressEvent(event)

    def reject(self) -> None:
        if self.asking and self.answers:
            text = "Keep the answers so far, and see what they show?"
            choice = common.choose(self, "Stop the Check", text, ["Keep Them", "Discard Them"])
            if choice != "Discard Them":
                if choice:
                    self._conclude()
                return
            self.answers.clear()
            self.answered.emit()
        super().reject()

    def _choice_page(self, earlier: Sequence[CheckRecord]) -> QWidget:
        self.count_box = QSpinBox(minimum=10, maximum=1000, singleStep=10, value=50)
        self.accuracy_button = button(
            "Check the labels", partial(self._request, "accuracy"), look="primary"
        )
        self.purity_button = button("Check the neighbors", partial(self._request, "purity"))
        self.earlier = QListWidget()
        self.earlier.addItems([f"{each.date}, {each.author}. {each.headline}" for each in earlier])
        for signal in (self.earlier.clicked, self.earlier.activated):
            signal.connect(lambda index: self.show_record(earlier[index.row()]))
        lines = [
            (self.accuracy_button, "Say which group a row is in. This is the figure to report."),
            (self.purity_button, "Say whether two neighbors are the same kind."),
            (self.count_box, "questions. Four times as many halve the interval."),
        ]
        for control, _ in lines:
            control.setMinimumWidth(self.purity_button.sizeHint().width())
        how = (
            "You answer about a random sample, of given labels as well as predicted ones, without "
            "seeing them. The model is frozen meanwhile, and learns from your answers afterwards."
        )
        past = [label("Earlier checks", look="bold"), self.earlier] if earlier else [STRETCH]
        return _page(
            label("How good is the result, really?", look="lead"),
            label(how, tone="muted", wrap=True),
            *(row(control, label(text), STRETCH, spacing=12) for control, text in lines),
            *past,
            row(STRETCH, button("Cancel", self.reject)),
        )

    def _question_page(self) -> QWidget:
        self._title, self._place = label(look="lead"), label(tone="muted")
        self._view = ItemView()
        self._view.show_items(self._items)
        same = button("Same (Y)", partial(self._answer, True))
        self._pair_buttons = holding(
            row(same, button("Different (N)", partial(self._answer, False)))
        )
        unsure = button("Unsure", partial(self._answer, None), tip="U, or Alt+U while typing")
        unsure.setShortcut("Alt+U")
        back = button("Back", self._take_back, look="quiet", tip="Backspace")
        card = QFrame()
        card.setObjectName("card")
        card.setLayout(column(self._view, margin=12))
        middle = row(card, self.groups, spacing=14)
        middle.setStretch(0, 1)
        middle.setStretch(1, 1)
        return _page(
            row(self._title, STRETCH, self._place),
            middle,
            row(self._pair_buttons, unsure, back, STRETCH, button("Stop here", self._conclude)),
        )

    def _outcome_page(self) -> QWidget:
        self.outcome = QTextBrowser(openLinks=False)
        self.outcome.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.outcome.document().setDocumentMargin(12)
        self._errors_button = button(
            "Show the errors", lambda: self.errors_wanted.emit(self._errors)
        )
        self._export_button = button(
            "Export these labels, with a report…", lambda: self.export_wanted.emit(self._record)
        )
        advice = (
            "This holds for the labels as they were before the check, and stays in the project."
        )
        self._done = button("Done", self.accept, look="primary")
        buttons = row(self._export_button, self._errors_button, STRETCH, self._done)
        return _page(self.outcome, label(advice, tone="muted", wrap=True), buttons)

    def _request(self, kind: str) -> None:
        for control in (self.accuracy_button, self.purity_button, self.earlier):
            control.setEnabled(False)
        self.check_wanted.emit(kind, self.count_box.value())

    def _ask(self) -> None:
        assert self.check
        self.answered.emit()
        questions, done = self.check.questions, len(self.answers)
        if done == len(questions):
            self._conclude()
            return
        question = questions[done]
        self.asking = question if isinstance(question, tuple) else (question,)
        self._place.setText(f"{done + 1} of {len(questions)}")
        self._view.show_rows(self.asking)

    def _answer_pair(self, same: bool) -> None:
        if isinstance(self.check, PurityCheck):
            self._answer(same)

    def _answer(self, answer: object) -> None:
        if self.asking:
            self.answers.append(answer)
            self._ask()

    def _take_back(self) -> None:
        if self.asking and self.answers:
            self.answers.pop()
            self._ask()

    def _conclude(self) -> None:
        self.asking = ()
        (self.concluded.emit if self.answers else self.reject)()


def _page(*parts: Any) -> QWidget:
    return holding(column(*parts, margin=20, spacing=14))
