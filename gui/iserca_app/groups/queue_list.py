"""The queues, each with the number of rows that wait in it."""

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QColor, QPainter

from iserca.browsing.labels import ShownLabels
from iserca.browsing.listing import Picked
from iserca.browsing.queues import Queue, members
from iserca_app import theme
from iserca_app.panels.table import LazyTable, write

_DUPLICATES = "Near-duplicates"  # found on request, so their number is not known beforehand
_LOOKS: dict[str, tuple[str, str]] = {
    Queue.ALL: ("format-list-bulleted", "Everything, in the order of the file"),
    Queue.REVIEW: ("check-all", "Page by page, group by group. Enter accepts a page (V)"),
    Queue.LEAST_SURE: ("help-circle-outline", "The predictions that are likeliest to be wrong"),
    Queue.NO_FIT: ("shape-outline", "Unlike every group, or ruled out of the likely ones"),
    Queue.SUSPECTS: ("alert-outline", "Given labels that look wrong, each with a suggestion"),
    Queue.DISAGREEMENTS: ("account-multiple-outline", "Where an imported label differs"),
    _DUPLICATES: ("content-duplicate", "Copies and near-copies, to label together"),
    Queue.ASIDE: ("cancel", "Marked as unusable"),
}
_QUEUES = list(_LOOKS)


class QueueList(LazyTable):
    opened = Signal(object)  # a Queue
    commanded = Signal(str)  # the name of an action, for a line that needs more than a listing

    def __init__(self) -> None:
        super().__init__(self._text, self._paint, lambda at, _: _LOOKS[_QUEUES[at]][1])
        self.counts: dict[str, int] = {}
        self.noun = "row"
        self.setObjectName("plain")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSelectionMode(LazyTable.SelectionMode.SingleSelection)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.pressed.connect(lambda index: self._open(_QUEUES[index.row()]))
        self.reset_to(len(_QUEUES), height := self.fontMetrics().height() + 4)
        self.setFixedHeight(len(_QUEUES) * height)

    def count(self, labels: ShownLabels) -> None:
        self.counts = {queue: int(members(queue, labels).sum()) for queue in Queue}
        if not labels.given.any():  # a click then offers to take labels from a column
            del self.counts[Queue.SUSPECTS]
        self.viewport().update()

    def mark(self, scope: object) -> None:
        scope = _DUPLICATES if isinstance(scope, Picked) and scope.sets is not None else scope
        self.select([at for at, queue in enumerate(_QUEUES) if queue == scope])

    def _open(self, queue: str) -> None:
        if command := {_DUPLICATES: "duplicates", Queue.SUSPECTS: "suspects"}.get(queue):
            self.commanded.emit(command)
        else:
            self.opened.emit(queue)

    def _text(self, at: int, _: int) -> str:
        return _QUEUES[at].replace("row", self.noun)

    def _paint(self, painter: QPainter, box: QRect, at: int, _: int, selected: bool) -> None:
        current, queue, count = theme.current(), _QUEUES[at], self.counts.get(_QUEUES[at])
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(current.accent_soft if selected else current.window))
        painter.drawRoundedRect(box, 5, 5)
        is_urgent = count and queue in (Queue.SUSPECTS, Queue.DISAGREEMENTS)
        color = current.warning if is_urgent else current.muted
        patch = QRect(box.left() + 7, box.center().y() - 7, 16, 16)
        theme.icon(_LOOKS[queue][0], color).paint(painter, patch)
        box = box.adjusted(29, 0, -8, 0)
        write(painter, box, f"{count:,}" if count else "", color, right=True)
        write(painter, box, self._text(at, 0), current.muted if count == 0 else current.text)
