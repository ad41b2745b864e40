"""The preview: how a file is read and what each column is for, with the means to correct both."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QRect
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QTabWidget, QWidget

from iserca.edits import Role, Setup
from iserca.errors import without_options
from iserca.io.options import ReadOptions
from iserca.io.preview import Preview, preview
from iserca.table.dataset import Dataset
from iserca_app import theme
from iserca_app.dialogs.common import ok_or_cancel
from iserca_app.dialogs.reading import ReadingBar
from iserca_app.dialogs.roles import RoleChoice
from iserca_app.panels.table import LazyTable, write
from iserca_app.widgets import clear, column, holding, label
from iserca_app.worker import Job, Worker

_NOTE_LINES = 4
_ANEW = "Read this way, the file opens afresh. Any work so far stays under Open Recent."


class TableDialog(QDialog):
    """For an open project, with its dataset and setup, or for a file that did not open."""

    def __init__(
        self,
        parent: QWidget,
        path: Path | None,
        options: ReadOptions,
        project: tuple[Dataset, Setup] | None = None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Table and Roles")
        self._path, self._project = path, project
        self._preview, self._worker = Preview(), Worker(self, ())
        self.choice: RoleChoice | None = None
        self._assigned: dict[str, Role] = {}  # by the person, under any reading
        self.reading = ReadingBar(vars(replace(options, truth=None, labels=None, roles=())))
        self.reading.changed.connect(self._read)
        self._first_options = self.options
        self.summary = label(wrap=True, look="bold")
        self._warning = label(tone="warning", wrap=True)
        self._place = column()
        self.lines = LazyTable(self._raw_text, self._paint_raw)
        self.lines.setSelectionMode(LazyTable.SelectionMode.NoSelection)
        self.tabs = QTabWidget()
        self.tabs.addTab(holding(self._place), "Table")
        self.tabs.addTab(self.lines, "Start of the file")
        self._place.setContentsMargins(0, 8, 0, 0)
        self.notes = QPlainTextEdit(readOnly=True)
        buttons = ok_or_cancel(self)
        self.ok = buttons.button(QDialogButtonBox.StandardButton.Ok)
        self.finished.connect(self._worker.stop)
        self.finished.connect(self.deleteLater)
        parts = self.summary, self.reading, self._warning, self.tabs, self.notes, buttons
        self.setLayout(layout := column(*parts, margin=14, spacing=8))
        layout.setStretchFactor(self.tabs, 1)
        self.resize(
            min(1080, parent.window().width() - 40), min(720, parent.window().height() - 40)
        )
        self._show(Preview.of(project[0]) if project else Preview())
        if path and path.is_file():
            self._read()
        else:
            self.reading.hide()

    @property
    def options(self) -> ReadOptions:
        return ReadOptions.of(self.reading.given)

    @property
    def reads_anew(self) -> bool:
        """Whether the file is to be opened, rather than the project's setup changed."""
        return not self._project or self.options != self._first_options

    @property
    def is_reading(self) -> bool:
        return self._worker.job is not None

    def _read(self) -> None:
        assert self._path

        def fail(error: Exception) -> None:
            self._show(replace(self._preview, dataset=None, error=str(error)))

        self._worker.submit(Job(partial(preview, self._path, self.options), self._show, fail))
        self._refresh()

    def _show(self, shown: Preview) -> None:
        if self._project and not self.reads_anew:
            shown = replace(shown, dataset=self._project[0], error="", is_whole=True)
        if shown.dataset is not self._preview.dataset:
            self._replace_choice(shown.dataset)
        self._preview = shown
        self.reading.show_reading(shown.reading, shown.sheets)
        width = max(map(len, shown.head), default=0)
        headers = ["Row", *(f"{at + 1}" for at in range(width))]
        self.lines.reset_to(len(shown.head), self.fontMetrics().height() + 8, headers)
        self.lines.horizontalHeader().setStretchLastSection(False)
        self.lines.horizontalHeader().setDefaultSectionSize(max(130, 900 // max(width, 1)))
        self.lines.setColumnWidth(0, 50)
        if self.tabs.isTabEnabled(0) != (has_table := bool(shown.dataset) or not shown.head):
            self.tabs.setTabEnabled(0, has_table)
            self.tabs.setCurrentIndex(0 if has_table else 1)
        self.tabs.tabBar().setVisible("header_row" in shown.reading)
        lines = [*shown.dataset.notes, *shown.dataset.skipped] if shown.dataset else []
        self.notes.setPlainText("\n".join(map(without_options, lines)))
        self.notes.setFixedHeight(self.fontMetrics().height() * min(len(lines), _NOTE_LINES) + 14)
        self.notes.setVisible(bool(lines))
        self._refresh()

    def _replace_choice(self, dataset: Dataset | None) -> None:
        self._assigned |= self.choice.assigned if self.choice else {}
        clear(self._place)
        self.choice = None
        if dataset:
            setup = (
                Setup(dataset.roles) if self.reads_anew or not self._project else self._project[1]
            )
            self.choice = RoleChoice(dataset, setup, self._assigned, not self.reads_anew)
            self.choice.changed.connect(self._refresh)
            self._place.addWidget(self.choice)

    def _refresh(self) -> None:
        shown, choice = self._preview, self.choice
        is_waiting = self.is_reading and self.reads_anew
        summary = shown.dataset.summary(choice.roles) if shown.dataset and choice else ""
        summary += "" if shown.is_whole else " (the first rows only)"
        self.summary.setText(
            "Reading…" if is_waiting else summary or "The file does not read this way."
        )
        warning = _ANEW * bool(self._project and self.reads_anew)
        if choice and not choice.can_learn:
            warning = "Choose at least one column to learn from."
        self._warning.setText(without_options(shown.error) or warning)
        self._warning.setVisible(bool(self._warning.text()))
        self.ok.setEnabled(bool(choice and choice.can_learn and not is_waiting))

    def _raw_text(self, at: int, part: int) -> str:
        cells = self._preview.head[at]
        return str(at + 1) if not part else "".join(cells[part - 1 : part])

    def _paint_raw(self, painter: QPainter, box: QRect, at: int, part: int, _: bool) -> None:
        colors, reading = theme.current(), self._preview.reading
        is_header = at + 1 == reading["header_row"]
        is_data = reading["first_row"] <= at + 1 <= (reading["last_row"] or at + 1)
        if not is_data:
            painter.fillRect(box, QColor(colors.accent_soft if is_header else colors.hover))
        tone = colors.text if part and (is_data or is_header) else colors.muted
        write(painter, box.adjusted(7, 0, -4, 0), self._raw_text(at, part), tone)
