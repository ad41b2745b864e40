"""One message at a time, floating over the work. It moves nothing, and blocks nothing."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from iserca_app.jobs.serve import ProgressReport
from iserca_app.widgets import STRETCH, button, clear, column, holding, label, row

_QUIET_MS = 250  # work that ends sooner needs no progress bar
_READING_MS = 12_000  # after which a message that asks nothing makes way
_WIDEST = 640  # pixels

Choices = Mapping[str, Callable[[], object]]


@dataclass(frozen=True)
class _Notice:
    text: str
    choices: Choices
    problem: str
    is_urgent: bool


class Notices(QFrame):
    """At most one on each topic. Problems come first, then urgent ones, then the newest."""

    canceled = Signal()

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._notices: dict[str, _Notice] = {}
        self._host = window
        self._message = label(wrap=True)
        self._message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._message.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._buttons = row(spacing=0)
        self._told = holding(column(self._message, row(STRETCH, self._buttons), spacing=0))
        self.setLayout(layout := column(self._told))
        layout.setContentsMargins(12, 8, 8, 2)
        self._read = QTimer(self, singleShot=True, interval=_READING_MS)
        self._read.timeout.connect(lambda: self.dismiss(self.topic or ""))
        self._doing, self._bar = label(), QProgressBar(textVisible=False)
        self._bar.setMinimumWidth(100)
        self.cancel_button = button("Cancel", self.canceled.emit, look="quiet")
        self._progress = holding(row(self._doing, self._bar, self.cancel_button))
        self._progress.hide()
        layout.addWidget(self._progress)
        self._progress_delay = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._progress_delay.timeout.connect(lambda: self._show_bar(True))
        self.hide()

    @property
    def texts(self) -> dict[str, str]:
        return {topic: notice.text for topic, notice in self._notices.items()}

    @property
    def problems(self) -> list[str]:
        return [notice.problem for notice in self._notices.values() if notice.problem]

    @property
    def topic(self) -> str | None:
        """Of the one on show."""
        ranks = {topic: (bool(n.problem), n.is_urgent) for topic, n in self._notices.items()}
        return max(reversed(ranks), key=ranks.__getitem__, default=None)

    def float_over(self, host: QWidget) -> None:
        self._host = host
        host.installEventFilter(self)
        self._place()

    def tell(
        self,
        topic: str,
        text: str,
        choices: Choices | None = None,
        problem: bool | str = False,
        urgent: bool = False,
    ) -> None:
        """`problem` may be the words for it on a command line, if those differ."""
        self._notices.pop(topic, None)
        words = problem if isinstance(problem, str) else text * problem
        self._notices[topic] = _Notice(text, choices or {}, words, urgent)
        self._show_first()

    def warn(self, topic: str, error: Exception | str) -> None:
        self.tell(topic, str(error), problem=True)

    def dismiss(self, *topics: str) -> None:
        if [self._notices.pop(topic) for topic in topics if topic in self._notices]:
            self._show_first()

    def show_progress(self, progress: ProgressReport | None) -> None:
        if progress is None:
            self._progress_delay.stop()
            self._show_bar(False)
            return
        self._doing.setText(progress.doing)
        self._bar.setRange(0, 0 if progress.fraction is None else 1000)
        self._bar.setValue(round(1000 * (progress.fraction or 0)))
        if not self._progress_delay.isActive():
            self._progress_delay.start()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Move, QEvent.Type.Show):
            self._place()
        return False

    def _show_bar(self, shown: bool) -> None:
        self._progress.setVisible(shown)
        self._place()

    def _show_first(self) -> None:
        clear(self._buttons)
        self._read.stop()
        notice = self._notices.get(topic := self.topic or "")
        if notice:
            self._message.setText(notice.text)
            n_more = len(self._notices) - 1
            leave = f"Dismiss ({n_more} more)" if n_more else "Dismiss"
            for words, then in {**notice.choices, leave: lambda: None}.items():
                choice = button(words, partial(self._choose, topic, then), look="quiet")
                choice.setObjectName("choice")
                self._buttons.addWidget(choice)
                choice.show()
            if not notice.problem and not notice.choices:
                self._read.start()
        self.setObjectName("problem" if notice and notice.problem else "notice")
        self.style().polish(self)
        self._place()

    def _place(self) -> None:
        self._told.setVisible(bool(self._notices))
        self.setVisible(bool(self._notices) or not self._progress.isHidden())
        widest = _WIDEST if self._notices else 0
        width = max(min(self._host.width() - 16, widest), self.minimumSizeHint().width())
        height = max(self.heightForWidth(width), self.minimumSizeHint().height())
        inside = QPoint((self._host.width() - width) // 2, self._host.height() - height - 6)
        corner = self._host.mapTo(self.window(), inside)
        self.setGeometry(corner.x(), max(corner.y(), 0), width, height)
        self.raise_()

    def _choose(self, topic: str, then: Callable[[], object]) -> None:
        self.dismiss(topic)
        then()
