"""Pan and zoom: where a position of the layout falls in the widget."""

import numpy as np
from PySide6.QtCore import QObject, QPointF, QSize, Signal

from iserca.arrays import Floats

_ZOOM_RANGE = (0.02, 5000.0)


class Camera(QObject):
    """Relative to the fitted view, so that it keeps its meaning as layouts and sizes change."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.zoom = 1.0
        self.center: Floats = np.zeros(2)

    def transform(
        self, size: QSize, extent: Floats, margin: float, stretch: float
    ) -> tuple[Floats, Floats]:
        """The scale and offset, each (2, 1), that turn positions into pixels.

        To fill the widget, one axis may get up to `stretch` times the other's scale.
        """
        middle = np.array([size.width(), size.height()]) / 2
        fitted = np.maximum(middle - margin, 1) / extent
        scale = np.minimum(fitted, stretch * fitted.min()) * self.zoom * np.array([1, -1])
        offset = middle - scale * self.center
        return scale[:, None].astype(np.float32), offset[:, None].astype(np.float32)

    def pan(self, pixels: QPointF, scale: Floats) -> None:
        self.look_at(self.center - np.array([pixels.x(), pixels.y()]) / scale.ravel(), self.zoom)

    def zoom_about(self, position: Floats, factor: float) -> None:
        zoom = float(np.clip(self.zoom * factor, *_ZOOM_RANGE))
        self.look_at(position + (self.center - position) * self.zoom / zoom, zoom)

    def reset(self) -> None:
        self.look_at(np.zeros(2), 1.0)

    def look_at(self, center: Floats, zoom: float) -> None:
        self.center, self.zoom = center, zoom
        self.changed.emit()
