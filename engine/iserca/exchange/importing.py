"""Reads what a colleague said about a project's rows: from a table, or from a project."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from iserca.annotations.groups import name_key
from iserca.arrays import Ints
from iserca.data.new_rows import aligned
from iserca.data.project import SUFFIX, Project
from iserca.edits import Role
from iserca.errors import InputError, counted, listing
from iserca.exchange.labels import SET_ASIDE, RowLabels, exported_column
from iserca.exchange.links_file import holds_links, links_in
from iserca.exchange.matching import fault, match_rows
from iserca.exchange.statements import NONE, UNNAMED, Statements, Verdict, claims
from iserca.io.reading import read
from iserca.io.typed_columns import find_column
from iserca.progress import Progress, silent
from iserca.snapshot import Origin
from iserca.table.cells import as_text
from iserca.table.columns import columns_with
from iserca.table.dataset import Dataset

_MOST_GROUPS = 2000
_PLACEHOLDER = re.compile(r"(Group \d+)( \(unnamed\))*")  # what `snapshot.placeholder` gives


def read_statements(path: Path | str, dataset: Dataset, roles: dict[str, Role]) -> Statements:
    """From a project; from a table of links, if it has their columns; or from one of labels."""
    if Path(path).suffix.lower() == SUFFIX:
        with Project.open(path, read_only=True) as theirs:
            said = Statements.of(theirs.history().annotations)
            return _matched(said, aligned(theirs.dataset, dataset, ()), dataset, roles)
    table = read(path)
    if holds_links(table) and not exported_column(table):
        return links_in(table, dataset, roles)
    table = aligned(table, dataset, ())
    return _matched(_labels_in(table, roles), table, dataset, roles)


def import_into(
    project_path: Path | str, path: Path | str, roles: dict[str, Role], progress: Progress = silent
) -> Statements:
    """`read_statements` as a slow job."""
    progress(f"Reading {Path(path).name}", None)
    with Project.open(project_path, read_only=True) as project:
        return read_statements(path, project.dataset, roles)


def _labels_in(table: Dataset, roles: dict[str, Role]) -> Statements:
    """About the table's own rows. A model's guesses are nobody's statements."""
    labels = RowLabels.read(table, exported_column(table) or _label_column(table, roles))
    verdicts = np.select(
        [labels.origin == origin for origin in (Origin.GIVEN, Origin.IMPLIED, SET_ASIDE)],
        [Verdict.CONFIRMED, Verdict.SEEN, Verdict.SET_ASIDE],
        NONE,
    )
    rows, spellings = np.flatnonzero(verdicts != NONE), dict[str, str]()
    place = np.full(len(labels.names) + 1, NONE)  # of each key among the names that are kept
    if len(keys := np.setdiff1d(labels.keys[rows], NONE)) > _MOST_GROUPS:
        raise InputError(f"{table.name} has {len(keys):,} different labels: too many to be groups.")
    for key in keys.tolist():
        placeholder = _PLACEHOLDER.fullmatch(name := labels.names[key])
        name = placeholder[1] + UNNAMED if placeholder else name
        spellings.setdefault(name_key(name), name)
        place[key] = list(spellings).index(name_key(name))
    notes = []
    if n_guessed := np.isin(labels.origin, (Origin.IMPLIED, Origin.PREDICTED)).sum():
        notes.append(f"Passed over {counted(n_guessed, 'label')} that their model gave.")
    made = claims(verdicts[rows], place[labels.keys[rows]], labels.authors[rows], rows)
    return Statements(made, list(spellings.values()), labels.people, notes=notes)


def _label_column(table: Dataset, roles: dict[str, Role]) -> str:
    names = list(table.roles)
    if (at := find_column(names, "label")) is not None:
        return names[at]
    extra = [name for name in names if name not in roles and name.lower() != "row"]
    found = [name for name in columns_with(roles, Role.LABELS) if name in names]
    found += [name for name in columns_with(table.roles, Role.LABELS, Role.TRUTH) if name in extra]
    found += extra if len(extra) == 1 else []
    found += [name for name in columns_with(roles, Role.TRUTH) if name in names]
    if not found:
        raise InputError(f"{table.name} needs a column 'label'. It has: {listing(names)}.")
    return found[0]


def _matched(
    said: Statements, table: Dataset, dataset: Dataset, roles: dict[str, Role]
) -> Statements:
    """Statements about a table's rows, as statements about the dataset's."""
    rows, key, way = match_rows(table, dataset, roles)
    decided = said.claims[said.claims["verdict"] >= Verdict.CONFIRMED]
    own, found = decided["row"], rows[decided["row"]]
    pairs = np.unique(np.column_stack([found, decided["group"]])[found >= 0], axis=0)
    torn = np.flatnonzero(np.bincount(pairs[:, 0]) > 1)

    def written(some: Ints) -> list[str]:
        if not key:
            return [f"Row {row} of {table.name}" for row in some]
        column = table.columns[find_column(list(table.roles), key) or 0].name
        return [repr(cell) for cell in as_text(table.values(column).take(some)).to_pylist()]

    lost = zip(written(own[found < 0]), found[found < 0], strict=True)
    unmatched = [f"{fault(cell, row, way)}." for cell, row in lost]
    twice = dict.fromkeys(written(own[np.isin(found, torn)]))
    unmatched += [f"{cell} has several labels." for cell in twice]
    notes = [f"Rows are matched by {repr(key) if key else 'their cells'}.", *said.notes]
    moved = said.moved(np.where(np.isin(rows, torn), NONE, rows))
    return replace(moved, claims=np.unique(moved.claims), unmatched=unmatched, notes=notes)
