"""The status line: rows, links, learning and saving."""

from PySide6.QtWidgets import QFrame

from iserca.errors import counted
from iserca.ledger import Ledger
from iserca_app.widgets import STRETCH, label, row, tooltip


class StatusLine(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("status")
        self.rows, self.links, self.learning, self.saving = (label(tone="muted") for _ in range(4))
        layout = row(self.rows, self.links, self.learning, STRETCH, self.saving, spacing=24)
        layout.setContentsMargins(10, 3, 10, 3)
        self.setLayout(layout)

    def show_ledger(self, ledger: Ledger) -> None:
        same = sum(ledger.pairs.values())
        parts = [f"{same:,} same", f"{len(ledger.pairs) - same:,} different"]
        if confirmed := sum(len(each.rows) for each in ledger.sets):
            parts.append(f"{confirmed:,} confirmed")
        self.rows.setText(counted(ledger.n_rows, "row"))
        self.links.setText(", ".join(parts))

    def show_saving(self, text: str, place: str) -> None:
        self.saving.setText(text)
        self.saving.setToolTip(tooltip(place))
