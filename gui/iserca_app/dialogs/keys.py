"""The reference of keys and gestures."""

from collections.abc import Iterator

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QWidget

from iserca_app.actions import MENUS, Actions, Entry, Menu
from iserca_app.widgets import STRETCH, column, label, row

_GESTURES = (
    ("Drag point to point", "Link them"),
    ("Click, then click", "Link them"),
    ("Right button", "The other kind of link"),
    ("Click a link", "Pick it"),
    ("Click a name", "That group alone"),
    ("Double-click a point", "Its nearest neighbors"),
    ("Shift+drag", "Lasso"),
    ("Drag the background", "Pan"),
    ("Space or middle drag", "Pan"),
    ("Wheel or pinch", "Zoom"),
    ("0 to 9", "The group that shows the digit"),
)
_IN_THE_BROWSER = (
    ("Click, Ctrl, Shift, sweep", "Select"),
    ("Ctrl+A", "Select all"),
    ("Click a suggestion", "Take it"),
    ("Right-click", "Its nearest neighbors"),
)
_COLUMNS = (("answer",), ("edit", "view"), ("file", "teach"))


class KeysDialog(QDialog):
    def __init__(self, parent: QWidget, actions: Actions) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keys and Gestures")
        menus = {menu.name: menu for menu in MENUS}
        sections = [
            [
                (menus[name].text.replace("&", ""), tuple(_keys(menus[name], actions)))
                for name in names
            ]
            for names in _COLUMNS
        ]
        sections[0].insert(0, ("On the map", _GESTURES))
        sections[2].append(("In the browser", _IN_THE_BROWSER))
        close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        close.rejected.connect(self.reject)
        grids = (column(_grid(part), STRETCH) for part in sections)
        self.setLayout(column(row(*grids, spacing=30), close, margin=18))


def _keys(menu: Menu, actions: Actions) -> Iterator[tuple[str, str]]:
    for part in menu.parts:
        if isinstance(part, Entry) and actions.keys(part.name):
            yield actions.keys(part.name), part.text.replace("&", "").rstrip("…")


def _grid(sections: list[tuple[str, tuple[tuple[str, str], ...]]]) -> QGridLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(14)
    grid.setVerticalSpacing(3)
    for position, (title, lines) in enumerate(sections):
        heading = label(title, look="bold")
        heading.setContentsMargins(0, 14 if position else 0, 0, 2)
        grid.addWidget(heading, grid.rowCount(), 0, 1, 2)
        for keys, meaning in lines:
            grid.addWidget(label(keys), line := grid.rowCount(), 0)
            grid.addWidget(label(meaning, tone="muted"), line, 1)
    return grid
