"""Changes what is learned from and how: roles, encoders and settings."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject

from iserca.edits import Role, Setup
from iserca.io.options import ReadOptions
from iserca_app.dialogs import common
from iserca_app.dialogs.settings import SettingsDialog
from iserca_app.dialogs.table import TableDialog
from iserca_app.flows.opening import Opening, Wish
from iserca_app.worker import Job
from iserca_app.workspace import Workspace

_TOPIC = "setup"


class SetupChanges(QObject):
    def __init__(self, workspace: Workspace, opening: Opening) -> None:
        super().__init__(workspace)
        self._workspace, self._opening = workspace, opening
        workspace.commands.bind({"table": self._show_table, "settings": self._show_settings})

    def change(self, setup: Setup) -> None:
        """Features come first, so that the edit is made only once it can be learned from."""
        if setup != self._workspace.document.setup:
            self._workspace.notices.dismiss(_TOPIC)
            self._fetch(setup, sorted(set(setup.encoders.values())))

    def _fetch(self, setup: Setup, models: list[str]) -> None:
        workspace = self._workspace
        if not models:
            job = Job(
                "iserca.data.opening:store_features",
                (workspace.document.project.path, setup),
                lambda _: workspace.document.apply(setup),
                self._warn,
            )
            workspace.slow.run("Preparing", job)
            return
        model, *others = models

        def go_on(_: object = None) -> None:
            self._fetch(setup, others)

        def ask(size: int) -> None:
            question = (
                f"Download the model {model} from the Hugging Face Hub? It is {size / 1e6:.0f} MB."
            )
            if not size:
                go_on()
            elif common.choose(workspace, "Download a Model", question, ["Download"]):
                workspace.slow.run(
                    "Downloading",
                    Job("iserca.features.encoders:download", (model,), go_on, self._warn),
                )

        workspace.slow.run(
            "Looking for the model",
            Job("iserca.features.encoders:download_size", (model,), ask, self._warn),
        )

    def _show_table(self) -> None:
        document = self._workspace.document
        dialog = TableDialog(self._workspace, document.dataset, document.setup)
        dialog.accepted.connect(lambda: self.change(dialog.setup))
        dialog.sheet_chosen.connect(dialog.reject)
        dialog.sheet_chosen.connect(self._open_sheet)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _open_sheet(self, sheet: str) -> None:
        source = Path(self._workspace.document.dataset.sources[0])
        self._opening.open_path(source, Wish(ReadOptions(sheet=sheet), resume=True))

    def _show_settings(self) -> None:
        document = self._workspace.document
        dialog = SettingsDialog(self._workspace, document.setup.settings)

        def accept() -> None:
            if dialog.settings != document.setup.settings:
                document.apply(replace(document.setup, settings=dialog.settings))

        dialog.accepted.connect(accept)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _warn(self, error: Exception) -> None:
        self._workspace.notices.warn(_TOPIC, error)


def with_role(setup: Setup, column: str, role: Role) -> Setup:
    """The setup in which `column`, and no other, has that role."""
    others = {name: Role.IGNORE if old == role else old for name, old in setup.roles.items()}
    return replace(setup, roles=others | {column: role})
