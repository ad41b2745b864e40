"""Where the panels lie around the map, and which of them are on show."""

from dataclasses import dataclass

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QSplitter, QStackedWidget, QWidget

from iserca_app.widgets import column, holding

_SIDE_WIDTH, _PRESENTED_SIDE_WIDTH = 370, 440
_CARD_LINES = 17  # the most that the card takes when it is alone
_PURITY_HEIGHT = 150


@dataclass(frozen=True)
class Guidance:
    """What is shown around the map while a caption leads."""

    question: bool = False
    tabs: bool = False
    purity: bool = True


class Arrangement(QWidget):
    changed = Signal()

    def __init__(self, maps: QWidget, purity: QWidget, card: QWidget, tabs: QWidget) -> None:
        super().__init__()
        self.presenting = False
        self._guidance: Guidance | None = None
        self._maps, self._purity, self._card, self._tabs = maps, purity, card, tabs
        self.below = _Stack()
        self.below.addWidget(purity)
        self._down = _splitter(Qt.Orientation.Vertical, maps, self.below, _PURITY_HEIGHT)
        self._main = column(self._down, spacing=0)
        side = column(card, tabs, margin=8)
        side.addStretch(0)
        for position, part in enumerate((card, tabs)):  # half each, whatever they hold
            part.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
            side.setStretch(position, 1)
        self._side = holding(side)
        self._across = _splitter(
            Qt.Orientation.Horizontal, holding(self._main), self._side, _SIDE_WIDTH
        )
        self.setLayout(column(self._across))

    @property
    def quiet(self) -> bool:
        """Whether hints and side controls would distract."""
        return self.presenting or self._guidance is not None

    @property
    def covered(self) -> bool:
        """Whether another panel lies in the purity's place."""
        return self.below.currentWidget() is not self._purity

    def add_caption(self, caption: QWidget) -> None:
        self._main.insertWidget(0, caption)
        self._main.setStretchFactor(self._down, 1)

    def show_below(self, panel: QWidget, share: float = 0.0) -> None:
        """Put one of `below`'s panels under the map, with that share of the height."""
        self.below.setCurrentWidget(panel)
        self._arrange()
        total = sum(self._down.sizes()) or self.height()
        height = max(int(share * total), _PURITY_HEIGHT)
        self._down.setSizes([total - height, height])

    def close_below(self) -> None:
        if self.covered:
            self.show_below(self._purity)
        self._maps.setFocus()

    def guide(self, guidance: Guidance | None) -> None:
        self._guidance = guidance
        self._arrange()

    def present(self, on: bool) -> None:
        """Leave only the map, the caption, the question and the purity."""
        self.presenting = on
        self._arrange()
        width = _PRESENTED_SIDE_WIDTH if on else _SIDE_WIDTH
        self._across.setSizes([self.width() - width, width])

    def _arrange(self) -> None:
        shown = self._guidance or Guidance(question=True, tabs=not self.presenting)
        self._card.setVisible(shown.question)
        most = (
            self.window().maximumHeight()
            if shown.tabs
            else _CARD_LINES * self.fontMetrics().height()
        )
        self._card.setMaximumHeight(most)
        self._tabs.setVisible(shown.tabs)
        self._side.setVisible(shown.question or shown.tabs)
        self.below.setVisible(shown.purity or self.covered)
        self.changed.emit()


class _Stack(QStackedWidget):
    """Needs only as much room as the panel on top."""

    def minimumSizeHint(self) -> QSize:
        top = self.currentWidget()
        return top.minimumSizeHint() if top else QSize()


def _splitter(way: Qt.Orientation, growing: QWidget, fixed: QWidget, size: int) -> QSplitter:
    splitter = QSplitter(way, childrenCollapsible=False, handleWidth=1)
    splitter.addWidget(growing)
    splitter.addWidget(fixed)
    splitter.setStretchFactor(0, 1)
    splitter.setStretchFactor(1, 0)
    splitter.setSizes([1, size])
    return splitter
