"""Attaches every flow to a workspace, and carries out what was asked for on opening it."""

from iserca.edits import Role
from iserca.errors import counted, without_options
from iserca.session.result import Grouped
from iserca_app.flows.adding import Adding
from iserca_app.flows.encoding import Encoding
from iserca_app.flows.exporting import Exporting
from iserca_app.flows.importing import Importing
from iserca_app.flows.opening import Opening, OpenRequest
from iserca_app.flows.quality import QualityChecks
from iserca_app.flows.ranking import ColumnRanking
from iserca_app.flows.searching import Searching
from iserca_app.flows.setup import SetupChanges, with_role
from iserca_app.teaching.teaching import Teaching
from iserca_app.workspace import Workspace

_NOTES_ON_OPENING = 3  # the preview has all of them


class Flows:
    def __init__(self, workspace: Workspace, opening: Opening) -> None:
        self._workspace = workspace
        services = workspace.services
        self.searching = Searching(services, workspace.desk, workspace.maps)
        self.setup = SetupChanges(services, opening)
        self.encoding = Encoding(services)
        self.adding = Adding(services)
        self.importing = Importing(services)
        self.ranking = ColumnRanking(services, workspace.columns)
        self.exporting = Exporting(services, self.ranking, workspace.maps.view)
        self.quality = QualityChecks(services, self.exporting, workspace.arrangement.close_below)
        self.teaching = Teaching(workspace, opening)

    def carry_out(self, request: OpenRequest) -> None:
        workspace, session = self._workspace, self._workspace.session
        dataset, truth = session.dataset, request.options.truth
        if truth and truth.casefold() != (session.truth or "").casefold():  # a demo or a project
            session.set_up(with_role(session.setup, dataset.column(truth).name, Role.TRUTH))
        session.on_grouped.connect(self._report_newer_learner)
        if request.lesson:
            self.teaching.start_lesson(request.lesson, request.presenting)
        elif request.hide_truth:  # a demo, which offers no download either
            self.teaching.hide_answer()
        else:
            self.encoding.start()
        if request.links:
            self.importing.import_table(request.links)
        if dataset.sources and not session.edits and not request.lesson:
            choices = {"Table and roles…": workspace.commands["table"].trigger}
            lines = [dataset.summary(session.setup.roles), *dataset.notes[:_NOTES_ON_OPENING]]
            text = "\n".join(lines)
            may_be_garbled = "(--encoding)" in text  # to be settled before any offer is taken
            workspace.notices.tell("read", without_options(text), choices, urgent=may_be_garbled)
            self.searching.offer_audit()

    def _report_newer_learner(self, grouped: Grouped) -> None:
        session = self._workspace.session
        if grouped.by_newer_learner:
            moved = f"{counted(grouped.n_moved, 'prediction')} moved"
            text = (
                "This project was saved with an older learner. Your own decisions are unchanged; "
                f"{moved if session.has_earlier_labels else 'predictions may have moved'}."
            )
            self._workspace.notices.tell("learner", text)
