"""The controls for how a file is cut into rows and cells."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QSpinBox, QWidget

from iserca.io.options import DECIMAL_MARKS, SEPARATORS
from iserca_app.widgets import STRETCH, column, holding, label, row

_ENCODINGS = {
    "utf-8-sig": "Unicode",
    "utf-16": "Unicode",
    "cp1252": "Western",
    "mac-roman": "Western, Mac",
    "cp1250": "Central European",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "cp1258": "Vietnamese",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
}
_CHOICES: dict[str, dict[Any, str]] = {
    "sheet": {},
    "separator": {name: name.capitalize() for name in SEPARATORS},
    "quotes": {True: "Enclose cells", False: "Are text"},
    "encoding": {
        name: f"{script} ({name.removesuffix('-sig')})" for name, script in _ENCODINGS.items()
    },
    "decimal": {mark: mark.capitalize() for mark in DECIMAL_MARKS},
}
_ROWS = {"header_row": "None", "first_row": "", "last_row": "End"}  # and what 0 stands for


class ReadingBar(QWidget):
    """Shows the options in effect. Those that a person has not touched are guessed anew."""

    changed = Signal()

    def __init__(self, given: Mapping[str, Any]) -> None:
        super().__init__()
        self.given = {name: value for name, value in given.items() if value is not None}
        self.boxes = {name: QComboBox(maxVisibleItems=20) for name in _CHOICES}
        self.rows = {name: QSpinBox(maximum=2**31 - 1) for name in _ROWS}
        for name, box in self.boxes.items():
            box.setPlaceholderText("Automatic")
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            box.activated.connect(lambda at, name=name, box=box: self._set(name, box.itemData(at)))
        for name, spin in self.rows.items():
            spin.setSpecialValueText(_ROWS[name])
            spin.setKeyboardTracking(False)
            spin.setMinimum(0 if _ROWS[name] else 1)
            spin.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 12))
            spin.valueChanged.connect(partial(self._set, name))
        self._fields = {
            name: holding(
                column(label(name.replace("_", " ").capitalize(), tone="muted"), control, spacing=2)
            )
            for name, control in (self.boxes | self.rows).items()
        }
        self.setLayout(row(*self._fields.values(), STRETCH, spacing=10))

    def show_reading(self, reading: Mapping[str, Any], sheets: Sequence[str]) -> None:
        """Only the options in `reading` apply to the file."""
        for name, field in self._fields.items():
            field.setHidden(name not in reading or (name == "sheet" and len(sheets) < 2))
        for name, box in self.boxes.items():
            value = self.given.get(name, reading.get(name))
            choices = dict(zip(sheets, sheets, strict=True)) if name == "sheet" else _CHOICES[name]
            box.clear()
            for choice in dict.fromkeys([*choices, *filter(None, [value])]):
                box.addItem(choices.get(choice, choice), choice)
            box.setCurrentIndex(-1 if value is None else box.findData(value))
        for name, spin in self.rows.items():
            spin.blockSignals(True)
            spin.setValue(self.given.get(name) or reading.get(name) or 0)
            spin.blockSignals(False)

    def _set(self, name: str, value: object) -> None:
        if name == "sheet":
            self.given = {}  # the rest was said of another table
        elif name == "header_row":
            self.given["header"] = bool(value)
        self.given[name] = None if name in _ROWS and not value else value
        self.changed.emit()
