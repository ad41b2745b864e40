"""The start page: open something, try a demo, or take a lesson."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QLabel, QPushButton, QWidget

from iserca_app.widgets import STRETCH, button, clear, column, holding, label, row

_WIDTH = 860
_MOST_RECENT = 5


class StartPage(QWidget):
    open_wanted = Signal()
    folder_wanted = Signal()
    demo_wanted = Signal(str)
    lesson_wanted = Signal(int)
    path_wanted = Signal(object)

    def __init__(self, demos: Mapping[str, tuple[str, str]], lessons: Sequence[str]) -> None:
        super().__init__()
        logo = QLabel()
        logo.setPixmap(QApplication.windowIcon().pixmap(68, 68))
        pitch = label(
            "Sort data by example. Say which rows are the same kind and which differ, "
            "and leave with a label for every row.",
            tone="muted",
            wrap=True,
        )
        heading = row(logo, column(label("ISERCA", look="huge"), pitch, spacing=0), spacing=16)
        heading.setStretch(1, 1)
        opening = row(
            button("Open a file…", self.open_wanted.emit, look="primary"),
            button("Open a folder of pictures or texts…", self.folder_wanted.emit),
            label("or drop one anywhere in this window", tone="muted"),
            STRETCH,
            spacing=10,
        )
        self.demo_tiles = {
            name: _tile(title, description, partial(self.demo_wanted.emit, name))
            for name, (title, description) in demos.items()
        }
        self.lesson_buttons = [
            _entry(f"{number}.  {title}", partial(self.lesson_wanted.emit, number))
            for number, title in enumerate(lessons, 1)
        ]
        self._recent = column(spacing=0)
        lists = row(
            column(label("Lessons", look="bold"), *self.lesson_buttons, STRETCH, spacing=0),
            column(label("Recent", look="bold"), self._recent, STRETCH, spacing=0),
        )
        lists.setStretch(0, 1)
        lists.setStretch(1, 1)
        tiles = column(label("Try a demo", look="bold"), row(*self.demo_tiles.values(), spacing=10))
        page = holding(column(STRETCH, heading, opening, tiles, lists, STRETCH, spacing=26))
        page.setMaximumWidth(_WIDTH)
        layout = row(STRETCH, page, STRETCH, margin=20)
        layout.setStretch(1, 100)
        self.setLayout(layout)

    def show_recent(self, projects: Mapping[Path, str]) -> None:
        clear(self._recent)
        for path, title in list(projects.items())[:_MOST_RECENT]:
            short = self.fontMetrics().elidedText(title, Qt.TextElideMode.ElideMiddle, 380)
            self._recent.addWidget(_entry(short, partial(self.path_wanted.emit, path)))
        if not projects:
            empty = label("Your work is saved as you go, and will be listed here.", tone="muted")
            empty.setContentsMargins(0, 6, 0, 0)
            self._recent.addWidget(empty)


def _tile(title: str, description: str, on_click: Callable[[], object]) -> QPushButton:
    tile = button("", on_click)
    tile.setObjectName("tile")
    tile.setAccessibleName(title)
    tile.setCursor(Qt.CursorShape.PointingHandCursor)
    words = label(title, look="bold"), label(description, tone="muted", wrap=True)
    tile.setLayout(column(*words, STRETCH, margin=12, spacing=3))
    tile.setFixedHeight(6 * tile.fontMetrics().height())
    return tile


def _entry(text: str, on_click: Callable[[], object]) -> QPushButton:
    entry = button(text, on_click, look="quiet")
    entry.setStyleSheet("text-align: left; padding-left: 0")
    return entry
