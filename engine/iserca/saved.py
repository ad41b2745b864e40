"""From a saved project to its learner."""

from dataclasses import dataclass
from pathlib import Path

from iserca.data.features import Features
from iserca.data.labels import starting_edits
from iserca.data.project import Project
from iserca.edits import Setup
from iserca.labeling.labeler import Labeler


def labeler_for(project: Project, setup: Setup) -> tuple[Labeler, Features]:
    """A Labeler without edits, and the setup's kept features, which it learns from."""
    features = project.features(setup).only(setup.kept)
    labeler = Labeler(
        features.X,
        scale=features.scale,
        random_state=setup.settings.seed,
        settings=setup.settings,
        first_new_row=project.first_new_row,
    )
    return labeler, features


@dataclass(frozen=True)
class Saved:
    """A project as the window would show it. Edits to `labeler` are not written back."""

    project: Project
    labeler: Labeler
    features: Features


def open_project(path: Path | str) -> Saved:
    """Open a project for reading, even while a window has it open, and replay its edits."""
    project = Project.open(path, read_only=True)
    setup = project.setup
    labeler, features = labeler_for(project, setup)
    for edit in starting_edits(project.dataset, setup.roles) + project.edits[: project.cursor]:
        labeler.apply(edit)
    return Saved(project, labeler, features)
