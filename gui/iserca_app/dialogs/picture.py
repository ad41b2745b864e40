"""Original pictures at full size."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QImageReader, QPainter, QPaintEvent, QPixmap, QShortcut
from PySide6.QtWidgets import QDialog, QWidget

from iserca_app.items import Items, draw_picture
from iserca_app.widgets import column, label, row

_LEAST_SIDE = 320


class PictureDialog(QDialog):
    def __init__(self, parent: QWidget, items: Items, rows: Sequence[int]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Original Picture")
        room = self.screen().availableSize() * 0.85
        room.setWidth(room.width() // len(rows))
        self.pictures: list[QPixmap] = []
        layout = row(margin=10, spacing=10)
        for each in rows:
            picture, caption = _original(items, each)
            self.pictures.append(picture)
            title = label(caption, tone="muted", wrap=True)
            side = column(_Canvas(picture, room), title)
            side.setStretch(0, 1)
            layout.addLayout(side)
        self.setLayout(layout)
        self.finished.connect(self.deleteLater)
        QShortcut("O", self).activated.connect(self.reject)


def _original(items: Items, row: int) -> tuple[QPixmap, str]:
    title = items.title(row)
    if path := items.dataset.original_picture(row):
        reader = QImageReader(str(path))
        reader.setAutoTransform(True)
        if not (image := reader.read()).isNull():
            return QPixmap.fromImage(image), f"{path.name}, {image.width()} × {image.height()}"
        title += ": the original cannot be shown, so this is its thumbnail."
    elif items.dataset.folder:
        title += ": the file is gone, so this is its thumbnail. See File > Locate Moved Files."
    return items.picture(row), title


class _Canvas(QWidget):
    def __init__(self, picture: QPixmap, room: QSize) -> None:
        super().__init__()
        self._picture = picture
        self._wanted = picture.size().expandedTo(QSize(_LEAST_SIDE, _LEAST_SIDE)).boundedTo(room)

    def sizeHint(self) -> QSize:
        return self._wanted

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_picture(painter, QRectF(self.rect()), self._picture)
