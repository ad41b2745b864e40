"""Labels another file with a project's model. What a person decided is never predicted anew."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iserca.annotations.fold import Annotations
from iserca.annotations.groups import name_key
from iserca.arrays import Ints, Mask
from iserca.data.label_column import column_author, is_column
from iserca.data.new_rows import aligned
from iserca.edits import Role
from iserca.errors import InputError, counted
from iserca.exchange.export import added_names, numeric_columns, own_columns
from iserca.exchange.labels import LEFT_OUT, RowLabels, exported_column
from iserca.exchange.matching import RowFinder
from iserca.exchange.statements import NONE
from iserca.features.matrix import Features
from iserca.io.new_rows import NewRowCheck
from iserca.io.options import ReadOptions
from iserca.io.reading import read_in_chunks
from iserca.io.writers import Table, write_table
from iserca.progress import Progress
from iserca.session.session import Session
from iserca.snapshot import Origin
from iserca.table.columns import columns_with
from iserca.table.dataset import Dataset

if TYPE_CHECKING:  # the window imports this module, and must not import the learner
    from iserca.labeling.labeler import Labeler

Columns = dict[str, pa.Array]


@dataclass
class Applied:
    """How labeling a file went."""

    n_rows: int = 0
    unfamiliar: int = 0  # rows that are unlike any group
    given: int = 0  # rows that keep a label from the file or the project
    overruled: int = 0  # rows with one label in the file, and another by a person in the project
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        kept = f"; {self.given:,} keep their given label" * (self.given > 0)
        return f"{counted(self.n_rows, 'row')}{kept}; {self.unfamiliar:,} unlike any group"


def label_file(
    session: Session,
    features: Features,
    labeler: "Labeler",
    path: Path | str,
    out: Path | str,
    options: ReadOptions,
    progress: Progress,
) -> Applied:
    """Write a file's rows with the columns of an export and `unfamiliar`, a few at a time.

    The session holds the labeler's result, and gives it the keys and names that the user saw.
    """
    if not labeler.grouping().groups:
        raise InputError("The project has no group to label with: all its rows are set aside.")
    old, classifier, applied = session.dataset, labeler.classifier(), Applied()
    needed = list(dict.fromkeys(features.sources))
    chunks = read_in_chunks(path, replace(options, subfolders="ignore"))
    first, done = next(chunks)
    own = own_columns(first)
    decided = _Decided(
        session, labeler.annotations, aligned(first, old, needed), bool(options.labels)
    )
    names = {key: decided.labels.names[shown] for key, shown in session.looks.keys.items()}
    check = NewRowCheck(old, needed, session.setup.roles)

    def batches() -> Iterator[list[pa.Array]]:
        for chunk, fraction in chain([(first, done)], chunks):
            matched = aligned(chunk, old, needed)
            keys, confidence, unfamiliar = classifier.predict(features.of(matched))
            doubtful = check.add(matched)  # the model knows nothing of such values
            confidence = np.where(doubtful, np.minimum(confidence, 1 / len(names)), confidence)
            nobody, origin = np.full(len(keys), NONE), np.full(len(keys), Origin.PREDICTED)
            predicted = RowLabels(keys, names, confidence, origin, nobody, ()).columns()
            columns, n_overruled = decided.over(predicted, matched)
            is_given = pc.equal(columns["origin"], "given").to_numpy(zero_copy_only=False)
            unfamiliar = (unfamiliar | doubtful) & ~is_given
            flags = pa.array(["no", "yes"]).take(unfamiliar.astype(np.int8))
            yield [*map(chunk.values, own), *columns.values(), flags]
            applied.n_rows += chunk.n_rows
            applied.unfamiliar += int(unfamiliar.sum())
            applied.given += int(is_given.sum())
            applied.overruled += n_overruled
            progress(f"Labeling {chunk.name}", fraction)

    header = added_names(own, [*decided.columns, "unfamiliar"])
    table = Table(header, batches(), 0, numeric_columns(first), first.decimal, first.separator)
    notes = write_table(out, table, [path, session.project.path, *old.sources])
    applied.notes += check.notes() + notes
    if applied.overruled:
        rows = counted(applied.overruled, "row")
        applied.notes.append(f"For {rows}, a decision in the project replaces the file's label.")
    return applied


class _Decided:
    """The labels of the rows that the project holds, and those in the file's own column."""

    def __init__(
        self, session: Session, annotations: Annotations, table: Dataset, is_named: bool
    ) -> None:
        """`is_named`: the table's column of labels is the user's choice, and no guess."""
        assert session.grouping
        roles = session.setup.roles
        self.labels = labels = RowLabels.of(session.grouping, annotations)
        self.columns = labels.columns()
        self._finder = RowFinder(session.dataset, roles, list(table.roles))
        self._is_personal = np.array([*(not is_column(p) for p in labels.people), False])
        partly_filled = columns_with(table.roles, Role.LABELS)
        found = [exported_column(table), *columns_with(roles, Role.LABELS)]
        found += [name for name in partly_filled if name not in roles]
        found = [name for name in (partly_filled if is_named else found) if name in table.roles]
        self._column = found[0] if found else None
        self._spelling = {name_key(name): name for name in labels.names.values()}
        self._stored = pa.nulls(session.dataset.n_rows, pa.string())
        if (said := annotations.statements.get(column_author(self._column or ""))) is not None:
            # The column's groups may have been renamed or merged since.
            stored = RowLabels.read(session.dataset, self._column or "")
            now = {group.id: group.name for group in session.grouping.groups}
            for key, group in np.unique([stored.keys, said], axis=1).T.tolist():
                if key >= 0 and group in now:
                    self._spelling[name_key(stored.names[key])] = now[group]
            self._stored = self._respelled(stored)["label"]

    def over(self, predicted: Columns, table: Dataset) -> tuple[Columns, int]:
        """What is known in place of predictions, and how many of the file's labels gave way."""
        rows = self._finder.find(table)
        is_held = (rows >= 0) & (self.labels.origin[rows] != LEFT_OUT)
        columns = _where(is_held, _take(self.columns, rows), predicted)
        if self._column is None:
            return columns, 0
        own = RowLabels.read(table, self._column)
        written, is_given = self._respelled(own), own.origin == Origin.GIVEN
        written["labeled_by"] = written["labeled_by"].fill_null(column_author(self._column))
        # The project has the last word on a label that it has seen, or that a person replaced.
        was_seen = _equal(written["label"], self._stored.take(np.maximum(rows, 0)))
        is_settled = is_held & (was_seen | self._is_personal[self.labels.authors[rows]])
        differs = is_given & is_settled & ~_equal(written["label"], columns["label"])
        return _where(is_given & ~is_settled, written, columns), int(differs.sum())

    def _respelled(self, labels: RowLabels) -> Columns:
        names = {
            key: self._spelling.get(name_key(name), name) for key, name in labels.names.items()
        }
        return replace(labels, names=names).columns()


def _take(columns: Columns, rows: Ints) -> Columns:
    return {name: cells.take(np.maximum(rows, 0)) for name, cells in columns.items()}


def _where(condition: Mask, chosen: Columns, others: Columns) -> Columns:
    return {name: pc.if_else(condition, chosen[name], others[name]) for name in others}


def _equal(first: pa.Array, second: pa.Array) -> Mask:
    return np.asarray(pc.equal(first, second).fill_null(False))
