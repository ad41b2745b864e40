"""From a saved project to its learner."""

from collections.abc import Sequence
from pathlib import Path

from iserca.annotations.history import shared_length
from iserca.data.project import Project
from iserca.edits import Edit, Setup
from iserca.exchange.apply import Applied, label_file
from iserca.features.matrix import Features, build_features
from iserca.io.options import ReadOptions
from iserca.io.reading import NO_OPTIONS
from iserca.labeling.labeler import Labeler
from iserca.progress import Progress, silent
from iserca.session.result import Grouped
from iserca.session.session import Session
from iserca.snapshot import Grouping
from iserca.table.dataset import Dataset


def labeler_for(
    dataset: Dataset, setup: Setup, n_first: int, progress: Progress = silent
) -> tuple[Labeler, Features]:
    """A Labeler without edits, and the setup's kept features, which it learns from."""
    features = build_features(dataset, setup, progress).only(setup.kept)
    settings = setup.settings
    return Labeler(features.X, scale=features.scale, settings=settings, n_first=n_first), features


def follow(labeler: Labeler, edits: Sequence[Edit]) -> None:
    """Bring a Labeler to these edits, keeping those that it shares with them."""
    keep = shared_length(labeler.edits, edits)
    for _ in range(len(labeler.edits) - keep):
        labeler.undo()
    for edit in edits[keep:]:
        labeler.apply(edit)


class Saved:
    """A project as the window would show it, learned in this process. Nothing is written back."""

    def __init__(self, project: Project, progress: Progress = silent) -> None:
        self.project, self.session = project, Session(project, scratch=True)
        self._build(progress)
        self._follow()
        self.session.on_rebuild.connect(self._build)
        self.session.on_edit.connect(self._follow)

    def _build(self, progress: Progress = silent) -> None:
        dataset, setup = self.session.dataset, self.session.setup
        self.labeler, self.features = labeler_for(dataset, setup, self.project.n_first, progress)

    def _follow(self, _: Edit | None = None) -> None:
        follow(self.labeler, self.session.annotations.edits)

    def grouping(self) -> Grouping:
        """The labels under the window's keys. `session.looks.keys` maps the labeler's to them."""
        self.session.receive(Grouped(self.labeler.grouping()))
        assert self.session.grouping
        return self.session.grouping

    def label_file(
        self,
        path: Path | str,
        out: Path | str,
        options: ReadOptions = NO_OPTIONS,
        progress: Progress = silent,
    ) -> Applied:
        """Write a file's rows with their labels, a few at a time."""
        self.grouping()
        return label_file(self.session, self.features, self.labeler, path, out, options, progress)


def open_project(path: Path | str) -> Saved:
    """Open a project for reading, even while a window has it open, and replay its edits."""
    return Saved(Project.open(path, read_only=True))
