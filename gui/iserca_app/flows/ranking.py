"""Ranks the columns in the background, and relearns on the best of them."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject

from iserca.edits import Setup
from iserca.errors import counted
from iserca.spaces import Space
from iserca_app.jobs.messages import Ranking
from iserca_app.worker import Job
from iserca_app.workspace import Workspace

_TOPIC = "ranking"
NEEDS_LINKS = "Draw a few links, some same and some different, to see which columns matter."


class ColumnRanking(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        panel, learning = workspace.columns, workspace.learning
        panel.picked.connect(workspace.colors.choose_feature)
        panel.kept.connect(self._keep)
        panel.show_message(NEEDS_LINKS)
        workspace.tabs.currentChanged.connect(self._rank_if_shown)
        workspace.document.changed.connect(self._expire)
        learning.finished.connect(self._rank_if_shown)
        learning.scored.connect(self._show_effect)

    def job(self, links: object, then: Callable[[Ranking | None], None]) -> Job:
        """For the slow process, so that ranking never holds up the map."""

        def fail(error: Exception) -> None:
            self._workspace.notices.warn(_TOPIC, f"The columns could not be ranked. {error}")
            self._workspace.columns.show_message("")

        return Job(
            "iserca_app.jobs.slow:rank", (self._workspace.learning.source, links), then, fail
        )

    def _expire(self) -> None:
        self._workspace.columns.expire()
        self._workspace.slow.drop(_TOPIC)

    def _rank_if_shown(self) -> None:
        workspace = self._workspace
        if workspace.tabs.currentWidget() is workspace.columns and not workspace.columns.is_current:
            if workspace.columns.ranking is None:
                workspace.columns.show_message("Ranking the columns…")
            workspace.learning.query("links", then=self._start)

    def _start(self, links: object) -> None:
        self._workspace.slow.run_in_background(_TOPIC, self.job(links, self._show))

    def _show(self, ranking: Ranking | None) -> None:
        if ranking:
            self._workspace.columns.show_ranking(ranking)
        else:
            self._workspace.columns.show_message(NEEDS_LINKS)

    def _keep(self, kept: tuple[str, ...] | None) -> None:
        document = self._workspace.document
        document.apply(replace(document.setup, kept=kept))

    def _show_effect(self) -> None:
        document = self._workspace.document
        kept, cursor = document.setup.kept, document.cursor
        effect = f"Learning from {counted(len(kept), 'column')}." if kept else ""
        if cursor and isinstance(document.edits[cursor - 1], Setup) and kept:
            before, after = (
                document.purity_at(at).get(Space.ISERCA) for at in (cursor - 1, cursor)
            )
            if before and after:
                kind = "Purity" if document.truth else "Estimated purity"
                effect += f" {kind} went from {before.p7:.2f} to {after.p7:.2f}."
        self._workspace.columns.show_kept(kept, effect)
