"""What people take with them. Each `export_*` is a slow job, and writes its file whole or not."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iserca.arrays import Floats, Ints
from iserca.data.project import Project
from iserca.edits import Link, Role, Setup
from iserca.errors import InputError
from iserca.io.writers import Table, check_suffix, write_table
from iserca.progress import Progress, silent
from iserca.snapshot import Grouping, Origin
from iserca.table.cells import as_text, common_type, converted, is_text
from iserca.table.columns import Kind, id_column
from iserca.table.dataset import Dataset
from iserca.table.limits import batch_rows

PREFIX = "iserca_"  # for our columns, in a table that has a `label` of its own
_CELLS_PROBED = 1000
_ORIGINS = [origin.name.lower() for origin in Origin] + ["set aside"]


@dataclass(frozen=True, eq=False)
class Labels:
    """The three columns that are added to a table."""

    keys: Ints  # -1 for a row that is set aside
    names: Mapping[int, str]  # of each key
    confidence: Floats
    origin: Ints

    @classmethod
    def of(cls, grouping: Grouping) -> "Labels":
        names = {group.key: group.name for group in grouping.groups}
        return cls(grouping.labels, names, grouping.confidence, grouping.origin)

    def columns(self, rows: slice = slice(None)) -> dict[str, pa.Array]:
        keys, codes = np.unique(self.keys[rows], return_inverse=True)
        names = pa.array([self.names[key] if key >= 0 else None for key in keys], pa.string())
        aside = self.keys[rows] < 0
        return {
            "label": names.take(codes),
            "confidence": pa.array(self.confidence[rows].astype(np.float64).round(4), mask=aside),
            "origin": pa.array(_ORIGINS).take(np.where(aside, len(Origin), self.origin[rows])),
        }


def own_columns(dataset: Dataset) -> list[str]:
    """The columns that the user's file has."""
    return list(dataset.roles)[: -1 if dataset.embeddings_beside else None]


def added_names(own: Sequence[str], added: Sequence[str]) -> list[str]:
    """The names of a table's columns and of ours, which never take the place of the user's."""
    taken, prefix = {name.lower() for name in own}, ""
    while any(prefix + name in taken for name in added):
        prefix += PREFIX
    return [*own, *(prefix + name for name in added)]


def numeric_columns(dataset: Dataset) -> set[str]:
    """Codes such as 007 are not among them: 280 must then stay text too."""

    def is_padded(name: str) -> bool:
        first = as_text(dataset.values(name, 0, _CELLS_PROBED))
        return bool(pc.any(pc.match_substring_regex(first, r"^0\d")).as_py())

    numbers = [column for column in dataset.columns if column.kind == Kind.NUMBER]
    return {c.name for c in numbers if c.role == Role.FEATURE or not is_padded(c.name)}


def write_labels(
    dataset: Dataset,
    out: Path | str,
    labels: Labels,
    progress: Progress = silent,
    protect: Sequence[Path | str] = (),
) -> None:
    """The user's rows, in order and as they wrote them, with label, confidence and origin."""
    if len(labels.keys) != dataset.n_rows:
        raise InputError("The labels are not ready for all rows yet. Try again in a moment.")
    own = own_columns(dataset)
    kinds = {}
    if check_suffix(out) == ".parquet":  # it needs one type a column, from the first row on
        kinds = {name: _column_type(dataset, name) for name in own}

    numeric = numeric_columns(dataset)
    # Added rows may have another decimal mark, and a spreadsheet needs their values.
    is_mixed = check_suffix(out) == ".xlsx" and len(dataset.sources) > 1
    parsed = {name: dataset.numbers(name) for name in numeric} if is_mixed else {}

    def batches() -> Iterator[list[pa.Array]]:
        width = sum(column.width for column in dataset.columns)
        for rows in _ranges(dataset.n_rows, width, out, progress):
            cells = {name: dataset.values(name, rows.start, rows.stop) for name in own}
            cells |= {name: converted(cells[name], kind) for name, kind in kinds.items()}
            cells |= {
                name: _respelled(cells[name], values[rows]) for name, values in parsed.items()
            }
            yield [*cells.values(), *labels.columns(rows).values()]

    names = added_names(own, list(labels.columns(slice(0))))
    table = Table(names, batches(), dataset.n_rows, numeric, None if is_mixed else dataset.decimal)
    write_table(out, table, [*dataset.sources, *protect])


