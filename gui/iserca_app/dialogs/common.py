"""Questions that a standard dialog can ask."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from iserca_app.preferences import preferences


def file_to_open(parent: QWidget, title: str, kinds: str) -> Path | None:
    return _remembered(QFileDialog.getOpenFileName(parent, title, str(_last_folder()), kinds)[0])


def folder(parent: QWidget, title: str) -> Path | None:
    return _remembered(QFileDialog.getExistingDirectory(parent, title, str(_last_folder())))


def file_to_save(parent: QWidget, title: str, stem: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` maps a suffix to its description. The dialog asks before replacing a file."""
    filters = {f"{description} (*{suffix})": suffix for suffix, description in kinds.items()}
    dialog = QFileDialog(parent, title, str(_last_folder() / stem), ";;".join(filters))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
    chosen = dialog.selectedFiles()[0] if dialog.exec() else ""
    dialog.deleteLater()
    return _remembered(chosen)


def choose(parent: QWidget, title: str, text: str, choices: Sequence[str]) -> str | None:
    """One of the choices, or None for Cancel."""
    box = QMessageBox(
        QMessageBox.Icon.Question, title, text, QMessageBox.StandardButton.Cancel, parent
    )
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = [box.addButton(choice, QMessageBox.ButtonRole.AcceptRole) for choice in choices]
    box.exec()
    clicked = box.clickedButton()
    box.deleteLater()
    return next(
        (choice for choice, each in zip(choices, buttons, strict=True) if each is clicked), None
    )


def _last_folder() -> Path:
    return Path(str(preferences().value("folder", str(Path.cwd()))))


def _remembered(chosen: str) -> Path | None:
    if not chosen:
        return None
    preferences().setValue("folder", str(Path(chosen).parent))
    return Path(chosen)
