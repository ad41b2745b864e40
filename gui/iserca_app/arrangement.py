"""Where the panels lie around the map, and which of them are on show."""

from dataclasses import dataclass
from typing import cast

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from iserca_app.preferences import preferences
from iserca_app.widgets import column, holding

# Of each splitter's room. The browser is low until rows are asked for.
_SHARES = {"side": 0.175, "card": 0.28, "resting": 0.34, "browsing": 0.48}


@dataclass(frozen=True)
class Guidance:
    """What is shown around the map while a caption leads."""

    question: bool = False
    tabs: bool = False
    purity: bool = True


class Arrangement(QWidget):
    """The tabs at the left. Beside them the map and the card, above the browser."""

    changed = Signal()

    def __init__(self, maps: QWidget, browser: QWidget, card: QWidget, tabs: QWidget) -> None:
        super().__init__()
        self.presenting = self.tall = False
        self._guidance: Guidance | None = None
        self._browsing = False  # which raises the browser, even in a lesson or a talk
        self._maps, self._browser = maps, _padded(browser)
        self._card, self._tabs = _padded(card), _padded(tabs)
        self.below = _Stack()
        self.below.addWidget(self._browser)
        self._top = _Splitter("card", Qt.Orientation.Horizontal, maps, self._card, sized=1)
        self._down = _Splitter("resting", Qt.Orientation.Vertical, self._top, self.below, sized=1)
        self._main = column(self._down, spacing=0)
        across = Qt.Orientation.Horizontal
        self.setLayout(column(_Splitter("side", across, self._tabs, holding(self._main), sized=0)))

    @property
    def shown(self) -> Guidance:
        return self._guidance or Guidance(question=True, tabs=not self.presenting)

    @property
    def quiet(self) -> bool:
        """Whether hints and side controls would distract."""
        return self.presenting or self._guidance is not None

    @property
    def covered(self) -> bool:
        """Whether another panel lies in the browser's place."""
        return self.below.currentWidget() is not self._browser

    def add_caption(self, caption: QWidget) -> None:
        self._main.insertWidget(0, caption)
        self._main.setStretchFactor(self._down, 1)

    def show_below(self, panel: QWidget, share: float = 0.0) -> None:
        """Put one of `below`'s panels under the map, with that share of the height."""
        self.below.setCurrentWidget(panel)
        self._arrange()
        self._down.give(share if self.covered else None)

    def close_below(self) -> None:
        if self.covered:
            self.show_below(self._browser)
        self._maps.setFocus()

    def browse(self, on: bool) -> None:
        """The user has asked for rows, or is done with them."""
        if on and self.covered:
            self.show_below(self._browser)
        if on != self._browsing:
            self._browsing, self._down.name = on, "browsing" if on else "resting"
            self._arrange()
            if not self.covered:
                self._down.give()

    def make_tall(self, on: bool) -> None:
        """Give the browser the room of the map and the card."""
        self.tall = on
        self._arrange()

    def guide(self, guidance: Guidance | None) -> None:
        self._guidance = guidance
        self._arrange()

    def present(self, on: bool) -> None:
        """Leave only the map, the caption, the question and the purity."""
        self.presenting = on
        self._arrange()
        self._top.give(0.38 if on else None)  # the card's buttons grow with the type

    def _arrange(self) -> None:
        self._card.setVisible(self.shown.question)
        self._tabs.setVisible(self.shown.tabs)
        self._top.setHidden(self.tall and not self.quiet and not self.covered)
        self.below.setVisible(self.covered or self._browsing or not self.quiet)
        self.changed.emit()


class _Stack(QStackedWidget):
    """Needs only as much room as the panel on top."""

    def minimumSizeHint(self) -> QSize:
        top = self.currentWidget()
        return top.minimumSizeHint() if top else QSize()


class _Splitter(QSplitter):
    """One of its two parts has a share of the room, which is remembered between runs."""

    def __init__(self, name: str, way: Qt.Orientation, *parts: QWidget, sized: int) -> None:
        super().__init__(way, childrenCollapsible=False, handleWidth=1)
        self.name, self._sized = name, sized
        for part in parts:
            self.addWidget(part)
        self.splitterMoved.connect(self._remember)
        self.give()

    def give(self, share: float | None = None) -> None:
        if share is None:
            share = cast(
                float, preferences().value(f"panels/{self.name}", _SHARES[self.name], float)
            )
        sizes = [round(10_000 * (1 - share)), round(10_000 * share)]  # Qt scales them to fit
        self.setSizes(sizes if self._sized else sizes[::-1])

    def _remember(self) -> None:
        preferences().setValue(f"panels/{self.name}", self.sizes()[self._sized] / sum(self.sizes()))


def _padded(panel: QWidget) -> QWidget:
    return holding(column(panel, margin=5))
