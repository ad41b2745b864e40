"""Which columns matter: bars for a table, a heat map for pixels."""

import numpy as np
from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QShowEvent
from PySide6.QtWidgets import QSpinBox, QStackedWidget, QWidget

from iserca.arrays import Floats, Ints
from iserca_app import theme
from iserca_app.items import to_pixmap
from iserca_app.jobs.messages import Ranking
from iserca_app.map.coloring import ramp
from iserca_app.panels.table import LazyTable, write
from iserca_app.widgets import STRETCH, button, column, label, row


class ColumnsPanel(QWidget):
    picked = Signal(str)  # a feature's name
    kept = Signal(object)  # the features to learn from, or None for all
    shown = Signal()
    ranked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.ranking: Ranking | None = None
        self.is_current = False  # whether the ranking is for the present links
        self._count_chosen = False
        self._order: Ints = np.empty(0, np.intp)
        self._in_use: frozenset[str] | None = None
        self.table = LazyTable(self._name, self._paint)
        self.table.setSelectionMode(LazyTable.SelectionMode.SingleSelection)
        self.table.clicked.connect(lambda index: self.picked.emit(self._name(index.row(), 0)))
        self.heat_map = _HeatMap()
        self.heat_map.picked.connect(self._pick_feature)
        self._waiting = label(tone="muted", wrap=True)
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages = QStackedWidget()
        for page in (self._waiting, self.table, self.heat_map):
            self._pages.addWidget(page)
        self.count_box = QSpinBox(minimum=1)
        self.keep_button = button("Keep the top", self._keep, tip="Learn from these columns alone")
        self.all_button = button("Use all", lambda: self.kept.emit(None), look="quiet")
        self.effect = label(tone="muted", wrap=True)
        controls = row(self.keep_button, self.count_box, STRETCH, self.all_button)
        self.setLayout(column(self._pages, self.effect, controls))
        self.show_message("")

    def show_message(self, text: str) -> None:
        self.ranking = None
        self._waiting.setText(text)
        self._pages.setCurrentWidget(self._waiting)
        self.keep_button.setEnabled(False)

    def show_ranking(self, ranking: Ranking) -> None:
        self.ranking, self._order = ranking, np.argsort(-ranking.scores, kind="stable")
        self.count_box.setMaximum(len(ranking.names))
        if not self._count_chosen:
            self.suggest_count(min(50, (len(ranking.names) + 1) // 2))
        self.keep_button.setEnabled(True)
        self.table.reset_to(len(ranking.names), self.fontMetrics().height() + 8)
        if ranking.image_shape:
            self.heat_map.show_scores(ranking.scores.reshape(*ranking.image_shape[:2], -1))
        self._pages.setCurrentWidget(self.heat_map if ranking.image_shape else self.table)
        self.is_current = True
        self.ranked.emit()

    def showEvent(self, event: QShowEvent) -> None:
        self.shown.emit()

    def expire(self) -> None:
        self.is_current = False
        self.keep_button.setEnabled(False)

    def suggest_count(self, count: int) -> None:
        self._count_chosen = True
        self.count_box.setValue(count)

    def show_kept(self, kept: tuple[str, ...] | None, effect: str) -> None:
        self._in_use = None if kept is None else frozenset(kept)
        self.all_button.setEnabled(kept is not None)
        self.effect.setText(effect)
        self.effect.setVisible(bool(effect))
        self.table.viewport().update()

    def _keep(self) -> None:
        top = range(self.count_box.value())
        self.kept.emit(tuple(self._name(at, 0) for at in top))

    def _pick_feature(self, feature: int) -> None:
        if self.ranking:
            self.picked.emit(self.ranking.names[feature])

    def _name(self, at: int, _: int) -> str:
        return self.ranking.names[self._order[at]] if self.ranking else ""

    def _paint(self, painter: QPainter, box: QRect, at: int, _: int, selected: bool) -> None:
        if not self.ranking:
            return
        current, name, scores = theme.current(), self._name(at, 0), self.ranking.scores
        in_use = self._in_use is None or name in self._in_use
        painter.fillRect(box, QColor(current.accent_soft if selected else current.canvas))
        middle = int(0.58 * box.width())
        write(
            painter,
            box.adjusted(8, 0, middle - box.width() - 8, 0),
            name,
            current.text if in_use else current.muted,
        )
        share = scores[self._order[at]] / (scores[self._order[0]] or 1)
        bar = QRectF(box.adjusted(middle, 6, -8, -6))
        bar.setWidth(max(1.0, float(share) * bar.width()))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(current.accent if in_use else current.blank))
        painter.drawRoundedRect(bar, 2, 2)


class _HeatMap(QWidget):
    picked = Signal(int)  # a feature's position

    def __init__(self) -> None:
        super().__init__()
        self._scores: Floats = np.zeros((1, 1, 1))  # (height, width, color bands)
        self._chosen: tuple[int, int] | None = None
        self.setToolTip("Brighter pixels matter more. Click one to color the map by it.")

    def show_scores(self, scores: Floats) -> None:
        self._scores = scores
        self.update()

    def _frame(self) -> tuple[QRectF, float]:
        height, width = self._scores.shape[:2]
        side = min(self.width() / width, self.height() / height)
        frame = QRectF(0, 0, side * width, side * height)
        frame.moveCenter(QRectF(self.rect()).center())
        return frame, side

    def paintEvent(self, event: QPaintEvent) -> None:
        (frame, side), heat = self._frame(), self._scores.max(axis=2)
        picture = to_pixmap(ramp(heat / (heat.max() or 1)))
        with QPainter(self) as painter:
            painter.drawPixmap(frame, picture, QRectF(picture.rect()))
            if self._chosen:
                y, x = self._chosen
                painter.setPen(QPen(QColor("white"), 2))
                painter.drawRect(QRectF(frame.x() + x * side, frame.y() + y * side, side, side))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        frame, side = self._frame()
        spot = (event.position() - frame.topLeft()) / side
        if 0 <= spot.y() < self._scores.shape[0] and 0 <= spot.x() < self._scores.shape[1]:
            self._chosen = y, x = int(spot.y()), int(spot.x())
            band = int(self._scores[y, x].argmax())
            self.picked.emit(int(np.ravel_multi_index((y, x, band), self._scores.shape)))
            self.update()
