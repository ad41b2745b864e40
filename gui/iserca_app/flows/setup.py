"""Changes what is learned from and how: roles, encoders and settings."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from iserca.edits import Role, Setup
from iserca.io.options import ReadOptions
from iserca.session.encoder_switch import standing_names
from iserca_app.dialogs.settings import SettingsDialog
from iserca_app.dialogs.table import TableDialog
from iserca_app.flows.failures import download_or_warn
from iserca_app.flows.opening import Opening
from iserca_app.jobs.encoding import prepare
from iserca_app.services import Services
from iserca_app.worker import Job

_TOPIC = "setup"


class SetupChanges(QObject):
    def __init__(self, services: Services, opening: Opening) -> None:
        super().__init__(services.parent)
        self._services, self._opening = services, opening
        services.commands.bind({"table": self._show_table, "settings": self._show_settings})

    def change(self, setup: Setup) -> None:
        """Features come first, so that the edit is made only once it can be learned from."""
        services, session = self._services, self._services.session
        if setup != session.setup:
            services.notices.dismiss(_TOPIC)
            basis = replace(services.learning.basis, setup=setup)
            job = Job(
                partial(prepare, basis, session.setup, standing_names(session)),
                lambda prepared: session.set_up(prepared[0], *prepared[1]),
                partial(download_or_warn, services, _TOPIC, partial(self.change, setup)),
            )
            services.slow.run("Preparing", job)

    def _show_table(self) -> None:
        session = self._services.session
        dataset = session.dataset
        source = next(map(Path, dataset.sources), None)
        options = ReadOptions.of(dataset.given)
        dialog = TableDialog(self._services.parent, source, options, (dataset, session.setup))

        def accept() -> None:
            if dialog.reads_anew and source:
                self._opening.open_previewed(source, dialog)
            elif dialog.choice:
                self.change(dialog.choice.setup)

        dialog.accepted.connect(accept)
        dialog.open()

    def _show_settings(self) -> None:
        session = self._services.session
        dialog = SettingsDialog(self._services.parent, session.setup.settings)

        def accept() -> None:
            if dialog.settings != session.setup.settings:
                session.apply(replace(session.setup, settings=dialog.settings))

        dialog.accepted.connect(accept)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()


def with_role(setup: Setup, column: str, role: Role) -> Setup:
    """The setup in which `column`, and no other, has that role."""
    others = {name: Role.IGNORE if old == role else old for name, old in setup.roles.items()}
    return replace(setup, roles=others | {column: role})
