"""Runs a quality check, keeps its result, and hands its answers to the learner when it is over."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QObject

from iserca.browsing.listing import Picked
from iserca.edits import Source, parts
from iserca.errors import InputError
from iserca.evaluation.quality import AccuracyCheck
from iserca.evaluation.report import CheckRecord
from iserca.exchange.checks import describe_row, save_check, saved_checks
from iserca.exchange.labels import RowLabels
from iserca_app.dialogs.quality import QualityDialog
from iserca_app.flows.exporting import Exporting
from iserca_app.jobs import live
from iserca_app.services import Services

_TOPIC = "quality"


class QualityChecks(QObject):
    def __init__(
        self, services: Services, exporting: Exporting, pause: Callable[[], object]
    ) -> None:
        """`pause` stops whatever might make edits during a check."""
        super().__init__(services.parent)
        self._services, self._session = services, services.session
        self._exporting, self._pause = exporting, pause
        services.commands.bind({"check_quality": self.begin})

    def begin(self) -> None:
        session = self._session
        self._pause()
        try:
            earlier = saved_checks(session.project)
        except InputError as error:
            self._services.notices.warn(_TOPIC, error)
            return
        dataset = session.project.first_rows(session.dataset.n_rows)

        def describe(row: int) -> str:  # since an earlier check, rows may have been undone
            return describe_row(dataset, session.setup.roles, row) if row < dataset.n_rows else ""

        dialog = self._dialog = QualityDialog(self._services.parent, session, earlier, describe)
        dialog.check_wanted.connect(self._sample)
        dialog.answered.connect(self._save_draft)
        dialog.concluded.connect(self._conclude)
        dialog.export_wanted.connect(self._export)
        dialog.errors_wanted.connect(self._show_errors)
        dialog.finished.connect(self._finish)
        dialog.open()

    def _sample(self, kind: str, n_questions: int) -> None:
        session, dialog, query = self._session, self._dialog, self._services.learning.query

        self._measured: RowLabels | None = None

        def draw(_: None) -> None:
            assert session.grouping
            self._measured = RowLabels.of(session.grouping, session.annotations)
            rng = np.random.default_rng()
            dialog.start(AccuracyCheck.draw(session.grouping, session.new_id(), n_questions, rng))

        if kind == "accuracy":
            query(live.settle, draw)
        else:
            query(partial(live.check_purity, n_questions=n_questions), dialog.start)

    def _save_draft(self) -> None:
        check, answers = self._dialog.check, self._dialog.answers
        self._session.save_draft(check.edit(answers) if check and answers else None, Source.CHECK)

    def _conclude(self) -> None:
        session, check, answers = self._session, self._dialog.check, self._dialog.answers
        assert check
        result = (
            check.result(answers) if isinstance(check, AccuracyCheck) else check.estimate(answers)
        )
        record = CheckRecord(time.time(), session.author, result)
        self._services.notices.tell(_TOPIC, f"{record.headline}.")
        try:
            save_check(session.project, record, self._measured)
        except InputError as error:
            self._services.notices.warn(_TOPIC, f"{record.headline}. It was not saved. {error}")
        session.save_draft(None, Source.CHECK)
        if any(parts(edit := check.edit(answers))):
            session.apply(edit, Source.CHECK)
        self._dialog.show_record(record)

    def _export(self, record: CheckRecord) -> None:
        self._dialog.accept()
        self._exporting.export_check(record)

    def _show_errors(self, rows: list[int]) -> None:
        self._dialog.accept()
        present = [row for row in rows if row < self._session.dataset.n_rows]  # others were undone
        self._services.browse(Picked("Errors that the check found", np.array(present, np.intp)))

    def _finish(self) -> None:
        for job in (live.settle, live.check_purity):
            self._services.learning.withdraw(job)
        self._dialog.deleteLater()
