"""Original pictures at full size."""

from collections.abc import Sequence

from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader, QPixmap, QShortcut
from PySide6.QtWidgets import QDialog, QWidget

from iserca_app.items import Items
from iserca_app.panels.picture_view import PictureView
from iserca_app.widgets import column, label, row

_LEAST_SIDE = 320


class PictureDialog(QDialog):
    def __init__(self, parent: QWidget, items: Items, rows: Sequence[int]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Original Picture")
        self.pictures: list[QPixmap] = []
        layout = row(margin=10, spacing=10)
        for each in rows:
            picture, caption = _original(items, each)
            self.pictures.append(picture)
            title = label(caption, tone="muted", wrap=True)
            view = PictureView()
            view.show_picture(picture)
            layout.addLayout(column(view, title))
        self.setLayout(layout)
        width = sum(max(picture.width(), _LEAST_SIDE) + 15 for picture in self.pictures)
        height = max(_LEAST_SIDE, *(picture.height() for picture in self.pictures)) + 50
        self.resize(QSize(width, height).boundedTo(self.screen().availableSize() * 0.9))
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
