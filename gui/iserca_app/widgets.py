"""Short ways to build the plain widgets that every panel needs."""

from collections.abc import Callable
from html import escape
from typing import TypeVar

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

Index = QModelIndex | QPersistentModelIndex
W = TypeVar("W", bound=QWidget)
ROOT = QModelIndex()
STRETCH = None  # in a row or column: take up the spare room here


def label(text: str = "", *, tone: str = "", look: str = "", wrap: bool = False) -> QLabel:
    """Shows text as it is, never as markup. The theme lists the tones and looks."""
    result = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    result.setProperty("tone", tone)
    result.setProperty("look", look)
    return result


def button(
    text: str, on_click: Callable[[], object], *, look: str = "", tip: str = ""
) -> QPushButton:
    """`look` is "primary" or "quiet". A click leaves the keyboard's focus where it was."""
    result = QPushButton(literal(text))
    if look:
        result.setProperty(look, True)
    result.setToolTip(tooltip(tip))
    result.setAutoDefault(False)
    result.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    result.clicked.connect(lambda: on_click())
    return result


def menu_button(text: str, menu: QMenu) -> QToolButton:
    result = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    result.setText(text)
    result.setMenu(menu)
    return result


def tooltip(text: str) -> str:
    """Qt reads tooltips as markup, so escape the text. Being markup also makes it wrap."""
    return f"<p>{escape(text).replace(chr(10), '<br>')}</p>" if text else ""


def literal(text: str) -> str:
    """Keep an ampersand in a menu or button from marking a shortcut."""
    return text.replace("&", "&&")


def row(*parts: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _fill(QHBoxLayout(), parts, margin, spacing)


def column(*parts: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, margin, spacing)


def holding(layout: QLayout) -> QWidget:
    result = QWidget()
    result.setLayout(layout)
    return result


def shrinking(widget: W) -> W:
    """Its text is cut short, rather than widen the panel that it is in."""
    widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    widget.setProperty("flush", True)
    return widget


def clear(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def _fill(
    layout: QBoxLayout, parts: tuple[QWidget | QLayout | None, ...], margin: int, spacing: int
) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is STRETCH:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout
