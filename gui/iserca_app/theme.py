"""The look of the app, in light and dark."""

from dataclasses import asdict, dataclass
from importlib.resources import files
from pathlib import Path
from string import Template

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from iserca.session.palette import NO_COLOR, PALETTE

_LEAST_POINTS = 10
CHOICES = ("system", "light", "dark")


@dataclass(frozen=True)
class Theme:
    window: str
    canvas: str
    text: str
    muted: str
    border: str
    hover: str
    accent: str
    accent_soft: str
    on_accent: str
    different: str
    warning: str
    warning_soft: str
    blank: str  # a point with no value


LIGHT = Theme(
    window="#f4f5f7", canvas="#ffffff", text="#1d2430", muted="#626c7a", border="#d9dde3",
    hover="#e7eaef", accent="#1f66c9", accent_soft="#dfeafb", on_accent="#ffffff",
    different="#c2255c", warning="#9a5b00", warning_soft="#fff1d6", blank="#c3c9d2",
)  # fmt: skip
DARK = Theme(
    window="#20242b", canvas="#15181d", text="#e6e9ee", muted="#9aa4b2", border="#373d47",
    hover="#2e343d", accent="#6aa9ff", accent_soft="#233a5c", on_accent="#0d1624",
    different="#ff7aa8", warning="#ffc465", warning_soft="#453516", blank="#454c57",
)  # fmt: skip

_STYLE = Template("""
QToolBar { border: 0; border-bottom: 1px solid $border; padding: 4px 6px; spacing: 3px; }
QToolBar::separator { background: $border; width: 1px; margin: 5px 6px; }
QToolButton { border: 0; border-radius: 6px; padding: 4px 7px; }
QToolButton#qt_toolbar_ext_button { padding: 0; }
QCheckBox::indicator:unchecked { width: 12px; height: 12px; border: 1px solid $muted;
                                 border-radius: 2px; }
QToolButton:hover { background: $hover; }
QToolButton:checked { background: $accent_soft; }
QPushButton { background: $canvas; border: 1px solid $border; border-radius: 6px;
              padding: 5px 12px; }
QPushButton:hover { background: $hover; }
QPushButton:focus { border-color: $accent; }
QPushButton[primary="true"] { background: $accent; border-color: $accent; color: $on_accent; }
QPushButton:disabled { background: $window; border-color: $border; color: $blank; }
QPushButton[quiet="true"] { background: transparent; border-color: transparent; color: $accent;
                            padding: 4px 6px; }
QPushButton[quiet="true"]:hover { background: $hover; }
QPushButton[quiet="true"]:disabled { color: $blank; }
QPushButton#tile { border-radius: 10px; padding: 0; text-align: left; }
QPushButton#tile:hover { border-color: $accent; background: $canvas; }
QLineEdit { background: $canvas; border: 1px solid $border; border-radius: 6px; padding: 4px 6px; }
QLineEdit:focus { border-color: $accent; }
QComboBox { background: $canvas; border: 1px solid $border; border-radius: 6px; padding: 4px 8px;
            combobox-popup: 0; }
QComboBox:hover, QComboBox:focus { border-color: $accent; }
QComboBox::drop-down { border: 0; width: 22px; }
QComboBox::down-arrow, QSpinBox::down-arrow { image: url("$assets/down.svg"); }
QSpinBox { background: $canvas; border: 1px solid $border; border-radius: 6px; padding: 4px 6px; }
QSpinBox:focus { border-color: $accent; }
QSpinBox::up-button, QSpinBox::down-button { border: 0; width: 20px; }
QSpinBox::up-arrow { image: url("$assets/up.svg"); }
QComboBox QAbstractItemView::item { min-height: 1.6em; }
QAbstractSpinBox QLineEdit, QComboBox QLineEdit { border: 0; padding: 0; }
QLabel[look="bold"] { font-weight: 600; }
QLabel[look="lead"] { font-size: ${lead}pt; }
QLabel[look="huge"] { font-size: ${huge}pt; font-weight: 600; }
QLabel[tone="muted"] { color: $muted; }
QLabel[tone="warning"] { color: $warning; }
QFrame#card { background: $canvas; border: 1px solid $border; border-radius: 8px; }
QFrame#card[keys="true"] { border-color: $accent; }
QPushButton[flush="true"] { text-align: left; }
QToolButton::menu-indicator { image: none; }
QTableView#plain { background: $window; border: 0; }
QListView#matches { border-color: $accent; border-radius: 4px; }
QListView#matches::item { padding: 3px; }
QFrame#notice, QFrame#problem { border: 1px solid $border; border-radius: 8px; }
QFrame#caption { border-bottom: 1px solid $border; }
QFrame#notice { background: $accent_soft; }
QFrame#problem { background: $warning_soft; }
QTabWidget::pane { border: 0; }
QTabBar::tab { border: 0; border-bottom: 2px solid transparent; color: $muted; padding: 6px 12px; }
QTabBar::tab:selected { border-bottom-color: $accent; color: $text; }
QListView, QTableView { background: $canvas; border: 1px solid $border; gridline-color: $hover;
    outline: 0; selection-background-color: $accent_soft; selection-color: $text; }
QHeaderView { background: $canvas; }
QHeaderView::section { background: $canvas; border: 0; color: $muted; padding: 3px 6px; }
QHeaderView::section:horizontal { border-bottom: 1px solid $border; }
QTableCornerButton::section { background: $canvas; border: 0; }
QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
QDialogButtonBox QPushButton { min-width: 4em; }
QSplitter::handle { background: $border; }
QFrame#status { border-top: 1px solid $border; }
QProgressBar { background: $border; border: 0; border-radius: 3px; max-height: 6px; }
QProgressBar::chunk { background: $accent; border-radius: 3px; }
QSlider::groove:horizontal { background: $border; border-radius: 2px; height: 4px; }
QSlider::handle:horizontal { background: $accent; border-radius: 7px; margin: -5px 0; width: 14px; }
QSlider::handle:horizontal:disabled { background: $blank; }
QScrollBar { background: transparent; }
QScrollBar:vertical { width: 11px; }
QScrollBar:horizontal { height: 11px; }
QScrollBar::handle { background: $blank; border-radius: 3px; margin: 2px; }
QScrollBar::handle:vertical { min-height: 28px; }
QScrollBar::handle:horizontal { min-width: 28px; }
QScrollBar::add-line, QScrollBar::sub-line { height: 0; width: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QToolTip { background: $canvas; border: 1px solid $border; color: $text; padding: 4px; }
""")


def current() -> Theme:
    dark = QApplication.palette().color(QPalette.ColorRole.Window) == QColor(DARK.window)
    return DARK if dark else LIGHT


def apply(choice: str) -> None:
    """Dress the app in "light", "dark" or whichever the "system" is in."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    theme = DARK if choice == "dark" or (choice == "system" and system_dark) else LIGHT
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.window), QColor(theme.window))
    for roles, color in (
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), theme.text),
        ((role.Base, role.ToolTipBase), theme.canvas),
        ((role.AlternateBase,), theme.hover),
        ((role.Highlight, role.Link, role.Accent), theme.accent),
        ((role.HighlightedText,), theme.on_accent),
        ((role.PlaceholderText,), theme.muted),
    ):
        for each in roles:
            palette.setColor(each, QColor(color))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, faded(theme.muted, 0.6))
    app.setPalette(palette)
    _restyle(app)


def enlarge_type(factor: float) -> None:
    """Relative to the system's size."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    base = QFontDatabase.systemFont(QFontDatabase.SystemFont.GeneralFont)
    base.setPointSizeF(max(base.pointSizeF(), _LEAST_POINTS) * factor)
    app.setFont(base)
    _restyle(app)


def _restyle(app: QApplication) -> None:
    size = app.font().pointSizeF()
    sheet = _STYLE.substitute(
        asdict(current()),
        assets=Path(str(files("iserca_assets"))).as_posix(),
        lead=f"{1.15 * size:.1f}",
        huge=f"{2.1 * size:.1f}",
    )
    if not app.styleSheet():
        app.setStyle("Fusion")
    if app.styleSheet() != sheet:
        app.setStyleSheet(sheet)


def group_color(color: int) -> QColor:
    """For a position in the palette, such as `session.looks.color(key)`. Gray is for none."""
    return QColor(current().blank if color == NO_COLOR else PALETTE[color % len(PALETTE)])


def faded(color: str | QColor, opacity: float) -> QColor:
    result = QColor(color)
    result.setAlphaF(opacity)
    return result


def font(scale: float) -> QFont:
    result = QApplication.font()
    result.setPointSizeF(result.pointSizeF() * scale)
    return result


def icon(name: str, color: str | None = None) -> QIcon:
    """A Material Design icon, in the text color unless told otherwise."""
    theme = current()
    result: QIcon = qtawesome.icon(
        f"mdi6.{name}", color=color or theme.text, color_disabled=theme.blank
    )
    return result
