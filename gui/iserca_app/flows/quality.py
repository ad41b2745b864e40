"""Runs a quality check, and hands its answers to the learner when it is over."""

from PySide6.QtCore import QObject

from iserca.edits import Edit
from iserca_app.dialogs.quality import QualityDialog
from iserca_app.jobs.messages import Grouped
from iserca_app.workspace import Workspace

_TOPIC = "quality"


class QualityChecks(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        workspace.commands.bind({"check_quality": self._begin})
        workspace.document.changed.connect(self._withdraw_report)
        workspace.purity.check_wanted.connect(self._begin)

    def _withdraw_report(self, edit: Edit | None) -> None:
        if edit is None:  # after undo or new rows, it may speak of a check that no longer counts
            self._workspace.notices.dismiss(_TOPIC)

    def _begin(self) -> None:
        self._workspace.arrangement.close_below()  # which also stops a simulated answerer
        self._workspace.learning.query("grouped", then=self._show)

    def _show(self, grouped: Grouped) -> None:
        workspace = self._workspace
        dialog = QualityDialog(workspace, workspace.items, grouped)

        def finish() -> None:
            if dialog.edit.edits:
                workspace.apply(dialog.edit)
            if dialog.report:
                workspace.notices.tell(_TOPIC, dialog.report)
            workspace.learning.withdraw("check")
            dialog.deleteLater()

        def sample(kind: str, n_questions: int) -> None:
            workspace.learning.query("check", kind, n_questions, then=dialog.start)

        dialog.check_wanted.connect(sample)
        dialog.answered.connect(
            lambda: workspace.document.pencil_in(dialog.edit if dialog.edit.edits else None)
        )
        dialog.finished.connect(finish)
        dialog.open()
