"""The learner's settings."""

from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QSpinBox, QWidget

from iserca.edits import Settings
from iserca_app.dialogs.common import ok_or_cancel
from iserca_app.widgets import column, label

_MOST_GROUPS = 200
_MOST_ITERATIONS = 20


class SettingsDialog(QDialog):
    def __init__(self, parent: QWidget, settings: Settings) -> None:
        super().__init__(parent)
        self.setWindowTitle("Learner Settings")
        self.method = QComboBox()
        self.method.addItems(["Default", "As published"])
        self.method.setCurrentIndex(settings.published)
        # A spin box shows its lowest value as "Automatic".
        self.n_groups = _number(1, _MOST_GROUPS, settings.n_groups or 1, "Automatic")
        self.max_iter = _number(0, _MOST_ITERATIONS, settings.max_iter or 0, "Automatic")
        self.seed = _number(0, 2**31 - 1, settings.seed)
        form = QFormLayout()
        form.addRow("&Method", self.method)
        form.addRow("Number of &groups", self.n_groups)
        form.addRow("Most &iterations", self.max_iter)
        form.addRow("&Seed", self.seed)
        note = label(
            "The published method runs the paper’s own steps. The default is safer on most data. "
            "The same links and seed always give the same result.",
            tone="muted",
            wrap=True,
        )
        buttons = ok_or_cancel(self)
        self.setLayout(column(form, note, buttons, margin=16, spacing=14))
        self.setMinimumWidth(380)

    @property
    def settings(self) -> Settings:
        return Settings(
            published=bool(self.method.currentIndex()),
            n_groups=self.n_groups.value() if self.n_groups.value() > 1 else None,
            max_iter=self.max_iter.value() or None,
            seed=self.seed.value(),
        )


def _number(low: int, high: int, value: int, lowest_text: str = "") -> QSpinBox:
    box = QSpinBox(minimum=low, maximum=high)
    box.setSpecialValueText(lowest_text)
    box.setValue(value)
    return box
