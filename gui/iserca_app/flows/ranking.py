"""Ranks the columns in the background, and relearns on the best of them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from iserca.edits import Setup
from iserca.errors import counted
from iserca.spaces import Space
from iserca_app.jobs import live, slow
from iserca_app.jobs.messages import Ranking
from iserca_app.panels.columns import ColumnsPanel
from iserca_app.services import Services
from iserca_app.worker import Job

if TYPE_CHECKING:
    from iserca.links import Links

_TOPIC = "ranking"
NEEDS_LINKS = "Draw a few links, some same and some different, to see which columns matter."


class ColumnRanking(QObject):
    def __init__(self, services: Services, panel: ColumnsPanel) -> None:
        super().__init__(services.parent)
        self._services, self._panel = services, panel
        panel.kept.connect(self._keep)
        panel.show_message(NEEDS_LINKS)
        panel.shown.connect(self._rank_if_shown)
        services.session.on_edit.connect(lambda _: self._expire())
        services.learning.finished.connect(self._rank_if_shown)
        services.session.on_purity.connect(lambda _: self._show_effect())

    def job(self, links: "Links", then: Callable[[Ranking | None], None]) -> Job[Ranking | None]:
        """For the slow process, so that ranking never holds up the map."""

        def fail(error: Exception) -> None:
            self._services.notices.warn(_TOPIC, f"The columns could not be ranked. {error}")
            self._panel.show_message("")

        return Job(partial(slow.rank, self._services.learning.basis, links), then, fail)

    def _expire(self) -> None:
        self._panel.expire()
        self._services.slow.drop(_TOPIC)

    def _rank_if_shown(self) -> None:
        if self._panel.isVisible() and not self._panel.is_current:
            if self._panel.ranking is None:
                self._panel.show_message("Ranking the columns…")
            self._services.learning.query(live.links, self._start)

    def _start(self, links: "Links") -> None:
        self._services.slow.run_in_background(_TOPIC, self.job(links, self._show))

    def _show(self, ranking: Ranking | None) -> None:
        if ranking:
            self._panel.show_ranking(ranking)
        else:
            self._panel.show_message(NEEDS_LINKS)

    def _keep(self, kept: tuple[str, ...] | None) -> None:
        session = self._services.session
        session.apply(replace(session.setup, kept=kept))

    def _show_effect(self) -> None:
        session = self._services.session
        kept, cursor = session.setup.kept, session.cursor
        effect = f"Learning from {counted(len(kept), 'column')}." if kept else ""
        if cursor and isinstance(session.edits[cursor - 1], Setup) and kept:
            before, after = (
                session.purity_history.at(at).get(Space.ISERCA) for at in (cursor - 1, cursor)
            )
            if before and after:
                kind = "Purity" if session.truth else "Estimated purity"
                effect += f" {kind} went from {before.p7:.2f} to {after.p7:.2f}."
        self._panel.show_kept(kept, effect)
