"""How a row looks to a person: its title, and its picture, text or cells."""

from collections import OrderedDict
from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import PureWindowsPath

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPixmap

from iserca.arrays import Ints
from iserca.edits import Role
from iserca.session.session import Session
from iserca.table.columns import Kind, columns_with
from iserca.table.dataset import Dataset

_MOST_FIELDS = 60  # nobody compares more columns than this by eye
_KEPT_TILES = 1000  # a few screens of them
_TILE_SIDE = 112  # pixels; enough for the map and the sheet, and quick to decode
_LONGEST_TEXT = 2000  # characters; laying out a whole book would stall the window
_UNREADABLE = (Kind.VECTOR, Kind.EMPTY)


class Items:
    def __init__(self, session: Session, show_truth: bool) -> None:
        dataset, having = session.dataset, partial(columns_with, session.setup.roles)
        self._session = session
        self.has_pictures = dataset.has_pictures
        self.truth = having(Role.TRUTH)[:1] if show_truth else []
        self.text_columns = having(Role.TEXT)
        self._id = [dataset.file_column] if dataset.file_column else having(Role.ID)[:1]
        self.has_ids = bool(self._id)
        self.noun = "picture" if self.has_pictures else "row"
        self._of_files = bool(dataset.file_column)
        shown = having(Role.LABELS, Role.IGNORE)
        if not self.has_pictures:
            shown = having(Role.FEATURE) + shown
        shown = [name for name in shown if dataset.column(name).kind not in _UNREADABLE]
        self.fields = (self.truth + shown)[:_MOST_FIELDS]
        self.measures = [
            name for name in self.fields if name not in having(Role.TRUTH, Role.LABELS)
        ]
        worded = [name for name in shown if dataset.column(name).kind != Kind.NUMBER]
        self.worded_columns = list(
            dict.fromkeys(self.text_columns + having(Role.ID) + self._id + worded)
        )
        self._tiles: OrderedDict[int, QPixmap] = OrderedDict()
        self.picture = lru_cache(20)(self._read_picture)
        self.cell = lru_cache(20_000)(self._read_cell)

    @property
    def dataset(self) -> Dataset:
        """Never kept here: Save As moves it to another file."""
        return self._session.dataset

    @property
    def has_texts(self) -> bool:
        return bool(self.text_columns) and not self.has_pictures

    def title(self, row: int) -> str:
        name = self.cell(row, self._id[0]) if self._id else ""
        # A file's folder may be its true class, which the title must not give away.
        return (
            PureWindowsPath(name).name if self._of_files else name
        ) or f"{self.noun.capitalize()} {row}"

    def text(self, row: int) -> str:
        return "\n".join(self.cell(row, name) for name in self.text_columns)

    def cells(self, row: int) -> Sequence[str]:
        """One for each of `fields`."""
        return [self.cell(row, name) for name in self.fields]

    def tile(self, row: int) -> QPixmap:
        return self.tiles(np.array([row]))[0]

    def tiles(self, rows: Ints) -> list[QPixmap]:
        wanted = rows.tolist()
        absent = [row for row in wanted if row not in self._tiles]
        if absent:
            arrays = self.dataset.pictures(np.array(absent), _TILE_SIDE) or []
            self._tiles.update(zip(absent, map(to_pixmap, arrays), strict=True))
        for row in wanted:
            self._tiles.move_to_end(row)
        found = [self._tiles[row] for row in wanted]
        while len(self._tiles) > _KEPT_TILES:
            self._tiles.popitem(last=False)
        return found

    def _read_picture(self, row: int) -> QPixmap:
        found = self.dataset.pictures([row])
        return to_pixmap(found[0]) if found else QPixmap()

    def _read_cell(self, row: int, name: str) -> str:
        return self.dataset.cells([row], [name])[0][0][:_LONGEST_TEXT]


def to_pixmap(pixels: Ints) -> QPixmap:
    """From bytes of shape (height, width) or (height, width, 3)."""
    pixels = np.ascontiguousarray(pixels, np.uint8)
    form = QImage.Format.Format_Grayscale8 if pixels.ndim == 2 else QImage.Format.Format_RGB888
    height, width = pixels.shape[:2]
    return QPixmap.fromImage(QImage(pixels.data, width, height, pixels.strides[0], form).copy())


def draw_picture(painter: QPainter, box: QRectF, picture: QPixmap, smooth: bool = True) -> None:
    """As large as fits, in the middle of the box."""
    target = QRectF(box)
    target.setSize(picture.size().toSizeF().scaled(box.size(), Qt.AspectRatioMode.KeepAspectRatio))
    target.moveCenter(box.center())
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
    painter.drawPixmap(target, picture, QRectF(picture.rect()))
