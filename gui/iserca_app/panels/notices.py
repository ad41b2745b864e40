"""Messages above the map, which never block the work."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from iserca_app.jobs.serve import Progress
from iserca_app.widgets import button, column, label, row

_MOST_PLAIN = 2  # messages that are no problem; older ones make way
_QUIET_MS = 250  # work that ends sooner needs no progress bar


class Notices(QWidget):
    """At most one message on each topic, and the progress of the job that the user waits for."""

    canceled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.texts: dict[str, str] = {}
        self._problems: dict[str, str] = {}
        self._strips: dict[str, QFrame] = {}
        self._doing = label()
        self._bar = QProgressBar(textVisible=False)
        self._progress = _strip("notice", self._doing, self._bar)
        self.cancel_button = button("Cancel", self.canceled.emit, look="quiet")
        self._progress_delay = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._progress_delay.timeout.connect(self._progress.show)
        if layout := self._progress.layout():
            layout.addWidget(self.cancel_button)
        self._stack = column(self._progress, spacing=1)
        self.setLayout(self._stack)
        self._progress.hide()

    @property
    def problems(self) -> list[str]:
        return list(self._problems.values())

    def tell(
        self,
        topic: str,
        text: str,
        choices: Mapping[str, Callable[[], object]] | None = None,
        problem: bool | str = False,
    ) -> None:
        """`problem` may be the words for it on a command line, if those differ."""
        plain = [each for each in self.texts if each not in self._problems]
        self.dismiss(topic, *plain[: 1 - _MOST_PLAIN])
        message = label(text, wrap=True)
        message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        message.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        offered = {**(choices or {}), "Dismiss": lambda: None}
        buttons = [
            button(words, partial(self._choose, topic, then), look="quiet")
            for words, then in offered.items()
        ]
        self.texts[topic] = text
        if problem:
            self._problems[topic] = problem if isinstance(problem, str) else text
        self._strips[topic] = _strip("problem" if problem else "notice", message, *buttons)
        self._stack.addWidget(self._strips[topic])

    def warn(self, topic: str, error: Exception | str) -> None:
        self.tell(topic, str(error), problem=True)

    def dismiss(self, *topics: str) -> None:
        for topic in topics:
            if strip := self._strips.pop(topic, None):
                del self.texts[topic]
                self._problems.pop(topic, None)
                strip.hide()
                strip.deleteLater()

    def show_progress(self, progress: Progress | None) -> None:
        if progress is None:
            self._progress_delay.stop()
            self._progress.hide()
            return
        self._doing.setText(progress.doing)
        self._bar.setRange(0, 0 if progress.fraction is None else 1000)
        self._bar.setValue(round(1000 * (progress.fraction or 0)))
        if not self._progress_delay.isActive():
            self._progress_delay.start()

    def _choose(self, topic: str, then: Callable[[], object]) -> None:
        self.dismiss(topic)
        then()


def _strip(look: str, message: QWidget, *others: QWidget) -> QFrame:
    strip = QFrame()
    strip.setObjectName(look)
    layout = row(message, *others)
    layout.setStretch(0, 1)
    layout.setContentsMargins(12, 2, 6, 2)
    strip.setLayout(layout)
    return strip
