"""The toolbar: tools, the space to show, and what to color by."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QComboBox, QSizePolicy, QToolBar, QToolButton, QWidget

from iserca.spaces import Space
from iserca_app.actions import Actions
from iserca_app.widgets import label, tooltip

NEIGHBORHOODS = "t-SNE"
_SPACES = {
    Space.ISERCA: ("ISERCA (learned)", "Learned from all links and from the unlinked rows"),
    NEIGHBORHOODS: ("Neighborhoods", "t-SNE of the learned space: shows many groups apart"),
    Space.RCA: ("RCA", "Relevant Component Analysis: learned from the same-links alone"),
    Space.PCA: ("PCA", "The directions in which the rows vary most; no links are used"),
    Space.ORIGINAL: ("Original", "Two of your columns as they are"),
}


class Toolbar(QToolBar):
    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self.setIconSize(QSize(18, 18))
        self.space_box = _box("Space", 13)
        for position, (space, (text, tip)) in enumerate(_SPACES.items()):
            self.space_box.addItem(text, str(space))
            self.space_box.setItemData(position, tooltip(tip), Qt.ItemDataRole.ToolTipRole)
        self.color_box = _box("Color", 10)
        self._add(actions, "open", "table")
        self.addSeparator()
        self._add(actions, "tool_same", "tool_different", "tool_lasso", worded=True)
        self.addSeparator()
        self._add(actions, "undo", "redo")
        self.addSeparator()
        for box in (self.space_box, self.color_box):
            self.addWidget(label(f" {box.accessibleName()} ", tone="muted"))
            self.addWidget(box)
        self._add(actions, "fit")
        spacer = QWidget()
        spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(spacer)
        self._add(actions, "check_quality", "export", worded=True)

    def choose_space(self, space: str) -> None:
        self.space_box.setCurrentIndex(self.space_box.findData(str(space)))

    def _add(self, actions: Actions, *names: str, worded: bool = False) -> None:
        for name in names:
            self.addAction(actions[name])
            shown = self.widgetForAction(actions[name])
            if worded and isinstance(shown, QToolButton):
                shown.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)


def _box(name: str, letters: int) -> QComboBox:
    box = QComboBox(minimumContentsLength=letters, maxVisibleItems=20)
    box.setAccessibleName(name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # or it would swallow the keys that answer
    return box
