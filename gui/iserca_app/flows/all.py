"""Attaches every flow to a workspace, and carries out what was asked for on opening it."""

from iserca.edits import Role
from iserca_app.flows.adding import Adding
from iserca_app.flows.exporting import Exporting
from iserca_app.flows.opening import Opening, Wish
from iserca_app.flows.quality import QualityChecks
from iserca_app.flows.ranking import ColumnRanking
from iserca_app.flows.setup import SetupChanges, with_role
from iserca_app.flows.sheets import Sheets
from iserca_app.flows.spaces import Spaces
from iserca_app.teaching.teaching import Teaching
from iserca_app.workspace import Workspace


class Flows:
    def __init__(self, workspace: Workspace, opening: Opening) -> None:
        self._workspace = workspace
        self.spaces = Spaces(workspace)
        self.sheets = Sheets(workspace)
        self.setup = SetupChanges(workspace, opening)
        self.adding = Adding(workspace, self.sheets)
        self.ranking = ColumnRanking(workspace)
        self.exporting = Exporting(workspace, self.ranking)
        self.quality = QualityChecks(workspace)
        self.teaching = Teaching(workspace)

    def grant(self, wish: Wish) -> None:
        workspace, document = self._workspace, self._workspace.document
        dataset, truth = document.dataset, wish.options.truth
        if truth and truth.casefold() != (document.truth or "").casefold():  # a demo or a project
            document.apply(with_role(document.setup, dataset.column(truth).name, Role.TRUTH))
        if wish.lesson:
            self.teaching.start_lesson(wish.lesson)
        if wish.links:
            self.adding.import_table(wish.links)
        if dataset.sources and not document.edits and not wish.lesson:
            choices = {"Table and roles…": workspace.commands["table"].trigger}
            workspace.notices.tell("read", dataset.summary(document.setup.roles), choices)
