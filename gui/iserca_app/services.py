"""What every flow on an open project is given. No panel is among it."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from iserca.browsing.listing import Picked
from iserca.browsing.queues import Queue
from iserca.session.session import Session
from iserca_app.actions import Actions
from iserca_app.panels.notices import Notices
from iserca_app.state.learning import Learning
from iserca_app.state.slow_jobs import SlowJobs


@dataclass(frozen=True)
class Services:
    session: Session
    learning: Learning
    slow: SlowJobs
    commands: Actions
    notices: Notices
    parent: QWidget  # of dialogs; it ends when the project is closed
    browse: Callable[[Queue | Picked], None]  # lists rows in the browser
