"""Groups as something to choose from: their color patches, digit keys and buttons."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton

from iserca.session.looks import DIGITS
from iserca.session.session import Session
from iserca_app import theme
from iserca_app.panels.table import write
from iserca_app.widgets import tooltip

N_CHOICES = 3


@dataclass(frozen=True)
class Choice:
    key: int
    name: str
    digit: str = ""
    note: str = ""  # at the right edge


def group_color(session: Session, key: int) -> QColor:
    return theme.group_color(session.looks.color(key))


def lasting_digits(session: Session) -> dict[str, int] | None:
    """Each digit's group. None once names outnumber digits, which then count the choices."""
    groups = session.grouping.groups if session.grouping else ()
    if sum(group.named for group in groups) > len(DIGITS):
        return None
    return {digit: g.key for g in groups if (digit := session.looks.by_key[g.key].digit)}


def offer(session: Session, keys: Sequence[int]) -> list[Choice]:
    """The first few of these groups that are on show."""
    groups, lasting = session.grouping.by_key if session.grouping else {}, lasting_digits(session)
    keys = [key for key in dict.fromkeys(keys) if key in groups][:N_CHOICES]
    counted = dict(zip(DIGITS, keys, strict=False))
    digits = {key: digit for digit, key in (counted if lasting is None else lasting).items()}
    return [Choice(key, described(session, key), digits.get(key, "")) for key in keys]


def described(session: Session, key: int) -> str:
    """A group's name, or its placeholder and keywords."""
    assert session.grouping
    group, words = session.grouping.by_key[key], session.result.keywords.get(key, ())
    return group.name if group.named or not words else f"{group.name}: {', '.join(words[:3])}"


def meant_by(session: Session, digit: str, shown: Sequence[Choice]) -> int | None:
    """The key of the group that a digit stands for on the screen."""
    return {**(lasting_digits(session) or {}), **{c.digit: c.key for c in shown}}.get(digit)


def paint_patch(painter: QPainter, box: QRect, color: QColor, digit: str = "") -> QRect:
    """At the left of the box. Returns the room beside it."""
    side = painter.fontMetrics().height() - 1
    patch = QRect(box.left(), box.center().y() - side // 2 + 1, side, side)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(color)
    painter.drawRoundedRect(patch if digit else patch.adjusted(3, 3, -3, -3), 4, 4)
    painter.setPen(QColor("black" if color.lightnessF() > 0.48 else "white"))
    painter.drawText(patch, Qt.AlignmentFlag.AlignCenter, digit)
    return box.adjusted(side + (5 if digit else 2), 0, 0, 0)


class ChoiceButton(QPushButton):
    def __init__(self, session: Session, on_choice: Callable[[int], object]) -> None:
        super().__init__()
        self._session = session
        self.choice: Choice | None = None
        self.has_keys = True  # a digit is shown only where it would act
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumWidth(40)
        self.pressed.connect(lambda: self.choice and on_choice(self.choice.key))
        self.hide()

    def show_choice(self, choice: Choice | None, tip: str = "") -> None:
        self.choice = choice
        self.setAccessibleName(choice.name if choice else "")
        self.setToolTip(tooltip(tip))
        self.setVisible(choice is not None)
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(
            self.fontMetrics().horizontalAdvance(self.accessibleName()) + 48,
            self.fontMetrics().height() + 10,
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if choice := self.choice:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                color, current = group_color(self._session, choice.key), theme.current()
                box = paint_patch(
                    painter, self.rect().adjusted(6, 0, -8, 0), color, choice.digit * self.has_keys
                )
                used = write(painter, box, choice.note * self.has_keys, current.muted, right=True)
                write(
                    painter, box.adjusted(0, 0, -used - 4, 0), choice.name, current.text, name=True
                )
