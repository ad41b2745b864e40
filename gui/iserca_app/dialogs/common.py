"""Questions that a standard dialog can ask, and the standard buttons."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QMessageBox, QWidget

from iserca_app.preferences import preferences


def file_to_open(parent: QWidget, title: str, kinds: str) -> Path | None:
    return _remembered(QFileDialog.getOpenFileName(parent, title, str(_last_folder()), kinds)[0])


def folder(parent: QWidget, title: str) -> Path | None:
    return _remembered(QFileDialog.getExistingDirectory(parent, title, str(_last_folder())))


def file_to_save(parent: QWidget, title: str, stem: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` maps a suffix to its description. A file is replaced only after asking."""
    filters = {f"{description} (*{suffix})": suffix for suffix, description in kinds.items()}
    proposed = _last_folder() / (stem + next(iter(kinds)))
    chosen, kind = QFileDialog.getSaveFileName(parent, title, str(proposed), ";;".join(filters))
    path = _remembered(chosen)
    if path and path.suffix.lower() not in kinds:
        path = path.with_name(path.name + filters.get(kind, proposed.suffix))
        if path.exists() and not choose(parent, title, f"{path.name} exists.", ["Replace It"]):
            return None
    return path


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


def ok_or_cancel(dialog: QDialog) -> QDialogButtonBox:
    standard = QDialogButtonBox.StandardButton
    buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return buttons


def _last_folder() -> Path:
    return Path(str(preferences().value("folder", str(Path.cwd()))))


def _remembered(chosen: str) -> Path | None:
    if not chosen:
        return None
    preferences().setValue("folder", str(Path(chosen).parent))
    return Path(chosen)
