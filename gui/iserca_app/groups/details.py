"""What is known of one group: its description, keywords, look-alike and profile."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QRect
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QHeaderView, QLineEdit, QWidget

from iserca.browsing.labels import ShownLabels
from iserca.browsing.profile import Profiles, Trait
from iserca.edits import Edit, Source
from iserca.session import group_edits
from iserca.session.session import Session
from iserca.snapshot import NO_GROUP
from iserca_app import theme
from iserca_app.items import Items
from iserca_app.panels.table import LazyTable, write
from iserca_app.widgets import button, column, label, literal, shrinking, tooltip

_PROFILE_LINES = 6
_MARKED_GAP = 0.5  # standard deviations; a difference that one would notice in the rows


class GroupDetails(QWidget):
    def __init__(self, session: Session, items: Items, merge: Callable[[list[int]], None]) -> None:
        super().__init__()
        self._session = session
        self.key: int | None = None
        self.traits: list[Trait] = []
        self._suggested, self._alike = "", NO_GROUP  # as the buttons show them
        self.description = QLineEdit(placeholderText="Describe what belongs here")
        self.description.editingFinished.connect(self._describe)
        self.keywords = label(tone="muted", wrap=True)
        self.name_button = shrinking(button("", self._take_name, look="quiet"))
        self.merge_button = shrinking(button("", lambda: merge([self._alike]), look="quiet"))
        self.profile = LazyTable(self._text, self._paint)
        self.profile.setSelectionMode(LazyTable.SelectionMode.NoSelection)
        self.profile.setFixedHeight((_PROFILE_LINES + 1) * (self.fontMetrics().height() + 3) + 6)
        parts = (self.description, self.keywords, self.name_button, self.merge_button, self.profile)
        self.setLayout(column(*parts, spacing=2))
        self.show_items(items)
        self.hide()

    def show_items(self, items: Items) -> None:
        self._items = items
        self._profiles: Profiles | None = None

    def show_group(self, key: int | None, labels: ShownLabels | None) -> None:
        session = self._session
        if key != self.key:
            self._describe()
        group = labels.grouping.by_key.get(key) if labels and key is not None else None
        self.key = group.key if group else None
        self.setVisible(group is not None)
        if group is None or labels is None:
            return
        if not self.description.isModified():
            self.description.setText(group_edits.description(session, group.key))
            self.description.setCursorPosition(0)
        words = session.result.keywords.get(group.key, ()) if self._items.has_texts else ()
        self.keywords.setText(", ".join(words))
        self.keywords.setVisible(bool(words))
        self._show_profile(group.key, labels)
        if not self.underMouse():
            tops = [f"{'high' if t.gap > 0 else 'low'} {t.name}" for t in self.traits[:1]]
            free = [w for w in (*words, *tops) if not group_edits.find_group(session, w)]
            self._suggested, self._alike = "".join(free[:1]), group.looks_like
        self.name_button.setText(literal(f"Name it “{self._suggested}”"))
        self.name_button.setVisible(bool(self._suggested) and not group.named)
        self.merge_button.setText(literal(f"Looks like {labels.name(self._alike)}: merge"))
        self.merge_button.setToolTip(tooltip(f"Merge it with {labels.name(self._alike)}"))
        self.merge_button.setVisible(self._alike in labels.grouping.by_key)

    def _show_profile(self, key: int, labels: ShownLabels) -> None:
        self._profiles = self._profiles or Profiles(self._session.dataset, self._items.measures)
        self.traits = self._profiles.of(labels.keys == key, ~np.isin(labels.keys, [key, NO_GROUP]))
        headers = ("Sampled" if self._profiles.sampled else "Mean", "Here", "Others")
        self.profile.reset_to(len(self.traits), self.fontMetrics().height() + 3, headers)
        header = self.profile.horizontalHeader()
        header.setStretchLastSection(False)
        header.setDefaultSectionSize(self.fontMetrics().horizontalAdvance("Others") + 16)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.profile.setVisible(bool(self.traits))

    def _text(self, at: int, column: int) -> str:
        trait = self.traits[at]
        value = (0, trait.inside, trait.outside)[column]
        number = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
        return trait.name if not column else f"{value:.0%}" if trait.is_share else number

    def _paint(self, painter: QPainter, box: QRect, at: int, column: int, _: bool) -> None:
        current = theme.current()
        painter.fillRect(box, QColor(current.canvas))
        is_marked = column < 2 and abs(self.traits[at].gap) >= _MARKED_GAP
        color = current.text if is_marked else current.muted
        write(painter, box.adjusted(6, 0, 0, 0), self._text(at, column), color)

    def _describe(self) -> None:
        if self.key is not None and self.description.isModified():
            self.description.setModified(False)
            self._apply(group_edits.describe(self._session, self.key, self.description.text()))

    def _take_name(self) -> None:
        assert self.key is not None
        self._apply(group_edits.rename(self._session, self.key, self._suggested))

    def _apply(self, edit: Edit) -> None:
        self._session.apply(edit, Source.REVIEW)
