"""The clock that a Session lacks: when to try saving again, and when to save what is shown."""

from PySide6.QtCore import QObject, QTimer

from iserca.session.session import Session

_CHECK_MS = 3000  # retries a failed save, and notices that the file was deleted or replaced
_PAUSE_MS = 1500  # a write waits for the disk, so the view is saved once the user pauses


class Autosave(QObject):
    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._check = QTimer(self, interval=_CHECK_MS)
        self._check.timeout.connect(session.save)
        self._check.start()
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(session.save_view)
        session.on_edit.connect(lambda _: self._pause.stop())
        session.on_purity.connect(lambda _: self._pause.start())

    def stop(self) -> None:
        self._check.stop()
        self._pause.stop()
