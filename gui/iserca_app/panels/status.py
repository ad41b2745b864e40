"""The status line: rows, links, learning and saving."""

from PySide6.QtWidgets import QFrame

from iserca.annotations.fold import Annotations
from iserca.errors import counted
from iserca_app.widgets import STRETCH, label, row, tooltip


class StatusLine(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("status")
        self.rows, self.links, self.learning, self.saving = (label(tone="muted") for _ in range(4))
        layout = row(self.rows, self.links, self.learning, STRETCH, self.saving, spacing=24)
        layout.setContentsMargins(10, 3, 10, 3)
        self.setLayout(layout)

    def show_annotations(self, annotations: Annotations) -> None:
        same = sum(annotations.pairs.values())
        parts = [f"{same:,} same", f"{len(annotations.pairs) - same:,} different"]
        if confirmed := int((annotations.group_of >= 0).sum()):
            parts.append(f"{confirmed:,} confirmed")
        self.rows.setText(counted(annotations.n_rows, "row"))
        self.links.setText(", ".join(parts))

    def show_saving(self, text: str, place: str) -> None:
        self.saving.setText(text)
        self.saving.setToolTip(tooltip(place))
