"""The slow process's jobs that choose, fetch and run pretrained encoders."""

import time
from collections.abc import Sequence
from dataclasses import replace

from iserca.cancel import checkpoint
from iserca.data.opening import store_features
from iserca.data.project import Project
from iserca.edits import AddGroup, Setup
from iserca.features import defaults, encoders
from iserca.features.meaning import groups_named
from iserca.progress import Progress, silent
from iserca_app.jobs.messages import Basis
from iserca_app.jobs.slow import kept_features

_TURN_SECONDS = 3  # of encoding, after which other background jobs get the process


class _TurnIsOver(Exception):
    pass


def find_offers(basis: Basis) -> list[defaults.Offer]:
    with Project.open(basis.project, read_only=True) as project:
        return defaults.offers(project.first_rows(basis.n_rows), basis.setup)


def named(basis: Basis, names: Sequence[str]) -> list[AddGroup]:
    return groups_named(kept_features(basis), names) if names else []


def encode_some(
    basis: Basis, names: Sequence[str], progress: Progress = silent
) -> list[AddGroup] | None:
    """One turn of encoding. After the last, the names in the new features."""
    deadline = None

    def report(doing: str, fraction: float | None) -> None:
        nonlocal deadline
        checkpoint()
        progress(doing, fraction)
        deadline = deadline or time.monotonic() + _TURN_SECONDS
        if time.monotonic() > deadline:
            raise _TurnIsOver

    try:
        for n_rows in (None, basis.n_rows):  # redo can bring back the rows of an undone edit
            store_features(basis.project, basis.setup, n_rows, report)
    except _TurnIsOver:
        return None
    return named(basis, names)


def prepare(
    basis: Basis, before: Setup, names: Sequence[str], progress: Progress = silent
) -> tuple[Setup, list[AddGroup]]:
    """Store a new setup's features. Gives it with its models' revisions, and the names in it."""
    pinned = {
        column: model if model in before.encoders.values() else encoders.require(model)
        for column, model in basis.setup.encoders.items()
    }
    setup = replace(basis.setup, encoders=pinned)
    store_features(basis.project, setup, basis.n_rows, progress)
    is_same = setup.features == before.features
    return setup, [] if is_same else named(replace(basis, setup=setup), names)