def _respelled(cells: pa.Array, values: Floats) -> pa.Array:
    """Numbers that hold a mark, with a plain decimal point. Other cells stay as they are."""
    if not is_text(cells.type):
        return cells
    plain = as_text(pa.array(values, mask=np.isnan(values))).cast(cells.type)
    return pc.coalesce(pc.if_else(pc.match_substring_regex(cells, "[.,]"), plain, cells), cells)


def _column_type(dataset: Dataset, name: str) -> pa.DataType:
    if is_text(dataset.values(name, 0, 1).type):  # which holds anything that follows
        return pa.string()
    return common_type({piece.type for piece in dataset.pieces(name)})


def _ranges(n_rows: int, width: int, out: Path | str, progress: Progress) -> Iterator[slice]:
    step = batch_rows(width) // (10 if check_suffix(out) == ".xlsx" else 1)
    for start in range(0, n_rows, step):
        progress(f"Writing {Path(out).name}", start / n_rows)
        yield slice(start, start + step)


def export_labels(
    project_path: Path, out: Path, labels: Labels, progress: Progress = silent
) -> None:
    with Project.open(project_path, read_only=True) as project:
        write_labels(project.dataset, out, labels, progress, [project.path])


def export_links(
    project_path: Path, out: Path, links: Sequence[Link], progress: Progress = silent
) -> None:
    """a, b and same, as `--links` and Import read them, with each row's id if there is one."""
    with Project.open(project_path, read_only=True) as project:
        ends = np.array([(link.a, link.b) for link in links], np.int64).reshape(-1, 2)
        columns = {"a": pa.array(ends[:, 0]), "b": pa.array(ends[:, 1])}
        columns["same"] = pa.array(["yes" if link.same else "no" for link in links], pa.string())
        if name := id_column(project.setup.roles):
            ids = project.dataset.values(name)
            columns |= {"a_id": ids.take(ends[:, 0]), "b_id": ids.take(ends[:, 1])}
        _write(project, out, Table(list(columns), [list(columns.values())], len(links)))


def export_coordinates(
    project_path: Path,
    out: Path,
    setup: Setup,
    mean: Floats,
    components: Floats,
    progress: Progress = silent,
) -> None:
    """Each row's place in the space of the linear map `(features - mean) @ components.T`."""
    with Project.open(project_path, read_only=True) as project:
        dataset, X = project.dataset, project.features(setup).only(setup.kept).X
        ids = [name] if (name := id_column(setup.roles)) else []
        keys = [pa.array(np.arange(len(X))), *map(dataset.values, ids)]

        def batches() -> Iterator[list[pa.Array]]:
            for rows in _ranges(len(X), X.shape[1], out, progress):
                axes = (components @ (X[rows] - mean).T).astype(np.float32)
                yield [*(column[rows] for column in keys), *map(pa.array, axes)]

        names = ["row", *(f"{name} (2)" if name == "row" else name for name in ids)]
        _write(project, out, Table(names + _axis_names(components), batches(), len(X)))


def export_linear_map(
    project_path: Path,
    out: Path,
    setup: Setup,
    mean: Floats,
    components: Floats,
    progress: Progress = silent,
) -> None:
    """In the columns' own units: an axis is the sum of (value - center) * weight over features."""
    with Project.open(project_path, read_only=True) as project:
        features = project.features(setup).only(setup.kept)
        shift = np.divide(mean, features.factor, out=np.zeros(len(mean)), where=features.factor > 0)
        columns = [features.names, features.sources, features.offset + shift]
        columns += list(components * features.factor)
        names = ["feature", "column", "center", *_axis_names(components)]
        _write(project, out, Table(names, [list(map(pa.array, columns))], len(mean)))


def export_ranking(
    project_path: Path, out: Path, names: Sequence[str], scores: Floats, progress: Progress = silent
) -> None:
    """The features by their scores, highest first."""
    order = np.argsort(-scores, kind="stable")
    columns = [np.arange(1, len(order) + 1), [names[at] for at in order], scores[order]]
    with Project.open(project_path, read_only=True) as project:
        _write(project, out, Table(["rank", "feature", "score"], [list(map(pa.array, columns))]))


def _axis_names(components: Floats) -> list[str]:
    return [f"axis {number + 1}" for number in range(len(components))]


def _write(project: Project, out: Path, table: Table) -> None:
    write_table(out, table, [project.path, *project.dataset.sources])
