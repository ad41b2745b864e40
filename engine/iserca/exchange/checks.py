"""Keeps quality checks in the project, and exports the labels that one measured."""

import base64
import io
from dataclasses import astuple
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from iserca.data.project import Project
from iserca.disk.atomic import replacing
from iserca.edits import Role
from iserca.errors import counted, listing
from iserca.evaluation.quality import Accuracy, Estimate, Finding
from iserca.evaluation.report import CheckRecord, report_html
from iserca.exchange.export import write_labels
from iserca.exchange.labels import SET_ASIDE, RowLabels
from iserca.progress import Progress, silent
from iserca.table.columns import columns_with, id_column
from iserca.table.dataset import Dataset

_ARRAYS = ("keys", "confidence", "origin", "authors")
_CELLS_SHOWN = 6  # of a row without a text or an id


def save_check(project: Project, record: CheckRecord, labels: RowLabels | None) -> None:
    """With the labels that it measured. Undo leaves it: what was measured stays true."""
    database = project.database
    with database.transaction():
        entry = [record.time, record.author, astuple(record.result)]
        database.set_fact("checks", [*database.fact("checks", []), entry])
        if labels:
            packed = io.BytesIO()
            np.savez_compressed(packed, **{name: getattr(labels, name) for name in _ARRAYS})
            stored = base64.b64encode(packed.getvalue()).decode(), [*labels.names.items()]
            database.set_fact(f"checked labels {record.time}", [*stored, labels.people])


def saved_checks(project: Project) -> list[CheckRecord]:
    """Oldest first."""
    records = []
    with project.database.decoding():
        for time, author, (first, *rest) in project.database.fact("checks", []):
            if isinstance(first, list):
                accuracy = Accuracy(tuple(Finding(*each) for each in first), *rest)
                records.append(CheckRecord(time, author, accuracy))
            else:
                records.append(CheckRecord(time, author, Estimate(first, *rest)))
    return records


def export_check(
    project_path: Path, out: Path, record: CheckRecord, progress: Progress = silent
) -> list[str]:
    """The labels as they were measured, with the answers; and the report, at `report_path`."""
    assert isinstance(record.result, Accuracy)
    with Project.open(project_path, read_only=True) as project:
        with project.database.decoding():
            packed, names, people = project.database.fact(f"checked labels {record.time}")
            arrays = np.load(io.BytesIO(base64.b64decode(packed)))
            labels = RowLabels(names=dict(names), people=people, **{n: arrays[n] for n in _ARRAYS})
        dataset = project.first_rows(len(labels.keys))
        answers = {each.row: each.answer or "(unsure)" for each in record.result.findings}
        more = {"checked_as": pa.array(map(answers.get, range(dataset.n_rows)), pa.string())}
        notes = write_labels(dataset, out, labels, progress, [project.path], more)
        facts = [*_facts(labels), f"The labels and every answer are in {out.name}."]
        describe = partial(describe_row, dataset, project.setup.roles)
        with replacing(report_path(out), [project.path, *dataset.sources]) as draft:
            draft.write_text(report_html(record, dataset.name, facts, describe), "utf-8")
    return notes


def report_path(out: Path) -> Path:
    return out.with_name(f"{out.name}.html")


def describe_row(dataset: Dataset, roles: dict[str, Role], row: int) -> str:
    """Its text, or else its id, or else its first cells."""
    names = columns_with(roles, Role.TEXT) or [name for name in [id_column(roles)] if name]
    return ", ".join(
        dataset.cells([row], names or columns_with(roles, Role.FEATURE)[:_CELLS_SHOWN])[0]
    )


def _facts(labels: RowLabels) -> list[str]:
    n_groups = len(np.unique(labels.keys[labels.keys >= 0]))
    n_aside = int(np.sum(labels.origin == SET_ASIDE))
    aside = f", and {n_aside:,} set aside" if n_aside else ""
    facts = [
        f"{counted(len(labels.rows) - n_aside, 'row')} in {counted(n_groups, 'group')}{aside}."
    ]
    counts = np.bincount(labels.authors[labels.authors >= 0])
    if people := [f"{name} ({n:,})" for name, n in zip(labels.people, counts, strict=True)]:
        facts.append(f"Decided by: {listing(people)}.")
    return facts
