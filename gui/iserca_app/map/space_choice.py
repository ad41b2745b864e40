"""The boxes that choose what a map shows."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox

from iserca.spaces import Space
from iserca_app.widgets import tooltip

_SPACES = {
    Space.NEIGHBORS: ("Neighbors", "The learned space, laid out so that neighbors stay together"),
    Space.ISERCA: ("Learned axes", "The two leading axes of the space that ISERCA has learned"),
    Space.RCA: ("RCA", "Relevant Component Analysis: learned from the same-links alone"),
    Space.PCA: ("PCA", "The directions in which the rows vary most; no links are used"),
    Space.ORIGINAL: ("Original", "Two of your columns as they are"),
}


class Box(QComboBox):
    def __init__(self, name: str, letters: int) -> None:
        super().__init__(minimumContentsLength=letters, maxVisibleItems=20)
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # or it would swallow the keys that answer

    def fill(self, names: Sequence[str], current: int) -> None:
        """Without a signal."""
        self.blockSignals(True)
        self.clear()
        self.addItems(names)
        self.setCurrentIndex(current)
        self.blockSignals(False)


class SpaceBox(Box):
    """Its `space` is None until one is chosen."""

    def __init__(self) -> None:
        super().__init__("Map", 10)
        self.fill([name for name, _ in _SPACES.values()], -1)
        for position, (_, tip) in enumerate(_SPACES.values()):
            self.setItemData(position, tooltip(tip), Qt.ItemDataRole.ToolTipRole)

    @property
    def space(self) -> Space | None:
        return [*_SPACES, None][self.currentIndex()]

    def choose(self, space: str) -> None:
        self.setCurrentIndex(list(_SPACES).index(Space(space)))
