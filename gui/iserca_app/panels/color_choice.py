"""Colors the map by what the user chose."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import Signal

from iserca.arrays import Floats, lookup
from iserca.edits import Role
from iserca.errors import counted
from iserca.session.palette import NO_COLOR, PALETTE, fill_in
from iserca.session.result import Grouped
from iserca.session.session import Session
from iserca.table.columns import Kind
from iserca_app.jobs import live
from iserca_app.map import coloring
from iserca_app.map.coloring import Category
from iserca_app.map.space_choice import Box
from iserca_app.state.learning import Learning

_MOST_COLUMNS = 100  # in the list; the Columns panel reaches the others
_MOST_NAMED = 1000  # values of a column; more have no names on the map
_FEW_VALUES = 12  # numbers with no more are shown as categories


@dataclass(frozen=True)
class ColorChoice:
    kind: str
    name: str = ""  # of a column or a feature


GROUPS, CONFIDENCE, PURITY, NOTHING = map(
    ColorChoice, ("Groups", "Confidence", "Purity", "Nothing")
)


class Colors(Box):
    changed = Signal(object)  # a Coloring

    def __init__(self, session: Session, learning: Learning) -> None:
        super().__init__("Color", 10)
        self._session, self._learning = session, learning
        self._choices: list[ColorChoice] = []
        self._user_chose = False
        self._colors: dict[str, dict[int, int]] = {}  # of each column's values
        self.currentIndexChanged.connect(self.recolor)
        self.activated.connect(self._note_choice)
        session.on_grouped.connect(self._follow_groups)
        session.on_purity.connect(lambda _: self.recolor() if self.choice == PURITY else None)

    @property
    def choice(self) -> ColorChoice:
        return self._choices[self.currentIndex()]

    def list_choices(self, show_truth: bool) -> None:
        """Until there are links, the truth says more than the groups do."""
        session, roles = self._session, self._session.setup.roles
        truth = [ColorChoice("column", session.truth)] if session.truth and show_truth else []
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
            ColorChoice("column", column.name)
            for column in session.dataset.columns
            if column.kind in (Kind.NUMBER, Kind.CATEGORY)
            and roles[column.name] not in (Role.TRUTH, Role.ID)
            and not column.common_scale
        ]
        self._colors = {}
        self._choices = [GROUPS, CONFIDENCE, PURITY, NOTHING, *truth, *others[:_MOST_COLUMNS]]
        names = [choice.name or choice.kind for choice in self._choices]
        self.fill(names, self._choices.index(wanted) if wanted in self._choices else 0)
        self.recolor()

    def choose(self, choice: ColorChoice) -> None:
        if choice not in self._choices:
            self._choices.append(choice)
            self.addItem(choice.name)
        self._user_chose = True
        self.setCurrentIndex(self._choices.index(choice))

    def choose_feature(self, name: str) -> None:
        column = ColorChoice("column", name)
        self.choose(column if column in self._choices else ColorChoice("feature", name))

    def suggest_nothing(self) -> None:
        self.setCurrentIndex(self._choices.index(NOTHING))

    def suggest_groups(self) -> None:
        """The user has begun to label, so show them the groups unless they chose otherwise."""
        if not self._user_chose:
            self.setCurrentIndex(0)

    def recolor(self) -> None:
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
            colors = self._by_group(groups)
        elif choice == CONFIDENCE and groups:
            colors = coloring.by_value("Confidence", groups.grouping.confidence, (0, 1))
        elif choice == PURITY and purity:
            values = np.full(n_rows, np.nan)
            values[purity.rows] = purity.each
            title = "Own purity" if purity.truth else "Own purity, estimated"
            colors = coloring.by_value(title, values, (0, 1))
        self.changed.emit(colors)

    def _by_group(self, grouped: Grouped) -> coloring.Coloring:
        """The groups that have names come first. The others go by their keywords."""
        legend = []
        for group in sorted(grouped.grouping.groups, key=lambda group: not group.named):
            words = grouped.keywords.get(group.key, ())
            name, more = (group.name, words) if group.named or not words else (words[0], words[1:])
            noun = "picture" if self._session.dataset.has_pictures else "row"
            detail = counted(group.size, noun) + ": " * bool(more) + ", ".join(more[:2])
            color = self._session.looks.color(group.key)
            legend.append(Category(group.key, name, color, detail, not group.named))
        return coloring.by_category("Groups", grouped.grouping.labels, legend, of_groups=True)

    def _by_column(self, name: str) -> coloring.Coloring:
        dataset = self._session.dataset
        column, is_truth = dataset.column(name), name == self._session.truth
        if column.kind == Kind.NUMBER and column.distinct > _FEW_VALUES and not is_truth:
            return coloring.by_value(name, dataset.numbers(name))
        codes, names = dataset.classes(name) if is_truth else dataset.categories(name)
        title = f"{name} (truth)" if is_truth else name
        order = sorted(
            range(len(names)), key=lambda at: (len(names[at]) * names[at].isdigit(), names[at])
        )
        keys = lookup(np.argsort(order).astype(np.int32), codes, -1)
        order = order[:_MOST_NAMED]
        colors = self._colors.get(name, {})
        if len(order) > len(PALETTE) and self._session.grouping:  # by then the map has formed
            wanted = {key: colors.get(key, NO_COLOR) for key in range(len(order))}
            colors = self._colors[name] = fill_in(wanted, keys, self._session.result.points)
        legend = [Category(key, names[at], colors.get(key, key)) for key, at in enumerate(order)]
        return coloring.by_category(title, keys, legend)

    def _show_feature(self, choice: ColorChoice, values: Floats) -> None:
        if choice == self.choice:
            self.changed.emit(coloring.by_value(choice.name, values))

    def _follow_groups(self, _: Grouped) -> None:
        is_first = self.choice.name not in self._colors
        if self.choice in (GROUPS, CONFIDENCE) or (self.choice.kind == "column" and is_first):
            self.recolor()
            self._colors.setdefault(self.choice.name, {})

    def _note_choice(self) -> None:
        self._user_chose = True
