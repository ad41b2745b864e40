"""Moves the points from one layout to the next."""

import numpy as np
from PySide6.QtCore import QElapsedTimer, QObject, Qt, QTimer, Signal

from iserca.arrays import Floats
from iserca.projection.layout import aligned, frame

_DURATION_MS = 450  # long enough for the eye to follow a cluster
_FRAME_MS = 16


class Motion(QObject):
    """`positions`, shape (2, rows), lie within ±`extent` but for outliers."""

    moved = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.positions: Floats = np.empty((2, 0), np.float32)
        self.extent: Floats = np.ones(2)
        self.target = self.positions
        self._target_extent = self.extent
        self._progress = 1.0
        self._held = False
        self._clock = QElapsedTimer()
        self._timer = QTimer(self, interval=_FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._advance)

    @property
    def moving(self) -> bool:
        return self._progress < 1

    def move_to(self, layout: Floats, align: bool) -> None:
        """Head for a layout of shape (rows, 2), from wherever the points are."""
        first = len(layout) != self.positions.shape[1]
        if align and not first:
            layout = aligned(layout, self.target.T)
        self.target = np.array(layout.T, np.float32, order="C")
        center, half = frame(self.target.T)
        self.target -= center[:, None].astype(np.float32)
        self.target /= np.float32(half.max())
        self._target_extent = half / half.max()
        self._progress = 0.0
        if first:
            self.positions = self.target.copy()
            self.finish()
        else:
            self.hold(self._held)

    def hold(self, held: bool) -> None:
        """Keep the points still during a gesture, and go on afterwards."""
        self._held = held
        if held:
            self._timer.stop()
        elif self.moving and not self._timer.isActive():
            self._clock.start()
            self._timer.start()
            self._advance()

    def finish(self) -> None:
        self._step_to(1.0)

    def _advance(self) -> None:
        self._step_to(min(1.0, self._progress + max(self._clock.restart(), 4) / _DURATION_MS))

    def _step_to(self, progress: float) -> None:
        # Easing out, as the share of the remaining way that is still left after this step.
        left = ((1 - progress) / (1 - self._progress)) ** 3 if progress < 1 else 0.0
        self._progress = progress
        self.positions -= self.target
        self.positions *= left
        self.positions += self.target
        self.extent = self._target_extent + left * (self.extent - self._target_extent)
        if not self.moving:
            self._timer.stop()
        self.moved.emit()
