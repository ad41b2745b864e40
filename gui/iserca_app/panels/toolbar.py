"""The toolbar: tools, the space to show, and what to color by."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton, QWidget

from iserca_app.actions import Actions
from iserca_app.widgets import label


class Toolbar(QToolBar):
    def __init__(self, actions: Actions, *boxes: QWidget) -> None:
        super().__init__()
        self.setIconSize(QSize(18, 18))
        self._add(actions, "open", "table")
        self.addSeparator()
        self._add(actions, "tool_same", "tool_different", "tool_lasso", worded=True)
        self.addSeparator()
        self._add(actions, "undo", "redo")
        self.addSeparator()
        for box in boxes:
            self.addWidget(label(f" {box.accessibleName()} ", tone="muted"))
            self.addWidget(box)
        self._add(actions, "fit")
        spacer = QWidget()
        spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(spacer)
        self._add(actions, "check_quality", "export", worded=True)

    def _add(self, actions: Actions, *names: str, worded: bool = False) -> None:
        for name in names:
            self.addAction(actions[name])
            shown = self.widgetForAction(actions[name])
            if worded and isinstance(shown, QToolButton):
                shown.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
