"""Turns the mouse and keys on the map into what the user wants."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QInputDevice,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPen,
    QPolygonF,
    QWheelEvent,
)

from iserca.edits import Link
from iserca_app import theme
from iserca_app.map.links import link_pen, paint_emphasis
from iserca_app.map.marks import paint_rings
from iserca_app.map.view import MapView

_CLICK_SLOP = 5.0  # pixels that a click may wander before it is a drag
_ZOOM_PER_NOTCH = 1.25
_Button = Qt.MouseButton


class Tool(Enum):
    SAME = auto()
    DIFFERENT = auto()
    LASSO = auto()


@dataclass
class _Linking:
    start: int
    same: bool
    target: int | None = None


@dataclass
class _Lassoing:
    outline: QPolygonF


@dataclass
class _Panning:
    name: int | None = None  # the key of the name that it began on, in case it is a click


class Gestures(QObject):
    linked = Signal(object)  # a Link
    picked = Signal(object)  # a Link, or None for a click on nothing
    lassoed = Signal(object)  # rows
    named = Signal(int)  # the key of a name that was clicked
    opened = Signal(int)  # a row, by a double click
    hovered = Signal(object, QPointF)  # a row or None, and where the pointer is
    began = Signal(str)  # how to finish the gesture in hand, or "" when it is over

    def __init__(self, view: MapView) -> None:
        super().__init__(view)
        self.tool = Tool.SAME
        self.hovered_row: int | None = None
        self._view = view
        self._gesture: _Linking | _Lassoing | _Panning | None = None
        self._hovered_link: Link | None = None
        self._hovered_name: QRectF | None = None
        self._pointer = self._pressed_at = QPointF()
        self._dragged = False
        self._space_down = False
        view.installEventFilter(self)
        view.gesture = self._paint
        view.motion.moved.connect(self._leave_moved_point)

    @property
    def link_start(self) -> int | None:
        return self._gesture.start if isinstance(self._gesture, _Linking) else None

    def cancel(self) -> bool:
        """Abandon the gesture in hand, and tell whether there was one."""
        active = self._gesture is not None
        if active:
            self._begin(None)
        return active

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if isinstance(event, QMouseEvent) and self._view.ready:
            {
                QEvent.Type.MouseButtonPress: self._press,
                QEvent.Type.MouseButtonDblClick: self._double_click,
                QEvent.Type.MouseButtonRelease: self._release,
            }.get(kind, self._move)(event)
        elif isinstance(event, QWheelEvent):
            self._scroll(event)
        elif isinstance(event, QNativeGestureEvent):
            if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                self._zoom(event.position(), 1 + event.value())
        elif isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Space:
            if not event.isAutoRepeat():
                self._space_down = kind != QEvent.Type.KeyRelease
        elif kind == QEvent.Type.Leave:
            self._hover()
        elif kind == QEvent.Type.FocusOut:
            self._space_down = False
            self.cancel()
        return False

    def _press(self, event: QMouseEvent) -> None:
        self._pointer = self._pressed_at = event.position()
        self._dragged = False
        button, gesture = event.button(), self._gesture
        if isinstance(gesture, _Linking):  # the second click of click-then-click
            self._dragged = True
            if self._view.row_at(self._pointer) == gesture.start:
                self.cancel()
            return
        shift = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        row = self._view.row_at(self._pointer)
        if button == _Button.MiddleButton or self._space_down:
            self._begin(_Panning())
        elif button == _Button.LeftButton and (shift or self.tool == Tool.LASSO):
            self._begin(_Lassoing(QPolygonF([self._pointer])))
        elif button == _Button.LeftButton and (name := self._view.name_at(self._pointer)):
            self._begin(_Panning(name[1]))
        elif row is not None:
            same = (self.tool != Tool.DIFFERENT) == (button == _Button.LeftButton)
            self._begin(_Linking(row, same))
        else:
            self._begin(_Panning())

    def _double_click(self, event: QMouseEvent) -> None:
        row = self._view.row_at(event.position())
        if isinstance(self._gesture, _Linking) and self._gesture.start == row:
            self.cancel()
            self.opened.emit(row)
        else:
            self._press(event)

    def _move(self, event: QMouseEvent) -> None:
        step, self._pointer = event.position() - self._pointer, event.position()
        if event.buttons() and QLineF(self._pressed_at, self._pointer).length() > _CLICK_SLOP:
            self._dragged = True
        match self._gesture:
            case _Panning():
                self._view.camera.pan(step, self._view.transform[0])
            case _Lassoing(outline):
                outline.append(self._pointer)
                self._view.update()
            case _Linking() as linking:
                linking.target = self._target(linking)
                self._hover(linking.target)
                self._view.update()
            case None:
                if name := self._view.name_at(self._pointer):
                    self._hover(name=name[0])
                elif (row := self._view.row_at(self._pointer)) is not None:
                    self._hover(row)
                else:
                    self._hover(link=self._view.link_at(self._pointer))

    def _release(self, event: QMouseEvent) -> None:
        self._pointer, gesture = event.position(), self._gesture
        if isinstance(gesture, _Linking) and not self._dragged:
            return  # a click on a point: the link waits for a second click
        self._begin(None)
        match gesture:
            case _Linking(start, same) if (target := self._target(gesture)) is not None:
                self.linked.emit(Link(start, target, same))
            case _Lassoing(outline) if self._dragged:
                self.lassoed.emit(self._view.rows_within(outline))
            case _Panning(int(key)) if not self._dragged:
                self.named.emit(key)
            case _Panning() | _Lassoing() if not self._dragged:
                self.picked.emit(self._view.link_at(self._pointer))

    def _target(self, linking: _Linking) -> int | None:
        """Coming back to the first point must not link it to whatever lies beside it."""
        row = self._view.row_at(self._pointer)
        return None if row == linking.start else row

    def _scroll(self, event: QWheelEvent) -> None:
        # On Wayland every pointer is called a touchpad, but only fingers give phases or pixels.
        smooth = event.phase() != Qt.ScrollPhase.NoScrollPhase or not event.pixelDelta().isNull()
        trackpad = smooth and event.device().type() == QInputDevice.DeviceType.TouchPad
        if trackpad and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            step = event.angleDelta() / 2 if event.pixelDelta().isNull() else event.pixelDelta()
            self._view.camera.pan(QPointF(step), self._view.transform[0])
        else:
            self._zoom(event.position(), _ZOOM_PER_NOTCH ** (event.angleDelta().y() / 120))

    def _zoom(self, pointer: QPointF, factor: float) -> None:
        self._view.camera.zoom_about(self._view.position_at(pointer), factor)

    def _begin(self, gesture: _Linking | _Lassoing | _Panning | None) -> None:
        self._gesture = gesture
        self._hover()
        self._view.motion.hold(gesture is not None)
        match gesture:
            case _Linking(same=same):
                kind = "the same kind" if same else "a different kind"
                self.began.emit(f"Now choose a point of {kind}. Esc cancels.")
            case _Lassoing():
                self.began.emit("Draw around the points to look at. Esc cancels.")
            case _Panning():
                self._view.setCursor(Qt.CursorShape.ClosedHandCursor)
            case None:
                self.began.emit("")
        self._view.update()

    def _hover(
        self, row: int | None = None, link: Link | None = None, name: QRectF | None = None
    ) -> None:
        self.hovered_row, self._hovered_link, self._hovered_name = row, link, name
        self._view.update()
        shape = Qt.CursorShape
        idle = shape.CrossCursor if self.tool == Tool.LASSO else shape.ArrowCursor
        is_idle = row is None and link is None and name is None
        self._view.setCursor(idle if is_idle else shape.PointingHandCursor)
        self.hovered.emit(row, self._pointer)

    def _leave_moved_point(self) -> None:
        if self.hovered_row is not None or self._hovered_name:
            self._hover()

    def _paint(self, painter: QPainter, view: MapView) -> None:
        current = theme.current()
        if link := self._hovered_link:
            paint_emphasis(painter, view.line(link.a, link.b), link.same, current.muted)
        if box := self._hovered_name:
            painter.setPen(QPen(QColor(current.accent), 1.5))
            painter.drawRoundedRect(box, 4, 4)
        match self._gesture:
            case _Linking(start, same, target):
                paint_rings(painter, view, np.array([start]), current.text, 2)
                painter.setPen(link_pen(same, 2.2))
                end = self._pointer if target is None else view.point(target)
                painter.drawLine(view.point(start), end)
            case _Lassoing(outline):
                painter.setPen(QPen(QColor(current.accent), 1.5))
                painter.setBrush(theme.faded(current.accent, 0.12))
                painter.drawPolygon(outline, Qt.FillRule.WindingFill)
