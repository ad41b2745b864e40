"""From a saved project to its learner."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from iserca.annotations.history import shared_length
from iserca.data.new_rows import aligned
from iserca.data.project import Project
from iserca.edits import Edit, Setup
from iserca.errors import counted, listing
from iserca.exchange.export import Labels, added_names, numeric_columns, own_columns
from iserca.features.matrix import Features, blocks, build_features
from iserca.io.options import ReadOptions
from iserca.io.reading import NO_OPTIONS, read_in_chunks
from iserca.io.writers import Table, write_table
from iserca.labeling.labeler import Labeler
from iserca.progress import Progress, silent
from iserca.session.result import Grouped
from iserca.session.session import Session
from iserca.snapshot import Grouping, Origin
from iserca.table.cells import encoded, loose_positions
from iserca.table.dataset import Dataset


def labeler_for(
    dataset: Dataset, setup: Setup, n_first: int, progress: Progress = silent
) -> tuple[Labeler, Features]:
    """A Labeler without edits, and the setup's kept features, which it learns from."""
    features = build_features(dataset, setup, progress).only(setup.kept)
    settings = setup.settings
    return Labeler(
        features.X, scale=features.scale, settings=settings, first_new_row=n_first
    ), features


def follow(labeler: Labeler, edits: Sequence[Edit]) -> None:
    """Bring a Labeler to these edits, keeping those that it shares with them."""
    keep = shared_length(labeler.edits, edits)
    for _ in range(len(labeler.edits) - keep):
        labeler.undo()
    for edit in edits[keep:]:
        labeler.apply(edit)


@dataclass
class Applied:
    """How labeling a file went."""

    n_rows: int = 0
    unfamiliar: int = 0  # rows that are unlike any group
    notes: list[str] = field(default_factory=list)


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
        """Write a file's rows with label, confidence, origin and unfamiliar, a few at a time."""
        classifier = self.labeler.classifier()
        needed = dict.fromkeys(self.features.sources)
        chunks = read_in_chunks(path, replace(options, subfolders="ignore"))
        first, done = next(chunks)
        own, applied = own_columns(first), Applied()
        gaps, unseen, skipped = Counter[str](), Counter[str](), dict[str, None]()
        old = self.project.dataset
        categories = blocks(old, self.project.setup.roles).get("categories", [])
        known = {name: encoded(old.values(name))[1] for name in categories if name in needed}

        def batches() -> Iterator[list[pa.Array]]:
            for chunk, fraction in chain([(first, done)], chunks):
                matched = aligned(chunk, old, needed)
                keys, confidence, unfamiliar = classifier.predict(self.features.of(matched))
                labels = Labels(
                    keys, classifier.names, confidence, np.full(len(keys), Origin.PREDICTED)
                )
                flags = pa.array(np.where(unfamiliar, "yes", "no"))
                yield [*map(chunk.values, own), *labels.columns().values(), flags]
                applied.n_rows += chunk.n_rows
                applied.unfamiliar += int(unfamiliar.sum())
                gaps.update({name: matched.column(name).missing for name in needed})
                unseen.update({name: _count_new(matched, name, known[name]) for name in known})
                skipped.update(dict.fromkeys(chunk.skipped))
                progress(f"Labeling {chunk.name}", fraction)

        header = added_names(own, ["label", "confidence", "origin", "unfamiliar"])
        table = Table(header, batches(), numeric=numeric_columns(first), decimal=first.decimal)
        write_table(out, table, [path, self.project.path, *old.sources])
        if gaps.total():
            cells = counted(gaps.total(), "missing or unreadable cell")
            applied.notes.append(
                f"Filled in {cells} to label the rows, in: {listing(list(+gaps))}."
            )
        if unseen.total():
            cells = counted(unseen.total(), "cell")
            applied.notes.append(
                f"Found {cells} with a new category, in: {listing(list(+unseen))}."
            )
        applied.notes += [f"Could not read {line}" for line in skipped]
        return applied


def _count_new(dataset: Dataset, name: str, known: pa.Array) -> int:
    codes, found = encoded(dataset.values(name))
    return int(np.count_nonzero(loose_positions(found, known)[codes[codes >= 0]] < 0))


def open_project(path: Path | str) -> Saved:
    """Open a project for reading, even while a window has it open, and replay its edits."""
    return Saved(Project.open(path, read_only=True))
