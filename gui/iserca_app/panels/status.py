"""The status line: purity, how much is reviewed, learning and saving."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from iserca.evaluation.progress import review_progress
from iserca.session.session import Session
from iserca_app.widgets import label, row, shrinking, tooltip


class StatusLine(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("status")
        self._session = session
        self.progress = shrinking(label())
        self.learning, self.saving = label(tone="muted"), label(tone="muted")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(90)
        self._parts = row(self._bar, self.progress, self.learning, self.saving, spacing=12)
        self._parts.setStretch(1, 1)
        self._parts.setContentsMargins(10, 3, 10, 3)
        self.setLayout(self._parts)
        session.on_edit.connect(lambda _: self._show_progress())
        session.on_grouped.connect(lambda _: self._show_progress())

    def lead_with(self, widget: QWidget) -> None:
        self._parts.insertWidget(0, widget, 0, Qt.AlignmentFlag.AlignLeft)

    def show_only_lead(self, on: bool) -> None:
        for part in (self._bar, self.progress, self.learning, self.saving):
            part.setHidden(on)

    def show_saving(self, text: str, place: str) -> None:
        self.saving.setText(text)
        self.saving.setToolTip(tooltip(place))

    def _show_progress(self) -> None:
        progress = review_progress(self._session.annotations, self._session.grouping)
        self.progress.setText(progress.text)
        self._bar.setRange(0, max(progress.n_rows, 1))
        self._bar.setValue(progress.n_reviewed)
