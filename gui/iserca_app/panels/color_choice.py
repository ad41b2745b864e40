"""Colors the map by what the user chose."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QComboBox

from iserca.arrays import Floats
from iserca.edits import Role
from iserca.session.session import Session
from iserca.table.columns import Kind
from iserca_app.jobs import live
from iserca_app.map import coloring
from iserca_app.state.learning import Learning

_MOST_COLUMNS = 100  # in the list; the Columns panel reaches the others
_FEW_VALUES = 12  # numbers with no more are shown as categories


@dataclass(frozen=True)
class Choice:
    kind: str
    name: str = ""  # of a column or a feature


GROUPS, CONFIDENCE, PURITY, NOTHING = map(Choice, ("Groups", "Confidence", "Purity", "Nothing"))


class Colors(QObject):
    changed = Signal(object)  # a Coloring

    def __init__(self, box: QComboBox, session: Session, learning: Learning) -> None:
        super().__init__(box)
        self._box, self._session, self._learning = box, session, learning
        self._choices: list[Choice] = []
        self._user_chose = False
        self.paused = False  # while something else colors the map
        box.currentIndexChanged.connect(self.repaint)
        box.activated.connect(self._note_choice)
        session.on_grouped.connect(lambda _: self._repaint_if(GROUPS, CONFIDENCE))
        session.on_purity.connect(lambda _: self._repaint_if(PURITY))

    @property
    def choice(self) -> Choice:
        return self._choices[self._box.currentIndex()]

    def list_choices(self, show_truth: bool) -> None:
        """Until there are links, the truth says more than the groups do."""
        session, roles = self._session, self._session.setup.roles
        truth = [Choice("column", session.truth)] if session.truth and show_truth else []
        wanted = (
            self.choice if self._user_chose or (self._choices and self.choice in truth) else GROUPS
        )
        if (
            truth
            and not self._user_chose
            and not session.annotations.pairs
            and not session.annotations.groups
        ):
            wanted = truth[0]
        others = [
            Choice("column", column.name)
            for column in session.dataset.columns
            if column.kind in (Kind.NUMBER, Kind.CATEGORY)
            and roles[column.name] not in (Role.TRUTH, Role.ID)
            and not column.common_scale
        ]
        self._choices = [GROUPS, CONFIDENCE, PURITY, NOTHING, *truth, *others[:_MOST_COLUMNS]]
        self._box.blockSignals(True)
        self._box.clear()
        self._box.addItems([choice.name or choice.kind for choice in self._choices])
        self._box.setCurrentIndex(self._choices.index(wanted) if wanted in self._choices else 0)
        self._box.blockSignals(False)
        self.repaint()

    def choose(self, choice: Choice) -> None:
        if choice not in self._choices:
            self._choices.append(choice)
            self._box.addItem(choice.name)
        self._user_chose = True
        self._box.setCurrentIndex(self._choices.index(choice))

    def choose_feature(self, name: str) -> None:
        column = Choice("column", name)
        self.choose(column if column in self._choices else Choice("feature", name))

    def suggest_groups(self) -> None:
        """The user has begun to label, so show them the groups unless they chose otherwise."""
        if not self._user_chose:
            self._box.setCurrentIndex(0)

    def repaint(self) -> None:
        if self.paused:
            return
        choice, n_rows = self.choice, self._session.dataset.n_rows
        groups, purity = self._session.result.grouped, self._session.result.purity
        colors = coloring.plain(n_rows)
        if choice.kind == "column":
            colors = self._by_column(choice.name)
        elif choice.kind == "feature":
            self._learning.query(
                partial(live.feature, name=choice.name), partial(self._show_feature, choice)
            )
        elif choice == GROUPS and groups:
            colors = coloring.by_group(groups.grouping)
        elif choice == CONFIDENCE and groups:
            colors = coloring.by_value("Confidence", groups.grouping.confidence, (0, 1))
        elif choice == PURITY and purity:
            values = np.full(n_rows, np.nan)
            values[purity.rows] = purity.each
            title = "Own purity" if purity.truth else "Own purity, estimated"
            colors = coloring.by_value(title, values, (0, 1))
        self.changed.emit(colors)

    def _by_column(self, name: str) -> coloring.Coloring:
        dataset = self._session.dataset
        column, is_truth = dataset.column(name), name == self._session.truth
        if column.kind == Kind.NUMBER and column.distinct > _FEW_VALUES and not is_truth:
            return coloring.by_value(name, dataset.numbers(name))
        codes, names = dataset.categories(name)
        title = f"{name} (truth)" if is_truth else name
        order = sorted(
            range(len(names)), key=lambda at: (len(names[at]) * names[at].isdigit(), names[at])
        )
        ranks = np.append(np.argsort(order), -1).astype(np.int32)
        return coloring.by_category(title, ranks[codes], list(enumerate(names[at] for at in order)))

    def _show_feature(self, choice: Choice, values: Floats) -> None:
        if choice == self.choice:
            self.changed.emit(coloring.by_value(choice.name, values))

    def _repaint_if(self, *choices: Choice) -> None:
        if self.choice in choices:
            self.repaint()

    def _note_choice(self) -> None:
        self._user_chose = True
