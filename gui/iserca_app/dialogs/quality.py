"""Check quality: questions on a random sample, with the model frozen and its guesses hidden."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QSpinBox, QStackedLayout, QWidget

from iserca.edits import Batch
from iserca.evaluation.quality import AccuracyCheck, Choice, Estimate, PurityCheck
from iserca.session.result import Grouped
from iserca_app import group_edits
from iserca_app.dialogs import common
from iserca_app.items import Items
from iserca_app.panels.group_list import GroupList
from iserca_app.panels.item_view import ItemView
from iserca_app.panels.name_box import NameBox
from iserca_app.widgets import STRETCH, button, column, holding, label, row


class QualityDialog(QDialog):
    check_wanted = Signal(str, int)  # "purity" or "accuracy", and how many questions
    answered = Signal()

    def __init__(self, parent: QWidget, items: Items, grouped: Grouped) -> None:
        super().__init__(parent)
        self.setWindowTitle("Check Quality")
        self._grouping = grouped.grouping
        self._check: PurityCheck | AccuracyCheck | None = None
        self._answers: list[Any] = []  # of the kind that the check takes
        self.asking: tuple[int, ...] = ()
        self._pages = QStackedLayout(self)
        for page in (
            self._choice_page(),
            self._question_page(items, grouped),
            self._outcome_page(),
        ):
            self._pages.addWidget(page)
        keys = {"Y": True, "N": False, "U": None} | {digit: digit for digit in group_edits.DIGITS}
        for key, answer in keys.items():
            QShortcut(key, self, autoRepeat=False).activated.connect(
                lambda answer=answer: self._press(answer)
            )
        QShortcut("T", self).activated.connect(self.name_box.setFocus)
        for back in (QKeySequence("Backspace"), QKeySequence(QKeySequence.StandardKey.Undo)):
            QShortcut(back, self).activated.connect(self._take_back)
        self.accuracy_button.setDefault(True)
        self.resize(720, 460)

    @property
    def edit(self) -> Batch:
        return self._check.edit(self._answers) if self._check else Batch(())

    @property
    def report(self) -> str:
        """Empty until something has been counted."""
        if self._check is None:
            return ""
        of_purity = isinstance(self._check, PurityCheck)
        return _report(
            "Neighbor purity" if of_purity else "Label accuracy",
            self._check.estimate(self._answers),
        )

    def reject(self) -> None:
        if self.name_box.hasFocus():
            self.setFocus()
            return
        if self._answers:
            text = "Should the learner keep the answers that you gave in this check?"
            choice = common.choose(self, "Stop the Check", text, ["Keep Them", "Discard Them"])
            if choice is None:
                return
            if choice == "Discard Them":
                self._check = None
                self.answered.emit()
        super().reject()

    def start(self, check: PurityCheck | AccuracyCheck) -> None:
        self._check, of_pairs = check, isinstance(check, PurityCheck)
        for part in (self.groups, self.name_box):
            part.setHidden(of_pairs)
        for control in self._pair_buttons:
            control.setVisible(of_pairs)
        self._ask()

    def _choice_page(self) -> QWidget:
        self.count_box = QSpinBox(minimum=10, maximum=1000, singleStep=10, value=50)
        self.accuracy_button = button(
            "Check the labels", lambda: self._request("accuracy"), look="primary"
        )
        self.purity_button = button("Check the neighbors", lambda: self._request("purity"))
        return holding(
            column(
                label("How good is the result, really?", look="lead"),
                label(
                    "The model is frozen while you answer about a random sample, and its own "
                    "guesses are hidden. It learns from your answers afterwards.",
                    tone="muted",
                    wrap=True,
                ),
                row(
                    self.accuracy_button,
                    label("Say which group a row is in. This is the figure to report."),
                    STRETCH,
                    spacing=12,
                ),
                row(
                    self.purity_button,
                    label("Say whether two neighbors are the same kind."),
                    STRETCH,
                    spacing=12,
                ),
                row(
                    label("Questions"),
                    self.count_box,
                    label("Four times as many halve the interval.", tone="muted"),
                    STRETCH,
                    spacing=12,
                ),
                STRETCH,
                row(STRETCH, button("Cancel", self.reject)),
                margin=20,
                spacing=16,
            )
        )

    def _question_page(self, items: Items, grouped: Grouped) -> QWidget:
        self._title, self._place = label(look="lead"), label(tone="muted")
        self._view = ItemView()
        self._view.show_items(items)
        self.groups = GroupList()
        self.groups.show_groups(grouped, items)
        self.groups.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.groups.setSelectionMode(GroupList.SelectionMode.NoSelection)
        self.groups.clicked.connect(lambda index: self._answer(self.groups.groups[index.row()].key))
        self.name_box = NameBox("Or type its group’s name (T)")
        self.name_box.suggest([group.name for group in grouped.grouping.groups])
        self.name_box.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.name_box.entered.connect(self._answer_name)
        self._pair_buttons = (
            button("Same (Y)", lambda: self._answer(True)),
            button("Different (N)", lambda: self._answer(False)),
        )
        unsure, back = (
            button("Unsure (U)", lambda: self._answer(None)),
            button("Back", self._take_back, look="quiet", tip="Backspace"),
        )
        answers = row(
            *self._pair_buttons,
            self.name_box,
            unsure,
            STRETCH,
            back,
            button("Stop here", self._conclude),
        )
        layout = column(
            row(self._title, STRETCH, self._place),
            row(self._view, self.groups, spacing=14),
            answers,
            margin=20,
            spacing=12,
        )
        layout.setStretch(1, 1)
        return holding(layout)

    def _outcome_page(self) -> QWidget:
        self.outcome = label(look="lead", wrap=True)
        self.outcome.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        advice = label(
            "This holds for the model as it was before the check. "
            "Unsure answers widen the interval.",
            tone="muted",
            wrap=True,
        )
        self._done_button = button("Done", self.accept, look="primary")
        done = row(STRETCH, self._done_button)
        return holding(column(STRETCH, self.outcome, advice, STRETCH, done, margin=20, spacing=12))

    def _request(self, kind: str) -> None:
        for control in (self.accuracy_button, self.purity_button):
            control.setEnabled(False)
        self.check_wanted.emit(kind, self.count_box.value())

    def _ask(self) -> None:
        assert self._check
        self.answered.emit()
        questions, done = self._check.questions, len(self._answers)
        if done == len(questions):
            self._conclude()
            return
        question = questions[done]
        self.asking = question if isinstance(question, tuple) else (question,)
        self._title.setText(
            "Are these the same kind?" if len(self.asking) == 2 else "Which group is this in?"
        )
        self._place.setText(f"{done + 1} of {len(questions)}")
        self._view.show_rows(self.asking)
        if self._pages.currentIndex() != 1:
            self._pages.setCurrentIndex(1)
            self.setFocus()

    def _press(self, answer: bool | str | None) -> None:
        if isinstance(answer, str) and len(self.asking) == 1:
            group = group_edits.digit_keys(self._grouping).get(answer)
            self._answer(group.key if group else answer)
        elif answer is None or (isinstance(answer, bool) and len(self.asking) == 2):
            self._answer(answer)

    def _answer_name(self, name: str) -> None:
        group = group_edits.find_group(self._grouping, name)
        self.name_box.setText("")
        self._answer(group.key if group else name)

    def _answer(self, answer: Choice) -> None:
        if self.asking:
            self._answers.append(answer)
            self._ask()

    def _take_back(self) -> None:
        if self.asking and self._answers:
            self._answers.pop()
            self._ask()

    def _conclude(self) -> None:
        self.asking = ()
        self.outcome.setText(self.report or "Nothing was counted.")
        self._pages.setCurrentIndex(2)
        self._done_button.setDefault(True)


def _report(measure: str, estimate: Estimate) -> str:
    if not estimate.right + estimate.wrong:
        return ""
    known = f" ({estimate.implied:,} known from your earlier answers)" if estimate.implied else ""
    return (
        f"{measure}: {estimate.value:.0%}, with a 95% interval of {estimate.low:.0%} to "
        f"{estimate.high:.0%}. {estimate.right:,} right, {estimate.wrong:,} wrong and "
        f"{estimate.unsure:,} unsure{known}."
    )
