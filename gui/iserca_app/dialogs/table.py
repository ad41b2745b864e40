"""The table as it was read, and what each column is for."""

from dataclasses import replace
from functools import lru_cache, partial

from PySide6.QtCore import QRect, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QLayout,
    QPlainTextEdit,
    QSplitter,
    QWidget,
)

from iserca.edits import Role, Setup
from iserca.features.matrix import blocks
from iserca.features.pretrained.models import CHOICES, split
from iserca.table.columns import LEARNED_FROM, Kind, columns_with
from iserca.table.dataset import Dataset
from iserca_app import theme
from iserca_app.panels.table import Table, write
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


class TableDialog(QDialog):
    sheet_chosen = Signal(str)

    def __init__(self, parent: QWidget, dataset: Dataset, setup: Setup) -> None:
        super().__init__(parent)
        self.setWindowTitle("Table and Roles")
        self._dataset, self._before = dataset, setup
        self.roles = dict(setup.roles)
        self._cell = lru_cache(5000)(lambda at, name: dataset.cells([at], [name])[0][0][:500])
        self._summary = label(wrap=True)
        self._build_tables()
        self.role_buttons = {
            role: button(role.capitalize(), partial(self._assign, role), tip=tip)
            for role, tip in _ROLES.items()
        }
        standard = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        heading = row(self._summary, *self._sheet_choice())
        heading.setStretch(0, 1)
        assigning = row(
            label("Use the chosen columns as", tone="muted"), *self.role_buttons.values(), STRETCH
        )
        parts: tuple[QWidget | QLayout, ...] = (
            heading,
            self._splitter,
            assigning,
            self._block_choice(),
            *self._encoder_choice(),
        )
        layout = column(*parts, *self._notes(), self.buttons, margin=14, spacing=10)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.resize(
            min(1080, parent.window().width() - 40), min(620, parent.window().height() - 40)
        )
        self._refresh()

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

    def _build_tables(self) -> None:
        dataset, height = self._dataset, self.fontMetrics().height() + 8
        self.column_list = Table(self._describe, self._paint_description)
        self.column_list.reset_to(
            len(dataset.columns), height, ["Column", "Holds", "Missing", "Role"]
        )
        for section, width in enumerate((170, 76, 66, 70)):
            self.column_list.setColumnWidth(section, width)
        self.column_list.selectionModel().selectionChanged.connect(self._follow_choice)
        self.cells = Table(self._cell_text, self._paint_cell)
        self.cells.setSelectionMode(Table.SelectionMode.NoSelection)
        self.cells.reset_to(dataset.n_rows, height, ["Row", *self.roles])
        self.cells.setColumnWidth(0, 64)
        self.cells.horizontalHeader().setDefaultSectionSize(116)
        for at, each in enumerate(dataset.columns, 1):
            if each.kind == Kind.TEXT:
                self.cells.setColumnWidth(at, 280)
        self.cells.horizontalHeader().sectionClicked.connect(
            lambda at: self.column_list.selectRow(at - 1)
        )
        self._splitter = QSplitter(childrenCollapsible=False, handleWidth=8)
        self._splitter.setStyleSheet("QSplitter::handle { background: transparent; }")
        self._splitter.addWidget(self.column_list)
        self._splitter.addWidget(self.cells)
        self._splitter.setSizes([410, 650])

    def _sheet_choice(self) -> list[QWidget]:
        self.sheet_box = QComboBox()
        if len(self._dataset.sheets) < 2:
            return []
        self.sheet_box.addItems(self._dataset.sheets)
        self.sheet_box.setCurrentText(self._dataset.sheet or "")
        self.sheet_box.setToolTip(
            tooltip("Each sheet keeps its own links; come back to find them.")
        )
        self.sheet_box.currentTextChanged.connect(self.sheet_chosen)
        return [label("Sheet", tone="muted"), self.sheet_box]

    def _block_choice(self) -> QWidget:
        """Blocks that are off are listed too: by their columns' guessed roles, and categories."""
        used = {name: role for name, role in self.roles.items() if role in LEARNED_FROM}
        guessed = {
            name: role
            for name, role in self._dataset.roles.items()
            if self.roles[name] == Role.IGNORE
        }
        self._block_roles = guessed | used
        if "categories" not in blocks(self._dataset, self._block_roles):
            kinds = {name: self._dataset.column(name).kind for name in guessed}
            self._block_roles |= {
                name: Role.FEATURE
                for name in guessed
                if kinds[name] == Kind.CATEGORY and guessed[name] == Role.IGNORE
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
                label("Blocks that count", tone="muted"),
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

    def _notes(self) -> list[QWidget]:
        lines = [*self._dataset.notes, *self._dataset.skipped]
        notes = QPlainTextEdit("\n".join(lines), readOnly=True)
        notes.setFixedHeight(self.fontMetrics().height() * min(len(lines), 4) + 14)
        return [notes] if lines else []

    def _assign(self, role: Role) -> None:
        for name in self._eligible(role)[: 1 if role in _ONE_COLUMN else None]:
            if role in _ONE_COLUMN:
                self.roles.update(dict.fromkeys(columns_with(self.roles, role), Role.IGNORE))
            self.roles[name] = role
        self._refresh()

    def _switch_block(self, block: str) -> None:
        on = self.block_boxes[block].isChecked()
        for name in self._blocks[block]:
            if self.roles[name] in (Role.IGNORE, *LEARNED_FROM):
                self.roles[name] = self._block_roles[name] if on else Role.IGNORE
        self._refresh()

    def _eligible(self, role: Role) -> list[str]:
        chosen = (self._dataset.columns[at] for at in self.column_list.selected())
        return [each.name for each in chosen if role in each.allowed_roles]

    def _follow_choice(self) -> None:
        for at in self.column_list.selected()[:1]:
            self.cells.scrollTo(self.cells.model().index(max(self.cells.rowAt(0), 0), at + 1))
        self._refresh()

    def _refresh(self) -> None:
        can_learn = bool(columns_with(self.roles, *LEARNED_FROM))
        self._summary.setText(
            self._dataset.summary(self.roles)
            if can_learn
            else "Choose at least one column to learn from."
        )
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(can_learn)
        for role, control in self.role_buttons.items():
            control.setEnabled(bool(self._eligible(role)))
        for block, box in self.block_boxes.items():
            box.setChecked(any(self.roles[name] in LEARNED_FROM for name in self._blocks[block]))
        for role, line in self._encoder_rows.items():
            line.setHidden(role not in self.roles.values())
        self.column_list.viewport().update()
        self.cells.viewport().update()

    def _describe(self, at: int, part: int) -> str:
        each = self._dataset.columns[at]
        return (
            each.name,
            each.kind,
            f"{each.missing:,}" if each.missing else "",
            self.roles[each.name],
        )[part]

    def _cell_text(self, at: int, part: int) -> str:
        return str(self._cell(at, self._dataset.columns[part - 1].name) if part else at)

    def _tone(self, position: int) -> str:
        current, role = theme.current(), self.roles[self._dataset.columns[position].name]
        return (
            current.text
            if role in LEARNED_FROM
            else current.accent
            if role in _ONE_COLUMN
            else current.muted
        )

    def _paint_description(
        self, painter: QPainter, box: QRect, at: int, part: int, selected: bool
    ) -> None:
        if selected:
            painter.fillRect(box, QColor(theme.current().accent_soft))
        write(painter, box.adjusted(7, 0, -4, 0), self._describe(at, part), self._tone(at))

    def _paint_cell(self, painter: QPainter, box: QRect, at: int, part: int, _: bool) -> None:
        tone = self._tone(part - 1) if part else theme.current().muted
        write(painter, box.adjusted(7, 0, -4, 0), self._cell_text(at, part), tone)
