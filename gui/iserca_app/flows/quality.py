"""Runs a quality check, and hands its answers to the learner when it is over."""

from functools import partial

from PySide6.QtCore import QObject

from iserca.edits import Edit, Source
from iserca.session.result import Grouped
from iserca_app.dialogs.quality import QualityDialog
from iserca_app.jobs import live
from iserca_app.workspace import Workspace

_TOPIC = "quality"


class QualityChecks(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        workspace.commands.bind({"check_quality": self._begin})
        workspace.session.on_edit.connect(self._withdraw_report)
        workspace.purity.check_wanted.connect(self._begin)

    def _withdraw_report(self, edit: Edit | None) -> None:
        if edit is None:  # after undo or new rows, it may speak of a check that no longer counts
            self._workspace.notices.dismiss(_TOPIC)

    def _begin(self) -> None:
        self._workspace.arrangement.close_below()  # which also stops a simulated answerer
        self._workspace.learning.query(live.grouped, self._show)

    def _show(self, grouped: Grouped) -> None:
        workspace = self._workspace
        grouped = workspace.session.result.grouped or grouped
        dialog = QualityDialog(workspace, workspace.items, grouped)

        def finish() -> None:
            if dialog.edit.edits:
                workspace.apply(dialog.edit, Source.CHECK)
            if dialog.report:
                workspace.notices.tell(_TOPIC, dialog.report)
            workspace.learning.withdraw(live.check)
            dialog.deleteLater()

        def sample(kind: str, n_questions: int) -> None:
            workspace.learning.query(
                partial(live.check, kind=kind, n_questions=n_questions), dialog.start
            )

        dialog.check_wanted.connect(sample)
        dialog.answered.connect(
            lambda: workspace.session.pencil_in(
                dialog.edit if dialog.edit.edits else None, Source.CHECK
            )
        )
        dialog.finished.connect(finish)
        dialog.open()
