"""A table's cells beside its columns, and what each column is for."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache, partial

from PySide6.QtCore import QRect, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QSplitter, QWidget

from iserca.edits import Role, Setup
from iserca.features.matrix import blocks
from iserca.features.pretrained.models import CHOICES, split
from iserca.table.columns import LEARNED_FROM, Kind, columns_with
from iserca.table.dataset import Dataset
from iserca_app import theme
from iserca_app.panels.table import LazyTable, write
from iserca_app.widgets import STRETCH, button, column, holding, label, row, tooltip

_ROLES = {
    Role.FEATURE: "Learned from, as a number or a category",
    Role.TEXT: "Learned from, by its words",
    Role.PICTURE: "Learned from, as a picture",
    Role.ID: "Names the row, and matches it in imports",
    Role.LABELS: "Labels known for some rows: a starting point",
    Role.TRUTH: "Only scored against; the learner never sees it",
    Role.IGNORE: "Kept and exported, but not used",
}
_PLAIN = {Role.TEXT: "Word counts", Role.PICTURE: "Pixels"}
_ONE_COLUMN = (Role.TRUTH, Role.LABELS)


class RoleChoice(QWidget):
    changed = Signal()

    def __init__(
        self, dataset: Dataset, setup: Setup, assigned: Mapping[str, Role], encoders: bool
    ) -> None:
        """`assigned` has roles that a person gave before, perhaps to other columns."""
        super().__init__()
        self._dataset, self._before = dataset, setup
        self.roles = dict(setup.roles)
        for each in dataset.columns:
            if assigned.get(each.name) in each.allowed_roles:
                self._give(each.name, assigned[each.name])
        self._cell = lru_cache(5000)(lambda at, name: dataset.cells([at], [name])[0][0][:500])
        self.search = QLineEdit(placeholderText="Find columns by name, kind or role")
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(self._list_columns)
        self.role_buttons = {
            role: button(role.capitalize(), partial(self._assign, role), tip=tip)
            for role, tip in _ROLES.items()
        }
        assigning = row(
            label("Use the chosen columns as", tone="muted"), *self.role_buttons.values(), STRETCH
        )
        tables, blocks, encoder_rows = self._tables(), self._block_choice(), self._encoder_choice()
        self._offers_encoders = encoders
        self.setLayout(layout := column(tables, assigning, blocks, *encoder_rows, spacing=8))
        layout.setStretch(0, 1)
        self._list_columns()

    @property
    def can_learn(self) -> bool:
        return bool(columns_with(self.roles, *LEARNED_FROM))

    @property
    def assigned(self) -> dict[str, Role]:
        """The roles that the person has changed."""
        return {name: role for name, role in self.roles.items() if role != self._before.roles[name]}

    @property
    def setup(self) -> Setup:
        in_use = {split(model)[0]: model for model in self._before.encoders.values()}
        encoders = {
            name: in_use.get(box.currentText().strip(), box.currentText().strip())
            for role, box in self.encoder_boxes.items()
            for name in columns_with(self.roles, role)
            if box.currentText().strip() not in ("", _PLAIN[role])
        }
        before = self._before
        learned = [columns_with(roles, *LEARNED_FROM) for roles in (self.roles, before.roles)]
        same_features = learned[0] == learned[1] and encoders == before.encoders
        return replace(
            before, roles=self.roles, encoders=encoders, kept=before.kept if same_features else None
        )

    def _tables(self) -> QSplitter:
        dataset, height = self._dataset, self.fontMetrics().height() + 8
        self.column_list = LazyTable(self._describe, self._paint_description)
        self.column_list.selectionModel().selectionChanged.connect(self._follow_choice)
        self.cells = LazyTable(self._cell_text, self._paint_cell)
        self.cells.setSelectionMode(LazyTable.SelectionMode.NoSelection)
        self.cells.reset_to(dataset.n_rows, height, ["Row", *self.roles])
        self.cells.setColumnWidth(0, 64)
        self.cells.horizontalHeader().setDefaultSectionSize(116)
        for at, each in enumerate(dataset.columns, 1):
            if each.kind == Kind.TEXT:
                self.cells.setColumnWidth(at, 280)
        self.cells.horizontalHeader().sectionClicked.connect(self._choose_column)
        splitter = QSplitter(childrenCollapsible=False, handleWidth=8)
        splitter.setStyleSheet("QSplitter::handle { background: transparent; }")
        splitter.addWidget(holding(column(self.search, self.column_list)))
        splitter.addWidget(self.cells)
        splitter.setSizes([410, 650])
        return splitter

    def _list_columns(self) -> None:
        words = self.search.text().casefold().split()
        self._listed = [
            each
            for each in self._dataset.columns
            if all(
                w in each.name.casefold() or w in (each.kind, self.roles[each.name]) for w in words
            )
        ]
        headers = ["Column", "Holds", "Missing", "Role"]
        self.column_list.reset_to(len(self._listed), self.fontMetrics().height() + 8, headers)
        for section, width in enumerate((170, 76, 66, 70)):
            self.column_list.setColumnWidth(section, width)
        if words:
            self.column_list.selectAll()
        self._refresh()

    def _choose_column(self, section: int) -> None:
        self.search.clear()
        self.column_list.selectRow(section - 1)

    def _block_choice(self) -> QWidget:
        """Blocks that are off are listed too: what was guessed, and what was only offered."""
        guessed = self._dataset.roles | dict.fromkeys(self._dataset.offered, Role.FEATURE)
        self._block_roles = {
            name: guessed[name] if role == Role.IGNORE else role
            for name, role in self.roles.items()
        }
        self._blocks = blocks(self._dataset, self._block_roles)
        self.block_boxes = {
            block: QCheckBox(f"{block.capitalize()} ({len(names):,})")
            for block, names in self._blocks.items()
        }
        for block, box in self.block_boxes.items():
            box.clicked.connect(lambda *_, block=block: self._switch_block(block))
        choice = holding(
            row(
                label("Learn from", tone="muted"),
                *self.block_boxes.values(),
                STRETCH,
                spacing=12,
            )
        )
        choice.setToolTip(tooltip("Texts, pictures and the other columns each weigh as one block."))
        choice.setHidden(len(self._blocks) < 2)
        return choice

    def _encoder_choice(self) -> list[QWidget]:
        self.encoder_boxes: dict[Role, QComboBox] = {}
        self._encoder_rows: dict[Role, QWidget] = {}
        for role, plain in _PLAIN.items():
            box = self.encoder_boxes[role] = QComboBox(editable=True, minimumContentsLength=38)
            box.addItems([plain, *CHOICES[role]])
            chosen = (self._before.encoders.get(name) for name in columns_with(self.roles, role))
            box.setCurrentText(split(next(filter(None, chosen), plain))[0])
            advice = label("or type a pretrained model’s name or folder", tone="muted")
            self._encoder_rows[role] = holding(
                row(label(f"Compare {role}s by", tone="muted"), box, advice, STRETCH)
            )
        return list(self._encoder_rows.values())

    def _assign(self, role: Role) -> None:
        for name in self._eligible(role)[: 1 if role in _ONE_COLUMN else None]:
            self._give(name, role)
        self._refresh()

    def _give(self, name: str, role: Role) -> None:
        if role in _ONE_COLUMN:
            self.roles.update(dict.fromkeys(columns_with(self.roles, role), Role.IGNORE))
        self.roles[name] = role

    def _switch_block(self, block: str) -> None:
        on = self.block_boxes[block].isChecked()
        for name in self._blocks[block]:
            if self.roles[name] in (Role.IGNORE, *LEARNED_FROM):
                self.roles[name] = self._block_roles[name] if on else Role.IGNORE
        self._refresh()

    def _eligible(self, role: Role) -> list[str]:
        chosen = (self._listed[at] for at in self.column_list.selected())
        return [each.name for each in chosen if role in each.allowed_roles]

    def _follow_choice(self) -> None:
        for at in self.column_list.selected()[:1]:
            section = self._dataset.position(self._listed[at].name) + 1
            self.cells.scrollTo(self.cells.model().index(max(self.cells.rowAt(0), 0), section))
        self._refresh()

    def _refresh(self) -> None:
        for role, control in self.role_buttons.items():
            control.setEnabled(bool(self._eligible(role)))
        for block, box in self.block_boxes.items():
            box.setChecked(any(self.roles[name] in LEARNED_FROM for name in self._blocks[block]))
        for role, line in self._encoder_rows.items():
            line.setHidden(role not in self.roles.values() or not self._offers_encoders)
        self.column_list.viewport().update()
        self.cells.viewport().update()
        self.changed.emit()

    def _describe(self, at: int, part: int) -> str:
        each = self._listed[at]
        return (
            each.name,
            each.kind,
            f"{each.missing:,}" if each.missing else "",
            self.roles[each.name],
        )[part]

    def _cell_text(self, at: int, part: int) -> str:
        return str(self._cell(at, self._dataset.columns[part - 1].name) if part else at)

    def _tone(self, name: str) -> str:
        current, role = theme.current(), self.roles[name]
        if role in LEARNED_FROM:
            return current.text
        return current.accent if role in _ONE_COLUMN else current.muted

    def _paint_description(
        self, painter: QPainter, box: QRect, at: int, part: int, selected: bool
    ) -> None:
        if selected:
            painter.fillRect(box, QColor(theme.current().accent_soft))
        write(
            painter,
            box.adjusted(7, 0, -4, 0),
            self._describe(at, part),
            self._tone(self._listed[at].name),
        )

    def _paint_cell(self, painter: QPainter, box: QRect, at: int, part: int, _: bool) -> None:
        tone = self._tone(self._dataset.columns[part - 1].name) if part else theme.current().muted
        write(painter, box.adjusted(7, 0, -4, 0), self._cell_text(at, part), tone)
