"""One picture, as large as fits."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QSizePolicy, QWidget

from iserca_app.items import draw_picture


class PictureView(QWidget):
    def __init__(self, smooth: bool = True) -> None:
        super().__init__()
        self.picture = QPixmap()
        self._smooth = smooth
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_picture(self, picture: QPixmap) -> None:
        self.picture = picture
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_picture(painter, QRectF(self.rect()), self.picture, self._smooth)
