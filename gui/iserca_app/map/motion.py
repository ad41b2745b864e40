"""Moves the points from one layout to the next."""

import numpy as np
from PySide6.QtCore import QElapsedTimer, QObject, Qt, QTimer, Signal

from iserca.arrays import Floats, Ints
from iserca.projection.layout import alignment, frame

_DURATION_MS = 400  # long enough for the eye to follow a cluster
_FRAME_MS = 16
_REFIT_BELOW, _REFIT_ABOVE = 0.8, 1.07  # of the frame. In between, a row that stays put is seen to
_TUG = 0.06  # of the map's half width


class Motion(QObject):
    """`positions`, shape (2, rows), lie within ±`extent` but for outliers."""

    moved = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.positions: Floats = np.empty((2, 0), np.float32)
        self.extent: Floats = np.ones(2)
        self.stretch = self.wanted_stretch = 1.0  # see Camera.transform
        self.target = self.positions
        self._turn: Floats = np.eye(2)
        self._center: Floats = np.zeros(2)
        self._half: Floats = np.ones(2)
        self._tugged: tuple[Ints, Floats] = np.empty(0, np.intp), np.empty((2, 0))
        self._progress = self._tug_progress = 1.0
        self._held = False
        self._clock = QElapsedTimer()
        self._timer = QTimer(self, interval=_FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._advance)

    @property
    def moving(self) -> bool:
        return min(self._progress, self._tug_progress) < 1

    def place(self, points: Floats) -> Floats:
        """The positions, shape (2, m), of any points (m, 2) in the last layout's coordinates."""
        return self._framed(self._turn.astype(np.float32) @ points.T)

    def move_to(self, layout: Floats, align: bool = True, continued: bool = False) -> None:
        """Head for a layout of shape (rows, 2), from wherever the points are.

        With `align` it is turned to match the last. If `continued`, it keeps the last one's
        frame while it fits, and without `align` its turn too.
        """
        first = len(layout) != self.positions.shape[1]
        if align and not first:
            self._turn = alignment(layout, self.target.T)
        elif not continued:
            self._turn = np.eye(2)
        turned = (self._turn.astype(np.float32) @ layout.T).astype(np.float32, copy=False)
        center, half = frame(turned.T)
        filled = ((abs(center - self._center) + half) / self._half).max()
        fits = half.max() > _REFIT_BELOW * self._half.max() and filled < _REFIT_ABOVE
        if first or not continued or not fits:
            self._center, self._half = center, half
        old, self.target = self.target, self._framed(turned)
        if first:
            self.positions, self._tugged = self.target.copy(), (np.empty(0, int), old[:, :0])
            self.finish()
        elif not np.array_equal(old, self.target):
            self._progress = 0.0
            self.hold(self._held)

    def tug(self, a: int, b: int, together: bool) -> None:
        """Pull two points toward each other or apart, and let go: a link is felt at once."""
        self._step(0, 1)
        along = self.positions[:, b] - self.positions[:, a]
        length = float(np.linalg.norm(along)) or 1.0
        along *= min(_TUG / length, 0.3) if together else -_TUG / length
        self._tugged, self._tug_progress = (np.array([a, b]), np.c_[along, -along]), 0.0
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
        self._step(1, 1)

    def _framed(self, turned: Floats) -> Floats:
        turned -= self._center.astype(np.float32)[:, None]
        turned /= np.float32(self._half.max())
        return turned

    def _advance(self) -> None:
        share = max(self._clock.restart(), 4) / _DURATION_MS
        self._step(share, share)

    def _step(self, share: float, tug_share: float) -> None:
        rows, reach = self._tugged
        self.positions[:, rows] -= reach * _swing(self._tug_progress)
        progress = min(1.0, self._progress + share)
        # Easing out, as the share of the remaining way that is still left after this step.
        left = ((1 - progress) / (1 - self._progress)) ** 3 if progress < 1 else 0.0
        self._progress, self._tug_progress = progress, min(1.0, self._tug_progress + tug_share)
        self.positions -= self.target
        self.positions *= left
        self.positions += self.target
        self.positions[:, rows] += reach * _swing(self._tug_progress)
        extent = self._half / self._half.max()
        self.extent = extent + left * (self.extent - extent)
        self.stretch = self.wanted_stretch + left * (self.stretch - self.wanted_stretch)
        if not self.moving:
            self._timer.stop()
        self.moved.emit()


def _swing(progress: float) -> float:
    """From 0 quickly up to 1, and gently back."""
    return 6.75 * progress * (1 - progress) ** 2
